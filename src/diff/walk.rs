//! The descent through two values. `list.rs`, `documents.rs` and `merged.rs` take over for what they name.

use std::collections::BTreeSet;
use std::slice;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use super::difference::{Detail, Diff, Difference, Excused, Nature, Warning};
use super::place::{Arena, Folding, Place, Step};
use super::repeat::original_of;
use crate::config::{Body, Written};
use crate::plan::Address;
use crate::plan::paths::SortedPaths;
use crate::policy::{self, Excuse, Placement, Situation, UnknownFacts};
use crate::rules::TypeRules;
use crate::secrets::SecretIndex;
use crate::value::document::Syntax;
use crate::value::{self, ABSENT, Sides, Value};

/// What a diff needs to know besides the two values.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'v> {
    pub arena: &'v Arena<'v>,
    /// A text in which a secret would lose its mask is not compared as data.
    pub secrets: &'v SecretIndex<'v>,
    pub rules: &'v TypeRules,
    /// `None` if the plan's configuration does not have the resource.
    pub body: Option<&'v Body<'v>>,
    /// Whether anything in the plan is unknown that an unseen expression could refer to.
    pub has_unknown_inputs: bool,
    pub is_replacement: bool,
    pub replace_paths: &'v [Vec<Json>],
    pub folding: Folding,
    /// Pairs elements whatever their case and their units, to learn how a server spells them.
    pub pairs_blindly: bool,
    /// Found after a first diff of every resource, and sorted by `waiting`.
    pub consequences: &'v [Consequence],
}

/// An unknown value or a deferred read that only follows from noise elsewhere.
pub(crate) struct Consequence {
    /// Its index in [`Diff::waiting`] of the first diff. 0 for a read.
    pub waiting: usize,
    pub excuse: Excuse,
    pub causes: Vec<Address<'static>>,
}

/// How two strings or lists turned out when they were compared as data.
pub(super) enum AsData<'v> {
    /// They hold none, or must be compared as they are.
    NotCompared,
    Excused,
    Differ(Difference<'v>),
}

/// Tells a place again in another walk: the hashes of its two values.
type Content = (u64, u64);

pub(super) struct Walk<'v> {
    pub setting: Setting<'v>,
    pub diff: Diff<'v>,
    keeps_marks: bool,
    /// For each replace path, whether a real difference carries it.
    pub is_placed: Vec<bool>,
    effects: BTreeSet<Arc<str>>,
    /// How many expressions have turned unknown so far, excused or not.
    waiting_count: usize,
    /// For each block, by the address of its place, whether it has a write-only argument.
    has_write_only: HashMap<usize, bool>,
    /// In a second walk, the places in which the first found a real difference.
    edited: HashSet<Content>,
}

impl<'v> Setting<'v> {
    /// Compares two objects, such as the states of a resource.
    pub fn diff(self, before: &'v Value<'v>, after: &'v Value<'v>) -> Diff<'v> {
        let mut walk = Walk::new(self, before, after);
        walk.diff.real = walk.fields(walk.diff.root);
        // Only now is it known which excuses stand beside an edit.
        if !walk.diff.real.is_empty() && walk.diff.excused.iter().any(|each| each.excuse.needs_no_edit()) {
            let places = walk.diff.all_real().into_iter().map(|difference| difference.place).chain([walk.diff.root]);
            walk = Walk {
                edited: places.map(|place| (place.before.hash, place.after.hash)).collect(),
                ..Walk::new(self, before, after)
            };
            walk.diff.real = walk.fields(walk.diff.root);
        }
        walk.finish()
    }

    /// Compares two parsed JSON documents as values of the attribute `name`. The new one may hold unknown values.
    pub fn diff_documents(self, name: &'v str, before: &'v Value<'v>, after: &'v Value<'v>) -> Diff<'v> {
        let mut walk = Walk::new(self, &ABSENT, &ABSENT);
        let attribute = walk.keep(walk.diff.root.field(name, &ABSENT, &ABSENT));
        if let Some(inner) = walk.compare(walk.keep(attribute.document(before, after))) {
            walk.diff.real.push(Difference::new(attribute, Nature::Document(Syntax::Json, Box::new(inner))));
        }
        walk.finish()
    }

    /// For an object that has only one side, or does not change.
    pub(super) fn no_diff(self, before: &'v Value<'v>, after: &'v Value<'v>) -> Diff<'v> {
        let root = Place {
            parent: None,
            step: Step::Root,
            before,
            after,
            same_index: before,
            original: None,
            rules: self.rules.root(),
            placement: if self.is_replacement { Placement::Rewritten } else { Placement::InPlace },
            forcing: self.arena.paths.alloc(SortedPaths::new(self.replace_paths)).root(),
            folding: self.folding,
            is_verbatim: false,
            nesting: 0,
            depth: 0,
        };
        let root = self.arena.places.alloc(root);
        Diff { root, real: vec![], excused: vec![], waiting: vec![], unplaced: vec![], effects: vec![] }
    }
}

