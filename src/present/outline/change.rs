//! Lays out a tree of changes, in Terraform's notation.

use std::fmt::Display;

use super::chain::{Link, only_edit};
use super::line::{Line, Marker, Tone};
use super::value::{Length, Pen, SENSITIVE, STEP, UNKNOWN, inline, lead, summary, width};
use super::wording::{self, plural};
use super::{heredoc, short};
use crate::hcl::{is_multiline, key};
use crate::present::mask::{Masked, Shown};
use crate::present::report::{Change, Edit, Element, Elements, Item, Label};
use crate::value::document::Syntax;
use crate::value::encoded::Encoding;

/// Two lists that are longer together are hard to compare by eye.
const MAX_PAIR_CHARS: usize = 64;

/// The lines of the changed fields of a body or an object, attributes before blocks.
pub(super) fn fields(indent: usize, length: Length, fields: &[(Masked, Change)]) -> Vec<Line> {
    let mut lines = Vec::new();
    Page { lines: &mut lines, indent, length }.fields(fields);
    lines
}

/// Unchanged fields that say which block this is, and whom it applies to. They are never cut short, as the one that
/// matters may be the last.
pub(super) fn context_line(indent: usize, context: &[(Masked, Shown)]) -> Option<Line> {
    let fields = context.iter().map(|(name, value)| format!("{} = {}", key(name), short::unbroken(value)));
    let words = fields.reduce(|all, field| format!("{all}, {field}"))?;
    Some(Line::comment(Tone::Quiet, indent, format!("(with {words})")))
}

/// The two sides of a folded difference.
pub(crate) fn folded_values(lines: &mut Vec<Line>, indent: usize, [before, after]: &[Shown; 2]) {
    Page { lines, indent, length: Length::Full }.update("", before, after, "");
}

fn is_blocks(change: &Change) -> bool {
    match &change.edit {
        Edit::Add(value) | Edit::Remove(value) => value.is_block(),
        Edit::Fields { is_block, .. } => *is_block,
        Edit::Elements(elements) => elements.are_blocks,
        _ => false,
    }
}

fn is_edit(element: &Element) -> bool {
    element.change.as_ref().is_none_or(|change| !matches!(change.edit, Edit::Add(_) | Edit::Remove(_)))
}

/// What trails the header of an element, to say which it is.
fn remark(element: &Element, is_block: bool) -> String {
    match &element.label {
        Label::Key(_) if is_block || is_edit(element) => format!(" # {}", wording::label(&element.label)),
        Label::Index(_) if element.needs_label && is_edit(element) => format!(" # {}", wording::label(&element.label)),
        _ => String::new(),
    }
}

/// A list of scalars before and after, if every element is shown and none has moved.
fn both_sides(elements: &Elements) -> Option<[Shown; 2]> {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for item in &elements.items {
        let sides = match item {
            Item::Context(value) => (Some(value), Some(value)),
            Item::Changed(element) if element.moved.is_none() => {
                match &element.change.as_ref().filter(|it| it.is_plain() && it.hint.is_none())?.edit {
                    Edit::Add(new) => (None, Some(new)),
                    Edit::Remove(old) => (Some(old), None),
                    Edit::Update { before, after } => (Some(before), Some(after)),
                    _ => return None,
                }
            }
            _ => return None,
        };
        [sides.0, sides.1]
            .into_iter()
            .flatten()
            .try_for_each(|value| inline(value).filter(|_| !value.is_masked()).map(drop))?;
        before.extend(sides.0.cloned());
        after.extend(sides.1.cloned());
    }
    Some([before, after].map(|elements| Shown::List { elements, are_blocks: false }))
}

struct Page<'l> {
    lines: &'l mut Vec<Line>,
    indent: usize,
    length: Length,
}

