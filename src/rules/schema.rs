//! The output of `terraform providers schema -json`. A type is parsed only when a plan holds it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::citation::{Citation, Layer};
use super::fact::Computed;

/// By the provider's address.
pub(super) struct Schemas(BTreeMap<String, ProviderSchemas>);

#[derive(Deserialize)]
struct SchemaFile {
    provider_schemas: Option<BTreeMap<String, ProviderSchemas>>,
    format_version: Option<String>,
    /// A plan or a state has this, and a schema does not.
    terraform_version: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct ProviderSchemas {
    resource_schemas: HashMap<String, Box<RawValue>>,
    data_source_schemas: HashMap<String, Box<RawValue>>,
    action_schemas: Option<HashMap<String, Box<RawValue>>>,
}

/// What a schema or the table says of one type.
pub(super) struct Description {
    pub root: SchemaNode,
    pub citation: Arc<Citation>,
    /// For sets. Terraform never shows a set as merely reordered, so if a plan does, a schema of another version may be
    /// out of date, and is cited as a guess.
    pub set_citation: Arc<Citation>,
    /// It lists only the sets, so it cannot say what is a block.
    pub is_partial: bool,
    pub is_sdkv2: bool,
}

impl Description {
    pub fn new(root: SchemaNode, layer: Layer, source: String) -> Self {
        let reason = Some("the provider's schema says so".to_owned());
        let citation = Citation { layer, source, line: None, is_guess: false, reason, evidence: None };
        let set_citation = Arc::new(Citation { is_guess: layer == Layer::Table, ..citation.clone() });
        Self { root, citation: Arc::new(citation), set_citation, is_partial: false, is_sdkv2: false }
    }

    pub fn whole_schema(&self) -> Option<&SchemaNode> {
        if self.is_partial { None } else { Some(&self.root) }
    }
}

/// What the schema says of one value.
#[derive(Default, Clone)]
pub(crate) struct SchemaNode {
    pub computed: Option<Computed>,
    pub is_set: bool,
    /// Written as a block, not as an attribute.
    pub is_block: bool,
    pub(super) kind: SchemaKind,
    /// Only of an attribute does the schema say whether it is computed.
    pub(super) is_attribute: bool,
    fields: Option<Arc<HashMap<String, SchemaNode>>>,
    /// Of a list, a set or a map.
    element: Option<Arc<SchemaNode>>,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub(super) enum SchemaKind {
    Object,
    /// A list or a set.
    List,
    Map,
    String,
    NumberOrBool,
    /// Any value, or a tuple.
    #[default]
    Dynamic,
}

impl Schemas {
    pub fn parse(text: &str) -> Option<Self> {
        let file: SchemaFile = serde_json::from_str(text).ok()?;
        // For a configuration without providers, Terraform writes the format's version alone.
        if file.format_version.is_some() && file.terraform_version.is_none() {
            return Some(Self(file.provider_schemas.unwrap_or_default()));
        }
        file.provider_schemas.map(Self)
    }

    /// Two providers may share a type's name, so the provider must match too, on whichever registry.
    pub fn find(&self, provider: &str, is_data: bool, type_name: &str) -> Option<SchemaNode> {
        let mut candidates = self.0.iter().filter(|(name, _)| provider.is_empty() || is_same_provider(name, provider));
        let raw = candidates.find_map(|(_, schemas)| {
            let types = if is_data { &schemas.data_source_schemas } else { &schemas.resource_schemas };
            types.get(type_name)
        })?;
        SchemaNode::parse(raw)
    }

    pub fn has_provider(&self, provider: &str) -> bool {
        self.0.keys().any(|name| is_same_provider(name, provider))
    }

