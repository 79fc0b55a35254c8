//! How single values are spelled, and which fields of an object are printed.

use crate::hcl::{is_multiline, quote};
use crate::present::mask::{Masked, Shape, Shown};
use crate::rules::CONVENTIONS;

pub(crate) const UNKNOWN: &str = "(known after apply)";
pub(crate) const VARIES: &str = "(its old value)";
pub(crate) const SENSITIVE: &str = "(sensitive value)";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    Short,
    /// One entry for each resource, with whole values.
    Full,
}

/// What is left out of an object, beyond what a block always leaves out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Omit {
    Nothing,
    Aside,
    /// For an object that is removed.
    AsideAndZeros,
}

/// The value on one line, unless it needs several.
pub(super) fn inline(value: &Shown) -> Option<String> {
    Some(match value.plain() {
        Shown::Null => "null".to_owned(),
        Shown::Awaited { names, .. } if !names.is_empty() => format!("(known after apply: {names})"),
        Shown::Unknown | Shown::Awaited { .. } => UNKNOWN.to_owned(),
        Shown::Varies { .. } => VARIES.to_owned(),
        Shown::Sensitive(_) => SENSITIVE.to_owned(),
        Shown::Copy(_) => "(copy of a sensitive value)".to_owned(),
        Shown::Bool(flag) => flag.to_string(),
        Shown::Number(text) | Shown::Bare(text) => text.to_string(),
        Shown::Text(text) if !is_multiline(text) => quote(text),
        Shown::List { elements, .. } if elements.is_empty() => "[]".to_owned(),
        Shown::Object { fields, .. } if fields.is_empty() => "{}".to_owned(),
        _ => return None,
    })
}

/// A block leaves out its nulls. One that is known to be a block leaves out its other empty values too, unless it would
/// then pass for an empty one. An empty list is only the absence of nested blocks.
pub(super) fn printed_fields(fields: &[(Masked, Shown)], shape: Shape, omit: Omit) -> Vec<&(Masked, Shown)> {
    let is_idle =
        |name: &str, field: &Shown| field.is_empty() || (omit == Omit::AsideAndZeros && is_idle_zero(name, field));
    let has_more = fields.iter().any(|(name, field)| !is_idle(name, field));
    let is_left_out = |name: &str, field: &Shown| match shape {
        _ if omit != Omit::Nothing && field.is_aside() => true,
        Shape::Data => false,
        Shape::LikelyBlock => *field.plain() == Shown::Null,
        Shape::Block => is_idle(name, field) && (has_more || matches!(field, Shown::Null | Shown::List { .. })),
    };
    fields.iter().filter(|(name, field)| !is_left_out(name, field)).collect()
}

/// A zero that says nothing of what is removed. Without its `enabled = false`, a block would seem to have been in force.
pub(super) fn is_idle_zero(name: &str, value: &Shown) -> bool {
    let is_switch = *value == Shown::Bool(false) && CONVENTIONS.switches.iter().any(|switch| switch == name);
    value.is_zero() && !is_switch
}

/// Whether a short report leaves known values out of this map, as they are shown in the attribute that it repeats.
pub(super) fn is_partial(fields: &[(Masked, Shown)], shape: Shape) -> bool {
    let is_known = |value: &Shown| !value.plain().is_unknown() && *value.plain() != Shown::Null;
    shape == Shape::Data && fields.iter().any(|(_, field)| field.is_aside() && is_known(field))
}
