//! Two lists whose elements are paired, and the order and names under which their changes are shown.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::label::{label, may_label};
use super::place::Place;
use super::tree::{Change, Edit, Element, Incidental, Item, Pairing, Position};
use crate::align::{Key, Pairs};
use crate::path::Label;
use crate::policy::OrderRuling;
use crate::secrets::{Masked, Notation, Secrets, Shown};
use crate::value::{ABSENT, Value, hash_of};

/// Fields printed to tell a block from its siblings.
const MAX_CONTEXT: usize = 3;

pub(super) struct Paired<'s> {
    pub place: &'s Place<'s>,
    pub secrets: &'s Secrets<'s>,
    pub before: &'s [Value<'s>],
    pub after: &'s [Value<'s>],
    pub key: Option<&'s Key>,
    pub pairs: Pairs,
    /// The pairs as (before, after), in the order of after.
    pub sequence: Vec<(usize, usize)>,
    pub are_blocks: bool,
    /// It repeats a list in which what is removed and moved is shown.
    pub is_mirrored: bool,
    /// How many blocks have each field with each value, by hash.
    pub holders: OnceCell<HashMap<u64, usize>>,
}

/// What happened to the element at one after-index.
#[derive(Default)]
pub(super) struct Outcome {
    pub change: Option<Change>,
    /// It is one of the fewest moves.
    pub moved: bool,
    pub is_move_real: bool,
    /// It is not where it was among the elements on both sides.
    pub is_reordered: bool,
}

enum Slot {
    Changed(Box<Element>),
    Unchanged { index: usize, is_reordered: bool },
}

