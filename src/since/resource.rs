//! What one resource does that it did not do in the earlier plan.
//!
//! The two new values are diffed against each other, and so are the two old ones, under the same rules as a plan. A
//! change is the same where the earlier plan had one too and neither of those diffs finds anything.

use std::collections::BTreeSet;
use std::mem::discriminant;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::leaves::{Leaf, Places, leaf_at, leaves};
use super::settle::{fill, pin};
use super::written::{self, Comparer};
use crate::between::Scene;
use crate::diff::{Diff, Fold, Setting};
use crate::path::Path;
use crate::plan::ResourceChange;
use crate::policy::{Reason, Verdict};
use crate::report::{Action, Resource, Standing};
use crate::secrets::Secrets;
use crate::value::{self, Kind, Value};

#[derive(Clone, Copy)]
pub(super) struct Planned<'s> {
    pub resource: &'s Resource,
    pub entry: &'s ResourceChange<'s>,
    pub scene: &'s Scene<'s>,
}

#[derive(Default)]
pub(super) struct Excess {
    /// `None` if it does the same.
    pub standing: Option<Standing>,
    pub paths: Vec<Path>,
    pub is_only_likely: bool,
    /// An edit to one of its expressions would not show.
    pub may_hide_edit: bool,
}

/// The places where a resource does more than it did, or less.
#[derive(Default)]
struct Tally {
    more: IndexSet<Path>,
    less: IndexSet<Path>,
    does_surely_more: bool,
}

pub(super) fn excess<'s>(old: Planned<'s>, new: Planned<'s>, values: &Comparer) -> Excess {
    let sides = old.scene.reopen.sides(old.entry).zip(new.scene.reopen.sides(new.entry));
    let Some(([old_before, mut old_after], [new_before, mut new_after])) =
        sides.filter(|_| is_within(old.resource, new.resource))
    else {
        return Excess { standing: Some(Standing::Altered), ..Excess::default() };
    };
    let mut tally = Tally::default();
    let attribute = |name: &str| Path::default().field(Secrets::new(new.scene.secrets).mask_name(name, true));
    let exists = !matches!(new.resource.action, Action::Create | Action::Read);
    for name in ["id", "arn"].into_iter().filter(|_| exists) {
        tally.add_more((!old_before.field(name).equals(new_before.field(name))).then(|| attribute(name)), true);
    }
    if new.resource.is_destroyed() {
        let found = other_state(new, &old_before, &new_before);
        tally.add_more(found.iter().map(|name| attribute(name)), true);
    }
    let unseen = written::compare_resource(old, new, &old_after, &new_after, values);
    tally.add_more(unseen.edited.iter().map(|name| attribute(name)), true);
    let written = expressions(old).zip(expressions(new));

    old_after.update_children(|name, field| {
        let name = name.unwrap_or_default();
        // What was left to the provider was never shown, so nobody has approved any value for it.
        if written.as_ref().is_none_or(|(old, new)| arguments(new.field(name)).is_subset(&arguments(old.field(name)))) {
            fill(field, new_after.field(name));
        }
    });
    [&mut old_after, &mut new_after].into_iter().for_each(pin);

    let is_update = new.resource.action == Action::Update;
    let afters = between(new, &old_after, &new_after);
    let befores = if is_update { between(new, &old_before, &new_before) } else { Diff::default() };
    // Blocks that stood in another order leave other zeros behind.
    let has_other_leftovers = is_update && !old_before.is_identical(&new_before);
    tally.compare([old.resource, new.resource], [&befores, &afters], has_other_leftovers);
    if is_update {
        tally.compare_likely(old.resource, new.resource, &afters);
    }
    let does_less = !tally.less.is_empty()
        || old.resource.action != new.resource.action
        || old.resource.is_moved_or_imported() != new.resource.is_moved_or_imported();
    let doubted = if values.is_same_source { Vec::new() } else { unseen.doubted };
    if tally.more.is_empty() && doubted.is_empty() {
        let standing = does_less.then_some(Standing::Reduced);
        return Excess { standing, paths: tally.less.into_iter().collect(), ..Excess::default() };
    }
    let may_hide_edit = tally.more.is_empty();
    if may_hide_edit {
        tally.add_more(doubted.iter().map(|name| attribute(name)), false);
    }
    Excess {
        standing: Some(Standing::Altered),
        paths: tally.more.into_iter().filter(|path| !path.is_root()).collect(),
        is_only_likely: !tally.does_surely_more,
        may_hide_edit,
    }
}

