//! What a directory and the environment say of the stack that is planned there.

use std::fs;
use std::path::{self, Path, PathBuf};

use tfsift::Stack;

use super::environment::variable;

const LOCK_FILE: &str = ".terraform.lock.hcl";

/// `directory` is empty for the working directory. The stack's own is absolute.
pub fn in_directory(directory: &Path, variable_files: &[PathBuf]) -> Stack {
    let directory = path::absolute(Path::new(".").join(directory)).unwrap_or_default();
    let mut stack = Stack::default();
    stack.workspace = Some(workspace(&directory));
    stack.variable_files = variable_files.to_vec();
    stack.lock_file = fs::read_to_string(directory.join(LOCK_FILE)).ok();
    stack.directory = Some(directory);
    stack
}

/// Whether Terraform runs in this directory, which is then more than a place for plans.
pub fn is_one(directory: &Path) -> bool {
    let is_configuration = |entry: fs::DirEntry| entry.path().extension().is_some_and(|it| it == "tf" || it == "tofu");
    let has_configuration =
        || fs::read_dir(Path::new(".").join(directory)).is_ok_and(|all| all.flatten().any(is_configuration));
    [LOCK_FILE, ".terraform", "terragrunt.hcl"].iter().any(|name| directory.join(name).exists()) || has_configuration()
}

/// As Terraform chooses it: by `TF_WORKSPACE`, or else by what `terraform workspace select` wrote.
fn workspace(directory: &Path) -> String {
    if let Some(name) = variable("TF_WORKSPACE") {
        return name;
    }
    let data = variable("TF_DATA_DIR").unwrap_or_else(|| ".terraform".to_owned());
    let selected = fs::read_to_string(directory.join(data).join("environment")).unwrap_or_default();
    match selected.trim() {
        "" => "default".to_owned(),
        name => name.to_owned(),
    }
}
