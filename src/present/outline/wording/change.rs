//! Remarks on one change inside a resource.

use crate::diff::Warning;
use crate::present::outline::inline::inline;
use crate::present::outline::phrase::Phrase;
use crate::present::outline::short::assignments;
use crate::present::report::{Edit, Element, Label, Path, Position};
use crate::rules::Equivalence;

pub(crate) const RESTORES: &str = "restores what was changed outside Terraform";

pub(crate) fn label(label: &Label) -> String {
    match label {
        Label::Key(fields) => {
            fields.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
        }
        Label::Scalar(index, value) => inline(value).unwrap_or_else(|| format!("[{index}]")),
        Label::Holding(_, values) => assignments(values),
        Label::Index(index) => format!("[{index}]"),
    }
}

/// Where an element that moved or is new now stands.
pub(crate) fn place(element: &Element) -> Option<String> {
    let position = match element.position.as_ref()? {
        Position::Before(next @ Label::Scalar(..)) => format!("before {}", label(next)),
        Position::Before(Label::Index(index)) => format!("before the one at index {index}"),
        Position::Before(next) => format!("before the one with {}", label(next)),
        Position::Last => "last".to_owned(),
    };
    let is_added = element.change.as_ref().is_some_and(|change| matches!(change.edit, Edit::Add(_)));
    Some(match element.moved {
        Some(_) => format!("(moved: it now comes {position})"),
        None if is_added => format!("(goes {position})"),
        None => format!("(now comes {position})"),
    })
}

/// How little differs.
pub(crate) fn hint(kind: Equivalence) -> &'static str {
    match kind {
        Equivalence::Empty => "empty either way",
        Equivalence::Case => "only the case differs",
        Equivalence::Single => "the same value",
        Equivalence::Number => "the same number",
        Equivalence::Duration => "the same duration",
        Equivalence::Quantity => "the same quantity",
        Equivalence::DnsName => "the same DNS name",
        Equivalence::FinalNewline => "only the final newline differs",
        Equivalence::Whitespace => "only whitespace differs",
        Equivalence::Trim => "only the spaces around it differ",
        Equivalence::Quotes => "only the quotes around it differ",
        Equivalence::Float32 => "the same number in 32 bits",
        Equivalence::SwitchedOff => "switched off, against no block",
        Equivalence::Unset => "the same as unset",
    }
}

pub(crate) fn mark(is_now_sensitive: bool) -> &'static str {
    match is_now_sensitive {
        true => "Warning: this value will be marked as sensitive. The value is unchanged.",
        false => "Warning: this value will no longer be marked as sensitive. The value is unchanged.",
    }
}

pub(crate) fn warning(warning: &Warning<Path>) -> Vec<String> {
    match warning {
        Warning::LeftAtIndex { is_certain: true } => {
            vec![
                "Warning: this unset value stayed at its index, so this block gets it. Terraform does not show that."
                    .into(),
            ]
        }
        Warning::LeftAtIndex { is_certain: false } => {
            vec!["Warning: if unset, this value stayed at its index, so this block gets it. Terraform does not show that.".into()]
        }
        Warning::Inherited { paths, is_certain } => {
            let (takes, why) = match is_certain {
                true => ("takes", "as the configuration sets none"),
                false => ("may take", "unless the configuration sets them"),
            };
            vec![
                format!("Warning: this block {takes} {} from the one that had its index,", Phrase::join(paths, ", ")),
                format!("{why}. Terraform does not show that."),
            ]
        }
        Warning::MarkChanged { is_now_sensitive: true } => {
            vec!["Warning: this value will be marked as sensitive.".into()]
        }
        Warning::MarkChanged { is_now_sensitive: false } => {
            vec!["Warning: this value will no longer be marked as sensitive.".into()]
        }
        Warning::NoiseForcesReplacement { is_reorder: true } => {
            vec!["Warning: A MERE REORDER FORCES THIS REPLACEMENT. Restore the order to avoid it.".into()]
        }
        Warning::NoiseForcesReplacement { is_reorder: false } => {
            vec!["Warning: this differs only in form, yet it forces the replacement.".into()]
        }
        Warning::DidNotStick(on) => {
            let on = on.as_ref().map_or("before".to_owned(), |day| format!("on {day}"));
            vec![format!("Warning: this was applied {on} and did not stick; it may not be in force.")]
        }
        Warning::OrderMatters(cause) => vec![format!("Order matters here: {cause}.")],
    }
}
