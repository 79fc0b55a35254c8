//! Reads the log of `terraform plan -json` as it comes, and shows on a terminal how far it has got.

use std::io::{self, BufRead};

use serde::Deserialize;

use crate::cli::terminal::{one_line, show_progress};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    hook: Hook,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Hook {
    resource: Resource,
}

/// Not its key or its id, which may be secret.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Resource {
    resource_type: String,
    resource_name: String,
}

/// Gives the lines that may hold a warning or an error.
pub fn follow(log: impl BufRead) -> io::Result<String> {
    let mut kept = String::new();
    let mut started = 0;
    show_progress("Planning");
    for line in log.split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        let Event { kind, hook: Hook { resource } } = serde_json::from_str(&line).unwrap_or_default();
        match kind.as_str() {
            // In a plan, only the read of a data source is an apply.
            "refresh_start" | "apply_start" => {
                started += 1;
                let name = one_line(&format!("{}.{}", resource.resource_type, resource.resource_name));
                show_progress(&format!("Planning: reading object {started}, {name}"));
            }
            "diagnostic" | "" => kept.extend([&line, "\n"]),
            _ => {}
        }
    }
    Ok(kept)
}
