//! What is said of shifts, renames and causes.

use crate::hcl::quote;
use crate::plan::Action;
use crate::present::mask::{Masked, MaskedAddress};
use crate::present::outline::names::wildcard;
use crate::present::outline::phrase::{Phrase, and, plural, runs, say, when};
use crate::present::report::{Resource, ShownCause, ShownFollower, ShownRelations, ShownShift, classes};

/// Names in one sentence.
const MAX_NAMED: usize = 3;
/// Objects of a shift that are named beside their indexes.
const MAX_LABELS: usize = 6;

fn some_of(mut names: Vec<Phrase>) -> Phrase {
    if names.len() > MAX_NAMED {
        names.splice(MAX_NAMED.., [say!["more"]]);
    }
    and(names)
}

/// For causes that differ only in their instance keys.
pub(crate) fn because(causes: &[&ShownCause], resources: &[Resource]) -> Phrase {
    let edited: Vec<_> = causes.iter().flat_map(|cause| &cause.edits).map(|at| &resources[*at]).collect();
    let blocks = classes(&edited, |each| Some(each.address.block()));
    let name = |class: &Vec<usize>| wildcard(&class.iter().map(|at| &edited[*at].address).collect::<Vec<_>>());
    let edits = some_of(blocks.iter().map(name).collect());
    let is_guess = causes.iter().flat_map(|cause| &cause.followers).all(|follower| follower.is_guess);
    let start = if is_guess { "Probably because " } else { "Because " };
    let all = |is: fn(Action) -> bool| edited.iter().all(|each| is(each.action));
    let (is, s) = if blocks.len() > 1 { (" are ", "") } else { (" is ", "s") };

    let changes = if all(|action| action == Action::Create) {
        say![is, "created"]
    } else if all(|action| action == Action::Delete) {
        say![is, "destroyed"]
    } else if all(Action::is_replacement) {
        say![is, "replaced"]
    } else {
        say![" change", s]
    };

    let (dependents, names): (Vec<_>, Vec<_>) =
        causes.iter().flat_map(|cause| &cause.depends_on).map(|[a, b]| (a, b)).unzip();
    if names.is_empty() {
        say![start, edits, changes]
    } else if edited.iter().all(|each| each.address.block().resource() == names[0].block().as_str()) {
        say![start, wildcard(&dependents), " depends on ", edits, ", which", changes]
    } else {
        say![start, wildcard(&dependents), " depends on ", wildcard(&names), ", and ", edits, changes]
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
    let holds_data = shift.members.iter().any(|member| resources[member.resource].loses_data());
    let is_remade = shift.members.iter().any(|member| resources[member.resource].action.is_replacement());
    let mut lines = vec![say![start, and(deeds.into()), "."]];
    let losses = [
        when(is_remade, "Their settings live on at another index, but the objects that are replaced do not."),
        when(holds_data, "What is destroyed holds data."),
    ];
    lines.push(Phrase::join(losses, " "));

    let is_named = updated.iter().any(|(_, it)| it.diff.fields.changes().iter().any(|(name, _)| &**name == "name"));
    if !updated.is_empty() {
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
    if !updated.is_empty() && shift.changing.len() > usize::from(is_named) {
        lines.push(names("Attributes that change on those objects: ", &shift.changing));
    }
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
