//! Plain functions over the facts of a diff: what no resource can tell alone, and what a change puts at stake.
//!
//! They annotate, and remove nothing. Only `cascade` bears on verdicts. A relation is a guess, which `present` checks
//! before it lets one shorten the report.

pub(crate) mod advice;
pub(crate) mod blame;
mod cascade;
mod changes;
pub(crate) mod relations;
mod restores;
pub(crate) mod since;
mod stakes;
mod waits;

pub(crate) use cascade::consequences;
pub(crate) use changes::{Changes, Outcome};
pub(crate) use restores::Restores;
pub(crate) use stakes::{Routine, Stakes, stakes};
