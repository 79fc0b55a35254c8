//! The only door from a plan's text to the report. Nothing else makes a [`Masked`] or a [`Shown`].

mod masked;
mod notation;
mod packed;
mod show;
mod shown;

pub(crate) use masked::{MASK, Masked, MaskedAddress, MaskedLines, Masker};
pub(crate) use notation::Notation;
pub(crate) use packed::Packed;
pub(crate) use shown::{Shape, Shown};
