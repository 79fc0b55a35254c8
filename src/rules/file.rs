//! The format of `.tfsift.toml` and of the packs. `docs/rules.md` explains it; these comments feed its JSON Schema.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize, de};

use super::fact::{Computed, Document, Equivalence, Loss, Order};

/// Rules for tfsift.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct RuleFile {
    /// Named groups of resource types, which a rule in this file uses as `resource = "@name"`.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Strings>"))]
    types: Groups,
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<RuleEntry>"))]
    rule: Vec<toml::Spanned<RuleEntry>>,
}

type Groups = BTreeMap<String, toml::Spanned<Strings>>;

/// What is known of a path in a resource.
#[derive(Deserialize, Serialize, Default, PartialEq, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename = "Entry", expecting = "struct Entry")]
pub(super) struct RuleEntry {
    /// Resource types; `*` and `?` are wildcards, and `@name` is a group from `[types]`.
    pub resource: Option<Strings>,
    /// Limits the rule to these resources or modules, with their instances; `*` and `?` are wildcards.
    pub address: Option<Strings>,
    /// Applies the rule to documents in strings that have all these paths.
    pub shape: Option<Strings>,
    /// Names joined by dots, without indexes; `*` and `**` are wildcards.
    pub path: Option<Strings>,
    /// The fields that identify a block. A key only pairs.
    pub key: Option<Strings>,
    /// Whether a reorder means anything.
    pub order: Option<Order>,
    /// What applying a mere reorder still does; without an `order`, what any update of the path does.
    pub effect: Option<String>,
    /// Who sets the value when the configuration does not.
    pub computed: Option<Computed>,
    /// What the server takes an unset value for.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
    pub default: Option<toml::Value>,
    /// The default holds only while this path, from the top of the resource, is unset.
    pub unless_set: Option<String>,
    /// The default holds only while this path, from the top of the resource, is set.
    pub if_set: Option<String>,
    /// Whether the provider swaps null and zero values in blocks that move.
    pub sdkv2: Option<bool>,
    /// Differences that mean nothing here.
    pub equal: Option<Vec<Equivalence>>,
    /// `equal` holds only of values that match one of these wildcards. One without capitals matches any case, and `!` rules values out.
    pub like: Option<Strings>,
    /// Groups of strings that each mean one value; `""` stands for unset.
    pub aliases: Option<Vec<Vec<String>>>,
    /// This very difference is back after every apply. With `show`, it stays real, and the report says that it did not stick.
    pub reads_back: Option<ReadsBack>,
    /// When and where `tfsift learn` saw it come back.
    pub learned: Option<Learned>,
    /// The attribute beside this one whose changes this one repeats.
    pub repeats: Option<String>,
    /// What becomes of JSON or YAML in this string.
    pub document: Option<Document>,
    /// Every difference at or below the path is noise.
    pub ignore: Option<bool>,
    /// `ignore` holds only while nothing else in the same block changes.
    pub alone: Option<bool>,
    /// The list holds YAML documents, each of which is merged over those before it.
    pub merge: Option<bool>,
    /// The paths whose values say which object a resource of this type is.
    pub named_by: Option<Strings>,
    /// No difference at or below the path is folded.
    pub show: Option<bool>,
    /// The value is a secret.
    pub mask: Option<bool>,
    /// The value is no secret though it is marked, so its copies are not masked.
    pub public: Option<bool>,
    /// `equal`, `aliases`, `mask`, `public`, `effect` or `holds_data` holds only while each of these fields beside the path matches its wildcard.
    pub when: Option<BTreeMap<String, Strings>>,
    /// Fields whose unchanged value may be printed to say which block is meant; `!` rules a name out.
    pub labels: Option<Strings>,
    /// Fields that are printed with every change to their block.
    pub always_label: Option<Strings>,
    /// Whether destroying a resource of this type loses data.
    pub holds_data: Option<HoldsData>,
    /// This change to the path deletes data.
    pub loses_data: Option<Loss>,
    /// A replacement is how this type is updated.
    pub routine: Option<bool>,
    /// While the path has this value, the object or its data cannot be deleted.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
    pub protects: Option<toml::Value>,
    /// The rule is not proven, so what it hides is likely noise.
    pub likely: Option<bool>,
    /// Text that matches this regular expression is a secret anywhere in the plan.
    pub mask_pattern: Option<String>,
    /// The rule yields to every other rule and to the schema.
    pub fallback: Option<bool>,
    /// `order = "keep"` does not apply where each block has its own number in such a field.
    pub ranked_by: Option<Strings>,
    /// Fields to try, in order, as the key of a list that has none; `!` rules a name out.
    pub key_hints: Option<Strings>,
    /// `tfsift rules --check` lets the rule name types, paths and fields that the schema lacks.
    pub older_versions: Option<bool>,
    /// Why the rule is true.
    pub reason: Option<String>,
    /// A link that supports the reason.
    pub evidence: Option<String>,
    /// Conditions on ignoring order.
    pub only_if: Option<OnlyIf>,
}

