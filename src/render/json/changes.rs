//! A tree of changes as a flat list, each with its path.

use serde::Serialize;
use serde_json::Value as Json;

use crate::present::mask::{Masked, Shown};
use crate::present::outline::{SENSITIVE, UNKNOWN, VARIES, wording};
use crate::present::report as tree;
use crate::present::report::{Around, Edit, FlatChange, flatten};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Change {
    path: String,
    /// `create`, `update`, `delete` or `move`.
    action: &'static str,
    /// A secret is the string `(sensitive value)`. For a move, the index.
    before: Json,
    /// An unknown value is the string `(known after apply)`. For a move, the index.
    after: Json,
    /// Whether `before` is masked, wholly or in part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    before_sensitive: bool,
    /// Whether `after` is masked, wholly or in part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    after_sensitive: bool,
    /// Whether `after` is known only after apply, wholly or in part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    after_unknown: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forces_replacement: bool,
    /// It takes the value back to what it was before it was changed outside Terraform.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    restores_drift: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub(super) fn changes(fields: &[(Masked, tree::Change)]) -> Vec<Change> {
    flatten(fields).iter().filter_map(entry).collect()
}

/// `None` for a policy that is expected to stay the same.
fn entry(flat: &FlatChange) -> Option<Change> {
    let (mut notes, mut forces_replacement, mut indexes) = (Vec::new(), false, None);
    for (at, around) in flat.around.iter().enumerate() {
        match around {
            Around::Change(change) => {
                notes.extend(change.warning.iter().flat_map(wording::warning));
                notes.extend(change.hint.map(|hint| format!("({})", wording::hint(hint))));
                forces_replacement |= change.forces_replacement;
            }
            // A move has an entry of its own.
            Around::Element(element) if element.moved.is_some() && at + 1 < flat.around.len() => {}
            Around::Element(element) => {
                notes.extend(wording::place(element));
                indexes = element.moved;
            }
        }
    }
    let texts;
    let (action, before, after) = match flat.change.map(|change| &change.edit) {
        None => ("move", &Shown::Null, &Shown::Null),
        Some(Edit::Add(after)) => ("create", &Shown::Null, after),
        Some(Edit::Remove(before)) => ("delete", before, &Shown::Null),
        Some(Edit::Update { before, after }) => ("update", before, after),
        Some(Edit::Lines(lines)) => {
            texts = lines.whole.0.clone().map(Shown::Text);
            ("update", &texts[0], &texts[1])
        }
        Some(Edit::Mark { value, is_now_sensitive }) => {
            notes.push(wording::mark(*is_now_sensitive).to_owned());
            ("update", value, value)
        }
        Some(_) => return None,
    };
    Some(Change {
        path: flat.path.to_string(),
        action,
        before: indexes.map_or_else(|| value(before), |(from, _)| from.into()),
        after: indexes.map_or_else(|| value(after), |(_, to)| to.into()),
        before_sensitive: before.holds(Shown::is_masked),
        after_sensitive: after.holds(Shown::is_masked),
        after_unknown: after.holds(Shown::is_unknown),
        forces_replacement,
        restores_drift: flat.restores_drift(),
        note: Some(notes.join(" ")).filter(|note| !note.is_empty()),
    })
}

fn value(shown: &Shown) -> Json {
    match shown {
        Shown::Null => Json::Null,
        Shown::Unknown | Shown::Awaited { .. } => UNKNOWN.into(),
        Shown::Varies { .. } => VARIES.into(),
        Shown::Aside(inner) => value(inner),
        Shown::Sensitive(_) | Shown::Copy(_) => SENSITIVE.into(),
        Shown::Bool(flag) => (*flag).into(),
        Shown::Number(digits) => digits.parse().map_or_else(|_| digits.to_string().into(), Json::Number),
        Shown::Bare(text) | Shown::Text(text) | Shown::Json { text, .. } => text.to_string().into(),
        Shown::List { elements, .. } => elements.iter().map(value).collect(),
        Shown::Object { fields, .. } => fields.iter().map(|(name, field)| (name.to_string(), value(field))).collect(),
    }
}
