//! When a value that turns unknown is only the provider's doing.
//!
//! `arn = "arn:..." -> (known after apply)` is likely noise if the configuration leaves `arn` unset, and real if an
//! expression sets it. Plans leave dynamic blocks out of their configuration, which is what makes this hard.

use super::equal::ignored;
use super::excuse::{Doubt, Excuse, Reason};
use super::facts::{Difference, Written};
use crate::rules::SchemaNode;
use crate::value::Kind;

pub(crate) struct UnknownFacts<'f> {
    /// `None` if the plan does not have the resource's configuration.
    pub written: Option<&'f Written>,
    /// A block around the value is a member of a set.
    pub is_in_set: bool,
    /// Whether anything in the plan is unknown that an unseen expression could refer to.
    pub has_unknown_inputs: bool,
}

pub(crate) fn unknown(difference: &Difference, facts: &UnknownFacts) -> Option<Excuse> {
    let rule = difference.rules.computed().map(|(_, rule)| rule);
    ignored(difference)
        .or_else(|| is_by_provider(difference, facts).then(|| Excuse::doubted(Reason::Computed, Doubt::Unseen, rule)))
}

fn is_by_provider(difference: &Difference, facts: &UnknownFacts) -> bool {
    let rules = difference.rules;
    if rules.computed_only().is_some() {
        return true;
    }
    // An unseen expression may be unknown through a reference, or through a function such as `timestamp`. SDKv2
    // keeps an optional value at an index that it had, so there an unknown can only come from the configuration.
    let may_be_configured = facts.has_unknown_inputs || matches!(rules.sdkv2(), Some((true, _)));
    let has_no_old_value = matches!(difference.same_index.kind, Kind::Absent) || facts.is_in_set;
    let is_explained = rules.computed().is_some() && (has_no_old_value || !may_be_configured);
    match facts.written {
        // A dynamic block whose `for_each` is unknown looks just like this, and may add the first block.
        Some(Written::UnsetOrDynamic) if difference.before.is_blocks() => is_explained,
        Some(Written::UnsetOrDynamic) if could_be_blocks(difference) => is_explained || !facts.has_unknown_inputs,
        Some(Written::Unset | Written::UnsetOrDynamic) => true,
        Some(Written::InDynamicBlock) => is_explained,
        Some(Written::InExpression(_)) => rules.computed().is_some() && !may_be_configured,
        Some(Written::Expression(_) | Written::Constant) | None => false,
    }
}

/// An empty list or a single object, unless the schema says that it holds no blocks.
fn could_be_blocks(&Difference { before, rules, .. }: &Difference) -> bool {
    (before.is_object() || (before.is_list() && before.is_empty()))
        && rules.schema.is_none_or(SchemaNode::may_be_blocks)
}
