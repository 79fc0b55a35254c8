//! What is said of shifts, renames and causes.

use indexmap::IndexMap;

use super::plan::tool;
use crate::hcl::quote;
use crate::plan::Action;
use crate::present::mask::{Masked, MaskedAddress};
use crate::present::outline::phrase::{Phrase, plural, runs, say, when};
use crate::present::report::{PlanReport, Resource, ShownCause, ShownFollower, ShownRelations, ShownShift};

/// Names in one sentence.
const MAX_NAMED: usize = 3;
const MAX_TYPES: usize = 6;
/// Objects of a shift that are named beside their indexes.
const MAX_LABELS: usize = 6;

/// `a`, `a and b`, `a, b and c`.
fn and(mut parts: Vec<Phrase>) -> Phrase {
    parts.retain(|part| !part.is_empty());
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { say![Phrase::join(parts, ", "), " and ", last] }
}

fn some_of(mut names: Vec<Phrase>) -> Phrase {
    if names.len() > MAX_NAMED {
        names.splice(MAX_NAMED.., [say!["more"]]);
    }
    and(names)
}

pub(crate) fn because(cause: &ShownCause, resources: &[Resource]) -> Phrase {
    let instances = cause.edits.chunk_by(|a, b| resources[*a].address.resource() == resources[*b].address.resource());
    let name = |instances: &[usize]| match instances {
        [only] => say![&resources[*only].address],
        _ => say!["instances of ", resources[instances[0]].address.resource().to_owned()],
    };
    let edits = some_of(instances.map(name).collect());
    let start = if cause.followers.iter().all(|follower| follower.is_guess) { "Probably because " } else { "Because " };
    let all = |is: fn(Action) -> bool| cause.edits.iter().all(|at| is(resources[*at].action));
    let (is, s) = if cause.edits.len() > 1 { (" are ", "") } else { (" is ", "s") };
    let changes = if all(|action| action == Action::Create) {
        say![is, "created"]
    } else if all(|action| action == Action::Delete) {
        say![is, "destroyed"]
    } else if all(Action::is_replacement) {
        say![is, "replaced"]
    } else {
        say![" change", s]
    };

    match &cause.depends_on {
        Some([dependent, name]) if cause.edits.iter().all(|at| resources[*at].address.resource() == name.as_str()) => {
            say![start, dependent, " depends on ", edits, ", which", changes]
        }
        Some([dependent, name]) => say![start, dependent, " depends on ", name, ", and ", edits, changes],
        None => say![start, edits, changes],
    }
}

/// The link between a follower and its cause, unless that is direct.
pub(crate) fn waits_on(follower: &ShownFollower, cause: &ShownCause, resources: &[Resource]) -> Option<Phrase> {
    let is_edit =
        |name: &MaskedAddress| cause.edits.iter().any(|at| resources[*at].address.resource() == name.as_str());
    let names = || some_of(follower.waits_on.iter().map(Phrase::from).collect());
    match follower.is_guess {
        true if follower.waits_on.len() > 1 => {
            Some(say!["(probably: the plan does not show where its unknown values come from)"])
        }
        true => Some(say!["(probably through ", names(), ")"]),
        false if follower.waits_on.iter().all(is_edit) => None,
        false => Some(say!["(through ", names(), ")"]),
    }
}

pub(crate) fn shares(attributes: &[Masked]) -> Option<Phrase> {
    let words = say!["(and the change to ", Phrase::join(attributes, ", "), " that is shown below)"];
    if attributes.is_empty() { None } else { Some(words) }
}

