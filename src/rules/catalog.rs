//! Every type in the given schemas, or in the built-in table, to look up by pattern.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Bound;

use super::schema::{SchemaNode, Schemas};
use super::table;
use super::wildcard::{WILDCARDS, matches};

pub(super) struct Catalog<'s>(BTreeMap<&'s str, Vec<SchemaType<'s>>>);

pub(super) struct SchemaType<'s> {
    pub name: &'s str,
    /// Not a data source or an action.
    pub is_resource: bool,
    /// Parsed when it is first used.
    pub root: LazyCell<SchemaNode, Box<dyn FnOnce() -> SchemaNode + 's>>,
}

impl<'s> Catalog<'s> {
    pub fn new(schemas: &'s [Schemas]) -> Self {
        let mut catalog = Self(BTreeMap::new());
        for (name, is_resource, raw) in schemas.iter().flat_map(Schemas::types) {
            catalog.add(name, is_resource, || SchemaNode::parse(raw));
        }
        catalog
    }

    pub fn of_table(text: &'s str) -> Self {
        let mut catalog = Self(BTreeMap::new());
        for row in table::rows(text) {
            let data_source = row.name.strip_prefix("data.");
            catalog.add(data_source.unwrap_or(row.name), data_source.is_none(), || table::parse(row.facts));
        }
        catalog
    }

    fn add(&mut self, name: &'s str, is_resource: bool, parse: impl FnOnce() -> Option<SchemaNode> + 's) {
        let root = LazyCell::new(Box::new(|| parse().unwrap_or_default()) as _);
        self.0.entry(name).or_default().push(SchemaType { name, is_resource, root });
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
