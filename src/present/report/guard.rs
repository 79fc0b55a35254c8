//! Which changes a pipeline refuses.

use super::resource::Resource;
use crate::analyze::Routine;
use crate::rules::{AddressIndex, Contents};

/// A kind of change that a pipeline can refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Deny {
    /// Destroying or replacing anything, but for a replacement that a built-in rule calls routine.
    Destroy,
    /// Destroying or replacing anything that is not known to hold no data, turning its deletion protection off, or
    /// changing a setting so that data is deleted.
    DataLoss,
}

/// A resource that is refused.
#[derive(Debug)]
pub(crate) struct Denial {
    pub resource: usize,
    pub by: Deny,
}

impl Deny {
    fn covers(self, resource: &Resource) -> bool {
        let stakes = &resource.stakes;
        match self {
            Self::Destroy => resource.is_destroyed() && stakes.routine != Some(Routine::BuiltIn),
            Self::DataLoss => {
                (resource.is_destroyed() && stakes.contents != Contents::Nothing)
                    || !stakes.unprotected.is_empty()
                    || !stakes.deleting.is_empty()
            }
        }
    }
}

/// For when some rules are missing: any of them may say that a resource holds data.
pub(super) fn doubt_contents(resources: &mut [Resource]) {
    for resource in resources {
        if resource.stakes.contents == Contents::Nothing {
            resource.stakes.contents = Contents::Unknown;
        }
    }
}

pub(super) fn denials(resources: &[Resource], denied: &[Deny], allowed: &[String]) -> Vec<Denial> {
    let allowed = AddressIndex::of(allowed);
    let denial = |(at, resource): (usize, &Resource)| {
        let by = [Deny::DataLoss, Deny::Destroy].into_iter().find(|by| denied.contains(by) && by.covers(resource))?;
        // A branch chooses the new address of what it moves.
        if resource.moved_from.as_deref().unwrap_or(&resource.address).is_covered_by(&allowed) {
            None
        } else {
            Some(Denial { resource: at, by })
        }
    };
    resources.iter().enumerate().filter_map(denial).collect()
}
