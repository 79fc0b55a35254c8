//! The flags as they are typed. Help, completions and the man page all come from these definitions.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueHint};
use tfsift::{Deny, Format, Trust};

use super::ci_files::CiFiles;
#[cfg(feature = "comment")]
use super::comment::flags::{CommentFlags, token_help};

const EXAMPLES: &str = "\
Examples:
  terraform show -json tfplan | tfsift     Print only the real changes
  tfsift tfplan                            The same; runs terraform or tofu for you
  tfsift --plan -- -var-file=prod.tfvars   The same; also runs the plan
  tfsift apply --learn                     Read the report, apply, and learn the noise that comes back
  tfsift --since approved.json tfplan      Print only how it differs from an earlier plan
  tfsift --format markdown plans/          One report for a folder of plans
  tfsift explain plan.json                 List everything that was hidden, and why
  tfsift suggest plan.json                 Print rules for the likely noise
  tfsift fix                               Edit the HCL so that the noise is gone

Exit status:
  0  done
  1  an error, or an errored plan
  2  with --detailed-exitcode, something counts as a change; `apply --since` finds more than was approved
  3  --deny refuses a change";

/// Trims a Terraform or OpenTofu plan to its real changes
#[derive(Parser)]
#[command(name = "tfsift", version, after_help = EXAMPLES, disable_help_subcommand = true, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub plans: PlanArguments,

    /// What to print
    #[arg(long, value_parser = one_of(FORMATS), default_value = "text")]
    pub format: OutputFormat,

    /// Print one entry for each resource, with whole values
    #[arg(long, global = true)]
    pub full: bool,

    /// Run `terraform plan`, with the flags that follow `--`, and sift that plan
    #[arg(long, global = true)]
    pub plan: bool,

    /// Report only how the plan differs from this earlier plan, or folder of plans
    #[arg(long, global = true, value_name = "OLD")]
    pub since: Option<PathBuf>,

    /// With --since: both plans were made from one commit, so no expression was edited
    #[arg(long, global = true)]
    pub same_source: bool,

    /// The exit status of the command that planned; anything but 0 or 2 fails the report
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    pub plan_status: Option<i32>,

    /// What that command printed; its warnings and errors join the report, masked
    #[arg(long, global = true, value_name = "FILE")]
    pub plan_log: Option<PathBuf>,

    /// Report this failure in place of a plan. The Action gives it when there is no directory to plan in
    #[arg(long, global = true, value_name = "MESSAGE", hide = true)]
    pub failure: Option<String>,

    /// When to colour text; auto honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,

    /// Use these rules, and do not look for .tfsift.toml
    #[arg(long, global = true, value_name = "FILE", conflicts_with = "no_config")]
    pub config: Option<PathBuf>,

    /// Do not look for .tfsift.toml
    #[arg(long, global = true)]
    pub no_config: bool,

    /// Take .tfsift.toml from this commit, and let the checkout's only add to it [default: the pull request's base]
    #[arg(long, global = true, value_name = "REF")]
    pub base: Option<String>,

    /// Declare that the order of a list means nothing; may be repeated
    #[arg(long, global = true, value_name = "TYPE.PATH[=KEY]")]
    pub unordered: Vec<String>,

    /// The output of `terraform providers schema -json`; may be repeated
    #[arg(long, global = true, value_name = "FILE")]
    pub schema: Vec<PathBuf>,

    /// Which verdicts count as no change
    #[arg(long, global = true, value_parser = one_of(TRUSTS), default_value = "proven")]
    pub trust: Trust,

    /// Exit with 2 when something counts as a change; with --since, one that the earlier plan lacks
    #[arg(long, global = true)]
    pub detailed_exitcode: bool,

    /// Cut Markdown to this size, or with 0 not at all [default: 65536, or the forge's limit]
    #[arg(long, global = true, value_name = "N", value_parser = size)]
    pub max_bytes: Option<usize>,

    #[command(flatten)]
    pub ci_files: CiFiles,

    /// The program that plans, and reads a binary plan file [default: terraform, else tofu]
    #[arg(long, global = true, value_name = "PROGRAM", env = "TFSIFT_TERRAFORM", value_hint = ValueHint::CommandName)]
    pub terraform: Option<PathBuf>,
}

// These are not global, as clap would then drop the values given on one side of a subcommand.
#[derive(Args, Default)]
pub struct PlanArguments {
    /// Output of `terraform show -json`, a binary plan file or a folder of plans [default: standard input]
    #[arg(value_name = "PLAN")]
    pub paths: Vec<PathBuf>,

