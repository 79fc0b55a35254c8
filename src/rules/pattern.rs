//! A rule's `path`, split into its names.

use std::sync::Arc;

use super::wildcard::{WILDCARDS, letters};

const MAX_SEGMENTS: usize = 60;

pub(super) enum PatternSegment {
    /// One name, which may hold wildcards, and its `letters`.
    Name(String, u64),
    /// `**`: any number of names, or none.
    AnyNames,
}

/// The default is the path of the resource or document itself.
#[derive(Default)]
pub(super) struct Pattern {
    /// As the rule spells it.
    pub text: String,
    pub segments: Arc<[PatternSegment]>,
    /// One for each name with a wildcard, and two for each `**`. Of two rules, the one with less wins.
    pub looseness: usize,
}

impl Pattern {
    pub fn parse(path: &str) -> Result<Self, &'static str> {
        let (mut segments, mut looseness) = (Vec::new(), 0);
        let mut rest = path;
        loop {
            let (name, tail) = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').ok_or("has a quote that is not closed")?,
                None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
            };
            let (segment, cost) = match name {
                "" => return Err("has an empty name"),
                "**" => (PatternSegment::AnyNames, 2),
                name => (PatternSegment::Name(name.to_owned(), letters(name)), usize::from(name.contains(WILDCARDS))),
            };
            segments.push(segment);
            looseness += cost;
            if segments.len() > MAX_SEGMENTS {
                return Err("has more than 60 names");
            }
            if tail.is_empty() {
                return Ok(Self { text: path.to_owned(), segments: segments.into(), looseness });
            }
            let advice = "takes no indexes or brackets; join names with dots, as in `task.depends_on`";
            rest = tail.strip_prefix('.').ok_or(advice)?;
        }
    }
}

/// The `path` of a rule for just these names. `None` if a rule cannot name them and nothing else.
pub(crate) fn literal_path(names: &[&str]) -> Option<String> {
    let is_literal = |name: &&str| !name.is_empty() && !name.contains(['*', '?', '"']);
    let segment = |name: &&str| if name.contains(['.', '[']) { format!("\"{name}\"") } else { (*name).to_owned() };
    if names.iter().all(is_literal) { Some(names.iter().map(segment).collect::<Vec<_>>().join(".")) } else { None }
}
