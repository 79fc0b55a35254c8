//! Gitea and Forgejo.

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::actions;
use super::api::{Forge, ForgeLabel, ForgeProfile, PullRequest, Request, User, encode};
use super::ci::{Ci, is_on, variable};

/// The id of the user that Actions tokens act as.
const ACTIONS_USER: i64 = -2;

pub struct Gitea;

impl Forge for Gitea {
    fn profile(&self) -> &'static ForgeProfile {
        &ForgeProfile {
            names: &["gitea", "forgejo"],
            public_api: None,
            api_example: "https://git.example.com/api/v1",
            token_variables: &["GITEA_TOKEN", "FORGEJO_TOKEN"],
            permission: "the scopes `write:issue`, `read:repository` and `read:user`",
            read_permission: "the scope `read:repository`",
            label_permission: "the scope `write:issue`, of a user who may write to the repository",
            max_bytes: None,
            headers: &[],
            sign_in_statuses: &[],
            // Gitea 1.25 answers 500 when a job's own token removes a label.
            may_fail_to_remove_labels: true,
        }
    }

    fn detect_ci(&self) -> Option<Ci> {
        if !is_on("FORGEJO_ACTIONS") && !is_on("GITEA_ACTIONS") {
            return None;
        }
        // A run's page goes by its number in the repository. Newer versions take that for an id without `by_index`.
        let run = variable("GITHUB_RUN_NUMBER").map(|number| number + "?by_index=1");
        Some(Ci { token_variable: Some("GITHUB_TOKEN"), ..actions::read(run) })
    }

    /// A user's token is refused for want of a scope. A job's has no scopes.
    fn refused_user(&self, refusal: &str) -> Option<User> {
        if refusal.contains("scope") { None } else { Some(User { id: Some(json!(ACTIONS_USER)), ..User::default() }) }
    }

    fn read_labels(&self, reply: &str) -> serde_json::Result<Vec<ForgeLabel>> {
        #[derive(Deserialize)]
        struct GiteaLabel {
            id: u64,
            name: String,
        }
        let labels = serde_json::from_str::<Vec<GiteaLabel>>(reply)?.into_iter();
        Ok(labels.map(|GiteaLabel { id, name }| ForgeLabel { name, id: id.to_string() }).collect())
    }

    fn define_label(&self, pull: &PullRequest, name: &str, color: &str) -> Option<Request> {
        let path = format!("/repos/{}/labels", encode(&pull.repo));
        Some(Request::new(Method::POST, path, json!({"name": name, "color": color})))
    }
}
