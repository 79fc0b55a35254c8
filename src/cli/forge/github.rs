//! GitHub and GitHub Enterprise Server.

use reqwest::Method;
use serde_json::{Value as Json, json};

use super::api::{Forge, ForgeProfile, Request, User};
use super::ci::{Ci, is_on, variable};
use super::{actions, pipelines};

pub struct GitHub;

impl Forge for GitHub {
    fn profile(&self) -> &'static ForgeProfile {
        &ForgeProfile {
            names: &["github"],
            public_api: Some("https://api.github.com"),
            api_example: "https://git.example.com/api/v3",
            token_variables: &["GITHUB_TOKEN", "GH_TOKEN"],
            permission: "the permission `pull-requests: write`, which a fork's run does not get",
            read_permission: "the permissions `pull-requests: read` and `contents: read`",
            label_permission: "the permission `pull-requests: write`, and `issues: write` if the repository lacks the label",
            max_bytes: Some(65_536),
            headers: &[],
            sign_in_statuses: &[],
            may_fail_to_remove_labels: false,
        }
    }

    fn detect_ci(&self) -> Option<Ci> {
        if is_on("GITHUB_ACTIONS") { Some(actions::read(variable("GITHUB_RUN_ID"))) } else { pipelines::on_github() }
    }

    /// GraphQL answers the token of an app, which that of Actions is too.
    fn other_user_query(&self, api_path: &str) -> Option<Request> {
        let beside_rest = api_path.strip_suffix("/v3").unwrap_or(api_path);
        Some(Request::new(Method::POST, format!("{beside_rest}/graphql"), json!({"query": "{viewer{login}}"})))
    }

    fn read_other_user(&self, reply: &str) -> Option<User> {
        let reply: Json = serde_json::from_str(reply).ok()?;
        let login = reply["data"]["viewer"]["login"].as_str()?;
        // GraphQL sometimes leaves the suffix off, and a person may have the bare name.
        Some(User { login: Some(format!("{}[bot]", login.trim_end_matches("[bot]"))), ..User::default() })
    }
}
