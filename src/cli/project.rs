//! The rules in force in the working directory.
//!
//! A branch cannot vouch for itself. Where there is a base, the base's rule file is in force, and the checkout's can only
//! add what shows, masks or guards more.

use std::fs;
use std::path::{Path, PathBuf};

use tfsift::{Rules, Stack};

use super::base::Base;
use super::exit::Failure;
use super::git::Repository;
use super::terminal::{log, shown, with_slashes};

pub const RULE_FILE: &str = ".tfsift.toml";
pub const LEARNED_FILE: &str = ".tfsift.learned.toml";

/// Gives the content of a file in some commit, by its path from the root, or `None` if the commit has no such file.
pub type ReadFile<'r> = dyn Fn(&str) -> Result<Option<Vec<u8>>, String> + 'r;

/// What is added to the built-in rules.
pub struct RuleSources {
    pub file: RuleFileChoice,
    pub base: Option<Base>,
    pub unordered: Vec<String>,
    pub schemas: Vec<PathBuf>,
}

pub enum RuleFileChoice {
    /// Without `may_hide`, only what shows, masks or guards more is taken from it.
    Nearest {
        may_hide: bool,
    },
    /// It is trusted, whether or not there is a base.
    Given(PathBuf),
    None,
    /// Both `--config` and `--no-config`. It fails only on loading, so that `comment` posts the failure.
    Conflict,
}

/// Where a rule file may be.
struct RuleFilePath {
    /// From the working directory. The report calls the file by this.
    relative: PathBuf,
    from_root: String,
}

struct RuleText {
    name: String,
    bytes: Vec<u8>,
}

/// One rule file as the base has it.
#[derive(Default)]
struct InBase {
    now: Option<RuleText>,
    /// As it was when the branch left the base, or else as it is now. Empty if there was none.
    at_branching: Vec<u8>,
}

impl RuleSources {
    /// `from_forge` reads the base's files where the clone lacks the base.
    pub fn load(&self, from_forge: Option<&ReadFile>) -> Result<Rules, Failure> {
        let mut rules = Rules::builtin()?;
        match &self.file {
            RuleFileChoice::Conflict => return Err("--config and --no-config exclude each other; give one".into()),
            RuleFileChoice::None => {}
            RuleFileChoice::Given(path) => rules.add_file(&path.display().to_string(), &read(path)?)?,
            RuleFileChoice::Nearest { may_hide } => self.add_nearest(&mut rules, *may_hide, from_forge)?,
        }
        for list in &self.unordered {
            rules.add_unordered(list)?;
        }
        for path in &self.schemas {
            rules.add_schema(&path.display().to_string(), &read(path)?)?;
        }
        Ok(rules)
    }

    /// The base and the checkout are searched each on its own, so a branch cannot put the base's file out of force by
    /// deleting it or by adding a nearer one.
    fn add_nearest(&self, rules: &mut Rules, may_hide: bool, from_forge: Option<&ReadFile>) -> Result<(), Failure> {
        let add_trusted = if may_hide { Rules::add_file } else { Rules::add_file_without_hiding };
        let repository = Repository::of_working_directory();
        let own = nearest_in_checkout(&repository).map(|path| self.read_found(&repository.root, &path)).transpose()?;
        let Some(base) = &self.base else {
            if let Some(own) = &own {
                add_trusted(rules, &own.name, &own.bytes)?;
            }
            return Ok(());
        };

        let mut in_base = InBase::default();
        match read_base(base, &repository, from_forge) {
            Ok(found) => in_base = found,
            Err(advice) => rules.set_base_unread(&advice),
        }
        if let Some(file) = &in_base.now {
            add_trusted(rules, &file.name, &file.bytes)?;
        }
        match (&own, &in_base.now) {
            (Some(own), _) => rules.add_branch_file(&own.name, &in_base.at_branching, &own.bytes)?,
            (None, Some(deleted)) => rules.add_branch_file(&deleted.name, &in_base.at_branching, b"")?,
            (None, None) => {}
        }
        Ok(())
    }

    /// Adds the learned rules in a stack's directory, if it has any. Where there is a base, they are the base's.
    pub fn add_learned(&self, rules: &mut Rules, stack: &Stack, from_forge: Option<&ReadFile>) -> Result<(), Failure> {
        let (RuleFileChoice::Nearest { may_hide: true }, Some(directory)) = (&self.file, &stack.directory) else {
            return Ok(());
        };
        let (repository, path) = (Repository::of_working_directory(), directory.join(LEARNED_FILE));
        if !path.exists() {
            return Ok(());
        }
        let own =
            self.read_found(&repository.root, path.strip_prefix(&repository.working_directory).unwrap_or(&path))?;
        let Some(base) = &self.base else { return Ok(rules.add_learned(&own.name, &own.bytes, stack)?) };

        let (directory, root) = (directory.canonicalize()?, repository.root.canonicalize()?);
        let from_root = with_slashes(&directory.strip_prefix(root)?.join(LEARNED_FILE));
        let in_clone = base.find(&repository).and_then(|commit| repository.file(&commit, &from_root).ok());
        // These rules only hide, so without the base's there is merely more to read.
        let approved = in_clone.or_else(|| from_forge?(&from_root).ok()).flatten().unwrap_or_default();
        if approved != own.bytes {
            rules.add_branch_file(&own.name, &approved, &own.bytes)?;
        }
        if let Err(error) = rules.add_learned(&own.name, &approved, stack) {
            log(format_args!("the base's learned rules are not used: {error}"));
        }
        Ok(())
    }

