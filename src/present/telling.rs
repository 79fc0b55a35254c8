//! Names an element that has no key by the values that tell it from its siblings: `Name = "orders"` and not `[2]`.

use foldhash::{HashMap, HashSet};

use super::label::may_label;
use super::mask::{Masked, Masker, Notation, Shown};
use crate::hcl::is_multiline;
use crate::rules::Cursor;
use crate::secrets::{is_secret_like, is_token_like};
use crate::value::{ABSENT, Value, hash_of};

/// Values printed where no one of them is enough.
const MAX_VALUES: usize = 3;
/// A longer text is no name.
const MAX_BYTES: usize = 80;

/// How many elements of a list hold each value, by its hash with its path.
pub(super) struct Holders {
    counts: HashMap<u64, usize>,
    elements: usize,
}

/// A scalar, or a list of scalars, somewhere in an element.
struct Held<'h> {
    hash: u64,
    depth: usize,
    name: &'h str,
    object: &'h Value<'h>,
}

impl Holders {
    pub fn of(elements: &[Value]) -> Self {
        let mut counts = HashMap::default();
        for element in elements {
            for hash in held(element).iter().map(|each| each.hash).collect::<HashSet<_>>() {
                *counts.entry(hash).or_default() += 1;
            }
        }
        Self { counts, elements: elements.len() }
    }

    /// The rarest values that `element` has on both sides. Terraform prints those of an element that `has_moved`; of
    /// another, only what a rule allows is printed. One is enough if no other element has it, unless `wants_more`.
    pub fn telling(
        &self,
        masker: &Masker,
        rules: &Cursor,
        (element, other_side): (&Value, &Value),
        has_moved: bool,
        wants_more: bool,
    ) -> Vec<(Masked, Shown)> {
        let kept: HashSet<_> = held(other_side).iter().map(|each| each.hash).collect();
        let mut ranked = Vec::new();
        for each in held(element) {
            let (count, value) = (self.counts.get(&each.hash).copied().unwrap_or(1), each.object.field(each.name));
            if count == self.elements || !(other_side.is_missing() || kept.contains(&each.hash)) {
                continue;
            }
            let is_plain = || !is_secret_like(each.name) && !value.as_str().is_some_and(is_token_like);
            if (has_moved && is_plain()) || may_label(rules, each.object, each.name) {
                ranked.push(((count, each.depth, value.children().count()), each));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(if !wants_more && matches!(ranked.first(), Some(((1, ..), _))) { 1 } else { MAX_VALUES });
        let shown = |(_, Held { name, object, depth, .. })| {
            // In an inner `{name = "Timeout", value = "95s"}`, the value goes by its name.
            let given = object.field("name");
            let title =
                if name == "value" && depth > 0 && !given.sensitive { given.as_str().unwrap_or(name) } else { name };
            let notation = Notation::VALUE.field(name).beside(name, object).without_documents();
            (masker.mask(title), masker.show(object.field(name), &ABSENT, notation))
        };
        ranked.into_iter().map(shown).collect()
    }
}

fn held<'h>(element: &'h Value<'h>) -> Vec<Held<'h>> {
    let mut found = Vec::new();
    gather(element, 0, 0, &mut found);
    found
}

fn gather<'h>(value: &'h Value<'h>, path: u64, depth: usize, found: &mut Vec<Held<'h>>) {
    if value.sensitive {
        return;
    }
    for element in value.elements() {
        gather(element, path, depth, found);
    }
    for (name, field) in value.fields() {
        let path = hash_of((path, name));
        let is_text = |text: &str| is_multiline(text) || text.len() > MAX_BYTES;
        if field.is_object() || field.children().any(|child| child.is_object() || child.is_list()) {
            gather(field, path, depth + 1, found);
        } else if !field.is_zero()
            && !field.holds_unknown
            && !field.holds_sensitive
            && !field.as_str().is_some_and(is_text)
        {
            found.push(Held { hash: hash_of((path, field.hash)), depth, name, object: value });
        }
    }
}
