//! What a comment remembers of the plans that it has shown, so that its next update can say what is new.
//!
//! Whoever can edit a comment can edit this, so it informs and never gates.

mod digests;

use std::io::{BufReader, Read, Write};

use base64::prelude::{BASE64_STANDARD_NO_PAD as BASE64, Engine};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use foldhash::HashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::digests::ChangeDigest;
use crate::analyze::since::{Paired, Standing, pair};
use crate::present::report::Report;

/// Raise it when the same plan would get other digests, and read the older version without its digests.
const VERSION: &str = "2";
const MAX_INFLATED_BYTES: u64 = 16 << 20;

/// The changes of a report and of those before it, for [`Options::history`](crate::Options::history). It holds
/// addresses and digests, and nothing that is masked.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct History {
    /// `None` for a failed plan, which is partial.
    shown: Option<Push>,
    last_push: Option<Push>,
    /// What earlier plans of this commit did, and `shown` does not.
    replaced: Vec<ChangeDigest>,
}

/// The changes of one report.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
struct Push {
    /// The name of its stack, if it has only one.
    only_stack: Option<String>,
    items: Vec<ChangeDigest>,
}

/// How a report differs from that of the last push.
#[derive(Default)]
pub(crate) struct PushComparison<'h> {
    pub differences: Vec<(Standing, &'h ChangeDigest)>,
    pub same: usize,
    /// Those that are the same but for a masked value, which may differ.
    pub masked: Vec<&'h ChangeDigest>,
    /// How many were there before too, with no digest to compare.
    pub without_digest: usize,
    /// How many are the same as far as a plan shows, which is not all.
    pub doubted: usize,
}

impl History {
    /// The history of a first report. With `is_one_stack`, its plan is paired with the next whatever the two are called.
    pub fn of(report: &Report, is_one_stack: bool) -> Self {
        if report.has_errors() {
            return Self::default();
        }
        let mut push = Push::default();
        for plan in &report.plans {
            let mut stack = plan.name.as_str();
            if report.plans.len() == 1 {
                stack = if is_one_stack { "" } else { stack };
                push.only_stack = Some(stack.to_owned());
            }
            push.items.extend(digests::items(plan, stack));
        }
        Self { shown: Some(push), ..Self::default() }
    }

    /// Takes in the history of a report of an earlier commit.
    pub fn add_last_push(&mut self, earlier: Self) {
        if self.last_push.is_none() {
            self.last_push = earlier.shown.or(earlier.last_push);
        }
    }

    /// Takes in the history of another report of the same commit, as when a job is run again.
    pub fn add_same_push(&mut self, other: Self) {
        if self.last_push.is_none() {
            self.last_push = other.last_push;
        }
        let others = other.shown.into_iter().flat_map(|push| push.items).chain(other.replaced);
        let shown = self.shown.iter().flat_map(|push| &push.items);
        let mut all: Vec<_> = self.replaced.drain(..).chain(others).collect();
        let by_stack = all.iter().chain(shown.clone()).all(|item| !item.stack.is_empty());
        let mut known = HashSet::default();
        for item in shown {
            known.insert((key(item, by_stack), item.digest.clone()));
            // An item without a digest is known by its name alone.
            known.insert((key(item, by_stack), String::new()));
        }
        all.retain(|item| known.insert((key(item, by_stack), item.digest.clone())));
        self.replaced = all;
    }

    /// Whether another plan of the same commit did something that this one does not.
    pub fn has_replaced_changes(&self) -> bool {
        !self.replaced().is_empty()
    }

    /// Makes it shorter by forgetting the last push. A failed plan keeps it, for the next push to be compared with.
    pub fn shortened(&self) -> Self {
        if self.shown.is_some() { Self { last_push: None, ..self.clone() } } else { self.clone() }
    }

