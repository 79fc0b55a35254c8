//! Whether the order of a list means anything. Unlike pairing, ignoring order needs evidence.

use std::sync::Arc;

use foldhash::HashSet;

use super::echo;
use super::excuse::{Doubt, Excuse, Reason};
use super::facts::Situation;
use super::spelling::meaning;
use crate::align::{Key, moves};
use crate::rules::{CONVENTIONS, Conditions, Equivalence, Order, matches};
use crate::value::Value;

pub(crate) enum OrderRuling {
    /// A rule or the schema says that order means nothing.
    Free { excuse: Excuse, is_set: bool },
    /// Nobody knows.
    Unproven(Excuse),
    /// The order matters. If that is because a rule's condition failed, this says which.
    Kept(Option<String>),
    /// It may matter, and the apply of this day did not change it.
    Stuck(Option<Arc<str>>),
}

impl OrderRuling {
    pub fn is_real(&self) -> bool {
        matches!(self, Self::Kept(_) | Self::Stuck(_))
    }

    /// With what an apply has shown of this very order.
    pub fn or_learned(self, situation: &Situation, after: &[Value], key: Option<&Key>) -> Self {
        let is_kept_by_project =
            situation.rules.order().is_some_and(|(said, rule)| said.order == Order::Keep && rule.is_own());
        let is_proven = matches!(&self, Self::Free { excuse, .. } if excuse.doubt().is_none());
        match echo::of_order(situation, after, key) {
            None => self,
            Some(_) if is_proven => self,
            Some((echo, _)) if echo.did_not_stick => Self::Stuck(echo.on.clone()),
            Some(_) if self.is_real() && is_kept_by_project => self,
            Some((_, rule)) => {
                let excuse = Excuse::proven(Reason::Reordered { effect: None, came_back: true }, Some(rule));
                if rule.is_guess { Self::Unproven(excuse) } else { Self::Free { excuse, is_set: false } }
            }
        }
    }
}

/// `[{name = "a"}, {name = "b"}] -> [{name = "b"}, {name = "a"}]`. `first_stays` if the same element is first.
pub(crate) fn order(situation: &Situation, before: &[Value], after: &[Value], first_stays: bool) -> OrderRuling {
    let doubted = |doubt, rule| {
        let excuse = Excuse::doubted(Reason::Reordered { effect: None, came_back: false }, doubt, rule);
        OrderRuling::Unproven(excuse.in_verbatim(situation.is_verbatim))
    };
    let is_blocks = before.iter().chain(after).all(|element| element.is_object() || element.is_unknown());
    let has_priorities = || is_ranked(before, &CONVENTIONS.priorities) && is_ranked(after, &CONVENTIONS.priorities);
    let may_be_free = is_blocks && (!situation.is_in_document || has_priorities());
    let unruled = |rule| if may_be_free { doubted(Doubt::NoRule, rule) } else { OrderRuling::Kept(None) };
    // Terraform sorts a set, so there a member moves only because it is spelled otherwise.
    let is_sorted =
        |list: &[Value]| list.iter().all(|it| it.as_str().is_some()) && list.iter().map(Value::as_str).is_sorted();
    if let Some(schema) = situation.rules.described_set()
        && is_sorted(before)
        && is_sorted(after)
    {
        let excuse = Excuse::proven(Reason::Reordered { effect: None, came_back: false }, Some(schema));
        return OrderRuling::Free { excuse, is_set: true };
    }
    let Some((said, rule)) = situation.rules.order() else { return unruled(None) };
    if said.order == Order::Keep {
        let has_ranks = is_ranked(before, &said.ranked_by) && is_ranked(after, &said.ranked_by);
        return if has_ranks { unruled(Some(rule).filter(|rule| rule.is_own())) } else { OrderRuling::Kept(None) };
    }
    if let Some(conditions) = &said.only_if {
        if let Some(cause) = broken(conditions, before).or_else(|| broken(conditions, after)) {
            return OrderRuling::Kept(Some(cause));
        }
        if let Some(field) = conditions.fields().find(|field| after.iter().any(|block| block.at(field).holds_unknown)) {
            return doubted(Doubt::OpenCondition(field.as_str().into()), Some(rule));
        }
        if conditions.first_stays && !first_stays {
            return doubted(Doubt::FirstChanged, Some(rule));
        }
    }
    // A project's `key` decides which swaps are real, so that rule is cited in place of a built-in one.
    let rule = if rule.is_own() { rule } else { situation.rules.own_key_rule().unwrap_or(rule) };
    let excuse = Excuse::proven(Reason::Reordered { effect: said.effect.clone(), came_back: false }, Some(rule));
    OrderRuling::Free { excuse: excuse.in_verbatim(situation.is_verbatim), is_set: said.order == Order::Set }
}

