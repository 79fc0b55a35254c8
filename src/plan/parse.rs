//! Parses one plan, on several cores where it is large.
//!
//! Nearly all of a large plan is in three fields. Each is found by searching for its key, and parsed ahead of time.
//! The search may hit a value that merely holds that key, so its result counts only once a walk over the plan's own
//! fields arrives at that very place.

use std::ops::Range;

use serde::de::value::{MapAccessDeserializer, StringDeserializer};
use serde::de::{DeserializeSeed, Deserializer, Error as _, IgnoredAny, MapAccess};
use serde_ignored::Path;
use serde_json::Error;

use super::model::{NewField, Plan};

/// Below this, threads cost more than they save.
const MIN_PARALLEL_BYTES: usize = 1 << 20;
/// Known fields whose content is not read. The last three are those of HCP Terraform's redacted plan.
const UNUSED_FIELDS: [&str; 7] = [
    "timestamp",
    "index_unknown",
    "planned_values",
    "generated_config",
    "plan_format_version",
    "provider_format_version",
    "provider_schemas",
];

/// The plan that `json` starts with, and its length. `line` is where to search ahead: its first line, or nothing.
pub(super) fn parse<'a>(json: &'a str, line: &'a str) -> Result<(usize, Plan<'a>), Error> {
    if line.len() >= MIN_PARALLEL_BYTES
        && let Some(parsed) = in_parallel(line)
    {
        return Ok(parsed);
    }
    at_start(json, |reader| read(reader))
}

fn at_start<'a, T>(
    json: &'a str,
    read: impl FnOnce(&mut serde_json::Deserializer<serde_json::de::StrRead<'a>>) -> Result<T, Error>,
) -> Result<(usize, T), Error> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = read(&mut reader)?;
    Ok((reader.into_iter::<IgnoredAny>().byte_offset(), value))
}

fn read<'a>(from: impl Deserializer<'a, Error = Error>) -> Result<Plan<'a>, Error> {
    let mut new_fields = Vec::new();
    let mut plan: Plan = serde_ignored::deserialize(from, |path| new_fields.extend(new_field(&path)))?;
    plan.fill_in_addresses();
    Ok(Plan { new_fields, ..plan })
}

/// An unread field of the plan itself, of an entry of `resource_changes`, or of that entry's `change`.
fn new_field(path: &Path) -> Option<NewField> {
    let Path::Map { parent, key } = path else { return None };
    let entry = match parent {
        Path::Map { parent, key } if key == "change" => parent,
        parent => parent,
    };
    let resource = match entry {
        Path::Root => None,
        Path::Seq { parent: Path::Some { parent: Path::Map { key, .. } }, index } if key == "resource_changes" => {
            Some(*index)
        }
        _ => return None,
    };
    if UNUSED_FIELDS.contains(&key.as_str()) { None } else { Some(NewField { resource, name: key.clone() }) }
}

/// `None` unless the plan is compact, whole and has each of the three fields once.
fn in_parallel(json: &str) -> Option<(usize, Plan<'_>)> {
    let ahead = |name: &str, from: usize| {
        let start = from + memchr::memmem::find(&json.as_bytes()[from..], format!(",\"{name}\":").as_bytes())?;
        let mut fields = FieldReader { json, at: start, limit: 1, skips: Vec::new() };
        let plan = read(MapAccessDeserializer::new(&mut fields)).ok()?;
        Some((start..fields.at, plan))
    };
    // In most plans the state starts in the second half.
    let state = || ahead("prior_state", json.len() / 2).or_else(|| ahead("prior_state", 0));
    let (changes, (state, planned)) =
        rayon::join(|| ahead("resource_changes", 0), || rayon::join(state, || ahead("planned_values", 0)));
    let (changes, state, planned) = (changes?, state?, planned?);

    let mut fields = FieldReader { json, at: 0, limit: usize::MAX, skips: vec![changes.0, state.0, planned.0] };
    let mut plan = read(MapAccessDeserializer::new(&mut fields)).ok()?;
    if !fields.skips.is_empty() || plan.resource_changes.is_some() || plan.prior_state.is_some() {
        return None;
    }
    plan.new_fields.extend(changes.1.new_fields);
    (plan.resource_changes, plan.prior_state) = (changes.1.resource_changes, state.1.prior_state);
    Some((fields.at + 1, Plan { planned_values: planned.1.planned_values, ..plan }))
}

/// The fields of a compact object from `at` on, which is at the brace or the comma before one.
struct FieldReader<'a> {
    json: &'a str,
    at: usize,
    limit: usize,
    /// Fields that are already parsed. Each is removed when the walk arrives at it.
    skips: Vec<Range<usize>>,
}

impl<'a> FieldReader<'a> {
    /// Reads what follows the separator at `at`.
    fn after<T>(&mut self, separator: char, seed: impl DeserializeSeed<'a, Value = T>) -> Result<T, Error> {
        let rest = self.json[self.at..].strip_prefix(separator).ok_or_else(|| Error::custom("not compact"))?;
        let (length, value) = at_start(rest, |reader| seed.deserialize(reader))?;
        self.at += 1 + length;
        Ok(value)
    }
}

impl<'a> MapAccess<'a> for FieldReader<'a> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        while let Some(skip) = self.skips.iter().position(|skip| skip.start == self.at) {
            self.at = self.skips.swap_remove(skip).end;
        }
        if self.limit == 0 || self.json[self.at..].starts_with('}') {
            return Ok(None);
        }
        self.limit -= 1;
        let name = self.after(if self.at == 0 { '{' } else { ',' }, std::marker::PhantomData)?;
        seed.deserialize(StringDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Error> {
        self.after(':', seed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(variables: &str) -> String {
        let changes = r#"[{"address":"a.b","change":{"novel":1}}]"#;
        format!(
            r#"{{"variables":{{{variables}}},"planned_values":{{}},"resource_changes":{changes},"prior_state":{{}},"errored":true}}"#
        )
    }

    #[test]
    fn the_fields_parsed_ahead_join_the_others() {
        let json = plan("") + "{}";
        let (length, plan) = in_parallel(&json).unwrap();
        assert_eq!((&json[length..], plan.resource_changes().len(), plan.errored), ("{}", 1, true));
        assert_eq!((plan.new_fields[0].resource, plan.new_fields[0].name.as_str()), (Some(0), "novel"));
    }

    #[test]
    fn a_value_that_holds_the_key_is_not_taken_for_the_field() {
        assert!(in_parallel(&plan(r#""decoy":{"value":{"a":1,"resource_changes":[]}}"#)).is_none());
        assert!(in_parallel(&plan("").replace(r#""errored":true"#, r#""resource_changes":[]"#)).is_none());
        assert!(in_parallel(plan("").trim_end_matches('}')).is_none());
    }
}
