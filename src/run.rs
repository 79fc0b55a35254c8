//! All the inputs of one run, sifted together.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rayon::prelude::*;

use crate::config::source::Source;
use crate::error::{Error, Problem};
use crate::plan::stream::FoundPlan;
use crate::plan::{self, Input};
use crate::present::notices::Planning;
use crate::present::report::{PlanReport, Report, Trust};
use crate::rewrite::{self, AlignedPlan};
use crate::rules::Rules;
use crate::sift::{self, Named, Purpose};

/// The plans of one run, and what is known of the command that made them. A secret that any of them marks is masked
/// in all.
#[derive(Default)]
#[non_exhaustive]
pub struct Run {
    /// Each input, or the name of one that could not be read and why.
    inputs: Vec<Result<Input, (String, String)>>,
    earlier: Vec<Input>,
    /// That of each input and earlier input that has one, by its index.
    sources: BTreeMap<usize, Source>,
    earlier_sources: BTreeMap<usize, Source>,
    planning: Planning,
}

impl Run {
    pub(crate) fn of(input: &Input) -> Self {
        Self { inputs: vec![Ok(input.clone())], ..Self::default() }
    }

    /// The same run with no earlier plan, whose report is that of the whole plans.
    #[must_use]
    pub fn without_earlier(&self) -> Self {
        Self {
            inputs: self.inputs.clone(),
            sources: self.sources.clone(),
            planning: self.planning.clone(),
            ..Self::default()
        }
    }

    /// The one input with its source, and what is known of the command that planned.
    pub(crate) fn only_input(&self) -> Option<(&Input, Option<&Source>, &Planning)> {
        let [Ok(input)] = &self.inputs[..] else { return None };
        Some((input, self.sources.get(&0), &self.planning))
    }

    /// Adds the plans in an input.
    pub fn add(&mut self, input: Input) {
        self.inputs.push(Ok(input));
    }

    /// Adds one plan with the source that made it. If an earlier plan has its source too, the two are compared.
    pub fn add_with_source(&mut self, input: Input, source: Source) {
        self.sources.insert(self.inputs.len(), source);
        self.add(input);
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

    /// The same for one plan with the source that made it.
    pub fn add_earlier_with_source(&mut self, input: Input, source: Source) {
        self.earlier_sources.insert(self.earlier.len(), source);
        self.add_earlier(input);
    }

    /// Vouches that the earlier plans were made from the same commit. Without that, a change that sets a value by an
    /// expression that the plan cannot show is only likely the same.
    pub fn set_same_source(&mut self, is_same: bool) {
        self.planning.is_same_source = is_same;
    }

    /// Passes on the exit status of the command that planned. Anything but 0 or 2 fails the report.
    pub fn set_plan_status(&mut self, status: i32) {
        self.planning.failed_with = Some(status).filter(|status| !matches!(status, 0 | 2));
    }

    /// Passes on an input variable that the command was given. Its value is masked in those warnings and errors,
    /// unless a plan says that it is no secret.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        self.planning.variables.values.push((name.to_owned(), value.to_owned()));
    }

    /// Passes on the text of a file of variables, in HCL or JSON. It need not parse. Its strings are masked in those
    /// warnings and errors, unless they are plainly harmless.
    pub fn add_variable_file(&mut self, text: &str) {
        self.planning.variables.files.push(text.to_owned());
    }

    /// Passes on a secret that no plan need mark, such as the token for the forge. It is masked wherever it stands.
    pub fn add_token(&mut self, token: &str) {
        self.planning.tokens.push(token.to_owned());
    }

    /// Whether the log of the command has any warning or error.
    pub fn has_plan_messages(&self) -> bool {
        !self.planning.diagnostics.is_empty()
    }

    /// Passes on what that command printed, with or without `-json`. Its warnings and errors join the report, masked.
    pub fn set_plan_log(&mut self, log: &str) {
        self.planning.diagnostics = plan::log::diagnostics(log);
    }

    /// It is an error if there is one input, none of its plans can be read, and the command that planned gives no
    /// reason; or if an earlier plan cannot be read or has failed. Any other failure is in the report; see
    /// [`Report::has_errors`].
    pub fn sift(&self, rules: &Rules) -> Result<Report, Error> {
        self.run(rules, Purpose::Report, |_, _| Ok(()))
    }

    /// The same, and the report also holds the cures that [`Format::Suggestions`](crate::Format::Suggestions) prints,
    /// with their places if a plan has its source.
    pub fn advise(&self, rules: &Rules) -> Result<Report, Error> {
        self.run(rules, Purpose::Advice, |_, _| Ok(()))
    }

