//! Gathers all that a run sifts: its plans, read or made, the earlier ones, and what is known of the plan step.

use std::path::{Path, PathBuf};

use tfsift::{Input, Report, Rules, Run, Stack};

use super::exit::Failure;
use super::known_secrets;
use super::planner::{self, PlanFlags};
use super::project::RuleSources;
use super::schemas;
use super::sources::{self, Read, Source};
use super::stack;
use super::terminal::{one_line, shown};

pub struct Plans {
    pub origin: Origin,
    /// `--since`.
    pub earlier: Option<PathBuf>,
    /// The program that plans, and reads binary plans.
    pub terraform: Option<PathBuf>,
}

pub enum Origin {
    /// The PLAN arguments, with the exit status and the output of the command that planned.
    Files {
        paths: Vec<PathBuf>,
        status: Option<i32>,
        log: Option<PathBuf>,
    },
    Plan(PlanFlags),
}

/// The plans of a run, not yet sifted.
struct Gathered {
    rules: Rules,
    run: Run,
    sources: Vec<Source>,
}

impl Plans {
    /// What stands for the plans in the id of a comment.
    #[cfg(feature = "comment")]
    pub fn places(&self) -> &[PathBuf] {
        match &self.origin {
            Origin::Files { paths, .. } => paths,
            Origin::Plan(flags) => flags.place().map_or(&[], std::slice::from_ref),
        }
    }

    /// Whether tfsift makes the plan, and so is the only one to see Terraform's errors.
    pub fn is_planned(&self) -> bool {
        matches!(self.origin, Origin::Plan(_))
    }

    /// The configuration that is planned, or else the one in the working directory.
    pub fn stack(&self) -> Stack {
        match &self.origin {
            Origin::Files { .. } => stack::in_directory(Path::new(""), &[]),
            Origin::Plan(flags) => stack::in_directory(&flags.directory, &flags.variable_files),
        }
    }

    /// Gathers the run and gives it to `sift`. A lone source that cannot be read is a failure, while one of several is
    /// reported beside the others.
    pub fn run(
        &self,
        rule_sources: &RuleSources,
        sift: impl FnOnce(&Run, &Rules) -> Result<Report, tfsift::Error>,
    ) -> Result<Report, Failure> {
        let Gathered { rules, run, sources } = self.gather(rule_sources)?;
        sift(&run, &rules).map_err(|error| match (&error, sources.as_slice(), &self.earlier) {
            (tfsift::Error::Plan { problem, .. }, [only], _) => only.failure(problem),
            (tfsift::Error::Earlier { name, problem, .. }, _, Some(path)) => earlier_failure(path, name, problem),
            _ => error.into(),
        })
    }

    fn gather(&self, rule_sources: &RuleSources) -> Result<Gathered, Failure> {
        let (mut rules, mut run) = (rule_sources.load()?, Run::default());
        // First, as a long plan should not end in this failure, and may write over the earlier one.
        let earlier = self.earlier.as_deref().map(|path| self.read_earlier(path)).transpose()?;
        let (status, read) = match &self.origin {
            Origin::Files { paths, status, log } => {
                if let Some(path) = log {
                    let log =
                        std::fs::read(path).map_err(|error| format!("{}: cannot be read: {error}", shown(path)))?;
                    run.set_plan_log(&encoding_rs::UTF_8.decode(&log).0);
                }
                let sources = match sources::find(paths, Some(rule_sources)) {
                    // A command that failed may have written no plan at all, and that is the better message.
                    Err(_) if status.is_some_and(is_failure) => Vec::new(),
                    sources => sources?,
                };
                (*status, sources::read_all(sources, self.terraform.as_deref()))
            }
            Origin::Plan(flags) => self.plan(flags, &mut run)?,
        };
        status.into_iter().for_each(|status| run.set_plan_status(status));
        let mut earlier = earlier.unwrap_or_default();
        // Plans are paired by their stack's name, but a file is meant for a lone plan whatever the two are called.
        if let ([(old, input)], [(new, _)]) = (earlier.as_mut_slice(), read.as_slice())
            && !(old.is_in_folder && new.is_in_folder)
        {
            input.rename(&new.name);
        }
        earlier.into_iter().for_each(|(_, input)| run.add_earlier(input));
        let mut sources = Vec::new();
        for (source, read) in read {
            match read {
                Ok(Read { mut input, terraform }) => {
                    if let Some(terraform) = terraform {
                        schemas::add_missing(&mut rules, &input, &terraform);
                    }
                    if self.is_planned() {
                        input.stack = self.stack();
                        input.rename(&source.name);
                    }
                    run.add(input);
                }
                Err(problem) => run.add_unreadable(&source.name, &problem),
            }
            sources.push(source);
        }
        let given = if let Origin::Plan(flags) = &self.origin { &flags.variables[..] } else { &[] };
        known_secrets::add_to(&mut run, &self.stack(), given);
        Ok(Gathered { rules, run, sources })
    }

    fn plan(&self, flags: &PlanFlags, run: &mut Run) -> Result<(Option<i32>, sources::AllRead), Failure> {
        let planned = planner::plan(flags, self.terraform.as_deref())?;
        run.set_plan_log(&planned.log);
        let read = planned.plan.map(|(json, terraform)| Source::planned(flags.place(), &json, terraform));
        Ok((Some(planned.status), Vec::from_iter(read)))
    }

    fn read_earlier(&self, path: &Path) -> Result<Vec<(Source, Input)>, Failure> {
        let sources = sources::find(&[path.to_owned()], None).map_err(|failure| format!("--since {failure}"))?;
        let mut inputs = Vec::new();
        for (source, read) in sources::read_all(sources, self.terraform.as_deref()) {
            let Read { input, .. } = read.map_err(|problem| earlier_failure(path, &source.name, &problem))?;
            inputs.push((source, input));
        }
        Ok(inputs)
    }
}

fn is_failure(status: i32) -> bool {
    !matches!(status, 0 | 2)
}

fn earlier_failure(path: &Path, stack: &str, problem: &str) -> Failure {
    let stack = if path.is_dir() { format!("{}: ", one_line(stack)) } else { String::new() };
    format!("--since {}: {stack}{problem}", shown(path)).into()
}
