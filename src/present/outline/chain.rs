//! A chain of wrappers in which nothing else changes is one name.
//!
//! ```text
//! ~ spec {
//!     ~ template {                   ->   ~ spec.template.replicas = 1 -> 2
//!         ~ replicas = 1 -> 2
//! ```

use super::short::assignments;
use crate::hcl::{is_identifier, key, quote};
use crate::present::report::{Change, Edit, Element, Elements, Item, Label};

/// A change under the name that it is printed with.
pub(super) struct NamedChange<'c> {
    pub name: String,
    pub change: &'c Change,
}

impl<'c> NamedChange<'c> {
    pub fn new(name: &str, change: &'c Change) -> Self {
        Self { name: key(name), change }
    }

    pub fn collapsed(mut self) -> Self {
        // What is said of a wrapper needs its line.
        while self.change.is_plain() {
            match &self.change.edit {
                Edit::Fields { fields, context, .. } if context.is_empty() => {
                    let [(name, only)] = fields.as_slice() else { break };
                    self = Self { name: join(&self.name, name), change: only };
                }
                Edit::Elements(elements) => {
                    let Some((Element { label, needs_label, .. }, change)) = only_edit(elements) else { break };
                    match label {
                        Label::Index(index) if *needs_label || !elements.are_blocks => {
                            self.name += &format!("[{index}]")
                        }
                        Label::Index(_) => {}
                        Label::Holding(_, name) if !needs_label => self.name += &format!("[{}]", assignments(name)),
                        _ => break,
                    }
                    self.change = change;
                }
                _ => break,
            }
        }
        self
    }
}

pub(super) fn join(path: &str, name: &str) -> String {
    if is_identifier(name) { format!("{path}.{name}") } else { format!("{path}[{}]", quote(name)) }
}

/// The one element that changes, if it is an object that is edited where it stands.
pub(super) fn only_edit(elements: &Elements) -> Option<(&Element, &Change)> {
    let mut shown = elements.items.iter().filter(|item| !matches!(item, Item::Hidden { moved: 0, .. }));
    let (Some(Item::Changed(element)), None) = (shown.next(), shown.next()) else { return None };
    let change = element.change.as_ref().filter(|change| matches!(change.edit, Edit::Fields { .. }))?;
    if element.position.is_none() { Some((element, change)) } else { None }
}
