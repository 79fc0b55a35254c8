//! The real changes between two values. Two trees are equal if they make the same change to the same true values.

use std::hash::{Hash, Hasher};

use crate::path::{Label, Path};
use crate::rules::Equivalence;
use crate::secrets::{Masked, Shown};
use crate::value::document::Syntax;
use crate::value::encoded::Encoding;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Change {
    pub edit: Edit,
    pub forces_replacement: bool,
    pub warning: Option<Warning>,
    /// The way in which the two sides are the same, though no rule says that this counts.
    pub hint: Option<Equivalence>,
    /// Its index among the unknowns that wait on something.
    pub unknown: Incidental<Option<usize>>,
}

/// Says where a change happens and not what it is, so it has no part in equality.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Incidental<T>(pub T);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Edit {
    Add(Shown),
    Remove(Shown),
    Update {
        before: Shown,
        after: Shown,
    },
    /// The value is the same, but gains or loses its sensitive mark.
    Mark {
        value: Shown,
        is_now_sensitive: bool,
    },
    Fields {
        fields: Vec<(Masked, Change)>,
        is_block: bool,
        /// Unchanged fields that say which block this is.
        context: Vec<(Masked, Shown)>,
        /// All unchanged fields of a member of a set, which Terraform prints whole.
        rest: Incidental<Vec<(Masked, Shown)>>,
    },
    Elements(Elements),
    Lines(Box<Lines>),
    Document {
        syntax: Syntax,
        change: Box<Change>,
    },
    /// A document turns unknown, and this is how it is expected to change, if at all.
    Expected(Option<Box<Change>>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Warning {
    /// The value was left at this index by another block. `is_certain` unless a dynamic block may set it.
    LeftAtIndex { is_certain: bool },
    /// The same, for these attributes of a block that is new.
    Inherited { paths: Vec<Path>, is_certain: bool },
    /// The value changes, and gains or loses its sensitive mark.
    MarkChanged { is_now_sensitive: bool },
    /// The difference means nothing, but the provider replaces the resource for it.
    NoiseForcesReplacement { is_reorder: bool },
    /// Why a reorder is shown though a rule says that order is usually free, in the rule's terms.
    OrderMatters(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Elements {
    pub items: Vec<Item>,
    pub are_blocks: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Changed(Box<Element>),
    /// An unchanged neighbour, shown because position matters.
    Context(Shown),
    Hidden {
        count: usize,
        moved: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    pub label: Label,
    /// Whether the label says more than that this is the only element.
    pub needs_label: bool,
    pub pairing: Incidental<Pairing>,
    /// `None` if the element only moved.
    pub change: Option<Change>,
    /// The indexes before and after, if the move is a real change.
    pub moved: Option<(usize, usize)>,
    /// Where the element now stands, if that may matter.
    pub position: Option<Position>,
    /// All of an element that only moved, where the label alone does not tell which it is.
    pub context: Option<Shown>,
}

/// An element's indexes before and after.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pairing {
    Added { to: usize },
    Removed { from: usize },
    Paired { from: usize, to: usize, is_reordered: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Position {
    Before(Label),
    Last,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lines {
    pub whole: Incidental<[Masked; 2]>,
    /// What the lines were decoded from.
    pub encoding: Option<Encoding>,
    pub exact: Vec<TextLine>,
    /// The same with a count for those that only differ in indentation or line ends, if many do.
    pub respaced: Option<Vec<TextLine>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TextLine {
    Kept(Masked),
    Removed(Masked),
    Added(Masked),
    Hidden(usize),
    Respaced(usize),
    FinalNewline { is_added: bool },
}

impl Change {
    /// Whether there is nothing to say of it beyond its edit.
    pub fn is_plain(&self) -> bool {
        !self.forces_replacement && self.warning.is_none()
    }

    /// Whether it sets no value that is known.
    pub fn only_turns_unknown(&self) -> bool {
        let is_unknown =
            |element: &Element| element.moved.is_none() && element.change.iter().all(Self::only_turns_unknown);
        match &self.edit {
            Edit::Add(after) | Edit::Update { after, .. } => after.is_unknown(),
            Edit::Fields { fields, .. } => fields.iter().all(|(_, change)| change.only_turns_unknown()),
            Edit::Elements(elements) => {
                // An unknown member of a set stands in for one that goes.
                let is_removed = |element: &&Element| matches!(element.pairing.0, Pairing::Removed { .. });
                let (removed, others): (Vec<_>, Vec<_>) = elements.changed().partition(is_removed);
                let added = others.iter().filter(|element| element.pairing.0.before().is_none()).count();
                removed.len() <= added && others.into_iter().all(is_unknown)
            }
            Edit::Expected(change) => change.iter().all(|change| change.only_turns_unknown()),
            Edit::Document { change, .. } => change.only_turns_unknown(),
            Edit::Remove(_) | Edit::Mark { .. } | Edit::Lines(_) => false,
        }
    }
}

impl Elements {
    pub fn changed(&self) -> impl Iterator<Item = &Element> {
        self.items.iter().filter_map(|item| if let Item::Changed(element) = item { Some(&**element) } else { None })
    }
}

impl From<Edit> for Change {
    fn from(edit: Edit) -> Self {
        Self { edit, forces_replacement: false, warning: None, hint: None, unknown: Incidental(None) }
    }
}

impl<T> PartialEq for Incidental<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Incidental<T> {}

impl<T> Hash for Incidental<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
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

/// Takes out the unwanted changes, and whatever then holds none.
pub(super) fn remove(fields: &mut Vec<(Masked, Change)>, is_unwanted: &impl Fn(&Change) -> bool) {
    fields.retain_mut(|(_, change)| remains(change, is_unwanted));
}

fn remains(change: &mut Change, is_unwanted: &impl Fn(&Change) -> bool) -> bool {
    if is_unwanted(change) {
        return false;
    }
    match &mut change.edit {
        Edit::Fields { fields, .. } => {
            remove(fields, is_unwanted);
            !fields.is_empty()
        }
        Edit::Elements(Elements { items, .. }) => {
            let (mut count, mut moved) = (0, 0);
            items.retain_mut(|item| {
                let Item::Changed(element) = item else { return true };
                element.change.take_if(|change| !remains(change, is_unwanted));
                let is_shown = element.change.is_some() || element.moved.is_some();
                count += usize::from(!is_shown);
                moved +=
                    usize::from(!is_shown && matches!(element.pairing.0, Pairing::Paired { is_reordered: true, .. }));
                is_shown
            });
            match items.last_mut() {
                Some(Item::Hidden { count: all, moved: all_moved }) => {
                    (*all, *all_moved) = (*all + count, *all_moved + moved)
                }
                _ => items.extend((count > 0).then_some(Item::Hidden { count, moved })),
            }
            items.iter().any(|item| matches!(item, Item::Changed(_)))
        }
        _ => true,
    }
}
