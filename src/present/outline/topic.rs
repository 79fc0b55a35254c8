//! The entries of a plan's real changes: one for each resource, or in a short report for each topic.

use foldhash::HashMap;

use super::change;
use super::entry::{COMMENT, Entry, without_idle};
use super::inline::{Length, Omit};
use super::line::{Line, Marker, Tone};
use super::phrase::{Phrase, plural, say, when};
use super::plan::PlanOutline;
use super::short::one_line;
use super::value::STEP;
use super::wording::{self, relation};
use crate::policy::Verdict;
use crate::present::mask::{Shape, Shown};
use crate::present::report::{
    Edit, Fields, Group, Importance, Resource, Section, Shared, ShownHandover, ShownMove, ShownShift, Topic,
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
                let entry = Entry::resource(resource, wording::heading(resource, self.plan.is_opentofu), Length::Full);
                Entry { brief: brief(resource, 0), ..entry }
            };
            return vec![Chapter { title: None, entries: Box::new(self.plan.with_verdict(Verdict::Real).map(entry)) }];
        }
        self.plan.sections.iter().map(|section| self.chapter(section)).collect()
    }

    fn resource(self, at: usize) -> &'r Resource {
        &self.plan.resources[at]
    }

    fn chapter(self, section: &'r Section) -> Chapter<'r> {
        let relations = &self.plan.relations;
        let cause = section.cause.map(|at| &relations.causes[at]);
        let followers: HashMap<_, _> = cause.iter().flat_map(|it| &it.followers).map(|it| (it.resource, it)).collect();
        let first_rename =
            section.topics.iter().find_map(|it| if let Topic::Rename(at) = it { Some(*at) } else { None });
        let entries = move |topic: &'r Topic| match topic {
            Topic::Group(group) => {
                let follower = cause.zip(followers.get(&group.first.resource));
                let waits_on = follower.and_then(|(cause, it)| relation::waits_on(it, cause, &self.plan.resources));
                vec![self.group(group, waits_on)]
            }

            Topic::Shared(shared) => vec![self.shared(shared)],
            Topic::Reads(reads) => self.reads(reads),
            Topic::Shift(at) => self.shift(&relations.shifts[*at]),
            Topic::Rename(at) => {
                let mut entry = self.rename(&relations.renames[*at]);
                if first_rename == Some(*at) {
                    entry.warnings.push(relation::rename_warning(relations));
                }
                vec![entry]
            }
            Topic::Move(at) => vec![moved(&relations.moves[*at])],
        };
        Chapter {
            title: cause.map(|cause| relation::because(cause, &self.plan.resources)),
            entries: Box::new(section.topics.iter().flat_map(entries)),
        }
    }

    fn group(self, group: &Group, waits_on: Option<Phrase>) -> Entry {
        let resource = self.resource(group.first.resource);
        let (changes, is_like_sibling) = group.changes(&self.plan.resources);
        let mut heading = wording::heading(resource, self.plan.is_opentofu);
        if resource.is_destroyed() {
            heading.remarks.extend(waits_on);
        }
        let mut entry = Entry::block(resource, changes, Length::Short).with_heading(heading);
        if is_like_sibling && let Some(sibling) = group.sibling {
            entry.folds.push(say!["(the rest as in ", &self.resource(sibling).address, ")"]);
        }

        entry.folds.extend(relation::shares(&group.first.shares));
        let mut entry = entry.with_folds_of(resource, Length::Short);
        if !group.others.is_empty() {
            let heading = say!["The same change is made to ", plural(group.others.len(), "other resource"), ":"];
            entry.alike = self.listed(heading, &group.others);
        }
        Entry { brief: brief(resource, group.others.len()), ..entry }
    }

    fn listed(self, heading: Phrase, resources: &[usize]) -> Vec<Line> {
        let names = wording::list(&resources.iter().map(|at| self.resource(*at)).collect::<Vec<_>>());
        let names = names.into_iter().map(|name| Line::comment(Tone::Plain, COMMENT, say!["  ", name]));
        [Line::comment(Tone::Heading, COMMENT, heading)].into_iter().chain(names).collect()
    }

    fn shared(self, shared: &Shared) -> Entry {
        let count = || plural(shared.resources.len(), "resource");
        let body = change::fields(STEP, Length::Short, &shared.changes);
        let mut entry = Entry::bare(Importance::Update, say![count(), ": one change to all"], body)
            .with_heading(say!["One change is made to ", count()]);
        entry.alike = self.listed(say!["They are:"], &shared.resources);
        entry
    }

    /// One line for each, with its known arguments. One whose arguments do not fit a line has its own entry.
    fn reads(self, reads: &[usize]) -> Vec<Entry> {
        let documents = self.plan.relations.told_documents();
        let (mut lines, mut entries) = (Vec::new(), Vec::new());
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
                    let entry = Entry::resource(read, wording::heading(read, self.plan.is_opentofu), Length::Short);
                    entries.push(Entry { brief: brief(read, 0), ..entry });
                    continue;
                }
            };
            lines.push(Line::new(Marker::Read, STEP, format!("{}{tail}", read.address)));
        }
        if !lines.is_empty() {
            let count = plural(lines.len(), "data source");
            let heading = say![count.clone(), " will be read during apply"];
            entries.push(Entry::bare(Importance::Create, say![count, ": read"], lines).with_heading(heading));
        }
        entries
    }

    /// What is inserted and removed, then the warning, then whatever else changes on the way.
    fn shift(self, shift: &ShownShift) -> Vec<Entry> {
        let whole = |(at, fields): &(usize, Fields), words, marker| {
            let resource = self.resource(*at);
            let changes = without_idle(fields.changes(), marker == Marker::Remove, Length::Short);
            let entry = Entry::block(resource, changes, Length::Short).with_marker(marker).without_label();
            entry.with_heading(say![&resource.address, words])
        };
        let inserted = shift.inserted.iter().map(|each| whole(each, " is inserted", Marker::Add));
        let removed = shift.removed.iter().map(|each| whole(each, " is taken out of the list", Marker::Remove));
        let mut entries: Vec<_> = inserted.chain(removed).collect();
        let mut last = entries.pop().unwrap_or_else(|| Entry::bare(Importance::Replace, Phrase::default(), Vec::new()));
        last.warnings = relation::shift(shift, &self.plan.resources);
        if !shift.common.is_empty() {
            last.alike.push(Line::comment(Tone::Heading, COMMENT, "Each instance that shifts also gets:"));
            last.alike.extend(change::fields(STEP, Length::Short, &shift.common));
        }
        entries.push(last);
        for handover in shift.handovers.iter().filter(|it| !it.diff.fields.is_unchanged() || !it.diff.folds.is_empty())
        {
            let from = format!("[{}]", shift.index_of(handover.from));
            let heading =
                say![&self.resource(handover.to).address, " gets the settings of ", from, ", with this change"];
            entries.push(self.handover(handover, heading).with_marker(Marker::Update).without_label());
        }
        for entry in &mut entries {
            (entry.importance, entry.brief) = (Importance::Replace, say![&shift.family, ": shifted"]);
        }
        entries
    }

    fn handover(self, handover: &ShownHandover, heading: Phrase) -> Entry {
        let entry = Entry::block(self.resource(handover.to), handover.diff.fields.changes(), Length::Short);
        entry.with_heading(heading).with_folds(handover.diff.folds.iter(), Length::Short)
    }

    fn rename(self, rename: &ShownHandover) -> Entry {
        let (from, to) = (self.resource(rename.from), self.resource(rename.to));

        let heading = say![&from.address, " will be destroyed, and created again as ", &to.address];
        let entry = self.handover(rename, heading).with_marker(Marker::DeleteThenCreate).without_empty_block();
        Entry { importance: Importance::Replace, brief: brief(to, 0), ..entry }
    }
}

fn moved(block: &ShownMove) -> Entry {
    let count = when(block.resources.len() > 1, say![", with its ", block.resources.len(), " resources"]);
    let heading = say![&block.from, " has moved to ", &block.to, count];
    Entry::bare(Importance::Update, say![&block.to, ": moved"], Vec::new()).with_heading(heading)
}

/// Empty for destroyed resources, which are listed separately.
fn brief(resource: &Resource, others: usize) -> Phrase {
    let more = when(others > 0, say![", with ", others, " more"]);
    when(!resource.is_destroyed(), say![&resource.address, ": ", wording::participle(resource), more])
}
