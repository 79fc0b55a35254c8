//! The places of the edits that reach some changes.

use std::collections::BTreeMap;

use super::phrase::{Phrase, say, when};
use crate::present::report::{Resource, ShownLines};

/// The others are counted.
const MAX_PLACES: usize = 6;

#[derive(Default)]
pub(crate) struct Places {
    pub first: Vec<ShownLines>,
    more: usize,
    /// Of some of the changes, no edit is known.
    is_partial: bool,
}

impl Places {
    pub fn of<'r>(resources: impl IntoIterator<Item = &'r Resource>) -> Self {
        let resources = Vec::from_iter(resources);
        let is_partial = resources.iter().any(|each| each.edits.as_ref().is_none_or(|edits| edits.is_empty()));
        let all = resources.into_iter().flat_map(|each| each.edits.iter().flatten());
        let all: BTreeMap<_, _> = all.map(|it| ((it.is_deleted, it.file.as_str(), it.first, it.last), it)).collect();
        Self {
            is_partial,
            more: all.len().saturating_sub(MAX_PLACES),
            first: all.into_values().take(MAX_PLACES).cloned().collect(),
        }
    }

    /// The words before the places, and those after. `None` if there is no place.
    pub fn frame(&self) -> Option<(&'static str, Phrase)> {
        let before = match self.first.len() {
            0 => return None,
            _ if self.is_partial => "Some of this is reached from ",
            1 => "Reached by the edit at ",
            _ => "Reached by the edits at ",
        };
        Some((before, when(self.more > 0, say![" and ", self.more, " more"])))
    }

    pub fn sentence(&self) -> Option<Phrase> {
        let (before, after) = self.frame()?;
        Some(say![before, Phrase::join(self.first.iter().map(place), ", "), after])
    }

    /// For the end of a line of the overview.
    pub fn aside(&self) -> Phrase {
        let ([first, rest @ ..], false) = (&self.first[..], self.is_partial) else { return Phrase::default() };
        say![" (", place(first), when(!rest.is_empty(), say![" and ", rest.len() + self.more, " more"]), ")"]
    }
}

/// `main.tf:12-14`. The lines of a deletion are the base's.
pub(crate) fn place(lines: &ShownLines) -> Phrase {
    let last = if lines.last > lines.first { format!("-{}", lines.last) } else { String::new() };
    say![format!("{}:{}{last}", lines.file, lines.first), when(lines.is_deleted, " (deleted)")]
}

/// For changes that a branch has no part in, as far as its source shows.
pub(crate) fn unreached(base: Phrase, count: usize) -> Phrase {
    let what = if count == 1 { say!["this change"] } else { say!["these ", count, " changes"] };
    say!["No edit since ", base, " reaches ", what]
}
