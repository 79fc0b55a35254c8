//! Gathers all that a run sifts: its plans, read or made, the earlier ones, and what is known of the plan step.

use std::path::{Path, PathBuf};

use tfsift::{Input, Rules, Run, Source, Stack};

use super::checkout::Checkout;
use super::exit::Failure;
use super::planner::{self, PlanFlags, PlanOutput};
use super::project::{self, LEARNED_FILE, ReadFile, RuleSources};
use super::sources::{self, AllRead, LoadedPlan, PlanSource, ReadFor};
use super::terminal::{one_line, shown};
use super::terraform::Launcher;
use super::{known_secrets, schemas, stack};

pub struct Plans {
    /// `--plan`: tfsift makes the plan, and so is the only one to see Terraform's errors.
    pub is_planned: bool,
    /// Otherwise, the PLAN arguments, with the exit status and the output of the command that planned.
    pub paths: Vec<PathBuf>,
    pub status: Option<i32>,
    pub log: Option<PathBuf>,
    /// Those of `--plan`, or without it those of the environment alone.
    pub flags: PlanFlags,
    /// `--since`.
    pub earlier: Option<PathBuf>,
    pub is_same_source: bool,
    pub purpose: ReadFor,
    /// Also without a base, a plan that lacks its source takes that of its directory.
    pub needs_source: bool,
    pub launcher: Launcher,
    /// Why there is no plan to read, if the caller knows.
    pub failure: Option<String>,
}

impl Plans {
    /// What stands for the plans in the id of a comment.
    #[cfg(feature = "comment")]
    pub fn places(&self) -> &[PathBuf] {
        if self.is_planned { self.flags.place().map_or(&[], std::slice::from_ref) } else { &self.paths }
    }

    /// The configuration that is planned, or else the one in the working directory.
    pub fn stack(&self) -> Stack {
        stack::in_directory(&self.flags.directory, &self.flags.variable_files)
    }

    /// Gathers the run and gives it to `sift`. A lone source that cannot be read is a failure, while one of several is
    /// reported beside the others.
    pub fn run<T>(
        &self,
        rules: Rules,
        sources: (&RuleSources, Option<&ReadFile>),
        sift: impl FnOnce(&Run, &Rules) -> Result<T, tfsift::Error>,
    ) -> Result<T, Failure> {
        self.run_planned_by(|| planner::plan(&self.flags, &self.launcher), rules, sources, sift)
    }

    /// The same, where `plan` stands for `terraform plan`.
    pub fn run_planned_by<T>(
        &self,
        plan: impl FnOnce() -> Result<PlanOutput, Failure>,
        mut rules: Rules,
        (rule_sources, from_forge): (&RuleSources, Option<&ReadFile>),
        sift: impl FnOnce(&Run, &Rules) -> Result<T, tfsift::Error>,
    ) -> Result<T, Failure> {
        if let Some(failure) = &self.failure {
            return Err(one_line(failure).into());
        }
        let mut run = Run::default();
        run.set_same_source(self.is_same_source);
        // Read these first: planning takes long, so a failure should come before it, and it may write over their file.
        let earlier = self.read_earlier()?;
        let all_read = if self.is_planned {
            self.add_planned(&mut run, plan()?)
        } else {
            self.read_files(&mut run, rule_sources, &mut rules)?
        };
        add_earlier(&mut run, earlier, &all_read);

        let (mut sources, is_alone) = (Vec::new(), all_read.len() == 1);
        let base = rule_sources.base.as_ref();
        let checkout = if base.is_some() || self.needs_source { Some(Checkout::new(base)) } else { None };
        for (source, read) in all_read {
            match read {
                Ok(mut read) => {
                    if let Some(stack) = self.stack_that_learned(&source, is_alone) {
                        rule_sources.add_learned(&mut rules, &stack, from_forge)?;
                    }
                    let written = match &checkout {
                        Some(checkout) => self.with_branch(&mut read, &source, is_alone, checkout),
                        None => read.source.take(),
                    };
                    let input = self.complete(read, &source, &mut rules);
                    match written {
                        Some(written) => run.add_with_source(input, written),
                        None => run.add(input),
                    }
                }
                Err(problem) => run.add_unreadable(&source.name, &problem),
            }
            sources.push(source);
        }
        known_secrets::add_to(&mut run, &self.stack(), &self.flags.variables);
        let sifted = sift(&run, &rules);
        // Giving back the memory of a large plan takes as long as printing its report, so the two go side by side.
        rayon::spawn(move || drop(run));
        sifted.map_err(|error| self.with_path(error, &sources))
    }

    /// The source of a plan, with what the branch has done to it. Without the plan's own, that of its directory serves.
    fn with_branch(
        &self,
        read: &mut LoadedPlan,
        plan: &PlanSource,
        is_alone: bool,
        checkout: &Checkout,
    ) -> Option<Source> {
        let beside = plan.directory().filter(|_| !self.is_planned).map(Path::to_owned);
        let working = Some(self.flags.directory.clone()).filter(|_| is_alone && !plan.is_in_folder);
        let directories: Vec<_> = beside.into_iter().chain(working).collect();
        let mut source = read.source.take().or_else(|| directories.iter().find_map(|it| checkout.source_in(it)))?;
        checkout.add_branch(&mut source, &directories);
        Some(source)
    }

