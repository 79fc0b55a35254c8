//! An object that is created, read or destroyed, which has no other side to be compared with.
//!
//! What tells a reviewer nothing is set aside: unknown values that the configuration does not set, and repeats.

use indexmap::IndexSet;

use super::repeat::{Source, set_aside};
use super::walk::Setting;
use super::written::{Node, any_element, field, references_in};
use crate::rules::{Cursor, SchemaNode};
use crate::secrets::{Notation, Packed, Shown};
use crate::value::{self, ABSENT, Value, hash_of};

/// Names given for what one unknown value waits on.
const MAX_AWAITED: usize = 3;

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
                self.describe_unknowns(&mut shown, &[field(body, name)], Some(&rules));
            } else if value.children().any(Value::is_object) || value.is_object() {
                // What the provider reports at length is no setting that goes with the object.
                rules.computed_only().filter(|rule| !rule.is_guess).into_iter().for_each(|_| shown.set_aside());
            }
            (self.secrets.mask_name(name, true), shown)
        };
        Packed::new(&set.map(show).collect::<Vec<_>>())
    }

    /// Says what each unknown value waits on. With `rules`, it also sets aside those that are left to the provider.
    /// `written` is all that the value could have come from.
    pub(super) fn describe_unknowns(self, shown: &mut Shown, written: &[Node], rules: Option<&Cursor>) {
        match shown {
            Shown::Unknown
                if rules.is_some_and(|rules| written.iter().all(|node| self.is_left_to_provider(*node, rules))) =>
            {
                shown.set_aside()
            }
            Shown::Unknown => *shown = self.awaited(written).unwrap_or(Shown::Unknown),
            Shown::List { elements, .. } => {
                let mut written: Vec<_> = written.iter().flat_map(|node| any_element(*node, elements.len())).collect();
                written.dedup_by(|a, b| matches!((a, b), (Node::Dynamic, Node::Dynamic)));
                let rules = rules.map(Cursor::element);
                for element in elements {
                    self.describe_unknowns(element, &written, rules.as_ref());
                }
            }
            Shown::Object { fields, .. } => {
                for (name, value) in fields {
                    let written: Vec<_> = written.iter().map(|node| field(*node, name)).collect();
                    self.describe_unknowns(value, &written, rules.map(|rules| rules.field(name)).as_ref());
                }
            }
            _ => {}
        }
    }

    /// `None` if no expression can have set the value.
    fn awaited(self, written: &[Node]) -> Option<Shown> {
        let (entry, index, inputs) = self.referrer?;
        let mut references = IndexSet::new();
        let mut is_exact = true;
        for node in written {
            match node {
                Node::Expression(expression) => _ = references.insert(references_in(expression)),
                Node::InExpression(expression) => {
                    references.insert(references_in(expression));
                    is_exact = false;
                }
                Node::Dynamic => return Some(self.unnamed(hash_of(entry.address.without_keys()))),
                _ => {}
            }
        }
        let all: Vec<_> = references.iter().flatten().cloned().collect();
        let (names, origin) = inputs.awaited(index, entry, &all);
        // Of several expressions, or of one that gives several values, the plan does not say which feeds this value.
        let is_certain = references.len() == 1 && (is_exact || names.len() == 1);
        if references.is_empty() {
            None
        } else if is_certain {
            let more = if names.len() > MAX_AWAITED { ", ..." } else { "" };
            let names = names[..names.len().min(MAX_AWAITED)].join(", ") + more;
            Some(Shown::Awaited { names: self.secrets.mask(&names), origin })
        } else {
            Some(self.unnamed(hash_of((origin, entry.address.without_keys()))))
        }
    }

    fn unnamed(self, origin: u64) -> Shown {
        Shown::Awaited { names: self.secrets.mask(""), origin }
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
