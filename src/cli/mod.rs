//! The command. Each module imports only from those below it, and none from its parent:
//!
//! | Module | Job |
//! |---|---|
//! | `commands` | Does what the settings ask |
//! | `settings` | Resolves the flags, once |
//! | `arguments` | The flags as they are typed |
//! | `comment` | Keeps one comment on a pull request |
//! | `forge` | Each forge's API and CI |
//! | `inputs` | Gathers all that a run sifts |
//! | `planner` | Runs `terraform plan` |
//! | `sources`, `folder`, `project`, `schemas`, `stack`, `known_secrets`, `terraform` | Find and read plans, and what goes with them |
//! | `ci_files` | Writes `--summary` and `--outputs` |
//! | `exit` | Turns a result into the exit status |
//! | `terminal` | Standard output and the log |

mod arguments;
mod ci_files;
mod commands;
#[cfg(feature = "comment")]
mod comment;
mod exit;
mod folder;
#[cfg(feature = "comment")]
mod forge;
mod inputs;
mod known_secrets;
mod planner;
mod project;
mod schemas;
mod settings;
mod sources;
mod stack;
mod terminal;
mod terraform;

use std::process::ExitCode;

use clap::Parser;
use clap::error::ContextKind;

use arguments::Arguments;
use exit::{Failure, Outcome};
use settings::Settings;

pub fn main() -> ExitCode {
    exit::status(run())
}

fn run() -> Result<Outcome, Failure> {
    match Arguments::try_parse() {
        Ok(arguments) => commands::run(&Settings::resolve(arguments)?),
        Err(usage) => match unknown_choice(&usage) {
            Some(sentence) => Err(sentence.into()),
            None => {
                let _ = usage.print();
                Ok(if usage.use_stderr() { Outcome::BadUsage } else { Outcome::Done })
            }
        },
    }
}

/// One sentence for a value that is not among a flag's choices, where clap would print a paragraph.
fn unknown_choice(usage: &clap::Error) -> Option<String> {
    let flag = usage.get(ContextKind::InvalidArg)?;
    let given = terminal::one_line(&usage.get(ContextKind::InvalidValue)?.to_string());
    let choices = usage.get(ContextKind::ValidValue)?.to_string();
    (!choices.is_empty()).then(|| format!("{flag} cannot be '{given}'; give one of: {choices}"))
}
