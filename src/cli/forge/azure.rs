//! Azure DevOps, where a comment stands in a thread. The API's URL is the organisation's, or a collection's.

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::api::Operation::{self, *};
use super::api::{Comment, Commits, Forge, ForgeLabel, ForgeProfile, PullRequest, Request, User, encode_segment};
use super::ci::{Ci, variable};
use super::pipelines::{self, JOB_TOKEN};

/// Azure DevOps Server 2020 has no later one.
const VERSION: &str = "api-version=6.0";
/// The oldest in which labels are out of preview.
const LABELS_VERSION: &str = "api-version=7.0";
const EMPTY_BLOB: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
/// It has only preview versions, and Microsoft's client for Node names none.
const USER_PATH: &str = "/_apis/connectionData";

pub struct Azure;

impl Forge for Azure {
    fn profile(&self) -> &'static ForgeProfile {
        &ForgeProfile {
            names: &["azure"],
            public_api: None,
            api_example: "https://dev.azure.com/ORGANIZATION",
            token_variables: &["AZURE_DEVOPS_EXT_PAT", JOB_TOKEN],
            permission: "the scopes `Pull Request Threads (Read & write)` and `Code (Read)`; or map SYSTEM_ACCESSTOKEN \
                under the step's `env:`, and allow the build service `Contribute to pull requests`",
            read_permission: "the scope `Code (Read)`",
            label_permission: "the scope `Code (Read & write)`, or a build service that may `Contribute to pull requests`",
            // Microsoft documents no limit. This is the figure that Atlantis uses.
            max_bytes: Some(150_000),
            // Asks for a 401 in place of the sign-in page.
            headers: &[("x-tfs-fedauthredirect", "Suppress")],
            sign_in_statuses: &[203, 302],
            may_fail_to_remove_labels: false,
        }
    }

    fn detect_ci(&self) -> Option<Ci> {
        pipelines::on_azure_repos()
    }

    /// A personal access token is a password. A job's token and one from Entra are JWTs, which have dots.
    fn authorization(&self, token: &str) -> (&'static str, String) {
        if token.contains('.') || variable(JOB_TOKEN).is_some_and(|own| own == token) {
            ("Bearer", token.to_owned())
        } else {
            ("Basic", BASE64_STANDARD.encode(format!(":{token}")))
        }
    }

    fn request(&self, pull: &PullRequest, operation: Operation) -> Request {
        let repository = repository(pull);
        let path = |within: &str, version| format!("{repository}/pullRequests/{}{within}?{version}", pull.number);
        let path_of = |comment: &Comment| path(&format!("/threads/{}", comment.id), VERSION);
        let items = |commit| {
            let version = "versionDescriptor.versionType=commit&versionDescriptor.version";
            format!("{repository}/items?{VERSION}&$format=json&{version}={}", encode_segment(commit))
        };
        match operation {
            GetUser => Request::get(USER_PATH.to_owned()),
            GetPull => Request::get(path("", VERSION)),
            ListRoot(commit) => Request::get(items(commit) + "&scopePath=%2F"),
            GetFile(commit, path) => {
                Request::get(format!("{}&includeContent=true&path=%2F{}", items(commit), encode_segment(path)))
            }
            ListComments => Request::get(path("/threads", VERSION)),
            CreateComment(text) => {
                let comment = json!({"parentCommentId": 0, "content": text, "commentType": "text"});
                // An active thread would block the merge under the policy that all comments be resolved.
                let thread = json!({"comments": [comment], "status": "closed"});
                Request::new(Method::POST, path("/threads", VERSION), thread)
            }
            UpdateComment(comment, text) => Request::new(Method::PATCH, path_of(comment), json!({"content": text})),
            DeleteComment(comment) => Request::new(Method::DELETE, path_of(comment), None),
            ListLabels => Request::get(path("/labels", LABELS_VERSION)),
            AddLabel(name) => Request::new(Method::POST, path("/labels", LABELS_VERSION), json!({"name": name})),
            RemoveLabel(label) => {
                Request::new(Method::DELETE, path(&format!("/labels/{}", label.id), LABELS_VERSION), None)
            }
        }
    }

    /// The API's URL may end in the project, which is one level too deep to ask.
    fn other_user_query(&self, api_path: &str) -> Option<Request> {
        let (organization, _) = api_path.rsplit_once('/')?;
        Some(Request::get(format!("{organization}{USER_PATH}")))
    }

    fn read_commits(&self, reply: &Json) -> Commits {
        Commits::new(&reply["lastMergeSourceCommit"]["commitId"], &reply["lastMergeTargetCommit"]["commitId"])
            .with_line_url(
                reply["repository"]["webUrl"].as_str(),
                "?path=/{file}&version=GC{commit}&line={line}&lineEnd={line}&lineStartColumn=1&lineEndColumn=1",
            )
    }

    fn read_file(&self, reply: &Json) -> Option<Vec<u8>> {
        if reply["isFolder"] == true || reply["isSymLink"] == true {
            return None;
        }
        // An empty file may come without the field. It has Git's id for no bytes.
        match reply["content"].as_str() {
            Some(content) => Some(content.into()),
            None if reply["objectId"] == EMPTY_BLOB => Some(Vec::new()),
            None => None,
        }
    }

    fn read_list(&self, reply: &str) -> serde_json::Result<Vec<Comment>> {
        Ok(serde_json::from_str::<AzureList<Thread>>(reply)?
            .value
            .into_iter()
            .flat_map(Thread::undeleted_comments)
            .collect())
    }

    fn read_created(&self, reply: &str) -> Option<Comment> {
        serde_json::from_str::<Thread>(reply).ok()?.undeleted_comments().next()
    }

    /// The reply does not name its thread.
    fn read_updated(&self, reply: &str, id: &str) -> Option<Comment> {
        serde_json::from_str::<ThreadComment>(reply).ok()?.unless_deleted(id.split('/').next()?)
    }

    fn read_user(&self, reply: &str) -> serde_json::Result<User> {
        serde_json::from_str::<Connection>(reply).map(|connection| connection.authenticated_user)
    }

    /// A label goes by its id, as the server refuses a colon in a path.
    fn read_labels(&self, reply: &str) -> serde_json::Result<Vec<ForgeLabel>> {
        let tags =
            serde_json::from_str::<AzureList<Tag>>(reply)?.value.into_iter().filter(|tag| tag.active != Some(false));
        Ok(tags.map(|tag| ForgeLabel { name: tag.name, id: encode_segment(&tag.id) }).collect())
    }
}

