//! A list of YAML documents of which only the merged result counts, as a rule's `merge` says.
//!
//! `["a: 1\nb: 2\n"] -> ["a: 1\n", "b: 3\n"]` is one change, to `b`. If a document is sensitive, the paths that change
//! are kept as far as their keys may be named, and every value is marked.

use std::collections::BTreeMap;
use std::slice;

use super::difference::{Difference, Nature};
use super::place::{Folding, Place, Step};
use super::secret::conceal;
use super::walk::{AsData, Walk};
use crate::policy;
use crate::value::document::{self, Syntax};
use crate::value::{Kind, Value};

impl<'v> Walk<'v> {
    pub(super) fn merged(&mut self, place: &'v Place<'v>) -> AsData<'v> {
        let Place { before, after, .. } = *place;
        if place.folding == Folding::Off || !before.is_list() || !after.is_list() {
            return AsData::NotCompared;
        }
        let Some(excuse) = policy::merged(&self.situation(place)) else { return AsData::NotCompared };
        // Concealing must cost neither an edit that Terraform shows, nor a mark that is lost.
        let is_secret = after.holds_sensitive;
        let keeps_open_texts = before.sensitive == after.sensitive && open_texts(before).eq(open_texts(after));
        if before.holds_sensitive != is_secret || (is_secret && !keeps_open_texts) {
            return AsData::NotCompared;
        }
        let Some((old, new)) = self.merge_both(before.elements(), after.elements(), is_secret) else {
            return AsData::NotCompared;
        };
        let difference = self.compare_merged(place, old, new);
        self.excuse(place, excuse);
        difference.map_or(AsData::Excused, AsData::Differ)
    }

    /// The keys that change in one sensitive document of a list that could not be merged.
    pub(super) fn keys_of_unmerged(&mut self, place: &'v Place<'v>) -> Option<Difference<'v>> {
        let (Step::Element(..), Some(list)) = (place.step, place.parent) else { return None };
        policy::merged(&self.situation(list))?;
        let (old, new) = self.merge_both(slice::from_ref(place.before), slice::from_ref(place.after), true)?;
        // With no excuse for its layout, the document must show a change, so nothing in it is excused either.
        self.compare_merged(self.keep(Place { folding: Folding::Off, ..place.clone() }), old, new)
    }

    fn compare_merged(&mut self, place: &'v Place<'v>, old: Value<'v>, new: Value<'v>) -> Option<Difference<'v>> {
        if old.is_identical(&new) {
            return None;
        }
        let values = &self.setting.arena.values;
        let inner = self.compare(self.keep(place.document(values.alloc(old), values.alloc(new))))?;
        let opens_secret = inner.place.after.holds_sensitive || inner.place.before.holds_sensitive;
        Some(Difference { opens_secret, ..Difference::new(place, Nature::Document(Syntax::Yaml, Box::new(inner))) })
    }

    /// `None` if a side cannot be merged, or is a secret of which not even a key may be named.
    fn merge_both(&self, before: &[Value], after: &[Value], is_secret: bool) -> Option<(Value<'v>, Value<'v>)> {
        let (mut old, mut new) = (self.merge(before, is_secret)?, self.merge(after, is_secret)?);
        if is_secret {
            conceal(&mut old, &mut new, &[]);
        }
        if old.sensitive { None } else { Some((old, new)) }
    }

    fn merge(&self, texts: &[Value], is_secret: bool) -> Option<Value<'static>> {
        let mut documents = Vec::new();
        for element in texts {
            let text = element.as_str()?;
            if text.trim().is_empty() {
                continue;
            }
            let mut parsed = document::mapping(text)?;
            if !is_secret && !self.setting.secrets.survive_splitting(text, &parsed) {
                return None;
            }
            document::forget_spellings(&mut parsed);
            documents.push(parsed);
        }
        Some(overlay(documents))
    }
}

fn open_texts<'l>(list: &'l Value) -> impl Iterator<Item = Option<&'l str>> {
    list.elements().iter().filter(|element| !list.sensitive && !element.sensitive).map(Value::as_str)
}

/// Maps merge by key, and anything else takes the place of all that came before. Linear in the size of the layers.
fn overlay(mut layers: Vec<Value<'static>>) -> Value<'static> {
    if let Some(last) = layers.pop_if(|last| !last.is_object()) {
        return last;
    }
    let first = layers.iter().rposition(|layer| !layer.is_object()).map_or(0, |at| at + 1);
    let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for layer in layers.drain(first..) {
        let Kind::Object(fields) = layer.kind else { continue };
        for (key, field) in fields {
            by_key.entry(key).or_default().push(field);
        }
    }
    Value::new(Kind::Object(by_key.into_iter().map(|(key, layers)| (key, overlay(layers))).collect()))
}
