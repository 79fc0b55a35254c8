//! How a value is written where it stands: as a block, as an attribute, or as part of a document.

use super::shown::Shape;
use crate::rules::{SchemaNode, TypeRules};
use crate::secrets::Suspicion;
use crate::value::{Value, document};

#[derive(Clone, Copy)]
pub(crate) struct Notation<'s> {
    pub schema: Option<&'s SchemaNode>,
    /// A field of a resource or a block, and so able to be a block itself.
    pub is_in_body: bool,
    /// A resource, or an element of a list of blocks.
    pub is_body: bool,
    /// In this type of resource every list of objects is made of blocks, as SDKv2 has no other kind.
    pub has_only_blocks: bool,
    /// Documents around it.
    pub nesting: usize,
    /// Lists and objects around it.
    pub depth: usize,
    /// What its name says of whether it is a credential.
    pub suspicion: Suspicion,
}

impl<'s> Notation<'s> {
    pub const VALUE: Self = Self {
        schema: None,
        is_in_body: false,
        is_body: false,
        has_only_blocks: false,
        nesting: 0,
        depth: 0,
        suspicion: Suspicion::None,
    };

    pub fn body(rules: &'s TypeRules) -> Self {
        let has_only_blocks = matches!(rules.root().sdkv2(), Some((true, _)));
        Self { schema: rules.schema(), has_only_blocks, is_body: true, ..Self::VALUE }
    }

    pub fn field(self, name: &str) -> Self {
        let is_in_body = self.is_block();
        Self {
            schema: self.schema.and_then(|node| node.field(name)),
            is_in_body,
            is_body: false,
            depth: self.depth + 1,
            suspicion: self.suspicion.field(name),
            ..self
        }
    }

    /// For the field `name` of `object`, where a field beside it may say what it is called.
    pub fn beside(self, name: &str, object: &Value) -> Self {
        Self { suspicion: self.suspicion.beside(name, object), ..self }
    }

    pub fn element(self, is_body: bool) -> Self {
        Self {
            schema: self.schema.and_then(SchemaNode::element),
            is_in_body: false,
            is_body,
            depth: self.depth + 1,
            ..self
        }
    }

    /// For the element that has this index in `list`, if it is in that list.
    pub fn at(self, list: &[Value], index: Option<usize>) -> Self {
        index.map_or(self, |index| Self { suspicion: self.suspicion.after_flag(list, index), ..self })
    }

    pub fn document(self) -> Self {
        Self { nesting: self.nesting + 1, depth: self.depth, suspicion: self.suspicion, ..Self::VALUE }
    }

    /// For a string that is shown as it is, whatever it holds.
    pub fn without_documents(self) -> Self {
        Self { nesting: document::MAX_NESTING, ..self }
    }

    pub fn lists_blocks(self, holds_objects: bool) -> bool {
        holds_objects && self.is_in_body && self.schema.is_none_or(|node| node.is_block)
    }

    pub fn shape(self) -> Shape {
        match self.is_block() {
            true if self.has_only_blocks || self.schema.is_some() => Shape::Block,
            true => Shape::LikelyBlock,
            false => Shape::Data,
        }
    }

    pub fn is_block(self) -> bool {
        self.is_body || self.schema.is_some_and(|node| node.is_block)
    }
}
