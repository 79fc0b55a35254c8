//! Which updates are the same change. That is settled on true values, so two that only look alike once masked are not.

use indexmap::{IndexMap, IndexSet};

use super::resource::{Action, Resource};
use crate::policy::Verdict;

/// One resource's change, and the others that share it, as indexes.
#[derive(Debug)]
pub(crate) struct Group {
    pub first: usize,
    pub others: Vec<usize>,
}

pub(crate) fn group(resources: &[Resource]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut positions = IndexMap::new();
    for (at, resource) in resources.iter().enumerate().filter(|(_, resource)| resource.verdict() == Verdict::Real) {
        let mut position = groups.len();
        if resource.action == Action::Update && !resource.is_moved_or_imported() {
            let folds = resource.diff.folds.iter();
            let folds: IndexSet<_> = folds
                .map(|fold| (fold.path.names(), &fold.excuse, fold.reorder().map(|reorder| reorder.count)))
                .collect();
            position = *positions
                .entry((&resource.type_name, &resource.diff.fields, Vec::from_iter(folds)))
                .or_insert(position);
        }
        match groups.get_mut(position) {
            Some(group) => group.others.push(at),
            None => groups.push(Group { first: at, others: Vec::new() }),
        }
    }
    groups
}
