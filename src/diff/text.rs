//! The diff of two strings: as documents where both hold one, else by lines, else whole.

use super::lines::Texts;
use super::place::{Folding, Place};
use super::tree::{Edit, Incidental, Lines};
use super::walk::Walk;
use crate::hcl::is_multiline;
use crate::policy::{self, TextRuling};
use crate::rules::Document;
use crate::value::{Layout, document, encoded};

/// Unchanged lines on each side of a change.
const CONTEXT_LINES: usize = 2;

impl Walk<'_> {
    pub(super) fn text(&mut self, place: &Place, before: &str, after: &str) -> Option<Edit> {
        if let Some(edit) = self.documents(place, before, after) {
            return edit;
        }
        let secrets = self.setting.secrets;
        let by_lines = |texts: Texts, encoding| {
            let whole = Incidental([secrets.mask(before), secrets.mask(after)]);
            Some(Edit::Lines(Box::new(Lines { whole, encoding, exact: texts.exact(), respaced: texts.respaced() })))
        };
        let may_split = ![before, after].iter().any(|text| secrets.is_credential(text, place.notation.suspicion));
        if may_split && (is_multiline(before) || is_multiline(after)) {
            return by_lines(Texts::new([before, after], secrets, CONTEXT_LINES), None);
        }
        // Only what changes is decoded for all to read, and nothing of a text that is itself a secret.
        if may_split
            && !matches!(place.rules.treatment(), Some((Document::Text, rule)) if rule.is_own())
            && let Some((encoding, [old, new])) = encoded::pair(before, after)
            && (is_multiline(&old) || is_multiline(&new))
            && old != new
            && [(before, &old), (after, &new)].iter().all(|(raw, text)| secrets.survive_decoding(raw, text))
        {
            return by_lines(Texts::new([&old, &new], secrets, 0), Some(encoding));
        }
        // As plain text, since two documents that are compared as text may print alike as data.
        let notation = place.notation.without_documents();
        Some(Edit::Update {
            before: secrets.show(place.before, place.after, notation),
            after: secrets.show(place.after, place.before, notation),
        })
    }

    /// A sensitive document is compared as data for its verdict alone. `Some` if it is the same, and is folded.
    pub(super) fn fold_secret_layout(&mut self, place: &Place) -> Option<()> {
        let may_parse = place.folding == Folding::On
            && place.before.sensitive == place.after.sensitive
            && !matches!(place.rules.treatment(), Some((Document::Text, _)));
        let (before, after) = place.before.as_str().zip(place.after.as_str()).filter(|_| may_parse)?;
        let (syntax, old, new) = document::pair(before, after).filter(|(_, old, new)| old.is_identical(new))?;
        let layout = Layout::compare(syntax, [before, after], true);
        let inner = place.document(&old, &new);
        let TextRuling::AsData(excuse) = policy::layout(&self.difference(&inner), syntax, layout) else { return None };
        excuse.filter(|_| inner.folding == Folding::On).map(|excuse| self.fold(place, excuse))
    }

    /// `None` if the strings must be compared as text, and `Some(None)` if all that differs is folded.
    fn documents(&mut self, place: &Place, before: &str, after: &str) -> Option<Option<Edit>> {
        let secrets = self.setting.secrets;
        let may_parse =
            place.notation.may_be_document() && !matches!(place.rules.treatment(), Some((Document::Text, _)));
        let (syntax, mut old, mut new) = may_parse.then(|| document::pair(before, after))??;
        if !secrets.survive_splitting(before, &old) || !secrets.survive_splitting(after, &new) {
            return None;
        }
        let is_parsed =
            |inner: &Place| policy::is_known_parsed(&self.difference(inner)) && inner.folding == Folding::On;
        if is_parsed(&place.document(&old, &new)) {
            [&mut old, &mut new].into_iter().for_each(document::forget_spellings);
        }
        let inner = place.document(&old, &new);
        let is_same_data = old.is_identical(&new);
        let layout = Layout::compare(syntax, [before, after], is_same_data);
        let TextRuling::AsData(excuse) = policy::layout(&self.difference(&inner), syntax, layout) else { return None };
        if excuse.is_some() && inner.folding == Folding::Off {
            return None;
        }
        let change = if is_same_data { None } else { self.compare(&inner) };
        excuse.into_iter().for_each(|excuse| self.fold(place, excuse));
        Some(change.map(|change| Edit::Document { syntax, change: Box::new(change) }))
    }
}
