//! Masks advice, and joins what is said alike of the instances of one block.

use indexmap::IndexMap;

use super::mask::Masker;
use super::report::{PlanReport, ShownAdvice};
use crate::analyze::advice::{Advice, Remedy};
use crate::analyze::relations::NearRename;

pub(crate) fn shown(advice: &Advice, report: &PlanReport, masker: &Masker) -> ShownAdvice {
    ShownAdvice {
        addresses: advice.resources.first().map(|at| report.resources[*at].address.clone()).into_iter().collect(),
        remedy: advice.remedy.map(|text| masker.mask(text)),
        place: advice.lines.as_ref().map(|lines| (masker.mask(&lines.file), lines.first)),
        obstacle: advice.splices.as_ref().err().copied(),
    }
}

pub(crate) fn joined(all: impl Iterator<Item = ShownAdvice>) -> Vec<ShownAdvice> {
    let mut alike: IndexMap<_, ShownAdvice> = IndexMap::new();
    for advice in all {
        let block = advice.addresses.first().map(|address| address.block());
        let key = (block, advice.remedy.clone(), advice.place.clone(), advice.obstacle);
        let known = alike.entry(key).or_insert_with(|| ShownAdvice { addresses: Vec::new(), ..advice.clone() });
        if known.addresses.last() != advice.addresses.first() {
            known.addresses.extend(advice.addresses);
        }
    }
    alike.into_values().collect()
}

/// The hint goes to the plan that destroys.
pub(crate) fn add_near_renames(plans: &mut [PlanReport], renames: Vec<NearRename>, masker: &Masker) {
    for NearRename { strays, differing } in renames {
        let ((old_plan, old), (new_plan, new)) = (strays.before, strays.after);
        let stack = if old_plan == new_plan { None } else { Some(plans[new_plan].name.clone()) };
        let remedy = Remedy::NearMove { to: new.address.clone(), stack, differing };
        let advice = shown(&Advice::by_hand(old.resource, remedy, new.lines.clone()), &plans[old_plan], masker);
        plans[old_plan].advice.push(advice);
    }
}
