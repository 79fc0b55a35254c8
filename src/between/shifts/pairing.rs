//! Which instance's old settings are which instance's new ones. Linear in the size of their values.

use foldhash::{HashMap, HashSet};

use crate::between::leaves::{Leaf, holds};
use crate::value::hash_of;

/// The leaves of one instance, on each side that it has.
pub(super) type Sides = [Option<Vec<Leaf>>; 2];

/// Outweighs any number of single values.
const ALL_AGREES: usize = usize::MAX / 2;

/// Pairs of different instances, as (before, after). Each value that one instance alone loses and one alone gains is a
/// vote, and a pair must have more of them than any rival on either side.
pub(super) fn pair(instances: &[Sides]) -> Vec<(usize, usize)> {
    // What an update keeps at its index, such as an id, says nothing of where its settings go.
    let differing = |sides: &'_ Sides, side: usize| -> Vec<Leaf> {
        let other = sides[1 - side].as_deref().unwrap_or_default();
        sides[side].iter().flatten().filter(|leaf| !holds(other, leaf)).copied().collect()
    };
    let updated = instances.iter().filter(|sides| sides[0].is_some());
    let varying: HashSet<u64> = updated.flat_map(|sides| differing(sides, 1)).map(|leaf| leaf.path).collect();
    let settings =
        |at: usize, side: usize| instances[at][side].iter().flatten().filter(|leaf| varying.contains(&leaf.path));

    let mut holders: HashMap<(u64, usize), [(usize, usize); 2]> = HashMap::default();
    for (at, side) in (0..instances.len()).flat_map(|at| [(at, 0), (at, 1)]) {
        let all = instances[at][side].as_ref().map(|_| (hash_of(settings(at, side).collect::<Vec<_>>()), ALL_AGREES));
        let single = differing(&instances[at], side).into_iter().filter(|leaf| varying.contains(&leaf.path));
        for ballot in single.map(|leaf| (hash_of(leaf), 1)).chain(all) {
            let (count, last) = &mut holders.entry(ballot).or_default()[side];
            (*count, *last) = (*count + 1, at);
        }
    }
    let mut votes: HashMap<(usize, usize), usize> = HashMap::default();
    for ((_, weight), holders) in holders {
        if let [(1, from), (1, to)] = holders {
            let votes = votes.entry((from, to)).or_default();
            *votes = votes.saturating_add(weight);
        }
    }

    // For each side of each instance, the most votes and how many pairs have them.
    let mut best = vec![[(0, 0); 2]; instances.len()];
    for (&(from, to), &count) in &votes {
        for (at, side) in [(from, 0), (to, 1)] {
            let (most, ties) = best[at][side];
            best[at][side] = if count > most { (count, 1) } else { (most, ties + usize::from(count == most)) };
        }
    }
    let is_mostly_kept = |from: usize, to: usize| {
        let old = instances[from][0].as_deref().unwrap_or_default();
        2 * settings(to, 1).filter(|leaf| holds(old, leaf)).count() >= settings(to, 1).count()
    };
    let wins = |&((from, to), count): &((usize, usize), usize)| {
        from != to && best[from][0] == (count, 1) && best[to][1] == (count, 1) && is_mostly_kept(from, to)
    };
    let mut pairs: Vec<_> = votes.into_iter().filter(wins).map(|(pair, _)| pair).collect();
    pairs.sort_unstable_by_key(|(_, to)| *to);
    pairs
}

/// How far the settings move, if all move equally far.
pub(super) fn offset(pairs: &[(usize, usize)]) -> Option<isize> {
    let offset = |(from, to): &(usize, usize)| to.cast_signed() - from.cast_signed();
    let first = offset(pairs.first()?);
    pairs.iter().all(|pair| offset(pair) == first).then_some(first)
}

/// Carries an even shift on to the instances that are created or destroyed at its end. A created instance has its
/// values as the configuration spells them, and a destroyed one as the server does, so they may find no partner alone.
pub(super) fn extend_to_the_end(pairs: &mut Vec<(usize, usize)>, instances: &[Sides]) {
    if pairs.len() < 2 || offset(pairs).is_none() {
        return;
    }
    while let Some(&(from, to)) = pairs.last() {
        match (instances.get(from + 1), instances.get(to + 1)) {
            (Some([Some(_), _]), Some([None, Some(_)])) | (Some([Some(_), None]), Some([_, Some(_)])) => {
                pairs.push((from + 1, to + 1));
            }
            _ => break,
        }
    }
}
