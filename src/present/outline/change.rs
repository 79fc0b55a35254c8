//! Lays out a tree of changes, in Terraform's notation.

use std::fmt::Display;

use super::chain::{NamedChange, only_edit};
use super::inline::{Length, SENSITIVE, UNKNOWN, inline};
use super::line::{Line, Marker, Tone};
use super::phrase::{Phrase, first_of, plural, say, when};
use super::value::{STEP, ValueWriter, lead, width};
use super::wording::{self};
use super::{heredoc, short};
use crate::present::mask::{Masked, Shown};
use crate::present::report::{Change, Edit, Element, Elements, Item, Label};
use crate::value::Sides;
use crate::value::document::Syntax;
use crate::value::encoded::Encoding;

/// Two lists that are longer together are hard to compare by eye.
const MAX_PAIR_CHARS: usize = 64;

/// The room for names in the line for the attributes that are only unknown.
const MAX_UNKNOWN_CHARS: usize = 160;

/// The lines of the changed fields of a body or an object, attributes before blocks.
pub(super) fn fields(indent: usize, length: Length, fields: &[(Masked, Change)]) -> Vec<Line> {
    let mut lines = Vec::new();
    ChangeWriter { lines: &mut lines, indent, length }.fields(fields);
    lines
}

/// Unchanged fields that say which block this is, and whom it applies to. They are never cut short, as the one that
/// matters may be the last.
pub(super) fn context_line(indent: usize, context: &[(Masked, Shown)]) -> Option<Line> {
    if context.is_empty() {
        None
    } else {
        Some(Line::comment(Tone::Quiet, indent, format!("(with {})", short::assignments(context))))
    }
}

/// The two sides of a folded difference.
pub(super) fn folded_values(lines: &mut Vec<Line>, indent: usize, Sides { before, after }: &Sides<Shown>) {
    ChangeWriter { lines, indent, length: Length::Full }.update("", before, after, "");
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
    let is_named = match &element.label {
        Label::Key(_) => is_block || is_edit(element),
        Label::Holding(..) => is_edit(element),
        Label::Index(_) => element.needs_label && is_edit(element),
        Label::Scalar(..) => false,
    };
    let words = Phrase::join([wording::label(&element.label), short::assignments(&element.beside_key)], ", ");
    if is_named { format!(" # {words}") } else { String::new() }
}

/// Whether it only says that something which had no value gets one that is not known, from nothing that can be named.
fn says_little(change: &Change) -> bool {
    let is_vague = |after: &Shown| match after {
        Shown::Awaited { names, .. } => names.split_terminator(", ").all(|name| name.starts_with("each.")),
        _ => *after == Shown::Unknown,
    };
    change.is_plain()
        && match &change.edit {
            Edit::Add(after) => is_vague(after),
            Edit::Update { before, after } => before.is_empty() && is_vague(after),
            _ => false,
        }
}

/// A list of scalars before and after, if every element is shown and none has moved.
fn both_sides(elements: &Elements) -> Option<Sides<Shown>> {
    let mut sides = Sides::<Vec<Shown>>::default();
    for item in &elements.items {
        let (old, new) = match item {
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
        if old.into_iter().chain(new).any(|value| value.is_masked() || inline(value).is_none()) {
            return None;
        }
        sides.before.extend(old.cloned());
        sides.after.extend(new.cloned());
    }
    Some(sides.map(|elements| Shown::List { elements, are_blocks: false }))
}

struct ChangeWriter<'l> {
    lines: &'l mut Vec<Line>,
    indent: usize,
    length: Length,
}

