//! The rules of one pack, or all of the user's own, indexed by the types that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use regex_lite::Regex;

use super::citation::Layer;
use super::fact::Fact;
use super::file::{self, Entry};
use super::name_index::NameIndex;
use super::rule::Rule;
use super::tree::{PathTree, Position};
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
    by_type: NameIndex<TypePattern>,
}

/// The rules that have one pattern in their `resource`.
#[derive(Default)]
struct TypePattern {
    looseness: usize,
    rules: Vec<usize>,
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
        for name in &rule.selector.types {
            let looseness = name.matches(WILDCARDS).count() + usize::from(name == "*");
            let pattern = self.by_type.get_or_add(name, || TypePattern { looseness, ..TypePattern::default() });
            pattern.rules.push(self.rules.len());
            pattern.trees.take();
        }
        self.rules.push((rule, entry));
        Ok(())
    }

    /// One `Trees` for each pattern that matches the type.
    pub fn trees_for(&self, type_name: &str) -> Vec<&Trees> {
        let mut all = Vec::new();
        self.by_type.for_each_match(type_name, |pattern| {
            all.push(&**pattern.trees.get_or_init(|| Box::new(self.trees(pattern))));
        });
        all
    }

    fn trees(&self, pattern: &TypePattern) -> Trees {
        let mut top: Vec<(Position, &Rule)> = Vec::new();
        let mut by_shape: BTreeMap<&[String], Vec<_>> = BTreeMap::new();
        let mut own_sources = BTreeSet::new();
        for &at in &pattern.rules {
            let (rule, _) = &self.rules[at];
            let rules = rule.selector.shape.as_deref().map_or(&mut top, |shape| by_shape.entry(shape).or_default());
            rules.push(((self.number, at), rule));
            own_sources.extend(rule.citation.is_own().then_some(&rule.citation.source));
        }
        let shaped = by_shape
            .iter()
            .filter_map(|(&shape, rules)| Some((shape.into(), PathTree::new(rules, pattern.looseness)?)));
        Trees {
            top: PathTree::new(&top, pattern.looseness),
            masks: PathTree::new(top.iter().filter(|(_, rule)| rule.bears_on_masks()), pattern.looseness),
            adds_marks: top.iter().any(|(_, rule)| rule.facts.iter().any(|fact| matches!(**fact, Fact::Mask(_)))),
            shaped: shaped.collect(),
            own_sources: own_sources.into_iter().cloned().collect(),
        }
    }
}
