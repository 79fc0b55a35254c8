//! Chooses the cures for each plan, and judges them by it.
//!
//! The first plan tries all. A cure that is surely at fault is left. If none is, the next plan tries those that are least
//! suspect, or else half of them. What is kept was always planned together.

use foldhash::{HashMap, HashSet};

use super::cure::{Cure, State, Why, block_of};
use super::effects::{Cured, Effects};
use crate::config::source::Source;
use crate::config::{Config, references_in};
use crate::diff::Differ;
use crate::plan::Address;
use crate::plan::log::{Diagnostic, LineRole};
use crate::present::mask::Masker;

/// Besides the plan that finds the cures.
const MAX_PLANS: usize = 4;

pub(super) struct Trials {
    pub cures: Vec<Cure>,
    plans: usize,
}

/// What is wrong with a plan.
pub(super) struct Faults {
    /// Those of one cure, by its index.
    own: HashMap<usize, Why>,
    /// One that any cure could have caused.
    other: Option<Why>,
    /// The likeliest causes of that.
    suspects: HashSet<usize>,
}

impl Trials {
    pub fn new(cures: Vec<Cure>) -> Self {
        Self { cures, plans: 0 }
    }

    /// False if there is nothing to try, or no plan is left.
    pub fn start(&mut self) -> bool {
        let mut untried: Vec<_> = self.cures.iter_mut().filter(|cure| cure.state == State::Untried).collect();
        let Some(fewest) = untried.iter().map(|cure| cure.failures).min() else { return false };
        if self.plans == MAX_PLANS {
            return false;
        }
        self.plans += 1;
        if untried.iter().any(|cure| cure.failures > fewest) {
            untried.retain(|cure| cure.failures == fewest);
        } else if fewest > 0 {
            untried.truncate(untried.len().div_ceil(2));
        }
        for cure in untried {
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
        Faults { own: own.collect(), other: Some(Why::PlanFailed), suspects: HashSet::default() }
    }

    pub fn faults_of_plan(&self, first: &Effects, later: &Effects, differ: &Differ, source: &Source) -> Faults {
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
        let mut cured = Cured::default();
        for cure in self.cures.iter().filter(|cure| cure.is_written()) {
            cure.add_goals_to(&mut cured);
        }
        let cures_of = |address: &Address| block_of(address, source).and_then(|block| by_block.get(&block));
        let mut suspects = HashSet::default();
        for address in first.altered_in(later, &cured) {
            let why = Why::Alters(Masker::new(differ.secrets).mask_address(address));
            if let Some([only]) = cures_of(address).map(Vec::as_slice) {
                own.entry(*only).or_insert(why);
            } else {
                other.get_or_insert(why);
                suspects
                    .extend(referred_to(address, differ.config).iter().chain([address]).filter_map(cures_of).flatten());
            }
        }
        if !later.warnings.is_subset(&first.warnings) {
            other.get_or_insert(Why::NewWarning);
        }
        Faults { own, other, suspects }
    }

    /// True if the cures on trial are kept.
    pub fn end(&mut self, Faults { mut own, other, suspects }: Faults) -> bool {
        let tried: Vec<_> = self.on_trial().map(|(at, _)| at).collect();
        let (has_passed, has_culprit) = (own.is_empty() && other.is_none(), !own.is_empty());
        if let ([only], Some(why)) = (&tried[..], other) {
            own.entry(*only).or_insert(why);
        }
        for at in tried {
            let cure = &mut self.cures[at];
            cure.state = match own.remove(&at) {
                Some(why) => State::Left(why),
                None if has_passed => State::Kept,
                None => State::Untried,
            };
            cure.failures += usize::from(suspects.contains(&at) || (suspects.is_empty() && !has_culprit));
        }
        has_passed
    }
}

/// The resources that a resource or an output refers to.
fn referred_to(address: &Address, config: &Config) -> Vec<Address<'static>> {
    let references = match address.as_str().strip_prefix("output.") {
        Some(name) => config.output(name).map(|expression| expression.references.clone()),
        None => config.body(address).map(|body| references_in(body.json())),
    };
    let (module, references) = (address.module(), references.unwrap_or_default());
    config.objects_behind_locals(&module, &references).unwrap_or_else(|| config.objects(&module, &references))
}
