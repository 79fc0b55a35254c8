//! Adds the marks that Terraform lacks: on what a `mask` rule names, and on an attribute that repeats a marked one, as
//! `tags_all.token` does `tags.token`.

use std::sync::Arc;

use crate::rules::{Citation, Cursor, TypeRules};
use crate::value::{ABSENT, Field, Value, document};

/// Also marks any string whose document holds what a `mask` rule names.
pub(crate) fn mark_by_rules(resource: &mut Value, rules: &TypeRules) {
    let Some(masks) = rules.masks() else { return };
    mark_repeats(resource, &masks, Repeats::All);
    if rules.adds_marks {
        mark_named(resource, &masks);
    }
}

fn mark_named(value: &mut Value, masks: &Cursor) {
    if masks.is_exhausted() {
        return;
    }
    let named_by = |name: Option<&str>, child: &Value| {
        let masks = name.map_or_else(|| masks.clone(), |name| masks.field(name));
        let mut rule = masks.masked_by(value).filter(|_| name.is_some()).cloned();
        if child.as_str().is_some() {
            visit_named(child, value, &masks, 0, &mut |_, named_by| rule = Some(Arc::clone(named_by)));
        }
        rule
    };
    let elements = value.elements().iter().map(|element| named_by(None, element));
    let named: Vec<_> =
        elements.chain(value.fields().iter().map(|(name, field)| named_by(Some(name), field))).collect();
    let mut named = named.into_iter();
    value.update_children(|name, child| match (named.next().flatten(), name) {
        (Some(rule), _) if rule.is_own() => child.mark_sensitive(),
        // A built-in rule leaves a map its keys, which Terraform prints too.
        (Some(_), _) if child.is_object() => child.update_children(|_, field| field.mark_sensitive()),
        (Some(_), _) if !child.is_missing() => child.mark_sensitive(),
        (_, Some(name)) => mark_named(child, &masks.field(name)),
        (_, None) => mark_named(child, masks),
    });
}

/// Calls `visit` on each value that a `mask` rule names, inside documents too.
pub(super) fn visit_named(
    value: &Value,
    beside: &Value,
    masks: &Cursor,
    nesting: usize,
    visit: &mut dyn FnMut(&Value, &Arc<Citation>),
) {
    if let Some(rule) = masks.masked_by(beside) {
        return visit(value, rule);
    }
    if masks.is_exhausted() {
        return;
    }
    value.elements().iter().for_each(|element| visit_named(element, beside, masks, nesting, visit));
    value.fields().iter().for_each(|(name, field)| visit_named(field, value, &masks.field(name), nesting, visit));
    if let Some(document) = value.as_str().filter(|_| nesting < document::MAX_NESTING).and_then(document::any) {
        visit_named(&document, beside, masks, nesting + 1, visit);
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
    let original = |(name, _): &Field<'_>| {
        Some(value.field(masks.field(name).repeats()?.0)).filter(|it| it.holds_sensitive).cloned()
    };
    let mut originals = value.fields().iter().map(original).collect::<Vec<_>>().into_iter();
    value.update_children(|name, child| {
        originals.next().flatten().iter().for_each(|original| copy_marks(child, original, false, which));
        mark_repeats(child, &name.map_or_else(|| masks.clone(), |name| masks.field(name)), which);
    });
}

/// Only the paths that the original has take its marks, so a default tag beside secret ones stays readable.
fn copy_marks(repeat: &mut Value, original: &Value, is_in_marked: bool, which: Repeats) {
    let is_marked = is_in_marked || original.sensitive;
    let is_left_out = which == Repeats::Differing && repeat.equals(original);
    if is_left_out || original.is_missing() || repeat.is_missing() || !(is_marked || original.holds_sensitive) {
        return;
    }
    if !(repeat.is_object() && original.is_object() || repeat.is_list() && original.is_list()) {
        return repeat.mark_sensitive();
    }
    let mut elements = original.elements().iter();
    repeat.update_children(|name, child| {
        copy_marks(
            child,
            name.map_or_else(|| elements.next().unwrap_or(&ABSENT), |name| original.field(name)),
            is_marked,
            which,
        );
    });
}
