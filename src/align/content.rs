//! Hashes of list elements that ignore what providers change by themselves: inner order, zero values and unknown fields.
//!
//! These hashes only choose partners. They never decide that two values are equal.

use foldhash::HashSet;

use crate::value::{Kind, PathHash, Value, hash_of};

const TOP: PathHash = 0;

pub(super) struct LooseHasher {
    /// The paths that are unknown in any element. They are left out of every hash, since a provider also turns a computed
    /// field unknown in the elements that nobody edited.
    unknown: HashSet<PathHash>,
}

impl LooseHasher {
    pub fn new(after: &[Value]) -> Self {
        let mut unknown = HashSet::default();
        let mut pending: Vec<_> = after.iter().map(|element| (TOP, element)).collect();
        while let Some((path, value)) = pending.pop() {
            if value.is_unknown() && path != TOP {
                unknown.insert(path);
            } else if value.holds_unknown {
                pending.extend(children(path, value));
            }
        }
        Self { unknown }
    }

    pub fn loose_hash(&self, element: &Value) -> u64 {
        self.hash(TOP, element).unwrap_or_default()
    }

    /// The loose hash of a block without some fields. `None` if nothing else is in it.
    pub fn hash_without(&self, block: &Value, left_out: &[impl AsRef<str>]) -> Option<u64> {
        let kept = block.fields().iter().filter(|(name, _)| !left_out.iter().any(|field| field.as_ref() == name));
        kept.filter_map(|(name, field)| self.hash(hash_of((TOP, name)), field)).reduce(u64::wrapping_add)
    }

    /// One hash for each scalar in an element, with its path. Sorted.
    pub fn leaves(&self, element: &Value) -> Vec<u64> {
        let mut leaves = Vec::new();
        let mut pending = vec![(TOP, element)];
        while let Some((path, value)) = pending.pop() {
            if !value.has_children() {
                leaves.extend(self.hash(path, value));
            } else if !self.unknown.contains(&path) {
                pending.extend(children(path, value));
            }
        }
        leaves.sort_unstable();
        leaves
    }

    fn hash(&self, path: PathHash, value: &Value) -> Option<u64> {
        if value.is_zero() || self.unknown.contains(&path) {
            return None;
        }
        let content = match &value.kind {
            Kind::List(_) | Kind::Object(_) => {
                children(path, value).filter_map(|(path, child)| self.hash(path, child)).reduce(u64::wrapping_add)?
            }
            Kind::Number(number) => number.fraction().map_or(value.hash, f64::to_bits),
            Kind::String(text) if path == TOP => hash_of(text.to_lowercase()),
            _ => value.hash,
        };
        Some(hash_of((path, content)))
    }
}

fn children<'v>(path: PathHash, value: &'v Value<'v>) -> impl Iterator<Item = (PathHash, &'v Value<'v>)> {
    let fields = value.fields().iter().map(move |(name, field)| (hash_of((path, name)), field));
    value.elements().iter().map(move |element| (path, element)).chain(fields)
}
