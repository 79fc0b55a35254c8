//! Terraform matches blocks by index, so a value that the configuration leaves unset stays where it was:
//!
//! ```text
//! before: [{name = "http", target = 80}, {name = "admin", target = 9090}]
//! after:  [{name = "admin", target = 80}]      # "http" was removed, and nothing sets `target`
//! ```
//!
//! Its own text shows no change to `target`, so this warns of it.

use super::difference::Warning;
use super::place::{Pairing, Place};
use super::walk::Walk;
use crate::config::Written;
use crate::policy::{self, Placement};
use crate::rules::Computed;
use crate::value::ABSENT;

impl<'v> Walk<'v> {
    pub(super) fn left_at_index(&self, place: &Place) -> Option<Warning<Vec<&'v str>>> {
        let has_stayed = place.placement == Placement::Displaced && place.after.equals(place.same_index);
        if !has_stayed || place.name().is_none() || place.after.is_empty() {
            return None;
        }
        // A provider that hides the server's default does so by keeping what the index held.
        let is_optional = is_optional_computed(place) || place.rules.defaults().next().is_some();
        let is_certain = match self.written(place) {
            // A dynamic block may have given the same blocks.
            Some(Written::UnsetOrDynamic) if place.after.is_blocks() && is_optional => false,
            Some(Written::UnsetOrDynamic) if place.after.is_blocks() => return None,
            Some(Written::Unset | Written::UnsetOrDynamic) if is_optional || !place.after.is_zero() => true,
            Some(Written::InDynamicBlock) | None if is_optional => false,
            _ => return None,
        };
        Some(Warning::LeftAtIndex { is_certain })
    }

    /// The same for a new block, which takes what the block before it left at its index.
    pub(super) fn inherited(&self, block: &'v Place<'v>) -> Option<Warning<Vec<&'v str>>> {
        let mut found = Vec::new();
        self.find_inherited(block, &[], &mut found);
        if found.is_empty() {
            return None;
        }
        let is_certain = found.iter().all(|(_, is_certain)| *is_certain);
        Some(Warning::Inherited { paths: found.into_iter().map(|(path, _)| path).collect(), is_certain })
    }

    fn find_inherited(&self, block: &'v Place<'v>, prefix: &[&'v str], found: &mut Vec<(Vec<&'v str>, bool)>) {
        for (name, value) in block.after.fields().iter().filter(|(name, _)| !block.same_index.field(name).is_zero()) {
            let (place, path) = (block.field(name, &ABSENT, value), [prefix, &[name]].concat());
            if is_optional_computed(&place)
                && !value.is_all_zero()
                && policy::default_rule(&self.situation(&place), value).is_none()
                && let Some(Warning::LeftAtIndex { is_certain }) = self.left_at_index(&place)
            {
                found.push((path, is_certain));
            } else if matches!(value.elements(), [only] if only.is_object()) {
                let only = self.keep(place).element(Pairing::Added { to: 0 }, None);
                self.find_inherited(self.keep(only), &path, found);
            }
        }
    }
}

fn is_optional_computed(place: &Place) -> bool {
    matches!(place.rules.computed(), Some((Computed::Optional, _)))
}
