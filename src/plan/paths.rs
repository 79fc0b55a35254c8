//! The paths that a plan lists, such as `replace_paths`, sorted so that following one step costs a binary search.

use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ListedStep<'p> {
    Index(u64),
    Name(&'p str),
    /// A member of a set, which is named by its whole value.
    Member,
}

/// A path, and its position in the plan's list.
type ListedPath<'p> = (Vec<ListedStep<'p>>, usize);

pub(crate) struct SortedPaths<'p>(Vec<ListedPath<'p>>);

/// The paths that pass through one place.
#[derive(Clone, Copy, Default)]
pub(crate) struct Paths<'p> {
    entries: &'p [ListedPath<'p>],
    depth: usize,
}

impl<'p> ListedStep<'p> {
    pub fn of(json: &'p Json) -> Self {
        json.as_str().map(Self::Name).or(json.as_u64().map(Self::Index)).unwrap_or(Self::Member)
    }
}

impl<'p> SortedPaths<'p> {
    pub fn new(paths: impl IntoIterator<Item = &'p Vec<Json>>) -> Self {
        let mut entries: Vec<ListedPath> =
            paths.into_iter().map(|path| path.iter().map(ListedStep::of).collect()).zip(0..).collect();
        entries.sort_unstable();
        Self(entries)
    }

    pub fn root(&self) -> Paths<'_> {
        Paths { entries: &self.0, depth: 0 }
    }
}

impl<'p> Paths<'p> {
    pub fn is_empty(self) -> bool {
        self.entries.is_empty()
    }

    pub fn ends_here(self) -> bool {
        self.entries.first().is_some_and(|(steps, _)| steps.len() == self.depth)
    }

    pub fn through(self, step: ListedStep) -> Self {
        let start = self.entries.partition_point(|(steps, _)| steps.get(self.depth) < Some(&step));
        let end = self.entries.partition_point(|(steps, _)| steps.get(self.depth) <= Some(&step));
        Self { entries: &self.entries[start..end], depth: self.depth + 1 }
    }

    /// The position in the plan's list of each path whose next step, or lack of one, is wanted.
    pub fn positions(self, is_wanted: impl Fn(Option<ListedStep>) -> bool) -> impl Iterator<Item = usize> {
        self.entries.iter().filter(move |(steps, _)| is_wanted(steps.get(self.depth).copied())).map(|(_, at)| *at)
    }
}
