//! What is said of the changes that a pipeline refuses.

use super::number::plural;
use super::resource::name;
use crate::outline::phrase::{Phrase, say};
use crate::report::{Action, Deny, PlanReport, Resource, Routine};

/// `None` if nothing is refused.
pub(crate) fn denied(plans: &[PlanReport]) -> Option<Phrase> {
    let count: usize = plans.iter().map(|plan| plan.denials.len()).sum();
    (count > 0).then(|| say!["Denied: ", plural(count, "change"), " may not be applied"])
}

pub(crate) fn denial(resource: &Resource, by: Deny) -> Phrase {
    let deed = match resource.action {
        Action::Update => {
            say![" loses its deletion protection: ", Phrase::join(&resource.stakes.unprotected, ", ")]
        }
        Action::Delete => say![" is destroyed"],
        _ => say![" is replaced"],
    };
    let remark = match (resource.is_destroyed() && resource.stakes.holds_data, resource.stakes.routine) {
        (true, _) => ", and holds data",
        (false, Some(Routine::Own)) => ", which only this project's own rules call routine",
        (false, _) => "",
    };
    say![name(resource), deed, remark, " (--deny ", deny_word(by), ")"]
}

pub(crate) fn deny_word(by: Deny) -> &'static str {
    match by {
        Deny::Destroy => "destroy",
        Deny::DataLoss => "data-loss",
    }
}
