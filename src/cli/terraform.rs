//! Finds Terraform or OpenTofu, and has it turn a binary plan file into JSON.

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tfsift::{Input, Source};

use super::environment::variable;
use super::terminal::{log, log_quoted, one_line, shown, without_colors};

/// Each program, and the variable that names the directory of its wrapper, from setup-terraform or setup-opentofu.
const PROGRAMS: [(&str, &str); 2] = [("terraform", "TERRAFORM_CLI_PATH"), ("tofu", "TOFU_CLI_PATH")];

const STALE_STATE: &str = "the state holds a resource in a form that its provider no longer knows, and this plan left \
    it out; run `terraform apply -refresh-only`, or plan without -target";

/// Words in the error of `show`, and the cause and cure that they stand for.
const CAUSES: [(&str, &str); 5] = [
    ("admin permissions", "only an admin of the workspace may read the JSON of a remote plan; use such a token"),
    ("permission to view the run", "the token may not see this remote run; log in with one that may"),
    ("unsupported attribute", STALE_STATE),
    ("in state does not match version", STALE_STATE),
    ("Failed to load plugin schemas", "its providers are missing; run `init`, and tfsift in that directory"),
];
const USUAL_CURE: &str = "run tfsift in the directory where it was made, with the same version";

/// How Terraform is to be run.
pub struct Launcher {
    /// From `--terraform`.
    pub chosen: Option<PathBuf>,
    /// The `-var` and `-var-file` flags of the plan.
    pub variable_flags: Vec<OsString>,
    /// Atlantis posts standard error, so Terraform's own text, which is not masked, must stay out of it.
    pub is_log_posted: bool,
}

/// A program, and the directory whose providers it uses.
#[derive(Clone)]
pub struct Terraform {
    pub program: PathBuf,
    /// Empty for the working directory.
    pub directory: PathBuf,
}

/// A binary plan as JSON, and what read it.
#[derive(Clone)]
pub struct ShowOutput {
    pub json: Vec<u8>,
    pub terraform: Terraform,
    /// An encrypted plan and the bookmark of a remote run have none.
    pub source: Option<Source>,
}

impl Launcher {
    /// The programs to try, in order.
    pub fn programs(&self) -> Vec<&Path> {
        match &self.chosen {
            Some(program) => vec![program],
            None => PROGRAMS.iter().map(|(name, _)| Path::new(name)).collect(),
        }
    }

    /// Whether the next program is to be tried after this error.
    pub fn may_skip(&self, error: &io::Error) -> bool {
        error.kind() == ErrorKind::NotFound && self.chosen.is_none()
    }

    /// Terraform and OpenTofu refuse each other's plans, so each is tried. `show` needs the providers, so it runs beside
    /// the plan if that directory is initialised.
    pub fn show(&self, plan: &Path) -> Result<ShowOutput, String> {
        let plan = path::absolute(plan).map_err(|error| error.to_string())?;
        let directory = match plan.parent() {
            Some(beside) if beside.join(".terraform").is_dir() => beside,
            _ => Path::new(""),
        };
        self.show_with(&self.programs(), directory, &plan)
    }

    pub fn show_with(&self, programs: &[&Path], directory: &Path, plan: &Path) -> Result<ShowOutput, String> {
        let plan = path::absolute(plan).map_err(|error| error.to_string())?;
        let mut refusals = Vec::new();
        for &program in programs {
            let terraform = Terraform { program: program.to_owned(), directory: directory.to_owned() };
            match self.run_show(&terraform, &plan) {
                Ok(output) if output.status.success() => {
                    return Ok(ShowOutput { json: output.stdout, terraform, source: source_of(&plan) });
                }
                Ok(output) => refusals.push((program, String::from_utf8_lossy(&output.stderr).into_owned())),
                Err(error) if self.may_skip(&error) => {}
                Err(error) => return Err(cannot_run(program, &error)),
            }
        }
        for (program, said) in &refusals {
            self.log_own_text(program, said);
        }
        Err(why_refused(&refusals))
    }