/// The attributes in which the object that is destroyed differs, and so may be another or go in another way.
fn other_state(planned: Planned, earlier: &Value, later: &Value) -> Vec<String> {
    let rules = planned.scene.reopen.rules(planned.entry);
    let is_time = |text: &str| text.get(..4).is_some_and(|year| year.parse::<u16>().is_ok()) && text.contains(':');
    // The provider's own clocks and counters run on.
    let is_reading = |value: &Value| matches!(value.kind, Kind::Number(_)) || value.as_str().is_some_and(is_time);
    let runs_on = |name: &str| rules.root().field(name).computed_only().is_some() && is_reading(later.field(name));
    let diff = between(planned, earlier, later);
    diff.fields.changes().iter().map(|(name, _)| name.to_string()).filter(|name| !runs_on(name)).collect()
}

/// Whether the kind of thing that it does is the same, or a part of it.
fn is_within(old: &Resource, new: &Resource) -> bool {
    let was_replaced = matches!(old.action, Action::DeleteThenCreate | Action::CreateThenDelete);
    let is_part = new.action == Action::NoOp || (was_replaced && matches!(new.action, Action::Update | Action::Create));
    let source = |resource: &Resource| resource.import.as_ref().map(|it| (it.id.clone(), it.identity.clone()));
    (is_part || old.actions == new.actions)
        && old.provider.rsplit('/').take(2).eq(new.provider.rsplit('/').take(2))
        && (new.moved_from.is_none() || new.moved_from == old.moved_from)
        && (new.import.is_none() || source(new) == source(old))
}

