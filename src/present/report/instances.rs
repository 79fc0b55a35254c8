//! What resources that are created, read or destroyed whole have in common.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::diff::Fields;
use super::resource::Resource;
use crate::present::mask::{Masked, Shown};

/// Fewer new resources each print a value that they share.
const MIN_SHARERS: usize = 6;
/// Types that may lack a value which is printed once for all.
const MAX_EXCEPTIONS: usize = 6;

pub(crate) type Values = Vec<(Masked, Shown)>;

/// A value that every created resource has, but for those of a few types.
#[derive(Debug)]
pub(crate) struct CommonValue {
    pub name: Masked,
    pub value: Shown,
    /// Their resources print their own value, if they have one.
    pub except: Vec<Masked>,
}

/// Some instances of one block.
pub(crate) struct Split {
    pub common: Values,
    /// What is left of each, with the positions of the instances that have just that.
    pub variants: IndexMap<Values, Vec<usize>, RandomState>,
}

pub(crate) fn values(resource: &Resource) -> Values {
    match &resource.diff.fields {
        Fields::Added(packed) | Fields::Removed(packed) => packed.unpack(),
        Fields::Changed(_) => Vec::new(),
    }
}

/// Whether one of `values`, which are sorted by name unless a name is masked, is this one.
fn has(values: &Values, wanted: &(Masked, Shown)) -> bool {
    values.binary_search_by(|(name, _)| name.as_str().cmp(&wanted.0)).is_ok_and(|at| values[at] == *wanted)
}

pub(crate) fn split(instances: &[&Resource]) -> Split {
    let all: Vec<_> = instances.iter().map(|instance| values(instance)).collect();
    let mut common = all.first().cloned().unwrap_or_default();
    common.retain(|value| all.iter().all(|values| has(values, value)));
    let mut variants: IndexMap<_, Vec<_>, _> = IndexMap::default();
    for (at, mut own) in all.into_iter().enumerate() {
        own.retain(|value| !has(&common, value));
        variants.entry(own).or_default().push(at);
    }
    Split { common, variants }
}

/// The values that at least half of the created resources have, in more than one type.
pub(super) fn common_values(created: &[&Resource]) -> Vec<CommonValue> {
    if created.len() < MIN_SHARERS || created.iter().all(|each| each.type_name == created[0].type_name) {
        return Vec::new();
    }
    let mut types: IndexMap<&Masked, (usize, Values), RandomState> = IndexMap::default();
    for resource in created {
        let own = values(resource);
        let (count, common) = types.entry(&resource.type_name).or_insert_with(|| (0, own.clone()));
        *count += 1;
        common.retain(|value| has(&own, value));
    }
    let mut holders: IndexMap<&(Masked, Shown), (usize, usize), RandomState> = IndexMap::default();
    for (count, common) in types.values() {
        for value in common.iter().filter(|(_, value)| !value.is_aside() && !value.holds(Shown::is_unknown)) {
            let (resources, types) = holders.entry(value).or_default();
            (*resources, *types) = (*resources + count, *types + 1);
        }
    }
    holders.retain(|_, (resources, count)| {
        *count > 1 && *resources >= MIN_SHARERS.max(created.len() / 2) && types.len() - *count <= MAX_EXCEPTIONS
    });
    let common_value = |shared: &(Masked, Shown)| {
        let except = types.iter().filter(|(_, (_, common))| !has(common, shared)).map(|(name, _)| (*name).clone());
        CommonValue { name: shared.0.clone(), value: shared.1.clone(), except: except.collect() }
    };
    holders.into_keys().map(common_value).collect()
}

impl CommonValue {
    /// Whether it is told here for this attribute of this resource.
    pub fn covers(&self, resource: &Resource, name: &Masked) -> bool {
        self.name == *name && !self.except.contains(&resource.type_name)
    }
}
