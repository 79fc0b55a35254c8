//! Requests to one API, with time-outs and retries. The token goes to that API's origin and nowhere else.

use std::io::Read;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reqwest::header::HeaderMap;
use reqwest::{NoProxy, Proxy, Url, blocking, redirect};
use serde_json::Value as Json;

use super::api::{Forge, ForgeProfile, Request, encode_segment};
use super::ci::{Ci, variable};
use super::{certificates, link};
use crate::cli::terminal::one_line;

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// GitHub names no pause when it refuses a burst of posts.
const BURST_PAUSE: Duration = Duration::from_secs(10);
const SECONDARY_LIMIT_PAUSE: Duration = Duration::from_secs(60);
const MAX_PAUSE: Duration = Duration::from_secs(120);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 3;
/// Gitea sends every comment of a pull request in one reply.
const MAX_REPLY_BYTES: u64 = 256 << 20;
const MAX_MESSAGE_CHARS: usize = 200;

pub struct Client {
    http: blocking::Client,
    profile: &'static ForgeProfile,
    api: Url,
    /// Names the proxy, if there is one, in messages.
    route: String,
    token: String,
    scheme: &'static str,
    /// The token as it is sent, which a forge may have encoded.
    credentials: String,
}

pub struct Reply {
    pub status: u16,
    pub body: String,
    /// The path and query of the next page.
    pub next: Option<String>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum SetupError {
    #[error("--api-url must look like {0}, with no user or password in it")]
    Url(&'static str),
    #[error("the token holds a space or another character that no token has; set it again")]
    Token,
    #[error("{0} must look like http://proxy.example.com:3128, or start with https://, socks5:// or socks5h://")]
    Proxy(String),
    #[error("cannot prepare requests: {0}; if the system has no certificates, name some in SSL_CERT_FILE")]
    Client(String),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RequestError {
    /// The server said no, with this status and message.
    #[error("the server answered {0} {1}")]
    Refused(u16, String),
    #[error("the server answered {0} and asks to sign in")]
    SignIn(u16),
    #[error("the server accepted the request and did not act on it")]
    Ignored,
    /// A rate limit, or no connection. Holds the cause and the pause that the server asked for.
    #[error("{0}; check --api-url, or run the job again later")]
    NotDone(String, Option<Duration>),
    /// A server error or a lost reply, after which the request may have taken effect.
    #[error("{0}; check --api-url, or run the job again later")]
    MaybeDone(String, Option<Duration>),
    /// Anything else that another attempt would not cure.
    #[error("{0}")]
    Fatal(String),
}

impl RequestError {
    /// Waits before the next attempt, or gives the error back if there should be none.
    pub fn wait_to_retry(self, attempt: u32) -> Result<(), Self> {
        let (Self::NotDone(cause, asked) | Self::MaybeDone(cause, asked)) = &self else { return Err(self) };
        let pause = asked.unwrap_or_default().max(FIRST_PAUSE * 2_u32.pow(attempt));
        if pause > MAX_PAUSE {
            let seconds = pause.as_secs();
            return Err(Self::Fatal(format!("{cause} and asks for a pause of {seconds} s; run the job again then")));
        }
        if attempt + 1 >= ATTEMPTS {
            return Err(self);
        }
        std::thread::sleep(pause);
        Ok(())
    }
}

impl Client {
    pub fn new(forge: &'static dyn Forge, api: &str, token: &str, ci: &Ci) -> Result<Self, SetupError> {
        let is_usable = |url: &Url| matches!(url.scheme(), "http" | "https") && !api.contains('@');
        let api = Url::parse(api).ok().filter(is_usable).ok_or(SetupError::Url(forge.profile().api_example))?;
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(SetupError::Token);
        }
        let proxy = proxy_variable(&format!("{}_proxy", api.scheme())).or_else(|| proxy_variable("all_proxy"));
        let uses_tls = api.scheme() == "https" || proxy.as_ref().is_some_and(|(_, url)| url.starts_with("https:"));
        let certificate_files: Vec<_> =
            variable("SSL_CERT_FILE").into_iter().chain(ci.certificate_file.clone()).collect();
        let tls = certificates::config(&certificate_files, uses_tls);
        let mut builder = blocking::Client::builder()
            .tls_backend_preconfigured(tls.map_err(|error| SetupError::Client(error.to_string()))?)
            .user_agent(concat!("tfsift/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect::Policy::none())
            .no_proxy();
        let mut route = String::new();
        if let Some((name, url)) = &proxy {
            builder = builder.proxy(parse_proxy(url).ok_or_else(|| SetupError::Proxy(name.clone()))?);
            route = format!(" (with {name} set)");
        }
        let http = builder.build().map_err(|error| SetupError::Client(error.to_string()))?;
        let (scheme, credentials) = forge.authorization(token);
        Ok(Self { profile: forge.profile(), http, api, route, token: token.to_owned(), scheme, credentials })
    }

    /// Such as `/api/v1`.
    pub fn api_path(&self) -> &str {
        self.api.path().trim_end_matches('/')
    }

    /// For a request that is safe to repeat.
    pub fn send_with_retries(&self, request: &Request) -> Result<Reply, RequestError> {
        let mut attempt = 0;
        loop {
            match self.send(request) {
                Err(error) => error.wait_to_retry(attempt)?,
                reply => return reply,
            }
            attempt += 1;
        }
    }

    pub fn send(&self, request: &Request) -> Result<Reply, RequestError> {
        let mut path = request.path.clone();
        for _ in 0..=MAX_REDIRECTS {
            let (status, headers, text) = self.exchange(request, &path)?;
            let answered = || format!("the server answered {status} {}", self.message(&text));
            let pause = asked_pause(&headers, &text);
            match status {
                _ if self.profile.sign_in_statuses.contains(&status) => return Err(RequestError::SignIn(status)),
                200..=299 => {
                    let next = next_link(&headers).map(|link| self.next_page(link, &path));
                    return Ok(Reply { status, next: next.or_else(|| continuation(&headers, &path)), body: text });
                }
                // A repository that was renamed.
                301 | 302 | 307 | 308 => {
                    let location = header(&headers, "location").and_then(|location| self.on_origin(location));
                    let elsewhere = "the server redirects to another host, which must not get the token; give that host as --api-url if you trust it";
                    path = location.ok_or_else(|| RequestError::Fatal(elsewhere.to_owned()))?;
                }
                429 => return Err(RequestError::NotDone(answered(), pause)),
                403 if pause.is_some() => return Err(RequestError::NotDone(answered(), pause)),
                422 if is_burst(&text) => return Err(RequestError::NotDone(answered(), pause.or(Some(BURST_PAUSE)))),
                408 | 500..=599 => return Err(RequestError::MaybeDone(answered(), pause)),
                _ => return Err(RequestError::Refused(status, self.message(&text))),
            }
        }
        Err(RequestError::Fatal("the server keeps redirecting; check --api-url".to_owned()))
    }

    /// Sends the request to `path`, which a redirect may have given, and gives the reply's status, headers and text.
    fn exchange(&self, request: &Request, path: &str) -> Result<(u16, HeaderMap, String), RequestError> {
        let mut builder = self
            .http
            .request(request.method.clone(), format!("{}{path}", self.origin()))
            .timeout(REQUEST_TIMEOUT)
            .header("authorization", format!("{} {}", self.scheme, self.credentials))
            .header("accept", "application/json");
        for (name, value) in self.profile.headers {
            builder = builder.header(*name, *value);
        }
        if let Some(body) = &request.body {
            builder = builder.header("content-type", "application/json").body(body.to_string());
        }
        let response = builder.send().map_err(|error| self.transport_error(error))?;
        let (status, headers, mut bytes) = (response.status().as_u16(), response.headers().clone(), Vec::new());
        let read = response.take(MAX_REPLY_BYTES).read_to_end(&mut bytes);
        read.map_err(|error| RequestError::MaybeDone(self.no_answer(&error), None))?;
        // Azure DevOps may start with a byte order mark.
        Ok((status, headers, String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
    }

    fn transport_error(&self, error: reqwest::Error) -> RequestError {
        let cause = self.no_answer(&error);
        match certificates::advice(&error) {
            Some(advice) => RequestError::Fatal(format!("{cause}; {advice}")),
            None if error.is_connect() => RequestError::NotDone(cause, None),
            None => RequestError::MaybeDone(cause, None),
        }
    }

    /// The innermost error says the most.
    fn no_answer(&self, mut error: &dyn std::error::Error) -> String {
        while let Some(source) = error.source() {
            error = source;
        }
        format!("no answer from {}{}: {}", self.origin(), self.route, self.redact(&error.to_string()))
    }

    /// The scheme, host and port.
    fn origin(&self) -> String {
        self.api.origin().ascii_serialization()
    }

    /// The server's own words in parentheses, if it has any. GitHub gives the cause under `errors`.
    fn message(&self, reply: &str) -> String {
        let reply: Json = serde_json::from_str(reply).unwrap_or_default();
        let mut words = Vec::from_iter(reply["message"].as_str().or(reply["error"].as_str()));
        for error in reply["errors"].as_array().into_iter().flatten() {
            words.extend(error.as_str().or(error["message"].as_str()).or(error["code"].as_str()));
        }
        if words.is_empty() { String::new() } else { format!("({})", self.redact(&words.join(": "))) }
    }

    /// Makes a server's words safe to print. Some servers repeat the token in their errors.
    fn redact(&self, text: &str) -> String {
        let text = text.replace(&self.credentials, "***").replace(&self.token, "***");
        one_line(&text).chars().take(MAX_MESSAGE_CHARS).collect()
    }

    /// The path and query of a link, if it stays on the API's origin.
    fn on_origin(&self, link: &str) -> Option<String> {
        let url = self.api.join(link).ok()?;
        if url.origin() != self.api.origin() {
            return None;
        }
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        Some(format!("{}{query}", url.path()))
    }

    /// A server behind a proxy may link to its next page under another name. Then only the query is taken.
    fn next_page(&self, link: &str, current: &str) -> String {
        let path = current.split_once('?').map_or(current, |(path, _)| path);
        self.on_origin(link).unwrap_or_else(|| format!("{path}?{}", link.split_once('?').unwrap_or_default().1))
    }
}

/// The name and value of a variable. As for curl, and unlike for reqwest, its name in lower case comes first.
fn proxy_variable(name: &str) -> Option<(String, String)> {
    [name.to_owned(), name.to_uppercase()].into_iter().find_map(|name| Some((name.clone(), variable(&name)?)))
}

/// The proxy for all hosts but those in `NO_PROXY`.
fn parse_proxy(url: &str) -> Option<Proxy> {
    let url = if url.contains("://") { Url::parse(url) } else { Url::parse(&format!("http://{url}")) }.ok()?;
    if !["http", "https", "socks4", "socks4a", "socks5", "socks5h"].contains(&url.scheme()) {
        return None;
    }
    let (_, exempt) = proxy_variable("no_proxy").unwrap_or_default();
    let exempt = exempt.to_lowercase().replace("*.", ".").replace([' ', '\t'], ",");
    Some(Proxy::all(url).ok()?.no_proxy(NoProxy::from_string(&exempt)))
}

fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok()
}

fn next_link(headers: &HeaderMap) -> Option<&str> {
    headers.get_all("link").iter().find_map(|links| link::next(links.to_str().ok()?))
}

/// How Azure DevOps names a next page. Its paths always have a query.
fn continuation(headers: &HeaderMap, current: &str) -> Option<String> {
    const PARAMETER: &str = "&continuationToken=";
    let token = header(headers, "x-ms-continuationtoken").filter(|token| !token.is_empty())?;
    Some(format!("{}{PARAMETER}{}", current.split(PARAMETER).next()?, encode_segment(token)))
}

/// Whether GitHub refuses a post because too many came at once.
fn is_burst(reply: &str) -> bool {
    let reply: Json = serde_json::from_str(reply).unwrap_or_default();
    let says_so = |error: &Json| error["code"] == "abuse" || error["message"] == "was submitted too quickly";
    reply["errors"].as_array().is_some_and(|errors| errors.iter().any(says_so))
}

/// `Retry-After`, or what GitHub documents for its primary and secondary rate limits.
fn asked_pause(headers: &HeaderMap, reply: &str) -> Option<Duration> {
    let until = |time: SystemTime| time.duration_since(SystemTime::now()).unwrap_or_default();
    let seconds = |text: &str| text.trim().parse().ok().map(Duration::from_secs);
    if let Some(text) = header(headers, "retry-after")
        && let Some(pause) = seconds(text).or_else(|| httpdate::parse_http_date(text).ok().map(until))
    {
        return Some(pause);
    }
    if header(headers, "x-ratelimit-remaining") == Some("0")
        && let Some(reset) = header(headers, "x-ratelimit-reset").and_then(seconds)
    {
        return UNIX_EPOCH.checked_add(reset).map(until);
    }
    if reply.contains("secondary rate limit") { Some(SECONDARY_LIMIT_PAUSE) } else { None }
}