impl<'v> Walk<'v> {
    fn new(setting: Setting<'v>, before: &'v Value<'v>, after: &'v Value<'v>) -> Self {
        let diff = setting.no_diff(before, after);
        Self {
            setting,
            keeps_marks: after.count_marks() >= before.count_marks(),
            is_placed: vec![false; setting.replace_paths.len()],
            effects: diff.root.rules.effects(after, true).into_iter().collect(),
            waiting_count: 0,
            has_write_only: HashMap::default(),
            edited: HashSet::default(),
            diff,
        }
    }

    fn finish(self) -> Diff<'v> {
        let paths = self.setting.replace_paths.iter().zip(self.is_placed);
        let unplaced = paths.filter(|(_, is_placed)| !is_placed).map(|(path, _)| &path[..]).collect();
        Diff { unplaced, effects: self.effects.into_iter().collect(), ..self.diff }
    }

    pub fn keep(&self, place: Place<'v>) -> &'v Place<'v> {
        self.setting.arena.places.alloc(place)
    }

    /// What the policy is told of a place.
    pub fn situation<'p>(&'p self, place: &'p Place<'p>) -> Situation<'p> {
        let object = if place.name().is_some() { place.parent } else { None };
        Situation {
            before: place.before,
            after: place.after,
            same_index: place.same_index,
            parent: object.map(|object| Sides::new(object.before, object.after)),
            beside: place.beside(),
            original: place.original,
            resource: Sides::new(self.diff.root.before, self.diff.root.after),
            rules: &place.rules,
            placement: place.placement,
            is_in_replacement: self.setting.is_replacement,
            is_beside_edit: !self.edited.is_empty() && self.is_beside_edit(place),
            is_in_document: place.is_in_document(),
            is_verbatim: place.is_verbatim,
            keeps_marks: self.keeps_marks,
        }
    }

    /// A value's block is the nearest element around it, or else the resource. An unknown value may follow from any edit.
    fn is_beside_edit(&self, place: &Place) -> bool {
        let mut around = std::iter::successors(place.parent, |place| place.parent);
        let block = around.find(|place| matches!(place.step, Step::Element(..) | Step::Root));
        place.after.is_unknown()
            || block.is_some_and(|block| self.edited.contains(&(block.before.hash, block.after.hash)))
    }

    pub fn did_not_stick<P>(&self, place: &Place) -> Option<Warning<P>> {
        Some(Warning::DidNotStick(policy::did_not_stick(&self.situation(place))?.on.clone()))
    }

    /// `None` if the plan does not have this resource's configuration.
    pub fn written(&self, place: &Place) -> Option<Written> {
        let body = self.setting.body?;
        Some(body.settle(place.origins(body).written(place.after), || place.names()))
    }

    pub fn excuse(&mut self, place: &'v Place<'v>, excuse: Excuse) {
        self.diff.excused.push(Excused { place, excuse, detail: Detail::Values });
    }

    pub fn fields(&mut self, place: &'v Place<'v>) -> Vec<Difference<'v>> {
        let mut differences = Vec::new();
        for (name, before, after) in value::union(place.before, place.after) {
            if before.is_identical(after) {
                continue;
            }
            let mut field = place.field(name, before, after);
            field.original =
                original_of(&field.rules, place.before, place.after, &self.setting.arena.values).or(field.original);
            let (field, first_excused) = (self.keep(field), self.diff.excused.len());
            let difference = self.compare(field);

            // A respelled or unknown value may turn out to be what it was, and then has no effect.
            let is_certain = || {
                difference.as_ref().is_some_and(|difference| !difference.only_turns_unknown())
                    || self.diff.excused[first_excused..].iter().any(Excused::is_reorder)
            };
            let effects = field.rules.effects(place.after, field.rules.has_effects() && is_certain());
            self.effects.extend(effects);
            differences.extend(difference);
        }
        differences
    }

    /// The real difference between two values that are not identical, if there is one.
    pub fn compare(&mut self, place: &'v Place<'v>) -> Option<Difference<'v>> {
        let first_excused = self.diff.excused.len();
        let difference = self.difference(place);
        if place.forcing_here().next().is_none() {
            return difference;
        }
        // What forces a replacement is never excused.
        let difference = difference.or_else(|| self.without_excuses(place, first_excused))?;
        for at in place.forcing_here() {
            self.is_placed[at] = true;
        }
        Some(Difference { forces_replacement: true, ..difference })
    }

    /// Takes back the excuses from `first_excused` on, and compares again without any.
    fn without_excuses(&mut self, place: &'v Place<'v>, first_excused: usize) -> Option<Difference<'v>> {
        let excused = self.diff.excused.split_off(first_excused);
        let mut difference = self.difference(self.keep(Place { folding: Folding::Off, ..place.clone() }))?;
        let is_only_form = excused.iter().all(|each| each.excuse.is_only_form());
        let is_reorder = excused.iter().any(Excused::is_reorder);
        difference.warning = if is_only_form { Some(Warning::NoiseForcesReplacement { is_reorder }) } else { None };
        Some(difference)
    }

    fn difference(&mut self, place: &'v Place<'v>) -> Option<Difference<'v>> {
        let Place { before, after, .. } = *place;
        if after.is_unknown() {
            return self.unknown(place);
        }
        let may_fold = place.folding == Folding::On;
        if may_fold
            && let Some(excuse) = policy::value(&self.situation(place))
            && self.may_fold_whole(place)
        {
            self.excuse(place, excuse);
            return None;
        }
        let is_secret = before.sensitive || after.sensitive;
        if is_secret && before.equals(after) {
            return Some(Difference::new(place, Nature::Mark));
        }
        match self.merged(place) {
            AsData::NotCompared => {}
            AsData::Excused => return None,
            AsData::Differ(difference) => return Some(difference),
        }

        let mut difference = if is_secret {
            match self.secret(place) {
                AsData::NotCompared => self.whole(place),
                AsData::Excused => return None,
                AsData::Differ(difference) => return Some(difference),
            }
        } else if before.is_object() && after.is_object() {
            let fields = self.fields(place);
            return if fields.is_empty() { None } else { Some(Difference::new(place, Nature::Fields(fields))) };
        } else if before.is_list() && after.is_list() {
            self.list(place, before.elements(), after.elements())?
        } else if let (Some(old), Some(new)) = (before.as_str(), after.as_str()) {
            match self.documents(place, old, new) {
                AsData::NotCompared => self.whole(place),
                AsData::Excused => return None,
                AsData::Differ(difference) => difference,
            }
        } else if may_fold && let Some(excuse) = policy::single_for_list(&self.situation(place)) {
            let as_list = |value| if Value::is_list(value) { value.elements() } else { slice::from_ref(value) };
            self.excuse(place, excuse);
            self.list(place, as_list(before), as_list(after))?
        } else {
            self.whole(place)
        };
        difference.warning =
            difference.warning.or_else(|| self.left_at_index(place)).or_else(|| self.did_not_stick(place));
        if !place.is_in_document() {
            difference.hint = policy::spellings(before, after).next();
        }
        Some(difference)
    }

    /// The whole of one known value in place of the other.
    fn whole(&self, place: &'v Place<'v>) -> Difference<'v> {
        let Place { before, after, placement, .. } = *place;
        let changes_mark =
            !before.is_missing() && !after.is_missing() && before.holds_sensitive != after.holds_sensitive;
        // A mark that merely failed to follow its block is no news.
        let is_left_behind = placement == Placement::Displaced && (after.holds_sensitive || self.keeps_marks);
        let mut difference = Difference::new(place, nature_of_whole(place));
        if changes_mark && !is_left_behind {
            difference.warning = Some(Warning::MarkChanged { is_now_sensitive: after.holds_sensitive });
        }
        difference
    }

    fn unknown(&mut self, place: &'v Place<'v>) -> Option<Difference<'v>> {
        let real = Difference::new(place, nature_of_whole(place));
        if !self.may_fold_whole(place) {
            return Some(real);
        }
        let written = self.written(place);
        let facts = UnknownFacts {
            written: written.as_ref(),
            is_in_set: std::iter::successors(place.parent, |place| place.parent).any(|place| place.rules.is_set()),
            is_in_list: place.lineage().iter().any(|place| matches!(place.step, Step::Element(..))),
            has_unknown_inputs: self.setting.has_unknown_inputs,
            is_beside_write_only: self.is_beside_write_only(place),
        };
        if let Some(excuse) = policy::unknown(&self.situation(place), &facts) {
            self.excuse(place, excuse);
            return None;
        }

        if let Some(Written::Expression(references) | Written::InExpression(references)) = written {
            let consequences = self.setting.consequences;
            let found = consequences.binary_search_by_key(&self.waiting_count, |each| each.waiting);
            self.waiting_count += 1;
            if let Ok(Consequence { excuse, causes, .. }) = found.map(|at| &consequences[at]) {
                self.diff.excused.push(Excused { place, excuse: excuse.clone(), detail: Detail::Causes(causes) });
                return None;
            }
            self.diff.waiting.push(references);
        }
        Some(real)
    }

    fn is_beside_write_only(&mut self, place: &Place) -> bool {
        let (Some(block), Some(body)) = (place.parent, self.setting.body) else { return false };
        let known = self.has_write_only.entry(std::ptr::from_ref(block).addr());
        *known.or_insert_with(|| block.origins(body).have_write_only(block.before, block.after))
    }
}

fn nature_of_whole(place: &Place) -> Nature<'static> {
    // In a list or a document, null is a value like any other.
    let is_element = matches!(place.step, Step::Element(..));
    let is_gone = |value: &Value| value.is_missing() && !is_element && !(place.is_in_document() && value.is_null());
    match (is_gone(place.before), is_gone(place.after)) {
        (true, true) if place.after.is_null() => Nature::Added,
        (true, false) => Nature::Added,
        (_, true) => Nature::Removed,
        (false, false) => Nature::Replaced,
    }
}
