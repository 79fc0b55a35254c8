//! What some plans come to, in one word.

use super::plan::PlanReport;
use super::resource::Trust;
use super::totals::Summary;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Headline {
    Failed,
    NoChanges,
    Real {
        count: usize,
        destructive: usize,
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
        match () {
            () if plans.iter().any(PlanReport::has_failed) => Self::Failed,
            () if plans.iter().all(PlanReport::is_empty) => Self::NoChanges,
            () if real > 0 => {
                Self::Real { count: real, destructive: resources().filter(|each| each.is_destroyed()).count() }
            }
            () if plans.iter().any(PlanReport::has_changes_beyond_resources) => Self::OtherChanges,
            () if resources().any(|resource| resource.counts(trust)) => Self::Likely(likely),
            () if likely + noise > 0 => Self::OnlyNoise,
            () => Self::OnlyWarnings,
        }
    }
}
