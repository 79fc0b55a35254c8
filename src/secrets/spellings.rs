//! The ways in which a copy of a secret may be written.
//!
//! `p@ss/word` may stand in a URL as `p%40ss%2Fword`, in JSON as `p@ss\/word`, and in base64 at any alignment. An
//! encoding with many forms is undone by a [`Decoder`] before the search; one with few is listed in [`spellings`].

use std::ops::Range;

use super::harmless::is_name;
use super::search::MIN_LENGTH;

/// Takes each decoded byte, with the bytes of the source that it came from.
type Emit<'e> = &'e mut dyn FnMut(u8, Range<usize>);

/// It emits nothing for a text that cannot hold its encoding. Decoders are also tried on each other's output.
pub(super) type Decoder = fn(&[u8], Emit);

/// For encodings that are themselves UTF-8 text.
pub(super) const TEXT_DECODERS: [Decoder; 5] = [backslashes, percents, folded_lines, hex, base64];
pub(super) const BYTE_DECODERS: [Decoder; 1] = [utf16];

/// Enough characters of base64 for the shortest secret.
const MIN_BASE64: usize = 11;
/// A longer secret is a key or a document, whose case nobody changes.
const MAX_RECASED: usize = 64;
/// Emitted between two stretches that a decoder reads separately. No text holds it, so no secret spans them.
const GAP: u8 = 0xff;

/// A secret as it is, in one case, and as an address, YAML, a shell, a form and XML spell it.
pub(super) fn spellings(secret: &str) -> Vec<String> {
    let mut all = vec![secret.to_owned()];
    // A marked `password` must not mask a part of every `DB_PASSWORD`.
    let has_both_cases = secret.contains(char::is_uppercase) && secret.contains(char::is_lowercase);
    if secret.len() < MAX_RECASED && (has_both_cases || !is_name(secret)) {
        all.extend([secret.to_uppercase(), secret.to_lowercase()]);
    }
    if secret.contains(['{', '\'', ' ', '&', '<', '>', '"']) {
        let xml = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        all.extend([
            secret.replace("${", "$${").replace("%{", "%%{"),
            secret.replace('\'', "''"),
            secret.replace('\'', r"'\''"),
            secret.replace(' ', "+"),
            xml.replace('"', "&quot;").replace('\'', "&apos;"),
            xml.replace('"', "&#34;").replace('\'', "&#39;"),
            xml,
        ]);
    }
    all.sort_unstable();
    all.dedup();
    all
}

/// The text that a secret stands for if it is itself base64, as the data of a Kubernetes Secret is.
pub(super) fn from_base64(secret: &str) -> Option<String> {
    if !secret.trim_end_matches('=').bytes().all(is_base64) {
        return None;
    }
    String::from_utf8(decode_base64(secret)).ok().filter(|text| !text.is_empty() && is_text(text))
}

pub(super) fn is_text(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() && !c.is_whitespace())
}

/// Passes over whatever is not base64, such as line breaks.
pub(super) fn decode_base64(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    decode_run(text.as_bytes(), 0..text.len(), 0, &mut |byte, _| bytes.push(byte));
    bytes
}

/// The text that the inside of a string of JSON or HCL stands for.
pub(super) fn unescaped(written: &str) -> String {
    let mut bytes = Vec::new();
    backslashes(written.as_bytes(), &mut |byte, _| bytes.push(byte));
    if bytes.is_empty() { written.to_owned() } else { String::from_utf8_lossy(&bytes).into_owned() }
}

/// Where each byte of [`unescaped`] is written, if the text has any escape.
pub(super) fn unescaped_sources(written: &str) -> Vec<Range<usize>> {
    let mut sources = Vec::new();
    backslashes(written.as_bytes(), &mut |_, source| sources.push(source));
    sources
}

fn hex_number(text: &[u8], digits: Range<usize>) -> Option<u32> {
    let mut number = 0;
    for digit in text.get(digits)? {
        number = number << 4 | char::from(*digit).to_digit(16)?;
    }
    Some(number)
}

fn emit_char(c: char, source: Range<usize>, emit: Emit) {
    for byte in c.encode_utf8(&mut [0; 4]).bytes() {
        emit(byte, source.clone());
    }
}

/// The escapes of JSON, YAML and HCL.
fn backslashes(text: &[u8], emit: Emit) {
    if !text.contains(&b'\\') {
        return;
    }
    let mut at = 0;
    while at < text.len() {
        if let Some((c, length)) = escape(&text[at..]) {
            emit_char(c, at..at + length, emit);
            at += length;
        } else {
            emit(text[at], at..at + 1);
            at += 1;
        }
    }
}

