//! Pairs edited blocks with the most similar ones.
//!
//! `[{port = 22, to = "a"}, {port = 80, to = "b"}] -> [{port = 80, to = "c"}]` is one removal and one edit, as the
//! blocks for port 80 share half of their scalars.
//!
//! In a short list every block meets every other. In a long one it meets only those with which it shares a rare
//! scalar and those near its own position, so the cost stays linear.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;

use foldhash::HashMap;
use ordered_float::OrderedFloat;

use super::content::LooseHasher;
use super::pairs::Pairs;
use crate::value::Value;

/// Pairs of blocks that may all be compared.
const MAX_EXHAUSTIVE: usize = 128 * 128;
/// A scalar that more blocks hold suggests no partner.
const MAX_RARE: usize = 8;
/// The share of their scalars that two blocks must have in common.
const MIN_SIMILARITY: f64 = 0.5;
/// Fields tried as the one that differs.
const MAX_FIELDS: usize = 64;

pub(super) fn join(
    pairs: &mut Pairs,
    before: &[Value],
    after: &[Value],
    hasher: &LooseHasher,
    may_pair: impl Fn(usize, usize) -> bool,
) {
    if pairs.removed().count().saturating_mul(pairs.added().count()) > MAX_EXHAUSTIVE {
        let names = pairs.removed().flat_map(|i| before[i].fields()).map(|(name, _)| name);
        for name in names.collect::<BTreeSet<_>>().into_iter().take(MAX_FIELDS) {
            let rest = |block| hasher.hash_without(block, std::slice::from_ref(name));
            pairs.join_unique(|i| rest(&before[i]), |j| rest(&after[j]));
        }
    }
    if pairs.is_settled() {
        return;
    }
    let removed = pairs.removed().filter(|i| before[*i].is_object());
    let removed: Vec<_> = removed.map(|i| (i, hasher.leaves(&before[i]))).collect();
    let added: Vec<_> =
        pairs.added().filter(|j| after[*j].is_object()).map(|j| (j, hasher.leaves(&after[j]))).collect();
    let is_long = removed.len().saturating_mul(added.len()) > MAX_EXHAUSTIVE;
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
    for (position, (_, leaves)) in added.iter().enumerate() {
        for leaf in leaves {
            holders.entry(*leaf).or_default().push(position);
        }
    }

    let mut candidates = Vec::new();
    for (position, (i, old)) in removed.iter().enumerate() {
        let mut met: Vec<_> = if is_long { position.saturating_sub(1)..position + 2 } else { 0..added.len() }.collect();
        if is_long {
            let rare = old.iter().filter_map(|leaf| holders.get(leaf)).filter(|holders| holders.len() <= MAX_RARE);
            met.extend(rare.flatten().take(MAX_FIELDS));
            met.sort_unstable();
            met.dedup();
        }
        for (j, new) in met.into_iter().filter_map(|position| added.get(position)).filter(|(j, _)| may_pair(*i, *j)) {
            let similarity = 2.0 * count_shared(old, new) as f64 / (old.len() + new.len()).max(1) as f64;
            if similarity >= MIN_SIMILARITY {
                candidates.push((Reverse(OrderedFloat(similarity)), i.abs_diff(*j), *i, *j));
            }
        }
    }
    candidates.sort_unstable();
    for (_, _, i, j) in candidates {
        if pairs.of_before[i].is_none() && pairs.of_after[j].is_none() {
            pairs.join(i, j);
        }
    }
}

fn count_shared(a: &[u64], b: &[u64]) -> usize {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
        match x.cmp(y) {
            Ordering::Less => i += 1,
            Ordering::Greater => j += 1,
            Ordering::Equal => (i, j, shared) = (i + 1, j + 1, shared + 1),
        }
    }
    shared
}
