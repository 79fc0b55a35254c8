//! The values that the fields of a rule can have.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::value::Value;

/// What is lost with a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Contents {
    Data,
    Nothing,
    #[default]
    Unknown,
}

/// A change to a value that deletes data.
#[derive(Deserialize, Serialize, Clone, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "if", rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Loss {
    /// The number, duration or quantity gets smaller.
    Lowered {
        /// The values that mean for ever; `""` stands for unset.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        unlimited: Vec<String>,
    },
    /// The value was one of `values`, and no longer is.
    Leaves {
        /// `""` stands for unset.
        values: Vec<String>,
    },
    /// A member of the list, or a key of the map, is gone.
    Removed {
        /// The field that identifies a member.
        #[serde(skip_serializing_if = "Option::is_none")]
        key: Option<String>,
    },
    /// The value changes in any way, in a block that stays.
    Changed {},
}

/// What a reorder of a list means.
#[derive(Debug)]
pub(crate) struct OrderRule {
    pub order: Order,
    /// What applying a mere reorder still does.
    pub effect: Option<Arc<str>>,
    /// `Order::Keep` does not apply where each block has its own number in a field that matches one of these.
    pub ranked_by: Vec<String>,
    pub only_if: Option<Conditions>,
}

/// What must hold of a list, before and after, for its order to mean nothing.
#[derive(Debug)]
pub(crate) struct Conditions {
    /// Every block has a value other than null, "" or 0 in each of these fields.
    pub filled: Vec<String>,
    /// No two blocks agree in all of these fields.
    pub distinct: Vec<String>,
    /// No block's value of this field is a directory above another's.
    pub unnested: Option<String>,
    /// No block's value of this field is another's, or leads on to it, as `a` does to `a.b` and `a[0]`.
    pub disjoint: Option<String>,
    /// The same block is first.
    pub first_stays: bool,
    /// In no block does the field match the wildcard. Sorted by field.
    pub without: Vec<(String, String)>,
}

impl Conditions {
    /// Every field that a condition reads.
    pub fn fields(&self) -> impl Iterator<Item = &String> {
        let without = self.without.iter().map(|(field, _)| field);
        self.filled.iter().chain(&self.distinct).chain(&self.unnested).chain(&self.disjoint).chain(without)
    }
}

/// A rule's `reads_back`: a difference that is back after every apply.
#[derive(Debug)]
pub(crate) struct Echo {
    pub kind: EchoKind,
    /// It stays real, since what was sent may not be in force.
    pub did_not_stick: bool,
    /// The day of the apply.
    pub on: Option<Arc<str>>,
}

#[derive(Debug)]
pub(crate) enum EchoKind {
    Values {
        read: Value<'static>,
        sent: Value<'static>,
    },
    /// A digest of the configured order.
    Order(String),
    Unknown,
}

/// What the server takes an unset value for. The two paths start at the top of the resource.
#[derive(Debug)]
pub(crate) struct DefaultRule {
    pub value: Value<'static>,
    pub if_set: Option<String>,
    pub unless_set: Option<String>,
}

impl DefaultRule {
    pub fn holds_in(&self, resource: &Value) -> bool {
        let is_set = |path: &String| !resource.at(path).is_empty() && !resource.at(path).is_unknown();
        self.if_set.iter().all(is_set) && self.unless_set.iter().all(|path| resource.at(path).is_empty())
    }
}

#[derive(Deserialize, Serialize, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Order {
    Ignore,
    Set,
    Keep,
}

#[derive(Deserialize, Serialize, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Computed {
    Only,
    Optional,
}

#[derive(Deserialize, Serialize, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Equivalence {
    Empty,
    Case,
    Single,
    Number,
    Duration,
    Quantity,
    DnsName,
    FinalNewline,
    Whitespace,
    Trim,
    Quotes,
    Float32,
    SwitchedOff,
    Unset,
}

#[derive(Deserialize, Serialize, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Document {
    Parsed,
    Verbatim,
    Text,
}
