//! What the configuration says of one value: does it set it, and from what?
//!
//! `configuration` leaves dynamic blocks out, and lists the blocks of a set in another order than the values do.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::place::{Place, Step};
use crate::policy::Written;
use crate::value::{Value, hash_of};

/// Telling which written block became which element is quadratic. In a longer list any of them may have.
const MAX_WRITTEN_BLOCKS: usize = 256;

/// One resource's expressions.
pub(super) struct Expressions<'c> {
    body: Value<'c>,
    /// For each long list, by its place in memory, the index of one element of each shape.
    samples: RefCell<HashMap<usize, Vec<usize>>>,
}

#[derive(Clone, Copy)]
pub(super) enum Node<'c> {
    Body(&'c Value<'c>),
    Blocks(&'c Value<'c>),
    Constant(&'c Value<'c>),
    Expression(&'c Value<'c>),
    InExpression(&'c Value<'c>),
    /// `is_block_place` where a dynamic block of this name could stand.
    Unset {
        is_block_place: bool,
    },
    Dynamic,
}

/// Everything in the configuration that `place` could have come from.
pub(super) fn nodes_at<'c>(place: &Place, expressions: &'c Expressions<'c>) -> Vec<Node<'c>> {
    let mut nodes = vec![Node::Body(&expressions.body)];
    for place in place.lineage() {
        nodes = match (place.step, place.parent) {
            (Step::Field(name), _) => nodes.into_iter().map(|node| field(node, name)).collect(),
            (Step::Element(pairing, _), Some(list)) => {
                nodes.into_iter().flat_map(|node| element(node, list.after, pairing.index(), expressions)).collect()
            }
            _ => nodes,
        };
        if nodes.len() > MAX_WRITTEN_BLOCKS {
            nodes = vec![Node::Dynamic];
        }
    }
    nodes
}

/// Whether a field of this block is written as a constant, and is null in the plan all the same.
pub(super) fn has_write_only(block: &Place, expressions: &Expressions) -> bool {
    let is_left_out = |name: &str| block.after.field(name).is_null() && block.before.field(name).is_null();
    nodes_at(block, expressions).into_iter().any(|node| {
        let (Node::Body(written) | Node::Constant(written)) = node else { return false };
        let mut left_out = written.fields().iter().filter(|(name, _)| is_left_out(name));
        left_out.any(|(name, _)| matches!(field(node, name), Node::Constant(constant) if !constant.is_zero()))
    })
}

/// The most cautious reading of all the written blocks that `place` could lie in.
pub(super) fn at(place: &Place, expressions: &Expressions) -> Written {
    let nodes = nodes_at(place, expressions);
    let is_block_place = nodes.iter().any(|node| matches!(node, Node::Unset { is_block_place: true }));
    let mut references = Vec::new();
    for node in &nodes {
        if let Node::Expression(expression) | Node::InExpression(expression) = node {
            references.extend(references_in(expression));
        }
    }
    let any = |is: fn(&Node) -> bool| nodes.iter().any(is);
    if any(|node| matches!(node, Node::Dynamic | Node::Blocks(_) | Node::Body(_))) {
        Written::InDynamicBlock
    } else if any(|node| matches!(node, Node::Expression(_))) {
        Written::Expression(references)
    } else if any(|node| matches!(node, Node::InExpression(_))) {
        Written::InExpression(references)
    } else if any(|node| matches!(node, Node::Unset { .. }))
        && (place.after.is_unknown() || !any(|node| matches!(node, Node::Constant(_))))
    {
        if is_block_place { Written::UnsetOrDynamic } else { Written::Unset }
    } else {
        Written::Constant
    }
}

/// Every reference in an expression, or in the expressions of a body.
pub(crate) fn references_in(expressions: &Value) -> Vec<String> {
    match classify(expressions) {
        Node::Expression(expression) => {
            expression.field("references").elements().iter().filter_map(Value::as_str).map(str::to_owned).collect()
        }
        Node::Body(parts) | Node::Blocks(parts) => parts.children().flat_map(references_in).collect(),
        _ => Vec::new(),
    }
}

