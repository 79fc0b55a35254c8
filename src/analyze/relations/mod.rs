//! What ties the resources of a plan together.

mod causes;
mod iam;
mod leaves;
mod moves;
mod names;
mod pairing;
mod policies;
mod renames;
mod shifts;
mod strays;

pub(crate) use causes::{Cause, Follower};
use foldhash::HashSet;
pub(crate) use moves::Move;
pub(crate) use policies::Expectation;
pub(crate) use shifts::{Family, Member, Shift};
pub(crate) use strays::{NearRename, Stray, near_renames, strays};

use super::changes::Changes;
use super::waits::Pending;

#[derive(Default)]
pub(crate) struct Relations {
    pub shifts: Vec<Shift>,
    /// Each is a destroy and a create of the same thing.
    pub renames: Vec<Handover>,
    /// The `moved` blocks that would save the renamed objects.
    pub missing_moves: Vec<Move>,
    /// The old resources of the renames that would be replaced even if they were moved, or might be.
    pub doomed: HashSet<usize>,
    /// The moves that Terraform makes, of resources that do not change.
    pub moves: Vec<Move>,
    pub causes: Vec<Cause>,
    /// Sorted by resource.
    pub expectations: Vec<Expectation>,
}

/// The new values of the resource `to` are, mostly, the old values of `from`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Handover {
    pub from: usize,
    pub to: usize,
}

pub(crate) fn relate(changes: Changes) -> Relations {
    let mut is_paired = vec![false; changes.outcomes.len()];
    let shifts = shifts::find(changes);
    for member in shifts.iter().flat_map(|shift| &shift.members) {
        is_paired[member.resource] = true;
    }
    let pending = Pending::new(changes);
    let renames = renames::find(changes, &pending, &is_paired);
    for rename in &renames {
        is_paired[rename.from] = true;
        is_paired[rename.to] = true;
    }
    let expectations = policies::expect(changes, &pending, &is_paired);
    Relations {
        missing_moves: moves::missing(changes, &renames),
        doomed: moves::doomed(changes, &pending, &renames),
        moves: moves::made(changes),
        causes: causes::find(changes, &pending, &expectations, &is_paired),
        expectations,
        shifts,
        renames,
    }
}
