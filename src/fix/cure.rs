//! One edit to the source, for all the instances that need it, and what has become of it.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::effects::{Cured, Effects};
use crate::analyze::Changes;
use crate::analyze::advice::{Advice, Obstacle, Remedy};
use crate::config::source::Source;
use crate::config::source::splice::Splice;
use crate::config::source::tree::Lines;
use crate::plan::Address;
use crate::present;
use crate::present::mask::{MaskedAddress, Masker};
use crate::present::report::{PlanReport, ShownAdvice};
use crate::value::Sides;

pub(super) struct Cure {
    pub shown: Vec<ShownAdvice>,
    /// From the root module's directory. Empty if it has no splices.
    pub file: String,
    pub splices: Vec<Splice>,
    pub goals: Vec<Goal>,
    /// Those of the configuration whose instances it bears on.
    pub blocks: HashSet<Block>,
    pub state: State,
    /// The trials that it may have spoiled.
    pub failures: usize,
}

/// The directory of a module, and a symbol in it.
pub(super) type Block = (String, String);

/// What the next plan must show.
pub(super) enum Goal {
    NoNoise { address: String, path: Vec<u64> },
    Moved(Sides<String>),
}

#[derive(Clone, PartialEq)]
pub(super) enum State {
    Untried,
    OnTrial,
    Kept,
    Left(Why),
}

#[derive(Clone, PartialEq)]
pub(super) enum Why {
    Obstacle(Obstacle),
    InstancesDiffer,
    /// In the caller's words.
    File(String),
    OtherDeployments,
    PlanFailed,
    NoEffect,
    StillChanges,
    Alters(MaskedAddress),
    NewWarning,
}

pub(super) fn block_of(address: &Address, source: &Source) -> Option<Block> {
    let module = address.module();
    let local = address.within(&module);
    Some((source.directory_of(&module)?.path.clone(), Address::new(local).without_keys().as_str().to_owned()))
}

/// What makes two pieces of advice one edit: its place, and for a move its addresses.
type Identity = (Option<Lines>, Option<Obstacle>, Option<Remedy<String>>);

pub(super) fn gather(all: Vec<Advice>, changes: Changes, report: &PlanReport, source: &Source) -> Vec<Cure> {
    let masker = Masker::new(changes.differ.secrets);
    let mut cures: IndexMap<Identity, Cure> = IndexMap::new();
    for advice in all.into_iter().filter(|advice| advice.splices != Err(Obstacle::ByHand)) {
        let is_move = matches!(advice.remedy, Remedy::Move { .. });
        let obstacle = advice.splices.as_ref().err().copied();
        let identity = (advice.lines.clone(), obstacle, if is_move { Some(advice.remedy.clone()) } else { None });
        let splices = advice.splices.clone().unwrap_or_default();
        let cure = cures.entry(identity).or_insert_with(|| Cure {
            shown: Vec::new(),
            file: advice.lines.as_ref().map(|lines| lines.file.to_string()).unwrap_or_default(),
            splices: splices.clone(),
            goals: Vec::new(),
            blocks: HashSet::default(),
            failures: 0,
            state: obstacle.map_or(State::Untried, |obstacle| State::Left(Why::Obstacle(obstacle))),
        });
        if cure.splices != splices {
            cure.state = State::Left(Why::InstancesDiffer);
        }
        cure.shown.push(present::advice::shown(&advice, report, &masker));

        let address = |at: usize| changes.entry(at).address.as_str().to_owned();
        if is_move {
            let pairs = advice.resources.chunks_exact(2);
            cure.goals.extend(pairs.map(|pair| Goal::Moved(Sides::new(address(pair[0]), address(pair[1])))));
        } else {
            let goal = |at: &usize| Goal::NoNoise { address: address(*at), path: advice.noise.clone() };
            cure.goals.extend(advice.resources.iter().map(goal));
        }
        cure.blocks.extend(advice.resources.iter().filter_map(|at| block_of(&changes.entry(*at).address, source)));
    }
    cures.into_values().map(|cure| Cure { shown: present::advice::joined(cure.shown.into_iter()), ..cure }).collect()
}

impl Cure {
    pub fn is_written(&self) -> bool {
        matches!(self.state, State::OnTrial | State::Kept)
    }

    pub fn rests_on_inputs(&self) -> bool {
        self.shown.iter().any(|advice| matches!(advice.remedy, Remedy::Move { rests_on_inputs: true, .. }))
    }

    pub fn add_goals_to<'c>(&'c self, cured: &mut Cured<'c>) {
        for goal in &self.goals {
            match goal {
                Goal::NoNoise { address, path } => cured.places.extend([(address.as_str(), path.as_slice())]),
                Goal::Moved(Sides { before, after }) => cured.moved.extend([before.as_str(), after.as_str()]),
            }
        }
    }

    /// Why a plan that was made with it falls short of its goals.
    pub fn shortfall(&self, later: &Effects) -> Option<Why> {
        self.goals.iter().find_map(|goal| match goal {
            Goal::NoNoise { address, path } => {
                let is_there = later.changes.get(address).is_some_and(|effect| effect.has_noise_at(path));
                if is_there { Some(Why::NoEffect) } else { None }
            }
            Goal::Moved(Sides { before, after }) => match later.changes.get(after) {
                Some(effect) if effect.moved_from.as_ref().is_none_or(|from| from.as_str() != before) => {
                    Some(Why::NoEffect)
                }
                Some(effect) if effect.changes_nothing() => None,
                Some(_) => Some(Why::StillChanges),
                None => Some(Why::NoEffect),
            },
        })
    }
}
