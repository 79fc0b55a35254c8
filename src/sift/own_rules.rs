//! What a project's own rules did to a report. They act through pairing and masking as well as through excuses, so this
//! drafts the report again without them and compares.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::draft::Drafter;
use crate::diff::{BadValue, Differ};
use crate::plan::{Plan, ResourceChange};
use crate::policy::Reason;
use crate::present::report::{Fold, OwnEffect, PlanReport, Resource};
use crate::rules::{Citation, Whose};
use crate::secrets::SecretIndex;
use crate::value;

/// `built_in_secrets` are those that there would be without the project's rules, if those bear on any.
pub(super) fn effects(
    differ: &Differ,
    built_in_secrets: Option<&SecretIndex>,
    report: &PlanReport,
) -> Result<Vec<OwnEffect>, BadValue> {
    let Differ { plan, stack, config, rules, secrets, .. } = *differ;
    let mut effects = Vec::new();
    if let Some(advice) = rules.unread_base() {
        effects.push(OwnEffect::BaseUnread(advice.to_owned()));
    } else if !rules.unmerged_files().is_empty() {
        effects.push(OwnEffect::Unmerged(rules.unmerged_files().join(", ")));
    }
    if let Some(secrets) = built_in_secrets {
        let differ = Differ::new((stack, plan), config, rules, secrets, Whose::Everyone, Whose::BuiltIn);
        let without = Drafter { differ: &differ, wants_alignments: false }.draft(|_| true)?.report;
        let is_same = all_resources(report).eq(all_resources(&without))
            && (&report.notices, &report.outputs, &report.invocations)
                == (&without.notices, &without.outputs, &without.invocations);
        if !is_same {
            effects.push(OwnEffect::Masked(rules.own_mask_sources().join(", ")));
        }
    }
    if !rules.has_own() {
        return Ok(effects);
    }

    let built_in = Differ::new((stack, plan), config, rules, secrets, Whose::BuiltIn, Whose::Everyone);
    let needs_draft = |entry| !differ.rules_of(entry).only_excuses;
    let without = Drafter { differ: &built_in, wants_alignments: false }.draft(needs_draft)?.report;
    let mut without = all_resources(&without);
    for (with, entry) in all_resources(report).zip(all_entries(plan, report)) {
        if !needs_draft(entry) {
            let cited = folds(with).filter_map(|fold| fold.excuse.relied_on()).filter(|rule| rule.is_own());
            effects.extend(cited.map(|rule| OwnEffect::Hid(rule.source.clone())));
        } else if let Some(without) = without.next() {
            effects.extend(effects_on(with, without, &differ.rules_of(entry).own_sources().join(", ")));
        }
    }
    Ok(effects)
}

fn effects_on(with: &Resource, without: &Resource, sources: &str) -> Vec<OwnEffect> {
    // A rule's key may rename the path, so folds are matched by their names.
    let mut folded_anyway: HashMap<_, usize> = HashMap::default();
    for fold in folds(without) {
        *folded_anyway.entry((fold.path.names(), &fold.excuse)).or_default() += 1;
    }
    let is_altered = (&with.diff.fields, &with.diff.effects) != (&without.diff.fields, &without.diff.effects)
        || folds(with).count() != folds(without).count()
        || with.is_routine() != without.is_routine();
    let mut effects = Vec::new();
    for fold in folds(with) {
        let cited = fold.excuse.relied_on().filter(|rule| rule.is_own());
        match folded_anyway.get_mut(&(fold.path.names(), &fold.excuse)) {
            Some(left) if *left > 0 && (cited.is_none() || !is_altered) => *left -= 1,
            _ => effects.push(OwnEffect::Hid(cited.map_or(sources, |rule| &rule.source).to_owned())),
        }
    }
    if is_altered && effects.is_empty() {
        effects.push(OwnEffect::Altered(sources.to_owned()));
    }
    effects
}

/// A field from a newer Terraform only doubts other folds.
fn folds(resource: &Resource) -> impl Iterator<Item = &Fold> {
    resource.diff.folds.iter().filter(|fold| *fold.excuse.reason() != Reason::NewField)
}

fn all_resources(report: &PlanReport) -> impl Iterator<Item = &Resource> {
    report.resources.iter().chain(&report.drift).chain(&report.deferred)
}

/// The entries that `all_resources` come from.
fn all_entries<'p>(plan: &'p Plan, report: &PlanReport) -> impl Iterator<Item = &'p ResourceChange<'p>> {
    let planned = report.resources.iter().map(|each| &plan.resource_changes()[each.entry]);
    let drifted = report.drift.iter().map(|each| &plan.resource_drift[each.entry]);
    planned.chain(drifted).chain(plan.deferred_resources().filter(|entry| entry.is_reported()))
}

/// The project's rules whose path exists in some resource that the plan changes.
pub(super) fn matched(differ: &Differ) -> Vec<Arc<Citation>> {
    let mut matched = HashSet::default();
    if differ.rules.own_citations().is_empty() {
        return Vec::new();
    }
    for entry in differ.plan.reported() {
        let (rules, change) = (differ.rules_of(entry), &entry.change);
        if rules.own_sources().is_empty() {
            continue;
        }
        for side in [value::load(change.before, None, None), value::load(change.after, change.after_unknown, None)] {
            matched.extend(side.iter().flat_map(|value| rules.own_rules_matching(value)));
        }
    }
    matched.into_iter().collect()
}
