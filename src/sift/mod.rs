//! From parsed plans to their report: gathers the secrets of all, diffs each resource alone, then settles what lies
//! between resources.

mod draft;
mod drift;
mod notices;
mod open;
mod own_rules;
mod resource;
mod stakes;

use rayon::prelude::*;

use crate::between::{self, Scene};
use crate::diff::{Alignment, Detail, Fold};
use crate::error::Problem;
use crate::path::Path;
use crate::plan::Plan;
use crate::plan::configuration::Index;
use crate::plan::stream::Found;
use crate::plan::unknown_inputs::UnknownInputs;
use crate::policy::{self, Verdict};
use crate::report::{self, PlanReport, Report, Since, Subject};
use crate::rules::{Rules, Whose};
use crate::secrets::{self, SecretIndex, Secrets};
use crate::since::{self, Sifted};
use draft::Drafter;
pub(crate) use notices::Planning;

/// What a plan is sifted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Report,
    /// `plan-json`, which also needs to know how lists were aligned.
    Rewrite,
}

pub(crate) struct Named<'n> {
    pub name: String,
    pub found: Found<'n>,
}

impl Named<'_> {
    fn plan(&self) -> Option<&Plan<'_>> {
        self.found.plan.as_ref().ok()
    }

    /// Why no plan can be held against this one.
    pub fn fault(&self) -> Option<String> {
        let is_failure = |plan: &Plan| plan.errored || notices::beside(self.found.beside).any(|it| it.is_failure());
        match &self.found.plan {
            Ok(plan) => is_failure(plan).then(|| Problem::Failed.to_string()),
            Err(problem) => Some(problem.to_string()),
        }
    }
}

/// Those of each resource in a plan's report, for [`Purpose::Rewrite`].
type Alignments = Vec<Vec<Alignment>>;

/// What every plan of a run is sifted with.
struct Shared<'s> {
    rules: &'s Rules,
    secrets: SecretIndex<'s>,
    /// The secrets that there would be without the project's own rules, if those bear on any.
    built_in_secrets: Option<SecretIndex<'s>>,
    purpose: Purpose,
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
    let (secrets, problems) = secrets::gather(&parsed, &planning.tokens, rules, Whose::Everyone);
    let built_in_secrets = (!rules.own_mask_sources().is_empty())
        .then(|| secrets::gather(&parsed, &planning.tokens, rules, Whose::BuiltIn).0);
    let shared = Shared { rules, secrets, built_in_secrets, purpose, is_same_source: planning.is_same_source };

    let mut problems = problems.into_iter();
    let mut usable = |named| usable(named, &mut problems);
    let later: Vec<_> = plans.iter().map(&mut usable).collect();
    let (pairs, left) = since::pair(earlier.iter().map(usable).collect(), later, |(named, _)| &named.name);
    let sifted = pairs.into_par_iter().map(|(partner, (named, plan))| {
        let sifted = plan.and_then(|plan| match partner {
            Some((_, partner)) => held_against(plan, partner, &shared),
            None => {
                self::plan(plan, &shared, |later| (!earlier.is_empty()).then(|| since::compare(None, later, false)))
            }
        });
        let (mut report, alignments) =
            sifted.unwrap_or_else(|problem| (PlanReport::unreadable("", problem), Vec::new()));
        report.notices.splice(0..0, notices::beside(named.found.beside));
        (PlanReport { name: named.name.clone(), ..report }, alignments)
    });
    let (mut plans, alignments): (Vec<_>, _) = sifted.unzip();
    planning.add_to(&mut plans, &own, &Secrets::new(&shared.secrets));
    (Report { plans, missing_stacks: left.into_iter().map(|(named, _)| named.name.clone()).collect() }, alignments)
}

/// `problems` has an entry for each plan that was parsed, which says why its secrets are not known.
fn usable<'n>(
    named: &'n Named,
    problems: &mut impl Iterator<Item = Option<Problem>>,
) -> (&'n Named<'n>, Result<&'n Plan<'n>, String>) {
    let plan = named.found.plan.as_ref().map_err(Problem::to_string);
    (named, plan.and_then(|plan| problems.next().flatten().map_or(Ok(plan), |problem| Err(problem.to_string()))))
}

fn held_against(
    later: &Plan,
    earlier: Result<&Plan, String>,
    shared: &Shared,
) -> Result<(PlanReport, Alignments), String> {
    let mut sifted = Err(String::new());
    let read = earlier.and_then(|earlier| {
        plan(earlier, shared, |earlier| {
            sifted = plan(later, shared, |later| Some(since::compare(Some(earlier), later, shared.is_same_source)));
            None
        })
    });
    read.map_err(|problem| format!("in the earlier plan, {problem}")).and(sifted)
}

/// `compare` is given the plan while its resources can still be opened.
fn plan(
    plan: &Plan,
    shared: &Shared,
    compare: impl FnOnce(Sifted) -> Option<Since>,
) -> Result<(PlanReport, Alignments), String> {
    let configuration = Index::new(plan.configuration.as_ref());
    let drafter = Drafter {
        plan,
        rules: shared.rules,
        secrets: &shared.secrets,
        configuration: &configuration,
        unknown_inputs: &UnknownInputs::new(plan),
        facts: Whose::Everyone,
        masks: Whose::Everyone,
        marks: open::Marks::of(plan),
        wants_alignments: shared.purpose == Purpose::Rewrite,
    };
    let draft = drafter.draft(&|_| true).map_err(|problem| problem.to_string())?;
    let mut report = PlanReport {
        own_effects: own_rules::effects(drafter, shared.built_in_secrets.as_ref(), &draft.report)
            .map_err(|problem| problem.to_string())?,
        own_rules: shared.rules.own_citations(),
        matched_own_rules: own_rules::matched(drafter),
        ..draft.report
    };
    let secrets = Secrets::new(&shared.secrets);
    between::fold_cascades(plan, &configuration, &secrets, &mut report.resources, &draft.unknowns);
    doubt_new_fields(plan, &secrets, &mut report);
    let scene = Scene {
        plan,
        configuration: &configuration,
        resources: &report.resources,
        unknowns: &draft.unknowns,
        secrets: &shared.secrets,
        reopen: &drafter,
    };
    report.relations = between::relate(&scene);
    report.since = compare(Sifted { scene: &scene, report: &report });
    report.sections =
        report::sections(&report.resources, &report.relations, &|at| report.is_told(Subject::Resource, at));
    Ok((report, draft.alignments))
}

fn doubt_new_fields(plan: &Plan, secrets: &Secrets, report: &mut PlanReport) {
    for field in &plan.new_fields {
        let at = field.resource.and_then(|entry| report.resources.binary_search_by_key(&entry, |each| each.entry).ok());
        if let Some(resource) =
            at.map(|at| &mut report.resources[at]).filter(|resource| resource.verdict() != Verdict::Real)
        {
            let name = Detail::Field(secrets.mask(&field.name));
            resource.diff.folds.push(Fold::new(Path::default(), policy::new_field(), Some(name)));
        }
    }
}
