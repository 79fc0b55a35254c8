//! A tree of changes as a flat list, each with its path.

use serde::Serialize;
use serde_json::Value as Json;

use crate::present::mask::{Masked, Shown};
use crate::present::outline::{SENSITIVE, UNKNOWN, wording};
use crate::present::report as tree;
use crate::present::report::{Edit, Item, Path};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(in crate::render) struct Change {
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
    pub after_sensitive: bool,
    /// Whether `after` is known only after apply, wholly or in part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    after_unknown: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forces_replacement: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub(in crate::render) fn changes(fields: &[(Masked, tree::Change)]) -> Vec<Change> {
    let mut changes = Vec::new();
    Scope::default().fields(fields, &mut changes);
    changes
}

/// A path, with what the changes above it say of everything below.
#[derive(Clone, Default)]
struct Scope {
    path: Path,
    forces_replacement: bool,
    note: Option<String>,
}

impl Scope {
    fn fields(&self, fields: &[(Masked, tree::Change)], changes: &mut Vec<Change>) {
        for (name, change) in fields {
            Self { path: self.path.field(name.clone()), ..self.clone() }.change(change, changes);
        }
    }

    fn noting(mut self, note: Option<String>) -> Self {
        self.note = [self.note, note].into_iter().flatten().reduce(|a, b| format!("{a} {b}"));
        self
    }

    fn entry(self, action: &'static str, before: &Shown, after: &Shown) -> Change {
        Change {
            path: self.path.to_string(),
            action,
            before: value(before),
            after: value(after),
            before_sensitive: before.holds(Shown::is_masked),
            after_sensitive: after.holds(Shown::is_masked),
            after_unknown: after.holds(Shown::is_unknown),
            forces_replacement: self.forces_replacement,
            note: self.note,
        }
    }

    fn change(self, change: &tree::Change, changes: &mut Vec<Change>) {
        let mut scope = self.noting(change.warning.as_ref().map(|warning| wording::warning(warning).join(" ")));
        scope = scope.noting(change.hint.map(|hint| format!("({})", wording::hint(hint))));
        scope.forces_replacement |= change.forces_replacement;
        match &change.edit {
            Edit::Add(after) => changes.push(scope.entry("create", &Shown::Null, after)),
            Edit::Remove(before) => changes.push(scope.entry("delete", before, &Shown::Null)),
            Edit::Update { before, after } => changes.push(scope.entry("update", before, after)),
            Edit::Lines(lines) => {
                let [before, after] = &lines.whole.0;
                changes.push(scope.entry("update", &Shown::Text(before.clone()), &Shown::Text(after.clone())))
            }
            Edit::Mark { value, is_now_sensitive } => {
                changes.push(
                    scope.noting(Some(wording::mark(*is_now_sensitive).to_owned())).entry("update", value, value),
                );
            }
            Edit::Fields { fields, .. } => scope.fields(fields, changes),
            Edit::Document { change, .. } => scope.change(change, changes),
            Edit::Expected(change) => change.iter().for_each(|change| scope.clone().change(change, changes)),
            Edit::Elements(elements) => {
                for item in &elements.items {
                    let Item::Changed(element) = item else { continue };
                    let mut scope = Self { path: scope.path.element(element.label.clone()), ..scope.clone() };
                    let position = wording::place(element);
                    match element.moved {
                        Some((from, to)) => {
                            let entry = scope.clone().noting(position).entry("move", &Shown::Null, &Shown::Null);
                            changes.push(Change { before: from.into(), after: to.into(), ..entry })
                        }
                        None => scope = scope.noting(position),
                    }
                    element.change.iter().for_each(|change| scope.clone().change(change, changes));
                }
            }
        }
    }
}

fn value(shown: &Shown) -> Json {
    match shown {
        Shown::Null => Json::Null,
        Shown::Unknown | Shown::Awaited { .. } => UNKNOWN.into(),
        Shown::Aside(inner) => value(inner),
        Shown::Sensitive(_) | Shown::Copy(_) => SENSITIVE.into(),
        Shown::Bool(flag) => (*flag).into(),
        Shown::Number(digits) => digits.parse().map_or_else(|_| digits.to_string().into(), Json::Number),
        Shown::Bare(text) | Shown::Text(text) | Shown::Json { text, .. } => text.to_string().into(),
        Shown::List { elements, .. } => elements.iter().map(value).collect(),
        Shown::Object { fields, .. } => fields.iter().map(|(name, field)| (name.to_string(), value(field))).collect(),
    }
}
