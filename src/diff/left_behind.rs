//! Terraform matches blocks by index, so a value that the configuration leaves unset stays where it was:
//!
//! ```text
//! before: [{name = "http", target = 80}, {name = "admin", target = 9090}]
//! after:  [{name = "admin", target = 80}]      # "http" was removed, and nothing sets `target`
//! ```
//!
//! Its own text shows no change to `target`, so this warns of it.

use super::place::{Place, Step};
use super::tree::{Pairing, Warning};
use super::walk::Walk;
use crate::path::Path;
use crate::policy::{self, Placement, Written};
use crate::rules::Computed;
use crate::value::ABSENT;

impl Walk<'_> {
    pub(super) fn left_at_index(&self, place: &Place) -> Option<Warning> {
        let is_field = matches!(place.step, Step::Field(_));
        if place.placement != Placement::Displaced
            || !is_field
            || place.after.is_empty()
            || !place.after.equals(place.same_index)
        {
            return None;
        }
        // A provider that hides the server's default does so by keeping what the index held.
        let is_optional =
            matches!(place.rules.computed(), Some((Computed::Optional, _))) || place.rules.defaults().next().is_some();
        match self.written(place) {
            // A dynamic block may have given the same blocks.
            Some(Written::UnsetOrDynamic) if place.after.is_blocks() => {
                is_optional.then_some(Warning::LeftAtIndex { is_certain: false })
            }
            Some(Written::Unset | Written::UnsetOrDynamic) if is_optional || !place.after.is_zero() => {
                Some(Warning::LeftAtIndex { is_certain: true })
            }
            Some(Written::InDynamicBlock) | None if is_optional => Some(Warning::LeftAtIndex { is_certain: false }),
            _ => None,
        }
    }

    /// The same for a new block, which takes what the block before it left at its index.
    pub(super) fn inherited(&self, block: &Place) -> Option<Warning> {
        let mut found = Vec::new();
        self.find_inherited(block, &Path::default(), &mut found);
        let is_certain = found.iter().all(|(_, is_certain)| *is_certain);
        (!found.is_empty())
            .then(|| Warning::Inherited { paths: found.into_iter().map(|(path, _)| path).collect(), is_certain })
    }

    fn find_inherited(&self, block: &Place, prefix: &Path, found: &mut Vec<(Path, bool)>) {
        for (name, value) in block.after.fields().iter().filter(|(name, _)| !block.same_index.field(name).is_zero()) {
            let place = block.field(name, &ABSENT, value);
            let path = prefix.field(self.setting.secrets.mask_name(name, block.notation.is_block()));
            let is_suspect = matches!(place.rules.computed(), Some((Computed::Optional, _)))
                && policy::default_rule(&self.difference(&place), value).is_none()
                && !value.is_all_zero();
            if let Some(Warning::LeftAtIndex { is_certain }) = is_suspect.then(|| self.left_at_index(&place)).flatten()
            {
                found.push((path, is_certain));
            } else if let [only] = value.elements()
                && only.is_object()
            {
                self.find_inherited(
                    &place.element(Pairing::Added { to: 0 }, [&ABSENT, only], None, true),
                    &path,
                    found,
                );
            }
        }
    }
}
