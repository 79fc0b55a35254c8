//! `tfsift apply`: prints the report of a plan, asks, and applies that very file.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tfsift::{Applied, Format, Input, Report, Rules, Run};

use super::exit::{Exit, Failure};
use super::planner::{self, Hold, PlanFlags, PlanOutput};
use super::settings::{Apply, Settings};
use super::terminal::{log, one_line, print};
use super::terraform::ShowOutput;
use super::{learn, schemas};

/// How soon an interrupt ends the wait for an answer.
const POLL: Duration = Duration::from_millis(50);

pub fn run(settings: &Settings) -> Result<Exit, Failure> {
    let Some(apply) = &settings.apply else { return Ok(Exit::Failed) };
    let (plans, hold) = (&settings.plans, Hold::new()?);
    // Nobody else can change this file between the report and the apply.
    let file = planner::temporary_file()?;

    let mut shown = None;
    let plan = || {
        let planned = match &apply.flags.saved_plan {
            Some(saved) => planner::copy(saved, &file, &plans.flags, &plans.launcher)?,
            None => planner::plan_into(&file, &plans.flags, &plans.launcher, &hold)?,
        };
        shown.clone_from(&planned.plan);
        Ok(planned)
    };
    let sift = |run: &Run, rules: &Rules| {
        let since = if plans.earlier.is_some() { Some(run.sift(rules)?) } else { None };
        Ok((run.without_earlier().sift(rules)?, since))
    };
    let (whole, since) = plans.run_planned_by(plan, settings.rules.load(None)?, (&settings.rules, None), sift)?;
    let (is_empty, exit) = report(settings, whole, since)?;
    let (Exit::Done, Some(shown)) = (&exit, shown) else { return Ok(exit) };

    if !is_empty {
        if !apply.is_approved {
            ask(&plans.stack().workspace.unwrap_or_default(), &hold)?;
        }
        planner::apply(&file, &shown, &apply.flags, &hold)?;
    }
    if apply.learns
        && !hold.is_interrupted()
        && let Err(failure) = learn_from(settings, apply, (&shown, is_empty), &file, &hold)
    {
        log(format_args!("warning: the apply succeeded, but {failure}"));
    }
    Ok(Exit::Done)
}

/// Prints the whole plan, then how it differs from the earlier one. Gives whether it is empty, and the gates' answer.
fn report(settings: &Settings, mut whole: Report, mut since: Option<Report>) -> Result<(bool, Exit), Failure> {
    let Settings { gate, options, .. } = settings;
    for report in since.iter_mut().chain([&mut whole]) {
        report.deny(&gate.denied, &gate.allowed);
    }
    print(|out| whole.render(Format::Text, options, out))?;
    if let Some(since) = &since {
        print(|out| since.render(Format::Since, options, out))?;
    }
    settings.ci_files.write(Some(&whole), options.trust)?;
    let exit = gate.judge(since.as_ref().unwrap_or(&whole))?;
    if matches!(exit, Exit::Changes) {
        log("nothing was applied, as this plan does more than the earlier one; have it approved");
    }
    Ok((whole.is_empty(), exit))
}

fn ask(workspace: &str, hold: &Hold) -> Result<(), Failure> {
    if !io::stdin().is_terminal() {
        return Err("nothing was applied, as there is no terminal to ask on; give --auto-approve".into());
    }
    // What was typed before the report was there to read is no answer to it.
    #[cfg(unix)]
    nix::sys::termios::tcflush(io::stdin(), nix::sys::termios::FlushArg::TCIFLUSH)?;
    let question = format!("\nApply this plan in the workspace \"{}\"? Only 'yes' will do: ", one_line(workspace));
    let _ = io::Write::write_all(&mut io::stderr(), question.as_bytes());

    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(io::stdin().lines().next()))?;
    loop {
        match receiver.recv_timeout(POLL) {
            _ if hold.is_interrupted() => return Err("interrupted, so nothing was applied".into()),
            Ok(Some(Ok(answer))) if answer.trim() == "yes" => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {}
            _ => return Err("nothing was applied, as the answer was not 'yes'".into()),
        }
    }
}

/// Plans again, into `file`. An empty plan stands for both, and only drops what is stale.
fn learn_from(
    settings: &Settings,
    apply: &Apply,
    (applied, is_empty): (&ShowOutput, bool),
    file: &Path,
    hold: &Hold,
) -> Result<(), Failure> {
    let flags = PlanFlags::read(apply.flags.for_next_plan().map_err(|why| format!("nothing was learned: {why}"))?)?;
    let next = match is_empty {
        true => applied.clone(),
        false => {
            log("planning again, to see what came back");
            match planner::plan_into(file, &flags, &settings.plans.launcher, hold)? {
                PlanOutput { status, plan: Some(plan), .. } if !planner::is_failure(status) => plan,
                _ => return Err("nothing was learned: the next plan failed; run `tfsift --plan` to see why".into()),
            }
        }
    };
    let [applied_plan, next_plan] = [applied, &next].map(|shown| Input::read("plan", shown.json.as_slice()));
    let (applied_plan, next_plan, mut rules) = (applied_plan?, next_plan?, settings.rules.load(None)?);
    schemas::add_missing(&mut rules, &next_plan, &next.terraform);
    learn::write_lesson(
        &Applied::by_caller(&applied_plan),
        next_plan,
        (&flags.directory, &flags.variable_files),
        &rules,
    )
}
