//! What `terraform plan -json` printed, for the report and for the log.

use regex_lite::Regex;
use serde_json::Value as Json;

use crate::cli::terminal::without_colors;

/// Terragrunt's time, level, unit and program, before each line of its log.
const TERRAGRUNT_PREFIX: &str = r"^\d\d:\d\d:\d\d\.\d+ ([A-Z ]{6}) (?:\[[^\]]*\] )?(?:(?:terraform|tofu)\S*: )?";

/// None of it is masked.
pub struct TerraformOutput {
    /// The diagnostics, and the lines that are no JSON, as those of a remote run are.
    pub output: String,
    pub errors: String,
}

impl TerraformOutput {
    /// The text in which the report looks for warnings and errors.
    pub fn for_report(&self, has_failed: bool) -> String {
        let mut log = self.output.clone();
        if has_failed && !self.output.lines().filter_map(diagnostic).any(|found| found["severity"] == "error") {
            log += &terragrunts_errors(&self.errors).unwrap_or_else(|| self.errors.clone());
        }
        log
    }

    /// As Terraform would have printed it without `-json`.
    pub fn for_people(&self) -> String {
        let mut text = String::new();
        for line in self.output.lines() {
            if let Some(found) = diagnostic(line) {
                text += &worded(&found);
            } else if !line.starts_with("{\"@") {
                text += &format!("{line}\n");
            }
        }
        text + &self.errors
    }
}

fn diagnostic(line: &str) -> Option<Json> {
    let mut event: Json = serde_json::from_str(line).ok()?;
    Some(event.get_mut("diagnostic")?.take())
}

fn worded(diagnostic: &Json) -> String {
    let text = |value: &Json| value.as_str().unwrap_or_default().to_owned();
    let severity = if diagnostic["severity"] == "warning" { "Warning" } else { "Error" };
    let mut lines = vec![format!("{severity}: {}", text(&diagnostic["summary"]))];
    if let Some(address) = diagnostic["address"].as_str() {
        lines.push(format!("  with {address},"));
    }
    if let Some(file) = diagnostic["range"]["filename"].as_str() {
        lines.push(format!("  on {file} line {}:", diagnostic["range"]["start"]["line"]));
    }
    for line in text(&diagnostic["snippet"]["code"]).lines() {
        lines.push(format!("    {line}"));
    }
    for value in diagnostic["snippet"]["values"].as_array().into_iter().flatten() {
        lines.push(format!("      {} {}", text(&value["traversal"]), text(&value["statement"])));
    }
    lines.push(text(&diagnostic["detail"]));
    lines.join("\n") + "\n\n"
}

/// The errors in Terragrunt's log, as Terraform would print them. `None` if this is no such log.
fn terragrunts_errors(log: &str) -> Option<String> {
    let prefix = Regex::new(TERRAGRUNT_PREFIX).ok()?;
    let log = without_colors(log);
    let mut errors = Vec::new();
    let mut is_in_error = false;
    let mut has_diagnostic = false;
    for line in log.lines() {
        // A line without the prefix goes on with the entry before it.
        let mut text = line;
        if let Some(found) = prefix.captures(line) {
            is_in_error = matches!(found[1].trim_end(), "ERROR" | "STDERR");
            text = &line[found[0].len()..];
        }
        if is_in_error {
            has_diagnostic |= starts_error(text);
            errors.push(text);
        } else if has_diagnostic {
            // What follows says the same again.
            break;
        }
    }
    if errors.is_empty() {
        return None;
    }
    let start = if has_diagnostic { "" } else { "Error: " };
    Some(format!("{start}{}\n", errors.join("\n")))
}

fn starts_error(line: &str) -> bool {
    line.trim_start_matches(['│', ' ']).starts_with("Error: ")
}
