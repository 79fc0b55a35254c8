//! A destroy and a create of the same thing, which is what a rename without a `moved` block looks like.
//!
//! ```text
//! repository.api       destroyed, name = "shop", arn = "..."
//! repository.backend   created, name = "shop", arn unknown       ->  api is renamed to backend
//! ```
//!
//! The old object must hold all that is known of the new one, and neither may have another such partner. That alone
//! is true of any two objects that leave all to defaults, so they must also share a clue:
//!
//! - a configured string that no other object of the type has;
//! - a renamed parent, which the new one refers to and of whose old self the old one holds a value;
//! - their address within two modules, of which another object is known to be renamed.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::Handover;
use super::leaves::{HashedLeaf, holds, leaves, texts};
use super::names::names;
use crate::analyze::changes::Changes;
use crate::analyze::waits::Pending;
use crate::plan::{Action, Address};
use crate::value::{self, Value, hash_of};

/// A value that more old objects hold singles out none of them.
const MAX_CANDIDATES: usize = 64;
/// Levels of children that are paired through their parents.
const MAX_GENERATIONS: usize = 6;

struct Candidate {
    resource: usize,
    /// A hash of its provider and type.
    kind: u64,
    leaves: Vec<HashedLeaf>,
    /// The strings of a new object that could identify it.
    strings: Vec<HashedLeaf>,
}

struct Matcher<'m> {
    changes: Changes<'m>,
    pending: &'m Pending<'m>,
    /// Those that have no partner yet.
    old: Vec<Candidate>,
    new: Vec<Candidate>,
    /// The old resource of each new one.
    pairs: IndexMap<usize, usize, RandomState>,
}

pub(super) fn find<'c>(changes: Changes<'c>, pending: &'c Pending<'c>, is_paired: &[bool]) -> Vec<Handover> {
    let with = |action| {
        changes.real().filter(move |at| changes.action(*at) == action && changes.is_pairable(*at) && !is_paired[*at])
    };
    let candidates = |action, other_action| -> Vec<_> {
        let kinds: HashSet<_> = with(other_action).map(|at| kind(changes, at)).collect();
        let wanted: Vec<_> = with(action).filter(|at| kinds.contains(&kind(changes, *at))).collect();
        wanted.into_par_iter().filter_map(|at| Candidate::new(changes, at)).collect()
    };
    let (old, new) = (candidates(Action::Delete, Action::Create), candidates(Action::Create, Action::Delete));
    if old.is_empty() {
        return Vec::new();
    }
    let mut matcher = Matcher { changes, pending, old, new, pairs: IndexMap::default() };
    matcher.join_by_strings();
    matcher.drop_strangers();
    for _ in 0..MAX_GENERATIONS {
        if !(matcher.join_children() || matcher.join_within_modules()) {
            break;
        }
    }
    let mut renames: Vec<_> = matcher.pairs.into_iter().map(|(to, from)| Handover { from, to }).collect();
    renames.sort_unstable_by_key(|rename| rename.from);
    renames.into_par_iter().filter(|rename| rename.may_be_rename(changes)).collect()
}

fn kind(changes: Changes, resource: usize) -> u64 {
    let entry = changes.entry(resource);
    hash_of((&entry.provider_name, &entry.type_name))
}

impl Handover {
    /// Whether one object is destroyed, one of its type is created, and the old holds all that is known of the new.
    pub fn may_be_rename(self, changes: Changes) -> bool {
        let Self { from, to } = self;
        let (Some(old), Some(new)) = (changes.sides(from), changes.sides(to)) else { return false };
        let old_leaves = leaves(&old.before);
        (changes.action(from), changes.action(to)) == (Action::Delete, Action::Create)
            && changes.is_pairable(from)
            && changes.is_pairable(to)
            && kind(changes, from) == kind(changes, to)
            && leaves(&new.after).iter().all(|leaf| holds(&old_leaves, leaf))
            && !sets_zero(&old.before, &new.after)
    }
}

/// Leaves ignore `false` and `0`, so this finds a new value that is zero where the old one is not.
fn sets_zero(old: &Value, new: &Value) -> bool {
    (new.is_zero() && !new.is_empty() && !old.is_zero())
        || new.fields().iter().any(|(name, field)| sets_zero(old.field(name), field))
}

impl Candidate {
    fn new(changes: Changes, resource: usize) -> Option<Self> {
        let (sides, kind) = (changes.sides(resource)?, kind(changes, resource));
        Some(match changes.action(resource) {
            Action::Create => {
                let strings = configured_strings(changes, resource, &sides.after);
                Self { resource, kind, leaves: leaves(&sides.after), strings }
            }
            _ => Self { resource, kind, leaves: leaves(&sides.before), strings: Vec::new() },
        })
    }

