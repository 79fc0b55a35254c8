//! What is said of the changes that a pipeline refuses.

use super::resource::name;
use crate::analyze::Routine;
use crate::plan::Action;
use crate::present::outline::phrase::{Phrase, plural, say};
use crate::present::report::{Deny, PlanReport, Resource};
use crate::rules::Contents;

/// `None` if nothing is refused.
pub(crate) fn denied(plans: &[PlanReport]) -> Option<Phrase> {
    let count: usize = plans.iter().map(|plan| plan.denials.len()).sum();
    if count == 0 { None } else { Some(say!["Denied: ", plural(count, "change"), " may not be applied"]) }
}

pub(crate) fn denial(resource: &Resource, by: Deny) -> Phrase {
    let stakes = &resource.stakes;
    let mut deeds = Vec::new();
    if resource.is_destroyed() {
        let remark = match (stakes.contents, stakes.routine) {
            (Contents::Data, _) => ", and holds data",
            (Contents::Unknown, _) if by == Deny::DataLoss => ", and no rule says whether it holds data",
            (_, Some(Routine::Own)) => ", which only this project's own rules call routine",
            _ => "",
        };
        deeds.push(say![if resource.action == Action::Delete { "is destroyed" } else { "is replaced" }, remark]);
    }
    if !stakes.unprotected.is_empty() {
        deeds.push(say!["loses its deletion protection: ", Phrase::join(&stakes.unprotected, ", ")]);
    }
    let is_lost_whole = resource.is_destroyed() && stakes.holds_data();
    if !stakes.deleting.is_empty() && !is_lost_whole {
        deeds.push(say!["may lose data by the change to ", Phrase::join(&stakes.deleting, ", ")]);
    }
    if let Some(from) = &resource.moved_from {
        deeds.push(say!["was ", &**from, ", which is the address for --allow"]);
    }
    say![name(resource), " ", Phrase::join(deeds, "; it "), " (--deny ", deny_word(by), ")"]
}

pub(crate) fn deny_word(by: Deny) -> &'static str {
    match by {
        Deny::Destroy => "destroy",
        Deny::DataLoss => "data-loss",
    }
}
