//! Plans that run on HCP Terraform or Terraform Enterprise.
//!
//! Only a saved plan can be read as JSON. There, `-out` makes a run that can be applied, where a plain `plan` makes a
//! speculative one, and some workspaces refuse it.

use regex_lite::Regex;

use crate::cli::terminal::{log, one_line};

/// Words in Terraform's refusal of `-out`, and what to do.
const REFUSALS: [(&str, &str); 2] = [
    (
        "Saved plans not allowed for workspaces with a VCS connection",
        "--plan must save the plan, which a workspace that is connected to a VCS refuses; \
         give tfsift the JSON plan of the run that the VCS starts",
    ),
    (
        "Saving a generated plan is currently not supported",
        "--plan must save the plan, which `backend \"remote\"` refuses for a remote run; use a `cloud` block",
    ),
];

/// Says what a remote run has left behind, or why there was none. `printed` is all of Terraform's text.
pub fn log_outcome(printed: &str) {
    let text = one_line(printed);
    for (words, advice) in REFUSALS {
        if text.contains(words) {
            log(advice);
        }
    }
    let link = Regex::new(r"To view this run in a browser, visit: (\S+/runs/run-\w+)");
    if let Some(found) = link.ok().and_then(|link| link.captures(&text)) {
        log(format_args!(
            "this made a saved run, not a speculative one; unless it failed, it can be applied until it is discarded: {}",
            &found[1]
        ));
    }
}

/// An error for each mandatory Sentinel policy that failed. Terraform's own error does not name them.
pub fn failed_policies(printed: &str) -> String {
    let Ok(failure) = Regex::new(r"(?m)^## Policy \d+: (.+ \((?:hard|soft)-mandatory\))\s+Result: false") else {
        return String::new();
    };
    let mut errors = String::new();
    for found in failure.captures_iter(printed) {
        errors += &format!("\nError: A policy failed: {}\n", one_line(&found[1]));
    }
    errors
}
