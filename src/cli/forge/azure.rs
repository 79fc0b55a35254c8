//! Azure DevOps, where a comment stands in a thread. The API's URL is the organisation's, or a collection's.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::api::{Call, Comment, Commits, Forge, PullRequest, User, encode_segment};
use super::ci::{Ci, variable};
use super::labels::{Label, Labels};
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
    fn names(&self) -> &'static [&'static str] {
        &["azure"]
    }

    fn detect_ci(&self) -> Option<Ci> {
        pipelines::on_azure_repos()
    }

    fn public_api(&self) -> Option<&'static str> {
        None
    }

    fn api_example(&self) -> &'static str {
        "https://dev.azure.com/ORGANIZATION"
    }

    fn token_variables(&self) -> &'static [&'static str] {
        &["AZURE_DEVOPS_EXT_PAT", JOB_TOKEN]
    }

    fn permission(&self) -> &'static str {
        "the scopes `Pull Request Threads (Read & write)` and `Code (Read)`; or map SYSTEM_ACCESSTOKEN under the step's `env:`, and allow the build service `Contribute to pull requests`"
    }

    fn read_permission(&self) -> &'static str {
        "the scope `Code (Read)`"
    }

    /// Microsoft documents no limit. This is the figure that Atlantis uses.
    fn max_bytes(&self) -> Option<usize> {
        Some(150_000)
    }

    /// A personal access token is a password. A job's token and one from Entra are JWTs, which have dots.
    fn authorization(&self, token: &str) -> (&'static str, String) {
        if token.contains('.') || variable(JOB_TOKEN).is_some_and(|own| own == token) {
            ("Bearer", token.to_owned())
        } else {
            ("Basic", BASE64_STANDARD.encode(format!(":{token}")))
        }
    }

    /// Asks for a 401 in place of the sign-in page.
    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("x-tfs-fedauthredirect", "Suppress")]
    }

    fn sign_in_statuses(&self) -> &'static [u16] {
        &[203, 302]
    }

    fn user_path(&self) -> &'static str {
        USER_PATH
    }

    /// The API's URL may end in the project, which is one level too deep to ask.
    fn other_user_query(&self, api_path: &str) -> Option<Call> {
        let (organization, _) = api_path.rsplit_once('/')?;
        Some(Call { method: "GET", path: format!("{organization}{USER_PATH}"), body: None })
    }

    fn read_other_user(&self, reply: &str) -> Option<User> {
        self.read_user(reply).ok()
    }

    fn pull_path(&self, pull: &PullRequest) -> String {
        path(pull, "", VERSION)
    }

    fn read_commits(&self, reply: &Json) -> Commits {
        Commits::new(&reply["lastMergeSourceCommit"]["commitId"], &reply["lastMergeTargetCommit"]["commitId"])
    }

    fn root_path(&self, pull: &PullRequest, commit: &str) -> String {
        format!("{}&scopePath=%2F", items(pull, commit))
    }

    fn file_path(&self, pull: &PullRequest, commit: &str, file: &str) -> String {
        format!("{}&includeContent=true&path=%2F{}", items(pull, commit), encode_segment(file))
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

    fn create_path(&self, pull: &PullRequest) -> String {
        path(pull, "/threads", VERSION)
    }

    fn list_path(&self, pull: &PullRequest) -> String {
        self.create_path(pull)
    }

    fn comment_path(&self, pull: &PullRequest, id: &str) -> String {
        path(pull, &format!("/threads/{id}"), VERSION)
    }

    /// An active thread would block the merge under the policy that all comments be resolved.
    fn create_body(&self, text: &str) -> Json {
        json!({"comments": [{"parentCommentId": 0, "content": text, "commentType": "text"}], "status": "closed"})
    }

    fn update_body(&self, text: &str) -> Json {
        json!({"content": text})
    }

    fn read_list(&self, reply: &str) -> serde_json::Result<Vec<Comment>> {
        Ok(serde_json::from_str::<List<Thread>>(reply)?.value.into_iter().flat_map(Thread::standing).collect())
    }

    fn read_created(&self, reply: &str) -> Option<Comment> {
        serde_json::from_str::<Thread>(reply).ok()?.standing().next()
    }

    /// The reply does not name its thread.
    fn read_updated(&self, reply: &str, id: &str) -> Option<Comment> {
        serde_json::from_str::<ThreadComment>(reply).ok()?.standing_in(id.split('/').next()?)
    }

    fn read_user(&self, reply: &str) -> serde_json::Result<User> {
        serde_json::from_str::<Connection>(reply).map(|connection| connection.authenticated_user.into())
    }
}

impl Labels for Azure {
    fn label_permission(&self) -> &'static str {
        "the scope `Code (Read & write)`, or a build service that may `Contribute to pull requests`"
    }

    fn labels_path(&self, pull: &PullRequest) -> String {
        path(pull, "/labels", LABELS_VERSION)
    }

    /// A label goes by its id, as the server refuses a colon in a path.
    fn read_labels(&self, reply: &str) -> serde_json::Result<Vec<Label>> {
        let tags = serde_json::from_str::<List<Tag>>(reply)?.value.into_iter().filter(|tag| tag.active != Some(false));
        Ok(tags.map(|tag| Label { name: tag.name, id: encode_segment(&tag.id) }).collect())
    }

    fn add_label(&self, pull: &PullRequest, name: &str) -> Call {
        Call { method: "POST", path: self.labels_path(pull), body: Some(json!({"name": name})) }
    }

    fn remove_label(&self, pull: &PullRequest, label: &Label) -> Call {
        Call { method: "DELETE", path: path(pull, &format!("/labels/{}", label.id), LABELS_VERSION), body: None }
    }
}

/// The repository is `PROJECT/NAME`, or a bare name if the API's URL ends in the project.
fn repository(pull: &PullRequest) -> String {
    let mut parts: Vec<_> = pull.repo.split('/').map(encode_segment).collect();
    parts.insert(parts.len().saturating_sub(1), "_apis/git/repositories".to_owned());
    format!("/{}", parts.join("/"))
}

fn path(pull: &PullRequest, within: &str, version: &str) -> String {
    format!("{}/pullRequests/{}{within}?{version}", repository(pull), pull.number)
}

/// The files and folders of a commit.
fn items(pull: &PullRequest, commit: &str) -> String {
    let version = format!("versionDescriptor.versionType=commit&versionDescriptor.version={}", encode_segment(commit));
    format!("{}/items?{VERSION}&$format=json&{version}", repository(pull))
}

#[derive(Deserialize)]
struct List<T> {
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
    author: Option<Identity>,
    is_deleted: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connection {
    authenticated_user: Identity,
}

#[derive(Deserialize)]
struct Identity {
    id: Option<String>,
}

#[derive(Deserialize)]
struct Tag {
    id: String,
    name: String,
    active: Option<bool>,
}

impl Thread {
    /// Deleted threads and comments are still listed.
    fn standing(self) -> impl Iterator<Item = Comment> {
        let comments = if self.is_deleted == Some(true) { Vec::new() } else { self.comments.unwrap_or_default() };
        comments.into_iter().filter_map(move |comment| comment.standing_in(&self.id.to_string()))
    }
}

impl ThreadComment {
    fn standing_in(self, thread: &str) -> Option<Comment> {
        if self.is_deleted == Some(true) {
            return None;
        }
        Some(Comment {
            id: format!("{thread}/comments/{}", self.id),
            body: self.content.unwrap_or_default(),
            author: self.author.map(User::from),
        })
    }
}

impl From<Identity> for User {
    fn from(identity: Identity) -> Self {
        Self { id: identity.id, name: None }
    }
}
