//! Finds what is a credential under any name: a private key, the password in a URL, a bearer token, a JSON web token
//! and a token with a well-known prefix.
//!
//! Each shape has a fixed start. One pass finds those, and only the text around them is read.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input};

use super::credentials::{is_reference, looks_generated};
use super::harmless::{is_name, is_token_like};
use super::search::automaton;
use super::vocabulary::VOCABULARY;

/// After its prefix.
const MIN_TOKEN: usize = 16;
/// A shape is judged by this many bytes, so that a long line with many starts in it is not read once for each.
const JUDGED_BYTES: usize = 512;

#[derive(Clone, Copy)]
enum Opening {
    PrivateKey,
    Url,
    /// The address in a connection string of Go's MySQL driver.
    Socket,
    WebToken,
    Scheme,
    Prefix,
    Redaction,
}

struct Starts {
    starts: Vec<(String, Opening)>,
    automaton: Option<AhoCorasick>,
}

static STARTS: LazyLock<Starts> = LazyLock::new(|| {
    let lists = &VOCABULARY.shapes;
    let fixed = [("-----BEGIN ", Opening::PrivateKey), ("://", Opening::Url), ("eyJ", Opening::WebToken)];
    let mut starts = Vec::from(fixed.map(|(start, shape)| (start.to_owned(), shape)));
    starts.extend(["@tcp(", "@unix("].map(|start| (start.to_owned(), Opening::Socket)));
    starts.extend(lists.schemes.iter().map(|scheme| (format!("{scheme} "), Opening::Scheme)));
    starts.extend(lists.token_prefixes.iter().map(|prefix| (prefix.clone(), Opening::Prefix)));
    starts.extend(lists.redactions.iter().map(|start| (start.clone(), Opening::Redaction)));
    Starts { automaton: automaton(starts.iter().map(|(start, _)| start)), starts }
});

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut credentials = Vec::new();
    let Some(automaton) = &STARTS.automaton else { return credentials };
    let mut at = 0;
    while let Some(found) = automaton.find(Input::new(text).range(at..)) {
        let (spelling, shape) = &STARTS.starts[found.pattern().as_usize()];
        let start = found.range();
        let starts_word = is_word_start(&text[..start.start]);
        let is_exact = text[start.clone()] == **spelling;
        let credential = match shape {
            Opening::PrivateKey => private_key(text, start.end),
            Opening::Url => password_in_url(text, start.end),
            Opening::Socket => password_before(text, at..start.start),
            Opening::WebToken if starts_word && is_exact => web_token(text, start.start),
            Opening::Scheme if starts_word => after_scheme(text, start.end),
            Opening::Prefix if starts_word && is_exact => prefixed_token(text, start),
            Opening::Redaction => around_redaction(text, at, start),
            Opening::WebToken | Opening::Scheme | Opening::Prefix => None,
        };
        at = credential.as_ref().map_or(found.end(), |credential| credential.end.max(found.end()));
        credentials.extend(credential);
    }
    credentials
}

/// The `n` of an escaped line break is no part of a word.
fn is_word_start(before: &str) -> bool {
    !before.ends_with(|c: char| c.is_ascii_alphanumeric()) || before.ends_with("\\n")
}

fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(JUDGED_BYTES)]
}

/// The characters of a token that `text` starts with. A full stop after it ends a sentence.
fn token(text: &str) -> &str {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_.+/~".contains(c));
    text[..text.len() - rest.trim_start_matches('=').len()].trim_end_matches('.')
}

/// What lies between the first line and the last, or the end of the text.
fn private_key(text: &str, label_start: usize) -> Option<Range<usize>> {
    let (label, _) = head(&text[label_start..]).split_once("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let rest = text[label_start + label.len()..].trim_start_matches('-').trim_start();
    if rest.starts_with("${") {
        return None;
    }
    let body = rest.split_once("-----END").map_or(rest, |(body, _)| body).trim_end();
    let start = text.len() - rest.len();
    if body.is_empty() { None } else { Some(start..start + body.len()) }
}

/// In `scheme://user:password@host`, or a token that stands in place of the user.
fn password_in_url(text: &str, start: usize) -> Option<Range<usize>> {
    let url = head(&text[start..]).split(|c: char| c.is_whitespace() || c == '"').next()?;
    // A password may hold an `@` or a `/` that nobody escaped.
    let first_at = url.find('@')?;
    let host_end = url[first_at..].find(['/', '?', ',']).map_or(url.len(), |length| first_at + length);
    let (login, host) = url[..host_end].rsplit_once('@')?;
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let is_port = password.split_once(['/', '?', ',']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let is_image_digest = host.starts_with("sha256:");
    if user.contains(['/', '?', ',', '[']) || is_port || is_image_digest {
        None
    } else if is_token_like(user) {
        Some(start..start + login.len())
    } else if password.is_empty() || is_reference(password) {
        None
    } else {
        Some(start + user.len() + 1..start + login.len())
    }
}

/// In the `user:password` that `unread` ends with.
fn password_before(text: &str, unread: Range<usize>) -> Option<Range<usize>> {
    let login = text[unread.clone()].rsplit(|c: char| c.is_whitespace() || c == '"').next()?;
    let (_, password) = login.split_once(':')?;
    if password.is_empty() || is_reference(password) { None } else { Some(unread.end - password.len()..unread.end) }
}

/// Three parts, of which the first two are JSON in base64.
fn web_token(text: &str, start: usize) -> Option<Range<usize>> {
    if token(head(&text[start..])).contains(".eyJ") { Some(start..start + token(&text[start..]).len()) } else { None }
}

fn after_scheme(text: &str, start: usize) -> Option<Range<usize>> {
    let judged = token(head(&text[start..]));
    if looks_generated(judged) && !is_reference(judged) {
        Some(start..start + token(&text[start..]).len())
    } else {
        None
    }
}

fn prefixed_token(text: &str, prefix: Range<usize>) -> Option<Range<usize>> {
    let judged = token(head(&text[prefix.end..])).trim_end_matches('=');
    if judged.len() < MIN_TOKEN || is_name(judged) {
        return None;
    }
    let start = if text[prefix.clone()].ends_with('/') { prefix.end } else { prefix.start };
    Some(start..prefix.end + token(&text[prefix.end..]).len())
}

/// The hash, which would let a reader test guesses, and the rest of the word that it stands in. Text before `from`
/// has been dealt with.
fn around_redaction(text: &str, from: usize, start: Range<usize>) -> Option<Range<usize>> {
    let is_in_word = |c: char| c.is_alphanumeric() || "-_.+!#$%^*~".contains(c);
    let after_hash = text[start.end..].trim_start_matches(|c: char| c.is_ascii_hexdigit()).strip_prefix(')')?;
    let before_word = text[from..start.start].trim_end_matches(is_in_word);
    Some(from + before_word.len()..text.len() - after_hash.trim_start_matches(is_in_word).len())
}
