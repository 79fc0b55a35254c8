//! One tree for a value, with the plan's unknown and sensitive masks merged in and a hash of its content.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};

use super::number::Number;

#[derive(Clone, Debug)]
pub(crate) struct Value<'a> {
    pub kind: Kind<'a>,
    /// This whole value is marked sensitive.
    pub sensitive: bool,
    /// It, or something in it, is marked sensitive.
    pub holds_sensitive: bool,
    pub holds_unknown: bool,
    /// Of the content, without marks. Equal hashes only suggest equal values.
    pub hash: u64,
}

/// A hash of the names that lead to a value. The elements of a list have that of the list.
pub(crate) type PathHash = u64;

pub(crate) type Field<'a> = (Cow<'a, str>, Value<'a>);

#[derive(Clone, Debug)]
pub(crate) enum Kind<'a> {
    /// A key that an object does not have.
    Absent,
    Null,
    Unknown,
    Bool(bool),
    Number(Number),
    String(Cow<'a, str>),
    /// An unquoted YAML scalar whose type depends on the reader, such as `yes` or `1.10`: only its spelling compares.
    Bare(String),
    List(Vec<Value<'a>>),
    /// Sorted by key.
    Object(Vec<Field<'a>>),
}

pub(crate) static ABSENT: Value<'static> =
    Value { kind: Kind::Absent, sensitive: false, holds_sensitive: false, holds_unknown: false, hash: 0 };

/// The same on every run, so that output is too.
pub(crate) fn hash_of(content: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(content)
}

impl<'a> Value<'a> {
    pub fn new(kind: Kind<'a>) -> Self {
        let mut value = Self { kind, sensitive: false, holds_sensitive: false, holds_unknown: false, hash: 0 };
        value.refresh();
        value
    }

    pub fn list(elements: Vec<Self>) -> Self {
        Self::new(Kind::List(elements))
    }

    /// `None` if a key repeats, since readers disagree on which one counts.
    pub fn object(mut fields: Vec<Field<'a>>) -> Option<Self> {
        // Most neighbours differ in their first byte, which takes no call to compare.
        if !fields.is_sorted_by(|(a, _), (b, _)| a.as_bytes().first() < b.as_bytes().first() || a < b) {
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            if fields.windows(2).any(|pair| pair[0].0 == pair[1].0) {
                return None;
            }
        }
        Some(Self::new(Kind::Object(fields)))
    }

    /// Brings the hash and the flags up to date after a change to this value or its direct children.
    pub fn refresh(&mut self) {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        let (mut sensitive, mut unknown) = (self.sensitive, self.is_unknown());
        self.hash_scalar(&mut hasher);
        for (name, child) in self.named_children() {
            (name, child.hash).hash(&mut hasher);
            sensitive |= child.holds_sensitive;
            unknown |= child.holds_unknown;
        }
        std::mem::discriminant(&self.kind).hash(&mut hasher);
        (self.hash, self.holds_sensitive, self.holds_unknown) = (hasher.finish(), sensitive, unknown);
    }

    /// Writes all of the content to `hasher`. Unlike `self.hash`, the result can depend on a random key.
    pub fn hash_content(&self, hasher: &mut impl Hasher) {
        (std::mem::discriminant(&self.kind), self.children().count()).hash(hasher);
        self.hash_scalar(hasher);
        for (name, child) in self.named_children() {
            name.hash(hasher);
            child.hash_content(hasher);
        }
    }

    fn hash_scalar(&self, hasher: &mut impl Hasher) {
        match &self.kind {
            Kind::Bool(flag) => flag.hash(hasher),
            Kind::Number(number) => number.hash(hasher),
            Kind::String(text) => text.hash(hasher),
            Kind::Bare(text) => text.hash(hasher),
            Kind::Absent | Kind::Null | Kind::Unknown | Kind::List(_) | Kind::Object(_) => {}
        }
    }

    /// The name of an element is empty.
    fn named_children(&self) -> impl Iterator<Item = (&str, &Self)> {
        let fields = self.fields().iter().map(|(name, field)| (name.as_ref(), field));
        self.elements().iter().map(|element| ("", element)).chain(fields)
    }

    /// The same value, with its own copy of every string.
    pub fn into_owned(self) -> Value<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        let kind = match self.kind {
            Kind::Absent => Kind::Absent,
            Kind::Null => Kind::Null,
            Kind::Unknown => Kind::Unknown,
            Kind::Bool(flag) => Kind::Bool(flag),
            Kind::Number(number) => Kind::Number(number),
            Kind::String(text) => Kind::String(own(text)),
            Kind::Bare(text) => Kind::Bare(text),
            Kind::List(elements) => Kind::List(elements.into_iter().map(Self::into_owned).collect()),
            Kind::Object(fields) => {
                Kind::Object(fields.into_iter().map(|(name, field)| (own(name), field.into_owned())).collect())
            }
        };
        let Self { sensitive, holds_sensitive, holds_unknown, hash, .. } = self;
        Value { kind, sensitive, holds_sensitive, holds_unknown, hash }
    }

    pub fn mark_sensitive(&mut self) {
        (self.sensitive, self.holds_sensitive) = (true, true);
    }

    /// Changes each direct child. The elements of a list have no name.
    pub fn update_children(&mut self, mut update: impl FnMut(Option<&str>, &mut Self)) {
        match &mut self.kind {
            Kind::List(elements) => {
                for element in elements {
                    update(None, element);
                }
            }
            Kind::Object(fields) => {
                for (name, field) in fields {
                    update(Some(name), field);
                }
            }
            _ => return,
        }
        self.refresh();
    }

    pub fn elements(&self) -> &[Self] {
        if let Kind::List(elements) = &self.kind { elements } else { &[] }
    }

    pub fn fields(&self) -> &[Field<'a>] {
        if let Kind::Object(fields) = &self.kind { fields } else { &[] }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.elements().iter().chain(self.fields().iter().map(|(_, field)| field))
    }

    pub fn has_children(&self) -> bool {
        !self.elements().is_empty() || !self.fields().is_empty()
    }

    pub fn field(&self, name: &str) -> &Self {
        let fields = self.fields();
        // Most names differ in length, which `==` sees without reading them.
        if fields.len() <= 16 {
            return fields.iter().find(|(key, _)| key == name).map_or(&ABSENT, |(_, field)| field);
        }
        fields.binary_search_by(|(key, _)| key.as_ref().cmp(name)).map_or(&ABSENT, |at| &fields[at].1)
    }

    pub fn element(&self, index: usize) -> &Self {
        self.elements().get(index).unwrap_or(&ABSENT)
    }

    /// Follows dotted names, taking the first of any list on the way. Stops early at a value that is unknown.
    pub fn at(&self, path: &str) -> &Self {
        self.trail(path).last().unwrap_or(self)
    }

    /// Whether the value at `path`, or anything on the way to it, is marked.
    pub fn is_sensitive_at(&self, path: &str) -> bool {
        self.sensitive
            || self.at(path).holds_sensitive
            || self.trail(path).any(|step| step.sensitive || step.element(0).sensitive)
    }

    fn trail(&self, path: &str) -> impl Iterator<Item = &Self> {
        path.split('.').scan(self, |value, name| {
            let block = value.elements().first().unwrap_or(value);
            *value = if block.is_unknown() { block } else { block.field(name) };
            Some(*value)
        })
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    /// How a known scalar other than null is spelled, without quotes.
    pub fn scalar_text(&self) -> Option<Cow<'_, str>> {
        match &self.kind {
            Kind::Bool(flag) => Some(flag.to_string().into()),
            Kind::Number(number) => Some(number.to_string().into()),
            Kind::String(text) => Some(text.as_ref().into()),
            Kind::Bare(text) => Some(text.into()),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, Kind::List(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self.kind, Kind::Object(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    /// Null or absent.
    pub fn is_missing(&self) -> bool {
        matches!(self.kind, Kind::Null | Kind::Absent)
    }

    /// Null, absent, `""`, `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        match &self.kind {
            Kind::String(text) => text.is_empty(),
            Kind::List(_) | Kind::Object(_) => !self.has_children(),
            _ => self.is_missing(),
        }
    }

    /// Empty, `false` or `0`.
    pub fn is_zero(&self) -> bool {
        self.is_empty() || matches!(self.kind, Kind::Bool(false) | Kind::Number(Number::Small(0)))
    }

    /// Zero, or holding nothing but zeros.
    pub fn is_all_zero(&self) -> bool {
        self.is_zero() || ((self.is_list() || self.is_object()) && self.children().all(Self::is_all_zero))
    }

    /// A list that holds objects, and nothing else that is known.
    pub fn is_blocks(&self) -> bool {
        let elements = self.elements();
        elements.iter().any(Self::is_object) && elements.iter().all(|each| each.is_object() || each.is_unknown())
    }

    pub fn count_marks(&self) -> usize {
        match (self.sensitive, self.holds_sensitive) {
            (true, _) => 1,
            (false, true) => self.children().map(Self::count_marks).sum(),
            (false, false) => 0,
        }
    }

    /// The same known content, whatever the marks.
    pub fn equals(&self, other: &Value) -> bool {
        self.matches(other, false)
    }

    /// The same known content under the same marks.
    pub fn is_identical(&self, other: &Value) -> bool {
        self.matches(other, true)
    }

    fn matches(&self, other: &Value, with_marks: bool) -> bool {
        if self.hash != other.hash || (with_marks && self.sensitive != other.sensitive) {
            return false;
        }
        let with_marks = with_marks && !self.sensitive;
        match (&self.kind, &other.kind) {
            (Kind::Absent, Kind::Absent) | (Kind::Null, Kind::Null) => true,
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Number(a), Kind::Number(b)) => a == b,
            (Kind::String(a), Kind::String(b)) => a == b,
            (Kind::Bare(a), Kind::Bare(b)) => a == b,
            (Kind::List(a), Kind::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.matches(b, with_marks))
            }
            (Kind::Object(a), Kind::Object(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && a.1.matches(&b.1, with_marks))
            }
            _ => false,
        }
    }
}

/// Every key of two objects in order, with its value in each.
pub(crate) fn union<'v>(
    before: &'v Value<'v>,
    after: &'v Value<'v>,
) -> impl Iterator<Item = (&'v str, &'v Value<'v>, &'v Value<'v>)> {
    let (mut before, mut after) = (before.fields().iter().peekable(), after.fields().iter().peekable());
    std::iter::from_fn(move || {
        let order = match (before.peek(), after.peek()) {
            (Some((old, _)), Some((new, _))) => old.cmp(new),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        let (old, new) = (before.next_if(|_| order.is_le()), after.next_if(|_| order.is_ge()));
        let value = |field: Option<&'v Field<'v>>| field.map_or(&ABSENT, |(_, value)| value);
        Some((old.or(new)?.0.as_ref(), value(old), value(new)))
    })
}