    /// The stack whose directory has learned rules for a plan: the plan's own, or for a single plan the working one.
    fn stack_that_learned(&self, source: &PlanSource, is_alone: bool) -> Option<Stack> {
        let beside = if self.is_planned { None } else { source.directory() };
        let working = if is_alone && !source.is_in_folder && !beside.is_some_and(stack::is_one) {
            Some(self.flags.directory.as_path())
        } else {
            None
        };
        let directory = beside.into_iter().chain(working).find(|directory| directory.join(LEARNED_FILE).exists())?;
        let mut stack = stack::in_directory(directory, &self.flags.variable_files);
        stack.name.clone_from(&source.name);
        Some(stack)
    }

    /// Adds what only the command knows of a plan: its providers' schemas, and its stack.
    fn complete(&self, read: LoadedPlan, source: &PlanSource, rules: &mut Rules) -> Input {
        let LoadedPlan { mut input, terraform, .. } = read;
        if let Some(terraform) = terraform {
            schemas::add_missing(rules, &input, &terraform);
        }
        if self.is_planned {
            input.stack = self.stack();
            input.rename(&source.name);
        }
        input
    }

    /// The library knows a plan by its name, and the user by its path.
    fn with_path(&self, error: tfsift::Error, sources: &[PlanSource]) -> Failure {
        match (&error, sources, &self.earlier) {
            (tfsift::Error::Plan { problem, .. }, [only], _) => only.failure(problem),
            (tfsift::Error::Earlier { name, problem, .. }, _, Some(path)) => earlier_failure(path, name, problem),
            _ => error.into(),
        }
    }

    fn read_files(&self, run: &mut Run, rule_sources: &RuleSources, rules: &mut Rules) -> Result<AllRead, Failure> {
        if let Some(status) = self.status {
            run.set_plan_status(status);
        }
        if let Some(path) = &self.log {
            run.set_plan_log(&encoding_rs::UTF_8.decode(&project::read(path)?).0);
        }
        let found = match sources::find(&self.paths) {
            Ok(found) => found,
            // A command that failed may have written no plan at all, and that is the better message.
            Err(_) if self.status.is_some_and(planner::is_failure) => return Ok(Vec::new()),
            Err(failure) => return Err(failure),
        };
        if found.sources.iter().any(|source| source.is_in_folder) {
            rule_sources.add_from_folder(rules, &found.rule_files)?;
        }
        Ok(sources::read_all(found.sources, &self.launcher, self.purpose))
    }

    fn add_planned(&self, run: &mut Run, planned: PlanOutput) -> AllRead {
        run.set_plan_status(planned.status);
        run.set_plan_log(&planned.log);
        Vec::from_iter(planned.plan.map(|plan| PlanSource::planned(self.flags.place(), plan)))
    }

    /// One plan, in JSON or binary, with the schemas that it needs.
    pub fn read_one(&self, paths: &[PathBuf], rules: &mut Rules) -> Result<Input, Failure> {
        let all = if self.is_planned {
            self.add_planned(&mut Run::default(), planner::plan(&self.flags, &self.launcher)?)
        } else {
            sources::read_all(sources::find(paths)?.sources, &self.launcher, ReadFor::Earlier)
        };
        let Ok([(source, read)]) = <[_; 1]>::try_from(all) else {
            return Err("this takes one plan that succeeded; name its file".into());
        };
        let read = read.map_err(|problem| source.failure(&problem))?;
        Ok(self.complete(read, &source, rules))
    }

    fn read_earlier(&self) -> Result<Vec<(PlanSource, LoadedPlan)>, Failure> {
        let Some(path) = &self.earlier else { return Ok(Vec::new()) };
        let found = sources::find(std::slice::from_ref(path)).map_err(|failure| format!("--since {failure}"))?;
        let mut inputs = Vec::new();
        for (source, read) in sources::read_all(found.sources, &self.launcher, ReadFor::Earlier) {
            let read = read.map_err(|problem| earlier_failure(path, &source.name, &problem))?;
            inputs.push((source, read));
        }
        Ok(inputs)
    }
}

fn add_earlier(run: &mut Run, mut earlier: Vec<(PlanSource, LoadedPlan)>, later: &AllRead) {
    // Plans are paired by their stack's name, but a file is meant for a lone plan whatever the two are called.
    if let ([(old, LoadedPlan { input, .. })], [(new, _)]) = (earlier.as_mut_slice(), later.as_slice())
        && !(old.is_in_folder && new.is_in_folder)
    {
        input.rename(&new.name);
    }
    for (_, LoadedPlan { input, source, .. }) in earlier {
        match source {
            Some(source) => run.add_earlier_with_source(input, source),
            None => run.add_earlier(input),
        }
    }
}

fn earlier_failure(path: &Path, stack: &str, problem: &str) -> Failure {
    let stack = if path.is_dir() { format!("{}: ", one_line(stack)) } else { String::new() };
    format!("--since {}: {stack}{problem}", shown(path)).into()
}
