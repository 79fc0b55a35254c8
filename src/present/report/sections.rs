//! The order in which a plan's real changes are read: the author's edits, then what follows from each.

use std::hash::Hash;

use foldhash::HashSet;

use super::alike::{common_and_own, general, merged};
use super::diff::Fields;
use super::groups::{self, Group, classes};
use super::instances::{CommonValue, common_values};
use super::relations::{ShownHandover, ShownRelations};
use super::resource::Resource;
use super::shared::{Shared, take_shared};
use crate::plan::Action;
use crate::policy::Verdict;

/// If more objects are destroyed, each is one line.
const MAX_WHOLE_DESTROYS: usize = 10;
/// Instances, renames or destroys in one entry, so that a cut comment can keep some of them.
pub(crate) const MAX_MEMBERS: usize = 100;

#[derive(Debug)]
pub(crate) struct Section {
    /// Causes that differ only in their instance keys, by their indexes. Empty for the edits.
    pub causes: Vec<usize>,
    /// How many changes it has, if it is that of the changes which no edit reaches.
    pub unreached: Option<usize>,
    pub topics: Vec<Topic>,
}

/// What is printed as one. Every real change is in exactly one topic, and may have a part in `Shared` and `Common`
/// ones besides.
#[derive(Debug)]
pub(crate) enum Topic {
    Group(Group),
    Shared(Shared),
    /// Values that are left out of the created resources of this section.
    Common(Vec<CommonValue>),
    /// Several instances of one block that are created, read or destroyed.
    Instances(Vec<usize>),
    /// Objects that are destroyed among many, for one reason.
    Destroys(Vec<usize>),
    /// Deferred reads with few arguments, or whose result is shown where it is used.
    Reads(Vec<usize>),
    /// Its index among the shifts.
    Shift(usize),
    Rename(Renames),
    /// The renames that keep their addresses within a module.
    ModuleRename(Vec<Renames>),
    /// Moves that differ only in their instance keys, by their indexes.
    Moves(Vec<usize>),
}

/// Instances of one block that are renamed to instances of one other.
#[derive(Debug)]
pub(crate) struct Renames {
    /// Among the renames of the plan.
    pub indexes: Vec<usize>,
    /// What changes in all of them.
    pub fields: Fields,
    /// What changes in each besides. Empty unless several get other keys.
    pub own: Vec<Fields>,
}

struct Sorter<'s> {
    resources: &'s [Resource],
    relations: &'s ShownRelations,
    is_told: &'s dyn Fn(usize) -> bool,
    documents: HashSet<usize>,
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
    let sorter = Sorter { resources, relations, is_told, documents: relations.told_documents() };

    let is_shift_told = |at: &usize| relations.shifts[*at].members.iter().any(|member| is_told(member.resource));
    let mut edits: Vec<_> = (0..relations.shifts.len()).filter(is_shift_told).map(Topic::Shift).collect();
    edits.extend(sorter.renames());
    let single =
        (0..resources.len()).filter(|at| !is_taken[*at] && resources[*at].verdict == Verdict::Real && is_told(*at));
    let (unreached, reached): (Vec<_>, Vec<_>) = single.partition(|at| resources[*at].is_unreached());
    edits.extend(sorter.topics(reached.into_iter()));
    edits.extend(sorter.moves());

    let mut sections = vec![Section { causes: Vec::new(), unreached: None, topics: edits }];
    if !unreached.is_empty() {
        sections.push(Section {
            causes: Vec::new(),
            unreached: Some(unreached.len()),
            topics: sorter.topics(unreached.into_iter()),
        });
    }
    let alike = classes(&relations.causes, |cause| {
        let mut edits: Vec<_> =
            cause.edits.iter().map(|at| (resources[*at].address.block(), resources[*at].action)).collect();
        edits.dedup();
        Some((edits, cause.depends_on.as_ref().map(|[dependent, on]| (dependent.block(), on.block()))))
    });
    for causes in alike {
        let mut members: Vec<_> =
            causes.iter().flat_map(|at| &relations.causes[*at].followers).map(|it| it.resource).collect();
        members.sort_by_key(|at| !resources[*at].is_destroyed());
        let topics = sorter.topics(members.into_iter());
        if !topics.is_empty() {
            sections.push(Section { causes, unreached: None, topics });
        }
    }
    sections
}

