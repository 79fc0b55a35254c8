//! What is known of one path. A cursor descends with the diff, and weighs the rules against the schema.

use std::sync::Arc;

use super::citation::{Citation, Cited, Layer};
use super::fact::{Computed, DefaultRule, Document, Echo, Equivalence, Loss, Order, OrderRule};
use super::file::{RuleEntry, Strings};
use super::matcher::{MatchState, PathMatcher};
use super::rule::Rule;
use super::schema::{Description, SchemaKind, SchemaNode};
use crate::value::{Sides, Value};

static SCHEMA_SET: OrderRule = OrderRule { order: Order::Set, effect: None, ranked_by: Vec::new(), only_if: None };

#[derive(Clone)]
pub(crate) struct Cursor<'r> {
    matcher: &'r PathMatcher,
    state: Arc<MatchState>,
    description: Option<&'r Description>,
    /// This path in the description.
    node: Option<&'r SchemaNode>,
    /// The same, unless the description is partial.
    pub schema: Option<&'r SchemaNode>,
    sdkv2: Cited<'r, bool>,
    /// Paths have no indexes, so an element shares its list's path, but not what is said of the list as a whole.
    is_element: bool,
    /// Inside a value that only the provider sets.
    in_computed: Option<&'r Arc<Citation>>,
}

impl<'r> Cursor<'r> {
    pub(super) fn new(matcher: &'r PathMatcher, state: &Arc<MatchState>, description: Option<&'r Description>) -> Self {
        let state = Arc::clone(state);
        let (node, schema) = (description.map(|it| &it.root), description.and_then(Description::whole_schema));
        let sdkv2 = description.filter(|it| it.is_sdkv2).map(|it| (true, &it.citation));
        Self { matcher, state, description, node, schema, sdkv2, is_element: false, in_computed: None }.inheriting()
    }

    pub fn field(&self, name: &str) -> Self {
        let state = self.matcher.field(&self.state, name);
        let node = self.node.and_then(|node| node.field(name));
        let schema = self.schema.and(node);
        Self { state, node, schema, is_element: false, in_computed: self.computed_only(), ..*self }.inheriting()
    }

    pub fn element(&self) -> Self {
        let in_computed = self.computed_only();
        let node = self.node.and_then(SchemaNode::element);
        Self { node, schema: self.schema.and(node), is_element: true, in_computed, ..self.clone() }
    }

    /// Enters the document in this string, adding the rules whose `shape` both sides have.
    pub fn document(&self, before: &Value, after: &Value) -> Self {
        let state = self.matcher.document(&self.state, &[before, after]);
        // A schema says nothing of what is in a string.
        let sdkv2 = self.sdkv2.filter(|(_, citation)| citation.layer < Layer::Schema);
        Self { state, node: None, schema: None, sdkv2, ..*self }
    }

    /// Takes up `sdkv2`, which also holds for everything below its path.
    fn inheriting(self) -> Self {
        Self { sdkv2: self.first(|entry| entry.sdkv2).or(self.sdkv2), ..self }
    }

