//! The paths of many rules merged into one tree, so that following a name costs the same however many there are.
//!
//! `task`, `task.depends_on` and `**.tags` become:
//!
//! ```text
//! root ─ task ─ depends_on
//!      └ ** ─ tags
//! ```

use std::cmp::Reverse;
use std::sync::Arc;

use super::citation::{Citation, Layer};
use super::fact::Fact;
use super::name_index::NameIndex;
use super::pattern::Segment;
use super::rule::Rule;

pub(super) const ROOT: usize = 0;

/// Which pack a rule is in, and where. Of two rules that otherwise tie, the later wins.
pub(super) type Position = (usize, usize);

pub(super) struct Filed<'r> {
    pub rule: &'r Rule,
    pub position: Position,
    /// Of the patterns by which it names a resource.
    pub looseness: usize,
}

/// The lowest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub is_fallback: bool,
    layer: Layer,
    /// It has no `address`.
    is_everywhere: bool,
    /// Counts the wildcards in the address, the type and the path.
    looseness: usize,
    position: Reverse<Position>,
}

/// A fact, with who states it and how strongly.
pub(super) struct Claim {
    pub fact: Arc<Fact>,
    pub citation: Arc<Citation>,
    pub rank: Rank,
}

pub(super) struct PathTree {
    pub nodes: Vec<Node>,
}

#[derive(Default)]
pub(super) struct Node {
    by_name: Option<Box<NameIndex<usize>>>,
    by_any_names: Option<usize>,
    /// `**` leads here, so any further name stays here.
    takes_any_name: bool,
    /// The winning claims of the rules whose path ends here.
    pub claims: Vec<Claim>,
    /// Every own rule whose path ends here, even one that loses.
    pub own_rules: Vec<(Position, Arc<Citation>)>,
}

impl PathTree {
    /// `None` if there are no rules.
    pub fn new<'r>(rules: impl IntoIterator<Item = &'r Filed<'r>>) -> Option<Arc<Self>> {
        let mut rules = rules.into_iter().peekable();
        rules.peek()?;
        let mut tree = Self { nodes: vec![Node::default()] };
        rules.for_each(|filed| tree.add(filed));
        tree.nodes.iter_mut().for_each(|node| keep_winners(&mut node.claims, |claim| (claim.rank, &claim.fact)));
        Some(Arc::new(tree))
    }

    fn add(&mut self, &Filed { rule, position, looseness }: &Filed) {
        let Rule { selector, facts, is_fallback, citation, .. } = rule;
        for path in &selector.paths {
            let rank = Rank {
                is_fallback: *is_fallback,
                layer: citation.layer,
                is_everywhere: selector.addresses.is_empty(),
                looseness: looseness + path.looseness(),
                position: Reverse(position),
            };
            let claim = |fact| Claim { fact, citation: Arc::clone(citation), rank };
            let in_shape = || selector.shape.as_ref().map(|_| claim(Arc::new(Fact::InShape)));
            let mut at = ROOT;
            self.nodes[at].claims.extend(in_shape());
            for segment in &path.segments {
                at = self.child(at, segment);
                self.nodes[at].claims.extend(in_shape());
            }
            self.nodes[at].claims.extend(facts.iter().cloned().map(claim));
            if citation.is_own() {
                self.nodes[at].own_rules.push((position, Arc::clone(citation)));
            }
        }
    }

    fn child(&mut self, parent: usize, segment: &Segment) -> usize {
        let new = self.nodes.len();
        let parent = &mut self.nodes[parent];
        let child = match segment {
            Segment::Name(name) => *parent.by_name.get_or_insert_default().get_or_add(name, || new),
            Segment::AnyNames => *parent.by_any_names.get_or_insert(new),
        };
        if child == new {
            self.nodes.push(Node { takes_any_name: matches!(segment, Segment::AnyNames), ..Node::default() });
        }
        child
    }

    /// The node, and those that `**` leads to from it by matching no name.
    pub fn arrive(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].by_any_names)
    }

    /// Visits each node that `name` leads to from `node`.
    pub fn step(&self, node: usize, name: &str, mut visit: impl FnMut(usize)) {
        if self.nodes[node].takes_any_name {
            self.arrive(node).for_each(&mut visit);
        }
        if let Some(by_name) = &self.nodes[node].by_name {
            by_name.for_each_match(name, |child| self.arrive(*child).for_each(&mut visit));
        }
    }
}

/// Sorts claims by precedence, and drops each that an earlier one overrules.
pub(super) fn keep_winners<T>(claims: &mut Vec<T>, read: impl Fn(&T) -> (Rank, &Fact)) {
    claims.sort_by_key(|claim| read(claim).0);
    let mut answered = Vec::new();
    claims.retain(|claim| match read(claim).1.question() {
        Some(question) if answered.contains(&question) => false,
        question => {
            answered.extend(question);
            true
        }
    });
}
