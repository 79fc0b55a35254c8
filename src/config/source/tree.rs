//! One tree for an expression, a block or a module, in either syntax. It has no comments and no layout, so two trees are
//! equal if the two texts mean the same by their form.

use std::ops::Range;
use std::sync::Arc;

use crate::value::Fingerprint;

#[derive(Clone)]
pub(crate) struct Node {
    pub form: Form,
    pub children: Vec<Node>,
    pub lines: Lines,
    /// Under a random key, so that nobody can write two sources with one fingerprint.
    pub fingerprint: Fingerprint,
    /// It is an object with no computed key.
    is_sorted: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Text(String),
    /// A number, a boolean or null, as it is spelled.
    Bare(String),
    /// The start of a reference, such as `var`.
    Name(String),
    /// Of its one child.
    Attribute(String),
    /// Its children are a collection and a key.
    Index,
    List,
    /// Its children are items. A body is one too, in which the blocks of each type are a list.
    Object,
    /// With a key, its child is the value. Without, its children are the key and the value.
    Item(Option<String>),
    /// A function, an operator or a template, with its operands.
    Call(String),
    /// Its children are the collection, the value, the key and the condition; the last two may be null.
    For(Iteration),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Iteration {
    pub key_name: Option<String>,
    pub value_name: String,
    pub yields: Yields,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Yields {
    List,
    Object,
    Groups,
    /// A dynamic block, whose one name has a `key` and a `value`.
    Blocks,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lines {
    /// From the directory of the root module, or with a first slash from the repository's root.
    pub file: Arc<str>,
    pub first: u32,
    pub last: u32,
    /// The offsets of its start and its end, after any byte order mark. Those of an item or a list of blocks cover only
    /// its first part.
    pub bytes: (usize, usize),
}

impl Lines {
    pub fn start_of(file: &str) -> Self {
        Self { file: file.into(), first: 1, last: 1, bytes: (0, 0) }
    }

    pub fn span(&self) -> Range<usize> {
        self.bytes.0..self.bytes.1
    }
}

/// A file's text, to give its nodes their lines.
pub(super) struct Text<'t> {
    pub text: &'t str,
    file: Arc<str>,
    line_ends: Vec<usize>,
}

impl<'t> Text<'t> {
    pub fn new(file: &str, text: &'t str) -> Self {
        Self { text, file: file.into(), line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    pub fn lines(&self, span: Range<usize>) -> Lines {
        let line_of = |offset: usize| self.line_ends.partition_point(|end| *end < offset) as u32 + 1;
        Lines {
            file: Arc::clone(&self.file),
            first: line_of(span.start),
            last: line_of(span.end.saturating_sub(1).max(span.start)),
            bytes: (span.start, span.end),
        }
    }
}

impl Node {
    /// The items of an object are sorted by key, unless one is computed and so may override another.
    pub fn new(form: Form, mut children: Vec<Node>, lines: Lines) -> Self {
        let is_sorted = form == Form::Object && children.iter().all(|item| item.key().is_some());
        if is_sorted {
            children.sort_by(|a, b| a.key().cmp(&b.key()));
        }
        let parts: Vec<_> = children.iter().map(|child| child.fingerprint).collect();
        Self { fingerprint: Fingerprint::of((&form, parts)), form, children, lines, is_sorted }
    }

    pub fn item(key: &str, value: Node, lines: Lines) -> Self {
        Self::new(Form::Item(Some(key.to_owned())), vec![value], lines)
    }

    /// An item of an object. Terraform normalises Unicode, so a key that is not ASCII may equal another.
    pub fn field(key: &str, value: Node, lines: Lines) -> Self {
        if key.is_ascii() {
            return Self::item(key, value, lines);
        }
        Self::new(
            Form::Item(None),
            vec![Self::new(Form::Text(key.to_owned()), Vec::new(), lines.clone()), value],
            lines,
        )
    }

    pub fn null(lines: Lines) -> Self {
        Self::new(Form::Bare("null".to_owned()), Vec::new(), lines)
    }

    /// Of an item whose key is not computed.
    pub fn key(&self) -> Option<&str> {
        if let Form::Item(key) = &self.form { key.as_deref() } else { None }
    }

    /// Of an item.
    pub fn value(&self) -> &Node {
        self.children.last().unwrap_or(self)
    }

    /// Of an object, the items that have this key or may have it.
    pub fn items_for<'n>(&'n self, key: &str) -> impl Iterator<Item = &'n Node> {
        let items = if self.form == Form::Object { &self.children[..] } else { &[] };
        let is_sorted = self.is_sorted;
        let start = if is_sorted { items.partition_point(|item| item.key() < Some(key)) } else { 0 };
        let candidates = items[start..].iter().take_while(move |item| !is_sorted || item.key() == Some(key));
        candidates.filter(move |item| item.key().is_none_or(|own| own == key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.items_for(key).filter(|item| item.key().is_some()).last().map(Node::value)
    }

    /// Of a string, a number or a boolean.
    pub fn scalar(&self) -> Option<&str> {
        match &self.form {
            Form::Text(text) => Some(text),
            Form::Bare(text) if text != "null" => Some(text),
            _ => None,
        }
    }

    /// `a.b["c"]`, for a reference with constant keys.
    pub fn reference(&self) -> Option<String> {
        Some(match (&self.form, &self.children[..]) {
            (Form::Name(name) | Form::Text(name), _) => name.clone(),
            (Form::Attribute(name), [object]) => format!("{}.{name}", object.reference()?),
            (Form::Index, [collection, key]) => format!("{}[{:?}]", collection.reference()?, key.scalar()?),
            _ => return None,
        })
    }

    /// Each reference in it, as far as its steps are constant.
    pub fn references(&self) -> Vec<String> {
        match self.reference() {
            Some(reference) if self.scalar().is_none() => vec![reference],
            _ => self.children.iter().flat_map(Self::references).collect(),
        }
    }

    pub fn holds(&self, is_meant: &impl Fn(&Node) -> bool) -> bool {
        is_meant(self) || self.children.iter().any(|child| child.holds(is_meant))
    }
}
