//! The rules of one pack, or all of the user's own.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use regex_lite::Regex;

use super::address::{AddressIndex, AddressScope};
use super::citation::Layer;
use super::file::{self, RuleEntry, strings};
use super::rule::Rule;
use super::wildcard::{WILDCARDS, matches};

#[derive(Default)]
pub(super) struct RuleSet {
    pub rules: Vec<Arc<Rule>>,
    pub mask_patterns: Vec<Regex>,
    /// The files with rules that bear on what is masked.
    pub mask_sources: BTreeSet<String>,
    pub addresses: AddressIndex,
    /// The patterns in any `resource` that have a wildcard.
    type_wildcards: BTreeSet<String>,
    /// The index of each rule, and how loosely it names the resource.
    by_selector: HashMap<Selector, Vec<(usize, usize)>>,
}

/// The number of a pattern in `addresses`, if the rule has an `address`, and a pattern from its `resource`.
type Selector = (Option<usize>, String);

impl RuleSet {
    /// Each entry comes with its line.
    pub fn add_entries(&mut self, name: &str, entries: Vec<(usize, RuleEntry)>, layer: Layer) -> Result<(), String> {
        for (line, entry) in entries {
            self.add(entry, layer, name, Some(line)).map_err(|problem| file::at_line(line, &problem))?;
        }
        Ok(())
    }

    pub fn add(&mut self, entry: RuleEntry, layer: Layer, source: &str, line: Option<usize>) -> Result<(), String> {
        let rule = Rule::compile(entry, layer, source, line)?;
        if let Some(pattern) = &rule.entry.mask_pattern {
            let regex =
                Regex::new(pattern).map_err(|error| format!("`mask_pattern` is no regular expression: {error}"))?;
            self.mask_patterns.push(regex);
        }
        if rule.bears_on_masks() || rule.entry.mask_pattern.is_some() {
            self.mask_sources.insert(source.to_owned());
        }
        for name in &rule.types {
            if name.contains(WILDCARDS) {
                self.type_wildcards.insert(name.clone());
            }
            // Of `resource` and `address`, one that is left out counts as no wildcard.
            let of_type = if rule.entry.resource.is_some() { looseness(name) } else { 0 };
            let mut file = |address, looseness| {
                self.by_selector.entry((address, name.clone())).or_default().push((self.rules.len(), looseness));
            };
            if rule.entry.address.is_none() {
                file(None, of_type);
            }
            for address in strings(&rule.entry.address) {
                file(Some(self.addresses.add(address)), of_type + looseness(address));
            }
        }
        self.rules.push(Arc::new(rule));
        Ok(())
    }

    /// The rules that name a type, everywhere or in this scope, in order, each with how loosely it does so.
    pub fn matching(&self, type_name: &str, scope: &AddressScope) -> Vec<(&Arc<Rule>, usize)> {
        let wildcards = self.type_wildcards.iter().filter(|pattern| matches(pattern, type_name));
        let mut found: Vec<(usize, usize)> = Vec::new();
        for pattern in wildcards.map(String::as_str).chain([type_name]) {
            for address in scope.iter().copied().map(Some).chain([None]) {
                found.extend(self.by_selector.get(&(address, pattern.to_owned())).into_iter().flatten());
            }
        }
        // A rule that matches in several ways counts by the tightest.
        found.sort_unstable();
        found.dedup_by_key(|(rule, _)| *rule);
        found.into_iter().map(|(rule, looseness)| (&self.rules[rule], looseness)).collect()
    }
}

/// Counts the wildcards. `*` alone is looser than `aws_*`.
fn looseness(pattern: &str) -> usize {
    pattern.matches(WILDCARDS).count() + usize::from(pattern == "*")
}
