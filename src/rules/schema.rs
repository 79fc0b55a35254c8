//! The output of `terraform providers schema -json`. A type is parsed only when a plan holds it.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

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

/// What the schema says of one value.
#[derive(Default)]
pub(crate) struct Node {
    pub computed: Option<Computed>,
    pub is_set: bool,
    /// Written as a block, not as an attribute.
    pub is_block: bool,
    pub(super) kind: Kind,
    /// Only of an attribute does the schema say whether it is computed.
    pub(super) is_attribute: bool,
    fields: HashMap<String, Node>,
    /// Of a list, a set or a map.
    element: Option<Box<Node>>,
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
        fn without_host(provider: &str) -> Vec<&str> {
            provider.rsplit('/').take(2).collect()
        }
        let raw = self.provider_schemas.iter().find_map(|(name, schemas)| {
            let types = if is_data { &schemas.data_source_schemas } else { &schemas.resource_schemas };
            types.get(type_name).filter(|_| provider.is_empty() || without_host(name) == without_host(provider))
        })?;
        Node::parse(raw)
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

impl Node {
    pub(super) fn parse(type_schema: &RawValue) -> Option<Self> {
        Some(body(&serde_json::from_str::<Json>(type_schema.get()).ok()?["block"], true))
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.fields.iter().map(|(name, field)| (name.as_str(), field))
    }

    /// The value that the next name of a path is looked up in, since paths have no indexes.
    pub(super) fn within_lists(&self) -> &Self {
        self.element().filter(|_| self.kind == Kind::List).map_or(self, Self::within_lists)
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        self.fields.get(name).or(self.element.as_deref())
    }

    /// SDKv2 lets some attributes that are lists of objects be written as blocks.
    pub fn may_be_blocks(&self) -> bool {
        self.is_block || self.element().is_some_and(|element| !element.fields.is_empty())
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
    Node { kind: Kind::Object, is_block, fields: attributes.chain(blocks).collect(), ..Node::default() }
}

fn nest(json: &Json, inner: Node) -> Node {
    match json["nesting_mode"].as_str() {
        Some(mode @ ("list" | "set" | "map")) => {
            Node { is_block: inner.is_block && mode != "map", ..collection(mode, inner) }
        }
        _ => inner,
    }
}

fn collection(kind: &str, element: Node) -> Node {
    let (is_set, kind) = (kind == "set", if kind == "map" { Kind::Map } else { Kind::List });
    Node { kind, is_set, element: Some(Box::new(element)), ..Node::default() }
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
            Node { kind: Kind::Object, fields, ..Node::default() }
        }
        _ if json == "string" => Node { kind: Kind::String, ..Node::default() },
        _ if json == "number" || json == "bool" => Node { kind: Kind::NumberOrBool, ..Node::default() },
        _ => Node::default(),
    }
}
