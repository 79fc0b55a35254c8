//! A destroy and a create of the same thing, which is what a rename without a `moved` block looks like.
//!
//! ```text
//! repository.api       destroyed, name = "shop", arn = "..."
//! repository.backend   created, name = "shop", arn unknown       ->  api is renamed to backend
//! ```
//!
//! The old object must hold all that is known of the new one, and neither may have another such partner. Twins are
//! told apart by the parents that they refer to, then by their addresses; if they still tie, neither is paired.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::leaves::{Leaf, holds, leaves};
use super::scene::Scene;
use super::waits::Pending;
use crate::diff::{Setting, references_in};
use crate::plan::ResourceChange;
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
            let mut leaves = leaves(&scene.sides(at)?[side]);
            leaves.insert(0, Leaf { path: 0, value: hash_of(kind(at)) });
            Some(Object { resource: at, leaves })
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
    for _ in 0..MAX_GENERATIONS {
        if !(matcher.join([&|_| Vec::new(); 2]) | matcher.join_children() || matcher.join_by_address()) {
            break;
        }
    }
    matcher.pairs.sort_unstable_by(|_, a, _, b| a.cmp(b));
    Vec::from_iter(matcher.pairs).into_par_iter().filter_map(|(to, from)| rename(scene, from, to)).collect()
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
            // Of an object of which nothing is known, its type is no evidence.
            if clues.is_empty() && new.leaves.len() == 1 {
                return Vec::new();
            }
            let of_leaf = |leaf| holders.get(leaf).map_or(&[][..], Vec::as_slice);
            let rarest = new.leaves.iter().chain(&clues).map(of_leaf).min_by_key(|holders| holders.len());
            let agrees = |at: &usize| {
                new.leaves.iter().all(|leaf| holds(&self.old[*at].leaves, leaf))
                    && clues.iter().all(|it| old_clues[*at].contains(it))
            };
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

    /// A new child refers to a new parent, and the old child holds a value of that parent's old self, such as its id.
    fn join_children(&mut self) -> bool {
        if self.pairs.is_empty() || self.new.is_empty() || self.old.is_empty() {
            return false;
        }
        let scene = self.scene;
        let texts = |at: usize| -> Vec<u64> {
            let old = scene.sides(at).map(|[old, _]| old);
            let children = old.iter().flat_map(Value::children).flat_map(|field| field.children().chain([field]));
            children
                .filter(|field| field.as_str().is_some_and(|text| !text.is_empty()))
                .map(|field| field.hash)
                .collect()
        };
        let mut owners: HashMap<u64, Vec<usize>> = HashMap::default();
        self.pairs.values().for_each(|parent| {
            texts(*parent).into_iter().for_each(|text| owners.entry(text).or_default().push(*parent))
        });
        owners.values_mut().for_each(Vec::dedup);
        let of_old = |at: usize| {
            let parents =
                texts(at).into_iter().filter_map(|text| owners.get(&text)).filter(|all| all.len() <= MAX_CANDIDATES);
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

    /// The same address in a module that is known to be renamed, then in any module, then the same key.
    fn join_by_address(&mut self) -> bool {
        let scene = self.scene;
        let entry = |at: usize| scene.entry(at);
        let local = |entry: &ResourceChange| hash_of(entry.address.as_str().get(entry.module.as_str().len()..));
        let old_modules: HashMap<_, _> =
            self.pairs.iter().map(|(new, old)| (&entry(*new).module, &entry(*old).module)).collect();
        let in_module = |at: usize, module| vec![hash_of((module, local(entry(at))))];
        let by_name = |at: usize| vec![local(entry(at))];
        let by_key =
            |at: usize| vec![hash_of(Some(entry(at).address.keys()).filter(|keys| !keys.is_empty()).ok_or(at))];
        self.join([&|at| in_module(at, Some(&entry(at).module)), &|at| {
            in_module(at, old_modules.get(&entry(at).module).copied())
        }]) || self.join([&by_name; 2])
            || self.join([&by_key; 2])
    }
}
