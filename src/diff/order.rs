//! Whether the order of a list means anything. Unlike pairing, ignoring order needs evidence.

use foldhash::HashSet;

use super::site::{Authority, Site};
use crate::align::{Key, moves};
use crate::rules::{Conditions, Order, matches};
use crate::value::{Kind, Value};

pub(super) enum Standing<'s> {
    /// Order is proven to mean nothing.
    Free { rule: Authority<'s>, effect: Option<&'s str>, is_set: bool },
    /// Nobody knows; with the doubt, where a rule nearly applies.
    Unproven { rule: Authority<'s>, doubt: Option<String> },
    /// Order is meaning; with the cause, where a rule's condition failed.
    Kept(Option<String>),
}

/// `pairs` holds (before, after) in the order of after.
pub(super) fn standing<'s>(
    site: &Site<'s>,
    before: &[Value],
    after: &[Value],
    pairs: &[(usize, usize)],
) -> Standing<'s> {
    let is_blocks = before.iter().chain(after).all(|element| element.is_object() || element.is_unknown());
    let may_be_free = is_blocks && !site.is_in_document();
    let unruled = |rule| if may_be_free { Standing::Unproven { rule, doubt: None } } else { Standing::Kept(None) };
    let Some((entry, rule)) = site.rules.order() else { return unruled(None) };
    let order = entry.order;
    let doubted = |doubt| Standing::Unproven { rule: Some(rule), doubt: Some(doubt) };
    if order == Order::Keep {
        let ranks = &entry.ranked_by;
        return if is_ranked(before, ranks) && is_ranked(after, ranks) {
            unruled(rule.is_own().then_some(rule))
        } else {
            Standing::Kept(None)
        };
    }
    if let Some(conditions) = &entry.only_if {
        if let Some(cause) = broken(conditions, before).or_else(|| broken(conditions, after)) {
            return Standing::Kept(Some(cause));
        }
        if let Some(field) = conditions.fields().find(|field| after.iter().any(|block| block.at(field).holds_unknown)) {
            return doubted(format!("their order may matter, as a {field} is not yet known"));
        }
        if conditions.first_stays && pairs.first() != Some(&(0, 0)) {
            return doubted("another block is now first, which may matter".to_owned());
        }
    }
    // A project's key decides which blocks count as sharing one, so it has a part in what is hidden.
    let rule = site.rules.own_key_rule().filter(|_| !rule.is_own()).unwrap_or(rule);
    Standing::Free { rule: Some(rule), effect: entry.effect.as_deref(), is_set: order == Order::Set }
}

/// Whether one of the fields gives every block a number of its own.
fn is_ranked(blocks: &[Value], ranks: &[String]) -> bool {
    let Some(first) = blocks.first() else { return !ranks.is_empty() };
    first.fields().iter().filter(|(name, _)| ranks.iter().any(|rank| matches(rank, name))).any(|(name, _)| {
        let is_number = |rank: &&Value| {
            matches!(rank.kind, Kind::Number(_)) || rank.as_str().is_some_and(|text| text.parse::<i64>().is_ok())
        };
        let numbers = blocks.iter().map(|block| block.field(name)).filter(is_number);
        numbers.map(|rank| rank.hash).collect::<HashSet<_>>().len() == blocks.len()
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
        distinct.iter().map(|field| block.at(field)).map(|value| (!value.is_zero()).then_some(value.hash)).collect()
    };
    if !distinct.is_empty() && known.clone().map(combined).collect::<HashSet<_>>().len() < known.count() {
        return Some(format!("two blocks have the same {}", distinct.join(" and ")));
    }
    for (field, pattern) in &conditions.without {
        if blocks.iter().filter_map(|block| block.at(field).as_str()).any(|text| matches(pattern, text)) {
            return Some(format!("a block's {field} matches {pattern}"));
        }
    }
    let field = conditions.unnested.as_ref()?;
    let paths: HashSet<_> =
        blocks.iter().filter_map(|block| Some(block.at(field).as_str()?.trim_end_matches('/'))).collect();
    let is_nested = |path: &&str| path.match_indices('/').any(|(at, _)| paths.contains(&path[..at]));
    paths.iter().any(is_nested).then(|| format!("one {field} lies under another"))
}

/// The after-indexes of blocks that passed another with the same key. The last of them may win, so that is real.
pub(super) fn moves_within_keys(key: &Key, before: &[Value], pairs: &[(usize, usize)]) -> Vec<usize> {
    let mut keyed: Vec<_> = pairs.iter().filter_map(|&(i, j)| Some((key.after[j].or(key.before[i])?, j, i))).collect();
    keyed.sort_unstable();
    let groups = keyed.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    let moved = groups.flat_map(|group| {
        let pairs: Vec<_> = group.iter().map(|&(_, j, i)| (i, j)).collect();
        let mut sorted = pairs.clone();
        sorted.sort_unstable();
        let reads_the_same = pairs.iter().zip(&sorted).all(|(a, b)| before[a.0].equals(&before[b.0]));
        if reads_the_same { Vec::new() } else { moves::fewest(&pairs) }
    });
    moved.collect()
}
