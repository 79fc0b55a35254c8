//! All the inputs of one run, sifted together.

use rayon::prelude::*;

use crate::error::{Error, Problem};
use crate::plan::stream::Found;
use crate::plan::{self, Input};
use crate::report::Report;
use crate::rewrite::Original;
use crate::rules::Rules;
use crate::sift::{self, Named, Planning, Purpose};

/// The plans of one run, and what is known of the command that made them. A secret that any of them marks is masked
/// in all.
#[derive(Default)]
#[non_exhaustive]
pub struct Run {
    /// Each input, or the name of one that could not be read and why.
    inputs: Vec<Result<Input, (String, String)>>,
    earlier: Vec<Input>,
    planning: Planning,
}

impl Run {
    /// Adds the plans in an input.
    pub fn add(&mut self, input: Input) {
        self.inputs.push(Ok(input));
    }

    /// Adds a plan that could not be read, which fails the report.
    pub fn add_unreadable(&mut self, name: &str, problem: &str) {
        self.inputs.push(Err((name.to_owned(), problem.to_owned())));
    }

    /// Adds plans to hold the others against, each against the one of its name. The report then tells only what
    /// differs; see [`Report::does_more`].
    pub fn add_earlier(&mut self, input: Input) {
        self.earlier.push(input);
    }

    /// Passes on the exit status of the command that planned. Anything but 0 or 2 fails the report.
    pub fn set_plan_status(&mut self, status: i32) {
        self.planning.failed_with = Some(status).filter(|status| !matches!(status, 0 | 2));
    }

    /// Passes on an input variable that the command was given. Its value is masked in those warnings and errors,
    /// unless a plan says that it is no secret.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        self.planning.variables.push((name.to_owned(), value.to_owned()));
    }

    /// Passes on what that command printed, with or without `-json`. Its warnings and errors join the report, masked.
    pub fn set_plan_log(&mut self, log: &str) {
        self.planning.diagnostics = plan::log::diagnostics(log);
    }

    /// It is an error if there is one input, none of its plans can be read, and the command that planned gives no
    /// reason; or if an earlier plan cannot be read or has failed. Any other failure is in the report; see
    /// [`Report::has_errors`].
    pub fn sift(&self, rules: &Rules) -> Result<Report, Error> {
        let texts: Vec<_> = (self.inputs.par_iter())
            .map(|input| match input {
                Ok(input) => (&input.name, input.text()),
                Err((name, problem)) => (name, Err(Problem::Given(problem.clone()))),
            })
            .collect();
        let plans = texts.par_iter().flat_map_iter(|(name, text)| match text {
            Ok(text) => named(name, plan::stream::plans(text)),
            Err(problem) => named(name, vec![Found::failed(Problem::Given(problem.to_string()))]),
        });
        let earlier_texts =
            self.earlier.iter().map(|input| input.text().map_err(|problem| Error::earlier(&input.name, problem)));
        let earlier_texts = earlier_texts.collect::<Result<Vec<_>, _>>()?;
        let earlier = (&self.earlier, &earlier_texts).into_par_iter();
        let earlier: Vec<_> =
            earlier.flat_map_iter(|(input, text)| named(&input.name, plan::stream::plans(text))).collect();
        if let Some(error) = earlier.iter().find_map(|each| Some(Error::earlier(&each.name, each.fault()?))) {
            return Err(error);
        }
        let (report, _) = sift::run(&plans.collect::<Vec<_>>(), &earlier, &self.planning, rules, Purpose::Report);
        match texts.as_slice() {
            [(name, _)] => readable(name, report),
            _ => Ok(report),
        }
    }
}

/// The report of one text, and the JSON of each of its plans.
pub(crate) fn sift_text<'t>(
    name: &str,
    text: &'t str,
    rules: &Rules,
    purpose: Purpose,
) -> Result<(Report, Vec<Original<'t>>), Error> {
    let plans = named(name, plan::stream::plans(text));
    let texts: Vec<_> = plans.iter().map(|plan| plan.found.json).collect();
    let (report, alignments) = sift::run(&plans, &[], &Planning::default(), rules, purpose);
    Ok((
        readable(name, report)?,
        texts.into_iter().zip(alignments).map(|(json, alignments)| Original { json, alignments }).collect(),
    ))
}

fn named<'t>(name: &str, found: Vec<Found<'t>>) -> Vec<Named<'t>> {
    let is_alone = found.len() == 1;
    let name_of = |at: usize, found: &Found| match found.unit {
        Some(unit) => unit.to_owned(),
        None if is_alone => name.to_owned(),
        None => format!("{name} ({})", at + 1),
    };
    found.into_iter().enumerate().map(|(at, found)| Named { name: name_of(at, &found), found }).collect()
}

fn readable(name: &str, report: Report) -> Result<Report, Error> {
    let has_nothing_else = report.plans.iter().all(|plan| plan.problem().is_some() && plan.notices.len() == 1);
    match report.plans.first().and_then(|plan| plan.problem()).filter(|_| has_nothing_else) {
        Some(problem) => Err(Error::plan(name, problem)),
        None => Ok(report),
    }
}
