//! The strings that say which object a resource is, such as its `name` or `identifier`.

use super::leaves::HashedLeaf;
use crate::rules::{Cursor, matches};
use crate::value::{Value, hash_of};

/// Those outside lists of several elements, as a nested block's name is not the resource's.
pub(super) fn names(resource: &Value, rules: &Cursor) -> Vec<HashedLeaf> {
    let mut found = Vec::new();
    gather(resource, 0, rules, &mut found);
    for path in rules.named_by() {
        let name = resource.at(path);
        if name.as_str().is_some_and(|text| !text.is_empty()) {
            found.push(HashedLeaf {
                path: path.split('.').fold(0, |path, name| hash_of((path, name))),
                value: name.hash,
            });
        }
    }
    found
}

fn gather(value: &Value, path: u64, rules: &Cursor, found: &mut Vec<HashedLeaf>) {
    if let [only] = value.elements() {
        gather(only, path, &rules.element(), found);
    }
    for (name, field) in value.fields() {
        let (path, inner) = (hash_of((path, name)), rules.field(name));
        if inner.computed_only().is_some() {
            continue;
        }
        if field.as_str().is_some_and(|text| !text.is_empty()) && is_name(name, rules.key_hints()) {
            found.push(HashedLeaf { path, value: field.hash });
        }
        gather(field, path, &inner, found);
    }
}

/// An id is the provider's, or another object's.
fn is_name(field: &str, key_hints: &[String]) -> bool {
    let is_excluded = key_hints.iter().filter_map(|hint| hint.strip_prefix('!')).any(|hint| matches(hint, field));
    let is_id = field.eq_ignore_ascii_case("id") || field.ends_with("_id");
    !is_excluded && !is_id && key_hints.iter().any(|hint| matches(hint, field))
}