/// The items of each class of [`classes`].
fn sort_into<T: Copy, K: Hash + Eq>(items: &[T], key: impl Fn(T) -> Option<K>) -> Vec<Vec<T>> {
    let classes = classes(items, |item| key(*item));
    classes.into_iter().map(|class| class.into_iter().map(|at| items[at]).collect()).collect()
}

impl Sorter<'_> {
    fn topics(&self, members: impl Iterator<Item = usize>) -> Vec<Topic> {
        let resources = self.resources;
        let is_brief = |at: &usize| {
            resources[*at].action == Action::Read && (self.documents.contains(at) || resources[*at].is_plain_read())
        };
        let (reads, members): (Vec<_>, Vec<_>) = members.filter(|at| (self.is_told)(*at)).partition(is_brief);
        let (destroys, members) = self.destroys(members);

        let is_created =
            |each: &&Resource| each.action == Action::Create && matches!(each.diff.fields, Fields::Added(_));
        let common = common_values(&members.iter().map(|at| &resources[*at]).filter(is_created).collect::<Vec<_>>());
        let whole = sort_into(&members, |at| match resources[at].diff.fields {
            Fields::Changed(_) => None,
            _ if !resources[at].address.contains('[') => None,
            _ => groups::kind(&resources[at]),
        });
        let (instances, singles): (Vec<_>, Vec<_>) = whole.into_iter().partition(|class| class.len() > 1);
        let mut singles: Vec<_> =
            singles.concat().into_iter().map(|at| Group::of(at, &resources[at], self.relations)).collect();
        let shared = take_shared(resources, &mut singles);

        let groups = groups::join(resources, singles).into_iter().map(|group| (group.first, Topic::Group(group)));
        let mut own: Vec<_> =
            groups.chain(instances.into_iter().map(|class| (class[0], Topic::Instances(class)))).collect();
        let is_follower = members.first().is_some_and(|first| !members.is_sorted() && resources[*first].is_destroyed());
        own.sort_by_key(|(first, _)| (is_follower && !resources[*first].is_destroyed(), *first));

        let mut topics = destroys;
        if !common.is_empty() {
            topics.push(Topic::Common(common));
        }
        topics.extend(own.into_iter().map(|(_, topic)| topic).chain(shared.into_iter().map(Topic::Shared)));
        if !reads.is_empty() {
            topics.push(Topic::Reads(reads));
        }
        topics
    }

    /// Those of `members` that go with their module or among many, and the others.
    fn destroys(&self, members: Vec<usize>) -> (Vec<Topic>, Vec<usize>) {
        let is_plain =
            |each: &Resource| each.action == Action::Delete && each.deposed.is_none() && !each.is_moved_or_imported();
        let plain = || members.iter().map(|at| &self.resources[*at]).filter(|each| is_plain(each));
        let loses_module =
            |each: &Resource| each.action_reason.as_ref().is_some_and(|it| it.as_str() == "delete_because_no_module");
        let (are_many, are_modules) =
            (plain().count() > MAX_WHOLE_DESTROYS, plain().filter(|each| loses_module(each)).count() > 1);
        let is_short = |each: &Resource| is_plain(each) && (are_many || (are_modules && loses_module(each)));
        let (short, others): (Vec<_>, _) = members.into_iter().partition(|at| is_short(&self.resources[*at]));
        let by_reason = sort_into(&short, |at| Some(&self.resources[at].action_reason));
        (by_reason.into_iter().map(Topic::Destroys).collect(), others)
    }

    fn renames(&self) -> Vec<Topic> {
        let all = &self.relations.renames;
        let sides = |at: usize| (&self.resources[all[at].from], &self.resources[all[at].to]);
        let told: Vec<_> =
            (0..all.len()).filter(|at| (self.is_told)(all[*at].from) || (self.is_told)(all[*at].to)).collect();
        let by_module = sort_into(&told, |at| match sides(at) {
            (from, to)
                if from.local_address() != to.local_address() || from.module.is_empty() || to.module.is_empty() =>
            {
                None
            }
            (from, to) if from.module.keys() == to.module.keys() => Some((from.module.block(), to.module.block())),
            (from, to) => Some((from.module.clone(), to.module.clone())),
        });
        let (modules, others): (Vec<_>, Vec<_>) = by_module.into_iter().partition(|class| class.len() > 1);
        let modules = modules.iter().map(|class| Topic::ModuleRename(self.alike_renames(class)));
        let (kept, rekeyed): (Vec<_>, Vec<_>) =
            others.concat().into_iter().partition(|at| sides(*at).0.address.keys() == sides(*at).1.address.keys());
        let mut others: Vec<_> = self.alike_renames(&kept).into_iter().chain(self.rekeyed_renames(&rekeyed)).collect();
        others.sort_by_key(|renames| renames.indexes[0]);
        modules.chain(others.into_iter().map(Topic::Rename)).collect()
    }

    fn rename(&self, at: usize) -> (&ShownHandover, &Resource, &Resource) {
        let rename = &self.relations.renames[at];
        (rename, &self.resources[rename.from], &self.resources[rename.to])
    }

    /// All that is printed of a rename but its keys and its changes.
    fn kind_of_rename(&self, at: usize) -> impl Hash + Eq {
        let (ShownHandover { diff, .. }, from, to) = self.rename(at);
        let beside = (&diff.context, groups::told_of(diff.folds.iter()), from.loses_data());
        (from.address.block(), to.address.block(), beside)
    }

    /// As from `count` to `for_each`.
    fn rekeyed_renames(&self, indexes: &[usize]) -> Vec<Renames> {
        let renames = |indexes: &[usize]| {
            let all = indexes.iter().map(|at| self.rename(*at)).map(|(rename, from, _)| (&rename.diff.fields, from));
            let (fields, own) = common_and_own(&all.collect::<Vec<_>>());
            Renames { indexes: indexes.to_vec(), fields, own: if indexes.len() > 1 { own } else { Vec::new() } }
        };
        let classes = sort_into(indexes, |at| Some(self.kind_of_rename(at)));
        classes.iter().flat_map(|class| class.chunks(MAX_MEMBERS)).map(renames).collect()
    }

    fn alike_renames(&self, indexes: &[usize]) -> Vec<Renames> {
        let classes = sort_into(indexes, |at| {
            let (rename, from, to) = self.rename(at);
            if from.address.keys() != to.address.keys() {
                return None;
            }
            Some((self.kind_of_rename(at), general(&rename.diff.fields, from)))
        });
        let renames = |indexes: Vec<usize>| {
            let (first, from, _) = self.rename(indexes[0]);
            let fields = merged(&first.diff.fields, from, indexes.iter().map(|at| &self.rename(*at).0.diff.fields));
            Renames { indexes, fields, own: Vec::new() }
        };
        classes.into_iter().map(renames).collect()
    }

    fn moves(&self) -> impl Iterator<Item = Topic> {
        let all = &self.relations.moves;
        let told: Vec<_> =
            (0..all.len()).filter(|at| all[*at].resources.iter().any(|member| (self.is_told)(*member))).collect();
        let classes = sort_into(&told, |at| {
            let (from, to) = (&all[at].from, &all[at].to);
            if from.keys() == to.keys() { Some((from.block(), to.block())) } else { None }
        });
        classes.into_iter().map(Topic::Moves)
    }
}
