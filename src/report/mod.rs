//! The result of sifting: a verdict for each resource, everything else that a plan holds, and every decision that the
//! formats share. It holds no text from a plan that is not masked.

mod groups;
mod guard;
mod headline;
mod notice;
mod plan;
mod relations;
mod resource;
mod run;
mod sections;
mod since;
pub(crate) mod totals;

pub(crate) use groups::{Group, Shared};
pub use guard::Deny;
pub(crate) use guard::{Routine, Stakes};
pub(crate) use headline::Headline;
pub(crate) use notice::Notice;
pub(crate) use plan::{Invocation, OwnEffect, PlanReport};
pub(crate) use relations::{Cause, Expectation, Follower, Handover, Move, Relations, Rename, Shift};
pub use resource::Trust;
pub(crate) use resource::{Action, Import, Importance, Resource};
pub use run::Report;
pub(crate) use sections::{Section, Topic, sections};
pub(crate) use since::{Difference, Since, Standing, Subject};
pub use totals::Summary;
