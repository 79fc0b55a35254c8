//! The diff of two lists: pairs their elements, compares each pair, and settles which moves are real.

use super::Differ;
use super::fold::{Alignment, Reason, Reorder, Verdict};
use super::order::{self, Standing};
use super::paired::{Fate, Paired};
use super::site::{Placement, Site};
use super::tree::{Change, Edit, Elements, Warning};
use crate::align::{self, Key, moves};
use crate::value::{ABSENT, Value};

/// `suggest` names the stored order of a list up to this long.
const MAX_STORED_ORDER: usize = 200;

impl Differ<'_> {
    pub(super) fn list(&mut self, site: &Site, before: &[Value], after: &[Value]) -> Option<Change> {
        let ruled = site.rules.key().map(|fields| Key::new(fields, before, after));
        let inferred =
            || (before.len().max(after.len()) > 1).then(|| Key::infer(site.rules.key_hints(), before, after))?;
        let key = match ruled {
            // A computed key may be unknown in every block.
            Some(key) if key.after.iter().all(Option::is_none) && site.after.holds_unknown => inferred().or(Some(key)),
            key => key.or_else(inferred),
        };
        let pairs = align::pair(before, after, key.as_ref());
        let holds_objects = before.iter().chain(after).all(Value::is_object);
        let list = Paired {
            site,
            secrets: self.setting.secrets,
            before,
            after,
            key: key.as_ref(),
            sequence: pairs.iter().collect(),
            pairs,
            are_blocks: site.form.lists_blocks(holds_objects),
        };
        let mut fates = self.compare_pairs(&list);

        // The provider compares by index, so a replace path through a displaced element is about its position.
        let is_displaced = |index: u64| list.pairs.of_after.get(index as usize) != Some(&Some(index as usize));
        let forcing: Vec<_> = site.forcing_through(|step| step.as_u64().is_some_and(is_displaced)).collect();
        let standing = match site.is_strict || !forcing.is_empty() {
            true => Standing::Kept(None),
            false => order::standing(site, before, after, &list.sequence),
        };
        let mut warning = self.settle_moves(&list, &standing, &mut fates);
        let is_only_reordered = before.len() == after.len() && fates.iter().all(|fate| fate.change.is_none());
        if !forcing.is_empty() && is_only_reordered {
            warning = Some(Warning::NoiseForcesReplacement { is_reorder: true });
        }

        let items = list.lay_out(fates, &standing)?;
        forcing.iter().for_each(|(at, _)| self.is_placed[*at] = true);
        let edit = Edit::Elements(Elements { items, are_blocks: list.are_blocks });
        Some(Change { edit, forces_replacement: !forcing.is_empty(), warning })
    }

    fn compare_pairs(&mut self, list: &Paired) -> Vec<Fate> {
        let Paired { site, before, after, .. } = *list;
        let is_untouched = |j: usize| list.pairs.of_after[j].is_some_and(|i| before[i].is_identical(&after[j]));
        let touched: Vec<_> = (0..after.len()).filter(|j| !is_untouched(*j)).collect();
        let is_set = !touched.is_empty() && site.rules.is_set();
        let mut fates: Vec<_> = after.iter().map(|_| Fate::default()).collect();
        for &j in &touched {
            let Some(i) = list.pairs.of_after[j] else {
                let element = site.element((usize::MAX, j), [&ABSENT, &after[j]], list.key, list.are_blocks);
                let shown = list.secrets.show(&after[j], list.unpaired_twin(j, true), element.form);
                fates[j].change = Some(Change { warning: self.inherited(&element), ..Edit::Add(shown).into() });
                continue;
            };
            let mut element = site.element((i, j), [&before[i], &after[j]], list.key, list.are_blocks);
            let others_changed = touched.len() > 1 || before.len() != after.len();
            if !site.is_in_document() && (is_set || (others_changed && lost_every_empty_string(&before[i], &after[j])))
            {
                element.placement = element.placement.max(Placement::Reemitted);
            }
            fates[j].change = self.compare(&element);
        }
        fates
    }

    /// Marks the moves that are real and folds the others.
    fn settle_moves(&mut self, list: &Paired, standing: &Standing, fates: &mut [Fate]) -> Option<Warning> {
        let moved = moves::fewest(&list.sequence);
        if moved.is_empty() {
            return None;
        }
        moved.iter().for_each(|j| fates[*j].moved = true);
        let (verdict, rule, effect, doubt) = match standing {
            Standing::Free { rule, effect, .. } => (Verdict::Noise, *rule, effect.map(str::to_owned), None),
            Standing::Unproven { rule, doubt } => (Verdict::Likely, *rule, None, doubt.clone()),
            Standing::Kept(cause) => {
                moved.iter().for_each(|j| fates[*j].is_move_real = true);
                return cause.clone().map(Warning::OrderMatters);
            }
        };
        let key = list.key.filter(|_| !matches!(standing, Standing::Free { is_set: true, .. }));
        let within_keys = key.map(|key| order::moves_within_keys(key, list.before, &list.sequence)).unwrap_or_default();
        within_keys.iter().for_each(|j| (fates[*j].moved, fates[*j].is_move_real) = (true, true));

        let in_old_order = list.pairs.of_before.iter().flatten();
        in_old_order.zip(&list.sequence).for_each(|(old, (_, j))| fates[*j].changed_rank = old != j);
        let is_named = list.before.len() <= MAX_STORED_ORDER && (list.key.is_some() || !list.are_blocks);
        let reorder = Reorder {
            count: fates.iter().filter(|fate| fate.changed_rank).count(),
            are_blocks: list.before.iter().any(Value::is_object),
            key: list
                .key
                .iter()
                .flat_map(|key| &key.fields)
                .map(|field| list.secrets.show_name(field, list.element_form()))
                .collect(),
            stored_order: (0..list.before.len()).filter(|_| is_named).map(|i| list.label_before(i)).collect(),
            effect,
            doubt,
        };
        let verdict = self.fold(list.site, Reason::Reordered(Box::new(reorder)), verdict, rule);
        if !list.site.is_in_document() {
            let (before_path, after_path) = list.site.positions();
            let verdict = if within_keys.is_empty() { verdict } else { Verdict::Real };
            self.diff.alignments.push(Alignment { before_path, after_path, pairs: list.sequence.clone(), verdict });
        }
        let cause = "two blocks have the same key, and the last may win";
        (!within_keys.is_empty()).then(|| Warning::OrderMatters(cause.to_owned()))
    }
}

/// How a set that no rule knows gives itself away: SDKv2 writes its untouched members out with null for every `""`.
fn lost_every_empty_string(before: &Value, after: &Value) -> bool {
    let empty = || before.fields().iter().filter(|(_, field)| field.as_str() == Some(""));
    empty().next().is_some() && empty().all(|(name, _)| after.field(name).is_null())
}
