//! What a project's own rules did to a report. A pull request can edit them, and they act through pairing and masking
//! as well as through folds, so this diffs again without them and compares.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::draft::Drafter;
use crate::error::Problem;
use crate::plan::{Plan, ResourceChange};
use crate::report::{OwnEffect, PlanReport, Resource};
use crate::rules::{Citation, TypeKey, Whose};
use crate::secrets::SecretIndex;
use crate::value;

pub(super) fn effects(
    drafter: Drafter,
    built_in_secrets: Option<&SecretIndex>,
    report: &PlanReport,
) -> Result<Vec<OwnEffect>, Problem> {
    let drafter = Drafter { wants_alignments: false, ..drafter };
    let mut effects = Vec::new();
    if let Some(advice) = drafter.rules.unread_base() {
        effects.push(OwnEffect::BaseUnread(advice.to_owned()));
    } else if !drafter.rules.unmerged_files().is_empty() {
        effects.push(OwnEffect::Unmerged(drafter.rules.unmerged_files().join(", ")));
    }
    if let Some(secrets) = built_in_secrets {
        let without = Drafter { secrets, masks: Whose::BuiltIn, ..drafter }.draft(&|_| true)?.report;
        let is_same = all_resources(report).eq(all_resources(&without))
            && (&report.notices, &report.outputs, &report.invocations)
                == (&without.notices, &without.outputs, &without.invocations);
        effects.extend((!is_same).then(|| OwnEffect::Masked(drafter.rules.own_mask_sources().join(", "))));
    }
    if drafter.rules.own_citations().is_empty() {
        return Ok(effects);
    }

    let sources = |key: &TypeKey| drafter.rules.for_type(key, Whose::Everyone).own_sources().join(", ");
    let without = Drafter { facts: Whose::BuiltIn, ..drafter }.draft(&|key| !sources(key).is_empty())?.report;
    let touched =
        all_resources(report).zip(all_entries(drafter.plan, report).map(|entry| sources(&drafter.key(entry))));
    for ((with, source), without) in touched.filter(|(_, source)| !source.is_empty()).zip(all_resources(&without)) {
        // A rule's key may rename the path, so folds are matched by their names.
        let mut folded_anyway: HashMap<_, usize> = HashMap::default();
        without
            .diff
            .folds
            .iter()
            .for_each(|fold| *folded_anyway.entry((fold.path.names(), &fold.excuse)).or_default() += 1);
        let is_altered = (&with.diff.fields, &with.diff.effects) != (&without.diff.fields, &without.diff.effects)
            || with.diff.folds.len() != without.diff.folds.len()
            || with.is_routine() != without.is_routine();
        let count = effects.len();
        for fold in &with.diff.folds {
            let cited = fold.excuse.relied_on().filter(|rule| rule.is_own());
            match folded_anyway.get_mut(&(fold.path.names(), &fold.excuse)).filter(|left| **left > 0) {
                Some(left) if cited.is_none() || !is_altered => *left -= 1,
                _ => effects.push(OwnEffect::Hid(cited.map_or(&source, |rule| &rule.source).clone())),
            }
        }
        effects.extend((is_altered && effects.len() == count).then_some(OwnEffect::Altered(source)));
    }
    Ok(effects)
}

fn all_resources(report: &PlanReport) -> impl Iterator<Item = &Resource> {
    report.resources.iter().chain(&report.drift).chain(&report.deferred)
}

/// The entries that `all_resources` come from, which have their addresses unmasked.
fn all_entries<'p>(plan: &'p Plan, report: &PlanReport) -> impl Iterator<Item = &'p ResourceChange<'p>> {
    let planned = report.resources.iter().map(|each| &plan.resource_changes()[each.entry]);
    let drifted = report.drift.iter().map(|each| &plan.resource_drift[each.entry]);
    planned.chain(drifted).chain(plan.deferred_resources().filter(|entry| entry.is_reported()))
}

/// The project's rules whose path exists in some resource that the plan changes.
pub(super) fn matched(drafter: Drafter) -> Vec<Arc<Citation>> {
    let mut matched = HashSet::default();
    for entry in drafter.plan.reported().filter(|_| !drafter.rules.own_citations().is_empty()) {
        let (rules, change) = (drafter.rules.for_type(&drafter.key(entry), Whose::Everyone), &entry.change);
        for (side, unknown) in [(change.before, None), (change.after, change.after_unknown)] {
            let value = (!rules.own_sources().is_empty()).then(|| value::load(side, unknown, None)).flatten();
            matched.extend(value.iter().flat_map(|value| rules.own_rules_matching(value)));
        }
    }
    matched.into_iter().collect()
}
