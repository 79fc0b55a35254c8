//! Text that is held in base64, gzipped or not, as a machine's boot script is.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::MultiGzDecoder;

/// More than any API takes, and little enough that a small bomb does no harm.
const MAX_UNPACKED_BYTES: u64 = 1 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    Base64,
    Base64Gzip,
}

/// `None` unless it holds text.
pub(crate) fn decode(text: &str) -> Option<(Encoding, String)> {
    let (mut encoding, mut bytes) = (Encoding::Base64, STANDARD.decode(text).ok()?);
    if bytes.starts_with(&GZIP_MAGIC) {
        let mut unpacked = Vec::new();
        MultiGzDecoder::new(&bytes[..]).take(MAX_UNPACKED_BYTES).read_to_end(&mut unpacked).ok()?;
        if unpacked.len() as u64 == MAX_UNPACKED_BYTES {
            return None;
        }
        (encoding, bytes) = (Encoding::Base64Gzip, unpacked);
    }
    let text = String::from_utf8(bytes).ok()?;
    let is_binary = text.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\r' | '\n'));
    if is_binary { None } else { Some((encoding, text)) }
}