/// Whether one of the fields gives every block a number of its own.
fn is_ranked(blocks: &[Value], ranks: &[String]) -> bool {
    let Some(first) = blocks.first() else { return !ranks.is_empty() };
    first.fields().iter().filter(|(name, _)| ranks.iter().any(|rank| matches(rank, name))).any(|(name, _)| {
        let numbers = blocks.iter().filter_map(|block| meaning(Equivalence::Number, block.field(name)));
        numbers.collect::<HashSet<_>>().len() == blocks.len()
    })
}

/// The condition that the known values break, in words.
fn broken(conditions: &Conditions, blocks: &[Value]) -> Option<String> {
    if let Some(field) = conditions.filled.iter().find(|field| blocks.iter().any(|block| block.at(field).is_zero())) {
        return Some(format!("a block has no {field}"));
    }
    let distinct = &conditions.distinct;
    let known = blocks.iter().filter(|block| !distinct.iter().any(|field| block.at(field).holds_unknown));
    let combined = |block: &Value| -> Vec<_> {
        distinct.iter().map(|field| block.at(field)).map(|value| if value.is_zero() { 0 } else { value.hash }).collect()
    };
    if !distinct.is_empty() && known.clone().map(combined).collect::<HashSet<_>>().len() < known.count() {
        return Some(format!("two blocks have the same {}", distinct.join(" and ")));
    }
    for (field, pattern) in &conditions.without {
        if blocks.iter().filter_map(|block| block.at(field).as_str()).any(|text| matches(pattern, text)) {
            return Some(format!("a block's {field} matches {pattern}"));
        }
    }
    if let Some(field) = &conditions.disjoint {
        let names: Vec<_> = blocks.iter().filter_map(|block| block.at(field).as_str()).collect();
        let distinct: HashSet<_> = names.iter().copied().collect();
        // A comma starts another name.
        let leads_on = |name: &&str| {
            name.contains(',') || name.match_indices(['.', '[']).any(|(at, _)| distinct.contains(&name[..at]))
        };
        if distinct.len() < names.len() || names.iter().any(leads_on) {
            return Some(format!("one {field} overlaps another"));
        }
    }
    let field = conditions.unnested.as_ref()?;
    let paths: HashSet<_> =
        blocks.iter().filter_map(|block| Some(block.at(field).as_str()?.trim_end_matches('/'))).collect();
    let is_nested = |path: &&str| path.match_indices('/').any(|(at, _)| paths.contains(&path[..at]));
    if paths.iter().any(is_nested) { Some(format!("one {field} lies under another")) } else { None }
}

/// The after-indexes of blocks that passed another with the same key. The last of them may win, so that is real.
pub(crate) fn moves_within_keys(key: &Key, before: &[Value], pairs: &[(usize, usize)]) -> Vec<usize> {
    let mut keyed: Vec<_> = pairs.iter().filter_map(|&(i, j)| Some((key.after[j].or(key.before[i])?, j, i))).collect();
    keyed.sort_unstable();
    let mut moved = Vec::new();
    for group in keyed.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
        let pairs: Vec<_> = group.iter().map(|&(_, j, i)| (i, j)).collect();
        let mut sorted = pairs.clone();
        sorted.sort_unstable();
        // Equal blocks may swap.
        if !pairs.iter().zip(&sorted).all(|(a, b)| before[a.0].equals(&before[b.0])) {
            moved.extend(moves::fewest(&pairs));
        }
    }
    moved
}
