//! The report for an Atlantis custom step, which trims it, puts it in a `diff` block and searches it for a summary.

use super::line::in_diff_block;
use crate::present::outline::{Line, Marker};

/// With `--enable-diff-markdown-format` Atlantis moves a marker that follows spaces to column 0, which would turn an
/// unchanged YAML `- item` into a deletion. A no-break space before it looks the same and does not match.
pub(super) fn guarded(line: &Line) -> String {
    let printed = in_diff_block(line, line.indent);
    let text = printed.trim_start_matches(' ');
    let indent = printed.len() - text.len();
    if line.marker == Marker::None && indent > 0 && text.starts_with(['+', '-', '~']) {
        format!("{}\u{a0}{text}", &printed[..indent - 1])
    } else {
        printed
    }
}
