//! Which unknown values could flow into an expression that the plan does not show.
//!
//! `relevant_attributes` has the references that `configuration` leaves out, those in dynamic blocks included.

use std::collections::{BTreeSet, HashMap};

use crate::plan::{Address, Plan, ResourceChange};
use crate::value::{self, marks_any};

/// The resources with an unknown attribute that something refers to; `None` if the plan is too old to say.
pub(super) struct UnknownInputs(Option<BTreeSet<Address<'static>>>);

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

    /// A resource cannot refer to itself.
    pub fn could_reach(&self, instance: &Address) -> bool {
        let resource = instance.without_keys();
        self.0.as_ref().is_none_or(|inputs| inputs.iter().any(|input| *input != resource))
    }
}
