//! Masked values as one run of bytes. A plan of creates is nearly all whole values, which as trees would take about
//! ten times the memory.

use std::marker::PhantomData;

use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::masked::Masked;
use super::shown::Shown;

/// Equal values pack to equal bytes. Packing into memory cannot fail, nor can reading what was packed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Packed<T = Vec<(Masked, Shown)>>(Box<[u8]>, PhantomData<T>);

impl<T: Serialize + DeserializeOwned + Default> Packed<T> {
    /// The bytes are compressed, since the blocks of a list repeat their names.
    pub fn new(value: &T) -> Self {
        Self(compress_prepend_size(&postcard::to_allocvec(value).unwrap_or_default()).as_slice().into(), PhantomData)
    }

    pub fn unpack(&self) -> T {
        postcard::from_bytes(&decompress_size_prepended(&self.0).unwrap_or_default()).unwrap_or_default()
    }
}
