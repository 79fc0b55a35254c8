//! Finds the copies of secrets in a text, in time that grows with the text and hardly with the number of secrets.
//!
//! The secrets are a sorted list, with an index of their first bytes. A plan may hold megabytes of keys: for 16 MB of
//! them, an Aho-Corasick automaton takes 100 times as long to build, and 16 times the memory.

use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::{HashMap, HashSet};
use rayon::slice::ParallelSliceMut;
use regex_lite::Regex;

use super::spellings::{BYTE_DECODERS, Decoder, TEXT_DECODERS};
use crate::value::Value;

/// Shorter strings turn up everywhere by chance.
pub(super) const MIN_LENGTH: usize = 8;
/// Encodings inside one another that are undone.
const MAX_DECODINGS: usize = 3;

/// Where a secret is marked, such as `random_password.db.result`. Unmasked.
pub(crate) type MarkedAt = Arc<str>;

/// What the plans and the rules say of single strings.
#[derive(Default)]
pub(super) struct Known {
    pub secrets: Vec<(String, MarkedAt)>,
    /// What a rule calls `public`.
    pub public: Vec<String>,
}

/// Every secret of a run.
pub(crate) struct SecretIndex<'r> {
    /// Sorted.
    secrets: Vec<(String, MarkedAt)>,
    /// The secrets that have this [`start`].
    by_start: HashMap<u64, Range<usize>>,
    /// No encoding makes a secret shorter, so a text below this length holds none.
    shortest: usize,
    patterns: &'r [Regex],
    pattern_origin: MarkedAt,
    public: HashSet<String>,
}

/// The bytes of a text that hold a secret.
pub(crate) struct Span<'i> {
    pub range: Range<usize>,
    pub origin: &'i MarkedAt,
}

impl<'r> SecretIndex<'r> {
    pub(super) fn new(Known { secrets, public }: Known, patterns: &'r [Regex]) -> Self {
        // Of a secret that is marked in several places, the first place is kept.
        let firsts: HashMap<_, _> = secrets.into_iter().rev().collect();
        let mut secrets = Vec::from_iter(firsts);
        secrets.par_sort_unstable();
        let mut by_start: HashMap<_, Range<usize>> = HashMap::default();
        let mut shortest = if patterns.is_empty() { usize::MAX } else { 1 };
        for (at, (secret, _)) in secrets.iter().enumerate() {
            if let Some(start) = start(secret.as_bytes()) {
                by_start.entry(start).or_insert(at..at).end = at + 1;
                shortest = shortest.min(secret.len());
            }
        }
        let public = public.into_iter().collect();
        Self { secrets, by_start, shortest, patterns, pattern_origin: "a mask_pattern".into(), public }
    }

    pub fn is_public(&self, text: &str) -> bool {
        !self.public.is_empty() && self.public.contains(text)
    }

