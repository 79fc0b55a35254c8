//! GitHub and GitHub Enterprise Server.

use serde_json::{Value as Json, json};

use super::api::{Call, Forge, User};
use super::ci::{Ci, is_on, variable};
use super::labels::Labels;
use super::{actions, pipelines};

pub struct GitHub;

impl Forge for GitHub {
    fn names(&self) -> &'static [&'static str] {
        &["github"]
    }

    fn detect_ci(&self) -> Option<Ci> {
        if is_on("GITHUB_ACTIONS") { Some(actions::read(variable("GITHUB_RUN_ID"))) } else { pipelines::on_github() }
    }

    fn public_api(&self) -> Option<&'static str> {
        Some("https://api.github.com")
    }

    fn api_example(&self) -> &'static str {
        "https://git.example.com/api/v3"
    }

    fn token_variables(&self) -> &'static [&'static str] {
        &["GITHUB_TOKEN", "GH_TOKEN"]
    }

    fn permission(&self) -> &'static str {
        "the permission `pull-requests: write`, which a fork's run does not get"
    }

    fn read_permission(&self) -> &'static str {
        "the permissions `pull-requests: read` and `contents: read`"
    }

    fn max_bytes(&self) -> Option<usize> {
        Some(65_536)
    }

    /// GraphQL answers the token of an app, which that of Actions is too.
    fn other_user_query(&self, api_path: &str) -> Option<Call> {
        let beside_rest = api_path.strip_suffix("/v3").unwrap_or(api_path);
        let body = Some(json!({"query": "{viewer{login}}"}));
        Some(Call { method: "POST", path: format!("{beside_rest}/graphql"), body })
    }

    fn read_other_user(&self, reply: &str) -> Option<User> {
        let reply: Json = serde_json::from_str(reply).ok()?;
        let login = reply["data"]["viewer"]["login"].as_str()?;
        // GraphQL sometimes leaves the suffix off, and a person may have the bare name.
        Some(User { id: None, name: Some(format!("{}[bot]", login.trim_end_matches("[bot]"))) })
    }
}

impl Labels for GitHub {
    fn label_permission(&self) -> &'static str {
        "the permission `pull-requests: write`, and `issues: write` if the repository lacks the label"
    }
}
