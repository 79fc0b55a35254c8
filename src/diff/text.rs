//! The diff of two strings: as documents where both hold one, else by lines, else whole.

use super::lines::diff_lines;
use super::place::{Folding, Place};
use super::tree::{Edit, Incidental};
use super::walk::Walk;
use crate::hcl::is_multiline;
use crate::policy;
use crate::rules::Document;
use crate::value::document::{self, Syntax};

impl Walk<'_> {
    pub(super) fn text(&mut self, place: &Place, before: &str, after: &str) -> Option<Edit> {
        let secrets = self.setting.secrets;
        let may_fold = place.folding == Folding::On;
        let may_parse =
            place.notation.may_be_document() && !matches!(place.rules.treatment(), Some((Document::Text, _)));
        let documents = may_parse.then(|| document::pair(before, after)).flatten();
        let documents = documents
            .filter(|(_, old, new)| secrets.survive_splitting(before, old) && secrets.survive_splitting(after, new));
        if let Some((syntax, old, new)) = &documents {
            let mut inner = place.document(old, new);
            inner.is_verbatim |= matches!(inner.rules.treatment(), Some((Document::Verbatim, _)));
            let is_same = old.is_identical(new);
            let change = if is_same { None } else { self.compare(&inner) };
            let comments_differ = *syntax == Syntax::Yaml && !document::comments(before).eq(document::comments(after));
            if (is_same || comments_differ) && may_fold {
                self.fold(&inner, policy::layout(&self.difference(&inner)), None);
            }
            if change.is_some() || may_fold {
                return change.map(|change| Edit::Document { syntax: *syntax, change: Box::new(change) });
            }
        }
        if is_multiline(before) || is_multiline(after) {
            let whole = Incidental([secrets.mask(before), secrets.mask(after)]);
            return Some(Edit::Lines { whole, lines: diff_lines(before, after, secrets) });
        }
        // As plain text, since two documents that are compared as text may print alike as data.
        let notation = place.notation.without_documents();
        Some(Edit::Update {
            before: secrets.show(place.before, place.after, notation),
            after: secrets.show(place.after, place.before, notation),
        })
    }
}
