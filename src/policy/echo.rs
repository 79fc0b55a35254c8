//! Differences that are back after every apply, as a rule's `reads_back` says.
//!
//! That proves only that applying does not change what is read. Whether what was sent is in force is judged by how the
//! two values relate, which is the [`Habit`] of the server.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::excuse::{Excuse, Habit, Reason};
use super::facts::Situation;
use super::spelling::{Meaning, meaning, spellings};
use crate::align::Key;
use crate::rules::{CONVENTIONS, Citation, Echo, EchoKind, Equivalence, matches};
use crate::value::{Kind, Value};

const DIGEST_BYTES: usize = 12;
/// A float has no more.
const MAX_PLACES: usize = 17;

impl Habit {
    /// An element that only one side has is no spelling of none, however empty it is.
    pub fn of(read: &Value, sent: &Value, is_element: bool) -> Self {
        let is_lone = is_element && (read.is_missing() || sent.is_missing());
        if is_alike(read, sent) && !is_lone {
            Self::Respells
        } else if read.is_empty() && (sent.is_object() || sent.is_list()) && holds_nothing(sent) {
            Self::DropsEmptyBlock
        } else if sent.is_missing() || (sent.is_empty() && !is_element) {
            Self::Keeps
        } else if is_longer_form(read, sent) || is_rounded(read, sent) {
            Self::Completes
        } else {
            Self::Differs
        }
    }
}

/// Stricter than a rule's `equal`, as nobody has checked what the values mean.
fn is_alike(read: &Value, sent: &Value) -> bool {
    let is_version = |value: &Value| {
        value
            .as_str()
            .is_some_and(|text| text.contains('.') && text.bytes().all(|it| it == b'.' || it.is_ascii_digit()))
    };
    if is_version(read) && is_version(sent) {
        // `"1.10"` is not `"1.1"`.
        return false;
    }
    let amounts = meaning(Equivalence::Quantity, read).zip(meaning(Equivalence::Quantity, sent));
    let is_safe = |kind| match kind {
        // `512M` is not `512m`.
        Equivalence::Case => amounts.as_ref().is_none_or(|(read, sent)| read == sent),
        // Indentation may be meaning.
        Equivalence::Whitespace | Equivalence::SwitchedOff => false,
        _ => true,
    };
    let instant = |value: &Value| value.as_str()?.parse::<jiff::Timestamp>().ok();
    spellings(read, sent).any(is_safe)
        || instant(read).is_some_and(|read| Some(read) == instant(sent))
        || seconds(read).is_some_and(|read| Some(read) == seconds(sent))
}

fn holds_nothing(value: &Value) -> bool {
    value.is_empty() || (value.has_children() && value.children().all(holds_nothing))
}

/// A duration, or a bare number taken for seconds.
pub(crate) fn seconds(value: &Value) -> Option<Meaning> {
    let with_unit = || Some(Value::new(Kind::String(format!("{}s", value.scalar_text()?).into())));
    meaning(Equivalence::Duration, value).or_else(|| meaning(Equivalence::Duration, &with_unit()?))
}

fn is_longer_form(read: &Value, sent: &Value) -> bool {
    let (Some(read), Some(sent)) = (read.as_str(), sent.as_str()) else { return false };
    let is_place = |start: &str| {
        start.ends_with(['/', ':'])
            && !start.contains([',', ' '])
            && CONVENTIONS.long_names.iter().any(|it| matches(it, start))
    };
    let is_date = matches!(sent.as_bytes(), [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, ..]);
    let adds_no_time = |end: &str| end.bytes().all(|byte| b"0:+.TZ ".contains(&byte));
    read.strip_suffix(sent).is_some_and(is_place) || (is_date && read.strip_prefix(sent).is_some_and(adds_no_time))
}

