//! Which resources make the same change. That is settled on true values, so two that only look alike once masked do not.

use std::hash::Hash;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::alike::{general, merged};
use super::change::Edit;
use super::diff::Fields;
use super::fold::Fold;
use super::relations::ShownRelations;
use super::resource::Resource;
use crate::plan::Action;
use crate::present::mask::{Masked, Shown};
use crate::value::hash_of;

/// One change, and the resources that make it.
#[derive(Debug)]
pub(crate) struct Group {
    pub first: usize,
    pub others: Vec<usize>,
    /// In place of the changes of `first`, where those have been added to or taken from.
    pub(super) edited: Option<Box<Fields>>,
    /// The attributes of which a part is told with other resources.
    pub shares: Box<[Masked]>,
}

impl Group {
    /// One resource, with what is expected of its policies.
    pub(super) fn of(at: usize, resource: &Resource, relations: &ShownRelations) -> Self {
        let mut group = Self { first: at, others: Vec::new(), edited: None, shares: Box::default() };
        for expected in relations.expectations_of(at) {
            let mut changes = group.edited.as_deref().unwrap_or(&resource.diff.fields).changes().into_owned();
            for (_, change) in changes.iter_mut().filter(|(name, _)| *name == expected.attribute) {
                change.edit = Edit::Expected(expected.change.clone().map(Box::new));
                change.only_turns_unknown = expected.change.as_ref().is_none_or(|inner| inner.only_turns_unknown);
            }
            group.edited = Some(Box::new(Fields::Changed(changes)));
        }
        group
    }

    pub fn fields<'r>(&'r self, resources: &'r [Resource]) -> &'r Fields {
        self.edited.as_deref().unwrap_or(&resources[self.first].diff.fields)
    }

    pub fn members(&self) -> impl Iterator<Item = usize> + Clone {
        [self.first].into_iter().chain(self.others.iter().copied())
    }
}

/// Joins the instances of a block that make the same edit, and then any resources whose changes are equal.
pub(super) fn join(resources: &[Resource], singles: Vec<Group>) -> Vec<Group> {
    let instances = classes(&singles, |group| {
        let resource = &resources[group.first];
        let is_instance = resource.address.contains('[') && matches!(resource.diff.fields, Fields::Changed(_));
        if !is_instance {
            return None;
        }
        Some((kind(resource)?, general(group.fields(resources), resource), beside(group, resource)))
    });
    let groups = gather(singles, instances, |first, others| {
        let others = others.iter().map(|other| other.fields(resources));
        first.edited = Some(Box::new(merged(first.fields(resources), &resources[first.first], others)));
    });

    let equal = classes(&groups, |group| {
        let (resource, fields) = (&resources[group.first], group.fields(resources));
        let is_new = matches!(resource.action, Action::Create | Action::Read) && resource.import.is_none();
        let is_exact = group.others.is_empty() || *fields == resource.diff.fields || !group.shares.is_empty();
        // Only an update means the same on any type, and no two blocks are known to have the same expression.
        let (kind, type_name) = if !is_exact || fields.changes().iter().any(|(_, it)| it.sets(Shown::is_awaited)) {
            (Some(kind(resource)?), None)
        } else if resource.is_plain_update() {
            (None, None)
        } else if is_new {
            (None, Some((resource.action, &resource.type_name, resource.restores_drift)))
        } else {
            (Some(kind(resource)?), None)
        };
        Some((kind, type_name, fields, beside(group, resource)))
    });
    gather(groups, equal, |_, _| {})
}

/// All that the heading of a resource says, but for its keys. `None` if it must have a heading of its own.
pub(super) fn kind(resource: &Resource) -> Option<impl Hash + Eq> {
    let keeps_keys = resource.moved_from.as_ref().is_none_or(|from| from.keys() == resource.address.keys());
    if resource.import.is_some() || resource.deposed.is_some() || !keeps_keys {
        return None;
    }
    let addresses = (resource.address.block(), resource.moved_from.as_ref().map(|from| from.block()));
    let stakes = (resource.loses_data(), resource.is_routine(), resource.restores_drift);
    Some((addresses, &resource.actions, &resource.action_reason, &resource.diff.unplaced, stakes))
}

/// What is printed with a change.
fn beside<'r>(group: &'r Group, resource: &'r Resource) -> impl Hash + Eq + 'r {
    let warnings = (resource.effects(), &resource.stakes.deleting);
    (&resource.diff.context, &group.shares, told_of(resource.told_folds()), warnings, resource.renewed())
}

/// What the line on some folds says.
pub(crate) fn told_of<'f>(folds: impl Iterator<Item = &'f Fold>) -> impl Hash + Eq {
    let folds = folds.map(|fold| (fold.path.names(), &fold.excuse, fold.reorder().map(|it| it.count)));
    Vec::from_iter(folds.collect::<IndexSet<_, RandomState>>())
}

/// The positions of the items that have each key, in the order of their first. An item without a key is alone.
pub(crate) fn classes<'i, T, K: Hash + Eq>(items: &'i [T], key: impl Fn(&'i T) -> Option<K>) -> Vec<Vec<usize>> {
    let mut classes: Vec<Vec<usize>> = Vec::new();
    // A key may be as large as a change, so it is kept only for a class that has a second item.
    let mut by_hash: HashMap<u64, (usize, Option<Box<K>>)> = HashMap::default();
    for (at, item) in items.iter().enumerate() {
        if let Some(own) = key(item) {
            let (class, known) = by_hash.entry(hash_of(&own)).or_insert((classes.len(), None));
            if let Some(members) = classes.get_mut(*class) {
                *known = known.take().or_else(|| key(&items[members[0]]).map(Box::new));
                if known.as_deref() == Some(&own) {
                    members.push(at);
                    continue;
                }
            }
        }
        classes.push(vec![at]);
    }
    classes
}

/// One group for each class. `merge` is given the first of several, and the others.
fn gather(groups: Vec<Group>, classes: Vec<Vec<usize>>, merge: impl Fn(&mut Group, &[Group])) -> Vec<Group> {
    let mut groups: Vec<_> = groups.into_iter().map(Some).collect();
    let join = |class: Vec<usize>| {
        let mut members = class.into_iter().filter_map(|at| groups[at].take());
        let (mut first, others) = (members.next()?, members.collect::<Vec<_>>());
        if !others.is_empty() {
            merge(&mut first, &others);
            first.others.extend(others.iter().flat_map(Group::members));
            first.others.sort_unstable();
        }
        Some(first)
    };
    classes.into_iter().filter_map(join).collect()
}
