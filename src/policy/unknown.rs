//! When a value that turns unknown is only the provider's doing.
//!
//! `arn = "arn:..." -> (known after apply)` is likely noise if the configuration leaves `arn` unset, and real if an
//! expression sets it. Plans leave dynamic blocks out of their configuration, which is what makes this hard.

use super::echo::recomputed;
use super::equal::ignored;
use super::excuse::{Doubt, Excuse, Reason};
use super::facts::Situation;
use crate::config::Written;
use crate::rules::{Layer, SchemaNode};
use crate::value::Kind;

pub(crate) struct UnknownFacts<'f> {
    /// `None` if the plan does not have the resource's configuration.
    pub written: Option<&'f Written>,
    /// A block around the value is a member of a set.
    pub is_in_set: bool,
    pub is_in_list: bool,
    /// Whether anything in the plan is unknown that an unseen expression could refer to.
    pub has_unknown_inputs: bool,
    /// Its block has a write-only argument, an edit to which would show in no other way.
    pub is_beside_write_only: bool,
}

pub(crate) fn unknown(situation: &Situation, facts: &UnknownFacts) -> Option<Excuse> {
    if let Some(excuse) = ignored(situation) {
        return Some(excuse);
    }
    let rule = situation.rules.computed().map(|(_, rule)| rule);
    let is_set_by_hand = matches!(facts.written, Some(Written::Expression(_) | Written::Constant));
    // A guess is good enough in a replacement, which is real whatever is folded in it.
    let is_provider_only = situation
        .rules
        .computed_only()
        .is_some_and(|rule| !is_set_by_hand && (!rule.is_guess || situation.is_in_replacement));
    let reason = match (situation.is_in_replacement, situation.before.is_all_zero()) {
        // Whatever the author did is shown in the original.
        _ if situation.original.is_some() && rules_call_computed(situation) => Reason::Computed,
        (false, _) if facts.is_beside_write_only => return None,
        (true, false) if is_provider_only => Reason::Renewed,
        // `encrypted = true -> (known after apply)`: the edit may have removed the setting.
        (true, false) => return None,
        _ if is_provider_only || is_left_to_provider(situation, facts) => Reason::Computed,
        _ => return None,
    };
    if reason == Reason::Computed
        && let Some(excuse) = recomputed(situation)
    {
        return Some(excuse);
    }
    Some(Excuse::doubted(reason, Doubt::Unseen, rule))
}

/// Whether a pack or the project does. A schema does not count: it calls `tags_all` computed, which default tags set.
fn rules_call_computed(situation: &Situation) -> bool {
    situation.rules.computed().is_some_and(|(_, rule)| !rule.is_guess && rule.layer <= Layer::Pack)
}

fn is_left_to_provider(situation: &Situation, facts: &UnknownFacts) -> bool {
    let rules = situation.rules;
    // An unseen expression may be unknown through a reference, or through a function such as `timestamp`. SDKv2
    // keeps an optional value at an index that it had, so there an unknown can only come from the configuration.
    let may_be_configured = facts.has_unknown_inputs || matches!(rules.sdkv2(), Some((true, _)));
    let is_computed = rules.computed().is_some_and(|(_, rule)| !rule.is_guess);
    let has_no_old_value = matches!(situation.same_index.kind, Kind::Absent) || facts.is_in_set;
    let is_explained = is_computed && (has_no_old_value || !may_be_configured);
    // A schema that does not call it computed leaves only the configuration.
    let has_no_other_source = !may_be_configured && rules.schema.is_none();
    match facts.written {
        // A dynamic block whose `for_each` is unknown looks just like this, and may add the first block.
        Some(Written::UnsetOrDynamic) if situation.before.is_blocks() => is_explained || has_no_other_source,
        Some(Written::UnsetOrDynamic) if could_be_blocks(situation) => is_explained || !facts.has_unknown_inputs,
        Some(Written::Unset | Written::UnsetOrDynamic) => true,
        // A single object that the configuration lacks is no block that a `for_each` could give.
        Some(Written::InDynamicBlock) => is_explained || (has_no_other_source && !facts.is_in_list),
        Some(Written::InExpression(_)) => is_computed && !may_be_configured,
        Some(Written::Expression(_) | Written::Constant) | None => false,
    }
}

/// An empty list or a single object, unless the schema says that it holds no blocks.
fn could_be_blocks(&Situation { before, rules, .. }: &Situation) -> bool {
    (before.is_object() || (before.is_list() && before.is_empty()))
        && rules.schema.is_none_or(SchemaNode::may_be_blocks)
}
