//! The warnings and errors in the log of `terraform plan -json`, worded as Terraform words them for people.

use indexmap::IndexMap;
use serde::Deserialize;

use super::log::{Diagnostic, LineRole};

#[derive(Deserialize)]
struct DiagnosticEvent {
    diagnostic: Reported,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Reported {
    severity: String,
    summary: String,
    detail: String,
    address: Option<String>,
    range: Option<SourceRange>,
    snippet: Option<Snippet>,
    deprecation_origin_description: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct SourceRange {
    filename: String,
    start: SourcePosition,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct SourcePosition {
    line: usize,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Snippet {
    context: Option<String>,
    code: String,
    start_line: usize,
    values: Option<Vec<Evaluated>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Evaluated {
    traversal: String,
    statement: String,
}

/// Merges warnings with the same summary, detail and origin. Errors at different places stay apart.
pub(super) fn diagnostics(log: &str) -> Vec<Diagnostic> {
    let events = log.lines().filter_map(|line| serde_json::from_str(line).ok());
    let mut alike: IndexMap<_, (Reported, usize)> = IndexMap::new();
    for DiagnosticEvent { diagnostic } in events {
        let place = if diagnostic.is_error() { diagnostic.place() } else { Vec::new() };
        let origin = diagnostic.deprecation_origin_description.clone();
        let key = (diagnostic.summary.clone(), diagnostic.detail.clone(), origin, place);
        alike.entry(key).and_modify(|(_, others)| *others += 1).or_insert((diagnostic, 0));
    }
    alike.into_values().map(|(first, others)| first.worded(others)).collect()
}

impl Reported {
    fn is_error(&self) -> bool {
        self.severity != "warning"
    }

    fn place(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(address) = &self.address {
            lines.push(format!("  with {address},"));
        }
        if let Some(SourceRange { filename, start }) = &self.range {
            let context = self.snippet.as_ref().and_then(|snippet| snippet.context.as_ref());
            let context = context.map(|context| format!(", in {context}")).unwrap_or_default();
            lines.push(format!("  on {filename} line {}{context}", start.line));
        }
        lines
    }

    fn worded(self, others: usize) -> Diagnostic {
        let mut lines = Vec::new();
        let mut add = |role: LineRole, text: &str| {
            for line in text.lines().filter(|line| !line.trim().is_empty()) {
                lines.push((role, line.to_owned()));
            }
        };
        add(LineRole::Message, &format!("{}: {}", if self.is_error() { "Error" } else { "Warning" }, self.summary));
        add(LineRole::Place, &self.place().join("\n"));
        // Without a file, nothing says whether the snippet is of the configuration.
        if let (Some(snippet), Some(_)) = (&self.snippet, &self.range) {
            for (at, line) in snippet.code.lines().enumerate() {
                add(LineRole::Source, &format!("  {:>3}: {line}", snippet.start_line.saturating_add(at)));
            }
            for Evaluated { traversal, statement } in snippet.values.iter().flatten() {
                add(LineRole::Value, &format!("       {traversal} {statement}"));
            }
        }
        if let Some(origin) = &self.deprecation_origin_description {
            add(LineRole::Place, &format!("  The deprecation originates from {origin}"));
        }
        add(LineRole::Message, &self.detail);
        if others > 0 {
            add(LineRole::Place, &format!("(and {others} more like it)"));
        }
        Diagnostic { is_error: self.is_error(), lines }
    }
}
