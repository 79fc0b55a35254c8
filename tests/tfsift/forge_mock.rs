//! A mock of the forges' APIs for comments and labels on loopback, written from their API descriptions.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

pub const TOKEN: &str = "token-hunter2";
/// `TOKEN` as the password of Basic authentication.
pub const PASSWORD: &str = "OnRva2VuLWh1bnRlcjI=";
pub const JWT: &str = "header.claims.signature";
const AZURE_PULL: &str = "/org/o/_apis/git/repositories/r/pullRequests/5";
pub const BASE: &str = "ba5e";
pub const ME: i64 = 7;
pub const OTHER_BOT: i64 = 8;
/// The author of a deleted comment, which keeps its index and is not listed.
pub const DELETED: i64 = 0;

pub enum Mishap {
    /// Answers with this status and header, and does nothing.
    Refuse(u16, String),
    /// Does the work, then answers 502.
    FailAfter,
    /// Does the work, then drops the connection.
    DropAfter,
    /// Answers with this status and reply, and does nothing.
    Reply(u16, Value),
    /// Answers 200 with this text, and does nothing.
    Say(String),
    /// Somebody else acts first. Then the request is served, or refused with this status.
    Meanwhile(fn(&mut State), Option<u16>),
}

pub type Meddle = Box<dyn FnOnce(&mut State) + Send>;

pub struct Request {
    pub target: String,
    pub authorization: String,
    pub body: Value,
}

#[derive(Default)]
pub struct State {
    /// Each comment's author and body. Its id is its index.
    pub comments: Vec<(i64, String)>,
    /// Used up in order, each by the next request with that method.
    pub mishaps: VecDeque<(&'static str, Mishap)>,
    pub methods: Vec<String>,
    pub requests: Vec<Request>,
    /// Those on the pull request.
    pub labels: Vec<String>,
    /// `labels` after each request to change them.
    pub label_history: Vec<Vec<String>>,
    /// The repository's labels, which only Gitea needs.
    pub defined: Vec<String>,
    /// Answers 200 to a new label, and does not add it.
    pub ignores_labels: bool,
    /// Like the token of GitHub Actions, which is a bot that may not ask who it is.
    pub is_app_token: bool,
    pub lacks_graphql: bool,
    /// What follows the link to the next page, if not the usual `; rel="next"`.
    pub next_parameters: Option<&'static str>,
    /// The origin in paging links, if not the mock's own.
    pub link_origin: Option<String>,
    /// The pull request's head. Without one, the token may not read the pull request.
    pub head: Option<String>,
    /// The files of the commit `BASE`, by path. Without them, the token may not read files.
    pub base_files: Option<Vec<(String, String)>>,
    /// The longest comment that is taken, if the server is set to less than the usual.
    pub max_bytes: Option<usize>,
    /// Answers every removal of a label with this status.
    pub refuses_removal: Option<u16>,
    /// Runs once before a request that has this method and a path with this ending.
    pub before: Option<(&'static str, &'static str, Meddle)>,
}

pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn start() -> Self {
        Self::start_with(None)
    }

