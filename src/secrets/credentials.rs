//! Tells from a name whether its value is a credential: that of `DB_PASSWORD` is, that of `password_length` is not.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::harmless::{is_host, is_ip, is_name, without_last_digits, words};
use super::search::{MIN_LENGTH, automaton};
use super::vocabulary::{VOCABULARY, is_listed};
use crate::value::Value;

/// Anything longer is text.
const MAX_NAME: usize = 128;
/// A shorter ending must be a whole word, or `bypass` would be a password.
const MIN_JOINED_ENDING: usize = 5;
/// Of the suffix that makes a name unique, as in `db-login-7f9c8d6b5`.
const MAX_SUFFIX: usize = 10;

/// Finds the few names that are worth a closer look.
pub(super) static STEMS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| automaton(&VOCABULARY.names.stems));

/// What the name of a value says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Suspicion {
    None,
    /// It is a credential if it looks generated: `secret`.
    Possible,
    /// The same, also for each of its fields: `api_keys`.
    Group,
    /// It is a credential unless it is plainly something else: `password`.
    Certain,
}

impl Suspicion {
    pub(super) fn of(name: &str) -> Self {
        if name.len() > MAX_NAME || !STEMS.as_ref().is_some_and(|stems| stems.is_match(name)) {
            return Self::None;
        }
        let (lists, parsed) = (&VOCABULARY.names, SplitName::new(name));
        let is_in_capitals = parsed.words.len() > 1 && !name.contains(char::is_lowercase);
        // In `token.example.com:sub`, only `sub` says what the value is.
        let last_part = name.rsplit(['.', ':', '/']).next().unwrap_or(name);
        if parsed.ends_in(&lists.spared) {
            Self::None
        } else if parsed.ends_in(&lists.certain) {
            Self::Certain
        } else if parsed.ends_in(&lists.groups) {
            Self::Group
        } else if parsed.ends_in(&lists.possible)
            || (is_in_capitals && parsed.ends_in(&lists.possible_in_capitals))
            || words(last_part).any(|word| is_listed(&lists.possible_inside, word))
        {
            Self::Possible
        } else {
            Self::None
        }
    }

    /// For a field of the object that this is said of.
    pub fn field(self, name: &str) -> Self {
        let own = Self::of(name);
        if self >= Self::Group && !SplitName::new(name).ends_in(&VOCABULARY.names.spared) {
            own.max(Self::Possible)
        } else {
            own
        }
    }

    /// For the field `name` of `object`, which a field beside it may name.
    pub fn beside(self, name: &str, object: &Value) -> Self {
        given_name(name, object).map_or(self, |given| self.max(Self::of(given)))
    }

    /// For the element at `index` of a list of arguments, which a flag before it may name: `["--password", "..."]`.
    pub fn after_flag(self, list: &[Value], index: usize) -> Self {
        let text_at = |index: usize| list.get(index).and_then(Value::as_str);
        match index.checked_sub(1).and_then(text_at) {
            Some(flag) if is_flag(flag) && !text_at(index).is_some_and(is_flag) => self.max(Self::of(flag)),
            _ => self,
        }
    }

    /// Whether this value, under such a name, is taken for a credential.
    pub fn covers(self, value: &str) -> bool {
        let value = value.trim();
        if self == Self::None || is_setting(value) || is_reference(value) || is_json(value) {
            return false;
        }
        self == Self::Certain || looks_generated(value)
    }
}

/// `--db-password` or `-token`, with no value of its own.
pub(super) fn is_flag(word: &str) -> bool {
    let name = word.strip_prefix("--").or(word.strip_prefix('-'));
    name.is_some_and(|name| name.len() <= MAX_NAME && is_name(name) && !name.contains(['=', ' ']))
}

/// In `{name = "DB_PASSWORD", value = "..."}`, the field `value` is given the name `DB_PASSWORD`.
pub(super) fn given_name<'v>(field: &str, object: &'v Value) -> Option<&'v str> {
    if !matches!(field, "value" | "Value" | "ParameterValue") {
        return None;
    }
    VOCABULARY.names.naming_fields.iter().find_map(|naming| object.field(naming).as_str())
}

/// A name without its digits, and without last words such as `value` or `base64`.
struct SplitName<'n> {
    words: Vec<&'n str>,
    /// The words joined, in lower case.
    letters: String,
}

impl<'n> SplitName<'n> {
    fn new(name: &'n str) -> Self {
        let mut words: Vec<_> = words(name).map(without_last_digits).filter(|word| !word.is_empty()).collect();
        while words.last().is_some_and(|last| is_listed(&VOCABULARY.names.forms, last)) {
            words.pop();
        }
        Self { letters: words.concat().to_ascii_lowercase(), words }
    }

    fn ends_in(&self, endings: &[String]) -> bool {
        let mut matching = endings.iter().filter(|ending| self.letters.ends_with(*ending));
        matching.any(|ending| ending.len() >= MIN_JOINED_ENDING || self.has_word_at_end(ending.len()))
    }

    /// Whether a word starts this many letters before the end.
    fn has_word_at_end(&self, letters: usize) -> bool {
        let mut length = 0;
        for word in self.words.iter().rev() {
            length += word.len();
            if length >= letters {
                break;
            }
        }
        length == letters
    }
}

/// Nothing, `true`, `required`, `3600` or `24h`.
fn is_setting(value: &str) -> bool {
    let number = value.trim_start_matches('-').trim_end_matches(['s', 'm', 'h', 'd']);
    let is_short_number = number.len() <= 4 && number.parse::<u16>().is_ok();
    value.is_empty() || is_short_number || is_listed(&VOCABULARY.values.settings, value)
}

/// It says where the credential is: `${VAR}`, `$VAR`, `<placeholder>`, a URL, a path or the id of a secret.
pub(super) fn is_reference(value: &str) -> bool {
    let value = value.trim_start_matches('\\');
    let is_variable = value.starts_with(['$', '%']) && is_name(value.trim_matches(['$', '%']));
    let is_placeholder = value.starts_with('<') && value.ends_with('>');
    let is_url = value.split_once("://").is_some_and(|(scheme, _)| is_name(scheme));
    let has_prefix = VOCABULARY.values.references.iter().any(|prefix| value.starts_with(prefix));
    is_variable || is_placeholder || is_url || has_prefix || is_path(value)
}

/// Base64 may start with a slash too, so the first directory must be a word.
fn is_path(value: &str) -> bool {
    let Some(rest) = value.trim_start_matches(['.', '~']).strip_prefix('/') else { return false };
    let first = rest.split('/').next().unwrap_or(rest);
    first.len() >= 3 && !first.contains(char::is_uppercase) && is_name(first)
}

/// The keys of a document say which of its parts are credentials.
fn is_json(value: &str) -> bool {
    let Some(inside) = value.strip_prefix(['{', '[']) else { return false };
    inside.trim_start().starts_with(['"', '{', '}', ']'])
}

/// One word that is long enough for a secret, and is no name, host or email address.
pub(super) fn looks_generated(value: &str) -> bool {
    let is_suffix = |suffix: &str| {
        suffix.len() <= MAX_SUFFIX && suffix.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    let stem = match value.rsplit_once('-') {
        Some((stem, suffix)) if stem.contains(['-', '/']) && is_suffix(suffix) => stem,
        _ => value,
    };
    let (user, host) = value.split_once('@').unwrap_or(("", value));
    let is_address = is_ip(value) || (is_name(user) && is_host(host));
    value.len() >= MIN_LENGTH && !value.contains(char::is_whitespace) && !is_name(stem) && !is_address
}
