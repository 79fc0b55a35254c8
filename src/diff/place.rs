//! Where the diff stands: the path so far, and all that is known there.

use std::cell::OnceCell;

use serde_json::Value as Json;

use super::label::label;
use super::repeat::counterpart;
use super::tree::Pairing;
use crate::align::Key;
use crate::path::Path;
use crate::plan::paths::{self, Paths};
use crate::policy::{Original, Placement};
use crate::rules::{Cursor, Document};
use crate::secrets::{Notation, Secrets};
use crate::value::{ABSENT, Value};

#[derive(Clone, Copy)]
pub(super) enum Step<'p> {
    Root,
    Field(&'p str),
    Element(Pairing, Option<&'p Key>),
    Document,
}

/// Whether differences may be excused.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Folding {
    On,
    Off,
}

#[derive(Clone)]
pub(super) struct Place<'p> {
    pub parent: Option<&'p Place<'p>>,
    pub step: Step<'p>,
    pub before: &'p Value<'p>,
    pub after: &'p Value<'p>,
    /// What stood at `after`'s position before, which is what Terraform compares it with.
    pub same_index: &'p Value<'p>,
    pub original: Option<Original<'p>>,
    pub rules: Cursor<'p>,
    pub notation: Notation<'p>,
    pub placement: Placement,
    /// The replace paths that pass through here.
    pub forcing: Paths<'p>,
    pub folding: Folding,
    /// Inside a string that a program receives as it is.
    pub is_verbatim: bool,
    /// Worked out when first needed, which for most places is never.
    pub path: OnceCell<Path>,
}

impl<'p> Place<'p> {
    pub fn field(&'p self, name: &'p str, before: &'p Value<'p>, after: &'p Value<'p>) -> Self {
        let rules = self.rules.field(name);
        Self {
            parent: Some(self),
            step: Step::Field(name),
            folding: if rules.is_always_shown() { Folding::Off } else { self.folding },
            before,
            after,
            same_index: self.same_index.field(name),
            original: self.original.map(|original| {
                let side = |at: usize, field| counterpart(original.sides[at], name, field, self.rules.key());
                Original { sides: [side(0, before), side(1, after)], ..original }
            }),
            rules,
            notation: self.notation.field(name).beside(name, self.before).beside(name, self.after),
            forcing: self.forcing.through(paths::Step::Name(name)),
            path: OnceCell::new(),
            ..*self
        }
    }

    pub fn element(
        &'p self,
        pairing: Pairing,
        [before, after]: [&'p Value<'p>; 2],
        key: Option<&'p Key>,
        is_block: bool,
    ) -> Self {
        let has_stayed = pairing.before() == pairing.after() || self.notation.is_in_document();
        Self {
            parent: Some(self),
            step: Step::Element(pairing, key),
            before,
            after,
            same_index: self.same_index.element(pairing.index()),
            original: self.original.map(|original| {
                // Only lists of one length can be taken to hold the same elements.
                let side = |at: usize, list: &Value, index: Option<usize>| {
                    let index = index.filter(|_| original.sides[at].elements().len() == list.elements().len());
                    index.map_or(&ABSENT, |index| original.sides[at].element(index))
                };
                Original {
                    sides: [side(0, self.before, pairing.before()), side(1, self.after, pairing.after())],
                    ..original
                }
            }),
            rules: self.rules.element(),
            notation: self.notation.element(is_block),
            placement: if has_stayed { self.placement } else { Placement::Displaced },
            forcing: self.forcing.through(paths::Step::Index(pairing.index() as u64)),
            path: OnceCell::new(),
            ..*self
        }
    }

    /// Providers move blocks, not the parts of a document, so nothing in one is displaced.
    pub fn document(&'p self, before: &'p Value<'p>, after: &'p Value<'p>) -> Self {
        let rules = self.rules.document(before, after);
        Self {
            parent: Some(self),
            step: Step::Document,
            folding: if rules.is_always_shown() { Folding::Off } else { self.folding },
            is_verbatim: self.is_verbatim || matches!(rules.treatment(), Some((Document::Verbatim, _))),
            before,
            after,
            same_index: &ABSENT,
            rules,
            notation: self.notation.document(),
            placement: Placement::InPlace,
            forcing: Paths::default(),
            path: OnceCell::new(),
            ..*self
        }
    }

    /// The replace paths that end here. One that goes on by a set's member, which has no index, does too.
    pub fn forcing_here(&self) -> impl Iterator<Item = usize> {
        self.forcing
            .positions(|step| step.is_none_or(|step| self.after.is_list() && !matches!(step, paths::Step::Index(_))))
    }

    /// From the root to here.
    pub fn lineage(&self) -> Vec<&Place<'p>> {
        let mut places: Vec<_> = std::iter::successors(Some(self), |place| place.parent).collect();
        places.reverse();
        places
    }

    pub fn path(&self, secrets: &Secrets) -> &Path {
        self.path.get_or_init(|| match (self.parent, self.step) {
            (None, _) => Path::default(),
            (Some(parent), Step::Field(name)) => {
                parent.path(secrets).field(secrets.mask_name(name, parent.notation.is_block()))
            }
            (Some(parent), Step::Element(pairing, key)) => parent.path(secrets).element(label(
                secrets,
                &self.rules,
                [self.after, self.before],
                key,
                pairing.index(),
                self.notation,
            )),
            (Some(parent), Step::Root | Step::Document) => parent.path(secrets).clone(),
        })
    }

    /// The positional paths before and after.
    pub fn positions(&self) -> (Vec<Json>, Vec<Json>) {
        let steps = self.lineage().into_iter().filter_map(|place| match place.step {
            Step::Field(name) => Some((Json::from(name), Json::from(name))),
            Step::Element(pairing, _) => Some((pairing.before().into(), pairing.after().into())),
            Step::Root | Step::Document => None,
        });
        steps.unzip()
    }
}
