//! What the environment and the flags say may be secret, beside what the plans mark.

use tfsift::{Run, Stack};

/// `given` holds the name and value of each `-var`.
pub fn add_to(run: &mut Run, _stack: &Stack, given: &[(String, String)]) {
    for (name, value) in std::env::vars_os() {
        if let Some(name) = name.to_string_lossy().strip_prefix("TF_VAR_") {
            run.add_variable(name, &value.to_string_lossy());
        }
    }
    for (name, value) in given {
        run.add_variable(name, value);
    }
}
