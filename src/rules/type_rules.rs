//! All that is known of one resource type. Every plan of a run shares it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::citation::Citation;
use super::cursor::Cursor;
use super::fact::Contents;
use super::file::HoldsData;
use super::matcher::{MatchState, PathMatcher};
use super::rule::Rule;
use super::schema::{Description, SchemaNode};
use crate::value::{Value, document};

pub(crate) struct TypeRules {
    description: Option<Arc<Description>>,
    /// Whether a `mask` rule names this type, so that it may hold secrets though it has no mark.
    pub adds_marks: bool,
    /// Whether a `show` rule names this type.
    pub shows_paths: bool,
    /// Whether a `reads_back` or `aliases` rule names this type.
    pub respells: bool,
    /// Whether a `loses_data` rule names this type.
    pub knows_losses: bool,
    is_in_table: bool,
    matcher: PathMatcher,
    root: Arc<MatchState>,
    masks: Arc<MatchState>,
    guards: Arc<MatchState>,
    /// The root with the user's own rules alone.
    own_root: Arc<MatchState>,
    has_own_shapes: bool,
    own_sources: Vec<String>,
    /// Whether all that its own rules do is to excuse differences, each of which then cites one.
    pub only_excuses: bool,
}

impl TypeRules {
    pub(super) fn new(matcher: PathMatcher, description: Option<Arc<Description>>, is_in_table: bool) -> Self {
        let rules = &matcher.rules;
        let own = rules.iter().filter(|rule| rule.citation.is_own());
        let own_sources: BTreeSet<_> = own.clone().map(|rule| &rule.citation.source).collect();
        Self {
            description,
            adds_marks: rules.iter().any(|rule| rule.entry.mask == Some(true)),
            shows_paths: rules.iter().any(|rule| rule.entry.shows_path()),
            respells: rules.iter().any(|rule| rule.echo.is_some() || rule.entry.aliases.is_some()),
            knows_losses: rules.iter().any(|rule| rule.entry.loses_data.is_some()),
            is_in_table,
            root: matcher.start(|_| true),
            masks: matcher.start(Rule::bears_on_masks),
            guards: matcher.start(|rule| {
                rule.entry.loses_data.is_some() || rule.entry.protects.is_some() || rule.entry.key.is_some()
            }),
            own_root: matcher.start(|rule| rule.citation.is_own()),
            only_excuses: own.clone().all(|rule| rule.entry.only_reads_back()),
            has_own_shapes: own.clone().any(|rule| rule.entry.shape.is_some()),
            own_sources: own_sources.into_iter().cloned().collect(),
            matcher,
        }
    }

    /// The same type under other rules.
    pub(super) fn with_rules(&self, matcher: PathMatcher) -> Self {
        Self::new(matcher, self.description.clone(), self.is_in_table)
    }

    /// `None` also where only sets are known.
    pub fn schema(&self) -> Option<&SchemaNode> {
        self.description.as_ref()?.whole_schema()
    }

    pub fn root(&self) -> Cursor<'_> {
        Cursor::new(&self.matcher, &self.root, self.description.as_deref())
    }

    /// The root, with only the rules that bear on what is masked. `None` if there are none.
    pub fn masks(&self) -> Option<Cursor<'_>> {
        if self.masks.is_exhausted() {
            return None;
        }
        Some(Cursor::new(&self.matcher, &self.masks, self.description.as_deref()))
    }

    /// The root, with only the rules that say what loses or protects data, and the keys that pair blocks for them.
    pub fn guards(&self) -> Cursor<'_> {
        Cursor::new(&self.matcher, &self.guards, self.description.as_deref())
    }

    /// What is lost if this resource is destroyed. A project's rule can say that it holds data, or judge a type that no
    /// pack does, but cannot overrule a pack which says that it holds data.
    pub fn contents(&self, resource: &Value) -> Contents {
        let mut ranked = Vec::new();
        for rule in self.root().rules() {
            let Some(holds_data) = rule.entry.holds_data else { continue };
            if !rule.holds_in(resource) {
                continue;
            }
            ranked.push(match (holds_data, rule.citation.is_own(), rule.is_fallback()) {
                (HoldsData::Known(true), true, _) | (HoldsData::Known(true), false, false) => (0, Contents::Data),
                (HoldsData::Known(false), false, false) => (1, Contents::Nothing),
                (HoldsData::Known(true), false, true) => (2, Contents::Data),
                (HoldsData::Known(false), true, _) => (3, Contents::Nothing),
                (HoldsData::Unknown, ..) => (4, Contents::Unknown),
                // A pack's fallback covers the types that the table lists. A newer type may hold anything.
                (HoldsData::Known(false), false, true) if self.is_in_table => (5, Contents::Nothing),
                (HoldsData::Known(false), false, true) => continue,
            });
        }
        ranked.into_iter().min_by_key(|(precedence, _)| *precedence).map_or(Contents::Unknown, |(_, contents)| contents)
    }

    /// The files and flags whose rules name this type, sorted.
    pub fn own_sources(&self) -> &[String] {
        &self.own_sources
    }

    /// The own rules that have a path in this resource or in a document in it, in the order they were given.
    pub fn own_rules_matching(&self, value: &Value) -> Vec<Arc<Citation>> {
        let mut found = BTreeSet::new();
        self.find_rules(value, &self.own_root, 0, &mut found);
        let citations = found.into_iter().map(|rule| &self.matcher.rules[rule].citation);
        citations.filter(|citation| citation.is_own()).cloned().collect()
    }

    fn find_rules(&self, value: &Value, state: &Arc<MatchState>, nesting: usize, found: &mut BTreeSet<usize>) {
        if state.is_exhausted() && !self.has_own_shapes {
            return;
        }
        found.extend(&state.rules);
        for element in value.elements() {
            self.find_rules(element, state, nesting, found);
        }
        for (name, field) in value.fields() {
            self.find_rules(field, &self.matcher.field(state, name), nesting, found);
        }
        if nesting < document::MAX_NESTING
            && let Some(document) = value.as_str().and_then(document::any)
        {
            self.find_rules(&document, &self.matcher.document(state, &[&document]), nesting + 1, found);
        }
    }
}
