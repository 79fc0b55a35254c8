//! Which strings of a marked value are secrets, whose copies must be masked.
//!
//! A marked string is one. So are the leaves of a marked map, list or document, the lines of a marked text and the
//! password in a marked URL, unless they are plainly harmless and stand under no secret-like key.

use super::credentials::given_name;
use super::harmless::{is_harmless, is_secret_like};
use super::search::MIN_LENGTH;
use super::spellings::{from_base64, spellings};
use crate::hcl::is_identifier;
use crate::value::{Value, document};

/// What decides whether a string that looks harmless is a secret all the same.
#[derive(Clone, Copy)]
pub(super) struct Strictness<'c> {
    /// The nearest name above the value.
    key: &'c str,
    /// It is a secret however it looks.
    pub is_strict: bool,
    /// Documents and encodings around it.
    nesting: usize,
}

impl<'c> Strictness<'c> {
    pub const STRICT: Self = Self { key: "", is_strict: true, nesting: 0 };
    pub const LENIENT: Self = Self { key: "", is_strict: false, nesting: 0 };

    /// For a value that carries the mark itself, and is called `name`.
    pub fn marked(value: &Value, name: &'c str) -> Self {
        let is_leaf = !value.has_children();
        // A map called `credentials` holds hosts and users too, and its own keys say which is which.
        let is_mixed = value.is_object() && (name.contains("secret") || name.contains("credential"));
        Self { key: name, is_strict: is_leaf || (is_secret_like(name) && !is_mixed), nesting: 0 }
    }

    pub fn under<'k>(self, key: &'k str) -> Strictness<'k> {
        Strictness { key, is_strict: self.is_strict || is_secret_like(key), nesting: self.nesting }
    }

    fn inside(self) -> Self {
        Self { nesting: self.nesting + 1, ..Self::LENIENT }
    }
}

pub(super) fn collect(value: &Value, strictness: Strictness, found: &mut Vec<String>) {
    for element in value.elements() {
        collect(element, strictness, found);
    }
    // In `{name = "DB_PASSWORD", value = "..."}` the value stands under that name, and the name under none.
    let given = value.fields().iter().find_map(|(name, _)| given_name(name, value));
    for (name, field) in value.fields() {
        let is_the_name = given.is_some() && field.as_str() == given;
        let key = given_name(name, value).unwrap_or(if is_the_name { "" } else { name });
        collect(field, strictness.under(key), found);
    }
    if let Some(text) = value.scalar_text() {
        collect_text(&text, strictness, found);
    }
}

pub(super) fn collect_text(text: &str, strictness: Strictness, found: &mut Vec<String>) {
    let whole = text.trim();
    if whole.len() < MIN_LENGTH || is_spared(whole, strictness) {
        return;
    }
    add(whole, Strictness::STRICT, found);
    if strictness.nesting >= document::MAX_NESTING {
        return;
    }
    if let Some(decoded) = from_base64(text) {
        collect_text(&decoded, Strictness { nesting: strictness.nesting + 1, ..strictness }, found);
    }
    if let Some(document) = document::any(text) {
        collect(&document, strictness.inside(), found);
        for (_, comment) in text.lines().filter_map(|line| line.split_once('#')) {
            collect_assigned(comment, strictness, found);
        }
        return;
    }
    for line in text.lines().map(str::trim) {
        if line.len() < whole.len() {
            add(line, strictness.inside(), found);
        }
        collect_assigned(line, strictness, found);
    }
}

/// A line of an env file, `password=...`, `"token": "..."` and `scheme://user:...@host`.
fn collect_assigned(line: &str, strictness: Strictness, found: &mut Vec<String>) {
    if memchr::memchr2(b'=', b':', line.as_bytes()).is_none() {
        return;
    }
    if let Some((name, value)) = line.trim_start_matches("export ").split_once('=')
        && is_identifier(name)
    {
        add(value.trim_matches(['"', '\'']), strictness.inside().under(name), found);
    }
    for part in line.split([';', '&', '?']).chain(line.split(' ')) {
        if let Some((key, value)) = part.split_once(['=', ':'])
            && is_secret_like(key)
        {
            add(value.trim_matches([' ', '"', '\'', ',']), Strictness::STRICT, found);
        }
    }
    for after_scheme in line.split("://").skip(1) {
        let url = after_scheme.split(' ').next().unwrap_or_default();
        if let Some((login, _)) = url.rsplit_once('@') {
            add(login.split_once(':').map_or(login, |(_, password)| password), Strictness::STRICT, found);
        }
    }
}

fn is_spared(text: &str, strictness: Strictness) -> bool {
    !strictness.is_strict && is_harmless(text, strictness.key)
}

fn add(text: &str, strictness: Strictness, found: &mut Vec<String>) {
    let is_long_enough = text.chars().nth(MIN_LENGTH - 1).is_some();
    if is_long_enough && !is_spared(text, strictness) {
        found.extend(spellings(text));
    }
}
