//! Finds what a value in a repeating attribute stands for in the original, and sets aside what is shown there.

use crate::policy::{self, Original};
use crate::rules::Cursor;
use crate::secrets::Shown;
use crate::value::{ABSENT, Value, document};

/// The original of a repeating attribute on both sides, as data if it is JSON in a string.
pub(super) struct Source<'s> {
    original: Original<'s>,
    parsed: [Option<Value<'s>>; 2],
}

impl<'s> Source<'s> {
    /// `rules` are those of the attribute, and `beside` is the object that holds it.
    pub fn of(rules: &Cursor<'s>, beside: [&'s Value<'s>; 2]) -> Option<Self> {
        let (name, rule) = rules.repeats()?;
        let sides = beside.map(|side| side.field(name));
        let parsed = sides.map(|side| side.as_str().filter(|_| !side.sensitive).and_then(document::json));
        Some(Self { original: Original { sides, name, rule }, parsed })
    }

    pub fn original(&self) -> Original<'_> {
        Original {
            sides: [0, 1].map(|at| self.parsed[at].as_ref().unwrap_or(self.original.sides[at])),
            ..self.original
        }
    }
}

/// The part of `original` that the field `name` of its repeat stands for. A JSON document in a map that has a `key`
/// stands for the member with the same key, whatever that is called.
pub(super) fn counterpart<'o>(
    original: &'o Value<'o>,
    name: &str,
    field: &Value,
    key: Option<&[String]>,
) -> &'o Value<'o> {
    let Some((key, document)) = key.zip(key.and(field.as_str()).and_then(document::json)) else {
        return original.field(name);
    };
    let mut members =
        original.children().filter(|member| key.iter().all(|path| member.at(path).equals(document.at(path))));
    members.next().filter(|_| members.next().is_none()).unwrap_or(&ABSENT)
}

/// Sets aside all of a new or old `value` that `original` has too, and what is null or unknown in it.
pub(super) fn set_aside(shown: &mut Shown, value: &Value, original: &Value, key: Option<&[String]>) {
    if policy::adds_nothing(value, original, true) {
        return shown.set_aside();
    }
    match shown {
        Shown::Object { fields, .. } => {
            // What is left of an object still needs its name.
            for ((_, shown), (name, field)) in
                fields.iter_mut().zip(value.fields()).filter(|(_, (name, _))| name != "name")
            {
                set_aside(shown, field, counterpart(original, name, field, key), None);
            }
        }
        Shown::List { elements, .. } => {
            let pairs = elements.iter_mut().zip(value.elements()).enumerate();
            pairs.for_each(|(at, (shown, element))| set_aside(shown, element, original.element(at), None));
        }
        Shown::Json { value: shown, .. } => {
            value.as_str().and_then(document::json).iter().for_each(|parsed| set_aside(shown, parsed, original, None))
        }
        _ => {}
    }
}
