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
            && !(self.setting.rules.shows_paths && differs_where_shown([place.before, place.after], &place.rules, 0))
    }
}

/// Elements are compared by index, which can only show more.
fn differs_where_shown([before, after]: [&Value; 2], rules: &Cursor, nesting: usize) -> bool {
    if before.is_identical(after) {
        return false;
    }
    let in_fields =
        || value::union(before, after).any(|(name, a, b)| differs_where_shown([a, b], &rules.field(name), nesting));
    let in_elements = || {
        let mut indexes = 0..before.elements().len().max(after.elements().len());
        indexes.any(|at| differs_where_shown([before.element(at), after.element(at)], &rules.element(), nesting))
    };
    let in_documents = || {
        let [old, new] = [before, after].map(|side| side.as_str().and_then(document::any));
        let Some(either) = old.as_ref().or(new.as_ref()) else { return false };
        let sides = [&old, &new].map(|side| side.as_ref().unwrap_or(&ABSENT));
        differs_where_shown(sides, &rules.document(either, either), nesting + 1)
    };
    rules.is_always_shown() || in_fields() || in_elements() || (nesting < document::MAX_NESTING && in_documents())
}
