//! What tfsift needs to know of a forge's labels.

use serde::Deserialize;
use serde_json::json;

use super::api::{Call, PullRequest, encode, encode_segment};

/// A label on a pull request.
#[derive(Clone)]
pub struct Label {
    pub name: String,
    /// What the forge takes it off by, as a part of a path.
    pub id: String,
}

/// The defaults are GitHub's API, which Gitea copies.
pub trait Labels {
    /// Completes the advice "use a token with ...".
    fn label_permission(&self) -> &'static str;

    fn is_same_label(&self, a: &str, b: &str) -> bool {
        a.to_lowercase() == b.to_lowercase()
    }

    /// The first page of a pull request's labels.
    fn labels_path(&self, pull: &PullRequest) -> String {
        format!("{}?per_page=100", issue_labels(pull))
    }

    fn read_labels(&self, reply: &str) -> serde_json::Result<Vec<Label>> {
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }
        let labels = serde_json::from_str::<Vec<Named>>(reply)?.into_iter();
        Ok(labels.map(|Named { name }| Label { id: encode_segment(&name), name }).collect())
    }

    /// Must be safe to repeat, and leave other labels alone.
    fn add_label(&self, pull: &PullRequest, name: &str) -> Call {
        Call { method: "POST", path: issue_labels(pull), body: Some(json!({"labels": [name]})) }
    }

    fn remove_label(&self, pull: &PullRequest, label: &Label) -> Call {
        Call { method: "DELETE", path: format!("{}/{}", issue_labels(pull), label.id), body: None }
    }

    /// Whether a server error on `remove_label` is a reason to use `set_labels`.
    fn may_fail_to_remove_labels(&self) -> bool {
        false
    }

    /// Replaces all labels, so it can undo what another run has done since they were listed.
    fn set_labels(&self, pull: &PullRequest, labels: &[Label]) -> Call {
        let ids: Vec<u64> = labels.iter().filter_map(|label| label.id.parse().ok()).collect();
        Call { method: "PUT", path: issue_labels(pull), body: Some(json!({"labels": ids})) }
    }

    /// Makes the label in the repository, on a forge where adding an unknown one does nothing.
    fn define_label(&self, _pull: &PullRequest, _name: &str, _color: &str) -> Option<Call> {
        None
    }
}

fn issue_labels(pull: &PullRequest) -> String {
    format!("/repos/{}/issues/{}/labels", encode(&pull.repo), pull.number)
}