impl Page<'_> {
    fn pen(&mut self, marker: Marker) -> Pen<'_> {
        Pen { lines: self.lines, marker, indent: self.indent, length: self.length }
    }

    fn is_short(&self) -> bool {
        self.length == Length::Short
    }

    fn fields(&mut self, fields: &[(Masked, Change)]) {
        let links = fields.iter().map(|(name, change)| Link::new(name, change));
        let links = links.map(|link| if self.is_short() { link.collapsed() } else { link });
        let (blocks, mut attributes): (Vec<_>, Vec<_>) = links.partition(|link| is_blocks(link.change));
        if self.is_short() {
            // The edit must not be lost among the values that merely turn unknown with it.
            attributes.sort_by_key(|Link { change, .. }| (!change.forces_replacement, change.only_turns_unknown));
        }
        let width = width(attributes.iter().map(|link| &link.name));
        for Link { name, change } in attributes {
            self.annotated(change, |page| page.attribute(&lead(&name, width), change, ""));
        }
        for Link { name, change } in blocks {
            self.annotated(change, |page| page.blocks(&name, "", &change.edit));
        }
    }

    fn comment(&mut self, tone: Tone, text: impl Display) {
        self.lines.push(Line::comment(tone, self.indent, text));
    }

    /// `open`, then what `inside` writes one step further in, then `close`.
    fn nest(&mut self, open: &str, close: &str, inside: impl FnOnce(&mut Page)) {
        self.pen(Marker::Update).put(open);
        inside(&mut Page { lines: self.lines, indent: self.indent + STEP, ..*self });
        self.pen(Marker::None).close(close);
    }

    /// Puts a change's warning above what `write` writes, and its `# forces replacement` on each of its headers.
    fn annotated(&mut self, change: &Change, write: impl FnOnce(&mut Self)) {
        change.warning.iter().flat_map(wording::warning).for_each(|line| self.comment(Tone::Warning, &line));
        let first = self.lines.len();
        write(self);
        let headers =
            self.lines[first..].iter_mut().filter(|line| line.indent == self.indent && line.marker != Marker::None);
        for line in headers {
            line.forces_replacement |= change.forces_replacement;
            line.text.extend(change.hint.map(|hint| format!(" # {}", wording::hint(hint))));
        }
    }

    /// `lead`, then the change to a value, then `tail`, which is a comma for an element of a list.
    fn attribute(&mut self, lead: &str, change: &Change, tail: &str) {
        match &change.edit {
            Edit::Add(value) => self.pen(Marker::Add).value(lead, value, tail),
            Edit::Remove(value) if tail == "," || *value == Shown::Null || self.is_short() => {
                self.pen(Marker::Remove).value(lead, value, tail)
            }
            Edit::Remove(value) => self.pen(Marker::Remove).value(lead, value, " -> null"),
            Edit::Update { before, after } => {
                let is_document =
                    matches!(before, Shown::Json { .. }) || matches!(before, Shown::Text(text) if is_multiline(text));
                self.update(lead, before, after, tail);
                if is_document && after.is_unknown() {
                    self.comment(Tone::Quiet, "(any edit inside it cannot be seen until the apply)");
                }
            }
            Edit::Mark { value, is_now_sensitive } => {
                self.comment(Tone::Warning, wording::mark(*is_now_sensitive));
                self.pen(Marker::Update).value(lead, value, tail);
            }
            Edit::Fields { .. } => {
                self.nest(&format!("{lead}{{"), &format!("}}{tail}"), |page| page.edited(&change.edit));
            }
            Edit::Elements(elements) => self.list(lead, elements, tail),
            Edit::Lines(text) => {
                let (open, close) = match text.encoding {
                    None => ("", ""),
                    Some(Encoding::Base64) => ("base64encode(", ")"),
                    Some(Encoding::Base64Gzip) => ("base64gzip(", ")"),
                };
                let lines = text.respaced.as_ref().filter(|_| self.is_short()).unwrap_or(&text.exact);
                self.nest(&format!("{lead}{open}<<-EOT"), &format!("EOT{close}{tail}"), |page| {
                    page.lines.extend(heredoc::lines(lines, page.indent, page.length))
                });
            }
            Edit::Document { syntax, change } => {
                let function = if *syntax == Syntax::Json { "jsonencode" } else { "yamlencode" };
                let (open, close) = (format!("{lead}{function}("), format!("){tail}"));
                match change.edit {
                    Edit::Fields { .. } | Edit::Elements(_) if self.is_short() => {
                        self.annotated(change, |page| page.attribute(&open, change, &close))
                    }
                    _ => self.nest(&open, &close, |page| page.annotated(change, |page| page.attribute("", change, ""))),
                }
            }
            Edit::Expected(None) => {
                self.pen(Marker::Update).put(format!("{lead}{UNKNOWN} # expected to stay the same"))
            }
            Edit::Expected(Some(change)) => {
                self.comment(Tone::Plain, "(known after apply, and expected to change so:)");
                self.attribute(lead, change, tail);
            }
        }
    }

    /// A list of values. One that is short and all shown is one line, and one edited object shares its brackets.
    fn list(&mut self, lead: &str, elements: &Elements, tail: &str) {
        if let Some([before, after]) = self.is_short().then(|| both_sides(elements)).flatten() {
            let [old, new] = [&before, &after].map(|side| self.pen(Marker::Update).one_line(side));
            if let Some((old, new)) =
                old.zip(new).filter(|(old, new)| old != new && old.len() + new.len() <= MAX_PAIR_CHARS)
            {
                return self.pen(Marker::Update).put(format!("{lead}{old} -> {new}{tail}"));
            }
        }
        match only_edit(elements).filter(|_| self.is_short()) {
            Some((element, change @ Change { edit: Edit::Fields { .. }, .. })) => {
                let open = format!("{lead}[{{{}", remark(element, true));
                self.annotated(change, |page| {
                    page.nest(&open, &format!("}}]{tail}"), |page| page.edited(&change.edit))
                });
            }
            _ => self.nest(&format!("{lead}["), &format!("]{tail}"), |page| page.elements(None, elements)),
        }
    }

    fn edited(&mut self, edit: &Edit) {
        let Edit::Fields { fields, context, rest, .. } = edit else { return };
        let prints_rest = !self.is_short() && !rest.0.is_empty();
        if !prints_rest {
            self.lines.extend(context_line(self.indent, context));
        }
        self.fields(fields);
        if prints_rest {
            self.pen(Marker::None).fields(rest.0.iter().collect());
        }
    }

    fn update(&mut self, lead: &str, before: &Shown, after: &Shown, tail: &str) {
        let old = self.pen(Marker::Remove).one_line(before);
        let sides = match (before, after) {
            _ if !self.is_short() => (old, inline(after)),
            (Shown::Text(old), Shown::Text(new)) if let Some([old, new]) = short::cut(old, new) => {
                (Some(old), Some(new))
            }
            (_, Shown::Unknown | Shown::Awaited { .. }) => (old.or_else(|| short::summed_up(before)), inline(after)),
            _ => (old, self.pen(Marker::Add).one_line(after)),
        };
        match sides {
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

    /// Blocks called `name`. `remark` trails the header of a single one.
    fn blocks(&mut self, name: &str, remark: &str, edit: &Edit) {
        match edit {
            Edit::Add(value @ Shown::List { .. }) => self.pen(Marker::Add).field(name, 0, value),
            Edit::Remove(value @ Shown::List { .. }) => self.pen(Marker::Remove).field(name, 0, value),
            Edit::Add(block) => self.pen(Marker::Add).block(name, remark, block),
            Edit::Remove(block) => self.pen(Marker::Remove).block(name, remark, block),
            Edit::Fields { .. } => {
                self.nest(&format!("{name} {{{remark}"), "}", |page| page.edited(edit));
            }
            Edit::Elements(elements) => self.elements(Some(name), elements),
            // A block that is sensitive as a whole.
            Edit::Mark { value, is_now_sensitive } => {
                self.comment(Tone::Warning, wording::mark(*is_now_sensitive));
                self.pen(Marker::Update).block(name, remark, value);
            }
            Edit::Update { .. } | Edit::Lines(_) | Edit::Document { .. } | Edit::Expected(_) => {
                self.pen(Marker::Update).put(format!("{name} {SENSITIVE}{remark}"))
            }
        }
    }

    /// The elements of a list: as blocks if it has their name, else as values.
    fn elements(&mut self, block_name: Option<&str>, elements: &Elements) {
        // Blocks stand without brackets, so nobody takes those that are shown for all there are.
        let is_count_idle = self.is_short() && (block_name.is_some() || elements.changed().all(is_edit));
        for item in &elements.items {
            match item {
                Item::Hidden { moved: 0, .. } if is_count_idle => {}
                Item::Changed(element) => self.element(block_name, element),
                Item::Context(value) => self.pen(Marker::None).value("", value, ","),
                Item::Hidden { count, moved } => {
                    let noun =
                        block_name.map_or("unchanged element".to_owned(), |name| format!("unchanged {name} block"));
                    let moved = if *moved > 0 { format!(", {moved} of them moved") } else { String::new() };
                    self.comment(Tone::Quiet, format!("({} hidden{moved})", plural(*count, noun)));
                }
            }
        }
    }

    fn element(&mut self, block_name: Option<&str>, element: &Element) {
        let (is_edit, remark) = (is_edit(element), remark(element, block_name.is_some()));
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
                page.attribute("", change, ",");
                if matches!(change.edit, Edit::Fields { .. }) {
                    page.lines[first] = Line::new(Marker::Update, page.indent, format!("{{{remark}"));
                }
            }),
            (None, Some(name), _) => self.pen(Marker::Update).put(format!("{name} {{ ... }}{remark}")),
            (None, None, Label::Scalar(_, value)) => self.pen(Marker::Update).value("", value, ","),
            (None, None, _) => self.pen(Marker::Update).put(format!("...,{remark}")),
        }
    }
}
