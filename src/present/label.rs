//! Names an element by its key where that is printable, else by its index: `task[task_key="a"]`, `rule[2]`.
//!
//! Terraform does not print an unchanged value, and it could be a secret that nothing marks. So unless a rule names the
//! key, only a field on the rules' list of `labels` is printed, and only if its value does not look generated.

use crate::align::Key;
use crate::hcl::is_multiline;
use crate::present::mask::{Masker, Notation, Shown};
use crate::present::report::{KeyValue, Label};
use crate::rules::{Cursor, matches};
use crate::secrets::is_token_like;
use crate::value::Value;

/// Terraform prints these of every block.
const ALWAYS_PRINTED: [&str; 2] = ["name", "id"];

/// Whether the unchanged value of this field may be printed. The pattern `key+value` asks for a field `value` too.
pub(super) fn may_label(rules: &Cursor, block: &Value, name: &str) -> bool {
    let allows = |pattern: &String| match pattern.split_once('+') {
        Some((pattern, beside)) => {
            matches(pattern, name) && block.fields().iter().any(|(field, _)| matches(beside, field))
        }
        None => matches(pattern, name),
    };
    let forbids = |pattern: &String| pattern.strip_prefix('!').is_some_and(|pattern| matches(pattern, name));
    ALWAYS_PRINTED.contains(&name)
        || (rules.labels().iter().any(allows) && !rules.labels().iter().any(forbids) && !holds_token(block.at(name)))
}

fn holds_token(value: &Value) -> bool {
    value.as_str().is_some_and(is_token_like) || value.children().any(holds_token)
}

/// `other_side` is the element's partner, whose marks count too.
pub(super) fn label(
    masker: &Masker,
    rules: &Cursor,
    (element, other_side): (&Value, &Value),
    key: Option<&Key>,
    index: usize,
    notation: Notation,
) -> Label {
    if !element.is_object() && !element.is_list() {
        return match masker.show(element, other_side, notation) {
            Shown::Json { .. } => Label::Index(index),
            Shown::Text(text) if is_multiline(&text) || text.ends_with('\n') => Label::Index(index),
            scalar => Label::Scalar(index, scalar),
        };
    }
    let spell = |scalar: &Value, field: &str| {
        let text = masker.mask_value(&scalar.scalar_text()?, notation.field(field).beside(field, element).suspicion);
        Some(if scalar.as_str().is_some() { KeyValue::Text(text) } else { KeyValue::Literal(text) })
    };
    let mut parts = Vec::new();
    for field in key.into_iter().flat_map(|key| &key.fields) {
        let is_allowed = key.is_some_and(|key| key.is_ruled) || may_label(rules, element, field);
        if !is_allowed || element.is_sensitive_at(field) || other_side.is_sensitive_at(field) {
            return Label::Index(index);
        }
        let value = if element.at(field).holds_unknown { other_side.at(field) } else { element.at(field) };
        let spelled = match value.is_list() {
            _ if value.is_empty() => None,
            true => value.elements().iter().map(|each| spell(each, field)).collect::<Option<_>>().map(KeyValue::List),
            false => spell(value, field),
        };
        parts.extend(spelled.map(|value| (masker.mask_name(field, notation.is_block()), value)));
    }
    if parts.is_empty() { Label::Index(index) } else { Label::Key(parts) }
}
