//! Finds the plans in a folder.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tfsift::Input;
use walkdir::{DirEntry, WalkDir};

use super::exit::Failure;
use super::project::RULE_FILE;
use super::terminal::{log, one_line, shown};

/// Terragrunt gives every plan one file name, so these are named by their directory.
pub const COMMON_NAMES: [&str; 2] = ["tfplan", "plan"];
/// Other hidden directories may hold plans, as `.terragrunt-stack` does.
const SKIPPED: [&str; 3] = [".git", ".terraform", ".terragrunt-cache"];
/// Terraform's own JSON files, which are not plans.
const OTHER_JSON: [&str; 2] = [".tf.json", ".tfvars.json"];
/// Any other extension may tell two plans apart, as in `tfplan.prod`.
const BINARY_EXTENSIONS: [&str; 5] = ["tfplan", "plan", "out", "bin", "binary"];
/// A zip's first header ends with the length of its entry's name, that of its extra field, and the name.
const NAME_LENGTH_AT: usize = 26;

pub struct Folder {
    /// Every JSON file but the strays of hidden directories, and every binary plan that has no JSON twin.
    pub plans: Vec<PathBuf>,
    pub rule_files: Vec<PathBuf>,
}

impl Folder {
    pub fn read(folder: &Path) -> Result<Self, Failure> {
        let is_skipped = |entry: &DirEntry| entry.depth() > 0 && SKIPPED.iter().any(|name| entry.file_name() == *name);
        let mut files = Vec::new();
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_skipped(entry)) {
            let entry = entry.map_err(|error| one_line(&error.to_string()))?;
            files.extend((!entry.file_type().is_dir()).then(|| entry.into_path()));
        }
        files.retain(|path| {
            let is_stray = is_stray_json(folder, path);
            if is_stray {
                log(format_args!("{}: skipped, as it is not a plan and lies in a hidden directory", shown(path)));
            }
            !is_stray
        });
        let json: HashSet<_> = files.iter().filter(|path| is_json(path)).collect();
        let is_plan = |path: &&PathBuf| {
            json.contains(path) || (!twins(path).iter().any(|twin| json.contains(twin)) && is_binary_plan(path))
        };
        let plans: Vec<_> = files.iter().filter(is_plan).cloned().collect();
        if plans.is_empty() {
            let advice = "save `terraform show -json tfplan` in it, or name a plan file";
            return Err(format!("{}: this folder holds no plan, in JSON or binary; {advice}", shown(folder)).into());
        }
        files.retain(|path| path.ends_with(RULE_FILE));
        Ok(Self { plans, rule_files: files })
    }
}

fn is_json(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".json") && !OTHER_JSON.iter().any(|end| name.ends_with(end))
}

/// Editors and other tools keep their JSON in hidden directories. A file named as a plan has to be one even there.
fn is_stray_json(folder: &Path, path: &Path) -> bool {
    let directories = path.strip_prefix(folder).ok().and_then(Path::parent).unwrap_or(Path::new(""));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_json(path)
        && directories.iter().any(|directory| directory.as_encoded_bytes().starts_with(b"."))
        && !name.split('.').any(|word| COMMON_NAMES.contains(&word))
        // A named pipe can be read only once.
        && path.is_file()
        && Input::open("", path).is_ok_and(|input| input.is_other_file())
}

/// The names under which the JSON of this binary plan would be saved.
fn twins(path: &Path) -> Vec<PathBuf> {
    let has_extension = path.extension().is_some_and(|own| BINARY_EXTENSIONS.iter().any(|each| own == *each));
    let bare = if has_extension { path.with_extension("") } else { path.to_owned() };
    let mut twins = vec![path.with_added_extension("json"), bare.with_added_extension("json")];
    if COMMON_NAMES.iter().any(|name| bare.ends_with(name)) {
        twins.extend(COMMON_NAMES.map(|name| path.with_file_name(name).with_extension("json")));
    }
    twins
}

fn is_binary_plan(path: &Path) -> bool {
    // Opening a named pipe would hang.
    path.is_file()
        && starts_as_binary_plan(path).unwrap_or_else(|error| {
            log(format_args!("{}: skipped, as it cannot be read: {error}", shown(path)));
            false
        })
}

/// Terraform and OpenTofu write the entry `tfplan` first, which tells a plan from a zip such as a Lambda package.
fn starts_as_binary_plan(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut start)?;
    Ok(match start.get(NAME_LENGTH_AT..) {
        _ if start.starts_with(b"{") => Input::open("", path).is_ok_and(|input| input.is_binary_plan()),
        Some([6, 0, _, _, name @ ..]) => start.starts_with(b"PK") && name.starts_with(b"tfplan"),
        _ => false,
    })
}
