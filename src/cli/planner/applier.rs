//! Runs `terraform apply` on a saved plan, with the terminal handed over.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Child, Stdio};

use serde::Deserialize;
use serde_json::Value as Json;

use super::apply_flags::ApplyFlags;
use super::interrupt::Hold;
use crate::cli::exit::Failure;
use crate::cli::terraform::{self, ShowOutput};

#[derive(Deserialize, Default)]
#[serde(default)]
struct PlanVariables {
    variables: BTreeMap<String, Stored>,
    configuration: Configuration,
}

#[derive(Deserialize)]
struct Stored {
    value: Option<Json>,
}

#[derive(Deserialize)]
struct Declared {
    default: Option<Json>,
    /// Only OpenTofu says so.
    #[serde(default)]
    ephemeral: bool,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Configuration {
    root_module: Module,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Module {
    variables: BTreeMap<String, Declared>,
}

/// `shown` is the JSON of `file`, and names the program that made it.
pub fn apply(file: &Path, shown: &ShowOutput, flags: &ApplyFlags, hold: &Hold) -> Result<(), Failure> {
    let (program, directory) = (&shown.terraform.program, &shown.terraform.directory);
    let mut command = terraform::command(program);
    if !directory.as_os_str().is_empty() {
        command.arg(OsString::from_iter(["-chdir=".as_ref(), directory.as_os_str()]));
    }
    command.arg("apply").args(flags.for_apply(&unstored_variables(&shown.json, flags)));
    if has_terminal() {
        command.stdin(Stdio::inherit());
    } else {
        command.arg("-input=false");
    }
    match hold.run(command.arg(file), None, wait) {
        Ok(true) => Ok(()),
        Ok(false) => {
            Err("the apply failed or was interrupted, as Terraform says above; run `tfsift apply` for a new plan"
                .into())
        }
        Err(_) if hold.is_interrupted() => Err("interrupted, so nothing was applied".into()),
        Err(error) => Err(terraform::cannot_run(program, &error).into()),
    }
}

/// Terraform's JSON does not say which variables are ephemeral. It has no value for one, or the default whatever was given.
fn unstored_variables(json: &[u8], flags: &ApplyFlags) -> Vec<String> {
    let plan: PlanVariables = serde_json::from_slice(json).unwrap_or_default();
    let is_unstored = |(name, declared): &(String, Declared)| match plan.variables.get(name) {
        Some(stored) => declared.ephemeral || (stored.value == declared.default && flags.sets(name)),
        None => true,
    };
    plan.configuration.root_module.variables.into_iter().filter(is_unstored).map(|(name, _)| name).collect()
}

/// Whether standard input is a terminal that is tfsift's to give away.
#[cfg(unix)]
fn has_terminal() -> bool {
    io::stdin().is_terminal() && nix::unistd::tcgetpgrp(io::stdin()) == Ok(nix::unistd::getpgrp())
}

#[cfg(not(unix))]
fn has_terminal() -> bool {
    io::stdin().is_terminal()
}

/// Terraform has a process group of its own, which gets the terminal. So Ctrl-C reaches it once, and it can ask for input.
#[cfg(unix)]
fn wait(mut child: Child) -> io::Result<bool> {
    use nix::sys::signal::{SigSet, Signal, killpg};
    use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
    use nix::unistd::{Pid, getpgrp, tcsetpgrp};

    let group = Pid::from_raw(child.id().cast_signed());
    // Without this, taking the terminal back would stop tfsift.
    if !has_terminal()
        || SigSet::from(Signal::SIGTTOU).thread_block().and_then(|()| tcsetpgrp(io::stdin(), group)).is_err()
    {
        return Ok(child.wait()?.success());
    }
    let has_succeeded = loop {
        // No shell could resume it, as it is tfsift's child. It may also have read before it had the terminal.
        let _ = killpg(group, Signal::SIGCONT);
        match waitpid(group, Some(WaitPidFlag::WUNTRACED)) {
            Ok(WaitStatus::Stopped(..)) | Err(nix::errno::Errno::EINTR) => {}
            ended => break ended == Ok(WaitStatus::Exited(group, 0)),
        }
    };
    let _ = tcsetpgrp(io::stdin(), getpgrp());
    Ok(has_succeeded)
}

#[cfg(not(unix))]
fn wait(mut child: Child) -> io::Result<bool> {
    Ok(child.wait()?.success())
}
