//! Puts `*` for the parts of a path that the next run will not share. A wider guess could give two stacks one comment.

use std::path::{Path, PathBuf};

use regex_lite::{Captures, Regex};

use crate::cli::forge::ci::variable;
use crate::cli::terminal::with_slashes;

/// Each names a directory that may differ from one runner or job to the next.
const TEMP_VARIABLES: [&str; 5] = ["RUNNER_TEMP", "AGENT_TEMPDIRECTORY", "WORKSPACE_TMP", "TMPDIR", "TEMP"];
/// These do not: the usual ones, and those of GitHub's own runners.
const FIXED_TEMPS: [&str; 6] =
    ["/tmp", "/var/tmp", "/home/runner/work/_temp", "/Users/runner/work/_temp", "/__w/_temp", "D:/a/_temp"];
const RUN_VARIABLES: [&str; 7] = [
    "GITHUB_RUN_ID",
    "GITHUB_SHA",
    "CI_JOB_ID",
    "CI_PIPELINE_ID",
    "CI_COMMIT_SHA",
    "BUILD_BUILDID",
    "BUILD_SOURCEVERSION",
];
/// A shorter number could be part of a stack's name by chance.
const MIN_RUN_CHARS: usize = 5;
/// The names that plain `mktemp`, Rust and Python make up.
const MADE_UP: &str = r"/(?:tmp\.([[:alnum:]]{10}|[[:alnum:]]{6})|\.tmp[[:alnum:]]{6}|tmp[a-z0-9][a-z0-9_]{7})\b";
/// What `mktemp` puts for `XXXXXX`.
const FILLED_IN: &str = "[[:alnum:]]{6,}";
/// What a person would write, such as `prod01`, `PROD01` or `prodEast`.
const WRITTEN: &str = "^([a-z0-9]+|[A-Z]+[0-9]*|[A-Za-z][a-z]{2,}([A-Z][a-z]{2,}|[A-Z]+)*[0-9]*)$";

/// For an absolute path outside the checkout.
pub fn steady(path: &Path) -> String {
    let path = without_templates(path);
    let temps = TEMP_VARIABLES.into_iter().filter_map(variable).map(|temp| without_templates(Path::new(&temp)));
    let mut changing = temps.filter(|temp| !FIXED_TEMPS.iter().any(|fixed| temp == Path::new(fixed)));
    let text = match changing.find_map(|temp| path.strip_prefix(temp).ok()) {
        Some(rest) => format!("*/{}", with_slashes(rest)),
        None => with_slashes(&path),
    };
    // A suffix in lower case, as in `tmp.production`, was written by a person and stays.
    let is_word = |suffix: &str| suffix.bytes().all(|byte| byte.is_ascii_lowercase());
    replace(&without_run(&text), MADE_UP, "/*", |found| !found.get(1).is_some_and(|suffix| is_word(suffix.as_str())))
}

/// Without the commit and the numbers of the run.
pub fn without_run(path: &str) -> String {
    let runs: Vec<_> = RUN_VARIABLES.into_iter().filter_map(variable).collect();
    let is_run = |word: &str| word.len() >= MIN_RUN_CHARS && runs.iter().any(|run| run == word);
    replace(path, "[[:alnum:]]+", "*", |found| is_run(&found[0]))
}

/// `plan.json` for `/tmp/plan.json`.
pub fn without_fixed_directory(path: &str) -> &str {
    FIXED_TEMPS.iter().find_map(|temp| path.strip_prefix(temp)?.strip_prefix('/')).unwrap_or(path)
}

/// For `mktemp plan.XXXXXX`. Such a name looks random, and only its owner may read what it names.
fn without_templates(path: &Path) -> PathBuf {
    let is_written = |word: &str| Regex::new(WRITTEN).is_ok_and(|written| written.is_match(word));
    let (mut so_far, mut steady) = (PathBuf::new(), PathBuf::new());
    for step in path {
        so_far.push(step);
        let name = step.to_string_lossy();
        // MADE_UP has its own spelling for these.
        if is_private(&so_far) && !name.trim_start_matches('.').starts_with("tmp") {
            steady.push(replace(&name, FILLED_IN, "*", |found| !is_written(&found[0])));
        } else {
            steady.push(step);
        }
    }
    steady
}

#[cfg(unix)]
fn is_private(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    const GROUP_AND_OTHERS: u32 = 0o077;
    path.metadata().is_ok_and(|file| file.mode() & GROUP_AND_OTHERS == 0)
}

#[cfg(not(unix))]
fn is_private(_: &Path) -> bool {
    false
}

fn replace(text: &str, pattern: &str, with: &str, only_if: impl Fn(&Captures) -> bool) -> String {
    let Ok(pattern) = Regex::new(pattern) else { return text.to_owned() };
    let choose = |found: &Captures| if only_if(found) { with.to_owned() } else { found[0].to_owned() };
    pattern.replace_all(text, choose).into_owned()
}
