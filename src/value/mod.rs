//! Values as trees, from a plan's raw JSON and from JSON and YAML in strings.

pub(crate) mod document;
pub(crate) mod encoded;
mod fingerprint;
mod json;
mod layout;
mod literal;
mod number;
mod raw;
mod sides;
mod tree;
mod yaml;

pub(crate) use fingerprint::Fingerprint;
pub(crate) use json::{MAX_DEPTH, load, marks_any};
pub(crate) use layout::Layout;
pub(crate) use number::Number;
pub(crate) use raw::{Raw, RawText};
pub(crate) use sides::Sides;
pub(crate) use tree::{ABSENT, Field, Kind, PathHash, Value, hash_of, union};
