//! The id of a comment when `--id` gives none.

use std::path::{Path, PathBuf};

use regex_lite::{Captures, Regex};

use crate::cli::forge::ci::variable;
use crate::cli::project;
use crate::cli::sources::with_slashes;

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
/// The names that mktemp, Rust and Python make up. A wider guess could give two stacks one comment.
const MADE_UP: &str = r"/(?:tmp\.([[:alnum:]]{10}|[[:alnum:]]{6})|\.tmp[[:alnum:]]{6}|tmp[a-z0-9][a-z0-9_]{7})\b";
/// A file whose name has only these words says that it is a plan, but not of which stack.
const USUAL_WORDS: [&str; 11] =
    ["plan", "plans", "tfplan", "terraform", "tofu", "tf", "out", "output", "json", "bin", "binary"];

pub struct Id {
    pub current: String,
    /// The id that earlier releases gave this run, whose comment is taken over.
    pub former: String,
    /// What tells its labels from those of other stacks. Empty if nothing does.
    pub stack: String,
}

/// `DIRECTORY:WORKSPACE:PLANS`, with paths from the repository's root, so that it is the same on every runner.
/// Posted markers hold it, so this form must never change.
pub fn default(plans: &[PathBuf]) -> Id {
    let here = std::env::current_dir().unwrap_or_default();
    let root = project::root(&here);
    let relative = |path: &Path| with_slashes(path.strip_prefix(root).unwrap_or(path));
    let directory = Some(relative(&here)).filter(|directory| !directory.is_empty()).unwrap_or_else(|| ".".to_owned());
    let selected = || {
        let data = variable("TF_DATA_DIR").unwrap_or_else(|| ".terraform".to_owned());
        Some(std::fs::read_to_string(Path::new(&data).join("environment")).ok()?.trim().to_owned())
    };
    let workspace = variable("TF_WORKSPACE").or_else(selected).unwrap_or_else(|| "default".to_owned());
    let id = |name: &dyn Fn(&Path) -> String| {
        let plans: Vec<_> = plans.iter().map(|plan| name(plan)).collect();
        format!("{directory}:{workspace}:{}", if plans.is_empty() { "stdin".to_owned() } else { plans.join(",") })
    };
    let is_outside = |plan: &Path| plan.is_absolute() && !plan.starts_with(root);
    let from_here = |plan: &PathBuf| match plan.strip_prefix(&here) {
        Ok(within) => with_slashes(within),
        Err(_) if is_outside(plan) => steady(plan),
        Err(_) => relative(plan),
    };
    Id {
        current: id(&|plan| if is_outside(plan) { steady(plan) } else { relative(plan) }),
        former: id(&relative),
        stack: stack(&directory, &workspace, plans.iter().map(from_here)),
    }
}

/// `DIRECTORY/PLANS@WORKSPACE`, without the parts that most stacks share: `app:prod:tfplan` gives `app@prod`.
/// The plans count because `prod.json` and `test.json` have a comment each, and must not share a label.
fn stack(directory: &str, workspace: &str, plans: impl Iterator<Item = String>) -> String {
    let plans: Vec<_> = plans.map(|plan| telling_part(&plan)).filter(|plan| !plan.is_empty()).collect();
    let plans = plans.join(",");
    let path = [directory, &plans].into_iter().filter(|part| !["", "."].contains(part));
    let path = path.collect::<Vec<_>>().join("/");
    if workspace == "default" { path } else { format!("{path}@{workspace}") }
}

fn telling_part(plan: &str) -> String {
    let in_temp = FIXED_TEMPS.iter().find_map(|temp| plan.strip_prefix(temp)?.strip_prefix('/'));
    let mut parts: Vec<_> = in_temp.unwrap_or(plan).split('/').filter(|part| !["", ".", "*"].contains(part)).collect();
    let is_usual = |word: &str| word.is_empty() || USUAL_WORDS.contains(&word);
    parts.pop_if(|name| name.split(['.', '-', '_', '*']).all(is_usual));
    parts.join("/")
}

/// The path, with `*` for each part that the next run will not share.
fn steady(plan: &Path) -> String {
    let temps = TEMP_VARIABLES.into_iter().filter_map(variable).map(PathBuf::from);
    let mut temps = temps.filter(|temp| !FIXED_TEMPS.iter().any(|fixed| temp == Path::new(fixed)));
    let within = temps.find_map(|temp| plan.strip_prefix(temp).ok());
    let path = within.map_or_else(|| with_slashes(plan), |rest| format!("*/{}", with_slashes(rest)));

    let runs: Vec<_> = RUN_VARIABLES.into_iter().filter_map(variable).collect();
    let is_run = |word: &str| word.len() >= MIN_RUN_CHARS && runs.iter().any(|run| run == word);
    let path = replace(&path, "[[:alnum:]]+", "*", |found| is_run(&found[0]));
    // `tmp.production` is somebody's choice.
    let is_word = |suffix: &str| suffix.bytes().all(|byte| byte.is_ascii_lowercase());
    replace(&path, MADE_UP, "/*", |found| !found.get(1).is_some_and(|suffix| is_word(suffix.as_str())))
}

fn replace(text: &str, pattern: &str, with: &str, only_if: impl Fn(&Captures) -> bool) -> String {
    let choose = |found: &Captures| if only_if(found) { with.to_owned() } else { found[0].to_owned() };
    Regex::new(pattern).map_or_else(|_| text.to_owned(), |pattern| pattern.replace_all(text, choose).into_owned())
}
