//! Gitea and Forgejo.

use serde::Deserialize;
use serde_json::json;

use super::actions;
use super::api::{Call, Forge, PullRequest, User, encode};
use super::ci::{Ci, is_on, variable};
use super::labels::{Label, Labels};

/// The id of the user that Actions tokens act as.
const ACTIONS_USER: &str = "-2";

pub struct Gitea;

impl Forge for Gitea {
    fn names(&self) -> &'static [&'static str] {
        &["gitea", "forgejo"]
    }

    fn detect_ci(&self) -> Option<Ci> {
        if !is_on("FORGEJO_ACTIONS") && !is_on("GITEA_ACTIONS") {
            return None;
        }
        // A run's page goes by its number in the repository. Newer versions take that for an id without `by_index`.
        let run = variable("GITHUB_RUN_NUMBER").map(|number| number + "?by_index=1");
        Some(Ci { token_variable: Some("GITHUB_TOKEN"), ..actions::read(run) })
    }

    fn public_api(&self) -> Option<&'static str> {
        None
    }

    fn api_example(&self) -> &'static str {
        "https://git.example.com/api/v1"
    }

    fn token_variables(&self) -> &'static [&'static str] {
        &["GITEA_TOKEN", "FORGEJO_TOKEN"]
    }

    fn permission(&self) -> &'static str {
        "the scopes `write:issue`, `read:repository` and `read:user`"
    }

    fn read_permission(&self) -> &'static str {
        "the scope `read:repository`"
    }

    fn max_bytes(&self) -> Option<usize> {
        None
    }

    /// A user's token is refused for want of a scope. A job's has no scopes.
    fn refused_user(&self, refusal: &str) -> Option<User> {
        if refusal.contains("scope") { None } else { Some(User { id: Some(ACTIONS_USER.to_owned()), name: None }) }
    }
}

impl Labels for Gitea {
    fn label_permission(&self) -> &'static str {
        "the scope `write:issue`, of a user who may write to the repository"
    }

    fn read_labels(&self, reply: &str) -> serde_json::Result<Vec<Label>> {
        #[derive(Deserialize)]
        struct Numbered {
            id: u64,
            name: String,
        }
        let labels = serde_json::from_str::<Vec<Numbered>>(reply)?.into_iter();
        Ok(labels.map(|Numbered { id, name }| Label { name, id: id.to_string() }).collect())
    }

    /// Gitea 1.25 answers 500 when a job's own token removes a label.
    fn may_fail_to_remove_labels(&self) -> bool {
        true
    }

    fn define_label(&self, pull: &PullRequest, name: &str, color: &str) -> Option<Call> {
        let path = format!("/repos/{}/labels", encode(&pull.repo));
        Some(Call { method: "POST", path, body: Some(json!({"name": name, "color": color})) })
    }
}
