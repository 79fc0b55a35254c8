//! Takes each change that two plans share through `analyze::since`, and lists what differs.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::draft::Draft;
use crate::analyze::since::{self, Comparer, Likeness, Location, Paired, Standing};
use crate::config::source::Source;
use crate::diff::{Arena, Differ, Relevance, ResourceDiff};
use crate::plan::ResourceChange;
use crate::policy::Verdict;
use crate::present::Presenter;
use crate::present::mask::Masked;
use crate::present::report::{Departure, Path, Resource, Since, Subject, Trust};
use crate::value::Sides;

/// A plan with its draft.
#[derive(Clone, Copy)]
pub(super) struct Drafted<'d> {
    pub differ: &'d Differ<'d>,
    pub draft: &'d Draft,
    pub source: Option<&'d Source>,
}

/// One resource of a list of its report.
#[derive(Clone, Copy)]
struct Listed<'d> {
    at: usize,
    resource: &'d Resource,
    entry: &'d ResourceChange<'d>,
}

struct Comparison<'c> {
    /// `None` for a stack that had no plan.
    earlier: Option<Drafted<'c>>,
    later: Drafted<'c>,
    by: Comparer<'c>,
    since: Since,
}

pub(super) fn compare<'c>(earlier: Option<Drafted<'c>>, later: Drafted<'c>, is_same_source: bool) -> Since {
    let differs = Sides { before: earlier.unwrap_or(later).differ, after: later.differ };
    let by =
        Comparer::new(differs, Sides { before: earlier.and_then(|it| it.source), after: later.source }, is_same_source);
    let mut comparison = Comparison { earlier, later, by, since: Since::default() };
    comparison.resources(Subject::Resource);
    comparison.resources(Subject::Drift);
    comparison.outputs();
    comparison.invocations();
    let mut since = comparison.since;
    // Only a refresh-only plan applies its drift.
    since.departures.retain(|each| each.subject != Subject::Drift || later.draft.report.is_refresh_only);
    since.departures.sort_by_key(|each| each.standing);
    since
}

impl<'d> Drafted<'d> {
    fn listed(self, subject: Subject) -> Vec<Listed<'d>> {
        let (resources, entries) = match subject {
            Subject::Drift => (&self.draft.report.drift, &self.differ.plan.resource_drift[..]),
            _ => (&self.draft.report.resources, self.differ.plan.resource_changes()),
        };
        resources
            .iter()
            .enumerate()
            .map(|(at, resource)| Listed { at, resource, entry: &entries[resource.entry] })
            .collect()
    }

    /// `relevance` is given for drift.
    fn facts<'v>(
        self,
        listed: Listed<'d>,
        relevance: Option<&Relevance>,
        arena: &'v Arena<'v>,
    ) -> Option<ResourceDiff<'v>>
    where
        'd: 'v,
    {
        if let Some(relevance) = relevance {
            return self.differ.drifted(listed.entry, relevance, arena).ok()?;
        }
        let consequences = self.draft.consequences.get(&listed.at).map_or(&[][..], Vec::as_slice);
        self.differ.planned(listed.entry, Some(listed.resource.entry), consequences, arena).ok()
    }
}

impl Listed<'_> {
    fn counts(&self) -> bool {
        self.resource.verdict != Verdict::Noise
    }

    fn departure(&self, subject: Subject, standing: Standing) -> Departure {
        let action = Some(self.resource.action);
        let actions = if standing == Standing::Gone {
            Sides { before: action, after: None }
        } else {
            Sides { before: None, after: action }
        };
        Departure {
            deposed: self.resource.deposed.as_deref().cloned(),
            actions,
            ..Departure::new(subject, &self.resource.address, standing)
        }
    }
}

