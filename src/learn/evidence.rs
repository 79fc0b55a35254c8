//! Whether two plans stand straight before and after one whole apply.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::plan::apply_log::ApplyLog;
use crate::plan::{Action, Input, Plan};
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
        if applied.complete == Some(false) || later.complete == Some(false) {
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

        let entries = || applied.resource_changes().iter().filter(|entry| entry.is_reported());
        let all: BTreeSet<_> = entries().map(|entry| entry.address.as_str()).collect();
        let mut updates = entries().filter(|entry| Action::of(&entry.change.actions) == Action::Update);
        if !updates.all(|entry| log.addresses.contains(entry.address.as_str()))
            || !log.addresses.iter().all(|it| all.contains(it.as_str()))
        {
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

fn have_same_variables(a: &Plan, b: &Plan) -> bool {
    let is_same =
        |a: Raw, b: Raw| value::load(a, None, None).zip(value::load(b, None, None)).is_some_and(|(a, b)| a.equals(&b));
    a.variables.len() == b.variables.len()
        && a.variables.iter().zip(&b.variables).all(|(a, b)| a.0 == b.0 && is_same(a.1.value, b.1.value))
}
