//! The report of one plan.

use std::sync::Arc;

use foldhash::HashSet;

use super::advice::ShownAdvice;
use super::change::Change;
use super::diff::Fields;
use super::fold::Fold;
use super::guard::Denial;
use super::notice::Notice;
use super::relations::ShownRelations;
use super::resource::{Resource, Trust};
use super::sections::{Section, sections};
use super::since::{Since, Subject};
use crate::policy::Verdict;
use crate::present::mask::{Masked, MaskedAddress};
use crate::rules::{AddressIndex, Citation};

#[derive(Debug, Default)]
pub(crate) struct PlanReport {
    /// Given by the caller, or by the wrapper that printed the plan.
    pub name: String,
    /// What keeps this from being a clean plan.
    pub notices: Vec<Notice>,
    pub drift: Vec<Resource>,
    pub is_refresh_only: bool,
    pub resources: Vec<Resource>,
    pub denials: Vec<Denial>,
    /// Set if it is held against an earlier run.
    pub since: Option<Since>,
    /// Set if only some addresses are asked for: the entries that those cover.
    pub only: Option<HashSet<(Subject, usize)>>,
    pub relations: ShownRelations,
    /// Only that on shifts, unless advice was asked for.
    pub advice: Vec<ShownAdvice>,
    /// The real changes among `resources`, in the order in which they are read.
    pub sections: Vec<Section>,
    /// Changes put off to a later plan.
    pub deferred: Vec<Resource>,
    pub invocations: Vec<ShownInvocation>,
    pub outputs: Vec<(Masked, Change)>,
    pub is_opentofu: bool,
    /// The base of the branch, if its edits were looked for.
    pub base: Option<Masked>,
    /// How this report would differ without the project's own rules.
    pub own_effects: Vec<OwnEffect>,
    /// All of the project's own rules, and those whose path some change of this plan has.
    pub own_rules: Arc<[Arc<Citation>]>,
    pub matched_own_rules: Vec<Arc<Citation>>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct ShownInvocation {
    pub address: MaskedAddress,
    pub type_name: Masked,
    pub name: Masked,
    /// The resource that triggers it, and the event.
    pub trigger: Option<(MaskedAddress, Masked)>,
    /// What Terraform does if it fails.
    pub on_failure: Option<Masked>,
    pub arguments: Fields,
}

/// One effect of a project's own rules, with the files or flags that they come from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OwnEffect {
    /// A difference is folded that would be shown, or proven that would be doubted.
    Hid(String),
    /// A resource is shown in another way.
    Altered(String),
    Masked(String),
    /// A pull request's edits to these files are not in force.
    Unmerged(String),
    /// The rules of a pull request's base are missing. It holds what to do about it.
    BaseUnread(String),
}

impl PlanReport {
    pub fn unreadable(name: &str, problem: String) -> Self {
        Self { name: name.to_owned(), notices: vec![Notice::Unreadable(problem)], ..Self::default() }
    }

    /// Planning failed, or the plan could not be read.
    pub fn has_failed(&self) -> bool {
        self.notices.iter().any(Notice::is_failure)
    }

    /// Why the plan could not be read.
    pub fn problem(&self) -> Option<&str> {
        self.notices
            .iter()
            .find_map(|notice| if let Notice::Unreadable(problem) = notice { Some(problem.as_str()) } else { None })
    }

    pub fn has_changes(&self, trust: Trust) -> bool {
        self.resources.iter().any(|resource| resource.counts(trust)) || self.has_changes_beyond_resources()
    }

    pub fn has_changes_beyond_resources(&self) -> bool {
        !(self.outputs.is_empty() && self.invocations.is_empty())
            || (self.is_refresh_only && !self.drift.is_empty())
            || self.notices.iter().any(Notice::counts)
    }

    pub fn is_empty(&self) -> bool {
        self.resources.is_empty() && self.notices.is_empty() && !self.has_changes_beyond_resources()
    }

    /// Without an earlier plan, whatever counts as a change is more.
    pub fn does_more(&self, trust: Trust) -> bool {
        let Some(since) = &self.since else { return self.has_changes(trust) };
        since.departures.iter().any(|it| it.does_more(trust)) || self.notices.contains(&Notice::UnseenChange)
    }

    /// Whether people are told of this entry of a list. They are not of what an earlier plan had too.
    pub fn is_told(&self, subject: Subject, at: usize) -> bool {
        self.is_asked_for(subject, at) && self.since.as_ref().is_none_or(|since| since.told.contains(&(subject, at)))
    }

    pub fn is_asked_for(&self, subject: Subject, at: usize) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&(subject, at)))
    }

    pub fn asked_for<'l, T>(&'l self, subject: Subject, list: &'l [T]) -> impl Iterator<Item = &'l T> {
        list.iter().enumerate().filter(move |(at, _)| self.is_asked_for(subject, *at)).map(|(_, each)| each)
    }

    pub(super) fn narrow(&mut self, patterns: &AddressIndex) {
        let mut only = HashSet::default();
        for (subject, resources) in [(Subject::Resource, &self.resources), (Subject::Drift, &self.drift)] {
            let is_covered = |at: &usize| {
                let Resource { address, moved_from, .. } = &resources[*at];
                address.is_covered_by(patterns) || moved_from.as_ref().is_some_and(|old| old.is_covered_by(patterns))
            };
            only.extend((0..resources.len()).filter(is_covered).map(|at| (subject, at)));
        }
        // The two halves of a rename are told together.
        for rename in &self.relations.renames {
            let halves = [rename.from, rename.to].map(|at| (Subject::Resource, at));
            if halves.iter().any(|half| only.contains(half)) {
                only.extend(halves);
            }
        }
        let outputs = (0..self.outputs.len()).filter(|at| patterns.covers(&format!("output.{}", self.outputs[*at].0)));
        only.extend(outputs.map(|at| (Subject::Output, at)));
        let actions = (0..self.invocations.len()).filter(|at| self.invocations[*at].address.is_covered_by(patterns));
        only.extend(actions.map(|at| (Subject::Invocation, at)));
        self.only = Some(only);
        self.arrange();
    }

    /// Sorts the changes that are told into their sections.
    pub fn arrange(&mut self) {
        self.sections = sections(&self.resources, &self.relations, &|at| self.is_told(Subject::Resource, at));
    }

    pub fn told<'l, T>(&'l self, subject: Subject, list: &'l [T]) -> impl Iterator<Item = &'l T> {
        list.iter().enumerate().filter(move |(at, _)| self.is_told(subject, *at)).map(|(_, each)| each)
    }

    pub fn told_resources(&self) -> impl Iterator<Item = &Resource> {
        self.told(Subject::Resource, &self.resources)
    }

    /// Of those that are told.
    pub fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &Resource> {
        self.told_resources().filter(move |resource| resource.verdict == verdict)
    }

    pub fn folds(&self) -> impl Iterator<Item = (&Resource, &Fold)> {
        let resources = self
            .asked_for(Subject::Drift, &self.drift)
            .chain(self.asked_for(Subject::Resource, &self.resources))
            .chain(&self.deferred);
        resources.flat_map(|resource| resource.diff.folds.iter().map(move |fold| (resource, fold)))
    }
}
