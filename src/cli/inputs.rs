//! Gathers all that a run sifts: its plans, read or made, the earlier ones, and what is known of the plan step.

use std::path::{Path, PathBuf};

use tfsift::{Input, Report, Rules, Run, Stack};

use super::exit::Failure;
use super::planner::{self, PlanFlags};
use super::project::RuleSources;
use super::sources::{self, AllRead, Purpose, Read, Source};
use super::terminal::{one_line, shown};
use super::terraform::Launcher;
use super::{known_secrets, schemas, stack};

pub struct Plans {
    pub origin: Origin,
    /// Those of `--plan`, or without it those of the environment alone.
    pub flags: PlanFlags,
    /// `--since`.
    pub earlier: Option<PathBuf>,
    pub is_same_source: bool,
    pub purpose: Purpose,
    pub launcher: Launcher,
    /// Why there is no plan to read, if the caller knows.
    pub failure: Option<String>,
}

pub enum Origin {
    /// The PLAN arguments, with the exit status and the output of the command that planned.
    Files { paths: Vec<PathBuf>, status: Option<i32>, log: Option<PathBuf> },
    /// `--plan`.
    Plan,
}

impl Plans {
    /// What stands for the plans in the id of a comment.
    #[cfg(feature = "comment")]
    pub fn places(&self) -> &[PathBuf] {
        match &self.origin {
            Origin::Files { paths, .. } => paths,
            Origin::Plan => self.flags.place().map_or(&[], std::slice::from_ref),
        }
    }

    /// Whether tfsift makes the plan, and so is the only one to see Terraform's errors.
    pub fn is_planned(&self) -> bool {
        matches!(self.origin, Origin::Plan)
    }

    /// The configuration that is planned, or else the one in the working directory.
    pub fn stack(&self) -> Stack {
        stack::in_directory(&self.flags.directory, &self.flags.variable_files)
    }

    /// Gathers the run and gives it to `sift`. A lone source that cannot be read is a failure, while one of several is
    /// reported beside the others.
    pub fn run(
        &self,
        mut rules: Rules,
        rule_sources: &RuleSources,
        sift: impl FnOnce(&Run, &Rules) -> Result<Report, tfsift::Error>,
    ) -> Result<Report, Failure> {
        if let Some(failure) = &self.failure {
            return Err(one_line(failure).into());
        }
        let mut run = Run::default();
        run.set_same_source(self.is_same_source);
        // First, as a long plan should not end in this failure, and may write over the earlier one.
        let earlier = self.read_earlier()?;
        let all_read = match &self.origin {
            Origin::Files { paths, status, log } => {
                add_plan_step(&mut run, *status, log.as_deref())?;
                self.read_files(paths, *status, rule_sources, &mut rules)?
            }
            Origin::Plan => self.plan(&mut run)?,
        };
        add_earlier(&mut run, earlier, &all_read);

        let mut sources = Vec::new();
        for (source, read) in all_read {
            match read {
                Ok(read) => run.add(self.complete(read, &source, &mut rules)),
                Err(problem) => run.add_unreadable(&source.name, &problem),
            }
            sources.push(source);
        }
        known_secrets::add_to(&mut run, &self.stack(), &self.flags.variables);
        sift(&run, &rules).map_err(|error| self.with_path(error, &sources))
    }

    /// Adds what only the command knows of a plan: its providers' schemas, and its stack.
    fn complete(&self, read: Read, source: &Source, rules: &mut Rules) -> Input {
        let Read { mut input, terraform } = read;
        if let Some(terraform) = terraform {
            schemas::add_missing(rules, &input, &terraform);
        }
        if self.is_planned() {
            input.stack = self.stack();
            input.rename(&source.name);
        }
        input
    }

    /// The library knows a plan by its name, and the user by its path.
    fn with_path(&self, error: tfsift::Error, sources: &[Source]) -> Failure {
        match (&error, sources, &self.earlier) {
            (tfsift::Error::Plan { problem, .. }, [only], _) => only.failure(problem),
            (tfsift::Error::Earlier { name, problem, .. }, _, Some(path)) => earlier_failure(path, name, problem),
            _ => error.into(),
        }
    }

    fn read_files(
        &self,
        paths: &[PathBuf],
        status: Option<i32>,
        rule_sources: &RuleSources,
        rules: &mut Rules,
    ) -> Result<AllRead, Failure> {
        let found = match sources::find(paths) {
            Ok(found) => found,
            // A command that failed may have written no plan at all, and that is the better message.
            Err(_) if status.is_some_and(planner::is_failure) => return Ok(Vec::new()),
            Err(failure) => return Err(failure),
        };
        if found.sources.iter().any(|source| source.is_in_folder) {
            rule_sources.add_from_folder(rules, &found.rule_files)?;
        }
        Ok(sources::read_all(found.sources, &self.launcher, self.purpose))
    }

    fn plan(&self, run: &mut Run) -> Result<AllRead, Failure> {
        let planned = planner::plan(&self.flags, &self.launcher)?;
        run.set_plan_status(planned.status);
        run.set_plan_log(&planned.log);
        match planned.plan {
            Some(plan) => Ok(vec![Source::planned(self.flags.place(), plan)]),
            None => Ok(Vec::new()),
        }
    }

    fn read_earlier(&self) -> Result<Vec<(Source, Input)>, Failure> {
        let Some(path) = &self.earlier else { return Ok(Vec::new()) };
        let found = sources::find(std::slice::from_ref(path)).map_err(|failure| format!("--since {failure}"))?;
        let mut inputs = Vec::new();
        for (source, read) in sources::read_all(found.sources, &self.launcher, Purpose::Earlier) {
            let Read { input, .. } = read.map_err(|problem| earlier_failure(path, &source.name, &problem))?;
            inputs.push((source, input));
        }
        Ok(inputs)
    }
}

/// `--plan-status` and `--plan-log`.
fn add_plan_step(run: &mut Run, status: Option<i32>, log: Option<&Path>) -> Result<(), Failure> {
    if let Some(status) = status {
        run.set_plan_status(status);
    }
    if let Some(path) = log {
        let bytes = std::fs::read(path).map_err(|error| format!("{}: cannot be read: {error}", shown(path)))?;
        run.set_plan_log(&encoding_rs::UTF_8.decode(&bytes).0);
    }
    Ok(())
}

fn add_earlier(run: &mut Run, mut earlier: Vec<(Source, Input)>, later: &AllRead) {
    // Plans are paired by their stack's name, but a file is meant for a lone plan whatever the two are called.
    if let ([(old, input)], [(new, _)]) = (earlier.as_mut_slice(), later.as_slice())
        && !(old.is_in_folder && new.is_in_folder)
    {
        input.rename(&new.name);
    }
    for (_, input) in earlier {
        run.add_earlier(input);
    }
}

fn earlier_failure(path: &Path, stack: &str, problem: &str) -> Failure {
    let stack = if path.is_dir() { format!("{}: ", one_line(stack)) } else { String::new() };
    format!("--since {}: {stack}{problem}", shown(path)).into()
}
