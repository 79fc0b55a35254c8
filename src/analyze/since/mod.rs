//! What differs from last time. The earlier plan is a ceiling: the later may do less, and know what was unknown, but
//! do nothing else.
//!
//! ```text
//! earlier                          later
//! size 1 -> 2, tasks reordered     size 1 -> 2                 the same
//! size 1 -> 2, tag added           size 1 -> 2                 reduced
//! arn -> (known after apply)       arn -> "arn:..."            the same
//! size 1 -> 2                      size 5 -> 2                 altered
//! password -> one secret           password -> another         altered
//! ```
//!
//! `--since` and Atlantis have both plans, and compare their values. A comment has only digests of the earlier one.
//! All of them go through [`pair`], and say a [`Standing`].

mod leaves;
mod resource;
mod settle;
mod source;
mod values;
mod written;

use std::hash::Hash;

use foldhash::HashMap;
pub(super) use leaves::{LeafTree, leaf_at, leaves};
pub(crate) use resource::{Location, compare_resources};
pub(crate) use values::{compare_invocations, compare_outputs};
pub(crate) use written::Comparer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    New,
    /// It does something that it did not.
    Altered,
    /// It does only a part of what it did.
    Reduced,
    Gone,
}

/// How a change that both plans make compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    Same,
    Reduced,
    /// Nothing differs that the plans show, but an edit to an expression would not show.
    Doubted,
    /// All that it does more is likely noise, of a kind that can be trusted.
    LikelyNoise,
    Altered,
}

/// The changes of two reports, side by side.
pub(crate) struct Paired<T> {
    /// Each later one, after the earlier one that has its key.
    pub pairs: Vec<(Option<T>, T)>,
    pub gone: Vec<T>,
}

/// Several things with one key are paired in order.
pub(crate) fn pair<T, K: Hash + Eq>(earlier: Vec<T>, later: Vec<T>, key: impl Fn(&T) -> K) -> Paired<T> {
    let mut by_key: HashMap<K, Vec<usize>> = HashMap::default();
    for (at, each) in earlier.iter().enumerate().rev() {
        by_key.entry(key(each)).or_default().push(at);
    }
    let mut earlier: Vec<_> = earlier.into_iter().map(Some).collect();
    let mut pairs = Vec::new();
    for each in later {
        let partner = by_key.get_mut(&key(&each)).and_then(Vec::pop);
        pairs.push((partner.and_then(|at| earlier[at].take()), each));
    }
    Paired { pairs, gone: earlier.into_iter().flatten().collect() }
}