    /// In order, with overlapping ones joined.
    pub fn spans(&self, text: &str) -> Vec<Span<'_>> {
        if text.len() < self.shortest {
            return Vec::new();
        }
        let mut found = self.in_text(text, MAX_DECODINGS);
        found.extend(self.in_encodings(text.as_bytes(), &BYTE_DECODERS, MAX_DECODINGS));
        found.sort_by_key(|span| span.range.start);
        let mut spans: Vec<Span> = Vec::new();
        for Span { range, origin } in found {
            let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
            match spans.last_mut() {
                Some(last) if range.start <= last.range.end => last.range.end = last.range.end.max(range.end),
                _ => spans.push(Span { range, origin }),
            }
        }
        spans
    }

    /// Whether `text` can be shown as the parts of `document`. A secret that spans parts would lose its mask.
    pub fn survive_splitting(&self, text: &str, document: &Value) -> bool {
        let in_text = self.spans(text).len();
        in_text == 0 || in_text <= self.count_in(document)
    }

    /// How many copies of secrets a value holds.
    pub fn count_in(&self, value: &Value) -> usize {
        let in_keys = value.fields().iter().map(|(name, _)| self.spans(name).len());
        let in_children = value.children().map(|child| self.count_in(child));
        in_keys.chain(in_children).chain(value.scalar_text().map(|text| self.spans(&text).len())).sum()
    }

    fn in_text(&self, text: &str, decodings: usize) -> Vec<Span<'_>> {
        let mut spans = self.in_encodings(text.as_bytes(), &TEXT_DECODERS, decodings);
        for at in 0..text.len() {
            if let Some((secret, origin)) = self.longest_at(&text.as_bytes()[at..]) {
                spans.push(Span { range: at..at + secret.len(), origin });
            }
        }
        for found in self.patterns.iter().flat_map(|pattern| pattern.find_iter(text)) {
            if !found.is_empty() {
                spans.push(Span { range: found.range(), origin: &self.pattern_origin });
            }
        }
        spans
    }

    /// Most of what a decoder gives is binary noise. A secret is text, so only the stretches of text are searched.
    fn in_decoded(&self, bytes: &[u8], decodings: usize) -> Vec<Span<'_>> {
        let mut spans = self.in_encodings(bytes, &BYTE_DECODERS, decodings);
        let mut at = 0;
        for chunk in bytes.utf8_chunks() {
            if chunk.valid().len() >= self.shortest.max(MIN_LENGTH) {
                for Span { range, origin } in self.in_text(chunk.valid(), decodings) {
                    spans.push(Span { range: at + range.start..at + range.end, origin });
                }
            }
            at += chunk.valid().len() + chunk.invalid().len();
        }
        spans
    }

    fn in_encodings(&self, source: &[u8], decoders: &[Decoder], decodings: usize) -> Vec<Span<'_>> {
        let (mut spans, mut decoded) = (Vec::new(), Vec::new());
        if decodings == 0 {
            return spans;
        }
        for decode in decoders {
            decoded.clear();
            decode(source, &mut |byte, _| decoded.push(byte));
            if decoded.len() < self.shortest {
                continue;
            }
            let found = self.in_decoded(&decoded, decodings - 1);
            if found.is_empty() {
                continue;
            }
            // Only now is it worth noting where each byte came from.
            let mut sources = Vec::new();
            decode(source, &mut |_, range| sources.push(range));
            for Span { range, origin } in found {
                // A decoder may read its source more than once, so the sources need not be in order.
                let start = sources[range.clone()].iter().map(|source| source.start).min().unwrap_or_default();
                let end = sources[range].iter().map(|source| source.end).max().unwrap_or_default();
                spans.push(Span { range: start..end, origin });
            }
        }
        spans
    }

    /// The longest secret that `text` starts with.
    fn longest_at(&self, mut text: &[u8]) -> Option<&(String, MarkedAt)> {
        let candidates = &self.secrets[self.by_start.get(&start(text)?)?.clone()];
        loop {
            let sorted_before = candidates.partition_point(|(secret, _)| secret.as_bytes() <= text);
            let nearest = candidates[..sorted_before].last()?;
            if text.starts_with(nearest.0.as_bytes()) {
                return Some(nearest);
            }
            // If the secret that sorts just before the text does not start it, only a part that they share can.
            let shared = nearest.0.bytes().zip(text).take_while(|(a, b)| a == *b).count();
            text = &text[..shared];
        }
    }
}

/// The first bytes as a number, which is quick to hash at every position of a text.
fn start(text: &[u8]) -> Option<u64> {
    text.first_chunk::<MIN_LENGTH>().copied().map(u64::from_ne_bytes)
}

/// Searches for a few short words at once, in any case. `None` only if they take gigabytes.
pub(super) fn automaton(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Option<AhoCorasick> {
    AhoCorasick::builder().ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest).build(words).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_behind_others_that_start_like_it() {
        let secrets = ["12345678", "12345678a", "12345678bc", "345678b-x"].map(|secret| (secret.to_owned(), "".into()));
        let index = SecretIndex::new(Known { secrets: secrets.into(), ..Known::default() }, &[]);
        let ranges = |text| index.spans(text).into_iter().map(|span| span.range).collect::<Vec<_>>();
        assert_eq!(ranges("12345678bd 12345678bc 1234567"), [0..8, 11..21]);
        assert_eq!(ranges("é12345678b-x!12345678"), [2..13, 14..22]);
    }
}
