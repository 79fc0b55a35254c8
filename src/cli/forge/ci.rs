//! What a CI's environment says of the repository, the pull request and the run.

pub use crate::cli::environment::variable;

#[derive(Default)]
pub struct Ci {
    pub api_url: Option<String>,
    pub repo: Option<String>,
    pub pull_request: Option<u64>,
    /// Holds the job's own token, where that is none of the forge's usual variables.
    pub token_variable: Option<&'static str>,
    /// The CI belongs to another forge and no `--forge` says where to post, so `TFSIFT_TOKEN` may be for either.
    pub forge_is_guessed: bool,
    /// The certificates by which the runner itself trusts the forge.
    pub certificate_file: Option<String>,
    /// The pull request's head when the run began.
    pub pull_request_head: Option<String>,
    /// What the CI runs for, which may be a merge commit or another branch.
    pub commit: Option<String>,
    pub run_url: Option<String>,
    pub annotations: Annotations,
}

/// What a line of the log starts with, for the CI to show it on the run's page.
#[derive(Clone, Copy, Default)]
pub struct Annotations {
    pub notice: &'static str,
    pub warning: &'static str,
}

impl Ci {
    /// Drops what holds only for the CI's own forge.
    pub fn for_another_forge(self) -> Self {
        let Self { pull_request_head, commit, run_url, annotations, .. } = self;
        Self { pull_request_head, commit, run_url, annotations, ..Self::default() }
    }
}

/// Azure Pipelines leaves `$(NAME)` as it is written if the run has no such secret.
pub fn secret(name: &str) -> Option<String> {
    variable(name).filter(|value| !value.starts_with("$("))
}

pub fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| value != "false")
}
