//! Where the changes of a diff lie, in terms that mean the same in a diff of other values.
//!
//! An index does not: noise moves it. So `task[task_key="a"].retries` stays as it is, and `rule[2].port` is `rule`.

use std::mem::{Discriminant, discriminant};

use foldhash::{HashMap, HashSet};

use crate::diff::tree::{Change, Edit, Element, Pairing, Position};
use crate::path::{KeyValue, Label, Path};
use crate::secrets::Masked;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step<'d> {
    Name(&'d Masked),
    Key(&'d [(Masked, KeyValue)]),
    /// The one element of a list.
    Only,
}

/// A change that holds no other.
pub(super) struct Leaf<'d> {
    pub path: Path,
    /// As far as they can be relied on.
    pub steps: Vec<Step<'d>>,
    /// An element without a key that is added or removed is known by its content.
    pub element: Option<(&'d Edit, &'d Option<Position>)>,
}

pub(super) fn leaves(fields: &[(Masked, Change)]) -> Vec<Leaf<'_>> {
    let mut found = Vec::new();
    Way::default().fields(fields, &mut found);
    found
}

/// The steps to a fold, whose path does not say if an index is the only one.
pub(super) fn leaf_at(path: &Path) -> Leaf<'_> {
    Leaf { path: path.clone(), steps: path.leading_names().into_iter().map(Step::Name).collect(), element: None }
}

#[derive(Clone, Default)]
struct Way<'d> {
    path: Path,
    steps: Vec<Step<'d>>,
    has_passed_index: bool,
}

impl<'d> Way<'d> {
    fn on(&self, path: Path, step: Option<Step<'d>>) -> Self {
        let step = step.filter(|_| !self.has_passed_index);
        Self { path, steps: self.steps.iter().copied().chain(step).collect(), has_passed_index: step.is_none() }
    }

    fn leaf(self) -> Leaf<'d> {
        Leaf { path: self.path, steps: self.steps, element: None }
    }

    fn fields(&self, fields: &'d [(Masked, Change)], found: &mut Vec<Leaf<'d>>) {
        for (name, change) in fields {
            self.on(self.path.field(name.clone()), Some(Step::Name(name))).change(change, found);
        }
    }

    fn change(self, change: &'d Change, found: &mut Vec<Leaf<'d>>) {
        match &change.edit {
            Edit::Fields { fields, .. } => self.fields(fields, found),
            Edit::Document { change, .. } => self.change(change, found),
            Edit::Elements(elements) => elements.changed().for_each(|element| self.element(element, found)),
            _ => found.push(self.leaf()),
        }
    }

    fn element(&self, element: &'d Element, found: &mut Vec<Leaf<'d>>) {
        let path = self.path.element(element.label.clone());
        let is_paired = matches!(element.pairing.0, Pairing::Paired { .. });
        let step = match &element.label {
            // The blame for a move may fall on any of the elements.
            _ if element.moved.is_some() => None,
            Label::Key(key) if !changes_key(element, key) => Some(Step::Key(key)),
            Label::Index(0) if is_paired && !element.needs_label => Some(Step::Only),
            _ => None,
        };
        let way = self.on(path, step);
        match &element.change {
            Some(change) if !is_paired && step.is_none() && !self.has_passed_index => {
                found.push(Leaf { element: Some((&change.edit, &element.position)), ..way.leaf() })
            }
            Some(change) if element.moved.is_none() => way.change(change, found),
            _ => found.push(way.leaf()),
        }
    }
}

/// Its label then names only one of the two elements.
fn changes_key(element: &Element, key: &[(Masked, KeyValue)]) -> bool {
    let Some(Change { edit: Edit::Fields { fields, .. }, .. }) = &element.change else { return false };
    fields
        .iter()
        .any(|(name, _)| key.iter().any(|(field, _)| field == name || field.split('.').any(|it| it == &**name)))
}

/// The places of some leaves.
#[derive(Default)]
pub(super) struct Places<'d> {
    is_leaf: bool,
    below: HashMap<Step<'d>, Places<'d>>,
    /// The ways in which those are named. Two that are named in different ways may be the same.
    namings: HashSet<Naming<'d>>,
}

type Naming<'d> = (Discriminant<Step<'d>>, Vec<&'d Masked>);

fn naming(step: Step<'_>) -> Naming<'_> {
    let fields = if let Step::Key(key) = step { key } else { &[] };
    (discriminant(&step), fields.iter().map(|(field, _)| field).collect())
}

impl<'d> Places<'d> {
    pub fn new<'l>(leaves: impl IntoIterator<Item = &'l Leaf<'d>>) -> Self
    where
        'd: 'l,
    {
        let mut root = Self::default();
        for leaf in leaves {
            let end = leaf.steps.iter().fold(&mut root, |places, step| {
                places.namings.insert(naming(*step));
                places.below.entry(*step).or_default()
            });
            end.is_leaf = true;
        }
        root
    }

    /// How many of these steps lead to one of them for certain. Below that it may be any element, or any part.
    pub fn depth(&self, steps: &[Step<'d>]) -> usize {
        let is_exact = |step: &&Step<'d>| !self.is_leaf && self.namings.iter().all(|other| *other == naming(**step));
        let below = steps.first().filter(is_exact).and_then(|step| self.below.get(step));
        below.map_or(0, |below| 1 + below.depth(&steps[1..]))
    }

    /// Whether one of them may lie at, above or below these steps.
    pub fn overlap(&self, steps: &[Step<'d>]) -> bool {
        let Some((step, rest)) = steps.split_first() else { return self.is_leaf || !self.below.is_empty() };
        self.is_leaf
            || self.namings.iter().any(|other| *other != naming(*step))
            || self.below.get(step).is_some_and(|below| below.overlap(rest))
    }
}
