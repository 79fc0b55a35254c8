//! Which element of one list is which of the other, and the simple ways to find that out.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use super::moves;
use crate::value::Value;

/// For each element, the index of its partner on the other side.
pub(crate) struct Pairs {
    pub of_before: Vec<Option<usize>>,
    pub of_after: Vec<Option<usize>>,
}

impl Pairs {
    /// Each pair as (before, after), in the order of `after`.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.of_after.iter().enumerate().filter_map(|(j, i)| Some(((*i)?, j)))
    }

    pub fn removed(&self) -> impl Iterator<Item = usize> {
        unpaired(&self.of_before)
    }

    pub fn added(&self) -> impl Iterator<Item = usize> {
        unpaired(&self.of_after)
    }

    pub fn is_settled(&self) -> bool {
        self.removed().next().is_none() || self.added().next().is_none()
    }

    pub(super) fn join(&mut self, i: usize, j: usize) {
        (self.of_before[i], self.of_after[j]) = (Some(j), Some(i));
    }

    /// Pairs leftovers whose class no other leftover has.
    pub(super) fn join_unique<C: Hash + Eq>(
        &mut self,
        of_before: impl Fn(usize) -> Option<C>,
        of_after: impl Fn(usize) -> Option<C>,
    ) {
        let mut before = only_members(self.removed(), of_before);
        for (class, j) in only_members(self.added(), of_after) {
            if let Some((i, j)) = before.remove(&class).flatten().zip(j) {
                self.join(i, j);
            }
        }
    }

    /// Pairs the leftovers of each class, first with first.
    pub fn join_in_order<C: Hash + Eq>(
        &mut self,
        of_before: impl Fn(usize) -> Option<C>,
        of_after: impl Fn(usize) -> Option<C>,
    ) {
        if self.is_settled() {
            return;
        }
        let mut waiting: HashMap<C, VecDeque<usize>> = HashMap::new();
        for (class, i) in self.removed().filter_map(|i| Some((of_before(i)?, i))) {
            waiting.entry(class).or_default().push_back(i);
        }
        for j in self.added().collect::<Vec<_>>() {
            if let Some(i) = of_after(j).and_then(|class| waiting.get_mut(&class)?.pop_front()) {
                self.join(i, j);
            }
        }
    }

    /// For lists that repeat an element, such as `-v a -v b`. Pairing first with first would report moves there.
    pub(super) fn join_common_subsequence(&mut self, before: &[Value], after: &[Value]) {
        let hashes = |side: &[Value]| side.iter().map(|value| value.hash).collect::<Vec<_>>();
        let (before, after) = (hashes(before), hashes(after));
        let repeats = |side: &[u64]| side.iter().collect::<foldhash::HashSet<_>>().len() < side.len();
        if repeats(&before) || repeats(&after) {
            for (i, j) in moves::common_subsequence(&before, &after) {
                self.join(i, j);
            }
        }
    }
}

/// The index that has each class, or `None` if several do.
fn only_members<C: Hash + Eq>(
    indexes: impl Iterator<Item = usize>,
    class_of: impl Fn(usize) -> Option<C>,
) -> HashMap<C, Option<usize>> {
    let mut members = HashMap::new();
    for (class, index) in indexes.filter_map(|index| Some((class_of(index)?, index))) {
        members.entry(class).and_modify(|only| *only = None).or_insert(Some(index));
    }
    members
}

fn unpaired(partners: &[Option<usize>]) -> impl Iterator<Item = usize> {
    partners.iter().enumerate().filter(|(_, partner)| partner.is_none()).map(|(at, _)| at)
}
