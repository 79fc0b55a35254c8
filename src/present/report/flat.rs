//! A tree of changes as a list of those that hold no other.

use super::change::{Change, Edit, Element};
use super::path::Path;
use crate::diff::Warning;
use crate::present::mask::Masked;

/// A change to one value, or the move of one element.
pub(crate) struct FlatChange<'c> {
    pub path: Path,
    /// `None` for a move, which is that of the last of `around`.
    pub change: Option<&'c Change>,
    /// The changes and elements on the way to it, the outermost first. What is said of them holds for it too.
    pub around: Vec<Around<'c>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Around<'c> {
    Change(&'c Change),
    Element(&'c Element),
}

impl FlatChange<'_> {
    pub fn did_not_stick(&self) -> bool {
        self.own().is_some_and(|change| matches!(change.warning, Some(Warning::DidNotStick(_))))
    }

    pub fn restores_drift(&self) -> bool {
        self.own().is_some_and(|change| change.restores_drift)
    }

    /// A move is marked at its list, which says nothing of the edits in that.
    fn own(&self) -> Option<&Change> {
        self.around.iter().rev().find_map(|it| if let Around::Change(change) = it { Some(*change) } else { None })
    }
}

pub(crate) fn flatten(fields: &[(Masked, Change)]) -> Vec<FlatChange<'_>> {
    let mut found = Vec::new();
    for (name, change) in fields {
        gather(change, Path::default().field(name.clone()), Vec::new(), &mut found);
    }
    found
}

fn gather<'c>(change: &'c Change, path: Path, mut around: Vec<Around<'c>>, found: &mut Vec<FlatChange<'c>>) {
    around.push(Around::Change(change));
    match &change.edit {
        Edit::Fields { fields, .. } => {
            for (name, field) in fields {
                gather(field, path.field(name.clone()), around.clone(), found);
            }
        }
        Edit::Document { change, .. } | Edit::Expected(Some(change)) => gather(change, path, around, found),
        Edit::Elements(elements) => {
            for element in elements.changed() {
                let (path, around) =
                    (path.element(element.label.clone()), [&around[..], &[Around::Element(element)]].concat());
                if element.moved.is_some() {
                    found.push(FlatChange { path: path.clone(), change: None, around: around.clone() });
                }
                if let Some(change) = &element.change {
                    gather(change, path, around, found);
                }
            }
        }
        _ => found.push(FlatChange { path, change: Some(change), around }),
    }
}
