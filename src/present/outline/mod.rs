//! Puts a report into words and lines that every format for people shares. A format only arranges and escapes them.

mod chain;
mod change;
mod entry;
pub(crate) mod explain;
mod heredoc;
mod inline;
mod line;
mod phrase;
mod plan;
mod short;
pub(crate) mod suggest;
mod topic;
mod value;
pub(crate) mod wording;

pub(crate) use entry::Entry;
pub(crate) use inline::{Length, SENSITIVE, UNKNOWN};
pub(crate) use line::{Line, Marker, Tone};
pub(crate) use phrase::{Phrase, Piece, plural, runs, say, when};
pub(crate) use plan::{COLUMNS, Folded, PlanOutline};
