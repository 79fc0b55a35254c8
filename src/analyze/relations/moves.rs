//! `moved` blocks: the fewest that stand for a set of moves.
//!
//! ```text
//! module.a.x.y -> module.b.x.y
//! module.a.x.z -> module.b.x.z     ->  module.a -> module.b
//! ```

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::Handover;
use crate::analyze::changes::{Changes, Name};
use crate::analyze::waits::Pending;
use crate::config::references_in;
use crate::plan::{Action, Address, ResourceChange};
use crate::value::Sides;

/// One `moved` block, and the resources that it covers.
pub(crate) struct Move {
    pub from: Name,
    pub to: Name,
    pub resources: Vec<usize>,
}

/// The old and the new address of an instance, a resource or a module.
type Route = Sides<Name>;

/// Those that Terraform makes of resources that do not change. A module or a resource is said to move only if all of
/// it does.
pub(super) fn made(changes: Changes) -> Vec<Move> {
    let unchanged: Vec<_> = changes.real().filter(|at| only_moves(changes, *at)).collect();
    if unchanged.is_empty() {
        return Vec::new();
    }
    let wholes =
        Wholes::new(existing(changes).map(|entry| (entry.moved_from().unwrap_or(&entry.address), &entry.address)));
    let own_route = |at: usize| Some(route(changes.entry(at).moved_from()?, &changes.entry(at).address));
    let widest = |at: usize| {
        let own = own_route(at)?;
        let mut around = modules(&own);
        if own.before.key() == own.after.key() {
            around.push(route(&own.before.without_last_key(), &own.after.without_last_key()));
        }
        Some((around.into_iter().find(|route| wholes.moves_whole(route)).unwrap_or(own), at))
    };
    let mut moves = gather(unchanged.into_iter().filter_map(widest));
    for each in &mut moves {
        if let [only] = each.resources[..]
            && let Some(own) = own_route(only)
        {
            (each.from, each.to) = (own.before, own.after);
        }
    }
    moves
}

fn only_moves(changes: Changes, resource: usize) -> bool {
    changes.action(resource) == Action::NoOp && changes.entry(resource).change.importing.is_none()
}

impl Move {
    /// Whether Terraform moves each of its resources this way, and does nothing else to it.
    pub fn is_all_that_happens(&self, changes: Changes) -> bool {
        self.resources.iter().all(|at| {
            let entry = changes.entry(*at);
            let old_rest = entry.moved_from().and_then(|address| address.as_str().strip_prefix(self.from.as_str()));
            only_moves(changes, *at)
                && old_rest.is_some()
                && old_rest == entry.address.as_str().strip_prefix(self.to.as_str())
        })
    }
}

/// Those that would save renamed objects. A module moves as a whole if each object in it is renamed into one module
/// that is new.
pub(super) fn missing(changes: Changes, renames: &[Handover]) -> Vec<Move> {
    if renames.is_empty() {
        return Vec::new();
    }
    let address = |at: usize| &changes.entry(at).address;
    let renamed: HashMap<_, _> = renames.iter().map(|rename| (address(rename.from), address(rename.to))).collect();
    let old_addresses = || existing(changes).map(|entry| &entry.address);
    let wholes = Wholes::new(old_addresses().map(|old| (old, renamed.get(old).copied().unwrap_or(old))));
    let stored: HashSet<_> = old_addresses().flat_map(containers).collect();
    let kept = changes.plan().resource_changes().iter().filter(|entry| entry.change.actions != ["delete"]);
    let declared: HashSet<_> = kept.flat_map(|entry| containers(&entry.address)).collect();

    // Without a key on either side, a block moves every instance. Terraform refuses it if `from` is still declared,
    // and passes over it if `to` has an instance in the state.
    let is_valid = |route: &Route, is_module: bool| {
        let Sides { before: from, after: to } = route;
        let is_free = !declared.contains(from) && !stored.contains(to);
        if from.key().is_some() || to.key().is_some() {
            return !is_module || (from.key().is_some() && to.key().is_some() && is_free);
        }
        let config = changes.config();
        let is_written = if is_module { config.call(from).is_some() } else { config.resource(from).is_some() };
        let holder = if is_module { from.caller() } else { from.module() };
        is_free && wholes.moves_whole(route) && !(is_written && (holder.is_root() || declared.contains(&holder)))
    };
    let block = |rename: &Handover| {
        let own = route(address(rename.from), address(rename.to));
        match modules(&own).into_iter().find(|route| wholes.moves_whole(route) && is_valid(route, true)) {
            Some(whole) => Some((whole, rename.from)),
            None if is_valid(&own, false) => Some((own, rename.from)),
            None => None,
        }
    };
    gather(renames.iter().filter_map(block))
}

