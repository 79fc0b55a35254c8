//! `moved` blocks: the fewest that stand for a set of moves.
//!
//! ```text
//! module.a.x.y -> module.b.x.y
//! module.a.x.z -> module.b.x.z     ->  module.a -> module.b
//! ```

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::scene::{Name, Scene};
use crate::plan::Address;
use crate::report::{Action, Move, Rename};

/// Those that Terraform makes of resources that do not change.
pub(super) fn made(scene: &Scene) -> Vec<Move> {
    let unchanged = scene.real().filter(|(_, each)| each.action == Action::NoOp && each.import.is_none());
    let widest = |(at, _)| {
        let (from, to) = (scene.entry(at).moved_from()?, &scene.entry(at).address);
        let resources = Some([from, to].map(|it| it.without_last_key().owned())).filter(|_| from.key() == to.key());
        Some((modules(from, to).or(resources).unwrap_or_else(|| [from.owned(), to.owned()]), at))
    };
    let mut moves = gather(scene, unchanged.filter_map(widest));
    for only in moves.iter_mut().filter(|each| each.resources.len() == 1) {
        let resource = &scene.resources[only.resources[0]];
        only.to = resource.address.clone();
        resource.moved_from.iter().for_each(|from| only.from = (**from).clone());
    }
    moves
}

/// Those that would save renamed objects. A module moves as a whole if it is gone, and all that is left of it goes to
/// one that is new.
pub(super) fn missing(scene: &Scene, renames: &[Rename]) -> Vec<Move> {
    // For each module, what all the resources in it do, if that is the same.
    let mut actions: HashMap<Name, Option<Action>> = HashMap::default();
    for entry in scene.plan.resource_changes().iter().filter(|entry| !renames.is_empty() && !entry.is_data()) {
        for module in entry.module.with_callers() {
            let is_kept = match entry.action_reason.as_deref() {
                None | Some("delete_because_no_module") => false,
                // Also the reason when a whole `module` block is gone.
                Some("delete_because_no_resource_config") => scene.configuration.call(&module).is_some(),
                Some(_) => true,
            };
            let action = Some(Action::of(&entry.change.actions)).filter(|_| !is_kept && entry.moved_from().is_none());
            actions.entry(module).and_modify(|all| *all = all.filter(|_| *all == action)).or_insert(action);
        }
    }
    let addresses = |rename: &Rename| [rename.from, rename.to].map(|at| &scene.entry(at).address);
    let mut partners: [HashMap<Name, Option<[Name; 2]>>; 2] = Default::default();
    for rename in renames {
        let [from, to] = addresses(rename);
        let pair = modules(from, to);
        for (side, at) in [rename.from, rename.to].into_iter().enumerate() {
            for module in scene.entry(at).module.with_callers() {
                partners[side]
                    .entry(module)
                    .and_modify(|all| drop(all.take_if(|all| Some(&*all) != pair.as_ref())))
                    .or_insert(pair.clone());
            }
        }
    }
    let is_whole = |pair: &[Name; 2]| {
        let is_alone = |side: usize| partners[side].get(&pair[side]).is_some_and(|all| all.as_ref() == Some(pair));
        let action = |side: usize| actions.get(&pair[side]).copied().flatten();
        is_alone(0) && is_alone(1) && (action(0), action(1)) == (Some(Action::Delete), Some(Action::Create))
    };
    let block = |rename: &Rename| {
        let [from, to] = addresses(rename);
        (modules(from, to).filter(is_whole).unwrap_or_else(|| [from.owned(), to.owned()]), rename.from)
    };
    let mut moves = gather(scene, renames.iter().map(block));
    moves.retain(|each| !each.from.hides_something() && !each.to.hides_something());
    moves
}

fn gather(scene: &Scene, moves: impl Iterator<Item = ([Name; 2], usize)>) -> Vec<Move> {
    let mut blocks: IndexMap<_, Vec<usize>, RandomState> = IndexMap::default();
    moves.for_each(|(pair, at)| blocks.entry(pair).or_default().push(at));
    let block =
        |([from, to], resources): ([Name; 2], _)| Move { from: scene.mask(&from), to: scene.mask(&to), resources };
    blocks.into_iter().map(block).collect()
}

/// The outermost two modules within which both resources have the same address.
fn modules(from: &Address, to: &Address) -> Option<[Name; 2]> {
    let pairs = from.module().with_callers().zip(to.module().with_callers());
    let rest = |whole: &Address, module: &Name| whole.as_str().get(module.as_str().len()..).map(str::to_owned);
    pairs.take_while(|(a, b)| a != b && rest(from, a) == rest(to, b)).last().map(Into::into)
}
