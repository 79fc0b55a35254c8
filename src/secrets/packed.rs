//! Masked fields as one run of bytes. A plan of creates is nearly all whole values, which as trees would take about
//! six times the memory.

use std::num::NonZeroU64;

use super::masked::{Fingerprint, Masked};
use super::shown::{Shape, Shown};

/// Equal fields pack to equal bytes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Packed(Box<[u8]>);

impl Packed {
    pub fn new(fields: &[(Masked, Shown)]) -> Self {
        let mut writer = Writer(Vec::new());
        writer.fields(fields);
        Self(writer.0.as_slice().into())
    }

    /// A value before and after.
    pub fn pair([before, after]: [&Shown; 2]) -> Self {
        Self(Writer(Vec::new()).value(before).value(after).0.as_slice().into())
    }

    pub fn unpack_pair(&self) -> [Shown; 2] {
        let mut reader = Reader(&self.0);
        [reader.value(), reader.value()]
    }

    pub fn unpack(&self) -> Vec<(Masked, Shown)> {
        Reader(&self.0).fields()
    }
}

impl std::fmt::Debug for Packed {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(to, "{} bytes", self.0.len())
    }
}

/// Each value is a tag and its parts. Numbers take seven bits a byte.
struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, mut number: u64) -> &mut Self {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
        self
    }

    fn text(&mut self, text: &Masked) -> &mut Self {
        self.number(text.fingerprint.map_or(0, |fingerprint| fingerprint.0.get())).number(text.len() as u64);
        self.0.extend(text.as_bytes());
        self
    }

    fn fields(&mut self, fields: &[(Masked, Shown)]) -> &mut Self {
        fields.iter().fold(self.number(fields.len() as u64), |writer, (name, value)| writer.text(name).value(value))
    }

    fn value(&mut self, value: &Shown) -> &mut Self {
        match value {
            Shown::Null => self.number(0),
            Shown::Unknown => self.number(1),
            Shown::Bool(flag) => self.number(2 + u64::from(*flag)),
            Shown::Sensitive(fingerprint) => self.number(4).number(fingerprint.0.get()),
            Shown::Number(text) => self.number(5).text(text),
            Shown::Bare(text) => self.number(6).text(text),
            Shown::Text(text) => self.number(7).text(text),
            Shown::Json { text, value } => self.number(8).text(text).value(value),
            Shown::List { elements, are_blocks } => {
                elements.iter().fold(self.number(9 + u64::from(*are_blocks)).number(elements.len() as u64), Self::value)
            }
            Shown::Copy(fingerprint) => self.number(11).number(fingerprint.0.get()),
            Shown::Awaited { names, origin } => self.number(16).text(names).number(*origin),
            Shown::Aside(value) => self.number(12).value(value),
            Shown::Object { fields, shape } => self.number(13 + *shape as u64).fields(fields),
        }
    }
}

struct Reader<'p>(&'p [u8]);

impl Reader<'_> {
    fn take(&mut self, length: usize) -> &[u8] {
        self.0.split_off(..length).unwrap_or_default()
    }

    fn number(&mut self) -> u64 {
        let length = self.0.iter().take_while(|byte| **byte >= 0x80).count() + 1;
        self.take(length).iter().rfold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
    }

    fn fingerprint(&mut self) -> Option<Fingerprint> {
        NonZeroU64::new(self.number()).map(Fingerprint)
    }

    fn text(&mut self) -> Masked {
        let (fingerprint, length) = (self.fingerprint(), self.number());
        Masked { text: str::from_utf8(self.take(length as usize)).unwrap_or_default().into(), fingerprint }
    }

    fn fields(&mut self) -> Vec<(Masked, Shown)> {
        (0..self.number()).map(|_| (self.text(), self.value())).collect()
    }

    fn value(&mut self) -> Shown {
        match self.number() {
            0 => Shown::Null,
            1 => Shown::Unknown,
            tag @ (2 | 3) => Shown::Bool(tag == 3),
            4 => self.fingerprint().map_or(Shown::Null, Shown::Sensitive),
            5 => Shown::Number(self.text()),
            6 => Shown::Bare(self.text()),
            7 => Shown::Text(self.text()),
            8 => Shown::Json { text: self.text(), value: self.value().into() },
            tag @ (9 | 10) => {
                Shown::List { elements: (0..self.number()).map(|_| self.value()).collect(), are_blocks: tag == 10 }
            }
            11 => self.fingerprint().map_or(Shown::Null, Shown::Copy),
            16 => Shown::Awaited { names: self.text(), origin: self.number() },
            12 => Shown::Aside(self.value().into()),
            13 => Shown::Object { fields: self.fields(), shape: Shape::Data },
            14 => Shown::Object { fields: self.fields(), shape: Shape::LikelyBlock },
            _ => Shown::Object { fields: self.fields(), shape: Shape::Block },
        }
    }
}
