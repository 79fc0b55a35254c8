//! Text that is held in base64, gzipped or not, as a machine's boot script is.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::MultiGzDecoder;

/// More than any API takes.
const MAX_UNPACKED_BYTES: usize = 1 << 20;
/// All the gzip in a string may unpack to this many times the string's size. So what a run unpacks is bounded by its
/// input, in whichever order its threads get there. Scripts pack by less than 10 times, and a bomb by 1,000.
pub(crate) const MAX_UNPACKED_RATIO: usize = 100;
pub(crate) const GZIP_MAGIC: [u8; 3] = [0x1f, 0x8b, 0x08];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    Base64,
    Base64Gzip,
}

/// `None` unless it holds text.
pub(crate) fn decode(text: &str) -> Option<(Encoding, String)> {
    let (mut encoding, mut bytes) = (Encoding::Base64, STANDARD.decode(text).ok()?);
    if bytes.starts_with(&GZIP_MAGIC) {
        let (mut unpacked, limit) = (Vec::new(), MAX_UNPACKED_BYTES.min(MAX_UNPACKED_RATIO * text.len()));
        MultiGzDecoder::new(&bytes[..]).take(limit as u64).read_to_end(&mut unpacked).ok()?;
        if unpacked.len() == limit {
            return None;
        }
        (encoding, bytes) = (Encoding::Base64Gzip, unpacked);
    }
    let text = String::from_utf8(bytes).ok()?;
    let is_binary = text.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\r' | '\n'));
    if is_binary { None } else { Some((encoding, text)) }
}
