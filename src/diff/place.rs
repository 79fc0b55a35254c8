//! Where the diff stands: the true path so far, the two values, and all that is known there.

use super::repeat::counterpart;
use crate::align::{Key, Pairs};
use crate::config::{Body, Origins};
use crate::plan::paths::{ListedStep, Paths, SortedPaths};
use crate::policy::{Original, Placement};
use crate::rules::{Cursor, Document};
use crate::value::{ABSENT, Sides, Value};

/// Holds all that the facts of one resource borrow. It is dropped once they are presented, so a large plan's values are
/// never all in memory.
#[derive(Default)]
pub(crate) struct Arena<'v> {
    pub values: typed_arena::Arena<Value<'v>>,
    pub(super) places: typed_arena::Arena<Place<'v>>,
    pub(super) lists: typed_arena::Arena<Lists<'v>>,
    pub(super) bodies: typed_arena::Arena<Body<'v>>,
    pub(super) paths: typed_arena::Arena<SortedPaths<'v>>,
}

#[derive(Clone)]
pub(crate) struct Place<'v> {
    pub parent: Option<&'v Place<'v>>,
    pub step: Step<'v>,
    pub before: &'v Value<'v>,
    pub after: &'v Value<'v>,
    /// What stood at `after`'s position before, which is what Terraform compares it with.
    pub same_index: &'v Value<'v>,
    /// Inside an attribute that repeats another, what stands in the same place there.
    pub original: Option<Original<'v>>,
    pub rules: Cursor<'v>,
    pub placement: Placement,
    /// The replace paths that pass through here.
    pub(super) forcing: Paths<'v>,
    pub folding: Folding,
    /// Inside a string that a program receives as it is.
    pub(super) is_verbatim: bool,
    /// Documents around it.
    pub(super) nesting: usize,
    /// Lists and objects around it.
    pub(super) depth: usize,
}

/// The way from a place's parent to it.
#[derive(Clone, Copy)]
pub(crate) enum Step<'v> {
    Root,
    Field(&'v str),
    /// With the lists that it is an element of, if those were paired.
    Element(Pairing, Option<&'v Lists<'v>>),
    Document,
}

/// An element's indexes before and after.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pairing {
    Added { to: usize },
    Removed { from: usize },
    Paired { from: usize, to: usize },
}

/// Two lists whose elements are paired.
pub(crate) struct Lists<'v> {
    pub before: &'v [Value<'v>],
    pub after: &'v [Value<'v>],
    pub key: Option<Key>,
    pub pairs: Pairs,
    /// The pairs as (before, after), in the order of after.
    pub sequence: Vec<(usize, usize)>,
    pub holds_only_objects: bool,
    /// It repeats another list, whose removals and moves stand for its own.
    pub is_mirrored: bool,
}

/// Whether differences may be excused.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Folding {
    On,
    Off,
}

impl<'v> Place<'v> {
    pub(super) fn field(&'v self, name: &'v str, before: &'v Value<'v>, after: &'v Value<'v>) -> Self {
        let rules = self.rules.field(name);
        let original = self.original.map(|original| {
            let (Sides { before: old, after: new }, key) = (original.sides, self.rules.key());
            let sides = Sides::new(counterpart(old, name, before, key), counterpart(new, name, after, key));
            Original { sides, ..original }
        });
        Self {
            parent: Some(self),
            step: Step::Field(name),
            before,
            after,
            same_index: self.same_index.field(name),
            original,
            folding: if rules.is_always_shown() { Folding::Off } else { self.folding },
            rules,
            forcing: self.forcing.through(ListedStep::Name(name)),
            depth: self.depth + 1,
            ..*self
        }
    }

