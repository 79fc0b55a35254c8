//! One line for each changed address, whole, with its action and verdict.

use super::inline::Length;
use super::phrase::{Phrase, say, when};
use super::plan::PlanOutline;
use super::wording;
use crate::plan::Action;
use crate::present::report::{Edit, Report, Resource, Subject};

/// Whatever else must be said starts with `#`.
pub(crate) fn lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for plan in &report.plans {
        let stack = when(report.plans.len() > 1, format!("{}: ", plan.name));
        let outline = PlanOutline { plan, length: Length::Short };
        lines.extend(outline.notices().map(|line| line.text.replacen("# ", &format!("# {stack}"), 1)));
        lines.extend(outline.denials().map(|words| format!("# Denied: {stack}{words}")));
        let mut add =
            |action: &str, verdict: &str, name: String| lines.push(format!("{action:8} {verdict:6}  {stack}{name}"));
        for resource in plan.told_resources() {
            add(action(resource), wording::verdict(resource.verdict), name(resource));
        }
        for resource in plan.told(Subject::Drift, &plan.drift).take(if plan.is_refresh_only { usize::MAX } else { 0 }) {
            add("refresh", wording::verdict(resource.verdict), name(resource));
        }
        for invocation in plan.told(Subject::Invocation, &plan.invocations) {
            add("invoke", "real", invocation.address.to_string());
        }
        for (name, change) in plan.told(Subject::Output, &plan.outputs) {
            let action = match change.edit {
                Edit::Add(_) => "create",
                Edit::Remove(_) => "destroy",
                _ => "update",
            };
            add(action, "real", format!("output.{name}"));
        }
    }
    let notes = wording::own_rules(&report.plans).into_iter().chain(wording::left_out(&report.plans));
    lines.extend(notes.map(|words| format!("# {words}")));
    lines
}

fn action(resource: &Resource) -> &'static str {
    match resource.action {
        Action::NoOp if resource.import.is_some() => "import",
        Action::NoOp => "move",
        Action::Create => "create",
        Action::Read => "read",
        Action::Update => "update",
        Action::Delete => "destroy",
        Action::DeleteThenCreate | Action::CreateThenDelete | Action::CreateAndForget => "replace",
        Action::Forget => "forget",
        Action::Other => "other",
    }
}

fn name(resource: &Resource) -> String {
    let (keys, does_more) = (Phrase::join(&resource.secret_keys(), ", "), resource.action != Action::NoOp);
    let parts = [
        wording::name(resource),
        when(does_more && resource.import.is_some(), "imported"),
        say![resource.moved_from.as_deref().map(|old| say!["moved from ", old])],
        when(resource.loses_data(), "holds data"),
        say![wording::may_delete(&[resource])],
        when(resource.restores_drift, wording::RESTORES),
        when(!keys.is_empty(), say!["in a secret: ", keys]),
    ];
    Phrase::join(parts, " # ").to_string()
}
