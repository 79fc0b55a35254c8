//! Excuses that concern a whole resource, and its verdict.

use super::excuse::{Doubt, Excuse, Reason, Verdict};

/// An update whose two sides are equal.
pub(crate) fn nothing_visible() -> Excuse {
    Excuse::doubted(Reason::NothingVisible, Doubt::Unseen, None)
}

/// A read or an unknown value, given the verdict of everything that it waits on. An edit to an expression that is
/// unknown cannot be seen, so this is never trusted.
pub(crate) fn follows_noise(waits_on: impl IntoIterator<Item = Verdict>) -> Option<Excuse> {
    let is_noise = waits_on.into_iter().max()? < Verdict::Real;
    if is_noise { Some(Excuse::doubted(Reason::FollowsNoise, Doubt::PossibleEdit, None)) } else { None }
}

/// Noise in an entry that has a field from a newer Terraform.
pub(crate) fn new_field() -> Excuse {
    Excuse::doubted(Reason::NewField, Doubt::PossibleEdit, None)
}

/// The most cautious verdict of a resource's differences. `does_more` if any of what it does has no excuse.
pub(crate) fn verdict<'e>(does_more: bool, excuses: impl IntoIterator<Item = &'e Excuse>) -> Verdict {
    if does_more { Verdict::Real } else { excuses.into_iter().map(Excuse::verdict).max().unwrap_or(Verdict::Real) }
}
