//! What is known of one path. A cursor descends with the diff, and weighs the rules against the schema.

use std::borrow::Cow;
use std::sync::Arc;

use super::automaton::{Automaton, State, StateRef};
use super::citation::{Citation, Cited, Layer};
use super::fact::{Computed, Contents, DefaultRule, Document, Equivalence, Fact, Loss, Order, OrderRule};
use super::schema::{Description, Kind, Node};
use super::tree::Claim;
use crate::value::Value;

static SCHEMA_SET: OrderRule = OrderRule { order: Order::Set, effect: None, ranked_by: Vec::new(), only_if: None };

/// The winning fact that matches a pattern, as `Cited`.
macro_rules! find {
    ($cursor:expr, $fact:pat $(if $guard:expr)? => $value:expr) => {
        $cursor.claims().find_map(|claim| match &*claim.fact {
            $fact $(if $guard)? => Some(($value, &claim.citation)),
            _ => None,
        })
    };
}

#[derive(Clone)]
pub(crate) struct Cursor<'r> {
    automaton: &'r Automaton,
    state: StateRef<'r>,
    description: Option<&'r Description>,
    /// This path in the description.
    node: Option<&'r Node>,
    /// The same, unless the description is partial.
    pub schema: Option<&'r Node>,
    sdkv2: Cited<'r, bool>,
    /// Paths have no indexes, so an element shares its list's path, but not what is said of the list as a whole.
    is_element: bool,
    /// Inside a value that only the provider sets.
    in_computed: Option<&'r Arc<Citation>>,
}

impl<'r> Cursor<'r> {
    pub(super) fn new(automaton: &'r Automaton, state: &'r Arc<State>, description: Option<&'r Description>) -> Self {
        let state = Cow::Borrowed(state);
        let (node, schema) =
            (description.map(|it| &it.root), description.filter(|it| !it.is_partial).map(|it| &it.root));
        let sdkv2 = description.filter(|it| it.is_sdkv2).map(|it| (true, &it.citation));
        Self { automaton, state, description, node, schema, sdkv2, is_element: false, in_computed: None }.inheriting()
    }

    pub fn field(&self, name: &str) -> Self {
        let state = self.automaton.field(&self.state, name);
        let node = self.node.and_then(|node| node.field(name));
        let schema = self.schema.and(node);
        Self { state, node, schema, is_element: false, in_computed: self.computed_only(), ..*self }.inheriting()
    }

    pub fn element(&self) -> Self {
        let in_computed = self.computed_only();
        let node = self.node.and_then(Node::element);
        Self { node, schema: self.schema.and(node), is_element: true, in_computed, ..self.clone() }
    }

    /// Enters the document in this string, adding the rules whose `shape` both sides have.
    pub fn document(&self, before: &Value, after: &Value) -> Self {
        let state = self.automaton.document(&self.state, &self.automaton.shapes, &[before, after]);
        // A schema says nothing of what is in a string.
        let sdkv2 = self.sdkv2.filter(|(_, citation)| citation.layer < Layer::Schema);
        Self { state, node: None, schema: None, sdkv2, ..*self }
    }

    /// Takes up the facts that also hold for everything below this path.
    fn inheriting(self) -> Self {
        let sdkv2 = find!(self, Fact::Sdkv2(is_sdkv2) => *is_sdkv2).or(self.sdkv2);
        Self { sdkv2, ..self }
    }