fn expressions(planned: Planned<'_>) -> Option<Value<'_>> {
    value::load(planned.scene.configuration.resource(&planned.entry.address)?.expressions, None, None)
}

/// The path of each argument that is written at or below this one.
fn arguments(written: &Value) -> BTreeSet<String> {
    let nested = written.fields().iter().filter(|(name, _)| name != "constant_value" && name != "references");
    let nested =
        nested.flat_map(|(name, field)| arguments(field).into_iter().map(move |rest| format!("{name}.{rest}")));
    let own = (!written.is_missing()).then(String::new);
    nested.chain(written.elements().iter().flat_map(arguments)).chain(own).collect()
}

/// As in a replacement, where a project's own rules can ignore nothing.
fn between(planned: Planned, earlier: &Value, later: &Value) -> Diff {
    planned.scene.reopen.diff(planned.entry, &|setting| {
        Setting { is_replacement: true, expressions: None, ..setting }.diff(earlier, later).diff
    })
}

impl Tally {
    fn add_more(&mut self, paths: impl IntoIterator<Item = Path>, is_sure: bool) {
        for path in paths {
            self.more.insert(path);
            self.does_surely_more |= is_sure;
        }
    }

    fn compare(&mut self, [old, new]: [&Resource; 2], diffs: [&Diff; 2], has_other_leftovers: bool) {
        let is_leftover = |fold: &Fold| *fold.excuse.reason() == Reason::ZeroForNull;
        let is_real = |fold: &Fold| {
            (is_leftover(fold) && !(has_other_leftovers && fold.path.names().len() > 1))
                || !fold.excuse.can_be_trusted()
        };
        let folds = || diffs.iter().flat_map(|diff| &diff.folds);
        let changes = diffs.map(|diff| diff.fields.changes());
        let real = changes.iter().flat_map(|changes| leaves(changes));
        let real: Vec<_> = real.chain(folds().filter(|fold| is_real(fold)).map(|fold| leaf_at(&fold.path))).collect();
        // That the API returns yet another order is no news, so only the new values count here.
        let likely = diffs[1].folds.iter().filter(|fold| fold.verdict() == Verdict::Likely);
        let likely: Vec<_> = likely.map(|fold| leaf_at(&fold.path)).collect();
        match new.action {
            Action::Delete | Action::Forget | Action::NoOp => return,
            Action::Update | Action::DeleteThenCreate | Action::CreateThenDelete | Action::CreateAndForget => {}
            Action::Create | Action::Read | Action::Other => {
                self.add_more(real.into_iter().map(|leaf| leaf.path), true);
                return self.add_more(likely.into_iter().map(|leaf| leaf.path), false);
            }
        }

        let changes = [old, new].map(|resource| resource.diff.fields.changes());
        let [old_leaves, new_leaves] = [leaves(&changes[0]), leaves(&changes[1])];
        let (real, likely) = (Places::new(&real), Places::new(&likely));
        let (old_places, new_places) = (Places::new(&old_leaves), Places::new(&new_leaves));
        for leaf in unmatched(&new_leaves, &old_leaves) {
            // A new object is all that its values say, whatever the old one was.
            let is_new = new.action == Action::Update && !old_places.overlap(&leaf.steps);
            let approved = if new.action == Action::Update { old_places.depth(&leaf.steps) } else { leaf.steps.len() };
            let is_sure = is_new || real.overlap(&leaf.steps[..approved]);
            self.add_more((is_sure || likely.overlap(&leaf.steps)).then(|| leaf.path.clone()), is_sure);
        }
        let dropped = unmatched(&old_leaves, &new_leaves)
            .filter(|leaf| !new_places.overlap(&leaf.steps) || (leaf.element.is_some() && real.overlap(&leaf.steps)));
        self.less.extend(dropped.map(|leaf| leaf.path.clone()));
    }

    /// Likely noise is the same if the earlier plan had its like, whatever the order or layout that the API returns.
    fn compare_likely(&mut self, old: &Resource, new: &Resource, afters: &Diff) {
        let kind = |fold: &'_ Fold| {
            (Vec::from_iter(fold.path.names().into_iter().cloned()), discriminant(fold.excuse.reason()))
        };
        let likely = |diff: &Diff| -> IndexSet<_> {
            diff.folds.iter().filter(|fold| fold.verdict() == Verdict::Likely).map(kind).collect()
        };
        let (known, edited, changes) = (likely(&old.diff), likely(afters), old.diff.fields.changes());
        let old_leaves = leaves(&changes);
        let was_real: IndexSet<_> = old_leaves.iter().map(|leaf| leaf.path.names()).collect();
        let reordered = discriminant(&Reason::Reordered { effect: None });
        for fold in new.diff.folds.iter().filter(|fold| fold.verdict() == Verdict::Likely) {
            let (own, names) = (kind(fold), fold.path.names());
            let is_within_known = (1..=names.len()).any(|count| {
                was_real.contains(&names[..count]) || known.contains(&(own.0[..count].to_vec(), reordered))
            });
            let is_new = edited.contains(&own) || !(known.contains(&own) || is_within_known);
            self.add_more(is_new.then(|| fold.path.clone()), !fold.excuse.can_be_trusted());
        }
    }
}

/// Without the elements that `others` add or remove too.
fn unmatched<'l, 'd>(leaves: &'l [Leaf<'d>], others: &'l [Leaf<'d>]) -> impl Iterator<Item = &'l Leaf<'d>> {
    let mut elements: HashMap<_, usize> = HashMap::default();
    for leaf in others.iter().filter(|leaf| leaf.element.is_some()) {
        *elements.entry((&leaf.steps, leaf.element)).or_default() += 1;
    }
    leaves.iter().filter(move |leaf| {
        elements.get_mut(&(&leaf.steps, leaf.element)).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    })
}
