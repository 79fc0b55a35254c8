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

/// Both sides of a change, if both hold text in one encoding.
pub(crate) fn pair(before: &str, after: &str) -> Option<(Encoding, [String; 2])> {
    let ((encoding, old), (other, new)) = (decode(before)?, decode(after)?);
    (encoding == other).then_some((encoding, [old, new]))
}

fn decode(text: &str) -> Option<(Encoding, String)> {
    let mut bytes = STANDARD.decode(text).ok()?;
    let encoding = if bytes.starts_with(&GZIP_MAGIC) { Encoding::Base64Gzip } else { Encoding::Base64 };
    if encoding == Encoding::Base64Gzip {
        let mut unpacked = Vec::new();
        let length = MultiGzDecoder::new(&bytes[..]).take(MAX_UNPACKED_BYTES).read_to_end(&mut unpacked).ok()?;
        bytes = Some(unpacked).filter(|_| (length as u64) < MAX_UNPACKED_BYTES)?;
    }
    let text = String::from_utf8(bytes).ok()?;
    (!text.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\r' | '\n'))).then_some((encoding, text))
}