impl<'c> Comparison<'c> {
    fn resources(&mut self, subject: Subject) {
        let earlier = self.earlier.map(|earlier| earlier.listed(subject)).unwrap_or_default();
        let Paired { pairs, gone } =
            since::pair(earlier, self.later.listed(subject), |it| (&it.entry.address, &it.entry.deposed));
        let plans = Sides { before: self.earlier.unwrap_or(self.later), after: self.later };
        let relevances =
            plans.map(|plan| if subject == Subject::Drift { Some(Relevance::new(plan.differ.plan)) } else { None });
        let judge = |(old, new): &(Option<Listed<'c>>, Listed<'c>)| {
            let old = old.filter(|old| old.counts() && new.counts())?;
            Some(judge(plans, Sides { before: old, after: *new }, &relevances, &self.by))
        };
        let judged: Vec<_> = pairs.par_iter().map(judge).collect();

        for ((old, new), judged) in pairs.into_iter().zip(judged) {
            let departure = match judged {
                None if !new.counts() => {
                    self.since
                        .departures
                        .extend(old.filter(Listed::counts).map(|old| old.departure(subject, Standing::Gone)));
                    if old.is_none() && !new.resource.effects().is_empty() {
                        self.since.told.insert((subject, new.at));
                    }
                    continue;
                }
                None => Departure {
                    is_only_likely: !new.resource.counts(Trust::Likely),
                    ..new.departure(subject, Standing::New)
                },
                Some((Likeness::Same, _)) => {
                    self.since.same +=
                        usize::from(subject == Subject::Resource || self.later.draft.report.is_refresh_only);
                    continue;
                }
                Some((likeness, paths)) => {
                    let actions =
                        Sides { before: old.map(|old| old.resource.action), after: Some(new.resource.action) };
                    Departure { actions, paths, ..new.departure(subject, Standing::Altered).with_likeness(likeness) }
                }
            };
            self.since.told.insert((subject, new.at));
            self.since.departures.push(departure);
        }
        self.since
            .departures
            .extend(gone.into_iter().filter(Listed::counts).map(|old| old.departure(subject, Standing::Gone)));
    }

    fn outputs(&mut self) {
        let outputs = |plan: Drafted<'c>| -> Vec<_> {
            let names = plan.draft.report.outputs.iter().map(|(name, _)| name);
            names.filter_map(|name| Some((name, plan.differ.plan.output_changes.get(&**name)?))).collect()
        };
        let paired = since::pair(self.earlier.map(outputs).unwrap_or_default(), outputs(self.later), |(name, _)| *name);
        self.values(Subject::Output, paired, |(name, old), (_, new), by| since::compare_outputs(name, old, new, by));
    }

    fn invocations(&mut self) {
        let actions = |plan: Drafted<'c>| -> Vec<_> {
            let names = plan.draft.report.invocations.iter().map(|shown| &*shown.address);
            names.zip(&plan.differ.plan.action_invocations).collect()
        };
        let paired = since::pair(self.earlier.map(actions).unwrap_or_default(), actions(self.later), |(_, it)| {
            (&it.address, it.trigger())
        });
        self.values(Subject::Invocation, paired, |(_, old), (_, new), by| since::compare_invocations(old, new, by));
    }

    fn values<T>(
        &mut self,
        subject: Subject,
        paired: Paired<(&Masked, T)>,
        judge: impl Fn(&(&Masked, T), &(&Masked, T), &Comparer) -> Likeness,
    ) {
        for (at, (old, new)) in paired.pairs.iter().enumerate() {
            let departure = match old.as_ref().map(|old| judge(old, new, &self.by)) {
                None => Departure::new(subject, new.0, Standing::New),
                Some(Likeness::Same) => {
                    self.since.same += 1;
                    continue;
                }
                Some(likeness) => Departure::new(subject, new.0, Standing::Altered).with_likeness(likeness),
            };
            self.since.told.insert((subject, at));
            self.since.departures.push(departure);
        }
        self.since.departures.extend(paired.gone.iter().map(|(name, _)| Departure::new(subject, name, Standing::Gone)));
    }
}

/// How a change that both plans make compares, and where.
fn judge<'c>(
    plans: Sides<Drafted<'c>>,
    listed: Sides<Listed<'c>>,
    relevances: &Sides<Option<Relevance>>,
    by: &Comparer,
) -> (Likeness, Vec<Path>) {
    let arena = Arena::default();
    let old = plans.before.facts(listed.before, relevances.before.as_ref(), &arena);
    let new = plans.after.facts(listed.after, relevances.after.as_ref(), &arena);
    let (Some(old), Some(new)) = (old, new) else { return (Likeness::Altered, Vec::new()) };
    let (likeness, locations) = since::compare_resources(&old, &new, by);
    let presenter = Presenter::new(new.setting);
    let path = |location| match location {
        Location::Attribute(name) => presenter.path_of_names(&[name]),
        Location::Place(place) => presenter.path(place),
    };
    let paths: IndexSet<_> = locations.into_iter().map(path).filter(|path| !path.is_root()).collect();
    (likeness, paths.into_iter().collect())
}
