//! The diff of two lists: pairs their elements, compares each pair, and settles which moves are real.

use std::cell::OnceCell;

use super::fold::{Detail, Fold, Reorder};
use super::paired::{Outcome, Paired};
use super::place::{Folding, Place};
use super::result::Alignment;
use super::tree::{Change, Edit, Elements, Pairing, Warning};
use super::walk::Walk;
use crate::align::{self, Key, Pairs, moves};
use crate::plan::paths::Step;
use crate::policy::{self, OrderRuling, Placement, Verdict};
use crate::value::{ABSENT, Value};

/// `suggest` names the stored order of a list up to this long.
const MAX_STORED_ORDER: usize = 200;

impl Walk<'_> {
    pub(super) fn list(&mut self, place: &Place, before: &[Value], after: &[Value]) -> Option<Change> {
        let key = Key::choose(&place.rules, before, after);
        let holds_objects = before.iter().chain(after).all(Value::is_object);
        let mirrored = policy::mirrored(&self.difference(place)).filter(|_| self.may_fold_whole(place));
        let pairs = match place.original.filter(|_| mirrored.is_some()) {
            // Then what is removed, added or moved here is just what is there, whatever else the elements hold.
            Some(original) => {
                let [old, new] = original.sides.map(Value::elements);
                align::pair(old, new, Key::choose(&place.rules, old, new).as_ref())
            }
            None => with_respellings(align::pair(before, after, key.as_ref()), place, [before, after]),
        };
        let list = Paired {
            is_mirrored: mirrored.is_some(),
            place,
            secrets: self.setting.secrets,
            before,
            after,
            key: key.as_ref(),
            sequence: pairs.iter().collect(),
            holders: OnceCell::new(),
            pairs,
            are_blocks: place.notation.lists_blocks(holds_objects),
        };
        let mut outcomes = self.compare_pairs(&list);

        // The provider compares by index, so a replace path through a displaced element is about its position.
        let is_displaced = |index: u64| list.pairs.of_after.get(index as usize) != Some(&Some(index as usize));
        let forcing = place.forcing.positions(|step| matches!(step, Some(Step::Index(index)) if is_displaced(index)));
        let forcing: Vec<_> = forcing.collect();
        let ruling = match mirrored {
            Some(excuse) => {
                for from in list.pairs.removed() {
                    self.fold(
                        &place.element(Pairing::Removed { from }, [&before[from], &ABSENT], list.key, list.are_blocks),
                        excuse.clone(),
                    );
                }
                OrderRuling::Free { excuse, is_set: true }
            }
            None if place.folding == Folding::Off || !forcing.is_empty() => OrderRuling::Kept(None),
            None => policy::order(&self.difference(place), [before, after], list.sequence.first() == Some(&(0, 0))),
        };
        let mut warning = self.settle_moves(&list, &ruling, &mut outcomes);
        let is_only_reordered = before.len() == after.len() && outcomes.iter().all(|outcome| outcome.change.is_none());
        if !forcing.is_empty() && is_only_reordered {
            warning = Some(Warning::NoiseForcesReplacement { is_reorder: true });
        }

        let items = list.lay_out(outcomes, &ruling)?;
        forcing.iter().for_each(|at| self.is_placed[*at] = true);
        let edit = Edit::Elements(Elements { items, are_blocks: list.are_blocks });
        Some(Change { forces_replacement: !forcing.is_empty(), warning, ..edit.into() })
    }

    fn compare_pairs(&mut self, list: &Paired) -> Vec<Outcome> {
        let Paired { place, before, after, .. } = *list;
        let is_untouched = |j: usize| list.pairs.of_after[j].is_some_and(|i| before[i].is_identical(&after[j]));
        let touched: Vec<_> = (0..after.len()).filter(|j| !is_untouched(*j)).collect();
        let is_set = !touched.is_empty() && place.rules.is_set();
        let mut outcomes: Vec<_> = after.iter().map(|_| Outcome::default()).collect();
        for &j in &touched {
            let Some(i) = list.pairs.of_after[j] else {
                let element = place.element(Pairing::Added { to: j }, [&ABSENT, &after[j]], list.key, list.are_blocks);
                if let Some(excuse) = list.is_mirrored.then(|| policy::repeated(&self.difference(&element))).flatten() {
                    self.fold(&element, excuse);
                    continue;
                }
                let element = Place { original: element.original.filter(|_| list.is_mirrored), ..element };
                let shown = self.added(&element, list.unpaired_at(j, true));
                outcomes[j].change = Some(Change { warning: self.inherited(&element), ..Edit::Add(shown).into() });
                continue;
            };
            let pairing = Pairing::Paired { from: i, to: j, is_reordered: false };
            let mut element = place.element(pairing, [&before[i], &after[j]], list.key, list.are_blocks);
            let others_changed = touched.len() > 1 || before.len() != after.len();
            if !place.notation.is_in_document()
                && (is_set || (others_changed && lost_every_empty_string(&before[i], &after[j])))
            {
                element.placement = element.placement.max(Placement::Rewritten);
            }
            outcomes[j].change = self.compare(&element);
        }
        outcomes
    }

    /// Marks the moves that are real and folds the others.
    fn settle_moves(&mut self, list: &Paired, ruling: &OrderRuling, outcomes: &mut [Outcome]) -> Option<Warning> {
        let moved = moves::fewest(&list.sequence);
        if moved.is_empty() {
            return None;
        }
        moved.iter().for_each(|j| outcomes[*j].moved = true);
        let excuse = match ruling {
            OrderRuling::Free { excuse, .. } | OrderRuling::Unproven(excuse) => excuse,
            OrderRuling::Kept(cause) => {
                moved.iter().for_each(|j| outcomes[*j].is_move_real = true);
                return cause.clone().map(Warning::OrderMatters);
            }
        };
        let key = list.key.filter(|_| !matches!(ruling, OrderRuling::Free { is_set: true, .. }));
        let within_keys =
            key.map(|key| policy::moves_within_keys(key, list.before, &list.sequence)).unwrap_or_default();
        within_keys.iter().for_each(|j| (outcomes[*j].moved, outcomes[*j].is_move_real) = (true, true));

        let in_old_order = list.pairs.of_before.iter().flatten();
        in_old_order.zip(&list.sequence).for_each(|(old, (_, j))| outcomes[*j].is_reordered = old != j);
        let is_set = matches!(ruling, OrderRuling::Free { is_set: true, .. })
            && excuse.verdict() == Verdict::Noise
            && !list.is_mirrored;
        let is_named = list.before.len() <= MAX_STORED_ORDER && (list.key.is_some() || !list.are_blocks);
        let reorder = Reorder {
            count: outcomes.iter().filter(|outcome| outcome.is_reordered).count(),
            are_blocks: list.before.iter().any(Value::is_object),
            is_set,
            key: list
                .key
                .iter()
                .flat_map(|key| &key.fields)
                .map(|field| list.secrets.mask_name(field, list.element_notation().is_block()))
                .collect(),
            stored_order: (0..list.before.len()).filter(|_| is_named).map(|i| list.label_before(i)).collect(),
            new_order: list.sequence.iter().map(|(i, _)| *i as u32).collect(),
        };
        for outcome in outcomes.iter_mut().filter(|_| is_set) {
            outcome.is_reordered = false;
        }
        let path = list.place.path(list.secrets).clone();
        self.findings.diff.folds.push(Fold::new(path, excuse.clone(), Some(Detail::Reorder(reorder))));
        if self.setting.wants_alignments && !list.is_mirrored && !list.place.notation.is_in_document() {
            let (before_path, after_path) = list.place.positions();
            let verdict = if within_keys.is_empty() { excuse.verdict() } else { Verdict::Real };
            self.findings.alignments.push(Alignment { before_path, after_path, pairs: list.sequence.clone(), verdict });
        }
        let cause = "two blocks have the same key, and the last may win";
        (!within_keys.is_empty()).then(|| Warning::OrderMatters(cause.to_owned()))
    }
}

/// Also pairs `"a.example."` with `"a.example"`, so that a rule or a hint can speak of the two.
fn with_respellings(mut pairs: Pairs, place: &Place, [before, after]: [&[Value]; 2]) -> Pairs {
    let applies = |kind: &_| !place.notation.is_in_document() || place.rules.equal(*kind).is_some();
    let has_leftovers = pairs.removed().next().is_some() && pairs.added().next().is_some();
    for kind in policy::SPELLINGS.into_iter().filter(|kind| has_leftovers && applies(kind)) {
        pairs.join_in_order(|i| policy::meaning(kind, &before[i]), |j| policy::meaning(kind, &after[j]));
    }
    pairs
}

/// `{a = "", b = ""} -> {a = null, b = null}` suggests a set that no rule knows: when one member of a set changes,
/// SDKv2 writes the others out again with null for every `""`.
fn lost_every_empty_string(before: &Value, after: &Value) -> bool {
    let empty = || before.fields().iter().filter(|(_, field)| field.as_str() == Some(""));
    empty().next().is_some() && empty().all(|(name, _)| after.field(name).is_null())
}
