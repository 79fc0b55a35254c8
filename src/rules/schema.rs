//! The output of `terraform providers schema -json`. A type is parsed only when a plan holds it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::citation::{Citation, Layer};
use super::fact::Computed;

#[derive(Deserialize)]
#[serde(try_from = "SchemaFile")]
pub(super) struct Schemas {
    provider_schemas: BTreeMap<String, Provider>,
}

#[derive(Deserialize)]
struct SchemaFile {
    provider_schemas: Option<BTreeMap<String, Provider>>,
    format_version: Option<String>,
    /// A plan or a state has this, and a schema does not.
    terraform_version: Option<String>,
}

impl TryFrom<SchemaFile> for Schemas {
    type Error = &'static str;

    /// For a configuration without providers, Terraform writes the format's version alone.
    fn try_from(file: SchemaFile) -> Result<Self, Self::Error> {
        let is_empty = file.format_version.is_some() && file.terraform_version.is_none();
        Ok(Self { provider_schemas: file.provider_schemas.or(is_empty.then(BTreeMap::new)).ok_or("no schemas")? })
    }
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Provider {
    resource_schemas: HashMap<String, Box<RawValue>>,
    data_source_schemas: HashMap<String, Box<RawValue>>,
    action_schemas: Option<HashMap<String, Box<RawValue>>>,
}

/// What a schema or the table says of one type.
pub(super) struct Description {
    pub root: Node,
    pub citation: Arc<Citation>,
    /// A true set shows no mere reorder, so where a plan has one, a schema of another version is wrong.
    pub set_citation: Arc<Citation>,
    /// It knows only of sets, and so not what is a block.
    pub is_partial: bool,
    pub is_sdkv2: bool,
}

impl Description {
    pub fn new(root: Node, layer: Layer, source: String) -> Self {
        let reason = Some("the provider's schema says so".to_owned());
        let citation = Citation { layer, source, line: None, is_guess: false, reason, evidence: None };
        let set_citation = Arc::new(Citation { is_guess: layer == Layer::Table, ..citation.clone() });
        Self { root, citation: Arc::new(citation), set_citation, is_partial: false, is_sdkv2: false }
    }
}

/// What the schema says of one value.
#[derive(Default, Clone)]
pub(crate) struct Node {
    pub computed: Option<Computed>,
    pub is_set: bool,
    /// Written as a block, not as an attribute.
    pub is_block: bool,
    pub(super) kind: Kind,
    /// Only of an attribute does the schema say whether it is computed.
    pub(super) is_attribute: bool,
    fields: Option<Arc<HashMap<String, Node>>>,
    /// Of a list, a set or a map.
    element: Option<Arc<Node>>,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub(super) enum Kind {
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
    /// Two providers may share a type's name, so the provider must match too, on whichever registry.
    pub fn find(&self, provider: &str, is_data: bool, type_name: &str) -> Option<Node> {
        let raw = self.provider_schemas.iter().find_map(|(name, schemas)| {
            let types = if is_data { &schemas.data_source_schemas } else { &schemas.resource_schemas };
            types.get(type_name).filter(|_| provider.is_empty() || is_same_provider(name, provider))
        })?;
        Node::parse(raw)
    }

    pub fn has_provider(&self, provider: &str) -> bool {
        self.provider_schemas.keys().any(|name| is_same_provider(name, provider))
    }

    /// Every type by name, with whether it is a resource.
    pub fn types(&self) -> impl Iterator<Item = (&str, bool, &RawValue)> {
        self.provider_schemas.values().flat_map(|provider| {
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

impl Node {
    pub(super) fn of_kind(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub(super) fn object(fields: HashMap<String, Self>, is_block: bool) -> Self {
        Self { kind: Kind::Object, is_block, fields: Some(Arc::new(fields)), ..Self::default() }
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
        self.element().filter(|_| self.kind == Kind::List).map_or(self, Self::within_lists)
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        match &self.fields {
            Some(fields) => fields.get(name),
            None => self.element().filter(|_| self.kind == Kind::Map),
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

fn body(json: &Json, is_block: bool) -> Node {
    let attributes = entries(&json["attributes"]).map(|(name, json)| (name.clone(), attribute(json)));
    let blocks =
        entries(&json["block_types"]).map(|(name, json)| (name.clone(), nest(json, body(&json["block"], true))));
    Node::object(attributes.chain(blocks).collect(), is_block)
}

fn nest(json: &Json, inner: Node) -> Node {
    match json["nesting_mode"].as_str() {
        Some(mode @ ("list" | "set" | "map")) => collection(mode, inner),
        _ => inner,
    }
}

pub(super) fn collection(kind: &str, element: Node) -> Node {
    let (is_set, kind) = (kind == "set", if kind == "map" { Kind::Map } else { Kind::List });
    let is_block = element.is_block && kind == Kind::List;
    Node { kind, is_set, is_block, element: Some(Arc::new(element)), ..Node::default() }
}

fn attribute(json: &Json) -> Node {
    let node = match json.get("nested_type") {
        Some(nested) => nest(nested, body(nested, false)),
        None => of_type(&json["type"]),
    };
    let computed = if json["optional"] == true { Computed::Optional } else { Computed::Only };
    Node { computed: (json["computed"] == true).then_some(computed), is_attribute: true, ..node }
}

fn of_type(json: &Json) -> Node {
    match json[0].as_str() {
        Some(kind @ ("list" | "set" | "map")) => collection(kind, of_type(&json[1])),
        Some("object") => {
            let fields = entries(&json[1]).map(|(name, json)| (name.clone(), of_type(json))).collect();
            Node::object(fields, false)
        }
        _ if json == "string" => Node::of_kind(Kind::String),
        _ if json == "number" || json == "bool" => Node::of_kind(Kind::NumberOrBool),
        _ => Node::default(),
    }
}