    /// Exit with 3 if the plan does this; may be repeated
    #[arg(long, value_parser = one_of(DENIALS), value_name = "KIND", value_delimiter = ',')]
    pub deny: Vec<Deny>,

    /// Let this resource or module pass --deny; takes * and ?, and may be repeated
    #[arg(long, value_name = "ADDRESS")]
    pub allow: Vec<String>,

    /// Print only this resource or module; takes * and ?, and may be repeated. Counts and gates cover the whole plan.
    /// `apply`, `comment` and `plan-json` refuse it
    #[arg(long, value_name = "ADDRESS")]
    pub only: Vec<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List every folded difference, with its reason and rule
    Explain(PlanArguments),
    /// Print rules to paste for likely noise, and how to cure it; with --only, rules that settle that one update
    Suggest(PlanArguments),
    /// Cure noise in the HCL, and keep the edits that a second plan shows to work. It never applies
    Fix {
        /// Print the diff, unchecked, and write nothing
        #[arg(long)]
        dry_run: bool,

        /// `--`, and then Terraform's flags for each plan
        #[arg(value_name = "FLAGS")]
        flags: Vec<PathBuf>,
    },
    /// Plan, print the report, ask, and apply that very plan. Terraform's flags go after `--`
    #[command(
        mut_arg("paths", |arg| arg.help("A saved plan to apply [default: make one], then `--` and Terraform's flags")),
        mut_arg("only", |arg| arg.hide(true)),
    )]
    Apply {
        #[command(flatten)]
        plans: PlanArguments,

        /// Apply without asking
        #[arg(long)]
        auto_approve: bool,

        /// Then plan again, and write what came back to .tfsift.learned.toml
        #[arg(long)]
        learn: bool,
    },
    /// Write to .tfsift.learned.toml what came back after an apply that something else ran
    Learn {
        /// The plan that was applied
        #[arg(long, value_name = "PLAN")]
        applied: PathBuf,

        /// The output of `terraform apply -json`
        #[arg(long, value_name = "FILE")]
        apply_log: PathBuf,

        /// The plan made straight after
        next: PathBuf,

        /// The -var-file flags of both plans, for the rules to name
        #[arg(last = true, value_name = "FLAGS")]
        flags: Vec<PathBuf>,
    },
    /// Print the rules in force, and where each comes from
    Rules {
        /// Only those for this resource type
        #[arg(value_name = "TYPE")]
        resource_type: Option<String>,

        /// Check your rules instead, against --schema if given; with --no-config, the built-in rules
        #[arg(long, conflicts_with = "resource_type")]
        check: bool,
    },
    /// Post the report on a pull request, or update the one posted before
    #[cfg(feature = "comment")]
    #[command(after_help = token_help())]
    Comment {
        #[command(flatten)]
        plans: PlanArguments,

        #[command(flatten)]
        flags: CommentFlags,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

/// The value of `--format`.
#[derive(Clone, Copy, PartialEq)]
pub enum OutputFormat {
    Report(Format),
    PlanJson,
}

const FORMATS: &[(&str, OutputFormat)] = &[
    ("text", OutputFormat::Report(Format::Text)),
    ("markdown", OutputFormat::Report(Format::Markdown)),
    ("summary", OutputFormat::Report(Format::Summary)),
    ("json", OutputFormat::Report(Format::Json)),
    ("atlantis", OutputFormat::Report(Format::Atlantis)),
    ("plan-json", OutputFormat::PlanJson),
    ("moved", OutputFormat::Report(Format::Moved)),
    ("since", OutputFormat::Report(Format::Since)),
];
const DENIALS: &[(&str, Deny)] = &[("destroy", Deny::Destroy), ("data-loss", Deny::DataLoss)];
const TRUSTS: &[(&str, Trust)] = &[("proven", Trust::Proven), ("likely", Trust::Likely)];

/// Reads a choice by its name. The library's enums do not derive `ValueEnum`, which would tie its API to clap.
fn one_of<T: Copy + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let value_of =
        |given: String| choices.iter().find(|(name, _)| *name == given).map(|(_, value)| *value).ok_or(given);
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(value_of)
}

/// A smaller `--max-bytes` would not hold the verdict, the counts and the note on what was cut.
const MIN_BYTES: usize = 4_000;

fn size(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(0) => Ok(usize::MAX),
        Ok(size @ MIN_BYTES..) => Ok(size),
        _ => Err(format!("give 0, or a number of at least {MIN_BYTES}")),
    }
}
