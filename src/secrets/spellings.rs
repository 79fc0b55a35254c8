//! The ways in which a copy of a secret may be written.
//!
//! `p@ss/word` may stand in a URL as `p%40ss%2Fword`, in JSON as `p@ss\/word`, and in base64 at any alignment. An
//! encoding with many forms is undone by one of the [`DECODERS`] before the search; one with few is listed in
//! [`spellings`].

use std::ops::Range;

/// Takes each decoded byte, with the bytes of the source that it came from.
pub(super) type Emit<'e> = &'e mut dyn FnMut(u8, Range<usize>);

/// Each emits nothing for a text that cannot hold its encoding. They are also tried on each other's output.
pub(super) const DECODERS: [fn(&[u8], Emit); 8] =
    [backslashes, percents, folded_lines, utf16, base64::<0>, base64::<1>, base64::<2>, base64::<3>];

/// Enough characters of base64 for the shortest secret.
const MIN_BASE64: usize = 11;

/// A longer secret is a key or a document, whose case nobody changes.
const MAX_RECASED: usize = 64;

/// A secret as it is, in one case, and as an address, YAML, a shell, a form and XML spell it.
pub(super) fn spellings(secret: &str) -> Vec<String> {
    let mut all = vec![secret.to_owned()];
    if secret.len() < MAX_RECASED && secret.contains(char::is_uppercase) && secret.contains(char::is_lowercase) {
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
        all.sort_unstable();
        all.dedup();
    }
    all
}

/// The text that a secret stands for if it is itself base64, as the data of a Kubernetes Secret is.
pub(super) fn from_base64(secret: &str) -> Option<String> {
    let mut bytes = Vec::new();
    if secret.trim_end_matches('=').bytes().all(|byte| sextet(byte).is_some()) {
        base64::<0>(secret.as_bytes(), &mut |byte, _| bytes.push(byte));
    }
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.is_empty() && !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
}

fn hex(text: &[u8], start: usize, digits: usize) -> Option<u32> {
    text.get(start..start + digits)?
        .iter()
        .try_fold(0, |number, digit| Some(number << 4 | char::from(*digit).to_digit(16)?))
}

/// The escapes of JSON, YAML and HCL.
fn backslashes(text: &[u8], emit: Emit) {
    let escape = |rest: &[u8]| {
        let (code, length) = match *rest.get(1)? {
            b'u' => match (hex(rest, 2, 4)?, hex(rest, 8, 4)) {
                (high @ 0xd800..=0xdbff, Some(low @ 0xdc00..=0xdfff)) => {
                    (0x10000 + ((high & 0x3ff) << 10 | low & 0x3ff), 12)
                }
                (code, _) => (code, 6),
            },
            b'U' => (hex(rest, 2, 8)?, 10),
            b'x' => (hex(rest, 2, 2)?, 4),
            b'n' => ('\n'.into(), 2),
            b'r' => ('\r'.into(), 2),
            b't' => ('\t'.into(), 2),
            other => (other.is_ascii().then_some(other)?.into(), 2),
        };
        Some((char::from_u32(code)?, length))
    };
    let mut at = if text.contains(&b'\\') { 0 } else { text.len() };
    while let Some(&byte) = text.get(at) {
        let escaped = (byte == b'\\').then(|| escape(&text[at..])).flatten();
        let length = escaped.map_or(1, |(_, length)| length);
        match escaped {
            Some((c, _)) => c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| emit(byte, at..at + length)),
            None => emit(byte, at..at + 1),
        }
        at += length;
    }
}

fn percents(text: &[u8], emit: Emit) {
    let escaped = |at: usize| (text[at] == b'%').then(|| hex(text, at + 1, 2)).flatten();
    let mut at = if memchr::memchr_iter(b'%', text).any(|at| escaped(at).is_some()) { 0 } else { text.len() };
    while at < text.len() {
        let (byte, length) = escaped(at).map_or((text[at], 1), |byte| (byte as u8, 3));
        emit(byte, at..at + length);
        at += length;
    }
}

/// YAML breaks a long string at a space, and indents the rest.
fn folded_lines(text: &[u8], emit: Emit) {
    let mut at = if memchr::memmem::find(text, b"\n ").is_some() { 0 } else { text.len() };
    while let Some(&byte) = text.get(at) {
        let length = if byte == b'\n' { text[at..].iter().take_while(|byte| b"\n ".contains(byte)).count() } else { 1 };
        emit(if byte == b'\n' { b' ' } else { byte }, at..at + length);
        at += length;
    }
}

/// Little-endian, as in the base64 of an encoded PowerShell command.
fn utf16(text: &[u8], emit: Emit) {
    let is_likely = memchr::memchr_iter(0, text).count() > text.len() / 4;
    for (at, unit) in text.chunks_exact(2).enumerate().take_while(|_| is_likely) {
        let c = char::from_u32(u16::from_le_bytes([unit[0], unit[1]]).into()).unwrap_or_default();
        c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| emit(byte, 2 * at..2 * at + 2));
    }
}

/// Both alphabets. A table, as a processor cannot predict the branches of a `match` on random text.
fn sextet(byte: u8) -> Option<u8> {
    const SEXTETS: [Option<u8>; 256] = {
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

/// Every run of base64, which may be wrapped over indented lines, without its first `SKIPPED` characters. Those may
/// belong to a word before it.
fn base64<const SKIPPED: usize>(text: &[u8], emit: Emit) {
    let mut start = 0;
    while start + MIN_BASE64 <= text.len() {
        let mut is_wrapping = false;
        let continues = |byte: &&u8| {
            is_wrapping = matches!(byte, b'\n' | b'\r') || (is_wrapping && **byte == b' ');
            is_wrapping || sextet(**byte).is_some()
        };
        let end = start + text[start..].iter().take_while(continues).count();
        let (mut bits, mut count, mut previous) = (0_u16, 0, start);
        let run = if end - start >= MIN_BASE64 { start..end } else { end..end };
        for (at, sextet) in run.filter_map(|at| Some((at, sextet(text[at])?))).skip(SKIPPED) {
            (bits, count) = (bits << 6 | u16::from(sextet), count + 6);
            if count >= 8 {
                count -= 8;
                emit((bits >> count) as u8, previous..at + 1);
            }
            previous = at;
        }
        start = end + 1;
    }
}
