//! The order and the names under which the changes of a list are shown.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::label::{label, may_label};
use super::mask::Notation;
use super::mask::{Masked, Shown};
use super::presenter::Presenter;
use super::report::{Element, Elements, Incidental, Item, Label, Position};
use super::telling::Holders;
use crate::diff::{Difference, ListDiff, Lists, Pairing, Place, Step};
use crate::value::{ABSENT, Sides, Value};

pub(super) struct ListPresenter<'l, 'v> {
    presenter: &'l Presenter<'v>,
    place: &'l Place<'v>,
    lists: &'l Lists<'v>,
    pub are_blocks: bool,
    /// Of the elements.
    pub notation: Notation<'v>,
    /// Of the old list and of the new.
    holders: Sides<OnceCell<Holders>>,
}

enum Slot {
    Changed(Box<Element>),
    Unchanged { index: usize, is_reordered: bool },
}

impl<'v> Presenter<'v> {
    pub(super) fn list<'l>(
        &'l self,
        place: &'l Place<'v>,
        lists: &'l Lists<'v>,
        notation: Notation<'v>,
    ) -> ListPresenter<'l, 'v> {
        let are_blocks = notation.lists_blocks(lists.holds_only_objects);
        ListPresenter {
            presenter: self,
            place,
            lists,
            are_blocks,
            notation: notation.element(are_blocks),
            holders: Sides::default(),
        }
    }
}

/// The element at `index` of a side, if it has no partner and holds a mark. A removed and an added element at one index
/// may be one block that pairing missed, so they share their marks.
fn unpaired_at<'v>(side: &'v [Value<'v>], partners: &[Option<usize>], index: usize) -> &'v Value<'v> {
    match side.get(index) {
        Some(element) if partners[index].is_none() && element.holds_sensitive => element,
        _ => &ABSENT,
    }
}

