//! The rules of one pack, or all of the user's own, indexed by the addresses and types that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use regex_lite::Regex;

use super::address::{AddressIndex, Scope};
use super::citation::Layer;
use super::fact::Fact;
use super::file::{self, Entry};
use super::name_index::NameIndex;
use super::rule::Rule;
use super::tree::{Filed, PathTree};
use super::wildcard::WILDCARDS;

#[derive(Default)]
pub(super) struct RuleSet {
    /// Each with the entry that it was compiled from, which only the listing reads.
    pub rules: Vec<(Rule, Entry)>,
    pub mask_patterns: Vec<Regex>,
    /// Of the rules that bear on what is masked.
    pub mask_sources: BTreeSet<String>,
    /// A pack's place among the packs.
    number: usize,
    /// The rules without an `address`.
    by_type: NameIndex<TypePattern>,
    by_address: AddressIndex<NameIndex<TypePattern>>,
}

/// The rules that have one pattern in their `resource`, and one or none in their `address`.
#[derive(Default)]
struct TypePattern {
    /// Each by its number, with how loosely it names the resource.
    rules: Vec<(usize, usize)>,
    /// Built when a type first matches, and shared by all that do.
    trees: OnceLock<Box<Trees>>,
}

/// The paths of the rules that name a type by one pattern.
pub(super) struct Trees {
    /// Those that start at the top of the resource.
    pub top: Option<Arc<PathTree>>,
    /// Those of the rules that bear on what is masked again, on their own.
    pub masks: Option<Arc<PathTree>>,
    /// Whether one of them makes a secret of something that has no mark.
    pub adds_marks: bool,
    /// Whether one of them keeps a path from being folded.
    pub shows_paths: bool,
    /// Whether one of them says that a change deletes data.
    pub knows_losses: bool,
    /// Those that start at the root of a document, by its shape.
    pub shaped: Vec<(Arc<[String]>, Arc<PathTree>)>,
    /// The files and flags that the own rules among them come from.
    pub own_sources: Vec<String>,
}

impl RuleSet {
    pub fn pack(number: usize, name: &str, text: &str) -> Result<Self, String> {
        let mut pack = Self { number, ..Self::default() };
        pack.add_file(name, text, Layer::Pack).map(|()| pack)
    }

    pub fn add_file(&mut self, name: &str, text: &str, layer: Layer) -> Result<(), String> {
        file::parse(text)?.into_iter().try_for_each(|(line, entry)| {
            self.add(entry, layer, name, Some(line)).map_err(|problem| file::at_line(line, &problem))
        })
    }

    pub fn add(&mut self, entry: Entry, layer: Layer, source: &str, line: Option<usize>) -> Result<(), String> {
        let rule = Rule::compile(&entry, layer, source, line)?;
        if let Some(pattern) = &entry.mask_pattern {
            let regex =
                Regex::new(pattern).map_err(|error| format!("`mask_pattern` is no regular expression: {error}"))?;
            self.mask_patterns.push(regex);
        }
        if rule.bears_on_masks() || entry.mask_pattern.is_some() {
            self.mask_sources.insert(source.to_owned());
        }
        let looseness = |name: &str| name.matches(WILDCARDS).count() + usize::from(name == "*");
        let file_under = |by_type: &mut NameIndex<TypePattern>, address: &str| {
            for name in &rule.selector.types {
                // Beside an address, a `resource` that is left out is no wildcard.
                let looseness = looseness(address) + if entry.resource.is_some() { looseness(name) } else { 0 };
                let pattern = by_type.get_or_add(name, TypePattern::default);
                pattern.rules.push((self.rules.len(), looseness));
                pattern.trees.take();
            }
        };
        if rule.selector.addresses.is_empty() {
            file_under(&mut self.by_type, "");
        }
        rule.selector.addresses.iter().for_each(|address| file_under(self.by_address.get_or_add(address), address));
        self.rules.push((rule, entry));
        Ok(())
    }

    pub fn scope(&self, address: &str) -> Scope {
        self.by_address.scope(address)
    }

    /// One `Trees` for each pattern that matches the type, everywhere or in this scope.
    pub fn trees_for(&self, type_name: &str, scope: &Scope) -> Vec<&Trees> {
        let mut all = Vec::new();
        for by_type in [&self.by_type].into_iter().chain(self.by_address.within(scope)) {
            by_type.for_each_match(type_name, |pattern| {
                all.push(&**pattern.trees.get_or_init(|| Box::new(self.trees(pattern))));
            });
        }
        all
    }

    fn trees(&self, pattern: &TypePattern) -> Trees {
        let mut top: Vec<Filed> = Vec::new();
        let mut by_shape: BTreeMap<&[String], Vec<_>> = BTreeMap::new();
        let mut own_sources = BTreeSet::new();
        for &(at, looseness) in &pattern.rules {
            let (rule, _) = &self.rules[at];
            let rules = rule.selector.shape.as_deref().map_or(&mut top, |shape| by_shape.entry(shape).or_default());
            rules.push(Filed { rule, position: (self.number, at), looseness });
            own_sources.extend(rule.citation.is_own().then_some(&rule.citation.source));
        }
        let shaped = by_shape.iter().filter_map(|(&shape, rules)| Some((shape.into(), PathTree::new(rules)?)));
        let all_facts = top.iter().chain(by_shape.values().flatten()).flat_map(|filed| &filed.rule.facts);
        Trees {
            top: PathTree::new(&top),
            masks: PathTree::new(top.iter().filter(|filed| filed.rule.bears_on_masks())),
            adds_marks: top.iter().flat_map(|filed| &filed.rule.facts).any(|fact| matches!(**fact, Fact::Mask(_))),
            shows_paths: all_facts.clone().any(|fact| matches!(**fact, Fact::Show)),
            knows_losses: all_facts.clone().any(|fact| matches!(**fact, Fact::LosesData(_))),
            shaped: shaped.collect(),
            own_sources: own_sources.into_iter().cloned().collect(),
        }
    }
}
