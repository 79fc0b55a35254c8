//! The id of a comment when `--id` gives none.

use std::path::{Path, PathBuf};

use crate::cli::forge::ci::variable;
use crate::cli::inputs::with_slashes;
use crate::cli::project;

/// `DIRECTORY:WORKSPACE:PLANS`, with paths from the repository's root, so that it is the same on every runner.
/// Posted markers hold it, so this form must never change.
pub fn default(plans: &[PathBuf]) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let root = project::root(&here);
    let relative = |path: &Path| with_slashes(path.strip_prefix(root).unwrap_or(path));
    let directory = Some(relative(&here)).filter(|directory| !directory.is_empty()).unwrap_or_else(|| ".".to_owned());
    let selected = || {
        let data = variable("TF_DATA_DIR").unwrap_or_else(|| ".terraform".to_owned());
        Some(std::fs::read_to_string(Path::new(&data).join("environment")).ok()?.trim().to_owned())
    };
    let workspace = variable("TF_WORKSPACE").or_else(selected).unwrap_or_else(|| "default".to_owned());
    let plans: Vec<_> = plans.iter().map(|plan| relative(plan)).collect();
    format!("{directory}:{workspace}:{}", if plans.is_empty() { "stdin".to_owned() } else { plans.join(",") })
}
