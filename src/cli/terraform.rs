//! Has Terraform or OpenTofu turn a binary plan file into JSON.

use std::io::{self, ErrorKind};
use std::path::{self, Path};
use std::process::{Command, Output, Stdio};

use super::terminal::{log, one_line, shown};

/// Terraform and OpenTofu refuse each other's plans, so both are tried unless `--terraform` chose one.
pub fn show_json(plan: &Path, chosen: Option<&Path>) -> Result<Vec<u8>, String> {
    let programs = chosen.map_or(vec![Path::new("terraform"), Path::new("tofu")], |program| vec![program]);
    let mut refusals = Vec::new();
    for program in programs {
        let name = shown(program);
        match run(program, plan) {
            Ok(output) if output.status.success() => return Ok(output.stdout),
            Ok(output) => refusals.push((name, output.stderr)),
            Err(error) if error.kind() == ErrorKind::NotFound && chosen.is_none() => {}
            Err(error) => return Err(format!("cannot run {name}: {error}; name the program with --terraform")),
        }
    }
    for (name, said) in &refusals {
        // This text is not masked, so it goes only to the log, never to the report or a comment.
        log(format_args!("{name} said: {}", one_line(&String::from_utf8_lossy(said))));
    }
    Err(match refusals.first() {
        Some((name, _)) => format!("`{name} show -json` could not read this binary plan; run tfsift in the directory where it was made, with the same version"),
        None => "this is a binary plan file, and neither terraform nor tofu is installed; run `terraform show -json tfplan | tfsift` where one is".to_owned(),
    })
}

/// `show` needs the providers, so it runs beside the plan if that directory is initialised.
fn run(program: &Path, plan: &Path) -> io::Result<Output> {
    let plan = path::absolute(plan)?;
    let mut command =
        Command::new(if program.components().count() > 1 { path::absolute(program)? } else { program.to_owned() });
    if let Some(directory) = plan.parent().filter(|directory| directory.join(".terraform").is_dir()) {
        command.current_dir(directory);
    }
    // The wrappers of setup-terraform and setup-opentofu would copy the plan, secrets and all, to GITHUB_OUTPUT.
    command.env_remove("GITHUB_OUTPUT").env_remove("TFSIFT_TOKEN");
    command.args(["show", "-json", "-no-color"]).arg(&plan).stdin(Stdio::null()).output()
}
