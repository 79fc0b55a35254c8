//! From the PLAN arguments to named inputs, read in parallel.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tfsift::{Input, Source};

use super::exit::Failure;
use super::folder;
use super::project::RULE_FILE;
use super::terminal::{log, show_progress, shown, with_slashes};
use super::terraform::{Launcher, ShowOutput, Terraform};
use super::twins::{self, COMMON_NAMES};

/// A run that ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// One file, or standard input.
pub struct PlanSource {
    pub name: String,
    /// `None` for standard input.
    path: Option<PathBuf>,
    pub is_in_folder: bool,
}

pub struct LoadedPlan {
    pub input: Input,
    /// What turned it into JSON, if it was binary.
    pub terraform: Option<Terraform>,
    /// From the binary plan, or from the one beside the JSON.
    pub source: Option<Source>,
}

/// What plans are read for.
#[derive(Clone, Copy, PartialEq)]
pub enum ReadFor {
    Report,
    /// The exit status may decide whether the binary plan is applied.
    Gate,
    /// `--since`. Nobody applies these.
    Earlier,
}

/// An error does not name its source; [`PlanSource::failure`] adds that.
pub type AllRead = Vec<(PlanSource, Result<LoadedPlan, String>)>;

pub struct FoundPlans {
    pub sources: Vec<PlanSource>,
    /// Those in the folders.
    pub rule_files: Vec<PathBuf>,
}

pub fn find(paths: &[PathBuf]) -> Result<FoundPlans, Failure> {
    if paths.is_empty() {
        if io::stdin().is_terminal() {
            let advice = "run `terraform show -json tfplan | tfsift`";
            return Err(format!("no plan was given, and standard input is a terminal; {advice}").into());
        }
        return Ok(FoundPlans { sources: vec![PlanSource::stdin()], rule_files: Vec::new() });
    }
    let is_alone = paths.len() == 1;
    let mut sources = Vec::new();
    let mut rule_files = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" {
            sources.push(PlanSource::stdin());
        } else if path.is_dir() {
            let files = folder::files_in(path)?;
            let plans = folder::plans_among(&files);
            if plans.is_empty() {
                let advice = "save `terraform show -json tfplan` in it, or name a plan file";
                return Err(format!("{}: this folder holds no plan, in JSON or binary; {advice}", shown(path)).into());
            }
            for plan in plans {
                let within = if is_alone { plan.strip_prefix(path).unwrap_or(plan) } else { plan };
                let name = with_slashes(&stack_name(within));
                sources.push(PlanSource { name, path: Some(plan.clone()), is_in_folder: true });
            }
            rule_files.extend(files.into_iter().filter(|file| file.ends_with(RULE_FILE)));
        } else {
            sources.push(PlanSource::file(path, is_alone));
        }
    }
    Ok(FoundPlans { sources, rule_files })
}

fn stack_name(path: &Path) -> PathBuf {
    let has_common_name = path.file_stem().is_some_and(|stem| COMMON_NAMES.iter().any(|name| stem == *name));
    if has_common_name
        && let Some(directory) = path.parent()
        && directory.file_name().is_some()
    {
        return directory.to_owned();
    }
    if path.extension().is_some_and(|extension| extension == "json") {
        return path.with_extension("");
    }
    path.to_owned()
}

impl PlanSource {
    fn stdin() -> Self {
        Self { name: "stdin".to_owned(), path: None, is_in_folder: false }
    }

    fn file(path: &Path, is_alone: bool) -> Self {
        let whole = stack_name(path);
        let name = match whole.file_name() {
            Some(last) if is_alone => Path::new(last),
            _ => &whole,
        };
        Self { name: with_slashes(name), path: Some(path.to_owned()), is_in_folder: false }
    }

    /// The plan that `--plan` has made.
    pub fn planned(place: Option<&PathBuf>, plan: ShowOutput) -> (Self, Result<LoadedPlan, String>) {
        let source = Self::file(place.map_or(Path::new("plan"), PathBuf::as_path), true);
        let read = source.read_shown(plan);
        (source, read)
    }

    fn read(&self, launcher: &Launcher, purpose: ReadFor) -> Result<LoadedPlan, String> {
        let Some(path) = &self.path else {
            return Ok(LoadedPlan {
                input: Input::read(&self.name, io::stdin().lock()).map_err(problem)?,
                terraform: None,
                source: None,
            });
        };
        let input = Input::open(&self.name, path).map_err(problem)?;
        if input.is_binary_plan() {
            return self.read_shown(launcher.show(path)?);
        }
        if purpose != ReadFor::Earlier {
            for binary in twins::binary_plans_beside(path) {
                self.check_twin(&input, &binary, launcher, purpose)?;
            }
        }
        Ok(LoadedPlan { source: twins::source_beside(path, &input), input, terraform: None })
    }

    /// In a folder the JSON takes the binary plan's place, so it must be of that plan. A JSON file that the user
    /// names is only checked for being older, which is a warning unless the exit status is a gate.
    fn check_twin(&self, json: &Input, binary: &Path, launcher: &Launcher, purpose: ReadFor) -> Result<(), String> {
        if self.is_in_folder {
            return twins::check_same(json, binary, launcher);
        }
        match twins::check_not_older(json, binary) {
            Err(problem) if purpose == ReadFor::Report => {
                log(self.failure(&problem));
                Ok(())
            }
            checked => checked,
        }
    }

    fn read_shown(&self, plan: ShowOutput) -> Result<LoadedPlan, String> {
        let input = Input::read(&self.name, plan.json.as_slice()).map_err(problem)?;
        Ok(LoadedPlan { input, terraform: Some(plan.terraform), source: plan.source })
    }

    pub fn directory(&self) -> Option<&Path> {
        self.path.as_deref()?.parent()
    }

    pub fn failure(&self, problem: &str) -> Failure {
        let place = self.path.as_deref().map_or("standard input".to_owned(), shown);
        format!("{place}: {problem}").into()
    }
}

fn problem(error: tfsift::Error) -> String {
    match error {
        tfsift::Error::Plan { problem, .. } => problem,
        other => other.to_string(),
    }
}

pub fn read_all(sources: Vec<PlanSource>, launcher: &Launcher, purpose: ReadFor) -> AllRead {
    let started = Instant::now();
    let done = AtomicUsize::new(0);
    let count = sources.len();
    let show = |line: &str| {
        if count > 1 && started.elapsed() > PROGRESS_DELAY {
            show_progress(line);
        }
    };
    let read_one = |source: PlanSource| {
        let read = source.read(launcher, purpose);
        show(&format!("Read {} of {count} plans", done.fetch_add(1, Ordering::Relaxed) + 1));
        (source, read)
    };
    let all = sources.into_par_iter().map(read_one).collect();
    show("");
    all
}
