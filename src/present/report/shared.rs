//! A part of their changes that many resources share, though they differ otherwise.
//!
//! ```text
//! a: tags_all.team added                     tags_all.team added to a, b and c
//! b: tags_all.team added                 ->  c: size changed
//! c: tags_all.team added, size changed
//! ```

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::change::{Change, Edit};
use super::diff::Fields;
use super::groups::Group;
use super::resource::Resource;
use crate::present::mask::{Masked, Shown};

/// A change that fewer resources share reads better in each of them.
const MIN_SHARERS: usize = 3;

/// A part of the changes of many resources.
#[derive(Debug)]
pub(crate) struct Shared {
    pub changes: Vec<(Masked, Change)>,
    pub resources: Vec<usize>,
}

/// The change to an attribute, or to one key of a map.
type Atom<'c> = (&'c Masked, Option<&'c Masked>, &'c Change);

fn atoms<'r>(group: &'r Group, resources: &'r [Resource]) -> impl Iterator<Item = Atom<'r>> {
    // An edit to a rule means little apart from whom the rule applies to.
    let changes = match group.fields(resources) {
        Fields::Changed(changes) if resources[group.first].diff.context.is_empty() => &changes[..],
        _ => &[],
    };
    let atoms = changes.iter().flat_map(|(name, change)| match keys_of(change) {
        Some(keys) => keys.iter().map(|(key, change)| (name, Some(key), change)).collect(),
        None => vec![(name, None, change)],
    });
    atoms.filter(|(_, _, change)| {
        !change.forces_replacement && !change.only_turns_unknown && !change.sets(Shown::is_unknown)
    })
}

fn keys_of(change: &Change) -> Option<&[(Masked, Change)]> {
    let Edit::Fields { fields, is_block: false, context, .. } = &change.edit else { return None };
    if change.is_plain() && context.is_empty() { Some(fields) } else { None }
}

/// Takes out of `told` what many resources share though they differ otherwise, and drops those that have no more.
pub(super) fn take_shared(resources: &[Resource], told: &mut Vec<Group>) -> Vec<Shared> {
    let mut holders: IndexMap<Atom, Vec<usize>, RandomState> = IndexMap::default();
    for (at, each) in told.iter().enumerate() {
        for atom in atoms(each, resources) {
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
        shared.push(Shared { changes: join(&atoms), resources: holders.iter().map(|at| told[*at].first).collect() });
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
        (told[at].edited, told[at].shares) = (Some(Box::new(Fields::Changed(changes))), shares.into());
    }
    told.retain(|each| {
        let resource = &resources[each.first];
        let has_more =
            !resource.is_plain_update() || resource.told_folds().next().is_some() || !resource.effects().is_empty();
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
