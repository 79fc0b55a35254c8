//! The fields that identify the blocks of a list: those a rule names, or a name-like one.

use foldhash::HashSet;

use crate::rules::{Cursor, matches};
use crate::value::{Value, hash_of};

pub(crate) struct Key {
    pub fields: Vec<String>,
    /// Whether a rule names the fields, and they are no guess.
    pub is_ruled: bool,
    /// A hash of each block's key; `None` where it is empty or unknown.
    pub before: Vec<Option<u64>>,
    pub after: Vec<Option<u64>>,
}

impl Key {
    /// The key that a rule gives, or else a guess.
    pub fn choose(rules: &Cursor, before: &[Value], after: &[Value]) -> Option<Self> {
        let ruled = rules.key().map(|fields| Self { is_ruled: true, ..Self::new(fields, before, after) });
        // A computed key may be unknown in every block, and then pairs nothing.
        let is_usable =
            |key: &Self| key.after.iter().any(Option::is_some) || !after.iter().any(|block| block.holds_unknown);
        if ruled.as_ref().is_some_and(is_usable) || before.len().max(after.len()) <= 1 {
            return ruled;
        }
        Self::infer(rules.key_hints(), before, after).or(ruled)
    }

    /// Whether every block has a key of its own, which the other side has too.
    pub fn pairs_all(&self) -> bool {
        let [before, after] = [&self.before, &self.after].map(|side| side.iter().flatten().collect::<HashSet<_>>());
        before == after && before.len() == self.before.len() && after.len() == self.after.len()
    }

    fn new(fields: &[String], before: &[Value], after: &[Value]) -> Self {
        let hashes = |side: &[Value]| side.iter().map(|block| hash(block, fields)).collect();
        Self { fields: fields.to_vec(), is_ruled: false, before: hashes(before), after: hashes(after) }
    }

    /// The first hinted field that at least half of the blocks fill in. A field that a wildcard found must also be
    /// unique. A field that a hint spells out may repeat, so that a swap of two blocks with one `name` is seen.
    fn infer(hints: &[String], before: &[Value], after: &[Value]) -> Option<Self> {
        let sample = before.iter().chain(after).find(|block| block.is_object())?;
        let longer = if before.len() > after.len() { before } else { after };
        let is_excluded =
            |name: &str| hints.iter().filter_map(|hint| hint.strip_prefix('!')).any(|hint| matches(hint, name));
        let candidate = |name: &str, must_be_unique: bool| {
            // If half of the blocks fill it in, one of these does.
            let is_named = longer[..=longer.len() / 2].iter().any(|block| !block.at(name).is_empty());
            if !is_named || sample.at(name).has_children() {
                return None;
            }
            let key = Self::new(&[name.to_owned()], before, after);
            let fits = |side: &[Option<u64>]| {
                let filled = side.iter().flatten().count();
                2 * filled >= side.len()
                    && (!must_be_unique || side.iter().flatten().collect::<HashSet<_>>().len() == filled)
            };
            if fits(&key.before) && fits(&key.after) { Some(key) } else { None }
        };
        hints.iter().filter(|hint| !hint.starts_with('!')).find_map(|hint| match hint.strip_prefix('*') {
            None => candidate(hint, false),
            Some(_) => {
                let names = sample.fields().iter().map(|(name, _)| name.as_ref());
                names.filter(|name| matches(hint, name) && !is_excluded(name)).find_map(|name| candidate(name, true))
            }
        })
    }
}

/// All empty values hash alike, since providers swap `""` and null. The order of a field that is a list is ignored.
fn hash(block: &Value, fields: &[String]) -> Option<u64> {
    let mut key = None;
    for (position, value) in fields.iter().map(|field| block.at(field)).enumerate() {
        if value.holds_unknown {
            return None;
        }
        if !value.is_empty() {
            let members = value.elements().iter().map(|member| member.hash).reduce(u64::wrapping_add);
            key = Some(hash_of((key, position, members.unwrap_or(value.hash))));
        }
    }
    key
}
