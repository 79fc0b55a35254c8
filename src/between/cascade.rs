//! Noise that spreads: a noisy update defers the data sources that refer to it, and what they feed turns unknown.
//!
//! ```text
//! databricks_job.a          tasks reordered                           noise
//! data.databricks_job.b     read again, as it depends on a            likely noise, because of a
//! acme_alert.c              url = "..." -> (known after apply)        likely noise, because of b
//! ```
//!
//! Each reference is followed once, so the cost is linear in their number.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::reads::deferral;
use super::scene::{Name, names};
use crate::diff::tree::{Change, Edit};
use crate::diff::{Detail, Fields, Fold, Unknown};
use crate::plan::configuration::Index;
use crate::plan::references::Source;
use crate::plan::{Plan, ResourceChange};
use crate::policy::{self, Verdict};
use crate::report::{Action, Resource};
use crate::secrets::Secrets;

/// A read, or one unknown value of an update, that waits on pending changes and on nothing else.
struct Waiter {
    resource: usize,
    /// Its index among the resource's unknowns; `None` for a read.
    unknown: Option<usize>,
    waits_on: BTreeSet<Name>,
}

/// `unknowns` holds those of each resource.
pub(crate) fn fold_cascades(
    plan: &Plan,
    index: &Index,
    secrets: &Secrets,
    resources: &mut [Resource],
    unknowns: &[Vec<Unknown>],
) {
    let may_follow =
        |(resource, unknowns): (&Resource, &Vec<Unknown>)| resource.action == Action::Read || !unknowns.is_empty();
    if !resources.iter().zip(unknowns).any(may_follow) || resources.iter().all(|each| each.verdict() == Verdict::Real) {
        return;
    }
    let entry = |resource: &Resource| &plan.resource_changes()[resource.entry];
    let mut real: HashMap<Name, usize> = HashMap::default();
    for resource in resources.iter() {
        let is_real = usize::from(resource.verdict() == Verdict::Real);
        names(entry(resource)).into_iter().for_each(|name| *real.entry(name).or_default() += is_real);
    }
    let waiters = (0..resources.len())
        .flat_map(|at| waiters(at, &resources[at], entry(&resources[at]), &unknowns[at], index, &real));
    let waiters: Vec<_> = waiters.collect();

    let mut watchers: HashMap<&Name, Vec<usize>> = HashMap::default();
    for (at, waiter) in waiters.iter().enumerate() {
        waiter.waits_on.iter().for_each(|name| watchers.entry(name).or_default().push(at));
    }
    let mut folds: Vec<Vec<(usize, Fold)>> = vec![Vec::new(); resources.len()];
    let mut is_settled = vec![false; waiters.len()];
    let mut round: Vec<_> = (0..waiters.len()).collect();
    while !round.is_empty() {
        let mut excused: HashMap<usize, HashSet<Option<usize>>> = HashMap::default();
        for at in std::mem::take(&mut round) {
            let Waiter { resource, unknown, waits_on } = &waiters[at];
            let verdicts = waits_on.iter().map(|name| if real[name] > 0 { Verdict::Real } else { Verdict::Likely });
            let Some(excuse) = policy::follows_noise(verdicts).filter(|_| !is_settled[at]) else { continue };
            is_settled[at] = true;
            let causes = Detail::Causes(waits_on.iter().map(|name| secrets.mask_address(name)).collect());
            let value = unknown.map(|unknown| &unknowns[*resource][unknown]);
            let fold = Fold::new(value.map(|value| value.path.clone()).unwrap_or_default(), excuse, Some(causes));
            folds[*resource]
                .push((unknown.unwrap_or_default(), Fold { values: value.map(|value| value.values.clone()), ..fold }));
            excused.entry(*resource).or_default().insert(*unknown);
        }
        for (at, excused) in excused {
            let resource = &mut resources[at];
            if !take_out(resource, &excused) {
                continue;
            }
            for name in names(entry(resource)) {
                if real.get_mut(&name).is_some_and(|count| std::mem::replace(count, *count - 1) == 1) {
                    round.extend(watchers.get(&name).into_iter().flatten());
                }
            }
        }
    }
    for ((resource, unknowns), mut folds) in resources.iter_mut().zip(unknowns).zip(folds) {
        folds.sort_by_key(|(unknown, _)| *unknown);
        for (unknown, fold) in folds.into_iter().rev() {
            resource.diff.folds.insert(unknowns.get(unknown).map_or(0, |unknown| unknown.fold_index), fold);
        }
    }
}

/// Takes the excused unknowns out of a resource's changes. True if that leaves nothing real.
fn take_out(resource: &mut Resource, excused: &HashSet<Option<usize>>) -> bool {
    let fields = &mut resource.diff.fields;
    if resource.action == Action::Read {
        // Its known arguments stay, since an edit to them would otherwise go unseen.
        let is_known = |change: &Change| !matches!(&change.edit, Edit::Add(value) if value.plain().is_unknown());
        let known = fields.changes().iter().filter(|(_, change)| is_known(change)).cloned().collect();
        *fields = Fields::Changed(known);
        return true;
    }
    fields.remove(&|change| change.unknown.0.is_some() && excused.contains(&change.unknown.0));
    fields.is_unchanged() && !resource.is_moved_or_imported()
}

fn waiters(
    at: usize,
    resource: &Resource,
    entry: &ResourceChange,
    unknowns: &[Unknown],
    index: &Index,
    pending: &HashMap<Name, usize>,
) -> Vec<Waiter> {
    // A variable beside a pending resource might have changed too.
    let waiter = |unknown, sources: Vec<Source>| {
        let name =
            |source| if let Source::Object(name) = source { pending.contains_key(&name).then_some(name) } else { None };
        Some(Waiter { resource: at, unknown, waits_on: sources.into_iter().map(name).collect::<Option<_>>()? })
    };
    match resource.action {
        Action::Update => {
            let of_unknown = |(number, unknown): (_, &Unknown)| {
                waiter(Some(number), index.sources(&entry.module, &unknown.waits_on))
            };
            unknowns.iter().enumerate().filter_map(of_unknown).collect()
        }
        // The known arguments of a read may come from anything, as they are printed.
        Action::Read => Vec::from_iter(deferral(entry, index).and_then(|mut deferral| {
            deferral.sources.retain(|source| match source {
                Source::Object(name) => pending.contains_key(name),
                Source::Known => false,
                Source::Untraceable => true,
            });
            waiter(None, [deferral.sources, deferral.of_unknowns].concat())
        })),
        _ => Vec::new(),
    }
}
