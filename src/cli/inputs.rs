//! From the PLAN arguments to named inputs, read in parallel and sifted together.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tfsift::{Input, Report, Run};

use super::exit::Failure;
use super::folder::{COMMON_NAMES, Folder};
use super::project::RuleSources;
use super::terminal::shown;
use super::terraform;

/// A run that ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// The PLAN arguments, the program that reads the binary ones, and what is known of how they were made.
pub struct Plans {
    pub paths: Vec<PathBuf>,
    pub terraform: Option<PathBuf>,
    /// The exit status and the output of the command that planned.
    pub status: Option<i32>,
    pub log: Option<PathBuf>,
}

impl Plans {
    /// Of a folder, it also says which rule file is in force.
    pub fn find(&self, rules: &RuleSources) -> Result<Vec<Source>, Failure> {
        find(&self.paths, rules)
    }

    pub fn failed_with(&self) -> Option<i32> {
        self.status.filter(|status| !matches!(status, 0 | 2))
    }

    /// A lone source that cannot be read is a failure. One of several is reported beside the others.
    pub fn sift(&self, rules: &RuleSources) -> Result<Report, Failure> {
        let loaded = rules.load()?;
        let mut run = Run::default();
        self.status.into_iter().for_each(|status| run.set_plan_status(status));
        if let Some(path) = &self.log {
            let log = std::fs::read(path).map_err(|error| format!("{}: cannot be read: {error}", shown(path)))?;
            run.set_plan_log(&encoding_rs::UTF_8.decode(&log).0);
        }
        let sources = match self.find(rules) {
            // A command that failed may have written no plan at all, and that is the better message.
            Err(_) if self.failed_with().is_some() => Vec::new(),
            sources => sources?,
        };
        for (source, input) in sources.iter().zip(read_all(&sources, self.terraform.as_deref())) {
            match input {
                Ok(input) => run.add(input),
                Err(problem) => run.add_unreadable(&source.name, &problem),
            }
        }
        run.sift(&loaded).map_err(|error| match sources.first() {
            Some(only) => only.failure(&problem(error)),
            None => error.into(),
        })
    }
}

/// One file, or standard input.
pub struct Source {
    name: String,
    /// `None` for standard input.
    path: Option<PathBuf>,
}

fn find(paths: &[PathBuf], rules: &RuleSources) -> Result<Vec<Source>, Failure> {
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
            sources.extend(folder.plans.into_iter().map(|plan| Source { name: name(&plan), path: Some(plan) }));
            rule_files.extend(folder.rule_files);
        } else {
            let name = stack_name(path);
            let name = if paths.len() == 1 { name.file_name().map_or(name.as_path(), Path::new) } else { &name };
            sources.push(Source { name: with_slashes(name), path: Some(path.clone()) });
        }
    }
    if paths.iter().any(|path| path.is_dir()) {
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
        Self { name: "stdin".to_owned(), path: None }
    }

    /// The error does not name the source; `failure` adds that.
    pub fn read(&self, program: Option<&Path>) -> Result<Input, String> {
        let Some(path) = &self.path else { return Input::read(&self.name, io::stdin().lock()).map_err(problem) };
        let input = Input::open(&self.name, path).map_err(problem)?;
        if !input.is_binary_plan() {
            return Ok(input);
        }
        Input::read(&self.name, terraform::show_json(path, program)?.as_slice()).map_err(problem)
    }

    pub fn failure(&self, problem: &str) -> Failure {
        let place = self.path.as_deref().map_or("standard input".to_owned(), shown);
        format!("{place}: {problem}").into()
    }
}

fn problem(error: tfsift::Error) -> String {
    if let tfsift::Error::Plan { problem, .. } = error { problem } else { error.to_string() }
}

fn read_all(sources: &[Source], program: Option<&Path>) -> Vec<Result<Input, String>> {
    let (started, done) = (Instant::now(), AtomicUsize::new(0));
    let show_progress = |line: &str| {
        if sources.len() > 1 && io::stderr().is_terminal() && started.elapsed() > PROGRESS_DELAY {
            let _ = write!(io::stderr().lock(), "\r{line:40}\r");
        }
    };
    let inputs = sources.par_iter().map(|source| {
        let input = source.read(program);
        show_progress(&format!("Read {} of {} plans", done.fetch_add(1, Ordering::Relaxed) + 1, sources.len()));
        input
    });
    let inputs = inputs.collect();
    show_progress("");
    inputs
}
