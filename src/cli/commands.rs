//! Does what the settings ask.

use clap::CommandFactory;
use tfsift::{Format, Report};

use super::arguments::Arguments;
#[cfg(feature = "comment")]
use super::comment::Commenter;
use super::exit::{Failure, Outcome};
use super::settings::{Settings, Task};
use super::terminal::print;

pub fn run(settings: &Settings) -> Result<Outcome, Failure> {
    match &settings.task {
        Task::Report(format) => return report(settings, *format),
        Task::Rewrite => return Ok(settings.gate.judge(&rewrite(settings)?)),
        #[cfg(feature = "comment")]
        Task::Comment(commenter) => return comment(settings, commenter),
        Task::ListRules { resource_type } => {
            let rules = settings.rules.load()?;
            print(|out| rules.list(resource_type.as_deref(), out))?;
        }
        Task::Completions(shell) => {
            // clap_complete panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "tfsift", &mut script);
            print(|out| Ok(out.write_all(&script)?))?;
        }
        Task::Man => print(|out| Ok(clap_mangen::Man::new(Arguments::command()).render(out)?))?,
    }
    Ok(Outcome::Done)
}

fn sift(settings: &Settings) -> Result<Report, Failure> {
    settings.plans.sift(&settings.rules.load()?)
}

fn report(settings: &Settings, format: Format) -> Result<Outcome, Failure> {
    let report = sift(settings)?;
    print(|out| report.render(format, &settings.options, out))?;
    Ok(settings.gate.judge(&report))
}

fn rewrite(settings: &Settings) -> Result<Report, Failure> {
    let rules = settings.rules.load()?;
    let mut reports = Vec::new();
    for source in settings.plans.find()? {
        let input = source.read(settings.plans.terraform.as_deref()).map_err(|problem| source.failure(&problem))?;
        print(|out| tfsift::rewrite(&input, &rules, settings.options.trust, out).map(|report| reports.push(report)))?;
    }
    Ok(reports.into_iter().collect())
}

#[cfg(feature = "comment")]
fn comment(settings: &Settings, commenter: &Commenter) -> Result<Outcome, Failure> {
    commenter.check()?;
    // A failure to sift is posted too, or the earlier comment would stand for this plan.
    let sifted = sift(settings);
    match &sifted {
        Ok(report) => commenter.post(report, &settings.options)?,
        Err(failure) => commenter.post(&Report::unreadable("plan", &failure.to_string()), &settings.options)?,
    }
    Ok(settings.gate.judge(&sifted?))
}
