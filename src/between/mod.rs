//! What no resource can tell alone. Runs once, after every resource is diffed.
//!
//! Only `cascade` bears on verdicts. The others find relations, which shorten the report and take nothing from it: a
//! wrong pairing costs lines, since whatever differs in a pair is shown.

mod cascade;
mod causes;
mod iam;
mod leaves;
mod moves;
mod names;
mod policies;
mod reads;
mod renames;
mod scene;
mod shifts;
mod waits;

pub(crate) use cascade::fold_cascades;
pub(crate) use scene::{Reopen, Scene};

use crate::report::Relations;
use waits::Pending;

pub(crate) fn relate(scene: &Scene) -> Relations {
    let shifts = shifts::find(scene);
    let mut is_paired = vec![false; scene.resources.len()];
    shifts.iter().flat_map(|shift| &shift.members).for_each(|(_, at)| is_paired[*at] = true);
    let pending = Pending::new(scene);
    let renames = renames::find(scene, &pending, &is_paired);
    renames.iter().flat_map(|rename| [rename.from, rename.to]).for_each(|at| is_paired[at] = true);
    let mut relations = Relations {
        missing_moves: moves::missing(scene, &renames),
        moves: moves::made(scene),
        expectations: policies::expect(scene, &pending, &is_paired),
        shifts,
        renames,
        causes: Vec::new(),
    };
    relations.causes = causes::find(scene, &pending, &relations, &is_paired);
    relations
}
