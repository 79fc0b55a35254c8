//! The warnings and errors in what `terraform plan` printed, which a saved plan loses.

use std::borrow::Cow;
use std::sync::LazyLock;

use indexmap::map::{Entry, IndexMap};
use regex_lite::Regex;

use super::events;

/// One warning or error, unmasked.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Diagnostic {
    pub is_error: bool,
    pub lines: Vec<(LineRole, String)>,
}

/// What a line of a diagnostic tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LineRole {
    /// The summary or the detail.
    Message,
    /// `with a.b,` or `on main.tf line 2`.
    Place,
    /// A line of the file at that place.
    Source,
    /// The value of a reference in those lines: `var.a is "b"`.
    Value,
}

/// Any other file, such as one of variables, is not under review and may hold secrets.
const CONFIGURATION: [&str; 2] = [".tf", ".tofu"];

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

impl LineRole {
    pub fn is_snippet(self) -> bool {
        matches!(self, Self::Source | Self::Value)
    }
}

impl Diagnostic {
    /// Whether it is about a file of variables, or the value of a `-var`.
    pub fn is_outside_configuration(&self) -> bool {
        let mut files = self.lines.iter().filter_map(|(_, line)| file_of(line));
        files.any(|file| !CONFIGURATION.iter().any(|end| file.ends_with(end)))
    }
}

/// The file in `  on main.tf line 2, in locals:`.
fn file_of(line: &str) -> Option<&str> {
    let (file, after) = line.strip_prefix("  on ")?.split_once(" line ")?;
    if after.starts_with(|c: char| c.is_ascii_digit()) { Some(file) } else { None }
}

pub(super) fn without_colors(text: &str) -> Cow<'_, str> {
    static COLOR: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").ok());
    if text.contains('\x1b')
        && let Some(color) = &*COLOR
    {
        return color.replace_all(text, "");
    }
    text.into()
}

/// From a log for people, one of `-json`, or both. Those that differ only in their resource are one.
pub(crate) fn diagnostics(log: &str) -> Vec<Diagnostic> {
    let mut alike: IndexMap<Vec<String>, Diagnostic> = IndexMap::new();
    for diagnostic in events::diagnostics(log).into_iter().chain(printed(log)) {
        let (addresses, rest): (Vec<_>, Vec<_>) =
            diagnostic.lines.iter().map(|(_, line)| line.clone()).partition(|line| names_resource(line));
        match alike.entry(rest) {
            Entry::Vacant(entry) => _ = entry.insert(diagnostic),
            Entry::Occupied(mut first) => {
                let also = |line: &String| (LineRole::Place, format!("  also {}", line.trim_matches([' ', ','])));
                first.get_mut().lines.extend(addresses.iter().map(also));
            }
        }
    }
    alike.into_values().collect()
}

fn names_resource(line: &str) -> bool {
    line.starts_with("  with ") && line.ends_with(',')
}

fn printed(log: &str) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    let (mut is_open, mut has_planned) = (false, false);
    // A snippet runs from the line that names a file to the next empty line.
    let mut is_in_snippet = false;
    for line in without_colors(log).lines() {
        let boxed = line.strip_prefix('│').map(|line| line.strip_prefix(' ').unwrap_or(line));
        let text = boxed.unwrap_or(line);
        let is_error = text.starts_with("Error: ");
        let starts_plan = !has_planned && PLAN_STARTS.iter().any(|start| line.starts_with(start));
        has_planned |= starts_plan;
        if is_error || text.starts_with("Warning: ") || text == "Warnings:" {
            found.push(Diagnostic { is_error, lines: Vec::new() });
            (is_open, is_in_snippet) = (true, false);
        } else if boxed.is_none() {
            let is_progress = !has_planned && PROGRESS.iter().any(|words| line.contains(words));
            is_open &= !(starts_plan || is_progress || line.starts_with(['╵', '─']) || line.starts_with("{\"@"));
        }
        if text.trim().is_empty() {
            is_in_snippet = false;
        } else if is_open && let Some(diagnostic) = found.last_mut() {
            diagnostic.lines.push((role_of(text, is_in_snippet), text.to_owned()));
            is_in_snippet |= file_of(text).is_some();
        }
    }
    found
}

fn role_of(line: &str, is_in_snippet: bool) -> LineRole {
    let is_numbered = line.trim_start().split_once(':').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    if file_of(line).is_some() || names_resource(line) {
        LineRole::Place
    } else if is_numbered && (is_in_snippet || line.starts_with(' ')) {
        LineRole::Source
    } else if is_in_snippet && line.starts_with(' ') {
        LineRole::Value
    } else {
        LineRole::Message
    }
}

#[cfg(test)]
mod tests {
    use super::LineRole::{Message, Place, Source, Value};

    #[test]
    fn diagnostics_are_found_with_and_without_a_box() {
        let texts = |log| {
            let text = |found: super::Diagnostic| found.lines.into_iter().map(|(_, line)| line + "\n").collect();
            super::diagnostics(log).into_iter().map(text).collect::<Vec<String>>()
        };
        let boxed = "a.b: Reading...\n\x1b[33m╷\x1b[0m\n\x1b[33m│\x1b[0m Warning: Old\n│ \n│ Use another.\n╵\nSaved\n";
        assert_eq!(texts(boxed), ["Warning: Old\nUse another.\n"]);
        let plain = "Warning: Early\n\na.b: Refreshing state...\nTerraform will perform\n  + a\n\nError: Late\n\n  on main.tf\n";
        assert_eq!(texts(plain), ["Warning: Early\n", "Error: Late\n  on main.tf\n"]);
    }

    #[test]
    fn each_line_is_told_by_its_part() {
        let log = "Error: A\n\n  with a.b,\n  on main.tf line 999:\n 999: a\n1000: b\n    │ var.a is 1\n\n404: gone\n";
        let parts: Vec<_> = super::diagnostics(log)[0].lines.iter().map(|(role, _)| *role).collect();
        assert_eq!(parts, [Message, Place, Place, Source, Source, Value, Message]);
    }
}
