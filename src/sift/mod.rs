//! Runs the stages on the plans of one run: gathers the secrets of all, drafts each plan's report, then tells related
//! changes together.

pub(crate) mod draft;
mod own_rules;
mod since;
pub(crate) mod single;

use draft::{Draft, Drafter};
use rayon::prelude::*;
use since::Drafted;

use crate::analyze::Changes;
use crate::analyze::advice::{advise, advise_briefly};
use crate::analyze::blame::blame;
use crate::analyze::relations::{self, Relations, Stray};
use crate::analyze::since::{Paired, pair};
use crate::config::Config;
use crate::config::source::Source;
use crate::diff::{BadValue, Differ};
use crate::error::Problem;
use crate::plan::Plan;
use crate::plan::stream::FoundPlan;
use crate::present;
use crate::present::mask::Masker;
use crate::present::notices::{self, Planning};
use crate::present::report::{self, PlanReport, Report};
use crate::rewrite::Alignment;
use crate::rules::{Rules, Whose};
use crate::secrets::{self, SecretIndex};

/// What a plan is sifted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Report,
    /// `plan-json`, which also needs to know how lists were aligned.
    Rewrite,
    /// A report with advice, which opens each change again and reads the source.
    Advice,
}

pub(crate) struct Named<'n> {
    pub name: String,
    pub found: FoundPlan<'n>,
    pub source: Option<&'n Source>,
}

impl Named<'_> {
    fn plan(&self) -> Option<&Plan<'_>> {
        self.found.plan.as_ref().ok()
    }

    /// Why no plan can be held against this one.
    pub fn fault(&self) -> Option<String> {
        match &self.found.plan {
            Ok(plan) if plan.errored || notices::beside(self.found.beside).any(|it| it.is_failure()) => {
                Some(Problem::Failed.to_string())
            }
            Ok(_) => None,
            Err(problem) => Some(problem.to_string()),
        }
    }
}

/// Those of each resource in a plan's report, for [`Purpose::Rewrite`].
type Alignments = Vec<Vec<Alignment>>;

struct Sifted {
    report: PlanReport,
    alignments: Alignments,
    /// For [`Purpose::Advice`].
    strays: Vec<Stray>,
}

/// A plan whose secrets are known, or why it cannot be sifted.
type Usable<'p> = Result<&'p Plan<'p>, String>;

/// What every plan of a run is sifted with.
struct Sifter<'s> {
    rules: &'s Rules,
    secrets: SecretIndex<'s>,
    /// The secrets that there would be without the project's own rules, if those bear on any.
    built_in_secrets: Option<SecretIndex<'s>>,
    purpose: Purpose,
    has_earlier_run: bool,
    is_same_source: bool,
}

/// `earlier` holds the plans that these are held against, each under the name of its stack.
pub(crate) fn run(
    plans: &[Named],
    earlier: &[Named],
    planning: &Planning,
    rules: &Rules,
    purpose: Purpose,
) -> (Report, Vec<Alignments>) {
    let own: Vec<_> = plans.iter().filter_map(Named::plan).collect();
    let parsed: Vec<_> = own.iter().copied().chain(earlier.iter().filter_map(Named::plan)).collect();
    let gather = |whose| secrets::gather(&parsed, &planning.tokens, rules, whose);
    let (secrets, problems) = gather(Whose::Everyone);
    let built_in_secrets = if rules.own_mask_sources().is_empty() { None } else { Some(gather(Whose::BuiltIn).0) };
    let (has_earlier_run, is_same_source) = (!earlier.is_empty(), planning.is_same_source);
    let sifter = Sifter { rules, secrets, built_in_secrets, purpose, has_earlier_run, is_same_source };

    // There is an entry for each plan that was parsed, which says why its secrets are not known.
    let mut problems = problems.into_iter();
    let mut usable = |named| (named, usable(named, &mut problems));
    let later: Vec<_> = plans.iter().map(&mut usable).collect();
    let Paired { pairs, gone } = pair(earlier.iter().map(usable).collect(), later, |(named, _)| &named.name);
    let sift = |(earlier, (named, plan)): (Option<(&Named, Usable)>, (&Named, Usable))| {
        let mut sifted = sifter.plan(named, plan, earlier).unwrap_or_else(|problem| Sifted {
            report: PlanReport::unreadable("", problem),
            alignments: Vec::new(),
            strays: Vec::new(),
        });
        sifted.report.notices.splice(0..0, notices::beside(named.found.beside));
        sifted.report.name.clone_from(&named.name);
        (sifted.report, (sifted.alignments, sifted.strays))
    };
    let (mut plans, (alignments, strays)): (Vec<_>, (_, Vec<_>)) = pairs.into_par_iter().map(sift).unzip();
    present::advice::add_near_renames(&mut plans, relations::near_renames(&strays), &Masker::new(&sifter.secrets));
    planning.add_to(&mut plans, &own, &sifter.secrets);
    (Report { plans, missing_stacks: gone.into_iter().map(|(named, _)| named.name.clone()).collect() }, alignments)
}

