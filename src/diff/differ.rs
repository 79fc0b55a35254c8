//! One plan, with all that its entries are compared by. Any later stage can have an entry opened or compared again.

use std::sync::Arc;

use foldhash::HashMap;

use super::open::{Marks, Opened, Opener};
use super::place::{Arena, Folding};
use super::walk::Setting;
use crate::config::Config;
use crate::plan::{Address, Plan, RawChange, ResourceChange};
use crate::rules::{Rules, TypeKey, TypeRules, Whose};
use crate::secrets::SecretIndex;
use crate::value::{Sides, Value};

pub(crate) struct Differ<'p> {
    pub plan: &'p Plan<'p>,
    /// The name of its stack, which may have learned rules.
    pub stack: &'p str,
    pub pairs_blindly: bool,
    pub config: &'p Config<'p>,
    pub rules: &'p Rules,
    pub secrets: &'p SecretIndex<'p>,
    pub marks: Marks,
    types: HashMap<TypeKey<'p>, OfType>,
    /// The fields from a newer Terraform that each entry has, by its index.
    pub(super) new_fields: HashMap<usize, Vec<&'p str>>,
    drift: HashMap<&'p str, &'p ResourceChange<'p>>,
}

struct OfType {
    /// The rules that say what differences mean.
    meanings: Arc<TypeRules>,
    /// The rules that say what is secret.
    masks: Arc<TypeRules>,
}

/// A value of this resource or output is nested too deeply, or repeats a key.
pub(crate) struct BadValue(pub Address<'static>);

impl<'p> Differ<'p> {
    /// `meanings` and `masks` choose whose rules say what differences mean, and whose say what is secret.
    pub fn new(
        (stack, plan): (&'p str, &'p Plan<'p>),
        config: &'p Config<'p>,
        rules: &'p Rules,
        secrets: &'p SecretIndex<'p>,
        meanings: Whose,
        masks: Whose,
    ) -> Self {
        let actions = plan.action_invocations.iter().map(|each| rules.key(&each.type_name, each.address.as_str()));
        let mut types = HashMap::default();
        for key in plan.reported().map(|entry| type_key(rules, stack, entry)).chain(actions).chain([rules.key("", "")])
        {
            types.entry(key).or_insert_with_key(|key| OfType {
                meanings: rules.for_type(key, meanings),
                masks: rules.for_type(key, masks),
            });
        }
        let mut new_fields: HashMap<_, Vec<_>> = HashMap::default();
        for field in &plan.new_fields {
            if let Some(entry) = field.resource {
                new_fields.entry(entry).or_default().push(field.name.as_str());
            }
        }
        let drift = plan
            .resource_drift
            .iter()
            .filter(|entry| entry.deposed.is_none())
            .map(|entry| (entry.address.as_str(), entry))
            .collect();
        Self {
            plan,
            stack,
            pairs_blindly: false,
            config,
            rules,
            secrets,
            marks: Marks::of(plan),
            types,
            new_fields,
            drift,
        }
    }

    pub fn key(&self, entry: &'p ResourceChange<'p>) -> TypeKey<'p> {
        type_key(self.rules, self.stack, entry)
    }

    /// What happened to the object of a planned change outside Terraform.
    pub fn drift_of(&self, entry: &ResourceChange) -> Option<&'p ResourceChange<'p>> {
        if entry.deposed.is_some() { None } else { self.drift.get(entry.address.as_str()).copied() }
    }

    /// For an entry that does anything.
    pub fn rules_of(&self, entry: &'p ResourceChange<'p>) -> &TypeRules {
        &self.types[&self.key(entry)].meanings
    }

    /// The two sides of an entry, with every mark.
    pub fn sides(&self, entry: &'p ResourceChange<'p>) -> Option<Sides<Value<'p>>> {
        let Opened { before, after, .. } = self.open(&self.key(entry), &entry.change, &entry.address).ok()?;
        Some(Sides { before, after })
    }

    pub(super) fn opener(&self, key: &TypeKey<'p>) -> Opener<'_> {
        Opener { rules: &self.types[key].masks, marks: self.marks }
    }

    pub(super) fn open(
        &self,
        key: &TypeKey<'p>,
        change: &RawChange<'p>,
        address: &Address,
    ) -> Result<Opened<'p>, BadValue> {
        self.opener(key).resource(change).ok_or_else(|| BadValue(address.owned()))
    }

    /// For values of `entry`, with all that its configuration says of them.
    pub fn setting<'v>(&'v self, entry: &'p ResourceChange<'p>, arena: &'v Arena<'v>) -> Setting<'v> {
        Setting {
            body: self.config.body(&entry.address).map(|body| &*arena.bodies.alloc(body)),
            has_unknown_inputs: self.config.has_unknown_inputs(&entry.address),
            ..self.plain_setting(&self.key(entry), arena)
        }
    }

    /// For values that no configuration and no other resource explains.
    pub(super) fn plain_setting<'v>(&'v self, key: &TypeKey<'p>, arena: &'v Arena<'v>) -> Setting<'v> {
        Setting {
            arena,
            secrets: self.secrets,
            rules: &self.types[key].meanings,
            body: None,
            has_unknown_inputs: true,
            is_replacement: false,
            replace_paths: &[],
            folding: Folding::On,
            pairs_blindly: self.pairs_blindly,
            consequences: &[],
        }
    }
}

fn type_key<'e>(rules: &Rules, stack: &str, entry: &'e ResourceChange) -> TypeKey<'e> {
    let key = rules.key(&entry.type_name, entry.address.as_str());
    let learned = rules.learned_scope(stack, entry.address.as_str());
    TypeKey { provider: &entry.provider_name, is_data: entry.is_data(), learned, ..key }
}
