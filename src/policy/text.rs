//! When two strings that hold the same data mean the same: `{"a":1}` against `{ "a": 1 }`.

use super::excuse::{Doubt, Excuse, Reason};
use super::facts::Difference;
use crate::rules::Document;

/// For two documents that differ in layout. `difference` is that of their parsed content.
pub(crate) fn layout(difference: &Difference) -> Excuse {
    let excuse = match difference.rules.treatment() {
        Some((Document::Parsed, rule)) => Excuse::proven(Reason::Layout, Some(rule)),
        other => Excuse::doubted(Reason::Layout, Doubt::NoRule, other.map(|(_, rule)| rule)),
    };
    excuse.in_verbatim(difference.is_verbatim)
}