/// The character and the length of the escape that `text` starts with.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    let [b'\\', letter, ..] = *text else { return None };
    let (code, length) = match letter {
        b'u' => match (hex_number(text, 2..6)?, hex_number(text, 8..12)) {
            (high @ 0xd800..=0xdbff, Some(low @ 0xdc00..=0xdfff)) => {
                (0x10000 + ((high & 0x3ff) << 10 | low & 0x3ff), 12)
            }
            (code, _) => (code, 6),
        },
        b'U' => (hex_number(text, 2..10)?, 10),
        b'x' => (hex_number(text, 2..4)?, 4),
        b'n' => ('\n'.into(), 2),
        b'r' => ('\r'.into(), 2),
        b't' => ('\t'.into(), 2),
        _ if letter.is_ascii() => (letter.into(), 2),
        _ => return None,
    };
    Some((char::from_u32(code)?, length))
}

fn percents(text: &[u8], emit: Emit) {
    let escaped = |at: usize| if text[at] == b'%' { hex_number(text, at + 1..at + 3) } else { None };
    if !memchr::memchr_iter(b'%', text).any(|at| escaped(at).is_some()) {
        return;
    }
    let mut at = 0;
    while at < text.len() {
        let (byte, length) = escaped(at).map_or((text[at], 1), |byte| (byte as u8, 3));
        emit(byte, at..at + length);
        at += length;
    }
}

/// YAML breaks a long string at a space, and indents the rest.
fn folded_lines(text: &[u8], emit: Emit) {
    if !memchr::memchr_iter(b'\n', text).any(|at| text.get(at + 1) == Some(&b' ')) {
        return;
    }
    let mut at = 0;
    while at < text.len() {
        let (byte, length) = match text[at] {
            b'\n' => (b' ', text[at..].iter().take_while(|byte| b"\n ".contains(byte)).count()),
            other => (other, 1),
        };
        emit(byte, at..at + length);
        at += length;
    }
}

/// Every run of hex digits, from its first digit and from its second.
fn hex(text: &[u8], emit: Emit) {
    let mut start = 0;
    while start + 2 * MIN_LENGTH <= text.len() {
        let end = start + text[start..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        if end - start >= 2 * MIN_LENGTH {
            for first in [start, start + 1] {
                for at in (first..end - 1).step_by(2) {
                    emit(hex_number(text, at..at + 2).unwrap_or_default() as u8, at..at + 2);
                }
                emit(GAP, end..end);
            }
        }
        start = end + 1;
    }
}

/// In both byte orders, as in the base64 of an encoded PowerShell command.
fn utf16(text: &[u8], emit: Emit) {
    if memchr::memchr_iter(0, text).count() <= text.len() / 16 {
        return;
    }
    // Other bytes before it may leave it at an odd position.
    for first in [0, 1] {
        for read in [u16::from_le_bytes, u16::from_be_bytes] {
            for at in (first..text.len() - 1).step_by(2) {
                let unit = read([text[at], text[at + 1]]);
                emit_char(char::from_u32(unit.into()).unwrap_or_default(), at..at + 2, emit);
            }
            emit(GAP, text.len()..text.len());
        }
    }
}

/// Both alphabets. A table, as a processor cannot predict the branches of a `match` on random text.
fn sextet(byte: u8) -> Option<u8> {
    static SEXTETS: [Option<u8>; 256] = {
        let (mut table, mut byte) = ([None; 256], 0);
        while byte <= b'z' {
            table[byte as usize] = match byte {
                b'A'..=b'Z' => Some(byte - b'A'),
                b'a'..=b'z' => Some(byte - b'a' + 26),
                b'0'..=b'9' => Some(byte - b'0' + 52),
                b'+' | b'-' => Some(62),
                b'/' | b'_' => Some(63),
                _ => None,
            };
            byte += 1;
        }
        table
    };
    SEXTETS[usize::from(byte)]
}

pub(super) fn is_base64(byte: u8) -> bool {
    sextet(byte).is_some()
}

/// Every run of base64, which may be wrapped over indented lines. It is read from each of its first four characters,
/// as those may belong to a word before it.
fn base64(text: &[u8], emit: Emit) {
    let mut start = 0;
    while start + MIN_BASE64 <= text.len() {
        let (mut end, mut is_wrapping) = (start, false);
        while let Some(&byte) = text.get(end) {
            is_wrapping = matches!(byte, b'\n' | b'\r') || (is_wrapping && byte == b' ');
            if !is_wrapping && !is_base64(byte) {
                break;
            }
            end += 1;
        }
        if end - start >= MIN_BASE64 {
            for skipped in 0..4 {
                decode_run(text, start..end, skipped, emit);
                emit(GAP, end..end);
            }
        }
        start = end + 1;
    }
}

fn decode_run(text: &[u8], run: Range<usize>, skipped: usize, emit: Emit) {
    let (mut bits, mut count, mut previous) = (0_u16, 0, run.start);
    let sextets = run.filter_map(|at| Some((at, sextet(text[at])?)));
    for (at, sextet) in sextets.skip(skipped) {
        bits = bits << 6 | u16::from(sextet);
        count += 6;
        if count >= 8 {
            count -= 8;
            emit((bits >> count) as u8, previous..at + 1);
        }
        previous = at;
    }
}
