//! Holds a plan against an earlier one, as a ceiling: it may do less, and know what was unknown, but do nothing else.
//!
//! ```text
//! earlier                          later
//! size 1 -> 2, tasks reordered     size 1 -> 2                 the same
//! size 1 -> 2, tag added           size 1 -> 2                 reduced
//! arn -> (known after apply)       arn -> "arn:..."            the same
//! size 1 -> 2                      size 5 -> 2                 altered
//! password -> one secret           password -> another         altered
//! ```

mod leaves;
mod resource;
mod settle;

use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::between::Scene;
use crate::plan::{Invocation, Plan, ResourceChange};
use crate::policy::Verdict;
use crate::report::{Difference, PlanReport, Resource, Since, Standing, Subject, Trust};
use crate::secrets::Masked;
use crate::value::{self, Raw};
use resource::{Excess, Planned};

/// A plan with its report.
#[derive(Clone, Copy)]
pub(crate) struct Sifted<'s> {
    pub scene: &'s Scene<'s>,
    pub report: &'s PlanReport,
}

/// `earlier` is `None` for a stack that had no plan.
pub(crate) fn compare(earlier: Option<Sifted>, later: Sifted) -> Since {
    let mut since = Since::default();
    resources(Subject::Resource, earlier, later, &mut since);
    resources(Subject::Drift, earlier, later, &mut since);
    values(Subject::Output, earlier.map(outputs).unwrap_or_default(), outputs(later), &mut since);
    values(Subject::Invocation, earlier.map(invocations).unwrap_or_default(), invocations(later), &mut since);
    since.differences.sort_by_key(|difference| difference.standing);
    since
}

/// Each later thing with the earlier one that has its key, and the earlier ones that are left.
pub(crate) fn pair<T, K: Hash + Eq>(
    earlier: Vec<T>,
    later: Vec<T>,
    key: impl Fn(&T) -> K,
) -> (Vec<(Option<T>, T)>, Vec<T>) {
    let mut by_key: HashMap<K, Vec<usize>> = HashMap::default();
    earlier.iter().enumerate().rev().for_each(|(at, each)| by_key.entry(key(each)).or_default().push(at));
    let mut earlier: Vec<_> = earlier.into_iter().map(Some).collect();
    let partner = |each: T| (by_key.get_mut(&key(&each)).and_then(Vec::pop).and_then(|at| earlier[at].take()), each);
    (later.into_iter().map(partner).collect(), earlier.into_iter().flatten().collect())
}

fn planned<'s>(subject: Subject, Sifted { scene, report }: Sifted<'s>) -> Vec<Planned<'s>> {
    let (resources, entries): (_, &[ResourceChange]) = match subject {
        Subject::Drift => (&report.drift, &scene.plan.resource_drift),
        _ => (&report.resources, scene.plan.resource_changes()),
    };
    resources.iter().map(|resource| Planned { resource, entry: &entries[resource.entry], scene }).collect()
}

