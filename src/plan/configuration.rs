//! The fields of a plan's `configuration`. The `config` module reads them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::address::Address;
use super::field::or_default;
use crate::value::Raw;

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Configuration<'a> {
    #[serde(deserialize_with = "or_default")]
    pub root_module: Module<'a>,
    #[serde(deserialize_with = "or_default")]
    pub provider_config: BTreeMap<String, ProviderBlock<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct ProviderBlock<'a> {
    /// The provider's source address.
    pub full_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub module_address: Address<'a>,
    pub expressions: Raw<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Module<'a> {
    #[serde(deserialize_with = "or_default")]
    pub resources: Vec<ResourceBlock<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub module_calls: BTreeMap<String, ModuleCall<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub variables: BTreeMap<String, Declaration<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub outputs: BTreeMap<String, Output<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct ResourceBlock<'a> {
    pub address: String,
    pub expressions: Raw<'a>,
    pub provisioners: Raw<'a>,
    pub provider_config_key: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub depends_on: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct ModuleCall<'a> {
    #[serde(deserialize_with = "or_default")]
    pub expressions: BTreeMap<String, Expression<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub depends_on: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub module: Module<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Declaration<'a> {
    #[serde(deserialize_with = "or_default")]
    pub sensitive: bool,
    pub default: Raw<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Output<'a> {
    pub expression: Expression<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Expression<'a> {
    pub constant_value: Raw<'a>,
    #[serde(deserialize_with = "or_default")]
    pub references: Vec<String>,
}
