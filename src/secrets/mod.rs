//! The only door from a plan's text to the report. Terraform's marks do not follow a value that is copied or moved, so
//! this stage gathers the secrets of all plans in a run, and masks their copies in whatever passes.
//!
//! To close a new way of leaking a secret, start in `spellings.rs` (how a copy is written) or `gather.rs` (where
//! secrets are found).

mod gather;
mod harmless;
mod marks;
mod masked;
mod notation;
mod packed;
mod parts;
mod search;
mod show;
mod shown;
mod spellings;

pub(crate) use gather::gather;
pub(crate) use harmless::{is_host, is_ip, is_secret_like, is_token_like};
pub(crate) use marks::mark_by_rules;
pub(crate) use masked::{MASK, Masked, MaskedAddress, Secrets};
pub(crate) use notation::Notation;
pub(crate) use packed::Packed;
pub(crate) use search::SecretIndex;
pub(crate) use shown::{Shape, Shown};
