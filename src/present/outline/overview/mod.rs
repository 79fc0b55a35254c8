//! One line for each distinct change of a run, across its stacks, the gravest first.
//!
//! It only repeats what the report says, so it may be as short as it likes. Past a limit it counts the rest, but never a
//! denial or a loss of data.

mod creates;
mod edits;
mod losses;

use std::collections::BTreeMap;

use super::inline::Length;
use super::phrase::{Phrase, first_of, plural, say, when};
use super::plan::PlanOutline;
use super::wording;
use crate::plan::Action;
use crate::policy::Verdict;
use crate::present::report::{PlanReport, Subject, Topic};

const MAX_ROWS: usize = 15;
/// Names in one row.
const MAX_NAMED: usize = 4;
/// A report of no more lines needs no overview.
const MAX_LINES_WITHOUT: usize = 20;

/// From the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Gravity {
    Denied,
    LosesData,
    Destroy,
    Replace,
    Shift,
    DidNotStick,
    UndoesDrift,
    Unreached,
    Edit,
    Create,
    Invoke,
    State,
    Follows,
    /// The count of the rows that are left out.
    More,
}

pub(crate) struct Row {
    pub gravity: Gravity,
    pub words: Phrase,
}

#[derive(Default)]
pub(crate) struct Overview {
    pub rows: Vec<Row>,
    /// Whether they name every resource that is lost.
    pub names_all_losses: bool,
}

/// Rows are worded only if they are printed.
struct Draft<'r> {
    gravity: Gravity,
    /// Orders the rows of one gravity.
    rank: usize,
    words: Box<dyn FnOnce() -> Phrase + 'r>,
}

/// The plans of a run, and the rows found so far.
struct Drafts<'r> {
    plans: &'r [PlanReport],
    all: Vec<Draft<'r>>,
}

impl Gravity {
    pub fn title(self) -> &'static str {
        match self {
            Self::Denied => "Denied",
            Self::LosesData => "Loses data",
            Self::Destroy => "Destroy",
            Self::Replace => "Replace",
            Self::Shift => "Shift",
            Self::DidNotStick => "Did not stick",
            Self::UndoesDrift => "Undoes drift",
            Self::Unreached => "Not edited",
            Self::Edit => "Edit",
            Self::Create => "Create",
            Self::Invoke => "Invoke",
            Self::State => "State only",
            Self::Follows => "Follows",
            Self::More => "More",
        }
    }
}

impl Overview {
    pub fn of(plans: &[PlanReport]) -> Self {
        let mut drafts = Drafts { plans, all: Vec::new() };
        let mut names_all_losses = true;
        for at in 0..plans.len() {
            names_all_losses &= losses::add(&mut drafts, at);
            drafts.add_others(at);
        }
        edits::add(&mut drafts);
        creates::add(&mut drafts);

        let mut all = drafts.all;
        all.sort_by_key(|draft| (draft.gravity, draft.rank));
        let grave = all.partition_point(|draft| draft.gravity <= Gravity::LosesData);
        let rest = all.split_off(if all.len() > MAX_ROWS { grave.max(MAX_ROWS - 1) } else { all.len() });
        let mut rows: Vec<_> =
            all.into_iter().map(|draft| Row { gravity: draft.gravity, words: (draft.words)() }).collect();

        let mut counts: BTreeMap<Gravity, usize> = BTreeMap::new();
        for draft in &rest {
            *counts.entry(draft.gravity).or_default() += 1;
            names_all_losses &= draft.gravity > Gravity::Replace;
        }
        if !rest.is_empty() {
            let counts = counts.into_iter().map(|(gravity, count)| say![gravity.title(), " (", count, ")"]);
            rows.push(Row {
                gravity: Gravity::More,
                words: say![plural(rest.len(), "line"), " left out: ", Phrase::join(counts, ", ")],
            });
        }
        Self { rows, names_all_losses }
    }

    /// Whether a report of this many lines gains by it. One topic is its own overview.
    pub fn is_wanted(plans: &[PlanReport], lines: usize) -> bool {
        let topics: Vec<_> =
            plans.iter().flat_map(|plan| &plan.sections).flat_map(|section| &section.topics).take(2).collect();
        lines > MAX_LINES_WITHOUT && !matches!(topics[..], [] | [Topic::Group(_)])
    }
}

impl<'r> Drafts<'r> {
    fn outline(&self, plan: usize) -> PlanOutline<'r> {
        PlanOutline { plan: &self.plans[plan], length: Length::Short }
    }

    /// A row on one plan, which names its stack if there are several.
    fn add(&mut self, plan: usize, gravity: Gravity, rank: usize, words: impl FnOnce() -> Phrase + 'r) {
        let plans = self.plans;
        let words = move || say![when(plans.len() > 1, say![plans[plan].name.clone(), ": "]), words()];
        self.all.push(Draft { gravity, rank, words: Box::new(words) });
    }

    /// Denials, and what changes no value of an object.
    fn add_others(&mut self, at: usize) {
        let outline = self.outline(at);
        let plan = outline.plan;
        for denial in &plan.denials {
            self.add(at, Gravity::Denied, 0, || wording::guard::denial(&plan.resources[denial.resource], denial.by));
        }
        for action in plan.told(Subject::Invocation, &plan.invocations) {
            self.add(at, Gravity::Invoke, 0, || say![&action.address]);
        }
        for topic in plan.sections.iter().flat_map(|section| &section.topics) {
            match topic {
                Topic::Moves(moves) => self.add(at, Gravity::State, 0, move || outline.move_words(moves)),
                Topic::Shift(shift) => {
                    let shift = &plan.relations.shifts[*shift];
                    let words = || {
                        say![
                            plural(shift.handovers.len(), "instance"),
                            " of ",
                            &shift.family,
                            " take on another's settings"
                        ]
                    };
                    self.add(at, Gravity::Shift, 0, words);
                }
                _ => {}
            }
        }
        let real = || plan.with_verdict(Verdict::Real);
        let unreached: Vec<_> = real().filter(|each| each.is_unreached()).collect();
        if let (Some(base), false) = (&plan.base, unreached.is_empty()) {
            self.add(at, Gravity::Unreached, 0, move || {
                say!["no edit since ", base, " reaches ", first_of(MAX_NAMED, wording::list(&unreached).into_iter())]
            });
        }
        let imported: Vec<_> = real().filter(|each| each.import.is_some()).collect();
        let forgotten: Vec<_> = real().filter(|each| each.has_action("forget")).collect();
        for (resources, deed) in [(imported, "imports "), (forgotten, "stops managing ")] {
            if !resources.is_empty() {
                self.add(at, Gravity::State, 0, move || {
                    say![deed, first_of(MAX_NAMED, wording::list(&resources).into_iter())]
                });
            }
        }
        let followers =
            plan.relations.causes.iter().flat_map(|cause| &cause.followers).map(|follower| follower.resource);
        let updated =
            followers.filter(|at| plan.is_told(Subject::Resource, *at) && plan.resources[*at].action == Action::Update);
        if let count @ 1.. = updated.count() {
            self.add(at, Gravity::Follows, 0, move || {
                say![plural(count, "update"), ", whose values are unknown until apply"]
            });
        }
    }
}
