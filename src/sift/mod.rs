//! From a parsed plan to its report: diffs each resource alone, then settles what lies between them.

mod draft;
mod drift;
mod notices;
mod open;
mod own_rules;
mod resource;
mod unknown_inputs;

use crate::between;
use crate::diff::{Alignment, Detail, Fold};
use crate::error::Problem;
use crate::path::Path;
use crate::plan::Plan;
use crate::plan::configuration::Index;
use crate::policy::{self, Verdict};
use crate::report::{self, PlanReport};
use crate::rules::{Rules, Whose};
use crate::secrets::{self, Secrets};
use draft::Drafter;
use unknown_inputs::UnknownInputs;

/// What a plan is sifted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Report,
    /// `plan-json`, which also needs to know how lists were aligned.
    Rewrite,
}

/// The report, and for [`Purpose::Rewrite`] the alignments of each of its resources.
pub(crate) fn plan(
    name: &str,
    plan: &Plan,
    rules: &Rules,
    purpose: Purpose,
) -> Result<(PlanReport, Vec<Vec<Alignment>>), Problem> {
    let (secrets, configuration) =
        (secrets::gather(plan, rules, Whose::Everyone)?, Index::new(plan.configuration.as_ref()));
    let drafter = Drafter {
        plan,
        rules,
        secrets: &secrets,
        configuration: &configuration,
        unknown_inputs: &UnknownInputs::new(plan),
        facts: Whose::Everyone,
        masks: Whose::Everyone,
        wants_alignments: purpose == Purpose::Rewrite,
    };
    let draft = drafter.draft(&|_| true)?;
    let own_effects = own_rules::effects(drafter, &draft.report)?;
    let mut report = PlanReport {
        name: name.to_owned(),
        own_effects,
        own_rules: rules.own_citations(),
        matched_own_rules: own_rules::matched(drafter),
        ..draft.report
    };
    between::fold_cascades(plan, &configuration, &secrets, &mut report.resources, draft.unknowns);
    doubt_new_fields(plan, &secrets, &mut report);
    report.groups = report::group(&report.resources);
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
