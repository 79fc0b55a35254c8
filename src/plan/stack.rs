//! What a plan is a plan of.

use std::path::PathBuf;

/// One configuration, planned in one workspace with one set of variables. A plan's JSON says none of this, so the
/// caller gives what it knows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stack {
    /// Stands for the plan in reports and errors, and pairs it with an earlier plan.
    pub name: String,
    /// Where its configuration is.
    pub directory: Option<PathBuf>,
    /// Its Terraform workspace.
    pub workspace: Option<String>,
    /// The files of `-var-file`, in order, as they were given: a relative one starts at `directory`.
    pub variable_files: Vec<PathBuf>,
    /// The text of its `.terraform.lock.hcl`, which has the versions of its providers.
    pub lock_file: Option<String>,
}

impl Stack {
    /// A stack of which only the name is known.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}
