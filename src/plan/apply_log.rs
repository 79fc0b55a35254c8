//! The log of `apply -json`. It is the only evidence that a plan was applied: two plans around an apply that was skipped
//! look just like two around one that changed nothing.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;

use super::input::decode;

pub(crate) struct ApplyLog {
    /// Each address that it planned to change, with the action.
    pub changes: BTreeSet<(String, String)>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "@level", default)]
    level: String,
    #[serde(rename = "@timestamp", default)]
    time: String,
    change: Option<PlannedChange>,
    changes: Option<ChangeSummary>,
}

#[derive(Deserialize)]
struct PlannedChange {
    resource: Option<LoggedResource>,
    #[serde(default)]
    action: String,
}

#[derive(Deserialize)]
struct LoggedResource {
    addr: String,
}

#[derive(Deserialize)]
struct ChangeSummary {
    operation: String,
}

impl ApplyLog {
    /// Only that of one apply which ended without an error.
    pub fn read(bytes: &[u8]) -> Result<Self, &'static str> {
        let text =
            decode(bytes).ok_or("this is not UTF-8 text, or UTF-16 with a byte-order mark; save it again as UTF-8")?;
        // A wrapper or a CI may put its own words before each line.
        let event = |line: &str| serde_json::from_str::<Event>(&line[line.find('{')?..]).ok();
        let events: Vec<_> = text.lines().filter_map(event).collect();
        let is_end =
            |event: &&Event| event.changes.as_ref().is_some_and(|it| matches!(&*it.operation, "apply" | "destroy"));
        let ends: Vec<_> = events.iter().filter(is_end).collect();

        let Some(first) = events.first() else {
            return Err("this is no log of an apply; save the output of `terraform apply -json tfplan`");
        };
        if events.iter().any(|event| event.level == "error" || event.kind == "apply_errored") {
            return Err("the apply failed, so it shows nothing; apply again, and learn from that");
        }
        let end = match ends[..] {
            [end] => end,
            [] => {
                return Err(
                    "this log does not reach the end of an apply; save all the output of `terraform apply -json tfplan`",
                );
            }
            _ => return Err("this log holds several applies; give that of the applied plan alone"),
        };
        let planned = events.iter().filter(|event| event.kind == "planned_change");
        let named = |change: &PlannedChange| Some((change.resource.as_ref()?.addr.clone(), change.action.clone()));
        let changes = planned.filter_map(|event| named(event.change.as_ref()?)).collect();
        Ok(Self { changes, started: first.time.parse().ok(), ended: end.time.parse().ok() })
    }
}
