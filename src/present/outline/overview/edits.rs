//! The rows on edits. Two share a row only if the same resources make both, and one edit in many resources is one.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::losses::forcing_edit;
use super::{Draft, Drafts, Gravity};
use crate::present::mask::{Masked, Shown};
use crate::present::outline::edits::Places;
use crate::present::outline::names::wildcard;
use crate::present::outline::phrase::{Phrase, plural, say, when};
use crate::present::outline::{gist, wording};
use crate::present::report::{Around, Change, Edit, Fields, FlatChange, Path, PlanReport, Position, Topic, flatten};

const EDITS_IN_A_ROW: usize = 2;

type Changes = [(Masked, Change)];

/// A resource by its plan and its index there.
type Holder = (usize, usize);

/// All that tells one edit from another: where, what, the place of a moved element, and whom it applies to.
type Identity<'r> = (Path, Option<&'r Change>, Option<&'r Position>, &'r [(Masked, Shown)]);

struct Found<'r> {
    flat: FlatChange<'r>,
    context: &'r [(Masked, Shown)],
    holders: Vec<Holder>,
}

pub(super) fn add(drafts: &mut Drafts) {
    let plans = drafts.plans;
    let mut found: IndexMap<Identity, Found, RandomState> = IndexMap::default();
    for (at, plan) in plans.iter().enumerate() {
        for section in &plan.sections {
            for (changes, members) in section.topics.iter().flat_map(|topic| changes_of(plan, topic)) {
                let resource = &plan.resources[members[0]];
                let is_new_object = resource.is_lost() || (resource.has_action("create") && !resource.is_routine());
                let mut edits = worth_a_row(flatten(changes), is_new_object, section.causes.is_empty());
                // The row on the replacement tells that one.
                if resource.is_lost()
                    && let Some(forcing) = forcing_edit(resource)
                {
                    edits.retain(|flat| flat.path != forcing.path || flat.restores_drift());
                }
                for flat in edits {
                    let context = gist::context(&flat, resource);
                    let position = if let Some(Around::Element(element)) = flat.around.last() {
                        element.position.as_ref()
                    } else {
                        None
                    };
                    let entry = found.entry((flat.path.clone(), flat.change, position, context));
                    let holders = &mut entry.or_insert(Found { flat, context, holders: Vec::new() }).holders;
                    holders.extend(members.iter().map(|member| (at, *member)));
                }
            }
        }
    }

    let mut by_holders: IndexMap<_, Vec<_>, RandomState> = IndexMap::default();
    for Found { flat, context, mut holders } in found.into_values() {
        holders.sort_unstable();
        holders.dedup();
        let gravity = match (flat.did_not_stick(), flat.restores_drift()) {
            (true, _) => Gravity::DidNotStick,
            (false, true) => Gravity::UndoesDrift,
            (false, false) => Gravity::Edit,
        };
        by_holders.entry((gravity, holders)).or_default().push((flat, context));
    }
    for ((gravity, holders), edits) in by_holders {
        let (holders, mut edits) = (std::rc::Rc::new(holders), edits.into_iter());
        // Every resource gets its first row before any gets a second, and a narrow edit comes before a broad one.
        for turn in 0..edits.len().div_ceil(EDITS_IN_A_ROW) {
            let (own, holders): (Vec<_>, _) = (edits.by_ref().take(EDITS_IN_A_ROW).collect(), holders.clone());
            let rank = turn.saturating_mul(1 << 24) + holders.len().min(1 << 23);
            let words = move || {
                sentence(
                    plans,
                    &holders,
                    Phrase::join(own.iter().map(|(flat, context)| gist::change(flat, context)), "; "),
                )
            };
            drafts.all.push(Draft { gravity, rank, words: Box::new(words) });
        }
    }
}

/// The changes that a topic prints, each with the resources that make them.
fn changes_of<'r>(plan: &'r PlanReport, topic: &'r Topic) -> Vec<(&'r Changes, Vec<usize>)> {
    let changed = |fields: &'r Fields| if let Fields::Changed(changes) = fields { &changes[..] } else { &[] };
    let renamed = |indexes: &[usize]| indexes.iter().map(|at| plan.relations.renames[*at].to).collect();
    match topic {
        Topic::Group(group) => vec![(changed(group.fields(&plan.resources)), group.members().collect())],
        Topic::Shared(shared) => vec![(&shared.changes, shared.resources.clone())],
        Topic::Rename(renames) => {
            let own = renames.own.iter().zip(&renames.indexes).map(|(fields, at)| (changed(fields), renamed(&[*at])));
            [(changed(&renames.fields), renamed(&renames.indexes))].into_iter().chain(own).collect()
        }
        Topic::ModuleRename(all) => all.iter().map(|each| (changed(&each.fields), renamed(&each.indexes))).collect(),
        Topic::Shift(at) => {
            let shift = &plan.relations.shifts[*at];
            let own = shift.handovers.iter().map(|each| (changed(&each.diff.fields), vec![each.to]));
            own.chain([(&shift.common[..], shift.handovers.iter().map(|each| each.to).collect())])
                .filter(|(_, members)| !members.is_empty())
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Known values. An update among the edits that sets none is told by its unknown ones. A new object starts without what
/// the server had filled in, so what it lacks is left to the report.
fn worth_a_row(mut all: Vec<FlatChange<'_>>, is_new_object: bool, is_edit: bool) -> Vec<FlatChange<'_>> {
    let is_unknown = |flat: &FlatChange| flat.change.is_some_and(|change| change.only_turns_unknown);
    if is_new_object {
        all.retain(|flat| !matches!(flat.around[..], [Around::Change(Change { edit: Edit::Remove(_), .. })]));
    }
    if is_new_object || !is_edit || !all.iter().all(is_unknown) {
        all.retain(|flat| !is_unknown(flat));
    }
    all
}

fn sentence(plans: &[PlanReport], holders: &[Holder], edits: Phrase) -> Phrase {
    let resources: Vec<_> = holders.iter().map(|(plan, at)| &plans[*plan].resources[*at]).collect();
    let stacks = holders.chunk_by(|a, b| a.0 == b.0).count();
    let stack = when(plans.len() > 1 && stacks == 1, say![plans[holders[0].0].name.clone(), ": "]);
    let (block, places) = (resources[0].address.block(), Places::of(resources.iter().copied()).aside());
    let whom = match resources[..] {
        [only] => return say![stack, wording::name(only), ": ", edits, places],
        _ if resources.iter().all(|each| each.address.block() == block) => {
            say![
                " in ",
                resources.len(),
                " of ",
                wildcard(&resources.iter().map(|each| &each.address).collect::<Vec<_>>())
            ]
        }
        [first, second] if stacks == 1 => say![" in ", wording::name(first), " and ", wording::name(second)],
        _ => say![" in ", plural(resources.len(), "resource")],
    };
    say![stack, edits, whom, when(stacks > 1, say![" of ", stacks, " stacks"]), places]
}
