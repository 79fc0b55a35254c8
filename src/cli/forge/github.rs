//! GitHub and GitHub Enterprise Server.

use serde_json::{Value as Json, json};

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
        "the permission `pull-requests: write`, which a fork's run does not get"
    }

    fn max_bytes(&self) -> Option<usize> {
        Some(65_536)
    }

    /// GraphQL answers the token of an app, which that of Actions is too.
    fn app_query(&self, api_path: &str) -> Option<(String, Json)> {
        let beside_rest = api_path.strip_suffix("/v3").unwrap_or(api_path);
        Some((format!("{beside_rest}/graphql"), json!({"query": "{viewer{login}}"})))
    }

    fn read_app(&self, reply: &str) -> Option<User> {
        let reply: Json = serde_json::from_str(reply).ok()?;
        let login = reply["data"]["viewer"]["login"].as_str()?;
        // GraphQL sometimes leaves the suffix off, and a person may have the bare name.
        Some(User { id: None, name: Some(format!("{}[bot]", login.trim_end_matches("[bot]"))) })
    }
}
