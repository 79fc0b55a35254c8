//! From the PLAN arguments to named inputs, read in parallel.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tfsift::Input;

use super::exit::Failure;
use super::folder::{COMMON_NAMES, Folder};
use super::project::RuleSources;
use super::terminal::{show_progress, shown};
use super::terraform::{self, Terraform};

/// A run that ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// One file, or standard input.
pub struct Source {
    pub name: String,
    /// `None` for standard input.
    path: Option<PathBuf>,
    pub is_in_folder: bool,
}

pub struct Read {
    pub input: Input,
    /// What turned it into JSON, if it was binary.
    pub terraform: Option<Terraform>,
}

/// An error does not name its source; [`Source::failure`] adds that.
pub type AllRead = Vec<(Source, Result<Read, String>)>;

/// Of a folder, it also says which of `rules` are in force.
pub fn find(paths: &[PathBuf], rules: Option<&RuleSources>) -> Result<Vec<Source>, Failure> {
    if paths.is_empty() && io::stdin().is_terminal() {
        return Err(
            "no plan was given, and standard input is a terminal; run `terraform show -json tfplan | tfsift`".into()
        );
    }
    let (mut sources, mut rule_files) = (Vec::new(), Vec::new());
    for path in paths {
        if path.as_os_str() == "-" {
            sources.push(Source::stdin());
        } else if path.is_dir() {
            let (folder, base) = (Folder::read(path)?, if paths.len() == 1 { path } else { Path::new("") });
            let name = |plan: &Path| with_slashes(&stack_name(plan.strip_prefix(base).unwrap_or(plan)));
            sources.extend(folder.plans.into_iter().map(|plan| Source {
                name: name(&plan),
                path: Some(plan),
                is_in_folder: true,
            }));
            rule_files.extend(folder.rule_files);
        } else {
            sources.push(Source::file(path, paths.len() == 1));
        }
    }
    if let Some(rules) = rules.filter(|_| paths.iter().any(|path| path.is_dir())) {
        rules.announce(&rule_files);
    }
    sources.extend(paths.is_empty().then(Source::stdin));
    Ok(sources)
}

fn stack_name(path: &Path) -> PathBuf {
    let has_common_name = path.file_stem().is_some_and(|stem| COMMON_NAMES.iter().any(|name| stem == *name));
    match path.parent().filter(|parent| has_common_name && parent.file_name().is_some()) {
        Some(directory) => directory.to_owned(),
        None if path.extension().is_some_and(|extension| extension == "json") => path.with_extension(""),
        None => path.to_owned(),
    }
}

/// Spells a path alike on every system, because names end up in comment markers.
pub fn with_slashes(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Source {
    fn stdin() -> Self {
        Self { name: "stdin".to_owned(), path: None, is_in_folder: false }
    }

    fn file(path: &Path, is_alone: bool) -> Self {
        let name = stack_name(path);
        let name = if is_alone { name.file_name().map_or(name.as_path(), Path::new) } else { &name };
        Self { name: with_slashes(name), path: Some(path.to_owned()), is_in_folder: false }
    }

    /// The plan that `--plan` has made.
    pub fn planned(place: Option<&PathBuf>, json: &[u8], terraform: Terraform) -> (Self, Result<Read, String>) {
        let source = Self::file(place.map_or(Path::new("plan"), PathBuf::as_path), true);
        let read = source.read_shown(json, terraform);
        (source, read)
    }

    fn read(&self, program: Option<&Path>) -> Result<Read, String> {
        let input = match &self.path {
            Some(path) => Input::open(&self.name, path),
            None => Input::read(&self.name, io::stdin().lock()),
        };
        match (input.map_err(problem)?, &self.path) {
            (input, Some(path)) if input.is_binary_plan() => {
                let (json, terraform) = terraform::show_json(path, program, None)?;
                self.read_shown(&json, terraform)
            }
            (input, _) => Ok(Read { input, terraform: None }),
        }
    }

    fn read_shown(&self, json: &[u8], terraform: Terraform) -> Result<Read, String> {
        Ok(Read { input: Input::read(&self.name, json).map_err(problem)?, terraform: Some(terraform) })
    }

    pub fn failure(&self, problem: &str) -> Failure {
        let place = self.path.as_deref().map_or("standard input".to_owned(), shown);
        format!("{place}: {problem}").into()
    }
}

fn problem(error: tfsift::Error) -> String {
    if let tfsift::Error::Plan { problem, .. } = error { problem } else { error.to_string() }
}

pub fn read_all(sources: Vec<Source>, program: Option<&Path>) -> AllRead {
    let (started, done, count) = (Instant::now(), AtomicUsize::new(0), sources.len());
    let show = |line: &str| {
        if count > 1 && started.elapsed() > PROGRESS_DELAY {
            show_progress(line);
        }
    };
    let all = sources.into_par_iter().map(|source| {
        let read = source.read(program);
        show(&format!("Read {} of {count} plans", done.fetch_add(1, Ordering::Relaxed) + 1));
        (source, read)
    });
    let all = all.collect();
    show("");
    all
}
