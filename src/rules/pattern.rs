//! A rule's `path`, split into its names.

use super::wildcard::WILDCARDS;

const MAX_SEGMENTS: usize = 60;

pub(super) enum Segment {
    /// One name, which may hold wildcards.
    Name(String),
    /// `**`: any number of names, or none.
    AnyNames,
}

pub(super) struct Pattern {
    /// As the rule spells it.
    pub text: String,
    pub segments: Vec<Segment>,
}

impl Pattern {
    /// The path of the resource or document itself.
    pub fn root() -> Self {
        Self { text: String::new(), segments: Vec::new() }
    }

    pub fn parse(path: &str) -> Result<Self, &'static str> {
        let mut segments = Vec::new();
        let mut rest = path;
        loop {
            let (name, tail) = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').ok_or("has a quote that is not closed")?,
                None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
            };
            segments.push(match name {
                "" => return Err("has an empty name"),
                "**" => Segment::AnyNames,
                name => Segment::Name(name.to_owned()),
            });
            rest = match tail.strip_prefix('.') {
                _ if segments.len() > MAX_SEGMENTS => return Err("has more than 60 names"),
                Some(rest) => rest,
                None if tail.is_empty() => return Ok(Self { text: path.to_owned(), segments }),
                None => return Err("takes no indexes or brackets; join names with dots, as in `task.depends_on`"),
            };
        }
    }

    /// How loosely it matches: the tighter of two rules wins.
    pub fn looseness(&self) -> usize {
        let cost = |segment: &Segment| match segment {
            Segment::Name(name) => usize::from(name.contains(WILDCARDS)),
            Segment::AnyNames => 2,
        };
        self.segments.iter().map(cost).sum()
    }
}
