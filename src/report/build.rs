//! Sifts one plan: gathers its secrets, diffs its resources in parallel, then follows noise between them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::cascade::Pending;
use super::drift::{Relevance, narrow};
use super::notice::{Notice, notices};
use super::open::{Opened, Opener};
use super::resource::{Action, Resource, is_reported};
use super::unknown_inputs::UnknownInputs;
use super::{Invocation, PlanReport, Trust};
use crate::diff::Setting;
use crate::diff::fold::{Reason, Verdict};
use crate::diff::tree::{Change, Edit, Shown};
use crate::error::Problem;
use crate::plan::configuration::Index;
use crate::plan::stream::Found;
use crate::plan::{self, Plan, ResourceChange};
use crate::rules::{Rules, TypeRules, Whose};
use crate::secrets::{self, Secrets};

/// Links of a cascade that are followed. What lies further stays real.
const MAX_CASCADE: usize = 32;

/// The provider, whether it is a data source, and the type.
type TypeKey<'p> = (&'p str, bool, &'p str);

struct Sifter<'p> {
    plan: &'p Plan<'p>,
    secrets: Secrets<'p>,
    types: HashMap<TypeKey<'p>, Arc<TypeRules>>,
    /// For outputs, which belong to no type.
    untyped: Arc<TypeRules>,
    configuration: Index<'p>,
    unknown_inputs: UnknownInputs,
    hides_all: bool,
}

pub(crate) fn sift_found(name: &str, found: Found, rules: &Rules) -> PlanReport {
    let sifted = found.plan.and_then(|plan| Sifter::new(&plan, rules)?.report(name));
    sifted.unwrap_or_else(|problem| PlanReport::unreadable(name, problem.to_string()))
}

fn type_key<'p>(entry: &'p ResourceChange) -> TypeKey<'p> {
    (&entry.provider_name, entry.mode == "data", &entry.type_name)
}

impl<'p> Sifter<'p> {
    fn new(plan: &'p Plan<'p>, rules: &'p Rules) -> Result<Self, Problem> {
        let entries = plan.resource_changes().iter().filter(|entry| is_reported(entry));
        let keys = entries.chain(&plan.resource_drift).chain(plan.deferred_resources()).map(type_key);
        let actions = plan.action_invocations.iter().map(|action| ("", false, action.type_name.as_str()));
        let keys: BTreeSet<_> = keys.chain(actions).collect();
        Ok(Self {
            plan,
            secrets: secrets::gather(plan, rules)?,
            types: keys
                .into_par_iter()
                .map(|key| (key, rules.for_type(key.0, key.1, key.2, Whose::Everyone)))
                .collect(),
            untyped: rules.for_type("", false, "", Whose::Everyone),
            configuration: Index::new(plan.configuration.as_ref()),
            unknown_inputs: UnknownInputs::new(plan),
            hides_all: plan.lacks_marks(),
        })
    }

    fn report(&self, name: &str) -> Result<PlanReport, Problem> {
        let plan = self.plan;
        let deferred = plan.deferred_resources().map(|entry| self.resource(0, entry, &Pending::default()));
        let invocations = plan.action_invocations.iter().map(|action| self.invocation(action));
        let mut report = PlanReport {
            name: name.to_owned(),
            notices: notices(plan, &self.secrets),
            is_refresh_only: plan.is_refresh_only(),
            is_opentofu: plan.is_opentofu(),
            resources: self.resources()?,
            deferred: deferred.collect::<Result<_, _>>()?,
            invocations: invocations.collect::<Result<_, _>>()?,
            ..PlanReport::default()
        };
        for (name, change) in &plan.output_changes {
            report.outputs.extend(self.output(name, change)?);
        }
        if report.is_refresh_only || !report.is_empty() {
            report.drift = self.drift()?;
        }
        let shows_nothing = report.resources.is_empty() && !report.has_changes(Trust::Proven);
        if shows_nothing && plan.applyable == Some(true) && !plan.new_fields.is_empty() {
            report.notices.push(Notice::UnseenChange);
        } else if !shows_nothing && self.hides_all {
            report.notices.push(Notice::NoMarks);
        }
        let mut shown = report.resources.iter().chain(&report.drift).chain(&report.deferred);
        report.has_own_masks = shown.any(|resource| resource.has_own_masks) || self.secrets.has_pattern_matched();
        Ok(report)
    }

    fn resources(&self) -> Result<Vec<Resource>, Problem> {
        let entries = self.plan.resource_changes();
        let reported: Vec<_> = entries.iter().enumerate().filter(|(_, entry)| is_reported(entry)).collect();
        let nothing = Pending::default();
        let sifted: Vec<_> = reported.into_par_iter().map(|(at, entry)| self.resource(at, entry, &nothing)).collect();
        let mut resources = sifted.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.follow_cascades(&mut resources)?;
        for field in &self.plan.new_fields {
            let at = field.resource.and_then(|entry| resources.binary_search_by_key(&entry, |each| each.entry).ok());
            if let Some(resource) = at.map(|at| &mut resources[at]).filter(|resource| resource.verdict != Verdict::Real)
            {
                resource.doubt(Reason::NewField(self.secrets.mask(&field.name).into_owned()));
            }
        }
        Ok(resources)
    }

