//! Changes that only take back what was changed outside Terraform: the drift takes a value from x to y, and the plan
//! takes it from y to x.
//!
//! So the stored object is diffed against the planned one. A change is a restore where that diff finds nothing.

use foldhash::HashSet;

use super::since::{LeafTree, leaf_at, leaves};
use crate::diff::{Differ, Place, ResourceDiff, Setting, Warning};
use crate::plan::{Action, ResourceChange};
use crate::policy::Verdict;
use crate::value::{Sides, Value};

#[derive(Default)]
pub(crate) struct Restores {
    /// The object was deleted outside Terraform, and is created again as it was.
    pub is_recreated: bool,
    /// By their addresses in memory.
    places: HashSet<usize>,
}

impl Restores {
    /// `drift` is the entry of `resource_drift` with the same address.
    pub fn find<'v>(differ: &'v Differ<'v>, resource: &ResourceDiff<'v>, drift: &'v ResourceChange<'v>) -> Self {
        let mut found = Self::default();
        if drift.change.actions == ["delete"] {
            let is_as_it_was = |deleted: Sides<Value>| holds_all(&deleted.before, resource.diff.root.after);
            found.is_recreated = resource.action == Action::Create && differ.sides(drift).is_some_and(is_as_it_was);
        } else if !resource.diff.real.is_empty()
            && drift.is_reported()
            && let Some(drifted) = differ.sides(drift)
        {
            let setting = Setting { replace_paths: &[], consequences: &[], ..resource.setting };
            let edits = setting.diff(setting.arena.values.alloc(drifted.before), resource.diff.root.after);
            let mut edited = leaves(&edits.real);
            let unproven = edits.excused.iter().filter(|each| each.excuse.verdict() != Verdict::Noise);
            // A set's members turn unknown whenever one changes, which says nothing of who changed it.
            edited.extend(unproven.filter(|each| each.is_reorder()).map(|each| leaf_at(each.place)));
            // An element that the author adds has no bearing on one that is removed, nor the other way round.
            let without = |is_added| LeafTree::new(edited.iter().filter(|leaf| leaf.adds_element() != Some(is_added)));
            let (for_added, for_removed, for_others) = (without(false), without(true), LeafTree::new(&edited));
            // What comes back after every apply is the server's doing, and nobody's edit.
            let stuck =
                resource.diff.all_real().into_iter().filter(|it| matches!(it.warning, Some(Warning::DidNotStick(_))));
            let stuck: HashSet<_> = stuck.map(|it| std::ptr::from_ref(it.place).addr()).collect();
            for leaf in leaves(&resource.diff.real) {
                let edited = match leaf.adds_element() {
                    Some(true) => &for_added,
                    Some(false) => &for_removed,
                    None => &for_others,
                };
                let place = std::ptr::from_ref(leaf.place).addr();
                if !leaf.place.after.is_unknown() && !edited.overlaps(&leaf.anchors) && !stuck.contains(&place) {
                    found.places.insert(place);
                }
            }
        }
        found
    }

    pub fn is_at(&self, place: &Place) -> bool {
        self.places.contains(&std::ptr::from_ref(place).addr())
    }

    pub fn is_any(&self) -> bool {
        self.is_recreated || !self.places.is_empty()
    }
}

/// Whether `old` has every value that `new` is known to set.
fn holds_all(old: &Value, new: &Value) -> bool {
    if new.is_unknown() || new.is_missing() || (new.is_zero() && old.is_zero()) {
        true
    } else if new.is_object() {
        new.fields().iter().all(|(name, field)| holds_all(old.field(name), field))
    } else if new.is_list() {
        let (old, new) = (old.elements(), new.elements());
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| holds_all(old, new))
    } else {
        old.equals(new)
    }
}
