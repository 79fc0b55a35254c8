//! Cures noise in the HCL, and keeps only the cures that a second plan bears out. It touches no file and runs no plan:
//! its caller does both.
//!
//! | Module | Job |
//! |---|---|
//! | `effects` | What a plan does, to hold another against |
//! | `cure` | One edit, and what it must achieve |
//! | `trials` | Which cures each plan tries, and which are at fault |
//! | `files` | The edited texts |
//! | `patch`, `told` | The masked diff, and the lines below it |

mod cure;
mod effects;
mod files;
mod patch;
mod told;
mod trials;

use std::collections::BTreeSet;
use std::io::Write;

use cure::{State, Why};
use effects::Effects;
pub use files::EditedFile;
use patch::{BlockSecrets, Patch};
use trials::{Faults, Trials};

use crate::analyze::advice::advise;
use crate::analyze::{Changes, relations};
use crate::config::Config;
use crate::config::source::frame::Frame;
use crate::config::source::{Source, branch};
use crate::diff::Differ;
use crate::error::Error;
use crate::escape::escape;
use crate::plan::log::{self, Diagnostic};
use crate::plan::{Input, Plan};
use crate::present::mask::Masker;
use crate::present::outline::first_of;
use crate::rules::{Rules, Whose};
use crate::run::Run;
use crate::secrets::SecretIndex;
use crate::sift::draft::Drafter;
use crate::sift::single::{gather, only_plan, text_of, unreadable};

/// Of the changes that are left.
const MAX_NAMED: usize = 10;

/// The cures for one plan, and the search for those that work.
///
/// Call [`Fix::next_trial`], write its files, plan, and give the result to [`Fix::judge`], until there is no next trial.
/// Then write the files of [`Fix::kept`], and put back all others.
pub struct Fix<'r> {
    rules: &'r Rules,
    stack: String,
    source: &'r Source,
    secrets: SecretIndex<'r>,
    block_secrets: BlockSecrets,
    /// The keys of the calls that have no instance in the plan.
    idle_calls: Vec<&'r str>,
    first: Effects,
    /// Those of the plan with the cures that are kept.
    last: Option<Effects>,
    trials: Trials,
}

impl<'r> Fix<'r> {
    /// `run` holds one whole plan, with the source that made it.
    pub fn new(run: &'r Run, rules: &'r Rules) -> Result<Self, Error> {
        let failed = || Error::plan("plan", "it failed, so nothing was changed; run `tfsift --plan` to see why");
        let (input, source, planning) = run.only_input().filter(|(.., it)| !it.has_failed()).ok_or_else(failed)?;
        let stack = input.stack.name.clone();
        let source =
            source.ok_or_else(|| Error::plan(&stack, "its source was not found; run `fix` in its directory"))?;
        let text = text_of(input)?;
        let plan = whole_plan(input, &text)?;

        let (secrets, config) =
            (gather(&[&plan], rules, &planning.tokens)?, Config::new(&plan).with_source(Some(source)));
        let differ = Differ::new((&stack, &plan), &config, rules, &secrets, Whose::Everyone, Whose::Everyone);
        let bad_value = |bad| unreadable(&bad, &Masker::new(&secrets));
        let draft = Drafter { differ: &differ, wants_alignments: false }.draft(|_| true).map_err(bad_value)?;
        let changes = Changes { differ: &differ, outcomes: &draft.outcomes };
        let advice = advise(changes, &relations::relate(changes), Some(source));
        let cures = cure::gather(advice, changes, &draft.report, source);

        let called: BTreeSet<_> = plan.resource_changes().iter().map(|entry| Frame::of(&entry.module).key()).collect();
        let idle_calls =
            source.directories().map(|(key, _)| key).filter(|key| !key.is_empty() && !called.contains(*key));
        let (block_secrets, idle_calls) = (BlockSecrets::new(changes, &cures, source), idle_calls.collect());
        let first = Effects::of(&differ, &planning.diagnostics).map_err(bad_value)?;
        Ok(Self {
            rules,
            stack,
            source,
            secrets,
            block_secrets,
            idle_calls,
            first,
            last: None,
            trials: Trials::new(cures),
        })
    }

    /// The source that the first plan was made from.
    pub fn source(&self) -> &Source {
        self.source
    }

    /// The files with every cure that has not been ruled out.
    pub fn proposed(&self) -> Vec<EditedFile> {
        files::edited(self.trials.cures.iter().filter(|cure| !matches!(cure.state, State::Left(_))), self.source)
    }

    /// Rules out the cures in a file. `cause` ends the sentence "That is not written, as".
    pub fn leave_file(&mut self, path: &str, cause: &str) {
        for cure in self.trials.cures.iter_mut().filter(|cure| cure.state == State::Untried && cure.file == path) {
            cure.state = State::Left(Why::File(cause.to_owned()));
        }
    }

