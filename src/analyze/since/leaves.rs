//! Where the real differences of a diff lie, in terms that mean the same in a diff of other values.
//!
//! An index does not: noise moves it. So `task[task_key="a"].retries` stays as it is, and `rule[2].port` is `rule`.

use std::mem::{Discriminant, discriminant};

use foldhash::{HashMap, HashSet};

use crate::diff::{Difference, ListDiff, Nature, Pairing, Place, Step};
use crate::value::Fingerprint;

/// A step that noise cannot move.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::analyze) enum Anchor<'v> {
    Name(&'v str),
    /// The element with this hash of these fields.
    Key(&'v [String], u64),
    /// The one element of a list.
    Only,
}

/// A difference that holds no other.
pub(in crate::analyze) struct Leaf<'v> {
    pub place: &'v Place<'v>,
    /// As far as they can be relied on.
    pub anchors: Vec<Anchor<'v>>,
    /// An element without a key that is added or removed is known by its content.
    pub element: Option<Unkeyed>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::analyze) struct Unkeyed {
    content: Fingerprint,
    is_added: bool,
    /// Its new index, if that may matter.
    position: Option<usize>,
}

impl Leaf<'_> {
    /// For an element without a key that is added or removed, which of the two.
    pub fn adds_element(&self) -> Option<bool> {
        self.element.map(|element| element.is_added)
    }
}

pub(in crate::analyze) fn leaves<'v>(differences: &[Difference<'v>]) -> Vec<Leaf<'v>> {
    let mut found = Vec::new();
    for difference in differences {
        gather(difference, Way::default(), &mut found);
    }
    found
}

/// For an excused difference, whose path is followed up to its first element.
pub(in crate::analyze) fn leaf_at<'v>(place: &'v Place<'v>) -> Leaf<'v> {
    let outside = place.lineage().into_iter().take_while(|place| !matches!(place.step, Step::Element(..)));
    Leaf { place, anchors: outside.filter_map(Place::name).map(Anchor::Name).collect(), element: None }
}

#[derive(Clone, Default)]
struct Way<'v> {
    anchors: Vec<Anchor<'v>>,
    has_passed_index: bool,
}

impl<'v> Way<'v> {
    fn on(mut self, anchor: Option<Anchor<'v>>) -> Self {
        match anchor {
            Some(anchor) if !self.has_passed_index => self.anchors.push(anchor),
            _ => self.has_passed_index = true,
        }
        self
    }
}

fn gather<'v>(difference: &Difference<'v>, mut way: Way<'v>, found: &mut Vec<Leaf<'v>>) {
    if let Some(name) = difference.place.name() {
        way = way.on(Some(Anchor::Name(name)));
    }
    match &difference.nature {
        Nature::Fields(fields) => {
            for field in fields {
                gather(field, way.clone(), found);
            }
        }
        Nature::Document(_, inner) => gather(inner, way, found),
        Nature::Elements(list) => gather_elements(difference.place, list, &way, found),
        _ => found.push(Leaf { place: difference.place, anchors: way.anchors, element: None }),
    }
}

fn gather_elements<'v>(place: &'v Place<'v>, list: &ListDiff<'v>, way: &Way<'v>, found: &mut Vec<Leaf<'v>>) {
    // The blame for a move may fall on any of the elements.
    if list.fates.iter().any(|fate| fate.is_move_real) {
        found.push(Leaf { place, anchors: way.anchors.clone(), element: None });
    }
    for element in list.differences() {
        let Place { step: Step::Element(pairing, _), before, after, .. } = *element.place else { continue };
        let anchor = anchor(list, pairing);
        if anchor.is_some() || way.has_passed_index || matches!(pairing, Pairing::Paired { .. }) {
            gather(element, way.clone().on(anchor), found);
            continue;
        }
        let is_added = element.place.is_new_element();
        let content = Fingerprint::of_value(if is_added { after } else { before });
        let position = if list.is_order_free { None } else { pairing.after() };
        let unkeyed = Unkeyed { content, is_added, position };
        found.push(Leaf { place: element.place, anchors: way.anchors.clone(), element: Some(unkeyed) });
    }
}

fn anchor<'v>(list: &ListDiff<'v>, pairing: Pairing) -> Option<Anchor<'v>> {
    let lists = list.lists;
    if let Some(key) = &lists.key {
        let old = pairing.before().map(|from| key.before[from]);
        let new = pairing.after().map(|to| key.after[to]);
        match (old, new) {
            // An edited key names only one of the two elements.
            (Some(old), Some(new)) if old != new => return None,
            (Some(Some(hash)), _) | (_, Some(Some(hash))) => return Some(Anchor::Key(&key.fields, hash)),
            _ => {}
        }
    }
    let is_only_block = lists.after.len() == 1 && lists.holds_only_objects && matches!(pairing, Pairing::Paired { .. });
    if is_only_block { Some(Anchor::Only) } else { None }
}

/// The anchors of some leaves, as a tree.
#[derive(Default)]
pub(in crate::analyze) struct LeafTree<'v> {
    is_leaf: bool,
    below: HashMap<Anchor<'v>, LeafTree<'v>>,
    /// The ways in which those are anchored. Two that are anchored in different ways may be the same.
    ways: HashSet<(Discriminant<Anchor<'v>>, &'v [String])>,
}

fn way_of(anchor: Anchor<'_>) -> (Discriminant<Anchor<'_>>, &[String]) {
    (discriminant(&anchor), if let Anchor::Key(fields, _) = anchor { fields } else { &[] })
}

impl<'v> LeafTree<'v> {
    pub fn new<'l>(leaves: impl IntoIterator<Item = &'l Leaf<'v>>) -> Self
    where
        'v: 'l,
    {
        let mut root = Self::default();
        for leaf in leaves {
            let mut node = &mut root;
            for anchor in &leaf.anchors {
                node.ways.insert(way_of(*anchor));
                node = node.below.entry(*anchor).or_default();
            }
            node.is_leaf = true;
        }
        root
    }

    /// Whether a leaf lies here, or one below is anchored in another way than `next`.
    fn is_vague(&self, next: Anchor<'v>) -> bool {
        self.is_leaf || self.ways.iter().any(|way| *way != way_of(next))
    }

    /// Whether a leaf may lie at, above or below these anchors.
    pub fn overlaps(&self, anchors: &[Anchor<'v>]) -> bool {
        let Some((next, rest)) = anchors.split_first() else { return self.is_leaf || !self.below.is_empty() };
        self.is_vague(*next) || self.below.get(next).is_some_and(|below| below.overlaps(rest))
    }

    /// How many of these anchors lead to a leaf for certain. Below that it may be any element, or any part.
    pub fn depth(&self, anchors: &[Anchor<'v>]) -> usize {
        match anchors.split_first() {
            Some((next, rest)) if !self.is_vague(*next) => {
                self.below.get(next).map_or(0, |below| 1 + below.depth(rest))
            }
            _ => 0,
        }
    }
}
