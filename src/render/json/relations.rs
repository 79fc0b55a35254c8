//! What ties the resources of a plan together, by their addresses.

use serde::Serialize;

use super::changes::{Change, changes};
use crate::present::report;
use crate::present::report::{Edit, PlanReport, Topic, instances};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Relations<'r> {
    /// Changes that several resources share, wholly or as a part of theirs.
    groups: Vec<Group<'r>>,
    /// Instances of a `count` that take over each other's settings.
    shifts: Vec<Shift<'r>>,
    /// A destroy and a create of what seems to be the same object.
    renames: Vec<Pair<'r>>,
    /// Edits, and the changes that only follow from them.
    causes: Vec<Cause<'r>>,
    /// What policies that are known only after apply are expected to become.
    expected: Vec<Expected<'r>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Group<'r> {
    addresses: Vec<&'r str>,
    changes: Vec<Change>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Shift<'r> {
    /// With `[*]` for the index.
    address: &'r str,
    /// The instances whose new settings none had.
    inserted: Vec<&'r str>,
    /// The instances whose old settings none keeps.
    removed: Vec<&'r str>,
    shifted: Vec<Pair<'r>>,
}

/// The old values of one resource, and the new values of another.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Pair<'r> {
    from: &'r str,
    to: &'r str,
    /// What differs between the two.
    changes: Vec<Change>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Cause<'r> {
    /// At most four.
    edits: Vec<&'r str>,
    /// The module or data source whose `depends_on` passes them on.
    #[serde(skip_serializing_if = "Option::is_none")]
    dependent: Option<&'r str>,
    /// What that `depends_on` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    depends_on: Option<&'r str>,
    followers: Vec<Follower<'r>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Follower<'r> {
    address: &'r str,
    /// At most four of the changing resources or modules that it refers to or depends on.
    waits_on: Vec<&'r str>,
    /// False where only the state's dependencies say so.
    certain: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Expected<'r> {
    address: &'r str,
    attribute: &'r str,
    /// The data source that will make the document.
    source: &'r str,
    /// Empty if the policy is expected to stay the same.
    changes: Vec<Change>,
}

impl<'r> Relations<'r> {
    pub fn of(plan: &'r PlanReport) -> Self {
        let address = |at: &usize| -> &'r str { &plan.resources[*at].address };
        let group = |topic: &Topic| match topic {
            Topic::Group(group) if !group.others.is_empty() => Some(Group {
                addresses: group.members().map(|at| address(&at)).collect(),
                changes: changes(&group.fields(&plan.resources).changes()),
            }),
            Topic::Instances(members) => {
                let common =
                    instances::split(&members.iter().map(|at| &plan.resources[*at]).collect::<Vec<_>>()).common;
                let edit = if plan.resources[members[0]].is_destroyed() { Edit::Remove } else { Edit::Add };
                let common: Vec<_> = common.into_iter().map(|(name, value)| (name, edit(value).into())).collect();
                Some(Group { addresses: members.iter().map(address).collect(), changes: changes(&common) })
            }
            Topic::Shared(shared) => Some(Group {
                addresses: shared.resources.iter().map(address).collect(),
                changes: changes(&shared.changes),
            }),
            _ => None,
        };
        let pair = |pair: &report::ShownHandover, common: &[_]| Pair {
            from: address(&pair.from),
            to: address(&pair.to),
            changes: changes(&[&*pair.diff.fields.changes(), common].concat()),
        };
        let shift = |shift: &'r report::ShownShift| Shift {
            address: &shift.family,
            inserted: shift.inserted.iter().map(|(at, _)| address(at)).collect(),
            removed: shift.removed.iter().map(|(at, _)| address(at)).collect(),
            shifted: shift.handovers.iter().map(|each| pair(each, &shift.common)).collect(),
        };
        let follower = |follower: &'r report::ShownFollower| Follower {
            address: address(&follower.resource),
            waits_on: follower.waits_on.iter().map(|name| name.as_str()).collect(),
            certain: !follower.is_guess,
        };
        let cause = |cause: &'r report::ShownCause| Cause {
            edits: cause.edits.iter().map(address).collect(),
            dependent: cause.depends_on.as_ref().map(|[dependent, _]| dependent.as_str()),
            depends_on: cause.depends_on.as_ref().map(|[_, name]| name.as_str()),
            followers: cause.followers.iter().map(follower).collect(),
        };
        let expected = |each: &'r report::ShownExpectation| Expected {
            address: address(&each.resource),
            attribute: &each.attribute,
            source: address(&each.document),
            changes: changes(&Vec::from_iter(each.change.clone().map(|change| (each.attribute.clone(), change)))),
        };
        let relations = &plan.relations;
        Self {
            groups: plan.sections.iter().flat_map(|section| &section.topics).filter_map(group).collect(),
            shifts: relations.shifts.iter().map(shift).collect(),
            renames: relations.renames.iter().map(|each| pair(each, &[])).collect(),
            causes: relations.causes.iter().map(cause).collect(),
            expected: relations.expectations.iter().map(expected).collect(),
        }
    }
}
