//! Names many instances in few words. A pattern with its keys names each of them, and no other:
//! `module.service["api", "web"].aws_subnet.this[0 to 2]`.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::phrase::{Phrase, runs};
use crate::present::mask::MaskedAddress;
use crate::present::report::classes;

/// Two instances keep their whole addresses, which can be searched for, if both fit in so many characters.
const MAX_PAIR_CHARS: usize = 60;
/// Keys, or runs of indexes, between one pair of brackets.
const MAX_KEYS: usize = 8;
/// An address with more keys is not made part of a pattern.
const MAX_DEPTH: usize = 8;

/// The instances of each block as patterns. `alone` names the address at a position that is in none.
pub(super) fn patterns(addresses: &[&MaskedAddress], alone: impl Fn(usize) -> Phrase) -> Vec<Phrase> {
    // Two masked keys may look the same.
    let block = |address: &&MaskedAddress| {
        if address.hides_something() || address.keys().len() > MAX_DEPTH { None } else { Some(address.block()) }
    };
    let mut phrases = Vec::new();
    for class in classes(addresses, block) {
        let mut keys: Vec<_> = class.iter().map(|at| addresses[*at].keys()).collect();
        keys.sort_by_cached_key(|keys| keys.iter().map(|key| (key.parse::<u64>().ok(), *key)).collect::<Vec<_>>());
        keys.dedup();
        if keys.len() == 1 || (keys.len() == 2 && 2 * addresses[class[0]].len() <= MAX_PAIR_CHARS) {
            let mut named: Vec<_> = class.into_iter().map(&alone).collect();
            named.dedup();
            phrases.append(&mut named);
            continue;
        }
        let block = addresses[class[0]].block();
        phrases
            .extend(products(keys.iter().map(Vec::as_slice).collect()).iter().map(|lists| fill(&block, lists).into()));
    }
    phrases
}

pub(super) fn addresses(all: &[&MaskedAddress]) -> Vec<Phrase> {
    patterns(all, |at| all[at].into())
}

/// The address of instances of one block, with `*` for each key in which they differ.
pub(super) fn wildcard(instances: &[&MaskedAddress]) -> Phrase {
    let Some((first, others)) = instances.split_first() else { return Phrase::default() };
    let mut keys = first.keys();
    for other in others {
        for (key, its) in keys.iter_mut().zip(other.keys()) {
            *key = if *key == its { its } else { "*" };
        }
    }
    fill(&first.block(), &keys).into()
}

fn fill(block: &str, keys: &[impl AsRef<str>]) -> String {
    let brackets = keys.iter().map(|key| format!("[{}]", key.as_ref())).chain([String::new()]);
    block.split("[*]").zip(brackets).flat_map(|(name, key)| [name.to_owned(), key]).collect()
}

/// Lists of keys for each pair of brackets, whose combinations are just these rows.
fn products(rows: Vec<&[&str]>) -> Vec<Vec<String>> {
    let mut tails: IndexMap<&str, Vec<&[&str]>, RandomState> = IndexMap::default();
    for (head, tail) in rows.iter().filter_map(|row| row.split_first()) {
        tails.entry(head).or_default().push(tail);
    }
    if tails.is_empty() {
        return vec![Vec::new()];
    }
    let mut heads: IndexMap<_, Vec<&str>, RandomState> = IndexMap::default();
    for (head, tails) in tails {
        heads.entry(tails).or_default().push(head);
    }
    let mut found = Vec::new();
    for (tails, heads) in heads {
        let rests = products(tails);
        for list in runs(&heads, |key| key.parse().ok(), |key| key.to_string().into()).chunks(MAX_KEYS) {
            let list = Phrase::join(list.iter().map(|(keys, _)| keys.clone()), ", ").to_string();
            found.extend(rests.iter().map(|rest| [std::slice::from_ref(&list), rest].concat()));
        }
    }
    found
}
