//! Which changes are the same. That is settled on true values, so two that only look alike once masked are not.
//!
//! ```text
//! a: tags_all.team added                     tags_all.team added to a, b and c
//! b: tags_all.team added                 ->  c: size changed
//! c: tags_all.team added, size changed
//! ```

use std::borrow::Cow;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::change::{Change, Edit};
use super::diff::Fields;
use super::relations::ShownRelations;
use super::resource::Resource;
use crate::plan::Action;
use crate::present::mask::Masked;
use crate::value::hash_of;

/// A change that fewer resources share reads better in each of them.
const MIN_SHARERS: usize = 3;

/// A resource, and what is told of it.
#[derive(Debug)]
pub(crate) struct OwnChanges {
    pub resource: usize,
    /// In place of its own changes, where those have been added to or taken from.
    fields: Option<Box<Fields>>,
    /// The attributes of which a part is told with other resources.
    pub shares: Box<[Masked]>,
}

/// One resource's change, and the others that have the very same.
#[derive(Debug)]
pub(crate) struct Group {
    pub first: OwnChanges,
    pub others: Vec<usize>,
    /// An earlier instance of the same resource, created or destroyed like it. What they agree in is told once.
    pub sibling: Option<usize>,
}

/// A part of the changes of many resources.
#[derive(Debug)]
pub(crate) struct Shared {
    pub changes: Vec<(Masked, Change)>,
    pub resources: Vec<usize>,
}

/// The change to an attribute, or to one key of a map.
type Atom<'c> = (&'c Masked, Option<&'c Masked>, &'c Change);

impl OwnChanges {
    pub(super) fn new(at: usize, resource: &Resource, relations: &ShownRelations) -> Self {
        let mut own = Self { resource: at, fields: None, shares: Box::default() };
        for expected in relations.expectations_of(at) {
            let mut changes = own.fields.as_deref().unwrap_or(&resource.diff.fields).changes().into_owned();
            for (_, change) in changes.iter_mut().filter(|(name, _)| *name == expected.attribute) {
                change.edit = Edit::Expected(expected.change.clone().map(Box::new));
                change.only_turns_unknown = expected.change.as_ref().is_none_or(|inner| inner.only_turns_unknown);
            }
            own.fields = Some(Box::new(Fields::Changed(changes)));
        }
        own
    }

    pub fn fields<'r>(&'r self, resources: &'r [Resource]) -> &'r Fields {
        self.fields.as_deref().unwrap_or(&resources[self.resource].diff.fields)
    }

    fn atoms<'r>(&'r self, resources: &'r [Resource]) -> impl Iterator<Item = Atom<'r>> {
        // An edit to a rule means little apart from whom the rule applies to.
        let changes = match self.fields(resources) {
            Fields::Changed(changes) if resources[self.resource].diff.context.is_empty() => &changes[..],
            _ => &[],
        };
        let atoms = changes.iter().flat_map(|(name, change)| match keys_of(change) {
            Some(keys) => keys.iter().map(|(key, change)| (name, Some(key), change)).collect(),
            None => vec![(name, None, change)],
        });
        atoms.filter(|(_, _, change)| !change.forces_replacement && !change.only_turns_unknown)
    }
}

impl Group {
    /// The changes to print, and whether some are left to the sibling.
    pub fn changes<'r>(&'r self, resources: &'r [Resource]) -> (Cow<'r, [(Masked, Change)]>, bool) {
        let changes = self.first.fields(resources).changes();
        let Some(siblings) = self.sibling.map(|sibling| resources[sibling].diff.fields.changes()) else {
            return (changes, false);
        };
        let has_same_names = changes.iter().map(|(name, _)| name).eq(siblings.iter().map(|(name, _)| name));
        let own: Vec<_> = changes.iter().zip(&*siblings).filter(|(a, b)| a != b).map(|(own, _)| own.clone()).collect();
        let is_told = |(_, change): &&(Masked, Change)| !matches!(&change.edit, Edit::Add(value) | Edit::Remove(value) if value.is_aside());
        let saved = changes.iter().filter(is_told).count().saturating_sub(own.len());
        // A value that is not printed would pass for the sibling's.
        let is_silent = |(_, change): &(Masked, Change)| match &change.edit {
            Edit::Add(value) => value.is_aside(),
            Edit::Remove(value) => value.is_zero(),
            _ => false,
        };
        if has_same_names && saved > 1 && !own.iter().any(is_silent) { (own.into(), true) } else { (changes, false) }
    }
}

fn keys_of(change: &Change) -> Option<&[(Masked, Change)]> {
    let Edit::Fields { fields, is_block: false, context, .. } = &change.edit else { return None };
    if change.is_plain() && context.is_empty() { Some(fields) } else { None }
}

