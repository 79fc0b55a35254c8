//! An object that is created, read or destroyed, which has no other side to be compared with.
//!
//! What tells a reviewer nothing is set aside: unknown values that the configuration does not set, and repeats.

use super::mask::{Packed, Shown};
use super::presenter::Presenter;
use crate::config::{Body, Origins, Written};
use crate::diff::{counterpart, original_of};
use crate::policy;
use crate::rules::{CONVENTIONS, Cursor, SchemaNode};
use crate::value::{ABSENT, Value, document};

/// Names given for what one unknown value waits on.
const MAX_AWAITED: usize = 3;

impl<'v> Presenter<'v> {
    /// Every field that is set, of those that are wanted. `is_new` if the configuration describes this object.
    pub(super) fn whole(
        &self,
        object: &'v Value<'v>,
        is_new: bool,
        is_wanted: impl Fn(&str, &Value) -> bool,
    ) -> Packed {
        let (root, mut fields) = (self.setting.rules.root(), Vec::new());
        for (name, value) in object.fields() {
            if value.is_missing() || (value.is_list() && value.is_empty()) || !is_wanted(name, value) {
                continue;
            }
            let mut shown = self.masker.show(value, &ABSENT, self.root.field(name).beside(name, object));
            let rules = root.field(name);
            if let Some(original) = original_of(&rules, &ABSENT, object, &self.setting.arena.values) {
                set_aside(&mut shown, value, original.sides.after, rules.key());
            } else if value.holds_unknown {
                let origins = self.setting.body.map_or_else(Origins::unseen, Body::root);
                self.describe_unknowns(&mut shown, &origins.field(name), Some(&rules));
            } else if (value.is_object() || value.children().any(Value::is_object)) && is_computed_only(&rules) {
                // What the provider reports at length is no setting that goes with the object.
                shown.set_aside();
            }
            if is_new && let Some(body) = self.setting.body {
                set_unset_zeros_aside(&mut shown, name, value, &body.root().field(name));
            }
            fields.push((self.masker.mask_name(name, true), shown));
        }
        Packed::new(&fields)
    }

    /// Says what each unknown value waits on. With `rules`, it also sets aside those that are left to the provider.
    pub(super) fn describe_unknowns(&self, shown: &mut Shown, origins: &Origins, rules: Option<&Cursor>) {
        match shown {
            Shown::Unknown if rules.is_some_and(|rules| self.is_left_to_provider(origins, rules)) => shown.set_aside(),
            Shown::Unknown => {
                let Some(awaited) = self.owner.and_then(|(config, entry)| config.awaited(entry, origins)) else {
                    return;
                };
                let more = if awaited.names.len() > MAX_AWAITED { ", ..." } else { "" };
                let names = awaited.names[..awaited.names.len().min(MAX_AWAITED)].join(", ") + more;
                *shown = Shown::Awaited { names: self.masker.mask(&names), origin: awaited.origin };
            }
            Shown::List { elements, .. } => {
                let (origins, rules) = (origins.any_element(elements.len()), rules.map(Cursor::element));
                for element in elements {
                    self.describe_unknowns(element, &origins, rules.as_ref());
                }
            }
            Shown::Object { fields, .. } => {
                for (name, value) in fields {
                    self.describe_unknowns(value, &origins.field(name), rules.map(|rules| rules.field(name)).as_ref());
                }
            }
            _ => {}
        }
    }

    fn is_left_to_provider(&self, origins: &Origins, rules: &Cursor) -> bool {
        // A dynamic block whose `for_each` is unknown looks just like a block that is not written.
        let may_be_unknown_blocks =
            self.setting.has_unknown_inputs && rules.schema.is_some_and(SchemaNode::may_be_blocks);
        origins.are_left_to_provider(is_computed_only(rules), may_be_unknown_blocks)
    }
}

/// A `false`, `0` or `""` that the provider fills in. A switch stays, or its block would seem to be in force.
fn set_unset_zeros_aside(shown: &mut Shown, name: &str, value: &Value, origins: &Origins) {
    match shown {
        Shown::Aside(_) | Shown::Null => {}
        _ if value.is_zero() && !value.is_object() => {
            let is_unset = matches!(origins.written(value), Written::Unset | Written::UnsetOrDynamic);
            if is_unset && !CONVENTIONS.switches.iter().any(|switch| switch == name) {
                shown.set_aside();
            }
        }
        Shown::List { elements, are_blocks: true } => {
            let origins = origins.any_element(elements.len());
            for (shown, block) in elements.iter_mut().zip(value.elements()) {
                let Shown::Object { fields, .. } = shown else { continue };
                for ((_, shown), (name, field)) in fields.iter_mut().zip(block.fields()) {
                    set_unset_zeros_aside(shown, name, field, &origins.field(name));
                }
            }
        }
        _ => {}
    }
}

fn is_computed_only(rules: &Cursor) -> bool {
    rules.computed_only().is_some_and(|rule| !rule.is_guess)
}

/// Sets aside all of a new or old `value` that `original` has too, and what is null or unknown in it.
pub(super) fn set_aside(shown: &mut Shown, value: &Value, original: &Value, key: Option<&[String]>) {
    if policy::adds_nothing(value, original, true) {
        return shown.set_aside();
    }
    match shown {
        Shown::Object { fields, .. } => {
            for ((_, shown), (name, field)) in fields.iter_mut().zip(value.fields()) {
                // What is left of an object still needs its name.
                if name != "name" {
                    set_aside(shown, field, counterpart(original, name, field, key), None);
                }
            }
        }
        Shown::List { elements, .. } => {
            for (at, (shown, element)) in elements.iter_mut().zip(value.elements()).enumerate() {
                set_aside(shown, element, original.element(at), None);
            }
        }
        Shown::Json { value: shown, .. } => {
            if let Some(parsed) = value.as_str().and_then(document::json) {
                set_aside(shown, &parsed, original, None);
            }
        }
        _ => {}
    }
}
