//! The command. Each module imports only from those below it, and none from its parent:
//!
//! | Module | Job |
//! |---|---|
//! | `commands` | Does what the subcommand asks |
//! | `apply`, `learn`, `fix` | Those subcommands |
//! | `settings` | Resolves the flags, once |
//! | `arguments` | The flags as they are typed |
//! | `comment` | Keeps one comment on a pull request |
//! | `forge` | Each forge's API and CI |
//! | `inputs` | Gathers all that a run sifts |
//! | `planner` | Runs `terraform plan` and `terraform apply` |
//! | `sources`, `folder`, `twins` | Find and read plans |
//! | `schemas`, `stack`, `known_secrets` | Find what goes with them |
//! | `terraform` | Finds Terraform, and runs `show` |
//! | `checkout` | Finds what the branch has edited |
//! | `project` | Finds the rules in force |
//! | `base`, `git` | Find a pull request's base, and read its files |
//! | `ci_files` | Writes `--summary` and `--outputs` |
//! | `exit` | The exit status that a report earns |
//! | `terminal` | Standard output and the log |
//! | `whole_file` | Writes a file whole or not at all |
//! | `environment` | Reads variables |

mod apply;
mod arguments;
mod base;
mod checkout;
mod ci_files;
mod commands;
#[cfg(feature = "comment")]
mod comment;
mod environment;
mod exit;
mod fix;
mod folder;
#[cfg(feature = "comment")]
mod forge;
mod git;
mod inputs;
mod known_secrets;
mod learn;
mod planner;
mod project;
mod schemas;
mod settings;
mod sources;
mod stack;
mod terminal;
mod terraform;
mod twins;
mod whole_file;

use std::process::ExitCode;

use arguments::Arguments;
use clap::Parser;
use clap::error::{ContextKind, ErrorKind};
use exit::{Exit, Failure};

pub fn main() -> ExitCode {
    let exit = run().unwrap_or_else(|failure| {
        terminal::log(failure);
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

fn run() -> Result<Exit, Failure> {
    let usage = match Arguments::try_parse() {
        Ok(arguments) => return commands::run(arguments),
        Err(usage) => usage,
    };
    if let Some(sentence) = unknown_choice(&usage) {
        return Err(sentence.into());
    }
    if usage.kind() == ErrorKind::UnknownArgument && has_flag_of_terraform() {
        return Err("Terraform's flags go after `--`, as in `tfsift --plan -- -var-file=prod.tfvars`".into());
    }
    let _ = usage.print();
    Ok(if usage.use_stderr() { Exit::Failed } else { Exit::Done })
}

/// One sentence for a value that is not among a flag's choices, where clap would print a paragraph.
fn unknown_choice(usage: &clap::Error) -> Option<String> {
    let flag = usage.get(ContextKind::InvalidArg)?;
    let given = terminal::one_line(&usage.get(ContextKind::InvalidValue)?.to_string());
    let choices = usage.get(ContextKind::ValidValue)?.to_string();
    if choices.is_empty() {
        return None;
    }
    Some(format!("{flag} cannot be '{given}'; give one of: {choices}"))
}

/// Whether `--plan`, `apply` or `fix` stands beside a word such as `-var-file`, which clap takes for the short flags `-v`, `-a` and so on.
fn has_flag_of_terraform() -> bool {
    let words: Vec<_> = std::env::args_os().take_while(|word| word != "--").collect();
    let has_one_dash = |word: &[u8]| matches!(word, [b'-', b'a'..=b'z', _, ..]);
    words.iter().any(|word| word == "--plan" || word == "apply" || word == "fix")
        && words.iter().any(|word| has_one_dash(word.as_encoded_bytes()))
}
