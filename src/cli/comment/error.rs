//! Why a comment could not be posted, or a label set. Each message gives the next step.

use crate::cli::forge::http::{RequestError, SetupError};
use crate::cli::terminal::one_line;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CommentError {
    #[error(
        "this is no CI that tfsift knows, or it builds a repository of another forge; give --forge, --api-url, --repo and --pr"
    )]
    NoForge,
    #[error("the server is not known; give --api-url, such as {example}")]
    NoServer { example: &'static str },
    #[error("the repository is not known; give --repo OWNER/NAME")]
    NoRepository,
    #[error("this run is not for a pull request; run it on one, or give --pr N")]
    NoPullRequest,
    #[error("no token; set TFSIFT_TOKEN or {} to one with {permission}", variables.join(" or "))]
    NoToken { variables: &'static [&'static str], permission: &'static str },
    #[error("this pipeline builds a repository of another forge, and TFSIFT_TOKEN may not be for that one; set {}, or give --forge", variables.join(" or "))]
    WhoseToken { variables: &'static [&'static str] },
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("cannot post the comment: {}{}", cause.to_string().trim_end(), advice(cause, permission))]
    Request { cause: RequestError, permission: &'static str },
    #[error("cannot set the label {}, so a stale one may stand: {}{}", one_line(name), cause.to_string().trim_end(), label_advice(cause, permission))]
    Label { name: String, cause: RequestError, permission: &'static str },
    #[error("the label {} is false now, and cannot be removed: {}{}", one_line(name), cause.to_string().trim_end(), label_advice(cause, permission))]
    FalseLabel { name: String, cause: RequestError, permission: &'static str },
}

fn label_advice(cause: &RequestError, permission: &str) -> String {
    match cause {
        RequestError::Refused(..) | RequestError::SignIn(_) | RequestError::Ignored => {
            format!("; labels need a token with {permission}")
        }
        _ => String::new(),
    }
}

fn advice(cause: &RequestError, permission: &str) -> String {
    match cause {
        RequestError::Refused(401, _) | RequestError::SignIn(_) => {
            format!("; the token is wrong or has expired: use one with {permission}")
        }
        RequestError::Refused(403, _) => format!("; use a token with {permission}"),
        RequestError::Refused(404, _) => {
            format!("; check --api-url, --repo and --pr, and use a token that sees the repository, with {permission}")
        }
        RequestError::Refused(status, message) if *status == 413 || message.contains("too long") => {
            "; give a smaller --max-bytes".to_owned()
        }
        _ => String::new(),
    }
}
