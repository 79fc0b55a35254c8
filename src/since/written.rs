//! What a plan's values do not show, and its configuration may: the expression behind an unknown value or a write-only
//! argument, provisioners, and the provider's settings.
//!
//! The JSON of an expression holds only its references, so `"${a.id}-reader"` and `"${a.id}-admin"` look the same. Two
//! expressions that differ are edited; two that look the same are doubted.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::resource::Planned;
use super::settle::admits;
use crate::between::Scene;
use crate::diff::references_in;
use crate::plan::references::{Object, Target};
use crate::plan::{Address, Plan};
use crate::report::Action;
use crate::value::{self, ABSENT, Raw, Value};

/// Holds expressions of an earlier plan against those of a later one.
pub(super) struct Comparer<'c> {
    earlier: Side<'c>,
    later: Side<'c>,
    /// The caller vouches that both were made from one commit.
    pub is_same_source: bool,
    pub has_other_variables: bool,
}

struct Side<'s> {
    scene: &'s Scene<'s>,
    /// The value of each instance after the apply, with its mask of unknowns, by resource.
    objects: OnceLock<HashMap<Address<'static>, Vec<Instance<'s>>>>,
}

type Instance<'s> = (&'s Address<'s>, Raw<'s>, Raw<'s>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Same,
    Doubted,
    Edited,
}

/// Names of arguments, or `(provisioner)` or `(provider)`.
#[derive(Default)]
pub(super) struct Unseen {
    pub edited: Vec<String>,
    pub doubted: Vec<String>,
}

impl Unseen {
    fn add(&mut self, name: &str, likeness: Likeness) {
        match likeness {
            Likeness::Same => {}
            Likeness::Doubted => self.doubted.push(name.to_owned()),
            Likeness::Edited => self.edited.push(name.to_owned()),
        }
    }
}

pub(super) fn compare_resource(
    old: Planned,
    new: Planned,
    old_after: &Value,
    new_after: &Value,
    by: &Comparer,
) -> Unseen {
    let mut unseen = Unseen::default();
    let (module, action) = (&new.entry.module, new.resource.action);
    if matches!(action, Action::NoOp | Action::Forget) {
        return unseen;
    }
    let [earlier, later] = [old, new].map(|each| each.scene.configuration.resource(&each.entry.address));
    let (Some(earlier), Some(later)) = (earlier, later) else {
        // A block that is removed runs no provisioner. Without a configuration, anything may be behind an unknown.
        let has_provisioners = [earlier, later].iter().flatten().any(|written| written.provisioners.is_some());
        unseen.add("(provisioner)", if has_provisioners { Likeness::Edited } else { Likeness::Same });
        let rules = new.scene.reopen.rules(new.entry);
        for (name, _) in old_after.fields().iter().filter(|(_, field)| field.holds_unknown) {
            if rules.root().field(name).computed_only().is_none() {
                unseen.add(name, Likeness::Doubted);
            }
        }
        return unseen;
    };

    let (old_body, new_body) = (load(earlier.expressions), load(later.expressions));
    let names = [old_after, new_after, &old_body, &new_body].into_iter().flat_map(Value::fields).map(|(name, _)| name);
    for name in names.collect::<BTreeSet<_>>().into_iter().filter(|_| action != Action::Delete) {
        let written = [old_body.field(name), new_body.field(name)];
        let likeness = by.argument(module, name, written, [old_after.field(name), new_after.field(name)]);
        unseen.add(name, likeness);
    }

    if action != Action::Update {
        let likeness = by.expressions(module, &load(earlier.provisioners), &load(later.provisioners));
        unseen.add("(provisioner)", likeness);
    }
    if let Some((earlier, later)) =
        old.scene.configuration.provider(earlier).zip(new.scene.configuration.provider(later))
    {
        let (module, settings) = (&later.module_address, load(later.expressions));
        let likeness = by.expressions(module, &load(earlier.expressions), &settings);
        // The id of an object that exists says where it is. Nothing but these settings says where a new one will be.
        let targets = new.scene.configuration.targets(module, &references_in(&settings));
        let is_open = action == Action::Create && targets.iter().any(|it| matches!(it, Target::Untraceable(_)));
        unseen.add("(provider)", if likeness == Likeness::Doubted && !is_open { Likeness::Same } else { likeness });
    }
    unseen
}

