//! A report boiled down to a name and a digest for each change, so that a later one can say what is new.
//!
//! They are made from what the report prints, since the digest of a secret could be guessed. So a secret that changes
//! again goes unseen; and whoever can edit a comment can edit them, so they inform and never gate.

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use super::json::changes::{Change, changes};
use crate::outline::wording::{self, since};
use crate::outline::{Phrase, say};
use crate::policy::Verdict;
use crate::report::{Action, PlanReport, Report, Resource, Standing};

/// Digests of another version are ignored. Raise it when the same plan would get other digests.
const VERSION: &str = "1:";
const DIGEST_BYTES: usize = 12;
const MAX_INFLATED_BYTES: u64 = 4 << 20;

/// One change of a report.
struct Item {
    name: String,
    digest: String,
    action: Option<Action>,
    is_lost: bool,
    has_masked_value: bool,
}

/// How a report differs from the one that some digests were made of.
pub(super) struct LastPush {
    pub differences: Vec<(Standing, Phrase)>,
    pub same: usize,
    /// Those of the same that set a masked value, which may differ unseen.
    pub masked: usize,
}

impl Report {
    /// One line of ASCII for [`Options::last_push`](crate::Options::last_push). It holds nothing that the report does
    /// not print.
    pub fn digests(&self) -> String {
        let pairs: Vec<_> = items(self).map(|item| (item.name, item.digest)).collect();
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        let deflated =
            encoder.write_all(&serde_json::to_vec(&pairs).unwrap_or_default()).and_then(|()| encoder.finish());
        format!("{VERSION}{}", BASE64.encode(deflated.unwrap_or_default()))
    }
}

/// `None` if the digests cannot be read.
pub(super) fn since_last_push(report: &Report, digests: &str) -> Option<LastPush> {
    let deflated = BASE64.decode(digests.strip_prefix(VERSION)?).ok()?;
    let inflated = std::io::BufReader::new(DeflateDecoder::new(&deflated[..]).take(MAX_INFLATED_BYTES));
    // Two masked names may be the same.
    let mut earlier: IndexMap<String, Vec<String>> = IndexMap::new();
    for (name, digest) in serde_json::from_reader::<_, Vec<(String, String)>>(inflated).ok()? {
        earlier.entry(name).or_default().push(digest);
    }
    let (mut differences, mut same, mut masked) = (Vec::new(), 0, 0);
    for item in items(report) {
        let digests = earlier.entry(item.name.clone()).or_default();
        if let Some(at) = digests.iter().position(|digest| *digest == item.digest) {
            digests.swap_remove(at);
            (same, masked) = (same + 1, masked + usize::from(item.has_masked_value));
        } else {
            let standing = if digests.pop().is_some() { Standing::Altered } else { Standing::New };
            let deed = item.action.map(|action| say![" is ", since::deed(action)]);
            differences.push((!item.is_lost, standing, say![item.name, deed]));
        }
    }
    let gone = earlier.into_iter().flat_map(|(name, left)| vec![(true, Standing::Gone, say![name]); left.len()]);
    differences.extend(gone);
    differences.sort_by_key(|(is_kept, standing, _)| (*is_kept, *standing));
    let differences = differences.into_iter().map(|(_, standing, words)| (standing, words)).collect();
    Some(LastPush { differences, same, masked })
}

fn items(report: &Report) -> impl Iterator<Item = Item> {
    report.plans.iter().flat_map(|plan| {
        let stack = if report.plans.len() > 1 { format!("{}: ", plan.name) } else { String::new() };
        items_of(plan).map(move |item| Item { name: stack.clone() + &item.name, ..item })
    })
}

fn items_of(plan: &PlanReport) -> impl Iterator<Item = Item> {
    let resources = plan.resources.iter().filter(|resource| resource.verdict() != Verdict::Noise).map(of_resource);
    let drift = plan.drift.iter().filter(|_| plan.is_refresh_only);
    let drift = drift.map(|resource| Item { action: None, is_lost: false, ..of_resource(resource) });
    let outputs = plan.outputs.chunks(1).map(|output| item(format!("output.{}", output[0].0), "", &changes(output)));
    let invocations =
        plan.invocations.iter().map(|it| item(it.address.to_string(), "", &changes(&it.arguments.changes())));
    resources.chain(drift).chain(outputs).chain(invocations)
}

fn of_resource(resource: &Resource) -> Item {
    // What is destroyed is the same whatever has become of its values.
    let changes = if resource.action == Action::Delete { Vec::new() } else { changes(&resource.diff.fields.changes()) };
    let (heading, remarks) = wording::heading(resource, false);
    let heading = Phrase::join([heading].into_iter().chain(remarks), "\n").to_string();
    Item {
        action: Some(resource.action),
        is_lost: resource.is_lost(),
        ..item(wording::name(resource).to_string(), &heading, &changes)
    }
}

fn item(name: String, heading: &str, changes: &[Change]) -> Item {
    let digest = Sha256::digest(serde_json::to_vec(&(heading, changes)).unwrap_or_default());
    let has_masked_value = changes.iter().any(|change| change.after_sensitive);
    Item { name, digest: BASE64.encode(&digest[..DIGEST_BYTES]), action: None, is_lost: false, has_masked_value }
}
