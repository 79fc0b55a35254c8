//! Which of Terraform's flags go to the plan, and which to the apply.
//!
//! With a saved plan Terraform ignores `-target` and `-destroy` without a word. So every flag is in the table, and one that
//! is not is refused.

use std::ffi::OsString;
use std::path::PathBuf;

use super::flags::{Flag, split, starts_with_plan};
use crate::cli::exit::Failure;
use crate::cli::terminal::one_line;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It goes to both.
    Shared,
    Apply,
    /// The plan holds its effect. The apply is given it only for a variable that no plan stores.
    Variable,
    /// It bears on this plan alone, and not on the one that `--learn` makes.
    Once,
    /// The plan then leaves something out, or is of another kind, so nothing can be learned from it.
    Partial,
    /// `tfsift` sets it itself, or it has no effect here.
    Dropped,
}

/// Each flag's name, whether it takes a value, and its role.
const TABLE: [(&str, bool, Role); 25] = [
    ("backup", true, Role::Apply),
    ("chdir", true, Role::Shared),
    ("compact-warnings", false, Role::Apply),
    ("concise", false, Role::Apply),
    ("consolidate-errors", false, Role::Apply),
    ("consolidate-warnings", false, Role::Apply),
    ("deprecation", true, Role::Shared),
    ("destroy", false, Role::Partial),
    ("exclude", true, Role::Partial),
    ("exclude-file", true, Role::Partial),
    ("input", false, Role::Dropped),
    ("invoke", true, Role::Partial),
    ("lock", false, Role::Shared),
    ("lock-timeout", true, Role::Shared),
    ("no-color", false, Role::Apply),
    ("parallelism", true, Role::Shared),
    ("refresh", false, Role::Once),
    ("refresh-only", false, Role::Partial),
    ("replace", true, Role::Once),
    ("state", true, Role::Shared),
    ("state-out", true, Role::Apply),
    ("target", true, Role::Partial),
    ("target-file", true, Role::Partial),
    ("var", true, Role::Variable),
    ("var-file", true, Role::Variable),
];

/// With such a flag, a plan does not show all that an ordinary one would.
pub(super) fn narrows_plan(name: &str) -> bool {
    TABLE.iter().any(|(known, _, role)| *known == name && *role == Role::Partial)
}

pub struct ApplyFlags {
    pub saved_plan: Option<PathBuf>,
    pub for_plan: Vec<PathBuf>,
    all: Vec<(Flag, Role)>,
}

impl ApplyFlags {
    /// `words` are the saved plan, if there is one, and then the flags.
    pub fn split(mut words: Vec<PathBuf>) -> Result<Self, Failure> {
        let is_saved = starts_with_plan(&words);
        let saved_plan = if is_saved { Some(words.remove(0)) } else { None };
        let valued: Vec<_> = TABLE.iter().filter(|(_, takes_value, _)| *takes_value).map(|(name, ..)| *name).collect();
        let mut all = Vec::new();
        for flag in split(words.into_iter().map(PathBuf::into_os_string), &valued) {
            let name = one_line(&flag.name);
            let role = match TABLE.iter().find(|(known, ..)| *known == flag.name) {
                Some((.., Role::Once | Role::Partial)) if is_saved => Err(format!(
                    "-{name} would have no effect on a saved plan; leave the plan out, or plan again with it"
                )),
                Some((.., role)) => Ok(*role),
                None if name == "auto-approve" => Err("give --auto-approve, before `--`".to_owned()),
                None if name == "out" => Err(
                    "`apply` keeps no plan; save one with `terraform plan -out tfplan`, and run `tfsift apply tfplan`"
                        .to_owned(),
                ),
                None if name.is_empty() => Err("`apply` takes one PLAN at most, and after `--` only flags".to_owned()),
                None => Err(format!(
                    "it is not known whether -{name} belongs to the plan or the apply; put it in TF_CLI_ARGS_plan or TF_CLI_ARGS_apply"
                )),
            };
            all.push((flag, role?));
        }
        let for_plan = words_of(&all, |role| !matches!(role, Role::Apply | Role::Dropped));
        Ok(Self { saved_plan, for_plan, all })
    }

    /// Without `-chdir`. `unstored` are the variables that the plan has no value for, as an ephemeral one. Terraform and
    /// OpenTofu refuse some others.
    pub(super) fn for_apply(&self, unstored: &[String]) -> Vec<OsString> {
        let needs_files = unstored.iter().any(|name| !self.sets(name));
        let is_passed = |(flag, role): &&(Flag, Role)| match role {
            Role::Shared | Role::Apply => flag.name != "chdir",
            Role::Variable if flag.name == "var-file" => needs_files,
            Role::Variable => needs_files || unstored.iter().any(|name| sets(flag, name)),
            Role::Once | Role::Partial | Role::Dropped => false,
        };
        self.all.iter().filter(is_passed).flat_map(|(flag, _)| flag.words.clone()).collect()
    }

    /// Whether a `-var` gives this variable.
    pub(super) fn sets(&self, name: &str) -> bool {
        self.all.iter().any(|(flag, _)| sets(flag, name))
    }

    pub fn for_next_plan(&self) -> Result<Vec<PathBuf>, String> {
        match self.all.iter().find(|(_, role)| *role == Role::Partial) {
            Some((flag, _)) => Err(format!("a plan with -{} does not show what comes back", flag.name)),
            None => Ok(words_of(&self.all, |role| matches!(role, Role::Shared | Role::Variable))),
        }
    }
}

fn sets(flag: &Flag, name: &str) -> bool {
    flag.name == "var" && flag.value.to_string_lossy().split('=').next() == Some(name)
}

fn words_of(flags: &[(Flag, Role)], is_wanted: impl Fn(Role) -> bool) -> Vec<PathBuf> {
    flags
        .iter()
        .filter(|(_, role)| is_wanted(*role))
        .flat_map(|(flag, _)| flag.words.iter().map(PathBuf::from))
        .collect()
}
