//! Finds the plans in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tfsift::Input;
use walkdir::{DirEntry, WalkDir};

use super::exit::Failure;
use super::project::RULE_FILE;
use super::terminal::{log, one_line, shown};
use super::twins::{COMMON_NAMES, binary_plans_beside, is_binary_plan};

/// Other hidden directories may hold plans, as `.terragrunt-stack` does.
const SKIPPED: [&str; 3] = [".git", ".terraform", ".terragrunt-cache"];
/// How the JSON files of Terraform, OpenTofu and Terragrunt end that are not plans.
const OTHER_JSON: [&str; 10] = [
    ".tf.json",
    ".tofu.json",
    ".tfvars.json",
    ".tftest.json",
    ".tofutest.json",
    ".tfmock.json",
    ".tfquery.json",
    ".tfcomponent.json",
    ".tfdeploy.json",
    ".hcl.json",
];

/// Every JSON file among a folder's `files`, and every binary plan that has no JSON beside it.
pub fn plans_among(files: &[PathBuf]) -> Vec<&PathBuf> {
    let with_json: HashSet<_> =
        files.iter().filter(|path| is_json(path)).flat_map(|it| binary_plans_beside(it)).collect();
    let is_plan = |path: &&PathBuf| is_json(path) || (!with_json.contains(*path) && is_binary_plan(path));
    files.iter().filter(|path| !path.ends_with(RULE_FILE)).filter(is_plan).collect()
}

/// At any depth, without the stray JSON of hidden directories.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_skipped = |entry: &DirEntry| entry.depth() > 0 && SKIPPED.iter().any(|name| entry.file_name() == *name);
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_skipped(entry)) {
        let entry = entry.map_err(|error| one_line(&error.to_string()))?;
        if entry.file_type().is_dir() {
            continue;
        }
        let path = entry.into_path();
        if is_stray_json(folder, &path) {
            log(format_args!("{}: skipped, as it is not a plan and lies in a hidden directory", shown(&path)));
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

fn is_json(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if !name.ends_with(".json") {
        return false;
    }
    if !OTHER_JSON.iter().any(|end| name.ends_with(end)) {
        return true;
    }
    // Somebody may save a plan as `prod.tofu.json`. Variables can have any name, so they may pass for one.
    !name.ends_with(".tfvars.json") && path.is_file() && Input::open("", path).is_ok_and(|it| !it.is_other_file())
}

/// Editors and other tools keep their JSON in hidden directories. A file named as a plan has to be one even there.
fn is_stray_json(folder: &Path, path: &Path) -> bool {
    let directories = path.strip_prefix(folder).ok().and_then(Path::parent).unwrap_or(Path::new(""));
    let is_hidden = directories.iter().any(|directory| directory.as_encoded_bytes().starts_with(b"."));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_named_as_plan = name.split('.').any(|word| COMMON_NAMES.contains(&word));
    // A named pipe can be read only once.
    if !is_hidden || is_named_as_plan || !is_json(path) || !path.is_file() {
        return false;
    }
    Input::open("", path).is_ok_and(|input| input.is_other_file())
}
