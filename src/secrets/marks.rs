//! Adds the marks that Terraform lacks: on what a `mask` rule names, and on an attribute that repeats a marked one, as
//! `tags_all.token` does `tags.token`.

use crate::rules::{Cursor, TypeRules};
use crate::value::{ABSENT, Value, document};

/// Also marks any string whose document holds what a `mask` rule names.
pub(crate) fn mark_by_rules(resource: &mut Value, rules: &TypeRules) {
    let Some(masks) = rules.masks() else { return };
    mark_repeats(resource, &masks, Repeats::All);
    if rules.adds_marks {
        mark_named(resource, &masks);
    }
}

/// The rules for a field, or for an element, which has no name.
fn of_child<'r>(masks: &Cursor<'r>, name: Option<&str>) -> Cursor<'r> {
    name.map_or_else(|| masks.clone(), |name| masks.field(name))
}

/// Whose `mask` rule names a value.
#[derive(Clone, Copy)]
enum NamedBy {
    Nobody,
    Project,
    Pack,
}

fn mark_named(value: &mut Value, masks: &Cursor) {
    if masks.is_exhausted() {
        return;
    }
    // A rule's condition reads the fields beside a value, so all are judged before any is changed.
    let elements = value.elements().iter().map(|element| named_by(element, value, masks));
    let fields = value.fields().iter().map(|(name, field)| named_by(field, value, &masks.field(name)));
    let mut judged = elements.chain(fields).collect::<Vec<_>>().into_iter();
    value.update_children(|name, child| match judged.next().unwrap_or(NamedBy::Nobody) {
        NamedBy::Project => child.mark_sensitive(),
        // A built-in rule leaves a map its keys, which Terraform prints too.
        NamedBy::Pack if child.is_object() => child.update_children(|_, field| field.mark_sensitive()),
        NamedBy::Pack if !child.is_missing() => child.mark_sensitive(),
        NamedBy::Pack | NamedBy::Nobody => mark_named(child, &of_child(masks, name)),
    });
}

fn named_by(value: &Value, parent: &Value, masks: &Cursor) -> NamedBy {
    let mut rule = if parent.is_object() { masks.masked_by(parent) } else { None };
    if value.as_str().is_some() {
        visit_ruled(value, parent, masks, 0, &mut |_, beside, masks| {
            let naming = masks.masked_by(beside);
            rule = naming.or(rule);
            naming.is_some()
        });
    }
    match rule {
        Some(rule) if rule.is_own() => NamedBy::Project,
        Some(_) => NamedBy::Pack,
        None => NamedBy::Nobody,
    }
}

/// Calls `visit` on each value that the path of a rule may lead to, inside documents too, with the object that holds
/// it and its rules. If that returns true, nothing inside the value is visited.
pub(super) fn visit_ruled<'r>(
    value: &Value,
    beside: &Value,
    masks: &Cursor<'r>,
    nesting: usize,
    visit: &mut dyn FnMut(&Value, &Value, &Cursor<'r>) -> bool,
) {
    if visit(value, beside, masks) || masks.is_exhausted() {
        return;
    }
    for element in value.elements() {
        visit_ruled(element, beside, masks, nesting, visit);
    }
    for (name, field) in value.fields() {
        visit_ruled(field, value, &masks.field(name), nesting, visit);
    }
    if nesting < document::MAX_NESTING
        && let Some(document) = value.as_str().and_then(document::any)
    {
        visit_ruled(&document, beside, masks, nesting + 1, visit);
    }
}

/// Which repeats take the marks of their original.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeats {
    All,
    /// Those that hold another value, and so another secret.
    Differing,
}

pub(super) fn mark_repeats(value: &mut Value, masks: &Cursor, which: Repeats) {
    if !value.holds_sensitive || masks.is_exhausted() {
        return;
    }
    let marked_original = |name: &str| {
        let (original, _) = masks.field(name).repeats()?;
        let original = value.field(original);
        if original.holds_sensitive { Some(original.clone()) } else { None }
    };
    let mut originals = value.fields().iter().map(|(name, _)| marked_original(name)).collect::<Vec<_>>().into_iter();
    value.update_children(|name, child| {
        if let Some(original) = originals.next().flatten() {
            copy_marks(child, &original, false, which);
        }
        mark_repeats(child, &of_child(masks, name), which);
    });
}

/// Only the paths that the original has take its marks, so a default tag beside secret ones stays readable.
fn copy_marks(repeat: &mut Value, original: &Value, is_in_marked: bool, which: Repeats) {
    let is_marked = is_in_marked || original.sensitive;
    let is_left_out = which == Repeats::Differing && repeat.equals(original);
    if is_left_out || original.is_missing() || repeat.is_missing() || !(is_marked || original.holds_sensitive) {
        return;
    }
    let has_same_shape = (repeat.is_object() && original.is_object()) || (repeat.is_list() && original.is_list());
    if !has_same_shape {
        return repeat.mark_sensitive();
    }
    let mut elements = original.elements().iter();
    repeat.update_children(|name, child| {
        let counterpart = match name {
            Some(name) => original.field(name),
            None => elements.next().unwrap_or(&ABSENT),
        };
        copy_marks(child, counterpart, is_marked, which);
    });
}
