//! Why a difference need not be shown, and how sure that is.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::rules::{Citation, Equivalence};
use crate::value::Layout;

/// From least to most cautious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Verdict {
    Noise,
    Likely,
    Real,
}

/// Two are equal if they say the same, whichever rule they rely on.
#[derive(Clone, Debug, Eq)]
pub(crate) struct Excuse {
    reason: Reason,
    doubt: Option<Doubt>,
    relied_on: Option<Arc<Citation>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    /// With what applying the reorder still does.
    Reordered {
        effect: Option<Arc<str>>,
        /// An apply did not change it.
        came_back: bool,
    },
    /// A zero value and null traded places in a block that moved.
    ZeroForNull,
    ServerDefault,
    SameNumber,
    /// A value that the provider computes turned unknown.
    Computed,
    /// A value that only the provider sets will be new, as the resource is replaced.
    Renewed,
    /// A value that only the provider sets stayed at its index.
    StayedAtIndex,
    MarkMoved,
    Layout(Layout),
    EmptyForNull,
    LetterCase,
    Respelled(Equivalence),
    /// Another name for the same value.
    Alias,
    /// These very values are back after every apply.
    ReadBack(Habit),
    /// A value that the provider computes turned unknown, and after the last apply it was the same.
    Recomputed,
    /// The documents of a list are split or laid out in another way.
    Merged,
    SingleForList,
    /// The same change as in the attribute of this name beside it.
    Repeats(Arc<str>),
    Ignored,
    /// Unknown, or read again, only because other resources are noise.
    FollowsNoise,
    NothingVisible,
    /// The entry has a field from a newer Terraform, which may say more.
    NewField,
}

/// What a server does with a value, if it reads back another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Habit {
    /// Another spelling: `"3600"` for `"1h"`, `"west"` for `"West"`, null for `[]`.
    Respells,
    /// An ARN for a name, a timestamp for a date, or a number with fewer digits.
    Completes,
    /// It does not read back an empty block, which may mean nothing or, as `ingress {}` does, much.
    DropsEmptyBlock,
    /// It holds what the configuration leaves out: a default, or a removal that failed.
    Keeps,
    /// Nothing relates the two, so what was sent may not be in force.
    Differs,
}

/// What keeps an excuse from being proof.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Doubt {
    /// No rule says that the difference means nothing.
    NoRule,
    /// A program receives the string around it as it is.
    Verbatim,
    /// The new value is not known yet, or the plan does not show it.
    Unseen,
    /// An edit to the configuration could be behind it, and would look the same.
    PossibleEdit,
    /// A rule's condition on this field cannot be tested yet.
    OpenCondition(Arc<str>),
    /// A rule frees the order only while the same block is first.
    FirstChanged,
}

impl Excuse {
    /// The excuse is only likely if the rule is a guess.
    pub(super) fn proven(reason: Reason, relied_on: Option<&Arc<Citation>>) -> Self {
        let doubt = if relied_on.is_some_and(|rule| rule.is_guess) { Some(Doubt::NoRule) } else { None };
        Self { reason, doubt, relied_on: relied_on.cloned() }
    }

    pub(super) fn doubted(reason: Reason, doubt: Doubt, relied_on: Option<&Arc<Citation>>) -> Self {
        Self { doubt: Some(doubt), ..Self::proven(reason, relied_on) }
    }

    /// Inside a string that a program receives as it is, only a project's own rule proves anything.
    pub(super) fn in_verbatim(self, is_verbatim: bool) -> Self {
        let is_own = self.relied_on.as_ref().is_some_and(|rule| rule.is_own());
        if is_verbatim && !is_own { Self { doubt: Some(Doubt::Verbatim), ..self } } else { self }
    }

    pub fn reason(&self) -> &Reason {
        &self.reason
    }

    pub fn doubt(&self) -> Option<&Doubt> {
        self.doubt.as_ref()
    }

    pub fn relied_on(&self) -> Option<&Citation> {
        self.relied_on.as_deref()
    }

    pub fn verdict(&self) -> Verdict {
        if self.doubt.is_some() { Verdict::Likely } else { Verdict::Noise }
    }

    /// Whether both sides are known, and are two forms of one value.
    pub fn is_only_form(&self) -> bool {
        use Reason::{Computed, FollowsNoise, Ignored, Recomputed, Renewed, Repeats};
        !matches!(self.reason, Computed | Recomputed | Renewed | Repeats(_) | Ignored | FollowsNoise)
    }

    /// Whether it holds only while nothing else in its block really changes.
    pub fn needs_no_edit(&self) -> bool {
        matches!(self.reason, Reason::ReadBack(Habit::Keeps) | Reason::Recomputed)
    }

    /// Whether `--trust likely` covers it.
    pub fn can_be_trusted(&self) -> bool {
        self.doubt != Some(Doubt::PossibleEdit)
    }
}

impl PartialEq for Excuse {
    fn eq(&self, other: &Self) -> bool {
        (&self.reason, &self.doubt) == (&other.reason, &other.doubt)
    }
}

impl Hash for Excuse {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.reason, &self.doubt).hash(hasher);
    }
}
