//! Runs `terraform plan`, reads the plan that it saves, and applies it.

mod applier;
mod apply_flags;
mod flags;
mod interrupt;
mod printed;
mod progress;
mod remote;
mod watchdog;

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufReader, ErrorKind, Read, Seek};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::SystemTime;

pub use applier::apply;
pub use apply_flags::ApplyFlags;
pub use flags::PlanFlags;
pub use interrupt::Hold;
use printed::TerraformOutput;
use tempfile::TempPath;

use super::exit::Failure;
use super::terminal::{show_progress, shown, without_colors};
use super::terraform::{self, Launcher, ShowOutput};

pub struct PlanOutput {
    pub status: i32,
    /// Its warnings and errors, unmasked.
    pub log: String,
    /// A plan that fails early saves none.
    pub plan: Option<ShowOutput>,
}

/// One run of `plan` that has ended.
struct Ended<'p> {
    program: &'p Path,
    status: i32,
    printed: TerraformOutput,
}

/// With `-detailed-exitcode`, 2 only says that there are changes.
pub fn is_failure(status: i32) -> bool {
    !matches!(status, 0 | 2)
}

pub fn plan(flags: &PlanFlags, launcher: &Launcher) -> Result<PlanOutput, Failure> {
    let hold = Hold::new()?;
    match &flags.out {
        Some(out) => plan_into(out, flags, launcher, &hold),
        None => plan_into(&temporary_file()?, flags, launcher, &hold),
    }
}

/// Only its owner can read it, and it is deleted when it is dropped.
pub fn temporary_file() -> Result<TempPath, Failure> {
    let made = tempfile::Builder::new().prefix("tfsift-").suffix(".tfplan").tempfile();
    Ok(made.map_err(|error| format!("cannot make a file for the plan: {error}"))?.into_temp_path())
}

/// `file` is that of the flags' `-out`, or else a temporary one.
pub fn plan_into(file: &Path, flags: &PlanFlags, launcher: &Launcher, hold: &Hold) -> Result<PlanOutput, Failure> {
    let planned = plan_and_read(file, flags, launcher, hold);
    if hold.is_interrupted() { Err("the plan was interrupted; plan again".into()) } else { planned }
}

/// Takes a saved plan in place of making one.
pub fn copy(saved: &Path, file: &Path, flags: &PlanFlags, launcher: &Launcher) -> Result<PlanOutput, Failure> {
    let fail = |problem: &dyn std::fmt::Display| format!("{}: {problem}", shown(saved));
    fs::read(saved)
        .and_then(|bytes| fs::write(file, bytes))
        .map_err(|error| fail(&format_args!("cannot be read: {error}")))?;
    if !tfsift::Input::open("plan", file)?.is_binary_plan() {
        return Err(fail(&"only the file of `terraform plan -out` can be applied; name that, and not its JSON").into());
    }
    let plan = launcher.show_with(&launcher.programs(), &flags.directory, file).map_err(|problem| fail(&problem))?;
    Ok(PlanOutput { status: 0, log: String::new(), plan: Some(plan) })
}

fn plan_and_read(file: &Path, flags: &PlanFlags, launcher: &Launcher, hold: &Hold) -> Result<PlanOutput, Failure> {
    let written_before = last_written(file);
    let ended = run(flags, file, launcher, hold);
    show_progress("");
    let Ended { program, status, printed } = ended?;

    let has_failed = is_failure(status);
    let own_text = without_colors(&printed.for_people());
    let mut log = printed.for_report(has_failed);
    if has_failed {
        launcher.log_own_text(program, &own_text);
        log += &remote::failed_policies(&own_text);
    }
    remote::log_outcome(&own_text);

    // A file that this run did not write is an older plan.
    if last_written(file) == written_before || hold.is_interrupted() {
        if has_failed {
            return Ok(PlanOutput { status, log, plan: None });
        }
        return Err(format!("`{} plan` saved no plan; check its flags", shown(program)).into());
    }
    match launcher.show_with(&[program], &flags.directory, file) {
        Ok(plan) => Ok(PlanOutput { status, log, plan: Some(plan) }),
        Err(_) if has_failed => Ok(PlanOutput { status, log, plan: None }),
        Err(problem) => Err(problem.into()),
    }
}

/// The file's size and time. `None` if there is no file.
fn last_written(file: &Path) -> Option<(u64, Option<SystemTime>)> {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.len(), metadata.modified().ok()))
}

fn run<'l>(flags: &PlanFlags, file: &Path, launcher: &'l Launcher, hold: &Hold) -> Result<Ended<'l>, Failure> {
    let joined = |flag: &str, path: &Path| OsString::from_iter([flag.as_ref(), path.as_os_str()]);
    let temporary = if flags.out.as_deref() == Some(file) { None } else { Some(file) };
    // Unlike a pipe, a file can still be written to if tfsift is killed.
    let mut errors = tempfile::tempfile().map_err(|error| format!("cannot make a file for the errors: {error}"))?;

    for program in launcher.programs() {
        let mut command = terraform::command(program);
        if !flags.directory.as_os_str().is_empty() {
            command.arg(joined("-chdir=", &flags.directory));
        }
        command.args(["plan", "-json", "-input=false"]);
        if let Some(file) = temporary {
            command.arg(joined("-out=", file));
        }
        command.args(&flags.passed).stdout(Stdio::piped()).stderr(errors.try_clone()?);

        let (status, output) = match hold.run(&mut command, temporary, wait) {
            Ok(ended) => ended,
            Err(error) if launcher.may_skip(&error) => continue,
            Err(error) => return Err(terraform::cannot_run(program, &error).into()),
        };
        let mut bytes = Vec::new();
        errors.rewind()?;
        errors.read_to_end(&mut bytes)?;
        let printed = TerraformOutput { output, errors: String::from_utf8_lossy(&bytes).into_owned() };
        return Ok(Ended { program, status, printed });
    }
    Err("neither terraform nor tofu is installed; install one, or name the program with --terraform".into())
}

/// Gives the exit status, and what is kept of standard output.
fn wait(mut child: Child) -> io::Result<(i32, String)> {
    let stdout = child.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
    let output = progress::follow(BufReader::new(stdout));
    let status = child.wait()?;
    Ok((status.code().unwrap_or(1), output?))
}
