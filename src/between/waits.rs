//! Which of a plan's pending changes a resource waits on.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::scene::{Name, Scene, names};
use crate::plan::Address;
use crate::plan::references::Source;
use crate::value::{self, Raw, Value, marks_any};

/// Among more instances, only a key can say which is meant.
const MAX_SEARCHED: usize = 16;

/// Looks things up only when first asked, which most plans never do.
pub(super) struct Pending<'p> {
    scene: &'p Scene<'p>,
    /// The reported resources that each name means.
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
    by_key: HashMap<String, Vec<usize>>,
}

/// Pending changes, by name.
#[derive(Default)]
pub(super) struct Waits {
    pub names: Vec<Name>,
    /// They come from the state, which knows of dependencies but not of what flows along them.
    pub is_guess: bool,
}

impl<'p> Pending<'p> {
    pub fn new(scene: &'p Scene<'p>) -> Self {
        Self { scene, members: OnceLock::new(), stored: OnceLock::new(), existing: OnceLock::new() }
    }

    fn get(&self, name: &Name) -> Option<&Members> {
        let index = || {
            let mut members: HashMap<Name, Members> = HashMap::default();
            for at in 0..self.scene.resources.len() {
                let entry = self.scene.entry(at);
                let has_unknowns = marks_any(entry.change.after_unknown);
                for name in names(entry).into_iter().filter(|_| entry.change.actions != ["no-op"]) {
                    let members = members.entry(name).or_default();
                    members.all.push(at);
                    members.has_unknowns |= has_unknowns;
                    members.by_key.entry(entry.address.keys()).or_default().push(at);
                }
            }
            members
        };
        self.members.get_or_init(index).get(name)
    }

    pub fn members(&self, name: &Name) -> &[usize] {
        self.get(name).map_or(&[], |members| &members.all)
    }

    /// The instance of `name` that has this last key, which is empty for none.
    pub fn exactly(&self, name: &Name, key: &str) -> Option<usize> {
        let address = format!("{}{key}", name.as_str());
        let candidates = self.get(name)?.by_key.get(&Address::new(&address).keys())?;
        candidates.iter().copied().find(|at| self.scene.entry(*at).address.as_str() == address)
    }

    /// Whether the plan creates this resource, of which no instance exists yet.
    pub fn is_new(&self, resource: usize) -> bool {
        let existing = || {
            let stored = self.scene.plan.prior_state.iter().flat_map(|state| state.resources());
            let planned = self.scene.plan.resource_changes().iter().filter(|entry| entry.change.actions != ["create"]);
            let addresses = stored.map(|each| &each.address).chain(planned.map(|entry| &entry.address));
            addresses.map(Address::without_keys).collect()
        };
        !self.existing.get_or_init(existing).contains(&self.scene.entry(resource).address.without_keys())
    }

    /// The one instance of `name` that `user` can mean: the only one, or that with the same keys.
    pub fn instance(&self, name: &Name, user: usize, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let members = self.get(name)?;
        let only = |all: &[usize]| {
            let mut wanted = all.iter().copied().filter(|at| is_wanted(*at));
            wanted.next().filter(|_| wanted.next().is_none())
        };
        let same_keys = members.by_key.get(&self.scene.entry(user).address.keys()).and_then(|all| only(all));
        same_keys.or_else(|| (members.all.len() <= MAX_SEARCHED).then(|| only(&members.all))?)
    }

    /// What the unknown value of an expression with these references comes from.
    pub fn behind(&self, resource: usize, references: &[String]) -> Waits {
        let sources = self.scene.configuration.sources(&self.scene.entry(resource).module, references);
        let objects =
            sources.into_iter().filter_map(|source| if let Source::Object(name) = source { Some(name) } else { None });
        let names = self.with_unknowns(resource, objects);
        if names.is_empty() { self.stored(resource) } else { Waits { names, is_guess: false } }
    }

    /// What has unknown values among all that a resource depended on when it was last applied.
    pub fn stored(&self, resource: usize) -> Waits {
        let dependencies = self.dependencies(resource);
        Waits { names: self.with_unknowns(resource, dependencies.into_iter()), is_guess: true }
    }

    pub fn dependencies(&self, resource: usize) -> Vec<Name> {
        let index = || {
            let resources = self.scene.plan.prior_state.iter().flat_map(|state| state.resources());
            resources.map(|each| (each.address.as_str(), each.depends_on)).collect()
        };
        let entry = self.scene.entry(resource);
        let raw = self.stored.get_or_init(index).get(entry.address.as_str()).copied().flatten();
        let list = value::load(raw, None, None);
        let names =
            list.iter().flat_map(Value::elements).filter_map(Value::as_str).map(|name| Address::new(name).owned());
        names.filter(|name| self.get(name).is_some()).collect()
    }

    fn with_unknowns(&self, resource: usize, names: impl Iterator<Item = Name>) -> Vec<Name> {
        let own = self.scene.entry(resource).address.without_keys();
        let mut names: Vec<_> =
            names.filter(|name| *name != own && self.get(name).is_some_and(|it| it.has_unknowns)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
