//! The real changes between two values. Two trees are equal if they make the same change to the same true values.

use std::hash::{Hash, Hasher};

use super::path::{Label, Path};
use crate::diff::{Pairing, Warning};
use crate::present::mask::{Masked, Shown};
use crate::rules::Equivalence;
use crate::value::document::Syntax;
use crate::value::encoded::Encoding;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Change {
    pub edit: Edit,
    pub forces_replacement: bool,
    pub warning: Option<Warning<Path>>,
    /// The way in which the two sides are the same, though no rule says that this counts.
    pub hint: Option<Equivalence>,
    /// It sets no value that is known.
    pub only_turns_unknown: bool,
    /// It takes a value back to what it was before it was changed outside Terraform.
    pub restores_drift: bool,
    /// The value is a secret, and the changes in it name its keys.
    pub opens_secret: bool,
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
pub(crate) struct Elements {
    pub items: Vec<Item>,
    pub are_blocks: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Changed(Box<Element>),
    /// An unchanged neighbour, shown because position matters.
    Context(Shown),
    /// A count of 0 stands for counts that differ among instances.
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
    /// Values that tell it from the elements that share its key.
    pub beside_key: Vec<(Masked, Shown)>,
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
    /// Whether any new value in it passes the test.
    pub fn sets(&self, test: fn(&Shown) -> bool) -> bool {
        match &self.edit {
            Edit::Add(after) | Edit::Update { after, .. } => after.holds(test),
            Edit::Fields { fields, .. } => fields.iter().any(|(_, field)| field.sets(test)),
            Edit::Elements(elements) => {
                elements.changed().flat_map(|element| &element.change).any(|change| change.sets(test))
            }
            Edit::Document { change, .. } | Edit::Expected(Some(change)) => change.sets(test),
            Edit::Remove(_) | Edit::Mark { .. } | Edit::Lines(_) | Edit::Expected(None) => false,
        }
    }

    /// Whether there is nothing to say of it beyond its edit.
    pub fn is_plain(&self) -> bool {
        !self.forces_replacement && self.warning.is_none() && !self.restores_drift
    }
}

impl Elements {
    pub fn changed(&self) -> impl Iterator<Item = &Element> {
        self.items.iter().filter_map(|item| if let Item::Changed(element) = item { Some(&**element) } else { None })
    }
}

impl From<Edit> for Change {
    fn from(edit: Edit) -> Self {
        let only_turns_unknown = matches!(&edit, Edit::Add(after) | Edit::Update { after, .. } if after.is_unknown());
        Self {
            edit,
            forces_replacement: false,
            warning: None,
            hint: None,
            only_turns_unknown,
            restores_drift: false,
            opens_secret: false,
        }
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
