//! Which of a plan's pending changes a resource waits on.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::changes::{Changes, Name, names_of};
use crate::plan::{Action, Address};
use crate::value::{self, Raw, Value, marks_any};

/// Among more instances, only a key can say which is meant.
const MAX_SEARCHED: usize = 16;

/// Builds each index when it is first asked, which most plans never do.
pub(super) struct Pending<'p> {
    changes: Changes<'p>,
    /// The changing resources that each name means.
    members: OnceLock<HashMap<Name, Members>>,
    /// The `depends_on` of each resource in the prior state.
    stored: OnceLock<HashMap<&'p str, Raw<'p>>>,
    /// The resources of which an instance exists.
    existing: OnceLock<HashSet<Name>>,
}

#[derive(Default)]
struct Members {
    all: Vec<usize>,
    has_unknowns: bool,
    by_keys: HashMap<String, Vec<usize>>,
}

/// Pending changes, by name.
#[derive(Default)]
pub(super) struct Waits {
    pub names: Vec<Name>,
    /// They come from the state, which knows of dependencies but not of what flows along them.
    pub is_guess: bool,
}

impl<'p> Pending<'p> {
    pub fn new(changes: Changes<'p>) -> Self {
        Self { changes, members: OnceLock::new(), stored: OnceLock::new(), existing: OnceLock::new() }
    }

    fn get(&self, name: &Name) -> Option<&Members> {
        self.members.get_or_init(|| index_members(self.changes)).get(name)
    }

    pub fn members(&self, name: &Name) -> &[usize] {
        self.get(name).map_or(&[], |members| &members.all)
    }

    /// The instance of `name` that has this last key, which is empty for none.
    pub fn exactly(&self, name: &Name, key: &str) -> Option<usize> {
        let address = format!("{}{key}", name.as_str());
        let candidates = self.get(name)?.by_keys.get(&Address::new(&address).keys())?;
        candidates.iter().copied().find(|at| self.changes.entry(*at).address.as_str() == address)
    }

    /// Whether the plan creates this resource, of which no instance exists yet.
    pub fn is_new(&self, resource: usize) -> bool {
        let existing = self.existing.get_or_init(|| {
            let plan = self.changes.plan();
            let stored = plan.prior_state.iter().flat_map(|state| state.resources()).map(|each| &each.address);
            let planned = plan.resource_changes().iter().filter(|entry| entry.change.actions != ["create"]);
            stored.chain(planned.map(|entry| &entry.address)).map(Address::without_keys).collect()
        });
        !existing.contains(&self.changes.entry(resource).address.without_keys())
    }

    /// The one created instance of `name` that `user` can mean: that with the same keys, or the only one.
    pub fn created_instance(&self, name: &Name, user: usize) -> Option<usize> {
        let members = self.get(name)?;
        let only = |candidates: &[usize]| {
            let mut created = candidates.iter().copied().filter(|at| self.changes.action(*at) == Action::Create);
            if let (Some(only), None) = (created.next(), created.next()) { Some(only) } else { None }
        };
        let same_keys = members.by_keys.get(&self.changes.entry(user).address.keys());
        match same_keys.and_then(|candidates| only(candidates)) {
            None if members.all.len() <= MAX_SEARCHED => only(&members.all),
            found => found,
        }
    }

    /// What the unknown value of an expression with these references comes from.
    pub fn behind(&self, resource: usize, references: &[String]) -> Waits {
        let objects = self.changes.config().objects(&self.changes.entry(resource).module, references);
        let names = self.with_unknowns(resource, objects);
        if !names.is_empty() {
            return Waits { names, is_guess: false };
        }
        // A local may hold many things, so it shows the cause only if just one of them is pending.
        let behind = self.changes.config().objects_behind_locals(&self.changes.entry(resource).module, references);
        match behind.map(|objects| self.with_unknowns(resource, objects)) {
            Some(names) if names.len() == 1 => Waits { names, is_guess: false },
            _ => Waits { names: self.with_unknowns(resource, self.dependencies(resource)), is_guess: true },
        }
    }

    /// The pending changes among all that a resource depended on when it was last applied.
    pub fn dependencies(&self, resource: usize) -> Vec<Name> {
        let stored = self.stored.get_or_init(|| {
            let resources = self.changes.plan().prior_state.iter().flat_map(|state| state.resources());
            resources.map(|each| (each.address.as_str(), each.depends_on)).collect()
        });
        let raw = stored.get(self.changes.entry(resource).address.as_str()).copied().flatten();
        let list = value::load(raw, None, None);
        let names = list.iter().flat_map(Value::elements).filter_map(Value::as_str);
        names.map(|name| Address::new(name).owned()).filter(|name| self.get(name).is_some()).collect()
    }

    fn with_unknowns(&self, resource: usize, mut names: Vec<Name>) -> Vec<Name> {
        let own = self.changes.entry(resource).address.without_keys();
        names.retain(|name| *name != own && self.get(name).is_some_and(|members| members.has_unknowns));
        names.sort_unstable();
        names.dedup();
        names
    }
}

fn index_members(changes: Changes) -> HashMap<Name, Members> {
    let mut index: HashMap<Name, Members> = HashMap::default();
    for at in (0..changes.outcomes.len()).filter(|at| changes.action(*at) != Action::NoOp) {
        let entry = changes.entry(at);
        let has_unknowns = marks_any(entry.change.after_unknown);
        for name in names_of(entry) {
            let members = index.entry(name).or_default();
            members.all.push(at);
            members.has_unknowns |= has_unknowns;
            members.by_keys.entry(entry.address.keys()).or_default().push(at);
        }
    }
    index
}