fn usable<'n>(named: &'n Named, problems: &mut impl Iterator<Item = Option<Problem>>) -> Usable<'n> {
    let plan = named.found.plan.as_ref().map_err(Problem::to_string)?;
    match problems.next().flatten() {
        Some(problem) => Err(problem.to_string()),
        None => Ok(plan),
    }
}

impl Sifter<'_> {
    fn plan(&self, named: &Named, plan: Usable, earlier: Option<(&Named, Usable)>) -> Result<Sifted, String> {
        let plan = plan?;
        let config = Config::new(plan).with_source(named.source);
        let differ = self.differ(&named.name, plan, &config);
        let mut draft = self.draft(&differ).map_err(|bad| self.describe(&bad))?;

        let later = Drafted { differ: &differ, draft: &draft, source: named.source };
        draft.report.since = match earlier {
            Some(earlier) => {
                Some(self.since(earlier, later).map_err(|problem| format!("in the earlier plan, {problem}"))?)
            }
            None if self.has_earlier_run => Some(since::compare(None, later, false)),
            None => None,
        };
        let changes = Changes { differ: &differ, outcomes: &draft.outcomes };
        let (relations, masker) = (relations::relate(changes), Masker::new(&self.secrets));
        tell_together(&mut draft.report, changes, &relations);
        if let Some((source, branch)) = named.source.and_then(|source| Some((source, source.branch.as_ref()?))) {
            present::add_edits(&mut draft.report, branch, blame(changes, source, branch), &masker);
        }
        let (advice, strays) = match self.purpose {
            Purpose::Advice => {
                (advise(changes, &relations, named.source), relations::strays(changes, &relations, named.source))
            }
            Purpose::Report | Purpose::Rewrite => (advise_briefly(changes, &relations), Vec::new()),
        };
        let shown = advice.iter().map(|each| present::advice::shown(each, &draft.report, &masker));
        draft.report.advice = present::advice::joined(shown);
        Ok(Sifted { report: draft.report, alignments: draft.alignments, strays })
    }

    fn differ<'p>(&'p self, stack: &'p str, plan: &'p Plan<'p>, config: &'p Config<'p>) -> Differ<'p> {
        Differ::new((stack, plan), config, self.rules, &self.secrets, Whose::Everyone, Whose::Everyone)
    }

    fn draft(&self, differ: &Differ) -> Result<Draft, BadValue> {
        let drafter = Drafter { differ, wants_alignments: self.purpose == Purpose::Rewrite };
        let mut draft = drafter.draft(|_| true)?;
        draft.report.own_effects = own_rules::effects(differ, self.built_in_secrets.as_ref(), &draft.report)?;
        draft.report.own_rules = self.rules.own_citations();
        draft.report.matched_own_rules = own_rules::matched(differ);
        drafter.excuse_consequences(&mut draft)?;
        Ok(draft)
    }

    fn since(&self, (named, earlier): (&Named, Usable), later: Drafted) -> Result<report::Since, String> {
        let plan = earlier?;
        let config = Config::new(plan).with_source(named.source);
        let differ = self.differ(later.differ.stack, plan, &config);
        let drafter = Drafter { differ: &differ, wants_alignments: false };
        let mut draft = drafter.draft(|_| true).map_err(|bad| self.describe(&bad))?;
        drafter.excuse_consequences(&mut draft).map_err(|bad| self.describe(&bad))?;
        Ok(since::compare(
            Some(Drafted { differ: &differ, draft: &draft, source: named.source }),
            later,
            self.is_same_source,
        ))
    }

    fn describe(&self, BadValue(address): &BadValue) -> String {
        Problem::BadValue(Masker::new(&self.secrets).mask_address(address).to_string()).to_string()
    }
}

/// Gives a report the relations that hold.
pub(crate) fn tell_together(report: &mut PlanReport, changes: Changes, relations: &Relations) {
    report.relations = present::account(changes, relations, &report.resources);
}
