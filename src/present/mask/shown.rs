//! A value that is safe to print.

use serde::{Deserialize, Serialize};

use super::masked::Masked;
use crate::hcl::is_multiline;
use crate::value::Fingerprint;

/// Two are equal only if the true values are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) enum Shown {
    #[default]
    Null,
    Unknown,
    /// An unknown value that the configuration sets.
    Awaited {
        /// What it waits on, for the reader. It may be empty.
        names: Masked,
        /// A hash of its references and of where they are written, as `this.arn` means another object in each module.
        origin: u64,
    },
    /// Part of a whole value that a short report leaves out, as it is said elsewhere or is the provider's own.
    Aside(Box<Shown>),
    /// The old value of each of several instances, where those differ.
    Varies {
        is_document: bool,
    },
    Sensitive(Fingerprint),
    /// Nothing marks it, but it is all a copy of a secret.
    Copy(Fingerprint),
    Bool(bool),
    Number(Masked),
    /// An unquoted YAML scalar.
    Bare(Masked),
    Text(Masked),
    /// A string that holds JSON.
    Json {
        text: Masked,
        value: Box<Shown>,
    },
    List {
        elements: Vec<Shown>,
        are_blocks: bool,
    },
    Object {
        fields: Vec<(Masked, Shown)>,
        shape: Shape,
    },
}

/// What an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) enum Shape {
    Data,
    /// It stands where a block could, and prints as one, but its empty values may mean something.
    LikelyBlock,
    Block,
}

impl Shown {
    pub fn is_sensitive(&self) -> bool {
        matches!(self, Self::Sensitive(_) | Self::Copy(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown | Self::Awaited { .. })
    }

    /// A text of several lines, or JSON.
    pub fn is_document(&self) -> bool {
        match self {
            Self::Text(text) => is_multiline(text),
            _ => matches!(self, Self::Json { .. } | Self::Varies { is_document: true }),
        }
    }

    /// Unknown, and set by an expression. The plan does not show enough of two expressions to say that they are the same.
    pub fn is_awaited(&self) -> bool {
        matches!(self, Self::Awaited { .. })
    }

    /// Hidden as a whole, or a text with a part hidden.
    pub fn is_masked(&self) -> bool {
        self.is_sensitive() || matches!(self, Self::Text(text) | Self::Json { text, .. } if text.hides_something())
    }

    /// Whether this value, or any in it, passes the test.
    pub fn holds(&self, test: impl Fn(&Self) -> bool + Copy) -> bool {
        test(self)
            || match self {
                Self::Aside(value) => value.holds(test),
                Self::List { elements, .. } => elements.iter().any(|element| element.holds(test)),
                Self::Object { fields, .. } => fields.iter().any(|(_, field)| field.holds(test)),
                _ => false,
            }
    }

    /// Whether it is written as one block or several, and not as an attribute.
    pub fn is_block(&self) -> bool {
        matches!(
            self.plain(),
            Self::List { are_blocks: true, .. } | Self::Object { shape: Shape::LikelyBlock | Shape::Block, .. }
        )
    }

    pub fn set_aside(&mut self) {
        *self = Self::Aside(Box::new(std::mem::take(self)));
    }

    /// Whether all that it holds is set aside.
    pub fn is_aside(&self) -> bool {
        let Self::Object { fields, shape: Shape::Data } = self else { return matches!(self, Self::Aside(_)) };
        let mut set = fields.iter().filter(|(_, field)| *field != Self::Null).peekable();
        set.peek().is_some() && set.all(|(_, field)| field.is_aside())
    }

    /// The value, whether or not it is set aside.
    pub fn plain(&self) -> &Self {
        if let Self::Aside(value) = self { value } else { self }
    }

    pub fn into_plain(self) -> Self {
        if let Self::Aside(value) = self { *value } else { self }
    }

    /// Empty, `false` or `0`.
    pub fn is_zero(&self) -> bool {
        self.is_empty() || *self == Self::Bool(false) || matches!(self, Self::Number(digits) if &**digits == "0")
    }

    /// Null, `""`, `[]` or `{}`. A block is never empty, since it means something by being there.
    pub fn is_empty(&self) -> bool {
        match self.plain() {
            Self::Null => true,
            Self::Text(text) => text.is_empty(),
            Self::List { elements, are_blocks: false } => elements.is_empty(),
            Self::Object { fields, shape: Shape::Data } => fields.is_empty(),
            _ => false,
        }
    }
}
