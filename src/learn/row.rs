//! One learned rule, as it is written.

use toml::{Table, Value};

use crate::escape::escape_json;
use crate::rules::Equivalence;

const FIELDS: [&str; 10] =
    ["resource", "address", "path", "reads_back", "equal", "show", "likely", "effect", "reason", "learned"];

pub(super) struct Row {
    pub type_name: String,
    pub address: String,
    /// It holds for every resource of the type, and not at its address alone.
    pub is_of_type: bool,
    /// The provider's address.
    pub source: String,
    pub paths: Vec<String>,
    pub claim: Claim,
    pub standing: Standing,
    pub reason: &'static str,
    /// What else the apply did. With it, the row gives likely noise at most.
    pub effect: Option<String>,
}

pub(super) enum Claim {
    /// `None` is no value.
    Values {
        read: Option<Value>,
        sent: Option<Value>,
    },
    /// For values that must not be written: how they are the same.
    Equal(Equivalence),
    /// A digest of the configured order.
    Order(String),
    Unknown,
}

/// The verdict that a row gives. A reviewer raises it by deleting the line `show` or `likely`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Noise,
    Likely,
    Real,
}

impl Row {
    pub fn table(&self) -> Table {
        let one = |field: &str, value: Value| Table::from_iter([(field.to_owned(), value)]).into();
        let claim = match &self.claim {
            Claim::Values { read, sent } => {
                let sides = [("sent", sent), ("read", read)].into_iter();
                (
                    "reads_back",
                    Some(Value::Table(sides.filter_map(|(name, it)| Some((name.to_owned(), it.clone()?))).collect())),
                )
            }
            Claim::Equal(kind) => ("equal", Value::try_from([kind]).ok()),
            Claim::Order(digest) => ("reads_back", Some(one("order", digest.as_str().into()))),
            Claim::Unknown => ("reads_back", Some(one("unknown", true.into()))),
        };
        let given = |is_given: bool, value: Value| if is_given { Some(value) } else { None };
        let fields = [
            ("resource", Some(self.type_name.as_str().into())),
            ("address", given(!self.is_of_type, self.address.as_str().into())),
            ("path", Some(if let [only] = &self.paths[..] { only.as_str().into() } else { self.paths.clone().into() })),
            claim,
            ("show", given(self.standing == Standing::Real, true.into())),
            ("likely", given(self.standing != Standing::Noise, true.into())),
            ("effect", self.effect.as_deref().map(Value::from)),
            ("reason", Some(self.reason.into())),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    pub fn text(&self) -> String {
        text_of(&self.table())
    }
}

pub(super) fn text_of(row: &Table) -> String {
    // A field that a later apply adds stands where it would have from the start.
    let mut fields: Vec<_> = row.iter().collect();
    fields.sort_by_key(|(field, _)| FIELDS.iter().position(|known| known == field));
    let lines: String = fields.into_iter().map(|(field, value)| format!("{field} = {}\n", spelled(value))).collect();
    format!("[[rule]]\n{lines}")
}

/// On one line, with every character that could disturb a terminal or a log escaped.
pub(super) fn spelled(value: &Value) -> String {
    // JSON's escapes are TOML's too.
    let string = |text: &str| escape_json(&serde_json::Value::from(text).to_string());
    let is_bare = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match value {
        Value::String(text) => string(text),
        Value::Array(elements) => format!("[{}]", elements.iter().map(spelled).collect::<Vec<_>>().join(", ")),
        Value::Table(fields) if !fields.is_empty() => {
            let field = |(name, it): (&String, _)| {
                format!("{} = {}", if is_bare(name) { name.clone() } else { string(name) }, spelled(it))
            };
            format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        Value::Datetime(day) => day.to_string(),
        other => other.to_string(),
    }
}
