//! Resolves the flags and the environment into what the run is to do. Nothing later reads a flag.

use std::io::{self, IsTerminal};

use clap::ColorChoice;
use tfsift::{Format, Options, Trust};

use super::arguments::{self, Arguments, Command};
use super::ci_files::CiFiles;
#[cfg(feature = "comment")]
use super::comment::Commenter;
use super::exit::{Failure, Gate};
use super::inputs::Plans;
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
    pub fn resolve(arguments: Arguments) -> Result<Self, Failure> {
        let has_own_arguments = !arguments.plans.paths.is_empty() || arguments.format != arguments::Format::Text;
        if arguments.command.is_some() && has_own_arguments {
            return Err("a subcommand comes before its plans, and takes no --format; see `tfsift --help`".into());
        }
        let options = options(&arguments);
        let file = rule_file(&arguments);
        let (task, paths) = match arguments.command {
            None => (task_of(arguments.format), arguments.plans.paths),
            Some(Command::Explain(plans)) => (Task::Report(Format::Explanation), plans.paths),
            Some(Command::Suggest(plans)) => (Task::Report(Format::Suggestions), plans.paths),
            #[cfg(feature = "comment")]
            Some(Command::Comment { plans, flags }) => {
                (Task::Comment(Box::new(Commenter::resolve(&flags, &plans.paths, arguments.max_bytes))), plans.paths)
            }
            Some(Command::Rules { check: true, .. }) => {
                (Task::CheckRules { with_packs: arguments.no_config }, Vec::new())
            }
            Some(Command::Rules { resource_type, .. }) => (Task::ListRules { resource_type }, Vec::new()),
            Some(Command::Completions { shell }) => (Task::Completions(shell), Vec::new()),
            Some(Command::Man) => (Task::Man, Vec::new()),
        };
        Ok(Self {
            task,
            plans: Plans {
                paths,
                terraform: arguments.terraform,
                status: arguments.plan_status,
                log: arguments.plan_log,
            },
            rules: RuleSources { file, unordered: arguments.unordered, schemas: arguments.schema },
            ci_files: CiFiles { summary: arguments.summary, outputs: arguments.outputs },
            gate: Gate { detailed_exitcode: arguments.detailed_exitcode, trust: options.trust },
            options,
        })
    }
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