fn resources<'s>(subject: Subject, earlier: Option<Sifted<'s>>, later: Sifted<'s>, since: &mut Since) {
    let earlier = earlier.map(|earlier| planned(subject, earlier)).unwrap_or_default();
    let (pairs, left) = pair(earlier, planned(subject, later), |it| (&it.resource.address, &it.resource.deposed));
    let counts = |planned: &Planned| planned.resource.verdict() != Verdict::Noise;
    let excess = |&(old, new): &(Option<Planned>, Planned)| {
        old.filter(|old| counts(old) && counts(&new)).map(|old| resource::excess(old, new))
    };
    let excesses: Vec<_> = pairs.par_iter().map(excess).collect();
    let gone = |old: Planned| Difference {
        actions: [Some(old.resource.action), None],
        ..of_resource(subject, old.resource, Standing::Gone)
    };
    for (at, ((old, new), excess)) in pairs.into_iter().zip(excesses).enumerate() {
        let difference = match excess {
            _ if !counts(&new) => {
                since.differences.extend(old.filter(counts).map(gone));
                since.told.extend((old.is_none() && !new.resource.effects().is_empty()).then_some((subject, at)));
                continue;
            }
            Some(Excess { standing: None, .. }) => {
                since.same += usize::from(subject == Subject::Resource || later.report.is_refresh_only);
                continue;
            }
            Some(Excess { standing: Some(standing), paths, is_only_likely }) => Difference {
                actions: [old.map(|old| old.resource.action), Some(new.resource.action)],
                paths,
                is_only_likely,
                ..of_resource(subject, new.resource, standing)
            },
            None => Difference {
                is_only_likely: !new.resource.counts(Trust::Likely),
                ..of_resource(subject, new.resource, Standing::New)
            },
        };
        since.told.insert((subject, at));
        since.differences.push(difference);
    }
    since.differences.extend(left.into_iter().filter(counts).map(gone));
    // Only a refresh-only plan applies its drift.
    since.differences.retain(|difference| difference.subject != Subject::Drift || later.report.is_refresh_only);
}

fn of_resource(subject: Subject, resource: &Resource, standing: Standing) -> Difference {
    Difference {
        deposed: resource.deposed.as_deref().cloned(),
        actions: [None, Some(resource.action)],
        ..named(subject, &resource.address, standing)
    }
}

fn named(subject: Subject, name: &Masked, standing: Standing) -> Difference {
    let name = name.clone();
    Difference { subject, name, deposed: None, actions: [None; 2], standing, paths: Vec::new(), is_only_likely: false }
}

/// An output or an action. Nothing in one is noise, so its new value is all there is to compare.
struct Valued<'s> {
    name: &'s Masked,
    /// What sets an action off.
    trigger: Option<(&'s Masked, &'s Masked)>,
    /// The value, with its masks of what is unknown and sensitive.
    raw: [Raw<'s>; 3],
}

fn outputs<'s>(Sifted { scene, report }: Sifted<'s>) -> Vec<Valued<'s>> {
    let plan: &Plan = scene.plan;
    let changes: HashMap<&str, _> = plan.output_changes.iter().map(|(name, change)| (&**name, change)).collect();
    let valued = |(name, _): &'s (Masked, _)| {
        let raw = changes.get(&**name).map(|it| [it.after, it.after_unknown, it.after_sensitive]).unwrap_or_default();
        Valued { name, trigger: None, raw }
    };
    report.outputs.iter().map(valued).collect()
}

fn invocations<'s>(Sifted { scene, report }: Sifted<'s>) -> Vec<Valued<'s>> {
    let raw = |action: &Invocation<'s>| [action.config_values, action.config_unknown, action.config_sensitive];
    let actions = report.invocations.iter().zip(&scene.plan.action_invocations);
    let valued = actions.map(|(told, action)| Valued {
        name: &told.address,
        trigger: told.trigger.as_ref().map(|(resource, event)| (&**resource, event)),
        raw: raw(action),
    });
    valued.collect()
}

fn values<'s>(subject: Subject, earlier: Vec<Valued<'s>>, later: Vec<Valued<'s>>, since: &mut Since) {
    let (pairs, left) = pair(earlier, later, |it| (it.name, it.trigger));
    let load = |&Valued { raw: [value, unknown, sensitive], .. }: &Valued<'s>| value::load(value, unknown, sensitive);
    for (at, (old, new)) in pairs.iter().enumerate() {
        let sides = old.as_ref().and_then(load).zip(load(new));
        if sides.is_some_and(|(old, new)| settle::admits(&old, &new) && old.holds_sensitive <= new.holds_sensitive) {
            since.same += 1;
        } else {
            since.told.insert((subject, at));
            since.differences.push(named(
                subject,
                new.name,
                if old.is_some() { Standing::Altered } else { Standing::New },
            ));
        }
    }
    since.differences.extend(left.iter().map(|old| named(subject, old.name, Standing::Gone)));
}
