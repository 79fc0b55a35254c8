//! Whether two plans stand straight before and after one whole apply.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::plan::apply_log::ApplyLog;
use crate::plan::{Action, Input, Plan, ResourceChange};
use crate::value::{self, Raw};

/// A plan, and how it is known to have been applied.
#[non_exhaustive]
pub struct Applied<'a> {
    pub(super) plan: &'a Input,
    log: Option<&'a [u8]>,
}

impl<'a> Applied<'a> {
    /// With the output of `terraform apply -json`, which must name the plan's changes.
    pub fn with_log(plan: &'a Input, log: &'a [u8]) -> Self {
        Self { plan, log: Some(log) }
    }

    /// The caller has applied this very plan, and saw that succeed.
    pub fn by_caller(plan: &'a Input) -> Self {
        Self { plan, log: None }
    }

    pub(super) fn check(&self, applied: &Plan, next: &Input, later: &Plan) -> Result<(), String> {
        // OpenTofu does not say so, but its plan then lacks resources of the state.
        if [applied, later].iter().any(|plan| plan.complete == Some(false) || !plan.unplanned().is_empty()) {
            return Err("a plan is incomplete, as one with -target is; apply and plan the whole stack".into());
        }
        if later.is_refresh_only() {
            return Err("the next plan only refreshes; plan without -refresh-only".into());
        }
        if !have_same_variables(applied, later) {
            return Err("the two plans have different variables; plan again with those of the applied plan".into());
        }
        let Some(log) = self.log else { return Ok(()) };
        let log = ApplyLog::read(log).map_err(|problem| format!("the apply's log: {problem}"))?;

        let logged: BTreeSet<_> =
            log.changes.iter().map(|(address, action)| (address.as_str(), action.as_str())).collect();
        let logged: BTreeSet<_> = logged.into_iter().filter(|(_, action)| CHANGES.contains(action)).collect();
        if logged != applied.resource_changes().iter().filter_map(logged_as).collect() {
            return Err("the log names other changes than the applied plan; give the log of that plan's apply".into());
        }
        // A plan's time has no fraction of a second.
        let second = |time: Option<Timestamp>| time.map(Timestamp::as_second);
        let made = |plan: &Input| second(plan.timestamp().and_then(|time| time.parse().ok()));
        let is_before = |a: Option<i64>, b: Option<i64>| a.zip(b).is_some_and(|(a, b)| a < b);
        if is_before(second(log.started), made(self.plan)) {
            return Err("the log is older than the applied plan; give the log of that plan's apply".into());
        }
        if is_before(made(next), second(log.ended)) {
            return Err("the next plan was made before the apply ended; plan again now".into());
        }
        Ok(())
    }
}

/// Of the actions in a log, those that change an object.
const CHANGES: [&str; 4] = ["create", "update", "delete", "replace"];

fn logged_as<'e>(entry: &'e ResourceChange) -> Option<(&'e str, &'static str)> {
    let action = match Action::of(&entry.change.actions) {
        // The log leaves out a data source that is no longer read.
        _ if entry.is_data() => return None,
        Action::Create => "create",
        Action::Update => "update",
        Action::Delete => "delete",
        Action::DeleteThenCreate | Action::CreateThenDelete | Action::CreateAndForget => "replace",
        Action::NoOp | Action::Read | Action::Forget | Action::Other => return None,
    };
    Some((entry.address.as_str(), action))
}

fn have_same_variables(a: &Plan, b: &Plan) -> bool {
    let is_same =
        |a: Raw, b: Raw| value::load(a, None, None).zip(value::load(b, None, None)).is_some_and(|(a, b)| a.equals(&b));
    a.variables.len() == b.variables.len()
        && a.variables.iter().zip(&b.variables).all(|(a, b)| a.0 == b.0 && is_same(a.1.value, b.1.value))
}
