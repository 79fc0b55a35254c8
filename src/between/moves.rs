//! `moved` blocks: the fewest that stand for a set of moves.
//!
//! ```text
//! module.a.x.y -> module.b.x.y
//! module.a.x.z -> module.b.x.z     ->  module.a -> module.b
//! ```

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::scene::{Name, Scene};
use crate::plan::Address;
use crate::report::{Action, Move, Rename};

/// Those that Terraform makes of resources that do not change. A module or a resource is said to move only if all of
/// it does.
pub(super) fn made(scene: &Scene) -> Vec<Move> {
    let unchanged: Vec<_> =
        scene.real().filter(|(_, each)| each.action == Action::NoOp && each.import.is_none()).collect();
    if unchanged.is_empty() {
        return Vec::new();
    }
    let existing = scene.plan.resource_changes().iter().filter(|it| !it.is_data() && it.change.actions != ["create"]);
    let wholes = Wholes::new(existing.map(|entry| (entry.moved_from().unwrap_or(&entry.address), &entry.address)));
    let widest = |(at, _)| {
        let (from, to) = (scene.entry(at).moved_from()?, &scene.entry(at).address);
        let whole = around(from, to).into_iter().find(|pair| wholes.moves_whole(pair));
        Some((whole.unwrap_or_else(|| [from.owned(), to.owned()]), at))
    };
    let mut moves = gather(scene, unchanged.into_iter().filter_map(widest));
    for only in moves.iter_mut().filter(|each| each.resources.len() == 1) {
        let resource = &scene.resources[only.resources[0]];
        only.to = resource.address.clone();
        resource.moved_from.iter().for_each(|from| only.from = (**from).clone());
    }
    moves
}

/// Those that would save renamed objects. A module moves as a whole if each object in it is renamed into one module
/// that is new.
pub(super) fn missing(scene: &Scene, renames: &[Rename]) -> Vec<Move> {
    if renames.is_empty() {
        return Vec::new();
    }
    let addresses = |rename: &Rename| (&scene.entry(rename.from).address, &scene.entry(rename.to).address);
    let renamed: HashMap<_, _> = renames.iter().map(addresses).collect();
    let managed = || scene.plan.resource_changes().iter().filter(|entry| !entry.is_data());
    let existing = || managed().filter(|entry| entry.change.actions != ["create"]).map(|entry| &entry.address);
    let wholes = Wholes::new(existing().map(|address| (address, renamed.get(address).copied().unwrap_or(address))));
    let stored: HashSet<_> = existing().flat_map(containers).collect();
    let kept = scene.plan.resource_changes().iter().filter(|entry| entry.change.actions != ["delete"]);
    let declared: HashSet<_> = kept.flat_map(|entry| containers(&entry.address)).collect();

    // Without a key on either side, a block moves every instance. Terraform refuses it if `from` is still declared,
    // and passes over it if `to` has an instance in the state.
    let is_valid = |[from, to]: &[Name; 2], rename: &Rename| {
        let moves_all = from.key().is_none() && to.key().is_none();
        let is_module = *from != scene.entry(rename.from).address;
        let is_written = if is_module {
            scene.configuration.call(from).is_some()
        } else {
            scene.configuration.resource(from).is_some()
        };
        let holder = if is_module { from.caller() } else { from.module() };
        let is_declared = is_written && (holder.is_root() || declared.contains(&holder));
        if moves_all {
            !is_declared
                && !declared.contains(from)
                && !stored.contains(to)
                && wholes.moves_whole(&[from.clone(), to.clone()])
        } else {
            !is_module
                || (from.key().is_some() && !declared.contains(from) && to.key().is_some() && !stored.contains(to))
        }
    };
    let block = |rename: &Rename| {
        let (from, to) = addresses(rename);
        let modules = modules(from, to).into_iter().filter(|pair| wholes.moves_whole(pair));
        let pair = modules.chain([[from.owned(), to.owned()]]).find(|pair| is_valid(pair, rename))?;
        Some((pair, rename.from))
    };
    let mut moves = gather(scene, renames.iter().filter_map(block));
    moves.retain(|each| !each.from.hides_something() && !each.to.hides_something());
    moves
}

/// For each module and resource, where all that was in it goes. `None` if that is not one place.
struct Wholes(HashMap<Name, Option<Name>>);

impl Wholes {
    /// Takes the old and the new address of every object.
    fn new<'a>(objects: impl Iterator<Item = (&'a Address<'a>, &'a Address<'a>)>) -> Self {
        let mut destinations: HashMap<Name, Option<Name>> = HashMap::default();
        for (from, to) in objects {
            for container in containers(from) {
                let rest = &from.as_str()[container.as_str().len()..];
                let destination = to.as_str().strip_suffix(rest).map(|head| Address::new(head).owned());
                let known = destinations.entry(container).or_insert_with(|| destination.clone());
                if *known != destination {
                    *known = None;
                }
            }
        }
        Self(destinations)
    }

    fn moves_whole(&self, [from, to]: &[Name; 2]) -> bool {
        self.0.get(from).is_some_and(|destination| destination.as_ref() == Some(to))
    }
}

/// The resource that an instance is of, and each module instance and call around it.
fn containers(instance: &Address) -> Vec<Name> {
    let mut containers = vec![instance.without_last_key().owned()];
    for module in instance.module().with_callers() {
        containers.extend([module.without_last_key().owned(), module]);
    }
    containers
}

/// What a move may be a part of, the widest first.
fn around(from: &Address, to: &Address) -> Vec<[Name; 2]> {
    let mut pairs = modules(from, to);
    if from.key() == to.key() {
        pairs.push([from.without_last_key().owned(), to.without_last_key().owned()]);
    }
    pairs
}

fn gather(scene: &Scene, moves: impl Iterator<Item = ([Name; 2], usize)>) -> Vec<Move> {
    let mut blocks: IndexMap<_, Vec<usize>, RandomState> = IndexMap::default();
    moves.for_each(|(pair, at)| blocks.entry(pair).or_default().push(at));
    let block =
        |([from, to], resources): ([Name; 2], _)| Move { from: scene.mask(&from), to: scene.mask(&to), resources };
    blocks.into_iter().map(block).collect()
}

/// The modules within which both resources have the same address, the outermost first.
fn modules(from: &Address, to: &Address) -> Vec<[Name; 2]> {
    let pairs = from.module().with_callers().zip(to.module().with_callers());
    let rest = |whole: &Address, module: &Name| whole.as_str().get(module.as_str().len()..).map(str::to_owned);
    let mut modules: Vec<_> =
        pairs.take_while(|(a, b)| a != b && rest(from, a) == rest(to, b)).map(Into::into).collect();
    modules.reverse();
    modules
}
