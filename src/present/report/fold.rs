//! A difference that is not shown, and why.

use super::path::{Label, Path};
use crate::policy::{Excuse, Reason, Verdict};
use crate::present::mask::{Masked, MaskedAddress, Packed, Shown};
use crate::value::Sides;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fold {
    pub path: Path,
    pub excuse: Excuse,
    pub detail: Option<Box<FoldDetail>>,
    /// The value before and after, for `explain`. A reorder has its detail instead.
    pub values: Option<Packed<Sides<Shown>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FoldDetail {
    Reorder(Reorder),
    /// The noise that it follows from.
    Causes(Vec<MaskedAddress>),
    /// The field from a newer Terraform.
    Field(Masked),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Reorder {
    /// Elements that are not where they were among the others.
    pub count: usize,
    pub are_blocks: bool,
    /// A set has no order: its members only print in another one when one of them changes.
    pub is_set: bool,
    pub key: Vec<Masked>,
    /// The elements as the state has them, which is how the API returned them.
    pub stored_order: Vec<Label>,
    /// The old index of each element that stays, in the new order.
    pub new_order: Vec<u32>,
}

impl Fold {
    pub fn verdict(&self) -> Verdict {
        self.excuse.verdict()
    }

    /// Whether a reviewer of the real change beside it has any use for it. A new object starts without empty values,
    /// so that it may get others is no news; nor is it that the provider recomputes what it is known to.
    pub fn is_worth_telling(&self, is_new_object: bool) -> bool {
        match self.excuse.reason() {
            Reason::Renewed => false,
            Reason::Computed | Reason::ZeroForNull if is_new_object => false,
            Reason::Computed => self.excuse.relied_on().is_none(),
            Reason::Reordered { .. } => !self.reorder().is_some_and(|reorder| reorder.is_set),
            Reason::Ignored => self.excuse.relied_on().is_some_and(|rule| rule.is_own() || rule.is_guess),
            _ => self.verdict() == Verdict::Likely,
        }
    }

    pub fn reorder(&self) -> Option<&Reorder> {
        if let Some(FoldDetail::Reorder(reorder)) = self.detail.as_deref() { Some(reorder) } else { None }
    }
}