    fn run_show(&self, terraform: &Terraform, plan: &Path) -> io::Result<Output> {
        let show = |flags: &[OsString]| {
            terraform.command().args(["show", "-json", "-no-color"]).args(flags).arg(plan).output()
        };
        let output = show(&[])?;
        // OpenTofu may need the variables to decrypt the plan, while Terraform refuses these flags.
        if !output.status.success() && !self.variable_flags.is_empty() {
            let with_variables = show(&self.variable_flags)?;
            if with_variables.status.success() {
                return Ok(with_variables);
            }
        }
        Ok(output)
    }

    /// This text is not masked, so it goes only to the log, never to the report or a comment.
    pub fn log_own_text(&self, program: &Path, said: &str) {
        if !self.is_log_posted && !said.trim().is_empty() {
            log(format_args!("{} said:", shown(program)));
            log_quoted(said);
        }
    }
}

fn source_of(plan: &Path) -> Option<Source> {
    Source::of_saved_plan(&Input::open("", plan).ok()?).ok()
}

/// `refusals` has each program that ran, with what it said.
fn why_refused(refusals: &[(&Path, String)]) -> String {
    let refused =
        |program: &Path, why: &str| format!("`{} show -json` could not read this binary plan; {why}", shown(program));
    for (program, said) in refusals {
        // Terraform wraps its lines, and may draw a box around them.
        let said = one_line(&without_colors(said));
        if let Some((_, cause)) = CAUSES.iter().find(|(words, _)| said.contains(words)) {
            return refused(program, cause);
        }
    }
    match refusals.first() {
        Some((program, _)) => refused(program, USUAL_CURE),
        None => "this is a binary plan file, and neither terraform nor tofu is installed; \
            run `terraform show -json tfplan | tfsift` where one is"
            .to_owned(),
    }
}

pub fn cannot_run(program: &Path, error: &io::Error) -> String {
    format!("cannot run {}: {error}; name the program with --terraform", shown(program))
}

pub fn command(program: &Path) -> Command {
    let mut file = behind_wrapper(program).unwrap_or_else(|| program.to_owned());
    // A relative path would be looked for in the directory where the command runs.
    if file.components().count() > 1 {
        file = path::absolute(&file).unwrap_or(file);
    }
    let mut command = Command::new(file);
    // Another wrapper may still copy the plan, secrets and all, to GITHUB_OUTPUT.
    command.env_remove("GITHUB_OUTPUT").env_remove("TFSIFT_TOKEN").stdin(Stdio::null());
    command
}

/// The real program, if this name leads to the wrapper of setup-terraform or setup-opentofu. That wrapper dies of an
/// interrupt before Terraform has released its lock, and on Windows it is a script that only a shell can run.
fn behind_wrapper(program: &Path) -> Option<PathBuf> {
    let (name, directory_variable) = PROGRAMS.iter().find(|(name, _)| program == Path::new(name))?;
    let directory = PathBuf::from(variable(directory_variable)?);
    let real = directory.join(format!("{name}-bin{}", env::consts::EXE_SUFFIX));

    // A later step may have put another version ahead of it.
    let has_program = |each: &PathBuf| each.join(name).is_file() || each.join(format!("{name}.exe")).is_file();
    let first_on_path = env::split_paths(&env::var_os("PATH")?).find(has_program)?;
    if first_on_path == directory && real.is_file() { Some(real) } else { None }
}

impl Terraform {
    /// For a command that only reads, such as `show`.
    pub fn command(&self) -> Command {
        let mut command = command(&self.program);
        // It is added to every command, and mostly holds flags that only `plan` and `apply` take.
        command.env_remove("TF_CLI_ARGS");
        if !self.directory.as_os_str().is_empty() {
            command.current_dir(&self.directory);
        }
        command
    }
}
