//! Gitea and Forgejo.

use super::actions;
use super::api::{Forge, User};
use super::ci::{Ci, is_on, variable};

/// The id of the user that Actions tokens act as.
const ACTIONS_USER: &str = "-2";

pub struct Gitea;

impl Forge for Gitea {
    fn names(&self) -> &'static [&'static str] {
        &["gitea", "forgejo"]
    }

    fn detect_ci(&self) -> Option<Ci> {
        (is_on("FORGEJO_ACTIONS") || is_on("GITEA_ACTIONS")).then(|| {
            // A run's page goes by its number in the repository. Newer versions take that for an id without `by_index`.
            let run = variable("GITHUB_RUN_NUMBER").map(|number| number + "?by_index=1");
            Ci { token_variable: Some("GITHUB_TOKEN"), ..actions::read(run) }
        })
    }

    fn public_api(&self) -> Option<&'static str> {
        None
    }

    fn token_variables(&self) -> &'static [&'static str] {
        &["GITEA_TOKEN", "FORGEJO_TOKEN"]
    }

    fn permission(&self) -> &'static str {
        "the scopes `write:issue` and `read:user`"
    }

    fn max_bytes(&self) -> Option<usize> {
        None
    }

    /// A user's token is refused for want of a scope. A job's has no scopes.
    fn refused_user(&self, refusal: &str) -> Option<User> {
        (!refusal.contains("scope")).then(|| User { id: Some(ACTIONS_USER.to_owned()), name: None })
    }
}
