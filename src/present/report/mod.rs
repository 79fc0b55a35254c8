//! The result of sifting: a verdict for each resource, everything else that a plan holds, and every decision that the
//! formats share. It holds no text from a plan that is not masked.

mod advice;
mod alike;
mod change;
mod diff;
mod flat;
mod fold;
mod groups;
mod guard;
mod headline;
pub(crate) mod instances;
mod notice;
mod path;
mod plan;
mod relations;
mod resource;
mod run;
mod sections;
mod shared;
mod since;
mod totals;

pub(crate) use advice::ShownAdvice;
pub(crate) use change::{Change, Edit, Element, Elements, Incidental, Item, Lines, Position, TextLine};
pub(crate) use diff::{Fields, ShownDiff};
pub(crate) use flat::{Around, FlatChange, flatten};
pub(crate) use fold::{Fold, FoldDetail, Reorder};
pub(crate) use groups::{Group, classes, told_of};
pub use guard::Deny;
pub(crate) use headline::Headline;
pub(crate) use notice::Notice;
pub(crate) use path::{KeyValue, Label, Path};
pub(crate) use plan::{OwnEffect, PlanReport, ShownInvocation};
pub(crate) use relations::{
    ShownCause, ShownExpectation, ShownFollower, ShownHandover, ShownMove, ShownRelations, ShownShift,
};
pub use resource::Trust;
pub(crate) use resource::{Import, Importance, Resource, ShownLines};
pub use run::Report;
pub(crate) use sections::{MAX_MEMBERS, Renames, Section, Topic};
pub(crate) use shared::Shared;
pub(crate) use since::{Departure, Since, Subject};
pub use totals::{Counts, Summary};
