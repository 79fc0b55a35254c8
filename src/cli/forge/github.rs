//! GitHub and GitHub Enterprise Server.

use super::actions;
use super::api::{Forge, User};
use super::ci::{Ci, is_on, variable};

pub struct GitHub;

impl Forge for GitHub {
    fn names(&self) -> &'static [&'static str] {
        &["github"]
    }

    fn detect_ci(&self) -> Option<Ci> {
        is_on("GITHUB_ACTIONS").then(|| actions::read(variable("GITHUB_RUN_ID")))
    }

    fn public_api(&self) -> Option<&'static str> {
        Some("https://api.github.com")
    }

    fn token_variables(&self) -> &'static [&'static str] {
        &["GITHUB_TOKEN", "GH_TOKEN"]
    }

    fn permission(&self) -> &'static str {
        "the permission `pull-requests: write`, which a fork's or Dependabot's run does not get"
    }

    fn max_bytes(&self) -> Option<usize> {
        Some(65_536)
    }

    fn is_ci_user(&self, user: &User) -> bool {
        user.is_bot || user.name.as_ref().is_some_and(|name| name.ends_with("[bot]"))
    }
}
