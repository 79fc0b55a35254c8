//! Why a comment could not be posted. Each message gives the next step.

use crate::cli::forge::http::{RequestError, SetupError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("this is no CI that tfsift knows; give --forge, --api-url, --repo and --pr")]
    NoForge,
    #[error("the server is not known; give --api-url, such as https://git.example.com/api/v1")]
    NoServer,
    #[error("the repository is not known; give --repo OWNER/NAME")]
    NoRepository,
    #[error("this run is not for a pull request; run it on one, or give --pr N")]
    NoPullRequest,
    #[error("no token; set TFSIFT_TOKEN or {} to one with {permission}", variables.join(" or "))]
    NoToken { variables: &'static [&'static str], permission: &'static str },
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("cannot post the comment: {}{}", cause.to_string().trim_end(), advice(cause, permission))]
    Request { cause: RequestError, permission: &'static str },
}

fn advice(cause: &RequestError, permission: &str) -> String {
    match cause {
        RequestError::Refused(401, _) => format!("; the token is wrong or has expired: use one with {permission}"),
        RequestError::Refused(403, _) => format!("; use a token with {permission}"),
        RequestError::Refused(404, _) => {
            format!("; check --api-url, --repo and --pr, and use a token that sees the repository, with {permission}")
        }
        RequestError::Refused(413 | 422, _) => {
            "; if the comment is too long for it, give a smaller --max-bytes".to_owned()
        }
        _ => String::new(),
    }
}
