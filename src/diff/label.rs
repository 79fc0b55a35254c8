//! Names an element by its key where that is printable, else by its index: `task[task_key="a"]`, `rule[2]`.

use crate::align::Key;
use crate::hcl::is_multiline;
use crate::path::{KeyValue, Label};
use crate::secrets::{Notation, Secrets, Shown};
use crate::value::Value;

/// `other_side` is the element's partner, whose marks count too.
pub(super) fn label(
    secrets: &Secrets,
    [element, other_side]: [&Value; 2],
    key: Option<&Key>,
    index: usize,
    notation: Notation,
) -> Label {
    if !element.is_object() && !element.is_list() {
        return match secrets.show(element, other_side, notation) {
            Shown::Json { .. } => Label::Index(index),
            Shown::Text(text) if is_multiline(&text) || text.ends_with('\n') => Label::Index(index),
            scalar => Label::Scalar(index, scalar),
        };
    }
    let spell = |scalar: &Value| {
        let text = secrets.mask(&scalar.scalar_text()?);
        Some(if scalar.as_str().is_some() { KeyValue::Text(text) } else { KeyValue::Literal(text) })
    };
    let mut parts = Vec::new();
    for field in key.into_iter().flat_map(|key| &key.fields) {
        if element.is_sensitive_at(field) || other_side.is_sensitive_at(field) {
            return Label::Index(index);
        }
        let value = if element.at(field).holds_unknown { other_side.at(field) } else { element.at(field) };
        let spelled = match value.is_list() {
            _ if value.is_empty() => None,
            true => value.elements().iter().map(spell).collect::<Option<_>>().map(KeyValue::List),
            false => spell(value),
        };
        parts.extend(spelled.map(|value| (secrets.mask_name(field, notation.is_block()), value)));
    }
    if parts.is_empty() { Label::Index(index) } else { Label::Key(parts) }
}
