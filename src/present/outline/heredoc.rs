//! The lines of a text. A tab or a carriage return prints as an escape only where it may be the change.

use foldhash::HashSet;

use super::inline::Length;
use super::line::{Line, Marker, Tone};
use super::phrase::plural;
use crate::present::report::TextLine;

/// A line as an editor would show it.
pub(super) fn as_seen(line: &str) -> String {
    line.strip_suffix('\r').unwrap_or(line).replace('\t', "    ")
}

pub(super) fn lines(lines: &[TextLine], indent: usize, length: Length) -> Vec<Line> {
    let words = |line: &str| line.split_whitespace().collect::<String>();
    let (mut removed, mut added, mut returns) = (HashSet::default(), HashSet::default(), HashSet::default());
    for line in lines {
        let (TextLine::Removed(text) | TextLine::Added(text) | TextLine::Kept(text)) = line else { continue };
        match line {
            TextLine::Removed(_) => removed.insert(words(text)),
            TextLine::Added(_) => added.insert(words(text)),
            _ => false,
        };
        returns.insert(text.ends_with('\r'));
    }
    let are_ends_told = returns.len() == 1 || lines.iter().any(|line| matches!(line, TextLine::Respaced(_)));
    let changed = |text: &str, others: &HashSet<String>| {
        let is_exact =
            length == Length::Full || others.contains(&words(text)) || (text.ends_with('\r') && !are_ends_told);
        let text = if is_exact { text.to_owned() } else { as_seen(text) };
        // A change that is only a space at the end of a line would be invisible.
        text.strip_suffix(' ').map_or_else(|| text.clone(), |text| format!("{text}\\u0020"))
    };
    let note = |text: String| Line::comment(Tone::Quiet, indent, format!("({text})"));
    let is_at_an_end = |at: usize| {
        at == 0
            || lines[at + 1..]
                .iter()
                .all(|line| !matches!(line, TextLine::Kept(_) | TextLine::Removed(_) | TextLine::Added(_)))
    };
    let line = |(at, line): (usize, &TextLine)| {
        Some(match line {
            TextLine::Kept(text) => Line::new(Marker::None, indent, as_seen(text)),
            TextLine::Removed(text) => Line::new(Marker::Remove, indent, changed(text, &added)),
            TextLine::Added(text) => Line::new(Marker::Add, indent, changed(text, &removed)),
            TextLine::Hidden(_) if removed.is_empty() && added.is_empty() && lines.len() > 1 && is_at_an_end(at) => {
                return None;
            }
            TextLine::Hidden(count) => note(format!("{} hidden", plural(*count, "unchanged line"))),
            TextLine::Respaced(count) => {
                note(format!("{} differ only in indentation or line ends", plural(*count, "line")))
            }
            TextLine::FinalNewline { is_added: true } => note("a newline is added at the end".to_owned()),
            TextLine::FinalNewline { is_added: false } => note("the newline at the end is removed".to_owned()),
        })
    };
    lines.iter().enumerate().filter_map(line).collect()
}
