//! [`Masked`], and the one function that makes it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::slice::SliceIndex;
use std::{fmt, slice};

use serde::{Deserialize, Serialize};

use crate::plan::{Address, Word};
use crate::rules::AddressIndex;
use crate::secrets::{MarkedAt, SecretIndex, Suspicion, is_ordinary};
use crate::value::Fingerprint;

pub(crate) const MASK: &str = "(sensitive)";

/// Text from a plan that is safe to print. Two are equal only if they were equal before masking.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) struct Masked {
    text: Box<str>,
    /// Of the true text, if any of it is hidden.
    fingerprint: Option<Fingerprint>,
}

/// An address whose instance keys are masked. Types and names never are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MaskedAddress {
    whole: Masked,
    /// Where the last instance key starts, or the end.
    key_start: usize,
    /// Set if a key is masked.
    true_text: Option<Unprintable>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Unprintable(Box<str>);

impl fmt::Debug for Unprintable {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("..")
    }
}

/// A text that has been searched. Only the lines that are printed are copied.
pub(crate) struct MaskedLines<'t> {
    text: &'t str,
    lines: Vec<Range<usize>>,
    hidden: Vec<Range<usize>>,
}

/// Masks the text of one part of a report, and remembers whose copies it met.
pub(crate) struct Masker<'s> {
    pub(super) index: &'s SecretIndex<'s>,
    copied: RefCell<BTreeSet<MarkedAt>>,
}

impl Masked {
    /// The part `range` of `text`, with each of `hidden` masked. Those are in order, and do not overlap.
    fn new(text: &str, range: Range<usize>, hidden: &[Range<usize>]) -> Self {
        let (mut masked, mut at) = (String::with_capacity(range.len()), range.start);
        let mut fingerprint = None;
        for span in hidden.iter().take_while(|span| span.start < range.end) {
            masked.extend([&text[at..span.start.max(at)], MASK]);
            at = span.end.min(range.end);
            fingerprint.get_or_insert_with(|| Fingerprint::of_text(&text[range.clone()]));
        }
        Self { text: (masked + &text[at..range.end]).into(), fingerprint }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// With its placeholder for each of `names` that stands in it as whole words.
    pub fn with_placeholders(&self, names: &[(&str, String)]) -> Self {
        let mut text = self.text.to_string();
        for (name, placeholder) in names.iter().filter(|(name, _)| !name.is_empty()) {
            let is_whole = |at: &usize| {
                !text[..*at].ends_with(char::is_alphanumeric)
                    && !text[at + name.len()..].starts_with(char::is_alphanumeric)
            };
            if let Some(at) = text.match_indices(name).map(|(at, _)| at).find(is_whole) {
                text.replace_range(at..at + name.len(), placeholder);
                // A later name must not be found in the placeholder.
                break;
            }
        }
        Self { text: text.into(), ..*self }
    }

    pub fn hides_something(&self) -> bool {
        self.fingerprint.is_some()
    }
}

impl Deref for Masked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(to)
    }
}

impl From<&Word<'_>> for Masked {
    fn from(word: &Word) -> Self {
        Self::new(word, 0..word.len(), &[])
    }
}

impl MaskedLines<'_> {
    pub fn get(&self, lines: impl SliceIndex<[Range<usize>], Output = [Range<usize>]>) -> impl Iterator<Item = Masked> {
        self.lines[lines].iter().map(|line| {
            let first = self.hidden.partition_point(|span| span.end <= line.start);
            Masked::new(self.text, line.clone(), &self.hidden[first..])
        })
    }
}

impl MaskedAddress {
    /// Whether one of the patterns covers the true address.
    pub fn is_covered_by(&self, patterns: &AddressIndex) -> bool {
        patterns.covers(self.true_text.as_ref().map_or(&self.whole, |text| &text.0))
    }

    /// With `[*]` for each key, so that all instances of one block of the configuration have the same.
    pub fn block(&self) -> Self {
        let address = Address::new(&self.whole);
        let text: String = address.pieces().map(|piece| if piece.starts_with('[') { "[*]" } else { piece }).collect();
        let key_start = text.strip_suffix("[*]").unwrap_or(&text).len();
        Self { whole: Masked { text: text.into(), fingerprint: None }, key_start, true_text: None }
    }

    /// Without the address of the module that it is in.
    pub fn within(&self, module: &Self) -> Self {
        let text = self.whole.strip_prefix(module.as_str()).unwrap_or(&self.whole).trim_start_matches('.');
        let key_start = self.key_start.saturating_sub(self.whole.len() - text.len());
        Self { whole: Masked { text: text.into(), ..self.whole }, key_start, true_text: None }
    }

