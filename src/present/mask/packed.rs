//! Masked values as one run of bytes. A plan of creates is nearly all whole values, which as trees would take about
//! six times the memory.

use super::masked::Masked;
use super::shown::Shown;

/// Equal values pack to equal bytes. Packing into memory cannot fail, nor can reading what was packed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Packed(Box<[u8]>);

impl Packed {
    pub fn new(fields: &[(Masked, Shown)]) -> Self {
        Self::of(&fields)
    }

    /// A value before and after.
    pub fn pair(sides: [&Shown; 2]) -> Self {
        Self::of(&sides)
    }

    fn of(value: &impl serde::Serialize) -> Self {
        Self(postcard::to_allocvec(value).unwrap_or_default().as_slice().into())
    }

    pub fn unpack(&self) -> Vec<(Masked, Shown)> {
        postcard::from_bytes(&self.0).unwrap_or_default()
    }

    pub fn unpack_pair(&self) -> [Shown; 2] {
        postcard::from_bytes(&self.0).unwrap_or([Shown::Null, Shown::Null])
    }
}
