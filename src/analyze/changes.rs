//! What is kept of each resource's diff, for the passes that look at a whole plan.

use std::collections::BTreeSet;

use crate::config::Config;
use crate::diff::{Differ, Difference, ResourceDiff};
use crate::plan::{Action, Address, Plan, ResourceChange};
use crate::policy::Verdict;
use crate::value::{Sides, Value, hash_of};

/// A resource or a module, with all of its instances.
pub(crate) type Name = Address<'static>;

/// The values are dropped once a resource is diffed, and this is left.
pub(crate) struct Outcome {
    /// Its index in the plan's list.
    pub entry: usize,
    pub action: Action,
    pub verdict: Verdict,
    /// The references of each expression that turns unknown.
    pub(super) waiting: Box<[Vec<String>]>,
    /// Those are all of its real differences.
    pub(super) only_waits: bool,
    pub(super) only_turns_unknown: bool,
    /// The same for two resources that have the same real differences.
    pub(super) hash: u64,
}

/// The outcome of each resource of a plan that does anything. A resource is given by its index among these.
#[derive(Clone, Copy)]
pub(crate) struct Changes<'c> {
    pub differ: &'c Differ<'c>,
    pub outcomes: &'c [Outcome],
}

impl Outcome {
    pub fn of(entry: usize, resource: &ResourceDiff) -> Self {
        let diff = &resource.diff;
        let (mut leaves, mut hash) = (0, hash_of(resource.action));
        for difference in &diff.real {
            difference.for_each_leaf(&mut |place| {
                leaves += 1;
                hash = hash_of((hash, place.name(), place.before.hash, place.after.hash));
            });
        }
        Self {
            entry,
            action: resource.action,
            verdict: resource.verdict(),
            waiting: diff.waiting.as_slice().into(),
            only_waits: leaves == diff.waiting.len(),
            only_turns_unknown: diff.real.iter().all(Difference::only_turns_unknown),
            hash,
        }
    }
}

impl<'c> Changes<'c> {
    pub fn plan(self) -> &'c Plan<'c> {
        self.differ.plan
    }

    pub fn config(self) -> &'c Config<'c> {
        self.differ.config
    }

    pub fn entry(self, resource: usize) -> &'c ResourceChange<'c> {
        &self.plan().resource_changes()[self.outcomes[resource].entry]
    }

    pub fn action(self, resource: usize) -> Action {
        self.outcomes[resource].action
    }

    pub fn sides(self, resource: usize) -> Option<Sides<Value<'c>>> {
        self.differ.sides(self.entry(resource))
    }

    pub fn real(self) -> impl Iterator<Item = usize> {
        (0..self.outcomes.len()).filter(move |at| self.outcomes[*at].verdict == Verdict::Real)
    }

    /// Whether it is a real change to a managed object with nothing else to say, and so can be told as part of a pair.
    pub fn is_pairable(self, resource: usize) -> bool {
        let entry = self.entry(resource);
        self.outcomes[resource].verdict == Verdict::Real
            && !entry.is_data()
            && entry.deposed.is_none()
            && !entry.is_moved_or_imported()
    }
}

/// The names by which a reference can mean this instance.
pub(super) fn names_of(entry: &ResourceChange) -> BTreeSet<Name> {
    let instances = entry.module.with_callers().chain([entry.address.owned()]);
    instances.flat_map(|instance| [instance.without_last_key().owned(), instance.without_keys()]).collect()
}
