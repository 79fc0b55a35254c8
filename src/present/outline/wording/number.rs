//! Counts in words.

use crate::present::outline::phrase::{Phrase, say};

pub(crate) fn plural(count: usize, noun: impl Into<Phrase>) -> Phrase {
    say![count, " ", noun, if count == 1 { "" } else { "s" }]
}
