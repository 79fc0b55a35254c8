//! `tfsift fix`: plans, writes the cures, plans again, and keeps those that worked.

mod callers;
mod editable;
mod journal;

use std::path::Path;

use editable::Editable;
use journal::Journal;
use tfsift::{EditedFile, Fix, Input, Rules, Run};

use super::exit::{Exit, Failure};
use super::inputs::Plans;
use super::planner::{self, Hold, PlanOutput};
use super::settings::Settings;
use super::terminal::{log, one_line, print, with_slashes};
use super::terraform::Terraform;

/// What each step needs.
struct Session<'s> {
    plans: &'s Plans,
    hold: &'s Hold,
    plan_file: &'s Path,
    editable: &'s Editable,
    is_dry: bool,
}

pub fn run(settings: &Settings, is_dry: bool) -> Result<Exit, Failure> {
    let plans = &settings.plans;
    if let Some(flag) = &plans.flags.narrowed_by {
        return Err(
            format!("a plan with -{flag} cannot show that a cure alters nothing else; run `fix` without it").into()
        );
    }
    if plans.flags.out.is_some() {
        return Err("`fix` keeps no plan, so it takes no -out; plan again when it is done".into());
    }
    let (hold, plan_file, editable) = (Hold::new()?, planner::temporary_file()?, Editable::new(&plans.flags.directory));
    Journal::recover(&editable, is_dry)?;

    let session = Session { plans, hold: &hold, plan_file: &plan_file, editable: &editable, is_dry };
    let rules = settings.rules.load(None)?;
    let first = session.plan()?;
    let terraform = first.plan.as_ref().map(|plan| plan.terraform.clone());
    let cure = |run: &Run, rules: &Rules| Ok(session.cure(Fix::new(run, rules)?, terraform.as_ref()));
    plans.run_planned_by(|| Ok(first), rules, (&settings.rules, None), cure)?
}

impl Session<'_> {
    fn plan(&self) -> Result<PlanOutput, Failure> {
        planner::plan_into(self.plan_file, &self.plans.flags, &self.plans.launcher, self.hold)
    }

    fn cure(&self, mut fix: Fix, terraform: Option<&Terraform>) -> Result<Exit, Failure> {
        for file in fix.proposed() {
            match self.editable.check(&file.path) {
                Ok(path) => journal::expect(&path, &file.before)?,
                Err(cause) => fix.leave_file(&file.path, cause),
            }
        }
        let mut workspaces = Some(Vec::new());
        if !fix.proposed().is_empty() {
            workspaces = terraform.and_then(callers::other_workspaces);
            if callers::is_given_variables(&self.plans.flags) || workspaces.as_ref().is_none_or(|all| !all.is_empty()) {
                fix.mind_other_deployments();
            }
        }
        let has_failed = !self.is_dry && self.write_what_works(&mut fix)?;

        let written = if self.is_dry { fix.proposed() } else { fix.kept() };
        print(|out| {
            fix.render(&with_slashes(&self.plans.flags.directory), self.is_dry, &mut *out)?;
            for line in self.unchecked(&written, &fix, workspaces.unwrap_or_default()) {
                writeln!(out, "# Not checked: {}.", one_line(&line))?;
            }
            Ok(())
        })?;
        if has_failed && written.is_empty() {
            return Err("a plan with the cures failed, so every file is as it was".into());
        }
        Ok(Exit::Done)
    }

    /// True if a plan failed. After an error, every file is as it was.
    fn write_what_works(&self, fix: &mut Fix) -> Result<bool, Failure> {
        if fix.proposed().is_empty() {
            return Ok(false);
        }
        let mut journal = Journal::start(self.editable)?;
        let tried = self.try_cures(fix, &mut journal);
        match tried.and_then(|has_failed| journal.write(&fix.kept()).map(|()| has_failed)) {
            Ok(has_failed) => journal.close().map(|()| has_failed),
            Err(failure) => {
                let outcome =
                    if journal.undo()? { "every file is as it was" } else { "the other files are as they were" };
                Err(format!("{failure}; {outcome}").into())
            }
        }
    }

    fn try_cures(&self, fix: &mut Fix, journal: &mut Journal) -> Result<bool, Failure> {
        let mut has_failed = false;
        while let Some(files) = fix.next_trial() {
            journal.write(&files)?;
            log("planning again, to check the cures");
            let planned =
                self.plan().map_err(|why| if self.hold.is_interrupted() { "interrupted".into() } else { why })?;
            let plan = match planned.plan {
                Some(plan) if !planner::is_failure(planned.status) => Some(Input::read("plan", plan.json.as_slice())?),
                _ => None,
            };
            has_failed |= plan.is_none();
            fix.judge(plan.as_ref(), &planned.log);
        }
        if self.hold.is_interrupted() { Err("interrupted".into()) } else { Ok(has_failed) }
    }

    /// What else gets these cures.
    fn unchecked(&self, written: &[EditedFile], fix: &Fix, workspaces: Vec<String>) -> Vec<String> {
        let mut lines = Vec::new();
        if !written.is_empty() && !workspaces.is_empty() {
            lines.push(format!("the other workspaces of this configuration: {}", workspaces.join(", ")));
        }
        let callers = callers::of(written, &fix.source().local_directories(), self.editable);
        if !callers.is_empty() {
            lines.push(format!("the other callers of an edited module, in {}", callers.join(", ")));
        }
        lines
    }
}
