//! Which strings of a marked value are secrets, whose copies must be masked.
//!
//! A marked string is one. So are the leaves of a marked map, list or document, the lines of a marked text and the
//! password in a marked URL, unless they are plainly harmless and stand under no secret-like key.

use super::harmless::{is_harmless, is_secret_like};
use super::search::MIN_LENGTH;
use super::spellings::{from_base64, spellings};
use crate::hcl::is_identifier;
use crate::value::{Value, document};

#[derive(Clone, Copy)]
pub(super) struct Context<'c> {
    /// The nearest name above the value.
    key: &'c str,
    /// Whether even a harmless look does not spare it.
    is_strict: bool,
    /// Documents and encodings around it.
    nesting: usize,
}

impl<'c> Context<'c> {
    /// For a value that carries the mark itself, and is called `name`.
    pub fn marked(value: &Value, name: &'c str) -> Self {
        // A map called `credentials` holds hosts and users too, and its own keys say which is which.
        let is_mixed = value.is_object() && ["secret", "credential"].iter().any(|word| name.contains(word));
        Self {
            key: name,
            is_strict: value.children().next().is_none() || (is_secret_like(name) && !is_mixed),
            nesting: 0,
        }
    }

    pub const STRICT: Self = Self { key: "", is_strict: true, nesting: 0 };

    fn under<'k>(self, key: &'k str) -> Context<'k> {
        Context { key, is_strict: self.is_strict || is_secret_like(key), nesting: self.nesting }
    }

    fn inside(self) -> Self {
        Self { key: "", is_strict: false, nesting: self.nesting + 1 }
    }
}

pub(super) fn collect(value: &Value, context: Context, found: &mut Vec<String>) {
    value.elements().iter().for_each(|element| collect(element, context, found));
    for (name, field) in value.fields() {
        // In `{name = "DB_PASSWORD", value = "..."}` the value stands under that name, and the name under none.
        let is_name = |name: &str| ["name", "key"].iter().any(|word| name.eq_ignore_ascii_case(word));
        let given = value.fields().iter().find(|(name, _)| is_name(name)).and_then(|(_, name)| name.as_str());
        let has_value = || value.fields().iter().any(|(name, _)| name.eq_ignore_ascii_case("value"));
        let key = match given {
            Some(given) if name.eq_ignore_ascii_case("value") => given,
            Some(_) if is_name(name) && has_value() => "",
            _ => name,
        };
        collect(field, context.under(key), found);
    }
    value.scalar_text().iter().for_each(|text| collect_text(text, context, found));
}

fn collect_text(text: &str, context: Context, found: &mut Vec<String>) {
    if text.len() < MIN_LENGTH || !add(text.trim(), context, found) || context.nesting >= document::MAX_NESTING {
        return;
    }
    if let Some(decoded) = from_base64(text) {
        collect_text(&decoded, Context { nesting: context.nesting + 1, ..context }, found);
    }
    if let Some(document) = document::any(text) {
        collect(&document, context.inside(), found);
        return text
            .lines()
            .filter_map(|line| line.split_once('#'))
            .for_each(|(_, comment)| assignments(comment, context, found));
    }
    for line in text.lines().map(str::trim) {
        if line.len() < text.trim().len() {
            add(line, context.inside(), found);
        }
        assignments(line, context, found);
    }
}

/// A line of an env file, `password=...`, `"token": "..."` and `scheme://user:...@host`.
fn assignments(line: &str, context: Context, found: &mut Vec<String>) {
    if let Some((name, value)) =
        line.trim_start_matches("export ").split_once('=').filter(|(name, _)| is_identifier(name))
    {
        add(value.trim_matches(['"', '\'']), context.inside().under(name), found);
    }
    for part in line.split([';', '&', '?']).chain(line.split(' ')) {
        if let Some((_, value)) = part.split_once(['=', ':']).filter(|(key, _)| is_secret_like(key)) {
            add(value.trim_matches([' ', '"', '\'', ',']), Context { is_strict: true, ..context }, found);
        }
    }
    for authority in line.split("://").skip(1).filter_map(|rest| Some(rest.split(' ').next()?.rsplit_once('@')?.0)) {
        add(authority.split_once(':').map_or(authority, |(_, password)| password), Context::STRICT, found);
    }
}

/// False if the text is harmless.
fn add(text: &str, context: Context, found: &mut Vec<String>) -> bool {
    let is_secret = context.is_strict || !is_harmless(text, context.key);
    if is_secret && text.chars().nth(MIN_LENGTH - 1).is_some() {
        found.extend(spellings(text));
    }
    is_secret
}
