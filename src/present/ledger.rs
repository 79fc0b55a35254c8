//! Accounts for every real change. A relation is a guess, so it may shorten the report only if its precondition holds,
//! and what it prints is worked out here from the true values. A change that no relation tells prints plainly.
//!
//! | Shortening | Precondition | A new value is then |
//! |---|---|---|
//! | A shift | [`Shift::check`] | Printed, or the old value of the instance that is named as its source |
//! | A rename | [`Handover::may_be_rename`] | Printed, or the value of the object that is destroyed |
//! | A move | [`Move::is_all_that_happens`] | There is none |
//! | An expectation | [`Expectation::diff`] | Printed, or in the old policy |
//!
//! So a wrong relation costs lines, and never a fact.

use foldhash::HashSet;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::mask::{Masked, Masker, Shown};
use super::presenter::Presenter;
use super::report::{
    Change, Edit, Fields, Resource, ShownCause, ShownDiff, ShownExpectation, ShownFollower, ShownHandover, ShownMove,
    ShownRelations, ShownShift,
};
use crate::analyze::Changes;
use crate::analyze::relations::{Cause, Expectation, Family, Follower, Handover, Move, Relations, Shift};
use crate::diff::{Arena, Setting};
use crate::plan::Action;
use crate::policy::Verdict;
use crate::value::{Kind, Value};

struct Ledger<'l> {
    changes: Changes<'l>,
    resources: &'l [Resource],
}

/// The resources that a relation already tells, or that have no real change to tell.
struct Accounted(Vec<bool>);

impl Accounted {
    /// Takes all of them, or none if one is taken.
    fn take(&mut self, resources: impl Iterator<Item = usize> + Clone) -> bool {
        let are_free = resources.clone().all(|at| !self.0[at]);
        if are_free {
            for at in resources {
                self.0[at] = true;
            }
        }
        are_free
    }
}

/// The relations that hold. No real change is in more than one of them.
pub(crate) fn account(changes: Changes, relations: &Relations, resources: &[Resource]) -> ShownRelations {
    let ledger = Ledger { changes, resources };
    let mut told = Accounted(resources.iter().map(|resource| resource.verdict != Verdict::Real).collect());

    let mut shifts: Vec<_> = relations.shifts.par_iter().filter_map(|shift| ledger.shift(shift)).collect();
    shifts.retain(|shift| told.take(shift.members.iter().map(|member| member.resource)));
    let mut renames: Vec<_> = relations.renames.par_iter().filter_map(|rename| ledger.rename(*rename)).collect();
    renames.retain(|rename| told.take([rename.from, rename.to].into_iter()));
    let moves = relations
        .moves
        .iter()
        .filter(|each| each.is_all_that_happens(changes) && told.take(each.resources.iter().copied()));
    let moves = moves.map(|each| ledger.moved(each)).collect();

    let untold = relations
        .expectations
        .iter()
        .filter(|each| !told.0[each.resource] || resources[each.resource].verdict == Verdict::Likely);
    let mut expectations: Vec<_> = untold.filter_map(|each| ledger.expectation(each)).collect();
    expectations.sort_by_key(|each| each.resource);
    let causes = relations.causes.iter().map(|cause| ledger.cause(cause, &mut told)).collect();

    let renamed: HashSet<_> = renames.iter().map(|rename| rename.from).collect();
    let missing = relations.missing_moves.iter().filter(|each| each.resources.iter().all(|at| renamed.contains(at)));
    let mut missing_moves: Vec<_> = missing.map(|each| ledger.moved(each)).collect();
    missing_moves.retain(|each| !each.from.hides_something() && !each.to.hides_something());
    let edits =
        |rename: &&ShownHandover| rename.diff.fields.changes().iter().any(|(_, change)| !change.only_turns_unknown);
    let may_be_replaced =
        renames.iter().filter(edits).map(|rename| rename.from).chain(relations.doomed.iter().copied()).collect();
    ShownRelations { shifts, renames, missing_moves, may_be_replaced, moves, causes, expectations }
}

