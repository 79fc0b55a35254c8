//! Takes each entry of a plan through `diff`, `analyze` and `present` on its own, the resources in parallel.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::analyze::{self, Changes, Outcome, Restores};
use crate::diff::{Arena, BadValue, Consequence, Differ, Marks, Relevance, ResourceDiff};
use crate::plan::ResourceChange;
use crate::present::mask::Masker;
use crate::present::report::{Notice, PlanReport, Resource};
use crate::present::{self, notices};
use crate::rewrite::{self, Alignment};

/// Resources diffed at a time, which bounds what is held twice while their results are sorted out.
const BATCH: usize = 2_048;
/// What one core takes of them at a time. With more, the others stand idle at the end of each batch.
const SHARE: usize = 16;

/// A report in which no resources are yet told together. The lists match its resources.
#[derive(Default)]
pub(crate) struct Draft {
    pub report: PlanReport,
    pub outcomes: Vec<Outcome>,
    /// Empty unless the plan is to be rewritten.
    pub alignments: Vec<Vec<Alignment>>,
    pub consequences: BTreeMap<usize, Vec<Consequence>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Drafter<'d> {
    pub differ: &'d Differ<'d>,
    pub wants_alignments: bool,
}

struct DraftedResource {
    resource: Resource,
    outcome: Outcome,
    alignments: Vec<Alignment>,
}

impl<'d> Drafter<'d> {
    /// Leaves out the resources that are not wanted.
    pub fn draft(self, is_wanted: impl Fn(&'d ResourceChange<'d>) -> bool) -> Result<Draft, BadValue> {
        let plan = self.differ.plan;
        let is_wanted = |entry: &'d ResourceChange<'d>| entry.is_reported() && is_wanted(entry);
        let entries = plan.resource_changes();
        let indexes: Vec<_> = (0..entries.len()).filter(|index| is_wanted(&entries[*index])).collect();
        let mut draft = Draft::default();
        draft.report.resources.reserve_exact(indexes.len());
        draft.outcomes.reserve_exact(indexes.len());
        for batch in indexes.chunks(BATCH) {
            let in_shares = batch.par_iter().with_max_len(SHARE);
            for drafted in in_shares.map(|index| self.planned(*index, &[])).collect::<Vec<_>>() {
                let DraftedResource { resource, outcome, alignments } = drafted?;
                draft.report.resources.push(resource);
                draft.outcomes.push(outcome);
                if self.wants_alignments {
                    draft.alignments.push(alignments);
                }
            }
        }

        let report = &mut draft.report;
        report.notices = notices::of_plan(plan, &Masker::new(self.differ.secrets));
        report.is_refresh_only = plan.is_refresh_only();
        report.is_opentofu = plan.is_opentofu();
        for entry in plan.deferred_resources().filter(|entry| is_wanted(entry)) {
            let arena = Arena::default();
            report.deferred.push(self.present(0, &self.differ.planned(entry, None, &[], &arena)?));
        }
        self.add_values(report)?;

        let has_resources = entries.iter().any(ResourceChange::is_reported);
        if report.is_refresh_only || has_resources || !report.is_empty() {
            let relevance = Relevance::new(plan);
            for (index, entry) in plan.resource_drift.iter().enumerate().filter(|(_, entry)| is_wanted(entry)) {
                let arena = Arena::default();
                if let Some(facts) = self.differ.drifted(entry, &relevance, &arena)? {
                    report.drift.push(present::resource(
                        index,
                        &facts,
                        analyze::stakes(&facts),
                        Restores::default(),
                        None,
                    ));
                }
            }
        }
        let shows_nothing = !has_resources && !report.has_changes_beyond_resources();
        match self.differ.marks {
            _ if shows_nothing && plan.applyable == Some(true) && !plan.new_fields.is_empty() => {
                report.notices.push(Notice::UnseenChange)
            }
            Marks::None if !shows_nothing => report.notices.push(Notice::NoMarks),
            Marks::NotNested if !shows_nothing => report.notices.push(Notice::NoNestedMarks),
            _ => {}
        }
        Ok(draft)
    }

    /// Finds what only follows from noise elsewhere, and drafts those resources again with that excuse.
    pub fn excuse_consequences(self, draft: &mut Draft) -> Result<(), BadValue> {
        draft.consequences = analyze::consequences(Changes { differ: self.differ, outcomes: &draft.outcomes });
        let again = |(at, consequences): (&usize, &Vec<Consequence>)| {
            Ok((*at, self.planned(draft.outcomes[*at].entry, consequences)?))
        };
        for (at, drafted) in draft.consequences.par_iter().map(again).collect::<Result<Vec<_>, _>>()? {
            draft.report.resources[at] = drafted.resource;
            draft.outcomes[at] = drafted.outcome;
        }
        Ok(())
    }

    fn planned(self, index: usize, consequences: &[Consequence]) -> Result<DraftedResource, BadValue> {
        let arena = Arena::default();
        let facts =
            self.differ.planned(&self.differ.plan.resource_changes()[index], Some(index), consequences, &arena)?;
        Ok(DraftedResource {
            resource: self.present(index, &facts),
            outcome: Outcome::of(index, &facts),
            alignments: if self.wants_alignments { rewrite::alignments(&facts.diff) } else { Vec::new() },
        })
    }

    fn present<'v>(self, index: usize, facts: &ResourceDiff<'v>) -> Resource
    where
        'd: 'v,
    {
        let restores = self.differ.drift_of(facts.entry).map(|drift| Restores::find(self.differ, facts, drift));
        present::resource(index, facts, analyze::stakes(facts), restores.unwrap_or_default(), Some(self.differ.config))
    }

    /// Actions and outputs.
    fn add_values(self, report: &mut PlanReport) -> Result<(), BadValue> {
        for action in &self.differ.plan.action_invocations {
            let arena = Arena::default();
            let (setting, arguments) = self.differ.arguments(action, &arena)?;
            report.invocations.push(present::invocation(action, setting, arguments));
        }
        for (name, change) in self.differ.plan.output_changes.iter().filter(|(_, change)| change.actions != ["no-op"]) {
            let arena = Arena::default();
            let (setting, diff) = self.differ.output(name, change, &arena)?;
            report
                .outputs
                .extend(present::output(name, &change.actions, setting, &diff).map(|change| (name.into(), change)));
        }
        Ok(())
    }
}