impl<'v> ListPresenter<'_, 'v> {
    /// The element whose marks count for the old one at `from`.
    fn beside_old(&self, from: usize) -> &'v Value<'v> {
        let Lists { after, pairs, .. } = self.lists;
        pairs.of_before[from].map_or_else(|| unpaired_at(after, &pairs.of_after, from), |to| &after[to])
    }

    fn beside_new(&self, to: usize) -> &'v Value<'v> {
        let Lists { before, pairs, .. } = self.lists;
        pairs.of_after[to].map_or_else(|| unpaired_at(before, &pairs.of_before, to), |from| &before[from])
    }

    fn notation_of_old(&self, from: usize) -> Notation<'v> {
        let Lists { before, after, pairs, .. } = self.lists;
        self.notation.at(before, Some(from)).at(after, pairs.of_before[from])
    }

    fn notation_of_new(&self, to: usize) -> Notation<'v> {
        let Lists { before, after, pairs, .. } = self.lists;
        self.notation.at(before, pairs.of_after[to]).at(after, Some(to))
    }

    fn label(&self, sides: (&Value, &Value), index: usize, notation: Notation) -> Label {
        label(&self.presenter.masker, &self.place.rules, sides, self.lists.key.as_ref(), index, notation)
    }

    pub fn label_before(&self, from: usize) -> Label {
        let (Lists { before, pairs, .. }, other_side) = (self.lists, self.beside_old(from));
        match self.label((&before[from], other_side), from, self.notation_of_old(from)) {
            Label::Index(_) if before.len() > 1 && before[from].is_object() => {
                let holders = self.holders.before.get_or_init(|| Holders::of(before));
                self.holding(holders, (&before[from], other_side), from, pairs.of_before[from])
            }
            label => label,
        }
    }

    fn label_after(&self, to: usize) -> Label {
        let (Lists { after, pairs, .. }, other_side) = (self.lists, self.beside_new(to));
        match self.label((&after[to], other_side), to, self.notation_of_new(to)) {
            Label::Index(_) if after.len() > 1 && after[to].is_object() => {
                self.holding(self.holders_after(), (&after[to], other_side), to, pairs.of_after[to])
            }
            Label::Index(_) if let Some(name) = self.name_of_only(&after[to], other_side) => {
                Label::Holding(to, vec![name])
            }
            label => label,
        }
    }

    /// The unchanged name of a list's one element. A block is often the only one that there can be, so only one that
    /// pairs a name with a value needs it.
    fn name_of_only(&self, element: &Value, other_side: &Value) -> Option<(Masked, Shown)> {
        if self.are_blocks && element.field("value").is_missing() {
            return None;
        }
        let is_kept = |name: &&str| {
            element.field(name).as_str().is_some() && element.field(name).is_identical(other_side.field(name))
        };
        let name = ["name", "Name", "key", "Key"]
            .into_iter()
            .filter(|name| may_label(&self.place.rules, element, name))
            .find(is_kept)?;
        let masker = &self.presenter.masker;
        Some((
            masker.mask(name),
            masker.show(element.field(name), &ABSENT, self.notation.field(name).without_documents()),
        ))
    }

    fn holders_after(&self) -> &Holders {
        self.holders.after.get_or_init(|| Holders::of(self.lists.after))
    }

    fn holding(&self, holders: &Holders, sides: (&Value, &Value), index: usize, partner: Option<usize>) -> Label {
        let values = holders.telling(&self.presenter.masker, &self.place.rules, sides, partner != Some(index), false);
        if values.is_empty() { Label::Index(index) } else { Label::Holding(index, values) }
    }

    /// What tells the new element at `to` from the others. Of two that trade places, a reviewer needs more than a name.
    fn telling_after(&self, to: usize, trades_places: bool) -> Vec<(Masked, Shown)> {
        let (sides, has_moved) =
            ((&self.lists.after[to], self.beside_new(to)), self.lists.pairs.of_after[to] != Some(to));
        self.holders_after().telling(&self.presenter.masker, &self.place.rules, sides, has_moved, trades_places)
    }

    /// For an element that moved, or that one was moved in front of.
    fn label_in_move(&self, to: usize, shares_key: bool) -> Label {
        let label = self.label_after(to);
        let is_vague = shares_key || matches!(label, Label::Holding(..));
        let values = if is_vague { self.telling_after(to, true) } else { Vec::new() };
        if values.is_empty() { label } else { Label::Holding(to, values) }
    }

    /// The changed elements in the new order, each removed one where it stood.
    pub fn lay_out(&self, list: &ListDiff<'v>) -> Elements {
        let Lists { before, after, key, pairs, .. } = self.lists;
        // For each new index, the old index of the next element that has not moved.
        let mut next_unmoved = vec![before.len(); after.len() + 1];
        for (to, fate) in list.fates.iter().enumerate().rev() {
            next_unmoved[to] = match pairs.of_after[to] {
                Some(from) if !fate.has_moved => from,
                _ => next_unmoved[to + 1],
            };
        }
        let mut key_counts: HashMap<u64, usize> = HashMap::default();
        for hash in key.iter().flat_map(|key| key.after.iter().flatten()) {
            *key_counts.entry(*hash).or_default() += 1;
        }

        let mut removed = list.removed.iter().peekable();
        let mut slots = Vec::new();
        for (to, fate) in list.fates.iter().enumerate() {
            while let Some(gone) = removed.next_if(|gone| index_of(gone) < next_unmoved[to]) {
                slots.push(Slot::Changed(Box::new(self.removed(gone))));
            }
            if fate.difference.is_some() || fate.is_move_real {
                let shares_key =
                    |to: usize| key.as_ref().and_then(|key| key.after[to]).is_some_and(|hash| key_counts[&hash] > 1);
                slots.push(Slot::Changed(Box::new(self.changed(list, to, shares_key))));
            } else {
                slots.push(Slot::Unchanged { index: to, is_reordered: fate.is_reordered });
            }
        }
        slots.extend(removed.map(|gone| Slot::Changed(Box::new(self.removed(gone)))));
        let excused_removals = pairs.removed().count() - list.removed.len();
        Elements { items: self.with_hidden(slots, list.is_order_free, excused_removals), are_blocks: self.are_blocks }
    }

    fn removed(&self, difference: &Difference<'v>) -> Element {
        let from = index_of(difference);
        Element {
            // It is printed whole, so it needs no telling from the others.
            label: self.label((&self.lists.before[from], self.beside_old(from)), from, self.notation_of_old(from)),
            needs_label: self.lists.before.len() > 1,
            change: Some(self.presenter.change_beside(difference, self.beside_old(from), self.notation_of_old(from))),
            pairing: Incidental(Pairing::Removed { from }),
            moved: None,
            position: None,
            beside_key: Vec::new(),
        }
    }

    fn changed(&self, list: &ListDiff<'v>, to: usize, shares_key: impl Fn(usize) -> bool) -> Element {
        let (Lists { before, after, pairs, .. }, fate) = (self.lists, &list.fates[to]);
        let partner = pairs.of_after[to];
        let mut element = Element {
            label: match partner {
                None => self.label((&after[to], self.beside_new(to)), to, self.notation_of_new(to)),
                Some(_) if fate.is_move_real => self.label_in_move(to, false),
                Some(_) => self.label_after(to),
            },
            needs_label: after.len() > 1,
            change: fate
                .difference
                .as_ref()
                .map(|it| self.presenter.change_beside(it, self.beside_new(to), self.notation_of_new(to))),
            pairing: Incidental(partner.map_or(Pairing::Added { to }, |from| Pairing::Paired { from, to })),
            moved: if fate.is_move_real { partner.map(|from| (from, to)) } else { None },
            position: None,
            beside_key: Vec::new(),
        };

        let position_matters =
            if list.is_order_free { shares_key(to) && !list.is_set } else { after.len() > 1 && !before.is_empty() };
        if fate.is_move_real || (position_matters && (fate.has_moved || partner.is_none())) {
            element.position = Some(match to + 1 {
                next if next == after.len() => Position::Last,
                next if fate.is_move_real => Position::Before(self.label_in_move(next, shares_key(next))),
                next => Position::Before(self.label_after(next)),
            });
        }
        if partner.is_some() && shares_key(to) && matches!(element.label, Label::Key(_)) {
            // The key is not enough, so it goes with what else tells the element from its namesakes.
            element.beside_key = self.telling_after(to, false);
        }
        element
    }

    /// Counts the unchanged elements at the end. Those of an ordered list of scalars are counted where they stand, and
    /// the neighbours of each change are shown.
    fn with_hidden(&self, slots: Vec<Slot>, is_order_free: bool, excused_removals: usize) -> Vec<Item> {
        let is_in_place = !is_order_free && !self.lists.before.iter().chain(self.lists.after).any(Value::is_object);
        let is_change: Vec<_> = slots.iter().map(|slot| matches!(slot, Slot::Changed(_))).collect();
        // What is respelled, or excused in some other way, must not pass for what stood there before.
        let Lists { before, after, pairs, .. } = self.lists;
        let is_untouched = |to: usize| pairs.of_after[to].is_some_and(|from| before[from].is_identical(&after[to]));
        let (mut items, mut count, mut moved) = (Vec::new(), if is_in_place { excused_removals } else { 0 }, 0);
        for (at, slot) in slots.into_iter().enumerate() {
            let is_neighbour =
                is_in_place && is_change[at.saturating_sub(1)..is_change.len().min(at + 2)].contains(&true);
            let item = match slot {
                Slot::Changed(element) => Item::Changed(element),
                Slot::Unchanged { index, .. }
                    if is_neighbour
                        && is_untouched(index)
                        && let Label::Scalar(_, shown) = self.label_after(index) =>
                {
                    Item::Context(shown)
                }
                Slot::Unchanged { is_reordered, .. } => {
                    count += 1;
                    moved += usize::from(is_reordered);
                    continue;
                }
            };
            if is_in_place && count > 0 {
                items.push(Item::Hidden { count, moved });
                (count, moved) = (0, 0);
            }
            items.push(item);
        }
        if count > 0 {
            items.push(Item::Hidden { count, moved });
        }
        items
    }
}

fn index_of(element: &Difference) -> usize {
    if let Step::Element(pairing, _) = element.place.step { pairing.index() } else { 0 }
}
