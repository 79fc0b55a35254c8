//! Lays out a tree of changes, in Terraform's notation.

use std::fmt::Display;

use super::line::{Line, Marker, Tone};
use super::value::{Pen, SENSITIVE, STEP, inline, lead, summary, width};
use super::wording::{self, plural};
use crate::diff::tree::{Change, Edit, Element, Elements, Item, TextLine};
use crate::hcl::key;
use crate::path::Label;
use crate::secrets::{Masked, Shape, Shown};
use crate::value::document::Syntax;

/// Appends the changed fields of a body or an object, attributes before blocks.
pub(super) fn fields<'c>(lines: &mut Vec<Line>, indent: usize, fields: impl IntoIterator<Item = &'c (Masked, Change)>) {
    let (blocks, attributes): (Vec<_>, Vec<_>) = fields.into_iter().partition(|(_, change)| is_blocks(change));
    let width = width(attributes.iter().map(|(name, _)| name));
    let mut page = Page { lines, indent };
    for (name, change) in attributes {
        page.annotated(change, |page| page.attribute(&lead(name, width), change, false));
    }
    for (name, change) in blocks {
        page.annotated(change, |page| page.blocks(name, "", &change.edit));
    }
}

/// The two sides of a folded difference.
pub(crate) fn folded_values(lines: &mut Vec<Line>, indent: usize, [before, after]: &[Shown; 2]) {
    Page { lines, indent }.update("", before, after, "");
}

fn is_blocks(change: &Change) -> bool {
    match &change.edit {
        Edit::Add(value) | Edit::Remove(value) => value.is_block(),
        Edit::Fields { is_block, .. } => *is_block,
        Edit::Elements(elements) => elements.are_blocks,
        _ => false,
    }
}

struct Page<'l> {
    lines: &'l mut Vec<Line>,
    indent: usize,
}

