//! `--plan`: runs `terraform plan`, and reads the plan that it saves.

mod flags;
mod interrupt;
mod progress;

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufReader, ErrorKind};
use std::path::Path;
use std::process::{Child, Output, Stdio};
use std::thread;

use super::exit::Failure;
use super::terminal::{show_progress, shown};
use super::terraform::{self, Terraform};
pub use flags::PlanFlags;
use interrupt::Hold;

pub struct Planned {
    pub status: i32,
    /// Its warnings and errors, unmasked.
    pub log: String,
    /// The plan as JSON, and what read it. A plan that fails early saves none.
    pub plan: Option<(Vec<u8>, Terraform)>,
}

pub fn plan(flags: &PlanFlags, chosen: Option<&Path>) -> Result<Planned, Failure> {
    let hold = Hold::new().map_err(|error| format!("cannot prepare for an interrupt: {error}"))?;
    let planned = plan_and_read(flags, chosen, &hold);
    show_progress("");
    if hold.is_interrupted() { Err("the plan was interrupted; plan again".into()) } else { planned }
}

fn plan_and_read(flags: &PlanFlags, chosen: Option<&Path>, hold: &Hold) -> Result<Planned, Failure> {
    // Only its owner can read it, and it is deleted when it is dropped.
    let temporary;
    let file = match &flags.out {
        Some(out) => out.as_path(),
        None => {
            let made = tempfile::Builder::new().prefix("tfsift-").suffix(".tfplan").tempfile();
            temporary = made.map_err(|error| format!("cannot make a file for the plan: {error}"))?.into_temp_path();
            &temporary
        }
    };
    let stamp = || fs::metadata(file).ok().map(|file| (file.len(), file.modified().ok()));
    let stamp_before = stamp();
    let (program, Output { status, stderr, .. }, mut log) = run(flags, file, chosen, hold)?;
    let status = status.code().unwrap_or(1);
    let has_failed = !matches!(status, 0 | 2);
    if has_failed && !log.contains("\"severity\":\"error\"") {
        let said = String::from_utf8_lossy(&stderr);
        match said.contains("Error: ") {
            true => log += &said,
            false => terraform::log_what_it_said(program, &stderr),
        }
    }
    // A file that this run did not write is an older plan.
    let is_saved = stamp() != stamp_before && !hold.is_interrupted();
    let plan = is_saved.then(|| terraform::show_json(file, Some(program), Some(&flags.directory)));
    match plan {
        Some(Ok(plan)) => Ok(Planned { status, log, plan: Some(plan) }),
        _ if has_failed => Ok(Planned { status, log, plan: None }),
        Some(Err(problem)) => Err(problem.into()),
        None => Err(format!("`{} plan` saved no plan; check its flags", shown(program)).into()),
    }
}

/// Gives the program that ran, how it ended, and its log.
fn run<'p>(
    flags: &PlanFlags,
    file: &Path,
    chosen: Option<&'p Path>,
    hold: &Hold,
) -> Result<(&'p Path, Output, String), Failure> {
    let joined = |flag: &str, path: &Path| OsString::from_iter([flag.as_ref(), path.as_os_str()]);
    let directory = (!flags.directory.as_os_str().is_empty()).then(|| joined("-chdir=", &flags.directory));
    let out = flags.out.is_none().then(|| joined("-out=", file));
    for program in terraform::programs(chosen) {
        let mut command = terraform::command(program);
        command.args(&directory).args(["plan", "-json", "-input=false"]).args(&out).args(&flags.passed);
        match hold.run(command.stdout(Stdio::piped()).stderr(Stdio::piped()), wait) {
            Ok((output, log)) => return Ok((program, output, log)),
            Err(error) if error.kind() == ErrorKind::NotFound && chosen.is_none() => {}
            Err(error) => return Err(terraform::cannot_run(program, &error).into()),
        }
    }
    Err("neither terraform nor tofu is installed; install one, or name the program with --terraform".into())
}

fn wait(mut child: Child) -> io::Result<(Output, String)> {
    let stdout = child.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
    thread::scope(|scope| {
        let log = scope.spawn(|| progress::follow(BufReader::new(stdout)));
        Ok((child.wait_with_output()?, log.join().map_err(|_| ErrorKind::Other)??))
    })
}
