//! Chooses the cures for each plan, and judges them by it.
//!
//! The first plan tries all. A cure that is surely at fault is left. If none is, the next plan tries half of them. What
//! is kept was always planned together.

use foldhash::{HashMap, HashSet};

use super::cure::{Cure, State, Why, block_of};
use super::effects::Effects;
use crate::config::source::Source;
use crate::plan::log::{Diagnostic, LineRole};
use crate::present::mask::Masker;

/// Besides the plan that finds the cures.
const MAX_PLANS: usize = 4;

pub(super) struct Trials {
    pub cures: Vec<Cure>,
    plans: usize,
    /// How many cures the next plan tries at most.
    batch: usize,
}

/// What is wrong with a plan.
pub(super) struct Faults {
    /// Those of one cure, by its index.
    own: HashMap<usize, Why>,
    /// One that any cure could have caused.
    other: Option<Why>,
}

impl Trials {
    pub fn new(cures: Vec<Cure>) -> Self {
        Self { cures, plans: 0, batch: usize::MAX }
    }

    /// False if there is nothing to try, or no plan is left.
    pub fn start(&mut self) -> bool {
        if self.plans == MAX_PLANS || !self.cures.iter().any(|cure| cure.state == State::Untried) {
            return false;
        }
        self.plans += 1;
        for cure in self.cures.iter_mut().filter(|cure| cure.state == State::Untried).take(self.batch) {
            cure.state = State::OnTrial;
        }
        true
    }

    fn on_trial(&self) -> impl Iterator<Item = (usize, &Cure)> {
        self.cures.iter().enumerate().filter(|(_, cure)| cure.state == State::OnTrial)
    }

    /// An error names the block that it is in.
    pub fn faults_of_failure(&self, diagnostics: &[Diagnostic]) -> Faults {
        let errors = diagnostics.iter().filter(|each| each.is_error).flat_map(|each| &each.lines);
        let places: Vec<_> = errors.filter(|(role, _)| *role == LineRole::Place).map(|(_, line)| line).collect();
        let is_named = |cure: &Cure| {
            let names = |symbol: &str| format!("in resource \"{}\"", symbol.replace('.', "\" \""));
            let mut in_file = places.iter().filter(|place| place.contains(&format!("on {} line", cure.file)));
            in_file.any(|place| cure.blocks.iter().any(|(_, symbol)| place.contains(&names(symbol))))
        };
        let own = self.on_trial().filter(|(_, cure)| is_named(cure)).map(|(at, _)| (at, Why::PlanFailed));
        Faults { own: own.collect(), other: Some(Why::PlanFailed) }
    }

    pub fn faults_of_plan(&self, first: &Effects, later: &Effects, source: &Source, masker: &Masker) -> Faults {
        let mut own: HashMap<_, _> =
            self.on_trial().filter_map(|(at, cure)| Some((at, cure.shortfall(later)?))).collect();
        let mut other =
            self.cures.iter().filter(|cure| cure.state == State::Kept).find_map(|cure| cure.shortfall(later));

        let mut by_block: HashMap<_, Vec<usize>> = HashMap::default();
        for (at, cure) in self.on_trial() {
            for block in &cure.blocks {
                by_block.entry(block).or_default().push(at);
            }
        }
        let moved: HashSet<_> = self.cures.iter().filter(|cure| cure.is_written()).flat_map(Cure::moved).collect();
        for address in first.altered_in(later, &moved) {
            let why = Why::Alters(masker.mask_address(address));
            match block_of(address, source).and_then(|block| by_block.get(&block)).map(Vec::as_slice) {
                Some([only]) => _ = own.entry(*only).or_insert(why),
                _ => _ = other.get_or_insert(why),
            }
        }
        if !later.warnings.is_subset(&first.warnings) {
            other.get_or_insert(Why::NewWarning);
        }
        Faults { own, other }
    }

    /// True if the cures on trial are kept.
    pub fn end(&mut self, Faults { mut own, other }: Faults) -> bool {
        let tried: Vec<_> = self.on_trial().map(|(at, _)| at).collect();
        let has_passed = own.is_empty() && other.is_none();
        self.batch = usize::MAX;
        if own.is_empty()
            && let Some(why) = other
        {
            match tried[..] {
                [only] => _ = own.insert(only, why),
                _ => self.batch = tried.len().div_ceil(2),
            }
        }
        for at in tried {
            self.cures[at].state = match own.remove(&at) {
                Some(why) => State::Left(why),
                None if has_passed => State::Kept,
                None => State::Untried,
            };
        }
        has_passed
    }
}
