//! The one place that excuses a difference. Facts go in, and an [`Excuse`] may come out; nothing else can make one,
//! and nothing is folded without one. `docs/what-is-hidden.md` lists the rulings.
//!
//! To add a kind of noise, start in `equal.rs`.

mod echo;
mod equal;
mod excuse;
mod facts;
mod order;
mod repeat;
mod resource;
mod spelling;
#[cfg(test)]
mod tests;
mod text;
mod unknown;

pub(crate) use echo::{did_not_stick, identities, order_digest, seconds};
pub(crate) use equal::{default_rule, is_alias, lone_element, merged, single_for_list, value};
pub(crate) use excuse::{Doubt, Excuse, Habit, Reason, Verdict};
pub(crate) use facts::{Original, Placement, Situation};
pub(crate) use order::{OrderRuling, moves_within_keys, order};
pub(crate) use repeat::{adds_nothing, mirrored, repeated};
pub(crate) use resource::{follows_noise, new_field, nothing_visible, verdict};
pub(crate) use spelling::{Meaning, SPELLINGS, compare_amounts, meaning, spellings, unindented};
pub(crate) use text::{TextRuling, is_known_parsed, layout};
pub(crate) use unknown::{UnknownFacts, unknown};