impl Page<'_> {
    fn pen(&mut self, marker: Marker) -> Pen<'_> {
        Pen { lines: self.lines, marker, indent: self.indent }
    }

    fn comment(&mut self, tone: Tone, text: impl Display) {
        self.lines.push(Line::comment(tone, self.indent, text));
    }

    /// `open`, then what `inside` writes one step further in, then `close`.
    fn nest(&mut self, open: &str, close: &str, inside: impl FnOnce(&mut Page)) {
        self.pen(Marker::Update).put(open);
        inside(&mut Page { lines: self.lines, indent: self.indent + STEP });
        self.pen(Marker::None).close(close);
    }

    /// Puts a change's warning above what `write` writes, and its `# forces replacement` on each of its headers.
    fn annotated(&mut self, change: &Change, write: impl FnOnce(&mut Self)) {
        change.warning.iter().flat_map(wording::warning).for_each(|line| self.comment(Tone::Warning, &line));
        let first = self.lines.len();
        write(self);
        let headers =
            self.lines[first..].iter_mut().filter(|line| line.indent == self.indent && line.marker != Marker::None);
        headers.for_each(|line| line.forces_replacement |= change.forces_replacement);
    }

    /// An attribute, or with `is_element` an element of a list.
    fn attribute(&mut self, lead: &str, change: &Change, is_element: bool) {
        let tail = if is_element { "," } else { "" };
        match &change.edit {
            Edit::Add(value) => self.pen(Marker::Add).value(lead, value, tail),
            Edit::Remove(value) if is_element || *value == Shown::Null => {
                self.pen(Marker::Remove).value(lead, value, tail)
            }
            Edit::Remove(value) => self.pen(Marker::Remove).value(lead, value, " -> null"),
            Edit::Update { before, after } => self.update(lead, before, after, tail),
            Edit::Mark { value, is_now_sensitive } => {
                self.comment(Tone::Warning, wording::mark(*is_now_sensitive));
                self.pen(Marker::Update).value(lead, value, tail);
            }
            Edit::Fields { fields: inner, context, .. } => {
                self.nest(&format!("{lead}{{"), &format!("}}{tail}"), |page| page.edited(inner, context));
            }
            Edit::Elements(elements) => {
                self.nest(&format!("{lead}["), &format!("]{tail}"), |page| page.elements(None, elements))
            }
            Edit::Lines { lines, .. } => {
                self.nest(&format!("{lead}<<-EOT"), &format!("EOT{tail}"), |page| {
                    lines.iter().for_each(|line| page.text_line(line))
                });
            }
            Edit::Document { syntax, change } => {
                let function = if *syntax == Syntax::Json { "jsonencode" } else { "yamlencode" };
                self.nest(&format!("{lead}{function}("), &format!("){tail}"), |page| {
                    page.annotated(change, |page| page.attribute("", change, false))
                });
            }
        }
    }

    fn edited(&mut self, changed: &[(Masked, Change)], context: &[(Masked, Shown)]) {
        if !context.is_empty() {
            let context = Shown::Object { fields: context.to_vec(), shape: Shape::Data };
            self.comment(Tone::Quiet, format!("(the one with {})", summary(&context)));
        }
        fields(self.lines, self.indent, changed);
    }

    fn update(&mut self, lead: &str, before: &Shown, after: &Shown, tail: &str) {
        match (inline(before), inline(after)) {
            _ if before.is_sensitive() && inline(before) == inline(after) => {
                self.pen(Marker::Update).value(lead, after, tail)
            }
            (Some(old), Some(new)) => {
                let remark =
                    if old == new && before != after && matches!(after, Shown::Text(text) if text.hides_something()) {
                        " # the secret in it changed"
                    } else {
                        ""
                    };
                self.pen(Marker::Update).put(format!("{lead}{old} -> {new}{tail}{remark}"));
            }
            (Some(old), None) => {
                let first = self.lines.len();
                self.pen(Marker::Add).value(&format!("{lead}{old} -> "), after, tail);
                self.lines[first].marker = Marker::Update;
            }
            (None, Some(new)) => {
                let first = self.lines.len();
                self.pen(Marker::Remove).value(lead, before, &format!(" -> {new}{tail}"));
                self.lines[first].marker = Marker::Update;
            }
            (None, None) => {
                self.pen(Marker::Remove).value(lead, before, tail);
                self.pen(Marker::Add).value(lead, after, tail);
            }
        }
    }

    fn text_line(&mut self, line: &TextLine) {
        // A change that is only a space at the end of a line would be invisible.
        let visible =
            |text: &str| text.strip_suffix(' ').map_or_else(|| text.to_owned(), |text| format!("{text}\\u0020"));
        match line {
            TextLine::Kept(text) => self.pen(Marker::None).put(&**text),
            TextLine::Removed(text) => self.pen(Marker::Remove).put(visible(text)),
            TextLine::Added(text) => self.pen(Marker::Add).put(visible(text)),
            TextLine::Hidden(count) => {
                self.comment(Tone::Quiet, format!("({} hidden)", plural(*count, "unchanged line")))
            }
            TextLine::NoNewline => self.comment(Tone::Quiet, "(no newline at the end)"),
        }
    }

    /// Blocks called `name`. `remark` trails the header of a single one.
    fn blocks(&mut self, name: &str, remark: &str, edit: &Edit) {
        match edit {
            Edit::Add(value @ Shown::List { .. }) => self.pen(Marker::Add).field(name, 0, value),
            Edit::Remove(value @ Shown::List { .. }) => self.pen(Marker::Remove).field(name, 0, value),
            Edit::Add(block) => self.pen(Marker::Add).block(name, remark, block),
            Edit::Remove(block) => self.pen(Marker::Remove).block(name, remark, block),
            Edit::Fields { fields: inner, context, .. } => {
                self.nest(&format!("{} {{{remark}", key(name)), "}", |page| page.edited(inner, context));
            }
            Edit::Elements(elements) => self.elements(Some(name), elements),
            // A block that is sensitive as a whole.
            Edit::Mark { value, is_now_sensitive } => {
                self.comment(Tone::Warning, wording::mark(*is_now_sensitive));
                self.pen(Marker::Update).block(name, remark, value);
            }
            Edit::Update { .. } | Edit::Lines { .. } | Edit::Document { .. } => {
                self.pen(Marker::Update).put(format!("{} {SENSITIVE}{remark}", key(name)))
            }
        }
    }

    /// The elements of a list: as blocks if it has their name, else as values.
    fn elements(&mut self, block_name: Option<&str>, elements: &Elements) {
        for item in &elements.items {
            match item {
                Item::Changed(element) => self.element(block_name, element),
                Item::Context(value) => self.pen(Marker::None).value("", value, ","),
                Item::Hidden { count, moved } => {
                    let noun = block_name
                        .map_or("unchanged element".to_owned(), |name| format!("unchanged {} block", key(name)));
                    let moved = if *moved > 0 { format!(", {moved} of them moved") } else { String::new() };
                    self.comment(Tone::Quiet, format!("({} hidden{moved})", plural(*count, noun)));
                }
            }
        }
    }

    fn element(&mut self, block_name: Option<&str>, element: &Element) {
        let is_edit =
            element.change.as_ref().is_none_or(|change| !matches!(change.edit, Edit::Add(_) | Edit::Remove(_)));
        let remark = match &element.label {
            Label::Key(_) if block_name.is_some() || is_edit => format!(" # {}", wording::label(&element.label)),
            Label::Index(_) if element.needs_label && is_edit => format!(" # {}", wording::label(&element.label)),
            _ => String::new(),
        };
        // The neighbours of an added scalar are printed, so they need no naming.
        if let Some(place) = wording::place(element).filter(|_| is_edit || !matches!(element.label, Label::Scalar(..)))
        {
            self.comment(if element.moved.is_some() { Tone::Warning } else { Tone::Quiet }, &place);
        }
        if let Some(context) = &element.context {
            self.comment(Tone::Quiet, format!("(the one with {})", summary(context)));
        }
        match (&element.change, block_name, &element.label) {
            (Some(change), Some(name), _) => self.annotated(change, |page| page.blocks(name, &remark, &change.edit)),
            (Some(change), None, _) => self.annotated(change, |page| {
                let first = page.lines.len();
                page.attribute("", change, true);
                if matches!(change.edit, Edit::Fields { .. }) {
                    page.lines[first] = Line::new(Marker::Update, page.indent, format!("{{{remark}"));
                }
            }),
            (None, Some(name), _) => self.pen(Marker::Update).put(format!("{} {{ ... }}{remark}", key(name))),
            (None, None, Label::Scalar(_, value)) => self.pen(Marker::Update).value("", value, ","),
            (None, None, _) => self.pen(Marker::Update).put(format!("...,{remark}")),
        }
    }
}
