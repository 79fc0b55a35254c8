//! All that is printed of the two sides of one resource.

use std::borrow::Cow;
use std::sync::Arc;

use super::change::{Change, Edit};
use super::fold::Fold;
use super::path::Path;
use crate::present::mask::{Masked, Packed, Shown};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct ShownDiff {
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

    pub fn followed_by(self, more: &Self) -> Self {
        if more.is_unchanged() { self } else { Self::Changed([self.changes(), more.changes()].concat()) }
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Masked) -> bool) {
        if let Self::Changed(changes) = self {
            changes.retain(|(name, _)| is_kept(name));
        }
    }
}
