//! What ties the resources of a plan together. Each is given by its index in the plan's report.

use foldhash::HashSet;

use super::change::Change;
use super::diff::{Fields, ShownDiff};
use crate::analyze::relations::Member;
use crate::present::mask::{Masked, MaskedAddress};

#[derive(Debug, Default)]
pub(crate) struct ShownRelations {
    pub shifts: Vec<ShownShift>,
    /// Each is a destroy and a create of the same thing.
    pub renames: Vec<ShownHandover>,
    /// The `moved` blocks that would save the renamed objects.
    pub missing_moves: Vec<ShownMove>,
    /// The old resources of the renames that also change something, and so may be replaced even if they are moved.
    pub may_be_replaced: HashSet<usize>,
    /// The moves that Terraform makes, of resources that do not change.
    pub moves: Vec<ShownMove>,
    pub causes: Vec<ShownCause>,
    /// Sorted by resource.
    pub expectations: Vec<ShownExpectation>,
}

/// Instances of a `count` that take over each other's settings.
#[derive(Debug)]
pub(crate) struct ShownShift {
    /// Their address, with `[*]` for the index.
    pub family: MaskedAddress,
    /// Every instance that has a part in it, in order.
    pub members: Vec<Member>,
    /// Settings that no instance had, and the instance that gets them.
    pub inserted: Vec<(usize, Fields)>,
    /// Settings that no instance keeps, and the instance that had them.
    pub removed: Vec<(usize, Fields)>,
    /// The attributes that change on the objects that are updated or replaced.
    pub changing: Vec<Masked>,
    /// With what else differs in each, apart from `common`.
    pub handovers: Vec<ShownHandover>,
    /// What else differs in all of them.
    pub common: Vec<(Masked, Change)>,
    /// Attributes that had their own value in each, and turn unknown in all.
    pub renewed: Vec<Masked>,
    /// Attributes that the configuration sets by index, so that they do not go along.
    pub left_behind: Vec<Masked>,
}

/// The old values of one resource, held against the new values of another.
#[derive(Debug)]
pub(crate) struct ShownHandover {
    pub from: usize,
    pub to: usize,
    pub diff: ShownDiff,
}

/// One `moved` block, and the resources that it covers.
#[derive(Debug)]
pub(crate) struct ShownMove {
    pub from: MaskedAddress,
    pub to: MaskedAddress,
    pub resources: Vec<usize>,
}

/// Edits, and the changes that only follow from them.
#[derive(Debug)]
pub(crate) struct ShownCause {
    /// The first few.
    pub edits: Vec<usize>,
    /// What has a `depends_on` that passes them on, and what that names.
    pub depends_on: Option<[MaskedAddress; 2]>,
    pub followers: Vec<ShownFollower>,
}

#[derive(Debug)]
pub(crate) struct ShownFollower {
    pub resource: usize,
    /// The first few of the changing things that it refers to or depends on.
    pub waits_on: Vec<MaskedAddress>,
    /// The plan shows that it depends on them, but not that its unknown values come from them.
    pub is_guess: bool,
}

/// What a policy that turns unknown is likely to become.
#[derive(Debug)]
pub(crate) struct ShownExpectation {
    pub resource: usize,
    pub attribute: Masked,
    /// The deferred read that will make it.
    pub document: usize,
    /// Whether all that use the document have an expectation, so that its statements need not be printed.
    pub is_document_told: bool,
    /// `None` if it is expected to stay the same.
    pub change: Option<Change>,
}

impl ShownRelations {
    /// The deferred reads whose result is shown wherever it is used.
    pub fn told_documents(&self) -> HashSet<usize> {
        self.expectations.iter().filter(|each| each.is_document_told).map(|each| each.document).collect()
    }

    pub fn expectations_of(&self, resource: usize) -> &[ShownExpectation] {
        let start = self.expectations.partition_point(|each| each.resource < resource);
        &self.expectations[start..self.expectations.partition_point(|each| each.resource <= resource)]
    }
}

impl ShownShift {
    pub fn index_of(&self, resource: usize) -> u64 {
        self.members.iter().find(|member| member.resource == resource).map_or(0, |member| member.index)
    }
}
