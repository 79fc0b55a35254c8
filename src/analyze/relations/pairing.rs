//! Which instance's old settings are which instance's new ones. Linear in the size of their values.

use foldhash::{HashMap, HashSet};

use super::leaves::{HashedLeaf, holds};
use crate::value::{Sides, hash_of};

/// The leaves of one instance, on each side that it has.
pub(super) type InstanceLeaves = Sides<Option<Vec<HashedLeaf>>>;

/// The weight of agreeing in all settings, which outweighs any number of single values.
const ALL_AGREES: usize = usize::MAX / 2;

/// The instances that have one value on one side.
#[derive(Clone, Copy, Default)]
struct Holders {
    count: usize,
    last: usize,
}

/// The most votes that any pair with this side of an instance has, and how many pairs have that many.
#[derive(Clone, Copy, Default, PartialEq)]
struct Best {
    votes: usize,
    ties: usize,
}

/// Pairs of different instances, by their positions. Each value that one instance alone loses and one alone gains is a
/// vote, and a pair must have more of them than any rival on either side.
pub(super) fn pair(instances: &[InstanceLeaves]) -> Vec<Sides<usize>> {
    // What an update keeps at its index, such as an id, says nothing of where its settings go.
    let existing = instances.iter().filter(|each| each.before.is_some());
    let varying: HashSet<u64> =
        existing.flat_map(|each| only_in(&each.after, &each.before)).map(|leaf| leaf.path).collect();
    let settings = |side: &Option<Vec<HashedLeaf>>| -> Vec<HashedLeaf> {
        side.iter().flatten().filter(|leaf| varying.contains(&leaf.path)).copied().collect()
    };
    let ballots = |side: &Option<Vec<HashedLeaf>>, other: &Option<Vec<HashedLeaf>>| -> Vec<(u64, usize)> {
        let single = only_in(side, other).filter(|leaf| varying.contains(&leaf.path)).map(|leaf| (hash_of(leaf), 1));
        single.chain(side.as_ref().map(|_| (hash_of(settings(side)), ALL_AGREES))).collect()
    };

    let mut holders: HashMap<(u64, usize), Sides<Holders>> = HashMap::default();
    for (at, Sides { before, after }) in instances.iter().enumerate() {
        for ballot in ballots(before, after) {
            holders.entry(ballot).or_default().before.add(at);
        }
        for ballot in ballots(after, before) {
            holders.entry(ballot).or_default().after.add(at);
        }
    }
    let mut votes: HashMap<Sides<usize>, usize> = HashMap::default();
    for ((_, weight), Sides { before, after }) in holders {
        if before.count == 1 && after.count == 1 {
            let votes = votes.entry(Sides { before: before.last, after: after.last }).or_default();
            *votes = votes.saturating_add(weight);
        }
    }
    let mut best = vec![Sides::<Best>::default(); instances.len()];
    for (pair, count) in &votes {
        best[pair.before].before.add(*count);
        best[pair.after].after.add(*count);
    }

    let mut pairs = Vec::new();
    for (pair, votes) in votes {
        let alone = Best { votes, ties: 1 };
        if pair.before == pair.after || best[pair.before].before != alone || best[pair.after].after != alone {
            continue;
        }
        let (old, new) =
            (instances[pair.before].before.as_deref().unwrap_or_default(), settings(&instances[pair.after].after));
        if 2 * new.iter().filter(|leaf| holds(old, leaf)).count() >= new.len() {
            pairs.push(pair);
        }
    }
    pairs.sort_unstable_by_key(|pair| pair.after);
    extend_to_the_end(&mut pairs, instances);
    pairs
}

fn only_in<'l>(
    side: &'l Option<Vec<HashedLeaf>>,
    other: &'l Option<Vec<HashedLeaf>>,
) -> impl Iterator<Item = &'l HashedLeaf> {
    side.iter().flatten().filter(|leaf| !holds(other.as_deref().unwrap_or_default(), leaf))
}

/// Carries an even shift on to the instances that are created or destroyed at its end. A created instance has its
/// values as the configuration spells them, and a destroyed one as the server does, so they may find no partner alone.
fn extend_to_the_end(pairs: &mut Vec<Sides<usize>>, instances: &[InstanceLeaves]) {
    let offsets: HashSet<_> = pairs.iter().map(|pair| pair.after.wrapping_sub(pair.before)).collect();
    if pairs.len() < 2 || offsets.len() > 1 {
        return;
    }
    while let Some(next) = pairs.last().map(|last| Sides { before: last.before + 1, after: last.after + 1 })
        && let (Some(from), Some(to)) = (instances.get(next.before), instances.get(next.after))
        && from.before.is_some()
        && to.after.is_some()
        && (from.after.is_none() || to.before.is_none())
    {
        pairs.push(next);
    }
}

impl Holders {
    fn add(&mut self, instance: usize) {
        self.count += 1;
        self.last = instance;
    }
}

impl Best {
    fn add(&mut self, votes: usize) {
        if votes > self.votes {
            *self = Self { votes, ties: 1 };
        } else if votes == self.votes {
            self.ties += 1;
        }
    }
}