/// Takes out of `told` what many resources share though they differ otherwise, and drops those that have no more.
pub(super) fn take_shared(resources: &[Resource], told: &mut Vec<OwnChanges>) -> Vec<Shared> {
    let mut holders: IndexMap<Atom, Vec<usize>, RandomState> = IndexMap::default();
    for (at, each) in told.iter().enumerate() {
        for atom in each.atoms(resources) {
            holders.entry(atom).or_default().push(at);
        }
    }
    let mut by_holders: IndexMap<Vec<usize>, Vec<Atom>, RandomState> = IndexMap::default();
    for (atom, holders) in holders.into_iter().filter(|(_, holders)| holders.len() >= MIN_SHARERS) {
        by_holders.entry(holders).or_default().push(atom);
    }
    // Those that agree in everything are a group.
    by_holders.retain(|holders, _| {
        holders.windows(2).any(|pair| told[pair[0]].fields(resources) != told[pair[1]].fields(resources))
    });

    let mut taken: HashMap<usize, HashSet<(Masked, Option<Masked>)>> = HashMap::default();
    let mut shared = Vec::new();
    for (holders, atoms) in by_holders {
        for at in &holders {
            taken.entry(*at).or_default().extend(atoms.iter().map(|(name, key, _)| ((*name).clone(), key.cloned())));
        }
        shared.push(Shared { changes: join(&atoms), resources: holders.iter().map(|at| told[*at].resource).collect() });
    }
    for (at, taken) in taken {
        let mut changes = told[at].fields(resources).changes().into_owned();
        let mut shares = Vec::new();
        changes.retain_mut(|(name, change)| {
            let (is_touched, is_left) = match &mut change.edit {
                _ if taken.contains(&(name.clone(), None)) => (true, false),
                Edit::Fields { fields, .. } => {
                    let count = fields.len();
                    fields.retain(|(key, _)| !taken.contains(&(name.clone(), Some(key.clone()))));
                    (fields.len() < count, !fields.is_empty())
                }
                _ => (false, true),
            };
            if is_touched {
                shares.push(name.clone());
            }
            is_left
        });
        (told[at].fields, told[at].shares) = (Some(Box::new(Fields::Changed(changes))), shares.into());
    }
    told.retain(|each| {
        let resource = &resources[each.resource];
        let has_more =
            !is_plain_update(resource) || resource.told_folds().next().is_some() || !resource.effects().is_empty();
        each.shares.is_empty() || !each.fields(resources).is_unchanged() || has_more
    });
    shared
}

fn join(atoms: &[Atom]) -> Vec<(Masked, Change)> {
    let of_attribute = |atoms: &[Atom]| {
        let fields: Vec<_> =
            atoms.iter().filter_map(|&(_, key, change)| Some((key?.clone(), change.clone()))).collect();
        let (name, key, change) = atoms[0];
        let map = Edit::Fields { fields, is_block: false, context: Vec::new(), rest: Default::default() };
        (name.clone(), if key.is_some() { map.into() } else { change.clone() })
    };
    atoms.chunk_by(|a, b| a.0 == b.0 && a.1.is_some() && b.1.is_some()).map(of_attribute).collect()
}

fn is_plain_update(resource: &Resource) -> bool {
    resource.action == Action::Update && !resource.is_moved_or_imported()
}

pub(super) fn group(resources: &[Resource], told: Vec<OwnChanges>) -> Vec<Group> {
    let key = |at: usize| {
        let (each, resource) = (&told[at], &resources[told[at].resource]);
        let folds =
            resource.told_folds().map(|fold| (fold.path.names(), &fold.excuse, fold.reorder().map(|it| it.count)));
        let folds = Vec::from_iter(folds.collect::<IndexSet<_, RandomState>>());
        // Only an update means the same on any type.
        let kind = match resource.action {
            _ if is_plain_update(resource) => None,
            Action::Create | Action::Read if resource.import.is_none() => Some((resource.action, &resource.type_name)),
            _ => return None,
        };
        Some((kind, each.fields(resources), &resource.diff.context, &each.shares, folds, resource.effects()))
    };
    // Only the hashes of the keys are kept, which take a sixth of the memory.
    let mut firsts = HashMap::default();
    let first_alike = |at: usize| {
        let own = key(at);
        let first = *firsts.entry(hash_of(&own)).or_insert(at);
        if own.is_some() && first != at && key(first) == own { first } else { at }
    };
    let alike: Vec<_> = (0..told.len()).map(first_alike).collect();

    let mut groups: Vec<Group> = Vec::with_capacity(firsts.len());
    let mut positions = vec![0; told.len()];
    let mut instances = HashMap::default();
    for (at, each) in told.into_iter().enumerate() {
        if alike[at] != at {
            groups[positions[alike[at]]].others.push(each.resource);
            continue;
        }
        let resource = &resources[each.resource];
        let is_whole = matches!(resource.action, Action::Create | Action::Delete) && resource.address.key().is_some();
        let mut first = each.resource;
        if is_whole {
            first = *instances.entry((resource.action, resource.address.resource())).or_insert(first);
        }
        positions[at] = groups.len();

        groups.push(Group {
            sibling: Some(first).filter(|first| *first != each.resource),
            first: each,
            others: Vec::new(),
        });
    }
    groups
}
