//! The HCL that made a plan, as the second back end of `config`. It has what the plan's JSON lacks: locals, dynamic
//! blocks, the literal parts of expressions, and lines.
//!
//! | Module | Job |
//! |---|---|
//! | `native`, `json` | Read a file of either syntax into a `tree` |
//! | `module` | Joins the files of a directory |
//! | `marks` | Finds the edits between two trees |
//! | `frame` | Names a module instance |
//! | `branch` | What Git says of the checkout |
//! | `reach` | Follows an expression, and gathers the edits that it meets |
//! | `splice`, `comments` | Edit a file's bytes, and keep its comments with their code |
//!
//! It holds secrets that no plan marks, so only the patch of `fix` prints any of it.

pub(crate) mod branch;
pub(crate) mod comments;
pub(crate) mod frame;
mod json;
pub(crate) mod marks;
pub(crate) mod module;
mod native;
pub(crate) mod reach;
pub(crate) mod splice;
pub(crate) mod tree;

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::sync::{Arc, OnceLock};

use branch::Branch;
use module::{Files, Module, is_configuration};
use serde::Deserialize;
use tree::{Form, Node};

use crate::error::Error;
use crate::plan::{Address, Input};

/// Of all files together.
const MAX_BYTES: u64 = 256 << 20;
/// Their result may be unknown whatever they are given. A template may call the others.
const UNKNOWN_FUNCTIONS: [&str; 5] = ["timestamp", "uuid", "bcrypt", "templatefile", "templatestring"];
const MAX_MODULES: usize = 100_000;

/// The configuration files of every module of a plan.
#[derive(Clone)]
#[non_exhaustive]
pub struct Source {
    /// By the names of the calls that lead to each, joined by dots. The root's is empty.
    modules: BTreeMap<String, Arc<Directory>>,
    /// It was in the saved plan, and so is surely what was planned.
    pub(crate) is_saved: bool,
    pub(crate) lock_file: Option<String>,
    /// A module is called by a URL or an absolute path, which may lead to this very repository.
    pub(crate) has_module_by_url: bool,
    /// With this, the report names the edits that reach each change.
    pub branch: Option<Branch>,
}

/// The files of a module, which several calls may share.
pub(crate) struct Directory {
    /// From the root module's. It ends in a slash, or is empty.
    pub path: String,
    /// It is the repository's own, and not a copy of a remote module.
    pub is_local: bool,
    pub files: Files,
    module: OnceLock<Module>,
    locals: OnceLock<BTreeMap<String, Vec<String>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ModuleRecord {
    key: String,
    #[serde(default)]
    source: String,
    dir: String,
}

#[derive(Deserialize)]
struct Manifest {
    #[serde(rename = "Modules")]
    modules: Vec<ModuleRecord>,
}

impl Directory {
    /// Parsed when it is first asked for.
    pub fn module(&self) -> &Module {
        let read = || Module::read(&self.path, &self.files);
        self.module.get_or_init(|| reach::with_deep_stack(read).unwrap_or_else(|| Module::unread(&self.path)))
    }

    /// `file` is as [`tree::Lines`] names it.
    pub fn content(&self, file: &str) -> Option<&[u8]> {
        self.files.get(file.strip_prefix(&self.path)?).map(Vec::as_slice)
    }

    /// All that a symbol such as `local.name` refers to. `None` if it may be unknown by no reference.
    pub fn references_of_local(&self, symbol: &str) -> Option<&[String]> {
        let all = || {
            let items = self.module().symbols.children.iter().filter(|_| self.module().unread.is_none());
            let named = items.filter_map(|item| Some((item.key().filter(|key| key.starts_with("local."))?, item)));
            let is_unknown = |node: &Node| matches!(&node.form, Form::Call(name) if UNKNOWN_FUNCTIONS.contains(&name.as_str()) || name.contains("::"));
            named
                .filter(|(_, item)| !item.holds(&is_unknown))
                .map(|(name, item)| (name.to_owned(), item.references()))
                .collect()
        };
        self.locals.get_or_init(|| reach::with_deep_stack(all).unwrap_or_default()).get(symbol).map(Vec::as_slice)
    }
}

impl Source {
    /// Reads it from the file of `terraform plan -out`. An encrypted plan and the bookmark of a remote run hold none.
    pub fn of_saved_plan(plan: &Input) -> Result<Self, Error> {
        let problem = "it holds no source that can be read, as an encrypted or a remote plan does not";
        Self::unzip(plan.bytes()).ok_or_else(|| Error::plan(&plan.stack.name, problem))
    }