    /// Every type by name, with whether it is a resource.
    pub fn types(&self) -> impl Iterator<Item = (&str, bool, &RawValue)> {
        self.0.values().flat_map(|provider| {
            let resources = provider.resource_schemas.iter().map(|entry| (entry, true));
            let others = provider.data_source_schemas.iter().chain(provider.action_schemas.iter().flatten());
            let all = resources.chain(others.map(|entry| (entry, false)));
            all.map(|((name, raw), is_resource)| (name.as_str(), is_resource, &**raw))
        })
    }
}

/// On whichever registry.
pub(super) fn is_same_provider(one: &str, other: &str) -> bool {
    one.rsplit('/').take(2).eq(other.rsplit('/').take(2))
}

impl SchemaNode {
    pub(super) fn of_kind(kind: SchemaKind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub(super) fn object(fields: HashMap<String, Self>, is_block: bool) -> Self {
        Self { kind: SchemaKind::Object, is_block, fields: Some(Arc::new(fields)), ..Self::default() }
    }

    pub(super) fn computed_as(self, computed: Computed) -> Self {
        Self { computed: Some(computed), ..self }
    }

    pub(super) fn parse(type_schema: &RawValue) -> Option<Self> {
        Some(body(&serde_json::from_str::<Json>(type_schema.get()).ok()?["block"], true))
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.fields.iter().flat_map(|fields| fields.iter()).map(|(name, field)| (name.as_str(), field))
    }

    /// The value that the next name of a path is looked up in, since paths have no indexes.
    pub(super) fn within_lists(&self) -> &Self {
        match self.element() {
            Some(element) if self.kind == SchemaKind::List => element.within_lists(),
            _ => self,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        match &self.fields {
            Some(fields) => fields.get(name),
            None if self.kind == SchemaKind::Map => self.element(),
            None => None,
        }
    }

    /// SDKv2 lets some attributes that are lists of objects be written as blocks.
    pub fn may_be_blocks(&self) -> bool {
        self.is_block || self.element().is_some_and(|element| element.fields().next().is_some())
    }

    pub fn element(&self) -> Option<&Self> {
        self.element.as_deref()
    }
}

fn entries(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

fn body(json: &Json, is_block: bool) -> SchemaNode {
    let attributes = entries(&json["attributes"]).map(|(name, json)| (name.clone(), attribute(json)));
    let blocks =
        entries(&json["block_types"]).map(|(name, json)| (name.clone(), nest(json, body(&json["block"], true))));
    SchemaNode::object(attributes.chain(blocks).collect(), is_block)
}

fn nest(json: &Json, inner: SchemaNode) -> SchemaNode {
    match json["nesting_mode"].as_str() {
        Some(mode @ ("list" | "set" | "map")) => collection(mode, inner),
        _ => inner,
    }
}

pub(super) fn collection(kind: &str, element: SchemaNode) -> SchemaNode {
    let (is_set, kind) = (kind == "set", if kind == "map" { SchemaKind::Map } else { SchemaKind::List });
    let is_block = element.is_block && kind == SchemaKind::List;
    SchemaNode { kind, is_set, is_block, element: Some(Arc::new(element)), ..SchemaNode::default() }
}

fn attribute(json: &Json) -> SchemaNode {
    let node = match json.get("nested_type") {
        Some(nested) => nest(nested, body(nested, false)),
        None => of_type(&json["type"]),
    };
    let kind = if json["optional"] == true { Computed::Optional } else { Computed::Only };
    let computed = if json["computed"] == true { Some(kind) } else { None };
    SchemaNode { computed, is_attribute: true, ..node }
}

fn of_type(json: &Json) -> SchemaNode {
    match json[0].as_str() {
        Some(kind @ ("list" | "set" | "map")) => collection(kind, of_type(&json[1])),
        Some("object") => {
            let fields = entries(&json[1]).map(|(name, json)| (name.clone(), of_type(json))).collect();
            SchemaNode::object(fields, false)
        }
        _ if json == "string" => SchemaNode::of_kind(SchemaKind::String),
        _ if json == "number" || json == "bool" => SchemaNode::of_kind(SchemaKind::NumberOrBool),
        _ => SchemaNode::default(),
    }
}
