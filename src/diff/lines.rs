//! The diff of two texts by lines.

use super::tree::TextLine;
use crate::align::moves::common_subsequence;
use crate::secrets::{Masked, Secrets};

const CONTEXT_LINES: usize = 3;

/// Compares the lines as they are and prints them masked, so that a line whose secret changed shows as changed.
pub(super) fn diff_lines(before: &str, after: &str, secrets: &Secrets) -> Vec<TextLine> {
    let ends_differ = before.ends_with('\n') != after.ends_with('\n');
    let split = |text| -> Vec<&str> {
        let lines = str::split_inclusive(text, '\n');
        lines.map(|line| if ends_differ { line } else { line.strip_suffix('\n').unwrap_or(line) }).collect()
    };
    let (old, new) = (split(before), split(after));
    let (old_masked, new_masked) = (secrets.mask_lines(before), secrets.mask_lines(after));
    let missing_newline = |run: &[&str]| (ends_differ && !run.last()?.ends_with('\n')).then_some(TextLine::NoNewline);
    let mut lines = Vec::new();
    let mut kept = Vec::new();
    let (mut i, mut j) = (0, 0);
    for (next_i, next_j) in common_subsequence(&old, &new).into_iter().chain([(old.len(), new.len())]) {
        if (i, j) != (next_i, next_j) {
            push_context(&mut lines, std::mem::take(&mut kept), true);
            lines.extend(old_masked[i..next_i].iter().cloned().map(TextLine::Removed));
            lines.extend(missing_newline(&old[i..next_i]));
            lines.extend(new_masked[j..next_j].iter().cloned().map(TextLine::Added));
            lines.extend(missing_newline(&new[j..next_j]));
        }
        kept.extend(new_masked.get(next_j));
        (i, j) = (next_i + 1, next_j + 1);
    }
    push_context(&mut lines, kept, false);
    lines
}

/// Keeps the lines next to a change, and counts the others.
fn push_context(lines: &mut Vec<TextLine>, kept: Vec<&Masked>, precedes_change: bool) {
    let head = if lines.is_empty() { 0 } else { CONTEXT_LINES };
    let tail = if precedes_change { CONTEXT_LINES } else { 0 };
    let hidden = if kept.len() > head + tail + 1 { head..kept.len() - tail } else { 0..0 };
    for (at, line) in kept.into_iter().enumerate() {
        if !hidden.contains(&at) {
            lines.push(TextLine::Kept(line.clone()));
        } else if at == hidden.start {
            lines.push(TextLine::Hidden(hidden.len()));
        }
    }
}
