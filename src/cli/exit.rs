//! How a run can end, and the exit status of each ending.

use std::process::ExitCode;

use tfsift::{Deny, Report, Trust};

use super::terminal::{log, one_line};

/// Of those that are denied, named in the log. The report has all.
const MAX_NAMED: usize = 5;

/// One message, with the cause and the next step.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

pub enum Outcome {
    Done,
    Changes,
    /// With the addresses.
    Denied(Vec<String>),
    /// A plan errored or could not be read, and the report says so.
    FailedPlan,
    /// clap has printed why. Its own status would be 2, which means "changes" here.
    BadUsage,
}

/// The flags that let a report decide the outcome.
pub struct Gate {
    pub detailed_exitcode: bool,
    pub trust: Trust,
    pub denied: Vec<Deny>,
    pub allowed: Vec<String>,
}

impl Gate {
    /// The gravest outcome that applies.
    pub fn judge(&self, report: &Report) -> Outcome {
        if report.has_errors() {
            Outcome::FailedPlan
        } else if report.denied().next().is_some() {
            Outcome::Denied(report.denied().map(one_line).collect())
        } else if self.detailed_exitcode && report.does_more(self.trust) {
            Outcome::Changes
        } else {
            Outcome::Done
        }
    }
}

/// Also logs the cause of a failure.
pub fn status(result: Result<Outcome, Failure>) -> ExitCode {
    ExitCode::from(match result {
        Ok(Outcome::Done) => 0,
        Ok(Outcome::Changes) => 2,
        Ok(Outcome::Denied(addresses)) => {
            let more = if addresses.len() > MAX_NAMED { " and more" } else { "" };
            let named = addresses[..addresses.len().min(MAX_NAMED)].join(", ");
            log(format_args!("--deny refuses the change to {named}{more}; if it is meant, name it with --allow"));
            3
        }
        Ok(Outcome::BadUsage) => 1,
        Ok(Outcome::FailedPlan) => {
            log("a plan errored or could not be read, as the report says; fix that and plan again");
            1
        }
        Err(failure) => {
            log(failure);
            1
        }
    })
}
