//! An object that is created, read or destroyed, which has no other side to be compared with.
//!
//! What tells a reviewer nothing is set aside: unknown values that the configuration does not set, and repeats.

use super::repeat::{Source, set_aside};
use super::walk::Setting;
use super::written::{Node, any_element, field};
use crate::rules::{Cursor, SchemaNode};
use crate::secrets::{Notation, Packed, Shown};
use crate::value::{self, ABSENT, Value};

impl Setting<'_> {
    /// Every field that is set.
    pub fn whole(self, object: &Value) -> Packed {
        let (notation, root) = (Notation::body(self.rules), self.rules.root());
        let expressions =
            self.expressions.filter(|_| object.holds_unknown).and_then(|raw| value::load(raw, None, None));
        let body = expressions.as_ref().map_or(Node::Dynamic, Node::Body);
        let set =
            object.fields().iter().filter(|(_, field)| !field.is_missing() && (!field.is_list() || !field.is_empty()));
        let show = |(name, value): &value::Field| {
            let mut shown = self.secrets.show(value, &ABSENT, notation.field(name).beside(name, object));
            let rules = root.field(name);
            if let Some(source) = Source::of(&rules, [object; 2]) {
                set_aside(&mut shown, value, source.original().sides[0], rules.key());
            } else if value.holds_unknown {
                self.find_computed(&mut shown, &[field(body, name)], &rules);
            } else if value.children().any(Value::is_object) || value.is_object() {
                // What the provider reports at length is no setting that goes with the object.
                rules.computed_only().filter(|rule| !rule.is_guess).into_iter().for_each(|_| shown.set_aside());
            }
            (self.secrets.mask_name(name, true), shown)
        };
        Packed::new(&set.map(show).collect::<Vec<_>>())
    }

    /// `written` is all that the value could have come from.
    fn find_computed(self, shown: &mut Shown, written: &[Node], rules: &Cursor) {
        match shown {
            Shown::Unknown if written.iter().all(|node| self.is_left_to_provider(*node, rules)) => shown.set_aside(),
            Shown::List { elements, .. } => {
                let mut written: Vec<_> = written.iter().flat_map(|node| any_element(*node, elements.len())).collect();
                written.dedup_by(|a, b| matches!((a, b), (Node::Dynamic, Node::Dynamic)));
                elements.iter_mut().for_each(|element| self.find_computed(element, &written, &rules.element()));
            }
            Shown::Object { fields, .. } => {
                for (name, value) in fields {
                    let written: Vec<_> = written.iter().map(|node| field(*node, name)).collect();
                    self.find_computed(value, &written, &rules.field(name));
                }
            }
            _ => {}
        }
    }

    fn is_left_to_provider(self, written: Node, rules: &Cursor) -> bool {
        let is_computed_only = || rules.computed_only().is_some_and(|rule| !rule.is_guess);
        match written {
            // A dynamic block whose `for_each` is unknown looks just like this.
            Node::Unset { is_block_place: true } if rules.schema.is_some_and(SchemaNode::may_be_blocks) => {
                !self.has_unknown_inputs || is_computed_only()
            }
            Node::Unset { .. } => true,
            Node::Dynamic | Node::InExpression(_) => is_computed_only(),
            Node::Expression(_) | Node::Constant(_) | Node::Body(_) | Node::Blocks(_) => false,
        }
    }
}
