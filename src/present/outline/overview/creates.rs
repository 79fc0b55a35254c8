//! The rows on what is created, and on the one instance that is created unlike all others of its block.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::losses::by_type;
use super::{Drafts, Gravity, MAX_ROWS};
use crate::hcl::key;
use crate::plan::Action;
use crate::present::mask::{Masked, Shown};
use crate::present::outline::phrase::{Phrase, say, when};
use crate::present::outline::{gist, wording};
use crate::present::report::instances::values;
use crate::present::report::{Resource, Topic};

/// If a plan creates more blocks, they are counted by type.
const MAX_BLOCKS: usize = 4;
/// Among fewer instances, none is the odd one.
const MIN_INSTANCES: usize = 3;

pub(super) fn add(drafts: &mut Drafts) {
    for at in 0..drafts.plans.len() {
        let outline = drafts.outline(at);
        let topics = outline.plan.sections.iter().flat_map(|section| &section.topics);
        let mut blocks = Vec::new();
        for topic in topics {
            match topic {
                Topic::Group(group) => blocks.extend(group.members().map(|at| vec![outline.resource(at)])),
                Topic::Instances(members) => blocks.push(outline.resources(members.iter().copied())),
                _ => {}
            }
        }
        blocks.retain(|instances| instances[0].action == Action::Create);
        for instances in blocks.extract_if(.., |instances| instances[0].restores_drift) {
            drafts.add(at, Gravity::UndoesDrift, 0, move || {
                say![wording::subject(&instances).0, ": created again, as it was deleted"]
            });
        }

        let room = MAX_ROWS
            .saturating_sub(drafts.all.iter().filter(|draft| draft.gravity <= Gravity::Create).take(MAX_ROWS).count());
        let odd: Vec<_> = blocks
            .iter()
            .filter(|instances| instances.len() >= MIN_INSTANCES)
            .flat_map(|it| odd_ones(it))
            .take(room)
            .collect();
        for (resource, difference) in odd {
            drafts.add(at, Gravity::Create, 1, move || say![&resource.address, " alone ", difference]);
        }
        if blocks.len() > MAX_BLOCKS {
            drafts.add(at, Gravity::Create, 0, move || by_type(blocks.into_iter().flatten()));
            continue;
        }
        for instances in blocks {
            let identity = |only: &Resource| gist::identity(only, &values(only));
            drafts.add(at, Gravity::Create, 0, move || {
                say![wording::subject(&instances).0, when(instances.len() == 1, identity(instances[0]))]
            });
        }
    }
}

/// For one attribute, its first few values, each with how many instances have it and the last of those.
type Tally = Vec<(Shown, usize, usize)>;

/// Each instance that has a value where all others agree on another, with those values in words.
fn odd_ones<'r>(instances: &[&'r Resource]) -> Vec<(&'r Resource, Phrase)> {
    let mut tallies: IndexMap<Masked, Tally, RandomState> = IndexMap::default();
    let mut sums: IndexMap<Masked, usize, RandomState> = IndexMap::default();
    for (at, instance) in instances.iter().enumerate() {
        for (name, value) in values(instance) {
            *sums.entry(name.clone()).or_default() += at;
            let tally = tallies.entry(name).or_default();
            match tally.iter().position(|(known, ..)| *known == value) {
                Some(known) => (tally[known].1, tally[known].2) = (tally[known].1 + 1, at),
                None if tally.len() <= 2 => tally.push((value, 1, at)),
                None => {}
            }
        }
    }
    let (others, mut odd) = (instances.len() - 1, IndexMap::<usize, Vec<Phrase>>::new());
    for (name, tally) in &tallies {
        let (at, own, usual) = match &tally[..] {
            [(own, 1, at), (usual, count, _)] | [(usual, count, _), (own, 1, at)] if *count == others => {
                (*at, own, usual)
            }
            [(own, 1, at)] => (*at, own, &Shown::Null),
            // The one that lacks it is the one whose position is missing from the sum.
            [(usual, count, _)] if *count == others => (others * instances.len() / 2 - sums[name], &Shown::Null, usual),
            _ => continue,
        };
        odd.entry(at).or_default().push(first_difference(key(name), own, usual));
    }
    odd.into_iter().map(|(at, values)| (instances[at], Phrase::join(values, ", "))).collect()
}

/// `has tags.env = "dev"` or `lacks ingress = {...}`, of the innermost part in which `own` differs from `usual`.
fn first_difference(path: String, own: &Shown, usual: &Shown) -> Phrase {
    match (own.plain(), usual.plain()) {
        (Shown::Json { value: own, .. }, Shown::Json { value: usual, .. }) if own != usual => {
            return first_difference(path, own, usual);
        }
        (Shown::List { elements, .. }, Shown::List { elements: others, .. }) => {
            match (&missing_from(others, elements)[..], &missing_from(elements, others)[..]) {
                ([own], [usual]) => return first_difference(path, own, usual),
                ([own, ..], _) => return first_difference(path, own, &Shown::Null),
                ([], [usual, ..]) => return first_difference(path, &Shown::Null, usual),
                ([], []) => {}
            }
        }
        (Shown::Object { fields, .. }, Shown::Object { fields: others, .. }) => {
            let [own, usual] =
                [fields, others].map(|all| all.iter().map(|(name, it)| (name, it)).collect::<HashMap<_, _>>());
            for (name, _) in fields.iter().chain(others) {
                let [own, usual] = [&own, &usual].map(|all| all.get(name).copied().unwrap_or(&Shown::Null));
                if own != usual {
                    return first_difference(format!("{path}.{}", key(name)), own, usual);
                }
            }
        }
        _ => {}
    }
    match own {
        Shown::Null => say!["lacks ", format!("{path} = {}", gist::value(usual))],
        _ => say!["has ", format!("{path} = {}", gist::value(own))],
    }
}

fn missing_from<'s>(list: &[Shown], wanted: &'s [Shown]) -> Vec<&'s Shown> {
    let held: HashSet<_> = list.iter().collect();
    wanted.iter().filter(|element| !held.contains(element)).collect()
}
