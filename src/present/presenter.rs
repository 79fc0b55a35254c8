//! Turns one diff into its masked form.

use std::cell::RefCell;

use foldhash::HashMap;
use serde_json::Value as Json;

use super::label::label;
use super::mask::{Masked, Masker, Notation, Packed, Shown};
use super::report::{Fields, Fold, FoldDetail, Label, Path, Reorder, ShownDiff};
use crate::analyze::Restores;
use crate::config::Config;
use crate::diff::{Detail, Diff, Difference, Excused, Lists, Nature, Place, Setting, Step};
use crate::plan::{ResourceChange, paths};
use crate::value::{self, Sides, Value};

/// `suggest` names the stored order of a list up to this long.
const MAX_STORED_ORDER: usize = 200;

/// The same for blocks without a key, which take longer to name.
const MAX_DESCRIBED: usize = 12;

pub(crate) struct Presenter<'v> {
    pub masker: Masker<'v>,
    pub(super) setting: Setting<'v>,
    /// How the object at the root is written.
    pub(super) root: Notation<'v>,
    /// What follows the references of the resource's expressions.
    pub(super) owner: Option<(&'v Config<'v>, &'v ResourceChange<'v>)>,
    pub(super) restores: Restores,
    /// By the address of each place, as many paths share their start.
    paths: RefCell<HashMap<usize, (Path, Notation<'v>)>>,
}

impl<'v> Presenter<'v> {
    /// For the values of a resource.
    pub fn new(setting: Setting<'v>) -> Self {
        let (masker, root) = (Masker::new(setting.secrets), Notation::body(setting.rules));
        Self { masker, setting, root, owner: None, restores: Restores::default(), paths: RefCell::default() }
    }

    /// Lets unknown values say what they wait on.
    pub(super) fn of_entry(mut self, config: &'v Config<'v>, entry: &'v ResourceChange<'v>) -> Self {
        self.owner = Some((config, entry));
        self
    }

