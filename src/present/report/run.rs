//! The report of one run, over all of its plans.

use super::guard::{Deny, denials, doubt_contents};
use super::plan::{OwnEffect, PlanReport};
use super::resource::{Resource, Trust};
use super::totals::{Counts, Summary};
use crate::policy::Verdict;
use crate::rules::AddressIndex;

/// The result of sifting one plan or many.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    pub(crate) plans: Vec<PlanReport>,
    /// Those that only the earlier run has a plan for.
    pub(crate) missing_stacks: Vec<String>,
}

impl Report {
    /// A report of a plan that could not be read, to stand beside those that could.
    pub fn unreadable(name: &str, problem: &str) -> Self {
        Self { plans: vec![PlanReport::unreadable(name, problem.to_owned())], missing_stacks: Vec::new() }
    }

    /// Whether a plan errored or could not be read. Such a report is not safe to approve.
    pub fn has_errors(&self) -> bool {
        self.plans.iter().any(PlanReport::has_failed)
    }

    /// Whether anything counts as a change: a resource, an output, an action, or the drift of a refresh-only plan.
    pub fn has_changes(&self, trust: Trust) -> bool {
        self.plans.iter().any(|plan| plan.has_changes(trust))
    }

    /// Whether it does anything that the plans of [`Run::add_earlier`](crate::Run::add_earlier) did not. With none of
    /// those, it is the same as [`Report::has_changes`].
    pub fn does_more(&self, trust: Trust) -> bool {
        self.plans.iter().any(|plan| plan.does_more(trust))
    }

    /// Whether anything is destroyed or replaced. A replacement that a rule calls routine does not count.
    pub fn is_destructive(&self) -> bool {
        self.plans.iter().flat_map(|plan| &plan.resources).any(Resource::is_lost)
    }

    /// Refuses these kinds of change, but for the addresses that `allowed` names, with `*` and `?` as wildcards. The
    /// report then opens with what is refused.
    pub fn deny(&mut self, denied: &[Deny], allowed: &[String]) {
        for plan in &mut self.plans {
            if plan.own_effects.iter().any(|effect| matches!(effect, OwnEffect::BaseUnread(_))) {
                doubt_contents(&mut plan.resources);
            }
            plan.denials = denials(&plan.resources, denied, allowed);
        }
    }

    /// Narrows what is rendered to these addresses, with `*` and `?` as wildcards. Counts, denials and every method of the
    /// report still speak of the whole plans.
    pub fn only(&mut self, addresses: &[String]) {
        let patterns = AddressIndex::of(addresses);
        for plan in &mut self.plans {
            plan.narrow(&patterns);
        }
    }

    /// The address of each resource that [`Report::deny`] refused, masked but not escaped.
    pub fn denied(&self) -> impl Iterator<Item = &str> {
        self.plans.iter().flat_map(|plan| plan.denials.iter().map(|denial| &**plan.resources[denial.resource].address))
    }

    /// Whether there is nothing to report: no change, no noise and no warning.
    pub fn is_empty(&self) -> bool {
        self.plans.iter().all(PlanReport::is_empty)
    }

    /// Terraform's own counts, over every plan.
    pub fn counts(&self) -> Counts {
        Counts::of(&self.plans, Verdict::Noise)
    }

    /// The counts without noise and likely noise.
    pub fn real_counts(&self) -> Counts {
        Counts::of(&self.plans, Verdict::Real)
    }

    /// The number of resources with each verdict.
    pub fn summary(&self) -> Summary {
        Summary::of(self.plans.iter().flat_map(|plan| &plan.resources))
    }
}
