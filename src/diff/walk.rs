//! The descent through two values. `list.rs` and `text.rs` take over for lists and strings.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::slice;
use std::sync::Arc;

use serde_json::Value as Json;

use super::fold::Fold;
use super::place::{Folding, Place, Step};
use super::repeat::{Source, set_aside};
use super::result::{Diff, Fields, Findings, Unknown};
use super::tree::{Change, Edit, Incidental, Warning};
use super::written::{self, Expressions};
use crate::path::{Label, Path};
use crate::plan::ResourceChange;
use crate::plan::configuration::Index;
use crate::plan::paths::{self, SortedPaths};
use crate::plan::unknown_inputs::UnknownInputs;
use crate::policy::{self, Difference, Excuse, Original, Placement, UnknownFacts, Written};
use crate::rules::{TypeRules, matches};
use crate::secrets::{Masked, Notation, Packed, Secrets, Shown};
use crate::value::document::Syntax;
use crate::value::{self, ABSENT, Raw, Value};

/// What a diff needs to know besides the two values.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'s> {
    pub secrets: &'s Secrets<'s>,
    pub rules: &'s TypeRules,
    /// The resource's expressions; `None` if the plan's configuration does not have the resource.
    pub expressions: Option<Raw<'s>>,
    /// Whether anything in the plan is unknown that an unseen expression could refer to.
    pub has_unknown_inputs: bool,
    /// What follows the references in those expressions.
    pub referrer: Option<(&'s ResourceChange<'s>, &'s Index<'s>, &'s UnknownInputs)>,
    pub is_replacement: bool,
    pub replace_paths: &'s [Vec<Json>],
    pub folding: Folding,
    /// Only `plan-json` reads alignments.
    pub wants_alignments: bool,
}

pub(super) struct Walk<'w> {
    pub setting: Setting<'w>,
    resource: [&'w Value<'w>; 2],
    expressions: OnceCell<Option<Expressions<'w>>>,
    keeps_marks: bool,
    /// For each replace path, whether a change carries it.
    pub is_placed: Vec<bool>,
    effects: BTreeSet<Arc<str>>,
    pub findings: Findings,
}

impl<'s> Setting<'s> {
    /// For values that no configuration and no other resource explains.
    pub fn plain(secrets: &'s Secrets<'s>, rules: &'s TypeRules) -> Self {
        Self {
            secrets,
            rules,
            expressions: None,
            has_unknown_inputs: true,
            referrer: None,
            is_replacement: false,
            replace_paths: &[],
            folding: Folding::On,
            wants_alignments: false,
        }
    }

    /// Compares two states of a resource.
    pub fn diff(self, before: &Value, after: &Value) -> Findings {
        self.diff_as(before, after, Notation::body(self.rules), |walk, root| walk.fields(root))
    }

    /// Compares two parsed JSON documents as values of the attribute `name`. The new one may hold unknown values.
    pub fn diff_documents(self, name: &str, before: &Value, after: &Value) -> Findings {
        self.diff_as(&ABSENT, &ABSENT, Notation::body(self.rules), |walk, root| {
            let attribute = root.field(name, &ABSENT, &ABSENT);
            let change = walk.compare(&attribute.document(before, after)).map(Box::new);
            let edit = change.map(|change| Edit::Document { syntax: Syntax::Json, change });
            Vec::from_iter(edit.map(|edit| (self.secrets.mask_name(name, true), edit.into())))
        })
    }

    /// Compares two objects of plain values, which hold no blocks.
    pub fn diff_values(self, before: &Value, after: &Value) -> Findings {
        self.diff_as(before, after, Notation::VALUE, |walk, root| walk.fields(root))
    }

