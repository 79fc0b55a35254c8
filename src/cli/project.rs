//! The rules in force in the working directory.
//!
//! A branch cannot vouch for itself. Where there is a base, the base's rule file is in force, and the checkout's can only
//! add what shows, masks or guards more.

use std::fs;
use std::path::{Path, PathBuf};

use tfsift::Rules;

use super::base::Base;
use super::exit::Failure;
use super::git::Repository;
pub use super::git::root;
use super::terminal::{log, shown, with_slashes};

pub const RULE_FILE: &str = ".tfsift.toml";

/// Gives the content of a file in some commit, by its path from the root, or `None` if the commit has no such file.
pub type ReadFile<'r> = dyn Fn(&str) -> Result<Option<Vec<u8>>, String> + 'r;

/// What is added to the built-in rules.
pub struct RuleSources {
    pub file: RuleFile,
    pub base: Option<Base>,
    pub unordered: Vec<String>,
    pub schemas: Vec<PathBuf>,
}

pub enum RuleFile {
    Nearest,
    /// Of the nearest, only what shows, masks or guards more.
    NearestWithoutHiding,
    /// It is trusted, whether or not there is a base.
    Given(PathBuf),
    None,
    /// Both `--config` and `--no-config`. It fails only on loading, so that `comment` posts the failure.
    Conflict,
}

/// Where a rule file may be.
struct Place {
    /// From the working directory. The report calls the file by this.
    relative: PathBuf,
    from_root: String,
}

struct Content {
    name: String,
    bytes: Vec<u8>,
}

/// One rule file as the base has it.
struct InBase {
    now: Option<Content>,
    /// As it was when the branch left the base, or else as it is now. Empty if there was none.
    at_branching: Vec<u8>,
}

impl RuleSources {
    /// `from_forge` reads the base's files where the clone lacks the base.
    pub fn load(&self, from_forge: Option<&ReadFile>) -> Result<Rules, Failure> {
        let mut rules = Rules::builtin()?;
        match &self.file {
            RuleFile::Conflict => return Err("--config and --no-config exclude each other; give one".into()),
            RuleFile::None => {}
            RuleFile::Given(path) => rules.add_file(&path.display().to_string(), &read(path)?)?,
            RuleFile::Nearest | RuleFile::NearestWithoutHiding => {
                let here = std::env::current_dir().unwrap_or_default();
                self.add_first(&mut rules, root(&here), &places_upwards(&here), from_forge)?;
            }
        }
        for list in &self.unordered {
            rules.add_unordered(list)?;
        }
        for path in &self.schemas {
            rules.add_schema(&path.display().to_string(), &read(path)?)?;
        }
        Ok(rules)
    }

    /// Adds the file in the first of `places` that has one. The base and the checkout are searched each on its own, so a
    /// branch cannot put the base's file out of force by deleting it or by adding a nearer one.
    fn add_first(
        &self,
        rules: &mut Rules,
        root: &Path,
        places: &[Place],
        from_forge: Option<&ReadFile>,
    ) -> Result<(), Failure> {
        let own = self.read_checkout(root, places)?;
        let Some(base) = &self.base else {
            if let Some(own) = &own {
                self.add_trusted(rules, own)?;
            }
            return Ok(());
        };

        let mut in_base = InBase { now: None, at_branching: Vec::new() };
        match read_base(base, root, places, from_forge) {
            Ok(found) => in_base = found,
            Err(advice) => rules.set_base_unread(&advice),
        }
        if let Some(file) = &in_base.now {
            self.add_trusted(rules, file)?;
        }
        match (&own, &in_base.now) {
            (Some(own), _) => rules.add_branch_file(&own.name, &in_base.at_branching, &own.bytes)?,
            (None, Some(deleted)) => rules.add_branch_file(&deleted.name, &in_base.at_branching, b"")?,
            (None, None) => {}
        }
        Ok(())
    }

    fn add_trusted(&self, rules: &mut Rules, file: &Content) -> Result<(), tfsift::Error> {
        if matches!(self.file, RuleFile::NearestWithoutHiding) {
            rules.add_file_without_hiding(&file.name, &file.bytes)
        } else {
            rules.add_file(&file.name, &file.bytes)
        }
    }