/// To one decimal place or more, and by less than a hundredth of itself.
fn is_rounded(read: &Value, sent: &Value) -> bool {
    let (Kind::Number(short), Kind::Number(long)) = (&read.kind, &sent.kind) else { return false };
    let spelled = short.to_string();
    let (Ok(rounded), Ok(exact)) = (spelled.parse::<f64>(), long.to_string().parse::<f64>()) else { return false };
    let Some((_, places)) = spelled.split_once('.') else { return false };
    (rounded - exact).abs() < exact.abs() / 100.0 && format!("{exact:.*}", places.len().min(MAX_PLACES)) == spelled
}

/// The rule in force that names these very values.
fn of_values<'d>(situation: &Situation<'d>) -> Option<(&'d Echo, &'d Arc<Citation>)> {
    let names_them = |(echo, _): &(&Echo, _)| match &echo.kind {
        EchoKind::Values { read, sent } => situation.before.is_literal(read) && situation.after.is_literal(sent),
        _ => false,
    };
    let (echo, rule) = situation.rules.echoes().find(names_them)?;
    Some((echo, situation.in_force(Some(rule))?))
}

/// `ttl = "3600" -> "1h"`. What the server keeps may follow from its neighbours, so beside an edit it is real.
pub(super) fn read_back(situation: &Situation) -> Option<Excuse> {
    let (echo, rule) = of_values(situation)?;
    let habit = Habit::of(situation.before, situation.after, situation.parent.is_none());
    if echo.did_not_stick || (habit == Habit::Keeps && situation.is_beside_edit) {
        return None;
    }
    Some(Excuse::proven(Reason::ReadBack(habit), Some(rule)))
}

/// The rule by which this real difference was applied before, and came back.
pub(crate) fn did_not_stick<'d>(situation: &Situation<'d>) -> Option<&'d Echo> {
    of_values(situation).map(|(echo, _)| echo).filter(|echo| echo.did_not_stick)
}

/// For a value that is left to the provider and turns unknown. An edit may well change it.
pub(super) fn recomputed(situation: &Situation) -> Option<Excuse> {
    let (_, rule) =
        situation.rules.echoes().find(|(echo, _)| matches!(echo.kind, EchoKind::Unknown) && !echo.did_not_stick)?;
    if situation.is_beside_edit {
        None
    } else {
        Some(Excuse::proven(Reason::Recomputed, Some(situation.in_force(Some(rule))?)))
    }
}

/// The rule in force that names the order in which `after` is configured.
pub(super) fn of_order<'d>(
    situation: &Situation<'d>,
    after: &[Value],
    key: Option<&Key>,
) -> Option<(&'d Echo, &'d Arc<Citation>)> {
    let mut orders = situation.rules.echoes().filter(|(echo, _)| matches!(echo.kind, EchoKind::Order(_))).peekable();
    orders.peek()?;
    let own = order_digest(after, key)?;
    let (echo, rule) = orders.find(|(echo, _)| matches!(&echo.kind, EchoKind::Order(digest) if *digest == own))?;
    Some((echo, situation.in_force(Some(rule))?))
}

/// What stands for each element in an order: its key, or else all of it.
pub(crate) fn identities<'v>(element: &'v Value<'v>, key: Option<&Key>) -> Vec<&'v Value<'v>> {
    key.map_or(vec![element], |key| key.fields.iter().map(|field| element.at(field)).collect())
}

/// It is stored, so it must stay the same in every release. `None` if a part of it is secret or unknown.
pub(crate) fn order_digest(elements: &[Value], key: Option<&Key>) -> Option<String> {
    let mut all = Vec::new();
    for element in elements {
        let is_marked = key.iter().flat_map(|key| &key.fields).any(|field| element.is_sensitive_at(field));
        for part in identities(element, key) {
            if is_marked || part.holds_sensitive {
                return None;
            }
            all.push(if part.is_missing() { None } else { Some(part.to_toml()?) });
        }
    }
    Some(URL_SAFE_NO_PAD.encode(&Sha256::digest(serde_json::to_vec(&all).ok()?)[..DIGEST_BYTES]))
}
