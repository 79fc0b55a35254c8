//! A destroy and a create of the same thing, which is what a rename without a `moved` block looks like.
//!
//! ```text
//! repository.api       destroyed, name = "shop", arn = "..."
//! repository.backend   created, name = "shop", arn unknown       ->  api is renamed to backend
//! ```
//!
//! The old object must hold all that is known of the new one, and neither may have another such partner. That alone
//! is true of any two objects that leave all to defaults, so one of these must also hold:
//!
//! - they agree in a configured string that no other candidate has;
//! - the new one refers to a renamed parent, and the old one holds a value of that parent's old self;
//! - they have the same address in two modules, of which another object is known to be renamed.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::leaves::{Leaf, holds, leaves, texts};
use super::names::names;
use super::scene::Scene;
use super::waits::Pending;
use crate::diff::{Setting, references_in};
use crate::plan::{Address, ResourceChange};
use crate::report::{Action, Rename};
use crate::value::{self, Value, hash_of};

/// A value that more old objects hold singles out none of them.
const MAX_CANDIDATES: usize = 64;
/// Levels of children that are paired through their parents.
const MAX_GENERATIONS: usize = 6;

struct Object {
    resource: usize,
    /// Its type counts as one of them.
    leaves: Vec<Leaf>,
    /// The strings of a new object that could identify it.
    strings: Vec<Leaf>,
}

struct Matcher<'m, 'p> {
    scene: &'m Scene<'m>,
    pending: &'m Pending<'p>,
    old: Vec<Object>,
    new: Vec<Object>,
    /// The old resource of each new one.
    pairs: IndexMap<usize, usize, RandomState>,
}

/// What must also agree, for an old object and for a new one.
type Clues<'c> = [&'c (dyn Fn(usize) -> Vec<u64> + Sync); 2];

pub(super) fn find(scene: &Scene, pending: &Pending, is_paired: &[bool]) -> Vec<Rename> {
    let kind = |at: usize| (&scene.resources[at].provider, &scene.resources[at].type_name);
    let with =
        |action| scene.pairable().filter(move |(at, each)| each.action == action && !is_paired[*at]).map(|(at, _)| at);
    let objects = |action, other, side: usize| -> Vec<_> {
        let kinds: HashSet<_> = with(other).map(kind).collect();
        let object = |at: usize| {
            let value = &scene.sides(at)?[side];
            let strings = if action == Action::Create { configured_strings(scene, at, value) } else { Vec::new() };
            let mut leaves = leaves(value);
            leaves.insert(0, Leaf { path: 0, value: hash_of(kind(at)) });
            Some(Object { resource: at, leaves, strings })
        };
        with(action)
            .filter(|at| kinds.contains(&kind(*at)))
            .collect::<Vec<_>>()
            .into_par_iter()
            .filter_map(object)
            .collect()
    };
    let (old, new) = (objects(Action::Delete, Action::Create, 0), objects(Action::Create, Action::Delete, 1));
    let mut matcher = Matcher { scene, pending, old, new, pairs: IndexMap::default() };
    matcher.join_by_strings();
    for _ in 0..MAX_GENERATIONS {
        if !(matcher.join_children() || matcher.join_within_modules()) {
            break;
        }
    }
    matcher.pairs.sort_unstable_by(|_, a, _, b| a.cmp(b));
    Vec::from_iter(matcher.pairs).into_par_iter().filter_map(|(to, from)| rename(scene, from, to)).collect()
}

/// The strings that the configuration gives a new object. If the plan has no configuration, its names.
fn configured_strings(scene: &Scene, at: usize, object: &Value) -> Vec<Leaf> {
    let entry = scene.entry(at);
    let Some(written) = scene.configuration.resource(&entry.address) else {
        return names(object, &scene.reopen.rules(entry).root());
    };
    let Some(expressions) = value::load(written.expressions, None, None) else { return Vec::new() };
    // Every instance of a module has its constants, so they say nothing of which instance this is.
    let is_shared = |expression: &Value| !entry.module.keys().is_empty() && references_in(expression).is_empty();
    let mut strings = Vec::new();
    for (name, field) in object.fields() {
        let expression = expressions.field(name);
        if !expression.is_missing() && !is_shared(expression) {
            strings.extend(texts(field, hash_of((0_u64, name))));
        }
    }
    strings
}

fn rename(scene: &Scene, from: usize, to: usize) -> Option<Rename> {
    let ([before, _], [_, after]) = (scene.sides(from)?, scene.sides(to)?);
    let compare = |setting: Setting| Setting { is_replacement: true, ..setting }.diff(&before, &after).diff;
    let mut diff = (!contradicts(&before, &after)).then(|| scene.reopen.diff(scene.entry(to), &compare))?;
    diff.folds.retain(|fold| fold.is_worth_telling(true));
    Some(Rename { from, to, diff })
}

