//! What the source of two saved plans says of the expressions that their JSON cannot show.
//!
//! An argument is altered if it reaches an edit, or an input with another value. It is doubted if it reaches what neither
//! plan holds, such as a template's file. A miss here opens the gate, so the walk is the sound one.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::Likeness;
use super::written::Comparer;
use crate::config::source::frame::{Frame, Instance};
use crate::config::source::marks::Marks;
use crate::config::source::module::Module;
use crate::config::source::reach::{Facts, Found, Met, Precision, Settings, Step, Walker, with_deep_stack};
use crate::config::source::{Source, tree::Node};
use crate::config::{ObjectReference, Target};
use crate::plan::{Action, Address, Plan, ResourceChange};
use crate::value::Sides;

pub(super) const PROVISIONER: &str = "provisioner";
pub(super) const PROVIDER: &str = "provider";
/// What these decide shows in the plan itself.
const SHOWN_ARGUMENTS: [&str; 6] = ["count", "for_each", "depends_on", "lifecycle", "provider", "dynamic"];

/// For each argument, [`PROVISIONER`] and [`PROVIDER`] that is not the same.
pub(super) type Arguments = HashMap<String, Likeness>;

#[derive(Default)]
pub(super) struct SourceVerdicts {
    pub resources: HashMap<Address<'static>, Arguments>,
    /// Those whose block could not be compared, so that what the JSON says of them stands too.
    pub unread: HashSet<Address<'static>>,
    pub outputs: HashMap<String, Likeness>,
}

struct Inputs<'i, 'c> {
    by: &'i Comparer<'c>,
    plan: &'i Plan<'i>,
    known: RefCell<HashMap<Met, bool>>,
}

/// `None` if no thread can be started. The JSON's verdicts then stand.
pub(super) fn compare(sources: Sides<&Source>, plan: &Plan, by: &Comparer) -> Option<SourceVerdicts> {
    with_deep_stack(|| {
        let mut marks = Marks::default();
        for (key, new) in sources.after.directories() {
            let Some(old) = sources.before.directory(key) else { continue };
            if old.files != new.files {
                if old.module().unread.is_some() {
                    marks.unread.insert(key.to_owned());
                    continue;
                }
                let scope = marks.scope_for(&[key]);
                marks.compare(scope, &old.module().symbols, &new.module().symbols);
            }
        }
        let inputs = Inputs { by, plan, known: RefCell::default() };
        let mut walker = Walker::new(sources.after, &marks, &inputs, Precision::Sound, plan.resource_changes().len());
        let locks = sources.map(lock_file);

        let mut verdicts = SourceVerdicts::default();
        for entry in plan.resource_changes().iter().filter(|entry| entry.is_reported()) {
            let mut arguments = arguments(&mut walker, entry, by);
            let version = |lock: &Option<Module>| {
                let provider = lock
                    .as_ref()?
                    .symbols
                    .get(&format!("provider.{}", &*entry.provider_name))?
                    .get("version")?
                    .fingerprint;
                Some(provider)
            };
            if version(&locks.before) != version(&locks.after) {
                arguments.insert(PROVIDER.to_owned(), Likeness::Altered);
            }
            if judge(&mut walker, &Instance::of(entry), &[]) != Likeness::Same {
                verdicts.unread.insert(entry.address.owned());
            }
            // A deposed object shares its address with the current one.
            let known = verdicts.resources.entry(entry.address.owned()).or_default();
            for (name, likeness) in arguments.into_iter().filter(|(_, likeness)| *likeness != Likeness::Same) {
                known.entry(name).and_modify(|it| *it = likeness.max(*it)).or_insert(likeness);
            }
        }
        for name in plan.output_changes.keys() {
            let output = Instance { frame: Frame::default(), symbol: format!("output.{}", &**name), key: None };
            verdicts.outputs.insert(name.to_string(), judge(&mut walker, &output, &["value"]));
        }
        verdicts
    })
}

/// The lock file has the syntax of a module.
fn lock_file(source: &Source) -> Option<Module> {
    Some(Module::read("", &[("lock.tf".to_owned(), source.lock_file.clone()?.into_bytes())].into()))
}