fn classify<'c>(written: &'c Value<'c>) -> Node<'c> {
    let constant = written.fields().iter().find(|(name, _)| name == "constant_value");
    match constant {
        _ if written.is_missing() => Node::Unset { is_block_place: true },
        _ if written.is_list() => Node::Blocks(written),
        _ if written.is_empty() || written.field("references").element(0).as_str().is_some() => {
            Node::Expression(written)
        }
        Some((_, constant)) => within_constant(constant),
        None => Node::Body(written),
    }
}

fn within_constant<'c>(constant: &'c Value<'c>) -> Node<'c> {
    if constant.is_missing() { Node::Unset { is_block_place: false } } else { Node::Constant(constant) }
}

pub(super) fn field<'c>(node: Node<'c>, name: &str) -> Node<'c> {
    match node {
        Node::Body(body) => classify(body.field(name)),
        Node::Constant(constant) => within_constant(constant.field(name)),
        other => below(other),
    }
}

fn below(node: Node) -> Node {
    match node {
        Node::Expression(expression) | Node::InExpression(expression) => Node::InExpression(expression),
        Node::Unset { is_block_place: false } => node,
        _ => Node::Dynamic,
    }
}

/// The written elements that could have become any of a list of this length.
pub(super) fn any_element(node: Node, length: usize) -> Vec<Node> {
    match node {
        Node::Blocks(blocks) if blocks.elements().len() == length && length <= MAX_WRITTEN_BLOCKS => {
            blocks.elements().iter().map(Node::Body).collect()
        }
        // A constant holds no unknown value, so the provider added any that there is.
        Node::Constant(_) => vec![Node::Unset { is_block_place: false }],
        other => vec![below(other)],
    }
}

/// The written elements that could have become `list[index]`: the one at that index, and any that agrees with it.
fn element<'c>(node: Node<'c>, list: &Value, index: usize, expressions: &Expressions) -> Vec<Node<'c>> {
    let (written, wrap): (_, fn(&'c Value<'c>) -> Node<'c>) = match node {
        Node::Blocks(blocks) => (blocks.elements(), Node::Body),
        Node::Constant(constant) => (constant.elements(), within_constant),
        other => return vec![below(other)],
    };
    if written.len() != list.elements().len() {
        return vec![Node::Dynamic];
    }
    if written.len() > MAX_WRITTEN_BLOCKS {
        return expressions.samples_of(written).map(wrap).collect();
    }
    let agrees = |candidate: Node<'c>| {
        list.element(index).fields().iter().all(|(name, value)| match (field(candidate, name), value.scalar_text()) {
            (Node::Constant(constant), Some(text)) => constant.scalar_text().is_none_or(|written| written == text),
            _ => true,
        })
    };
    let candidates = written.iter().map(wrap).enumerate();
    candidates.filter(|(at, candidate)| *at == index || agrees(*candidate)).map(|(_, candidate)| candidate).collect()
}

impl<'c> Expressions<'c> {
    pub fn new(body: Value<'c>) -> Self {
        Self { body, samples: RefCell::default() }
    }

    fn samples_of<'w>(&self, written: &'w [Value<'w>]) -> impl Iterator<Item = &'w Value<'w>> + use<'w> {
        let sample = || {
            let mut shapes = HashSet::default();
            (0..written.len()).filter(|at| shapes.insert(shape(&written[*at]))).take(MAX_WRITTEN_BLOCKS + 1).collect()
        };
        let indexes = self.samples.borrow_mut().entry(written.as_ptr().addr()).or_insert_with(sample).clone();
        indexes.into_iter().filter_map(|at| written.get(at))
    }
}

/// A hash of what a written value sets and refers to, whatever its constants are.
fn shape(written: &Value) -> u64 {
    let of_field =
        |(name, field): &(_, Value)| hash_of((name, if name == "references" { field.hash } else { shape(field) }));
    let parts: Vec<_> = written.fields().iter().map(of_field).chain(written.elements().iter().map(shape)).collect();
    hash_of((written.is_missing(), parts))
}
