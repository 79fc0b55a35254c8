//! Every type in the given schemas, or in the built-in table, to look up by pattern.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Bound;

use serde_json::value::RawValue;

use super::schema::{Node, Schemas};
use super::table;
use super::wildcard::{WILDCARDS, matches};

pub(super) struct Catalog<'s>(BTreeMap<&'s str, Vec<SchemaType<'s>>>);

pub(super) struct SchemaType<'s> {
    pub name: &'s str,
    /// Not a data source or an action.
    pub is_resource: bool,
    unread: Unread<'s>,
    root: OnceCell<Node>,
}

enum Unread<'s> {
    Json(&'s RawValue),
    TableRow(&'s str),
}

impl<'s> Catalog<'s> {
    pub fn new(schemas: &'s [Schemas]) -> Self {
        let types = schemas.iter().flat_map(Schemas::types);
        Self::of(types.map(|(name, is_resource, raw)| (name, is_resource, Unread::Json(raw))))
    }

    pub fn of_table(text: &'s str) -> Self {
        Self::of(table::rows(text).map(|row| {
            let data_source = row.name.strip_prefix("data.");
            (data_source.unwrap_or(row.name), data_source.is_none(), Unread::TableRow(row.facts))
        }))
    }

    fn of(types: impl Iterator<Item = (&'s str, bool, Unread<'s>)>) -> Self {
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, is_resource, unread) in types {
            by_name.entry(name).or_default().push(SchemaType { name, is_resource, unread, root: OnceCell::new() });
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
        let read = || match self.unread {
            Unread::Json(raw) => Node::parse(raw),
            Unread::TableRow(facts) => table::parse(facts),
        };
        self.root.get_or_init(|| read().unwrap_or_default())
    }
}
