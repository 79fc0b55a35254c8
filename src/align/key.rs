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
        let inferred = || (before.len().max(after.len()) > 1).then(|| Self::infer(rules.key_hints(), before, after))?;
        match ruled {
            // A computed key may be unknown in every block.
            Some(key) if key.after.iter().all(Option::is_none) && after.iter().any(|block| block.holds_unknown) => {
                inferred().or(Some(key))
            }
            key => key.or_else(inferred),
        }
    }

    fn new(fields: &[String], before: &[Value], after: &[Value]) -> Self {
        let hashes = |side: &[Value]| side.iter().map(|block| hash(block, fields)).collect();
        Self { fields: fields.to_vec(), is_ruled: false, before: hashes(before), after: hashes(after) }
    }

    /// The first hinted field that most blocks fill in. One that a wildcard found must also be unique, while a
    /// repeated `name` is kept, because blocks that share it must not pass for freely ordered.
    fn infer(hints: &[String], before: &[Value], after: &[Value]) -> Option<Self> {
        let sample = before.iter().chain(after).find(|block| block.is_object())?;
        let is_excluded =
            |name: &str| hints.iter().filter_map(|hint| hint.strip_prefix('!')).any(|hint| matches(hint, name));
        let candidate = |name: &str, must_be_unique: bool| {
            let is_scalar = |block: &Value| block.at(name).children().next().is_none();
            let is_named = before.iter().chain(after).any(|block| !block.at(name).is_empty());
            let key = (is_named && is_scalar(sample)).then(|| Self::new(&[name.to_owned()], before, after))?;
            let fits = |side: &[Option<u64>]| {
                let filled = side.iter().flatten().count();
                2 * filled >= side.len()
                    && (!must_be_unique || side.iter().flatten().collect::<HashSet<_>>().len() == filled)
            };
            (fits(&key.before) && fits(&key.after)).then_some(key)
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

/// Empty fields count alike, since providers swap `""` and null, and so do the orders of a field that is a set.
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