    fn diff_as(
        self,
        before: &Value,
        after: &Value,
        notation: Notation,
        compare: impl FnOnce(&mut Walk, &Place) -> Vec<(Masked, Change)>,
    ) -> Findings {
        let forcing = SortedPaths::new(self.replace_paths);
        let root = Place {
            parent: None,
            step: Step::Root,
            before,
            after,
            same_index: before,
            original: None,
            notation,
            rules: self.rules.root(),
            placement: if self.is_replacement { Placement::Rewritten } else { Placement::InPlace },
            forcing: forcing.root(),
            folding: self.folding,
            is_verbatim: false,
            path: OnceCell::new(),
        };
        let mut walk = Walk {
            setting: self,
            resource: [before, after],
            expressions: OnceCell::new(),
            keeps_marks: after.count_marks() >= before.count_marks(),
            is_placed: vec![false; self.replace_paths.len()],
            effects: root.rules.effects(after, true).into_iter().collect(),
            findings: Findings::default(),
        };
        let changes = compare(&mut walk, &root);
        // A change to tags alone is no edit of what the resource allows.
        let is_map = |change: &Change| {
            matches!(
                change.edit,
                Edit::Fields { is_block: false, .. }
                    | Edit::Add(Shown::Object { .. })
                    | Edit::Remove(Shown::Object { .. })
            )
        };
        let is_edited = changes.iter().any(|(_, change)| !is_map(change));
        let context = if is_edited && root.rules.is_labelled_by_rule() { walk.context(&root) } else { Vec::new() };
        let fields = Fields::Changed(changes);
        let unplaced = self.replace_paths.iter().zip(walk.is_placed).filter(|(_, is_placed)| !is_placed);
        let mut forced_by: Vec<_> = self.replace_paths.iter().filter_map(|path| path.get(..1)).collect();
        forced_by.sort_by_key(|path| paths::Step::of(&path[0]));
        forced_by.dedup();
        walk.findings.diff.folds.shrink_to_fit();
        let diff = Diff {
            fields,
            context: context.into(),
            forced_by: forced_by.into_iter().map(|path| self.path(path)).collect(),
            unplaced: unplaced.map(|(path, _)| self.path(path)).collect(),
            effects: walk.effects.into_iter().collect(),
            ..walk.findings.diff
        };
        Findings { diff, ..walk.findings }
    }

    /// One of `replace_paths`, as far as it can be spelled.
    fn path(self, steps: &[Json]) -> Path {
        let mut path = Path::default();
        for step in steps.iter().take(value::MAX_DEPTH) {
            path = match paths::Step::of(step) {
                paths::Step::Name(name) => path.field(self.secrets.mask_name(name, path.is_root())),
                paths::Step::Index(index) => path.element(Label::Index(index as usize)),
                paths::Step::Member => break,
            };
        }
        path
    }
}

impl<'w> Walk<'w> {
    /// What the policy is told of a place.
    pub fn difference<'p>(&self, place: &'p Place<'p>) -> Difference<'p>
    where
        'w: 'p,
    {
        Difference {
            before: place.before,
            after: place.after,
            same_index: place.same_index,
            parent: place
                .parent
                .filter(|_| matches!(place.step, Step::Field(_)))
                .map(|parent| [parent.before, parent.after]),
            original: place.original,
            resource: self.resource,
            rules: &place.rules,
            placement: place.placement,
            is_in_replacement: self.setting.is_replacement,
            is_in_document: place.notation.is_in_document(),
            is_verbatim: place.is_verbatim,
            keeps_marks: self.keeps_marks,
        }
    }

