//! What tfsift needs to know of a forge. A forge only describes requests and reads replies; it sends nothing.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::ci::Ci;
use super::labels::Labels;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

pub struct PullRequest {
    pub repo: String,
    pub number: u64,
}

/// The ends of a pull request.
#[derive(Default)]
pub struct Commits {
    pub head: Option<String>,
    /// On the branch that it is to be merged into.
    pub base: Option<String>,
}

impl Commits {
    pub fn new(head: &Json, base: &Json) -> Self {
        Self { head: head.as_str().map(str::to_owned), base: base.as_str().map(str::to_owned) }
    }
}

pub struct Call {
    pub method: &'static str,
    pub path: String,
    pub body: Option<Json>,
}

#[derive(Clone)]
pub struct Comment {
    /// Whatever the forge needs to make this comment's path.
    pub id: String,
    pub body: String,
    pub author: Option<User>,
}

impl Comment {
    /// Forges trim the text and change its line ends.
    pub fn has_text(&self, text: &str) -> bool {
        self.body.split_whitespace().eq(text.split_whitespace())
    }
}

#[derive(Clone)]
pub struct User {
    pub id: Option<String>,
    pub name: Option<String>,
}

impl User {
    pub fn is(&self, other: &Self) -> bool {
        match (&self.id, &other.id) {
            (Some(a), Some(b)) => a == b,
            _ => self.name.is_some() && self.name == other.name,
        }
    }
}

/// The defaults are GitHub's API, which Gitea copies and GitLab resembles. Paths follow the API's URL.
pub trait Forge: Labels {
    /// The values of `--forge` that choose it.
    fn names(&self) -> &'static [&'static str];

    /// What the forge's own CI says, if tfsift runs in it.
    fn detect_ci(&self) -> Option<Ci>;

    /// The API of the hosted service, if there is one obvious one.
    fn public_api(&self) -> Option<&'static str>;

    /// What `--api-url` looks like.
    fn api_example(&self) -> &'static str;

    fn token_variables(&self) -> &'static [&'static str];

    /// Completes the advice "use a token with ...".
    fn permission(&self) -> &'static str;

    /// What a token needs to read the pull request's commits and the repository's files.
    fn read_permission(&self) -> &'static str;

    /// The limit on a comment, if one is known.
    fn max_bytes(&self) -> Option<usize>;

    /// The scheme and the credentials of the `Authorization` header.
    fn authorization(&self, token: &str) -> (&'static str, String) {
        ("Bearer", token.to_owned())
    }

    /// Sent with every request.
    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// Those with which the forge shows its sign-in page to a token that it does not accept.
    fn sign_in_statuses(&self) -> &'static [u16] {
        &[]
    }

    /// Where to ask whose token this is.
    fn user_path(&self) -> &'static str {
        "/user"
    }

    /// Whose token it is, if the message with which `user_path` refuses it shows that.
    fn refused_user(&self, _refusal: &str) -> Option<User> {
        None
    }

    /// Another way to ask, if `user_path` refuses. Its path is from the server's root.
    fn other_user_query(&self, _api_path: &str) -> Option<Call> {
        None
    }

    fn read_other_user(&self, _reply: &str) -> Option<User> {
        None
    }

    fn pull_path(&self, pull: &PullRequest) -> String {
        format!("/repos/{}/pulls/{}", encode(&pull.repo), pull.number)
    }

    /// Reads the reply from `pull_path`.
    fn read_commits(&self, reply: &Json) -> Commits {
        Commits::new(&reply["head"]["sha"], &reply["base"]["sha"])
    }

    /// Lists the root folder of a commit.
    fn root_path(&self, pull: &PullRequest, commit: &str) -> String {
        format!("/repos/{}/contents?ref={}", encode(&pull.repo), encode(commit))
    }

    fn file_path(&self, pull: &PullRequest, commit: &str, file: &str) -> String {
        format!("/repos/{}/contents/{}?ref={}", encode(&pull.repo), encode(file), encode(commit))
    }

    /// `None` if the reply from `file_path` holds no content.
    fn read_file(&self, reply: &Json) -> Option<Vec<u8>> {
        if reply["encoding"] != "base64" {
            return None;
        }
        // GitHub breaks it into lines.
        BASE64_STANDARD.decode(reply["content"].as_str()?.replace('\n', "")).ok()
    }

    /// Where a new comment is posted.
    fn create_path(&self, pull: &PullRequest) -> String {
        format!("/repos/{}/issues/{}/comments", encode(&pull.repo), pull.number)
    }

    /// The first page of comments.
    fn list_path(&self, pull: &PullRequest) -> String {
        format!("{}?per_page=100", self.create_path(pull))
    }

    /// Where one comment is updated or deleted.
    fn comment_path(&self, pull: &PullRequest, id: &str) -> String {
        format!("/repos/{}/issues/comments/{id}", encode(&pull.repo))
    }

    fn update_method(&self) -> &'static str {
        "PATCH"
    }

    fn create_body(&self, text: &str) -> Json {
        json!({"body": text})
    }

    fn update_body(&self, text: &str) -> Json {
        json!({"body": text})
    }

    fn read_list(&self, reply: &str) -> serde_json::Result<Vec<Comment>> {
        Ok(serde_json::from_str::<Vec<JsonComment>>(reply)?.into_iter().map(Comment::from).collect())
    }

    fn read_created(&self, reply: &str) -> Option<Comment> {
        serde_json::from_str::<JsonComment>(reply).ok().map(Comment::from)
    }

    /// The reply to an update of the comment `id`.
    fn read_updated(&self, reply: &str, _id: &str) -> Option<Comment> {
        self.read_created(reply)
    }

    fn read_user(&self, reply: &str) -> serde_json::Result<User> {
        serde_json::from_str::<JsonUser>(reply).map(User::from)
    }
}

/// Percent-encodes all but letters, digits, `-`, `_`, `.` and `/`.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Encodes `/` too.
pub fn encode_segment(text: &str) -> String {
    encode(text).replace('/', "%2F")
}

#[derive(Deserialize)]
struct JsonComment {
    id: u64,
    body: Option<String>,
    #[serde(alias = "author")]
    user: Option<JsonUser>,
}

#[derive(Deserialize)]
struct JsonUser {
    id: Option<i64>,
    login: Option<String>,
    username: Option<String>,
}

impl From<JsonComment> for Comment {
    fn from(comment: JsonComment) -> Self {
        Self {
            id: comment.id.to_string(),
            body: comment.body.unwrap_or_default(),
            author: comment.user.map(User::from),
        }
    }
}

impl From<JsonUser> for User {
    fn from(user: JsonUser) -> Self {
        Self { id: user.id.map(|id| id.to_string()), name: user.login.or(user.username) }
    }
}
