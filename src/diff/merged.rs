//! A list of YAML documents of which only the merged result counts, as with Helm's values files.
//!
//! `["a: 1\nb: 2\n"] -> ["a: 1\n", "b: 3\n"]` is one change, to `b`. If a document is sensitive, the paths that change
//! are named as far as their keys are plain words, and no value is shown.

use std::slice;

use super::place::{Folding, Place, Step};
use super::tree::{Change, Edit};
use super::walk::Walk;
use crate::policy;
use crate::secrets::may_name_key;
use crate::value::document::{self, Syntax};
use crate::value::{self, Kind, Value};

impl Walk<'_> {
    /// `None` if the lists must be compared as they are, and `Some(None)` if they merge to the same.
    pub(super) fn merged(&mut self, place: &Place) -> Option<Option<Change>> {
        let excuse = policy::merged(&self.difference(place)).filter(|_| place.folding == Folding::On)?;
        let Place { before, after, .. } = *place;
        let is_secret = after.holds_sensitive;
        // Concealing must cost neither an edit that Terraform shows, nor a mark that is lost.
        let keeps_open_ones = before.sensitive == after.sensitive && open_texts(before).eq(open_texts(after));
        if !(before.is_list() && after.is_list())
            || before.holds_sensitive != is_secret
            || (is_secret && !keeps_open_ones)
        {
            return None;
        }
        let (mut old, mut new) = (self.merge(before.elements(), is_secret)?, self.merge(after.elements(), is_secret)?);
        if is_secret {
            conceal(&mut old, &mut new, &[]);
        }
        if old.sensitive {
            return None;
        }
        let change = self.compare_merged(place, &old, &new);
        self.fold(place, excuse);
        Some(change)
    }

    /// The paths that change in one sensitive document of a list that could not be merged.
    pub(super) fn secret_paths(&mut self, place: &Place) -> Option<Change> {
        let is_secret = place.before.sensitive && place.after.sensitive && place.folding == Folding::On;
        let list = place.parent.filter(|_| is_secret && matches!(place.step, Step::Element(..)))?;
        policy::merged(&self.difference(list))?;
        let [old, new] = [place.before, place.after].map(|side| self.merge(slice::from_ref(side), true));
        let (mut old, mut new) = old.zip(new)?;
        conceal(&mut old, &mut new, &[]);
        // With no fold for its layout, the document must show a change, so nothing in it is folded either.
        let place = Place { folding: Folding::Off, ..place.clone() };
        (!old.sensitive).then(|| self.compare_merged(&place, &old, &new))?
    }

    fn compare_merged(&mut self, place: &Place, old: &Value, new: &Value) -> Option<Change> {
        let change = (!old.is_identical(new)).then(|| self.compare(&place.document(old, new)))??;
        Some(Edit::Document { syntax: Syntax::Yaml, change: Box::new(change) }.into())
    }

    fn merge(&self, documents: &[Value], is_secret: bool) -> Option<Value<'static>> {
        let mut merged = Value::object(Vec::new())?;
        for element in documents {
            let text = element.as_str()?;
            if text.trim().is_empty() {
                continue;
            }
            let mut parsed = document::mapping(text)?;
            if !is_secret && !self.setting.secrets.survive_splitting(text, &parsed) {
                return None;
            }
            document::forget_spellings(&mut parsed);
            merged = overlay(&merged, &parsed);
        }
        Some(merged)
    }
}

fn open_texts<'l>(list: &'l Value) -> impl Iterator<Item = Option<&'l str>> {
    list.elements().iter().filter(|element| !list.sensitive && !element.sensitive).map(Value::as_str)
}

/// Maps merge by key, and anything else takes the place of what was there.
fn overlay(under: &Value, over: &Value) -> Value<'static> {
    if !(under.is_object() && over.is_object()) {
        return if matches!(over.kind, Kind::Absent) { under } else { over }.clone().into_owned();
    }
    let fields = value::union(under, over).map(|(name, under, over)| (name.to_owned().into(), overlay(under, over)));
    Value::new(Kind::Object(fields.collect()))
}

/// Marks all but the objects that lead to a difference by keys that may be named. `ancestors` lead to these two.
fn conceal(old: &mut Value<'static>, new: &mut Value<'static>, ancestors: &[&str]) {
    let may_open = value::union(old, new).all(|(name, old, new)| old.equals(new) || may_name_key(name, ancestors));
    let (true, Kind::Object(old_fields), Kind::Object(new_fields)) = (may_open, &mut old.kind, &mut new.kind) else {
        old.mark_sensitive();
        new.mark_sensitive();
        return;
    };
    let mut is_compared = vec![false; new_fields.len()];
    for (name, field) in old_fields {
        match new_fields.binary_search_by(|(other, _)| other.cmp(name)) {
            Ok(at) if !field.equals(&new_fields[at].1) => {
                conceal(field, &mut new_fields[at].1, &[ancestors, &[name]].concat());
                is_compared[at] = true;
            }
            _ => field.mark_sensitive(),
        }
    }
    for ((_, field), is_compared) in new_fields.iter_mut().zip(is_compared) {
        if !is_compared {
            field.mark_sensitive();
        }
    }
    old.refresh();
    new.refresh();
}