impl Paired<'_> {
    pub fn element_notation(&self) -> Notation<'_> {
        self.place.notation.element(self.are_blocks)
    }

    pub fn label_before(&self, i: usize) -> Label {
        let other_side = self.pairs.of_before[i].map_or_else(|| self.unpaired_at(i, false), |j| &self.after[j]);
        label(self.secrets, &self.place.rules, [&self.before[i], other_side], self.key, i, self.element_notation())
    }

    fn label_after(&self, j: usize) -> Label {
        let other_side = self.pairs.of_after[j].map_or_else(|| self.unpaired_at(j, true), |i| &self.before[i]);
        label(self.secrets, &self.place.rules, [&self.after[j], other_side], self.key, j, self.element_notation())
    }

    /// A removed and an added element at one index may be one block that pairing missed, so they share their marks.
    pub fn unpaired_at(&self, index: usize, from_before: bool) -> &Value<'_> {
        let (side, partners) =
            if from_before { (self.before, &self.pairs.of_before) } else { (self.after, &self.pairs.of_after) };
        side.get(index).filter(|other_side| partners[index].is_none() && other_side.holds_sensitive).unwrap_or(&ABSENT)
    }

    /// The changed elements in the order of after, each removed one where it stood. `None` if there are none.
    pub fn lay_out(&self, outcomes: Vec<Outcome>, ruling: &OrderRuling) -> Option<Vec<Item>> {
        let is_shown = |outcome: &Outcome| outcome.change.is_some() || outcome.is_move_real;
        let mut removed = self.pairs.removed().filter(|_| !self.is_mirrored).peekable();
        if removed.peek().is_none() && !outcomes.iter().any(is_shown) {
            return None;
        }
        // The before-index of the next element that stayed, seen from each after-index.
        let mut next_unmoved = vec![self.before.len(); outcomes.len() + 1];
        for (j, outcome) in outcomes.iter().enumerate().rev() {
            next_unmoved[j] = self.pairs.of_after[j].filter(|_| !outcome.moved).unwrap_or(next_unmoved[j + 1]);
        }
        let mut key_counts: HashMap<u64, usize> = HashMap::default();
        self.key
            .iter()
            .flat_map(|key| key.after.iter().flatten())
            .for_each(|key| *key_counts.entry(*key).or_default() += 1);
        let is_ambiguous = |j: usize| self.key.and_then(|key| key.after[j]).is_some_and(|key| key_counts[&key] > 1);
        let position_matters = |j: usize| match ruling {
            OrderRuling::Free { is_set, .. } => !is_set && is_ambiguous(j),
            _ => self.after.len() > 1 && !self.before.is_empty(),
        };

        let mut slots = Vec::new();
        for (j, outcome) in outcomes.into_iter().enumerate() {
            while let Some(i) = removed.next_if(|i| *i < next_unmoved[j]) {
                slots.push(Slot::Changed(self.removed(i).into()));
            }
            slots.push(if is_shown(&outcome) {
                Slot::Changed(self.changed(j, outcome, position_matters(j), is_ambiguous(j)).into())
            } else {
                Slot::Unchanged { index: j, is_reordered: outcome.is_reordered }
            });
        }
        slots.extend(removed.map(|i| Slot::Changed(self.removed(i).into())));
        Some(self.with_hidden(slots, !matches!(ruling, OrderRuling::Free { .. })))
    }

    fn removed(&self, i: usize) -> Element {
        let shown = self.secrets.show(&self.before[i], self.unpaired_at(i, false), self.element_notation());
        let change = Some(Edit::Remove(shown).into());
        Element {
            label: self.label_before(i),
            needs_label: self.before.len() > 1,
            change,
            pairing: Incidental(Pairing::Removed { from: i }),
            moved: None,
            position: None,
            context: None,
        }
    }

    fn changed(&self, j: usize, mut outcome: Outcome, position_matters: bool, is_ambiguous: bool) -> Element {
        let partner = self.pairs.of_after[j];
        let next = || if j + 1 < self.after.len() { Position::Before(self.label_after(j + 1)) } else { Position::Last };
        let label = self.label_after(j);
        let is_unnamed = self.after.len() > 1 && (is_ambiguous || matches!(label, Label::Index(_)));
        let unnamed = partner.filter(|_| is_unnamed);
        if let (Some(i), Some(Change { edit: Edit::Fields { context, .. }, .. })) = (unnamed, &mut outcome.change) {
            let telling: Vec<_> = self.telling_fields(i, j).filter(|field| !context.contains(field)).collect();
            context.extend(telling);
        }
        // Terraform prints all of an element that moved.
        let moved_only = unnamed.filter(|_| outcome.change.is_none());
        Element {
            context: moved_only.map(|i| self.secrets.show(&self.after[j], &self.before[i], self.element_notation())),
            label,
            needs_label: self.after.len() > 1,
            position: (outcome.is_move_real || (position_matters && (outcome.moved || partner.is_none()))).then(next),
            pairing: Incidental(partner.map_or(Pairing::Added { to: j }, |from| Pairing::Paired {
                from,
                to: j,
                is_reordered: outcome.is_reordered,
            })),
            moved: partner.filter(|_| outcome.is_move_real).map(|i| (i, j)),
            change: outcome.change,
        }
    }

    /// The unchanged fields that best tell an edited block from its siblings.
    fn telling_fields(&self, i: usize, j: usize) -> impl Iterator<Item = (Masked, Shown)> {
        let (before, after) = (&self.before[i], &self.after[j]);
        let holders = self.holders.get_or_init(|| {
            let mut holders: HashMap<u64, usize> = HashMap::default();
            let fields = self.after.iter().flat_map(Value::fields);
            fields.for_each(|(name, field)| *holders.entry(hash_of((name, field.hash))).or_default() += 1);
            holders
        });
        let unchanged = after.fields().iter().filter(|(name, field)| {
            !field.is_zero()
                && !field.holds_sensitive
                && field.is_identical(before.field(name))
                && may_label(&self.place.rules, after, name)
        });
        let mut ranked: Vec<_> =
            unchanged.map(|(name, field)| (holders[&hash_of((name, field.hash))], name, field)).collect();
        ranked.retain(|(count, ..)| *count < self.after.len());
        ranked.sort_by_key(|(count, _, field)| (*count, field.children().count()));
        ranked.truncate(if ranked.first().is_some_and(|(count, ..)| *count == 1) { 1 } else { MAX_CONTEXT });
        ranked
            .into_iter()
            .map(|(_, name, field)| (self.secrets.mask(name), self.secrets.show(field, &ABSENT, Notation::VALUE)))
    }

    /// Counts the unchanged elements: at the end, or, for ordered scalars, where they are and with each change's
    /// neighbours as context.
    fn with_hidden(&self, slots: Vec<Slot>, is_ordered: bool) -> Vec<Item> {
        let is_in_place = is_ordered && !self.before.iter().chain(self.after).any(Value::is_object);
        let is_change: Vec<_> = slots.iter().map(|slot| matches!(slot, Slot::Changed(_))).collect();
        let (mut items, mut count, mut moved) = (Vec::new(), 0, 0);
        for (at, slot) in slots.into_iter().enumerate() {
            let is_neighbour =
                is_in_place && is_change[at.saturating_sub(1)..is_change.len().min(at + 2)].contains(&true);
            let item = match slot {
                Slot::Changed(element) => Item::Changed(element),
                Slot::Unchanged { index, is_reordered } => match is_neighbour.then(|| self.scalar(index)).flatten() {
                    Some(shown) => Item::Context(shown),
                    None => {
                        (count, moved) = (count + 1, moved + usize::from(is_reordered));
                        continue;
                    }
                },
            };
            if is_in_place && count > 0 {
                items.push(Item::Hidden { count: std::mem::take(&mut count), moved: std::mem::take(&mut moved) });
            }
            items.push(item);
        }
        items.extend((count > 0).then_some(Item::Hidden { count, moved }));
        items
    }

    fn scalar(&self, j: usize) -> Option<Shown> {
        if let Label::Scalar(_, shown) = self.label_after(j) { Some(shown) } else { None }
    }
}
