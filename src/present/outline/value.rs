//! Lays out a whole value, in Terraform's notation.

use super::line::{Line, Marker, Tone};
use super::{chain, heredoc, short};
use crate::hcl::{is_multiline, key, quote};
use crate::present::mask::{Masked, Shape, Shown};
use crate::rules::CONVENTIONS;

pub(crate) const UNKNOWN: &str = "(known after apply)";
pub(crate) const SENSITIVE: &str = "(sensitive value)";

pub(super) const STEP: usize = 4;
const MAX_SUMMARY_SCALARS: usize = 6;
const MAX_SUMMARY_CHARS: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    Short,
    /// One entry for each resource, with whole values.
    Full,
}

/// `name = `, padded so that the equals signs of an object line up.
pub(super) fn lead(name: &str, width: usize) -> String {
    format!("{name:width$} = ")
}

/// One long key must not push every value off the screen.
pub(super) fn width<'n>(names: impl Iterator<Item = &'n String>) -> usize {
    let fitting =
        |name: &String| Some(name.chars().count()).filter(|width| *width <= if name.contains('.') { 32 } else { 48 });
    names.filter_map(fitting).max().unwrap_or_default()
}

/// The value on one line, unless it needs several.
pub(super) fn inline(value: &Shown) -> Option<String> {
    Some(match value.plain() {
        Shown::Null => "null".to_owned(),
        Shown::Awaited { names, .. } if !names.is_empty() => format!("(known after apply: {names})"),
        Shown::Unknown | Shown::Awaited { .. } => UNKNOWN.to_owned(),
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
///
/// `short` also leaves out what is set aside, and if it is true, the zeros of a block that goes.
pub(super) fn telling(fields: &[(Masked, Shown)], shape: Shape, short: Option<bool>) -> Vec<&(Masked, Shown)> {
    let is_idle = |name: &str, field: &Shown| field.is_empty() || (short == Some(true) && is_idle_zero(name, field));
    let has_more = fields.iter().any(|(name, field)| !is_idle(name, field));
    let is_left_out = |name: &str, field: &Shown| match shape {
        _ if short.is_some() && field.is_aside() => true,
        Shape::Data => false,
        Shape::LikelyBlock => *field.plain() == Shown::Null,
        Shape::Block => is_idle(name, field) && (has_more || matches!(field, Shown::Null | Shown::List { .. })),
    };
    fields.iter().filter(|(name, field)| !is_left_out(name, field)).collect()
}

/// A zero that says nothing of what is removed. Without its `enabled = false`, a block would seem to have been in force.
pub(super) fn is_idle_zero(name: &str, value: &Shown) -> bool {
    let is_switch = *value == Shown::Bool(false) && CONVENTIONS.switches.iter().any(|switch| switch == name);
    value.is_zero() && !is_switch
}

/// Whether a short report leaves known values out of this map, as they are shown in the attribute that it repeats.
pub(super) fn is_partial(fields: &[(Masked, Shown)], shape: Shape) -> bool {
    let is_known = |value: &Shown| !value.plain().is_unknown() && *value.plain() != Shown::Null;
    shape == Shape::Data && fields.iter().any(|(_, field)| field.is_aside() && is_known(field))
}

/// Where lines go, and what marks them. Names are given as they are printed.
pub(super) struct Pen<'l> {
    pub lines: &'l mut Vec<Line>,
    pub marker: Marker,
    pub indent: usize,
    pub length: Length,
}

impl Pen<'_> {
    pub fn put(&mut self, text: impl Into<String>) {
        self.lines.push(Line::new(self.marker, self.indent, text));
    }

    pub fn close(&mut self, text: impl Into<String>) {
        self.lines.push(Line::new(Marker::None, self.indent, text));
    }

    pub fn inner(&mut self) -> Pen<'_> {
        Pen { lines: self.lines, indent: self.indent + STEP, ..*self }
    }

    /// The value on one line, if it is to be printed so.
    pub fn one_line(&self, value: &Shown) -> Option<String> {
        self.short().map_or_else(|| inline(value), |is_gone| short::one_line(value, is_gone))
    }

    /// For a short report, whether the value goes.
    fn short(&self) -> Option<bool> {
        (self.length == Length::Short).then_some(self.marker == Marker::Remove)
    }

    /// A field of a body, as an attribute or as blocks.
    pub fn field(&mut self, name: &str, width: usize, value: &Shown) {
        match value.plain() {
            Shown::List { elements, are_blocks: true } => elements.iter().for_each(|block| self.block(name, "", block)),
            Shown::Object { .. } if value.is_block() => self.block(name, "", value),
            _ => self.value(&lead(name, width), value, ""),
        }
    }

    /// `remark` trails the block's header.
    pub fn block(&mut self, name: &str, remark: &str, block: &Shown) {
        let Shown::Object { fields, shape } = block.plain() else {
            return self.put(format!("{name} {}{remark}", inline(block).unwrap_or_default()));
        };
        match telling(fields, *shape, self.short()) {
            fields if fields.is_empty() => self.put(format!("{name} {{}}{remark}")),
            fields => match self.one_line(block) {
                Some(text) => self.put(format!("{name} {text}")),
                None => {
                    self.put(format!("{name} {{{remark}"));
                    self.inner().fields(fields);
                    self.close("}");
                }
            },
        }
    }

    pub fn fields(&mut self, fields: Vec<&(Masked, Shown)>) {
        let mut fields: Vec<_> = fields.into_iter().map(|(name, field)| self.unwrapped(key(name), field)).collect();
        fields.sort_by_key(|(_, field)| field.is_block());
        let width = width(fields.iter().filter(|(_, field)| !field.is_block()).map(|(name, _)| name));
        fields.iter().for_each(|(name, field)| self.field(name, width, field));
    }

    /// An object that holds one value, and is too long for a line, gives its name to that value.
    pub fn unwrapped<'v>(&self, name: String, value: &'v Shown) -> (String, &'v Shown) {
        let object = match value {
            Shown::List { elements, are_blocks: true } if elements.len() == 1 => &elements[0],
            other => other,
        };
        match object {
            Shown::Object { fields, shape } if self.short().is_some() && self.one_line(object).is_none() => {
                match telling(fields, *shape, self.short())[..] {
                    [(inner, only)] => self.unwrapped(chain::join(&name, inner), only),
                    _ => (name, value),
                }
            }
            _ => (name, value),
        }
    }

    /// `lead`, then the value, then `tail`.
    pub fn value(&mut self, lead: &str, value: &Shown, tail: &str) {
        if let Some(text) = self.one_line(value) {
            return self.put(format!("{lead}{text}{tail}"));
        }
        match value.plain() {
            Shown::List { elements, .. } => match &elements[..] {
                [only]
                    if self.short().is_some() && (matches!(only, Shown::Object { .. }) || inline(only).is_some()) =>
                {
                    self.value(&format!("{lead}["), only, &format!("]{tail}"))
                }
                _ => {
                    self.put(format!("{lead}["));
                    elements.iter().for_each(|element| self.inner().value("", element, ","));
                    self.close(format!("]{tail}"));
                }
            },
            Shown::Object { fields, shape } => {
                self.put(format!("{lead}{{"));
                let telling = telling(fields, *shape, self.short());
                self.inner().fields(telling);
                if self.short().is_some() && is_partial(fields, *shape) {
                    self.inner().close("...");
                }
                self.close(format!("}}{tail}"));
            }
            Shown::Json { value, .. } if self.short().is_some() => {
                self.value(&format!("{lead}jsonencode("), value, &format!("){tail}"))
            }
            Shown::Json { value, .. } => {
                self.put(format!("{lead}jsonencode("));
                self.inner().value("", value, "");
                self.close(format!("){tail}"));
            }
            Shown::Text(text) => {
                self.put(format!("{lead}<<-EOT"));
                let is_short = self.short().is_some();
                for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
                    self.inner().put(if is_short { heredoc::as_seen(line) } else { line.to_owned() });
                }
                let has_returns = is_short && text.contains("\r\n");
                self.lines.extend(
                    has_returns.then(|| Line::comment(Tone::Quiet, self.indent + STEP, "(with CRLF line ends)")),
                );
                self.close(format!("EOT{tail}"));
            }
            _ => {}
        }
    }
}
