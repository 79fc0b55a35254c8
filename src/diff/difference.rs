//! What a diff finds. Every difference is either real or excused.

use std::sync::Arc;

use serde_json::Value as Json;

use super::place::{Lists, Place};
use crate::plan::Address;
use crate::policy::{Excuse, Verdict};
use crate::rules::Equivalence;
use crate::value::document::Syntax;

pub(crate) struct Diff<'v> {
    pub root: &'v Place<'v>,
    /// One for each attribute that really changes.
    pub real: Vec<Difference<'v>>,
    pub excused: Vec<Excused<'v>>,
    /// The references of each real difference that is an expression turning unknown, in the order of the walk.
    pub waiting: Vec<Vec<String>>,
    /// The plan's `replace_paths` that lead to no real difference.
    pub unplaced: Vec<&'v [Json]>,
    /// What applying the update does besides, in a rule's words.
    pub effects: Vec<Arc<str>>,
}

/// A place where the two sides really differ.
pub(crate) struct Difference<'v> {
    pub place: &'v Place<'v>,
    pub nature: Nature<'v>,
    pub forces_replacement: bool,
    pub warning: Option<Warning<Vec<&'v str>>>,
    /// The way in which the two sides are the same, though no rule says that this counts.
    pub hint: Option<Equivalence>,
    /// The value is a secret, and the differences in it name its keys.
    pub opens_secret: bool,
}

pub(crate) enum Nature<'v> {
    Added,
    Removed,
    /// The whole of one value takes the place of another.
    Replaced,
    /// The value is the same, but gains or loses its sensitive mark.
    Mark,
    Fields(Vec<Difference<'v>>),
    Elements(Box<ListDiff<'v>>),
    /// Both sides are strings that hold a document, and these differ.
    Document(Syntax, Box<Difference<'v>>),
}

/// `P` is the path of an attribute within a block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Warning<P> {
    /// The value was left at this index by another block. `is_certain` unless a dynamic block may set it.
    LeftAtIndex { is_certain: bool },
    /// The same, for these attributes of a block that is new.
    Inherited { paths: Vec<P>, is_certain: bool },
    /// The value changes, and gains or loses its sensitive mark.
    MarkChanged { is_now_sensitive: bool },
    /// The difference means nothing, but the provider replaces the resource for it.
    NoiseForcesReplacement { is_reorder: bool },
    /// Why a reorder is real though a rule says that order is usually free, in the rule's terms.
    OrderMatters(String),
    /// The apply of this day had the same difference.
    DidNotStick(Option<Arc<str>>),
}

pub(crate) struct ListDiff<'v> {
    pub lists: &'v Lists<'v>,
    /// One for each element of the new list.
    pub fates: Vec<Fate<'v>>,
    /// In the order of the old list.
    pub removed: Vec<Difference<'v>>,
    /// A rule or the schema says that the order means nothing.
    pub is_order_free: bool,
    /// The order means nothing even among elements that share a key.
    pub is_set: bool,
}

/// What happened to one element of the new list.
#[derive(Default)]
pub(crate) struct Fate<'v> {
    pub difference: Option<Difference<'v>>,
    /// It is one of the fewest moves that turn the old order into the new.
    pub has_moved: bool,
    pub is_move_real: bool,
    /// It is not where it was among the elements that both lists have.
    pub is_reordered: bool,
}

/// A difference that need not be shown.
pub(crate) struct Excused<'v> {
    pub place: &'v Place<'v>,
    pub excuse: Excuse,
    pub detail: Detail<'v>,
}

pub(crate) enum Detail<'v> {
    /// The two values at the place say it all.
    Values,
    Reorder {
        lists: &'v Lists<'v>,
        /// Elements that are not where they were among the others.
        count: usize,
        /// A set has no order: its members only print in another one when one of them changes.
        is_set: bool,
        /// The excuse's own, or `Real` if blocks that share a key swap as well.
        verdict: Verdict,
    },
    /// The noise that it follows from.
    Causes(&'v [Address<'static>]),
    /// The entry has this field, from a newer Terraform.
    Field(&'v str),
    /// It is about the resource as a whole.
    None,
}

