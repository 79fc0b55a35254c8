//! What `fix` says below its patch.

use super::cure::{Cure, State, Why};
use crate::present::outline::wording::advice::{obstacle, remedy, subject};

/// A line for each cure, those that are written first. With `is_dry`, one that was never tried counts as written.
pub(super) fn cures(cures: &[Cure], is_dry: bool) -> Vec<String> {
    let (mut written, mut left) = (Vec::new(), Vec::new());
    for cure in cures {
        for advice in &cure.shown {
            let what = format!("{}: {}", subject(advice), remedy(advice).join(" "));
            match &cure.state {
                State::Kept => written.push(format!("Cured {what}")),
                State::Untried | State::OnTrial if is_dry => written.push(format!("Would cure {what}")),
                State::Untried | State::OnTrial => left.extend([
                    format!("Left {what}"),
                    "  The plans ran out before it was checked; run `tfsift fix` again.".into(),
                ]),
                State::Left(why) => left.extend([format!("Left {what}"), format!("  {}", why_left(why))]),
            }
        }
    }
    [written, left].concat()
}

fn why_left(why: &Why) -> String {
    let unwritten = |cause: &str| format!("That is not written, as {cause}.");
    let undone = |cause: &str| format!("That was undone, as {cause}.");
    match why {
        Why::Obstacle(what) => unwritten(obstacle(*what)),
        Why::InstancesDiffer => unwritten("the instances of the block need different edits"),
        Why::File(cause) => unwritten(cause),
        Why::OtherDeployments => unwritten(
            "with another workspace or other variables those keys may mean other objects; `tfsift --format moved` prints it",
        ),
        Why::PlanFailed => undone("the plan then failed"),
        Why::NoEffect => undone("the plan then still had the change"),
        Why::StillChanges => undone("the object was moved, and would still be changed"),
        Why::Alters(address) => undone(&format!("the plan then did something else to {address}")),
        Why::NewWarning => undone("the plan then had a new warning"),
    }
}
