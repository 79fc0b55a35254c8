//! How single fields of a plan are read.

use std::borrow::{Borrow, Cow};
use std::ops::Deref;

use serde::{Deserialize, Deserializer};

/// Text that is part of a plan's structure and never a value: a type, a name, an action or a reason.
/// Only parsing makes one, so `present` can let it through unmasked.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(transparent)]
pub(crate) struct Word<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Word<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Word<'_> {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq<&str> for Word<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

/// Plans that passed through other tools hold null where Terraform leaves a field out.
pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// The same for a list that every entry has, without the room for four that serde leaves in it.
pub(super) fn short_list<'de: 'a, 'a, D: Deserializer<'de>>(from: D) -> Result<Vec<Word<'a>>, D::Error> {
    or_default(from).map(|list: Vec<Word>| list.to_vec())
}
