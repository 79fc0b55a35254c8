//! A real difference, as the change that is printed for it.

use super::lines::Texts;
use super::mask::{Masked, Notation, Shown};
use super::presenter::{Presenter, notation_at};
use super::report::{Change, Edit, Incidental, Lines};
use super::whole::set_aside;
use crate::diff::{Difference, Folding, Nature, Place};
use crate::hcl::is_multiline;
use crate::rules::Document;
use crate::value::{Value, encoded};

/// Unchanged lines on each side of a change.
const CONTEXT_LINES: usize = 2;

impl<'v> Presenter<'v> {
    /// The differing fields of an object that is written in this way.
    pub(super) fn fields(&self, differences: &[Difference<'v>], object: Notation<'v>) -> Vec<(Masked, Change)> {
        let field = |difference: &Difference<'v>| {
            let name = self.masker.mask_name(difference.place.name().unwrap_or_default(), object.is_block());
            (name, self.change(difference, notation_at(difference.place, object)))
        };
        differences.iter().map(field).collect()
    }

    fn change(&self, difference: &Difference<'v>, notation: Notation<'v>) -> Change {
        let other_side =
            if matches!(difference.nature, Nature::Removed) { difference.place.after } else { difference.place.before };
        self.change_beside(difference, other_side, notation)
    }

    /// The marks of `other_side` count for a value that is added or removed.
    pub(super) fn change_beside(
        &self,
        difference: &Difference<'v>,
        other_side: &Value,
        notation: Notation<'v>,
    ) -> Change {
        let place = difference.place;
        let edit = match &difference.nature {
            Nature::Added => Edit::Add(self.added(place, other_side, notation)),
            Nature::Removed => Edit::Remove(self.masker.show(place.before, other_side, notation)),
            Nature::Replaced => self.replaced(place, notation),
            Nature::Mark => {
                let value = self.masker.show(place.after, place.before, notation);
                Edit::Mark { value, is_now_sensitive: place.after.sensitive }
            }
            Nature::Fields(fields) => {
                let is_member = place.parent.is_some_and(|list| list.after.is_list() && list.rules.is_set());
                Edit::Fields {
                    fields: self.fields(fields, notation),
                    is_block: notation.is_block(),
                    context: if difference.opens_secret { Vec::new() } else { self.context(place, notation) },
                    rest: Incidental(if is_member && !difference.opens_secret {
                        self.unchanged(place, notation, |_| true)
                    } else {
                        Vec::new()
                    }),
                }
            }
            Nature::Elements(list) => Edit::Elements(self.list(place, list.lists, notation).lay_out(list)),
            Nature::Document(syntax, inner) => {
                Edit::Document { syntax: *syntax, change: Box::new(self.change(inner, notation.document())) }
            }
        };
        Change {
            edit,
            forces_replacement: difference.forces_replacement,
            warning: difference.warning.clone().map(|warning| warning.map_paths(|names| self.path_of_names(&names))),
            hint: difference.hint,
            only_turns_unknown: difference.only_turns_unknown(),
            restores_drift: self.restores.is_at(place),
            opens_secret: difference.opens_secret,
        }
    }

    /// A value that is new here, with what its original shows set aside.
    fn added(&self, place: &Place, other_side: &Value, notation: Notation) -> Shown {
        let mut shown = self.show_after(place, other_side, notation);
        if let Some(original) = place.original
            && original.sides.before.is_missing()
            && !original.sides.after.is_missing()
            && place.folding == Folding::On
        {
            set_aside(&mut shown, place.after, original.sides.after, place.rules.key());
        }
        shown.into_plain()
    }

    /// The new value at a place, in which each unknown value says what it waits on.
    fn show_after(&self, place: &Place, other_side: &Value, notation: Notation) -> Shown {
        let mut shown = self.masker.show(place.after, other_side, notation);
        if place.after.holds_unknown
            && let Some(body) = self.setting.body
        {
            self.describe_unknowns(&mut shown, &place.origins(body), None);
        }
        shown
    }

    fn replaced(&self, place: &Place, mut notation: Notation) -> Edit {
        let Place { before, after, .. } = *place;
        if let (Some(old), Some(new), false) = (before.as_str(), after.as_str(), before.sensitive || after.sensitive) {
            if let Some(lines) = self.by_lines(place, old, new, notation) {
                return Edit::Lines(Box::new(lines));
            }
            // As plain text, since two documents that were compared as text may print alike as data.
            notation = notation.without_documents();
        }
        Edit::Update {
            before: self.masker.show(before, after, notation),
            after: self.show_after(place, before, notation),
        }
    }

    /// `None` unless the strings have several lines, as they are or once they are decoded.
    fn by_lines(&self, place: &Place, before: &str, after: &str, notation: Notation) -> Option<Lines> {
        let masker = &self.masker;
        if masker.is_credential(before, notation.suspicion) || masker.is_credential(after, notation.suspicion) {
            return None;
        }
        let lines = |texts: Texts, encoding| {
            let whole = Incidental([masker.mask(before), masker.mask(after)]);
            Lines { whole, encoding, exact: texts.exact(), respaced: texts.respaced() }
        };
        if is_multiline(before) || is_multiline(after) {
            return Some(lines(Texts::new(before, after, masker, CONTEXT_LINES), None));
        }
        if matches!(place.rules.treatment(), Some((Document::Text, rule)) if rule.is_own()) {
            return None;
        }
        // Only what changes is decoded for all to read, and nothing of a text that is itself a secret.
        let ((encoding, old), (new_encoding, new)) = (encoded::decode(before)?, encoded::decode(after)?);
        let is_safe = || {
            self.setting.secrets.survive_decoding(before, &old) && self.setting.secrets.survive_decoding(after, &new)
        };
        if encoding == new_encoding && (is_multiline(&old) || is_multiline(&new)) && old != new && is_safe() {
            Some(lines(Texts::new(&old, &new, masker, 0), Some(encoding)))
        } else {
            None
        }
    }
}
