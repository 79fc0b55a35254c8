//! A sentence that knows which of its words are tfsift's own, so that Markdown can put all others in code.

use std::fmt;

use crate::present::mask::{Masked, MaskedAddress};
use crate::present::report::Path;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Phrase(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    /// Written in tfsift's source.
    Own(&'static str),
    Number(usize),
    /// From a plan, a rule file or a file name.
    Foreign(String),
}

/// Joins literals, numbers, masked text and other phrases. A `String` counts as foreign.
macro_rules! say {
    ($($part:expr),* $(,)?) => { $crate::present::outline::Phrase::default()$(.and($part))* };
}
pub(crate) use say;

/// The words if the condition holds, and else none.
pub(crate) fn when(condition: bool, words: impl Into<Phrase>) -> Phrase {
    if condition { words.into() } else { Phrase::default() }
}

pub(crate) fn plural(count: usize, noun: impl Into<Phrase>) -> Phrase {
    say![count, " ", noun, when(count != 1, "s")]
}

/// `a, b and 3 more`.
pub(crate) fn first_of(most: usize, parts: impl ExactSizeIterator<Item = impl Into<Phrase>>) -> Phrase {
    let rest = parts.len().saturating_sub(most);
    say![Phrase::join(parts.take(most), ", "), when(rest > 0, say![" and ", rest, " more"])]
}

/// `[1] to [4], [7]`: one entry for each run of items whose indexes follow each other, with `spell` for its ends.
pub(crate) fn runs<T>(
    items: &[T],
    index: impl Fn(&T) -> Option<u64>,
    spell: impl Fn(&T) -> Phrase,
) -> Vec<(Phrase, &[T])> {
    let words = |run: &[T]| match run {
        [first, _, .., last] => say![spell(first), " to ", spell(last)],
        _ => Phrase::join(run.iter().map(&spell), ", "),
    };
    let runs = items.chunk_by(|a, b| index(a).is_some_and(|a| a.checked_add(1) == index(b)));
    runs.map(|run| (words(run), run)).collect()
}

impl Phrase {
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        for piece in more.into().0 {
            // Two code spans that touch would be read as the start of a third.
            match (self.0.last_mut(), piece) {
                (Some(Piece::Foreign(last)), Piece::Foreign(text)) => last.push_str(&text),
                (_, piece) => self.0.push(piece),
            }
        }
        self
    }

    /// Leaves out the parts that are empty.
    pub fn join(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &'static str) -> Self {
        parts
            .into_iter()
            .map(Into::into)
            .filter(|part: &Self| !part.is_empty())
            .reduce(|all: Self, part| all.and(separator).and(part))
            .unwrap_or_default()
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Own(text) => to.write_str(text),
            Piece::Number(number) => write!(to, "{number}"),
            Piece::Foreign(text) => to.write_str(text),
        })
    }
}

impl From<&'static str> for Phrase {
    fn from(words: &'static str) -> Self {
        if words.is_empty() { Self::default() } else { Self(vec![Piece::Own(words)]) }
    }
}

impl From<usize> for Phrase {
    fn from(number: usize) -> Self {
        Self(vec![Piece::Number(number)])
    }
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::default() } else { Self(vec![Piece::Foreign(text)]) }
    }
}

impl From<&Masked> for Phrase {
    fn from(text: &Masked) -> Self {
        text.to_string().into()
    }
}

impl From<&MaskedAddress> for Phrase {
    fn from(address: &MaskedAddress) -> Self {
        address.to_string().into()
    }
}

impl From<&Path> for Phrase {
    fn from(path: &Path) -> Self {
        path.to_string().into()
    }
}

impl<T: Into<Phrase>> From<Option<T>> for Phrase {
    fn from(part: Option<T>) -> Self {
        part.map(Into::into).unwrap_or_default()
    }
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn and(mut parts: Vec<Phrase>) -> Phrase {
    parts.retain(|part| !part.is_empty());
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { say![Phrase::join(parts, ", "), " and ", last] }
}
