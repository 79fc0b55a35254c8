//! GitLab, where a comment is a note on a merge request.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::api::Operation::{self, *};
use super::api::{Comment, Commits, Forge, ForgeLabel, ForgeProfile, PullRequest, Request, encode_segment};
use super::ci::{Ci, is_on, variable};

pub struct GitLab;

impl Forge for GitLab {
    fn profile(&self) -> &'static ForgeProfile {
        &ForgeProfile {
            names: &["gitlab"],
            public_api: Some("https://gitlab.com/api/v4"),
            api_example: "https://git.example.com/api/v4",
            token_variables: &["GITLAB_TOKEN"],
            permission: "the scope `api` and the Reporter role; CI_JOB_TOKEN cannot post notes",
            read_permission: "the scope `api` and the Reporter role",
            label_permission: "the scope `api` and the Developer role",
            // Older versions take 1,000,000 characters, and newer ones 1 MiB unless they are set otherwise.
            max_bytes: Some(1_000_000),
            headers: &[],
            sign_in_statuses: &[],
            may_fail_to_remove_labels: false,
        }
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

    fn request(&self, pull: &PullRequest, operation: Operation) -> Request {
        let project = format!("/projects/{}", encode_segment(&pull.repo));
        let merge_request = format!("{project}/merge_requests/{}", pull.number);
        let path_of = |comment: &Comment| format!("{merge_request}/notes/{}", comment.id);
        match operation {
            GetUser => Request::get("/user".to_owned()),
            // Labels are a field of the merge request, and go by name.
            GetPull | ListLabels => Request::get(merge_request),
            ListRoot(commit) => Request::get(format!("{project}/repository/tree?ref={}", encode_segment(commit))),
            GetFile(commit, path) => {
                let (path, commit) = (encode_segment(path), encode_segment(commit));
                Request::get(format!("{project}/repository/files/{path}?ref={commit}"))
            }
            ListComments => Request::get(merge_request + "/notes?per_page=100"),
            CreateComment(text) => Request::new(Method::POST, merge_request + "/notes", json!({"body": text})),
            UpdateComment(comment, text) => Request::new(Method::PUT, path_of(comment), json!({"body": text})),
            DeleteComment(comment) => Request::new(Method::DELETE, path_of(comment), None),
            AddLabel(name) => Request::new(Method::PUT, merge_request, json!({"add_labels": name})),
            RemoveLabel(label) => Request::new(Method::PUT, merge_request, json!({"remove_labels": label.name})),
        }
    }

    fn is_same_label(&self, a: &str, b: &str) -> bool {
        a == b
    }

    fn read_commits(&self, reply: &Json) -> Commits {
        let project = reply["web_url"].as_str().and_then(|url| Some(url.rsplit_once("/-/merge_requests/")?.0));
        Commits::new(&reply["sha"], &reply["diff_refs"]["start_sha"])
            .with_line_url(project, "/-/blob/{commit}/{file}#L{line}")
    }

    fn read_labels(&self, reply: &str) -> serde_json::Result<Vec<ForgeLabel>> {
        #[derive(Deserialize)]
        struct MergeRequest {
            labels: Vec<String>,
        }
        let names = serde_json::from_str::<MergeRequest>(reply)?.labels.into_iter();
        Ok(names.map(|name| ForgeLabel { id: encode_segment(&name), name }).collect())
    }
}
