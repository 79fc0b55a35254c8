//! What the configuration says: the expressions of each resource, and where their references lead.
//!
//! No other stage reads a plan's `configuration`, except to find its sensitive variables.

mod body;
mod references;
pub(crate) mod source;
mod unknowns;

pub(crate) use body::{Body, Origins, Written, references_in};
use foldhash::HashMap;
pub(crate) use references::{ObjectReference, Referent, Target};
use source::Source;
use unknowns::UnknownInputs;

use crate::plan::configuration::{Configuration, Expression, ModuleCall, ProviderBlock, ResourceBlock};
use crate::plan::{Address, Plan};

/// A plan's configuration, indexed by addresses without instance keys.
pub(crate) struct Config<'p> {
    whole: Option<&'p Configuration<'p>>,
    resources: HashMap<Address<'static>, &'p ResourceBlock<'p>>,
    calls: HashMap<Address<'static>, &'p ModuleCall<'p>>,
    unknown_inputs: UnknownInputs,
    /// That of the saved plan.
    source: Option<&'p Source>,
}

/// One entry of a `depends_on`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct DependsOn {
    /// The resource or module that has it.
    pub dependent: Address<'static>,
    pub on: Address<'static>,
}

impl<'p> Config<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let whole = plan.configuration.as_ref();
        let (mut resources, mut calls) = (HashMap::default(), HashMap::default());
        let mut modules = Vec::from_iter(whole.map(|whole| (Address::default(), &whole.root_module)));
        while let Some((path, module)) = modules.pop() {
            resources.extend(module.resources.iter().map(|resource| (path.join(&resource.address), resource)));
            for (name, call) in &module.module_calls {
                let child = path.join(&format!("module.{name}"));
                calls.insert(child.clone(), call);
                modules.push((child, &call.module));
            }
        }
        Self { whole, resources, calls, unknown_inputs: UnknownInputs::new(plan), source: None }
    }

    pub fn with_source(self, source: Option<&'p Source>) -> Self {
        Self { source: source.filter(|it| it.is_saved), ..self }
    }

    pub fn resource(&self, instance: &Address) -> Option<&'p ResourceBlock<'p>> {
        self.resources.get(&instance.without_keys()).copied()
    }

    /// The arguments and blocks of a resource. `None` if the configuration does not have it.
    pub fn body(&self, instance: &Address) -> Option<Body<'p>> {
        let block = self.resource(instance)?;
        let mut body = Body::new(block.expressions);
        let directory = self.source.and_then(|source| source.directory_of(&instance.module()));
        body.source = directory.map(|directory| (directory, block.address.clone()));
        Some(body)
    }

    pub fn call(&self, module: &Address) -> Option<&'p ModuleCall<'p>> {
        self.calls.get(&module.without_keys()).copied()
    }

    pub fn output(&self, name: &str) -> Option<&'p Expression<'p>> {
        Some(&self.whole?.root_module.outputs.get(name)?.expression)
    }

    /// The settings of the provider that manages a resource.
    pub fn provider(&self, resource: &ResourceBlock) -> Option<&'p ProviderBlock<'p>> {
        let (providers, key) = (&self.whole?.provider_config, resource.provider_config_key.as_deref()?);
        // Before Terraform 1.2, the key of an inherited provider starts with its module's name.
        providers.get(key).or_else(|| providers.get(key.rsplit_once(':')?.1))
    }

    /// Every block of settings for a provider, by its key. Where a module calls the provider by another local name, a
    /// resource's own key leads to an empty one.
    pub fn providers_named(&self, source: &str) -> Vec<(&'p str, &'p ProviderBlock<'p>)> {
        let all = self.whole.into_iter().flat_map(|whole| &whole.provider_config);
        let named = all.filter(|(_, block)| block.full_name.as_deref().is_none_or(|name| name == source));
        named.map(|(key, block)| (key.as_str(), block)).collect()
    }

    /// Each `depends_on` that holds for a resource: its own, and those of the calls around it.
    pub fn depends_on(&self, module: &Address, instance: &Address) -> Vec<DependsOn> {
        let mut found = Vec::new();
        for name in self.resource(instance).into_iter().flat_map(|resource| &resource.depends_on) {
            found.push(DependsOn { dependent: instance.without_last_key().owned(), on: named(module, name) });
        }
        for module in module.with_callers() {
            for name in self.call(&module).into_iter().flat_map(|call| &call.depends_on) {
                found.push(DependsOn {
                    dependent: module.without_last_key().owned(),
                    on: named(&module.caller(), name),
                });
            }
        }
        found
    }
}

/// The resource or module that a `depends_on` in `module` names.
fn named(module: &Address, reference: &str) -> Address<'static> {
    let name = Address::new(reference).without_keys();
    let length = if name.as_str().starts_with("data.") { 3 } else { 2 };
    module.join(&name.as_str().split('.').take(length).collect::<Vec<_>>().join("."))
}