impl Ledger<'_> {
    fn masker(&self) -> Masker<'_> {
        Masker::new(self.changes.differ.secrets)
    }

    fn shift(&self, shift: &Shift) -> Option<ShownShift> {
        let family = shift.check(self.changes)?;
        let sources: HashSet<_> = shift.handovers.iter().map(|each| each.from).collect();
        let receivers: HashSet<_> = shift.handovers.iter().map(|each| each.to).collect();
        let (mut removed, mut inserted, mut changing) = (Vec::new(), Vec::new(), Vec::new());
        for at in shift.members.iter().map(|member| member.resource) {
            let action = self.changes.action(at);
            if action != Action::Create && !sources.contains(&at) {
                removed.push((at, self.side(at, &family, false)?));
            }
            if action != Action::Delete && !receivers.contains(&at) {
                inserted.push((at, self.side(at, &family, true)?));
            }
            if let Fields::Changed(changes) = &self.resources[at].diff.fields {
                changing.extend(changes.iter().map(|(name, _)| name.clone()));
            }
        }
        changing.sort_by(|a, b| a.cmp(b));
        changing.dedup();

        let hand_over =
            |each: &Handover| self.handover(*each, |name| !family.keeps(self.changes.action(each.to), name));
        let mut handovers: Vec<_> = shift.handovers.par_iter().map(hand_over).collect::<Option<_>>()?;
        Some(ShownShift {
            family: self.masker().mask_address(&shift.family),
            members: shift.members.clone(),
            inserted,
            removed,
            changing,
            common: take_common(&mut handovers),
            renewed: take_renewed(&mut handovers),
            handovers,
            left_behind: family.left_behind.iter().map(|name| self.masker().mask_name(name, true)).collect(),
        })
    }

    /// The old or new side of an instance, without the values that Terraform keeps to itself.
    fn side(&self, resource: usize, family: &Family, is_new: bool) -> Option<Fields> {
        let (arena, sides) = (Arena::default(), self.changes.sides(resource)?);
        let presenter = self.presenter(resource, self.changes.differ.setting(self.changes.entry(resource), &arena));
        let is_printed = |name: &str, field: &Value| {
            family.touched.contains(name) || family.whole.contains(&(name.to_owned(), field.hash))
        };
        Some(match is_new {
            true => Fields::Added(presenter.whole(arena.values.alloc(sides.after), true, is_printed)),
            false => Fields::Removed(presenter.whole(arena.values.alloc(sides.before), false, is_printed)),
        })
    }

    fn presenter<'v>(&'v self, resource: usize, setting: Setting<'v>) -> Presenter<'v> {
        Presenter::new(setting).of_entry(self.changes.config(), self.changes.entry(resource))
    }

    fn rename(&self, rename: Handover) -> Option<ShownHandover> {
        if rename.may_be_rename(self.changes) { self.handover(rename, |_| true) } else { None }
    }

    /// All that differs between the old values of one resource and the new values of another.
    fn handover(&self, Handover { from, to }: Handover, is_compared: impl Fn(&str) -> bool) -> Option<ShownHandover> {
        let arena = Arena::default();
        let compared = |object: Value<'_>| {
            let fields = object.fields().iter().filter(|(name, _)| is_compared(name));
            Value::new(Kind::Object(fields.cloned().collect())).into_owned()
        };
        let (before, after) = (compared(self.changes.sides(from)?.before), compared(self.changes.sides(to)?.after));
        let is_replacement = self.changes.action(to) != Action::Update;
        let setting = Setting { is_replacement, ..self.changes.differ.setting(self.changes.entry(to), &arena) };
        let mut diff: ShownDiff =
            self.presenter(to, setting).diff(&setting.diff(arena.values.alloc(before), arena.values.alloc(after)));
        diff.folds.retain(|fold| fold.is_worth_telling(true));
        Some(ShownHandover { from, to, diff })
    }

    fn moved(&self, block: &Move) -> ShownMove {
        let masker = self.masker();
        ShownMove {
            from: masker.mask_address(&block.from),
            to: masker.mask_address(&block.to),
            resources: block.resources.clone(),
        }
    }

    fn expectation(&self, expectation: &Expectation) -> Option<ShownExpectation> {
        let arena = Arena::default();
        let (setting, diff) = expectation.diff(self.changes, &arena)?;
        let presenter = Presenter::new(setting);
        Some(ShownExpectation {
            resource: expectation.resource,
            attribute: presenter.masker.mask_name(&expectation.attribute, true),
            document: expectation.read,
            is_document_told: expectation.is_read_told,
            change: presenter.fields(&diff.real, presenter.root).pop().map(|(_, change)| change),
        })
    }

    /// A follower is printed as any other change is, only under another heading.
    fn cause(&self, cause: &Cause, told: &mut Accounted) -> ShownCause {
        let masker = self.masker();
        let followers = cause.followers.iter().filter(|follower| told.take([follower.resource].into_iter()));
        let followers = followers.map(|follower: &Follower| ShownFollower {
            resource: follower.resource,
            waits_on: follower.waits_on.iter().map(|name| masker.mask_address(name)).collect(),
            is_guess: follower.is_guess,
        });
        ShownCause {
            edits: cause.edits.clone(),
            depends_on: cause
                .depends_on
                .as_ref()
                .map(|each| [masker.mask_address(&each.dependent), masker.mask_address(&each.on)]),
            followers: followers.collect(),
        }
    }
}

/// Takes out the changes that every handover has, if there are several.
fn take_common(handovers: &mut [ShownHandover]) -> Vec<(Masked, Change)> {
    let [first, others @ ..] = &*handovers else { return Vec::new() };
    let mut common = if others.is_empty() { Vec::new() } else { first.diff.fields.changes().into_owned() };
    common.retain(|change| others.iter().all(|other| other.diff.fields.changes().contains(change)));
    let taken: HashSet<_> = common.iter().map(|(name, _)| name).collect();
    for each in handovers {
        each.diff.fields.retain(|name| !taken.contains(name));
    }
    common
}

/// Takes out the attributes that had their own value in each instance, and turn unknown in all.
fn take_renewed(handovers: &mut [ShownHandover]) -> Vec<Masked> {
    let mut old_values: IndexMap<Masked, HashSet<Shown>> = IndexMap::new();
    for handover in &*handovers {
        for (name, change) in handover.diff.fields.changes().iter() {
            if let Edit::Update { before: before @ Shown::Text(_), after } = &change.edit
                && after.is_unknown()
            {
                old_values.entry(name.clone()).or_default().insert(before.clone());
            }
        }
    }
    old_values.retain(|_, old| handovers.len() > 1 && old.len() == handovers.len());
    for each in handovers {
        each.diff.fields.retain(|name| !old_values.contains_key(name));
    }
    old_values.into_keys().collect()
}
