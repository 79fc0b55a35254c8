//! What a change puts at stake, and which changes a pipeline refuses for it.

use super::resource::Resource;
use crate::path::Path;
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

/// What the rules say of losing a resource.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Stakes {
    pub contents: Contents,
    /// Set if this is a replacement, and that is how the type is updated. Never for what holds data.
    pub routine: Option<Routine>,
    /// The settings that no longer keep its data from being deleted.
    pub unprotected: Box<[Path]>,
    /// The settings whose change deletes data.
    pub deleting: Box<[Path]>,
}

impl Stakes {
    pub fn holds_data(&self) -> bool {
        self.contents == Contents::Data
    }
}

/// Who calls a replacement routine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Routine {
    BuiltIn,
    /// The project's file alone, which a pull request can edit.
    Own,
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
        (!resource.address.is_covered_by(&allowed)).then_some(Denial { resource: at, by })
    };
    resources.iter().enumerate().filter_map(denial).collect()
}
