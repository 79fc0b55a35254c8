//! How a run can end, and the exit status of each ending.

use tfsift::{Deny, Report, Trust};

use super::terminal::{log, one_line};

/// Of those that are denied, named in the log. The report has all.
const MAX_NAMED: usize = 5;

/// One message, with the cause and the next step.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

pub enum Exit {
    Done = 0,
    /// Also for bad usage. clap's own status for that is 2, which means "changes" here.
    Failed = 1,
    Changes = 2,
    Denied = 3,
}

/// The flags that let a report decide the exit status.
pub struct Gate {
    pub detailed_exitcode: bool,
    pub trust: Trust,
    pub denied: Vec<Deny>,
    pub allowed: Vec<String>,
}

impl Gate {
    /// The gravest ending that applies. A denial is logged.
    pub fn judge(&self, report: &Report) -> Result<Exit, Failure> {
        if report.has_errors() {
            return Err("a plan errored or could not be read, as the report says; fix that and plan again".into());
        }
        let named: Vec<_> = report.denied().take(MAX_NAMED).map(one_line).collect();
        if !named.is_empty() {
            let more = if report.denied().count() > MAX_NAMED { " and more" } else { "" };
            let named = named.join(", ");
            log(format_args!("--deny refuses the change to {named}{more}; if it is meant, name it with --allow"));
            return Ok(Exit::Denied);
        }
        Ok(if self.detailed_exitcode && report.does_more(self.trust) { Exit::Changes } else { Exit::Done })
    }
}
