//! Reads the log of `terraform plan -json` as it comes, and shows on a terminal how far it has got.

use std::io::{self, BufRead};

use serde_json::Value as Json;

use crate::cli::terminal::{one_line, show_progress};

/// Gives the lines that may hold a warning or an error.
pub fn follow(log: impl BufRead) -> io::Result<String> {
    let mut kept = String::new();
    let mut started = 0;
    show_progress("Planning");
    for line in log.split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        let event: Json = serde_json::from_str(&line).unwrap_or_default();
        match event["type"].as_str().unwrap_or_default() {
            // In a plan, only the read of a data source is an apply.
            "refresh_start" | "apply_start" => {
                started += 1;
                // The resource's key and id are left out, as they may be secret.
                let field = |name| event["hook"]["resource"][name].as_str().unwrap_or_default();
                let name = one_line(&format!("{}.{}", field("resource_type"), field("resource_name")));
                show_progress(&format!("Planning: reading object {started}, {name}"));
            }
            "diagnostic" | "" => kept.extend([&line, "\n"]),
            _ => {}
        }
    }
    Ok(kept)
}
