//! The built-in table of schema facts. `scripts/schema-table` writes it, and `build.rs` compresses it in pages.
//!
//! A line `@SOURCES VERSION all|sets` starts a provider. Each of its types has a row, sorted, with tabs between:
//!
//! ```text
//! acme_router  sdkv2  (arn:!s,id:?s,name,route:S(port:n,to),spare:L#0,tags:Ms)
//! ```
//!
//! `(…)` is a block and `{…}` an object; `#0` repeats the first of these that the row closed. `L`, `S` and `M` make a
//! list, a set and a map of what follows. `s`, or a name alone, is a string, `n` a number or a boolean, and `d` any
//! value. `!` is computed only, and `?` optional and computed. The name of a data source starts with `data.`.

use std::collections::HashMap;
use std::io::Read;
use std::ops::Range;

use flate2::bufread::DeflateDecoder;

use super::citation::Layer;
use super::fact::Computed;
use super::schema::{Description, SchemaKind, SchemaNode, collection, is_same_provider};

static PROVIDERS: &[TableProvider] = include!(concat!(env!("OUT_DIR"), "/table.rs"));
static COMPRESSED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/table.bin"));

struct TableProvider {
    /// Without a host. The facts are those of the first.
    sources: &'static [&'static str],
    version: &'static str,
    /// Its rows list only sets and the fields that contain them.
    is_partial: bool,
    pages: &'static [TablePage],
}

struct TablePage {
    /// The name in its first row.
    first: &'static str,
    bytes: Range<usize>,
}

pub(super) struct TableRow<'t> {
    pub name: &'t str,
    is_sdkv2: bool,
    pub facts: &'t str,
}

pub(super) fn has_provider(address: &str) -> bool {
    provider(address).is_some()
}

pub(super) fn find(address: &str, is_data: bool, type_name: &str) -> Option<Description> {
    let provider = provider(address)?;
    let name = format!("{}{type_name}", if is_data { "data." } else { "" });
    let page = provider.pages[..provider.pages.partition_point(|page| page.first <= name.as_str())].last()?.text();
    let row = rows(&page).find(|row| row.name == name)?;
    let source = format!("built-in table, {} {}", provider.sources.first()?, provider.version);
    let description = Description::new(parse(row.facts)?, Layer::Table, source);
    Some(Description { is_partial: provider.is_partial, is_sdkv2: row.is_sdkv2, ..description })
}

/// The rows of every provider.
pub(super) fn whole_text() -> String {
    PROVIDERS.iter().flat_map(|provider| provider.pages).map(TablePage::text).collect()
}

pub(super) fn rows(text: &str) -> impl Iterator<Item = TableRow<'_>> {
    text.lines().filter_map(|line| {
        let mut columns = line.splitn(3, '\t');
        Some(TableRow { name: columns.next()?, is_sdkv2: columns.next()? == "sdkv2", facts: columns.next()? })
    })
}

pub(super) fn parse(facts: &str) -> Option<SchemaNode> {
    let mut parser = RowParser { rest: facts, closed: Vec::new() };
    let root = parser.node()?;
    if parser.rest.is_empty() { Some(root) } else { None }
}

fn provider(address: &str) -> Option<&'static TableProvider> {
    PROVIDERS.iter().find(|provider| provider.sources.iter().any(|source| is_same_provider(source, address)))
}

impl TablePage {
    fn text(&self) -> String {
        let mut text = String::new();
        let read = DeflateDecoder::new(&COMPRESSED[self.bytes.clone()]).read_to_string(&mut text);
        read.map(|_| text).unwrap_or_default()
    }
}

struct RowParser<'t> {
    rest: &'t str,
    /// The blocks and objects so far, for `#` to repeat.
    closed: Vec<SchemaNode>,
}

impl<'t> RowParser<'t> {
    fn node(&mut self) -> Option<SchemaNode> {
        Some(match self.take_mark()? {
            "!" => self.node()?.computed_as(Computed::Only),
            "?" => self.node()?.computed_as(Computed::Optional),
            "L" => collection("list", self.node()?),
            "S" => collection("set", self.node()?),
            "M" => collection("map", self.node()?),
            "s" => SchemaNode::of_kind(SchemaKind::String),
            "n" => SchemaNode::of_kind(SchemaKind::NumberOrBool),
            "d" => SchemaNode::of_kind(SchemaKind::Dynamic),
            "(" => self.object(")", true)?,
            "{" => self.object("}", false)?,
            "#" => {
                let number: usize = self.take_word().parse().ok()?;
                self.closed.get(number)?.clone()
            }
            _ => return None,
        })
    }

    fn object(&mut self, end: &str, is_block: bool) -> Option<SchemaNode> {
        let mut fields = HashMap::new();
        while !self.skip(end) {
            let name = self.take_word();
            if name.is_empty() {
                return None;
            }
            fields.insert(
                name.to_owned(),
                if self.skip(":") { self.node()? } else { SchemaNode::of_kind(SchemaKind::String) },
            );
            self.skip(",");
        }
        self.closed.push(SchemaNode::object(fields, is_block));
        self.closed.last().cloned()
    }

    fn take_mark(&mut self) -> Option<&'t str> {
        let (mark, rest) = self.rest.split_at_checked(1)?;
        self.rest = rest;
        Some(mark)
    }

    fn take_word(&mut self) -> &'t str {
        let (word, rest) = self.rest.split_at(self.rest.find([':', ',', ')', '}']).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn skip(&mut self, mark: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(mark) else { return false };
        self.rest = rest;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_in_order_and_can_be_read() {
        for provider in PROVIDERS {
            let text: String = provider.pages.iter().map(TablePage::text).collect();
            assert_eq!(rows(&text).count(), text.lines().count());
            assert!(!text.is_empty() && rows(&text).is_sorted_by_key(|row| row.name), "{:?}", provider.sources);
            for row in rows(&text) {
                assert!(parse(row.facts).is_some(), "{}", row.name);
            }
        }
    }

    #[test]
    fn it_adds_less_than_a_megabyte() {
        let pages = PROVIDERS.iter().flat_map(|provider| provider.pages);
        let index: usize = pages.map(|page| size_of::<TablePage>() + page.first.len()).sum();
        assert!(COMPRESSED.len() + index < 950_000, "{}", COMPRESSED.len() + index);
    }

    #[test]
    fn a_row_gives_kinds_and_flags() {
        let root = parse("(arn:!s,id:?s,name,route:S(port:n,to),spare:L#0,tags:Ms,zone:L{id})").unwrap();
        let field = |name| root.field(name).unwrap();
        assert_eq!((field("arn").computed, field("id").computed), (Some(Computed::Only), Some(Computed::Optional)));
        assert!(field("route").is_set && field("route").is_block && field("spare").is_block);
        assert!(!field("spare").is_set && !field("zone").is_block && root.field("other").is_none());
        assert!(field("spare").element().unwrap().field("port").is_some() && field("tags").field("any").is_some());
        assert!(["", "(a", "(a:#0)", "(a)x", "(:s)", "é"].iter().all(|broken| parse(broken).is_none()));
    }
}
