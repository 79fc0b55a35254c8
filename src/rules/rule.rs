//! A rule as the engine holds it: where it applies, and the facts that it states there.

use std::sync::Arc;

use super::citation::{Citation, Layer};
use super::fact::{Conditions, Contents, DefaultRule, Fact, Order, OrderRule, When};
use super::file::{self, Entry, HoldsData, names};
use super::pattern::Pattern;
use crate::value::{self, Kind, Value};

pub(super) struct Rule {
    pub selector: Selector,
    pub facts: Vec<Arc<Fact>>,
    /// It yields to every other rule and to the schema.
    pub is_fallback: bool,
    /// It may name what the provider no longer has.
    pub is_for_older_versions: bool,
    pub citation: Arc<Citation>,
}

/// Where a rule applies.
pub(super) struct Selector {
    /// With wildcards. Empty for a `mask_pattern`, which belongs to no type.
    pub types: Vec<String>,
    /// With wildcards. Empty for a rule that holds at every address.
    pub addresses: Vec<String>,
    /// Never empty: a rule without a `path` has the root.
    pub paths: Vec<Pattern>,
    /// If there is one, `paths` start at the root of any document that has all these paths.
    pub shape: Option<Vec<String>>,
}

impl Rule {
    pub fn compile(entry: &Entry, layer: Layer, source: &str, line: Option<usize>) -> Result<Self, String> {
        if let Some(fault) = entry.fault() {
            return Err(fault.to_owned());
        }
        let (reason, evidence) = (entry.reason.clone(), entry.evidence.clone());
        let is_guess = entry.likely == Some(true) || (layer == Layer::Pack && entry.fallback == Some(true));
        Ok(Self {
            selector: selector(entry)?,
            facts: facts(entry).map(Arc::new).collect(),
            is_fallback: entry.fallback == Some(true),
            is_for_older_versions: entry.older_versions == Some(true),
            citation: Arc::new(Citation { layer, source: source.to_owned(), line, is_guess, reason, evidence }),
        })
    }

    /// A value that repeats another takes its marks.
    pub fn bears_on_masks(&self) -> bool {
        self.facts.iter().any(|fact| matches!(**fact, Fact::Mask(_) | Fact::Public(_) | Fact::Repeats(_)))
    }
}

fn selector(entry: &Entry) -> Result<Selector, String> {
    let parse = |path: &String| Pattern::parse(path).map_err(|fault| format!("the path `{path}` {fault}"));
    let mut paths = names(&entry.path).iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    if paths.is_empty() {
        paths.push(Pattern::root());
    }
    let has_address_alone = entry.resource.is_none() && entry.address.is_some();
    let types = if has_address_alone { vec!["*".to_owned()] } else { names(&entry.resource).to_vec() };
    Ok(Selector {
        types,
        addresses: names(&entry.address).to_vec(),
        paths,
        shape: entry.shape.clone().map(|shape| shape.0),
    })
}

fn facts(entry: &Entry) -> impl Iterator<Item = Fact> {
    let when = || When(entry.when.iter().flatten().map(|(field, wanted)| (field.clone(), wanted.0.clone())).collect());
    let frees_order = matches!(entry.order, Some(Order::Ignore | Order::Set));
    let stated = [
        entry.key.clone().map(|fields| Fact::Key(fields.0)),
        entry.key_hints.clone().map(|hints| Fact::KeyHints(hints.0)),
        order(entry).map(Fact::Order),
        entry.computed.map(Fact::Computed),
        default(entry).map(Fact::Default),
        entry.sdkv2.map(Fact::Sdkv2),
        entry.repeats.clone().map(Fact::Repeats),
        entry.document.map(Fact::Document),
        entry
            .ignore
            .map(|is_ignored| if entry.alone == Some(true) { Fact::IgnoreAlone } else { Fact::Ignore(is_ignored) }),
        entry.merge.map(Fact::Merge),
        entry.named_by.clone().map(|paths| Fact::NamedBy(paths.0)),
        (entry.show == Some(true)).then_some(Fact::Show),
        (entry.mask == Some(true)).then(|| Fact::Mask(when())),
        (entry.public == Some(true)).then(|| Fact::Public(when())),
        entry.effect.as_deref().filter(|_| !frees_order).map(|effect| Fact::Effect(effect.into(), when())),
        entry.labels.clone().map(|names| Fact::Labels(names.0)),
        entry.holds_data.map(|said| Fact::HoldsData(contents(said), when())),
        entry.loses_data.clone().map(Fact::LosesData),
        entry.routine.map(Fact::Routine),
        entry.protects.as_ref().map(|on| Fact::Protects(on.as_str().map_or_else(|| on.to_string(), str::to_owned))),
        entry.always_label.clone().map(|names| Fact::AlwaysLabels(names.0)),
    ];
    stated.into_iter().flatten().chain(entry.equal.iter().flatten().copied().map(Fact::Equal))
}

fn contents(said: HoldsData) -> Contents {
    match said {
        HoldsData::Known(true) => Contents::Data,
        HoldsData::Known(false) => Contents::Nothing,
        HoldsData::Unknown => Contents::Unknown,
    }
}

fn order(entry: &Entry) -> Option<OrderRule> {
    Some(OrderRule {
        order: entry.order?,
        effect: entry.effect.as_deref().map(Arc::from),
        ranked_by: names(&entry.ranked_by).to_vec(),
        only_if: entry.only_if.as_ref().map(conditions),
    })
}

fn conditions(written: &file::Conditions) -> Conditions {
    Conditions {
        filled: names(&written.filled).to_vec(),
        distinct: names(&written.distinct).to_vec(),
        unnested: written.unnested.clone(),
        disjoint: written.disjoint.clone(),
        first_stays: written.first_stays == Some(true),
        without: written.without.clone().into_iter().flatten().collect(),
    }
}

fn default(entry: &Entry) -> Option<DefaultRule> {
    let json = serde_json::value::to_raw_value(entry.default.as_ref()?).ok();
    // A default too deep to load is taken as unknown, which no value equals.
    let value = value::load(json.as_deref(), None, None).map_or_else(|| Value::new(Kind::Unknown), Value::into_owned);
    Some(DefaultRule { value, if_set: entry.if_set.clone(), unless_set: entry.unless_set.clone() })
}
