//! What defers the read of a data source to the apply.

use crate::diff::references_in;
use crate::plan::ResourceChange;
use crate::plan::configuration::Index;
use crate::plan::references::Source;
use crate::value::{self, Value};

pub(super) struct Deferral {
    /// Everything that it refers to or depends on.
    pub sources: Vec<Source>,
    /// What its unknown arguments come from.
    pub of_unknowns: Vec<Source>,
}

/// `None` if the plan cannot tell.
pub(super) fn deferral(entry: &ResourceChange, index: &Index) -> Option<Deferral> {
    if entry.action_reason.as_deref() == Some("read_because_check_nested") {
        return None;
    }
    let written = index.resource(&entry.address)?;
    let expressions = value::load(written.expressions, None, None)?;
    let after = value::load(entry.change.after, entry.change.after_unknown, None)?;
    let awaited = index.depends_on(&entry.module, &entry.address, written).into_iter();
    let mut deferral =
        Deferral { sources: awaited.map(|[_, name]| Source::Object(name)).collect(), of_unknowns: Vec::new() };
    for (name, argument) in after.fields() {
        let expression = expressions.field(name);
        if has_dynamic_blocks(argument, expression) {
            return None;
        }
        let references = references_in(expression);
        let sources = index.sources(&entry.module, &references);
        if argument.holds_unknown && !references.is_empty() {
            deferral.of_unknowns.extend(if sources.is_empty() { vec![Source::Untraceable] } else { sources.clone() });
        }
        deferral.sources.extend(sources);
    }
    Some(deferral)
}

/// Whether the value has blocks that the configuration does not show, and whose references nobody can follow.
fn has_dynamic_blocks(value: &Value, written: &Value) -> bool {
    let (blocks, bodies) = (value.elements(), written.elements());
    let in_body = |(block, body): (&Value, &Value)| {
        block.fields().iter().any(|(name, field)| has_dynamic_blocks(field, body.field(name)))
    };
    value.is_blocks()
        && !written.is_object()
        && (blocks.len() != bodies.len() || blocks.iter().zip(bodies).any(in_body))
}