    /// `None` if the plan does not have this resource's configuration.
    fn expressions(&self) -> Option<&Expressions<'w>> {
        self.expressions
            .get_or_init(|| value::load(self.setting.expressions?, None, None).map(Expressions::new))
            .as_ref()
    }

    pub fn written(&self, place: &Place) -> Option<Written> {
        Some(written::at(place, self.expressions()?))
    }

    /// The new value at a place, in which each unknown value says what it waits on.
    fn show_after(&self, place: &Place, other_side: &Value) -> Shown {
        let mut shown = self.setting.secrets.show(place.after, other_side, place.notation);
        if place.after.holds_unknown
            && let Some(expressions) = self.expressions()
        {
            self.setting.describe_unknowns(&mut shown, &written::nodes_at(place, expressions), None);
        }
        shown
    }

    /// Whether the configuration gives a field of this block a value that the plan leaves out.
    fn has_write_only(&self, block: &Place) -> bool {
        let expressions = self.expressions.get().and_then(Option::as_ref);
        expressions.is_some_and(|expressions| written::has_write_only(block, expressions))
    }

    pub fn fold(&mut self, place: &Place, excuse: Excuse) {
        let fold = Fold::new(place.path(self.setting.secrets).clone(), excuse, None);
        self.findings.diff.folds.push(Fold { values: Some(self.values(place)), ..fold });
    }

    /// Strings stay as they are, since what was folded may be their layout.
    fn values(&self, place: &Place) -> Packed {
        let show = |value, other_side| self.setting.secrets.show(value, other_side, place.notation.without_documents());
        Packed::pair([&show(place.before, place.after), &show(place.after, place.before)])
    }

    fn fields(&mut self, place: &Place) -> Vec<(Masked, Change)> {
        let differing =
            value::union(place.before, place.after).filter(|(_, before, after)| !before.is_identical(after));
        let changes = differing.filter_map(|(name, before, after)| {
            let mut field = place.field(name, before, after);
            let source = Source::of(&field.rules, [place.before, place.after]);
            field.original = source.as_ref().map(Source::original).or(field.original);
            let first_fold = self.findings.diff.folds.len();
            let change = self.compare(&field);
            // A respelled or unknown value may turn out to be what it was.
            let is_certain = change.as_ref().is_some_and(|change| !change.only_turns_unknown())
                || self.findings.diff.folds[first_fold..].iter().any(|fold| fold.reorder().is_some());
            self.effects.extend(field.rules.effects(place.after, is_certain));
            let change = change?;
            Some((self.setting.secrets.mask_name(name, place.notation.is_block()), change))
        });
        let mut changes: Vec<_> = changes.collect();
        changes.shrink_to_fit();
        changes
    }

    /// The real change between two values that are not identical, if there is one.
    pub fn compare(&mut self, place: &Place) -> Option<Change> {
        let first_fold = self.findings.diff.folds.len();
        let mut change = self.change(place);
        if place.forcing_here().next().is_none() {
            return change;
        }
        if change.is_none() {
            // What forces a replacement is never folded away.
            let folds = self.findings.diff.folds.split_off(first_fold);
            let is_reorder = folds.iter().any(|fold| fold.reorder().is_some());
            let is_only_form = folds.iter().all(|fold| fold.excuse.is_only_form());
            let warning = is_only_form.then_some(Warning::NoiseForcesReplacement { is_reorder });
            change = self
                .change(&Place { folding: Folding::Off, ..place.clone() })
                .map(|change| Change { warning, ..change });
        }
        place.forcing_here().for_each(|at| self.is_placed[at] |= change.is_some());
        change.map(|change| Change { forces_replacement: true, ..change })
    }

    fn change(&mut self, place: &Place) -> Option<Change> {
        let Place { before, after, .. } = *place;
        if after.is_unknown() {
            return self.unknown(place);
        }
        let may_fold = place.folding == Folding::On;
        let excuse = may_fold.then(|| policy::value(&self.difference(place))).flatten();
        if let Some(excuse) = excuse.filter(|_| self.may_fold_whole(place)) {
            self.fold(place, excuse);
            return None;
        }
        let is_secret = before.sensitive || after.sensitive;
        if is_secret && before.equals(after) {
            let value = self.setting.secrets.show(after, before, place.notation);
            return Some(Edit::Mark { value, is_now_sensitive: after.sensitive }.into());
        }
        if let Some(change) = self.merged(place) {
            return change;
        }
        if is_secret && self.fold_secret_layout(place).is_some() {
            return None;
        }
        if let Some(change) = self.secret_paths(place) {
            return Some(change);
        }
        let mut change: Change = if is_secret {
            Change { warning: self.mark_changed(place), ..self.whole_edit(place).into() }
        } else if before.is_object() && after.is_object() {
            let fields = Some(self.fields(place)).filter(|fields| !fields.is_empty())?;
            let is_member = place.parent.is_some_and(|list| list.after.is_list() && list.rules.is_set());
            let rest = Incidental(if is_member { self.unchanged(place, |_| true) } else { Vec::new() });
            return Some(
                Edit::Fields { fields, is_block: place.notation.is_block(), context: self.context(place), rest }.into(),
            );
        } else if before.is_list() && after.is_list() {
            self.list(place, before.elements(), after.elements())?
        } else if let Some((before, after)) = before.as_str().zip(after.as_str()) {
            self.text(place, before, after)?.into()
        } else if let Some(excuse) = may_fold.then(|| policy::single_for_list(&self.difference(place))).flatten() {
            let as_list = |value| if Value::is_list(value) { value.elements() } else { slice::from_ref(value) };
            self.fold(place, excuse);
            self.list(place, as_list(before), as_list(after))?
        } else {
            Change { warning: self.mark_changed(place), ..self.whole_edit(place).into() }
        };
        change.warning = change.warning.or_else(|| self.left_at_index(place));
        change.hint = policy::spellings(before, after).next().filter(|_| !place.notation.is_in_document());
        Some(change)
    }

    /// A mark that merely failed to follow its block is no news.
    fn mark_changed(&self, &Place { before, after, placement, .. }: &Place) -> Option<Warning> {
        let is_comparable =
            !before.is_missing() && !after.is_missing() && before.holds_sensitive != after.holds_sensitive;
        let is_left_behind = placement == Placement::Displaced && (after.holds_sensitive || self.keeps_marks);
        (is_comparable && !is_left_behind).then_some(Warning::MarkChanged { is_now_sensitive: after.holds_sensitive })
    }

    /// The unchanged fields that go with every change to their block, as the `Effect` of an IAM statement does.
    fn context(&self, place: &Place) -> Vec<(Masked, Shown)> {
        let wanted = place.rules.always_labels();
        self.unchanged(place, |name| wanted.iter().any(|pattern| matches(pattern, name)))
    }

    fn unchanged(&self, place: &Place, is_wanted: impl Fn(&str) -> bool) -> Vec<(Masked, Shown)> {
        let (secrets, mut found) = (self.setting.secrets, Vec::new());
        for (name, field) in place.after.fields() {
            if !field.is_empty() && is_wanted(name) && field.is_identical(place.before.field(name)) {
                let shown = secrets.show(field, &ABSENT, place.notation.field(name));
                found.push((secrets.mask_name(name, place.notation.is_block()), shown));
            }
        }
        found
    }

    fn unknown(&mut self, place: &Place) -> Option<Change> {
        let written = self.written(place);
        let facts = UnknownFacts {
            written: written.as_ref(),
            is_in_set: std::iter::successors(place.parent, |place| place.parent).any(|place| place.rules.is_set()),
            is_in_list: place.lineage().iter().any(|place| matches!(place.step, Step::Element(..))),
            has_unknown_inputs: self.setting.has_unknown_inputs,
            is_beside_write_only: place.parent.is_some_and(|block| self.has_write_only(block)),
        };
        let may_fold = self.may_fold_whole(place);
        if let Some(excuse) = policy::unknown(&self.difference(place), &facts).filter(|_| may_fold) {
            self.fold(place, excuse);
            return None;
        }
        let mut change = Change::from(self.whole_edit(place));
        if let Some(Written::Expression(waits_on) | Written::InExpression(waits_on)) = written.filter(|_| may_fold) {
            change.unknown = Incidental(Some(self.findings.unknowns.len()));
            let (path, fold_index) = (place.path(self.setting.secrets).clone(), self.findings.diff.folds.len());
            self.findings.unknowns.push(Unknown { path, waits_on, values: self.values(place), fold_index });
        }
        Some(change)
    }

    /// A value that is new here, with what its original shows set aside.
    pub fn added(&self, place: &Place, other_side: &Value) -> Shown {
        let mut shown = self.show_after(place, other_side);
        let is_added_there = |original: &Original| original.sides[0].is_missing() && !original.sides[1].is_missing();
        if let Some(original) = place.original.filter(|it| is_added_there(it) && place.folding == Folding::On) {
            set_aside(&mut shown, place.after, original.sides[1], place.rules.key());
        }
        shown.into_plain()
    }

    /// The whole of one value in place of the other.
    fn whole_edit(&self, place: &Place) -> Edit {
        let show = |value, other_side| self.setting.secrets.show(value, other_side, place.notation);
        let Place { before, after, .. } = *place;
        let is_element = matches!(place.step, Step::Element(..));
        // In a document null is a value like any other.
        let is_gone =
            |value: &Value| value.is_missing() && !is_element && !(place.notation.is_in_document() && value.is_null());
        match (is_gone(before), is_gone(after)) {
            (true, true) if after.is_null() => Edit::Add(Shown::Null),
            (true, false) => Edit::Add(self.added(place, before)),
            (_, true) => Edit::Remove(show(before, after)),
            (false, false) => Edit::Update { before: show(before, after), after: self.show_after(place, before) },
        }
    }
}
