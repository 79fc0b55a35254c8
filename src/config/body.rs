//! What the configuration says of one value of a resource: does it set it, and from what?
//!
//! The plan leaves dynamic blocks out, and lists the blocks of a set in another order than their values. So a value
//! may have several possible origins, and the most cautious reading of them counts.

use std::cell::{OnceCell, RefCell};

use foldhash::{HashMap, HashSet};

use super::source::Directory;
use crate::value::{self, ABSENT, Raw, Value, hash_of};

/// Telling which written block became which element is quadratic. In a longer list any of them may have.
const MAX_WRITTEN_BLOCKS: usize = 256;

/// The expressions of one resource, parsed when they are first needed.
pub(crate) struct Body<'p> {
    raw: Raw<'p>,
    parsed: OnceCell<Option<Value<'static>>>,
    /// The module that has its block, and its name there, if the plan came with its source.
    pub(super) source: Option<(&'p Directory, String)>,
    /// For each long list, by its place in memory, the index of one element of each shape.
    samples: RefCell<HashMap<usize, Vec<usize>>>,
}

/// What the configuration says of a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Written {
    Unset,
    /// Not written out, in a place where a dynamic block of this name could stand unseen.
    UnsetOrDynamic,
    Constant,
    /// Set by an expression with these references.
    Expression(Vec<String>),
    /// Part of a larger value that an expression with these references gives.
    InExpression(Vec<String>),
    /// In a block that the configuration does not show, which a dynamic block may give.
    InDynamicBlock,
}

/// Everything in the configuration that one value could have come from.
pub(crate) struct Origins<'b>(Vec<Origin<'b>>);

#[derive(Clone, Copy)]
enum Origin<'b> {
    Block(&'b Value<'b>),
    Blocks(&'b Value<'b>),
    Constant(&'b Value<'b>),
    Expression(&'b Value<'b>),
    InExpression(&'b Value<'b>),
    Unset,
    /// Unset, in a place where a dynamic block could stand.
    UnsetOrDynamic,
    Dynamic,
}

impl<'p> Body<'p> {
    pub fn new(raw: Raw<'p>) -> Self {
        Self { raw, source: None, parsed: OnceCell::new(), samples: RefCell::default() }
    }

    fn parsed(&self) -> Option<&Value<'static>> {
        self.parsed.get_or_init(|| value::load(self.raw, None, None).map(Value::into_owned)).as_ref()
    }

    /// As the plan has them, to be compared with those of another plan.
    pub fn json(&self) -> &Value<'static> {
        self.parsed().unwrap_or(&ABSENT)
    }

    /// The origin of the resource as a whole.
    pub fn root(&self) -> Origins<'_> {
        self.parsed().map_or_else(Origins::unseen, |body| Origins(vec![Origin::Block(body)]))
    }

    /// Settles by the source what a dynamic block leaves open. `path` gives the names on the way to the value.
    pub fn settle<'n>(&self, written: Written, path: impl Fn() -> Vec<&'n str>) -> Written {
        match (&written, &self.source) {
            (Written::UnsetOrDynamic | Written::InDynamicBlock, Some((directory, name)))
                if directory.module().leaves_unset(name, &path()) =>
            {
                Written::Unset
            }
            _ => written,
        }
    }

    pub fn sets(&self, argument: &str) -> bool {
        !self.json().field(argument).is_missing()
    }

    pub fn references(&self, argument: &str) -> Vec<String> {
        references_in(self.json().field(argument))
    }

    /// Whether this argument's value has blocks that the plan does not show, and whose references nobody can follow.
    pub fn has_dynamic_blocks(&self, argument: &str, value: &Value) -> bool {
        has_dynamic_blocks(value, self.json().field(argument))
    }

    /// The origins of `list[index]`: the element written at that index, and any other that agrees with it.
    pub fn element<'b>(&self, of_list: Origins<'b>, list: &Value, index: usize) -> Origins<'b> {
        let mut found = Vec::new();
        for origin in of_list.0 {
            let (written, wrap): (_, fn(&'b Value<'b>) -> Origin<'b>) = match origin {
                Origin::Blocks(blocks) => (blocks.elements(), Origin::Block),
                Origin::Constant(constant) => (constant.elements(), Origin::constant),
                other => {
                    found.push(other.below());
                    continue;
                }
            };
            if written.len() != list.elements().len() {
                found.push(Origin::Dynamic);
            } else if written.len() > MAX_WRITTEN_BLOCKS {
                found.extend(self.samples_of(written).into_iter().filter_map(|at| written.get(at)).map(wrap));
            } else {
                let candidates = written.iter().map(wrap).enumerate();
                let fitting = candidates.filter(|(at, each)| *at == index || each.agrees_with(list.element(index)));
                found.extend(fitting.map(|(_, each)| each));
            }
        }
        if found.len() > MAX_WRITTEN_BLOCKS { Origins::unseen() } else { Origins(found) }
    }

    fn samples_of(&self, written: &[Value]) -> Vec<usize> {
        let sample = || {
            let mut shapes = HashSet::default();
            (0..written.len()).filter(|at| shapes.insert(shape(&written[*at]))).take(MAX_WRITTEN_BLOCKS + 1).collect()
        };
        self.samples.borrow_mut().entry(written.as_ptr().addr()).or_insert_with(sample).clone()
    }
}

