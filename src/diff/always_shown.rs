//! A value is not folded as a whole if a path in it that a rule always shows has changed.
//!
//! Under `ignore` on `tags` and `show` on `tags.owner`, a new owner is shown.

use super::place::{Folding, Place};
use super::walk::Walk;
use crate::rules::Cursor;
use crate::value::{self, ABSENT, Value, document};

impl Walk<'_> {
    pub(super) fn may_fold_whole(&self, place: &Place) -> bool {
        place.folding == Folding::On
            && !(self.setting.rules.shows_paths && differs_where_shown(place.before, place.after, &place.rules, 0))
    }
}

/// Elements are compared by index, which can only show more.
fn differs_where_shown(before: &Value, after: &Value, rules: &Cursor, nesting: usize) -> bool {
    if before.is_identical(after) {
        return false;
    }
    let mut indexes = 0..before.elements().len().max(after.elements().len());
    if rules.is_always_shown()
        || value::union(before, after).any(|(name, a, b)| differs_where_shown(a, b, &rules.field(name), nesting))
        || indexes.any(|at| differs_where_shown(before.element(at), after.element(at), &rules.element(), nesting))
    {
        return true;
    }
    let (old, new) = (before.as_str().and_then(document::any), after.as_str().and_then(document::any));
    let Some(either) = old.as_ref().or(new.as_ref()) else { return false };
    let (old, new) = (old.as_ref().unwrap_or(&ABSENT), new.as_ref().unwrap_or(&ABSENT));
    nesting < document::MAX_NESTING && differs_where_shown(old, new, &rules.document(either, either), nesting + 1)
}
