//! The fields of a plan. Values stay borrowed raw JSON until a later stage opens them, one resource at a time.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::address::Address;
use super::configuration::Configuration;
use super::field::{Word, or_default, short_list};
use crate::value::Raw;

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Plan<'a> {
    pub format_version: Option<String>,
    pub terraform_version: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub variables: BTreeMap<String, Variable<'a>>,
    pub(super) planned_values: Option<IgnoredAny>,
    pub(super) resource_changes: Option<Vec<ResourceChange<'a>>>,
    #[serde(deserialize_with = "or_default")]
    pub resource_drift: Vec<ResourceChange<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub deferred_changes: Vec<Deferred<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub output_changes: BTreeMap<Word<'a>, RawChange<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub action_invocations: Vec<Invocation<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub deferred_action_invocations: Vec<Deferred<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub relevant_attributes: Vec<RelevantAttribute<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub checks: Vec<CheckResult<'a>>,
    /// What Terraform 1.2 had in place of `checks`.
    #[serde(deserialize_with = "or_default")]
    pub condition_results: Vec<ConditionResult<'a>>,
    pub prior_state: Option<PriorState<'a>>,
    pub configuration: Option<Configuration<'a>>,
    pub applyable: Option<bool>,
    pub complete: Option<bool>,
    #[serde(deserialize_with = "or_default")]
    pub errored: bool,
    /// Fields that this version of tfsift has never heard of.
    #[serde(skip)]
    pub new_fields: Vec<NewField>,
}

pub(crate) struct NewField {
    /// The index in `resource_changes`, unless the field is the plan's own.
    pub resource: Option<usize>,
    pub name: String,
}

impl<'a> Plan<'a> {
    pub fn resource_changes(&self) -> &[ResourceChange<'a>] {
        self.resource_changes.as_deref().unwrap_or_default()
    }

    pub fn deferred_resources(&self) -> impl Iterator<Item = &ResourceChange<'a>> {
        self.deferred_changes.iter().filter_map(|deferred| deferred.resource_change.as_ref())
    }

    /// Every entry that does anything: planned, drifted or deferred.
    pub fn reported(&self) -> impl Iterator<Item = &ResourceChange<'a>> {
        let entries = self.resource_changes().iter().chain(&self.resource_drift).chain(self.deferred_resources());
        entries.filter(|entry| entry.is_reported())
    }

    pub(super) fn fill_in_addresses(&mut self) {
        for entry in self.resource_drift.iter_mut().chain(self.resource_changes.iter_mut().flatten()) {
            if entry.address.is_root() {
                let mode = if entry.is_data() { "data." } else { "" };
                let key = entry.index.map(|key| format!("[{}]", key.get())).unwrap_or_default();
                entry.address = entry.module.join(&format!("{mode}{}.{}{key}", &*entry.type_name, &*entry.name));
            }
        }
    }

    fn is_older_than(&self, version: [u32; 3]) -> bool {
        let parts = self.terraform_version.as_deref().unwrap_or_default().split(['.', '-']);
        let own: Vec<u32> = parts.map_while(|part| part.parse().ok()).take(3).collect();
        own.len() == 3 && own[..] < version[..]
    }

    /// Before 0.15 a plan has no marks, and before 0.15.2 it lacks those of providers.
    pub fn lacks_marks(&self) -> bool {
        let resources = self.resource_changes().iter().map(|resource| &resource.change);
        let mut changes = resources.chain(self.output_changes.values());
        let has_none = changes.all(|change| change.before_sensitive.is_none() && change.after_sensitive.is_none());
        self.format_version.as_deref() == Some("0.1") && (self.is_older_than([0, 15, 2]) || has_none)
    }

    /// Before 1.1 it lacks those inside nested attributes.
    pub fn lacks_nested_marks(&self) -> bool {
        self.is_older_than([1, 1, 0])
    }

    /// Before 1.2 it does not say which attributes it depends on.
    pub fn lacks_relevant_attributes(&self) -> bool {
        matches!(self.format_version.as_deref(), None | Some("0.1" | "0.2" | "1.0"))
            && self.relevant_attributes.is_empty()
    }

    /// OpenTofu never names itself, but it has its own registry, and no `applyable` as Terraform has had since 1.8.
    pub fn is_opentofu(&self) -> bool {
        let version = self.terraform_version.as_deref().unwrap_or_default();
        let minor = version.strip_prefix("1.").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        let own_registry = |resource: &ResourceChange| resource.provider_name.contains("opentofu");
        self.applyable.is_none() && (minor >= Some(8) || self.resource_changes().iter().any(own_registry))
    }

    /// No field names the mode, but only a refresh-only plan has drift and no entry for any resource. Terraform
    /// calls one that only records moves not applyable.
    pub fn is_refresh_only(&self) -> bool {
        let has_moves = || self.resource_drift.iter().any(|entry| entry.moved_from().is_some());
        let has_drift = !self.resource_drift.is_empty() && (self.applyable != Some(false) || has_moves());
        self.resource_changes().is_empty() && !self.errored && has_drift
    }

    /// The managed resources of the prior state that have no entry, though a whole plan has one for each.
    pub fn unplanned(&self) -> Vec<&Address<'a>> {
        let entries = || self.resource_changes().iter().chain(self.deferred_resources());
        let plans_nothing = entries().next().is_none() && !self.errored;
        if plans_nothing && (!self.resource_drift.is_empty() || self.complete == Some(true)) {
            return Vec::new();
        }
        let planned: HashSet<_> =
            entries().flat_map(|entry| [Some(&entry.address), entry.previous_address.as_deref()]).flatten().collect();
        // Terraform 0.12 leaves modules and keys out of a state's addresses.
        let mut names = HashSet::default();
        if self.is_older_than([0, 14, 0]) {
            names.extend(entries().map(|entry| (&entry.type_name, &entry.name)));
        }
        let stored = self.prior_state.iter().flat_map(PriorState::resources).filter(|each| each.mode == "managed");
        let unplanned =
            stored.filter(|each| !planned.contains(&each.address) && !names.contains(&(&each.type_name, &each.name)));
        let mut addresses: Vec<_> = unplanned.map(|each| &each.address).collect();
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }
}

