//! Resolves the flags and the environment into what the run is to do. Nothing later reads a flag.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::ColorChoice;
use tfsift::{Deny, Format, Options, Trust};

use super::arguments::{self, Arguments, Command, PlanArguments};
use super::ci_files::CiFiles;
#[cfg(feature = "comment")]
use super::comment::Commenter;
use super::exit::{Failure, Gate};
use super::inputs::{Origin, Plans};
use super::planner::PlanFlags;
use super::project::{RuleFile, RuleSources};
use super::terminal::DEFAULT_MAX_BYTES;

pub struct Settings {
    pub task: Task,
    pub plans: Plans,
    pub rules: RuleSources,
    pub options: Options,
    pub ci_files: CiFiles,
    pub gate: Gate,
}

pub enum Task {
    Report(Format),
    /// `--format plan-json`.
    Rewrite,
    #[cfg(feature = "comment")]
    Comment(Box<Commenter>),
    ListRules {
        resource_type: Option<String>,
    },
    CheckRules {
        with_packs: bool,
    },
    Completions(clap_complete::Shell),
    Man,
}

impl Settings {
    pub fn resolve(mut arguments: Arguments) -> Result<Self, Failure> {
        let has_own_arguments = !arguments.plans.paths.is_empty() || arguments.format != arguments::Format::Text;
        if arguments.command.is_some() && has_own_arguments {
            return Err("a subcommand comes before its plans, and takes no --format; see `tfsift --help`".into());
        }
        let given = take_plan_arguments(&mut arguments)?;
        let (options, file, plans) = (options(&arguments), rule_file(&arguments), plans(&arguments, given.paths)?);
        let task = match arguments.command {
            None => task_of(arguments.format),
            Some(Command::Explain(_)) => Task::Report(Format::Explanation),
            Some(Command::Suggest(_)) => Task::Report(Format::Suggestions),
            #[cfg(feature = "comment")]
            Some(Command::Comment { flags, .. }) => {
                Task::Comment(Box::new(Commenter::resolve(&flags, &plans, arguments.max_bytes)))
            }
            Some(Command::Rules { check: true, .. }) => Task::CheckRules { with_packs: arguments.no_config },
            Some(Command::Rules { resource_type, .. }) => Task::ListRules { resource_type },
            Some(Command::Completions { shell }) => Task::Completions(shell),
            Some(Command::Man) => Task::Man,
        };
        let denied = given.deny.into_iter().map(|kind| match kind {
            arguments::Deny::Destroy => Deny::Destroy,
            arguments::Deny::DataLoss => Deny::DataLoss,
        });
        Ok(Self {
            task,
            plans,
            rules: RuleSources { file, unordered: arguments.unordered, schemas: arguments.schema },
            ci_files: CiFiles { summary: arguments.summary, outputs: arguments.outputs },
            gate: Gate {
                detailed_exitcode: arguments.detailed_exitcode,
                trust: options.trust,
                denied: denied.collect(),
                allowed: given.allow,
            },
            options,
        })
    }
}

/// Those before the subcommand and those after it.
fn take_plan_arguments(arguments: &mut Arguments) -> Result<PlanArguments, Failure> {
    let mut all = std::mem::take(&mut arguments.plans);
    let own = match &mut arguments.command {
        Some(Command::Explain(own) | Command::Suggest(own)) => own,
        #[cfg(feature = "comment")]
        Some(Command::Comment { plans, .. }) => plans,
        Some(_) if arguments.plan || arguments.since.is_some() || !all.deny.is_empty() => {
            return Err("this subcommand reads no plan, so it takes no --plan, --since or --deny".into());
        }
        _ => return Ok(all),
    };
    all.paths.append(&mut own.paths);
    all.deny.append(&mut own.deny);
    all.allow.append(&mut own.allow);
    Ok(all)
}

fn plans(arguments: &Arguments, paths: Vec<PathBuf>) -> Result<Plans, Failure> {
    let (status, log, earlier) = (arguments.plan_status, arguments.plan_log.clone(), arguments.since.clone());
    let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
    let reads_stdin = !arguments.plan && (paths.is_empty() || paths.iter().any(is_stdin));
    if earlier.is_some() && arguments.format == arguments::Format::PlanJson {
        return Err("--format plan-json prints the whole plan, so it takes no --since".into());
    } else if reads_stdin && earlier.as_ref().is_some_and(is_stdin) {
        return Err("standard input cannot hold both plans; give --since a file".into());
    } else if arguments.plan && (status.is_some() || log.is_some()) {
        return Err("--plan makes the plan, so it takes no --plan-status or --plan-log".into());
    }
    let origin =
        if arguments.plan { Origin::Plan(PlanFlags::read(paths)?) } else { Origin::Files { paths, status, log } };
    Ok(Plans { origin, earlier, terraform: arguments.terraform.clone() })
}

fn task_of(format: arguments::Format) -> Task {
    match format {
        arguments::Format::Text => Task::Report(Format::Text),
        arguments::Format::Markdown => Task::Report(Format::Markdown),
        arguments::Format::Json => Task::Report(Format::Json),
        arguments::Format::Atlantis => Task::Report(Format::Atlantis),
        arguments::Format::PlanJson => Task::Rewrite,
        arguments::Format::Moved => Task::Report(Format::Moved),
    }
}

fn rule_file(arguments: &Arguments) -> RuleFile {
    match (&arguments.config, arguments.no_config) {
        // clap misses this when the two stand on either side of a subcommand.
        (Some(_), true) => RuleFile::Conflict,
        (Some(path), false) => RuleFile::Given(path.clone()),
        (None, true) => RuleFile::None,
        // plan-json cannot say whose rule hid what, so it takes no rules that a pull request could slip in.
        (None, false) if arguments.format == arguments::Format::PlanJson => RuleFile::None,
        (None, false) => RuleFile::Nearest,
    }
}

fn options(arguments: &Arguments) -> Options {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let mut options = Options::default();
    options.max_bytes = Some(arguments.max_bytes.unwrap_or(DEFAULT_MAX_BYTES));
    options.full = arguments.full;
    options.trust = match arguments.trust {
        arguments::Trust::Proven => Trust::Proven,
        arguments::Trust::Likely => Trust::Likely,
    };
    options.color = match arguments.color {
        ColorChoice::Auto => io::stdout().is_terminal() && !is_set("NO_COLOR"),
        choice => choice == ColorChoice::Always,
    };
    #[cfg(windows)]
    let _ = colored::control::set_virtual_terminal(options.color);
    options
}
