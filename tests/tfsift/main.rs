//! Tests of the library and the command, as their users see them. One binary, so that it links once.

#![allow(clippy::unwrap_used, clippy::panic)]

mod advice;
#[cfg(feature = "comment")]
mod azure;
#[cfg(feature = "comment")]
mod base_file;
mod between;
mod branch;
mod cascades;
mod cases;
mod command;
#[cfg(feature = "comment")]
mod comment;
mod credentials;
mod cures;
mod data_loss_packs;
mod deny;
mod docs;
mod folders;
#[cfg(feature = "comment")]
mod forge_mock;
#[cfg(feature = "comment")]
mod ids;
mod inputs;
mod knowledge;
#[cfg(feature = "comment")]
mod labels;
#[cfg(feature = "comment")]
mod last_push;
mod learning;
mod messages;
#[cfg(feature = "comment")]
mod network;
mod never_clean;
mod one_edit;
mod overview;
mod packs;
mod plan_json;
#[cfg(unix)]
mod planning;
mod posted;
#[cfg(feature = "comment")]
mod replies;
mod rules;
#[cfg(feature = "comment")]
mod runs;
mod secrets;
mod shortening;
mod since;
mod situations;
mod snapshots;
mod source;
mod spellings;
mod support;
mod truthful;
