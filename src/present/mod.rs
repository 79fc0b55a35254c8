//! From facts to what a person reads. This is the only stage that masks, labels, groups and words.
//!
//! | Module | Job |
//! |---|---|
//! | `mask` | Turns a plan's text and values into what is safe to print |
//! | `report` | The result, which holds nothing that is not masked |
//! | `presenter`, `change`, `list`, `lines`, `whole`, `resource` | Make that result from the facts of one resource |
//! | `ledger` | Checks each relation between resources, and accounts for every change |
//! | `advice` | Masks advice, and joins what is said alike |
//! | `outline` | Puts a report into words and lines |
//! | `history` | What a comment remembers of a report |

pub(crate) mod advice;
mod blame;
mod change;
mod context;
pub(crate) mod history;
mod label;
mod ledger;
mod lines;
mod list;
pub(crate) mod mask;
pub(crate) mod notices;
pub(crate) mod outline;
mod presenter;
pub(crate) mod report;
mod resource;
mod telling;
mod whole;

pub(crate) use blame::add_edits;
pub(crate) use ledger::account;
pub(crate) use presenter::{Presenter, notation_at};
pub(crate) use resource::{invocation, output, resource};
