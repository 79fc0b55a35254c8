//! Finds the credentials in a text that nothing marks. Only masking asks for them, so a guess changes no verdict.

use std::io::Read;
use std::ops::Range;

use flate2::read::MultiGzDecoder;

use super::assignments::quoted;
use super::credentials::Suspicion;
use super::search::{SecretIndex, automaton};
use super::spellings::{decode_base64, is_base64, is_text, unescaped, unescaped_sources};
use super::{assignments, shapes};
use crate::value::encoded::{GZIP_MAGIC, MAX_UNPACKED_RATIO};
use crate::value::{Value, document};

/// Nothing shorter holds a name and a value.
const MIN_TEXT: usize = 6;
/// Characters of base64 that are worth decoding. So many also tell text from binary data.
const MIN_ENCODED: usize = 16;
/// Levels of base64 or escapes inside one another that are undone.
const MAX_DECODINGS: usize = 3;

impl SecretIndex<'_> {
    /// The credentials inside `text`, in any order. They may overlap.
    pub fn guesses(&self, text: &str) -> Vec<Range<usize>> {
        Guesser { index: self, budget: MAX_UNPACKED_RATIO * text.len() }.find(text, MAX_DECODINGS)
    }

    /// Whether it holds a credential, or the copy of a secret.
    pub fn finds_any(&self, text: &str) -> bool {
        !self.spans(text).is_empty() || !self.guesses(text).is_empty()
    }

    /// Whether `decoded` can be shown for `text`. What is a secret only in its encoded form would lose its mask, and
    /// any gzip in `decoded` must fit the budget of `text`.
    pub fn survive_decoding(&self, text: &str, decoded: &str) -> bool {
        let mut guesser = Guesser { index: self, budget: MAX_UNPACKED_RATIO * text.len() };
        guesser.find(decoded, MAX_DECODINGS);
        let spans = self.spans(text);
        let is_whole = spans.iter().any(|span| span.range.len() >= text.trim_end_matches('=').len());
        guesser.budget > 0 && !is_whole && (spans.is_empty() || spans.len() <= self.spans(decoded).len())
    }
}

struct Guesser<'g> {
    index: &'g SecretIndex<'g>,
    /// The bytes of gzip that may still be unpacked.
    budget: usize,
}

impl Guesser<'_> {
    fn find(&mut self, text: &str, decodings: usize) -> Vec<Range<usize>> {
        if text.len() < MIN_TEXT || self.index.is_public(text) {
            return Vec::new();
        }
        let assignments = assignments::find(text);
        let mut found = assignments.credentials;
        found.extend(shapes::find(text));
        if assignments.has_lone_name {
            found.extend(in_document(text, &found));
        }
        if decodings > 0 {
            found.extend(self.in_escaped_strings(text, decodings));
            found.extend(base64_runs(text).filter(|run| self.decodes_to_secret(&text[run.clone()], decodings)));
        }
        found.retain(|range| !self.index.is_public(&text[range.clone()]));
        found
    }

    /// A quoted string is searched as what it stands for, which may be a script or another document.
    fn in_escaped_strings(&mut self, text: &str, decodings: usize) -> Vec<Range<usize>> {
        let (mut found, mut rest) = (Vec::new(), if text.contains('\\') { text } else { "" });
        while let Some(quote) = rest.find('"')
            && let Some(inside) = quoted(&rest[quote..])
        {
            let (written, start) = (&rest[quote..][inside.clone()], text.len() - rest.len() + quote + inside.start);
            rest = rest.get(quote + inside.end + 1..).unwrap_or_default();
            if !written.contains('\\') {
                continue;
            }
            let credentials = self.find(&unescaped(written), decodings - 1);
            let sources = if credentials.is_empty() { Vec::new() } else { unescaped_sources(written) };
            for credential in credentials {
                if let Some(bytes @ [first, ..]) = sources.get(credential) {
                    found.push(start + first.start..start + bytes[bytes.len() - 1].end);
                }
            }
        }
        found
    }

    /// Anyone can decode a run of base64, so one that holds a credential is one. Gzip also hides a marked secret from
    /// the search for copies. Gzip past the budget cannot be searched, so it is taken for a credential.
    fn decodes_to_secret(&mut self, encoded: &str, decodings: usize) -> bool {
        let start = decode_base64(&encoded[..MIN_ENCODED]);
        if start.starts_with(&GZIP_MAGIC) {
            let (packed, mut unpacked) = (decode_base64(encoded), Vec::new());
            // What was unpacked before an error is searched all the same.
            let _ = MultiGzDecoder::new(&packed[..]).take(self.budget as u64).read_to_end(&mut unpacked);
            self.budget -= unpacked.len();
            let text = String::from_utf8_lossy(&unpacked);
            return self.budget == 0
                || !self.index.spans(&text).is_empty()
                || !self.find(&text, decodings - 1).is_empty();
        }
        // The last character may be cut in two.
        let is_encoded_text = start.utf8_chunks().next().is_some_and(|it| it.valid().len() > 8 && is_text(it.valid()));
        is_encoded_text && !self.find(&String::from_utf8_lossy(&decode_base64(encoded)), decodings - 1).is_empty()
    }
}

