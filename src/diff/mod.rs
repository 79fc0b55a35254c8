//! Compares two values by meaning. Real differences become a tree of changes; the rest become folds with reasons.

mod equivalence;
pub(crate) mod fold;
mod list;
mod order;
mod paired;
mod provider;
mod show;
mod site;
mod text;
pub(crate) mod tree;
mod written;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use serde_json::Value as Json;

pub(crate) use written::references_in;

use crate::plan::Raw;
use crate::rules::TypeRules;
use crate::secrets::Secrets;
use crate::value::{self, ABSENT, Value};
use fold::{Alignment, Fold, Reason, Verdict};
use show::Form;
use site::{Authority, Placement, Site, Step};
use tree::{Change, Edit, Shown, Warning};

/// Gives the noise resources that an expression's references lead to, if they lead to nothing else.
pub(crate) type Causes<'c> = &'c dyn Fn(&[String]) -> Option<Vec<String>>;

/// What a diff needs to know besides the two values.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'c> {
    pub secrets: &'c Secrets<'c>,
    pub rules: &'c TypeRules,
    /// The resource's expressions; `None` if the plan's configuration does not have the resource.
    pub expressions: Option<Raw<'c>>,
    pub causes: Causes<'c>,
    /// Whether anything in the plan is unknown that an unseen expression could refer to.
    pub has_unknown_inputs: bool,
    pub is_replacement: bool,
    pub replace_paths: &'c [Vec<Json>],
    /// Fold nothing.
    pub is_strict: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Diff {
    pub fields: Vec<(String, Change)>,
    pub folds: Vec<Fold>,
    pub alignments: Vec<Alignment>,
    /// The attributes and blocks that force a replacement.
    pub forced_by: Vec<String>,
    /// Replace paths that no change carries.
    pub unplaced: Vec<String>,
    /// The references of each unknown that is shown, which may yet prove to follow from noise.
    pub open_references: Vec<Vec<String>>,
}

struct Differ<'c> {
    setting: Setting<'c>,
    root: [&'c Value<'c>; 2],
    expressions: OnceCell<Option<written::Expressions<'c>>>,
    /// Whether the resource has as many sensitive marks as it had.
    keeps_marks: bool,
    is_placed: Vec<bool>,
    diff: Diff,
}

impl<'c> Setting<'c> {
    /// For values that no configuration and no other resource explains.
    pub fn plain(secrets: &'c Secrets<'c>, rules: &'c TypeRules) -> Self {
        Self {
            secrets,
            rules,
            expressions: None,
            causes: &|_| None,
            has_unknown_inputs: true,
            is_replacement: false,
            replace_paths: &[],
            is_strict: false,
        }
    }

    /// Compares two states of a resource.
    pub fn diff(self, before: &'c Value<'c>, after: &'c Value<'c>) -> Diff {
        self.diff_as(before, after, Form::body(self.rules.schema.as_ref()))
    }

    /// Compares two objects of plain values, which hold no blocks.
    pub fn diff_values(self, before: &'c Value<'c>, after: &'c Value<'c>) -> Diff {
        self.diff_as(before, after, Form::VALUE)
    }

    pub fn show(self, value: &Value) -> Shown {
        self.secrets.show(value, &ABSENT, Form::VALUE)
    }

    fn diff_as(self, before: &'c Value<'c>, after: &'c Value<'c>, form: Form<'c>) -> Diff {
        let root = Site {
            parent: None,
            step: Step::Root,
            before,
            after,
            occupant: before,
            form,
            rules: self.rules.root(),
            placement: if self.is_replacement { Placement::Reemitted } else { Placement::InPlace },
            forcing: self.replace_paths.iter().map(Vec::as_slice).enumerate().collect(),
            is_strict: self.is_strict,
            is_verbatim: false,
        };
        let mut differ = Differ {
            setting: self,
            root: [before, after],
            expressions: OnceCell::new(),
            keeps_marks: after.count_marks() >= before.count_marks(),
            is_placed: vec![false; self.replace_paths.len()],
            diff: Diff::default(),
        };
        let fields = differ.fields(&root);
        let unplaced = self.replace_paths.iter().zip(differ.is_placed).filter(|(_, is_placed)| !is_placed);
        let forced_by: BTreeSet<_> =
            self.replace_paths.iter().filter_map(|path| Some(self.spell(path.get(..1)?))).collect();
        Diff {
            fields,
            forced_by: forced_by.into_iter().collect(),
            unplaced: unplaced.map(|(path, _)| self.spell(path)).collect(),
            ..differ.diff
        }
    }

