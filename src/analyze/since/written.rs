//! What a plan's values do not show, and its configuration may: the expression behind an unknown value or a write-only
//! argument, provisioners, and the provider's settings.
//!
//! The JSON of an expression holds only its references, so `"${a.id}-reader"` and `"${a.id}-admin"` look the same. Two
//! expressions that differ are altered; two that look the same are doubted, unless both plans have their source.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::Likeness;
use super::settle::admits;
use super::source::{self, PROVIDER, PROVISIONER, SourceVerdicts};
use crate::config::source::Source;
use crate::config::{Body, Config, ObjectReference, Target, references_in};
use crate::diff::{Differ, ResourceDiff};
use crate::plan::{Action, Address};
use crate::value::{self, ABSENT, Kind, Raw, Sides, Value};

/// Holds expressions of an earlier plan against those of a later one.
pub(crate) struct Comparer<'c> {
    plans: Sides<IndexedPlan<'c>>,
    /// The caller vouches that both were made from one commit.
    pub(super) is_same_source: bool,
    /// A variable or a data source has another value, and any local value may pass that on.
    pub(super) has_other_root_inputs: bool,
    /// Set if both plans have their source.
    pub(super) by_source: Option<SourceVerdicts>,
}

struct IndexedPlan<'p> {
    differ: &'p Differ<'p>,
    /// The instances of each resource, as they will be after the apply.
    objects: OnceLock<HashMap<Address<'static>, Vec<Instance<'p>>>>,
}

struct Instance<'p> {
    address: &'p Address<'p>,
    value: Raw<'p>,
    unknown: Raw<'p>,
    /// The object that a replacement takes away.
    replaced: Raw<'p>,
}

/// What a reference gives in one instance.
struct Referred<'p> {
    planned: Value<'p>,
    /// What it gave in the object that is replaced, if one is.
    replaced: Option<Value<'p>>,
}

impl Referred<'_> {
    /// An unknown value may become any but that of the object which was to be gone by then.
    fn admits(&self, later: &Self) -> bool {
        let is_old_object =
            self.planned.holds_unknown && self.replaced.as_ref().is_some_and(|old| old.equals(&later.planned));
        admits(&self.planned, &later.planned) && !is_old_object
    }
}

/// Names of arguments, or `provisioner` or `provider`.
#[derive(Clone, Default)]
pub(super) struct Unseen {
    pub edited: Vec<String>,
    pub doubted: Vec<String>,
}

impl Unseen {
    fn add(&mut self, name: &str, likeness: Likeness) {
        match likeness {
            _ if self.edited.iter().any(|known| known == name) => {}
            Likeness::Altered => self.edited.push(name.to_owned()),
            Likeness::Doubted => self.doubted.push(name.to_owned()),
            _ => {}
        }
    }
}

impl<'c> Comparer<'c> {
    pub fn new(differs: Sides<&'c Differ<'c>>, sources: Sides<Option<&Source>>, is_same_source: bool) -> Self {
        let plans = differs.map(|differ| IndexedPlan { differ, objects: OnceLock::new() });
        let mut comparer = Self { plans, is_same_source, has_other_root_inputs: false, by_source: None };
        let mut names = differs.before.plan.variables.keys().chain(differs.after.plan.variables.keys());
        comparer.has_other_root_inputs =
            names.any(|name| comparer.has_other_variable(name)) || comparer.has_other_data();
        if let Sides { before: Some(before), after: Some(after) } =
            sources.map(|source| source.filter(|it| it.is_saved))
        {
            comparer.by_source = source::compare(Sides { before, after }, differs.after.plan, &comparer);
        }
        comparer
    }

    pub(super) fn configs(&self) -> Sides<&'c Config<'c>> {
        self.plans.as_ref().map(|planned| planned.differ.config)
    }

