//! Prints one line, escaped, for a terminal or a `diff` block.

use anstyle::{AnsiColor, Style};

use crate::escape::escape;
use crate::present::outline::{Line, Marker, Tone};

const FORCES_REPLACEMENT: &str = " # forces replacement";

fn symbol(marker: Marker) -> (&'static str, AnsiColor) {
    match marker {
        Marker::None => ("", AnsiColor::White),
        Marker::Add => ("+", AnsiColor::Green),
        Marker::Remove => ("-", AnsiColor::Red),
        Marker::Update => ("~", AnsiColor::Yellow),
        Marker::DeleteThenCreate => ("-/+", AnsiColor::Red),
        Marker::CreateThenDelete => ("+/-", AnsiColor::Red),
        Marker::Read => ("<=", AnsiColor::Cyan),
        Marker::Forget => (".", AnsiColor::Red),
        Marker::CreateThenForget => ("+/.", AnsiColor::Red),
        Marker::ForgetThenCreate => ("./+", AnsiColor::Red),
        Marker::Other => ("?", AnsiColor::Magenta),
    }
}

/// As Terraform prints it, with the marker just left of the text.
pub(super) fn in_terminal(line: &Line, has_color: bool) -> String {
    let paint = |style: Style, text: String| {
        if has_color && !text.is_empty() { format!("{style}{text}{style:#}") } else { text }
    };

    let (symbol, color) = symbol(line.marker);
    let text = match line.tone {
        Tone::Plain => text(line),
        Tone::Heading | Tone::Summary => paint(Style::new().bold(), text(line)),
        Tone::Quiet => paint(Style::new().dimmed(), text(line)),
        Tone::Warning => paint(AnsiColor::Yellow.on_default(), text(line)),
    };
    let gap = if symbol.is_empty() || text.is_empty() { "" } else { " " };
    let pad = match symbol.is_empty() {
        true if text.is_empty() => 0,
        true => line.indent,
        false => line.indent.saturating_sub(symbol.len() + 1),
    };
    let (symbol, suffix) =
        (paint(color.on_default(), symbol.into()), paint(AnsiColor::Red.on_default(), suffix(line).into()));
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
