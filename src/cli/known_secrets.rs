//! What the environment, the flags and the files of variables say may be secret, beside what the plans mark.

use std::path::PathBuf;
use std::{env, fs};

use tfsift::{Run, Stack};

/// The variables that `comment` takes its token from, and those that a CI puts beside them. A CI masks them in its log,
/// but not in a comment.
const TOKENS: [&str; 9] = [
    "TFSIFT_TOKEN",
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GITLAB_TOKEN",
    "CI_JOB_TOKEN",
    "GITEA_TOKEN",
    "FORGEJO_TOKEN",
    "AZURE_DEVOPS_EXT_PAT",
    "SYSTEM_ACCESSTOKEN",
];

pub fn tokens() -> Vec<String> {
    TOKENS.iter().filter_map(|name| env::var(name).ok()).collect()
}

/// `given` holds the name and value of each `-var`.
pub fn add_to(run: &mut Run, stack: &Stack, given: &[(String, String)]) {
    for token in tokens() {
        run.add_token(&token);
    }
    // Variables are masked only in warnings and errors, so most runs need not read them.
    if !run.has_plan_messages() {
        return;
    }
    for (name, value) in env::vars_os() {
        if let Some(name) = name.to_string_lossy().strip_prefix("TF_VAR_") {
            run.add_variable(name, &value.to_string_lossy());
        }
    }
    for (name, value) in given {
        run.add_variable(name, value);
    }
    for path in variable_files(stack) {
        // Reading a pipe could wait for ever. Terraform reports a file that cannot be read.
        if path.is_file()
            && let Ok(bytes) = fs::read(path)
        {
            run.add_variable_file(&encoding_rs::UTF_8.decode(&bytes).0);
        }
    }
}

/// Those of `-var-file`, and all in the stack's directory. A log does not say which of them its plan was given.
fn variable_files(stack: &Stack) -> Vec<PathBuf> {
    let directory = stack.directory.clone().unwrap_or_else(|| ".".into());
    let mut files: Vec<_> = stack.variable_files.iter().map(|file| directory.join(file)).collect();
    for entry in fs::read_dir(&directory).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".tfvars") || name.ends_with(".tfvars.json") {
            files.push(entry.path());
        }
    }
    files
}
