//! Which unknown values could flow into an expression that the plan does not show.
//!
//! `relevant_attributes` has the references that `configuration` leaves out, those in dynamic blocks included.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;

use crate::plan::configuration::Index;
use crate::plan::references::Target;
use crate::plan::{Address, Plan, ResourceChange};
use crate::value::{self, hash_of, marks_any};

/// The resources with an unknown attribute that something refers to; `None` if the plan is too old to say.
pub(crate) struct UnknownInputs(Option<BTreeSet<Address<'static>>>);

impl UnknownInputs {
    pub fn new(plan: &Plan) -> Self {
        if plan.lacks_relevant_attributes() {
            return Self(None);
        }
        // An attribute without a name is the whole resource.
        let mut referenced: HashMap<Address, BTreeSet<Option<&str>>> = HashMap::new();
        for relevant in &plan.relevant_attributes {
            let name = relevant.attribute.first().and_then(|step| step.as_str());
            referenced.entry(relevant.resource.without_keys()).or_default().insert(name);
        }
        let input = |entry: &ResourceChange| {
            let (resource, names) = referenced.get_key_value(&entry.address.without_keys())?;
            let mask = Some(entry.change.after_unknown).filter(|mask| marks_any(*mask))?;
            let Some(unknowns) = value::load(None, mask, None) else { return Some(resource.clone()) };
            let is_unknown = |name: &Option<&str>| name.map_or(&unknowns, |name| unknowns.at(name)).holds_unknown;
            names.iter().any(is_unknown).then(|| resource.clone())
        };
        Self(Some(plan.resource_changes().iter().chain(plan.deferred_resources()).filter_map(input).collect()))
    }

    /// Whether anything that is referred to of this resource may be unknown.
    fn includes(&self, resource: &Address) -> bool {
        self.0.as_ref().is_none_or(|inputs| inputs.contains(&resource.without_keys()))
    }

    /// What an unknown value of `entry` with these references waits on: the names, and a hash that tells it from any
    /// other expression's.
    pub fn awaited(&self, index: &Index, entry: &ResourceChange, references: &[String]) -> (Vec<String>, u64) {
        let own_module = entry.module.join("");
        let (mut names, mut origin) = (IndexSet::new(), 0);
        for target in index.targets(&entry.module, references) {
            let written_in = match &target {
                Target::Object(object) => {
                    let whole = format!("{}{}", object.resource.as_str(), object.rest);
                    let local = whole.strip_prefix(own_module.as_str());
                    if self.includes(&object.resource) {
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
        (names.into_iter().collect(), origin)
    }

    /// A resource cannot refer to itself.
    pub fn could_reach(&self, instance: &Address) -> bool {
        let resource = instance.without_keys();
        self.0.as_ref().is_none_or(|inputs| inputs.iter().any(|input| *input != resource))
    }
}
