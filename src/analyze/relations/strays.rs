//! A destroy and a create that may be one object, though no rename is sure: something was edited too, or the two are in
//! different stacks. This is only ever a hint.

use foldhash::{HashMap, HashSet};

use super::Relations;
use super::leaves::{HashedLeaf, holds, leaves, leaves_at, texts};
use super::names::names;
use crate::analyze::changes::Changes;
use crate::config::source::Source;
use crate::config::source::frame::Instance;
use crate::config::source::tree::Lines;
use crate::plan::Action;
use crate::value::{Sides, hash_of};

/// An object that is destroyed or created, and is part of no relation. It outlives its plan.
pub(crate) struct Stray {
    pub resource: usize,
    pub address: String,
    /// Those of its block, if that is in a local module.
    pub lines: Option<Lines>,
    /// A hash of its provider and type.
    kind: u64,
    is_new: bool,
    names: Vec<HashedLeaf>,
    strings: Vec<HashedLeaf>,
    leaves: Vec<HashedLeaf>,
    /// The same by attribute, for a new one.
    attributes: Vec<(String, Vec<HashedLeaf>)>,
}

pub(crate) struct NearRename<'s> {
    /// Each with the index of its plan.
    pub strays: Sides<(usize, &'s Stray)>,
    /// The attributes in which the new one has a value that the old one lacks.
    pub differing: Vec<String>,
}

pub(crate) fn strays(changes: Changes, relations: &Relations, source: Option<&Source>) -> Vec<Stray> {
    let mut paired: HashSet<_> = relations.renames.iter().flat_map(|rename| [rename.from, rename.to]).collect();
    paired.extend(relations.shifts.iter().flat_map(|shift| &shift.members).map(|member| member.resource));
    let is_stray = |at: &usize| {
        matches!(changes.action(*at), Action::Create | Action::Delete)
            && changes.is_pairable(*at)
            && !paired.contains(at)
    };
    changes.real().filter(is_stray).filter_map(|at| Stray::new(changes, at, source)).collect()
}

impl Stray {
    fn new(changes: Changes, resource: usize, source: Option<&Source>) -> Option<Self> {
        let (entry, sides) = (changes.entry(resource), changes.sides(resource)?);
        let is_new = changes.action(resource) == Action::Create;
        let object = if is_new { &sides.after } else { &sides.before };
        let fields = if is_new { object.fields() } else { &[] };
        let mut strings = texts(object, 0);
        strings.sort_unstable();
        strings.dedup();
        let directory = source.and_then(|source| source.directory_of(&entry.module)).filter(|it| it.is_local);
        let block = directory.and_then(|directory| directory.module().symbols.get(&Instance::of(entry).symbol));
        Some(Self {
            resource,
            lines: block.map(|block| block.lines.clone()),
            address: entry.address.as_str().to_owned(),
            kind: hash_of((entry.provider_name.rsplit('/').next(), &entry.type_name)),
            is_new,
            names: names(object, &changes.differ.rules_of(entry).root()),
            strings,
            leaves: leaves(object),
            attributes: fields
                .iter()
                .map(|(name, it)| (name.to_string(), leaves_at(it, hash_of((0_u64, name)))))
                .collect(),
        })
    }

    /// Two with names must share one. Two without must agree in most of their values.
    fn may_become(&self, new: &Self) -> bool {
        if self.names.is_empty() || new.names.is_empty() {
            return 2 * new.leaves.iter().filter(|leaf| holds(&self.leaves, leaf)).count() > new.leaves.len();
        }
        new.names.iter().any(|name| self.names.contains(name))
    }
}

/// Pairs by a string that one old and one new object of a type have, and no other. `of_plans` has the strays of each plan.
pub(crate) fn near_renames(of_plans: &[Vec<Stray>]) -> Vec<NearRename<'_>> {
    let all = of_plans.iter().enumerate().flat_map(|(plan, strays)| strays.iter().map(move |stray| (plan, stray)));
    let all: Vec<_> = all.collect();
    let mut holders: HashMap<(u64, HashedLeaf), Vec<usize>> = HashMap::default();
    for (at, (_, stray)) in all.iter().enumerate() {
        for string in &stray.strings {
            holders.entry((stray.kind, *string)).or_default().push(at);
        }
    }
    let mut pairs = HashSet::default();
    for holders in holders.values() {
        if let [one, other] = holders[..]
            && all[one].1.is_new != all[other].1.is_new
        {
            pairs.insert(if all[one].1.is_new { (other, one) } else { (one, other) });
        }
    }
    let mut pairs: Vec<_> = pairs.into_iter().filter(|(old, new)| all[*old].1.may_become(all[*new].1)).collect();
    pairs.sort_unstable();
    let mut partners = vec![0; all.len()];
    for (old, new) in &pairs {
        partners[*old] += 1;
        partners[*new] += 1;
    }

    let mut found = Vec::new();
    for (old, new) in pairs.into_iter().filter(|(old, new)| partners[*old] == 1 && partners[*new] == 1) {
        let strays = Sides { before: all[old], after: all[new] };
        let is_held = |leaves: &[HashedLeaf]| leaves.iter().all(|leaf| holds(&all[old].1.leaves, leaf));
        let differing = all[new].1.attributes.iter().filter(|(_, leaves)| !is_held(leaves));
        found.push(NearRename { strays, differing: differing.map(|(name, _)| name.clone()).collect() });
    }
    found
}
