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
mod written;

use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::between::Scene;
use crate::plan::{Address, Plan, ResourceChange, Trigger};
use crate::policy::Verdict;
use crate::report::{Difference, PlanReport, Resource, Since, Standing, Subject, Trust};
use crate::secrets::Masked;
use crate::value::{self, Raw};
use resource::{Excess, Planned};
use written::{Comparer, Likeness};

/// A plan with its report.
#[derive(Clone, Copy)]
pub(crate) struct Sifted<'s> {
    pub scene: &'s Scene<'s>,
    pub report: &'s PlanReport,
}

/// `earlier` is `None` for a stack that had no plan.
pub(crate) fn compare(earlier: Option<Sifted>, later: Sifted, is_same_source: bool) -> Since {
    let mut since = Since::default();
    let by = &Comparer::new(earlier.unwrap_or(later).scene, later.scene, is_same_source);
    resources(Subject::Resource, earlier, later, by, &mut since);
    resources(Subject::Drift, earlier, later, by, &mut since);
    values(Subject::Output, earlier.map(outputs).unwrap_or_default(), outputs(later), by, &mut since);
    values(Subject::Invocation, earlier.map(invocations).unwrap_or_default(), invocations(later), by, &mut since);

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

fn resources<'s>(subject: Subject, earlier: Option<Sifted<'s>>, later: Sifted<'s>, by: &Comparer, since: &mut Since) {
    let earlier = earlier.map(|earlier| planned(subject, earlier)).unwrap_or_default();
    let (pairs, left) = pair(earlier, planned(subject, later), |it| (&it.resource.address, &it.resource.deposed));
    let counts = |planned: &Planned| planned.resource.verdict() != Verdict::Noise;
    let excess = |&(old, new): &(Option<Planned>, Planned)| {
        old.filter(|old| counts(old) && counts(&new)).map(|old| resource::excess(old, new, by))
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
            Some(Excess { standing: Some(standing), paths, is_only_likely, may_hide_edit }) => Difference {
                may_hide_edit,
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
    Difference {
        subject,
        name,
        deposed: None,
        actions: [None; 2],
        standing,
        paths: Vec::new(),
        is_only_likely: false,
        may_hide_edit: false,
    }
}

/// An output or an action. Nothing in one is noise.
struct Valued<'s> {
    name: &'s Masked,
    /// What sets an action off.
    trigger: Option<&'s Trigger<'s>>,
    is_deleted: bool,
    /// The value, with its masks of what is unknown and sensitive.
    raw: [Raw<'s>; 3],
    /// The references of an output's expression.
    references: Option<&'s [String]>,
}

fn outputs<'s>(Sifted { scene, report }: Sifted<'s>) -> Vec<Valued<'s>> {
    let plan: &Plan = scene.plan;
    let changes: HashMap<&str, _> = plan.output_changes.iter().map(|(name, change)| (&**name, change)).collect();
    let valued = |(name, _): &'s (Masked, _)| {
        let change = changes.get(&**name);
        Valued {
            name,
            trigger: None,
            is_deleted: change.is_some_and(|it| it.actions == ["delete"]),
            raw: change.map(|it| [it.after, it.after_unknown, it.after_sensitive]).unwrap_or_default(),
            references: scene.configuration.output(name).map(|expression| &expression.references[..]),
        }
    };
    report.outputs.iter().map(valued).collect()
}

fn invocations<'s>(Sifted { scene, report }: Sifted<'s>) -> Vec<Valued<'s>> {
    let actions = report.invocations.iter().zip(&scene.plan.action_invocations);
    let valued = actions.map(|(told, action)| Valued {
        name: &told.address,
        trigger: action.lifecycle_action_trigger.as_ref().or(action.invoke_action_trigger.as_ref()),
        is_deleted: false,
        raw: [action.config_values, action.config_unknown, action.config_sensitive],
        references: None,
    });
    valued.collect()
}

fn likeness(old: &Valued, new: &Valued, by: &Comparer) -> Likeness {
    let [earlier, later] = [old, new].map(|it| value::load(it.raw[0], it.raw[1], it.raw[2]));
    let (Some(earlier), Some(later)) = (earlier, later) else { return Likeness::Edited };
    let loses_mark = earlier.holds_sensitive && !later.holds_sensitive;
    if old.is_deleted != new.is_deleted || loses_mark || !settle::admits(&earlier, &later) {
        return Likeness::Edited;
    }
    match (old.references, new.references) {
        _ if !earlier.holds_unknown => Likeness::Same,
        (Some(old), Some(new)) if old != new => Likeness::Edited,
        (_, Some(references)) if by.has_other_inputs(&Address::default(), references) => Likeness::Edited,
        (_, None) if by.has_other_variables => Likeness::Edited,
        _ if by.is_same_source => Likeness::Same,
        _ => Likeness::Doubted,
    }
}

fn values<'s>(subject: Subject, earlier: Vec<Valued<'s>>, later: Vec<Valued<'s>>, by: &Comparer, since: &mut Since) {
    let (pairs, left) = pair(earlier, later, |it| (it.name, it.trigger));
    for (at, (old, new)) in pairs.iter().enumerate() {
        let likeness = old.as_ref().map(|old| likeness(old, new, by));
        if likeness == Some(Likeness::Same) {
            since.same += 1;
            continue;
        }
        let is_doubted = likeness == Some(Likeness::Doubted);
        let standing = if old.is_some() { Standing::Altered } else { Standing::New };
        since.told.insert((subject, at));
        since.differences.push(Difference {
            is_only_likely: is_doubted,
            may_hide_edit: is_doubted,
            ..named(subject, new.name, standing)
        });
    }
    since.differences.extend(left.iter().map(|old| named(subject, old.name, Standing::Gone)));
}
