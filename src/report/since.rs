//! How a plan differs from an earlier one.

use foldhash::HashSet;

use super::resource::{Action, Trust};
use crate::path::Path;
use crate::secrets::Masked;

#[derive(Debug, Default)]
pub(crate) struct Since {
    pub differences: Vec<Difference>,
    /// How many changes both plans make.
    pub same: usize,
    /// What the report still prints: the differences, and new noise that has an effect.
    pub told: HashSet<(Subject, usize)>,
}

#[derive(Debug)]
pub(crate) struct Difference {
    pub subject: Subject,
    /// An address, or the name of an output.
    pub name: Masked,
    pub deposed: Option<Masked>,
    /// What a resource has in the earlier plan, and in this one.
    pub actions: [Option<Action>; 2],
    pub standing: Standing,
    /// Where it does more or, if it is reduced, less.
    pub paths: Vec<Path>,
    /// All that it does more is likely noise, of a kind that can be trusted.
    pub is_only_likely: bool,
    /// Nothing differs that the plans show, but an edit to an expression in `paths` would not show.
    pub may_hide_edit: bool,
}

/// The list of a plan's report that something is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Resource,
    Drift,
    Output,
    Invocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    New,
    /// It does something that it did not.
    Altered,
    /// It does only a part of what it did.
    Reduced,
    Gone,
}

impl Difference {
    pub fn does_more(&self, trust: Trust) -> bool {
        self.standing <= Standing::Altered && !(self.is_only_likely && trust == Trust::Likely)
    }
}
