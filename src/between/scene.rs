//! A plan whose resources are each diffed, and the means to open them again.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::diff::{Diff, Setting, Unknown};
use crate::plan::configuration::Index;
use crate::plan::{Address, Plan, ResourceChange};
use crate::policy::Verdict;
use crate::report::Resource;
use crate::rules::TypeRules;
use crate::secrets::{MaskedAddress, SecretIndex, Secrets};
use crate::value::Value;

/// A resource or a module, with all of its instances.
pub(super) type Name = Address<'static>;

/// Values are dropped once they are diffed, so the few that a relation needs are opened again.
pub(crate) trait Reopen: Sync {
    /// Before and after, with every mark.
    fn sides<'a>(&self, entry: &ResourceChange<'a>) -> Option<[Value<'a>; 2]>;

    fn rules(&self, entry: &ResourceChange) -> Arc<TypeRules>;
    /// Runs `compare` with all that is known of the entry.
    fn diff(&self, entry: &ResourceChange, compare: &dyn Fn(Setting) -> Diff) -> Diff;
}

pub(crate) struct Scene<'s> {
    pub plan: &'s Plan<'s>,
    pub configuration: &'s Index<'s>,
    pub resources: &'s [Resource],
    /// Those of each resource.
    pub unknowns: &'s [Vec<Unknown>],
    pub secrets: &'s SecretIndex<'s>,
    pub reopen: &'s dyn Reopen,
}

impl<'s> Scene<'s> {
    pub(super) fn entry(&self, resource: usize) -> &'s ResourceChange<'s> {
        &self.plan.resource_changes()[self.resources[resource].entry]
    }

    pub(super) fn sides(&self, resource: usize) -> Option<[Value<'s>; 2]> {
        self.reopen.sides(self.entry(resource))
    }

    pub(super) fn real(&self) -> impl Iterator<Item = (usize, &'s Resource)> + use<'s> {
        self.resources.iter().enumerate().filter(|(_, resource)| resource.verdict() == Verdict::Real)
    }

    /// The real changes to managed objects that have nothing else to say, and so can be told as part of a pair.
    pub(super) fn pairable(&self) -> impl Iterator<Item = (usize, &'s Resource)> + use<'s> {
        self.real().filter(|(_, each)| !each.is_data && each.deposed.is_none() && !each.is_moved_or_imported())
    }

    pub(super) fn mask(&self, address: &Address) -> MaskedAddress {
        Secrets::new(self.secrets).mask_address(address)
    }
}

/// The names by which a reference can mean this instance.
pub(super) fn names(entry: &ResourceChange) -> BTreeSet<Name> {
    let instances = entry.module.with_callers().chain([entry.address.owned()]);
    instances.flat_map(|instance| [instance.without_last_key().owned(), instance.without_keys()]).collect()
}
