//! The diff of two strings that both hold JSON or YAML.

use super::difference::{Difference, Nature};
use super::place::{Folding, Place};
use super::walk::{AsData, Walk};
use crate::policy::{self, TextRuling};
use crate::rules::Document;
use crate::value::Sides;
use crate::value::document::{self, Documents};

impl<'v> Walk<'v> {
    pub(super) fn documents(&mut self, place: &'v Place<'v>, before: &'v str, after: &'v str) -> AsData<'v> {
        if !document::may_open(place.nesting, place.depth) || is_text(place) {
            return AsData::NotCompared;
        }
        let Some(Documents { syntax, values, texts }) = document::pair(before, after) else {
            return AsData::NotCompared;
        };
        let Sides { before: mut old, after: mut new } = values;
        let secrets = self.setting.secrets;
        if !secrets.survive_splitting(before, &old) || !secrets.survive_splitting(after, &new) {
            return AsData::NotCompared;
        }
        let inner = place.document(&old, &new);
        if inner.folding == Folding::On && policy::is_known_parsed(&self.situation(&inner)) {
            document::forget_spellings(&mut old);
            document::forget_spellings(&mut new);
        }

        let values = &self.setting.arena.values;
        let inner = self.keep(place.document(values.alloc(old), values.alloc(new)));
        let is_same_data = inner.before.is_identical(inner.after);
        let layout = texts.layout(is_same_data);
        let TextRuling::AsData(excuse) = policy::layout(&self.situation(inner), syntax, layout) else {
            return AsData::NotCompared;
        };
        if excuse.is_some() && inner.folding == Folding::Off {
            return AsData::NotCompared;
        }
        let difference = if is_same_data { None } else { self.compare(inner) };
        if let Some(excuse) = excuse {
            self.excuse(place, excuse);
        }
        match difference {
            Some(inner) => AsData::Differ(Difference::new(place, Nature::Document(syntax, Box::new(inner)))),
            None => AsData::Excused,
        }
    }
}

pub(super) fn is_text(place: &Place) -> bool {
    matches!(place.rules.treatment(), Some((Document::Text, _)))
}