/// Each with its padding. A run goes on over a line break if its line is as long as wrapped base64 is.
fn base64_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let end_of_run = move |start: usize| start + bytes[start..].iter().take_while(|byte| is_base64(**byte)).count();
    let mut at = 0;
    std::iter::from_fn(move || {
        while at + MIN_ENCODED <= bytes.len() {
            let (start, mut end) = (at, end_of_run(at));
            let mut line = start..end;
            while matches!(line.len(), 64 | 76) && bytes.get(end) == Some(&b'\n') {
                let next = end + 1 + bytes[end + 1..].iter().take_while(|byte| **byte == b' ').count();
                line = next..end_of_run(next);
                end = if line.is_empty() { end } else { line.end };
            }
            at = end + 1;
            if end - start >= MIN_ENCODED {
                return Some(start..end + bytes[end..].iter().take_while(|byte| **byte == b'=').count());
            }
        }
        None
    })
}

/// The credentials that only the structure of a document ties to their name, such as those in a list of `passwords`.
/// A parsed value has no position, so its text is searched for. Those in `known` are left out.
fn in_document(text: &str, known: &[Range<usize>]) -> Vec<Range<usize>> {
    let Some(document) = document::any(text) else { return Vec::new() };
    let mut values = Vec::new();
    named_values(&document, Suspicion::None, 0, &mut values);
    let known: foldhash::HashSet<_> = known.iter().map(|range| &text[range.clone()]).collect();

    let mut spellings = Vec::new();
    for line in values.iter().flat_map(|value| value.lines()).map(str::trim) {
        if line.is_empty() || known.contains(line) {
            continue;
        }
        let json = line.replace('\\', "\\\\").replace('"', "\\\"");
        let html_safe = json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
        spellings.extend([line.to_owned(), line.replace('\'', "''"), json, html_safe]);
    }
    if spellings.is_empty() {
        return Vec::new();
    }
    let Some(automaton) = automaton(&spellings) else { return Vec::new() };
    automaton.find_iter(text).map(|found| found.range()).collect()
}

fn named_values(value: &Value, suspicion: Suspicion, nesting: usize, found: &mut Vec<String>) {
    for (at, element) in value.elements().iter().enumerate() {
        named_values(element, suspicion.after_flag(value.elements(), at), nesting, found);
    }
    for (name, field) in value.fields() {
        named_values(field, suspicion.field(name).beside(name, value), nesting, found);
    }
    let Some(text) = value.scalar_text() else { return };
    if suspicion.covers(&text) {
        found.push(text.into_owned());
    } else if nesting < document::MAX_NESTING
        && let Some(document) = document::any(&text)
    {
        named_values(&document, suspicion, nesting + 1, found);
    }
}
