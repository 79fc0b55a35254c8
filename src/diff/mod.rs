//! Walks the two sides of a change, and asks the policy about each difference.
//!
//! The result is facts: a true path, two borrowed values, and an excuse or none. Nothing in them is masked, so none of
//! these types can be printed or serialised.

mod always_shown;
mod differ;
mod difference;
mod documents;
mod drift;
mod left_behind;
mod list;
mod merged;
mod open;
mod pairing;
mod place;
mod repeat;
mod resource;
mod secret;
mod walk;

pub(crate) use differ::{BadValue, Differ};
pub(crate) use difference::{Detail, Diff, Difference, Excused, ListDiff, Nature, Warning};
pub(crate) use drift::Relevance;
pub(crate) use open::Marks;
pub(crate) use place::{Arena, Folding, Lists, Pairing, Place, Step};
pub(crate) use repeat::{counterpart, original_of};
pub(crate) use resource::{Extent, ResourceDiff};
pub(crate) use walk::{Consequence, Setting};
