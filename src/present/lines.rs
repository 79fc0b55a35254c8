//! The diff of two texts by lines. They are compared as they are and printed masked, so that a line whose secret
//! changed shows as changed.
//!
//! A text that is indented anew, or gets other line ends, is one note. But indentation may be meaning, so a line that
//! does not move with the others of its depth is shown:
//!
//! ```text
//! if a:              if a:
//!   b()         ->       b()        indented anew
//!   c()              c()            shown
//! ```

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::context::Context;
use super::report::TextLine;
use crate::align::moves::common_subsequence;
use crate::policy::unindented;
use crate::present::mask::{Masked, Masker};

/// So few lines are shown, though only their whitespace differs.
const MAX_RESPACED_SHOWN: usize = 2;
/// Levels of indentation that are told apart.
const MAX_LEVELS: usize = 64;

pub(super) struct Texts<'t> {
    lines: [Vec<&'t str>; 2],
    masked: [Vec<Masked>; 2],
    /// Whether each ends with a newline.
    is_ended: [bool; 2],
    /// Unchanged lines on each side of a change.
    context: usize,
}

impl<'t> Texts<'t> {
    pub fn new(texts: [&'t str; 2], masker: &Masker, context: usize) -> Self {
        let split =
            |text: &'t str| text.split_inclusive('\n').map(|line| line.strip_suffix('\n').unwrap_or(line)).collect();
        let is_ended = texts.map(|text| text.ends_with('\n'));
        Self { lines: texts.map(split), masked: texts.map(|text| masker.mask_lines(text)), is_ended, context }
    }

    /// Every line that differs in any way.
    pub fn exact(&self) -> Vec<TextLine> {
        self.lay_out(common_subsequence(&self.lines[0], &self.lines[1]))
    }

    /// The same with a count for the lines that are only spaced anew. `None` if there are few of those.
    pub fn respaced(&self) -> Option<Vec<TextLine>> {
        let [old, new] = &self.lines;
        let [bare_old, bare_new] =
            [old, new].map(|lines| lines.iter().map(|line| unindented(line)).collect::<Vec<_>>());
        let mut pairs = common_subsequence(&bare_old, &bare_new);
        let indent = |line: &'t str| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let level = |&(i, j): &(usize, usize)| (!bare_old[i].is_empty()).then(|| [indent(old[i]), indent(new[j])]);
        let levels = consistent(pairs.iter().filter_map(level));
        pairs.retain(|pair| level(pair).is_none_or(|level| levels.contains(&level)));
        let count = pairs.iter().filter(|(i, j)| old[*i] != new[*j]).count();
        (count > MAX_RESPACED_SHOWN).then(|| [self.lay_out(pairs), vec![TextLine::Respaced(count)]].concat())
    }

    fn lay_out(&self, pairs: Vec<(usize, usize)>) -> Vec<TextLine> {
        let [old, new] = &self.masked;
        let mut hunks = Vec::new();
        let (mut i, mut j) = (0, 0);
        for (next_i, next_j) in pairs.into_iter().chain([(old.len(), new.len())]) {
            if (i, j) != (next_i, next_j) {
                hunks.push((i..next_i, j..next_j));
            }
            (i, j) = (next_i + 1, next_j + 1);
        }
        let mut context = Context::new(&self.lines[1]);
        for (removed, added) in hunks.iter().filter(|_| self.context > 0) {
            context.show_around(&self.lines[0][removed.clone()], added.clone(), self.context);
        }

        let (mut lines, mut next) = (Vec::new(), 0);
        for (removed, added) in hunks {
            self.push_kept(&mut lines, next..added.start, &context);
            lines.extend(old[removed].iter().cloned().map(TextLine::Removed));
            lines.extend(new[added.clone()].iter().cloned().map(TextLine::Added));
            next = added.end;
        }
        self.push_kept(&mut lines, next..new.len(), &context);
        if self.is_ended[0] != self.is_ended[1] && !old.is_empty() && !new.is_empty() {
            lines.push(TextLine::FinalNewline { is_added: self.is_ended[1] });
        }
        lines
    }

    /// Keeps the lines that are context, and counts the others.
    fn push_kept(&self, lines: &mut Vec<TextLine>, kept: Range<usize>, context: &Context) {
        let mut at = kept.start;
        for run in context.is_shown[kept].chunk_by(|a, b| a == b) {
            if run[0] {
                lines.extend(self.masked[1][at..at + run.len()].iter().cloned().map(TextLine::Kept));
            } else {
                lines.push(TextLine::Hidden(run.len()));
            }
            at += run.len();
        }
    }
}

/// The most common old and new indents that keep every level apart from, and in order with, every other.
fn consistent<'t>(levels: impl Iterator<Item = [&'t str; 2]>) -> Vec<[&'t str; 2]> {
    let mut counts: IndexMap<_, usize, RandomState> = IndexMap::default();
    levels.for_each(|level| *counts.entry(level).or_default() += 1);
    // What stays as it was is the measure of what does not.
    counts.sort_by(|a, a_count, b, b_count| (b[0] == b[1], b_count).cmp(&(a[0] == a[1], a_count)));
    let mut kept: Vec<[&str; 2]> = Vec::new();
    for level in counts.into_keys() {
        let agrees = |other: &[&str; 2]| {
            let order = level[0].len().cmp(&other[0].len());
            order.is_ne() && order == level[1].len().cmp(&other[1].len())
        };
        if level[0] == level[1] || (kept.len() < MAX_LEVELS && kept.iter().all(agrees)) {
            kept.extend((kept.len() < 4 * MAX_LEVELS).then_some(level));
        }
    }
    kept
}