    /// Sifts, and writes each plan in Terraform's own JSON format, with freely ordered blocks in matching order and
    /// noise turned into no-ops. Like its input, and unlike every [`Format`](crate::Format), this holds secrets.
    ///
    /// That format has no room to say that a plan is missing. So it is an error if one cannot be read, and nothing is
    /// written if the command that planned has failed; see [`Report::has_errors`].
    pub fn rewrite(&self, rules: &Rules, trust: Trust, mut out: impl Write) -> Result<Report, Error> {
        self.run(rules, Purpose::Rewrite, |report, originals| {
            if self.planning.has_failed() {
                return Ok(());
            }
            for plan in &report.plans {
                if let Some(problem) = plan.problem() {
                    return Err(Error::plan(&plan.name, problem));
                }
            }
            // The plan step's warnings may stand first, as a plan of their own.
            let plans = &report.plans[report.plans.len() - originals.len()..];
            for (plan, original) in plans.iter().zip(originals) {
                rewrite::rewrite(original, plan, trust, &mut out).map_err(io::Error::from)?;
                writeln!(out)?;
            }
            Ok(out.flush()?)
        })
    }

    /// The one road from inputs to a report. `finish` is given the report while the plans' JSON is still at hand.
    fn run(
        &self,
        rules: &Rules,
        purpose: Purpose,
        finish: impl FnOnce(&Report, &[AlignedPlan]) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        let texts: Vec<_> = (self.inputs.par_iter())
            .map(|input| match input {
                Ok(input) => (&input.stack.name, input.text()),
                Err((name, problem)) => (name, Err(Problem::Given(problem.clone()))),
            })
            .collect();
        let plans: Vec<_> = (texts.par_iter().enumerate())
            .flat_map_iter(|(at, (name, text))| match text {
                Ok(text) => with_source(named(name, plan::stream::plans(text)), self.sources.get(&at)),
                Err(problem) => named(name, vec![FoundPlan::failed(Problem::Given(problem.to_string()))]),
            })
            .collect();

        let earlier_texts =
            self.earlier.iter().map(|input| input.text().map_err(|problem| Error::earlier(&input.stack.name, problem)));
        let earlier_texts = earlier_texts.collect::<Result<Vec<_>, _>>()?;
        let earlier = (&self.earlier, &earlier_texts).into_par_iter();
        let earlier = earlier.enumerate().flat_map_iter(|(at, (input, text))| {
            with_source(named(&input.stack.name, plan::stream::plans(text)), self.earlier_sources.get(&at))
        });
        let earlier: Vec<_> = earlier.collect();
        if let Some(error) = earlier.iter().find_map(|each| Some(Error::earlier(&each.name, each.fault()?))) {
            return Err(error);
        }

        let (report, alignments) = sift::run(&plans, &earlier, &self.planning, rules, purpose);
        let mut report = match texts.as_slice() {
            [(name, _)] => readable(name, report)?,
            _ => report,
        };

        let originals: Vec<_> = plans
            .iter()
            .zip(alignments)
            .map(|(plan, alignments)| AlignedPlan { json: plan.found.json, alignments })
            .collect();
        finish(&report, &originals)?;

        // Only now, so that the sections of a large report take the memory that the plans leave.
        drop(originals);
        drop((plans, earlier));
        report.plans.par_iter_mut().for_each(PlanReport::arrange);
        Ok(report)
    }
}

pub(crate) fn named<'t>(name: &str, found: Vec<FoundPlan<'t>>) -> Vec<Named<'t>> {
    let is_alone = found.len() == 1;
    let name_of = |at: usize, found: &FoundPlan| match found.unit {
        Some(unit) => unit.to_owned(),
        None if is_alone => name.to_owned(),
        None => format!("{name} ({})", at + 1),
    };
    found.into_iter().enumerate().map(|(at, found)| Named { name: name_of(at, &found), found, source: None }).collect()
}

/// Among several plans, nothing says whose it is.
fn with_source<'t>(mut plans: Vec<Named<'t>>, source: Option<&'t Source>) -> Vec<Named<'t>> {
    if let [only] = &mut plans[..] {
        only.source = source;
    }
    plans
}

fn readable(name: &str, report: Report) -> Result<Report, Error> {
    let has_nothing_else = report.plans.iter().all(|plan| plan.problem().is_some() && plan.notices.len() == 1);
    match report.plans.first().and_then(|plan| plan.problem()) {
        Some(problem) if has_nothing_else => Err(Error::plan(name, problem)),
        _ => Ok(report),
    }
}