    pub fn start_with(tls: Option<ServerConfig>) -> Self {
        let (listener, tls) = (TcpListener::bind("127.0.0.1:0").unwrap(), tls.map(Arc::new));
        let url = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        let mock = Self { url: url.clone(), state: Arc::default() };
        let state = mock.state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().map(Result::unwrap) {
                match tls.clone().map(|tls| ServerConnection::new(tls).unwrap()) {
                    Some(connection) => serve(StreamOwned::new(connection, stream), &url, &state),
                    None => serve(stream, &url, &state),
                }
            }
        });
        mock
    }

    /// The comments that are not deleted.
    pub fn standing(&self) -> Vec<(i64, String)> {
        self.state().comments.iter().filter(|(author, _)| *author != DELETED).cloned().collect()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn serve(mut stream: impl Read + Write, url: &str, state: &Mutex<State>) {
    let mut reader = BufReader::new(&mut stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    if head.is_empty() {
        // The client refused the certificate.
        return;
    }
    let header = |name: &str| {
        head.iter()
            .find_map(|line| line.split_once(": ").filter(|(key, _)| key.eq_ignore_ascii_case(name)))
            .map(|(_, value)| value)
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let [method, target, _] = head[0].split(' ').collect::<Vec<_>>()[..] else { panic!("{}", head[0]) };

    let mut state = state.lock().unwrap();
    state.methods.push(method.to_owned());
    let (authorization, body) =
        (header("authorization").unwrap(), serde_json::from_slice::<Value>(&body).unwrap_or_default());
    state.requests.push(Request {
        target: target.to_owned(),
        authorization: authorization.to_owned(),
        body: body.clone(),
    });
    // As on a server that has only version 6.0, but for labels.
    let version = if target.contains("/labels") { "?api-version=7.0" } else { "?api-version=6.0" };
    let is_azure = target.starts_with("/org/");
    let accepted = match is_azure {
        true => vec![format!("Basic {PASSWORD}"), format!("Bearer {JWT}")],
        false => vec![format!("Bearer {TOKEN}")],
    };
    let is_stranger = !accepted.iter().any(|each| each == authorization);
    let mishap = state.mishaps.pop_front_if(|(wanted, _)| *wanted == method).map(|(_, mishap)| mishap);
    if let Some(Mishap::Meanwhile(act, _)) = &mishap {
        act(&mut state);
    }
    let path = target.split('?').next().unwrap();
    if let Some((.., meddle)) = state.before.take_if(|(wanted, ending, _)| *wanted == method && path.ends_with(*ending))
    {
        meddle(&mut state);
    }
    let (status, extra, reply) = match &mishap {
        Some(Mishap::Reply(status, reply)) => (*status, String::new(), reply.clone()),
        Some(Mishap::Say(text)) => (200, String::new(), json!(text)),
        Some(Mishap::Meanwhile(_, Some(status))) => (*status, String::new(), json!({})),
        Some(Mishap::Refuse(status, header)) => {
            (*status, header.clone(), json!({"message": format!("no, {TOKEN} {authorization}")}))
        }
        _ if is_stranger && is_azure && header("x-tfs-fedauthredirect") != Some("Suppress") => {
            (203, String::new(), json!("<html>Sign in</html>"))
        }
        _ if is_stranger => (401, String::new(), json!({})),
        _ if target.contains("/_apis/git/") && !target.contains(version) => (400, String::new(), json!({})),
        _ if let Some((status, reply)) = refuse_length(&state, target, &body) => (status, String::new(), reply),
        _ if let Some((status, reply)) = answer_pull(&state, path) => (status, String::new(), reply),
        _ if let Some((status, reply)) = answer_files(&state, target) => (status, String::new(), reply),
        _ => answer_labels(&mut state, method, target, &body).unwrap_or_else(|| match is_azure {
            true => answer_threads(&mut state, method, target, &body),
            // Gitea's comments are GitHub's.
            false => answer(&mut state, url, method, &target.replace("/api/v1/", "/api/v3/"), &body),
        }),
    };
    let status = match mishap {
        Some(Mishap::DropAfter) => return,
        Some(Mishap::FailAfter) => 502,
        _ => status,
    };
    let extra = if extra.is_empty() { extra } else { extra + "\r\n" };
    let reply = reply.as_str().map_or_else(|| reply.to_string(), str::to_owned);
    write!(stream, "HTTP/1.1 {status} X\r\n{extra}connection: close\r\ncontent-length: {}\r\n\r\n{reply}", reply.len())
        .unwrap();
}

/// In each forge's words. Those of Azure DevOps are not known.
fn refuse_length(state: &State, target: &str, request: &Value) -> Option<(u16, Value)> {
    let text =
        request["body"].as_str().or(request["content"].as_str()).or(request["comments"][0]["content"].as_str())?;
    if text.len() <= state.max_bytes? {
        None
    } else if target.starts_with("/api/v4/") {
        Some((400, json!({"message": "400 Bad request - Note {:note=>[\"is too long\"]}"})))
    } else if target.starts_with("/org/") {
        Some((400, json!({"message": "no"})))
    } else {
        Some((422, json!({"message": "Validation Failed", "errors": [{"message": "Body is too long"}]})))
    }
}

/// The pull request itself. GitLab's is in `answer_labels`.
fn answer_pull(state: &State, path: &str) -> Option<(u16, Value)> {
    let pull = match path {
        "/api/v3/repos/o/r/pulls/5" | "/api/v1/repos/o/r/pulls/5" => {
            json!({"head": {"sha": state.head}, "base": {"sha": BASE}})
        }
        AZURE_PULL => {
            json!({"lastMergeSourceCommit": {"commitId": state.head}, "lastMergeTargetCommit": {"commitId": BASE}})
        }
        _ => return None,
    };
    Some(if state.head.is_some() { (200, pull) } else { (403, json!({})) })
}

/// The root folder or a file of a commit.
fn answer_files(state: &State, target: &str) -> Option<(u16, Value)> {
    let (path, query) = target.split_once('?')?;
    let parameter = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let is_azure = path == "/org/o/_apis/git/repositories/r/items";
    let (commit, file) = if is_azure {
        assert_eq!(parameter("versionDescriptor.versionType"), Some("commit"));
        (parameter("versionDescriptor.version"), parameter("path").unwrap_or_default())
    } else if let Some(rest) = path.strip_prefix("/api/v4/projects/o%2Fr/repository/") {
        (parameter("ref"), rest.strip_prefix("files/").filter(|file| !file.contains('/')).unwrap_or_default())
    } else {
        (parameter("ref"), path.split_once("/repos/o/r/contents")?.1)
    };
    let file = file.replace("%2F", "/");
    let not_found = Some((404, json!({"message": "Not Found"})));
    let (Some(files), Some(BASE)) = (&state.base_files, commit) else { return not_found };
    match files.iter().find(|(name, _)| name == file.trim_start_matches('/')) {
        _ if file.is_empty() => Some((200, json!([]))),
        Some((_, text)) if is_azure => Some((200, json!({"content": parameter("includeContent").and(Some(text))}))),
        Some((_, text)) => Some((200, json!({"encoding": "base64", "content": BASE64_STANDARD.encode(text) + "\n"}))),
        None => not_found,
    }
}

fn answer(state: &mut State, url: &str, method: &str, target: &str, request: &Value) -> (u16, String, Value) {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let is_gitlab = path.starts_with("/api/v4/");
    let (list, one, update, limit) = match is_gitlab {
        true => (
            "/api/v4/projects/o%2Fr/merge_requests/5/notes",
            "/api/v4/projects/o%2Fr/merge_requests/5/notes/",
            "PUT",
            1_000_000,
        ),
        false => ("/api/v3/repos/o/r/issues/5/comments", "/api/v3/repos/o/r/issues/comments/", "PATCH", 65_536),
    };
    let is_app_token = state.is_app_token;
    let comment = |id: usize, (author, body): &(i64, String)| {
        let login = match *author {
            ME if is_app_token => "ours[bot]",
            OTHER_BOT => "github-actions[bot]",
            _ => "ours",
        };
        let user = json!({"id": author, "login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }});
        // GitLab trims what it is sent.
        let body = if is_gitlab { body.trim() } else { body };
        json!({"id": id, "body": body, if is_gitlab { "author" } else { "user" }: user})
    };
    let body = request["body"].as_str().unwrap_or_default().to_owned();
    let done = |status, reply| (status, String::new(), reply);
    match (method, path.strip_prefix(one).map(|id| id.parse::<usize>().unwrap())) {
        _ if body.chars().count() > limit => done(422, json!({"message": "Body is too long"})),
        ("GET", _) if path.ends_with("/user") => done(if is_app_token { 403 } else { 200 }, json!({"id": ME})),
        ("POST", _) if path == "/api/graphql" && !state.lacks_graphql => {
            done(200, json!({"data": {"viewer": {"login": "ours[bot]"}}}))
        }
        ("GET", _) if path == list => {
            let page: usize =
                query.split('&').find_map(|pair| pair.strip_prefix("page=")).map_or(1, |page| page.parse().unwrap());
            // A GitLab page may be short without being the last.
            let size = if is_gitlab { 60 } else { 100 };
            let origin = state.link_origin.as_deref().unwrap_or(url);
            let link = format!(
                "link: <{origin}{list}?page=1>; rel=\"first\", <{origin}{list}?per_page=100&page={}>{}",
                page + 1,
                state.next_parameters.unwrap_or("; rel=\"next\"")
            );
            let comments = state.comments.iter().enumerate().skip((page - 1) * size).take(size);
            let comments = comments.filter(|(_, (author, _))| *author != DELETED);
            (
                200,
                if state.comments.len() > page * size { link } else { String::new() },
                comments.map(|(id, each)| comment(id, each)).collect(),
            )
        }
        ("POST", _) if path == list => {
            state.comments.push((ME, body.clone()));
            done(201, comment(state.comments.len() - 1, &(ME, body)))
        }
        (_, Some(id)) if state.comments[id].0 == DELETED => done(404, json!({"message": "Not Found"})),
        ("DELETE", Some(id)) => {
            state.comments[id].0 = DELETED;
            done(204, json!(""))
        }
        (_, Some(id)) if method == update => {
            state.comments[id].1 = body;
            done(200, comment(id, &state.comments[id]))
        }
        _ => done(404, json!({"message": "Not Found"})),
    }
}

/// Azure DevOps' threads. A thread's id is its index, and holds one comment.
fn answer_threads(state: &mut State, method: &str, target: &str, request: &Value) -> (u16, String, Value) {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let identity = |id: i64| json!({"id": format!("{id:08}-2af8-44f4-9451-8107cb2767db"), "displayName": "Same Name"});
    // The author of a deleted comment stays, and its text is left in too, to catch a client that would use it.
    let comment = |(author, body): &(i64, String)| {
        let mut comment = json!({"id": 1, "author": identity(*author), "content": body, "commentType": "text"});
        if *author == DELETED {
            (comment["author"], comment["isDeleted"]) = (identity(ME), json!(true));
        }
        comment
    };
    let thread = |id: usize, each: &(i64, String)| json!({"id": id, "comments": [comment(each)], "isDeleted": each.0 == DELETED && id.is_multiple_of(2)});
    let body = request["content"].as_str().or(request["comments"][0]["content"].as_str()).unwrap_or_default();
    let within = path.strip_prefix(AZURE_PULL).unwrap_or_default();
    let id = within.strip_prefix("/threads/").and_then(|rest| rest.strip_suffix("/comments/1")?.parse::<usize>().ok());
    let done = |status, reply| (status, String::new(), reply);
    match (method, id) {
        ("GET", _) if path == "/org/_apis/connectionData" => {
            done(if state.is_app_token { 401 } else { 200 }, json!({"authenticatedUser": identity(ME)}))
        }
        _ if body.chars().count() > 150_000 => done(400, json!({"message": "too long"})),
        // Threads are documented to come in one page. This is how Azure DevOps pages its other lists.
        ("GET", _) if within == "/threads" => {
            let token = query.split('&').find_map(|pair| pair.strip_prefix("continuationToken=from%2B"));
            let first = token.map_or(0, |first| first.parse().unwrap());
            let threads = state.comments.iter().enumerate().skip(first).take(100).map(|(id, each)| thread(id, each));
            let system = json!({"id": 9999, "comments": [{"id": 1, "author": {"id": null}, "commentType": "system"}]});
            let threads: Vec<_> = threads.chain([system]).collect();
            let more =
                (state.comments.len() > first + 100).then(|| format!("x-ms-continuationtoken: from+{}", first + 100));
            (
                200,
                more.unwrap_or_default(),
                json!(format!("\u{feff}{}", json!({"count": threads.len(), "value": threads}))),
            )
        }
        ("POST", _) if within == "/threads" => {
            state.comments.push((ME, body.to_owned()));
            done(200, thread(state.comments.len() - 1, &(ME, body.to_owned())))
        }
        ("DELETE", Some(id)) => {
            state.comments[id].0 = DELETED;
            done(200, json!(""))
        }
        ("PATCH", Some(id)) => {
            state.comments[id].1 = body.to_owned();
            done(200, comment(&state.comments[id]))
        }
        _ => done(404, json!({"message": "Not Found"})),
    }
}

/// `None` if the request is not about labels.
fn answer_labels(state: &mut State, method: &str, target: &str, request: &Value) -> Option<(u16, String, Value)> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let done = |status, reply| Some((status, String::new(), reply));
    if path == "/api/v1/repos/o/r/labels" && method == "POST" && request["color"].is_string() {
        state.defined.push(request["name"].as_str()?.to_owned());
        return done(201, request.clone());
    }
    let places = [
        ("github", "/api/v3/repos/o/r/issues/5/labels"),
        ("gitea", "/api/v1/repos/o/r/issues/5/labels"),
        ("gitlab", "/api/v4/projects/o%2Fr/merge_requests/5"),
        ("azure", &format!("{AZURE_PULL}/labels")),
    ];
    let (forge, rest) = places.iter().find_map(|(forge, place)| Some((*forge, path.strip_prefix(place)?)))?;
    let number = |name: &str| name.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    let id = |name: &str| match forge {
        "github" => name
            .bytes()
            .map(|byte| if b":/@~ ".contains(&byte) { format!("%{byte:02X}") } else { char::from(byte).to_string() })
            .collect(),
        _ => number(name).to_string(),
    };
    let names =
        |field: &str| request[field].as_str().into_iter().flat_map(|names| names.split(',')).collect::<Vec<_>>();
    let removes = (method == "DELETE" && forge != "gitlab") || request["remove_labels"].is_string();
    let (added, removed) = match (forge, method, rest) {
        _ if removes && let Some(status) = state.refuses_removal => return done(status, json!({})),
        ("gitea", "PUT", "") => {
            state.labels.retain(|name| request["labels"].as_array().unwrap().contains(&json!(number(name))));
            (vec![], vec![])
        }
        (_, "GET", "") => (vec![], vec![]),
        ("gitlab", "PUT", "") => (names("add_labels"), names("remove_labels")),
        ("gitlab", ..) => return None,
        ("azure", "POST", "") => (vec![request["name"].as_str()?], vec![]),
        (_, "POST", "") => (vec![request["labels"][0].as_str()?], vec![]),
        (_, "DELETE", _) => match state.labels.iter().position(|name| rest == format!("/{}", id(name))) {
            Some(at) => {
                state.labels.remove(at);
                (vec![], vec![])
            }
            None => return done(404, json!({"message": "Label does not exist"})),
        },
        _ => return None,
    };
    state.labels.retain(|name| !removed.contains(&name.as_str()));
    for name in added {
        let is_same = |other: &String| if forge == "gitlab" { other == name } else { other.eq_ignore_ascii_case(name) };
        if name.chars().count() > 50 {
            return done(422, json!({"message": "Validation Failed"}));
        }
        if state.ignores_labels
            || state.labels.iter().any(is_same)
            || (forge == "gitea" && !state.defined.iter().any(is_same))
        {
            continue;
        }
        if let Some((scope, _)) = name.rsplit_once("::").filter(|_| forge == "gitlab") {
            state.labels.retain(|other| other.rsplit_once("::").is_none_or(|(its, _)| its != scope));
        }
        state.labels.push(name.to_owned());
    }
    if method != "GET" {
        state.label_history.push(state.labels.clone());
    }
    let labels = state.labels.iter();
    let numbered = labels.clone().map(|name| json!({"id": number(name), "name": name}));
    match forge {
        "gitlab" => {
            done(200, json!({"iid": 5, "labels": state.labels, "sha": state.head, "diff_refs": {"start_sha": BASE}}))
        }
        "azure" => done(
            200,
            json!({"value": labels.map(|name| json!({"id": id(name), "name": name, "active": true})).collect::<Vec<_>>()}),
        ),
        "github" if query == "page=2" => done(200, numbered.skip(100).collect()),
        "github" if state.labels.len() > 100 => {
            Some((200, format!("link: <{path}?page=2>; rel=\"next\""), numbered.take(100).collect()))
        }
        _ => done(200, numbered.collect()),
    }
}