#[derive(Deserialize, Serialize, PartialEq, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename = "Conditions", expecting = "struct Conditions")]
pub(super) struct OnlyIf {
    /// Every block has a value other than null, "" or 0 in each of these fields.
    pub filled: Option<Strings>,
    /// No two blocks agree in all of these fields.
    pub distinct: Option<Strings>,
    /// No block's value of this field is a directory above another's.
    pub unnested: Option<String>,
    /// No block's value of this field is another's, or leads on to it, as `a` does to `a.b` and `a[0]`.
    pub disjoint: Option<String>,
    /// The same block is first.
    pub first_stays: Option<bool>,
    /// In no block does the field match the wildcard.
    pub without: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize, Serialize, PartialEq, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct ReadsBack {
    /// The value in the configuration. Left out, there is none.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
    pub sent: Option<toml::Value>,
    /// The value that the server answers with. Left out, there is none.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
    pub read: Option<toml::Value>,
    /// A digest of the order in the configuration, which the server does not keep.
    pub order: Option<String>,
    /// The value turns unknown, and comes back the same.
    pub unknown: Option<bool>,
}

#[derive(Deserialize, Serialize, PartialEq, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Learned {
    /// The day of the apply.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub on: Option<toml::value::Datetime>,
    /// The provider's version then. With another, the rule gives likely noise at most.
    pub provider: Option<String>,
    /// The provider, as `NAMESPACE/NAME`.
    pub source: Option<String>,
    /// The rule holds only in this workspace. Left out, it is the default one.
    pub workspace: Option<String>,
    /// The rule holds only with these variable files.
    pub var_files: Option<Vec<String>>,
}

#[derive(Deserialize, Serialize, PartialEq, Clone, Copy)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase", expecting = "`holds_data` takes true, false or \"unknown\"")]
pub(super) enum HoldsData {
    /// It may hold anything, so a destroy cannot be judged.
    Unknown,
    #[serde(untagged)]
    Known(bool),
}

/// One string, or a list of them.
#[derive(Serialize, PartialEq, Clone)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(transform = |schema: &mut schemars::Schema| {
    schema.insert("type".into(), serde_json::json!(["string", "array"]));
}))]
#[serde(rename = "Names")]
pub(super) struct Strings(pub Vec<String>);

pub(super) fn strings(field: &Option<Strings>) -> &[String] {
    field.as_ref().map_or(&[], |strings| &strings.0)
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Strings {
    type Value = Self;

    fn expecting(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("a string or a list of strings")
    }

    fn visit_str<E>(self, name: &str) -> Result<Self, E> {
        Ok(Self(vec![name.to_owned()]))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Self)
    }
}

/// The rules in a file's text, each with its line and its groups spelled out. An error starts with its line.
pub(super) fn parse(text: &str) -> Result<Vec<(usize, RuleEntry)>, String> {
    let newlines: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |offset: usize| newlines.partition_point(|at| *at < offset) + 1;
    let file: RuleFile = toml::from_str(text)
        .map_err(|error| at_line(line_of(error.span().map_or(0, |span| span.start)), error.message()))?;
    for (name, group) in &file.types {
        let Strings(types) = group.get_ref();
        if types.is_empty() || !types.iter().all(|name| is_type(name)) {
            let problem = format!("the group `{name}` takes one or more types in lower case, and no other group");
            return Err(at_line(line_of(group.span().start), &problem));
        }
    }
    let mut entries = Vec::new();
    for entry in file.rule {
        let (line, mut entry) = (line_of(entry.span().start), entry.into_inner());
        if let Some(Strings(types)) = &mut entry.resource {
            *types = spell_out(std::mem::take(types), &file.types).map_err(|problem| at_line(line, &problem))?;
        }
        entries.push((line, entry));
    }
    Ok(entries)
}

fn spell_out(names: Vec<String>, groups: &Groups) -> Result<Vec<String>, String> {
    let mut types = Vec::new();
    for name in names {
        if let Some(group) = name.strip_prefix('@') {
            let missing = || format!("there is no group `{name}`; add it to `[types]` in this file");
            types.extend_from_slice(&groups.get(group).ok_or_else(missing)?.get_ref().0);
        } else {
            types.push(name);
        }
    }
    Ok(types)
}

fn is_type(name: &str) -> bool {
    name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-' | '*' | '?'))
}

fn is_address(pattern: &str) -> bool {
    pattern.contains(['.', '*']) && !pattern.ends_with('.')
}

pub(super) fn at_line(line: usize, problem: &str) -> String {
    format!("line {line}: {problem}")
}

impl ReadsBack {
    fn is_mixed(&self) -> bool {
        let kinds = [self.sent.is_some() || self.read.is_some(), self.order.is_some(), self.unknown.is_some()];
        kinds.into_iter().filter(|is_given| *is_given).count() > 1 || self.unknown == Some(false)
    }
}

