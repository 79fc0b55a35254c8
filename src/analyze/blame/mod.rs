//! Which edits of a branch reach each change of a plan. It changes no verdict.
//!
//! Two walks go through the source. One follows only the paths that change, and names edits; it may miss one, or name one
//! too many. The other follows everything, and only where that finds nothing is a change cleared.

mod edits;
mod files;
mod inputs;
mod own;

use std::collections::BTreeSet;

use edits::Edits;
use foldhash::HashMap;
use inputs::{FileMatcher, LikelyInputs, PossibleInputs};
use own::Own;

use super::Changes;
use crate::config::source::Source;
use crate::config::source::branch::Branch;
use crate::config::source::frame::{Frame, Instance};
use crate::config::source::marks::{Mark, split};
use crate::config::source::reach::{Found, Met, Precision, Walker, with_deep_stack};
use crate::plan::Action;

/// To name more for one change would tell a reviewer nothing.
const MAX_EDITS: usize = 100;
/// The instances that one reference is followed to.
const MAX_FOLLOWED: usize = 64;

/// Lines of the branch, or for a deletion of the base.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EditedLines {
    pub is_deleted: bool,
    /// From the repository's root.
    pub file: String,
    pub first: u32,
    pub last: u32,
}

/// For each real change of which something is known, by its index: the edits that reach it, or none if surely none does.
pub(crate) fn blame(changes: Changes, source: &Source, branch: &Branch) -> Vec<(usize, Vec<EditedLines>)> {
    let real: Vec<_> = changes.real().collect();
    if real.is_empty() {
        return Vec::new();
    }
    let work = || {
        let edits = Edits::find(source, branch, changes.plan().is_opentofu());
        let files = FileMatcher::new(&edits, branch);
        let block_of = |at: usize| changes.entry(at).address.without_keys().as_str().to_owned();
        let changed = real.iter().copied().map(block_of).collect();
        let inputs = LikelyInputs::new(changes.plan(), &edits, &files, changed);
        let mut walker = Walker::new(source, &edits.marks, &inputs, Precision::Likely, real.len());
        if !source.is_saved && !is_planned_from(&walker, changes, &real) {
            return Vec::new();
        }
        let own: Vec<_> = real.iter().map(|at| own::walk(&mut walker, &edits, changes, *at)).collect();
        let mut joiner = Joiner::new(&own, ranked(&own, &edits, &files));

        let reads = (0..changes.outcomes.len()).filter(|at| changes.action(*at) == Action::Read);
        let possible = PossibleInputs {
            edits: &edits,
            deferred: reads.map(block_of).collect(),
            likely: &inputs,
            root: walker.symbols(&Frame::default()),
        };
        let mut guard = Walker::new(source, &edits.marks, &possible, Precision::Whole, real.len());
        let mut found = Vec::new();
        for (at, resource) in real.iter().enumerate() {
            let marks = joiner.marks(at);
            let may_clear =
                || changes.action(*resource) != Action::Read && is_planned_from(&walker, changes, &[*resource]);
            if marks.is_empty() && edits.are_all_followed && may_clear() {
                let mut met = Found::new();
                guard.everything(&own[at].instance.frame, &own[at].instance.symbol, &mut met);
                found.extend(if met.is_empty() { Some((*resource, Vec::new())) } else { None });
            } else if marks.len() <= MAX_EDITS {
                let lines = joined(marks.iter().filter_map(|mark| lines_of(&edits.marks.all[*mark], branch)).collect());
                found.extend(if lines.is_empty() { None } else { Some((*resource, lines)) });
            }
        }
        found
    };
    with_deep_stack(work).unwrap_or_default()
}

/// Whether the source has a block for just those changes that the plan's configuration has one for.
fn is_planned_from(walker: &Walker, changes: Changes, real: &[usize]) -> bool {
    real.iter().map(|at| changes.entry(*at)).all(|entry| {
        let instance = Instance::of(entry);
        let is_written = walker.symbols(&instance.frame).is_some_and(|it| it.get(&instance.symbol).is_some());
        is_written == changes.config().resource(&entry.address).is_some()
    })
}

