//! Follows a path through all the trees of one type at once, and remembers the way.
//!
//! A state is the set of nodes that a path has reached. Its facts are settled when it is first reached, and a name
//! that was followed before costs one hash and no allocation.

use std::borrow::Cow;
use std::sync::Arc;

use super::memo::Memo;
use super::tree::{Claim, Node, PathTree, ROOT, keep_winners};
use crate::value::Value;

/// Longer names are data, and seldom come again.
const MAX_REMEMBERED_NAME: usize = 128;

/// A tree of the automaton, and a node of that tree.
pub(super) type NodeId = (usize, usize);

pub(super) struct State {
    /// Sorted. Empty once no rule can match at or below the path.
    pub nodes: Vec<NodeId>,
    /// The winning claims in order of precedence, each as a node and a place among its claims.
    claims: Vec<(NodeId, usize)>,
}

/// Borrowed, so that threads share no counter, unless the automaton has no room left to keep it.
pub(super) type StateRef<'a> = Cow<'a, Arc<State>>;

/// The tree that a document joins if it has all the paths of a shape.
pub(super) struct Shape {
    pub paths: Arc<[String]>,
    pub tree: usize,
}

struct Step {
    /// The address of a state that the automaton keeps.
    from: usize,
    name: Box<str>,
    to: Arc<State>,
}

#[derive(Default)]
pub(super) struct Automaton {
    trees: Vec<Arc<PathTree>>,
    pub shapes: Vec<Shape>,
    states: Memo<Arc<State>>,
    steps: Memo<Step>,
}

impl Automaton {
    /// Returns the number by which the automaton knows the tree.
    pub fn add(&mut self, tree: &Arc<PathTree>) -> usize {
        self.trees.push(Arc::clone(tree));
        self.trees.len() - 1
    }

    /// The state at the roots of these trees.
    pub fn start(&self, trees: impl IntoIterator<Item = usize>) -> Arc<State> {
        self.state(self.roots(trees).collect()).into_owned()
    }

    pub fn field<'a>(&'a self, from: &StateRef<'a>, name: &str) -> StateRef<'a> {
        if from.nodes.is_empty() {
            return from.clone();
        }
        if matches!(from, Cow::Borrowed(_)) && name.len() <= MAX_REMEMBERED_NAME {
            let address = Arc::as_ptr(from).addr();
            let is_this = |step: &Step| step.from == address && *step.name == *name;
            let new = || Step { from: address, name: name.into(), to: self.follow(from, name).into_owned() };
            if let Some(step) = self.steps.get_or_add((address, name), is_this, new) {
                return Cow::Borrowed(&step.to);
            }
        }
        self.follow(from, name)
    }

    /// Enters a document, where the trees start of those `shapes` that every one of its `sides` has.
    pub fn document<'a>(&'a self, from: &StateRef<'a>, shapes: &[Shape], sides: &[&Value]) -> StateRef<'a> {
        let has_path = |path: &String| sides.iter().all(|side| !side.at(path).is_missing());
        let trees = shapes.iter().filter(|shape| shape.paths.iter().all(has_path)).map(|shape| shape.tree);
        let mut nodes: Vec<_> = self.roots(trees).collect();
        if nodes.is_empty() {
            return from.clone();
        }
        nodes.extend(&from.nodes);
        self.state(nodes)
    }

    /// The claims that hold in a state, in order of precedence.
    pub fn claims<'a>(&'a self, state: &State) -> impl Iterator<Item = &'a Claim> {
        state.claims.iter().map(|&(node, at)| &self.node(node).claims[at])
    }

    pub fn node(&self, (tree, node): NodeId) -> &Node {
        &self.trees[tree].nodes[node]
    }

    fn roots(&self, trees: impl IntoIterator<Item = usize>) -> impl Iterator<Item = NodeId> {
        trees.into_iter().flat_map(|tree| self.trees[tree].arrive(ROOT).map(move |node| (tree, node)))
    }

    fn follow(&self, from: &State, name: &str) -> StateRef<'_> {
        let mut nodes = Vec::new();
        for &(tree, node) in &from.nodes {
            self.trees[tree].step(node, name, |next| nodes.push((tree, next)));
        }
        self.state(nodes)
    }

    fn state(&self, mut nodes: Vec<NodeId>) -> StateRef<'_> {
        nodes.sort_unstable();
        nodes.dedup();
        let settle = || Arc::new(State { nodes: nodes.clone(), claims: self.winners(&nodes) });
        let kept = self.states.get_or_add(&nodes, |state| state.nodes == nodes, settle);
        kept.map_or_else(|| Cow::Owned(settle()), Cow::Borrowed)
    }

    fn winners(&self, nodes: &[NodeId]) -> Vec<(NodeId, usize)> {
        let claims_at = |&node| self.node(node).claims.iter().enumerate().map(move |(at, claim)| ((node, at), claim));
        let mut claims: Vec<_> = nodes.iter().flat_map(claims_at).collect();
        keep_winners(&mut claims, |(_, claim)| (claim.rank, &claim.fact));
        claims.into_iter().map(|(place, _)| place).collect()
    }
}
