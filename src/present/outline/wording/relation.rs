//! What is said of shifts, renames and causes.

use indexmap::IndexMap;

use super::number::plural;
use super::plan::tool;
use crate::hcl::quote;
use crate::plan::Action;
use crate::present::mask::{Masked, MaskedAddress};
use crate::present::outline::phrase::{Phrase, say};
use crate::present::report::{PlanReport, Resource, ShownCause, ShownFollower, ShownRelations, ShownShift};

/// Names in one sentence.
const MAX_NAMED: usize = 3;
const MAX_TYPES: usize = 6;
/// Objects of a shift that are named beside their indexes.
const MAX_LABELS: usize = 6;

/// `a`, `a and b`, `a, b and c`.
fn and(mut parts: Vec<Phrase>) -> Phrase {
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { say![Phrase::join(parts, ", "), " and ", last] }
}

fn some_of(names: impl ExactSizeIterator<Item = Phrase>) -> Phrase {
    let more = (names.len() > MAX_NAMED).then(|| say!["more"]);
    and(names.take(MAX_NAMED).chain(more).collect())
}

pub(crate) fn because(cause: &ShownCause, resources: &[Resource]) -> Phrase {
    let instances = cause.edits.chunk_by(|a, b| resources[*a].address.resource() == resources[*b].address.resource());
    let name = |instances: &[usize]| match instances {
        [only] => say![&resources[*only].address],
        _ => say!["instances of ", resources[instances[0]].address.resource().to_owned()],
    };
    let edits = some_of(instances.map(name).collect::<Vec<_>>().into_iter());
    let start = if cause.followers.iter().all(|follower| follower.is_guess) { "Probably because " } else { "Because " };
    let all = |is: fn(Action) -> bool| cause.edits.iter().all(|at| is(resources[*at].action));
    let changes = match () {
        () if all(|action| action == Action::Create) => [" is created", " are created"],
        () if all(|action| action == Action::Delete) => [" is destroyed", " are destroyed"],
        () if all(Action::is_replacement) => [" is replaced", " are replaced"],
        () => [" changes", " change"],
    }[usize::from(cause.edits.len() > 1)];
    match &cause.depends_on {
        Some([dependent, name]) if cause.edits.iter().all(|at| resources[*at].address.resource() == &***name) => {
            say![start, dependent, " depends on ", edits, ", which", changes]
        }
        Some([dependent, name]) => say![start, dependent, " depends on ", name, ", and ", edits, changes],
        None => say![start, edits, changes],
    }
}

/// The link between a follower and its cause, unless that is direct.
pub(crate) fn waits_on(follower: &ShownFollower, cause: &ShownCause, resources: &[Resource]) -> Option<Phrase> {
    let is_edit = |name: &MaskedAddress| cause.edits.iter().any(|at| resources[*at].address.resource() == &***name);
    let names = || some_of(follower.waits_on.iter().map(Phrase::from));
    match follower.is_guess {
        true if follower.waits_on.len() > 1 => {
            Some(say!["(probably: the plan does not show where its unknown values come from)"])
        }
        true => Some(say!["(probably through ", names(), ")"]),
        false => (!follower.waits_on.iter().all(is_edit)).then(|| say!["(through ", names(), ")"]),
    }
}

pub(crate) fn shares(attributes: &[Masked]) -> Option<Phrase> {
    (!attributes.is_empty())
        .then(|| say!["(and the change to ", Phrase::join(attributes, ", "), " that is shown below)"])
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
    let deed = |verb, members: Vec<(u64, &Resource)>| (!members.is_empty()).then(|| say![verb, instances(&members)]);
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
    let mut lines = vec![say![start, and(deeds.into_iter().flatten().collect()), "."]];
    lines.extend(
        is_remade.then(|| say!["Their settings live on at another index, but the objects that are replaced do not."]),
    );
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
    let names = |start, names: &[Masked]| (!names.is_empty()).then(|| say![start, Phrase::join(names, ", "), "."]);
    lines.extend(names("On the objects that exist, this changes ", &shift.changing));
    lines.extend(names("These stay at their index, and so go to a neighbour: ", &shift.left_behind));
    lines.extend(names("These are known only after apply: ", &shift.renewed));
    lines
}

/// `[1] to [3] ("a", "b", "c")`.
fn instances(members: &[(u64, &Resource)]) -> Phrase {
    let run = |run: &[(u64, &Resource)]| match run {
        [(first, _), _, .., (last, _)] => format!("[{first}] to [{last}]"),
        _ => run.iter().map(|(index, _)| format!("[{index}]")).collect::<Vec<_>>().join(", "),
    };
    let runs = members.chunk_by(|a, b| a.0.checked_add(1) == Some(b.0)).map(run);
    let name = |(_, resource): &(u64, &Resource)| {
        resource.label.last().filter(|(field, _)| &**field != "id").map(|(_, it)| quote(it))
    };
    let names = members.iter().map(name).collect::<Option<Vec<_>>>().filter(|names| names.len() <= MAX_LABELS);
    say![Phrase::join(runs, ", "), names.map(|names| say![" (", Phrase::join(names, ", "), ")"])]
}

pub(crate) fn rename_warning(relations: &ShownRelations) -> Phrase {
    let cure = (!relations.missing_moves.is_empty()).then_some(" `tfsift --format moved` prints the blocks.");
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
            destroyed.iter().for_each(|resource| *types.entry(&resource.type_name).or_default() += 1);
            let more = (types.len() > MAX_TYPES).then(|| say!["more"]);
            let counts = types.into_iter().take(MAX_TYPES).map(|(name, count)| say![count, " ", name]);
            say![and(counts.chain(more).collect()), "; see the end"]
        }
    };
    Some(say![tool(plan), verb, names, "."])
}
