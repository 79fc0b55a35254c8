//! How a run can end, and the exit status of each ending.

use std::process::ExitCode;

use tfsift::{Report, Trust};

use super::terminal::log;

/// One message, with the cause and the next step.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

pub enum Outcome {
    Done,
    Changes,
    /// A plan errored or could not be read, and the report says so.
    FailedPlan,
    /// clap has printed why. Its own status would be 2, which means "changes" here.
    BadUsage,
}

/// The flags that let a report decide the outcome.
pub struct Gate {
    pub detailed_exitcode: bool,
    pub trust: Trust,
}

impl Gate {
    /// The gravest outcome that applies.
    pub fn judge(&self, report: &Report) -> Outcome {
        if report.has_errors() {
            Outcome::FailedPlan
        } else if self.detailed_exitcode && report.has_changes(self.trust) {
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
