//! Walks two values and asks the policy about each difference. Those with an excuse become folds, and the others a
//! tree of changes.

mod always_shown;
mod context;
mod fold;
mod label;
mod left_behind;
mod lines;
mod list;
mod merged;
mod paired;
mod place;
mod repeat;
mod result;
mod text;
pub(crate) mod tree;
mod walk;
mod whole;
mod written;

pub(crate) use fold::{Detail, Fold, Reorder};
pub(crate) use place::Folding;
pub(crate) use result::{Alignment, Diff, Fields, Findings, Unknown};
pub(crate) use walk::Setting;
pub(crate) use written::references_in;