impl<'b> Origins<'b> {
    /// For a value whose configuration the plan does not show.
    pub fn unseen() -> Self {
        Self(vec![Origin::Dynamic])
    }

    pub fn field(&self, name: &str) -> Self {
        Self(self.0.iter().map(|origin| origin.field(name)).collect())
    }

    /// The origins of whichever element of a list of this length.
    pub fn any_element(&self, length: usize) -> Self {
        let mut found = Vec::new();
        for origin in &self.0 {
            match origin {
                Origin::Blocks(blocks) if blocks.elements().len() == length && length <= MAX_WRITTEN_BLOCKS => {
                    found.extend(blocks.elements().iter().map(Origin::Block));
                }
                // A constant holds no unknown value, so the provider added any that there is.
                Origin::Constant(_) => found.push(Origin::Unset),
                other => found.push(other.below()),
            }
        }
        found.dedup_by(|a, b| matches!((a, b), (Origin::Dynamic, Origin::Dynamic)));
        Self(found)
    }

    /// The most cautious reading of them all.
    pub fn written(&self, value: &Value) -> Written {
        let any = |is: fn(&Origin) -> bool| self.0.iter().any(is);
        let may_be_constant = !value.is_unknown() && any(|origin| matches!(origin, Origin::Constant(_)));
        if any(|origin| matches!(origin, Origin::Dynamic | Origin::Blocks(_) | Origin::Block(_))) {
            Written::InDynamicBlock
        } else if any(|origin| matches!(origin, Origin::Expression(_))) {
            Written::Expression(self.expressions().flatten().collect())
        } else if self.may_be_part() {
            Written::InExpression(self.expressions().flatten().collect())
        } else if !may_be_constant && any(|origin| matches!(origin, Origin::UnsetOrDynamic)) {
            Written::UnsetOrDynamic
        } else if !may_be_constant && any(|origin| matches!(origin, Origin::Unset)) {
            Written::Unset
        } else {
            Written::Constant
        }
    }

    /// Whether only the provider can have set a value. Where the configuration cannot say, a rule must.
    pub fn are_left_to_provider(&self, is_computed_only: bool, may_be_unknown_blocks: bool) -> bool {
        self.0.iter().all(|origin| match origin {
            Origin::Unset => true,
            Origin::UnsetOrDynamic => is_computed_only || !may_be_unknown_blocks,
            Origin::Dynamic | Origin::InExpression(_) => is_computed_only,
            Origin::Expression(_) | Origin::Constant(_) | Origin::Block(_) | Origin::Blocks(_) => false,
        })
    }