#[derive(Deserialize)]
pub(crate) struct Variable<'a> {
    #[serde(borrow)]
    pub value: Raw<'a>,
}

/// A plan may have a million, so the fields that few of them have are boxed.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(crate) struct ResourceChange<'a> {
    /// The drift entries of Terraform 1.0.0 have none.
    #[serde(default, deserialize_with = "or_default")]
    pub address: Address<'a>,
    index: Raw<'a>,
    pub previous_address: Option<Box<Address<'a>>>,
    #[serde(default, deserialize_with = "or_default", rename = "module_address")]
    pub module: Address<'a>,
    #[serde(default, deserialize_with = "or_default")]
    pub mode: Word<'a>,
    #[serde(default, deserialize_with = "or_default", rename = "type")]
    pub type_name: Word<'a>,
    #[serde(default, deserialize_with = "or_default")]
    pub name: Word<'a>,
    #[serde(default, deserialize_with = "or_default")]
    pub provider_name: Word<'a>,
    pub deposed: Option<Box<Word<'a>>>,
    pub action_reason: Option<Box<Word<'a>>>,
    pub change: RawChange<'a>,
}

impl ResourceChange<'_> {
    pub fn is_data(&self) -> bool {
        self.mode == "data"
    }

    /// Empty if the plan gives none.
    pub fn reason(&self) -> &str {
        self.action_reason.as_deref().map_or("", |reason| reason)
    }

    pub fn moved_from(&self) -> Option<&Address<'_>> {
        self.previous_address.as_deref().filter(|previous| **previous != self.address)
    }

    pub fn is_moved_or_imported(&self) -> bool {
        self.moved_from().is_some() || self.change.importing.is_some()
    }

    pub fn is_destroyed(&self) -> bool {
        !self.is_data() && self.change.actions.iter().any(|action| *action == "delete")
    }

    /// Its address within its module.
    pub fn local_address(&self) -> &str {
        self.address.as_str().get(self.module.as_str().len()..).unwrap_or_default().trim_start_matches('.')
    }

    /// Whether the entry does anything. OpenTofu lists ephemeral resources, which are only opened and closed.
    pub fn is_reported(&self) -> bool {
        let actions = &self.change.actions;
        let is_ephemeral =
            self.mode == "ephemeral" && actions.iter().all(|action| matches!(&**action, "open" | "renew" | "close"));
        !is_ephemeral && (*actions != ["no-op"] || self.is_moved_or_imported())
    }
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct RawChange<'a> {
    #[serde(deserialize_with = "short_list")]
    pub actions: Vec<Word<'a>>,
    pub before: Raw<'a>,
    pub after: Raw<'a>,
    pub after_unknown: Raw<'a>,
    pub before_sensitive: Raw<'a>,
    pub after_sensitive: Raw<'a>,
    pub before_identity: Raw<'a>,
    pub after_identity: Raw<'a>,
    #[serde(deserialize_with = "or_default")]
    pub replace_paths: Box<[Vec<serde_json::Value>]>,
    pub importing: Option<Box<Importing<'a>>>,
    pub generated_config: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(crate) struct Importing<'a> {
    pub id: Option<String>,
    #[serde(borrow)]
    pub identity: Raw<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Deferred<'a> {
    pub reason: Option<Word<'a>>,
    pub resource_change: Option<ResourceChange<'a>>,
    pub action_invocation: Option<Invocation<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Invocation<'a> {
    pub address: Address<'a>,
    #[serde(rename = "type")]
    pub type_name: Word<'a>,
    pub name: Word<'a>,
    pub config_values: Raw<'a>,
    pub config_sensitive: Raw<'a>,
    pub config_unknown: Raw<'a>,
    pub lifecycle_action_trigger: Option<Trigger<'a>>,
    pub invoke_action_trigger: Option<Trigger<'a>>,
}

