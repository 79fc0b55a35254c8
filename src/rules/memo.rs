//! A cache that threads share. Reading it writes nothing, so they never contend, and it stops growing when full.

use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;

/// With four branches a level, that is room for 21,845 items.
const LEVELS: usize = 8;

/// A tree in which each item takes the first free place on the way that its hash spells out.
pub(super) struct Memo<T>(OnceLock<Box<Place<T>>>);

struct Place<T> {
    hash: u64,
    item: T,
    branches: [Memo<T>; 4],
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Memo<T> {
    /// The item for `key`, which `has_key` recognizes and `new` makes the first time. `None` if there is no room.
    pub fn get_or_add(&self, key: impl Hash, has_key: impl Fn(&T) -> bool, new: impl Fn() -> T) -> Option<&T> {
        let hash = foldhash::quality::FixedState::default().hash_one(key);
        let mut memo = self;
        for level in 0..LEVELS {
            let place = memo.0.get_or_init(|| Box::new(Place { hash, item: new(), branches: Default::default() }));
            if place.hash == hash && has_key(&place.item) {
                return Some(&place.item);
            }
            memo = &place.branches[(hash >> (2 * level) & 3) as usize];
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::Memo;

    #[test]
    fn it_keeps_what_it_has_and_stops_growing() {
        let memo = Memo::default();
        let get = |key: u32, value| memo.get_or_add(key, |(held, _)| *held == key, || (key, value)).map(|item| item.1);
        let kept = (0..100_000).filter_map(|key| get(key, "first")).count();
        assert!((20_000..=21_845).contains(&kept), "{kept}");
        assert_eq!(get(7, "second"), Some("first"));
    }
}