    fn claims(&self) -> impl Iterator<Item = &'r Claim> {
        self.automaton.claims(&self.state)
    }

    /// Whether no rule can match here or below.
    pub fn is_exhausted(&self) -> bool {
        self.state.nodes.is_empty()
    }

    pub fn key(&self) -> Option<&'r [String]> {
        self.cited_key().map(|(fields, _)| fields)
    }

    fn cited_key(&self) -> Cited<'r, &'r [String]> {
        find!(self, Fact::Key(fields) if !self.is_element => &fields[..])
    }

    pub fn own_key_rule(&self) -> Option<&'r Arc<Citation>> {
        let (_, citation) = self.cited_key().or_else(|| self.cited_key_hints())?;
        citation.is_own().then_some(citation)
    }

    pub fn key_hints(&self) -> &'r [String] {
        self.cited_key_hints().map_or(&[], |(hints, _)| hints)
    }

    fn cited_key_hints(&self) -> Cited<'r, &'r [String]> {
        find!(self, Fact::KeyHints(hints) => &hints[..])
    }

    /// The order of this list. A set in the schema wins over a guess, and over no other rule. One in the table wins over none.
    pub fn order(&self) -> Cited<'r, &'r OrderRule> {
        let set = self.description.filter(|_| self.is_described_as_set()).map(|it| &it.set_citation);
        let is_schema_set = set.is_some_and(|citation| !citation.is_guess);
        let ruled = self.claims().find_map(|claim| match &*claim.fact {
            Fact::Order(_) if self.is_element || (is_schema_set && claim.rank.is_fallback) => None,
            Fact::Order(rule) => Some((rule, &claim.citation)),
            _ => None,
        });
        // The members of a true set of scalars never pass each other, so there the table could only be wrong.
        let holds_objects = || self.node.and_then(Node::element).is_some_and(|element| element.kind == Kind::Object);
        ruled.or_else(|| Some((&SCHEMA_SET, set.filter(|_| is_schema_set || holds_objects())?)))
    }

    fn is_described_as_set(&self) -> bool {
        self.node.is_some_and(|node| node.is_set)
    }

    pub fn is_set(&self) -> bool {
        self.order().is_some_and(|(rule, _)| rule.order == Order::Set) || self.is_described_as_set()
    }

    pub fn computed(&self) -> Cited<'r, Computed> {
        let described = || Some((self.node?.computed?, &self.description?.citation));
        let confirmed = |computed| described().filter(|(described, _)| *described == computed);
        find!(self, Fact::Computed(computed) if !self.is_element => *computed)
            .map(|(computed, rule)| confirmed(computed).filter(|_| rule.is_guess).unwrap_or((computed, rule)))
            .or_else(described)
            .or_else(|| Some((Computed::Only, self.in_computed?)))
    }

    pub fn computed_only(&self) -> Option<&'r Arc<Citation>> {
        self.computed().and_then(|(computed, citation)| (computed == Computed::Only).then_some(citation))
    }

    /// In order of precedence. The first whose conditions hold is the one that counts.
    pub fn defaults(&self) -> impl Iterator<Item = (&'r DefaultRule, &'r Arc<Citation>)> {
        self.claims().filter_map(|claim| match &*claim.fact {
            Fact::Default(rule) if !self.is_element => Some((rule, &claim.citation)),
            _ => None,
        })
    }

    pub fn repeats(&self) -> Cited<'r, &'r str> {
        find!(self, Fact::Repeats(name) if !self.is_element => name.as_str())
    }

    pub fn sdkv2(&self) -> Cited<'r, bool> {
        self.sdkv2
    }

    pub fn equal(&self, wanted: Equivalence) -> Option<&'r Arc<Citation>> {
        let ((), citation) = find!(self, Fact::Equal(equivalence) if *equivalence == wanted => ())?;
        (wanted != Equivalence::Single || !self.is_element).then_some(citation)
    }

    /// What becomes of the document in this string. One that has a rule's `shape` is parsed, unless a rule says more.
    pub fn treatment(&self) -> Cited<'r, Document> {
        find!(self, Fact::Document(document) => *document).or_else(|| find!(self, Fact::InShape => Document::Parsed))
    }

    pub fn ignored(&self) -> Option<&'r Arc<Citation>> {
        let (is_ignored, citation) = find!(self, Fact::Ignore(is_ignored) => *is_ignored)?;
        is_ignored.then_some(citation)
    }

    pub fn ignored_alone(&self) -> Option<&'r Arc<Citation>> {
        find!(self, Fact::IgnoreAlone => ()).map(|((), citation)| citation)
    }

    /// The rule by which the documents in this list are merged.
    pub fn merged(&self) -> Option<&'r Arc<Citation>> {
        let (is_merged, citation) = find!(self, Fact::Merge(is_merged) if !self.is_element => *is_merged)?;
        is_merged.then_some(citation)
    }

    pub fn named_by(&self) -> &'r [String] {
        find!(self, Fact::NamedBy(paths) => &paths[..]).map_or(&[], |(paths, _)| paths)
    }

    /// `beside` is the object that holds this value.
    pub fn masked_by(&self, beside: &Value) -> Option<&'r Arc<Citation>> {
        find!(self, Fact::Mask(when) if when.holds(beside) => ()).map(|((), citation)| citation)
    }

    pub fn is_public(&self, beside: &Value) -> bool {
        find!(self, Fact::Public(when) if when.holds(beside) => ()).is_some()
    }

    pub fn has_effects(&self) -> bool {
        find!(self, Fact::Effect(..) => ()).is_some()
    }

    /// What an update that changes this value does besides. A fallback says what it may do, and stands where the change
    /// is not certain or no other rule holds.
    pub fn effects(&self, beside: &Value, is_certain: bool) -> Vec<Arc<str>> {
        let (mut sure, mut possible) = (Vec::new(), Vec::new());
        for claim in self.claims().filter(|_| !self.is_element) {
            if let Fact::Effect(effect, when) = &*claim.fact
                && when.holds(beside)
            {
                if claim.rank.is_fallback { &mut possible } else { &mut sure }.push(Arc::clone(effect));
            }
        }
        if possible.is_empty() || (is_certain && !sure.is_empty()) { sure } else { possible }
    }

    /// What is lost with `resource`. A project can add a mark or judge what no pack does, but lifts nothing.
    pub(super) fn contents(&self, resource: &Value, is_in_table: bool) -> Contents {
        let ranked = self.claims().filter_map(|claim| {
            let Fact::HoldsData(contents, when) = &*claim.fact else { return None };
            let precedence = match (contents, claim.citation.is_own(), claim.rank.is_fallback) {
                _ if !when.holds(resource) => return None,
                (Contents::Data, true, _) | (Contents::Data, false, false) => 0,
                (Contents::Nothing, false, false) => 1,
                (Contents::Data, false, true) => 2,
                (Contents::Nothing, true, _) => 3,
                (Contents::Unknown, ..) => 4,
                // "Every other type" was said of those that the table lists. A newer one may hold anything.
                (Contents::Nothing, false, true) if is_in_table => 5,
                (Contents::Nothing, false, true) => return None,
            };
            Some((precedence, *contents))
        });
        ranked.min_by_key(|(precedence, _)| *precedence).map_or(Contents::Unknown, |(_, contents)| contents)
    }

    /// The changes to this value that delete data.
    pub fn losses(&self) -> impl Iterator<Item = &'r Loss> {
        self.claims().filter_map(|claim| match &*claim.fact {
            Fact::LosesData(loss) if !self.is_element => Some(loss),
            _ => None,
        })
    }

    /// The rule by which a replacement is routine: a built-in one, if the project only repeats it.
    pub fn routine(&self) -> Option<&'r Arc<Citation>> {
        let (_, winner) =
            find!(self, Fact::Routine(is_routine) => *is_routine).filter(|(is_routine, _)| *is_routine)?;
        let built_in =
            self.claims().find(|claim| matches!(*claim.fact, Fact::Routine(true)) && !claim.citation.is_own());
        Some(built_in.map_or(winner, |claim| &claim.citation))
    }

    /// The values with which this setting keeps the object from being deleted, by the rules of `first` and of every
    /// later layer.
    pub fn protecting_values(&self, first: Layer) -> impl Iterator<Item = &'r str> {
        self.claims().filter_map(move |claim| match &*claim.fact {
            Fact::Protects(value) if claim.citation.layer >= first => Some(value.as_str()),
            _ => None,
        })
    }

    pub fn is_always_shown(&self) -> bool {
        find!(self, Fact::Show => ()).is_some()
    }

    /// The fields whose unchanged value may be printed to say which block is meant.
    pub fn labels(&self) -> &'r [String] {
        find!(self, Fact::Labels(names) => &names[..]).map_or(&[], |(names, _)| names)
    }

    /// Whether a rule for this very place gives its `always_label`, and not a guess for any block.
    pub fn is_labelled_by_rule(&self) -> bool {
        find!(self, Fact::AlwaysLabels(_) => ()).is_some_and(|((), rule)| !rule.is_guess)
    }

    pub fn always_labels(&self) -> &'r [String] {
        find!(self, Fact::AlwaysLabels(names) => &names[..]).map_or(&[], |(names, _)| names)
    }
}
