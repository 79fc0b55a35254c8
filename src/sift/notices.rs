//! Finds what keeps a plan from being a clean one.

use std::collections::BTreeSet;

use crate::plan::{Check, Plan};
use crate::report::Notice;
use crate::secrets::{Masked, Secrets};

pub(super) fn notices(plan: &Plan, secrets: &Secrets) -> Vec<Notice> {
    let mut notices = Vec::new();
    if plan.errored {
        notices.push(Notice::Errored);
    } else if plan.complete == Some(false) {
        notices.push(Notice::Incomplete);
    }
    let has_failed = |check: &&Check| !matches!(check.status.as_str(), "pass" | "unknown" | "");
    for check in &plan.checks {
        let instances: Vec<_> = check.instances.iter().filter(has_failed).collect();
        let whole = Some(check).filter(has_failed).filter(|_| instances.is_empty());
        notices.extend(instances.into_iter().chain(whole).map(|failed| Notice::FailedCheck {
            address: secrets.mask_address(&failed.address.to_display),
            is_evaluated: failed.status == "fail",
            messages: failed.problems.iter().map(|problem| secrets.mask(&problem.message)).collect(),
        }));
    }
    let failed_conditions = plan.condition_results.iter().filter(|condition| !condition.result && !condition.unknown);
    notices.extend(failed_conditions.map(|failed| Notice::FailedCheck {
        address: secrets.mask_address(&failed.address),
        is_evaluated: true,
        messages: vec![secrets.mask(&failed.error_message)],
    }));
    notices.extend(plan.deferred_changes.iter().chain(&plan.deferred_action_invocations).map(|deferred| {
        let resource = deferred.resource_change.as_ref().map(|resource| &resource.address);
        let address = resource.or(deferred.action_invocation.as_ref().map(|action| &action.address));
        Notice::Deferred {
            address: address.map(|address| secrets.mask_address(address)),
            reason: deferred.reason.as_ref().map(Masked::from),
        }
    }));
    let new_fields: BTreeSet<_> = plan.new_fields.iter().map(|field| &field.name).collect();
    if !new_fields.is_empty() {
        notices.push(Notice::NewFields(new_fields.into_iter().map(|name| secrets.mask(name)).collect()));
    }
    notices
}
