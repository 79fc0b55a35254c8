//! Puts a report into words and lines that every format for people shares. A format only arranges and escapes them.

mod chain;
mod change;
mod entry;
mod heredoc;
mod line;
mod phrase;
mod plan;
mod short;
mod topic;
mod value;
pub(crate) mod wording;

pub(crate) use change::folded_values;
pub(crate) use entry::Entry;
pub(crate) use line::{Line, Marker, Tone};
pub(crate) use phrase::{Phrase, Piece, say};
pub(crate) use plan::{COLUMNS, Folded, PlanOutline};
pub(crate) use value::{Length, SENSITIVE, UNKNOWN};
