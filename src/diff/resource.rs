//! The facts of one entry of a plan: a planned change, drift, an output or an action.

use super::differ::{BadValue, Differ};
use super::difference::{Detail, Diff, Excused};
use super::drift::{Relevance, narrow};
use super::open::Opened;
use super::place::{Arena, Folding};
use super::walk::{Consequence, Setting};
use crate::plan::{Action, Address, Invocation, RawChange, ResourceChange};
use crate::policy::{self, Excuse, Reason, Verdict};
use crate::value::Value;

pub(crate) struct ResourceDiff<'v> {
    pub entry: &'v ResourceChange<'v>,
    pub action: Action,
    pub extent: Extent,
    pub setting: Setting<'v>,
    pub diff: Diff<'v>,
}

/// How much of an object changes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// All of it is new, so there is nothing to compare it with.
    Added,
    Removed,
    /// What the diff has found.
    Compared,
}

impl<'p> Differ<'p> {
    /// `index` is that of `entry` in `resource_changes`, unless it is deferred.
    pub fn planned<'v>(
        &'v self,
        entry: &'p ResourceChange<'p>,
        index: Option<usize>,
        consequences: &'v [Consequence],
        arena: &'v Arena<'v>,
    ) -> Result<ResourceDiff<'v>, BadValue> {
        let values = self.open(&self.key(entry), &entry.change, &entry.address)?;
        let mut resource = ResourceDiff::new(entry, values, Setting { consequences, ..self.setting(entry, arena) });
        if let (Action::Read, [Consequence { excuse, causes, .. }]) = (resource.action, consequences) {
            resource.excuse(excuse.clone(), Detail::Causes(causes));
        }
        if let Some(names) = index.and_then(|index| self.new_fields.get(&index))
            && resource.verdict() != Verdict::Real
        {
            for name in names {
                resource.excuse(policy::new_field(), Detail::Field(name));
            }
        }
        Ok(resource)
    }

    /// An entry of `resource_drift`, if it is worth showing. A refresh-only plan shows all of its drift and excuses
    /// none. Any other shows what it depends on.
    pub fn drifted<'v>(
        &'v self,
        entry: &'p ResourceChange<'p>,
        relevance: &Relevance,
        arena: &'v Arena<'v>,
    ) -> Result<Option<ResourceDiff<'v>>, BadValue> {
        let is_whole = relevance.is_refresh_only || self.plan.lacks_relevant_attributes();
        let paths = relevance.paths(&entry.address);
        if !entry.is_reported() || (paths.root().is_empty() && !is_whole) {
            return Ok(None);
        }
        let key = self.key(entry);
        let mut values = self.open(&key, &entry.change, &entry.address)?;
        if !is_whole && entry.change.actions == ["delete"] {
            values.before = narrow(&values.after, &values.before, paths.root());
        } else if !is_whole {
            values.after = narrow(&values.before, &values.after, paths.root());
            if values.after.is_identical(&values.before) {
                return Ok(None);
            }
        }
        let folding = if relevance.is_refresh_only { Folding::Off } else { Folding::On };
        Ok(Some(ResourceDiff::new(entry, values, Setting { folding, ..self.plain_setting(&key, arena) })))
    }

    /// Two objects with the output as their one field. Whoever reads an output sees its order and its layout, so nothing
    /// in one is excused.
    pub fn output<'v>(
        &'v self,
        name: &'p str,
        change: &RawChange<'p>,
        arena: &'v Arena<'v>,
    ) -> Result<(Setting<'v>, Diff<'v>), BadValue> {
        let key = self.rules.key("", "");
        let sides =
            self.opener(&key).output(name, change).ok_or_else(|| BadValue(Address::new("output").join(name)))?;
        let setting = Setting { folding: Folding::Off, ..self.plain_setting(&key, arena) };
        Ok((setting, setting.diff(arena.values.alloc(sides.before), arena.values.alloc(sides.after))))
    }

    /// The arguments of an action.
    pub fn arguments<'v>(
        &'v self,
        action: &'p Invocation<'p>,
        arena: &'v Arena<'v>,
    ) -> Result<(Setting<'v>, &'v Value<'v>), BadValue> {
        let change = RawChange {
            after: action.config_values,
            after_unknown: action.config_unknown,
            after_sensitive: action.config_sensitive,
            ..RawChange::default()
        };
        let key = self.rules.key(&action.type_name, action.address.as_str());
        let arguments = self.open(&key, &change, &action.address)?.after;
        Ok((self.plain_setting(&key, arena), arena.values.alloc(arguments)))
    }
}

impl<'v> ResourceDiff<'v> {
    fn new(entry: &'v ResourceChange<'v>, values: Opened<'v>, setting: Setting<'v>) -> Self {
        let action = Action::of(&entry.change.actions);
        let setting =
            Setting { is_replacement: action.is_replacement(), replace_paths: &entry.change.replace_paths, ..setting };
        let keep = |value| &*setting.arena.values.alloc(value);
        let (before, after) = (keep(values.before), keep(values.after));
        let extent = match action {
            Action::Create | Action::Read => Extent::Added,
            Action::Delete => Extent::Removed,
            Action::Other if before.is_empty() => Extent::Added,
            Action::Other if after.is_empty() => Extent::Removed,
            _ => Extent::Compared,
        };
        let is_compared = extent == Extent::Compared && !matches!(action, Action::NoOp | Action::Forget);
        let mut diff = if is_compared { setting.diff(before, after) } else { setting.no_diff(before, after) };
        if let Some(identities) = values.identities {
            let setting = Setting { folding: Folding::Off, replace_paths: &[], ..setting };
            diff.real.extend(setting.diff(keep(identities.before), keep(identities.after)).real);
        }
        if action != Action::Update {
            diff.effects.clear();
        }

        let shows_nothing = diff.real.is_empty() && diff.excused.is_empty() && !values.changes_marks;
        let mut resource = Self { entry, action, extent, setting, diff };
        if action == Action::Update && shows_nothing && setting.folding == Folding::On {
            resource.excuse(policy::nothing_visible(), Detail::None);
        }
        resource
    }

    fn excuse(&mut self, excuse: Excuse, detail: Detail<'v>) {
        self.diff.excused.push(Excused { place: self.diff.root, excuse, detail });
    }

    pub fn excuses(&self) -> impl Iterator<Item = &Excuse> {
        self.diff.excused.iter().map(|each| &each.excuse)
    }

    pub fn verdict(&self) -> Verdict {
        let is_excused = match self.action {
            Action::Update => self.diff.real.is_empty() && !self.entry.is_moved_or_imported(),
            Action::Read => self.excuses().any(|excuse| *excuse.reason() == Reason::FollowsNoise),
            _ => false,
        };
        policy::verdict(!is_excused, self.excuses())
    }
}
