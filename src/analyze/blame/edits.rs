//! All that a branch has edited, as marks on the source and on other files.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::files::line_marks;
use crate::config::source::branch::{Branch, split};
use crate::config::source::marks::Marks;
use crate::config::source::module::{self, Files, Module, is_configuration};
use crate::config::source::tree::{Form, Lines, Node};
use crate::config::source::{Directory, Source};

pub(super) struct Edits {
    pub marks: Marks,
    pub variable_files: Vec<VariableFile>,
    /// The marks in each file that is no configuration, by its path in the repository.
    pub files: BTreeMap<String, Vec<usize>>,
    /// Each edited `moved`, `removed` and `import` block, by its module and by each address that it has.
    pub refactorings: HashMap<(String, String), Vec<String>>,
    /// No edit can act but through the references that a walk follows. Only then may a change be cleared.
    pub are_all_followed: bool,
}

/// An edited one.
pub(super) struct VariableFile {
    pub scope: usize,
    /// It is boxed, as marks know a node by its address.
    pub now: Box<Node>,
    /// The variables that it sets in another way.
    pub edited: HashSet<String>,
    /// Terraform reads it unasked.
    pub is_automatic: bool,
}

impl Edits {
    pub fn find(source: &Source, branch: &Branch, is_opentofu: bool) -> Self {
        let mut edits = Self {
            marks: Marks::default(),
            variable_files: Vec::new(),
            files: BTreeMap::new(),
            refactorings: HashMap::default(),
            are_all_followed: source.is_saved,
        };
        let mut calls: BTreeMap<&str, (&Directory, Vec<&str>)> = BTreeMap::new();
        for (key, directory) in source.directories().filter(|(_, directory)| directory.is_local) {
            calls.entry(&directory.path).or_insert((directory, Vec::new())).1.push(key);
        }
        let mut has_strangers = source.has_module_by_url;
        let mut directories = BTreeSet::new();
        for (directory, keys) in calls.into_values() {
            let Some(path) = branch.path_of(&directory.path) else {
                has_strangers = true;
                continue;
            };
            let (old, is_all_known) = base_files(branch, &path, &directory.files, is_opentofu);
            has_strangers |= !is_all_known;
            if old != directory.files {
                edits.add_module(&Module::read(&directory.path, &old), directory.module(), &keys);
            }
            directories.insert(path);
        }

        for (path, file) in &branch.changed {
            let (directory, name) = split(path);
            let is_variables = name.trim_end_matches(".json").ends_with(".tfvars");
            let is_followed = if is_variables {
                edits.add_variable_file(branch, path, file.contents.as_ref()).is_some()
            } else if is_configuration(name) {
                // A file from elsewhere may have been copied into a module.
                directories.contains(directory) || !has_strangers
            } else {
                // One that lies deeper may be packed into an archive or a chart.
                let is_around = |module: &String| {
                    directory.is_empty() || format!("{module}/").starts_with(&format!("{directory}/"))
                };
                name.ends_with(".md") && directories.iter().any(is_around)
            };
            edits.are_all_followed &= is_followed || (file.is_untracked && !is_variables);
            let lines = file.contents.as_ref().filter(|_| !is_configuration(name));
            let marks = lines.map(|(old, new)| line_marks(path, old, new)).unwrap_or_default();
            let marks = marks.into_iter().map(|mark| edits.marks.add(mark)).collect();
            edits.files.insert(path.clone(), marks);
        }
        edits
    }

    fn add_module(&mut self, old: &Module, new: &Module, keys: &[&str]) {
        self.are_all_followed &= old.unread.is_none() && new.unread.is_none() && old.meta() == new.meta();
        // Against a module that lacks a file, all of that file would seem to be edited.
        if old.unread.is_some() || new.unread.is_some() {
            return;
        }
        let scope = self.marks.scope_for(keys);
        self.marks.compare_symbols(scope, &old.symbols, &new.symbols);
        let is_edited = |name: &&str| {
            old.symbols.get(name).map(|it| it.fingerprint) != new.symbols.get(name).map(|it| it.fingerprint)
        };
        let names = old.symbols.children.iter().chain(&new.symbols.children).filter_map(Node::key);
        for name in names.filter(|name| name.contains(' ')).filter(is_edited) {
            for (key, address) in keys.iter().flat_map(|key| name.split(' ').skip(1).map(move |address| (key, address)))
            {
                self.refactorings
                    .entry(((*key).to_owned(), address.replace('"', "")))
                    .or_default()
                    .push(name.to_owned());
            }
        }
    }

    /// `None` if it cannot be read.
    fn add_variable_file(&mut self, branch: &Branch, path: &str, contents: Option<&(Vec<u8>, Vec<u8>)>) -> Option<()> {
        let (old, new) = contents?;
        let file = format!("/{path}");
        let read = |bytes: &[u8]| match bytes {
            [] => Some(Node::new(Form::Object, Vec::new(), Lines::start_of(&file))),
            bytes => module::variables(&file, bytes),
        };
        let (old, now) = (read(old)?, Box::new(read(new)?));
        let scope = self.marks.scope_for(&[]);
        self.marks.compare(scope, &old, &now);
        let names = old.children.iter().chain(&now.children).filter_map(Node::key);
        let edited =
            names.filter(|name| old.get(name).map(|it| it.fingerprint) != now.get(name).map(|it| it.fingerprint));
        let edited = edited.map(str::to_owned).collect();
        let (directory, name) = split(path);
        let name = name.trim_end_matches(".json");
        let is_automatic = directory == branch.root.trim_end_matches('/')
            && (name == "terraform.tfvars" || name.ends_with(".auto.tfvars"));
        self.variable_files.push(VariableFile { scope, now, edited, is_automatic });
        Some(())
    }
}

/// A module's files at the base, and whether the repository accounts for each that was planned. One that it does not, as
/// Terragrunt generates them, is taken to be unchanged.
fn base_files(branch: &Branch, directory: &str, planned: &Files, is_opentofu: bool) -> (Files, bool) {
    let start = if directory.is_empty() { String::new() } else { format!("{directory}/") };
    let inside = branch.base_files.range(start.clone()..).take_while(|(path, _)| path.starts_with(&start));
    let mut files: Files = inside
        .map(|(path, bytes)| (&path[start.len()..], bytes))
        .filter(|(name, _)| !name.contains('/') && is_configuration(name))
        .map(|(name, bytes)| (name.to_owned(), bytes.clone()))
        .collect();
    module::drop_hidden(&mut files, is_opentofu || planned.keys().any(|name| name.contains(".tofu")));

    let mut is_all_known = true;
    for (name, bytes) in planned.iter().filter(|(name, _)| !branch.changed.contains_key(&format!("{start}{name}"))) {
        is_all_known &= files.contains_key(name);
        // Git may check a file out with other line ends than it stores.
        let without_returns = |bytes: &[u8]| Vec::from_iter(bytes.iter().copied().filter(|byte| *byte != b'\r'));
        if files.get(name).is_none_or(|old| old != bytes && without_returns(old) == without_returns(bytes)) {
            files.insert(name.clone(), bytes.clone());
        }
    }
    (files, is_all_known)
}
