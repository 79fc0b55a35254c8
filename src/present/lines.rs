//! The diff of two texts by lines. They are compared as they are and printed masked, so that a line whose secret
//! changed shows as changed.
//!
//! Lines that only get another indent or line end are counted in one note. But an indent can change what a text means,
//! so a line that does not move with the others of its depth is shown:
//!
//! ```text
//! if a:              if a:
//!   b()         ->       b()        indented anew
//!   c()              c()            shown
//! ```

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::context::ContextLines;
use super::report::TextLine;
use crate::align::moves::common_subsequence;
use crate::policy::unindented;
use crate::present::mask::{MaskedLines, Masker};
use crate::value::{Sides, hash_of};

/// Up to this many lines that differ only in whitespace are shown. More are counted.
const MAX_RESPACED_SHOWN: usize = 2;
/// Levels of indentation that are told apart.
const MAX_LEVELS: usize = 64;

/// The indent of one line on both sides.
type Indents<'t> = Sides<&'t str>;

pub(super) struct Texts<'t> {
    lines: Sides<Vec<&'t str>>,
    masked: Sides<MaskedLines<'t>>,
    ends_in_newline: Sides<bool>,
    /// Unchanged lines on each side of a change.
    context: usize,
}

impl<'t> Texts<'t> {
    pub fn new(before: &'t str, after: &'t str, masker: &Masker, context: usize) -> Self {
        let texts = Sides { before, after };
        let lines = texts.map(|text| text.split_terminator('\n').collect());
        let ends_in_newline = texts.map(|text| text.ends_with('\n'));
        Self { lines, masked: texts.map(|text| masker.mask_lines(text, Vec::new())), ends_in_newline, context }
    }

    /// Every line that differs in any way.
    pub fn exact(&self) -> Vec<TextLine> {
        self.lay_out(self.common_lines(|line| line))
    }

    /// The same with a count for the lines that differ only in whitespace. `None` if there are few of those.
    pub fn respaced(&self) -> Option<Vec<TextLine>> {
        let Sides { before: old, after: new } = &self.lines;
        if old.iter().chain(new).all(|line| unindented(line) == *line) {
            return None;
        }
        let mut pairs = self.common_lines(unindented);
        let indent = |line: &'t str| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let indents = |&(i, j): &(usize, usize)| Sides::new(old[i], new[j]).map(indent);
        let is_blank = |&(i, _): &(usize, usize)| unindented(old[i]).is_empty();
        let levels = consistent(pairs.iter().filter(|pair| !is_blank(pair)).map(indents));
        pairs.retain(|pair| is_blank(pair) || levels.contains(&indents(pair)));
        let count = pairs.iter().filter(|(i, j)| old[*i] != new[*j]).count();
        if count <= MAX_RESPACED_SHOWN {
            return None;
        }
        Some([self.lay_out(pairs), vec![TextLine::Respaced(count)]].concat())
    }

    /// The indexes of the lines that have the same `part`. The search compares each line many times, so it gets hashes.
    fn common_lines(&self, part: fn(&str) -> &str) -> Vec<(usize, usize)> {
        let Sides { before, after } = &self.lines;
        let hashes = |lines: &[&str]| lines.iter().map(|line| hash_of(part(line))).collect::<Vec<_>>();
        let mut pairs = common_subsequence(&hashes(before), &hashes(after));
        pairs.retain(|(i, j)| part(before[*i]) == part(after[*j]));
        pairs
    }

    fn lay_out(&self, pairs: Vec<(usize, usize)>) -> Vec<TextLine> {
        let Sides { before: old, after: new } = &self.lines;
        let mut hunks = Vec::new();
        let mut context = ContextLines::new(new);
        let (mut i, mut j) = (0, 0);
        for (next_i, next_j) in pairs.into_iter().chain([(old.len(), new.len())]) {
            if (i, j) != (next_i, next_j) {
                hunks.push((i..next_i, j..next_j));
                if self.context > 0 {
                    context.show_around(&old[i..next_i], j..next_j, self.context);
                }
            }
            (i, j) = (next_i + 1, next_j + 1);
        }

        let (mut lines, mut next) = (Vec::new(), 0);
        for (removed, added) in hunks {
            self.push_kept(&mut lines, next..added.start, &context);
            lines.extend(self.masked.before.get(removed).map(TextLine::Removed));
            lines.extend(self.masked.after.get(added.clone()).map(TextLine::Added));
            next = added.end;
        }
        self.push_kept(&mut lines, next..new.len(), &context);
        if self.ends_in_newline.before != self.ends_in_newline.after && !old.is_empty() && !new.is_empty() {
            lines.push(TextLine::FinalNewline { is_added: self.ends_in_newline.after });
        }
        lines
    }

    /// Keeps the lines that are context, and counts the others.
    fn push_kept(&self, lines: &mut Vec<TextLine>, kept: Range<usize>, context: &ContextLines) {
        let mut at = kept.start;
        for run in context.is_shown[kept].chunk_by(|a, b| a == b) {
            if run[0] {
                lines.extend(self.masked.after.get(at..at + run.len()).map(TextLine::Kept));
            } else {
                lines.push(TextLine::Hidden(run.len()));
            }
            at += run.len();
        }
    }
}

/// The changes of indent that keep the structure: deeper lines stay deeper, and lines of one depth stay together. Where
/// two conflict, the more common one is kept.
fn consistent<'t>(levels: impl Iterator<Item = Indents<'t>>) -> Vec<Indents<'t>> {
    let mut counts: IndexMap<_, usize, RandomState> = IndexMap::default();
    for level in levels {
        *counts.entry(level).or_default() += 1;
    }
    // Sort unchanged indents first; the others are checked against them.
    counts.sort_by_key(|level, count| Reverse((level.before == level.after, *count)));
    let mut kept: Vec<Indents> = Vec::new();
    for level in counts.into_keys() {
        let agrees = |other: &Indents| {
            let order = level.before.len().cmp(&other.before.len());
            order.is_ne() && order == level.after.len().cmp(&other.after.len())
        };
        let is_unchanged = level.before == level.after && kept.len() < 4 * MAX_LEVELS;
        if is_unchanged || (kept.len() < MAX_LEVELS && kept.iter().all(agrees)) {
            kept.push(level);
        }
    }
    kept
}
