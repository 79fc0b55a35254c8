//! What else uses the files that `fix` edits, and so gets cures that no plan has checked there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex_lite::Regex;
use tfsift::{EditedFile, Source};
use walkdir::{DirEntry, WalkDir};

use super::editable::Editable;
use crate::cli::planner::PlanFlags;
use crate::cli::terminal::with_slashes;
use crate::cli::terraform::Terraform;

/// A local source in either syntax. Terragrunt's may start with a function that gives a directory.
const SOURCE: &str = r#"source"?\s*[=:]\s*"(\$\{[^}]*\})?([./][^"]*)""#;
/// Outside a repository, the search may start as high as the home directory.
const MAX_ENTRIES: usize = 200_000;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Whether variables come from outside the directory, as they do where one configuration serves several deployments.
pub fn is_given_variables(flags: &PlanFlags) -> bool {
    !flags.variable_flags.is_empty()
        || env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(b"TF_VAR_"))
        || flags.directory.join("terragrunt.hcl").exists()
}

/// `None` if Terraform does not list them.
pub fn other_workspaces(terraform: &Terraform) -> Option<Vec<String>> {
    let output = terraform.command().args(["workspace", "list"]).output().ok()?;
    if !output.status.success() {
        return None;
    }
    // The one in use has a star.
    let listed = String::from_utf8_lossy(&output.stdout).into_owned();
    Some(listed.lines().filter_map(|line| line.strip_prefix("  ")).map(str::to_owned).collect())
}

/// The files that call an edited module, but for those in the `planned` directories. They are sought in the repository, or
/// else in the directory that holds both the root module and the edited ones.
pub fn of(edited: &[EditedFile], planned: &[&str], editable: &Editable) -> Vec<String> {
    let true_path = |directory: &str| Path::new(".").join(&editable.directory).join(directory).canonicalize().ok();
    let modules: BTreeSet<_> = edited.iter().flat_map(|file| &file.modules).filter_map(|it| true_path(it)).collect();
    let planned: BTreeSet<_> = planned.iter().filter_map(|it| true_path(it)).collect();
    let (Some(root), Ok(source), false) = (true_path(""), Regex::new(SOURCE), modules.is_empty()) else {
        return Vec::new();
    };
    let around = root.ancestors().find(|directory| modules.iter().all(|module| module.starts_with(directory)));
    let top = editable.repository.as_deref().or(around).unwrap_or(&root);

    let is_open = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(is_open).take(MAX_ENTRIES).flatten();
    let mut callers = Vec::new();
    for entry in entries.filter(may_call) {
        let (path, directory) = (entry.path(), entry.path().parent().unwrap_or(top));
        if planned.contains(directory) {
            continue;
        }
        let text = fs::read_to_string(path).unwrap_or_default();
        let is_edited = |target: PathBuf| target.canonicalize().is_ok_and(|target| modules.contains(&target));
        let calls_edited = source.captures_iter(&text).any(|found| match found.get(1) {
            Some(_) => directory.ancestors().any(|start| is_edited(start.join(found[2].trim_start_matches('/')))),
            None => is_edited(directory.join(&found[2])),
        });
        if calls_edited {
            callers.push(with_slashes(path.strip_prefix(top).unwrap_or(path)));
        }
    }
    callers
}

fn may_call(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_str().unwrap_or_default();
    (Source::is_configuration(name) || name.ends_with(".hcl"))
        && entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)
}
