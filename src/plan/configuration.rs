//! The plan's `configuration`: each resource's expressions, and what their references lead to.

use std::collections::{BTreeMap, HashMap};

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
    provider_config: BTreeMap<String, Provider<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Provider<'a> {
    #[serde(deserialize_with = "or_default")]
    pub module_address: Address<'a>,
    pub expressions: Raw<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Module<'a> {
    #[serde(deserialize_with = "or_default")]
    resources: Vec<Resource<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub module_calls: BTreeMap<String, Call<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub variables: BTreeMap<String, Declaration<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub outputs: BTreeMap<String, Output<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Resource<'a> {
    address: String,
    pub expressions: Raw<'a>,
    pub provisioners: Raw<'a>,
    provider_config_key: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub depends_on: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Call<'a> {
    #[serde(deserialize_with = "or_default")]
    pub expressions: BTreeMap<String, Expression<'a>>,
    #[serde(deserialize_with = "or_default")]
    depends_on: Vec<String>,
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

/// The configuration, indexed by addresses without instance keys.
#[derive(Default)]
pub(crate) struct Index<'c> {
    whole: Option<&'c Configuration<'c>>,
    resources: HashMap<Address<'static>, &'c Resource<'c>>,
    calls: HashMap<Address<'static>, &'c Call<'c>>,
}

impl<'c> Index<'c> {
    pub fn new(configuration: Option<&'c Configuration<'c>>) -> Self {
        let mut index = Self { whole: configuration, ..Self::default() };
        let mut modules = Vec::from_iter(configuration.map(|whole| (Address::default(), &whole.root_module)));
        while let Some((path, module)) = modules.pop() {
            index.resources.extend(module.resources.iter().map(|resource| (path.join(&resource.address), resource)));
            for (name, call) in &module.module_calls {
                let child = path.join(&format!("module.{name}"));
                index.calls.insert(child.clone(), call);
                modules.push((child, &call.module));
            }
        }
        index
    }

    pub fn resource(&self, instance: &Address) -> Option<&'c Resource<'c>> {
        self.resources.get(&instance.without_keys()).copied()
    }

    pub fn output(&self, name: &str) -> Option<&'c Expression<'c>> {
        Some(&self.whole?.root_module.outputs.get(name)?.expression)
    }

    /// The settings of the provider that manages a resource.
    pub fn provider(&self, resource: &Resource) -> Option<&'c Provider<'c>> {
        let (providers, key) = (&self.whole?.provider_config, resource.provider_config_key.as_deref()?);
        // Before Terraform 1.2, the key of an inherited provider starts with its module's name.
        providers.get(key).or_else(|| providers.get(key.rsplit_once(':')?.1))
    }

    pub fn call(&self, module: &Address) -> Option<&'c Call<'c>> {
        self.calls.get(&module.without_keys()).copied()
    }

    /// Each `depends_on` that holds for a resource, its own and those of the calls around it: what has it, and what
    /// it names.
    pub fn depends_on(&self, module: &Address, instance: &Address, resource: &Resource) -> Vec<[Address<'static>; 2]> {
        let named = |module: &Address, name: &String| {
            let name = Address::new(name).without_keys();
            let parts = name.as_str().split('.').take(if name.as_str().starts_with("data.") { 3 } else { 2 });
            module.join(&parts.collect::<Vec<_>>().join("."))
        };
        let own = |name| [instance.without_last_key().owned(), named(module, name)];
        let mut sources: Vec<_> = resource.depends_on.iter().map(own).collect();
        for module in module.with_callers() {
            let awaited = self.call(&module).into_iter().flat_map(|call| &call.depends_on);
            sources.extend(awaited.map(|name| [module.without_last_key().owned(), named(&module.caller(), name)]));
        }
        sources
    }
}
