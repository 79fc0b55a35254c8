//! Text from a plan appears only in code spans and fenced blocks.

use crate::escape::escape;
use crate::present::outline::{Line, Phrase, Piece};
use crate::render::line::in_diff_block;

/// A longer span is cut short, so that one message cannot crowd out the rest.
const MAX_SPAN_CHARS: usize = 1_000;

pub(super) fn prose(phrase: &Phrase) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Own(words) => (*words).to_owned(),
        Piece::Number(number) => number.to_string(),
        Piece::Foreign(text) => code(text),
    };
    phrase.pieces().iter().map(piece).collect()
}

/// With half the indent, since a phone shows some 45 columns of a block.
pub(super) fn fenced(stack: Option<&str>, lines: &[Line]) -> String {
    let title = stack.map(|name| format!("@@ {} @@\n", escape(name))).unwrap_or_default();
    let lines: String = lines.iter().map(|line| in_diff_block(line, line.indent / 4 * 2) + "\n").collect();
    format!("```diff\n{title}{lines}```\n\n")
}

/// The same inside a line of HTML, where Markdown is not read.
pub(super) fn html_code(text: &str) -> String {
    let entity = |c: char| {
        if c.is_ascii_punctuation() && !"-_./".contains(c) { format!("&#{};", c as u32) } else { c.to_string() }
    };
    format!("<code>{}</code>", escape(text).chars().take(MAX_SPAN_CHARS).map(entity).collect::<String>())
}

/// A code span, in which a forge links, mentions and renders nothing.
pub(super) fn code(text: &str) -> String {
    let short: String = text.chars().take(MAX_SPAN_CHARS).collect();
    let ellipsis = if short.len() < text.len() { "..." } else { "" };
    let escaped = escape(&short);
    match escaped.contains('`') {
        _ if text.is_empty() => String::new(),
        false => format!("`{escaped}{ellipsis}`"),
        true => format!("`` {}{ellipsis} ``", escaped.replace("``", "`\\u0060")),
    }
}
