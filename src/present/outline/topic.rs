//! The entries of a plan's real changes: one for each resource, or in a short report for each topic.

use foldhash::HashMap;

use super::edits::{Places, unreached};
use super::entry::{COMMENT, Entry, without_idle};
use super::inline::{Length, Omit};
use super::line::{Line, Marker, Tone};
use super::phrase::{Phrase, plural, say, when};
use super::plan::PlanOutline;
use super::short::one_line;
use super::value::STEP;
use super::whole::common_values;
use super::wording::{self, relation};
use super::{change, names};
use crate::plan::Action;
use crate::policy::Verdict;
use crate::present::mask::{Shape, Shown};
use crate::present::report::instances::CommonValue;
use crate::present::report::{
    Edit, Fields, Group, Importance, MAX_MEMBERS, Renames, Resource, Section, Shared, Topic, classes,
};

type Entries<'r> = Box<dyn Iterator<Item = Entry> + 'r>;

/// The edits, or what follows from some of them.
pub(crate) struct Chapter<'r> {
    /// The cause.
    pub title: Option<Phrase>,
    pub entries: Entries<'r>,
}

impl<'r> PlanOutline<'r> {
    pub fn chapters(self) -> Vec<Chapter<'r>> {
        if self.length == Length::Full {
            let entry = move |resource: &Resource| {
                let mut heading = wording::heading(&[resource], self.plan.is_opentofu);
                heading.remarks.extend(self.unreached(1).filter(|_| resource.is_unreached()));
                Entry {
                    brief: brief(resource, 0),
                    places: Places::of([resource]),
                    ..Entry::resource(resource, heading, Length::Full)
                }
            };
            return vec![Chapter { title: None, entries: Box::new(self.plan.with_verdict(Verdict::Real).map(entry)) }];
        }
        self.plan.sections.iter().map(|section| self.chapter(section)).collect()
    }

    pub(super) fn resource(self, at: usize) -> &'r Resource {
        &self.plan.resources[at]
    }

    pub(super) fn resources(self, indexes: impl IntoIterator<Item = usize>) -> Vec<&'r Resource> {
        indexes.into_iter().map(|at| self.resource(at)).collect()
    }

    fn chapter(self, section: &'r Section) -> Chapter<'r> {
        let relations = &self.plan.relations;
        let causes: Vec<_> = section.causes.iter().map(|at| &relations.causes[*at]).collect();
        let title = if causes.is_empty() {
            section.unreached.and_then(|count| self.unreached(count))
        } else {
            Some(relation::because(&causes, &self.plan.resources))
        };
        let followers: HashMap<_, _> =
            causes.iter().flat_map(|cause| cause.followers.iter().map(|it| (it.resource, (*cause, it)))).collect();
        let common = section
            .topics
            .iter()
            .find_map(|topic| if let Topic::Common(values) = topic { Some(&values[..]) } else { None });
        let common = common.unwrap_or_default();
        let is_rename = |topic: &Topic| matches!(topic, Topic::Rename(_) | Topic::ModuleRename(_));
        let first_rename = section.topics.iter().position(is_rename);

        let halves = |renames: &'r Renames| {
            renames.indexes.iter().flat_map(|at| [relations.renames[*at].from, relations.renames[*at].to])
        };
        let entries = move |(at, topic): (usize, &'r Topic)| -> Entries<'r> {
            let mut entries = match topic {
                Topic::Group(group) => {
                    let waits_on = followers
                        .get(&group.first)
                        .and_then(|(cause, it)| relation::waits_on(it, cause, &self.plan.resources));
                    vec![self.placed(self.group(group, waits_on, common), group.members())]
                }
                Topic::Shared(shared) => vec![self.placed(self.shared(shared), shared.resources.iter().copied())],
                Topic::Common(values) => vec![common_values(values)],
                Topic::Instances(members) => {
                    return Box::new(
                        members
                            .chunks(MAX_MEMBERS)
                            .map(move |chunk| self.placed(self.instances(chunk, common), chunk.iter().copied())),
                    );
                }
                Topic::Destroys(members) => {
                    return Box::new(
                        members
                            .chunks(MAX_MEMBERS)
                            .map(move |chunk| self.placed(self.destroys(chunk), chunk.iter().copied())),
                    );
                }
                Topic::Reads(reads) => self.reads(reads),
                Topic::Shift(at) => {
                    let (shift, mut entries) = (&relations.shifts[*at], self.shift(&relations.shifts[*at]));
                    if let Some(first) = entries.first_mut() {
                        first.places = Places::of(self.resources(shift.members.iter().map(|member| member.resource)));
                    }
                    entries
                }
                Topic::Rename(renames) => vec![self.placed(self.rename(renames), halves(renames))],
                Topic::ModuleRename(all) => vec![self.placed(self.module_rename(all), all.iter().flat_map(halves))],
                Topic::Moves(moves) => {
                    vec![self.placed(
                        self.moves(moves),
                        moves.iter().flat_map(|at| &relations.moves[*at].resources).copied(),
                    )]
                }
            };
            if first_rename == Some(at) {
                entries[0].warnings.push(relation::rename_warning(relations));
            }
            Box::new(entries.into_iter())
        };
        Chapter { title, entries: Box::new(section.topics.iter().enumerate().flat_map(entries)) }
    }

    fn placed(self, entry: Entry, members: impl Iterator<Item = usize>) -> Entry {
        Entry { places: Places::of(members.map(|at| self.resource(at))), ..entry }
    }

    pub(super) fn unreached(self, count: usize) -> Option<Phrase> {
        Some(unreached(self.plan.base.as_ref()?.into(), count))
    }

    fn group(self, group: &Group, waits_on: Option<Phrase>, common: &[CommonValue]) -> Entry {
        let (resource, members) = (self.resource(group.first), self.resources(group.members()));
        let block = resource.address.block();
        let are_instances = members[1..].iter().all(|each| each.address.block() == block);
        let (named, others) = members.split_at(if are_instances { members.len() } else { 1 });

        let mut heading = wording::heading(named, self.plan.is_opentofu);
        if resource.is_destroyed() && members.len() == 1 {
            heading.remarks.extend(waits_on);
        }
        let mut changes = group.fields(&self.plan.resources).changes();
        if let (Action::Create, Fields::Added(_)) = (resource.action, &resource.diff.fields) {
            changes.to_mut().retain(|(name, _)| !common.iter().any(|value| value.covers(resource, name)));
        }
        let mut entry = Entry::block(resource, changes, Length::Short).with_heading(heading);
        if named.len() > 1 {
            entry = entry.without_label();
        }
        entry.folds.extend(relation::shares(&group.shares));
        let mut entry = entry.with_folds_of(resource, Length::Short);
        if let [other] = others {
            let words = say!["The same change is made to ", wording::name(other)];
            entry.alike.push(Line::comment(Tone::Heading, COMMENT, words));
        } else {
            let title = say!["The same change is made to ", others.len(), " other resources:"];
            entry = entry.with_list(title, wording::list(others));
        }
        Entry { brief: brief(resource, group.others.len()), ..entry }
    }

    fn shared(self, shared: &Shared) -> Entry {
        let count = || plural(shared.resources.len(), "resource");
        let body = change::fields(STEP, Length::Short, &shared.changes);
        Entry::bare(Importance::Update, say![count(), ": one change to all"], body)
            .with_heading(say!["One change is made to ", count()])
            .with_list(say!["They are:"], wording::list(&self.resources(shared.resources.iter().copied())))
    }

    /// One line for each, with its known arguments. One whose arguments do not fit a line has its own entry.
    fn reads(self, reads: &[usize]) -> Vec<Entry> {
        let documents = self.plan.relations.told_documents();
        let (mut briefs, mut entries) = (Vec::new(), Vec::new());
        for (at, read) in reads.iter().map(|at| (at, self.resource(*at))) {
            let changes = without_idle(read.diff.fields.changes(), false, Length::Short).into_owned().into_iter();
            let fields = changes
                .filter_map(|(name, it)| if let Edit::Add(value) = it.edit { Some((name, value)) } else { None });
            let arguments =
                one_line(&Shown::Object { fields: fields.collect(), shape: Shape::LikelyBlock }, Omit::Aside);
            let tail = match arguments.as_deref() {
                _ if documents.contains(at) => String::new(),
                Some("{}") => String::new(),
                Some(arguments) => format!(" {arguments}"),
                None => {
                    let entry = Entry::resource(read, wording::heading(&[read], self.plan.is_opentofu), Length::Short);
                    entries.push(Entry { brief: brief(read, 0), ..entry });
                    continue;
                }
            };
            briefs.push((&read.address, tail));
        }
        let mut lines = Vec::new();
        for class in classes(&briefs, |(address, tail)| Some((address.block(), tail))) {
            let (addresses, tail): (Vec<_>, _) = (class.iter().map(|at| briefs[*at].0).collect(), &briefs[class[0]].1);
            lines.extend(
                names::addresses(&addresses).iter().map(|name| Line::new(Marker::Read, STEP, format!("{name}{tail}"))),
            );
        }
        if let [(address, tail)] = &briefs[..]
            && tail.is_empty()
        {
            let entry = Entry::bare(Importance::Create, say![*address, ": read"], Vec::new());
            entries.push(entry.with_heading(say![*address, " will be read during apply"]));
        } else if !lines.is_empty() {
            let count = plural(briefs.len(), "data source");
            let heading = say![count.clone(), " will be read during apply"];
            entries.push(Entry::bare(Importance::Create, say![count, ": read"], lines).with_heading(heading));
        }
        entries
    }
}

/// Empty for destroyed resources, which are listed separately.
pub(super) fn brief(resource: &Resource, others: usize) -> Phrase {
    let more = when(others > 0, say![", with ", others, " more"]);
    when(!resource.is_destroyed(), say![&resource.address, ": ", wording::participle(resource), more])
}