/// The repository is `PROJECT/NAME`, or a bare name if the API's URL ends in the project.
fn repository(pull: &PullRequest) -> String {
    let mut parts: Vec<_> = pull.repo.split('/').map(encode_segment).collect();
    parts.insert(parts.len().saturating_sub(1), "_apis/git/repositories".to_owned());
    format!("/{}", parts.join("/"))
}

#[derive(Deserialize)]
struct AzureList<T> {
    value: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Thread {
    id: u64,
    comments: Option<Vec<ThreadComment>>,
    is_deleted: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ThreadComment {
    /// Each thread counts from 1.
    id: u64,
    content: Option<String>,
    author: Option<User>,
    is_deleted: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connection {
    authenticated_user: User,
}

#[derive(Deserialize)]
struct Tag {
    id: String,
    name: String,
    active: Option<bool>,
}

impl Thread {
    /// Deleted threads and comments are still listed.
    fn undeleted_comments(self) -> impl Iterator<Item = Comment> {
        let comments = if self.is_deleted == Some(true) { Vec::new() } else { self.comments.unwrap_or_default() };
        comments.into_iter().filter_map(move |comment| comment.unless_deleted(&self.id.to_string()))
    }
}

impl ThreadComment {
    fn unless_deleted(self, thread: &str) -> Option<Comment> {
        if self.is_deleted == Some(true) {
            return None;
        }
        let id = format!("{thread}/comments/{}", self.id);
        Some(Comment { id, body: self.content.unwrap_or_default(), author: self.author })
    }
}
