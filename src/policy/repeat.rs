//! An attribute that repeats another, with more in it: `tags_all` after `tags`, `object` after `manifest`.
//!
//! ```text
//! manifest.spec.replicas   2 -> 3     shown
//! object.spec.replicas     2 -> 3     folded, as it says nothing new
//! object.spec.paused       true -> false, which the manifest does not show, is shown
//! ```

use super::excuse::{Excuse, Reason};
use super::facts::Situation;
use crate::value::{Value, document};

/// The very change that the original shows, or the removal of something whose removal it shows.
pub(crate) fn repeated(situation: &Situation) -> Option<Excuse> {
    let Situation { before, after, .. } = *situation;
    let [old, new] = situation.original?.sides;
    let is_same = |repeat, original| covers(repeat, original) && adds_nothing(repeat, original, false);
    let is_removal = after.is_missing() && new.is_missing() && !old.is_missing() && covers(before, old);
    let is_addition = before.is_missing() && old.is_missing() && covers(after, new) && adds_nothing(after, new, true);
    let is_shown_there =
        !old.is_identical(new) && (is_removal || is_addition || (is_same(before, old) && is_same(after, new)));
    is_shown_there.then(|| excuse(situation))?
}

/// For a list with the same elements as its original, whose insertions, removals and moves are shown there.
pub(crate) fn mirrored(situation: &Situation) -> Option<Excuse> {
    let [old, new] = situation.original?.sides;
    let is_mirrored = old.is_list() && new.is_list() && covers(situation.before, old) && covers(situation.after, new);
    is_mirrored.then(|| excuse(situation))?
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
    let (elements, others) = (original.elements(), repeat.elements());
    match () {
        () if original.is_missing() || (original.is_empty() && repeat.is_empty()) => true,
        () if original.is_unknown() => repeat.is_unknown(),
        () if original.is_object() => {
            repeat.is_object() && original.fields().iter().all(|(name, field)| covers(repeat.field(name), field))
        }
        () if original.is_list() => {
            repeat.is_list() && elements.len() == others.len() && others.iter().zip(elements).all(|(a, b)| covers(a, b))
        }
        () => repeat.scalar_text() == original.scalar_text(),
    }
}

/// Whether `original` sets all that `repeat` has. Unknown values count unless `may_be_unknown`.
pub(crate) fn adds_nothing(repeat: &Value, original: &Value, may_be_unknown: bool) -> bool {
    if let Some(parsed) = parsed(repeat, original) {
        return adds_nothing(&parsed, original, may_be_unknown);
    }
    let is_in = |part, original| adds_nothing(part, original, may_be_unknown);
    match () {
        () if repeat.is_missing() => true,
        () if repeat.is_unknown() => may_be_unknown || original.is_unknown(),
        () if repeat.is_empty() => original.is_empty() && !original.is_missing(),
        () if repeat.is_object() => repeat.fields().iter().all(|(name, field)| is_in(field, original.field(name))),
        () if repeat.is_list() => {
            repeat.elements().iter().enumerate().all(|(at, each)| is_in(each, original.element(at)))
        }
        () => repeat.scalar_text() == original.scalar_text(),
    }
}

fn parsed<'v>(repeat: &'v Value, original: &Value) -> Option<Value<'v>> {
    repeat.as_str().filter(|_| original.is_object()).and_then(document::json)
}
