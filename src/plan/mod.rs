//! Bytes to typed plans.

mod address;
pub(crate) mod configuration;
mod events;
mod field;
mod input;
pub(crate) mod log;
mod model;
mod parse;
pub(crate) mod paths;
pub(crate) mod references;
mod stack;
pub(crate) mod stream;
pub(crate) mod unknown_inputs;

pub(crate) use address::Address;
pub(crate) use field::Word;
pub use input::Input;
pub(crate) use input::decode;
pub(crate) use model::*;
pub use stack::Stack;
