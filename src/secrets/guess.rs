//! Finds the credentials in a text that nothing marks. Only masking asks for them, so a guess changes no verdict.

use std::io::Read;
use std::ops::Range;

use flate2::read::MultiGzDecoder;

use super::assignments::quoted;
use super::credentials::Suspicion;
use super::search::{SecretIndex, automaton};
use super::spellings::{decode_base64, is_base64, is_text, unescaped, unescaped_sources};
use super::{assignments, shapes};
use crate::value::{Value, document};

/// Nothing shorter holds a name and a value.
const MIN_TEXT: usize = 6;
/// Characters of base64 that are worth decoding. So many also tell text from binary data.
const MIN_ENCODED: usize = 16;
/// Levels of base64 or escapes inside one another that are undone.
const MAX_DECODINGS: usize = 3;
const GZIP_MAGIC: [u8; 3] = [0x1f, 0x8b, 0x08];
/// Gzip is unpacked to this many times its size. Real text packs less well, and a bomb costs no more than that.
const MAX_UNPACKED_RATIO: usize = 32;

impl SecretIndex<'_> {
    /// The credentials inside `text`, in any order. They may overlap.
    pub fn guesses(&self, text: &str) -> Vec<Range<usize>> {
        self.guesses_within(text, MAX_DECODINGS)
    }

    fn guesses_within(&self, text: &str, decodings: usize) -> Vec<Range<usize>> {
        if text.len() < MIN_TEXT || self.is_public(text) {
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
        found.retain(|range| !self.is_public(&text[range.clone()]));
        found
    }

    /// A quoted string is searched as what it stands for, which may be a script or another document.
    fn in_escaped_strings(&self, text: &str, decodings: usize) -> Vec<Range<usize>> {
        let (mut found, mut rest) = (Vec::new(), if text.contains('\\') { text } else { "" });
        while let Some(quote) = rest.find('"')
            && let Some(inside) = quoted(&rest[quote..])
        {
            let (written, start) = (&rest[quote..][inside.clone()], text.len() - rest.len() + quote + inside.start);
            rest = rest.get(quote + inside.end + 1..).unwrap_or_default();
            if !written.contains('\\') {
                continue;
            }
            let credentials = self.guesses_within(&unescaped(written), decodings - 1);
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
    /// the search for copies.
    fn decodes_to_secret(&self, encoded: &str, decodings: usize) -> bool {
        let start = decode_base64(&encoded[..MIN_ENCODED]);
        if start.starts_with(&GZIP_MAGIC) {
            let (packed, mut unpacked) = (decode_base64(encoded), Vec::new());
            let limit = (packed.len() * MAX_UNPACKED_RATIO) as u64;
            // What was unpacked before an error is searched all the same.
            let _ = MultiGzDecoder::new(&packed[..]).take(limit).read_to_end(&mut unpacked);
            let text = String::from_utf8_lossy(&unpacked);
            // One more level is enough for a file in a boot script, and keeps gzip in gzip from multiplying.
            return !self.spans(&text).is_empty() || !self.guesses_within(&text, 1.min(decodings - 1)).is_empty();
        }
        // The last character may be cut in two.
        let is_encoded_text = start.utf8_chunks().next().is_some_and(|it| it.valid().len() > 8 && is_text(it.valid()));
        is_encoded_text
            && !self.guesses_within(&String::from_utf8_lossy(&decode_base64(encoded)), decodings - 1).is_empty()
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
    for element in value.elements() {
        named_values(element, suspicion, nesting, found);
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
