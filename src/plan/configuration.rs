//! The plan's `configuration`: each resource's expressions, and what their references lead to.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::address::Address;
use super::field::or_default;
use crate::value::Raw;

/// Bounds the work on a reference that fans out through many modules.
const MAX_REFERENCES_FOLLOWED: usize = 1_000;

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Configuration<'a> {
    #[serde(deserialize_with = "or_default")]
    pub root_module: Module<'a>,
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
    outputs: BTreeMap<String, Output<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Resource<'a> {
    address: String,
    pub expressions: Raw<'a>,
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
struct Output<'a> {
    expression: Expression<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Expression<'a> {
    pub constant_value: Raw<'a>,
    #[serde(deserialize_with = "or_default")]
    references: Vec<String>,
}

/// Where a reference ends up, once module variables and outputs are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// Every instance of a resource, or of a module that `depends_on` names.
    Object(Address<'static>),
    /// A value that is known while planning, though the plan does not say whether it changed.
    Known,
    /// A local value or the like, which the plan does not define.
    Untraceable,
}

/// The configuration, indexed by addresses without instance keys.
#[derive(Default)]
pub(crate) struct Index<'c> {
    resources: HashMap<Address<'static>, &'c Resource<'c>>,
    calls: HashMap<Address<'static>, &'c Call<'c>>,
}

impl<'c> Index<'c> {
    pub fn new(configuration: Option<&'c Configuration<'c>>) -> Self {
        let mut index = Self::default();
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

    /// Follows the references of one expression in the module instance `module`.
    pub fn sources(&self, module: &Address, references: &[String]) -> Vec<Source> {
        let mut sources = Vec::new();
        let mut expressions = vec![(module.owned(), references)];
        let mut followed = 0;
        while let Some((module, references)) = expressions.pop() {
            followed += references.len();
            if followed > MAX_REFERENCES_FOLLOWED {
                return vec![Source::Untraceable];
            }
            if references.is_empty() {
                sources.push(Source::Known);
            }
            let mut references: Vec<_> = references.iter().map(|name| Address::new(name).without_keys()).collect();
            references.dedup();
            for reference in references.iter().map(Address::as_str) {
                let object = |name: String| Source::Object(module.join(&name));
                match *reference.split('.').collect::<Vec<_>>() {
                    ["each", "key"] | ["count", "index"] => {}
                    ["path" | "terraform", ..] => sources.push(Source::Known),
                    ["var", ..] if module.is_root() => sources.push(Source::Known),
                    ["var", name] => match self.call(&module).and_then(|call| call.expressions.get(name)) {
                        Some(given) => expressions.push((module.caller(), &given.references)),
                        None => sources.push(Source::Known),
                    },
                    ["module", name, output] => {
                        let child = module.join(&format!("module.{name}")).without_keys();
                        match self.call(&child).and_then(|call| call.module.outputs.get(output)) {
                            Some(output) => expressions.push((child, &output.expression.references)),
                            None => sources.push(Source::Untraceable),
                        }
                    }
                    // Terraform lists each prefix of a reference too, so these are covered by another entry.
                    ["var", _, ..] | ["module", _, _, ..] => {}
                    ["module", _]
                        if references.iter().any(|other| other.as_str().starts_with(&format!("{reference}."))) => {}
                    ["data", kind, name, ..] => sources.push(object(format!("data.{kind}.{name}"))),
                    ["local" | "each" | "self" | "module" | "ephemeral", ..] | [] | [_] => {
                        sources.push(Source::Untraceable)
                    }
                    [kind, name, ..] => sources.push(object(format!("{kind}.{name}"))),
                }
            }
        }
        sources.dedup();
        sources
    }
}
