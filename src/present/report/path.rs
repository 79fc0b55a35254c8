//! Where in a resource something is, such as `task[task_key="a"].tags["a b"]`. Every part is masked.

use std::fmt;
use std::sync::Arc;

use crate::hcl::{is_identifier, quote};
use crate::present::mask::{Masked, Shown};

/// Shares its start with the paths beside it. The default is the resource itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Path(Option<Arc<(Path, Segment)>>);

#[derive(Debug, PartialEq, Eq, Hash)]
enum Segment {
    Name(Masked),
    Element(Label),
}

/// What an element of a list is called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Label {
    /// Each field of its key, with the value.
    Key(Vec<(Masked, KeyValue)>),
    /// A scalar is its own name. Also holds its index.
    Scalar(usize, Shown),
    /// An element without a key, by the values that tell it from the others. Also holds its index.
    Holding(usize, Vec<(Masked, Shown)>),
    Index(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum KeyValue {
    Text(Masked),
    /// A number or a boolean.
    Literal(Masked),
    List(Vec<KeyValue>),
}

impl Path {
    pub fn field(&self, name: Masked) -> Self {
        Self(Some(Arc::new((self.clone(), Segment::Name(name)))))
    }

    pub fn element(&self, label: Label) -> Self {
        Self(Some(Arc::new((self.clone(), Segment::Element(label)))))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    /// The names alone, as a rule has them.
    pub fn names(&self) -> Vec<&Masked> {
        let links = std::iter::successors(self.0.as_deref(), |(parent, _)| parent.0.as_deref());
        let mut names: Vec<_> =
            links.filter_map(|(_, part)| if let Segment::Name(name) = part { Some(name) } else { None }).collect();
        names.reverse();
        names
    }
}

impl fmt::Display for Path {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        let Some((parent, part)) = self.0.as_deref() else { return Ok(()) };
        parent.fmt(to)?;
        match part {
            Segment::Name(name) if !is_identifier(name) => write!(to, "[{}]", quote(name)),
            Segment::Name(name) => write!(to, "{}{name}", if parent.is_root() { "" } else { "." }),
            Segment::Element(Label::Index(index) | Label::Scalar(index, _) | Label::Holding(index, _)) => {
                write!(to, "[{index}]")
            }
            Segment::Element(Label::Key(fields)) => {
                let fields: Vec<_> = fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
                write!(to, "[{}]", fields.join(","))
            }
        }
    }
}

impl fmt::Display for KeyValue {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => quote(text).fmt(to),
            Self::Literal(text) => text.fmt(to),
            Self::List(members) => {
                write!(to, "[{}]", members.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
