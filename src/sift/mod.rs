//! From parsed plans to their report: gathers the secrets of all, diffs each resource alone, then settles what lies
//! between resources.

mod draft;
mod drift;
mod notices;
mod open;
mod own_rules;
mod resource;
mod unknown_inputs;

use rayon::prelude::*;

use crate::between::{self, Scene};
use crate::diff::{Alignment, Detail, Fold};
use crate::error::Problem;
use crate::path::Path;
use crate::plan::Plan;
use crate::plan::configuration::Index;
use crate::plan::stream::Found;
use crate::policy::{self, Verdict};
use crate::report::{self, PlanReport, Report};
use crate::rules::{Rules, Whose};
use crate::secrets::{self, SecretIndex, Secrets};
use draft::Drafter;
pub(crate) use notices::Planning;
use unknown_inputs::UnknownInputs;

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

/// Those of each resource in a plan's report, for [`Purpose::Rewrite`].
type Alignments = Vec<Vec<Alignment>>;

/// What every plan of a run is sifted with.
struct Shared<'s> {
    rules: &'s Rules,
    secrets: SecretIndex<'s>,
    /// The secrets that there would be without the project's own rules, if those bear on any.
    built_in_secrets: Option<SecretIndex<'s>>,
    purpose: Purpose,
}

pub(crate) fn run(
    plans: Vec<Named>,
    planning: &Planning,
    rules: &Rules,
    purpose: Purpose,
) -> (Report, Vec<Alignments>) {
    let parsed: Vec<_> = plans.iter().filter_map(|named| named.found.plan.as_ref().ok()).collect();
    let (secrets, problems) = secrets::gather(&parsed, rules, Whose::Everyone);
    let built_in_secrets =
        (!rules.own_mask_sources().is_empty()).then(|| secrets::gather(&parsed, rules, Whose::BuiltIn).0);
    let shared = Shared { rules, secrets, built_in_secrets, purpose };

    let mut problems = problems.into_iter();
    let plans: Vec<_> = plans
        .into_iter()
        .map(|named| (named.found.plan.is_ok().then(|| problems.next()).flatten().flatten(), named))
        .collect();
    let sifted = plans.into_par_iter().map(|(problem, Named { name, found })| {
        let sifted = problem.map_or(found.plan, Err).and_then(|parsed| plan(&parsed, &shared));
        let (mut report, alignments) =
            sifted.unwrap_or_else(|problem| (PlanReport::unreadable("", problem.to_string()), Vec::new()));
        report.notices.splice(0..0, notices::beside(found.beside));
        (PlanReport { name, ..report }, alignments)
    });
    let (mut plans, alignments): (Vec<_>, _) = sifted.unzip();
    planning.add_to(&mut plans, &Secrets::new(&shared.secrets));
    (Report { plans }, alignments)
}

fn plan(plan: &Plan, shared: &Shared) -> Result<(PlanReport, Alignments), Problem> {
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
    let draft = drafter.draft(&|_| true)?;
    let mut report = PlanReport {
        own_effects: own_rules::effects(drafter, shared.built_in_secrets.as_ref(), &draft.report)?,
        own_rules: shared.rules.own_citations(),
        matched_own_rules: own_rules::matched(drafter),
        ..draft.report
    };
    let secrets = Secrets::new(&shared.secrets);
    between::fold_cascades(plan, &configuration, &secrets, &mut report.resources, &draft.unknowns);
    doubt_new_fields(plan, &secrets, &mut report);
    report.relations = between::relate(&Scene {
        plan,
        configuration: &configuration,
        resources: &report.resources,
        unknowns: &draft.unknowns,
        secrets: &shared.secrets,
        reopen: &drafter,
    });
    report.sections = report::sections(&report.resources, &report.relations);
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
