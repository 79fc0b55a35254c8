//! What is said of plans as a whole: the headline, notices and totals.

use std::collections::BTreeMap;

use super::guard::denied;
use crate::policy::Verdict;
use crate::present::mask::Masked;
use crate::present::outline::names;
use crate::present::outline::phrase::{Phrase, first_of, plural, say, when};
use crate::present::report::{Counts, Headline, Notice, OwnEffect, PlanReport, Subject, Summary, Trust};

/// Named in the warning. A targeted plan may leave out thousands.
const MAX_UNPLANNED: usize = 10;

pub(crate) const DRIFT: &str = "Note: Objects have changed outside of Terraform";
pub(crate) const NO_CHANGES: &str = "No changes. Your infrastructure matches the configuration.";

pub(crate) fn headline(plans: &[PlanReport], trust: Trust) -> Phrase {
    let words = match Headline::of(plans, trust) {
        Headline::Failed => return say!["The plan failed: do not approve"],
        _ if let Some(words) = denied(plans) => return words,
        Headline::NoChanges => say![NO_CHANGES],
        Headline::Real { counts, routine } => real_counts(counts, routine),
        Headline::OtherChanges => say!["Changes, though no resource really changes"],
        Headline::Likely(count) => {
            say!["Probably no real change: check the likely noise in ", plural(count, "resource")]
        }
        Headline::OnlyNoise => say!["No real changes, only noise"],
        Headline::OnlyWarnings => say!["Nothing to apply"],
    };
    say![words, when(plans.iter().any(|plan| !plan.notices.is_empty()), ", with warnings")]
}

/// A notice's leading words, and the rest, which starts with a space.
pub(crate) fn notice(notice: &Notice) -> (&'static str, Phrase) {
    let alone = |words| (words, String::new());
    let (words, detail) = match notice {
        Notice::Unreadable(problem) => ("Error: the plan could not be read:", problem.clone()),
        Notice::Errored => alone(
            "Error: planning failed, so this plan is partial and cannot be applied. See the log of the plan step.",
        ),
        Notice::CommandFailed(status) => (
            "Error: the command that planned has failed, so plans may be missing or stale:",
            format!("exit status {status}"),
        ),
        Notice::ErrorBeside => alone(
            "Error: the text around the plan reports an error, so plans may be missing. See the log of the plan step.",
        ),
        Notice::UndecodableBeside => alone(
            "Error: the text around the plan cannot be decoded, and may hold another plan. Save it again as UTF-8.",
        ),
        Notice::HumanPlanBeside => {
            alone("Warning: the input also holds a plan as text, which is not read. It may be another plan.")
        }
        Notice::Behind { base, commits } => {
            let lack =
                say![" It lacks ", plural(*commits, "commit"), " of ", base, ", and may destroy what those added."];
            return ("Warning: this branch is behind its base.", lack);
        }
        Notice::Diagnostic { is_error: true, .. } => alone("An error from the plan step:"),
        Notice::Diagnostic { is_error: false, .. } => alone("A warning from the plan step:"),
        Notice::Unplanned { addresses, may_be_refresh_only } => {
            let words = match may_be_refresh_only {
                true => "Warning: this plan is refresh-only, or else it failed or was targeted. It says nothing of:",
                false => "Warning: this plan failed, or was targeted or excluded. It says nothing of:",
            };
            (words, first_of(MAX_UNPLANNED, addresses.iter()).to_string())
        }
        Notice::NoNestedMarks => alone(
            "Warning: this plan is from before Terraform 1.1, and does not mark secrets in nested attributes. They are masked by name.",
        ),
        Notice::Incomplete => alone("Warning: this plan is incomplete, as with -target. Other changes may be pending."),
        Notice::FailedCheck { addresses, is_evaluated, messages } => {
            let words =
                if *is_evaluated { "Warning: a check failed:" } else { "Warning: a check could not be evaluated:" };
            let subject = Phrase::join(names::addresses(&addresses.iter().collect::<Vec<_>>()), ", ");
            (words, Phrase::join([subject].into_iter().chain(messages.iter().map(Phrase::from)), ": ").to_string())
        }
        Notice::Deferred { address, reason } => {
            let address = address.as_ref().map_or("a change", |address| address);
            let reason = reason.as_deref().unwrap_or("unknown").replace('_', " ");
            ("Warning: deferred to a later plan:", format!("{address} ({reason})"))
        }
        Notice::NoMarks => alone(
            "Warning: this plan is from before Terraform 0.15.2 and does not mark all secrets, so no value is printed.",
        ),
        Notice::NewFields(names) => (
            "Warning: `terraform show` may show more, as tfsift does not know these fields of the plan:",
            Phrase::join(names, ", ").to_string(),
        ),
        Notice::UnseenChange => alone(
            "Warning: Terraform would apply this plan, but tfsift sees no change in it. Read it with `terraform show`.",
        ),
    };
    (words, say![when(!detail.is_empty(), " "), detail])
}

/// Terraform's own lines that go with a notice.
pub(crate) fn quoted(notice: &Notice) -> &[Masked] {
    if let Notice::Diagnostic { lines, .. } = notice { lines } else { &[] }
}

