//! Does what the settings ask.

use clap::CommandFactory;
use tfsift::{Format, Options, Report, Rules, Run};

use super::arguments::Arguments;
#[cfg(feature = "comment")]
use super::comment::Commenter;
use super::exit::{Failure, Outcome};
use super::project::ReadFile;
use super::settings::{Settings, Task};
use super::terminal::{Pipe, print};

pub fn run(settings: &Settings) -> Result<Outcome, Failure> {
    match &settings.task {
        Task::Report(format) => return report(settings, *format),
        Task::Rewrite => return rewrite(settings),
        #[cfg(feature = "comment")]
        Task::Comment(commenter) => return comment(settings, commenter),
        Task::ListRules { resource_type } => {
            let rules = settings.rules.load(None)?;
            print(|out| rules.list(resource_type.as_deref(), out))?;
        }
        Task::CheckRules { with_packs } => {
            let rules = settings.rules.load(None)?;
            if print(|out| rules.check(*with_packs, out))? > 0 {
                return Err("a rule does not fit the schema; correct it, or mark it `older_versions = true`".into());
            }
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

/// Gives the result of sifting to the CI's files and to `publish`. A failure of one does not stop the other.
fn deliver(
    settings: &Settings,
    mut sifted: Result<Report, Failure>,
    publish: impl FnOnce(Result<&Report, &Failure>) -> Result<(), Failure>,
) -> Result<Outcome, Failure> {
    if let Ok(report) = &mut sifted {
        report.deny(&settings.gate.denied, &settings.gate.allowed);
    }
    let written = settings.ci_files.write(sifted.as_ref().ok(), settings.options.trust);
    publish(sifted.as_ref())?;
    let report = sifted?;
    written?;
    Ok(settings.gate.judge(&report))
}

/// `from_forge` reads the base's rules where the clone lacks them.
fn sift(settings: &Settings, from_forge: Option<&ReadFile>) -> Result<Report, Failure> {
    let rules = settings.rules.load(from_forge)?;
    settings.plans.run(rules, &settings.rules, Run::sift)
}

fn report(settings: &Settings, format: Format) -> Result<Outcome, Failure> {
    deliver(settings, sift(settings, None), |sifted| match sifted {
        Ok(report) if report.has_errors() && is_silent(format) && settings.plans.is_planned() => log_report(report),
        Ok(report) => Ok(print(|out| report.render(format, &settings.options, out))?),
        Err(_) => Ok(()),
    })
}

fn rewrite(settings: &Settings) -> Result<Outcome, Failure> {
    let write = |run: &Run, rules: &Rules| print(|out| run.rewrite(rules, settings.options.trust, out));
    let sifted = settings.rules.load(None).and_then(|rules| settings.plans.run(rules, &settings.rules, write));
    deliver(settings, sifted, |sifted| match sifted {
        // This format has no room for the errors.
        Ok(report) if report.has_errors() => log_report(report),
        _ => Ok(()),
    })
}

/// Whether it leaves out Terraform's errors.
fn is_silent(format: Format) -> bool {
    matches!(format, Format::Moved | Format::Suggestions | Format::Explanation | Format::Since)
}

fn log_report(report: &Report) -> Result<(), Failure> {
    Ok(report.render(Format::Text, &Options::default(), Pipe(std::io::stderr().lock()))?)
}

#[cfg(feature = "comment")]
fn comment(settings: &Settings, commenter: &Commenter) -> Result<Outcome, Failure> {
    // With no file to write, sifting would only delay the failure.
    if settings.ci_files.summary.is_none() && settings.ci_files.outputs.is_none() {
        commenter.check()?;
    }
    deliver(settings, sift(settings, Some(&|path| commenter.base_file(path))), |sifted| match sifted {
        Ok(report) => commenter.post(report, &settings.options),
        // This is posted too, or the earlier comment would stand for this plan.
        Err(failure) => commenter.post(&Report::unreadable("plan", &failure.to_string()), &settings.options),
    })
}