/// What a shift does to the objects that exist, in a line or a few.
pub(crate) fn shift(shift: &ShownShift, resources: &[Resource]) -> Vec<Phrase> {
    let with = |is_meant: fn(Action) -> bool| -> Vec<_> {
        shift
            .members
            .iter()
            .map(|member| (member.index, &resources[member.resource]))
            .filter(|(_, it)| is_meant(it.action))
            .collect()
    };
    let deed = |verb, members: Vec<(u64, &Resource)>| when(!members.is_empty(), say![verb, instances(&members)]);
    let updated = with(|action| action == Action::Update);
    let deeds = [
        deed("destroys ", with(|action| action == Action::Delete)),
        deed("replaces ", with(Action::is_replacement)),
        deed("updates ", updated.clone()),
        deed("creates ", with(|action| action == Action::Create)),
    ];
    let count = plural(shift.handovers.len(), "instance");
    let start = match shift.inserted.is_empty() && shift.removed.is_empty() {
        true => say!["Warning: ", count, " of ", &shift.family, " trade places, so the plan "],
        false => say!["Warning: that shifts ", count, ", so the plan "],
    };
    let is_remade = shift.members.iter().any(|member| resources[member.resource].action.is_replacement());
    let mut lines = vec![say![start, and(deeds.into()), "."]];
    lines.push(when(is_remade, "Their settings live on at another index, but the objects that are replaced do not."));

    if !updated.is_empty() {
        let is_named = updated.iter().any(|(_, it)| it.diff.fields.changes().iter().any(|(name, _)| &**name == "name"));
        let what = if is_named { "name" } else { "settings" };
        lines.push(say![
            "Each object that is updated takes on a neighbour's ",
            what,
            ", and keeps its own id and data."
        ]);
    }
    let mut effects: Vec<_> = updated.iter().flat_map(|(_, resource)| resource.effects()).collect();
    effects.sort_unstable();
    effects.dedup();
    lines.extend(effects.into_iter().map(|effect| say!["Updating one ", effect.to_owned(), "."]));
    let names = |start, names: &[Masked]| when(!names.is_empty(), say![start, Phrase::join(names, ", "), "."]);
    lines.push(names("On the objects that exist, this changes ", &shift.changing));
    lines.push(names("These stay at their index, and so go to a neighbour: ", &shift.left_behind));
    lines.push(names("These are known only after apply: ", &shift.renewed));
    lines.retain(|line| !line.is_empty());
    lines
}

/// `[1] to [3] ("a", "b", "c")`.
fn instances(members: &[(u64, &Resource)]) -> Phrase {
    let runs = runs(members, |(index, _)| Some(*index), |(index, _)| say![format!("[{index}]")]);

    let name = |(_, resource): &(u64, &Resource)| {
        resource.label.last().filter(|(field, _)| &**field != "id").map(|(_, it)| quote(it))
    };
    let names = members.iter().map(name).collect::<Option<Vec<_>>>().filter(|names| names.len() <= MAX_LABELS);
    say![
        Phrase::join(runs.into_iter().map(|(indexes, _)| indexes), ", "),
        names.map(|names| say![" (", Phrase::join(names, ", "), ")"])
    ]
}

pub(crate) fn rename_warning(relations: &ShownRelations) -> Phrase {
    let cure = when(!relations.missing_moves.is_empty(), " `tfsift --format moved` prints the blocks.");
    match relations.renames.len() {
        1 => say!["Warning: this looks like a rename. The object is lost unless it is moved.", cure],
        count => say!["Warning: ", count, " objects look renamed, and are lost unless they are moved.", cure],
    }
}

/// What is destroyed, in one line. `None` if nothing is.
pub(crate) fn overview(plan: &PlanReport) -> Option<Phrase> {
    let destroyed: Vec<_> = plan.told_resources().filter(|resource| resource.is_lost()).collect();
    let verb = match destroyed.iter().filter(|resource| resource.action == Action::Delete).count() {
        0 => " will replace ",
        count if count == destroyed.len() => " will destroy ",
        _ => " will destroy or replace ",
    };
    let names = match destroyed.len() {
        0 => return None,
        1..=2 => and(destroyed.iter().map(|resource| say![&resource.address]).collect()),
        _ => {
            let mut types: IndexMap<&Masked, usize> = IndexMap::new();
            for resource in &destroyed {
                *types.entry(&resource.type_name).or_default() += 1;
            }
            let more = when(types.len() > MAX_TYPES, "more");
            let counts = types.into_iter().take(MAX_TYPES).map(|(name, count)| say![count, " ", name]);
            say![and(counts.chain([more]).collect()), "; see the end"]
        }
    };
    Some(say![tool(plan), verb, names, "."])
}
