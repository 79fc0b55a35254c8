//! The content of a resource as a set of hashes, to find another that holds the same.

use crate::value::{Value, document, hash_of};

/// One known scalar that is not zero. Its path has no indexes, so order does not count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct HashedLeaf {
    pub path: u64,
    pub value: u64,
}

/// Sorted, and each once.
pub(super) fn leaves(value: &Value) -> Vec<HashedLeaf> {
    leaves_at(value, 0)
}

/// The same for a value that stands at `path`.
pub(super) fn leaves_at(value: &Value, path: u64) -> Vec<HashedLeaf> {
    let mut leaves = Vec::new();
    gather(value, path, true, &mut |leaf, _| leaves.push(leaf));
    leaves.sort_unstable();
    leaves.dedup();
    leaves.shrink_to_fit();
    leaves
}

/// The leaves that are strings, of a value that stands at `path`. One of a few choices, as `ENCRYPT_DECRYPT` looks to
/// be, is left out.
pub(super) fn texts(value: &Value, path: u64) -> Vec<HashedLeaf> {
    let is_choice =
        |text: &str| text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    let mut texts = Vec::new();
    gather(value, path, true, &mut |leaf, scalar| {
        if scalar.as_str().is_some_and(|text| !is_choice(text)) {
            texts.push(leaf);
        }
    });
    texts
}

pub(super) fn holds(leaves: &[HashedLeaf], leaf: &HashedLeaf) -> bool {
    leaves.binary_search(leaf).is_ok()
}

fn gather(value: &Value, path: u64, opens_json: bool, leaves: &mut dyn FnMut(HashedLeaf, &Value)) {
    // An API may lay a document out anew.
    if opens_json && let Some(json) = value.as_str().and_then(document::json) {
        return gather(&json, path, false, leaves);
    }
    for element in value.elements() {
        gather(element, path, opens_json, leaves);
    }
    for (name, field) in value.fields() {
        gather(field, hash_of((path, name)), opens_json, leaves);
    }

    if !(value.is_list() || value.is_object() || value.is_unknown() || value.is_zero()) {
        leaves(HashedLeaf { path, value: value.hash }, value);
    }
}