    pub(super) fn element(&'v self, pairing: Pairing, lists: Option<&'v Lists<'v>>) -> Self {
        let (old, new) = lists.map_or((self.before.elements(), self.after.elements()), |it| (it.before, it.after));
        let original = self.original.map(|original| {
            // Only lists of one length can be taken to hold the same elements.
            let side = |original: &'v Value<'v>, list: &Value, index: Option<usize>| match index {
                Some(index) if original.elements().len() == list.elements().len() => original.element(index),
                _ => &ABSENT,
            };
            let before = side(original.sides.before, self.before, pairing.before());
            let after = side(original.sides.after, self.after, pairing.after());
            Original { sides: Sides { before, after }, ..original }
        });
        let has_stayed = pairing.before() == pairing.after() || self.is_in_document();
        Self {
            parent: Some(self),
            step: Step::Element(pairing, lists),
            before: pairing.before().map_or(&ABSENT, |index| &old[index]),
            after: pairing.after().map_or(&ABSENT, |index| &new[index]),
            same_index: self.same_index.element(pairing.index()),
            original,
            rules: self.rules.element(),
            placement: if has_stayed { self.placement } else { Placement::Displaced },
            forcing: self.forcing.through(ListedStep::Index(pairing.index() as u64)),
            depth: self.depth + 1,
            ..*self
        }
    }

    /// Providers move blocks, not the parts of a document, so nothing in one is displaced.
    pub(super) fn document(&'v self, before: &'v Value<'v>, after: &'v Value<'v>) -> Self {
        let rules = self.rules.document(before, after);
        Self {
            parent: Some(self),
            step: Step::Document,
            before,
            after,
            same_index: &ABSENT,
            folding: if rules.is_always_shown() { Folding::Off } else { self.folding },
            is_verbatim: self.is_verbatim || matches!(rules.treatment(), Some((Document::Verbatim, _))),
            rules,
            placement: Placement::InPlace,
            forcing: Paths::default(),
            nesting: self.nesting + 1,
            ..*self
        }
    }

    /// The replace paths that end here. One that goes on by a set's member, which has no index, does too.
    pub(super) fn forcing_here(&self) -> impl Iterator<Item = usize> {
        self.forcing.positions(|step| match step {
            None => true,
            Some(step) => self.after.is_list() && !matches!(step, ListedStep::Index(_)),
        })
    }

    pub fn is_in_document(&self) -> bool {
        self.nesting > 0
    }

    pub fn is_new_element(&self) -> bool {
        matches!(self.step, Step::Element(Pairing::Added { .. }, _))
    }

    /// The name of the field that this is, if it is one.
    pub fn name(&self) -> Option<&'v str> {
        if let Step::Field(name) = self.step { Some(name) } else { None }
    }

    /// The object that has this field, or the list of this element.
    pub(super) fn beside(&self) -> Sides<&'v Value<'v>> {
        match (self.step, self.parent) {
            (Step::Field(_), Some(object)) => Sides::new(object.before, object.after),
            (Step::Element(..), Some(list)) => list.beside(),
            _ => Sides::new(&ABSENT, &ABSENT),
        }
    }

    /// From the root to here.
    pub fn lineage(&self) -> Vec<&Self> {
        let mut places: Vec<_> = std::iter::successors(Some(self), |place| place.parent).collect();
        places.reverse();
        places
    }

    /// The path without its elements, as a rule has it.
    pub fn names(&self) -> Vec<&'v str> {
        self.lineage().into_iter().filter_map(Self::name).collect()
    }

    /// Everything in `body` that the new value could have come from.
    pub fn origins<'b>(&self, body: &'b Body) -> Origins<'b> {
        let Some(parent) = self.parent else { return body.root() };
        match self.step {
            Step::Field(name) => parent.origins(body).field(name),
            Step::Element(pairing, _) => body.element(parent.origins(body), parent.after, pairing.index()),
            Step::Root | Step::Document => parent.origins(body),
        }
    }
}

impl Pairing {
    pub fn before(self) -> Option<usize> {
        if let Self::Removed { from } | Self::Paired { from, .. } = self { Some(from) } else { None }
    }

    pub fn after(self) -> Option<usize> {
        if let Self::Added { to } | Self::Paired { to, .. } = self { Some(to) } else { None }
    }

    /// Its index after, or before if it is removed.
    pub fn index(self) -> usize {
        self.after().or(self.before()).unwrap_or_default()
    }
}
