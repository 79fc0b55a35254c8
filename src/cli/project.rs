//! The repository around the working directory, and the rules in force there.

use std::fs;
use std::path::{Path, PathBuf};

use tfsift::Rules;

use super::exit::Failure;
use super::terminal::{log, shown};

pub const RULE_FILE: &str = ".tfsift.toml";

/// What is added to the built-in rules.
pub struct RuleSources {
    pub file: RuleFile,
    pub unordered: Vec<String>,
    pub schemas: Vec<PathBuf>,
}

pub enum RuleFile {
    Nearest,
    Given(PathBuf),
    None,
    /// Both `--config` and `--no-config`. It fails only on loading, so that `comment` posts the failure.
    Conflict,
}

impl RuleSources {
    pub fn load(&self) -> Result<Rules, Failure> {
        if matches!(self.file, RuleFile::Conflict) {
            return Err("--config and --no-config exclude each other; give one".into());
        }
        let mut rules = Rules::builtin()?;
        if let Some(path) = self.path() {
            rules.add_file(&path.display().to_string(), &read(&path)?)?;
        }
        for list in &self.unordered {
            rules.add_unordered(list)?;
        }
        for path in &self.schemas {
            rules.add_schema(&path.display().to_string(), &read(path)?)?;
        }
        Ok(rules)
    }

    /// One file serves all plans, which a user with a file beside each plan would not expect.
    pub fn announce(&self, beside_plans: &[PathBuf]) {
        let used = self.path();
        if let Some(path) = &used {
            log(format_args!("using the rules in {} for every plan", shown(path)));
        }
        let used = used.and_then(|path| path.canonicalize().ok());
        for path in beside_plans.iter().filter(|path| path.canonicalize().ok() != used) {
            log(format_args!("{} is not used; one rule file serves all plans, and --config names it", shown(path)));
        }
    }

    fn path(&self) -> Option<PathBuf> {
        match &self.file {
            RuleFile::Nearest => nearest_rule_file(),
            RuleFile::Given(path) => Some(path.clone()),
            RuleFile::None | RuleFile::Conflict => None,
        }
    }
}

/// The directory that holds `.git`, or else the working directory.
pub fn root(working_directory: &Path) -> &Path {
    working_directory.ancestors().find(|directory| directory.join(".git").exists()).unwrap_or(working_directory)
}

/// Looks upwards as far as the repository's root, and gives a relative path.
fn nearest_rule_file() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let levels = here.strip_prefix(root(&here)).ok()?.components().count();
    (0..=levels).map(|up| PathBuf::from("../".repeat(up) + RULE_FILE)).find(|path| path.exists())
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    fs::read(path).map_err(|error| format!("{}: cannot be read: {error}", shown(path)).into())
}
