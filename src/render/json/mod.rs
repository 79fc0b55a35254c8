//! The report as JSON. These types are the format; their comments feed its JSON Schema.

mod changes;
mod relations;
mod since;

use changes::{Change, changes};
use relations::Relations;
use serde::Serialize;
use since::Since;

use crate::policy::{Reason, Verdict};
use crate::present::outline::{say, wording};
use crate::present::report;
use crate::present::report::{Counts, Fold, PlanReport, Subject, Summary, Trust};

/// The report of `tfsift --format json`. Later versions may add fields.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Report<'r> {
    format_version: &'static str,
    summary: Summary,
    /// Whether anything counts as a change under `--trust`.
    has_changes: bool,
    /// With `--since`: whether anything is done that the earlier plans did not do, under `--trust`.
    #[serde(skip_serializing_if = "Option::is_none")]
    does_more: Option<bool>,
    /// With `--since`: the stacks that have only an earlier plan.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    missing_stacks: Vec<&'r str>,
    /// Terraform's own counts.
    counts: Counts,
    /// The same without noise and likely noise.
    real_counts: Counts,
    plans: Vec<Plan<'r>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Plan<'r> {
    name: &'r str,
    /// Planning failed, or the plan could not be read.
    errored: bool,
    /// Why the plan could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'r str>,
    /// Whatever keeps this from being a clean plan, and what the project's own rules hid.
    notices: Vec<String>,
    summary: Summary,
    /// Every resource with an action, a move or an import.
    #[serde(serialize_with = "one_by_one")]
    #[cfg_attr(test, schemars(with = "Vec<Resource<'r>>"))]
    resources: Vec<&'r report::Resource>,
    drift: Vec<Resource<'r>>,
    deferred: Vec<Resource<'r>>,
    /// Each path starts with the output's name.
    outputs: Vec<Change>,
    invocations: Vec<Invocation<'r>>,
    /// With `--since`: how it differs from the earlier plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<Since<'r>>,
    /// What `--deny` refuses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    denied: Vec<Denial<'r>>,
    #[serde(flatten)]
    relations: Relations<'r>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Resource<'r> {
    address: &'r str,
    #[serde(rename = "type")]
    type_name: &'r str,
    name: &'r str,
    /// The address of its module; empty in the root module.
    module: &'r str,
    /// The provider's source address.
    provider: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_address: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action_reason: Option<&'r str>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    importing: bool,
    actions: Vec<&'r str>,
    /// `real`, `likely` or `noise`.
    verdict: &'static str,
    /// What applying the update does besides, such as "restarts the pods".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    effects: Vec<&'r str>,
    /// A rule says that destroying it loses data.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    holds_data: bool,
    /// It is replaced, and a rule says that this is how its type is updated.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    routine: bool,
    /// It takes something back to what it was before it was changed or deleted outside Terraform.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    restores_drift: bool,
    /// The paths of the keys that change inside a secret map or document.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    secret_keys: Vec<String>,
    /// The edits of the branch that reach it. Empty if none does, and absent if tfsift cannot tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    edits: Option<Vec<EditedLines<'r>>>,
    changes: Vec<Change>,
    hidden: Vec<Hidden<'r>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct EditedLines<'r> {
    /// From the repository's root.
    file: &'r str,
    first_line: u32,
    last_line: u32,
    /// The lines are gone, and their numbers are those of the base.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Denial<'r> {
    address: &'r str,
    /// `destroy` or `data-loss`.
    by: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Hidden<'r> {
    /// Empty for the resource as a whole.
    path: String,
    /// One of the words in docs/reference.md.
    reason: &'static str,
    /// The pack, file, flag or `schema` that says so.
    rule: Option<&'r str>,
    /// `likely` or `noise`.
    verdict: &'static str,
    detail: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Invocation<'r> {
    address: &'r str,
    triggered_by: Option<&'r str>,
    arguments: Vec<Change>,
}

pub(super) fn report(report: &report::Report, trust: Trust) -> Report<'_> {
    Report {
        format_version: "1.0",
        summary: report.summary(),
        has_changes: report.has_changes(trust),
        does_more: report.plans.iter().find_map(|plan| plan.since.as_ref()).map(|_| report.does_more(trust)),
        missing_stacks: report.missing_stacks.iter().map(String::as_str).collect(),
        counts: Counts::of(&report.plans, Verdict::Noise),
        real_counts: Counts::of(&report.plans, Verdict::Real),
        plans: report.plans.iter().map(plan).collect(),
    }
}

fn plan(plan: &PlanReport) -> Plan<'_> {
    let notices = plan.notices.iter().map(|notice| {
        let (words, rest) = wording::notice(notice);
        wording::quoted(notice).iter().fold(say![words, rest], |all, line| say![all, "\n", line])
    });
    let notices = notices
        .chain(wording::own_rules(std::slice::from_ref(plan)))
        .chain(wording::left_out(std::slice::from_ref(plan)));
    let invocations = plan.asked_for(Subject::Invocation, &plan.invocations).map(|action| Invocation {
        address: &action.address,
        triggered_by: action.trigger.as_ref().map(|(resource, _)| resource.as_str()),
        arguments: changes(&action.arguments.changes()),
    });
    let denied = plan.denials.iter().map(|denial| Denial {
        address: &plan.resources[denial.resource].address,
        by: wording::guard::deny_word(denial.by),
    });
    Plan {
        since: plan.since.as_ref().map(Since::of),
        denied: denied.collect(),
        name: &plan.name,
        errored: plan.has_failed(),
        error: plan.problem(),
        notices: notices.map(|notice| notice.to_string()).collect(),
        summary: Summary::of(&plan.resources),
        resources: plan.asked_for(Subject::Resource, &plan.resources).collect(),
        drift: plan.asked_for(Subject::Drift, &plan.drift).map(resource).collect(),
        deferred: plan.deferred.iter().map(resource).collect(),
        outputs: changes(&plan.asked_for(Subject::Output, &plan.outputs).cloned().collect::<Vec<_>>()),
        invocations: invocations.collect(),
        relations: Relations::of(plan),
    }
}