    /// Every field of an object that is created or destroyed.
    pub fn whole(self, object: &Value, edit: fn(Shown) -> Edit) -> Diff {
        let form = Form::body(self.rules.schema.as_ref());
        let kept =
            object.fields().iter().filter(|(_, field)| !field.is_missing() && (!field.is_list() || !field.is_empty()));
        let show = |(name, field): &value::Field| {
            (self.secrets.show_name(name, form), edit(self.secrets.show(field, &ABSENT, form.field(name))).into())
        };
        Diff { fields: kept.map(show).collect(), ..Diff::default() }
    }

    fn spell(self, path: &[Json]) -> String {
        let mut spelled = String::new();
        for step in path {
            match (step.as_str(), step.as_u64()) {
                (Some(name), _) if spelled.is_empty() => tree::push_name(&mut spelled, name),
                (Some(name), _) => tree::push_name(&mut spelled, &self.secrets.mask(name)),
                (_, Some(index)) => spelled += &format!("[{index}]"),
                _ => break,
            }
        }
        spelled
    }
}

impl Differ<'_> {
    fn fields(&mut self, site: &Site) -> Vec<(String, Change)> {
        let differing = value::union(site.before, site.after).filter(|(_, before, after)| !before.is_identical(after));
        let changes = differing.filter_map(|(name, before, after)| {
            let change = self.compare(&site.field(name, before, after))?;
            Some((self.setting.secrets.show_name(name, site.form), change))
        });
        changes.collect()
    }

    /// The real change between two values that are not identical, if there is one.
    fn compare(&mut self, site: &Site) -> Option<Change> {
        let first_fold = self.diff.folds.len();
        let mut change = self.change(site);
        if site.forcing_here().next().is_none() {
            return change;
        }
        if change.is_none() {
            // What forces a replacement is never folded away.
            let folds = self.diff.folds.split_off(first_fold);
            let is_reorder = folds.iter().any(|fold| matches!(fold.reason, Reason::Reordered(_)));
            let warning = (!site.after.holds_unknown).then_some(Warning::NoiseForcesReplacement { is_reorder });
            change = self.change(&Site { is_strict: true, ..site.clone() }).map(|change| Change { warning, ..change });
        }
        site.forcing_here().for_each(|at| self.is_placed[at] |= change.is_some());
        change.map(|change| Change { forces_replacement: true, ..change })
    }

    fn change(&mut self, site: &Site) -> Option<Change> {
        let Site { before, after, .. } = site;
        if !site.is_strict && self.folds_away(site) {
            return None;
        }
        let is_secret = before.sensitive || after.sensitive;
        if is_secret && before.equals(after) {
            return Some(Edit::Mark { is_now_sensitive: after.sensitive }.into());
        }
        let mut change: Change = if is_secret {
            self.replacement(site).into()
        } else if before.is_object() && after.is_object() {
            let fields = Some(self.fields(site)).filter(|fields| !fields.is_empty())?;
            return Some(Edit::Fields { fields, is_block: site.form.is_block() }.into());
        } else if before.is_list() && after.is_list() {
            self.list(site, before.elements(), after.elements())?
        } else if let Some((before, after)) = before.as_str().zip(after.as_str()) {
            self.text(site, before, after)?.into()
        } else if let Some(rule) = self.single_for_list(site) {
            self.single(site, rule)?
        } else {
            self.replacement(site).into()
        };
        change.warning = change.warning.or_else(|| self.left_at_index(site));
        Some(change)
    }

    /// The whole of one value in place of the other.
    fn replacement(&self, site: &Site) -> Edit {
        let show = |value, twin| self.setting.secrets.show(value, twin, site.form);
        let Site { before, after, .. } = site;
        let is_element = matches!(site.step, Step::Element { .. });
        // In a document null is a value like any other.
        let is_gone = |value: &Value| value.is_missing() && !is_element && !(site.is_in_document() && value.is_null());
        match (is_gone(before), is_gone(after)) {
            (true, true) if after.is_null() => Edit::Add(Shown::Null),
            (true, false) => Edit::Add(show(after, before)),
            (_, true) => Edit::Remove(show(before, after)),
            (false, false) => Edit::Update { before: show(before, after), after: show(after, before) },
        }
    }

    /// Records a folded difference, and returns its verdict.
    fn fold(&mut self, site: &Site, reason: Reason, verdict: Verdict, rule: Authority) -> Verdict {
        let is_verbatim = site.is_verbatim && !rule.is_some_and(|rule| rule.is_own());
        let verdict = if is_verbatim { Verdict::Likely } else { verdict };
        let (path, names) = site.path(self.setting.secrets);
        self.diff.folds.push(Fold { path, names, reason, verdict, rule: rule.cloned(), is_verbatim });
        verdict
    }
}
