//! Does what the subcommand asks.

use std::mem::ManuallyDrop;

use clap::CommandFactory;
use tfsift::{Format, Options, Report, Rules, Run};

use super::arguments::{Arguments, Command, OutputFormat};
#[cfg(feature = "comment")]
use super::comment::Commenter;
use super::exit::{Exit, Failure};
use super::project::ReadFile;
use super::settings::Settings;
use super::terminal::{Pipe, print};
use super::{apply, fix, learn};

pub fn run(mut arguments: Arguments) -> Result<Exit, Failure> {
    let settings = Settings::resolve(&mut arguments)?;
    match arguments.command {
        None => match arguments.format {
            OutputFormat::Report(format) => report(&settings, format),
            OutputFormat::PlanJson => rewrite(&settings),
        },
        Some(Command::Explain(_)) => report(&settings, Format::Explanation),
        Some(Command::Suggest(_)) if settings.only.is_empty() => report(&settings, Format::Suggestions),
        Some(Command::Suggest(_)) => learn::settle(&settings),
        Some(Command::Apply { .. }) => apply::run(&settings),
        Some(Command::Fix { dry_run, .. }) => fix::run(&settings, dry_run),
        Some(Command::Learn { applied, apply_log, next, flags }) => {
            learn::run(&settings, &applied, &apply_log, &next, flags)
        }
        #[cfg(feature = "comment")]
        Some(Command::Comment { flags, .. }) => {
            comment(Commenter::resolve(flags, &settings.plans, arguments.max_bytes), settings)
        }
        Some(Command::Rules { check: true, .. }) => {
            let rules = settings.rules.load(None)?;
            if print(|out| rules.check(arguments.no_config, out))? > 0 {
                return Err("a rule does not fit the schema; correct it, or mark it `older_versions = true`".into());
            }
            Ok(Exit::Done)
        }
        Some(Command::Rules { resource_type, .. }) => {
            let mut rules = settings.rules.load(None)?;
            settings.rules.add_learned(&mut rules, &settings.plans.stack(), None)?;
            print(|out| rules.list(resource_type.as_deref(), out))?;
            Ok(Exit::Done)
        }
        Some(Command::Completions { shell }) => {
            // clap_complete panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tfsift", &mut script);
            print(|out| Ok(out.write_all(&script)?))?;
            Ok(Exit::Done)
        }
        Some(Command::Man) => {
            print(|out| Ok(clap_mangen::Man::new(Arguments::command()).render(out)?))?;
            Ok(Exit::Done)
        }
    }
}

/// Gives the result of sifting to the CI's files and to `publish`. A failure of one does not stop the other.
fn deliver(
    settings: &Settings,
    mut sifted: Result<Report, Failure>,
    publish: impl FnOnce(Result<&Report, &Failure>) -> Result<(), Failure>,
) -> Result<Exit, Failure> {
    if let Ok(report) = &mut sifted {
        report.deny(&settings.gate.denied, &settings.gate.allowed);
    }
    let written = settings.ci_files.write(sifted.as_ref().ok(), settings.options.trust);
    if let Ok(report) = &mut sifted
        && !settings.only.is_empty()
    {
        report.only(&settings.only);
    }
    publish(sifted.as_ref())?;
    // The process is about to end, which frees a large report sooner.
    let report = ManuallyDrop::new(sifted?);
    written?;
    settings.gate.judge(&report)
}

/// `from_forge` reads the base's rules where the clone lacks them.
fn sift(settings: &Settings, format: Format, from_forge: Option<&ReadFile>) -> Result<Report, Failure> {
    let rules = settings.rules.load(from_forge)?;
    let sift = if format == Format::Suggestions { Run::advise } else { Run::sift };
    settings.plans.run(rules, (&settings.rules, from_forge), sift)
}

fn report(settings: &Settings, format: Format) -> Result<Exit, Failure> {
    deliver(settings, sift(settings, format, None), |sifted| match sifted {
        Ok(report) if report.has_errors() && is_silent(format) && settings.plans.is_planned => log_report(report),
        Ok(report) => Ok(print(|out| report.render(format, &settings.options, out))?),
        Err(_) => Ok(()),
    })
}

fn rewrite(settings: &Settings) -> Result<Exit, Failure> {
    let write = |run: &Run, rules: &Rules| print(|out| run.rewrite(rules, settings.options.trust, out));
    let sifted = settings.rules.load(None).and_then(|rules| settings.plans.run(rules, (&settings.rules, None), write));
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
fn comment(commenter: Commenter, mut settings: Settings) -> Result<Exit, Failure> {
    if settings.rules.base.is_none() {
        settings.rules.base = commenter.base();
    }
    // With no file to write, sifting would only delay the failure.
    if settings.ci_files.summary.is_none() && settings.ci_files.outputs.is_none() {
        commenter.check()?;
    }
    deliver(
        &settings,
        sift(&settings, Format::Markdown, Some(&|path| commenter.base_file(path))),
        |sifted| match sifted {
            Ok(report) => commenter.post(report, &settings.options),
            // This is posted too, or the earlier comment would stand for this plan.
            Err(failure) => commenter.post(&Report::unreadable("plan", &failure.to_string()), &settings.options),
        },
    )
}
