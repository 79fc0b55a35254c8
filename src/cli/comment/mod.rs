//! `tfsift comment`: keeps one comment on a pull request for each id, and with `--labels` one label.

mod body;
mod commit;
mod destination;
mod error;
pub mod flags;
mod id;
mod label_names;
mod posted;
mod relabel;
mod temporary;
mod thread;
mod upsert;

use std::fmt::Display;

use body::CommentDraft;
use commit::RunCommit;
use destination::Destination;
use error::CommentError;
use flags::{CommentFlags, SkipIf};
use id::Id;
use label_names::{Finding, LabelNames};
use relabel::Relabel;
use tfsift::{Format, Options, Report};
use upsert::{Done, Upsert};

use super::base::Base;
use super::exit::Failure;
use super::forge;
use super::forge::api::Commits;
use super::forge::ci::Annotations;
use super::forge::http::RequestError;
use super::inputs::Plans;
use super::terminal::{DEFAULT_MAX_BYTES, log, log_with_prefix, one_line, print};

/// The flags of `comment`, completed from the CI's environment.
pub struct Commenter {
    id: Id,
    commit: RunCommit,
    run_url: Option<String>,
    max_bytes: usize,
    /// `None` in a dry run.
    destination: Option<Result<Destination, CommentError>>,
    annotations: Annotations,
    flags: CommentFlags,
}

impl Commenter {
    pub fn resolve(flags: CommentFlags, plans: &Plans, max_bytes: Option<usize>) -> Self {
        let (forge, ci) = forge::detect(flags.forge.as_deref());
        let limit = forge.map_or(Some(DEFAULT_MAX_BYTES), |forge| forge.profile().max_bytes);
        Self {
            id: Id::new(flags.id.as_deref(), plans),
            commit: RunCommit::new(&ci),
            run_url: ci.run_url.clone().filter(|url| is_linkable(url)),
            max_bytes: limit.into_iter().chain(max_bytes).min().unwrap_or(DEFAULT_MAX_BYTES),
            destination: if flags.dry_run { None } else { Some(Destination::resolve(forge, &flags, &ci)) },
            annotations: ci.annotations,
            flags,
        }
    }

    /// Fails if it is already known that `post` will.
    pub fn check(&self) -> Result<(), CommentError> {
        match &self.destination {
            Some(Err(error)) if self.skip_case(error).is_none() => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// The pull request's base as the forge gives it, for a checkout in a CI that does not name it.
    pub fn base(&self) -> Option<Base> {
        match &self.destination {
            Some(Ok(to)) if self.commit.is_checked_out() => Some(Base::given(&to.commits().ok()?.base?)),
            _ => None,
        }
    }

    /// A file of the pull request's base, by its path from the repository's root. `None` if there is no such file.
    pub fn base_file(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        match &self.destination {
            Some(Ok(from)) => from.base_file(path).map_err(|cause| from.explain_read(&cause)),
            Some(Err(error)) => Err(error.to_string()),
            None => Err("a dry run asks it nothing".to_owned()),
        }
    }

    /// Also prints the whole report, as the comment may be cut. A dry run prints the comment instead.
    pub fn post(&self, report: &Report, options: &Options) -> Result<(), Failure> {
        self.check()?;
        let labels = self.labels(&self.id.stack);
        let draft = CommentDraft {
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
            self.log_skipped(self.skip_case(&error).ok_or(error)?);
        }
        Ok(printed?)
    }

    /// The label is set after the comment, as it may start a merge. It is set even if the comment fails, or it would
    /// be stale.
    fn send(&self, to: &Destination, draft: &CommentDraft, labels: Option<&LabelNames>) -> Result<(), CommentError> {
        let relabel = labels.map(|names| Relabel::begin(to, names));
        let only_update = self.flags.skip_empty && draft.report.is_empty();
        let mut upsert = Upsert::new(to, draft, &self.commit, self.max_bytes, only_update);
        let commented = upsert.run();
        if let Ok(done) = commented {
            self.log_done(done, &upsert.warnings);
        }

        let mut labelled = Ok(());
        if let (Some(relabel), Some(finding)) = (relabel, upsert.label(commented.is_ok())) {
            let is_replaced =
                |old: &LabelNames| Some(old.stem()) != draft.labels && upsert.took_over_labels(old.stem());
            let former = self.labels(&self.id.former_stack).filter(is_replaced);
            match relabel.finish(finding, former.as_ref()) {
                Ok(name) => log(format_args!("set the label {}", one_line(&name))),
                Err(error @ CommentError::FalseLabel { .. }) if commented.is_ok() => labelled = Err(error),
                Err(error) => self.warn(error),
            }
        }
        commented.map_err(|cause| CommentError::Request { cause, permission: to.forge.profile().permission })?;
        labelled
    }

    fn labels(&self, stack: &str) -> Option<LabelNames> {
        Some(LabelNames::new(self.flags.labels.as_ref()?, stack))
    }

    /// The case of `--skip-if` under which `error` only earns a line in the log.
    fn skip_case(&self, error: &CommentError) -> Option<SkipIf> {
        let case = match error {
            CommentError::NoPullRequest => SkipIf::NoPr,
            CommentError::NoToken { .. } => SkipIf::NoToken,
            CommentError::Request { cause: RequestError::Refused(403, _), .. }
            | CommentError::FalseLabel { cause: RequestError::Refused(403, _), .. } => SkipIf::ReadOnly,
            _ => return None,
        };
        if self.flags.skip_if.contains(&case) { Some(case) } else { None }
    }

    fn log_skipped(&self, case: SkipIf) {
        let Annotations { notice, warning } = self.annotations;
        let (prefix, message) = match case {
            SkipIf::NoPr => (notice, "this run is not for a pull request, so no comment was posted"),
            SkipIf::NoToken => (warning, "this run has no token, so no comment was posted or updated"),
            SkipIf::ReadOnly => (warning, "this run's token is read-only, so no comment was posted or updated"),
        };
        log_with_prefix(prefix, message);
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
        log_with_prefix(self.annotations.warning, format_args!("warning: {warning}"));
    }
}

/// Whether it can stand in a Markdown link as it is.
fn is_linkable(url: &str) -> bool {
    url.starts_with("http") && url.bytes().all(|byte| byte.is_ascii_graphic() && !b"()<>".contains(&byte))
}