/// The old resources that are tainted, or whose new selves wait on an object that no `moved` block would keep.
pub(super) fn doomed(changes: Changes, pending: &Pending, renames: &[Handover]) -> HashSet<usize> {
    let stored = changes.plan().prior_state.iter().flat_map(|state| state.resources());
    let tainted: HashSet<_> = stored.filter(|it| it.tainted).map(|it| &it.address).collect();
    let kept: HashSet<_> = renames.iter().map(|rename| rename.to).collect();
    let is_new = |at: &usize| {
        changes.action(*at).is_replacement() || (changes.action(*at) == Action::Create && !kept.contains(at))
    };
    let mut has_new: HashMap<Name, bool> = HashMap::default();
    let mut is_doomed = |rename: &&Handover| {
        let body = changes.config().body(&changes.entry(rename.to).address);
        let references = body.map(|body| references_in(body.json())).unwrap_or_default();
        let mut awaited = pending.behind(rename.to, &references).names.into_iter();
        tainted.contains(&changes.entry(rename.from).address)
            || awaited
                .any(|name| *has_new.entry(name).or_insert_with_key(|name| pending.members(name).iter().any(is_new)))
    };
    renames.iter().filter(|rename| is_doomed(rename)).map(|rename| rename.from).collect()
}

/// The entries of the managed objects that are in the state.
fn existing<'c>(changes: Changes<'c>) -> impl Iterator<Item = &'c ResourceChange<'c>> {
    changes.plan().resource_changes().iter().filter(|entry| !entry.is_data() && entry.change.actions != ["create"])
}

fn route(from: &Address, to: &Address) -> Route {
    Sides { before: from.owned(), after: to.owned() }
}

/// For each module and resource, where all that was in it goes. `None` if that is not one place.
struct Wholes(HashMap<Name, Option<Name>>);

impl Wholes {
    /// Takes the old and the new address of every object.
    fn new<'a>(objects: impl Iterator<Item = (&'a Address<'a>, &'a Address<'a>)>) -> Self {
        let mut destinations: HashMap<Name, Option<Name>> = HashMap::default();
        for (from, to) in objects {
            for container in containers(from) {
                let rest = from.as_str().get(container.as_str().len()..).unwrap_or_default();
                let destination = to.as_str().strip_suffix(rest).map(|head| Address::new(head).owned());
                let known = destinations.entry(container).or_insert_with(|| destination.clone());
                if *known != destination {
                    *known = None;
                }
            }
        }
        Self(destinations)
    }

    fn moves_whole(&self, route: &Route) -> bool {
        self.0.get(&route.before).is_some_and(|destination| destination.as_ref() == Some(&route.after))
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

fn gather(routes: impl Iterator<Item = (Route, usize)>) -> Vec<Move> {
    let mut blocks: IndexMap<Route, Vec<usize>, RandomState> = IndexMap::default();
    for (route, resource) in routes {
        blocks.entry(route).or_default().push(resource);
    }
    blocks.into_iter().map(|(route, resources)| Move { from: route.before, to: route.after, resources }).collect()
}

/// The modules within which an instance has the same address before and after, the outermost first.
fn modules(Sides { before: from, after: to }: &Route) -> Vec<Route> {
    let mut modules = Vec::new();
    for (old, new) in from.module().with_callers().zip(to.module().with_callers()) {
        if old == new || from.as_str().get(old.as_str().len()..) != to.as_str().get(new.as_str().len()..) {
            break;
        }
        modules.push(Sides { before: old, after: new });
    }
    modules.reverse();
    modules
}