fn arguments(walker: &mut Walker, entry: &ResourceChange, by: &Comparer) -> Arguments {
    let (instance, action) = (Instance::of(entry), Action::of(&entry.change.actions));
    let mut found = Arguments::default();
    for name in walker.arguments(&instance) {
        if !SHOWN_ARGUMENTS.contains(&name) && !matches!(name, "provisioner" | "connection") {
            found.insert(name.to_owned(), judge(walker, &instance, &[name]));
        }
    }
    // In JSON syntax, any kind of block may stand under this name.
    let dynamic = judge(walker, &instance, &["dynamic"]);
    if dynamic != Likeness::Same && by.configs().after.resource(&entry.address).is_some() {
        let unknown: Option<HashMap<String, serde::de::IgnoredAny>> =
            entry.change.after_sensitive.and_then(|raw| serde_json::from_str(raw.get()).ok());
        // The marks name every kind of block.
        found.extend(
            unknown
                .into_iter()
                .flatten()
                .map(|(name, _)| (name, dynamic))
                .filter(|(name, _)| !walker.arguments(&instance).contains(&name.as_str())),
        );
    }

    let mut provisioners = judge(walker, &instance, &["provisioner", "connection"]);
    if action == Action::Delete {
        let removals = instance.names_in_modules().into_iter().filter(|(_, name)| !name.contains('['));
        let each = |(frame, name)| Instance { frame, symbol: format!("removed {name}"), key: instance.key.clone() };
        let verdicts = removals.map(each).map(|block| judge(walker, &block, &["provisioner", "connection"]));
        // With its block gone, a resource has no provisioner of its own.
        let own = if by.configs().after.resource(&entry.address).is_some() { provisioners } else { Likeness::Same };
        provisioners = verdicts.fold(own, Likeness::max);
    }
    found.insert(PROVISIONER.to_owned(), provisioners);

    found.insert(PROVIDER.to_owned(), provider(walker, entry, &instance, by));
    found
}

fn provider(walker: &mut Walker, entry: &ResourceChange, instance: &Instance, by: &Comparer) -> Likeness {
    let blocks = by.configs().map(|config| config.resource(&entry.address));
    let keys = blocks.map(|block| block.map(|it| it.provider_config_key.as_deref().unwrap_or_default()));
    if keys.before.zip(keys.after).is_some_and(|(old, new)| old != new) {
        return Likeness::Altered;
    }
    // Where the plan does not say which settings are a resource's own, any of that provider may be.
    let own = blocks.after.and_then(|block| by.configs().after.provider(block)).filter(|own| own.expressions.is_some());
    let all = by.configs().map(|config| config.providers_named(&entry.provider_name));
    let settings = keys.after.zip(own).map_or_else(|| [all.before, all.after].concat(), |own| vec![own]);
    let mut candidates = Vec::new();
    for (key, block) in settings {
        let (frame, name) = (Frame::of(&block.module_address), key.rsplit(':').next().unwrap_or_default());
        if walker.symbols(&frame).is_some() {
            candidates.push(Instance { frame, symbol: format!("provider.{name}"), key: None });
        }
    }
    let mut met = Found::new();
    for candidate in &candidates {
        walker.block(candidate, &[Vec::new()], &mut met);
        // In OpenTofu, an expression chooses among the instances of a provider.
        if walker.arguments(candidate).contains(&"for_each") {
            met.insert(Met::Unseen);
        }
    }
    walker.edits_to(instance, "provider", &mut met);
    for call in instance.frame.calls() {
        walker.edits_to(&call, "providers", &mut met);
    }
    match likeness(&met) {
        // The id of an object that exists says where it is.
        Likeness::Doubted if entry.change.actions != ["create"] && !met.contains(&Met::Cut) => Likeness::Same,
        likeness => likeness,
    }
}

fn judge(walker: &mut Walker, instance: &Instance, arguments: &[&str]) -> Likeness {
    let paths: Vec<_> = arguments.iter().map(|name| vec![Step::Key((*name).to_owned())]).collect();
    let mut met = Found::new();
    walker.block(instance, &paths, &mut met);
    likeness(&met)
}

fn likeness(met: &Found) -> Likeness {
    let each = met.iter().map(|met| match met {
        // A path may be that of a script, which no plan holds.
        Met::File { .. } | Met::Unseen | Met::ModulePath | Met::Cut => Likeness::Doubted,
        Met::Edit(_) | Met::EditOfSome(_) | Met::Variable(_) | Met::Object { .. } | Met::Own(_) => Likeness::Altered,
    });
    each.max().unwrap_or(Likeness::Same)
}

impl Facts for Inputs<'_, '_> {
    fn wants(&self, input: &Met) -> bool {
        let differs = || match input {
            Met::Variable(name) => self.by.has_other_value(&Target::Variable(name.clone())),
            Met::Object { address, key, attribute } => {
                // A key or a name that could be spelled in another way is left out, and more is compared.
                let is_word = |text: &&String| {
                    text.starts_with(|c: char| c.is_ascii_alphabetic())
                        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
                };
                let key = key.iter().find(is_word).map(|key| format!("[\"{key}\"]"));
                let attribute = attribute.iter().find(is_word).map(|name| format!(".{name}"));
                let rest = key.unwrap_or_default() + &attribute.unwrap_or_default();
                self.by
                    .has_other_value(&Target::Object(ObjectReference { resource: Address::new(address).owned(), rest }))
            }
            _ => true,
        };
        *self.known.borrow_mut().entry(input.clone()).or_insert_with(differs)
    }

    /// The plans have the values themselves, but for a default that takes the place of a null.
    fn settings(&self, name: &str, _: Option<&Node>) -> Settings<'_> {
        let value = self.plan.variables.get(name).and_then(|variable| variable.value);
        Settings { files: Vec::new(), has_default: value.is_none_or(|raw| raw.get() == "null") }
    }
}