    /// One line of letters, digits, `+`, `/` and `:`.
    pub fn encode(&self) -> String {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        let written = encoder.write_all(&serde_json::to_vec(self).unwrap_or_default());
        format!("{VERSION}:{}", BASE64.encode(written.and_then(|()| encoder.finish()).unwrap_or_default()))
    }

    /// Reads what this release or an earlier one encoded.
    pub fn decode(line: &str) -> Option<Self> {
        match line.split_once(':')? {
            (VERSION, packed) => unpack(packed),
            ("1", packed) => Some(Self { shown: Some(from_version_1(unpack(packed)?)), ..Self::default() }),
            _ => None,
        }
    }

    /// With its stack, unless that is the only one of the report.
    pub(crate) fn name_of(&self, item: &ChangeDigest) -> String {
        let only_stack = self.shown.as_ref().and_then(|push| push.only_stack.as_ref());
        if item.stack.is_empty() || only_stack == Some(&item.stack) {
            return item.name.clone();
        }
        format!("{}: {}", item.stack, item.name)
    }

    pub(crate) fn replaced(&self) -> &[ChangeDigest] {
        if self.shown.is_some() { &self.replaced } else { &[] }
    }

    /// `None` if there is no last push, or its one stack could be any of several.
    pub(crate) fn since_last_push(&self) -> Option<PushComparison<'_>> {
        let (before, after) = (self.last_push.as_ref()?, self.shown.as_ref()?);
        let by_stack = before.items.iter().chain(&after.items).all(|item| !item.stack.is_empty());
        if !by_stack && (before.only_stack.is_none() || after.only_stack.is_none()) {
            return None;
        }
        // Two masked names may be the same, so equal digests pair first.
        let exact = pair(before.items.iter().collect(), after.items.iter().collect(), |item| {
            (key(item, by_stack), &item.digest)
        });
        let (equal, others): (Vec<_>, Vec<_>) = exact.pairs.into_iter().partition(|(old, _)| old.is_some());
        let Paired { pairs, gone } =
            pair(exact.gone, others.into_iter().map(|(_, item)| item).collect(), |item| key(item, by_stack));
        let mut comparison = PushComparison::default();
        for (old, item) in equal.into_iter().chain(pairs) {
            match old {
                None => comparison.differences.push((Standing::New, item)),
                Some(old) if old.digest.is_empty() => comparison.without_digest += 1,
                Some(old) if old.digest != item.digest => comparison.differences.push((Standing::Altered, item)),
                Some(_) if item.sets_masked_value => comparison.masked.push(item),
                Some(_) if item.may_hide_edit => comparison.doubted += 1,
                Some(_) => comparison.same += 1,
            }
        }
        comparison.differences.extend(gone.into_iter().map(|item| (Standing::Gone, item)));
        Some(comparison)
    }
}

/// What pairs an item with one of another report.
fn key(item: &ChangeDigest, by_stack: bool) -> (String, String) {
    let stack = if by_stack { item.stack.clone() } else { String::new() };
    (stack, item.name.clone())
}

fn unpack<T: DeserializeOwned>(packed: &str) -> Option<T> {
    let deflated = BASE64.decode(packed).ok()?;
    serde_json::from_reader(BufReader::new(DeflateDecoder::new(&deflated[..]).take(MAX_INFLATED_BYTES))).ok()
}

/// Its digests were made of the report's wording, so only the names are of use. Of several stacks, a name is
/// `STACK: ADDRESS`.
fn from_version_1(pairs: Vec<(String, String)>) -> Push {
    let mut push = Push { only_stack: Some(String::new()), items: Vec::new() };
    for (name, _) in pairs {
        let (stack, name) = match name.split_once(": ") {
            Some((stack, name)) if !stack.contains("[\"") => (stack, name),
            _ => ("", &*name),
        };
        if !stack.is_empty() {
            push.only_stack = None;
        }
        push.items.push(ChangeDigest { stack: stack.to_owned(), name: name.to_owned(), ..ChangeDigest::default() });
    }
    push
}
