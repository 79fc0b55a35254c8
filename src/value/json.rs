//! Raw JSON to a [`Value`] that borrows its strings, and the plan's masks merged into it.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::number::Number;
use super::raw::Raw;
use super::tree::{Kind, Value};

/// Levels of lists and objects in a plan's value. Every walk over values recurses, so this bounds the stack.
pub(crate) const MAX_DEPTH: usize = 128;

/// `None` unless `text` is JSON of at most `depth` levels that repeats no key.
fn parse(text: &str, depth: usize) -> Option<Value<'_>> {
    parse_with(text, depth, Number::parse)
}

/// The same, with `number` for each one that is no plain 64-bit integer.
pub(super) fn parse_with(text: &str, depth: usize, number: fn(&str) -> Number) -> Option<Value<'_>> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let value = ValueSeed { depth: depth as isize, number }.deserialize(&mut reader).ok()?;
    reader.end().ok()?;
    Some(value)
}

/// Whether a mask may hold a `true`. Most do not, and are never parsed.
pub(crate) fn marks_any(mask: Raw) -> bool {
    mask.is_some_and(|mask| mask.get().contains("true"))
}

/// A value with its masks. `None` if it is too deep or repeats a key.
pub(crate) fn load<'a>(raw: Raw<'a>, unknown: Raw<'a>, sensitive: Raw<'a>) -> Option<Value<'a>> {
    let mut value = parse(raw.map_or("null", |raw| raw.get()), MAX_DEPTH)?;
    if marks_any(unknown) {
        merge_unknown(&mut value, &parse(unknown?.get(), MAX_DEPTH)?);
    }
    if marks_any(sensitive) {
        merge_sensitive(&mut value, &parse(sensitive?.get(), MAX_DEPTH)?);
    }
    Some(value)
}

fn holds_true(mask: &Value) -> bool {
    matches!(mask.kind, Kind::Bool(true)) || mask.children().any(holds_true)
}

/// Terraform leaves an unknown key out of the value, so the mask may add to it.
fn merge_unknown<'a>(value: &mut Value<'a>, mask: &Value<'a>) {
    if !holds_true(mask) {
        return;
    }
    if value.is_null() && mask.is_object() {
        value.kind = Kind::Object(Vec::new());
    }
    match (&mut value.kind, &mask.kind) {
        (Kind::List(elements), Kind::List(masks)) => {
            let needed = masks.iter().rposition(holds_true).map_or(0, |last| last + 1);
            elements.resize(elements.len().max(needed), Value::new(Kind::Null));
            for (element, mask) in elements.iter_mut().zip(masks) {
                merge_unknown(element, mask);
            }
        }
        (Kind::Object(fields), Kind::Object(masks)) => {
            let known = fields.len();
            for (name, mask) in masks.iter().filter(|(_, mask)| holds_true(mask)) {
                let at = fields[..known].binary_search_by(|(key, _)| key.cmp(name)).unwrap_or_else(|_| {
                    fields.push((name.clone(), Value::new(Kind::Null)));
                    fields.len() - 1
                });
                merge_unknown(&mut fields[at].1, mask);
            }
            fields.sort_by(|a, b| a.0.cmp(&b.0));
        }
        (kind, _) => *kind = Kind::Unknown,
    }
    value.refresh();
}

fn merge_sensitive(value: &mut Value, mask: &Value) {
    if !holds_true(mask) {
        return;
    }
    let mut masks = mask.children();
    match (&value.kind, &mask.kind) {
        (Kind::List(_), Kind::List(_)) | (Kind::Object(_), Kind::Object(_)) => value.update_children(|name, child| {
            if let Some(mask) = name.map_or_else(|| masks.next(), |name| Some(mask.field(name))) {
                merge_sensitive(child, mask);
            }
        }),
        // A mask of another shape than its value covers all of it.
        _ => value.mark_sensitive(),
    }
}

#[derive(Clone, Copy)]
struct ValueSeed {
    /// Levels left. The map that stands for a number takes one more, so this may reach -1.
    depth: isize,
    number: fn(&str) -> Number,
}

impl ValueSeed {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        if self.depth < 0 { Err(E::custom("too deep")) } else { Ok(Self { depth: self.depth - 1, ..self }) }
    }
}

impl<'de> DeserializeSeed<'de> for ValueSeed {
    type Value = Value<'de>;

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ValueSeed {
    type Value = Value<'de>;

    fn expecting(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Value::new(Kind::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Value::new(Kind::Bool(flag)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Value::new(Kind::Number(Number::Small(number))))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        let number = number.try_into().map_or_else(|_| (self.number)(&number.to_string()), Number::Small);
        Ok(Value::new(Kind::Number(number)))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Value::new(Kind::String(text.into())))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Value::new(Kind::String(text.to_owned().into())))
    }

    /// serde_json hands over a number that is no 64-bit integer as a map of one private key to its digits. Only
    /// those digits arrive as an owned string, which tells them from a real key of that name.
    fn visit_string<E>(self, digits: String) -> Result<Self::Value, E> {
        Ok(Value::new(Kind::Bare(digits)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        if self.depth <= 0 {
            return Err(de::Error::custom("too deep"));
        }
        let inner = self.inner()?;
        let mut elements = Vec::new();
        while let Some(element) = list.next_element_seed(inner)? {
            elements.push(element);
        }
        Ok(Value::list(elements))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::new();
        while let Some(FieldName(name)) = map.next_key()? {
            let field = map.next_value_seed(self.inner()?)?;
            if let Kind::Bare(digits) = &field.kind {
                return Ok(Value::new(Kind::Number((self.number)(digits))));
            }
            fields.push((name, field));
        }
        match Value::object(fields) {
            Some(object) if self.depth > 0 => Ok(object),
            _ => Err(de::Error::custom("repeated key, or too deep")),
        }
    }
}

#[derive(serde::Deserialize)]
#[serde(transparent)]
struct FieldName<'a>(#[serde(borrow)] Cow<'a, str>);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_token_is_an_ordinary_key() {
        let fake = parse(r#"{"$serde_json::private::Number":"1.5"}"#, 9).unwrap();
        assert!(fake.is_object());
        assert!(matches!(parse("1.5", 9).unwrap().kind, Kind::Number(_)));
    }

    #[test]
    fn depth_counts_lists_and_objects_only() {
        assert!(parse("[[1.5]]", 2).is_some());
        assert!(parse("[[{}]]", 2).is_none());
        assert!(parse(r#"[[{"a":1}]]"#, 2).is_none());
        assert!(parse("[[[]]]", 2).is_none());
    }
}