    /// Whether a field of this block is written as a constant, and is null in the plan all the same.
    pub fn have_write_only(&self, before: &Value, after: &Value) -> bool {
        self.0.iter().any(|origin| {
            let (Origin::Block(written) | Origin::Constant(written)) = origin else { return false };
            let names = written.fields().iter().map(|(name, _)| name);
            let mut left_out = names.filter(|name| after.field(name).is_null() && before.field(name).is_null());
            left_out.any(|name| matches!(origin.field(name), Origin::Constant(constant) if !constant.is_zero()))
        })
    }

    pub(super) fn may_be_dynamic(&self) -> bool {
        self.0.iter().any(|origin| matches!(origin, Origin::Dynamic))
    }

    /// Whether the value may be a part of a larger one that an expression gives.
    pub(super) fn may_be_part(&self) -> bool {
        self.0.iter().any(|origin| matches!(origin, Origin::InExpression(_)))
    }

    /// The references of each expression among them.
    pub(super) fn expressions(&self) -> impl Iterator<Item = Vec<String>> {
        self.0.iter().filter_map(|origin| match origin {
            Origin::Expression(expression) | Origin::InExpression(expression) => Some(references_in(expression)),
            _ => None,
        })
    }
}

impl<'b> Origin<'b> {
    /// An expression that is no constant and has no references, such as a function call, is an empty object.
    fn of(written: &'b Value<'b>) -> Self {
        if written.is_missing() {
            Self::UnsetOrDynamic
        } else if written.is_list() {
            Self::Blocks(written)
        } else if written.is_empty() || written.field("references").element(0).as_str().is_some() {
            Self::Expression(written)
        } else if let Some((_, constant)) = written.fields().iter().find(|(name, _)| name == "constant_value") {
            Self::constant(constant)
        } else {
            Self::Block(written)
        }
    }

    fn constant(constant: &'b Value<'b>) -> Self {
        if constant.is_missing() { Self::Unset } else { Self::Constant(constant) }
    }

    fn field(self, name: &str) -> Self {
        match self {
            Self::Block(block) => Self::of(block.field(name)),
            Self::Constant(constant) => Self::constant(constant.field(name)),
            other => other.below(),
        }
    }

    fn below(self) -> Self {
        match self {
            Self::Expression(expression) | Self::InExpression(expression) => Self::InExpression(expression),
            Self::Unset => self,
            _ => Self::Dynamic,
        }
    }

    /// Whether none of its constants differs from the block's value.
    fn agrees_with(self, block: &Value) -> bool {
        block.fields().iter().all(|(name, value)| match (self.field(name), value.scalar_text()) {
            (Self::Constant(constant), Some(text)) => constant.scalar_text().is_none_or(|written| written == text),
            _ => true,
        })
    }
}

/// Every reference in an expression, or in the expressions of a block.
pub(crate) fn references_in(written: &Value) -> Vec<String> {
    match Origin::of(written) {
        Origin::Expression(expression) => {
            expression.field("references").elements().iter().filter_map(Value::as_str).map(str::to_owned).collect()
        }
        Origin::Block(parts) | Origin::Blocks(parts) => parts.children().flat_map(references_in).collect(),
        _ => Vec::new(),
    }
}

fn has_dynamic_blocks(value: &Value, written: &Value) -> bool {
    if !value.is_blocks() || written.is_object() {
        return false;
    }
    let (blocks, bodies) = (value.elements(), written.elements());
    blocks.len() != bodies.len()
        || blocks
            .iter()
            .zip(bodies)
            .any(|(block, body)| block.fields().iter().any(|(name, field)| has_dynamic_blocks(field, body.field(name))))
}

/// A hash of what a written value sets and refers to, whatever its constants are.
fn shape(written: &Value) -> u64 {
    let of_field =
        |(name, field): &(_, Value)| hash_of((name, if name == "references" { field.hash } else { shape(field) }));
    let parts: Vec<_> = written.fields().iter().map(of_field).chain(written.elements().iter().map(shape)).collect();
    hash_of((written.is_missing(), parts))
}