fn load(raw: Raw<'_>) -> Value<'_> {
    value::load(raw, None, None).unwrap_or_else(|| ABSENT.clone())
}

impl<'c> Comparer<'c> {
    pub fn new(earlier: &'c Scene<'c>, later: &'c Scene<'c>, is_same_source: bool) -> Self {
        let mut names = earlier.plan.variables.keys().chain(later.plan.variables.keys());
        let has_other_variables = names.any(|name| !has_same_variable(earlier.plan, later.plan, name));
        let side = |scene| Side { scene, objects: OnceLock::new() };
        Self { earlier: side(earlier), later: side(later), is_same_source, has_other_variables }
    }

    /// One argument or kind of block, given how it is written and what it is planned to be in each plan.
    fn argument(&self, module: &Address, name: &str, written: [&Value; 2], planned: [&Value; 2]) -> Likeness {
        let ([old_written, new_written], [old, new]) = (written, planned);
        let is_expression = |written: &Value| {
            let has = |name| !matches!(written.field(name).kind, value::Kind::Absent);
            has("references") || has("constant_value") || (written.is_object() && written.is_empty())
        };
        if is_expression(old_written) || is_expression(new_written) {
            let is_write_only = new.is_missing() && written.iter().any(|it| self.may_be_write_only(module, name, it));
            let is_unseen = old.holds_unknown || new.holds_unknown || is_write_only;
            return if is_unseen { self.expressions(module, old_written, new_written) } else { Likeness::Same };
        }

        // Blocks. The configuration leaves out dynamic ones, and lists those of a set in another order.
        let blocks = |value| if Value::is_list(value) { value.elements() } else { std::slice::from_ref(value) };
        let (old_bodies, new_bodies) = (blocks(old_written), blocks(new_written));
        let is_dynamic =
            (old.is_blocks() || old.is_object()) && (old_written.is_missing() || old_bodies.len() != blocks(old).len());
        if is_dynamic || (old.is_unknown() && old_written.is_list()) {
            return match () {
                () if !old.holds_unknown => Likeness::Same,
                () if self.has_other_variables => Likeness::Edited,
                () => self.expressions(module, old_written, new_written).max(Likeness::Doubted),
            };
        }
        let mut likeness = Likeness::Same;
        let inner_names = old_bodies.iter().chain(new_bodies).flat_map(Value::fields).map(|(name, _)| name);
        for inner in inner_names.collect::<BTreeSet<_>>() {
            // Which block a written one became is not known, so each is held against the least known of them.
            let least_known = |value| {
                let fields = || blocks(value).iter().map(|block| block.field(inner));
                fields()
                    .find(|field| field.holds_unknown)
                    .or_else(|| fields().find(|it| !it.is_missing()))
                    .unwrap_or(&ABSENT)
            };
            let planned = [least_known(old), least_known(new)];
            for at in 0..old_bodies.len().max(new_bodies.len()) {
                let written =
                    [old_bodies, new_bodies].map(|bodies| bodies.get(at).map_or(&ABSENT, |it| it.field(inner)));
                likeness = likeness.max(self.argument(module, inner, written, planned));
            }
        }
        likeness
    }

    /// Many an argument is null because its variable is. A write-only one goes by its name, or by what it is given.
    fn may_be_write_only(&self, module: &Address, name: &str, written: &Value) -> bool {
        let is_ephemeral = |target: &Target| match target {
            Target::Variable(name) => !self.later.scene.plan.variables.contains_key(name),
            Target::Untraceable(reference) => reference.starts_with("ephemeral."),
            _ => false,
        };
        (name.ends_with("_wo") && !written.is_missing())
            || !written.field("constant_value").is_zero()
            || self.later.scene.configuration.targets(module, &references_in(written)).iter().any(is_ephemeral)
    }

    /// The JSON of two expressions, or of two bodies of them.
    fn expressions(&self, module: &Address, old: &Value, new: &Value) -> Likeness {
        if !old.equals(new) || self.has_other_inputs(module, &references_in(new)) {
            Likeness::Edited
        } else if is_constant(new) {
            Likeness::Same
        } else {
            Likeness::Doubted
        }
    }

    /// Whether these references lead elsewhere in the later plan, or to another value.
    pub fn has_other_inputs(&self, module: &Address, references: &[String]) -> bool {
        let [earlier, later] =
            [&self.earlier, &self.later].map(|it| it.scene.configuration.targets(module, references));
        earlier != later || later.iter().any(|target| self.has_other_value(target))
    }

    fn has_other_value(&self, target: &Target) -> bool {
        match target {
            Target::Variable(name) => !has_same_variable(self.earlier.scene.plan, self.later.scene.plan, name),
            Target::Untraceable(reference) => self.has_other_variables && !reference.starts_with("self"),
            Target::Object(object) => {
                let [old, new] = [&self.earlier, &self.later].map(|side| side.values(object));
                old.len() != new.len() || !old.iter().zip(&new).all(|(old, new)| admits(old, new))
            }
            Target::Key(_) | Target::Constant(_) => false,
        }
    }
}

/// An expression without references that is no constant, such as a function call, is an empty object.
fn is_constant(written: &Value) -> bool {
    let has_value = written.fields().iter().any(|(name, _)| name == "constant_value");
    let is_call = written.is_object() && written.is_empty();
    has_value || (!is_call && written.field("references").is_missing() && written.children().all(is_constant))
}

fn has_same_variable(earlier: &Plan, later: &Plan, name: &str) -> bool {
    let [old, new] = [earlier, later].map(|plan| load(plan.variables.get(name).and_then(|variable| variable.value)));
    old.equals(&new)
}

impl<'s> Side<'s> {
    /// What a reference gives in each instance that it may mean.
    fn values(&self, object: &Object) -> Vec<Value<'s>> {
        let instances = self.objects.get_or_init(|| self.index()).get(&object.resource.without_keys());
        let is_meant = |address: &Address| {
            let is_in_module = object.resource.keys().is_empty() || address.without_last_key() == object.resource;
            is_in_module && object.key().is_none_or(|key| address.key() == Some(key))
        };
        let mut values = Vec::new();
        for (_, raw, unknown) in instances.into_iter().flatten().filter(|(address, ..)| is_meant(address)) {
            let whole = value::load(*raw, *unknown, None).unwrap_or_else(|| ABSENT.clone());
            values.push(object.attribute().map_or_else(|| whole.clone(), |name| whole.field(name).clone()));
        }
        values
    }

    fn index(&self) -> HashMap<Address<'static>, Vec<Instance<'s>>> {
        let plan = self.scene.plan;
        let mut instances = std::collections::BTreeMap::new();
        for stored in plan.prior_state.iter().flat_map(|state| state.resources()) {
            instances.insert(&stored.address, (stored.values, None));
        }
        for entry in plan.resource_changes().iter().filter(|entry| entry.deposed.is_none()) {
            instances.insert(&entry.address, (entry.change.after, entry.change.after_unknown));
        }
        let mut objects: HashMap<_, Vec<_>> = HashMap::default();
        for (address, (raw, unknown)) in instances {
            objects.entry(address.without_keys()).or_default().push((address, raw, unknown));
        }
        objects
    }
}
