//! What would cure the noise of a plan in its HCL. `fix` writes the cures that have splices, and `suggest` words all.
//!
//! | Module | Job |
//! |---|---|
//! | `written` | Finds the code that gives a value |
//! | `readers` | Finds the code that reads a list |
//! | `order` | Sorts a dynamic block, or reorders written ones |
//! | `spelling` | Spells a literal as the server does |
//! | `moves` | Places `moved` blocks |
//! | `ignoring` | Finds the values for `ignore_changes` |

mod ignoring;
mod moves;
mod order;
mod readers;
mod spelling;
mod written;

use written::Finder;

use super::Changes;
use super::relations::Relations;
use crate::config::source::Source;
use crate::config::source::reach::with_deep_stack;
use crate::config::source::splice::Splice;
use crate::config::source::tree::Lines;
use crate::diff::{Arena, Detail, Pairing, Place, Step, Warning};
use crate::plan::Action;
use crate::value::hash_of;

type Splices = Result<Vec<Splice>, Obstacle>;

/// Nothing in it is masked.
pub(crate) struct Advice {
    /// Those that it is for. Of a rename, the old and the new one in turn.
    pub resources: Vec<usize>,
    pub remedy: Remedy<String>,
    /// Where to edit.
    pub lines: Option<Lines>,
    /// The edits to that file.
    pub splices: Splices,
    /// The [`stable_path`] of the noise that it cures.
    pub noise: Vec<u64>,
}

/// `T` is a text from the plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Remedy<T> {
    /// The `for_each` of a dynamic block.
    Sort {
        path: T,
        key: T,
    },
    Reorder {
        path: T,
    },
    /// With the server's spelling in HCL, unless that is a secret or has several lines.
    Respell {
        path: T,
        spelling: Option<T>,
    },
    /// The addresses are those of the module that gets the block. `rests_on_inputs` if other variables could give the
    /// objects other keys.
    Move {
        from: T,
        to: T,
        rests_on_inputs: bool,
    },
    /// A destroy and a create that may be a rename, though these attributes differ or `stack` is another.
    NearMove {
        to: T,
        stack: Option<T>,
        differing: Vec<T>,
    },
    /// In place of a `count` whose instances have shifted.
    ForEach {
        family: T,
        shifted: usize,
    },
    /// `ignore_changes` for values that are new on every plan.
    IgnoreStamp {
        path: T,
        ignored: Vec<T>,
    },
    /// `ignore_changes` for a size that something else sets.
    IgnoreScaling {
        path: T,
    },
    /// A project's rule names keys of a map that is wholly unknown.
    IdleRule {
        path: T,
    },
}

/// Why a cure cannot be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Obstacle {
    /// It takes a person's judgement.
    ByHand,
    NoSource,
    RemoteModule,
    JsonSyntax,
    Unparsed,
    /// No literal or block gives the value.
    Expression,
    /// Several blocks could give it.
    Ambiguous,
    Unproven,
    /// The order is free only for some values.
    Conditional,
    /// Only a project's own or a learned rule equates the spellings.
    OwnRule,
    Secret,
    Multiline,
    NotSorted,
    BadKey,
    UsesIteratorKey,
    MixedBlocks,
    SeveralDynamic,
    /// Other code reads the list, and may pick an element by its index.
    Indexed,
    /// The provider replaces the object for the difference.
    ForcesReplacement,
    NewElement,
    TangledComments,
    /// More than its address changes.
    Doomed,
    /// A `removed` block names the old object.
    Removed,
}