    pub(super) fn diff(&self, diff: &Diff<'v>) -> ShownDiff {
        // A change to tags alone is no edit of what a rule allows.
        let is_map = |each: &Difference<'v>| {
            let is_object = each.place.before.is_object() || each.place.after.is_object();
            is_object && !matches!(each.nature, Nature::Replaced) && !self.notation(each.place).is_block()
        };
        let is_rule_edited = diff.root.rules.is_labelled_by_rule() && !diff.real.iter().all(is_map);
        let mut forced_by: Vec<_> = self.setting.replace_paths.iter().filter_map(|path| path.get(..1)).collect();
        forced_by.sort_by_key(|path| paths::ListedStep::of(&path[0]));
        forced_by.dedup();
        ShownDiff {
            fields: Fields::Changed(self.fields(&diff.real, self.root)),
            context: if is_rule_edited { self.context(diff.root, self.root).into() } else { Box::default() },
            folds: diff.excused.iter().map(|excused| self.fold(excused)).collect(),
            forced_by: forced_by.into_iter().map(|path| self.replace_path(path)).collect(),
            unplaced: diff.unplaced.iter().map(|path| self.replace_path(path)).collect(),
            effects: diff.effects.as_slice().into(),
        }
    }

    fn fold(&self, excused: &Excused<'v>) -> Fold {
        let place = excused.place;
        let (path, notation) = self.locate(place);
        let detail = match excused.detail {
            Detail::Values | Detail::None => None,
            Detail::Reorder { lists, count, is_set, .. } => {
                Some(FoldDetail::Reorder(Reorder { count, is_set, ..self.reorder(place, lists, notation) }))
            }
            Detail::Causes(causes) => {
                Some(FoldDetail::Causes(causes.iter().map(|it| self.masker.mask_address(it)).collect()))
            }
            Detail::Field(name) => Some(FoldDetail::Field(self.masker.mask(name))),
        };
        // Strings stay as they are, since what was excused may be their layout.
        let show = |value, other_side| self.masker.show(value, other_side, notation.without_documents());
        let values = match excused.detail {
            Detail::Values | Detail::Causes(_) if place.parent.is_some() => {
                Some(Packed::new(&Sides::new(show(place.before, place.after), show(place.after, place.before))))
            }
            _ => None,
        };
        Fold { path, excuse: excused.excuse.clone(), detail: detail.map(Box::new), values }
    }

    fn reorder(&self, place: &Place<'v>, lists: &Lists<'v>, notation: Notation<'v>) -> Reorder {
        let list = self.list(place, lists, notation);
        let is_named = lists.before.len() <= MAX_STORED_ORDER
            && (lists.key.is_some() || !list.are_blocks || lists.before.len() <= MAX_DESCRIBED);
        let key_fields = lists.key.iter().flat_map(|key| &key.fields);
        Reorder {
            are_blocks: lists.before.iter().any(Value::is_object),
            key: key_fields.map(|field| self.masker.mask_name(field, list.notation.is_block())).collect(),
            stored_order: if is_named {
                (0..lists.before.len()).map(|from| list.label_before(from)).collect()
            } else {
                Vec::new()
            },
            new_order: lists.sequence.iter().map(|(from, _)| *from as u32).collect(),
            ..Reorder::default()
        }
    }

    pub fn path(&self, place: &Place<'v>) -> Path {
        self.locate(place).0
    }

    fn notation(&self, place: &Place<'v>) -> Notation<'v> {
        place.parent.map_or(self.root, |parent| notation_at(place, self.notation(parent)))
    }

    fn locate(&self, place: &Place<'v>) -> (Path, Notation<'v>) {
        let Some(parent) = place.parent else { return (Path::default(), self.root) };
        let address = std::ptr::from_ref(parent).addr();
        let known = self.paths.borrow().get(&address).cloned();
        let (start, outer) = known.unwrap_or_else(|| {
            let located = self.locate(parent);
            self.paths.borrow_mut().insert(address, located.clone());
            located
        });
        let notation = notation_at(place, outer);
        let path = match place.step {
            Step::Field(name) => start.field(self.masker.mask_name(name, outer.is_block())),
            Step::Element(pairing, lists) => {
                let key = lists.and_then(|lists| lists.key.as_ref());
                let sides =
                    if pairing.after().is_some() { (place.after, place.before) } else { (place.before, place.after) };
                start.element(label(&self.masker, &place.rules, sides, key, pairing.index(), notation))
            }
            Step::Root | Step::Document => start,
        };
        (path, notation)
    }

    /// A path of attributes and blocks alone.
    pub fn path_of_names(&self, names: &[impl AsRef<str>]) -> Path {
        names.iter().fold(Path::default(), |path, name| path.field(self.masker.mask_name(name.as_ref(), true)))
    }

    /// One of `replace_paths`, as far as it can be spelled.
    fn replace_path(&self, steps: &[Json]) -> Path {
        let mut path = Path::default();
        for step in steps.iter().take(value::MAX_DEPTH) {
            path = match paths::ListedStep::of(step) {
                paths::ListedStep::Name(name) => path.field(self.masker.mask_name(name, path.is_root())),
                paths::ListedStep::Index(index) => path.element(Label::Index(index as usize)),
                paths::ListedStep::Member => break,
            };
        }
        path
    }

    /// The unchanged fields that go with every change to their block, as a rule's `always_label` says.
    pub(super) fn context(&self, place: &Place, notation: Notation) -> Vec<(Masked, Shown)> {
        let wanted = place.rules.always_labels();
        self.unchanged(place, notation, |name| wanted.iter().any(|pattern| crate::rules::matches(pattern, name)))
    }

    pub(super) fn unchanged(
        &self,
        place: &Place,
        notation: Notation,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<(Masked, Shown)> {
        let mut found = Vec::new();
        for (name, old, field) in value::union(place.before, place.after) {
            if !field.is_empty() && field.is_identical(old) && is_wanted(name) {
                let shown = self.masker.show(field, &value::ABSENT, notation.field(name).beside(name, place.after));
                found.push((self.masker.mask_name(name, notation.is_block()), shown));
            }
        }
        found
    }
}

/// How the value at a place is written, given how that of its parent is.
pub(crate) fn notation_at<'n>(place: &Place, outer: Notation<'n>) -> Notation<'n> {
    match (place.step, place.parent) {
        (Step::Field(name), Some(object)) => outer.field(name).beside(name, object.before).beside(name, object.after),
        (Step::Element(_, None), _) => outer.element(outer.lists_blocks(true)),
        (Step::Element(pairing, Some(lists)), _) => {
            let element = outer.element(outer.lists_blocks(lists.holds_only_objects));
            element.at(lists.before, pairing.before()).at(lists.after, pairing.after())
        }
        (Step::Document, _) => outer.document(),
        (Step::Root | Step::Field(_), _) => outer,
    }
}
