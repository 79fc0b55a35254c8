//! The diff of two lists: pairs their elements, compares each pair, and settles which moves are real.

use super::difference::{Detail, Difference, Excused, Fate, ListDiff, Nature, Warning};
use super::pairing::{Sameness, pair};
use super::place::{Folding, Lists, Pairing, Place};
use super::walk::Walk;
use crate::align::moves;
use crate::plan::paths::ListedStep;
use crate::policy::{self, Excuse, OrderRuling, Placement, Verdict};
use crate::value::{Sides, Value};

impl<'v> Walk<'v> {
    pub(super) fn list(
        &mut self,
        place: &'v Place<'v>,
        before: &'v [Value<'v>],
        after: &'v [Value<'v>],
    ) -> Option<Difference<'v>> {
        let mut mirrored = policy::mirrored(&self.situation(place));
        if mirrored.is_some() && !self.may_fold_whole(place) {
            mirrored = None;
        }
        let sameness = match (self.setting.pairs_blindly, self.setting.rules.respells) {
            (true, _) => Sameness::Blind,
            (false, true) => Sameness::Ruled,
            (false, false) => Sameness::Exact,
        };
        let lists =
            &*self.setting.arena.lists.alloc(pair(place, Sides { before, after }, mirrored.is_some(), sameness));
        let mut fates = self.compare_pairs(place, lists);
        let removed = self.removed(place, lists, mirrored.as_ref());

        // The provider compares by index, so a replace path through a displaced element is about its position.
        let is_displaced = |index: u64| lists.pairs.of_after.get(index as usize) != Some(&Some(index as usize));
        let forcing =
            place.forcing.positions(|step| matches!(step, Some(ListedStep::Index(index)) if is_displaced(index)));
        let forcing: Vec<_> = forcing.collect();
        let ruling = match mirrored {
            Some(excuse) => OrderRuling::Free { excuse, is_set: true },
            None if place.folding == Folding::Off || !forcing.is_empty() => OrderRuling::Kept(None),
            None => {
                let (situation, first_stays) = (self.situation(place), lists.sequence.first() == Some(&(0, 0)));
                policy::order(&situation, before, after, first_stays).or_learned(&situation, after, lists.key.as_ref())
            }
        };
        let mut warning = self.settle_moves(place, lists, &ruling, &mut fates);

        let has_edits = fates.iter().any(|fate| fate.difference.is_some());
        if !has_edits && removed.is_empty() && !fates.iter().any(|fate| fate.is_move_real) {
            return None;
        }
        if !forcing.is_empty() && !has_edits && before.len() == after.len() {
            warning = Some(Warning::NoiseForcesReplacement { is_reorder: true });
        }
        for at in &forcing {
            self.is_placed[*at] = true;
        }
        let is_order_free = matches!(ruling, OrderRuling::Free { .. });
        let list = ListDiff { lists, fates, removed, is_order_free, is_set: is_set(&ruling) };
        let difference = Difference::new(place, Nature::Elements(Box::new(list)));
        Some(Difference { forces_replacement: !forcing.is_empty(), warning, ..difference })
    }

    fn compare_pairs(&mut self, place: &'v Place<'v>, lists: &'v Lists<'v>) -> Vec<Fate<'v>> {
        let Lists { before, after, ref pairs, .. } = *lists;
        let is_untouched = |to: usize| pairs.of_after[to].is_some_and(|from| before[from].is_identical(&after[to]));
        let touched: Vec<_> = (0..after.len()).filter(|to| !is_untouched(*to)).collect();
        let is_set = !touched.is_empty() && place.rules.is_set();
        let others_changed = touched.len() > 1 || before.len() != after.len();

        let mut fates: Vec<_> = after.iter().map(|_| Fate::default()).collect();
        for to in touched {
            let Some(from) = pairs.of_after[to] else {
                fates[to].difference = self.added(place.element(Pairing::Added { to }, Some(lists)), lists);
                continue;
            };
            let mut element = place.element(Pairing::Paired { from, to }, Some(lists));
            let is_rewritten = is_set || (others_changed && lost_every_empty_string(&before[from], &after[to]));
            if is_rewritten && !place.is_in_document() {
                element.placement = element.placement.max(Placement::Rewritten);
            }
            fates[to].difference = self.compare(self.keep(element));
        }
        fates
    }

    fn added(&mut self, mut element: Place<'v>, lists: &Lists) -> Option<Difference<'v>> {
        if !lists.is_mirrored {
            element.original = None;
        }
        let element = self.keep(element);
        if let Some(excuse) = policy::repeated(&self.situation(element)).or_else(|| self.excuse_of_lone(element)) {
            self.excuse(element, excuse);
            return None;
        }
        Some(Difference {
            warning: self.inherited(element).or_else(|| self.did_not_stick(element)),
            ..Difference::new(element, Nature::Added)
        })
    }

    fn excuse_of_lone(&self, element: &Place) -> Option<Excuse> {
        let excuse = policy::lone_element(&self.situation(element))?;
        if self.may_fold_whole(element) { Some(excuse) } else { None }
    }

    /// With `mirrored`, the removals are those of another list, and are excused.
    fn removed(
        &mut self,
        place: &'v Place<'v>,
        lists: &'v Lists<'v>,
        mirrored: Option<&Excuse>,
    ) -> Vec<Difference<'v>> {
        let mut removed = Vec::new();
        for from in lists.pairs.removed() {
            let element = self.keep(place.element(Pairing::Removed { from }, Some(lists)));
            match mirrored.cloned().or_else(|| self.excuse_of_lone(element)) {
                Some(excuse) => self.excuse(element, excuse),
                None => removed.push(Difference {
                    warning: self.did_not_stick(element),
                    ..Difference::new(element, Nature::Removed)
                }),
            }
        }
        removed
    }

    /// Marks the moves that are real, and excuses the others.
    fn settle_moves(
        &mut self,
        place: &'v Place<'v>,
        lists: &'v Lists<'v>,
        ruling: &OrderRuling,
        fates: &mut [Fate],
    ) -> Option<Warning<Vec<&'v str>>> {
        let moved = moves::fewest(&lists.sequence);
        if moved.is_empty() {
            return None;
        }
        for to in moved {
            fates[to].has_moved = true;
            fates[to].is_move_real = ruling.is_real();
        }
        let excuse = match ruling {
            OrderRuling::Free { excuse, .. } | OrderRuling::Unproven(excuse) => excuse.clone(),
            OrderRuling::Stuck(on) => return Some(Warning::DidNotStick(on.clone())),
            OrderRuling::Kept(cause) => return cause.clone().map(Warning::OrderMatters),
        };

        let within_keys = match &lists.key {
            Some(key) if !is_set(ruling) => policy::moves_within_keys(key, lists.before, &lists.sequence),
            _ => Vec::new(),
        };
        for to in &within_keys {
            fates[*to].has_moved = true;
            fates[*to].is_move_real = true;
        }
        let is_true_set = is_set(ruling) && excuse.verdict() == Verdict::Noise && !lists.is_mirrored;
        let mut count = 0;
        for (in_old_order, (_, to)) in lists.pairs.of_before.iter().flatten().zip(&lists.sequence) {
            count += usize::from(in_old_order != to);
            fates[*to].is_reordered = in_old_order != to && !is_true_set;
        }
        let verdict = if within_keys.is_empty() { excuse.verdict() } else { Verdict::Real };
        let detail = Detail::Reorder { lists, count, is_set: is_true_set, verdict };
        self.diff.excused.push(Excused { place, excuse, detail });

        let cause = "two blocks have the same key, and the last may win";
        if within_keys.is_empty() { None } else { Some(Warning::OrderMatters(cause.to_owned())) }
    }
}

fn is_set(ruling: &OrderRuling) -> bool {
    matches!(ruling, OrderRuling::Free { is_set: true, .. })
}

/// `{a = "", b = ""} -> {a = null, b = null}` suggests a set that no rule knows: when one member of a set changes,
/// SDKv2 writes the others out again with null for every `""`.
fn lost_every_empty_string(before: &Value, after: &Value) -> bool {
    let empty = || before.fields().iter().filter(|(_, field)| field.as_str() == Some(""));
    empty().next().is_some() && empty().all(|(name, _)| after.field(name).is_null())
}