    fn read_found(&self, root: &Path, path: &Path) -> Result<RuleText, Failure> {
        if self.base.is_some() && !is_file_of_checkout(path, root) {
            let advice = "make it one, or name the rules with --config";
            return Err(format!("{}: this is no file within the repository; {advice}", shown(path)).into());
        }
        Ok(RuleText { name: path.display().to_string(), bytes: read(path)? })
    }

    /// For a folder of plans, with these rule files in it. One file serves all plans, which a user with a file beside
    /// each plan would not expect. So this names that file, and takes from the others what cannot hide anything.
    pub fn add_from_folder(&self, rules: &mut Rules, files: &[PathBuf]) -> Result<(), Failure> {
        let repository = Repository::of_working_directory();
        let (used, is_searched) = match &self.file {
            RuleFileChoice::Nearest { .. } => (nearest_in_checkout(&repository), true),
            RuleFileChoice::Given(path) => (Some(path.clone()), false),
            RuleFileChoice::None | RuleFileChoice::Conflict => (None, false),
        };
        if is_searched && self.base.is_some() {
            log("using the base's rules for every plan");
        } else if let Some(path) = &used {
            log(format_args!("using the rules in {} for every plan", shown(path)));
        }

        let used = used.and_then(|path| path.canonicalize().ok());
        for path in files {
            if path.canonicalize().ok() == used {
                continue;
            }
            if is_searched {
                let file = self.read_found(&repository.root, path)?;
                rules.add_file_without_hiding(&file.name, &file.bytes)?;
                log(format_args!("{} only shows, masks and guards; one rule file serves all plans", shown(path)));
            } else {
                log(format_args!("{} is not used; one rule file serves all plans, and --config names it", shown(path)));
            }
        }
        Ok(())
    }
}

/// From the working directory as far as the repository's root.
fn paths_upwards(repository: &Repository) -> Vec<RuleFilePath> {
    let within = repository.working_directory.strip_prefix(&repository.root).unwrap_or(Path::new(""));
    let mut paths = Vec::new();
    for (levels_up, directory) in within.ancestors().enumerate() {
        let relative = PathBuf::from("../".repeat(levels_up) + RULE_FILE);
        paths.push(RuleFilePath { relative, from_root: with_slashes(&directory.join(RULE_FILE)) });
    }
    paths
}

fn nearest_in_checkout(repository: &Repository) -> Option<PathBuf> {
    paths_upwards(repository).into_iter().map(|path| path.relative).find(|path| path.exists())
}

/// A link could lead to a secret of the runner or of `.git`, which an error would then quote.
fn is_file_of_checkout(path: &Path, root: &Path) -> bool {
    let (Ok(target), Ok(root)) = (path.canonicalize(), root.canonicalize()) else { return false };
    target.is_file() && target.starts_with(&root) && !target.starts_with(root.join(".git"))
}

/// The error says what to do.
fn read_base(base: &Base, repository: &Repository, from_forge: Option<&ReadFile>) -> Result<InBase, String> {
    let commit = base.find(repository);
    let mut now = match &commit {
        Some(commit) => read_nearest(repository, &|path| repository.file(commit, path)),
        None => Err(base.how_to_fetch()),
    };
    if now.is_err()
        && let Some(from_forge) = from_forge
    {
        match read_nearest(repository, from_forge) {
            Ok(found) => now = Ok(found),
            Err(problem) => log(format_args!("the forge did not give the base's rules: {problem}")),
        }
    }
    let now = now?;
    if let Some(file) = &now {
        // This is no failure of the run, or no pull request could mend the file.
        let checked = Rules::builtin().and_then(|mut rules| rules.add_file(&file.name, &file.bytes));
        checked.map_err(|error| format!("mend {error}"))?;
    }

    // A branch that is merely behind has not edited what the base has changed since.
    let mut at_branching = now.as_ref().map(|file| file.bytes.clone());
    if let (Some(commit), Some(head)) = (commit, repository.commit("HEAD"))
        && let Some(branching) = repository.merge_base(&commit, &head)
        && branching != commit
        && let Ok(then) = read_nearest(repository, &|path| repository.file(&branching, path))
    {
        at_branching = then.map(|file| file.bytes);
    }
    Ok(InBase { now, at_branching: at_branching.unwrap_or_default() })
}

fn read_nearest(repository: &Repository, read_file: &ReadFile) -> Result<Option<RuleText>, String> {
    for path in paths_upwards(repository) {
        if let Some(bytes) = read_file(&path.from_root)? {
            return Ok(Some(RuleText { name: path.relative.display().to_string(), bytes }));
        }
    }
    Ok(None)
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    fs::read(path).map_err(|error| format!("{}: cannot be read: {error}", shown(path)).into())
}
