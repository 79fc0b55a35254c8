//! The warnings and errors in what `terraform plan` printed, which a saved plan loses.

use regex_lite::Regex;

use super::events;

/// One warning or error, unmasked.
#[derive(Debug, PartialEq)]
pub(crate) struct Diagnostic {
    pub is_error: bool,
    pub text: String,
    /// The same without the strings that it quotes from the source, for when no plan says which are secret.
    pub cautious_text: Option<String>,
}

/// What ends a diagnostic that has no box around it, as with `-no-color`.
const PROGRESS: [&str; 4] = [": Refreshing state...", ": Reading...", ": Preparing import...", ": Opening..."];
pub(super) const PLAN_STARTS: [&str; 8] = [
    "Terraform used the",
    "OpenTofu used the",
    "Terraform will perform",
    "OpenTofu will perform",
    "No changes. ",
    "Changes to Outputs:",
    "Note: Objects have",
    "Terraform planned the following",
];

pub(super) fn without_colors(text: &str) -> std::borrow::Cow<'_, str> {
    static COLOR: std::sync::LazyLock<Option<Regex>> = std::sync::LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").ok());
    COLOR.as_ref().filter(|_| text.contains('\x1b')).map_or(text.into(), |color| color.replace_all(text, ""))
}

/// From a log for people, one of `-json`, or both.
pub(crate) fn diagnostics(log: &str) -> Vec<Diagnostic> {
    events::diagnostics(log).into_iter().chain(printed(log)).collect()
}

fn printed(log: &str) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    let (mut is_open, mut has_planned) = (false, false);
    for line in without_colors(log).lines() {
        let boxed = line.strip_prefix('│').map(|line| line.strip_prefix(' ').unwrap_or(line));
        let text = boxed.unwrap_or(line);
        let is_error = text.starts_with("Error: ");
        let starts_plan = !has_planned && PLAN_STARTS.iter().any(|start| line.starts_with(start));
        has_planned |= starts_plan;
        if is_error || text.starts_with("Warning: ") || text == "Warnings:" {
            found.push(Diagnostic { is_error, text: String::new(), cautious_text: None });
            is_open = true;
        } else if boxed.is_none() {
            let is_progress = !has_planned && PROGRESS.iter().any(|words| line.contains(words));
            is_open &= !(starts_plan || is_progress || line.starts_with(['╵', '─']) || line.starts_with("{\"@"));
        }
        if let Some(diagnostic) = found.last_mut().filter(|_| is_open && !text.trim().is_empty()) {
            diagnostic.text.extend([text, "\n"]);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn diagnostics_are_found_with_and_without_a_box() {
        let texts =
            |log| super::diagnostics(log).into_iter().map(|found| (found.is_error, found.text)).collect::<Vec<_>>();
        let boxed = "a.b: Reading...\n\x1b[33m╷\x1b[0m\n\x1b[33m│\x1b[0m Warning: Old\n│ \n│ Use another.\n╵\nSaved\n";
        assert_eq!(texts(boxed), [(false, "Warning: Old\nUse another.\n".to_owned())]);
        let plain = "Warning: Early\n\na.b: Refreshing state...\nTerraform will perform\n  + a\n\nError: Late\n\n  on main.tf\n";
        assert_eq!(
            texts(plain),
            [(false, "Warning: Early\n".to_owned()), (true, "Error: Late\n  on main.tf\n".to_owned())]
        );
    }
}
