//! One line of a plan, before a format escapes it and decides where its marker goes.

use std::fmt::Display;

use super::phrase::{Phrase, Piece};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Marker {
    None,
    Add,
    Remove,
    Update,
    DeleteThenCreate,
    CreateThenDelete,
    Read,
    Forget,
    CreateThenForget,
    ForgetThenCreate,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tone {
    Plain,
    Heading,
    Quiet,
    /// tfsift's own words alone. Other tools search for them, so they are not escaped.
    Summary,
    Warning,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Line {
    pub marker: Marker,
    /// The column where the text starts.
    pub indent: usize,
    pub text: String,
    pub tone: Tone,
    pub forces_replacement: bool,
}

impl Line {
    pub fn new(marker: Marker, indent: usize, text: impl Into<String>) -> Self {
        Self { marker, indent, text: text.into(), tone: Tone::Plain, forces_replacement: false }
    }

    pub fn comment(tone: Tone, indent: usize, text: impl Display) -> Self {
        Self { tone, ..Self::new(Marker::None, indent, format!("# {text}")) }
    }

    pub fn summary(words: impl Into<Phrase>) -> Self {
        let words = words.into();
        let is_own = !words.pieces().iter().any(|piece| matches!(piece, Piece::Foreign(_)));
        Self {
            tone: if is_own { Tone::Summary } else { Tone::Heading },
            ..Self::new(Marker::None, 0, words.to_string())
        }
    }

    pub fn blank() -> Self {
        Self::new(Marker::None, 0, "")
    }
}
