//! Resolves the flags that all subcommands share, and the environment.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::ColorChoice;
use tfsift::{Format, Options};

use super::arguments::{Arguments, Command, OutputFormat, PlanArguments};
use super::base::Base;
use super::ci_files::CiFiles;
use super::environment::is_atlantis;
use super::exit::{Failure, Gate};
use super::inputs::Plans;
use super::planner::{ApplyFlags, PlanFlags};
use super::project::{RuleFileChoice, RuleSources};
use super::sources::ReadFor;
use super::terminal::DEFAULT_MAX_BYTES;
use super::terraform::Launcher;

pub struct Settings {
    pub plans: Plans,
    pub rules: RuleSources,
    pub options: Options,
    pub ci_files: CiFiles,
    pub gate: Gate,
    /// The addresses to print, if not all.
    pub only: Vec<String>,
    pub apply: Option<Apply>,
}

/// What only `tfsift apply` takes.
pub struct Apply {
    pub flags: ApplyFlags,
    pub is_approved: bool,
    pub learns: bool,
}

impl Settings {
    pub fn resolve(arguments: &mut Arguments) -> Result<Self, Failure> {
        let is_text = arguments.format == OutputFormat::Report(Format::Text);
        if arguments.command.is_some() && !(arguments.plans.paths.is_empty() && is_text) {
            return Err("a subcommand comes before its plans, and takes no --format; see `tfsift --help`".into());
        }
        let PlanArguments { mut paths, deny: denied, allow: allowed, only } = take_plan_arguments(arguments)?;
        let may_narrow = matches!(arguments.command, None | Some(Command::Explain(_) | Command::Suggest(_)));
        if !only.is_empty() && (!may_narrow || arguments.format == OutputFormat::PlanJson) {
            return Err("--only narrows only what is printed, so this command does not take it; to plan less, use Terraform's -target".into());
        }
        let mut gate = Gate { detailed_exitcode: arguments.detailed_exitcode, trust: arguments.trust, denied, allowed };
        let mut apply = None;
        if let Some(Command::Apply { auto_approve, learn, .. }) = arguments.command {
            if arguments.plan
                || arguments.plan_status.is_some()
                || arguments.plan_log.is_some()
                || arguments.detailed_exitcode
            {
                return Err(
                    "`apply` takes no --plan, --plan-status, --plan-log or --detailed-exitcode: it plans by itself, and its status is the apply's"
                        .into(),
                );
            }
            let flags = ApplyFlags::split(std::mem::take(&mut paths))?;
            paths.clone_from(&flags.for_plan);
            (arguments.plan, gate.detailed_exitcode) = (true, arguments.since.is_some());
            apply = Some(Apply { flags, is_approved: auto_approve, learns: learn });
        }
        if let Some(Command::Fix { flags, .. }) = &mut arguments.command {
            paths = std::mem::take(flags);
            if paths.first().is_some_and(|word| !word.as_os_str().as_encoded_bytes().starts_with(b"-")) {
                return Err("`fix` plans by itself, so it takes no PLAN; run it where you run Terraform".into());
            }
            let has_ci_files = arguments.ci_files.summary.is_some() || arguments.ci_files.outputs.is_some();
            if arguments.plan_status.is_some() || arguments.plan_log.is_some() || gate.detailed_exitcode || has_ci_files
            {
                return Err(
                    "`fix` plans by itself and prints no report, so it takes no --plan-status, --plan-log, --detailed-exitcode, --summary or --outputs"
                        .into(),
                );
            }
            arguments.plan = true;
        }
        Ok(Self {
            plans: plans(arguments, paths, &gate)?,
            rules: rule_sources(arguments),
            options: options(arguments),
            ci_files: arguments.ci_files.clone(),
            gate,
            only,
            apply,
        })
    }
}

