//! A rule as the engine holds it: the entry as it was written, and the parts of it that take work to read.

use std::sync::Arc;

use super::citation::{Citation, Layer};
use super::fact::{Conditions, DefaultRule, Echo, EchoKind, OrderRule};
use super::file::{OnlyIf, ReadsBack, RuleEntry, Strings, strings};
use super::pattern::Pattern;
use super::wildcard::matches;
use crate::value::{ABSENT, Value};

pub(super) struct Rule {
    pub entry: RuleEntry,
    pub citation: Arc<Citation>,
    /// With wildcards. Empty for a `mask_pattern`, which belongs to no type.
    pub types: Vec<String>,
    /// Never empty: a rule without a `path` has the root. With a `shape`, they start at the root of a document.
    pub paths: Vec<Pattern>,
    pub order: Option<OrderRule>,
    pub default: Option<DefaultRule>,
    pub echo: Option<Echo>,
    /// The `effect` of a rule without an `order`: what any update of the path does.
    pub update_effect: Option<Arc<str>>,
    /// `protects`, as text.
    pub protecting_value: Option<String>,
}

impl Rule {
    pub fn compile(entry: RuleEntry, layer: Layer, source: &str, line: Option<usize>) -> Result<Self, String> {
        if let Some(fault) = entry.fault() {
            return Err(fault.to_owned());
        }
        let mut paths = Vec::new();
        for path in strings(&entry.path) {
            paths.push(Pattern::parse(path).map_err(|fault| format!("the path `{path}` {fault}"))?);
        }
        if paths.is_empty() {
            paths.push(Pattern::default());
        }
        let has_address_alone = entry.resource.is_none() && entry.address.is_some();
        let (reason, evidence) = (entry.reason.clone(), entry.evidence.clone());
        // An apply that did something else as well has proven nothing.
        let had_effect = entry.learned.is_some() && entry.effect.is_some();
        let is_guess =
            entry.likely == Some(true) || had_effect || (layer == Layer::Pack && entry.fallback == Some(true));
        Ok(Self {
            citation: Arc::new(Citation { layer, source: source.to_owned(), line, is_guess, reason, evidence }),
            types: if has_address_alone { vec!["*".to_owned()] } else { strings(&entry.resource).to_vec() },
            paths,
            order: order(&entry),
            default: default(&entry),
            echo: echo(&entry),
            update_effect: if entry.order.is_none() { entry.effect.as_deref().map(Arc::from) } else { None },
            protecting_value: entry.protects.as_ref().map(|on| on.as_str().map_or_else(|| on.to_string(), Into::into)),
            entry,
        })
    }

    /// Whether it yields to every other rule and to the schema.
    pub fn is_fallback(&self) -> bool {
        self.entry.fallback == Some(true)
    }

    /// `repeats` does, since a value that repeats another takes its marks.
    pub fn bears_on_masks(&self) -> bool {
        self.entry.mask == Some(true) || self.entry.public == Some(true) || self.entry.repeats.is_some()
    }

    /// Whether its `like` holds of a value. An empty one is like any.
    pub fn is_like(&self, value: &Value) -> bool {
        let Some(Strings(patterns)) = &self.entry.like else { return true };
        let Some(text) = value.scalar_text().filter(|_| !value.is_empty()) else { return value.is_empty() };
        let fits = |pattern: &str| {
            if pattern.contains(char::is_uppercase) {
                matches(pattern, &text)
            } else {
                matches(pattern, &text.to_lowercase())
            }
        };
        patterns.iter().any(|it| !it.starts_with('!') && fits(it))
            && !patterns.iter().any(|it| it.strip_prefix('!').is_some_and(fits))
    }

    /// Whether its `when` holds: each of those fields of `object` matches one of its wildcards.
    pub fn holds_in(&self, object: &Value) -> bool {
        self.entry.when.iter().flatten().all(|(field, wanted)| {
            object.at(field).scalar_text().is_some_and(|text| wanted.0.iter().any(|pattern| matches(pattern, &text)))
        })
    }
}

fn order(entry: &RuleEntry) -> Option<OrderRule> {
    Some(OrderRule {
        order: entry.order?,
        effect: entry.effect.as_deref().map(Arc::from),
        ranked_by: strings(&entry.ranked_by).to_vec(),
        only_if: entry.only_if.as_ref().map(conditions),
    })
}

fn conditions(written: &OnlyIf) -> Conditions {
    Conditions {
        filled: strings(&written.filled).to_vec(),
        distinct: strings(&written.distinct).to_vec(),
        unnested: written.unnested.clone(),
        disjoint: written.disjoint.clone(),
        first_stays: written.first_stays == Some(true),
        without: written.without.clone().into_iter().flatten().collect(),
    }
}

fn default(entry: &RuleEntry) -> Option<DefaultRule> {
    let value = Value::from_toml(entry.default.as_ref()?);
    Some(DefaultRule { value, if_set: entry.if_set.clone(), unless_set: entry.unless_set.clone() })
}

fn echo(entry: &RuleEntry) -> Option<Echo> {
    let side = |written: &Option<toml::Value>| written.as_ref().map_or(ABSENT.clone(), Value::from_toml);
    let kind = match entry.reads_back.as_ref()? {
        ReadsBack { order: Some(digest), .. } => EchoKind::Order(digest.clone()),
        ReadsBack { unknown: Some(_), .. } => EchoKind::Unknown,
        ReadsBack { read, sent, .. } => EchoKind::Values { read: side(read), sent: side(sent) },
    };
    let on = entry.learned.as_ref().and_then(|learned| learned.on).map(|day| day.to_string().into());
    Some(Echo { kind, did_not_stick: entry.show == Some(true), on })
}
