//! Where unknown values come from.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::Config;
use super::body::Origins;
use super::references::Target;
use crate::plan::{Address, Plan, ResourceChange};
use crate::value::{self, hash_of, marks_any};

/// The resources with an unknown attribute that something refers to. `None` if the plan is too old to say.
///
/// They are read from `relevant_attributes`, which also has the references in dynamic blocks.
pub(super) struct UnknownInputs(Option<BTreeSet<Address<'static>>>);

/// What an unknown value waits on.
pub(crate) struct Awaited {
    /// Empty if the plan does not say.
    pub names: Vec<String>,
    /// A hash of the references and of where they are written, as `this.arn` means another object in each module.
    pub origin: u64,
}

impl UnknownInputs {
    pub fn new(plan: &Plan) -> Self {
        if plan.lacks_relevant_attributes() {
            return Self(None);
        }
        // An attribute without a name is the whole resource.
        let mut referenced: HashMap<Address, BTreeSet<Option<&str>>> = HashMap::default();
        for relevant in &plan.relevant_attributes {
            let name = relevant.attribute.first().and_then(|step| step.as_str());
            referenced.entry(relevant.resource.without_keys()).or_default().insert(name);
        }
        let mut inputs = BTreeSet::new();
        for entry in plan.resource_changes().iter().chain(plan.deferred_resources()) {
            if referenced.is_empty() || !marks_any(entry.change.after_unknown) {
                continue;
            }
            let resource = entry.address.without_keys();
            let Some(names) = referenced.get(&resource) else { continue };
            let has_unknown = value::load(None, entry.change.after_unknown, None).is_none_or(|unknowns| {
                names.iter().any(|name| name.map_or(&unknowns, |name| unknowns.at(name)).holds_unknown)
            });
            if has_unknown {
                inputs.insert(resource);
            }
        }
        Self(Some(inputs))
    }
}

impl Config<'_> {
    /// Whether an unknown value could flow into an expression of this resource that the plan does not show. A resource
    /// cannot refer to itself.
    pub fn has_unknown_inputs(&self, instance: &Address) -> bool {
        let Some(inputs) = &self.unknown_inputs.0 else { return true };
        inputs.len() > 1 || inputs.first().is_some_and(|only| *only != instance.without_keys())
    }

    /// For an unknown value of `entry` that comes from one of `origins`. `None` if no expression can have set it.
    pub fn awaited(&self, entry: &ResourceChange, origins: &Origins) -> Option<Awaited> {
        let resource = entry.address.without_keys();
        if origins.may_be_dynamic() {
            return Some(Awaited { names: Vec::new(), origin: hash_of(resource) });
        }
        let expressions: IndexSet<_> = origins.expressions().collect();
        if expressions.is_empty() {
            return None;
        }
        let awaited = self.follow(entry, &expressions.iter().flatten().cloned().collect::<Vec<_>>());
        // Of several expressions, or of one that gives several values, the plan does not say which feeds this value.
        if expressions.len() == 1 && (!origins.may_be_part() || awaited.names.len() == 1) {
            Some(awaited)
        } else {
            Some(Awaited { names: Vec::new(), origin: hash_of((awaited.origin, resource)) })
        }
    }

    fn follow(&self, entry: &ResourceChange, references: &[String]) -> Awaited {
        let own_module = entry.module.join("");
        let (mut names, mut origin) = (IndexSet::new(), 0_u64);
        for target in self.targets(&entry.module, references) {
            let written_in = match &target {
                Target::Object(object) => {
                    let whole = format!("{}{}", object.resource.as_str(), object.rest);
                    let local = whole.strip_prefix(own_module.as_str());
                    let inputs = self.unknown_inputs.0.as_ref();
                    if inputs.is_none_or(|inputs| inputs.contains(&object.resource.without_keys())) {
                        names.insert(local.unwrap_or(&whole).to_owned());
                    }
                    hash_of((local.map(|_| entry.module.without_keys()), local.unwrap_or(&whole)))
                }
                Target::Untraceable(reference) => {
                    names.insert(reference.clone());
                    hash_of((entry.address.without_keys(), reference))
                }
                Target::Key(_) => hash_of(entry.address.without_keys()),
                Target::Variable(_) | Target::Constant(_) => hash_of(&target),
            };
            origin = hash_of((origin, written_in));
        }
        Awaited { names: names.into_iter().collect(), origin }
    }
}
