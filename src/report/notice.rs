//! What a reviewer must know before reading any change.

use crate::secrets::{Masked, MaskedAddress};

#[derive(Debug, PartialEq)]
pub(crate) enum Notice {
    /// With an error's message, which quotes no value.
    Unreadable(String),
    Errored,
    Incomplete,
    FailedCheck {
        address: MaskedAddress,
        is_evaluated: bool,
        messages: Vec<Masked>,
    },
    Deferred {
        address: Option<MaskedAddress>,
        reason: Option<Masked>,
    },
    /// From before Terraform 0.15, so no value is printed.
    NoMarks,
    /// Fields from a newer Terraform. Their values may hold secrets that nothing marks, so only names are kept.
    NewFields(Vec<Masked>),
    /// Terraform would apply something, which can only be in those fields.
    UnseenChange,
}

impl Notice {
    pub fn counts(&self) -> bool {
        matches!(self, Self::Deferred { .. } | Self::UnseenChange)
    }
}
