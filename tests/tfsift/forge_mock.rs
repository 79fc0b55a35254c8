//! A mock of GitHub's and GitLab's comment APIs on loopback, written from their API descriptions.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

pub const TOKEN: &str = "token-hunter2";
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
    /// Answers 200 with this text, and does nothing.
    Say(String),
    /// Somebody else acts first. Then the request is served, or refused with this status.
    Meanwhile(fn(&mut State), Option<u16>),
}

#[derive(Default)]
pub struct State {
    /// Each comment's author and body. Its id is its index.
    pub comments: Vec<(i64, String)>,
    /// Used up in order, each by the next request with that method.
    pub mishaps: VecDeque<(&'static str, Mishap)>,
    pub methods: Vec<String>,
    /// Like the token of GitHub Actions, which is a bot that may not ask who it is.
    pub is_app_token: bool,
    pub lacks_graphql: bool,
    /// What follows the link to the next page, if not the usual `; rel="next"`.
    pub next_parameters: Option<&'static str>,
    /// The origin in paging links, if not the mock's own.
    pub link_origin: Option<String>,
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
    let mishap = state.mishaps.pop_front_if(|(wanted, _)| *wanted == method).map(|(_, mishap)| mishap);
    if let Some(Mishap::Meanwhile(act, _)) = &mishap {
        act(&mut state);
    }
    let (status, extra, reply) = match &mishap {
        Some(Mishap::Say(text)) => (200, String::new(), json!(text)),
        Some(Mishap::Meanwhile(_, Some(status))) => (*status, String::new(), json!({})),
        Some(Mishap::Refuse(status, header)) => (*status, header.clone(), json!({"message": format!("no, {TOKEN}")})),
        _ if header("authorization") != Some(&format!("Bearer {TOKEN}")) => (401, String::new(), json!({})),
        _ => answer(&mut state, url, method, target, &serde_json::from_slice(&body).unwrap_or_default()),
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
