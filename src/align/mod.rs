//! Pairs the elements of two lists: by key, then by equal content, then by similarity.
//!
//! Pairing hides nothing, since every difference inside a pair is shown. Whether order matters is decided later.

mod content;
mod key;
pub(crate) mod moves;
mod pairs;
mod similarity;

use content::LooseHasher;
pub(crate) use key::Key;
pub(crate) use pairs::Pairs;

use crate::value::Value;

pub(crate) fn pair(before: &[Value], after: &[Value], key: Option<&Key>) -> Pairs {
    let mut pairs = Pairs { of_before: vec![None; before.len()], of_after: vec![None; after.len()] };
    if before.len() == 1 && after.len() == 1 {
        pairs.join(0, 0);
        return pairs;
    }
    if let Some(key) = key {
        pairs.join_unique(|i| key.before[i], |j| key.after[j]);
    } else {
        pairs.join_common_subsequence(before, after);
    }
    pairs.join_in_order(|i| Some(before[i].hash), |j| Some(after[j].hash));
    if pairs.is_settled() {
        return pairs;
    }

    let hasher = LooseHasher::new(after);
    let key_of_before = |i: usize| key.and_then(|key| key.before[i]);
    let key_of_after = |j: usize| key.and_then(|key| key.after[j]);
    let known = |value: &Value| if value.is_unknown() { None } else { Some(hasher.loose_hash(value)) };
    pairs.join_in_order(|i| known(&before[i]), |j| known(&after[j]));
    // Blocks under different keys are different blocks, however alike, unless the key alone was edited.
    let may_pair = |i, j| key_of_before(i).zip(key_of_after(j)).is_none_or(|(a, b)| a == b);
    similarity::join(&mut pairs, before, after, &hasher, may_pair);
    if let Some(key) = key {
        pairs.join_in_order(key_of_before, key_of_after);
        let rest = |block| hasher.hash_without(block, &key.fields);
        pairs.join_unique(|i| rest(&before[i]), |j| rest(&after[j]));
    }
    // Leftover documents and inner lists pair by position, as they are easier to read as edits.
    let is_document = |text: &str| text.contains('\n') || text.starts_with(['{', '[']);
    let kind = |value: &Value| {
        if value.is_list() || value.as_str().is_some_and(is_document) { Some(value.is_list()) } else { None }
    };
    pairs.join_in_order(|i| kind(&before[i]), |j| kind(&after[j]));
    pairs
}
