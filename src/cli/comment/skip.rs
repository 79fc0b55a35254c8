//! `--skip-if`: the errors that only earn a line in the log.

use super::error::Error;
use super::flags::SkipIf;
use crate::cli::forge::ci::Annotations;
use crate::cli::forge::http::RequestError;
use crate::cli::terminal::log_with_prefix;

pub struct Skips {
    pub cases: Vec<SkipIf>,
    pub annotations: Annotations,
}

impl Skips {
    /// The case that `error` is, or the error again if the flag does not name it.
    pub fn case_of(&self, error: &Error) -> Result<SkipIf, Error> {
        let case = match error {
            Error::NoPullRequest => SkipIf::NoPr,
            Error::NoToken { .. } => SkipIf::NoToken,
            Error::Request { cause: RequestError::Refused(403, _), .. }
            | Error::FalseLabel { cause: RequestError::Refused(403, _), .. } => SkipIf::ReadOnly,
            _ => return Err(error.clone()),
        };
        if self.cases.contains(&case) { Ok(case) } else { Err(error.clone()) }
    }

    pub fn log(&self, case: SkipIf) {
        let Annotations { notice, warning } = self.annotations;
        let (prefix, message) = match case {
            SkipIf::NoPr => (notice, "this run is not for a pull request, so no comment was posted"),
            SkipIf::NoToken => (warning, "this run has no token, so no comment was posted or updated"),
            SkipIf::ReadOnly => (warning, "this run's token is read-only, so no comment was posted or updated"),
        };
        log_with_prefix(prefix, message);
    }
}
