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

impl Phrase {
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    pub fn join(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &'static str) -> Self {
        parts.into_iter().map(Into::into).reduce(|all: Self, part| all.and(separator).and(part)).unwrap_or_default()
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
        Self(Vec::from_iter((!words.is_empty()).then_some(Piece::Own(words))))
    }
}

impl From<usize> for Phrase {
    fn from(number: usize) -> Self {
        Self(vec![Piece::Number(number)])
    }
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self(Vec::from_iter((!text.is_empty()).then_some(Piece::Foreign(text))))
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
