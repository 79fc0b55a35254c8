//! What tfsift needs to know of a forge. A forge only describes requests and reads replies; it sends nothing.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use self::Operation::*;
use super::ci::Ci;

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
    /// The page of a line, with `{commit}`, `{file}` and `{line}` in it.
    pub line_url: Option<String>,
}

impl Commits {
    pub fn new(head: &Json, base: &Json) -> Self {
        Self { head: head.as_str().map(str::to_owned), base: base.as_str().map(str::to_owned), line_url: None }
    }

    /// `repository` is the URL of its page, which is left out unless it is safe in a Markdown link.
    pub fn with_line_url(self, repository: Option<&str>, rest: &str) -> Self {
        let is_plain = |url: &&str| {
            url.starts_with("http") && url.chars().all(|c| c.is_ascii_alphanumeric() || ":/._-~%".contains(c))
        };
        Self { line_url: repository.filter(is_plain).map(|url| format!("{url}{rest}")), ..self }
    }
}

/// What every forge can be asked about a pull request.
#[derive(Clone, Copy)]
pub enum Operation<'a> {
    /// Whose token this is.
    GetUser,
    GetPull,
    /// Lists the root folder of this commit.
    ListRoot(&'a str),
    /// By its commit and its path.
    GetFile(&'a str, &'a str),
    /// The first page.
    ListComments,
    /// With this text.
    CreateComment(&'a str),
    UpdateComment(&'a Comment, &'a str),
    DeleteComment(&'a Comment),
    /// The first page.
    ListLabels,
    /// By its name. Must be safe to repeat, and leave other labels alone.
    AddLabel(&'a str),
    RemoveLabel(&'a ForgeLabel),
}

pub struct Request {
    pub method: Method,
    /// A forge gives it from the API's URL, and a `Client` takes it from the server's root.
    pub path: String,
    pub body: Option<Json>,
}

impl Request {
    pub fn new(method: Method, path: String, body: impl Into<Option<Json>>) -> Self {
        Self { method, path, body: body.into() }
    }

    pub fn get(path: String) -> Self {
        Self::new(Method::GET, path, None)
    }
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

#[derive(Deserialize, Clone, Default)]
pub struct User {
    /// A number, or on Azure DevOps a string.
    pub id: Option<Json>,
    pub login: Option<String>,
    /// What GitLab has in place of `login`.
    pub username: Option<String>,
}

impl User {
    pub fn is(&self, other: &Self) -> bool {
        match (&self.id, &other.id) {
            (Some(a), Some(b)) => a == b,
            _ => self.name().is_some() && self.name() == other.name(),
        }
    }

    fn name(&self) -> Option<&String> {
        self.login.as_ref().or(self.username.as_ref())
    }
}

/// A label on a pull request.
#[derive(Clone)]
pub struct ForgeLabel {
    pub name: String,
    /// What the forge takes it off by, as a part of a path.
    pub id: String,
}

/// What never changes about a forge.
pub struct ForgeProfile {
    /// The values of `--forge` that choose it.
    pub names: &'static [&'static str],
    /// The API of the hosted service, if there is one obvious one.
    pub public_api: Option<&'static str>,
    /// What `--api-url` looks like.
    pub api_example: &'static str,
    pub token_variables: &'static [&'static str],
    /// Completes the advice "use a token with ...".
    pub permission: &'static str,
    /// The same, to read the pull request's commits and the repository's files.
    pub read_permission: &'static str,
    /// The same, to set labels.
    pub label_permission: &'static str,
    /// The limit on a comment, if one is known.
    pub max_bytes: Option<usize>,
    /// Sent with every request.
    pub headers: &'static [(&'static str, &'static str)],
    /// Those with which the forge shows its sign-in page to a token that it does not accept.
    pub sign_in_statuses: &'static [u16],
    /// Whether a server error on `RemoveLabel` is a reason to use `Forge::set_labels`.
    pub may_fail_to_remove_labels: bool,
}

/// The defaults are GitHub's API, which Gitea copies and GitLab resembles.
pub trait Forge {
    fn profile(&self) -> &'static ForgeProfile;

    /// What the forge's own CI says, if tfsift runs in it.
    fn detect_ci(&self) -> Option<Ci>;

    /// The scheme and the credentials of the `Authorization` header.
    fn authorization(&self, token: &str) -> (&'static str, String) {
        ("Bearer", token.to_owned())
    }

    fn request(&self, pull: &PullRequest, operation: Operation) -> Request {
        let repo = format!("/repos/{}", encode(&pull.repo));
        let issue = format!("{repo}/issues/{}", pull.number);
        let path_of = |comment: &Comment| format!("{repo}/issues/comments/{}", comment.id);
        match operation {
            GetUser => Request::get("/user".to_owned()),
            GetPull => Request::get(format!("{repo}/pulls/{}", pull.number)),
            ListRoot(commit) => Request::get(format!("{repo}/contents?ref={}", encode(commit))),
            GetFile(commit, path) => Request::get(format!("{repo}/contents/{}?ref={}", encode(path), encode(commit))),
            ListComments => Request::get(issue + "/comments?per_page=100"),
            CreateComment(text) => Request::new(Method::POST, issue + "/comments", json!({"body": text})),
            UpdateComment(comment, text) => Request::new(Method::PATCH, path_of(comment), json!({"body": text})),
            DeleteComment(comment) => Request::new(Method::DELETE, path_of(comment), None),
            ListLabels => Request::get(issue + "/labels?per_page=100"),
            AddLabel(name) => Request::new(Method::POST, issue + "/labels", json!({"labels": [name]})),
            RemoveLabel(label) => Request::new(Method::DELETE, format!("{issue}/labels/{}", label.id), None),
        }
    }

    /// Replaces all labels, so it can undo what another run has done since they were listed.
    fn set_labels(&self, pull: &PullRequest, labels: &[ForgeLabel]) -> Request {
        let ids: Vec<u64> = labels.iter().filter_map(|label| label.id.parse().ok()).collect();
        let path = format!("/repos/{}/issues/{}/labels", encode(&pull.repo), pull.number);
        Request::new(Method::PUT, path, json!({"labels": ids}))
    }

    /// Makes the label in the repository, on a forge where adding an unknown one does nothing.
    fn define_label(&self, _pull: &PullRequest, _name: &str, _color: &str) -> Option<Request> {
        None
    }

    fn is_same_label(&self, a: &str, b: &str) -> bool {
        a.to_lowercase() == b.to_lowercase()
    }

    /// Whose token it is, if the message with which `GetUser` is refused shows that.
    fn refused_user(&self, _refusal: &str) -> Option<User> {
        None
    }

    /// Another way to ask, if `GetUser` is refused. Its path is from the server's root.
    fn other_user_query(&self, _api_path: &str) -> Option<Request> {
        None
    }

    fn read_other_user(&self, reply: &str) -> Option<User> {
        self.read_user(reply).ok()
    }

    /// Reads the reply to `GetPull`.
    fn read_commits(&self, reply: &Json) -> Commits {
        // Gitea redirects this path of GitHub's to its own.
        Commits::new(&reply["head"]["sha"], &reply["base"]["sha"])
            .with_line_url(reply["base"]["repo"]["html_url"].as_str(), "/blob/{commit}/{file}#L{line}")
    }

    /// `None` if the reply to `GetFile` holds no content.
    fn read_file(&self, reply: &Json) -> Option<Vec<u8>> {
        if reply["encoding"] != "base64" {
            return None;
        }
        // GitHub breaks it into lines.
        BASE64_STANDARD.decode(reply["content"].as_str()?.replace('\n', "")).ok()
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
        serde_json::from_str(reply)
    }

    fn read_labels(&self, reply: &str) -> serde_json::Result<Vec<ForgeLabel>> {
        let labels = serde_json::from_str::<Vec<JsonLabel>>(reply)?.into_iter();
        Ok(labels.map(|JsonLabel { name }| ForgeLabel { id: encode_segment(&name), name }).collect())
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
    user: Option<User>,
}

#[derive(Deserialize)]
struct JsonLabel {
    name: String,
}

impl From<JsonComment> for Comment {
    fn from(comment: JsonComment) -> Self {
        Self { id: comment.id.to_string(), body: comment.body.unwrap_or_default(), author: comment.user }
    }
}
