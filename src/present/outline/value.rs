//! Lays out a whole value, in Terraform's notation.

use super::inline::{Length, Omit, inline, is_partial, printed_fields};
use super::line::{Line, Marker, Tone};
use super::{chain, heredoc, short};
use crate::hcl::key;
use crate::present::mask::{Masked, Shown};

pub(super) const STEP: usize = 4;

/// `name = `, padded so that the equals signs of an object line up.
pub(super) fn lead(name: &str, width: usize) -> String {
    format!("{name:width$} = ")
}

/// One long key must not push every value off the screen.
pub(super) fn width<'n>(names: impl Iterator<Item = &'n String>) -> usize {
    let fits = |name: &&String| name.chars().count() <= if name.contains('.') { 32 } else { 48 };
    names.filter(fits).map(|name| name.chars().count()).max().unwrap_or_default()
}

/// Where lines go, and what marks them. Names are given as they are printed.
pub(super) struct ValueWriter<'l> {
    pub lines: &'l mut Vec<Line>,
    pub marker: Marker,
    pub indent: usize,
    pub length: Length,
}

impl ValueWriter<'_> {
    pub fn put(&mut self, text: impl Into<String>) {
        self.lines.push(Line::new(self.marker, self.indent, text));
    }

    pub fn close(&mut self, text: impl Into<String>) {
        self.lines.push(Line::new(Marker::None, self.indent, text));
    }

    pub fn inner(&mut self) -> ValueWriter<'_> {
        ValueWriter { lines: self.lines, indent: self.indent + STEP, ..*self }
    }

    /// The value on one line, if it is to be printed so.
    pub fn one_line(&self, value: &Shown) -> Option<String> {
        if self.length == Length::Short { short::one_line(value, self.omit()) } else { inline(value) }
    }

    fn omit(&self) -> Omit {
        match self.length {
            Length::Full => Omit::Nothing,
            Length::Short if self.marker == Marker::Remove => Omit::AsideAndZeros,
            Length::Short => Omit::Aside,
        }
    }

    /// A field of a body, as an attribute or as blocks.
    pub fn field(&mut self, name: &str, width: usize, value: &Shown) {
        match value.plain() {
            Shown::List { elements, are_blocks: true } => {
                for block in elements {
                    self.block(name, "", block);
                }
            }
            Shown::Object { .. } if value.is_block() => self.block(name, "", value),
            _ => self.value(&lead(name, width), value, ""),
        }
    }

    /// `remark` trails the block's header.
    pub fn block(&mut self, name: &str, remark: &str, block: &Shown) {
        let Shown::Object { fields, shape } = block.plain() else {
            return self.put(format!("{name} {}{remark}", inline(block).unwrap_or_default()));
        };
        match printed_fields(fields, *shape, self.omit()) {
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
        for (name, field) in &fields {
            self.field(name, width, field);
        }
    }

    /// An object that holds one value, and is too long for a line, gives its name to that value.
    pub fn unwrapped<'v>(&self, name: String, value: &'v Shown) -> (String, &'v Shown) {
        let object = match value {
            Shown::List { elements, are_blocks: true } if elements.len() == 1 => &elements[0],
            other => other,
        };
        match object {
            Shown::Object { fields, shape } if self.length == Length::Short && self.one_line(object).is_none() => {
                match printed_fields(fields, *shape, self.omit())[..] {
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
                    if self.length == Length::Short
                        && (matches!(only, Shown::Object { .. }) || inline(only).is_some()) =>
                {
                    self.value(&format!("{lead}["), only, &format!("]{tail}"))
                }
                _ => {
                    self.put(format!("{lead}["));
                    for element in elements {
                        self.inner().value("", element, ",");
                    }
                    self.close(format!("]{tail}"));
                }
            },
            Shown::Object { fields, shape } => {
                self.put(format!("{lead}{{"));
                let telling = printed_fields(fields, *shape, self.omit());
                self.inner().fields(telling);
                if self.length == Length::Short && is_partial(fields, *shape) {
                    self.inner().close("...");
                }
                self.close(format!("}}{tail}"));
            }
            Shown::Json { value, .. } if self.length == Length::Short => {
                self.value(&format!("{lead}jsonencode("), value, &format!("){tail}"))
            }
            Shown::Json { value, .. } => {
                self.put(format!("{lead}jsonencode("));
                self.inner().value("", value, "");
                self.close(format!("){tail}"));
            }
            Shown::Text(text) => {
                self.put(format!("{lead}<<-EOT"));
                let is_short = self.length == Length::Short;
                for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
                    self.inner().put(if is_short { heredoc::as_seen(line) } else { line.to_owned() });
                }
                if is_short && text.contains("\r\n") {
                    self.lines.push(Line::comment(Tone::Quiet, self.indent + STEP, "(with CRLF line ends)"));
                }

                self.close(format!("EOT{tail}"));
            }
            _ => {}
        }
    }
}
