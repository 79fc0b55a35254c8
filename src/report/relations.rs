//! What ties the resources of a plan together. Each is given by its index in the plan's report.

use foldhash::HashSet;

use crate::diff::tree::Change;
use crate::diff::{Diff, Fields};
use crate::secrets::{Masked, MaskedAddress};

#[derive(Debug, Default)]
pub(crate) struct Relations {
    pub shifts: Vec<Shift>,
    pub renames: Vec<Rename>,
    /// The `moved` blocks that would save the renamed objects.
    pub missing_moves: Vec<Move>,
    /// The moves that Terraform makes, of resources that do not change.
    pub moves: Vec<Move>,
    pub causes: Vec<Cause>,
    /// Sorted by resource.
    pub expectations: Vec<Expectation>,
}

/// Instances of a `count` that take over each other's settings.
#[derive(Debug)]
pub(crate) struct Shift {
    /// Their address, with `[*]` for the index.
    pub family: MaskedAddress,
    /// Every instance that has a part in it, with its index in the `count`, in order.
    pub members: Vec<(u64, usize)>,
    /// Settings that no instance had, and the instance that gets them.
    pub inserted: Vec<(usize, Fields)>,
    /// Settings that no instance keeps, and the instance that had them.
    pub removed: Vec<(usize, Fields)>,
    /// The attributes that change on the objects that are updated or replaced.
    pub changing: Vec<Masked>,
    /// With what else differs in each, apart from `common`.
    pub handovers: Vec<Handover>,
    /// What else differs in all of them.
    pub common: Vec<(Masked, Change)>,
    /// Attributes that had their own value in each, and turn unknown in all.
    pub renewed: Vec<Masked>,
    /// Attributes that the configuration sets by index, so that they do not go along.
    pub left_behind: Vec<Masked>,
}

/// The old values of one resource, held against the new values of another.
#[derive(Debug)]
pub(crate) struct Handover {
    pub from: usize,
    pub to: usize,
    pub diff: Diff,
}

/// A destroy and a create of the same thing.
pub(crate) type Rename = Handover;

/// One `moved` block, and the resources that it covers.
#[derive(Debug)]
pub(crate) struct Move {
    pub from: MaskedAddress,
    pub to: MaskedAddress,
    pub resources: Vec<usize>,
}

/// Edits, and the changes that only follow from them.
#[derive(Debug)]
pub(crate) struct Cause {
    /// The first few.
    pub edits: Vec<usize>,
    /// What has a `depends_on` that passes them on, and what that names.
    pub depends_on: Option<[MaskedAddress; 2]>,
    pub followers: Vec<Follower>,
}

#[derive(Debug)]
pub(crate) struct Follower {
    pub resource: usize,
    /// The first few of the changing things that it refers to or depends on.
    pub waits_on: Vec<MaskedAddress>,
    /// The plan shows that it depends on them, but not that its unknown values come from them.
    pub is_guess: bool,
}

/// What a policy that turns unknown is likely to become.
#[derive(Debug)]
pub(crate) struct Expectation {
    pub resource: usize,
    pub attribute: Masked,
    /// The deferred read that will make it.
    pub document: usize,
    /// Whether all that use the document have an expectation, so that its statements need not be printed.
    pub is_document_told: bool,
    /// `None` if it is expected to stay the same.
    pub change: Option<Change>,
}

impl Relations {
    /// The deferred reads whose result is shown wherever it is used.
    pub fn told_documents(&self) -> HashSet<usize> {
        self.expectations.iter().filter(|each| each.is_document_told).map(|each| each.document).collect()
    }

    pub fn expectations_of(&self, resource: usize) -> &[Expectation] {
        let start = self.expectations.partition_point(|each| each.resource < resource);
        &self.expectations[start..self.expectations.partition_point(|each| each.resource <= resource)]
    }
}

impl Shift {
    pub fn index_of(&self, resource: usize) -> u64 {
        self.members.iter().find(|(_, member)| *member == resource).map_or(0, |(index, _)| *index)
    }
}
