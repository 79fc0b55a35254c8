//! A part of a plan that is checked to be JSON, and is not parsed yet.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

/// The name by which serde_json's `RawValue` asks for the text of a value. That type then scans the text a second time,
/// which took a quarter of the time of a large plan. No plan would parse if serde_json changed the name.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

pub(crate) type Raw<'a> = Option<RawText<'a>>;

#[derive(Clone, Copy)]
pub(crate) struct RawText<'a>(pub &'a str);

impl<'a> RawText<'a> {
    pub fn get(self) -> &'a str {
        self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for RawText<'a> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_newtype_struct(RAW_VALUE, TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = RawText<'de>;

    fn expecting(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (IgnoredAny, text) = map.next_entry()?.ok_or_else(|| A::Error::custom("no value"))?;
        Ok(RawText(text))
    }
}
