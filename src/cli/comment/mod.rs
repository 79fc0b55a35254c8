//! `tfsift comment`: keeps one comment on a pull request for each id, and with `--labels` one label.

mod base_files;
mod body;
mod commit;
mod destination;
mod error;
pub mod flags;
mod id;
mod label_names;
mod posted;
mod relabel;
mod skip;
mod temporary;
mod thread;
mod upsert;

use std::fmt::Display;

use base_files::BaseFiles;
use body::Draft;
use commit::Commit;
use destination::Destination;
use error::Error;
use flags::CommentFlags;
use id::Id;
use label_names::{Finding, LabelNames};
use relabel::Relabel;
use skip::Skips;
use tfsift::{Format, Options, Report};
use upsert::{Done, Upsert};

use super::exit::Failure;
use super::forge;
use super::forge::api::Commits;
use super::inputs::Plans;
use super::terminal::{DEFAULT_MAX_BYTES, log, log_with_prefix, one_line, print};

/// The flags of `comment`, completed from the CI's environment.
pub struct Commenter {
    id: Id,
    commit: Commit,
    run_url: Option<String>,
    max_bytes: usize,
    /// `None` in a dry run.
    destination: Option<Result<Destination, Error>>,
    base_files: BaseFiles,
    label_prefix: Option<String>,
    skip_empty: bool,
    skips: Skips,
}

impl Commenter {
    pub fn resolve(flags: &CommentFlags, plans: &Plans, max_bytes: Option<usize>) -> Self {
        let (forge, ci) = forge::detect(flags.forge.as_deref());
        let limit = forge.map_or(Some(DEFAULT_MAX_BYTES), |forge| forge.max_bytes());
        Self {
            id: Id::new(flags.id.as_deref(), plans),
            commit: Commit::new(&ci),
            run_url: ci.run_url.clone().filter(|url| is_linkable(url)),
            max_bytes: limit.into_iter().chain(max_bytes).min().unwrap_or(DEFAULT_MAX_BYTES),
            destination: if flags.dry_run { None } else { Some(Destination::resolve(forge, flags, &ci)) },
            base_files: BaseFiles::default(),
            label_prefix: flags.labels.clone(),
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

    /// The commit of the pull request's base, for a checkout in a CI that does not name it.
    pub fn base_commit(&self) -> Option<String> {
        match &self.destination {
            Some(Ok(to)) if self.commit.is_checked_out() => to.commits().ok()?.base,
            _ => None,
        }
    }

    /// A file of the pull request's base, by its path from the repository's root. `None` if there is no such file.
    pub fn base_file(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        match &self.destination {
            Some(Ok(from)) => self.base_files.read(from, path).map_err(|cause| from.explain_read(&cause)),
            Some(Err(error)) => Err(error.to_string()),
            None => Err("a dry run asks it nothing".to_owned()),
        }
    }

    /// Also prints the whole report, as the comment may be cut. A dry run prints the comment instead.
    pub fn post(&self, report: &Report, options: &Options) -> Result<(), Failure> {
        self.check()?;
        let labels = self.labels(&self.id.stack);
        let draft = Draft {
            id: &self.id,
            report,
            options,
            finding: Finding::of(report, options.trust),
            labels: labels.as_ref().map(LabelNames::stem),
            run_url: self.run_url.as_deref(),
        };
        let Some(destination) = &self.destination else {
            let body = draft.write(&self.commit.position(&Commits::default()), &[], self.max_bytes)?;
            print(|out| Ok(out.write_all(body.text.as_bytes())?))?;
            if let Some(labels) = &labels {
                log(format_args!("would set the label {}", one_line(&labels.of(draft.finding))));
            }
            return Ok(());
        };
        let printed = print(|out| report.render(Format::Text, options, out));
        let sent = match destination {
            Ok(to) => self.send(to, &draft, labels.as_ref()),
            Err(error) => Err(error.clone()),
        };
        if let Err(error) = sent {
            self.skips.log(self.skips.case_of(&error)?);
        }
        Ok(printed?)
    }

    /// The label comes second, as it may set off a merge. A failed comment must not leave it stale.
    fn send(&self, to: &Destination, draft: &Draft, labels: Option<&LabelNames>) -> Result<(), Error> {
        let relabel = labels.map(|names| Relabel::begin(to, names));
        let only_update = self.skip_empty && draft.report.is_empty();
        let mut upsert = Upsert::new(to, draft, &self.commit, self.max_bytes, only_update);
        let commented = upsert.run();
        if let Ok(done) = commented {
            self.log_done(done, &upsert.warnings);
        }

        let mut labelled = Ok(());
        if let (Some(relabel), Some(finding)) = (relabel, upsert.label(commented.is_ok())) {
            let mut former = self.labels(&self.id.former_stack);
            former.take_if(|names| Some(names.stem()) == draft.labels || !upsert.took_over_labels(names.stem()));
            match relabel.finish(finding, former.as_ref()) {
                Ok(name) => log(format_args!("set the label {}", one_line(&name))),
                Err(error @ Error::FalseLabel { .. }) if commented.is_ok() => labelled = Err(error),
                Err(error) => self.warn(error),
            }
        }
        commented.map_err(|cause| Error::Request { cause, permission: to.forge.permission() })?;
        labelled
    }

    fn labels(&self, stack: &str) -> Option<LabelNames> {
        Some(LabelNames::new(self.label_prefix.as_ref()?, stack))
    }

    fn log_done(&self, done: Done, warnings: &[String]) {
        let id = one_line(&self.id.current);
        log(match done {
            Done::Posted => format!("posted the comment for {id}"),
            Done::Updated => format!("updated the comment for {id}"),
            Done::Nothing => format!("the plan is empty, so no comment was posted for {id}"),
            Done::LeftToHead => format!("this run is behind, and the comment for {id} is of the head, so it stays"),
            Done::LeftToGraver(_) => format!("another run for {id} has just found more, so its comment stays"),
        });
        if matches!(done, Done::Posted | Done::Updated) {
            for warning in warnings {
                self.warn(warning);
            }
        }
    }

    fn warn(&self, warning: impl Display) {
        log_with_prefix(self.skips.annotations.warning, format_args!("warning: {warning}"));
    }
}

/// Whether it can stand in a Markdown link as it is.
fn is_linkable(url: &str) -> bool {
    url.starts_with("http") && url.bytes().all(|byte| byte.is_ascii_graphic() && !b"()<>".contains(&byte))
}
