//! When two known values that differ mean the same. Each kind of noise is one function, listed in [`value`].

use std::sync::Arc;

use super::echo::read_back;
use super::excuse::{Doubt, Excuse, Reason};
use super::facts::{Placement, Situation};
use super::repeat::repeated;
use super::spelling::{is_switched_off, spellings};
use crate::rules::{Citation, Document, Equivalence};
use crate::value::{self, Kind, Sides, Value};

/// Built-in excuses come first, so that a project's rule is named only where it made the difference.
pub(crate) fn value(situation: &Situation) -> Option<Excuse> {
    let kinds = [
        same_number,
        mark_moved,
        server_default,
        stayed_at_index,
        repeated,
        ignored,
        ignored_alone,
        declared_equal,
        alias,
        read_back,
        zero_for_null,
    ];
    Some(kinds.iter().find_map(|kind| kind(situation))?.in_verbatim(situation.is_verbatim))
}

/// `33.299999999999997 -> 33.3`: one float64, spelled twice.
fn same_number(&Situation { before, after, .. }: &Situation) -> Option<Excuse> {
    let (Kind::Number(old), Kind::Number(new)) = (&before.kind, &after.kind) else { return None };
    let is_respelled = old != new && old.is_same_float(new) && before.sensitive == after.sensitive;
    if is_respelled { Some(Excuse::proven(Reason::SameNumber, None)) } else { None }
}

/// `[{token = (sensitive)}, {}] -> [{}, {token = "..."}]`: marks are positional, so one may stay behind when its block
/// moves. Then the resource has no fewer of them.
fn mark_moved(&Situation { before, after, placement, keeps_marks, .. }: &Situation) -> Option<Excuse> {
    let differs_in_mark = before.sensitive != after.sensitive && before.equals(after);
    let has_moved = differs_in_mark && placement == Placement::Displaced && (after.sensitive || keeps_marks);
    if has_moved { Some(Excuse::proven(Reason::MarkMoved, None)) } else { None }
}

/// `source = "WORKSPACE" -> null`, where a rule names that default.
fn server_default(situation: &Situation) -> Option<Excuse> {
    let set = match (situation.before.is_empty(), situation.after.is_empty()) {
        (true, false) => situation.after,
        (false, true) => situation.before,
        _ => return None,
    };
    Some(Excuse::proven(Reason::ServerDefault, Some(default_rule(situation, set)?)))
}

/// The rule by which `value` is the server's default here. Its condition must hold before and after.
pub(crate) fn default_rule<'d>(situation: &Situation<'d>, value: &Value) -> Option<&'d Arc<Citation>> {
    let Sides { before, after } = situation.resource;
    let (default, rule) =
        situation.rules.defaults().find(|(default, _)| default.holds_in(before) && default.holds_in(after))?;
    if is_default(value, &default.value) { Some(rule) } else { None }
}

/// A field that the default leaves out may hold any zero value.
fn is_default(value: &Value, default: &Value) -> bool {
    match (&value.kind, &default.kind) {
        (Kind::List(a), Kind::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_default(a, b)),
        (Kind::Object(_), Kind::Object(_)) => value::union(value, default).all(|(_, a, b)| is_default(a, b)),
        (_, Kind::Absent) => value.is_zero(),
        _ => value.equals(default),
    }
}

/// `[{a, uid = 1}, {b, uid = 2}] -> [{b, uid = 1}, {a, uid = 2}]`, where only the provider sets `uid`.
fn stayed_at_index(situation: &Situation) -> Option<Excuse> {
    let stayed = situation.placement == Placement::Displaced && situation.after.equals(situation.same_index);
    let rule = situation.rules.computed_only()?;
    if stayed && !rule.is_guess { Some(Excuse::proven(Reason::StayedAtIndex, Some(rule))) } else { None }
}

/// `tags.deployed_at = "monday" -> "tuesday"`, under a rule that says `ignore = true`.
pub(super) fn ignored(situation: &Situation) -> Option<Excuse> {
    let Situation { before, after, rules, .. } = *situation;
    let mut rule = rules.ignored();
    // A map that is added or removed is ignored too, if each of its keys is.
    if rule.is_none() && (before.is_missing() || after.is_missing()) {
        for (name, _) in before.fields().iter().chain(after.fields()) {
            rule = Some(rules.field(name).ignored()?);
        }
    }
    Some(Excuse::proven(Reason::Ignored, Some(situation.in_force(rule)?)))
}

