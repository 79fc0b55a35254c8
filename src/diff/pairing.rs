//! Pairs the elements of two lists, with what the rules know of their spellings.

use super::place::{Lists, Place};
use crate::align::{self, Key, Pairs};
use crate::policy::{self, Meaning};
use crate::rules::{Cursor, EchoKind};
use crate::value::{Kind, Sides, Value};

/// Which values count as one while elements are paired. Whatever differs in a pair is still compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sameness {
    Exact,
    /// Also aliases, and what a server is known to read back for what was sent.
    Ruled,
    /// Also any case and any unit of time, to find out what a server reads back.
    Blind,
}

pub(super) fn pair<'v>(
    place: &Place<'v>,
    lists: Sides<&'v [Value<'v>]>,
    is_mirrored: bool,
    sameness: Sameness,
) -> Lists<'v> {
    let Sides { before, after } = lists;
    let key = Key::choose(&place.rules, before, after);
    let keyed = |old: &[Value], new: &[Value]| align::pair(old, new, Key::choose(&place.rules, old, new).as_ref());
    let pairs = match place.original {
        // This list mirrors another attribute, so it takes that one's pairing.
        Some(original) if is_mirrored => keyed(original.sides.before.elements(), original.sides.after.elements()),
        _ if sameness == Sameness::Exact
            || before.len().max(after.len()) <= 1
            || key.as_ref().is_some_and(Key::pairs_all) =>
        {
            with_respellings(align::pair(before, after, key.as_ref()), place, lists)
        }
        _ => {
            let rules = place.rules.element();
            let [old, new] = [before, after].map(|list| {
                let mut list = list.to_vec();
                for element in &mut list {
                    respell(element, &rules, place.beside(), sameness);
                }
                list
            });
            with_respellings(keyed(&old, &new), place, lists)
        }
    };
    let holds_only_objects = before.iter().chain(after).all(Value::is_object);
    Lists { before, after, key, sequence: pairs.iter().collect(), pairs, holds_only_objects, is_mirrored }
}

/// Also pairs `"a.example."` with `"a.example"`, so that a rule or a hint can speak of the two.
fn with_respellings(mut pairs: Pairs, place: &Place, Sides { before, after }: Sides<&[Value]>) -> Pairs {
    for kind in policy::SPELLINGS {
        if pairs.is_settled() {
            break;
        }
        if !place.is_in_document() || place.rules.may_equal(kind) {
            pairs.join_in_order(|from| policy::meaning(kind, &before[from]), |to| policy::meaning(kind, &after[to]));
        }
    }
    pairs
}

/// Gives each part of a value one spelling. `beside` is the object that has it, or has its list.
fn respell(value: &mut Value, rules: &Cursor, beside: Sides<&Value>, sameness: Sameness) {
    if let Some(kind) = one_spelling(value, rules, beside, sameness) {
        value.kind = kind;
    } else if value.is_object() {
        let object = value.clone();
        let Kind::Object(fields) = &mut value.kind else { return };
        for (name, field) in fields {
            respell(field, &rules.field(name), Sides::new(&object, &object), sameness);
        }
    } else if let Kind::List(elements) = &mut value.kind {
        for element in elements {
            respell(element, &rules.element(), beside, sameness);
        }
    }
    value.refresh();
}

fn one_spelling(value: &Value, rules: &Cursor, beside: Sides<&Value>, sameness: Sameness) -> Option<Kind<'static>> {
    if value.sensitive || value.is_missing() {
        return None;
    }
    for (echo, _) in rules.echoes() {
        let EchoKind::Values { read, sent } = &echo.kind else { continue };
        if value.is_literal(read) || (read.is_missing() && value.is_literal(sent)) {
            return Some(if read.is_missing() || sent.is_missing() { Kind::Null } else { sent.kind.clone() });
        }
    }
    let text = match rules.aliases(beside).find(|(group, _)| policy::is_alias(value, group)) {
        Some((group, _)) => group.first()?.clone(),
        None if sameness != Sameness::Blind => return None,
        None if let Some(Meaning::Amount(amount)) = policy::seconds(value) => amount.to_string(),
        None => value.as_str()?.trim().to_lowercase(),
    };
    Some(Kind::String(text.into()))
}