    /// Says that the configuration is also applied with other variables or state. That rules out the `moved` blocks that
    /// could there hand an object to a stranger.
    pub fn mind_other_deployments(&mut self) {
        for cure in self.trials.cures.iter_mut().filter(|cure| cure.state == State::Untried && cure.rests_on_inputs()) {
            cure.state = State::Left(Why::OtherDeployments);
        }
    }

    /// The files to plan next. It gives four at most.
    pub fn next_trial(&mut self) -> Option<Vec<EditedFile>> {
        if !self.trials.start() {
            return None;
        }
        Some(files::edited(self.trials.cures.iter().filter(|cure| cure.is_written()), self.source))
    }

    /// Takes the plan of the trial, or `None` if it failed, and what the command printed.
    pub fn judge(&mut self, plan: Option<&Input>, log: &str) {
        let diagnostics = log::diagnostics(log);
        let (faults, later) = match plan.and_then(|input| self.examine(input, &diagnostics)) {
            Some((faults, later)) => (faults, Some(later)),
            None => (self.trials.faults_of_failure(&diagnostics), None),
        };
        if self.trials.end(faults) {
            self.last = later;
        }
    }

    /// `None` if the plan cannot be read, or is not whole.
    fn examine(&self, input: &Input, diagnostics: &[Diagnostic]) -> Option<(Faults, Effects)> {
        let text = text_of(input).ok()?;
        let plan = whole_plan(input, &text).ok()?;
        // No cure changes which arguments a block sets, so the first plan's source serves.
        let config = Config::new(&plan).with_source(Some(self.source));
        let differ =
            Differ::new((&self.stack, &plan), &config, self.rules, &self.secrets, Whose::Everyone, Whose::Everyone);
        let later = Effects::of(&differ, diagnostics).ok()?;
        Some((self.trials.faults_of_plan(&self.first, &later, &differ, self.source), later))
    }

    /// The files with the cures that have passed a trial together.
    pub fn kept(&self) -> Vec<EditedFile> {
        files::edited(self.trials.cures.iter().filter(|cure| cure.state == State::Kept), self.source)
    }

    /// Writes the masked diff of these files, whose root module is in the directory `prefix`. Then lines that start with `#` name each
    /// cure, why it was left, and the changes that remain. With `is_dry`, no cure has been tried.
    pub fn render(&self, prefix: &str, is_dry: bool, mut out: impl Write) -> Result<(), Error> {
        let masker = Masker::new(&self.secrets);
        let (files, mut said) =
            (if is_dry { self.proposed() } else { self.kept() }, told::cures(&self.trials.cures, is_dry));
        for file in &files {
            let directory = files::directory_of(&file.path, self.source).map_or("", |directory| &directory.path);
            let [before, after] =
                [&file.before, &file.after].map(|text| text.trim_start_matches(files::BYTE_ORDER_MARK));
            let (title, name) = (branch::joined(prefix, &file.path), &file.path[directory.len()..]);
            for line in (Patch { title: &title, directory, name, before, after }).lines(&self.block_secrets, &masker) {
                writeln!(out, "{line}")?;
            }
            let is_caller = |key: &&&str| self.source.directory(key).is_some_and(|it| it.path == directory);
            for key in self.idle_calls.iter().filter(is_caller) {
                said.push(format!(
                    "Not checked: module.{} uses {title} too, and has no instance here.",
                    key.replace('.', ".module.")
                ));
            }
        }
        said.push(self.last_line(is_dry && !files.is_empty(), &masker));
        if !files.is_empty() {
            writeln!(out)?;
        }
        for line in said {
            writeln!(out, "{}", escape(&format!("# {line}")))?;
        }
        Ok(out.flush()?)
    }

    fn last_line(&self, is_unchecked: bool, masker: &Masker) -> String {
        if is_unchecked {
            return "Nothing was written or checked. `tfsift fix` does both.".to_owned();
        }
        let changes = self.last.as_ref().unwrap_or(&self.first).changes.values();
        let applied: Vec<_> =
            changes.clone().filter(|it| it.is_applied()).map(|it| masker.mask_address(&it.address)).collect();
        let start = if self.last.is_some() { "With these cures, Terraform" } else { "No file was changed. Terraform" };
        let may_cure_more = self.last.is_some() && changes.clone().any(|it| it.is_moved_with_noise());
        let next = if may_cure_more {
            "Run `tfsift fix` again for the noise of what was moved"
        } else {
            "`tfsift suggest --plan` may have advice"
        };
        match applied.len() {
            0 if changes.count() > 0 => format!("{start} only records moves."),
            0 => format!("{start} plans no changes."),
            _ => format!("{start} still changes {}. {next}.", first_of(MAX_NAMED, applied.iter())),
        }
    }
}

/// A plan that leaves something out cannot show that a cure alters nothing else.
fn whole_plan<'t>(input: &Input, text: &'t str) -> Result<Plan<'t>, Error> {
    let plan = only_plan(input, text)?;
    if plan.complete == Some(false) {
        return Err(Error::plan(&input.stack.name, "it is not complete, so no cure could be checked; apply it first"));
    }
    Ok(plan)
}
