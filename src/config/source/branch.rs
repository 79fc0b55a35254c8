//! What a branch has done to the repository that holds a plan's source.

use std::collections::BTreeMap;

/// A checkout, held against the commit at which it left its base. The caller reads all this from Git.
///
/// Every path starts at the repository's root, and has forward slashes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Branch {
    /// What the report calls the base.
    pub base: String,
    /// How many commits the base has gained that the checkout lacks.
    pub commits_behind: usize,
    /// The directory of the root module. It ends in a slash, or is empty.
    pub root: String,
    /// The configuration files that the base has in the directories of [`Source::local_directories`](super::Source).
    pub base_files: BTreeMap<String, Vec<u8>>,
    /// Every file of the repository that is added, edited or deleted.
    pub changed: BTreeMap<String, ChangedFile>,
}

/// A file that differs from the base's.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChangedFile {
    /// Its old and its new content, each empty where there is no such file. `None` if it was not read.
    pub contents: Option<(Vec<u8>, Vec<u8>)>,
    /// Git does not track it, as with the output of a build.
    pub is_untracked: bool,
}

impl Branch {
    /// The path of something that is given from the root module. `None` if it lies outside the repository.
    pub fn path_of(&self, from_root_module: &str) -> Option<String> {
        let path = joined(&self.root, from_root_module);
        if path.split('/').next() == Some("..") { None } else { Some(path) }
    }
}

/// Without the steps that undo each other.
pub(crate) fn joined(directory: &str, path: &str) -> String {
    let mut names = Vec::new();
    for name in directory.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.join("/")
}

/// The directory of a path, without a last slash, and the file's name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
