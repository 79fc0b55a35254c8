//! Finds the patterns that match a name without trying each: for types, and for the names in a path.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::wildcard::{WILDCARDS, Wildcard};

/// Up to this many wildcards are simply tried in turn.
const FEW_WILDCARDS: usize = 64;

/// One `T` for each pattern.
#[derive(Default)]
pub(super) struct NameIndex<T> {
    exact: HashMap<String, T>,
    wildcards: IndexMap<String, (Wildcard, T), RandomState>,
    shortlist: OnceLock<Box<Shortlist>>,
}

impl<T> NameIndex<T> {
    pub fn get_or_add(&mut self, pattern: &str, new: impl FnOnce() -> T) -> &mut T {
        if !pattern.contains(WILDCARDS) {
            return self.exact.entry(pattern.to_owned()).or_insert_with(new);
        }
        self.shortlist.take();
        &mut self.wildcards.entry(pattern.to_owned()).or_insert_with(|| (Wildcard::new(pattern), new())).1
    }

    pub fn for_each_match<'i>(&'i self, name: &str, mut visit: impl FnMut(&'i T)) {
        self.exact.get(name).into_iter().for_each(&mut visit);
        let mut try_one = |(wildcard, item): &'i (Wildcard, T)| {
            if wildcard.matches(name) {
                visit(item);
            }
        };
        if self.wildcards.len() <= FEW_WILDCARDS {
            return self.wildcards.values().for_each(try_one);
        }
        let shortlist = self.shortlist.get_or_init(|| Box::new(Shortlist::new(self.wildcards.keys())));
        shortlist.of(name).for_each(|at| try_one(&self.wildcards[at]));
    }
}

/// A name can match `acme_*_disk7` only if it holds `_disk7`, so each pattern is filed under its rarest piece.
#[derive(Default)]
struct Shortlist {
    /// The positions of the patterns.
    by_piece: HashMap<String, Vec<usize>>,
    piece_lengths: BTreeSet<usize>,
}

impl Shortlist {
    fn new<'p>(patterns: impl Iterator<Item = &'p String> + Clone) -> Self {
        let pieces_of = |pattern: &'p String| pattern.split(WILDCARDS).filter(|piece| !piece.is_empty());
        let mut uses: HashMap<&str, usize> = HashMap::default();
        patterns.clone().flat_map(pieces_of).for_each(|piece| *uses.entry(piece).or_default() += 1);
        let mut shortlist = Self::default();
        for (at, pattern) in patterns.enumerate() {
            // A pattern of wildcards alone gets the empty piece, which every name holds.
            let rarest = pieces_of(pattern).min_by_key(|piece| uses.get(piece)).unwrap_or_default();
            shortlist.by_piece.entry(rarest.to_owned()).or_default().push(at);
            shortlist.piece_lengths.insert(rarest.len());
        }
        shortlist
    }

    fn of(&self, name: &str) -> impl Iterator<Item = usize> {
        let of_length = |&length| (0..=name.len()).filter_map(move |start| name.get(start..start + length));
        let pieces = self.piece_lengths.range(..=name.len()).flat_map(of_length);
        let found: BTreeMap<_, _> = pieces.filter_map(|piece| self.by_piece.get_key_value(piece)).collect();
        found.into_values().flatten().copied()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rules::wildcard::matches;

    proptest! {
        #[test]
        fn it_finds_each_matching_pattern_once(
            patterns in prop::collection::btree_set("[abé*?]{1,5}", 0..200),
            name in "[abé*]{0,6}",
        ) {
            let mut index = NameIndex::default();
            for pattern in &patterns {
                index.get_or_add(pattern, || pattern.as_str());
            }
            let mut found = Vec::new();
            index.for_each_match(&name, |pattern| found.push(*pattern));
            found.sort_unstable();
            let expected: BTreeSet<_> = patterns.iter().filter(|pattern| matches(pattern, &name)).collect();
            prop_assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