    pub(super) fn compare_written(&self, old: &ResourceDiff, new: &ResourceDiff) -> Unseen {
        let by_json = self.compare_json(old, new);
        let verdicts = self.by_source.as_ref().and_then(|it| it.resources.get(&new.entry.address.owned()));
        let Some(verdicts) = verdicts.filter(|_| !matches!(new.action, Action::NoOp | Action::Forget)) else {
            return by_json;
        };
        let has_blocks = self.configs().map(|config| config.resource(&new.entry.address).is_some());
        let is_unread = self.by_source.as_ref().is_some_and(|it| it.unread.contains(&new.entry.address.owned()));
        let mut unseen =
            if has_blocks.before == has_blocks.after && !is_unread { Unseen::default() } else { by_json.clone() };
        for (name, likeness) in verdicts.iter().collect::<BTreeMap<_, _>>() {
            let is_edited = by_json.edited.contains(name);
            let (old, new_value) = (old.diff.root.after.field(name), new.diff.root.after.field(name));
            let is_unseen = match name.as_str() {
                PROVISIONER => new.action != Action::Update,
                PROVIDER => true,
                _ if new.action == Action::Delete => false,
                _ => {
                    old.holds_unknown
                        || new_value.holds_unknown
                        || holds_write_only(name, new_value)
                        || is_edited
                        || by_json.doubted.contains(name)
                }
            };
            if is_unseen {
                unseen.add(name, if is_edited { Likeness::Altered } else { *likeness });
            }
        }
        unseen
    }

    fn compare_json(&self, old: &ResourceDiff, new: &ResourceDiff) -> Unseen {
        let mut unseen = Unseen::default();
        let (module, action) = (&new.entry.module, new.action);
        if matches!(action, Action::NoOp | Action::Forget) {
            return unseen;
        }
        let planned = Sides { before: old.diff.root.after, after: new.diff.root.after };
        let blocks = self.configs().map(|config| config.resource(&new.entry.address));
        let Sides { before: Some(earlier), after: Some(later) } = blocks else {
            // A block that is removed runs no provisioner.
            if blocks.before.or(blocks.after).is_some_and(|block| block.provisioners.is_some()) {
                unseen.add(PROVISIONER, Likeness::Altered);
            }
            // Without a configuration, anything may be behind an unknown value.
            for (name, field) in planned.before.fields() {
                if field.holds_unknown && new.diff.root.rules.field(name).computed_only().is_none() {
                    unseen.add(name, Likeness::Doubted);
                }
            }
            return unseen;
        };
        let blocks = Sides { before: earlier, after: later };

        if action != Action::Delete {
            let bodies = blocks.map(|block| Body::new(block.expressions));
            let written = bodies.as_ref().map(Body::json);
            for name in field_names([planned.before, planned.after, written.before, written.after]) {
                let likeness =
                    self.argument(module, name, written.map(|it| it.field(name)), planned.map(|it| it.field(name)));
                unseen.add(name, likeness);
            }
        }
        if action != Action::Update {
            let provisioners = blocks.map(|block| Body::new(block.provisioners));
            unseen.add(PROVISIONER, self.expressions(module, provisioners.as_ref().map(Body::json)));
        }
        if let (Some(earlier), Some(later)) =
            (self.configs().before.provider(earlier), self.configs().after.provider(later))
        {
            let settings = Sides { before: Body::new(earlier.expressions), after: Body::new(later.expressions) };
            let likeness = self.expressions(&later.module_address, settings.as_ref().map(Body::json));
            // The id of an object that exists says where it is. Nothing but these settings says where a new one will be.
            let targets = self.configs().after.targets(&later.module_address, &references_in(settings.after.json()));
            let is_open = action == Action::Create && targets.iter().any(|it| matches!(it, Target::Untraceable(_)));
            if likeness == Likeness::Altered || is_open {
                unseen.add(PROVIDER, likeness);
            }
        }
        if self.configs().after.provider(later).is_none_or(|own| own.expressions.is_none())
            && self.has_other_settings(&new.entry.provider_name)
        {
            unseen.add(PROVIDER, Likeness::Altered);
        }
        unseen
    }

    /// Whether any block of this provider is written in another way.
    fn has_other_settings(&self, provider: &str) -> bool {
        let written = self.configs().map(|config| {
            let blocks = config.providers_named(provider).into_iter();
            Vec::from_iter(blocks.filter_map(|(key, block)| Some((key, block.expressions?.get()))))
        });
        written.before != written.after
    }

