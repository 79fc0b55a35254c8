//! The entries of shifts, renames and moves.

use super::change;
use super::entry::{COMMENT, Entry, without_idle};
use super::inline::Length;
use super::line::{Line, Marker, Tone};
use super::names::{self, wildcard};
use super::phrase::{Phrase, and, plural, say, when};
use super::plan::PlanOutline;
use super::topic::brief;
use super::value::STEP;
use super::wording::{self, Heading, relation};
use crate::present::mask::MaskedAddress;
use crate::present::report::{Fields, Importance, Renames, Resource, ShownHandover, ShownShift, classes};

impl<'r> PlanOutline<'r> {
    /// What is inserted and removed, then the warning, then whatever else changes on the way.
    pub(super) fn shift(self, shift: &ShownShift) -> Vec<Entry> {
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

    /// The old resources and the new.
    pub(super) fn renamed(self, renames: &Renames) -> (Vec<&'r Resource>, Vec<&'r Resource>) {
        let all = renames.indexes.iter().map(|at| &self.plan.relations.renames[*at]);
        all.map(|rename| (self.resource(rename.from), self.resource(rename.to))).unzip()
    }

    fn rename_block(self, renames: &Renames, to: &Resource) -> Entry {
        let folds = &self.plan.relations.renames[renames.indexes[0]].diff.folds;
        Entry::block(to, renames.fields.changes(), Length::Short).with_folds(folds.iter(), Length::Short)
    }

    pub(super) fn rename(self, renames: &Renames) -> Entry {
        let (from, to) = self.renamed(renames);
        let (subject, members) = wording::subject(&from);
        let new_name = wildcard(&to.iter().map(|each| &each.address).collect::<Vec<_>>());
        let title = say![subject, " will be destroyed, and created again as ", new_name];
        let warnings = if from[0].loses_data() { vec![say![wording::HOLDS_DATA]] } else { Vec::new() };
        let mut entry =
            self.rename_block(renames, to[0]).with_heading(Heading { title, members, warnings, ..Heading::default() });
        if to.len() > 1 {
            entry = entry.without_label();
        }
        for ((from, to), own) in from.iter().zip(&to).zip(&renames.own) {
            let words = say![all_keys(from), " becomes ", all_keys(to), when(!own.is_unchanged(), ", and also:")];
            entry.body.push(Line::comment(Tone::Plain, 2 * STEP, words));
            entry.body.extend(change::fields(3 * STEP, Length::Short, &own.changes()));
        }
        let entry = entry.with_marker(Marker::DeleteThenCreate).without_empty_block();
        Entry { importance: Importance::Replace, brief: brief(to[0], to.len() - 1), count: to.len(), ..entry }
    }

    /// A line for each block of the module, with what changes in it on the way.
    pub(super) fn module_rename(self, all: &[Renames]) -> Entry {
        let sides: Vec<_> = all.iter().map(|renames| self.renamed(renames)).collect();
        let old_modules = distinct(sides.iter().flat_map(|(from, _)| from).map(|each| &each.module).collect());
        let new_name = wildcard(&sides.iter().flat_map(|(_, to)| to).map(|each| &each.module).collect::<Vec<_>>());
        let mut body = Vec::new();
        for (renames, (from, to)) in all.iter().zip(&sides) {
            let mut names = names_within(from, old_modules.len());
            let (last, remark) = (names.pop().unwrap_or_default(), when(from[0].loses_data(), " # holds data"));
            body.extend(names.iter().map(|name| Line::new(Marker::DeleteThenCreate, STEP, format!("{name},"))));
            let inside = self.rename_block(renames, to[0]).take_body();
            body.push(Line::new(
                Marker::DeleteThenCreate,
                STEP,
                format!("{last}{}{remark}", when(!inside.is_empty(), " {")),
            ));
            if !inside.is_empty() {
                body.extend(inside.into_iter().chain([Line::new(Marker::None, STEP, "}")]));
            }
        }
        let count = sides.iter().map(|(from, _)| from.len()).sum();
        let title = say![plural(count, "resource"), " in ", and(names::addresses(&old_modules)), " will be destroyed,"];
        let heading =
            Heading { title, remarks: vec![say!["and created again in ", new_name.clone()]], ..Heading::default() };
        Entry::bare(Importance::Replace, say![new_name, ": created"], body).with_heading(heading)
    }

    pub(super) fn moves(self, indexes: &[usize]) -> Entry {
        Entry::bare(Importance::Update, self.move_words(indexes), Vec::new()).with_heading(self.move_words(indexes))
    }

    pub(super) fn move_words(self, indexes: &[usize]) -> Phrase {
        let moves = || indexes.iter().map(|at| &self.plan.relations.moves[*at]);
        let (from, to): (Vec<_>, Vec<_>) = moves().map(|each| (&each.from, &each.to)).unzip();
        let count: usize = moves().map(|each| each.resources.len()).sum();
        let (has, its) = if from.len() > 1 { (" have", "their ") } else { (" has", "its ") };
        let with = when(count > from.len(), say![", with ", its, count, " resources"]);
        say![and(names::addresses(&from)), has, " moved to ", wildcard(&to), with]
    }
}

/// `["api"][0]`.
fn all_keys(instance: &Resource) -> String {
    match instance.address.keys()[..] {
        [] => "the one without a key".to_owned(),
        ref keys => format!("[{}]", keys.join("][")),
    }
}

fn distinct(addresses: Vec<&MaskedAddress>) -> Vec<&MaskedAddress> {
    classes(&addresses, |address| Some(*address)).into_iter().map(|class| addresses[class[0]]).collect()
}

/// Their addresses within their modules, if each of those is in every one of `modules`. Else their whole addresses.
fn names_within(instances: &[&Resource], modules: usize) -> Vec<Phrase> {
    let locals = classes(instances, |each| Some(each.local_address()));
    if locals.iter().any(|class| class.len() != modules) {
        return names::addresses(&instances.iter().map(|each| &each.address).collect::<Vec<_>>());
    }
    let locals: Vec<_> = locals.iter().map(|class| instances[class[0]].local_address()).collect();
    names::addresses(&locals.iter().collect::<Vec<_>>())
}
