//! The counts of the `Plan:` line, and of verdicts.

use serde::Serialize;

use super::plan::PlanReport;
use super::resource::Resource;
use crate::plan::Action;
use crate::policy::Verdict;

/// The number of resources with each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    /// Resources that really change.
    pub real: usize,
    /// Resources whose differences are plausibly noise, but unproven.
    pub likely: usize,
    /// Resources whose differences are all proven to mean nothing.
    pub noise: usize,
}

impl Summary {
    pub(crate) fn of<'r>(resources: impl IntoIterator<Item = &'r Resource>) -> Self {
        let mut summary = Self::default();
        for resource in resources {
            *match resource.verdict {
                Verdict::Real => &mut summary.real,
                Verdict::Likely => &mut summary.likely,
                Verdict::Noise => &mut summary.noise,
            } += 1;
        }
        summary
    }
}

/// Resources by action, counted as Terraform counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[expect(missing_docs, reason = "each field is a word of the `Plan:` line")]
#[non_exhaustive]
pub struct Counts {
    pub import: usize,
    pub add: usize,
    pub change: usize,
    pub destroy: usize,
    /// Only OpenTofu counts these.
    pub forget: usize,
    pub invoke: usize,
}

impl Counts {
    /// Of the resources whose verdict is at least `least`.
    pub(crate) fn of<'r>(plans: impl IntoIterator<Item = &'r PlanReport>, least: Verdict) -> Self {
        let mut counts = Self::default();
        for plan in plans {
            counts.invoke += plan.invocations.len();
            for resource in plan.resources.iter().filter(|resource| resource.verdict >= least && !resource.is_data) {
                let has = |action: &str| usize::from(resource.has_action(action));
                counts.import += usize::from(resource.import.is_some());
                counts.add += has("create");
                counts.change += usize::from(resource.action == Action::Update);
                counts.destroy += has("delete");
                counts.forget += if plan.is_opentofu { has("forget") } else { 0 };
            }
        }
        counts
    }
}
