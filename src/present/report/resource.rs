//! One resource's entry in the report, and its verdict.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::change::Edit;
use super::diff::{Fields, ShownDiff};
use super::flat::{Around, flatten};
use super::fold::Fold;
use super::path::Path;
use crate::analyze::Stakes;
use crate::hcl::key;
use crate::plan::Action;
use crate::policy::{Reason, Verdict};
use crate::present::mask::{Masked, MaskedAddress, Packed, Shown};
use crate::rules::{CONVENTIONS, matches};
use crate::secrets::{is_host, is_ip};
use crate::value::Sides;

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
    /// It takes something back to what it was before it was changed or deleted outside Terraform.
    pub restores_drift: bool,
    /// Creating or destroying it runs a command, which the report does not show.
    pub has_provisioners: bool,
    /// For an update that changes no known value: a fraction in it, which the provider may hold at two precisions.
    pub fraction: Option<Box<Masked>>,
    /// The edits of the branch that reach it. Empty if none does, and `None` if that is not known.
    pub edits: Option<Box<[ShownLines]>>,
    pub diff: ShownDiff,
}

/// Lines of the branch, or for a deletion of the base.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ShownLines {
    pub is_deleted: bool,
    /// From the repository's root.
    pub file: Masked,
    pub first: u32,
    pub last: u32,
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
            if let (Action::Update, Reason::Reordered { effect, .. }) = (self.action, fold.excuse.reason()) {
                effects.extend(effect.as_deref());
            }
        }
        effects.into_iter().collect()
    }

    /// The folds that are worth a line beside a real change.
    pub fn told_folds(&self) -> impl Iterator<Item = &Fold> {
        self.diff.folds.iter().filter(|fold| fold.is_worth_telling(self.action.is_replacement()))
    }

    /// The paths that only the provider sets and a replacement makes anew, each with its old value if others may rely on
    /// that, as on an address.
    pub fn renewed(&self) -> Vec<(String, Option<Masked>)> {
        let mut found = IndexMap::new();
        for fold in
            self.diff.folds.iter().filter(|fold| matches!(fold.excuse.reason(), Reason::Renewed | Reason::Computed))
        {
            let path = fold.path.names().iter().map(|name| key(name)).collect::<Vec<_>>().join(".");
            let is_address =
                |old: &str| is_ip(old) || is_host(old) || CONVENTIONS.addresses.iter().any(|it| matches(it, &path));
            let old = match fold.values.as_ref().map(Packed::unpack) {
                Some(Sides { before: Shown::Text(old), .. }) if is_address(&old) => Some(old),
                _ if *fold.excuse.reason() == Reason::Renewed => None,
                _ => continue,
            };
            found.entry(path).or_insert(old);
        }
        found.into_iter().collect()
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

    /// The keys that change inside a secret map or document.
    pub fn secret_keys(&self) -> Vec<Path> {
        let Fields::Changed(changes) = &self.diff.fields else { return Vec::new() };
        let opens_secret = |around: &Around| matches!(around, Around::Change(change) if change.opens_secret);
        flatten(changes).into_iter().filter(|flat| flat.around.iter().any(opens_secret)).map(|flat| flat.path).collect()
    }

    pub fn is_unreached(&self) -> bool {
        self.edits.as_ref().is_some_and(|edits| edits.is_empty())
    }

    pub fn loses_data(&self) -> bool {
        self.is_destroyed() && self.stakes.holds_data()
    }

    /// Its address within its module.
    pub fn local_address(&self) -> MaskedAddress {
        self.address.within(&self.module)
    }

    pub fn is_plain_update(&self) -> bool {
        self.action == Action::Update && !self.is_moved_or_imported()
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
