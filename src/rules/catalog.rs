//! Every type in the given schemas, to look up by pattern.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Bound;

use serde_json::value::RawValue;

use super::schema::{Node, Schemas};
use super::wildcard::{WILDCARDS, matches};

pub(super) struct Catalog<'s>(BTreeMap<&'s str, Vec<SchemaType<'s>>>);

pub(super) struct SchemaType<'s> {
    pub name: &'s str,
    /// Not a data source or an action.
    pub is_resource: bool,
    raw: &'s RawValue,
    root: OnceCell<Node>,
}

impl<'s> Catalog<'s> {
    pub fn new(schemas: &'s [Schemas]) -> Self {
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, is_resource, raw) in schemas.iter().flat_map(Schemas::types) {
            by_name.entry(name).or_default().push(SchemaType { name, is_resource, raw, root: OnceCell::new() });
        }
        Self(by_name)
    }

    /// A provider is known by the first word of its types, since `google-beta` has those of `google`.
    pub fn has_provider(&self, word: &str) -> bool {
        self.0.contains_key(word) || self.starting_with(&format!("{word}_")).next().is_some()
    }

    pub fn matching(&self, pattern: &str) -> Vec<&SchemaType<'s>> {
        let start = pattern.split(WILDCARDS).next().unwrap_or_default();
        self.starting_with(start).filter(|each| matches(pattern, each.name)).collect()
    }

    fn starting_with<'c>(&'c self, start: &str) -> impl Iterator<Item = &'c SchemaType<'s>> {
        let from = self.0.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        from.take_while(move |(name, _)| name.starts_with(start)).flat_map(|(_, types)| types)
    }
}

impl SchemaType<'_> {
    pub fn root(&self) -> &Node {
        self.root.get_or_init(|| Node::parse(self.raw).unwrap_or_default())
    }
}
