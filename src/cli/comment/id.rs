//! What tells a stack's comment and labels from those of other stacks.

use std::path::{Path, PathBuf};

use tfsift::Stack;

use super::temporary;
use crate::cli::git::Repository;
use crate::cli::inputs::Plans;
use crate::cli::stack;
use crate::cli::terminal::with_slashes;

/// Names of a plan's file that say nothing of its stack.
const USUAL_NAMES: [&str; 3] = ["plan.json", "tfplan", "-"];
/// A temporary name that has only these words says nothing either. Release 0.1.0 thought so of any name.
const USUAL_WORDS: [&str; 11] =
    ["plan", "plans", "tfplan", "terraform", "tofu", "tf", "out", "output", "json", "bin", "binary"];

pub struct Id {
    /// Goes into the comment's marker.
    pub current: String,
    /// Goes into its labels. Empty if nothing tells the stack from others.
    pub stack: String,
    /// What release 0.1.0 had for these two. Its comment is taken over, and its label removed.
    pub former: String,
    pub former_stack: String,
    /// Whether every run with this id plans one and the same stack, whatever its plan is called.
    pub is_one_stack: bool,
}

impl Id {
    /// `given` is `--id`.
    pub fn new(given: Option<&str>, plans: &Plans) -> Self {
        let is_file = |path: &PathBuf| !path.is_dir() && path.as_os_str() != "-";
        let is_one_stack = plans.is_planned || matches!(plans.places(), [only] if is_file(only));
        if let Some(id) = given.filter(|id| !id.is_empty()).map(str::to_owned) {
            return Self { current: id.clone(), stack: id.clone(), former: id.clone(), former_stack: id, is_one_stack };
        }
        let repository = Repository::of_working_directory();
        let now = IdParts::new(&repository, &plans.stack(), plans.places());
        // Release 0.1.0 knew only the working directory and its workspace.
        let former = IdParts::new(&repository, &stack::in_directory(Path::new(""), &[]), plans.places());
        Self {
            current: now.id(),
            stack: now.label(|name| USUAL_NAMES.contains(&name) || (name.contains('*') && has_usual_words(name))),
            former: former.id(),
            former_stack: former.label(has_usual_words),
            is_one_stack,
        }
    }
}

fn has_usual_words(name: &str) -> bool {
    name.split(['.', '-', '_', '*']).all(|word| word.is_empty() || USUAL_WORDS.contains(&word))
}

/// What a default id is made of, spelled alike on every runner.
struct IdParts {
    /// Empty for the repository's root.
    directory: String,
    workspace: String,
    plans: Vec<String>,
    /// The same, with absolute paths seen from the working directory where they lie in it.
    plans_from_here: Vec<String>,
    variable_files: Vec<String>,
}

impl IdParts {
    fn new(repository: &Repository, stack: &Stack, plans: &[PathBuf]) -> Self {
        let Repository { root, working_directory: here } = repository;
        let planned = stack.directory.as_deref().unwrap_or(here);
        // The plan's path starts with that of `-chdir`, unless `-out` is absolute.
        let is_in_plans = plans.iter().all(|plan| here.join(plan).starts_with(planned));
        Self {
            directory: spell(root, if is_in_plans { here } else { planned }),
            workspace: stack.workspace.clone().unwrap_or_default(),
            plans: plans.iter().map(|plan| spell(root, plan)).collect(),
            plans_from_here: plans.iter().map(|plan| spell(root, plan.strip_prefix(here).unwrap_or(plan))).collect(),
            variable_files: stack.variable_files.iter().map(|file| spell(root, file)).collect(),
        }
    }

    /// `DIRECTORY:WORKSPACE:PLANS`, and `:FILES` if there are variable files. Posted markers hold this form.
    fn id(&self) -> String {
        let directory = if self.directory.is_empty() { "." } else { &self.directory };
        let plans = if self.plans.is_empty() { "stdin".to_owned() } else { self.plans.join(",") };
        join([format!("{directory}:{}:{plans}", self.workspace), self.variable_files.join(",")], ":")
    }

    /// `DIRECTORY/PLANS@WORKSPACE:FILES`, without the parts that most stacks share: `app:prod:tfplan` gives `app@prod`.
    fn label(&self, is_usual: impl Fn(&str) -> bool) -> String {
        let mut plans = Vec::new();
        for plan in &self.plans_from_here {
            let steps = temporary::without_fixed_directory(plan).split('/');
            let mut steps: Vec<_> = steps.filter(|step| !["", ".", "*"].contains(step)).collect();
            steps.pop_if(|name| is_usual(name));
            plans.push(steps.join("/"));
        }
        let path = join([self.directory.clone(), join(plans, ",")], "/");
        let stack = if self.workspace == "default" { path } else { format!("{path}@{}", self.workspace) };
        join([stack, self.variable_files.join(",")], ":")
    }
}

/// Joins those that are not empty.
fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

/// A relative path stays so, and an absolute one starts at the repository's root if it lies there.
fn spell(root: &Path, path: &Path) -> String {
    let path = path.strip_prefix(root).unwrap_or(path);
    if path.is_absolute() { temporary::steady(path) } else { temporary::without_run(&with_slashes(path)) }
}