/// `"" -> null`, `"West" -> "west"` or `"2m" -> "120s"`, under a rule's `equal`.
fn declared_equal(situation: &Situation) -> Option<Excuse> {
    let Situation { before, after, .. } = *situation;
    let is_unset =
        |set: &Value, unset: &Value| unset.is_empty() && !set.sensitive && !set.is_empty() && !set.has_children();
    // Any value that is added or removed would fit this kind, so it is no hint, and only a rule brings it up.
    let unset = if is_unset(before, after) || is_unset(after, before) { Some(Equivalence::Unset) } else { None };
    let (kind, rule) =
        spellings(before, after).chain(unset).find_map(|kind| Some((kind, situation.equal_by(kind)?)))?;
    let reason = match kind {
        Equivalence::Empty => Reason::EmptyForNull,
        Equivalence::Case => Reason::LetterCase,
        other => Reason::Respelled(other),
    };
    Some(Excuse::proven(reason, Some(rule)))
}

/// `"TCP" -> "6"`, under a rule's `aliases`.
fn alias(situation: &Situation) -> Option<Excuse> {
    let holds_both =
        |(group, _): &(&[String], _)| is_alias(situation.before, group) && is_alias(situation.after, group);
    let (_, rule) = situation.rules.aliases(situation.beside).find(holds_both)?;
    Some(Excuse::proven(Reason::Alias, Some(situation.in_force(Some(rule))?)))
}

pub(crate) fn is_alias(value: &Value, group: &[String]) -> bool {
    let text = if value.is_missing() { Some("".into()) } else { value.scalar_text() };
    !value.sensitive && text.is_some_and(|text| group.iter().any(|each| *each == text))
}

/// An element that only one side has.
pub(crate) fn lone_element(situation: &Situation) -> Option<Excuse> {
    Some(switched_off(situation).or_else(|| read_back(situation))?.in_verbatim(situation.is_verbatim))
}

/// `metric { enabled = false }` is removed, under `equal = ["switched-off"]`.
fn switched_off(situation: &Situation) -> Option<Excuse> {
    let rule = situation.equal_by(Equivalence::SwitchedOff)?;
    let is_off = is_switched_off(situation.before) || is_switched_off(situation.after);
    if is_off { Some(Excuse::proven(Reason::Respelled(Equivalence::SwitchedOff), Some(rule))) } else { None }
}

/// `apply_method = "immediate" -> "pending-reboot"`, which means nothing unless the value beside it changes.
fn ignored_alone(situation: &Situation) -> Option<Excuse> {
    let rule = situation.in_force(situation.rules.ignored_alone())?;
    let Sides { before, after } = situation.parent?;
    let is_alone = value::union(before, after).filter(|(_, old, new)| !old.is_identical(new)).count() == 1;
    if is_alone { Some(Excuse::proven(Reason::Ignored, Some(rule))) } else { None }
}

/// `["a: 1\nb: 2"] -> ["a: 1", "b: 2"]`: excuses how the documents are split and laid out, so the diff still compares
/// what they merge to.
pub(crate) fn merged(situation: &Situation) -> Option<Excuse> {
    let is_read_as_text =
        matches!(situation.rules.treatment(), Some((Document::Text | Document::Verbatim, rule)) if !rule.is_guess);
    let rule = situation.in_force(situation.rules.merged())?;
    if is_read_as_text { None } else { Some(Excuse::proven(Reason::Merged, Some(rule))) }
}

/// `retries = 0 -> null` in a block that moved. SDKv2 stores zero values, plans null for them at a new index, and keeps
/// the zero that it finds at an old one.
fn zero_for_null(situation: &Situation) -> Option<Excuse> {
    let Situation { before, after, placement, .. } = *situation;
    let is_stored_zero = |value: &Value| value.is_zero() && !value.is_missing();
    let was_there = after.equals(situation.same_index) || (placement == Placement::Rewritten && after.is_empty());
    let swapped =
        (is_stored_zero(before) && after.is_null()) || (before.is_null() && is_stored_zero(after) && was_there);
    if !swapped || placement == Placement::InPlace || situation.parent.is_none() {
        return None;
    }
    match situation.rules.sdkv2() {
        Some((true, rule)) => Some(Excuse::proven(Reason::ZeroForNull, Some(rule))),
        Some((false, _)) => None,
        None => Some(Excuse::doubted(Reason::ZeroForNull, Doubt::NoRule, None)),
    }
}

/// `Action = "a" -> ["a", "b"]`: excuses the brackets alone, so the diff still compares the elements.
pub(crate) fn single_for_list(situation: &Situation) -> Option<Excuse> {
    let Situation { before, after, .. } = *situation;
    let is_value = |value: &Value| !value.is_missing() && !value.is_unknown();
    if before.is_list() == after.is_list() || !is_value(before) || !is_value(after) {
        return None;
    }
    let rule = situation.equal_by(Equivalence::Single)?;
    Some(Excuse::proven(Reason::SingleForList, Some(rule)).in_verbatim(situation.is_verbatim))
}
