//! All that is known of one resource type. Every plan of a run shares it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;

use super::automaton::{Automaton, NodeId, Shape, State, StateRef};
use super::citation::Citation;
use super::cursor::Cursor;
use super::fact::Contents;
use super::schema::{Description, Node};
use super::set::Trees;
use crate::value::{Value, document};

pub(crate) struct TypeRules {
    /// `None` also where only sets are known.
    pub schema: Option<Node>,
    description: Option<Description>,
    /// Whether a `mask` rule names this type, so that it may hold secrets though it has no mark.
    pub adds_marks: bool,
    /// Whether a `show` rule names this type.
    pub shows_paths: bool,
    /// Whether a `loses_data` rule names this type.
    pub knows_losses: bool,
    is_in_table: bool,
    automaton: Automaton,
    root: Arc<State>,
    masks: Arc<State>,
    /// The root with the user's own rules alone.
    own_root: Arc<State>,
    /// How many of the automaton's shapes, from the first, are of the user's own rules.
    own_shapes: usize,
    own_sources: Vec<String>,
}

impl TypeRules {
    pub(super) fn new(
        own: &[&Trees],
        built_in: &[&Trees],
        description: Option<Description>,
        is_in_table: bool,
    ) -> Self {
        let mut automaton = Automaton::default();
        let (mut tops, mut masks) = (Vec::new(), Vec::new());
        for trees in own.iter().chain(built_in) {
            tops.push(trees.top.as_ref().map(|tree| automaton.add(tree)));
            masks.extend(trees.masks.as_ref().map(|tree| automaton.add(tree)));
            for (paths, tree) in &trees.shaped {
                let tree = automaton.add(tree);
                automaton.shapes.push(Shape { paths: Arc::clone(paths), tree });
            }
        }
        let own_sources: BTreeSet<_> = own.iter().flat_map(|trees| &trees.own_sources).collect();
        Self {
            schema: description.as_ref().filter(|it| !it.is_partial).map(|it| it.root.clone()),
            description,
            adds_marks: own.iter().chain(built_in).any(|trees| trees.adds_marks),
            shows_paths: own.iter().chain(built_in).any(|trees| trees.shows_paths),
            knows_losses: own.iter().chain(built_in).any(|trees| trees.knows_losses),
            is_in_table,
            root: automaton.start(tops.iter().flatten().copied()),
            masks: automaton.start(masks),
            own_root: automaton.start(tops.iter().take(own.len()).flatten().copied()),
            own_shapes: own.iter().map(|trees| trees.shaped.len()).sum(),
            own_sources: own_sources.into_iter().cloned().collect(),
            automaton,
        }
    }

    pub fn root(&self) -> Cursor<'_> {
        Cursor::new(&self.automaton, &self.root, self.description.as_ref())
    }

    /// What is lost if this resource is destroyed.
    pub fn contents(&self, resource: &Value) -> Contents {
        self.root().contents(resource, self.is_in_table)
    }

    /// The root, with only the rules that bear on what is masked. `None` if there are none.
    pub fn masks(&self) -> Option<Cursor<'_>> {
        (!self.masks.nodes.is_empty()).then(|| Cursor::new(&self.automaton, &self.masks, self.description.as_ref()))
    }

    /// The files and flags whose rules name this type, sorted.
    pub fn own_sources(&self) -> &[String] {
        &self.own_sources
    }

    /// The own rules that have a path in this resource or in a document in it, in the order they were given.
    pub fn own_rules_matching(&self, value: &Value) -> Vec<Arc<Citation>> {
        let mut reached = HashSet::default();
        self.reach_own_nodes(value, &Cow::Borrowed(&self.own_root), 0, &mut reached);
        let rules = reached.into_iter().flat_map(|node| &self.automaton.node(node).own_rules);
        let in_order: BTreeMap<_, _> = rules.map(|(position, citation)| (position, citation)).collect();
        in_order.into_values().cloned().collect()
    }

    fn reach_own_nodes<'r>(&'r self, value: &Value, state: &StateRef<'r>, nesting: usize, found: &mut HashSet<NodeId>) {
        let shapes = &self.automaton.shapes[..self.own_shapes];
        if state.nodes.is_empty() && shapes.is_empty() {
            return;
        }
        found.extend(&state.nodes);
        value.elements().iter().for_each(|element| self.reach_own_nodes(element, state, nesting, found));
        for (name, field) in value.fields() {
            self.reach_own_nodes(field, &self.automaton.field(state, name), nesting, found);
        }
        if let Some(document) = value.as_str().filter(|_| nesting < document::MAX_NESTING).and_then(document::any) {
            let state = self.automaton.document(state, shapes, &[&document]);
            self.reach_own_nodes(&document, &state, nesting + 1, found);
        }
    }
}
