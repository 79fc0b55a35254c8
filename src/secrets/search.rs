//! Finds secrets in a text, in time that grows with the text and hardly with the number of secrets.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::slice::ParallelSliceMut;
use regex_lite::Regex;

use super::spellings::DECODERS;

/// Shorter strings turn up everywhere by chance.
pub(super) const MIN_LENGTH: usize = 8;
/// Encodings inside one another that are undone.
const MAX_DECODINGS: usize = 3;

/// Where a secret is marked, such as `random_password.db.result`. Unmasked.
pub(super) type Origin = Arc<str>;

/// Every secret of a run.
pub(crate) struct SecretIndex<'r> {
    /// Sorted.
    secrets: Vec<(String, Origin)>,
    /// The secrets that have this [`start`].
    by_start: HashMap<u64, Range<usize>>,
    patterns: &'r [Regex],
    pattern_origin: Origin,
}

/// The bytes of a text that hold a secret.
pub(super) struct Span<'i> {
    pub range: Range<usize>,
    pub origin: &'i Origin,
}

impl<'r> SecretIndex<'r> {
    pub(super) fn new(mut secrets: Vec<(String, Origin)>, patterns: &'r [Regex]) -> Self {
        // Of a secret's origins the first is kept, so the sort is stable.
        secrets.par_sort_by(|a, b| a.0.cmp(&b.0));
        secrets.dedup_by(|a, b| a.0 == b.0);
        let mut by_start: HashMap<_, Range<usize>> = HashMap::default();
        for (at, (secret, _)) in secrets.iter().enumerate() {
            if let Some(start) = start(secret.as_bytes()) {
                by_start.entry(start).or_insert(at..at).end = at + 1;
            }
        }
        Self { secrets, by_start, patterns, pattern_origin: "a mask_pattern".into() }
    }

    /// In order, with overlapping ones joined.
    pub(super) fn spans(&self, text: &str) -> Vec<Span<'_>> {
        if self.patterns.is_empty() && (self.secrets.is_empty() || text.len() < MIN_LENGTH) {
            return Vec::new();
        }
        let mut spans = self.find(text.as_bytes(), MAX_DECODINGS);
        for Span { range, .. } in &mut spans {
            *range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        }
        spans.sort_by_key(|span| span.range.start);
        spans.dedup_by(|Span { range: next, .. }, Span { range, .. }| {
            let overlaps = next.start <= range.end;
            range.end = if overlaps { range.end.max(next.end) } else { range.end };
            overlaps
        });
        spans
    }

    fn find(&self, text: &[u8], decodings: usize) -> Vec<Span<'_>> {
        let copy_at =
            |at| self.longest_at(&text[at..]).map(|(secret, origin)| Span { range: at..at + secret.len(), origin });
        let mut spans: Vec<_> = (0..text.len()).filter_map(copy_at).collect();
        for pattern in self.patterns {
            let matches = pattern.find_iter(str::from_utf8(text).unwrap_or_default()).filter(|found| !found.is_empty());
            spans.extend(matches.map(|found| Span { range: found.range(), origin: &self.pattern_origin }));
        }
        let mut decoded = Vec::new();
        for decode in DECODERS.iter().filter(|_| decodings > 0) {
            decoded.clear();
            decode(text, &mut |byte, _| decoded.push(byte));
            let found = if decoded.is_empty() { Vec::new() } else { self.find(&decoded, decodings - 1) };
            if !found.is_empty() {
                let mut sources = Vec::new();
                decode(text, &mut |_, source| sources.push(source));
                let in_source = |Span { range, origin }| Span {
                    range: sources[range.start].start..sources[range.end - 1].end,
                    origin,
                };
                spans.extend(found.into_iter().map(in_source));
            }
        }
        spans
    }

    /// The longest secret that `text` starts with.
    fn longest_at(&self, mut text: &[u8]) -> Option<&(String, Origin)> {
        let candidates = &self.secrets[self.by_start.get(&start(text)?)?.clone()];
        loop {
            // If the secret that sorts just before the text does not start it, only a part that they share can.
            let nearest =
                &candidates[candidates.partition_point(|(secret, _)| secret.as_bytes() <= text).checked_sub(1)?];
            if text.starts_with(nearest.0.as_bytes()) {
                return Some(nearest);
            }
            text = &text[..nearest.0.bytes().zip(text).take_while(|(a, b)| a == *b).count()];
        }
    }
}

/// The first bytes as a number, which is quick to hash at every position of a text.
fn start(text: &[u8]) -> Option<u64> {
    text.first_chunk::<MIN_LENGTH>().copied().map(u64::from_ne_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_behind_others_that_start_like_it() {
        let secrets = ["12345678", "12345678a", "12345678bc", "345678b-x"].map(|secret| (secret.to_owned(), "".into()));
        let index = SecretIndex::new(secrets.into(), &[]);
        let ranges = |text| index.spans(text).into_iter().map(|span| span.range).collect::<Vec<_>>();
        assert_eq!(ranges("12345678bd 12345678bc 1234567"), [0..8, 11..21]);
        assert_eq!(ranges("é12345678b-x!12345678"), [2..13, 14..22]);
    }
}
