//! A value or a change in a few words, for a line that must stay short. The report has the rest.

use super::inline::inline;
use super::phrase::{Phrase, and, plural, say, when};
use super::{short, wording};
use crate::hcl::{key, quote};
use crate::present::mask::{Masked, Shown};
use crate::present::report::{Around, Edit, Element, FlatChange, KeyValue, Label, Resource, TextLine};
use crate::rules::{CONVENTIONS, matches};

/// Fields of an object, and elements of a list.
const MAX_PARTS: usize = 4;
/// Objects within objects. What is removed needs only to be recognised.
const MAX_DEPTH: usize = 3;
const REMOVED_DEPTH: usize = 1;
/// Of a string.
const MAX_CHARS: usize = 60;

pub(super) fn value(value: &Shown) -> String {
    within(value, MAX_DEPTH)
}

fn within(value: &Shown, depth: usize) -> String {
    let joined = |mut parts: Vec<String>, all: usize| {
        if parts.len() < all {
            parts.push("...".to_owned());
        }
        parts.join(", ")
    };
    match value.plain() {
        Shown::Json { value, .. } => within(value, depth),
        Shown::List { elements, are_blocks: true } if elements.len() == 1 => within(&elements[0], depth),
        Shown::List { elements, .. } => {
            let is_nested = elements.iter().any(|it| matches!(it, Shown::Object { .. } | Shown::List { .. }));
            let parts = elements.iter().take(if is_nested { 1 } else { MAX_PARTS }).map(|it| within(it, depth));
            format!("[{}]", joined(parts.collect(), elements.len()))
        }
        Shown::Object { fields, .. } if !fields.is_empty() => {
            let set: Vec<_> = fields.iter().filter(|(_, field)| is_set(field)).collect();
            let telling = if set.len() <= MAX_PARTS { set.clone() } else { telling(fields) };
            let chosen = if telling.is_empty() { &set } else { &telling };
            let most = if depth == 0 { 0 } else { MAX_PARTS };
            let parts =
                chosen.iter().take(most).map(|(name, field)| format!("{} = {}", key(name), within(field, depth - 1)));
            if set.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", joined(parts.collect(), set.len())) }
        }
        Shown::Text(text) => match text.char_indices().nth(MAX_CHARS) {
            Some((end, _)) => format!("{}...", quote(&text[..end])),
            None => quote(text),
        },
        other => inline(other).unwrap_or_default(),
    }
}

fn is_set(value: &Shown) -> bool {
    !value.is_zero() && !value.is_aside() && !value.is_unknown()
}

/// The few fields that say most, by their names.
fn telling(fields: &[(Masked, Shown)]) -> Vec<&(Masked, Shown)> {
    let rank = |name: &str| CONVENTIONS.telling.iter().position(|pattern| matches(pattern, name));
    let mut ranked: Vec<_> = fields.iter().filter(|(name, field)| is_set(field) && rank(name).is_some()).collect();
    ranked.sort_by_key(|(name, _)| rank(name));
    ranked.truncate(MAX_PARTS);
    ranked
}

/// ` (name = "a")`, for a resource with these values. Empty if nothing says which object it is.
pub(super) fn identity(resource: &Resource, values: &[(Masked, Shown)]) -> String {
    let first_of = |names: &[String]| {
        names.iter().find_map(|wanted| values.iter().find(|(name, it)| name.as_str() == wanted && is_set(it)))
    };
    let label = resource.label.iter().filter(|(name, _)| !CONVENTIONS.identity.iter().any(|it| it == name.as_str()));
    let mut chosen: Vec<_> = label.map(|(name, text)| (name.clone(), Shown::Text(text.clone()))).collect();
    if chosen.is_empty() {
        chosen = first_of(&CONVENTIONS.titles)
            .map_or_else(|| telling(values), |title| vec![title])
            .into_iter()
            .cloned()
            .collect();
    }
    let qualifier =
        first_of(&CONVENTIONS.qualifiers).filter(|qualifier| !chosen.is_empty() && !chosen.contains(qualifier));
    chosen.extend(qualifier.cloned());
    if chosen.is_empty() {
        chosen.extend(first_of(&CONVENTIONS.identity).cloned());
    }
    let parts: Vec<_> = chosen.iter().map(|(name, it)| format!("{} = {}", key(name), value(it))).collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}

