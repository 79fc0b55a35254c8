//! Lays out a whole value, in Terraform's notation.

use super::line::{Line, Marker};
use crate::hcl::{is_multiline, key, quote};
use crate::secrets::{Masked, Shape, Shown};

pub(crate) const UNKNOWN: &str = "(known after apply)";
pub(crate) const SENSITIVE: &str = "(sensitive value)";

pub(super) const STEP: usize = 4;
const MAX_SUMMARY_SCALARS: usize = 6;
const MAX_SUMMARY_CHARS: usize = 60;

/// `name = `, padded so that the equals signs of an object line up.
pub(super) fn lead(name: &str, width: usize) -> String {
    format!("{:width$} = ", key(name))
}

/// One long key must not push every value off the screen.
pub(super) fn width<'n>(names: impl Iterator<Item = &'n Masked>) -> usize {
    names.map(|name| key(name).chars().count()).filter(|width| *width <= 48).max().unwrap_or_default()
}

/// The value on one line, unless it needs several.
pub(super) fn inline(value: &Shown) -> Option<String> {
    Some(match value {
        Shown::Null => "null".to_owned(),
        Shown::Unknown => UNKNOWN.to_owned(),
        Shown::Sensitive(_) => SENSITIVE.to_owned(),
        Shown::Copy(_) => "(copy of a sensitive value)".to_owned(),
        Shown::Bool(flag) => flag.to_string(),
        Shown::Number(text) | Shown::Bare(text) => text.to_string(),
        Shown::Text(text) if !is_multiline(text) => quote(text),
        Shown::List { elements, .. } if elements.is_empty() => "[]".to_owned(),
        Shown::Object { fields, .. } if fields.is_empty() => "{}".to_owned(),
        _ => return None,
    })
}

/// The first scalars in a value on one line, each with its path.
pub(super) fn summary(value: &Shown) -> String {
    let mut parts = Vec::new();
    let mut pending = vec![(String::new(), value)];
    while let Some((path, value)) = pending.pop().filter(|_| parts.len() <= MAX_SUMMARY_SCALARS) {
        let text = match value {
            Shown::List { elements, .. } => {
                pending.extend(elements.iter().rev().map(|element| (path.clone(), element)));
                continue;
            }
            Shown::Object { fields, .. } => {
                let dot = if path.is_empty() { "" } else { "." };
                pending.extend(fields.iter().rev().map(|(name, field)| (format!("{path}{dot}{}", key(name)), field)));
                continue;
            }
            _ if value.is_empty() => continue,
            Shown::Text(text) | Shown::Json { text, .. } => match text.char_indices().nth(MAX_SUMMARY_CHARS) {
                Some((end, _)) => format!("{}...", quote(&text[..end])),
                None => quote(text),
            },
            _ => inline(value).unwrap_or_default(),
        };
        parts.push(if path.is_empty() { text } else { format!("{path} = {text}") });
    }
    if let Some(more) = parts.get_mut(MAX_SUMMARY_SCALARS) {
        "...".clone_into(more);
    }
    if parts.is_empty() { "nothing in it".to_owned() } else { parts.join(", ") }
}

/// A block leaves out its nulls. One that is known to be a block leaves out its other empty values too, unless it would
/// then pass for an empty one. An empty list is only the absence of nested blocks.
fn telling(fields: &[(Masked, Shown)], shape: Shape) -> Vec<&(Masked, Shown)> {
    let has_more = fields.iter().any(|(_, field)| !field.is_empty());
    let is_left_out = |field: &Shown| match shape {
        Shape::Data => false,
        Shape::LikelyBlock => *field == Shown::Null,
        Shape::Block => field.is_empty() && (has_more || matches!(field, Shown::Null | Shown::List { .. })),
    };
    fields.iter().filter(|(_, field)| !is_left_out(field)).collect()
}

/// Where lines go, and what marks them.
pub(super) struct Pen<'l> {
    pub lines: &'l mut Vec<Line>,
    pub marker: Marker,
    pub indent: usize,
}

impl Pen<'_> {
    pub fn put(&mut self, text: impl Into<String>) {
        self.lines.push(Line::new(self.marker, self.indent, text));
    }

    pub fn close(&mut self, text: impl Into<String>) {
        self.lines.push(Line::new(Marker::None, self.indent, text));
    }

    pub fn inner(&mut self) -> Pen<'_> {
        Pen { lines: self.lines, marker: self.marker, indent: self.indent + STEP }
    }

    /// A field of a body, as an attribute or as blocks.
    pub fn field(&mut self, name: &str, width: usize, value: &Shown) {
        match value {
            Shown::List { elements, are_blocks: true } => elements.iter().for_each(|block| self.block(name, "", block)),
            Shown::Object { .. } if value.is_block() => self.block(name, "", value),
            _ => self.value(&lead(name, width), value, ""),
        }
    }

    /// `remark` trails the block's header.
    pub fn block(&mut self, name: &str, remark: &str, block: &Shown) {
        let Shown::Object { fields, shape } = block else {
            return self.put(format!("{} {}{remark}", key(name), inline(block).unwrap_or_default()));
        };
        let fields = telling(fields, *shape);
        if fields.is_empty() {
            return self.put(format!("{} {{}}{remark}", key(name)));
        }
        self.put(format!("{} {{{remark}", key(name)));
        self.inner().fields(fields);
        self.close("}");
    }

    pub fn fields(&mut self, mut fields: Vec<&(Masked, Shown)>) {
        fields.sort_by_key(|(_, field)| field.is_block());
        let width = width(fields.iter().filter(|(_, field)| !field.is_block()).map(|(name, _)| name));
        fields.iter().for_each(|(name, field)| self.field(name, width, field));
    }

    /// `lead`, then the value, then `tail`.
    pub fn value(&mut self, lead: &str, value: &Shown, tail: &str) {
        if let Some(text) = inline(value) {
            return self.put(format!("{lead}{text}{tail}"));
        }
        match value {
            Shown::List { elements, .. } => {
                self.put(format!("{lead}["));
                elements.iter().for_each(|element| self.inner().value("", element, ","));
                self.close(format!("]{tail}"));
            }
            Shown::Object { fields, shape } => {
                self.put(format!("{lead}{{"));
                self.inner().fields(telling(fields, *shape));
                self.close(format!("}}{tail}"));
            }
            Shown::Json { value, .. } => {
                self.put(format!("{lead}jsonencode("));
                self.inner().value("", value, "");
                self.close(format!("){tail}"));
            }
            Shown::Text(text) => {
                self.put(format!("{lead}<<-EOT"));
                text.strip_suffix('\n').unwrap_or(text).split('\n').for_each(|line| self.inner().put(line));
                self.close(format!("EOT{tail}"));
            }
            _ => {}
        }
    }
}
