//! GitLab, where a comment is a note on a merge request.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::api::{Call, Commits, Forge, PullRequest, encode_segment};
use super::ci::{Ci, is_on, variable};
use super::labels::{Label, Labels};

pub struct GitLab;

impl Forge for GitLab {
    fn names(&self) -> &'static [&'static str] {
        &["gitlab"]
    }

    fn detect_ci(&self) -> Option<Ci> {
        if !is_on("GITLAB_CI") {
            return None;
        }
        let pull_request = variable("CI_MERGE_REQUEST_IID").and_then(|number| number.parse().ok());
        // The first is set only where the second is a merge commit.
        let commit = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").or_else(|| variable("CI_COMMIT_SHA"));
        Some(Ci {
            api_url: variable("CI_API_V4_URL"),
            // CI_PROJECT_ID may be the fork.
            repo: variable("CI_MERGE_REQUEST_PROJECT_ID").or_else(|| variable("CI_PROJECT_ID")),
            pull_request,
            pull_request_head: if pull_request.is_some() { commit.clone() } else { None },
            commit,
            run_url: variable("CI_JOB_URL").or_else(|| variable("CI_PIPELINE_URL")),
            certificate_file: variable("CI_SERVER_TLS_CA_FILE"),
            ..Ci::default()
        })
    }

    fn public_api(&self) -> Option<&'static str> {
        Some("https://gitlab.com/api/v4")
    }

    fn api_example(&self) -> &'static str {
        "https://git.example.com/api/v4"
    }

    fn token_variables(&self) -> &'static [&'static str] {
        &["GITLAB_TOKEN"]
    }

    fn permission(&self) -> &'static str {
        "the scope `api` and the Reporter role; CI_JOB_TOKEN cannot post notes"
    }

    fn read_permission(&self) -> &'static str {
        "the scope `api` and the Reporter role"
    }

    /// Older versions take 1,000,000 characters, and newer ones 1 MiB unless they are set otherwise.
    fn max_bytes(&self) -> Option<usize> {
        Some(1_000_000)
    }

    fn pull_path(&self, pull: &PullRequest) -> String {
        merge_request(pull)
    }

    fn read_commits(&self, reply: &Json) -> Commits {
        Commits::new(&reply["sha"], &reply["diff_refs"]["start_sha"])
    }

    fn root_path(&self, pull: &PullRequest, commit: &str) -> String {
        format!("{}/repository/tree?ref={}", project(pull), encode_segment(commit))
    }

    fn file_path(&self, pull: &PullRequest, commit: &str, file: &str) -> String {
        format!("{}/repository/files/{}?ref={}", project(pull), encode_segment(file), encode_segment(commit))
    }

    fn create_path(&self, pull: &PullRequest) -> String {
        format!("{}/notes", merge_request(pull))
    }

    fn comment_path(&self, pull: &PullRequest, id: &str) -> String {
        format!("{}/{id}", self.create_path(pull))
    }

    fn update_method(&self) -> &'static str {
        "PUT"
    }
}

/// Labels are a field of the merge request, and go by name.
impl Labels for GitLab {
    fn label_permission(&self) -> &'static str {
        "the scope `api` and the Developer role"
    }

    fn is_same_label(&self, a: &str, b: &str) -> bool {
        a == b
    }

    fn labels_path(&self, pull: &PullRequest) -> String {
        merge_request(pull)
    }

    fn read_labels(&self, reply: &str) -> serde_json::Result<Vec<Label>> {
        #[derive(Deserialize)]
        struct MergeRequest {
            labels: Vec<String>,
        }
        let names = serde_json::from_str::<MergeRequest>(reply)?.labels.into_iter();
        Ok(names.map(|name| Label { id: encode_segment(&name), name }).collect())
    }

    fn add_label(&self, pull: &PullRequest, name: &str) -> Call {
        Call { method: "PUT", path: merge_request(pull), body: Some(json!({"add_labels": name})) }
    }

    fn remove_label(&self, pull: &PullRequest, label: &Label) -> Call {
        Call { method: "PUT", path: merge_request(pull), body: Some(json!({"remove_labels": label.name})) }
    }
}

fn merge_request(pull: &PullRequest) -> String {
    format!("{}/merge_requests/{}", project(pull), pull.number)
}

fn project(pull: &PullRequest) -> String {
    format!("/projects/{}", encode_segment(&pull.repo))
}
