//! The files that cures edit, as the plan has them and as they would be.

use std::collections::{BTreeMap, BTreeSet};

use super::cure::Cure;
use crate::config::source::comments::Commented;
use crate::config::source::reach::with_deep_stack;
use crate::config::source::{Directory, Source, splice};

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A configuration file with cures in it.
#[derive(Clone)]
#[non_exhaustive]
pub struct EditedFile {
    /// From the root module's directory, with forward slashes.
    pub path: String,
    /// The text that was planned.
    pub before: String,
    /// The same with the cures.
    pub after: String,
    /// The directory of its module, and those of the modules between that and the root. Whatever else calls one of them
    /// gets the cures too.
    pub modules: Vec<String>,
}

pub(super) fn edited<'c>(cures: impl Iterator<Item = &'c Cure>, source: &Source) -> Vec<EditedFile> {
    let mut by_file: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for cure in cures {
        by_file.entry(&cure.file).or_default().extend(&cure.splices);
    }
    let edit = |(path, splices): (&str, _)| {
        let directory = directory_of(path, source)?;
        let before = str::from_utf8(directory.content(path)?).ok()?;
        let text = before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(before);
        let after = before[..before.len() - text.len()].to_owned() + &realigned(text, splice::apply(text, splices));
        Some(EditedFile {
            path: path.to_owned(),
            before: before.to_owned(),
            after,
            modules: modules(directory, source),
        })
    };
    by_file.into_iter().filter_map(edit).collect()
}

pub(super) fn directory_of<'s>(file: &str, source: &'s Source) -> Option<&'s Directory> {
    source.directories().map(|(_, directory)| directory).find(|it| it.is_local && it.content(file).is_some())
}

/// An edit to a line moves the column of the comments around it. Only a file that had them aligned gets them aligned.
fn realigned(old: &str, new: String) -> String {
    let align = || if Commented::read(old)?.aligned() == old { Some(Commented::read(&new)?.aligned()) } else { None };
    with_deep_stack(align).flatten().unwrap_or(new)
}

fn modules(own: &Directory, source: &Source) -> Vec<String> {
    let mut paths = BTreeSet::from([own.path.clone()]);
    for (mut key, _) in source.directories().filter(|(_, directory)| directory.path == own.path) {
        while let Some((caller, _)) = key.rsplit_once('.') {
            paths.extend(source.directory(caller).map(|directory| directory.path.clone()));
            key = caller;
        }
    }
    paths.into_iter().collect()
}