    /// One argument or kind of block, given how it is written and what it is planned to be in each plan.
    fn argument(&self, module: &Address, name: &str, written: Sides<&Value>, planned: Sides<&Value>) -> Likeness {
        let Sides { before: old, after: new } = planned;
        if is_expression(written.before) || is_expression(written.after) {
            let may_be_write_only = |written| self.may_be_write_only(module, name, written);
            let is_write_only =
                new.is_missing() && (may_be_write_only(written.before) || may_be_write_only(written.after));
            let is_unseen = old.holds_unknown || new.holds_unknown || is_write_only;
            return if is_unseen { self.expressions(module, written) } else { Likeness::Same };
        }

        // Blocks. The configuration leaves out dynamic ones, and lists those of a set in another order.
        let bodies = written.map(blocks_in);
        let is_dynamic = (old.is_blocks() || old.is_object())
            && (written.before.is_missing() || bodies.before.len() != blocks_in(old).len());
        if is_dynamic || (old.is_unknown() && written.before.is_list()) {
            return match (old.holds_unknown, self.has_other_root_inputs) {
                (false, _) => Likeness::Same,
                (true, true) => Likeness::Altered,
                (true, false) => self.expressions(module, written).max(Likeness::Doubted),
            };
        }
        let mut likeness = Likeness::Same;
        for inner in field_names(bodies.before.iter().chain(bodies.after)) {
            // Which block a written one became is not known, so each is held against the least known of them.
            let planned = planned.map(|value| least_known(blocks_in(value), inner));
            for at in 0..bodies.before.len().max(bodies.after.len()) {
                let written = bodies.map(|bodies| bodies.get(at).map_or(&ABSENT, |body| body.field(inner)));
                likeness = likeness.max(self.argument(module, inner, written, planned));
            }
        }
        likeness
    }

    /// Many an argument is null because its variable is. A write-only one goes by its name, or by what it is given.
    fn may_be_write_only(&self, module: &Address, name: &str, written: &Value) -> bool {
        let is_ephemeral = |target: &Target| match target {
            Target::Variable(name) => !self.plans.after.differ.plan.variables.contains_key(name),
            Target::Untraceable(reference) => reference.starts_with("ephemeral."),
            _ => false,
        };
        (name.ends_with("_wo") && !written.is_missing())
            || !written.field("constant_value").is_zero()
            || self.configs().after.targets(module, &references_in(written)).iter().any(is_ephemeral)
    }

    /// The JSON of two expressions, or of two blocks of them.
    fn expressions(&self, module: &Address, written: Sides<&Value>) -> Likeness {
        if !written.before.equals(written.after) || self.has_other_inputs(module, &references_in(written.after)) {
            Likeness::Altered
        } else if is_constant(written.after) {
            Likeness::Same
        } else {
            Likeness::Doubted
        }
    }

    /// Whether these references lead elsewhere in the later plan, or to another value.
    pub(super) fn has_other_inputs(&self, module: &Address, references: &[String]) -> bool {
        let targets = self.configs().map(|config| config.targets(module, references));
        targets.before != targets.after || targets.after.iter().any(|target| self.has_other_value(target))
    }

    pub(super) fn has_other_value(&self, target: &Target) -> bool {
        match target {
            Target::Variable(name) => self.has_other_variable(name),
            Target::Untraceable(reference) => self.has_other_root_inputs && !reference.starts_with("self"),
            Target::Object(object) => {
                let Sides { before, after } = self.plans.as_ref().map(|planned| planned.values(object));
                before.len() != after.len() || !before.iter().zip(&after).all(|(old, new)| old.admits(new))
            }
            Target::Key(_) | Target::Constant(_) => false,
        }
    }

    /// Whether a data source that some change depends on was read with another result. It may feed any local value.
    fn has_other_data(&self) -> bool {
        let relevant = self.plans.after.differ.plan.relevant_attributes.iter().filter(|each| {
            each.resource
                .as_str()
                .get(each.resource.module().as_str().len()..)
                .is_some_and(|it| it.trim_start_matches('.').starts_with("data."))
        });
        let objects = relevant.map(|each| {
            let attribute = each.attribute.first().and_then(|step| step.as_str()).map(|name| format!(".{name}"));
            let rest = each.resource.key().unwrap_or_default().to_owned() + &attribute.unwrap_or_default();
            ObjectReference { resource: each.resource.without_last_key().owned(), rest }
        });
        objects.map(Target::Object).collect::<HashSet<_>>().iter().any(|target| self.has_other_value(target))
    }

