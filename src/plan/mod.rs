//! Bytes to typed plans.

mod action;
mod address;
pub(crate) mod apply_log;
pub(crate) mod configuration;
mod events;
mod field;
mod input;
pub(crate) mod log;
mod model;
mod parse;
pub(crate) mod paths;
mod stack;
pub(crate) mod stream;

pub(crate) use action::Action;
pub(crate) use address::Address;
pub(crate) use field::Word;
pub use input::Input;
pub(crate) use input::decode;
pub(crate) use model::*;
pub use stack::Stack;