/// All of a large plan's resources at once would take many times its size.
fn one_by_one<S: serde::Serializer>(resources: &[&report::Resource], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(resources.iter().map(|each| resource(each)))
}

fn resource(resource: &report::Resource) -> Resource<'_> {
    Resource {
        address: &resource.address,
        type_name: &resource.type_name,
        name: &resource.name,
        module: &resource.module,
        provider: &resource.provider,
        deposed: resource.deposed.as_deref().map(|key| &**key),
        previous_address: resource.moved_from.as_deref().map(|address| address.as_str()),
        action_reason: resource.action_reason.as_deref().map(|reason| &**reason),
        importing: resource.import.is_some(),
        actions: resource.actions.iter().map(|action| &**action).collect(),
        verdict: wording::verdict(resource.verdict),
        effects: resource.effects(),
        holds_data: resource.stakes.holds_data(),
        routine: resource.is_routine(),
        restores_drift: resource.restores_drift,
        secret_keys: resource.secret_keys().iter().map(ToString::to_string).collect(),
        edits: resource.edits.as_ref().map(|edits| edits.iter().map(edited_lines).collect()),
        changes: changes(&resource.diff.fields.changes()),
        hidden: resource.diff.folds.iter().map(hidden).collect(),
    }
}

fn edited_lines(lines: &report::ShownLines) -> EditedLines<'_> {
    EditedLines { file: &lines.file, first_line: lines.first, last_line: lines.last, deleted: lines.is_deleted }
}

fn hidden(fold: &Fold) -> Hidden<'_> {
    let reason = match fold.excuse.reason() {
        Reason::Reordered { .. } => "reordered",
        Reason::ZeroForNull => "zero_for_null",
        Reason::ServerDefault => "server_default",
        Reason::SameNumber => "same_number",
        Reason::Computed | Reason::Renewed => "computed",
        Reason::StayedAtIndex => "stayed_at_index",
        Reason::MarkMoved => "mark_moved",
        Reason::Layout(_) => "reformatted",
        Reason::EmptyForNull => "empty_for_null",
        Reason::LetterCase => "letter_case",
        Reason::Respelled(_) | Reason::Alias => "respelled",
        Reason::ReadBack(_) | Reason::Recomputed => "reads_back",
        Reason::Merged => "merged",
        Reason::SingleForList => "single_for_list",
        Reason::Repeats(_) => "repeated",
        Reason::Ignored => "ignored",
        Reason::FollowsNoise => "cascade",
        Reason::NothingVisible => "nothing_visible",
        Reason::NewField => "unknown_field",
    };
    let rule = fold.excuse.relied_on().map(|rule| rule.source.as_str());
    Hidden {
        path: fold.path.to_string(),
        reason,
        rule,
        verdict: wording::verdict(fold.verdict()),
        detail: wording::reason(fold).to_string(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_json_schema_is_current() {
        crate::assert_schema_is_current::<super::Report>("report.schema.json");
    }
}
