//! Masked values as one run of bytes. A plan of creates is nearly all whole values, which as trees would take about
//! ten times the memory.

use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};

use super::masked::Masked;
use super::shown::Shown;

/// Equal values pack to equal bytes. Packing into memory cannot fail, nor can reading what was packed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Packed(Box<[u8]>);

impl Packed {
    /// Compressed too, since the blocks of a list repeat their names.
    pub fn new(fields: &[(Masked, Shown)]) -> Self {
        Self(compress_prepend_size(&postcard::to_allocvec(fields).unwrap_or_default()).as_slice().into())
    }

    pub fn unpack(&self) -> Vec<(Masked, Shown)> {
        postcard::from_bytes(&decompress_size_prepended(&self.0).unwrap_or_default()).unwrap_or_default()
    }

    /// A value before and after.
    pub fn pair(sides: [&Shown; 2]) -> Self {
        Self(postcard::to_allocvec(&sides).unwrap_or_default().as_slice().into())
    }

    pub fn unpack_pair(&self) -> [Shown; 2] {
        postcard::from_bytes(&self.0).unwrap_or([Shown::Null, Shown::Null])
    }
}