/// Leaves leave out `false` and `0`, which must not stand against another value.
fn contradicts(old: &Value, new: &Value) -> bool {
    let is_set_to_zero = new.is_zero() && !new.is_empty();
    (is_set_to_zero && !old.is_zero()) || new.fields().iter().any(|(name, field)| contradicts(old.field(name), field))
}

impl Matcher<'_, '_> {
    /// Pairs what is unique both ways. True if that is anything.
    fn join(&mut self, [of_old, of_new]: Clues) -> bool {
        let as_leaves = |clues: Vec<u64>| clues.into_iter().map(|value| Leaf { path: 0, value }).collect::<Vec<_>>();
        let old_clues: Vec<HashSet<_>> =
            self.old.iter().map(|old| HashSet::from_iter(as_leaves(of_old(old.resource)))).collect();
        let mut holders: HashMap<Leaf, Vec<usize>> = HashMap::default();
        for (at, old) in self.old.iter().enumerate() {
            for leaf in old.leaves.iter().chain(&old_clues[at]) {
                let holders = holders.entry(*leaf).or_default();
                holders.extend((holders.len() <= MAX_CANDIDATES).then_some(at));
            }
        }
        let candidates = |new: &Object| -> Vec<usize> {
            let clues = as_leaves(of_new(new.resource));
            if clues.is_empty() {
                return Vec::new();
            }
            let of_leaf = |leaf| holders.get(leaf).map_or(&[][..], Vec::as_slice);
            let rarest = new.leaves.iter().chain(&clues).map(of_leaf).min_by_key(|holders| holders.len());
            let agrees =
                |at: &usize| self.old[*at].holds_all_of(new) && clues.iter().all(|it| old_clues[*at].contains(it));
            rarest
                .filter(|all| all.len() <= MAX_CANDIDATES)
                .unwrap_or_default()
                .iter()
                .copied()
                .filter(agrees)
                .collect()
        };
        let candidates: Vec<_> = self.new.par_iter().map(candidates).collect();
        let mut claims = vec![0; self.old.len()];
        candidates.iter().flatten().for_each(|old| claims[*old] += 1);
        let count = self.pairs.len();
        for (new, candidates) in self.new.iter().zip(&candidates) {
            if let [old] = candidates[..]
                && claims[old] == 1
            {
                self.pairs.insert(new.resource, self.old[old].resource);
            }
        }
        let taken: HashSet<_> = self.pairs.values().skip(count).collect();
        self.old.retain(|old| !taken.contains(&old.resource));
        self.new.retain(|new| !self.pairs.contains_key(&new.resource));
        self.pairs.len() > count
    }

    /// Pairs by a string that one old and one new object of a type have, and no other.
    fn join_by_strings(&mut self) {
        let typed = |object: &Object, leaf: &Leaf| hash_of((object.leaves[0], leaf));
        let mut holders: HashMap<u64, usize> = HashMap::default();
        for new in &self.new {
            holders.extend(new.strings.iter().map(|leaf| (typed(new, leaf), 0)));
        }
        for object in self.old.iter().chain(&self.new) {
            for leaf in &object.leaves {
                holders.entry(typed(object, leaf)).and_modify(|count| *count += 1);
            }
        }
        // What an object that stays has too, such as a region, identifies nothing.
        let kinds: HashMap<_, _> =
            self.new.iter().map(|new| (&self.scene.entry(new.resource).type_name, new)).collect();
        let stays = |entry: &&ResourceChange| entry.change.actions == ["no-op"] || entry.change.actions == ["update"];
        for entry in self.scene.plan.resource_changes().iter().filter(stays) {
            let Some(sample) = kinds.get(&entry.type_name) else { continue };
            for leaf in value::load(entry.change.after, None, None).iter().flat_map(leaves) {
                holders.remove(&typed(sample, &leaf));
            }
        }
        let mut clues: HashMap<usize, Vec<u64>> = HashMap::default();
        for object in self.old.iter().chain(&self.new) {
            let leaves = if object.strings.is_empty() { &object.leaves } else { &object.strings };
            let is_identifying = |clue: &u64| holders.get(clue) == Some(&2);
            clues.insert(
                object.resource,
                leaves.iter().map(|leaf| typed(object, leaf)).filter(is_identifying).collect(),
            );
        }
        for new in self.new.iter().filter(|new| new.strings.is_empty()) {
            clues.insert(new.resource, Vec::new());
        }
        self.join([&|at| clues[&at].clone(); 2]);
        self.drop_strangers();
    }

