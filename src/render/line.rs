//! Prints one line, escaped, for a terminal or a `diff` block.

use colored::Color;

use crate::escape::escape;
use crate::outline::{Line, Marker, Tone};

const FORCES_REPLACEMENT: &str = " # forces replacement";

fn symbol(marker: Marker) -> (&'static str, Color) {
    match marker {
        Marker::None => ("", Color::White),
        Marker::Add => ("+", Color::Green),
        Marker::Remove => ("-", Color::Red),
        Marker::Update => ("~", Color::Yellow),
        Marker::DeleteThenCreate => ("-/+", Color::Red),
        Marker::CreateThenDelete => ("+/-", Color::Red),
        Marker::Read => ("<=", Color::Cyan),
        Marker::Forget => (".", Color::Red),
        Marker::CreateThenForget => ("+/.", Color::Red),
        Marker::ForgetThenCreate => ("./+", Color::Red),
        Marker::Other => ("?", Color::Magenta),
    }
}

/// As Terraform prints it, with the marker just left of the text.
pub(super) fn in_terminal(line: &Line, has_color: bool) -> String {
    // `colored` decides through a global, which a library must not set, so only its codes are used.
    let paint = |code: &str, text: String| match has_color && !text.is_empty() {
        true => format!("\x1b[{code}m{text}\x1b[0m"),
        false => text,
    };
    let (symbol, color) = symbol(line.marker);
    let text = match line.tone {
        Tone::Plain => text(line),
        Tone::Heading | Tone::Summary => paint("1", text(line)),
        Tone::Quiet => paint("2", text(line)),
        Tone::Warning => paint(&Color::Yellow.to_fg_str(), text(line)),
    };
    let gap = if symbol.is_empty() || text.is_empty() { "" } else { " " };
    let pad = match symbol.is_empty() {
        true if text.is_empty() => 0,
        true => line.indent,
        false => line.indent.saturating_sub(symbol.len() + 1),
    };
    let (symbol, suffix) =
        (paint(&color.to_fg_str(), symbol.into()), paint(&Color::Red.to_fg_str(), suffix(line).into()));
    [&" ".repeat(pad), &symbol, gap, &text, &suffix].concat()
}

/// For a `diff` block, where only a marker in column 0 is coloured and `!` stands for `~`.
pub(super) fn in_diff_block(line: &Line, indent: usize) -> String {
    let symbol = match line.marker {
        Marker::Update => "!",
        // A leading plus would paint a replacement green.
        Marker::CreateThenDelete => "- +/-",
        Marker::CreateThenForget => "- +/.",
        other => symbol(other).0,
    };
    let width = if line.text.is_empty() { 0 } else { indent.max(symbol.len() + usize::from(!symbol.is_empty())) };
    format!("{symbol:width$}{}{}", text(line), suffix(line))
}

fn text(line: &Line) -> String {
    if line.tone == Tone::Summary { line.text.clone() } else { escape(&line.text) }
}

fn suffix(line: &Line) -> &'static str {
    if line.forces_replacement { FORCES_REPLACEMENT } else { "" }
}