    /// Each instance key, those of its modules included, without its brackets.
    pub fn keys(&self) -> Vec<&str> {
        let (mut keys, mut start) = (Vec::new(), 0);
        for piece in Address::new(&self.whole).pieces() {
            keys.extend(self.whole[start..start + piece.len()].strip_prefix('[').and_then(|key| key.strip_suffix(']')));
            start += piece.len();
        }
        keys
    }

    /// The resource that this is an instance of.
    pub fn resource(&self) -> &str {
        &self.whole[..self.key_start]
    }

    /// The key of this instance, brackets included.
    pub fn key(&self) -> Option<&str> {
        Some(&self.whole[self.key_start..]).filter(|key| !key.is_empty())
    }

    /// The key, if it comes from `count`.
    pub fn index(&self) -> Option<u64> {
        self.key()?.trim_matches(['[', ']']).parse().ok()
    }
}

impl Deref for MaskedAddress {
    type Target = Masked;

    fn deref(&self) -> &Masked {
        &self.whole
    }
}

impl fmt::Display for MaskedAddress {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        self.whole.fmt(to)
    }
}

/// In order, with those that overlap or touch joined, and without empty ones.
fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        match joined.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}

impl<'s> Masker<'s> {
    pub fn new(index: &'s SecretIndex<'s>) -> Self {
        Self { index, copied: RefCell::default() }
    }

    /// Where the secrets are marked whose copies were masked so far.
    pub fn origins(&self) -> Box<[Masked]> {
        self.copied.take().iter().map(|origin| Self::new(self.index).mask(origin)).collect()
    }

    /// Where the copies of secrets and the credentials are in `text`: in order, with overlapping ones joined.
    fn hidden(&self, text: &str) -> Vec<Range<usize>> {
        let mut hidden = self.index.guesses(text);
        for span in self.index.spans(text) {
            self.copied.borrow_mut().insert(span.origin.clone());
            hidden.push(span.range);
        }
        joined(hidden)
    }

    /// Text that carries no mark and has no name, such as a message. Values go through [`Masker::show`].
    pub fn mask(&self, text: &str) -> Masked {
        Masked::new(text, 0..text.len(), &self.hidden(text))
    }

    /// The text of a value that carries no mark. It is hidden whole if its name makes it a credential.
    pub fn mask_value(&self, text: &str, suspicion: Suspicion) -> Masked {
        let (whole, hidden) = (0..text.len(), self.hidden(text));
        let hidden = if self.is_credential(text, suspicion) { slice::from_ref(&whole) } else { &hidden };
        Masked::new(text, whole.clone(), hidden)
    }

    /// Whether the name of a value makes all of it a credential, so that it may not be split into lines or decoded.
    pub fn is_credential(&self, text: &str, suspicion: Suspicion) -> bool {
        suspicion.covers(text) && !self.index.is_public(text)
    }

    /// Searches `text` as a whole, since a secret may span lines. The ranges in `more` are hidden too.
    pub fn mask_lines<'t>(&self, text: &'t str, mut more: Vec<Range<usize>>) -> MaskedLines<'t> {
        more.extend(self.hidden(text));
        let (mut lines, mut start) = (Vec::new(), 0);
        for line in text.split_terminator('\n') {
            lines.push(start..start + line.len());
            start += line.len() + 1;
        }
        MaskedLines { text, lines, hidden: joined(more) }
    }

    pub fn mask_address(&self, address: &Address) -> MaskedAddress {
        let (mut hidden, mut start) = (Vec::new(), 0);
        for piece in address.pieces() {
            if piece.starts_with('[') {
                hidden.extend(self.hidden(piece).into_iter().map(|span| start + span.start..start + span.end));
            }
            start += piece.len();
        }
        let (text, resource) = (address.as_str(), address.without_last_key());
        let key_start = Masked::new(text, 0..resource.as_str().len(), &hidden).len();
        let true_text = if hidden.is_empty() { None } else { Some(Unprintable(text.into())) };
        MaskedAddress { whole: Masked::new(text, 0..text.len(), &hidden), key_start, true_text }
    }

    /// The name of a field. Those of attributes are never masked, but a list of maps passes for blocks, so there
    /// only a secret that is an ordinary word, such as `password`, is spared.
    pub fn mask_name(&self, name: &str, is_in_block: bool) -> Masked {
        if !is_in_block || !self.index.spans(name).iter().all(|span| is_ordinary(&name[span.range.clone()])) {
            return self.mask(name);
        }
        // This spares nearly every name of a plan the search for credentials.
        let is_attribute = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let hidden = if is_attribute { Vec::new() } else { joined(self.index.guesses(name)) };
        Masked::new(name, 0..name.len(), &hidden)
    }
}