    fn has_other_variable(&self, name: &str) -> bool {
        let values = self.plans.as_ref().map(|planned| {
            planned.differ.plan.variables.get(name).and_then(|variable| variable.value).map(|raw| raw.get())
        });
        values.before != values.after
    }
}

/// By its name, or that of a field inside. No plan holds the value.
fn holds_write_only(name: &str, planned: &Value) -> bool {
    name.ends_with("_wo")
        || planned.fields().iter().any(|(name, field)| holds_write_only(name, field))
        || planned.elements().iter().any(|element| holds_write_only("", element))
}

fn field_names<'v>(objects: impl IntoIterator<Item = &'v Value<'v>>) -> BTreeSet<&'v str> {
    objects.into_iter().flat_map(Value::fields).map(|(name, _)| &**name).collect()
}

fn blocks_in<'v>(value: &'v Value<'v>) -> &'v [Value<'v>] {
    if value.is_list() { value.elements() } else { slice::from_ref(value) }
}

fn least_known<'v>(blocks: &'v [Value<'v>], name: &str) -> &'v Value<'v> {
    let fields = || blocks.iter().map(|block| block.field(name));
    fields().find(|field| field.holds_unknown).or_else(|| fields().find(|field| !field.is_missing())).unwrap_or(&ABSENT)
}

fn has_field(written: &Value, name: &str) -> bool {
    !matches!(written.field(name).kind, Kind::Absent)
}

/// An expression without references that is no constant, such as a function call, is an empty object.
fn is_call(written: &Value) -> bool {
    written.is_object() && written.is_empty()
}

fn is_expression(written: &Value) -> bool {
    has_field(written, "references") || has_field(written, "constant_value") || is_call(written)
}

fn is_constant(written: &Value) -> bool {
    has_field(written, "constant_value") || (!is_expression(written) && written.children().all(is_constant))
}

impl<'p> IndexedPlan<'p> {
    /// What a reference gives in each instance that it may mean.
    fn values(&self, object: &ObjectReference) -> Vec<Referred<'p>> {
        let instances = self.objects.get_or_init(|| self.index()).get(&object.resource.without_keys());
        let is_meant = |Instance { address, .. }: &&Instance| {
            let is_in_module = object.resource.keys().is_empty() || address.without_last_key() == object.resource;
            is_in_module && object.key().is_none_or(|key| address.key() == Some(key))
        };
        let mut values = Vec::new();
        for instance in instances.into_iter().flatten().filter(is_meant) {
            let part = |raw, unknown| {
                let whole = value::load(raw, unknown, None).unwrap_or_else(|| ABSENT.clone());
                object.attribute().map_or(&whole, |name| whole.field(name)).clone()
            };
            let replaced = instance.replaced.map(|raw| part(Some(raw), None));
            values.push(Referred { planned: part(instance.value, instance.unknown), replaced });
        }
        values
    }

    fn index(&self) -> HashMap<Address<'static>, Vec<Instance<'p>>> {
        let plan = self.differ.plan;
        let mut instances = BTreeMap::new();
        for stored in plan.prior_state.iter().flat_map(|state| state.resources()) {
            let instance = Instance { address: &stored.address, value: stored.values, unknown: None, replaced: None };
            instances.insert(&stored.address, instance);
        }
        for entry in plan.resource_changes().iter().filter(|entry| entry.deposed.is_none()) {
            let (address, change) = (&entry.address, &entry.change);
            let replaced = if Action::of(&change.actions).is_replacement() { change.before } else { None };
            instances
                .insert(address, Instance { address, value: change.after, unknown: change.after_unknown, replaced });
        }
        let mut objects: HashMap<_, Vec<_>> = HashMap::default();
        for (address, instance) in instances {
            objects.entry(address.without_keys()).or_default().push(instance);
        }
        objects
    }
}
