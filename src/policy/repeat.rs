//! An attribute that repeats another, with more in it: `tags_all` after `tags`, `object` after `manifest`.
//!
//! ```text
//! manifest.spec.replicas   2 -> 3     shown
//! object.spec.replicas     2 -> 3     folded, as it says nothing new
//! object.spec.paused       true -> false, which the manifest does not show, is shown
//! ```

use super::excuse::{Excuse, Reason};
use super::facts::Situation;
use crate::value::{Kind, Sides, Value, document};

/// The very change that the original shows, or the removal of something whose removal it shows.
pub(crate) fn repeated(situation: &Situation) -> Option<Excuse> {
    let Situation { before, after, .. } = *situation;
    let Sides { before: old, after: new } = situation.original?.sides;
    let is_same = |repeat, original| covers(repeat, original) && adds_nothing(repeat, original, false);
    let is_removal = after.is_missing() && new.is_missing() && !old.is_missing() && covers(before, old);
    let is_addition = before.is_missing() && old.is_missing() && covers(after, new) && adds_nothing(after, new, true);
    let is_shown_there =
        !old.is_identical(new) && (is_removal || is_addition || (is_same(before, old) && is_same(after, new)));
    if is_shown_there { excuse(situation) } else { None }
}

/// For a list with the same elements as its original, whose insertions, removals and moves are shown there.
pub(crate) fn mirrored(situation: &Situation) -> Option<Excuse> {
    let Sides { before: old, after: new } = situation.original?.sides;
    let is_mirrored = old.is_list() && new.is_list() && covers(situation.before, old) && covers(situation.after, new);
    if is_mirrored { excuse(situation) } else { None }
}

fn excuse(situation: &Situation) -> Option<Excuse> {
    let original = situation.original?;
    Some(Excuse::proven(Reason::Repeats(original.name.into()), Some(situation.in_force(Some(original.rule))?)))
}

/// Whether `repeat` has all that `original` sets, in the same places.
fn covers(repeat: &Value, original: &Value) -> bool {
    if let Some(parsed) = parsed(repeat, original) {
        return covers(&parsed, original);
    }
    if original.is_missing() || (original.is_empty() && repeat.is_empty()) {
        return true;
    }
    match (&repeat.kind, &original.kind) {
        (Kind::Object(_), Kind::Object(fields)) => fields.iter().all(|(name, field)| covers(repeat.field(name), field)),
        (Kind::List(a), Kind::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| covers(a, b)),
        (_, Kind::Object(_) | Kind::List(_)) => false,
        (_, Kind::Unknown) => repeat.is_unknown(),
        _ => repeat.scalar_text() == original.scalar_text(),
    }
}

/// Whether `original` sets all that `repeat` has. Unknown values count unless `may_be_unknown`.
pub(crate) fn adds_nothing(repeat: &Value, original: &Value, may_be_unknown: bool) -> bool {
    if let Some(parsed) = parsed(repeat, original) {
        return adds_nothing(&parsed, original, may_be_unknown);
    }
    let is_in = |part, original| adds_nothing(part, original, may_be_unknown);
    match &repeat.kind {
        Kind::Absent | Kind::Null => true,
        Kind::Unknown => may_be_unknown || original.is_unknown(),
        _ if repeat.is_empty() => original.is_empty() && !original.is_missing(),
        Kind::Object(fields) => fields.iter().all(|(name, field)| is_in(field, original.field(name))),
        Kind::List(elements) => elements.iter().enumerate().all(|(at, each)| is_in(each, original.element(at))),
        _ => repeat.scalar_text() == original.scalar_text(),
    }
}

/// A repeat may hold as JSON in a string what the original holds as an object.
fn parsed<'v>(repeat: &'v Value, original: &Value) -> Option<Value<'v>> {
    if original.is_object() { document::json(repeat.as_str()?) } else { None }
}
