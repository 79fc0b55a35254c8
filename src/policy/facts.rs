//! What the diff tells the policy.

use std::sync::Arc;

use crate::rules::{Citation, Cursor, Equivalence};
use crate::value::{Sides, Value};

/// Two values that are not identical, and all that is known of where they stand.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'d> {
    pub before: &'d Value<'d>,
    pub after: &'d Value<'d>,
    /// What stood at `after`'s position before, which is what Terraform compares it with.
    pub same_index: &'d Value<'d>,
    /// The object that has them as a field. `None` for the elements of a list.
    pub parent: Option<Sides<&'d Value<'d>>>,
    /// The same, but for an element the object that has its list.
    pub beside: Sides<&'d Value<'d>>,
    /// Inside an attribute that repeats another, what stands in the same place there.
    pub original: Option<Original<'d>>,
    pub resource: Sides<&'d Value<'d>>,
    pub rules: &'d Cursor<'d>,
    pub placement: Placement,
    pub is_in_replacement: bool,
    /// Whether a first walk found a real difference in the same block.
    pub is_beside_edit: bool,
    pub is_in_document: bool,
    /// Inside a string that a program receives as it is.
    pub is_verbatim: bool,
    /// Whether the resource has as many sensitive marks as it had.
    pub keeps_marks: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Original<'o> {
    pub sides: Sides<&'o Value<'o>>,
    /// The name of the attribute that is repeated.
    pub name: &'o str,
    pub rule: &'o Arc<Citation>,
}

/// What became of the innermost block around a value, from least to most disturbed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Placement {
    InPlace,
    /// A member of a set, or part of a replacement, which the provider wrote out afresh.
    Rewritten,
    /// Moved or shifted to another index.
    Displaced,
}

impl<'d> Situation<'d> {
    /// The rule in force by which the values are one, given that they are the same in this way.
    pub(super) fn equal_by(&self, kind: Equivalence) -> Option<&'d Arc<Citation>> {
        self.in_force(self.rules.equal(kind, Sides::new(self.before, self.after), self.beside))
    }

    /// A project's own rules are off inside a replacement.
    pub(super) fn in_force<'c>(&self, rule: Option<&'c Arc<Citation>>) -> Option<&'c Arc<Citation>> {
        rule.filter(|rule| !(self.is_in_replacement && rule.is_own()))
    }
}
