//! `tfsift comment`: keeps one comment on a pull request for each id, and with `--labels` one label.

mod body;
mod destination;
mod digest_line;
mod error;
pub mod flags;
mod id;
mod label_names;
mod relabel;
mod skip;
mod thread;
mod upsert;

use tfsift::{Format, Options, Report};

use super::exit::Failure;
use super::forge;
use super::inputs::Plans;
use super::terminal::{DEFAULT_MAX_BYTES, log, log_with_prefix, one_line, print};
use body::Template;
use destination::Destination;
use error::Error;
use flags::CommentFlags;
use id::Id;
use label_names::{Finding, LabelNames};
use relabel::relabel;
use skip::Skips;
use upsert::{Done, upsert};

/// The flags of `comment`, completed from the CI's environment.
pub struct Commenter {
    id: String,
    /// Those by which an earlier comment is found.
    markers: [String; 2],
    template: Template,
    max_bytes: usize,
    /// `None` in a dry run.
    destination: Option<Result<Destination, Error>>,
    labels: Option<LabelNames>,
    skip_empty: bool,
    skips: Skips,
}

impl Commenter {
    pub fn resolve(flags: &CommentFlags, plans: &Plans, max_bytes: Option<usize>) -> Self {
        let (forge, ci) = forge::detect(flags.forge.as_deref());
        let Id { current: id, former, stack } = match flags.id.clone().filter(|id| !id.is_empty()) {
            Some(id) => Id { former: id.clone(), stack: id.clone(), current: id },
            None => id::default(plans.places()),
        };
        let limit = forge.map_or(Some(DEFAULT_MAX_BYTES), |forge| forge.max_bytes());
        Self {
            template: Template::new(&id, &ci),
            markers: [body::marker(&id), body::marker(&former)],
            id,
            max_bytes: limit.into_iter().chain(max_bytes).min().unwrap_or(DEFAULT_MAX_BYTES),
            destination: (!flags.dry_run).then(|| Destination::resolve(forge, flags, &ci)),
            labels: flags.labels.as_ref().map(|prefix| LabelNames::new(prefix, &stack)),
            skip_empty: flags.skip_empty,
            skips: Skips { cases: flags.skip_if.clone(), annotations: ci.annotations },
        }
    }

    /// Fails if it is already known that `post` will.
    pub fn check(&self) -> Result<(), Error> {
        match &self.destination {
            Some(Err(error)) => self.skips.case_of(error).map(drop),
            _ => Ok(()),
        }
    }

    /// Also prints the whole report, as the comment may be cut. A dry run prints the comment instead.
    pub fn post(&self, report: &Report, options: &Options) -> Result<(), Failure> {
        self.check()?;
        // The label comes second, as it may set off a merge. A failed comment must not leave it stale.
        let commented = self.comment(report, options);
        self.label(Finding::of(report, options.trust));
        commented
    }

    fn label(&self, finding: Finding) {
        let Some(names) = &self.labels else { return };
        let name = one_line(&names.of(finding));
        match &self.destination {
            None => log(format_args!("would set the label {name}")),
            Some(Ok(to)) => match relabel(to, names, finding) {
                Ok(()) => log(format_args!("set the label {name}")),
                Err(error) => log_with_prefix(self.skips.annotations.warning, format_args!("warning: {error}")),
            },
            Some(Err(_)) => {}
        }
    }

    fn comment(&self, report: &Report, options: &Options) -> Result<(), Failure> {
        let body = |earlier: Option<&str>| self.template.fill(report, options, self.max_bytes, earlier);
        let Some(destination) = &self.destination else {
            let body = body(None)?;
            return Ok(print(|out| Ok(out.write_all(body.as_bytes())?))?);
        };
        let printed = print(|out| report.render(Format::Text, options, out));
        let only_update = self.skip_empty && report.is_empty();
        let destination = destination.as_ref().map_err(Error::clone);
        let id = one_line(&self.id);
        match destination.and_then(|to| upsert(to, &self.markers, &body, only_update)) {
            Ok(Done::Posted) => log(format_args!("posted the comment for {id}")),
            Ok(Done::Updated) => log(format_args!("updated the comment for {id}")),
            Ok(Done::Nothing) => log(format_args!("the plan is empty, so no comment was posted for {id}")),
            Err(error) => self.skips.log(self.skips.case_of(&error)?),
        }
        Ok(printed?)
    }
}
