//! A plan's JSON, and the binary plan beside it. The binary one is what gets applied, so the JSON is read in its place
//! only if it was made from it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tfsift::{Input, Source};

use super::terminal::{log, shown};
use super::terraform::Launcher;

/// Terragrunt gives every plan one file name, so these are named by their directory.
pub const COMMON_NAMES: [&str; 2] = ["tfplan", "plan"];
/// Any other extension may tell two plans apart, as in `tfplan.prod`.
const BINARY_EXTENSIONS: [&str; 5] = ["tfplan", "plan", "out", "bin", "binary"];
/// A zip's first header ends with the length of its entry's name, that of its extra field, and the name.
const NAME_LENGTH_AT: usize = 26;

/// The binary plans whose JSON would be saved under this name.
pub fn binary_plans_beside(json: &Path) -> Vec<PathBuf> {
    if json.extension().is_none_or(|extension| extension != "json") {
        return Vec::new();
    }
    let bare = json.with_extension("");
    let mut stems = vec![bare.clone()];
    if COMMON_NAMES.iter().any(|name| bare.ends_with(name)) {
        // `plan.json` may be of `tfplan`, unless that has a JSON of its own name.
        for name in COMMON_NAMES {
            let stem = bare.with_file_name(name);
            if stem != bare && !stem.with_added_extension("json").exists() {
                stems.push(stem);
            }
        }
    }
    let mut plans = Vec::new();
    for stem in stems {
        plans.extend(BINARY_EXTENSIONS.map(|extension| stem.with_added_extension(extension)));
        plans.push(stem);
    }
    plans.retain(|path| is_binary_plan(path));
    plans
}

/// Fails unless the JSON is known to be that of the binary plan.
pub fn check_same(json: &Input, binary: &Path, launcher: &Launcher) -> Result<(), String> {
    let stale = format!("it is not of the binary plan {} beside it; {}", shown(binary), save_again(binary));
    if let (Some(own), Some(other)) = (json.timestamp(), timestamp(binary)) {
        return if own == other { Ok(()) } else { Err(stale) };
    }
    // An encrypted plan, a bookmark and a plan from an older Terraform have no timestamp to read.
    let shown_again = launcher
        .show(binary)
        .map_err(|problem| format!("nothing says that it is of {} beside it: {problem}", shown(binary)))?;
    let fresh = Input::read("", shown_again.json.as_slice()).map_err(|error| error.to_string())?;
    if json.is_same_plan(&fresh) { Ok(()) } else { Err(stale) }
}

/// Fails if the binary plan is known to be the later one.
pub fn check_not_older(json: &Input, binary: &Path) -> Result<(), String> {
    match (json.timestamp(), timestamp(binary)) {
        (Some(own), Some(other)) if own < other => {
            Err(format!("it is older than the binary plan {} beside it; {}", shown(binary), save_again(binary)))
        }
        _ => Ok(()),
    }
}

/// That of the one binary plan beside a JSON file which was made in the same second.
pub fn source_beside(path: &Path, json: &Input) -> Option<Source> {
    let plans: Vec<_> = binary_plans_beside(path).iter().filter_map(|binary| Input::open("", binary).ok()).collect();
    let made = if plans.is_empty() { return None } else { json.timestamp()? };
    match plans.iter().filter(|plan| plan.timestamp().as_ref() == Some(&made)).collect::<Vec<_>>()[..] {
        [only] => Source::of_saved_plan(only).ok(),
        _ => None,
    }
}

fn save_again(binary: &Path) -> String {
    format!("save `terraform show -json {}` again, or delete one of the two", shown(binary))
}

fn timestamp(binary: &Path) -> Option<String> {
    Input::open("", binary).ok()?.timestamp()
}

pub fn is_binary_plan(path: &Path) -> bool {
    // Opening a named pipe would hang.
    if !path.is_file() {
        return false;
    }
    starts_as_binary_plan(path).unwrap_or_else(|error| {
        log(format_args!("{}: skipped, as it cannot be read: {error}", shown(path)));
        false
    })
}

/// Terraform and OpenTofu write the entry `tfplan` first, which tells a plan from a zip such as a Lambda package.
fn starts_as_binary_plan(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut start)?;
    if start.starts_with(b"{") {
        return Ok(Input::open("", path).is_ok_and(|input| input.is_binary_plan()));
    }
    Ok(match start.get(NAME_LENGTH_AT..) {
        Some([6, 0, _, _, name @ ..]) => start.starts_with(b"PK") && name.starts_with(b"tfplan"),
        _ => false,
    })
}