    fn read_checkout(&self, root: &Path, places: &[Place]) -> Result<Option<Content>, Failure> {
        match first_in_checkout(places) {
            Some(place) => Ok(Some(self.read_found(root, &place.relative)?)),
            None => Ok(None),
        }
    }

    fn read_found(&self, root: &Path, path: &Path) -> Result<Content, Failure> {
        if self.base.is_some() && !is_file_of_checkout(path, root) {
            let advice = "make it one, or name the rules with --config";
            return Err(format!("{}: this is no file within the repository; {advice}", shown(path)).into());
        }
        Ok(Content { name: path.display().to_string(), bytes: read(path)? })
    }

    /// For a folder of plans, with these rule files in it. One file serves all plans, which a user with a file beside
    /// each plan would not expect. So this names that file, and takes from the others what cannot hide anything.
    pub fn add_from_folder(&self, rules: &mut Rules, files: &[PathBuf]) -> Result<(), Failure> {
        let is_searched = matches!(self.file, RuleFile::Nearest | RuleFile::NearestWithoutHiding);
        let used = self.path();
        if is_searched && self.base.is_some() {
            log("using the base's rules for every plan");
        } else if let Some(path) = &used {
            log(format_args!("using the rules in {} for every plan", shown(path)));
        }

        let here = std::env::current_dir().unwrap_or_default();
        let used = used.and_then(|path| path.canonicalize().ok());
        for path in files {
            if path.canonicalize().ok() == used {
                continue;
            }
            if is_searched {
                let file = self.read_found(root(&here), path)?;
                rules.add_file_without_hiding(&file.name, &file.bytes)?;
                log(format_args!("{} only shows, masks and guards; one rule file serves all plans", shown(path)));
            } else {
                log(format_args!("{} is not used; one rule file serves all plans, and --config names it", shown(path)));
            }
        }
        Ok(())
    }

    fn path(&self) -> Option<PathBuf> {
        match &self.file {
            RuleFile::Nearest | RuleFile::NearestWithoutHiding => {
                let places = places_upwards(&std::env::current_dir().ok()?);
                first_in_checkout(&places).map(|place| place.relative.clone())
            }
            RuleFile::Given(path) => Some(path.clone()),
            RuleFile::None | RuleFile::Conflict => None,
        }
    }
}

/// From the working directory as far as the repository's root.
fn places_upwards(here: &Path) -> Vec<Place> {
    let within = here.strip_prefix(root(here)).unwrap_or(Path::new(""));
    let mut places = Vec::new();
    for (levels_up, directory) in within.ancestors().enumerate() {
        let relative = PathBuf::from("../".repeat(levels_up) + RULE_FILE);
        places.push(Place { relative, from_root: with_slashes(&directory.join(RULE_FILE)) });
    }
    places
}

fn first_in_checkout(places: &[Place]) -> Option<&Place> {
    places.iter().find(|place| place.relative.exists())
}

/// A link could lead to a secret of the runner or of `.git`, which an error would then quote.
fn is_file_of_checkout(path: &Path, root: &Path) -> bool {
    let (Ok(target), Ok(root)) = (path.canonicalize(), root.canonicalize()) else { return false };
    target.is_file() && target.starts_with(&root) && !target.starts_with(root.join(".git"))
}

/// The error says what to do.
fn read_base(base: &Base, root: &Path, places: &[Place], from_forge: Option<&ReadFile>) -> Result<InBase, String> {
    let repository = Repository::at(root);
    let commit = base.find(&repository);
    let mut now = match &commit {
        Some(commit) => read_first(places, &|path| repository.file(commit, path)),
        None => Err(base.how_to_fetch()),
    };
    if now.is_err()
        && let Some(from_forge) = from_forge
    {
        match read_first(places, from_forge) {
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
        && let Ok(then) = read_first(places, &|path| repository.file(&branching, path))
    {
        at_branching = then.map(|file| file.bytes);
    }
    Ok(InBase { now, at_branching: at_branching.unwrap_or_default() })
}

fn read_first(places: &[Place], read_file: &ReadFile) -> Result<Option<Content>, String> {
    for place in places {
        if let Some(bytes) = read_file(&place.from_root)? {
            return Ok(Some(Content { name: place.relative.display().to_string(), bytes }));
        }
    }
    Ok(None)
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    fs::read(path).map_err(|error| format!("{}: cannot be read: {error}", shown(path)).into())
}
