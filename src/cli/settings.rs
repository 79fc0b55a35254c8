//! Resolves the flags and the environment into what the run is to do. Nothing later reads a flag.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::ColorChoice;
use tfsift::{Deny, Format, Options, Trust};

use super::arguments::{self, Arguments, Command, PlanArguments};
use super::base::Base;
use super::ci_files::CiFiles;
#[cfg(feature = "comment")]
use super::comment::Commenter;
use super::environment::is_atlantis;
use super::exit::{Failure, Gate};
use super::inputs::{Origin, Plans};
use super::planner::PlanFlags;
use super::project::{RuleFile, RuleSources};
use super::sources::Purpose;
use super::terminal::DEFAULT_MAX_BYTES;
use super::terraform::Launcher;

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
        let options = options(&arguments);
        let gate = gate(&arguments, &given, options.trust);
        let plans = plans(&arguments, given.paths, &gate)?;
        let file = rule_file(&arguments);
        let base = base(&arguments);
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
        #[cfg(feature = "comment")]
        let base = match (base, &task) {
            (None, Task::Comment(commenter)) => commenter.base_commit().as_deref().map(Base::given),
            (base, _) => base,
        };
        Ok(Self {
            task,
            plans,
            rules: RuleSources { file, base, unordered: arguments.unordered, schemas: arguments.schema },
            options,
            ci_files: CiFiles { summary: arguments.summary, outputs: arguments.outputs },
            gate,
        })
    }
}

fn gate(arguments: &Arguments, given: &PlanArguments, trust: Trust) -> Gate {
    let mut denied = Vec::new();
    for kind in &given.deny {
        denied.push(match kind {
            arguments::Deny::Destroy => Deny::Destroy,
            arguments::Deny::DataLoss => Deny::DataLoss,
        });
    }
    Gate { detailed_exitcode: arguments.detailed_exitcode, trust, denied, allowed: given.allow.clone() }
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

fn plans(arguments: &Arguments, paths: Vec<PathBuf>, gate: &Gate) -> Result<Plans, Failure> {
    check_plan_flags(arguments, &paths)?;
    let origin;
    let flags;
    if arguments.plan {
        origin = Origin::Plan;
        flags = PlanFlags::read(paths)?;
    } else {
        origin = Origin::Files { paths, status: arguments.plan_status, log: arguments.plan_log.clone() };
        // The command that planned most likely had this environment too.
        flags = PlanFlags::read(Vec::new()).unwrap_or_default();
    }
    let launcher = Launcher {
        chosen: arguments.terraform.clone(),
        variable_flags: flags.variable_flags.clone(),
        is_log_posted: is_atlantis() || arguments.format == arguments::Format::Atlantis,
    };
    let is_gate = gate.detailed_exitcode || !gate.denied.is_empty();
    Ok(Plans {
        origin,
        flags,
        earlier: arguments.since.clone(),
        is_same_source: arguments.same_source,
        purpose: if is_gate { Purpose::Gate } else { Purpose::Report },
        launcher,
        failure: arguments.failure.clone(),
    })
}

fn check_plan_flags(arguments: &Arguments, paths: &[PathBuf]) -> Result<(), Failure> {
    let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
    let reads_stdin = !arguments.plan && (paths.is_empty() || paths.iter().any(is_stdin));
    if arguments.since.is_some() && arguments.format == arguments::Format::PlanJson {
        return Err("--format plan-json prints the whole plan, so it takes no --since".into());
    }
    if arguments.since.is_none() && arguments.format == arguments::Format::Since {
        return Err("--format since needs the earlier plan; give it with --since".into());
    }
    if reads_stdin && arguments.since.as_ref().is_some_and(is_stdin) {
        return Err("standard input cannot hold both plans; give --since a file".into());
    }
    if arguments.plan && (arguments.plan_status.is_some() || arguments.plan_log.is_some()) {
        return Err("--plan makes the plan, so it takes no --plan-status or --plan-log".into());
    }
    Ok(())
}

fn task_of(format: arguments::Format) -> Task {
    match format {
        arguments::Format::Text => Task::Report(Format::Text),
        arguments::Format::Markdown => Task::Report(Format::Markdown),
        arguments::Format::Json => Task::Report(Format::Json),
        arguments::Format::Atlantis => Task::Report(Format::Atlantis),
        arguments::Format::PlanJson => Task::Rewrite,
        arguments::Format::Moved => Task::Report(Format::Moved),
        arguments::Format::Since => Task::Report(Format::Since),
    }
}

fn rule_file(arguments: &Arguments) -> RuleFile {
    match (&arguments.config, arguments.no_config) {
        // clap misses this when the two stand on either side of a subcommand.
        (Some(_), true) => RuleFile::Conflict,
        (Some(path), false) => RuleFile::Given(path.clone()),
        (None, true) => RuleFile::None,
        // plan-json cannot say whose rule hid what, so only rules that are named can hide anything in it.
        (None, false) if arguments.format == arguments::Format::PlanJson => RuleFile::NearestWithoutHiding,
        (None, false) => RuleFile::Nearest,
    }
}

fn base(arguments: &Arguments) -> Option<Base> {
    // What needs checking in a pull request is the branch's own file.
    if matches!(arguments.command, Some(Command::Rules { check: true, .. })) {
        return None;
    }
    match &arguments.base {
        Some(revision) => Some(Base::given(revision)),
        None => Base::of_pull_request(),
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
