//! Checks one rule against the providers' schemas, to find a misspelt type, path or field.
//!
//! `path = "ingres"` on `aws_security_group` is a fault. `path = "tags.Nmae"` is a gap: no schema lists a map's keys.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::catalog::{Catalog, SchemaType};
use super::fact::{Computed, Conditions, Order};
use super::file::strings;
use super::pattern::Pattern;
use super::places::{self, SchemaMatch, Standard};
use super::rule::Rule;
use super::schema::{SchemaKind, SchemaNode};
use super::wildcard::WILDCARDS;

/// Why a schema can neither confirm nor refute some part of a rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    NoSchema,
    AnyProvider,
    InsideValue,
    OlderVersions,
}

#[derive(Default)]
pub(super) struct Findings {
    pub faults: IndexSet<String>,
    pub gaps: BTreeSet<Gap>,
}

pub(super) fn check(rule: &Rule, catalog: &Catalog) -> Findings {
    let standard = if rule.citation.is_own() { Standard::Lenient } else { Standard::Strict };
    let mut check = RuleCheck { rule, standard, findings: Findings::default() };
    if rule.entry.shape.is_some() {
        check.findings.gaps.insert(Gap::InsideValue);
    } else if !rule.types.is_empty() {
        check.types_and_paths(catalog);
    }
    check.findings
}

struct RuleCheck<'r> {
    rule: &'r Rule,
    standard: Standard,
    findings: Findings,
}

/// How well the schema confirms a path, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Support {
    Lacking,
    /// It may lie inside a map or a string.
    Possible,
    Found,
}