/// In the words of the `Plan:` line, with the destroys first and no zeros.
fn real_counts(Counts { import, add, change, destroy, forget, .. }: Counts, routine: usize) -> Phrase {
    let all = [
        (destroy, " to destroy"),
        (change, " to change"),
        (routine, " to replace as a matter of routine"),
        (add, " to add"),
        (import, " to import"),
        (forget, " to forget"),
    ];
    let counts =
        Phrase::join(all.into_iter().filter(|(count, _)| *count > 0).map(|(count, words)| say![count, words]), ", ");
    if counts.is_empty() { say!["Changes, though nothing is added, changed or destroyed"] } else { counts }
}

fn counts(counts: Counts) -> Phrase {
    let Counts { import, add, change, destroy, forget, .. } = counts;
    let import = when(import > 0, say![import, " to import, "]);
    let forget = when(forget > 0, say![", ", forget, " to forget"]);
    say![import, add, " to add, ", change, " to change, ", destroy, " to destroy", forget]
}

/// Terraform's own count, where Terraform prints one.
pub(crate) fn plan_line(plans: &[PlanReport]) -> Option<Phrase> {
    let all = Counts::of(plans, Verdict::Noise);
    let actions = when(all.invoke > 0, say![" Actions: ", all.invoke, " to invoke."]);
    let has_count = all.invoke > 0 || plans.iter().any(|plan| !plan.resources.is_empty());
    if has_count { Some(say!["Plan: ", counts(all), ".", actions]) } else { None }
}

/// The count without noise, where that differs.
pub(crate) fn real_line(plans: &[PlanReport]) -> Option<Phrase> {
    let Summary { likely, noise, .. } = Summary::of(plans.iter().flat_map(|plan| &plan.resources));
    let folded = match (likely, noise) {
        (0, 0) => return None,
        (_, 0) => say![likely, " likely noise"],
        (0, _) => say![noise, " noise"],
        _ => say![likely, " likely noise and ", noise, " noise"],
    };
    let tool = plans.first().map_or("Terraform", tool);
    Some(say!["Real: ", counts(Counts::of(plans, Verdict::Real)), "; ", folded, ", which ", tool, " will still apply."])
}

pub(crate) fn tool(plan: &PlanReport) -> &'static str {
    if plan.is_opentofu { "OpenTofu" } else { "Terraform" }
}

/// What the project's own rules did to the report.
pub(crate) fn own_rules(plans: &[PlanReport]) -> Vec<Phrase> {
    let mut effects: BTreeMap<&OwnEffect, usize> = BTreeMap::new();
    for effect in plans.iter().flat_map(|plan| &plan.own_effects) {
        *effects.entry(effect).or_default() += 1;
    }
    let note = |(effect, count): (&OwnEffect, usize)| {
        let (words, source) = match effect {
            OwnEffect::Hid(source) => (say!["hid ", plural(count, "difference")], source),
            OwnEffect::Altered(source) => (say!["changed what is shown of ", plural(count, "resource")], source),
            OwnEffect::Masked(source) => (say!["changed what is masked"], source),
            OwnEffect::Unmerged(source) => {
                let rest = " take effect after the merge, but for rules that show, mask or guard more.";
                return say!["Note: the base's rules are in force. This branch's edits to ", source.clone(), rest];
            }
            OwnEffect::BaseUnread(advice) => {
                let words = "Note: the base's rules could not be read, so this project's own rules hide nothing, \
                    and --deny data-loss passes no destroy: ";
                return say![words, advice.clone()];
            }
        };
        say!["Note: this project's own rules ", words, ": ", source.clone()]
    };
    effects.into_iter().map(note).collect()
}

/// What `--only` leaves out. `None` without it.
pub(crate) fn left_out(plans: &[PlanReport]) -> Option<Phrase> {
    plans.iter().find_map(|plan| plan.only.as_ref())?;
    let (mut all, mut left_out, mut lost, mut others) = (0, 0, 0, 0);
    for plan in plans {
        all += plan.resources.len();
        for (_, resource) in
            plan.resources.iter().enumerate().filter(|(at, _)| !plan.is_asked_for(Subject::Resource, *at))
        {
            left_out += 1;
            lost += usize::from(resource.is_destroyed());
        }
        others += plan.outputs.len() - plan.asked_for(Subject::Output, &plan.outputs).count();
        others += plan.invocations.len() - plan.asked_for(Subject::Invocation, &plan.invocations).count();
        others += plan.drift.len() - plan.asked_for(Subject::Drift, &plan.drift).count();
    }
    let (lost, others) = (
        when(lost > 0, say![", ", lost, " of them destroyed or replaced"]),
        when(others > 0, say![", and ", plural(others, "other change")]),
    );
    Some(say![
        "Note: --only ",
        when(plans.iter().all(|plan| plan.only.as_ref().is_some_and(|only| only.is_empty())), "matches nothing, and "),
        "leaves out ",
        left_out,
        " of ",
        plural(all, "resource"),
        lost,
        others,
        ". Terraform will apply all."
    ])
}
