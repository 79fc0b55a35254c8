//! Holds one rule against the providers' schemas, to find a misspelt type, path or field.
//!
//! `path = "ingres"` on `aws_security_group` is a fault. `path = "tags.Nmae"` is a gap: no schema lists a map's keys.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::catalog::{Catalog, SchemaType};
use super::fact::{Computed, Fact, Order};
use super::pattern::Pattern;
use super::places::{self, Place, Standard};
use super::rule::Rule;
use super::schema::{Kind, Node};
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
    let mut check = Check { rule, standard, findings: Findings::default() };
    if rule.selector.shape.is_some() {
        check.findings.gaps.insert(Gap::InsideValue);
    } else if !rule.selector.types.is_empty() {
        check.types_and_paths(catalog);
    }
    check.findings
}

struct Check<'r> {
    rule: &'r Rule,
    standard: Standard,
    findings: Findings,
}

/// How well the schema bears a path out, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Support {
    Lacking,
    /// It may lie inside a map or a string.
    Possible,
    Found,
}

impl Check<'_> {
    /// Each type must have one of the paths, and each path must be in one of the types.
    fn types_and_paths(&mut self, catalog: &Catalog) {
        let selector = &self.rule.selector;
        let mut supports = vec![Support::Lacking; selector.paths.len()];
        let mut is_all_known = true;
        for pattern in &selector.types {
            let Some(types) = self.types(pattern, catalog) else {
                is_all_known = false;
                continue;
            };
            let here: Vec<_> = selector.paths.iter().map(|path| self.path(&types, path)).collect();
            if here.iter().any(|support| *support != Support::Lacking) {
                self.default_conditions(pattern, &types);
            } else if let [path] = &selector.paths[..] {
                self.lacks(format!("`{pattern}` has no path `{}`", path.text));
            } else {
                self.lacks(format!("`{pattern}` has none of the rule's paths"));
            }
            supports.iter_mut().zip(here).for_each(|(best, support)| *best = support.max(*best));
        }
        for (path, support) in selector.paths.iter().zip(supports) {
            if support == Support::Possible {
                self.findings.gaps.insert(Gap::InsideValue);
            } else if support == Support::Lacking && is_all_known && selector.paths.len() > 1 {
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
            for Place { path, node } in places::find(each.root(), path, self.standard) {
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
    fn faults_at(&mut self, node: &Node) -> Vec<String> {
        let facts = || self.rule.facts.iter().map(|fact| &**fact);
        let is_strict = self.standard == Standard::Strict;
        // A string may hold a document whose root is a list.
        let may_be_document = !is_strict || facts().any(|fact| matches!(fact, Fact::Document(_)));
        // The `key` of a map that repeats another names fields of the documents in it.
        let holds_documents = node.kind == Kind::Map && facts().any(|fact| matches!(fact, Fact::Repeats(_)));
        let is_described =
            node.kind != Kind::Dynamic && !holds_documents && !(node.kind == Kind::String && may_be_document);
        let mut faults = Vec::new();
        for fact in facts() {
            match fact {
                Fact::Key(_) | Fact::Order(_) if !is_described => _ = self.findings.gaps.insert(Gap::InsideValue),
                Fact::Key(_) | Fact::Order(_) if node.kind != Kind::List => {
                    faults.push("is no list or set, so it takes no `key` or `order`".to_owned());
                }
                Fact::Key(fields) => faults.extend(self.missing_fields(node, fields)),
                Fact::Order(rule) => {
                    if is_strict && rule.order == Order::Set && !node.is_set {
                        faults.push("is a list, but the rule says `order = \"set\"`".to_owned());
                    }
                    faults.extend(self.missing_fields(node, rule.only_if.iter().flat_map(|only_if| only_if.fields())));
                }
                Fact::Computed(computed) if is_strict && node.is_attribute && node.computed != Some(*computed) => {
                    faults.push(match node.computed {
                        None => "is not computed".to_owned(),
                        Some(Computed::Only) => "has `computed = \"only\"` in the schema".to_owned(),
                        Some(Computed::Optional) => "has `computed = \"optional\"` in the schema".to_owned(),
                    });
                }
                _ => {}
            }
        }
        faults
    }

    fn missing_fields<'f>(&mut self, list: &Node, fields: impl IntoIterator<Item = &'f String>) -> Vec<String> {
        let mut faults = Vec::new();
        for field in fields {
            match self.support(list, field) {
                Support::Found => {}
                Support::Possible if self.standard == Standard::Lenient => {
                    self.findings.gaps.insert(Gap::InsideValue);
                }
                _ if self.rule.is_for_older_versions => _ = self.findings.gaps.insert(Gap::OlderVersions),
                _ => faults.push(format!("has no field `{field}`")),
            }
        }
        faults
    }

    fn default_conditions(&mut self, pattern: &str, types: &[&SchemaType]) {
        for fact in &self.rule.facts {
            let Fact::Default(default) = &**fact else { continue };
            for path in default.if_set.iter().chain(&default.unless_set) {
                match types.iter().map(|each| self.support(each.root(), path)).max() {
                    Some(Support::Found) => {}
                    Some(Support::Possible) => _ = self.findings.gaps.insert(Gap::InsideValue),
                    _ => self.lacks(format!("`{pattern}` has no path `{path}`")),
                }
            }
        }
    }

    fn support(&self, node: &Node, path: &str) -> Support {
        let places = Pattern::parse(path).map(|path| places::find(node, &path, self.standard)).unwrap_or_default();
        let support = |place: &Place| if place.node.is_some() { Support::Found } else { Support::Possible };
        places.iter().map(support).max().unwrap_or(Support::Lacking)
    }

    fn lacks(&mut self, fault: String) {
        if self.rule.is_for_older_versions {
            self.findings.gaps.insert(Gap::OlderVersions);
        } else {
            self.findings.faults.insert(fault);
        }
    }
}
