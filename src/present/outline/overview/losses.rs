//! The rows on what is destroyed or replaced, or loses data by a setting.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Drafts, Gravity, MAX_NAMED};
use crate::plan::Action;
use crate::present::outline::names::wildcard;
use crate::present::outline::phrase::{Phrase, and, plural, say, when};
use crate::present::outline::{gist, wording};
use crate::present::report::{Change, Edit, Fields, FlatChange, Resource, Subject, classes, flatten};

/// If a plan destroys more blocks that hold no data, they are counted by type.
const MAX_BLOCKS: usize = 5;

/// True if the rows name each resource.
pub(super) fn add(drafts: &mut Drafts, at: usize) -> bool {
    let plan = &drafts.plans[at];
    let renamed: HashMap<_, _> = plan.relations.renames.iter().map(|it| (it.from, &plan.resources[it.to])).collect();
    let told = plan.resources.iter().enumerate().filter(|(at, _)| plan.is_told(Subject::Resource, *at));
    let lost: Vec<_> =
        told.filter(|(_, each)| each.is_lost()).map(|(at, each)| (each, renamed.get(&at).copied())).collect();
    let blocks = classes(&lost, |(each, new)| {
        let how = (each.action, each.loses_data(), &each.diff.forced_by, each.deposed.is_some());
        Some((each.address.block(), how, new.map(|new| new.address.block())))
    });
    let is_counted = |resource: &Resource| resource.action == Action::Delete && !resource.loses_data();
    let are_many = blocks.iter().filter(|class| is_counted(lost[class[0]].0)).count() > MAX_BLOCKS;

    let (mut counted, mut names_all) = (Vec::new(), !are_many);
    for class in blocks {
        let (instances, new): (Vec<_>, Vec<_>) = class.into_iter().map(|at| lost[at]).unzip();
        if are_many && is_counted(instances[0]) {
            counted.extend(instances.into_iter().zip(new));
            continue;
        }
        let gravity = match instances[0] {
            first if first.loses_data() => Gravity::LosesData,
            first if first.action == Action::Delete => Gravity::Destroy,
            _ => Gravity::Replace,
        };
        let (subject, unnamed) = wording::subject(&instances);
        names_all &= unnamed.is_empty();
        drafts.add(at, gravity, 0, move || say![subject, fate(&instances, new.into_iter().flatten().collect())]);
    }
    if !counted.is_empty() {
        let renames = counted.iter().filter(|(_, new)| new.is_some()).count();
        let again = match renames {
            0 => Phrase::default(),
            1 => say!["; 1 of them looks renamed"],
            _ if renames == counted.len() => say!["; all look renamed"],
            _ => say!["; ", renames, " of them look renamed"],
        };
        drafts.add(at, Gravity::Destroy, 0, move || say![by_type(counted.into_iter().map(|(each, _)| each)), again]);
    }

    for resource in plan.told_resources() {
        if let Some(words) = wording::may_delete(&[resource]) {
            drafts.add(at, Gravity::LosesData, 1, move || say![wording::name(resource), ": ", words]);
        }
    }
    names_all
}

/// `new` are the resources that they seem to be renamed to.
fn fate(instances: &[&Resource], new: Vec<&Resource>) -> Phrase {
    let (first, are_several) = (instances[0], instances.len() > 1);
    let (is, its) = if are_several { (" are ", "their ") } else { (" is ", "its ") };
    let forced_by = &first.diff.forced_by;
    if !new.is_empty() {
        say![
            is,
            "destroyed, and created again as ",
            wildcard(&new.iter().map(|each| &each.address).collect::<Vec<_>>())
        ]
    } else if first.action == Action::Delete {
        say![is, "destroyed"]
    } else if forced_by.is_empty() {
        say![is, "replaced"]
    } else if let Some(edit) = forcing_edit(first)
        && instances.iter().all(|each| forcing_edit(each).is_some_and(|its| its.change == edit.change))
    {
        say![is, "replaced by this edit: ", gist::change(&edit, &[])]
    } else {
        let mut paths: Vec<_> = forced_by.iter().take(MAX_NAMED).map(Phrase::from).collect();
        paths.push(when(forced_by.len() > MAX_NAMED, "more"));
        say![is, "replaced, as ", its, and(paths), " change", when(forced_by.len() == 1, "s")]
    }
}

/// The edit to one attribute that alone forces a replacement, and sets a known value.
pub(super) fn forcing_edit(resource: &Resource) -> Option<FlatChange<'_>> {
    let (Fields::Changed(changes), [_]) = (&resource.diff.fields, &resource.diff.forced_by[..]) else { return None };
    let is_forcing = |change: &Change| {
        change.forces_replacement && !change.only_turns_unknown && matches!(change.edit, Edit::Update { .. })
    };
    let at = changes.iter().position(|(_, change)| is_forcing(change))?;
    flatten(&changes[at..=at]).pop()
}

/// `14 resources: 8 aws_subnet, 4 aws_route and 2 more`, the most frequent types first.
pub(super) fn by_type<'r>(resources: impl Iterator<Item = &'r Resource>) -> Phrase {
    let mut types: IndexMap<_, usize> = IndexMap::new();
    for resource in resources {
        *types.entry(&resource.type_name).or_default() += 1;
    }
    types.sort_by(|_, a, _, b| b.cmp(a));
    let (all, named): (usize, usize) = (types.values().sum(), types.values().take(MAX_NAMED - 1).sum());
    if let (1, Some((name, _))) = (types.len(), types.first()) {
        return say![plural(all, "resource"), " of the type ", *name];
    }
    let counts = types.iter().take(MAX_NAMED - 1).map(|(name, count)| say![*count, " ", *name]);
    say![
        plural(all, "resource"),
        ": ",
        Phrase::join(counts, ", "),
        when(named < all, say![" and ", all - named, " more"])
    ]
}
