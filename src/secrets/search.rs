//! Finds secrets in a text, in time that grows with the text and hardly with the number of secrets.

use std::ops::Range;

use foldhash::HashMap;
use rayon::slice::ParallelSliceMut;
use regex_lite::Regex;

/// Shorter strings turn up everywhere by chance.
pub(super) const MIN_LENGTH: usize = 8;

pub(super) struct Search<'r> {
    /// Sorted.
    secrets: Vec<String>,
    /// The secrets that start with these bytes.
    by_start: HashMap<[u8; MIN_LENGTH], Range<usize>>,
    patterns: &'r [Regex],
}

impl<'r> Search<'r> {
    pub fn new(mut secrets: Vec<String>, patterns: &'r [Regex]) -> Self {
        secrets.par_sort_unstable();
        secrets.dedup();
        let mut by_start: HashMap<_, Range<usize>> = HashMap::default();
        for (at, secret) in secrets.iter().enumerate() {
            if let Some(start) = secret.as_bytes().first_chunk() {
                by_start.entry(*start).or_insert(at..at).end = at + 1;
            }
        }
        Self { secrets, by_start, patterns }
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty() && self.patterns.is_empty()
    }

    /// Where secrets are in `text`, in order, with overlapping ones joined.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        if self.is_empty() {
            return Vec::new();
        }
        let copies = (0..text.len()).filter_map(|at| Some(at..at + self.longest_at(&text.as_bytes()[at..])?));
        let matches = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.range());
        let mut spans: Vec<_> = copies.chain(matches).filter(|span| !span.is_empty()).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, span| {
            let overlaps = next.start <= span.end;
            span.end = if overlaps { span.end.max(next.end) } else { span.end };
            overlaps
        });
        spans
    }

    /// The length of the longest secret that `text` starts with.
    fn longest_at(&self, mut text: &[u8]) -> Option<usize> {
        let candidates = &self.secrets[self.by_start.get(text.first_chunk()?)?.clone()];
        loop {
            // If the secret that sorts just before the text does not start it, only a part that they share can.
            let nearest = &candidates[candidates.partition_point(|secret| secret.as_bytes() <= text).checked_sub(1)?];
            if text.starts_with(nearest.as_bytes()) {
                return Some(nearest.len());
            }
            text = &text[..nearest.bytes().zip(text).take_while(|(a, b)| a == *b).count()];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_behind_others_that_start_like_it() {
        let search = Search::new(["12345678", "12345678a", "12345678bc", "345678b-x"].map(String::from).into(), &[]);
        assert_eq!(search.spans("12345678bd 12345678bc 1234567"), [0..8, 11..21]);
        assert_eq!(search.spans("é12345678b-x!12345678"), [2..13, 14..22]);
    }
}
