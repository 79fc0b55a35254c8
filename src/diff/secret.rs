//! The diff of two secrets. A map or a document is opened as far as its keys may be named, and every value stays marked.

use super::difference::{Difference, Nature};
use super::documents::is_text;
use super::place::{Folding, Place};
use super::walk::{AsData, Walk};
use crate::policy::{self, TextRuling};
use crate::secrets::may_name_key;
use crate::value::{self, Kind, Sides, Value, document};

impl<'v> Walk<'v> {
    pub(super) fn secret(&mut self, place: &'v Place<'v>) -> AsData<'v> {
        // A mark inside a document was put there by `conceal`, which has already opened all that may be opened.
        if place.folding == Folding::Off || place.is_in_document() || place.before.sensitive != place.after.sensitive {
            return AsData::NotCompared;
        }
        if place.before.is_object()
            && let Some((before, after)) = self.opened(place.before.clone(), place.after.clone())
        {
            let fields = self.fields(self.keep(Place { before, after, folding: Folding::Off, ..place.clone() }));
            return AsData::Differ(Difference { opens_secret: true, ..Difference::new(place, Nature::Fields(fields)) });
        }
        match self.secret_document(place) {
            Some(AsData::Excused) => AsData::Excused,
            found => self.keys_of_unmerged(place).map(AsData::Differ).or(found).unwrap_or(AsData::NotCompared),
        }
    }

    fn secret_document(&mut self, place: &'v Place<'v>) -> Option<AsData<'v>> {
        if is_text(place) || !document::may_open(place.nesting, place.depth) {
            return None;
        }
        let (before, after) = (place.before.as_str()?, place.after.as_str()?);
        let document::Documents { syntax, values: Sides { before: old, after: new }, texts } =
            document::pair(before, after)?;
        let (inner, is_same_data) = (place.document(&old, &new), old.is_identical(&new));
        let layout = texts.layout(is_same_data);
        let TextRuling::AsData(excuse) = policy::layout(&self.situation(&inner), syntax, layout) else { return None };
        if is_same_data && inner.folding == Folding::On {
            self.excuse(place, excuse?);
            return Some(AsData::Excused);
        }
        let (old, new) = self.opened(old, new)?;
        let inner = self.compare(self.keep(Place { folding: Folding::Off, ..place.document(old, new) }))?;
        Some(AsData::Differ(Difference {
            opens_secret: true,
            ..Difference::new(place, Nature::Document(syntax, Box::new(inner)))
        }))
    }

    /// `None` unless both are objects that differ only under keys that may be named.
    fn opened(&self, mut old: Value<'v>, mut new: Value<'v>) -> Option<(&'v Value<'v>, &'v Value<'v>)> {
        if old.equals(&new) || new.holds_unknown {
            return None;
        }
        conceal(&mut old, &mut new, &[]);
        let values = &self.setting.arena.values;
        if old.sensitive { None } else { Some((values.alloc(old), values.alloc(new))) }
    }
}

/// Drops what is equal, and marks all but the objects that lead to a difference by keys that may be named. `ancestors`
/// lead to these two.
pub(super) fn conceal<'a>(old: &mut Value<'a>, new: &mut Value<'a>, ancestors: &[&str]) {
    let differing = value::union(old, new).filter(|(_, old, new)| !old.equals(new));
    let names: Vec<_> = differing.map(|(name, ..)| name.to_owned()).collect();
    if !old.is_object() || !new.is_object() || !names.iter().all(|name| may_name_key(name, ancestors)) {
        old.mark_sensitive();
        new.mark_sensitive();
        return;
    }
    let (mut old_fields, mut new_fields) = (Vec::new(), Vec::new());
    for name in names {
        let (mut before, mut after) = (old.field(&name).clone(), new.field(&name).clone());
        conceal(&mut before, &mut after, &[ancestors, &[&name]].concat());
        for (fields, field) in [(&mut old_fields, before), (&mut new_fields, after)] {
            if !matches!(field.kind, Kind::Absent) {
                fields.push((name.clone().into(), field));
            }
        }
    }
    (*old, *new) = (Value::new(Kind::Object(old_fields)), Value::new(Kind::Object(new_fields)));
}
