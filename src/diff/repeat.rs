//! Finds what a value in a repeating attribute, such as `tags_all`, stands for in the attribute that it repeats.

use typed_arena::Arena;

use crate::policy::Original;
use crate::rules::Cursor;
use crate::value::{ABSENT, Sides, Value, document};

/// What the attribute with these `rules` repeats in the objects that hold it. JSON in a string is given as data.
pub(crate) fn original_of<'v>(
    rules: &Cursor<'v>,
    before: &'v Value<'v>,
    after: &'v Value<'v>,
    arena: &'v Arena<Value<'v>>,
) -> Option<Original<'v>> {
    let (name, rule) = rules.repeats()?;
    let side = |object: &'v Value<'v>| {
        let value = object.field(name);
        match value.as_str().and_then(document::json) {
            Some(parsed) if !value.sensitive => &*arena.alloc(parsed),
            _ => value,
        }
    };
    Some(Original { sides: Sides { before, after }.map(side), name, rule })
}

/// The part of `original` that the field `name` of its repeat stands for. A JSON document in a map that has a `key`
/// stands for the one member with the same key, whatever that is called.
pub(crate) fn counterpart<'o>(
    original: &'o Value<'o>,
    name: &str,
    field: &Value,
    key: Option<&[String]>,
) -> &'o Value<'o> {
    let Some(key) = key else { return original.field(name) };
    let Some(document) = field.as_str().and_then(document::json) else { return original.field(name) };
    let has_key = |member: &&Value| key.iter().all(|path| member.at(path).equals(document.at(path)));
    let mut members = original.children().filter(has_key);
    match (members.next(), members.next()) {
        (Some(only), None) => only,
        _ => &ABSENT,
    }
}
