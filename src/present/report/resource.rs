//! One resource's entry in the report, and its verdict.

use std::collections::BTreeSet;

use super::change::Edit;
use super::diff::ShownDiff;
use super::fold::Fold;
use super::path::Path;
use crate::analyze::Stakes;
use crate::plan::Action;
use crate::policy::{Reason, Verdict};
use crate::present::mask::{Masked, MaskedAddress, Packed, Shown};

/// Which verdicts are taken for no change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// Only proven noise.
    #[default]
    Proven,
    /// Likely noise too, unless it merely follows from noise elsewhere.
    Likely,
}

/// How much a reviewer needs a change's details, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Importance {
    Replace,
    Update,
    Delete,
    Create,
    Drift,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Resource {
    /// Its index in the plan's list.
    pub entry: usize,
    pub verdict: Verdict,
    pub address: MaskedAddress,
    pub moved_from: Option<Box<MaskedAddress>>,
    /// Empty in the root module.
    pub module: MaskedAddress,
    pub deposed: Option<Box<Masked>>,
    pub type_name: Masked,
    pub name: Masked,
    pub provider: Masked,
    pub is_data: bool,
    pub actions: Box<[Masked]>,
    pub action: Action,
    pub action_reason: Option<Box<Masked>>,
    pub import: Option<Box<Import>>,
    /// The fields and values that say which object this is, where the address does not.
    pub label: Box<[(Masked, Masked)]>,
    /// Where the secrets are marked whose copies are masked in it.
    pub copies_of: Box<[Masked]>,
    pub stakes: Stakes<Path>,
    pub diff: ShownDiff,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Import {
    pub id: Option<Shown>,
    pub identity: Vec<(Masked, Masked)>,
    pub has_generated_configuration: bool,
    /// The values that it is imported with and keeps.
    pub kept: Packed,
}

impl Resource {
    pub fn counts(&self, trust: Trust) -> bool {
        match self.verdict {
            Verdict::Real => true,
            Verdict::Likely => {
                trust == Trust::Proven || !self.diff.folds.iter().all(|fold| fold.excuse.can_be_trusted())
            }
            Verdict::Noise => false,
        }
    }

    /// What applying it does besides changing values, each once.
    pub fn effects(&self) -> Vec<&str> {
        let mut effects: BTreeSet<_> = self.diff.effects.iter().map(|effect| &**effect).collect();
        for fold in &self.diff.folds {
            if let (Action::Update, Reason::Reordered { effect }) = (self.action, fold.excuse.reason()) {
                effects.extend(effect.as_deref());
            }
        }
        effects.into_iter().collect()
    }

    /// The folds that are worth a line beside a real change.
    pub fn told_folds(&self) -> impl Iterator<Item = &Fold> {
        self.diff.folds.iter().filter(|fold| fold.is_worth_telling(self.action.is_replacement()))
    }

    /// A read whose arguments are single values.
    pub fn is_plain_read(&self) -> bool {
        let is_single = |edit: &Edit| matches!(edit, Edit::Add(value) if !value.is_block());
        self.diff.fields.changes().iter().all(|(_, change)| is_single(&change.edit))
    }

    pub fn has_action(&self, wanted: &str) -> bool {
        self.actions.iter().any(|action| &**action == wanted)
    }

    pub fn is_destroyed(&self) -> bool {
        !self.is_data && self.has_action("delete")
    }

    /// Destroyed or replaced, and not as a matter of routine.
    pub fn is_lost(&self) -> bool {
        self.is_destroyed() && !self.is_routine()
    }

    pub fn is_routine(&self) -> bool {
        self.stakes.routine.is_some()
    }

    pub fn is_moved_or_imported(&self) -> bool {
        self.moved_from.is_some() || self.import.is_some()
    }

    pub fn importance(&self) -> Importance {
        match self.action {
            action if action.is_replacement() && !self.is_routine() => Importance::Replace,
            Action::Create | Action::Read => Importance::Create,
            Action::Delete => Importance::Delete,
            _ => Importance::Update,
        }
    }
}
