//! Where a rule's path leads in a provider's schema.

use foldhash::HashSet;

use super::pattern::{Pattern, PatternSegment};
use super::schema::{SchemaKind, SchemaNode};
use super::wildcard::matches;

/// How much a rule must prove.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standard {
    /// For a user's rule, which is at fault only if it cannot apply. Anything may lie in a map or a string.
    Lenient,
    /// For a pack's rule, which must agree with the schema wherever it applies. A map or string that only `*` or
    /// `**` led to is not entered, or any misspelt name after those would pass as lying in it.
    Strict,
}

pub(super) struct SchemaMatch<'n> {
    /// Names joined by dots.
    pub path: String,
    /// `None` inside a value whose content the schema does not describe.
    pub node: Option<&'n SchemaNode>,
}

/// Every place below `root` that the path matches, sorted.
pub(super) fn find<'n>(root: &'n SchemaNode, path: &Pattern, standard: Standard) -> Vec<SchemaMatch<'n>> {
    let mut search = SchemaSearch { standard, names: Vec::new(), visited: HashSet::default(), found: Vec::new() };
    search.visit(root, &path.segments, false);
    search.found.sort_by(|a, b| a.path.cmp(&b.path));
    search.found
}

struct SchemaSearch<'n, 's> {
    standard: Standard,
    names: Vec<&'s str>,
    /// Several `**` reach one node in very many ways, and one is enough.
    visited: HashSet<(*const SchemaNode, usize, bool)>,
    found: Vec<SchemaMatch<'n>>,
}

impl<'n: 's, 's> SchemaSearch<'n, 's> {
    fn visit(&mut self, node: &'n SchemaNode, segments: &'s [PatternSegment], by_wildcard: bool) {
        if !self.visited.insert((node, segments.len(), by_wildcard)) {
            return;
        }
        let Some((segment, rest)) = segments.split_first() else { return self.add(Some(node)) };
        let inner = node.within_lists();
        let is_lenient = self.standard == Standard::Lenient;
        let holds_strings = inner.element().is_some_and(|value| value.kind == SchemaKind::String);
        match (inner.kind, segment) {
            (SchemaKind::String | SchemaKind::Dynamic | SchemaKind::Map, _) if is_lenient => self.add(None),
            (SchemaKind::String | SchemaKind::Dynamic, _) if !by_wildcard => return self.add(None),
            (SchemaKind::Map, PatternSegment::AnyNames) if !by_wildcard && holds_strings => return self.add(None),
            (SchemaKind::Map, PatternSegment::Name(key, _)) => {
                // `*` cannot be misspelt.
                if (!by_wildcard || key == "*")
                    && let Some(value) = inner.element()
                {
                    self.descend(key, value, rest, by_wildcard);
                }
            }
            (_, PatternSegment::Name(pattern, _)) => {
                for (name, field) in inner.fields().filter(|(name, _)| matches(pattern, name)) {
                    self.descend(name, field, rest, pattern == "*");
                }
            }
            (_, PatternSegment::AnyNames) => {
                for (name, child) in inner.fields().chain(inner.element().map(|value| ("*", value))) {
                    self.descend(name, child, segments, true);
                }
            }
        }
        if matches!(segment, PatternSegment::AnyNames) {
            self.visit(node, rest, by_wildcard);
        }
    }

    fn descend(&mut self, name: &'s str, node: &'n SchemaNode, segments: &'s [PatternSegment], by_wildcard: bool) {
        self.names.push(name);
        self.visit(node, segments, by_wildcard);
        self.names.pop();
    }

    fn add(&mut self, node: Option<&'n SchemaNode>) {
        self.found.push(SchemaMatch { path: self.names.join("."), node });
    }
}
