//! What a diff gives: the part that goes into the report, and facts for later passes.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value as Json;

use super::fold::Fold;
use super::tree::{self, Change, Edit};
use crate::path::Path;
use crate::policy::Verdict;
use crate::secrets::{Masked, Packed, Shown};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Diff {
    pub fields: Fields,
    /// Unchanged fields that say whom the resource applies to.
    pub context: Box<[(Masked, Shown)]>,
    pub folds: Vec<Fold>,
    /// The attributes and blocks that force a replacement.
    pub forced_by: Box<[Path]>,
    /// Replace paths that no change carries.
    pub unplaced: Box<[Path]>,
    /// What applying the update does besides, in a rule's words.
    pub effects: Box<[Arc<str>]>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fields {
    Changed(Vec<(Masked, Change)>),
    /// Those of an object that is created or read.
    Added(Packed),
    Removed(Packed),
}

/// Holds unmasked text, so only `diff` goes into the report.
#[derive(Default)]
pub(crate) struct Findings {
    pub diff: Diff,
    pub unknowns: Vec<Unknown>,
    pub alignments: Vec<Alignment>,
}

/// A value that is shown as turning unknown. Whether it only follows from noise is settled once every resource is
/// diffed. Its [`Change`] holds its index in [`Findings::unknowns`].
pub(crate) struct Unknown {
    pub path: Path,
    /// The references of its expression.
    pub waits_on: Vec<String>,
    /// The value before and after.
    pub values: Packed,
    /// Where among the folds it would stand.
    pub fold_index: usize,
}

/// A list whose reorder was folded, as `plan-json` needs it.
#[derive(Debug)]
pub(crate) struct Alignment {
    pub before_path: Vec<Json>,
    pub after_path: Vec<Json>,
    /// Indexes before and after.
    pub pairs: Vec<(usize, usize)>,
    pub verdict: Verdict,
}

impl Default for Fields {
    fn default() -> Self {
        Self::Changed(Vec::new())
    }
}

impl Fields {
    pub fn changes(&self) -> Cow<'_, [(Masked, Change)]> {
        let whole = |packed: &Packed, edit: fn(Shown) -> Edit| {
            packed.unpack().into_iter().map(|(name, value)| (name, edit(value).into())).collect()
        };
        match self {
            Self::Changed(changes) => changes.into(),
            Self::Added(packed) => whole(packed, Edit::Add),
            Self::Removed(packed) => whole(packed, Edit::Remove),
        }
    }

    pub fn is_unchanged(&self) -> bool {
        matches!(self, Self::Changed(changes) if changes.is_empty())
    }

    pub fn extend(&mut self, more: &Self) {
        if !more.is_unchanged() {
            *self = Self::Changed([self.changes(), more.changes()].concat());
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Masked) -> bool) {
        if let Self::Changed(changes) = self {
            changes.retain(|(name, _)| is_kept(name));
        }
    }

    /// Takes out the changes that have become folds, at any depth.
    pub fn remove(&mut self, is_folded: &impl Fn(&Change) -> bool) {
        if let Self::Changed(changes) = self {
            tree::remove(changes, is_folded);
        }
    }
}
