//! Bytes that should hold plans, and the one place where bytes become text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value as Json;

use super::stack::Stack;
use super::stream;
use crate::error::{Error, Problem};

const MAX_BYTES: u64 = 1 << 30;
/// The bytes of a file that one thread reads at a time.
#[cfg(unix)]
const PIECE: usize = 1 << 20;
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// Fields that tell a damaged plan from other text.
const PLAN_TRACES: [&str; 3] = ["\"format_version\"", "\"planned_values\"", "\"resource_changes\""];

/// The output of `terraform show -json`, as it was saved: one plan or several, with any log lines around them.
#[derive(Clone)]
#[non_exhaustive]
pub struct Input {
    /// What its plans are of.
    pub stack: Stack,
    bytes: Arc<Vec<u8>>,
}

impl Input {
    /// Reads up to 1 GiB. `name` stands for the plan in reports and errors.
    pub fn read(name: &str, reader: impl Read) -> Result<Self, Error> {
        Self::of(name, read_limited(reader))
    }

    /// Reads a file, refusing one of over 1 GiB without reading it.
    pub fn open(name: &str, path: &Path) -> Result<Self, Error> {
        Self::of(name, read_file(path))
    }

    fn of(name: &str, bytes: Result<Vec<u8>, Problem>) -> Result<Self, Error> {
        Ok(Self { stack: Stack::named(name), bytes: Arc::new(bytes.map_err(|problem| Error::plan(name, problem))?) })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Gives it another name.
    pub fn rename(&mut self, name: &str) {
        name.clone_into(&mut self.stack.name);
    }

    /// Whether this is the file of `terraform plan -out`, which only Terraform or OpenTofu can read: a zip, the
    /// bookmark of a run on HCP Terraform, or OpenTofu's encrypted plan.
    pub fn is_binary_plan(&self) -> bool {
        let is_envelope = |file: Envelope| file.remote_plan_format.or(file.encrypted_data).is_some();
        self.bytes.starts_with(ZIP_MAGIC)
            || (self.bytes.starts_with(b"{") && serde_json::from_slice(&self.bytes).is_ok_and(is_envelope))
    }

    /// Whether this is plainly some other file, such as an editor's settings. What a failed command leaves in the place
    /// of a plan is not: nothing at all, or a plan that is cut off.
    pub fn is_other_file(&self) -> bool {
        let text = encoding_rs::UTF_8.decode(&self.bytes).0;
        let is_other = |found: &stream::FoundPlan| match found.plan {
            Err(Problem::OtherJson | Problem::State) => true,
            // Settings often hold comments and trailing commas.
            Err(Problem::Text | Problem::CutOff | Problem::Malformed { .. }) => {
                !PLAN_TRACES.iter().any(|trace| text.contains(trace))
            }
            _ => false,
        };
        !self.is_binary_plan() && stream::plans(&text).iter().all(is_other)
    }

    /// When the plan was made, as `2026-01-31T12:00:00Z`. A binary plan and its JSON give the same.
    ///
    /// `None` unless this is one plan that has a timestamp. An encrypted plan and a bookmark have none to read.
    pub fn timestamp(&self) -> Option<String> {
        let Stamp { timestamp } =
            if self.bytes.starts_with(ZIP_MAGIC) { stamp_in_zip(&self.bytes)? } else { self.only_plan()? };
        if timestamp.is_empty() { None } else { Some(timestamp) }
    }

    /// Whether each is the JSON of one plan, and the two agree in their timestamp and in all that they change.
    pub fn is_same_plan(&self, other: &Self) -> bool {
        let own: Option<Comparable> = self.only_plan();
        own.is_some() && own == other.only_plan()
    }

    fn only_plan<T: DeserializeOwned>(&self) -> Option<T> {
        let text = self.text().ok()?;
        match stream::plans(&text).as_slice() {
            [only] if only.plan.is_ok() => serde_json::from_str(only.json).ok(),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Result<Cow<'_, str>, Problem> {
        if self.is_binary_plan() {
            return Err(Problem::Binary);
        }
        decode(&self.bytes).ok_or(Problem::Encoding)
    }
}

fn read_limited(reader: impl Read) -> Result<Vec<u8>, Problem> {
    let (mut bytes, mut limited) = (Vec::new(), reader.take(MAX_BYTES));
    limited.read_to_end(&mut bytes).map_err(Problem::Unreadable)?;
    let has_more = limited.limit() == 0 && limited.into_inner().read_exact(&mut [0]).is_ok();
    if has_more { Err(Problem::TooLarge) } else { Ok(bytes) }
}

fn read_file(path: &Path) -> Result<Vec<u8>, Problem> {
    let file = File::open(path).map_err(Problem::Unreadable)?;
    let size = file.metadata().map_err(Problem::Unreadable)?.len();
    if size > MAX_BYTES {
        return Err(Problem::TooLarge);
    }
    // On one core, reading takes a third of the time of a large plan with few changes.
    #[cfg(unix)]
    if size > PIECE as u64 {
        use std::os::unix::fs::FileExt;

        use rayon::prelude::*;

        let mut bytes = vec![0; size as usize];
        let pieces = bytes.par_chunks_mut(PIECE).enumerate();
        pieces
            .try_for_each(|(at, piece)| file.read_exact_at(piece, (at * PIECE) as u64))
            .map_err(Problem::Unreadable)?;
        return Ok(bytes);
    }
    read_limited(file)
}

/// A field that a plan has both in its JSON and in the protobuf of its binary file.
#[derive(Deserialize, prost::Message)]
struct Stamp {
    #[prost(string, tag = "21")]
    timestamp: String,
}

fn stamp_in_zip(bytes: &[u8]) -> Option<Stamp> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut protobuf = Vec::new();
    zip.by_name("tfplan").ok()?.take(MAX_BYTES).read_to_end(&mut protobuf).ok()?;
    prost::Message::decode(protobuf.as_slice()).ok()
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(default)]
struct Comparable {
    timestamp: Json,
    resource_changes: Json,
    output_changes: Json,
    action_invocations: Json,
}

/// The two files of `plan -out` that are JSON.
#[derive(Deserialize)]
struct Envelope {
    remote_plan_format: Option<IgnoredAny>,
    encrypted_data: Option<IgnoredAny>,
    /// A field of a readable plan, or of an encrypted state, ends the reading, so a large plan is not scanned.
    #[serde(rename = "format_version", alias = "planned_values", alias = "resource_changes", alias = "lineage")]
    _other_file: Option<Never>,
}

#[derive(Deserialize)]
enum Never {}

/// UTF-8, or whatever a byte-order mark names. Lossy decoding could make two values equal, so it is refused.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, lossy) = encoding_rs::UTF_8.decode(bytes);
    if lossy { None } else { Some(text) }
}