    /// Each round finds the reads and unknowns that follow from what the round before knew to be noise.
    fn follow_cascades(&self, resources: &mut [Resource]) -> Result<(), Problem> {
        let entries = self.plan.resource_changes();
        let is_open = |resource: &Resource| {
            let waits = resource.action == Action::Update && !resource.diff.open_references.is_empty();
            resource.verdict == Verdict::Real && (waits || resource.action == Action::Read)
        };
        if !resources.iter().any(is_open) || resources.iter().all(|resource| resource.verdict == Verdict::Real) {
            return Ok(());
        }
        for _ in 0..MAX_CASCADE {
            let pending = Pending::new(entries, resources);
            let mut has_spread = false;
            for resource in resources.iter_mut().filter(|resource| is_open(resource)) {
                let entry = &entries[resource.entry];
                let follows = |references: &Vec<String>| self.causes(entry, references, &pending).is_some();
                if resource.diff.open_references.iter().any(follows) {
                    *resource = self.resource(resource.entry, entry, &pending)?;
                } else if resource.action == Action::Read
                    && let Some(causes) = pending.causes_of_read(entry, &self.configuration)
                {
                    resource.diff.fields.retain(|(_, change)| !matches!(change.edit, Edit::Add(Shown::Unknown)));
                    resource.doubt(Reason::Follows(self.masked(&causes)));
                }
                has_spread |= resource.verdict != Verdict::Real;
            }
            if !has_spread {
                break;
            }
        }
        Ok(())
    }

    fn causes(&self, entry: &ResourceChange, references: &[String], pending: &Pending) -> Option<Vec<String>> {
        let module = entry.module_address.as_deref().unwrap_or_default();
        let causes = pending.causes(&self.configuration.sources(module, references))?;
        Some(self.masked(&causes))
    }

    fn masked(&self, addresses: &[String]) -> Vec<String> {
        addresses.iter().map(|address| self.secrets.mask_address(address)).collect()
    }

    fn rules(&self, key: TypeKey<'p>) -> &TypeRules {
        self.types.get(&key).unwrap_or(&self.untyped)
    }

    fn open<'a>(&self, rules: &TypeRules, change: &plan::Change<'a>, address: &str) -> Result<Opened<'a>, Problem> {
        let opened = Opener { rules, hides_all: self.hides_all }.resource(change);
        opened.ok_or_else(|| Problem::BadValue(self.secrets.mask_address(address)))
    }

    fn resource(&self, at: usize, entry: &'p ResourceChange, pending: &Pending) -> Result<Resource, Problem> {
        let rules = self.rules(type_key(entry));
        let values = self.open(rules, &entry.change, &entry.address)?;
        let setting = Setting {
            expressions: self.configuration.resource(&entry.address).map(|written| written.expressions),
            causes: &|references| self.causes(entry, references, pending),
            has_unknown_inputs: self.unknown_inputs.could_reach(&entry.address),
            ..Setting::plain(&self.secrets, rules)
        };
        Ok(Resource::new(at, entry, &values, setting))
    }

    fn drift(&self) -> Result<Vec<Resource>, Problem> {
        let is_whole = self.plan.is_refresh_only();
        let relevance = Relevance::new(self.plan);
        let mut drift = Vec::new();
        for (at, entry) in self.plan.resource_drift.iter().enumerate().filter(|(_, entry)| is_reported(entry)) {
            let paths = relevance.paths(&entry.address);
            if paths.is_empty() && !is_whole {
                continue;
            }
            let rules = self.rules(type_key(entry));
            let mut values = self.open(rules, &entry.change, &entry.address)?;
            if !is_whole && entry.change.actions != ["delete"] {
                values.after = narrow(&values.before, &values.after, &paths);
                if values.after.is_identical(&values.before) {
                    continue;
                }
            }
            let setting = Setting { is_strict: is_whole, ..Setting::plain(&self.secrets, rules) };
            let mut resource = Resource::new(at, entry, &values, setting);
            resource.verdict = if is_whole { Verdict::Real } else { resource.verdict };
            drift.push(resource);
        }
        Ok(drift)
    }

    /// Whoever reads an output sees its order and its layout, so nothing in one is folded.
    fn output(&self, name: &str, change: &plan::Change) -> Result<Option<(String, Change)>, Problem> {
        if change.actions == ["no-op"] {
            return Ok(None);
        }
        let sides = Opener { rules: &self.untyped, hides_all: self.hides_all }.output(name, change);
        let [before, after] = sides.ok_or_else(|| Problem::BadValue(format!("output.{name}")))?;
        let setting = Setting { is_strict: true, ..Setting::plain(&self.secrets, &self.untyped) };
        let shown = setting.diff_values(&before, &after).fields.pop().map(|(_, change)| change);
        // An output that gains or loses its mark has equal sides, both marked.
        let same = || if after.holds_sensitive { Shown::Sensitive } else { setting.show(after.field(name)) };
        let unseen = || match Action::of(&change.actions) {
            _ if change.actions.is_empty() => None,
            Action::Create => Some(Edit::Add(same()).into()),
            Action::Delete => Some(Edit::Remove(same()).into()),
            _ => Some(Edit::Update { before: same(), after: same() }.into()),
        };
        Ok(shown.or_else(unseen).map(|change| (name.to_owned(), change)))
    }

    fn invocation(&self, action: &'p plan::Invocation) -> Result<Invocation, Problem> {
        let change = plan::Change {
            after: action.config_values,
            after_unknown: action.config_unknown,
            after_sensitive: action.config_sensitive,
            ..Default::default()
        };
        let rules = self.rules(("", false, &action.type_name));
        let values = self.open(rules, &change, &action.address)?;
        let trigger = action.lifecycle_action_trigger.as_ref();
        Ok(Invocation {
            address: self.secrets.mask_address(&action.address),
            type_name: action.type_name.clone(),
            name: action.name.clone(),
            trigger: trigger.map(|by| {
                (self.secrets.mask_address(&by.triggering_resource_address), by.action_trigger_event.clone())
            }),
            arguments: Setting::plain(&self.secrets, rules).whole(&values.after, Edit::Add).fields,
        })
    }
}
