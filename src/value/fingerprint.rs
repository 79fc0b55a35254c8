//! Tells values apart within one run. Its key is random, so it helps nobody to guess a value or to make two collide.

use std::fmt;
use std::hash::{BuildHasher, Hasher, RandomState};
use std::num::NonZeroU64;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::tree::Value;

static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) struct Fingerprint(NonZeroU64);

impl Fingerprint {
    pub fn of_text(text: &str) -> Self {
        Self::of(text)
    }

    pub fn of(content: impl std::hash::Hash) -> Self {
        Self(NonZeroU64::MIN | KEY.hash_one(content))
    }

    pub fn of_value(value: &Value) -> Self {
        let mut hasher = KEY.build_hasher();
        value.hash_content(&mut hasher);
        Self(NonZeroU64::MIN | hasher.finish())
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("..")
    }
}
