//! The only way from a [`Value`] to a [`Shown`].

use super::masked::{MASK, Masked, Masker};
use super::notation::Notation;
use super::shown::Shown;
use crate::value::{ABSENT, Field, Fingerprint, Kind, Value, document};

impl Masker<'_> {
    /// `other_side` is the value on the other side of the change, whose marks count too.
    pub fn show(&self, value: &Value, other_side: &Value, notation: Notation) -> Shown {
        // For a value that is hidden whole: as a copy of a secret, or else as a credential.
        let hidden = || match value.scalar_text() {
            Some(text) if !self.index.spans(&text).is_empty() => Shown::Copy(Fingerprint::of_value(value)),
            _ => Shown::Sensitive(Fingerprint::of_value(value)),
        };
        let differs_in_shape = value.is_list() != other_side.is_list() || value.is_object() != other_side.is_object();
        let is_marked_there = other_side.sensitive || (other_side.holds_sensitive && differs_in_shape);
        // An unknown value that takes the place of another gives nothing away, and says more than a mask.
        let turns_unknown = value.is_unknown() && !other_side.is_missing();
        if !turns_unknown && (value.sensitive || (!value.is_missing() && is_marked_there)) {
            return Shown::Sensitive(Fingerprint::of_value(value));
        }
        let unless_secret =
            |text: Masked, shown: fn(Masked) -> Shown| if text.hides_something() { hidden() } else { shown(text) };
        match &value.kind {
            Kind::Absent | Kind::Null => Shown::Null,
            Kind::Unknown => Shown::Unknown,
            Kind::Bool(flag) => Shown::Bool(*flag),
            Kind::Number(number) => {
                unless_secret(self.mask_value(&number.to_string(), notation.suspicion), Shown::Number)
            }
            Kind::Bare(text) => unless_secret(self.mask_value(text, notation.suspicion), Shown::Bare),
            Kind::String(text) => self.show_text(text, notation).unwrap_or_else(hidden),
            Kind::List(elements) => {
                let are_blocks = notation.lists_blocks(value.is_blocks());
                let show = |(at, element)| {
                    self.show(element, other_side.element(at), notation.element(are_blocks).at(elements, Some(at)))
                };
                Shown::List { elements: elements.iter().enumerate().map(show).collect(), are_blocks }
            }
            Kind::Object(fields) => {
                let is_block = notation.is_block();
                let show = |(name, field): &Field| {
                    let notation = notation.field(name).beside(name, value).beside(name, other_side);
                    (self.mask_name(name, is_block), self.show(field, other_side.field(name), notation))
                };
                Shown::Object { fields: fields.iter().map(show).collect(), shape: notation.shape() }
            }
        }
    }

    /// `None` if none of it may be shown.
    fn show_text(&self, text: &str, notation: Notation) -> Option<Shown> {
        let masked = self.mask_value(text, notation.suspicion);
        if masked.hides_something() && &*masked == MASK {
            return None;
        }
        let json = if document::may_open(notation.nesting, notation.depth) { document::json(text) } else { None };
        Some(match json.filter(|json| !json.is_empty() && self.index.survive_splitting(text, json)) {
            Some(json) => Shown::Json { text: masked, value: Box::new(self.show(&json, &ABSENT, notation.document())) },
            None => Shown::Text(masked),
        })
    }
}
