//! The entries of what was changed outside Terraform. A refresh turns many a null into `[]` or `{}`, and a short report
//! only counts those.

use super::entry::Entry;
use super::inline::Length;
use super::phrase::{Phrase, plural, say};
use super::plan::{Folded, PlanOutline};
use super::wording;
use crate::plan::Action;
use crate::policy::Verdict;
use crate::present::mask::Masked;
use crate::present::report::{Change, Edit, Importance, Item, Subject};
use crate::rules::Equivalence;

impl PlanOutline<'_> {
    pub fn drift(self) -> Vec<Entry> {
        let (mut entries, mut only_swapped) = (Vec::new(), Vec::new());
        for resource in self.plan.told(Subject::Drift, &self.plan.drift) {
            let (heading, mut changes) = (wording::drift_heading(resource), resource.diff.fields.changes());
            let may_count = self.length == Length::Short && resource.action == Action::Update;
            let swaps = if may_count { take_swaps(changes.to_mut()) } else { 0 };
            let entry = if resource.verdict != Verdict::Real {
                Entry::bare(
                    Importance::Drift,
                    Phrase::default(),
                    Folded::new(&[resource], heading.title, self.length).into_lines(),
                )
            } else if swaps > 0 && changes.is_empty() && resource.moved_from.is_none() {
                only_swapped.push(resource);
                continue;
            } else {
                let mut entry = Entry::block(resource, changes, self.length).with_heading(heading);
                if swaps > 0 {
                    entry.folds.push(say!["(and ", plural(swaps, "value"), ", empty before and after)"]);
                }
                entry.with_folds_of(resource, self.length)
            };
            entries.push(Entry { importance: Importance::Drift, brief: say![&resource.address], ..entry });
        }
        if !only_swapped.is_empty() {
            let title = say![
                "In ",
                plural(only_swapped.len(), "resource"),
                ", only values that are empty either way have changed:"
            ];
            entries.push(
                Entry::bare(Importance::Drift, Phrase::default(), Vec::new())
                    .with_list(title, wording::list(&only_swapped)),
            );
        }
        entries
    }
}

/// Takes out the changes between null and an empty value, and whatever then holds none. Gives their number.
fn take_swaps(changes: &mut Vec<(Masked, Change)>) -> usize {
    let mut count = 0;
    changes.retain_mut(|(_, change)| remains(change, &mut count));
    count
}

fn remains(change: &mut Change, swaps: &mut usize) -> bool {
    match &mut change.edit {
        _ if change.hint == Some(Equivalence::Empty) => {
            *swaps += 1;
            false
        }
        Edit::Fields { fields, .. } => {
            *swaps += take_swaps(fields);
            !fields.is_empty()
        }
        Edit::Elements(elements) if elements.are_blocks => {
            elements.items.retain_mut(|item| match item {
                Item::Changed(element) if element.moved.is_none() => {
                    element.change.as_mut().is_none_or(|it| remains(it, swaps))
                }
                _ => true,
            });
            elements.changed().next().is_some()
        }
        _ => true,
    }
}