impl RuleEntry {
    pub(super) fn only_reads_back(&self) -> bool {
        self.reads_back.is_some()
            && self.shape.is_none()
            && Self { reads_back: None, show: None, effect: None, ..self.claims() } == Self::default()
    }

    /// Without where it applies, and why.
    fn claims(&self) -> Self {
        Self {
            resource: None,
            address: None,
            shape: None,
            path: None,
            reason: None,
            evidence: None,
            older_versions: None,
            likely: None,
            learned: None,
            ..self.clone()
        }
    }

    /// With `reads_back`, `show` speaks of that one difference alone.
    pub(super) fn shows_path(&self) -> bool {
        self.show == Some(true) && self.reads_back.is_none()
    }

    /// A mistake that would leave the rule doing nothing, or something else than its author meant.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let says = self.claims();
        let frees_order = matches!(self.order, Some(Order::Ignore | Order::Set));
        let is_update_effect = self.effect.is_some() && self.order.is_none();
        let marks_type = self.holds_data.is_some() || self.routine.is_some();
        let is_of_type = self.sdkv2.is_some()
            || self.named_by.is_some()
            || self.always_label.is_some()
            || is_update_effect
            || marks_type;
        let is_placed =
            self.resource.is_some() || self.address.is_some() || self.path.is_some() || self.shape.is_some();
        let only_pattern = Self { mask_pattern: self.mask_pattern.clone(), ..Self::default() };
        Some(if says == Self::default() {
            "the rule says nothing; add `key`, `order`, `ignore`, `mask` or another field"
        } else if self.mask_pattern.is_some() {
            if !is_placed && says == only_pattern {
                return None;
            }
            "`mask_pattern` applies to the whole plan; give it a rule of its own, without `resource`, `address` or `path`"
        } else if self.address.as_ref().is_some_and(|all| all.0.is_empty() || !all.0.iter().all(|it| is_address(it))) {
            "`address` takes the address of a resource or a module, such as \"module.edge.*\"; a type goes in `resource`"
        } else if strings(&self.resource).is_empty() && (self.resource.is_some() || self.address.is_none()) {
            "the rule names no `resource`; write `resource = \"*\"` for every type"
        } else if !strings(&self.resource).iter().all(|name| is_type(name)) {
            "`resource` takes a type in lower case, such as \"aws_instance\", and not an address, which goes in `address`"
        } else if strings(&self.path).is_empty() && self.shape.is_none() && !is_of_type {
            "the rule names no `path`; write `path = \"**\"` for every path"
        } else if !frees_order && (self.only_if.is_some() || (self.effect.is_some() && !is_update_effect)) {
            "`only_if`, and `effect` beside an `order`, need `order = \"ignore\"` or `order = \"set\"`"
        } else if self.when.is_some()
            && self.equal.is_none()
            && self.aliases.is_none()
            && self.mask.is_none()
            && self.public.is_none()
            && self.holds_data.is_none()
            && !is_update_effect
        {
            "`when` needs `equal`, `aliases`, `mask`, `public`, `holds_data`, or an `effect` without an `order`"
        } else if self.reads_back.as_ref().is_some_and(ReadsBack::is_mixed) {
            "`reads_back` takes `sent` and `read`, or `order`, or `unknown = true`"
        } else if self.like.is_some() && self.equal.is_none() {
            "`like` needs an `equal`"
        } else if self.like.is_none() && self.equal.iter().flatten().any(|kind| *kind == Equivalence::Unset) {
            "`equal = [\"unset\"]` needs `like`, to say which values are the same as none"
        } else if self.aliases.iter().flatten().any(|group| group.len() < 2) {
            "each group in `aliases` takes two or more strings, as in [[\"TCP\", \"6\"]]"
        } else if (self.unless_set.is_some() || self.if_set.is_some()) && self.default.is_none() {
            "`if_set` and `unless_set` need a `default`"
        } else if marks_type && (self.path.is_some() || self.shape.is_some()) {
            "`holds_data` and `routine` describe a whole resource; give them a rule without a `path`"
        } else if self.protects.as_ref().is_some_and(|value| !value.is_bool() && !value.is_str()) {
            "`protects` takes the value that protects: true, false or a string"
        } else if self.alone.is_some() && self.ignore != Some(true) {
            "`alone` needs `ignore = true`"
        } else if self.ranked_by.is_some() && self.order != Some(Order::Keep) {
            "`ranked_by` needs `order = \"keep\"`"
        } else if (self.mask.is_some() || self.public.is_some()) && self.shape.is_some() {
            "`mask` and `public` take a `path` from the top of the resource, not a `shape`"
        } else {
            return None;
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_json_schema_is_current() {
        crate::assert_schema_is_current::<super::RuleFile>("tfsift.schema.json");
    }
}