    fn unzip(bytes: &[u8]) -> Option<Self> {
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
        let (mut files, mut records, mut lock_file, mut room) =
            (BTreeMap::<String, Files>::new(), None, None, MAX_BYTES);
        for at in 0..zip.len() {
            let entry = zip.by_index(at).ok()?;
            let name = String::from_utf8(entry.name_raw().to_vec()).ok()?;
            if !name.starts_with("tfconfig/") && name != ".terraform.lock.hcl" {
                continue;
            }
            let mut content = Vec::new();
            room = room.checked_sub(entry.take(room + 1).read_to_end(&mut content).ok()? as u64)?;
            match name.strip_prefix("tfconfig/m-").and_then(|rest| rest.split_once('/')) {
                Some((key, file)) => drop(files.entry(key.to_owned()).or_default().insert(file.to_owned(), content)),
                None if name == "tfconfig/modules.json" => records = Some(serde_json::from_slice(&content).ok()?),
                None if name == ".terraform.lock.hcl" => lock_file = String::from_utf8(content).ok(),
                None => return None,
            }
        }
        let source = Self::of_records(records?, |record| Some(files.remove(&record.key).unwrap_or_default()))?;
        Some(Self { is_saved: true, lock_file, ..source })
    }

    /// Reads it from a working directory, which may have been edited since the plan. So it serves for places only.
    ///
    /// `manifest` is the content of `.terraform/modules/modules.json`, if there is one. `read` gives the name and content
    /// of each file in a directory, by its path from the root module's.
    pub fn of_directory(
        manifest: Option<&[u8]>,
        mut read: impl FnMut(&str) -> Option<Vec<(String, Vec<u8>)>>,
    ) -> Option<Self> {
        let records = match manifest {
            Some(manifest) => serde_json::from_slice::<Manifest>(manifest).ok()?.modules,
            None => vec![ModuleRecord { key: String::new(), source: String::new(), dir: String::new() }],
        };
        Self::of_records(records, |record| {
            let mut files =
                read(&record.dir).unwrap_or_default().into_iter().filter(|(name, _)| is_configuration(name)).collect();
            module::drop_hidden(&mut files, true);
            Some(files)
        })
    }

    /// Whether Terraform or OpenTofu reads a file of this name as configuration.
    pub fn is_configuration(name: &str) -> bool {
        is_configuration(name)
    }

    fn of_records(
        mut records: Vec<ModuleRecord>,
        mut files_of: impl FnMut(&ModuleRecord) -> Option<Files>,
    ) -> Option<Self> {
        if records.len() > MAX_MODULES {
            return None;
        }
        records.sort_by(|a, b| a.key.cmp(&b.key));
        let (mut modules, mut directories) =
            (BTreeMap::<String, Arc<Directory>>::new(), BTreeMap::<_, Arc<Directory>>::new());
        for record in &records {
            let caller = record.key.rsplit_once('.').map_or("", |(caller, _)| caller);
            let is_relative = record.source.starts_with("./") || record.source.starts_with("../");
            let is_local = record.key.is_empty() || (is_relative && modules.get(caller).is_some_and(|it| it.is_local));
            let path = match record.dir.replace('\\', "/").trim_start_matches("./").trim_end_matches('/') {
                "" | "." => String::new(),
                path => format!("{path}/"),
            };
            let directory = match directories.get(&(path.clone(), is_local)) {
                Some(known) => Arc::clone(known),
                None => Arc::new(Directory {
                    path: path.clone(),
                    is_local,
                    files: files_of(record)?,
                    module: OnceLock::new(),
                    locals: OnceLock::new(),
                }),
            };
            directories.insert((path, is_local), Arc::clone(&directory));
            modules.insert(record.key.clone(), directory);
        }
        let has_module_by_url = records.iter().any(|record| record.source.contains(':'));
        let source = Self { modules, is_saved: false, lock_file: None, has_module_by_url, branch: None };
        if source.modules.contains_key("") { Some(source) } else { None }
    }

    /// The directory of each module that is the repository's own, from the root module's. Each ends in a slash, but for
    /// the root module's, which is empty.
    pub fn local_directories(&self) -> Vec<&str> {
        let paths = self.modules.values().filter(|it| it.is_local).map(|it| it.path.as_str());
        Vec::from_iter(paths.collect::<std::collections::BTreeSet<_>>())
    }

    /// Whether every file of the repository's own modules can be parsed. Edits are not found in a module that has another.
    pub fn is_parsed(&self) -> bool {
        self.modules.values().all(|directory| !directory.is_local || directory.module().unread.is_none())
    }

    /// The name and the content of each file of the root module.
    pub fn root_files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.directory("")
            .into_iter()
            .flat_map(|root| &root.files)
            .map(|(name, content)| (name.as_str(), content.as_slice()))
    }

    pub(crate) fn directory(&self, key: &str) -> Option<&Directory> {
        self.modules.get(key).map(Arc::as_ref)
    }

    /// That of a module instance.
    pub(crate) fn directory_of(&self, module: &Address) -> Option<&Directory> {
        self.directory(&frame::Frame::of(module).key())
    }

    pub(crate) fn directories(&self) -> impl Iterator<Item = (&str, &Directory)> {
        self.modules.iter().map(|(key, directory)| (key.as_str(), directory.as_ref()))
    }
}