impl RuleCheck<'_> {
    /// Each type must have one of the paths, and each path must be in one of the types.
    fn types_and_paths(&mut self, catalog: &Catalog) {
        let paths = &self.rule.paths;
        let mut supports = vec![Support::Lacking; paths.len()];
        let mut is_all_known = true;
        for pattern in &self.rule.types {
            let Some(types) = self.types(pattern, catalog) else {
                is_all_known = false;
                continue;
            };
            let here: Vec<_> = paths.iter().map(|path| self.path(&types, path)).collect();
            if here.iter().any(|support| *support != Support::Lacking) {
                self.default_conditions(pattern, &types);
            } else if let [path] = &paths[..] {
                self.lacks(format!("`{pattern}` has no path `{}`", path.text));
            } else {
                self.lacks(format!("`{pattern}` has none of the rule's paths"));
            }
            for (best, support) in supports.iter_mut().zip(here) {
                *best = support.max(*best);
            }
        }
        for (path, support) in paths.iter().zip(supports) {
            if support == Support::Possible {
                self.findings.gaps.insert(Gap::InsideValue);
            } else if support == Support::Lacking && is_all_known && paths.len() > 1 {
                self.lacks(format!("none of the rule's types has the path `{}`", path.text));
            }
        }
    }

    /// The types that a pattern names. `None`, with a gap or a fault, if the schemas cannot list any.
    fn types<'c, 's>(&mut self, pattern: &str, catalog: &'c Catalog<'s>) -> Option<Vec<&'c SchemaType<'s>>> {
        let provider = pattern.split('_').next().unwrap_or_default();
        if !catalog.has_provider(provider) {
            self.findings.gaps.insert(if provider.contains(WILDCARDS) { Gap::AnyProvider } else { Gap::NoSchema });
            return None;
        }
        let mut types = catalog.matching(pattern);
        types.retain(|each| each.is_resource || self.standard == Standard::Lenient);
        if types.is_empty() {
            self.lacks(format!("the provider has no type `{pattern}`"));
            return None;
        }
        Some(types)
    }

    fn path(&mut self, types: &[&SchemaType], path: &Pattern) -> Support {
        let (mut support, mut faults) = (Support::Lacking, Vec::new());
        for each in types {
            for SchemaMatch { path, node } in places::find(&each.root, path, self.standard) {
                let Some(node) = node else {
                    support = support.max(Support::Possible);
                    continue;
                };
                let here = self.faults_at(node);
                if here.is_empty() && self.standard == Standard::Lenient {
                    return Support::Found;
                }
                let place = if path.is_empty() { each.name.to_owned() } else { format!("{}.{path}", each.name) };
                faults.extend(here.into_iter().map(|fault| format!("`{place}` {fault}")));
                if self.standard == Standard::Strict {
                    support = Support::Found;
                }
            }
        }
        // A user's rule that fits nowhere else may be meant for the inside of a value.
        if self.standard == Standard::Lenient {
            faults.truncate(usize::from(support == Support::Lacking));
        }
        let support = if faults.is_empty() { support } else { Support::Found };
        self.findings.faults.extend(faults);
        support
    }

    /// What is wrong with applying the rule to this value.
    fn faults_at(&mut self, node: &SchemaNode) -> Vec<String> {
        let Rule { entry, order, .. } = self.rule;
        let is_strict = self.standard == Standard::Strict;
        let is_opaque = match node.kind {
            SchemaKind::Dynamic => true,
            // A string may hold a document whose root is a list.
            SchemaKind::String => !is_strict || entry.document.is_some(),
            // The `key` of a map that repeats another names fields of the documents in it.
            SchemaKind::Map => entry.repeats.is_some(),
            _ => false,
        };
        let mut faults = Vec::new();
        if node.kind == SchemaKind::List {
            faults.extend(self.missing_fields(node, strings(&entry.key)));
            if is_strict && entry.order == Some(Order::Set) && !node.is_set {
                faults.push("is a list, but the rule says `order = \"set\"`".to_owned());
            }
            let conditions = order.iter().flat_map(|order| &order.only_if);
            faults.extend(self.missing_fields(node, conditions.flat_map(Conditions::fields)));
        } else if entry.key.is_some() || order.is_some() {
            if is_opaque {
                self.findings.gaps.insert(Gap::InsideValue);
            } else {
                faults.push("is no list or set, so it takes no `key` or `order`".to_owned());
            }
        }
        if is_strict && node.is_attribute && entry.computed.is_some() && node.computed != entry.computed {
            faults.push(match node.computed {
                None => "is not computed".to_owned(),
                Some(Computed::Only) => "has `computed = \"only\"` in the schema".to_owned(),
                Some(Computed::Optional) => "has `computed = \"optional\"` in the schema".to_owned(),
            });
        }
        faults
    }

    fn missing_fields<'f>(&mut self, list: &SchemaNode, fields: impl IntoIterator<Item = &'f String>) -> Vec<String> {
        let mut faults = Vec::new();
        for field in fields {
            match self.support(list, field) {
                Support::Found => {}
                Support::Possible if self.standard == Standard::Lenient => {
                    self.findings.gaps.insert(Gap::InsideValue);
                }
                _ if self.rule.entry.older_versions == Some(true) => _ = self.findings.gaps.insert(Gap::OlderVersions),
                _ => faults.push(format!("has no field `{field}`")),
            }
        }
        faults
    }

    fn default_conditions(&mut self, pattern: &str, types: &[&SchemaType]) {
        for path in self.rule.entry.if_set.iter().chain(&self.rule.entry.unless_set) {
            match types.iter().map(|each| self.support(&each.root, path)).max() {
                Some(Support::Found) => {}
                Some(Support::Possible) => _ = self.findings.gaps.insert(Gap::InsideValue),
                _ => self.lacks(format!("`{pattern}` has no path `{path}`")),
            }
        }
    }

    fn support(&self, node: &SchemaNode, path: &str) -> Support {
        let places = Pattern::parse(path).map(|path| places::find(node, &path, self.standard)).unwrap_or_default();
        let support = |place: &SchemaMatch| if place.node.is_some() { Support::Found } else { Support::Possible };
        places.iter().map(support).max().unwrap_or(Support::Lacking)
    }

    fn lacks(&mut self, fault: String) {
        if self.rule.entry.older_versions == Some(true) {
            self.findings.gaps.insert(Gap::OlderVersions);
        } else {
            self.findings.faults.insert(fault);
        }
    }
}
