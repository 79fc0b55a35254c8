//! The order in which a plan's real changes are read: the author's edits, then what follows from each.

use super::groups::{Group, OwnChanges, Shared, group, take_shared};
use super::relations::ShownRelations;
use super::resource::Resource;
use crate::plan::Action;
use crate::policy::Verdict;

#[derive(Debug)]
pub(crate) struct Section {
    /// Its index among the causes. `None` for the edits.
    pub cause: Option<usize>,
    pub topics: Vec<Topic>,
}

/// What is printed as one. Every real change is in exactly one topic, and may have a part in `Shared` ones besides.
#[derive(Debug)]
pub(crate) enum Topic {
    Group(Group),
    Shared(Shared),
    /// Deferred reads with few arguments, or whose result is shown where it is used.
    Reads(Vec<usize>),
    // These three hold an index in the relations.
    Shift(usize),
    Rename(usize),
    Move(usize),
}

/// A relation is told whole if any of its resources is.
pub(crate) fn sections(
    resources: &[Resource],
    relations: &ShownRelations,
    is_told: &dyn Fn(usize) -> bool,
) -> Vec<Section> {
    let mut is_taken = vec![false; resources.len()];
    let shifted = relations.shifts.iter().flat_map(|shift| &shift.members).map(|member| member.resource);
    let renamed = relations.renames.iter().flat_map(|rename| [rename.from, rename.to]);
    let moved = relations.moves.iter().flat_map(|each| &each.resources).copied();
    let followers = relations.causes.iter().flat_map(|cause| &cause.followers).map(|follower| follower.resource);
    for at in shifted.chain(renamed).chain(moved).chain(followers) {
        is_taken[at] = true;
    }

    let documents = relations.told_documents();
    let topics = |members: Vec<usize>| {
        let is_brief = |at: &usize| {
            resources[*at].action == Action::Read && (documents.contains(at) || resources[*at].is_plain_read())
        };
        let (reads, others): (Vec<_>, Vec<_>) = members.into_iter().filter(|at| is_told(*at)).partition(is_brief);
        let mut told: Vec<_> = others.into_iter().map(|at| OwnChanges::new(at, &resources[at], relations)).collect();
        let shared = take_shared(resources, &mut told);
        let groups = group(resources, told).into_iter().map(Topic::Group);
        let reads = if reads.is_empty() { None } else { Some(Topic::Reads(reads)) };
        groups.chain(shared.into_iter().map(Topic::Shared)).chain(reads)
    };

    let edited = (0..resources.len()).filter(|at| !is_taken[*at] && resources[*at].verdict == Verdict::Real);
    let ShownRelations { shifts, renames, moves, .. } = relations;
    let shifts = (0..shifts.len()).filter(|at| shifts[*at].members.iter().any(|member| is_told(member.resource)));
    let renames = (0..renames.len()).filter(|at| is_told(renames[*at].from) || is_told(renames[*at].to));
    let moves = (0..moves.len()).filter(|at| moves[*at].resources.iter().any(|member| is_told(*member)));
    let edits = (shifts.map(Topic::Shift))
        .chain(renames.map(Topic::Rename))
        .chain(topics(edited.collect()))
        .chain(moves.map(Topic::Move));
    let consequences = relations.causes.iter().enumerate().map(|(at, cause)| {
        let mut members: Vec<_> = cause.followers.iter().map(|follower| follower.resource).collect();
        members.sort_by_key(|at| !resources[*at].is_destroyed());
        Section { cause: Some(at), topics: topics(members).collect() }
    });
    let consequences = consequences.filter(|section| !section.topics.is_empty());
    [Section { cause: None, topics: edits.collect() }].into_iter().chain(consequences).collect()
}
