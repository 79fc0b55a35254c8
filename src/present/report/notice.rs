//! What a reviewer must know before reading any change.

use crate::present::mask::{Masked, MaskedAddress};

#[derive(Debug, PartialEq)]
pub(crate) enum Notice {
    /// With an error's message, which quotes no value.
    Unreadable(String),
    Errored,
    /// The exit status of the command that planned.
    CommandFailed(i32),
    /// A line beside the plan reports an error, or cannot be decoded.
    ErrorBeside,
    UndecodableBeside,
    HumanPlanBeside,
    /// One of Terraform's own warnings or errors.
    Diagnostic {
        is_error: bool,
        lines: Vec<Masked>,
    },
    Incomplete,
    /// Resources of the state that have no entry. A plan without any entry may be refresh-only instead.
    Unplanned {
        addresses: Vec<MaskedAddress>,
        may_be_refresh_only: bool,
    },
    /// Of instances of one block, with the same messages.
    FailedCheck {
        addresses: Vec<MaskedAddress>,
        is_evaluated: bool,
        messages: Vec<Masked>,
    },
    Deferred {
        address: Option<MaskedAddress>,
        reason: Option<Masked>,
    },
    /// The plan destroys something, and the branch lacks commits of its base.
    Behind {
        base: Masked,
        commits: usize,
    },
    /// From before Terraform 0.15.2, so no value is printed.
    NoMarks,
    /// From before Terraform 1.1.
    NoNestedMarks,
    /// Fields from a newer Terraform. Their values may hold secrets that nothing marks, so only names are kept.
    NewFields(Vec<Masked>),
    /// Terraform would apply something, which can only be in those fields.
    UnseenChange,
}

impl Notice {
    /// Whether the plan is not safe to approve.
    pub fn is_failure(&self) -> bool {
        use Notice::{CommandFailed, Diagnostic, ErrorBeside, Errored, UndecodableBeside, Unreadable};
        matches!(
            self,
            Unreadable(_)
                | Errored
                | CommandFailed(_)
                | ErrorBeside
                | UndecodableBeside
                | Diagnostic { is_error: true, .. }
        )
    }

    pub fn counts(&self) -> bool {
        matches!(self, Self::Deferred { .. } | Self::UnseenChange)
    }
}
