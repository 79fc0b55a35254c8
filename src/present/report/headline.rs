//! What some plans come to, in one word.

use super::plan::PlanReport;
use super::resource::Trust;
use super::totals::{Counts, Summary};
use crate::policy::Verdict;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Headline {
    Failed,
    NoChanges,
    /// The counts leave out the routine replacements.
    Real {
        counts: Counts,
        routine: usize,
    },
    /// Outputs, actions or the state change, but no resource really does.
    OtherChanges,
    /// Only likely noise counts as a change.
    Likely(usize),
    OnlyNoise,
    /// Nothing to apply, and yet not clean.
    OnlyWarnings,
}

impl Headline {
    pub fn of(plans: &[PlanReport], trust: Trust) -> Self {
        let resources = || plans.iter().flat_map(|plan| &plan.resources);
        let Summary { real, likely, noise } = Summary::of(resources());
        if plans.iter().any(PlanReport::has_failed) {
            Self::Failed
        } else if plans.iter().all(PlanReport::is_empty) {
            Self::NoChanges
        } else if real > 0 {
            let (all, routine) = (Counts::of(plans, Verdict::Real), resources().filter(|it| it.is_routine()).count());
            let [add, destroy] = [all.add, all.destroy].map(|count| count.saturating_sub(routine));
            Self::Real { counts: Counts { add, destroy, ..all }, routine }
        } else if plans.iter().any(PlanReport::has_changes_beyond_resources) {
            Self::OtherChanges
        } else if resources().any(|resource| resource.counts(trust)) {
            Self::Likely(likely)
        } else if likely + noise > 0 {
            Self::OnlyNoise
        } else {
            Self::OnlyWarnings
        }
    }
}