    /// The rules that have this path, in order of precedence.
    pub(super) fn rules(&self) -> impl Iterator<Item = &'r Rule> {
        let all = &self.matcher.rules;
        self.state.rules.iter().map(move |rule| all[*rule].as_ref())
    }

    /// The same, for what is said of a value as a whole. None of them applies to an element.
    fn rules_of_whole(&self) -> impl Iterator<Item = &'r Rule> {
        self.rules().take(if self.is_element { 0 } else { usize::MAX })
    }

    /// A field of the first rule that has it.
    fn first<T>(&self, field: impl Fn(&'r RuleEntry) -> Option<T>) -> Cited<'r, T> {
        self.rules().find_map(|rule| Some((field(&rule.entry)?, &rule.citation)))
    }

    fn first_of_whole<T>(&self, field: impl Fn(&'r RuleEntry) -> Option<T>) -> Cited<'r, T> {
        if self.is_element { None } else { self.first(field) }
    }

    /// Empty if no rule has the field.
    fn first_list(&self, field: impl Fn(&'r RuleEntry) -> &'r Option<Strings>) -> &'r [String] {
        self.first(|entry| field(entry).as_ref()).map_or(&[], |(list, _)| &list.0)
    }

    /// Whether no rule can match here or below.
    pub fn is_exhausted(&self) -> bool {
        self.state.is_exhausted()
    }

    pub fn key(&self) -> Option<&'r [String]> {
        let (fields, _) = self.first_of_whole(|entry| entry.key.as_ref())?;
        Some(&fields.0)
    }

    /// The rule that gives the `key`, or else the `key_hints`, if it is the user's own.
    pub fn own_key_rule(&self) -> Option<&'r Arc<Citation>> {
        let key = self.first_of_whole(|entry| entry.key.as_ref());
        let (_, citation) = key.or_else(|| self.first(|entry| entry.key_hints.as_ref()))?;
        if citation.is_own() { Some(citation) } else { None }
    }

    pub fn key_hints(&self) -> &'r [String] {
        self.first_list(|entry| &entry.key_hints)
    }

    /// The order of this list. A set in a given schema wins over a fallback, and over no other rule. A set in the table
    /// wins over no rule.
    pub fn order(&self) -> Cited<'r, &'r OrderRule> {
        let set = if self.is_described_as_set() { self.description.map(|it| &it.set_citation) } else { None };
        let is_schema_set = set.is_some_and(|citation| !citation.is_guess);
        if let Some((order, rule)) = self.rules_of_whole().find_map(|rule| Some((rule.order.as_ref()?, rule)))
            && !(is_schema_set && rule.is_fallback())
        {
            return Some((order, &rule.citation));
        }
        // Terraform sorts a set of scalars. If one is reordered, the table is wrong to call it a set.
        let element = self.node.and_then(SchemaNode::element);
        let holds_objects = element.is_some_and(|element| element.kind == SchemaKind::Object);
        if is_schema_set || holds_objects { Some((&SCHEMA_SET, set?)) } else { None }
    }

    /// The schema or the table, if it calls this a set.
    pub fn described_set(&self) -> Option<&'r Arc<Citation>> {
        if self.is_described_as_set() { self.description.map(|it| &it.citation) } else { None }
    }

    fn is_described_as_set(&self) -> bool {
        self.node.is_some_and(|node| node.is_set)
    }

    pub fn is_set(&self) -> bool {
        self.order().is_some_and(|(rule, _)| rule.order == Order::Set) || self.is_described_as_set()
    }

    /// A rule wins over the schema. Where the rule is a guess and the schema agrees, the schema is cited.
    pub fn computed(&self) -> Cited<'r, Computed> {
        let described = self.node.and_then(|node| node.computed).zip(self.description.map(|it| &it.citation));
        match (self.first_of_whole(|entry| entry.computed), described) {
            (Some((ruled, rule)), Some((computed, _))) if rule.is_guess && ruled == computed => described,
            (None, None) => Some((Computed::Only, self.in_computed?)),
            (ruled, described) => ruled.or(described),
        }
    }

    pub fn computed_only(&self) -> Option<&'r Arc<Citation>> {
        let (Computed::Only, citation) = self.computed()? else { return None };
        Some(citation)
    }

    /// In order of precedence. The first whose conditions hold is the one that counts.
    pub fn defaults(&self) -> impl Iterator<Item = (&'r DefaultRule, &'r Arc<Citation>)> {
        self.rules_of_whole().filter_map(|rule| Some((rule.default.as_ref()?, &rule.citation)))
    }

    pub fn repeats(&self) -> Cited<'r, &'r str> {
        self.first_of_whole(|entry| entry.repeats.as_deref())
    }

    pub fn sdkv2(&self) -> Cited<'r, bool> {
        self.sdkv2
    }

    /// Whether a rule has this `equal`, whatever its conditions.
    pub fn may_equal(&self, wanted: Equivalence) -> bool {
        self.rules().any(|rule| rule.entry.equal.iter().flatten().any(|it| *it == wanted))
    }

    /// The rule by which two values that are the same in this way are one. `beside` is the object that holds them.
    pub fn equal(
        &self,
        wanted: Equivalence,
        values: Sides<&Value>,
        beside: Sides<&Value>,
    ) -> Option<&'r Arc<Citation>> {
        if wanted == Equivalence::Single && self.is_element {
            return None;
        }
        let holds = |rule: &&Rule| {
            rule.entry.equal.iter().flatten().any(|it| *it == wanted)
                && rule.is_like(values.before)
                && rule.is_like(values.after)
                && rule.holds_in(beside.before)
                && rule.holds_in(beside.after)
        };
        self.rules().find(holds).map(|rule| &rule.citation)
    }

    /// The groups of strings that are one value here.
    pub fn aliases(&self, beside: Sides<&Value>) -> impl Iterator<Item = (&'r [String], &'r Arc<Citation>)> {
        let holds = move |rule: &&Rule| {
            rule.entry.aliases.is_some() && rule.holds_in(beside.before) && rule.holds_in(beside.after)
        };
        self.rules()
            .filter(holds)
            .flat_map(|rule| rule.entry.aliases.iter().flatten().map(|it| (&it[..], &rule.citation)))
    }

    /// The differences here that are back after every apply.
    pub fn echoes(&self) -> impl Iterator<Item = (&'r Echo, &'r Arc<Citation>)> {
        self.rules().filter_map(|rule| Some((rule.echo.as_ref()?, &rule.citation)))
    }

    /// What becomes of the document in this string. One that has a rule's `shape` is parsed, unless a rule says more.
    pub fn treatment(&self) -> Cited<'r, Document> {
        let by_shape = || Some((Document::Parsed, &self.matcher.rules[self.state.shaped_rule?].citation));
        self.first(|entry| entry.document).or_else(by_shape)
    }

    pub fn ignored(&self) -> Option<&'r Arc<Citation>> {
        if_true(self.first(|entry| Some(entry.ignore? && entry.alone != Some(true))))
    }

    /// The rule by which this is ignored while nothing else in its block changes.
    pub fn ignored_alone(&self) -> Option<&'r Arc<Citation>> {
        if_true(self.first(|entry| Some(entry.ignore? && entry.alone == Some(true))))
    }

    /// The rule by which the documents in this list are merged.
    pub fn merged(&self) -> Option<&'r Arc<Citation>> {
        if_true(self.first_of_whole(|entry| entry.merge))
    }

    pub fn named_by(&self) -> &'r [String] {
        self.first_list(|entry| &entry.named_by)
    }

    /// `beside` is the object that holds this value.
    pub fn masked_by(&self, beside: &Value) -> Option<&'r Arc<Citation>> {
        self.rules().find(|rule| rule.entry.mask == Some(true) && rule.holds_in(beside)).map(|rule| &rule.citation)
    }

    pub fn is_public(&self, beside: &Value) -> bool {
        self.rules().any(|rule| rule.entry.public == Some(true) && rule.holds_in(beside))
    }

    pub fn has_effects(&self) -> bool {
        self.rules().any(|rule| rule.update_effect.is_some())
    }

    /// What an update that changes this value does besides. A fallback says what it may do, and is used where the change
    /// is not certain or no other rule holds.
    pub fn effects(&self, beside: &Value, is_certain: bool) -> Vec<Arc<str>> {
        let (mut sure, mut possible) = (Vec::new(), Vec::new());
        for rule in self.rules_of_whole() {
            if let Some(effect) = &rule.update_effect
                && rule.holds_in(beside)
            {
                let effects = if rule.is_fallback() { &mut possible } else { &mut sure };
                effects.push(Arc::clone(effect));
            }
        }
        if possible.is_empty() || (is_certain && !sure.is_empty()) { sure } else { possible }
    }

    /// The changes to this value that delete data.
    pub fn losses(&self) -> impl Iterator<Item = &'r Loss> {
        self.rules_of_whole().filter_map(|rule| rule.entry.loses_data.as_ref())
    }

    /// The rule by which a replacement is routine: a built-in one, if the project only repeats it.
    pub fn routine(&self) -> Option<&'r Arc<Citation>> {
        let winner = if_true(self.first(|entry| entry.routine))?;
        let built_in = self.rules().find(|rule| rule.entry.routine == Some(true) && !rule.citation.is_own());
        Some(built_in.map_or(winner, |rule| &rule.citation))
    }

    /// The values with which this setting keeps the object from being deleted, by the rules of `first` and of every
    /// later layer.
    pub fn protecting_values(&self, first: Layer) -> impl Iterator<Item = &'r str> {
        self.rules().filter(move |rule| rule.citation.layer >= first).filter_map(|it| it.protecting_value.as_deref())
    }

    pub fn is_always_shown(&self) -> bool {
        self.rules().any(|rule| rule.entry.shows_path())
    }

    /// The fields whose unchanged value may be printed to say which block is meant.
    pub fn labels(&self) -> &'r [String] {
        self.first_list(|entry| &entry.labels)
    }

    /// Whether a rule for this very place gives its `always_label`, and not a guess for any block.
    pub fn is_labelled_by_rule(&self) -> bool {
        self.first(|entry| entry.always_label.as_ref()).is_some_and(|(_, rule)| !rule.is_guess)
    }

    pub fn always_labels(&self) -> &'r [String] {
        self.first_list(|entry| &entry.always_label)
    }
}

/// The rule that sets a switch, unless it turns it off.
fn if_true(switch: Cited<'_, bool>) -> Option<&Arc<Citation>> {
    let (true, citation) = switch? else { return None };
    Some(citation)
}
