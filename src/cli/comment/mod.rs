//! `tfsift comment`: keeps one comment on a pull request for each id.

mod body;
mod destination;
mod error;
mod id;
mod upsert;

use tfsift::{Format, Options, Report};

use super::arguments::{CommentFlags, DEFAULT_MAX_BYTES};
use super::exit::Failure;
use super::forge;
use super::terminal::{log, one_line, print};
use body::Template;
use destination::Destination;
use error::Error;
use upsert::{Done, upsert};

/// The flags of `comment`, completed from the CI's environment.
pub struct Commenter {
    id: String,
    template: Template,
    max_bytes: usize,
    /// `None` in a dry run.
    destination: Option<Result<Destination, Error>>,
    skip_empty: bool,
}

impl Commenter {
    pub fn resolve(flags: &CommentFlags, max_bytes: Option<usize>) -> Self {
        let (forge, ci) = forge::detect(flags.forge.as_deref());
        let id = flags.id.clone().filter(|id| !id.is_empty()).unwrap_or_else(|| id::default(&flags.plans.paths));
        let limit = forge.map_or(Some(DEFAULT_MAX_BYTES), |forge| forge.max_bytes());
        Self {
            template: Template::new(&id, &ci),
            id,
            max_bytes: limit.into_iter().chain(max_bytes).min().unwrap_or(DEFAULT_MAX_BYTES),
            destination: (!flags.dry_run).then(|| Destination::resolve(forge, flags, &ci)),
            skip_empty: flags.skip_empty,
        }
    }

    /// Fails if it is already known that `post` will.
    pub fn check(&self) -> Result<(), Error> {
        match &self.destination {
            Some(Err(error)) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Also prints the whole report, as the comment may be cut. A dry run prints the comment instead.
    pub fn post(&self, report: &Report, options: &Options) -> Result<(), Failure> {
        let body = self.template.fill(report, options, self.max_bytes)?;
        let Some(destination) = &self.destination else { return Ok(print(|out| Ok(out.write_all(body.as_bytes())?))?) };
        let destination = destination.as_ref().map_err(Error::clone)?;
        let printed = print(|out| report.render(Format::Text, options, out));
        let only_update = self.skip_empty && report.is_empty();
        let done = match upsert(destination, &self.template.marker, &body, only_update)? {
            Done::Posted => "posted the comment",
            Done::Updated => "updated the comment",
            Done::Nothing => "the plan is empty, so no comment was posted",
        };
        log(format_args!("{done} for {}", one_line(&self.id)));
        Ok(printed?)
    }
}