/// Those before the subcommand and those after it.
fn take_plan_arguments(arguments: &mut Arguments) -> Result<PlanArguments, Failure> {
    let mut all = std::mem::take(&mut arguments.plans);
    let own = match &mut arguments.command {
        Some(Command::Explain(own) | Command::Suggest(own) | Command::Apply { plans: own, .. }) => own,
        #[cfg(feature = "comment")]
        Some(Command::Comment { plans, .. }) => plans,
        Some(_) if arguments.plan || arguments.since.is_some() || !all.deny.is_empty() => {
            return Err("this subcommand prints no report, so it takes no --plan, --since or --deny".into());
        }
        _ => return Ok(all),
    };
    all.paths.append(&mut own.paths);
    all.deny.append(&mut own.deny);
    all.allow.append(&mut own.allow);
    all.only.append(&mut own.only);
    Ok(all)
}

fn plans(arguments: &Arguments, paths: Vec<PathBuf>, gate: &Gate) -> Result<Plans, Failure> {
    check_plan_flags(arguments, &paths)?;
    let (paths, flags) = if arguments.plan {
        (Vec::new(), PlanFlags::read(paths)?)
    } else {
        // The command that planned most likely had this environment too.
        (paths, PlanFlags::read(Vec::new()).unwrap_or_default())
    };
    let launcher = Launcher {
        chosen: arguments.terraform.clone(),
        variable_flags: flags.variable_flags.clone(),
        is_log_posted: is_atlantis() || arguments.format == OutputFormat::Report(Format::Atlantis),
    };
    let is_gate = gate.detailed_exitcode || !gate.denied.is_empty();
    Ok(Plans {
        is_planned: arguments.plan,
        paths,
        status: arguments.plan_status,
        log: arguments.plan_log.clone(),
        flags,
        earlier: arguments.since.clone(),
        is_same_source: arguments.same_source,
        purpose: if is_gate { ReadFor::Gate } else { ReadFor::Report },
        needs_source: matches!(arguments.command, Some(Command::Suggest(_) | Command::Fix { .. })),
        launcher,
        failure: arguments.failure.clone(),
    })
}

fn check_plan_flags(arguments: &Arguments, paths: &[PathBuf]) -> Result<(), Failure> {
    let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
    let reads_stdin = !arguments.plan && (paths.is_empty() || paths.iter().any(is_stdin));
    if arguments.since.is_some() && arguments.format == OutputFormat::PlanJson {
        return Err("--format plan-json prints the whole plan, so it takes no --since".into());
    }
    if arguments.since.is_none() && arguments.format == OutputFormat::Report(Format::Since) {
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

fn rule_sources(arguments: &Arguments) -> RuleSources {
    let file = match (&arguments.config, arguments.no_config) {
        // clap misses this when the two stand on either side of a subcommand.
        (Some(_), true) => RuleFileChoice::Conflict,
        (Some(path), false) => RuleFileChoice::Given(path.clone()),
        (None, true) => RuleFileChoice::None,
        // plan-json cannot say whose rule hid what, so only rules that are named can hide anything in it.
        (None, false) => RuleFileChoice::Nearest { may_hide: arguments.format != OutputFormat::PlanJson },
    };
    let base = match (&arguments.command, &arguments.base) {
        // What needs checking in a pull request is the branch's own file.
        (Some(Command::Rules { check: true, .. }), _) => None,
        (_, Some(revision)) => Some(Base::given(revision)),
        (_, None) => Base::of_pull_request(),
    };
    RuleSources { file, base, unordered: arguments.unordered.clone(), schemas: arguments.schema.clone() }
}

fn options(arguments: &Arguments) -> Options {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let mut options = Options::default();
    options.max_bytes = Some(arguments.max_bytes.unwrap_or(DEFAULT_MAX_BYTES));
    options.full = arguments.full;
    options.trust = arguments.trust;
    options.color = match arguments.color {
        ColorChoice::Auto => io::stdout().is_terminal() && !is_set("NO_COLOR"),
        choice => choice == ColorChoice::Always,
    };
    #[cfg(windows)]
    if options.color {
        anstyle_query::windows::enable_ansi_colors();
    }
    options
}
