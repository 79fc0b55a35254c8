//! The content of a resource as a set of hashes, to find another that holds the same.

use crate::value::{Value, document, hash_of};

/// One known scalar that is not zero. Its path has no indexes, so order does not count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Leaf {
    pub path: u64,
    pub value: u64,
}

/// Sorted, and each once.
pub(super) fn leaves(value: &Value) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    gather(value, 0, true, &mut leaves);
    leaves.sort_unstable();
    leaves.dedup();
    leaves.shrink_to_fit();
    leaves
}

pub(super) fn holds(leaves: &[Leaf], leaf: &Leaf) -> bool {
    leaves.binary_search(leaf).is_ok()
}

fn gather(value: &Value, path: u64, opens_json: bool, leaves: &mut Vec<Leaf>) {
    // An API may lay a document out anew.
    if let Some(json) = value.as_str().filter(|_| opens_json).and_then(document::json) {
        return gather(&json, path, false, leaves);
    }
    value.elements().iter().for_each(|element| gather(element, path, opens_json, leaves));
    value.fields().iter().for_each(|(name, field)| gather(field, hash_of((path, name)), opens_json, leaves));
    if !(value.is_list() || value.is_object() || value.is_unknown() || value.is_zero()) {
        leaves.push(Leaf { path, value: value.hash });
    }
}
