//! The warnings and errors in the log of `terraform plan -json`, worded as Terraform words them for people.

use indexmap::IndexMap;
use serde::Deserialize;

use super::log::Diagnostic;

/// Any other file, such as one of variables, is not under review and may hold secrets.
const CONFIGURATION: [&str; 2] = [".tf", ".tofu"];

#[derive(Deserialize)]
struct Event {
    diagnostic: Reported,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Reported {
    severity: String,
    summary: String,
    detail: String,
    address: Option<String>,
    range: Option<Range>,
    snippet: Option<Snippet>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Range {
    filename: String,
    start: Position,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Position {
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

/// Those that say the same of many places are one.
pub(super) fn diagnostics(log: &str) -> Vec<Diagnostic> {
    let events = log.lines().filter_map(|line| serde_json::from_str(line).ok());
    let mut alike: IndexMap<_, (Reported, usize)> = IndexMap::new();
    for Event { diagnostic } in events {
        // Each error is a place to mend.
        let place = (diagnostic.severity == "error").then(|| diagnostic.place());
        let key = (diagnostic.summary.clone(), diagnostic.detail.clone(), place);
        alike.entry(key).and_modify(|(_, others)| *others += 1).or_insert((diagnostic, 0));
    }
    alike.into_values().map(|(first, others)| first.worded(others)).collect()
}

impl Reported {
    fn place(&self) -> String {
        let context = self.snippet.as_ref().and_then(|snippet| snippet.context.as_ref());
        let context = context.map(|context| format!(", in {context}")).unwrap_or_default();
        let with = self.address.iter().map(|address| format!("  with {address},\n"));
        let on = self.range.iter().map(|range| format!("  on {} line {}{context}\n", range.filename, range.start.line));
        with.chain(on).collect()
    }

    fn worded(self, others: usize) -> Diagnostic {
        let is_error = self.severity != "warning";
        let head = format!("{}: {}\n{}", if is_error { "Error" } else { "Warning" }, self.summary, self.place());
        let detail = self.detail.lines().filter(|line| !line.trim().is_empty()).map(|line| format!("{line}\n"));
        let tail: String = detail.chain((others > 0).then(|| format!("(and {others} more like it)\n"))).collect();
        let is_configuration = |range: &Range| CONFIGURATION.iter().any(|end| range.filename.ends_with(end));
        let snippet = self.snippet.filter(|_| self.range.as_ref().is_some_and(is_configuration)).unwrap_or_default();
        let numbered = |(at, line)| format!("  {:>3}: {line}\n", snippet.start_line.saturating_add(at));
        let code: String = snippet.code.lines().enumerate().map(numbered).collect();
        let values = snippet.values.iter().flatten().map(|it| format!("       {} {}\n", it.traversal, it.statement));
        let quoted = code.clone() + &values.collect::<String>();
        let without_strings = if code.contains('"') || code.lines().count() > 1 { "" } else { &code };
        Diagnostic {
            is_error,
            text: [&*head, &quoted, &tail].concat(),
            cautious_text: Some([&*head, without_strings, &tail].concat()),
        }
    }
}
