//! The fewest moves that turn one order into another, and the items that two sequences have in the same order.

use foldhash::HashSet;
use similar::{Algorithm, DiffOp, capture_diff};

/// Two sequences with up to this many items together are searched whole, however much they differ.
const MAX_SHORT: usize = 4_096;
/// The items of both sides in one piece of a scrambled sequence.
const PIECE: usize = 64;
/// So many items in a row are seldom the same by chance.
const RUN: usize = 16;

/// The after-indexes of the pairs that moved: all but a longest run that kept its order. O(n log n).
///
/// `pairs` holds (before, after) in the order of after. A shift moves nothing.
pub(crate) fn fewest(pairs: &[(usize, usize)]) -> Vec<usize> {
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (at, (before, _)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|end| pairs[*end].0 < *before);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let mut stayed = vec![false; pairs.len()];
    for at in std::iter::successors(ends.last().copied(), |at| previous[*at]) {
        stayed[at] = true;
    }
    pairs.iter().zip(stayed).filter(|(_, stayed)| !stayed).map(|((_, after), _)| *after).collect()
}

/// The indexes of equal items that are in the same order on both sides. On hard input it finds fewer than there are.
///
/// Myers' search takes hundreds of steps for each item of a long, scrambled sequence, and no diff of one is readable.
/// So that is searched piece by piece.
pub(crate) fn common_subsequence(before: &[u64], after: &[u64]) -> Vec<(usize, usize)> {
    let length = before.len() + after.len();
    let pieces = if length > MAX_SHORT && is_scrambled(before, after) { length / PIECE } else { 1 };
    let mut found = Vec::new();
    for piece in 0..pieces {
        let range = |side: &[u64]| side.len() * piece / pieces..side.len() * (piece + 1) / pieces;
        for operation in capture_diff(Algorithm::Myers, before, range(before), after, range(after)) {
            if let DiffOp::Equal { old_index, new_index, len } = operation {
                found.extend((old_index..).zip(new_index..).take(len));
            }
        }
    }
    found
}

/// Whether less than a tenth of the runs in `after` are in `before` too. Items that only one side has are left out.
fn is_scrambled(before: &[u64], after: &[u64]) -> bool {
    let shared = |side: &[u64], other: &[u64]| -> Vec<u64> {
        let other: HashSet<_> = other.iter().collect();
        side.iter().copied().filter(|item| other.contains(item)).collect()
    };
    let (before, after) = (shared(before, after), shared(after, before));
    let runs: HashSet<_> = after.chunks_exact(RUN).collect();
    let kept: HashSet<_> = before.windows(RUN).filter(|run| runs.contains(run)).collect();
    10 * kept.len() < runs.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn one_element_jumps_and_the_others_stay() {
        assert_eq!(super::fewest(&[(3, 0), (0, 1), (1, 2), (2, 3)]), [0]);
        assert_eq!(super::fewest(&[(1, 0), (2, 1), (3, 2), (0, 3)]), [3]);
        assert_eq!(super::fewest(&[(0, 1), (1, 2), (5, 3)]), [0; 0]);
    }

    #[test]
    fn only_a_scrambled_sequence_is_cut_into_pieces() {
        let random = |seed: u8| (0..5_000).map(|at| crate::value::hash_of((seed, at)) % 4).collect::<Vec<_>>();
        let (before, other) = (random(1), random(2));
        let shifted = [&other[..300], &before[..4_990]].concat();
        assert!(super::common_subsequence(&before, &shifted).len() >= 4_990);
        let pairs = super::common_subsequence(&before, &other);
        assert!(pairs.len() > 2_500 && pairs.iter().all(|(i, j)| before[*i] == other[*j]));
        assert!(pairs.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1));
    }
}
