//! Whether the two sides of an instance can be shown apart.
//!
//! A mark hides its partner on the other side too, which holds only while the two are shown together. Any element of a
//! list may be the partner of any other, so paths have no indexes here.

use foldhash::HashMap;

use crate::value::{self, Value, hash_of};

/// The paths that hold a mark, and whether each is marked itself.
type Marks = HashMap<u64, bool>;

/// Whether some text may be hidden only by a mark on the other side.
pub(super) fn lend_a_mark(before: &Value, after: &Value) -> bool {
    let lends = |old: &Value, new: &Value| {
        let mut marks = Marks::default();
        gather(old, 0, &mut marks);
        gather(new, 0, &mut marks);
        !marks.is_empty() && (is_bare(old, 0, false, &marks) || is_bare(new, 0, false, &marks))
    };
    value::union(before, after).any(|(_, old, new)| !old.is_identical(new) && lends(old, new))
}

fn children<'v>(value: &'v Value<'v>, path: u64) -> impl Iterator<Item = (&'v Value<'v>, u64)> {
    let fields = value.fields().iter().map(move |(name, field)| (field, hash_of((path, name))));
    value.elements().iter().map(move |element| (element, path)).chain(fields)
}

fn gather(value: &Value, path: u64, marks: &mut Marks) {
    if value.holds_sensitive {
        *marks.entry(path).or_default() |= value.sensitive;
        children(value, path).for_each(|(child, path)| gather(child, path, marks));
    }
}

/// Whether it has unmarked text where another value has a mark.
fn is_bare(value: &Value, path: u64, is_under_mark: bool, marks: &Marks) -> bool {
    if value.sensitive || value.is_empty() || value.is_unknown() {
        return false;
    }
    if !value.is_list() && !value.is_object() {
        return is_under_mark || marks.contains_key(&path);
    }
    let is_under_mark = is_under_mark || marks.get(&path) == Some(&true);
    children(value, path).any(|(child, path)| is_bare(child, path, is_under_mark, marks))
}
