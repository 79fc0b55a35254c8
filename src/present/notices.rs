//! Finds what keeps a plan from being a clean one.

use std::collections::BTreeSet;

use crate::plan::log::Diagnostic;
use crate::plan::stream::Beside;
use crate::plan::{CheckResult, Plan};
use crate::present::mask::{Masked, Masker};
use crate::present::report::{Notice, PlanReport, classes};
use crate::secrets::{Messages, SecretIndex, Variables};

/// What is known of the command that planned.
#[derive(Clone, Default)]
pub(crate) struct Planning {
    pub failed_with: Option<i32>,
    /// It planned the same commit as the earlier plans are of.
    pub is_same_source: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub variables: Variables,
    /// Secrets of its environment, which are masked everywhere.
    pub tokens: Vec<String>,
}

impl Planning {
    pub fn has_failed(&self) -> bool {
        self.failed_with.is_some() || self.diagnostics.iter().any(|diagnostic| diagnostic.is_error)
    }

    /// Among several plans nobody knows which one it is about, so it stands as one of its own.
    pub(crate) fn add_to(&self, plans: &mut Vec<PlanReport>, parsed: &[&Plan], secrets: &SecretIndex) {
        let messages = Messages::new(secrets, parsed, &self.variables, &self.diagnostics);
        let diagnostic = |each: &Diagnostic| {
            let (text, hidden) = messages.prepare(each);
            Notice::Diagnostic {
                is_error: each.is_error,
                lines: Masker::new(secrets).mask_lines(&text, hidden).get(..).collect(),
            }
        };
        let (mut notices, warnings): (Vec<_>, Vec<_>) =
            self.diagnostics.iter().map(diagnostic).partition(Notice::is_failure);
        // A lone plan's error says all that its status would.
        let is_explained = !notices.is_empty() && plans.len() <= 1;
        if !is_explained {
            notices.extend(self.failed_with.map(Notice::CommandFailed));
        }
        notices.extend(warnings);
        match plans.as_mut_slice() {
            _ if notices.is_empty() => {}
            [only] => {
                only.notices.retain(|notice| !(is_explained && *notice == Notice::Errored));
                only.notices.splice(0..0, notices);
            }
            _ => plans.insert(0, PlanReport { name: "plan step".to_owned(), notices, ..PlanReport::default() }),
        }
    }
}

pub(crate) fn beside(beside: Beside) -> impl Iterator<Item = Notice> {
    let Beside { error, undecodable, human_plan } = beside;
    let notices =
        [(error, Notice::ErrorBeside), (undecodable, Notice::UndecodableBeside), (human_plan, Notice::HumanPlanBeside)];
    notices.into_iter().filter(|(is_there, _)| *is_there).map(|(_, notice)| notice)
}

pub(crate) fn of_plan(plan: &Plan, masker: &Masker) -> Vec<Notice> {
    let mut notices = Vec::new();
    if plan.errored {
        notices.push(Notice::Errored);
    } else if plan.complete == Some(false) {
        notices.push(Notice::Incomplete);
    }
    let addresses: Vec<_> = plan.unplanned().into_iter().map(|address| masker.mask_address(address)).collect();
    let may_be_refresh_only = plan.resource_changes().is_empty() && notices.is_empty();
    if !addresses.is_empty() {
        notices.push(Notice::Unplanned { addresses, may_be_refresh_only });
    }
    let has_failed = |check: &&CheckResult| !matches!(check.status.as_str(), "pass" | "unknown" | "");
    for check in &plan.checks {
        let mut failures: Vec<_> = check.instances.iter().filter(has_failed).collect();
        if failures.is_empty() && has_failed(&check) {
            failures.push(check);
        }
        for class in classes(&failures, |failed| {
            Some((&failed.status, Vec::from_iter(failed.problems.iter().map(|it| &it.message))))
        }) {
            let first = failures[class[0]];
            notices.push(Notice::FailedCheck {
                addresses: class.iter().map(|at| masker.mask_address(&failures[*at].address.to_display)).collect(),
                is_evaluated: first.status == "fail",
                messages: first.problems.iter().map(|problem| masker.mask(&problem.message)).collect(),
            });
        }
    }

    let failed_conditions = plan.condition_results.iter().filter(|condition| !condition.result && !condition.unknown);
    notices.extend(failed_conditions.map(|failed| Notice::FailedCheck {
        addresses: vec![masker.mask_address(&failed.address)],
        is_evaluated: true,
        messages: vec![masker.mask(&failed.error_message)],
    }));
    notices.extend(plan.deferred_changes.iter().chain(&plan.deferred_action_invocations).map(|deferred| {
        let resource = deferred.resource_change.as_ref().map(|resource| &resource.address);
        let address = resource.or(deferred.action_invocation.as_ref().map(|action| &action.address));
        Notice::Deferred {
            address: address.map(|address| masker.mask_address(address)),
            reason: deferred.reason.as_ref().map(Masked::from),
        }
    }));
    let new_fields: BTreeSet<_> = plan.new_fields.iter().map(|field| &field.name).collect();
    if !new_fields.is_empty() {
        notices.push(Notice::NewFields(new_fields.into_iter().map(|name| masker.mask(name)).collect()));
    }
    notices
}