/// `desired_count 12 -> 2`, or `+ ingress { from_port = 22, ... }`.
pub(super) fn change(flat: &FlatChange, context: &[(Masked, Shown)]) -> Phrase {
    let path = path(flat);
    let is_scalar_element =
        matches!(flat.around[..], [.., Around::Element(Element { label: Label::Scalar(..), .. }), _]);
    let words = match flat.change.map(|change| &change.edit) {
        None => return say![path, " moves"],
        Some(Edit::Add(after)) if is_scalar_element => format!("{path} gains {}", value(after)),
        Some(Edit::Remove(before)) if is_scalar_element => format!("{path} loses {}", value(before)),
        Some(Edit::Add(after)) => format!("+ {path} = {}", value(after)),
        Some(Edit::Remove(before)) => format!("- {path} = {}", within(before, REMOVED_DEPTH)),
        Some(Edit::Update { after, .. }) if after.is_unknown() => return say![path, " becomes unknown until apply"],
        Some(Edit::Update { before, after }) if before.is_masked() && after.is_masked() => {
            return say![path, " gets another secret"];
        }
        Some(Edit::Update { before, after }) => {
            let (old, new) = match (before, after) {
                (Shown::Text(old), Shown::Text(new)) if let Some(cut) = short::cut_to(old, new, MAX_CHARS) => cut,
                _ => (value(before), value(after)),
            };
            format!("{path} {old} -> {new}")
        }
        Some(Edit::Lines(text)) => {
            let lines = text.respaced.as_ref().unwrap_or(&text.exact);
            let added = lines.iter().filter(|line| matches!(line, TextLine::Added(_))).count();
            let removed = lines.iter().filter(|line| matches!(line, TextLine::Removed(_))).count();
            let gains = when(added > 0, say!["gains ", plural(added, "line")]);
            let loses = when(removed > 0, say!["loses ", plural(removed, "line")]);
            return say![path, " ", and(vec![gains, loses]), when(added + removed == 0, "changes")];
        }
        Some(Edit::Mark { is_now_sensitive, .. }) => {
            return say![path, if *is_now_sensitive { " becomes" } else { " is no longer" }, " sensitive"];
        }
        Some(_) => return say![path, " becomes unknown until apply"],
    };
    let mut whom: Vec<_> =
        telling(context).into_iter().map(|(name, it)| format!("{} = {}", key(name), value(it))).collect();
    whom.retain(|field| !path.ends_with(&format!("({field})")));
    say![words, when(!whom.is_empty(), say![" (with ", whom.join(", "), ")"])]
}

/// The innermost unchanged fields that say whom a change applies to.
pub(super) fn context<'c>(flat: &FlatChange<'c>, resource: &'c Resource) -> &'c [(Masked, Shown)] {
    let of = |around: &Around<'c>| match around {
        Around::Change(change)
            if let Edit::Fields { context, .. } = &change.edit
                && !context.is_empty() =>
        {
            Some(&context[..])
        }
        _ => None,
    };
    flat.around.iter().rev().find_map(of).unwrap_or(&resource.diff.context)
}

/// The names on the way, with the label of each element that is edited among others. The value of a named pair goes by
/// that name alone.
fn path(flat: &FlatChange) -> String {
    let names = flat.path.names();
    let is_edited = |around: &[Around]| matches!(around, [Around::Element(_), Around::Change(change)] if matches!(change.edit, Edit::Fields { .. }));
    let edited = flat.around.windows(2).filter(|pair| is_edited(pair)).map(|pair| pair[0]);
    let moved = if flat.change.is_none() { flat.around.last().copied() } else { None };
    let elements: Vec<_> = edited
        .chain(moved)
        .filter_map(|it| if let Around::Element(element) = it { Some(element) } else { None })
        .collect();
    let given_name = match elements.last().map(|it| &it.label) {
        Some(Label::Key(fields)) if let [(_, KeyValue::Text(name))] = &fields[..] => Some(name),
        Some(Label::Holding(_, fields))
            if let [(field, Shown::Text(name))] = &fields[..]
                && field.eq_ignore_ascii_case("name") =>
        {
            Some(name)
        }
        _ => None,
    };
    if let (Some(name), Some("value" | "Value")) = (given_name, names.last().map(|it| it.as_str())) {
        return key(name);
    }
    let is_told = |(at, element): &(usize, &&Element)| {
        element.needs_label || (at + 1 == elements.len() && !matches!(element.label, Label::Index(_)))
    };
    let labels: Vec<_> = elements.iter().enumerate().filter(is_told).map(|(_, it)| wording::label(&it.label)).collect();
    let path = names.iter().map(|name| key(name)).collect::<Vec<_>>().join(".");
    if labels.is_empty() { path } else { format!("{path} ({})", labels.join("; ")) }
}