    fn holds_all_of(&self, new: &Self) -> bool {
        self.kind == new.kind && new.leaves.iter().all(|leaf| holds(&self.leaves, leaf))
    }
}

/// The strings that the configuration gives a new object. If the plan has no configuration, its names.
fn configured_strings(changes: Changes, resource: usize, object: &Value) -> Vec<HashedLeaf> {
    let entry = changes.entry(resource);
    let Some(body) = changes.config().body(&entry.address) else {
        return names(object, &changes.differ.rules_of(entry).root());
    };
    // Every instance of a module has its constants, so they say nothing of which instance this is.
    let is_shared = |name: &str| !entry.module.keys().is_empty() && body.references(name).is_empty();
    let own = object.fields().iter().filter(|(name, _)| body.sets(name) && !is_shared(name));
    own.flat_map(|(name, field)| texts(field, hash_of((0_u64, name)))).collect()
}

impl Matcher<'_> {
    /// Pairs a new object with the one old object that has all of its clues and values, if no other claims that.
    /// True if anything is paired.
    fn join(&mut self, old_clues: &[Vec<u64>], new_clues: &[Vec<u64>]) -> bool {
        let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
        for (at, clues) in old_clues.iter().enumerate() {
            for clue in clues.iter().collect::<HashSet<_>>() {
                holders.entry(*clue).or_default().push(at);
            }
        }
        let candidates = |(new, clues): (&Candidate, &Vec<u64>)| -> Vec<usize> {
            let of_clue = |clue| holders.get(clue).map_or(&[][..], Vec::as_slice);
            let rarest = clues.iter().map(of_clue).min_by_key(|holders| holders.len()).unwrap_or_default();
            let has_clues = |old: &usize| clues.iter().all(|clue| of_clue(clue).binary_search(old).is_ok());
            let few = if rarest.len() <= MAX_CANDIDATES { rarest } else { &[] };
            few.iter().copied().filter(|old| has_clues(old) && self.old[*old].holds_all_of(new)).collect()
        };
        let candidates: Vec<_> = self.new.par_iter().zip(new_clues).map(candidates).collect();
        let mut claims = vec![0; self.old.len()];
        for old in candidates.iter().flatten() {
            claims[*old] += 1;
        }

        let mut taken = HashSet::default();
        for (new, candidates) in self.new.iter().zip(&candidates) {
            if let [old] = candidates[..]
                && claims[old] == 1
            {
                self.pairs.insert(new.resource, self.old[old].resource);
                taken.insert(self.old[old].resource);
            }
        }
        self.old.retain(|old| !taken.contains(&old.resource));
        self.new.retain(|new| !self.pairs.contains_key(&new.resource));
        !taken.is_empty()
    }

    /// Pairs by a string that one old and one new object of a type have, and no other.
    fn join_by_strings(&mut self) {
        let mut holders: HashMap<(u64, HashedLeaf), usize> = HashMap::default();
        for new in &self.new {
            holders.extend(new.strings.iter().map(|leaf| ((new.kind, *leaf), 0)));
        }
        for each in self.old.iter().chain(&self.new) {
            for leaf in &each.leaves {
                holders.entry((each.kind, *leaf)).and_modify(|count| *count += 1);
            }
        }
        // What an object that stays has too, such as a region, identifies nothing.
        let kinds: HashSet<_> = self.new.iter().map(|new| new.kind).collect();
        for entry in self.changes.plan().resource_changes() {
            let kind = hash_of((&entry.provider_name, &entry.type_name));
            if kinds.contains(&kind) && matches!(Action::of(&entry.change.actions), Action::NoOp | Action::Update) {
                for leaf in value::load(entry.change.after, None, None).iter().flat_map(leaves) {
                    holders.remove(&(kind, leaf));
                }
            }
        }
        let clues = |kind: u64, leaves: &[HashedLeaf]| -> Vec<u64> {
            let keys = leaves.iter().map(|leaf| (kind, *leaf));
            keys.filter(|key| holders.get(key) == Some(&2)).map(hash_of).collect()
        };
        let old_clues: Vec<_> = self.old.iter().map(|old| clues(old.kind, &old.leaves)).collect();
        let new_clues: Vec<_> = self.new.iter().map(|new| clues(new.kind, &new.strings)).collect();
        self.join(&old_clues, &new_clues);
    }

    /// Two module instances are not the same if an object that both have disagrees. What paired in them is then
    /// likelier a value that all instances share, unless the two objects have one name.
    fn drop_strangers(&mut self) {
        let changes = self.changes;
        let mut unpaired: HashMap<&Address, Vec<&Candidate>> = HashMap::default();
        for new in &self.new {
            unpaired.entry(&changes.entry(new.resource).module).or_default().push(new);
        }
        let olds: HashMap<_, _> =
            self.old.iter().map(|old| (changes.entry(old.resource).address.as_str(), old)).collect();
        let mut are_strangers = HashMap::default();
        self.pairs.retain(|new, old| {
            let (from, to) = (&changes.entry(*old).module, &changes.entry(*new).module);
            let disagrees = |other: &&Candidate| {
                let counterpart = from.join(changes.entry(other.resource).local_address());
                olds.get(counterpart.as_str()).is_some_and(|old| !old.holds_all_of(other))
            };
            let any_disagrees = || from != to && unpaired.get(to).is_some_and(|others| others.iter().any(disagrees));
            !*are_strangers.entry((from, to)).or_insert_with(any_disagrees) || have_one_name(changes, *old, *new)
        });
    }

    /// A new child refers to a new parent, and the old child holds a value of that parent's old self, such as its id.
    fn join_children(&mut self) -> bool {
        if self.pairs.is_empty() || self.new.is_empty() || self.old.is_empty() {
            return false;
        }
        let mut owners: HashMap<u64, Vec<u64>> = HashMap::default();
        for parent in self.pairs.values() {
            for text in self.old_texts(*parent) {
                owners.entry(text).or_default().push(*parent as u64);
            }
        }
        owners.retain(|_, parents| parents.len() <= MAX_CANDIDATES);
        let held = |old: &Candidate| {
            self.old_texts(old.resource).iter().filter_map(|text| owners.get(text)).flatten().copied().collect()
        };
        let old_clues: Vec<_> = self.old.iter().map(held).collect();
        let new_clues: Vec<_> = self.new.iter().map(|new| self.old_parents(new.resource)).collect();
        self.join(&old_clues, &new_clues)
    }

    /// The hashes of the strings in the top two levels of an old object.
    fn old_texts(&self, resource: usize) -> HashSet<u64> {
        let Some(sides) = self.changes.sides(resource) else { return HashSet::default() };
        let values = sides.before.children().flat_map(|field| field.children().chain([field]));
        values.filter(|value| value.as_str().is_some_and(|text| !text.is_empty())).map(|value| value.hash).collect()
    }

    /// The old selves of the renamed resources that the unknown attributes of a new one refer to.
    fn old_parents(&self, child: usize) -> Vec<u64> {
        let body = self.changes.config().body(&self.changes.entry(child).address);
        let (Some(body), Some(sides)) = (body, self.changes.sides(child)) else { return Vec::new() };
        let unknown = sides.after.fields().iter().filter(|(_, field)| field.holds_unknown);
        let references: Vec<_> = unknown.flat_map(|(name, _)| body.references(name)).collect();
        let names = self.pending.behind(child, &references).names;
        let parents = names.iter().filter_map(|name| self.pending.created_instance(name, child));
        parents.filter_map(|parent| Some(*self.pairs.get(&parent)? as u64)).collect()
    }

    /// The same address in a module that is known to be renamed.
    fn join_within_modules(&mut self) -> bool {
        let changes = self.changes;
        let mut old_modules: HashMap<&Address, HashSet<&Address>> = HashMap::default();
        for (new, old) in &self.pairs {
            let (from, to) = (changes.entry(*old), changes.entry(*new));
            if from.module != to.module && from.local_address() == to.local_address() {
                old_modules.entry(&to.module).or_default().insert(&from.module);
            }
        }
        old_modules.retain(|_, sources| sources.len() == 1);
        let old_address = |new: &Candidate| {
            let entry = changes.entry(new.resource);
            let modules = old_modules.get(&entry.module).into_iter().flatten();
            modules.map(|module| hash_of(module.join(entry.local_address()))).collect()
        };
        let old_clues: Vec<_> =
            self.old.iter().map(|old| vec![hash_of(&changes.entry(old.resource).address)]).collect();
        let new_clues: Vec<_> = self.new.iter().map(old_address).collect();
        self.join(&old_clues, &new_clues)
    }
}

fn have_one_name(changes: Changes, old: usize, new: usize) -> bool {
    let rules = changes.differ.rules_of(changes.entry(new)).root();
    let (Some(old), Some(new)) = (changes.sides(old), changes.sides(new)) else { return false };
    let old_names = names(&old.before, &rules);
    names(&new.after, &rules).iter().any(|name| old_names.contains(name))
}
