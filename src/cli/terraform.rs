//! Finds Terraform or OpenTofu, and has it turn a binary plan file into JSON.

use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use super::terminal::{log, one_line, shown};

/// A program, and the directory whose providers it uses.
#[derive(Clone)]
pub struct Terraform {
    pub program: PathBuf,
    /// Empty for the working directory.
    pub directory: PathBuf,
}

/// The programs to try, unless `--terraform` chose one.
pub fn programs(chosen: Option<&Path>) -> Vec<&Path> {
    chosen.map_or(vec![Path::new("terraform"), Path::new("tofu")], |program| vec![program])
}

pub fn cannot_run(program: &Path, error: &io::Error) -> String {
    format!("cannot run {}: {error}; name the program with --terraform", shown(program))
}

pub fn command(program: &Path) -> Command {
    let absolute = path::absolute(program).ok().filter(|_| program.components().count() > 1);
    let mut command = Command::new(absolute.as_deref().unwrap_or(program));
    // The wrappers of setup-terraform and setup-opentofu would copy the plan, secrets and all, to GITHUB_OUTPUT.
    command.env_remove("GITHUB_OUTPUT").env_remove("TFSIFT_TOKEN").stdin(Stdio::null());
    command
}

/// Terraform and OpenTofu refuse each other's plans, so each is tried. `show` needs the providers, so it runs in
/// `directory`, or else beside the plan if that directory is initialised.
pub fn show_json(plan: &Path, chosen: Option<&Path>, directory: Option<&Path>) -> Result<(Vec<u8>, Terraform), String> {
    let plan = path::absolute(plan).map_err(|error| error.to_string())?;
    let directory = directory.or(plan.parent().filter(|directory| directory.join(".terraform").is_dir()));
    let mut refusals = Vec::new();
    for program in programs(chosen) {
        let terraform = Terraform { program: program.to_owned(), directory: directory.unwrap_or(Path::new("")).into() };
        match terraform.command().args(["show", "-json", "-no-color"]).arg(&plan).output() {
            Ok(output) if output.status.success() => return Ok((output.stdout, terraform)),
            Ok(output) => refusals.push((program, output.stderr)),
            Err(error) if error.kind() == ErrorKind::NotFound && chosen.is_none() => {}
            Err(error) => return Err(cannot_run(program, &error)),
        }
    }
    refusals.iter().for_each(|(program, said)| log_what_it_said(program, said));
    Err(match refusals.first() {
        Some((program, _)) => format!("`{} show -json` could not read this binary plan; run tfsift in the directory where it was made, with the same version", shown(program)),
        None => "this is a binary plan file, and neither terraform nor tofu is installed; run `terraform show -json tfplan | tfsift` where one is".to_owned(),
    })
}

/// This text is not masked, so it goes only to the log, never to the report or a comment.
pub fn log_what_it_said(program: &Path, said: &[u8]) {
    log(format_args!("{} said: {}", shown(program), one_line(&String::from_utf8_lossy(said))));
}

impl Terraform {
    pub fn command(&self) -> Command {
        let mut command = command(&self.program);
        if !self.directory.as_os_str().is_empty() {
            command.current_dir(&self.directory);
        }
        command
    }
}
