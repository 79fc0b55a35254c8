//! Puts a report into words and lines that every format for people shares. A format only arranges and escapes them.

mod chain;
mod change;
mod drift;
pub(crate) mod edits;
mod entry;
pub(crate) mod explain;
mod gist;
mod heredoc;
mod inline;
mod line;
mod names;
mod overview;
mod phrase;
mod plan;
mod related;
mod short;
pub(crate) mod suggest;
pub(crate) mod summary;
mod topic;
mod value;
mod whole;
pub(crate) mod wording;

pub(crate) use entry::Entry;
pub(crate) use inline::{Length, SENSITIVE, UNKNOWN, VARIES};
pub(crate) use line::{Line, Marker, Tone};
pub(crate) use overview::{Gravity, Overview, Row};
pub(crate) use phrase::{Phrase, Piece, first_of, plural, runs, say, when};
pub(crate) use plan::{COLUMNS, Folded, PlanOutline};