    /// Two module instances are not the same if an object that both have disagrees. Then what paired in them is likelier
    /// a value that all instances share, unless the two have one name.
    fn drop_strangers(&mut self) {
        let scene = self.scene;
        let mut unpaired: HashMap<_, Vec<&Object>> = HashMap::default();
        for new in &self.new {
            unpaired.entry(&scene.entry(new.resource).module).or_default().push(new);
        }
        let olds: HashMap<_, _> =
            self.old.iter().map(|old| (scene.entry(old.resource).address.as_str(), old)).collect();
        let mut are_strangers = HashMap::default();
        self.pairs.retain(|new, old| {
            let (from, to) = (&scene.entry(*old).module, &scene.entry(*new).module);
            let disagrees = |other: &&Object| {
                let counterpart = from.join(local(scene.entry(other.resource)));
                olds.get(counterpart.as_str()).is_some_and(|old| !old.holds_all_of(other))
            };
            let any_disagrees = || from != to && unpaired.get(to).is_some_and(|others| others.iter().any(disagrees));
            !*are_strangers.entry((from, to)).or_insert_with(any_disagrees) || have_one_name(scene, *old, *new)
        });
    }

    /// A new child refers to a new parent, and the old child holds a value of that parent's old self, such as its id.
    fn join_children(&mut self) -> bool {
        if self.pairs.is_empty() || self.new.is_empty() || self.old.is_empty() {
            return false;
        }
        let scene = self.scene;
        let values = |at: usize| -> Vec<u64> {
            let old = scene.sides(at).map(|[old, _]| old);
            let children = old.iter().flat_map(Value::children).flat_map(|field| field.children().chain([field]));
            children
                .filter(|field| field.as_str().is_some_and(|text| !text.is_empty()))
                .map(|field| field.hash)
                .collect()
        };
        let mut owners: HashMap<u64, Vec<usize>> = HashMap::default();
        self.pairs.values().for_each(|parent| {
            values(*parent).into_iter().for_each(|text| owners.entry(text).or_default().push(*parent))
        });
        owners.values_mut().for_each(Vec::dedup);
        let of_old = |at: usize| {
            let parents =
                values(at).into_iter().filter_map(|text| owners.get(&text)).filter(|all| all.len() <= MAX_CANDIDATES);
            parents.flatten().map(hash_of).collect()
        };
        let parents: HashMap<_, _> = self.new.iter().map(|new| (new.resource, self.parents(new.resource))).collect();
        self.join([&of_old, &|at| parents[&at].iter().map(hash_of).collect()])
    }

    /// The old selves of the renamed resources that the unknown attributes of a new one refer to.
    fn parents(&self, child: usize) -> Vec<usize> {
        let written = self.scene.configuration.resource(&self.scene.entry(child).address);
        let expressions = written.and_then(|written| value::load(written.expressions, None, None));
        let Some((expressions, [_, after])) = expressions.zip(self.scene.sides(child)) else { return Vec::new() };
        let unknown = after.fields().iter().filter(|(_, field)| field.holds_unknown);
        let references: Vec<_> = unknown.flat_map(|(name, _)| references_in(expressions.field(name))).collect();
        let is_created = |at: usize| self.scene.resources[at].action == Action::Create;
        let names = self.pending.behind(child, &references).names;
        let parents = names.iter().filter_map(|name| self.pending.instance(name, child, is_created));
        parents.filter_map(|parent| self.pairs.get(&parent).copied()).collect()
    }

    /// The same address in a module that is known to be renamed.
    fn join_within_modules(&mut self) -> bool {
        let scene = self.scene;
        // `None` for a module whose objects come from several.
        let mut old_modules: HashMap<&Address, Option<&Address>> = HashMap::default();
        for (new, old) in &self.pairs {
            let (from, to) = (scene.entry(*old), scene.entry(*new));
            if from.module != to.module && local(from) == local(to) {
                let known = old_modules.entry(&to.module).or_insert(Some(&from.module));
                *known = known.filter(|module| **module == from.module);
            }
        }
        let place = |module: &Address, at: usize| hash_of((module, local(scene.entry(at))));
        let of_old = |at: usize| vec![place(&scene.entry(at).module, at)];
        let of_new = |at: usize| {
            Vec::from_iter(old_modules.get(&scene.entry(at).module).copied().flatten().map(|module| place(module, at)))
        };
        self.join([&of_old, &of_new])
    }
}

impl Object {
    fn holds_all_of(&self, new: &Self) -> bool {
        new.leaves.iter().all(|leaf| holds(&self.leaves, leaf))
    }
}

/// The address of a resource within its module.
fn local<'e>(entry: &'e ResourceChange) -> &'e str {
    entry.address.as_str().get(entry.module.as_str().len()..).unwrap_or_default().trim_start_matches('.')
}

fn have_one_name(scene: &Scene, old: usize, new: usize) -> bool {
    let rules = scene.reopen.rules(scene.entry(new));
    let (Some([before, _]), Some([_, after])) = (scene.sides(old), scene.sides(new)) else { return false };
    let old_names = names(&before, &rules.root());
    names(&after, &rules.root()).iter().any(|name| old_names.contains(name))
}