/// The marks that each change meets itself. Where instances meet one through `for_each`, it goes to those whose keys fit
/// the words around it best.
fn ranked(all: &[Own], edits: &Edits, files: &FileMatcher) -> Vec<BTreeSet<usize>> {
    let scored = |own: &Own| {
        let keys = own.instance.frame.instance_keys().chain(own.instance.key.as_deref());
        let words: Vec<_> = keys.flat_map(split).collect();
        let score = |mark: usize| Some(words.iter().filter(|word| edits.marks.all[mark].words.contains(word)).count());
        let mut found = Vec::new();
        for met in own.met.iter().take(MAX_EDITS * MAX_EDITS) {
            match met {
                Met::Edit(mark) => found.push((*mark, None)),
                Met::EditOfSome(mark) => found.push((*mark, score(*mark))),
                Met::File { pattern, is_of_some } => {
                    let marks = files.paths(pattern).into_iter().flat_map(|path| &edits.files[path]);
                    found.extend(
                        marks
                            .take(MAX_EDITS * MAX_EDITS)
                            .map(|mark| (*mark, if *is_of_some { score(*mark) } else { None })),
                    );
                }
                _ => {}
            }
        }
        found
    };
    let scored: Vec<_> = all.iter().map(scored).collect();
    let blocks: Vec<_> = all.iter().map(|own| own.instance.frame.address(&own.instance.symbol)).collect();
    let mut best: HashMap<_, usize> = HashMap::default();
    for (block, marks) in blocks.iter().zip(&scored) {
        for (mark, score) in marks {
            let best = best.entry((block, *mark)).or_default();
            *best = score.unwrap_or_default().max(*best);
        }
    }
    let kept = |(block, marks): (&String, &Vec<(usize, Option<usize>)>)| {
        let is_kept = |(mark, score): &&(usize, Option<usize>)| {
            score.is_none_or(|score| best.get(&(block, *mark)) == Some(&score))
        };
        marks.iter().filter(is_kept).map(|(mark, _)| *mark).collect()
    };
    blocks.iter().zip(&scored).map(kept).collect()
}

/// The address of a block, a module instance and a key.
type Reference<'r> = (String, Option<&'r Frame>, Option<&'r str>);

/// Gives each change the marks of the changes that it takes values from.
struct Joiner<'j> {
    own: &'j [Own],
    marks: Vec<BTreeSet<usize>>,
    is_visited: Vec<bool>,
    /// Each change is there with and without its module instance, and with and without its key.
    by_reference: HashMap<Reference<'j>, Vec<usize>>,
}

impl<'j> Joiner<'j> {
    fn new(own: &'j [Own], marks: Vec<BTreeSet<usize>>) -> Self {
        let mut by_reference: HashMap<_, Vec<_>> = HashMap::default();
        for (at, Own { instance, .. }) in own.iter().enumerate() {
            for frame in [None, Some(&instance.frame)] {
                for key in [None].into_iter().chain(instance.key.as_deref().map(Some)) {
                    by_reference.entry((instance.frame.address(&instance.symbol), frame, key)).or_default().push(at);
                }
            }
        }
        Self { own, marks, is_visited: vec![false; own.len()], by_reference }
    }

    fn marks(&mut self, at: usize) -> &BTreeSet<usize> {
        if !std::mem::replace(&mut self.is_visited[at], true) {
            for other in self.sources_of(at) {
                let more = self.marks(other).clone();
                if self.marks[at].len() <= MAX_EDITS {
                    self.marks[at].extend(more.into_iter().take(MAX_EDITS + 1));
                }
            }
        }
        &self.marks[at]
    }

    fn sources_of(&self, at: usize) -> BTreeSet<usize> {
        let own = &self.own[at];
        let mut found = BTreeSet::new();
        for met in &own.met {
            let Met::Object { address, key, attribute } = met else { continue };
            let name = address.strip_prefix(&own.instance.frame.address(""));
            let frame =
                if name.is_some_and(|name| !name.starts_with("module.")) { Some(&own.instance.frame) } else { None };
            let others = self.by_reference.get(&(address.clone(), frame, key.as_deref())).into_iter().flatten();
            let changes_it = |other: &&usize| {
                self.own[**other]
                    .changed
                    .as_ref()
                    .zip(attribute.as_ref())
                    .is_none_or(|(changed, name)| changed.contains(name))
            };
            found.extend(others.take(MAX_FOLLOWED).filter(changes_it));
        }
        found
    }
}

fn lines_of(mark: &Mark, branch: &Branch) -> Option<EditedLines> {
    let file = match mark.lines.file.strip_prefix('/') {
        Some(path) => path.to_owned(),
        None => branch.path_of(&mark.lines.file)?,
    };
    Some(EditedLines { is_deleted: mark.is_deleted, file, first: mark.lines.first, last: mark.lines.last })
}

/// Lines that overlap or touch are one place.
fn joined(all: BTreeSet<EditedLines>) -> Vec<EditedLines> {
    let mut found: Vec<EditedLines> = Vec::new();
    for lines in all {
        match found.last_mut() {
            Some(last)
                if (last.is_deleted, &last.file) == (lines.is_deleted, &lines.file) && lines.first <= last.last + 1 =>
            {
                last.last = last.last.max(lines.last);
            }
            _ => found.push(lines),
        }
    }
    found
}