impl ChangeWriter<'_> {
    fn values(&mut self, marker: Marker) -> ValueWriter<'_> {
        ValueWriter { lines: self.lines, marker, indent: self.indent, length: self.length }
    }

    fn is_short(&self) -> bool {
        self.length == Length::Short
    }

    fn fields(&mut self, fields: &[(Masked, Change)]) {
        let links = fields.iter().map(|(name, change)| NamedChange::new(name, change));
        let links = links.map(|link| if self.is_short() { link.collapsed() } else { link });
        let (blocks, mut attributes): (Vec<_>, Vec<_>) = links.partition(|link| is_blocks(link.change));
        if self.is_short() {
            // The edit must not be lost among the values that merely turn unknown with it.
            attributes
                .sort_by_key(|NamedChange { change, .. }| (!change.forces_replacement, change.only_turns_unknown));
        }
        let is_vague = |each: &NamedChange| self.is_short() && says_little(each.change);
        let has_several = attributes.iter().filter(|each| is_vague(each)).count() > 1;
        let vague: Vec<_> =
            attributes.extract_if(.., |each| has_several && is_vague(each)).map(|each| each.name).collect();
        let width = width(attributes.iter().map(|link| &link.name));
        for NamedChange { name, change } in attributes {
            self.annotated(change, |inner| inner.attribute(&lead(&name, width), change, ""));
        }
        for NamedChange { name, change } in blocks {
            self.annotated(change, |inner| inner.blocks(&name, "", &change.edit));
        }
        if has_several {
            let mut chars = 0;
            let fitting = vague.iter().take_while(|name| {
                chars += name.len() + ", ".len();
                chars <= MAX_UNKNOWN_CHARS
            });
            let names = first_of(fitting.count().max(1), vague.into_iter());
            self.comment(Tone::Quiet, say!["(not known until apply: ", names, ")"]);
        }
    }

    fn comment(&mut self, tone: Tone, text: impl Display) {
        self.lines.push(Line::comment(tone, self.indent, text));
    }

    /// `open`, then what `inside` writes one step further in, then `close`.
    fn nest(&mut self, open: &str, close: &str, inside: impl FnOnce(&mut ChangeWriter)) {
        self.values(Marker::Update).put(open);
        inside(&mut ChangeWriter { lines: self.lines, indent: self.indent + STEP, ..*self });
        self.values(Marker::None).close(close);
    }

    /// Puts a change's warning above what `write` writes, and its `# forces replacement` on each of its headers.
    fn annotated(&mut self, change: &Change, write: impl FnOnce(&mut Self)) {
        for line in change.warning.iter().flat_map(wording::warning) {
            self.comment(Tone::Warning, line);
        }
        let first = self.lines.len();
        write(self);
        let headers =
            self.lines[first..].iter_mut().filter(|line| line.indent == self.indent && line.marker != Marker::None);
        for line in headers {
            line.forces_replacement |= change.forces_replacement;
            line.text.extend(change.hint.map(|hint| format!(" # {}", wording::hint(hint))));
            if change.restores_drift {
                line.text += &format!(" # {}", wording::RESTORES);
            }
        }
    }

    /// `lead`, then the change to a value, then `tail`, which is a comma for an element of a list.
    fn attribute(&mut self, lead: &str, change: &Change, tail: &str) {
        match &change.edit {
            Edit::Add(value) => self.values(Marker::Add).value(lead, value, tail),
            Edit::Remove(value) if tail == "," || *value == Shown::Null || self.is_short() => {
                self.values(Marker::Remove).value(lead, value, tail)
            }
            Edit::Remove(value) => self.values(Marker::Remove).value(lead, value, " -> null"),
            Edit::Update { before, after } => {
                self.update(lead, before, after, tail);
                if before.is_document() && after.is_unknown() {
                    self.comment(Tone::Quiet, "(any edit inside it cannot be seen until the apply)");
                }
            }
            Edit::Mark { value, is_now_sensitive } => {
                self.comment(Tone::Warning, wording::mark(*is_now_sensitive));
                self.values(Marker::Update).value(lead, value, tail);
            }
            Edit::Fields { .. } => {
                self.nest(&format!("{lead}{{"), &format!("}}{tail}"), |inner| inner.edited(&change.edit));
            }
            Edit::Elements(elements) => self.list(lead, elements, tail),
            Edit::Lines(text) => {
                let (open, close) = match text.encoding {
                    None => ("", ""),
                    Some(Encoding::Base64) => ("base64encode(", ")"),
                    Some(Encoding::Base64Gzip) => ("base64gzip(", ")"),
                };
                let lines = match &text.respaced {
                    Some(respaced) if self.is_short() => respaced,
                    _ => &text.exact,
                };
                self.nest(&format!("{lead}{open}<<-EOT"), &format!("EOT{close}{tail}"), |inner| {
                    inner.lines.extend(heredoc::lines(lines, inner.indent, inner.length))
                });
            }
            Edit::Document { syntax, change } => {
                let function = if *syntax == Syntax::Json { "jsonencode" } else { "yamlencode" };
                let (open, close) = (format!("{lead}{function}("), format!("){tail}"));
                match change.edit {
                    Edit::Fields { .. } | Edit::Elements(_) if self.is_short() => {
                        self.annotated(change, |inner| inner.attribute(&open, change, &close))
                    }
                    _ => self
                        .nest(&open, &close, |inner| inner.annotated(change, |inner| inner.attribute("", change, ""))),
                }
            }
            Edit::Expected(None) => self
                .values(Marker::Update)
                .put(format!("{lead}{UNKNOWN} # expected to stay the same, unless its expression was edited")),
            Edit::Expected(Some(change)) => {
                self.comment(Tone::Plain, "(known after apply; this is what its policy document should give)");
                self.attribute(lead, change, tail);
            }
        }
    }

    /// A list of values. One that is short and all shown is one line, and one edited object shares its brackets.
    fn list(&mut self, lead: &str, elements: &Elements, tail: &str) {
        if self.is_short()
            && let Some(sides) = both_sides(elements)
            && let Sides { before: Some(old), after: Some(new) } =
                sides.map(|side| self.values(Marker::Update).one_line(&side))
            && old != new
            && old.len() + new.len() <= MAX_PAIR_CHARS
        {
            return self.values(Marker::Update).put(format!("{lead}{old} -> {new}{tail}"));
        }
        match only_edit(elements) {
            Some((element, change)) if self.is_short() => {
                let open = format!("{lead}[{{{}", remark(element, true));
                self.annotated(change, |inner| {
                    inner.nest(&open, &format!("}}]{tail}"), |inner| inner.edited(&change.edit))
                });
            }
            _ => self.nest(&format!("{lead}["), &format!("]{tail}"), |inner| inner.elements(None, elements)),
        }
    }

    fn edited(&mut self, edit: &Edit) {
        let Edit::Fields { fields, context, rest, .. } = edit else { return };
        let prints_rest = !self.is_short() && !rest.0.is_empty();
        if !prints_rest {
            // The header that was just written may have some of it as its label.
            let header = self.lines.last().and_then(|line| line.text.split_once(" # ")).map_or("", |(_, label)| label);
            let is_new = |field: &&(Masked, Shown)| header != short::assignments(std::slice::from_ref(*field));
            let context: Vec<_> = context.iter().filter(is_new).cloned().collect();
            self.lines.extend(context_line(self.indent, &context));
        }
        self.fields(fields);
        if prints_rest {
            self.values(Marker::None).fields(rest.0.iter().collect());
        }
    }

    fn update(&mut self, lead: &str, before: &Shown, after: &Shown, tail: &str) {
        let old = self.values(Marker::Remove).one_line(before);
        let sides = match (before, after) {
            _ if !self.is_short() => (old, inline(after)),
            (Shown::Text(old), Shown::Text(new)) if let Some((old, new)) = short::cut(old, new) => {
                (Some(old), Some(new))
            }
            (_, Shown::Unknown | Shown::Awaited { .. }) => (old.or_else(|| short::summed_up(before)), inline(after)),
            _ => (old, self.values(Marker::Add).one_line(after)),
        };
        match sides {
            _ if before.is_sensitive() && inline(before) == inline(after) => {
                self.values(Marker::Update).value(lead, after, tail)
            }
            (Some(old), Some(new)) => {
                let remark = when(old == new && before != after && after.is_masked(), " # the secret in it changed");

                self.values(Marker::Update).put(format!("{lead}{old} -> {new}{tail}{remark}"));
            }
            (Some(old), None) => {
                let first = self.lines.len();
                self.values(Marker::Add).value(&format!("{lead}{old} -> "), after, tail);
                self.lines[first].marker = Marker::Update;
            }
            (None, Some(new)) => {
                let first = self.lines.len();
                self.values(Marker::Remove).value(lead, before, &format!(" -> {new}{tail}"));
                self.lines[first].marker = Marker::Update;
            }
            (None, None) => {
                self.values(Marker::Remove).value(lead, before, tail);
                self.values(Marker::Add).value(lead, after, tail);
            }
        }
    }

    /// Blocks called `name`. `remark` trails the header of a single one.
    fn blocks(&mut self, name: &str, remark: &str, edit: &Edit) {
        match edit {
            Edit::Add(value @ Shown::List { .. }) => self.values(Marker::Add).field(name, 0, value),
            Edit::Remove(value @ Shown::List { .. }) => self.values(Marker::Remove).field(name, 0, value),
            Edit::Add(block) => self.values(Marker::Add).block(name, remark, block),
            Edit::Remove(block) => self.values(Marker::Remove).block(name, remark, block),
            Edit::Fields { .. } => {
                self.nest(&format!("{name} {{{remark}"), "}", |inner| inner.edited(edit));
            }
            Edit::Elements(elements) => self.elements(Some(name), elements),
            // A block that is sensitive as a whole.
            Edit::Mark { value, is_now_sensitive } => {
                self.comment(Tone::Warning, wording::mark(*is_now_sensitive));
                self.values(Marker::Update).block(name, remark, value);
            }
            Edit::Update { .. } | Edit::Lines(_) | Edit::Document { .. } | Edit::Expected(_) => {
                self.values(Marker::Update).put(format!("{name} {SENSITIVE}{remark}"))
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
                Item::Context(value) => self.values(Marker::None).value("", value, ","),
                Item::Hidden { count, moved } => {
                    let noun =
                        block_name.map_or("unchanged element".to_owned(), |name| format!("unchanged {name} block"));
                    let moved = when(*moved > 0, format!(", {moved} of them moved"));
                    let subject = if *count == 0 { say![noun, "s"] } else { plural(*count, noun) };
                    self.comment(Tone::Quiet, format!("({subject} hidden{moved})"));
                }
            }
        }
    }

    fn element(&mut self, block_name: Option<&str>, element: &Element) {
        let (is_edit, remark) = (is_edit(element), remark(element, block_name.is_some()));
        // The neighbours of an added scalar are printed, so they need no naming.
        if (is_edit || !matches!(element.label, Label::Scalar(..)))
            && let Some(place) = wording::place(element)
        {
            self.comment(if element.moved.is_some() { Tone::Warning } else { Tone::Quiet }, &place);
        }
        match (&element.change, block_name, &element.label) {
            (Some(change), Some(name), _) => self.annotated(change, |inner| inner.blocks(name, &remark, &change.edit)),
            (Some(change), None, _) => self.annotated(change, |inner| {
                let first = inner.lines.len();
                inner.attribute("", change, ",");
                if matches!(change.edit, Edit::Fields { .. }) {
                    inner.lines[first] = Line::new(Marker::Update, inner.indent, format!("{{{remark}"));
                }
            }),
            (None, Some(name), _) => self.values(Marker::Update).put(format!("{name} {{ ... }}{remark}")),
            (None, None, Label::Scalar(_, value)) => self.values(Marker::Update).value("", value, ","),
            (None, None, _) => self.values(Marker::Update).put(format!("...,{remark}")),
        }
    }
}
