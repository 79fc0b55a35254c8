//! When two strings that parse as JSON or YAML may be compared as data.
//!
//! Prose, SQL and Python often parse as YAML, and then `channel: #ops -> channel: #random` is only a comment. So unless
//! a rule says that the string is parsed, no word may be dropped.

use super::excuse::{Doubt, Excuse, Reason};
use super::facts::Situation;
use crate::rules::Document;
use crate::value::document::Syntax;
use crate::value::{Layout, Value};

pub(crate) enum TextRuling {
    AsText,
    /// With the excuse for how their layout differs, if that is worth saying.
    AsData(Option<Excuse>),
}

/// `situation` is that of the parsed content, here and below.
pub(crate) fn is_known_parsed(situation: &Situation) -> bool {
    matches!(situation.rules.treatment(), Some((Document::Parsed, rule)) if !rule.is_guess && (rule.is_own() || !situation.is_verbatim))
}

pub(crate) fn layout(situation: &Situation, syntax: Syntax, layout: Layout) -> TextRuling {
    let (reason, rule) = (Reason::Layout(layout), situation.rules.treatment().map(|(_, rule)| rule));
    let is_same_data = situation.before.is_identical(situation.after);
    if is_known_parsed(situation) {
        return TextRuling::AsData(if is_same_data || layout.words {
            Some(Excuse::proven(reason, rule))
        } else {
            None
        });
    }
    let is_prose = syntax == Syntax::Yaml && (reads_as_prose(situation.before) || reads_as_prose(situation.after));
    if layout.words || is_prose {
        TextRuling::AsText
    } else if is_same_data || layout != Layout::default() {
        TextRuling::AsData(Some(Excuse::doubted(reason, Doubt::NoRule, rule).in_verbatim(situation.is_verbatim)))
    } else {
        TextRuling::AsData(None)
    }
}

/// `if ready:` and `Next steps:` are keys only by accident.
fn reads_as_prose(value: &Value) -> bool {
    value.fields().iter().any(|(key, _)| key.contains([' ', '('])) || value.children().any(reads_as_prose)
}