impl<T> Remedy<T> {
    pub fn map<U>(&self, each: impl Fn(&T) -> U) -> Remedy<U> {
        let all = |texts: &[T]| texts.iter().map(&each).collect();
        match self {
            Self::Sort { path, key } => Remedy::Sort { path: each(path), key: each(key) },
            Self::Reorder { path } => Remedy::Reorder { path: each(path) },
            Self::Respell { path, spelling } => {
                Remedy::Respell { path: each(path), spelling: spelling.as_ref().map(&each) }
            }
            Self::Move { from, to, rests_on_inputs } => {
                Remedy::Move { from: each(from), to: each(to), rests_on_inputs: *rests_on_inputs }
            }
            Self::NearMove { to, stack, differing } => {
                Remedy::NearMove { to: each(to), stack: stack.as_ref().map(&each), differing: all(differing) }
            }
            Self::ForEach { family, shifted } => Remedy::ForEach { family: each(family), shifted: *shifted },
            Self::IgnoreStamp { path, ignored } => Remedy::IgnoreStamp { path: each(path), ignored: all(ignored) },
            Self::IgnoreScaling { path } => Remedy::IgnoreScaling { path: each(path) },
            Self::IdleRule { path } => Remedy::IdleRule { path: each(path) },
        }
    }
}

impl Advice {
    pub fn by_hand(resource: usize, remedy: Remedy<String>, lines: Option<Lines>) -> Self {
        Self { resources: vec![resource], remedy, lines, splices: Err(Obstacle::ByHand), noise: Vec::new() }
    }
}

pub(crate) fn advise(changes: Changes, relations: &Relations, source: Option<&Source>) -> Vec<Advice> {
    let work = || {
        let finder = Finder::new(changes, source);
        let mut all = moves::of_renames(changes, relations, &finder);
        all.extend(moves::of_shifts(changes, relations, &finder));
        for resource in 0..changes.outcomes.len() {
            if changes.action(resource) == Action::Update || changes.action(resource).is_replacement() {
                all.extend(of_resource(changes, resource, &finder));
            }
        }
        all
    };
    with_deep_stack(work).unwrap_or_default()
}

/// What costs nothing to find, so that every report has it.
pub(crate) fn advise_briefly(changes: Changes, relations: &Relations) -> Vec<Advice> {
    moves::of_shifts(changes, relations, &Finder::new(changes, None))
}

fn of_resource(changes: Changes, resource: usize, finder: &Finder) -> Vec<Advice> {
    let arena = Arena::default();
    let Ok(facts) = changes.differ.planned(changes.entry(resource), None, &[], &arena) else { return Vec::new() };
    let mut found = ignoring::advise(changes, resource, &facts, finder);
    if facts.action != Action::Update {
        for difference in facts.diff.all_real() {
            let Some(Warning::NoiseForcesReplacement { is_reorder }) = difference.warning else { continue };
            let (path, lines) = (dotted(difference.place), finder.nearest(facts.entry, difference.place));
            let remedy = if is_reorder { Remedy::Reorder { path } } else { Remedy::Respell { path, spelling: None } };
            found
                .push(Advice { splices: Err(Obstacle::ForcesReplacement), ..Advice::by_hand(resource, remedy, lines) });
        }
        return found;
    }
    // An attribute that repeats another is cured with that.
    for excused in facts.diff.excused.iter().filter(|each| each.place.original.is_none()) {
        let cure = match excused.detail {
            Detail::Reorder { lists, is_set: false, verdict, .. } => {
                Some(order::cure(&facts, excused.place, lists, verdict, finder))
            }
            Detail::Values => spelling::cure(&facts, excused, finder),
            _ => None,
        };
        if let Some((remedy, splices)) = cure {
            let lines = finder.nearest(facts.entry, excused.place);
            found.push(Advice { resources: vec![resource], remedy, lines, splices, noise: stable_path(excused.place) });
        }
    }
    found
}

/// The way to a place, in steps that a cure does not change. The state stays as it is, so an element goes by its old index.
pub(crate) fn stable_path(place: &Place) -> Vec<u64> {
    let step = |place: &Place| match place.step {
        Step::Root | Step::Document => None,
        Step::Field(name) => Some(hash_of(name)),
        Step::Element(Pairing::Paired { from, .. } | Pairing::Removed { from }, _) => Some(from as u64),
        Step::Element(Pairing::Added { to }, lists) => {
            let key = lists.and_then(|lists| lists.key.as_ref()?.after[to]);
            Some(hash_of(("new", key.unwrap_or(to as u64))))
        }
    };
    place.lineage().into_iter().filter_map(step).collect()
}

fn dotted(place: &Place) -> String {
    place.names().join(".")
}