impl<'v> Difference<'v> {
    pub(super) fn new(place: &'v Place<'v>, nature: Nature<'v>) -> Self {
        Self { place, nature, forces_replacement: false, warning: None, hint: None, opens_secret: false }
    }

    /// Whether it sets no value that is known.
    pub fn only_turns_unknown(&self) -> bool {
        match &self.nature {
            Nature::Added | Nature::Replaced => self.place.after.is_unknown(),
            Nature::Removed | Nature::Mark => false,
            Nature::Fields(fields) => fields.iter().all(Self::only_turns_unknown),
            Nature::Document(_, inner) => inner.only_turns_unknown(),
            Nature::Elements(list) => {
                // An unknown member of a set stands in for one that goes.
                let added = list.differences().filter(|each| each.place.is_new_element()).count();
                let is_unknown =
                    |fate: &Fate<'v>| !fate.is_move_real && fate.difference.iter().all(Self::only_turns_unknown);
                list.removed.len() <= added && list.fates.iter().all(is_unknown)
            }
        }
    }

    /// Calls `visit` with each difference in it that holds no other. A real move counts as one, at its list.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&'v Place<'v>)) {
        match &self.nature {
            Nature::Fields(fields) => {
                for field in fields {
                    field.for_each_leaf(visit);
                }
            }
            Nature::Document(_, inner) => inner.for_each_leaf(visit),
            Nature::Elements(list) => {
                for element in list.differences() {
                    element.for_each_leaf(visit);
                }
                if list.fates.iter().any(|fate| fate.is_move_real) {
                    visit(self.place);
                }
            }
            Nature::Added | Nature::Removed | Nature::Replaced | Nature::Mark => visit(self.place),
        }
    }
}

impl<P> Warning<P> {
    pub fn map_paths<Q>(self, each: impl FnMut(P) -> Q) -> Warning<Q> {
        match self {
            Self::Inherited { paths, is_certain } => {
                Warning::Inherited { paths: paths.into_iter().map(each).collect(), is_certain }
            }
            Self::LeftAtIndex { is_certain } => Warning::LeftAtIndex { is_certain },
            Self::MarkChanged { is_now_sensitive } => Warning::MarkChanged { is_now_sensitive },
            Self::NoiseForcesReplacement { is_reorder } => Warning::NoiseForcesReplacement { is_reorder },
            Self::DidNotStick(on) => Warning::DidNotStick(on),
            Self::OrderMatters(cause) => Warning::OrderMatters(cause),
        }
    }
}

impl<'v> ListDiff<'v> {
    /// Those of the elements that are edited, added or removed.
    pub fn differences(&self) -> impl Iterator<Item = &Difference<'v>> {
        self.fates.iter().filter_map(|fate| fate.difference.as_ref()).chain(&self.removed)
    }
}

impl Excused<'_> {
    pub fn is_reorder(&self) -> bool {
        matches!(self.detail, Detail::Reorder { .. })
    }
}

impl<'v> Diff<'v> {
    /// Every real difference, each before those in it.
    pub fn all_real(&self) -> Vec<&Difference<'v>> {
        let (mut all, mut unread): (_, Vec<_>) = (Vec::new(), self.real.iter().rev().collect());
        while let Some(difference) = unread.pop() {
            all.push(difference);
            match &difference.nature {
                Nature::Fields(fields) => unread.extend(fields.iter().rev()),
                Nature::Elements(list) => {
                    unread.extend(list.fates.iter().flat_map(|fate| &fate.difference).chain(&list.removed).rev())
                }
                Nature::Document(_, inner) => unread.push(inner),
                Nature::Added | Nature::Removed | Nature::Replaced | Nature::Mark => {}
            }
        }
        all
    }
}