impl Invocation<'_> {
    pub fn trigger(&self) -> Option<&Trigger<'_>> {
        self.lifecycle_action_trigger.as_ref().or(self.invoke_action_trigger.as_ref())
    }
}

#[derive(Deserialize, Default, PartialEq, Eq, Hash)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Trigger<'a> {
    #[serde(alias = "calling_resource_address")]
    pub triggering_resource_address: Address<'a>,
    /// Empty for an action that `-invoke` names.
    pub action_trigger_event: Word<'a>,
    /// `halt`, `taint` or `continue`.
    pub on_failure: Word<'a>,
}

#[derive(Deserialize)]
pub(crate) struct RelevantAttribute<'a> {
    #[serde(borrow)]
    pub resource: Address<'a>,
    #[serde(default, deserialize_with = "or_default")]
    pub attribute: Vec<serde_json::Value>,
}

/// A checked object, or one of its instances.
#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct CheckResult<'a> {
    pub address: CheckAddress<'a>,
    pub status: String,
    #[serde(deserialize_with = "or_default")]
    pub instances: Vec<CheckResult<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub problems: Vec<CheckProblem>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct ConditionResult<'a> {
    pub address: Address<'a>,
    pub result: bool,
    pub unknown: bool,
    pub error_message: String,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct CheckAddress<'a> {
    pub to_display: Address<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct CheckProblem {
    pub message: String,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct PriorState<'a> {
    #[serde(deserialize_with = "or_default")]
    pub values: StateValues<'a>,
}

impl<'a> PriorState<'a> {
    pub fn resources(&self) -> impl Iterator<Item = &StateResource<'a>> {
        let mut pending = vec![&self.values.root_module];
        let modules = std::iter::from_fn(move || pending.pop().inspect(|module| pending.extend(&module.child_modules)));
        modules.flat_map(|module| &module.resources)
    }
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct StateValues<'a> {
    #[serde(deserialize_with = "or_default")]
    pub outputs: BTreeMap<String, StateOutput<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub root_module: StateModule<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct StateOutput<'a> {
    #[serde(deserialize_with = "or_default")]
    pub sensitive: bool,
    pub value: Raw<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct StateModule<'a> {
    #[serde(deserialize_with = "or_default")]
    pub resources: Vec<StateResource<'a>>,
    #[serde(deserialize_with = "or_default")]
    pub child_modules: Vec<StateModule<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct StateResource<'a> {
    #[serde(deserialize_with = "or_default")]
    pub address: Address<'a>,
    #[serde(deserialize_with = "or_default")]
    pub mode: Word<'a>,
    #[serde(deserialize_with = "or_default")]
    pub name: Word<'a>,
    #[serde(deserialize_with = "or_default", rename = "type")]
    pub type_name: Word<'a>,
    pub values: Raw<'a>,
    pub sensitive_values: Raw<'a>,
    #[serde(deserialize_with = "or_default")]
    pub tainted: bool,
    /// Every resource that it depended on when it was last applied, however indirectly.
    pub depends_on: Raw<'a>,
}
