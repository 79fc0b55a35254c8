//! What one resource does that it did not do in the earlier plan.
//!
//! The two new values are diffed against each other, and so are the two old ones, under the same rules as a plan. A
//! change is the same where the earlier plan had one too and neither of those diffs finds anything.

use std::collections::BTreeSet;
use std::mem::discriminant;

use foldhash::{HashMap, HashSet};

use super::Likeness;
use super::leaves::{Leaf, LeafTree, leaf_at, leaves};
use super::settle::{fill, pin};
use super::written::Comparer;
use crate::diff::{Diff, Excused, Place, ResourceDiff, Setting};
use crate::plan::{Action, ResourceChange};
use crate::policy::{Reason, Verdict};
use crate::rules::CONVENTIONS;
use crate::value::{Kind, Value};

/// Where a resource does more than it did, or less.
pub(crate) enum Location<'v> {
    /// The name of an attribute, or `provisioner` or `provider`.
    Attribute(String),
    Place(&'v Place<'v>),
}

#[derive(Default)]
struct Tally<'v> {
    more: Vec<Location<'v>>,
    less: Vec<Location<'v>>,
    does_surely_more: bool,
}

pub(crate) fn compare_resources<'v>(
    old: &ResourceDiff<'v>,
    new: &ResourceDiff<'v>,
    by: &Comparer,
) -> (Likeness, Vec<Location<'v>>) {
    if !is_within(old, new) {
        return (Likeness::Altered, Vec::new());
    }
    let mut tally = Tally::default();
    let is_update = new.action == Action::Update;
    let (old_before, new_before) = (old.diff.root.before, new.diff.root.before);
    let befores = between(new, old_before, new_before);
    for name in other_object(new, &befores) {
        tally.add_more(Location::Attribute(name.to_owned()), true);
    }
    let unseen = by.compare_written(old, new);
    for name in unseen.edited {
        tally.add_more(Location::Attribute(name), true);
    }

    let afters = between_afters(old, new);
    // Blocks that stood in another order leave other zeros behind.
    let has_other_leftovers = is_update && !old_before.is_identical(new_before);
    let diffs = if is_update { vec![&befores, &afters] } else { vec![&afters] };
    tally.compare(old, new, &real_leaves(&diffs, has_other_leftovers), &afters);
    if is_update {
        tally.compare_likely(&old.diff, &new.diff, &afters);
    }

    let does_less = !tally.less.is_empty()
        || old.action != new.action
        || old.entry.is_moved_or_imported() != new.entry.is_moved_or_imported();
    if !tally.more.is_empty() {
        (if tally.does_surely_more { Likeness::Altered } else { Likeness::LikelyNoise }, tally.more)
    } else if !unseen.doubted.is_empty() && !by.is_same_source {
        (Likeness::Doubted, unseen.doubted.into_iter().map(Location::Attribute).collect())
    } else {
        (if does_less { Likeness::Reduced } else { Likeness::Same }, tally.less)
    }
}

/// Whether the kind of thing that it does is the same, or a part of it.
fn is_within(old: &ResourceDiff, new: &ResourceDiff) -> bool {
    let was_replaced = matches!(old.action, Action::DeleteThenCreate | Action::CreateThenDelete);
    let is_part = new.action == Action::NoOp || (was_replaced && matches!(new.action, Action::Update | Action::Create));
    let (old, new) = (old.entry, new.entry);
    let source = |entry: &ResourceChange| {
        entry.change.importing.as_ref().map(|it| (it.id.clone(), it.identity.map(|raw| raw.get().to_owned())))
    };
    (is_part || old.change.actions == new.change.actions)
        && old.provider_name.rsplit('/').take(2).eq(new.provider_name.rsplit('/').take(2))
        && (new.moved_from().is_none() || new.moved_from() == old.moved_from())
        && (new.change.importing.is_none() || source(new) == source(old))
}

/// The attributes of the stored object that say it is another, or for a destroy that it may go in another way.
fn other_object<'v>(new: &ResourceDiff<'v>, befores: &Diff<'v>) -> Vec<&'v str> {
    let Place { before, after, .. } = *befores.root;
    let mut names = Vec::new();
    if !matches!(new.action, Action::Create | Action::Read) {
        let identity = CONVENTIONS.identity.iter().map(String::as_str);
        names.extend(identity.filter(|name| !before.field(name).equals(after.field(name))));
    }
    if new.entry.is_destroyed() {
        // The provider's own clocks and counters run on.
        let is_time = |text: &str| text.get(..4).is_some_and(|year| year.parse::<u16>().is_ok()) && text.contains(':');
        let is_reading = |value: &Value| matches!(value.kind, Kind::Number(_)) || value.as_str().is_some_and(is_time);
        let runs_on = |place: &&Place| place.rules.computed_only().is_some() && is_reading(place.after);
        names
            .extend(befores.real.iter().map(|each| each.place).filter(|place| !runs_on(place)).filter_map(Place::name));
    }
    names
}

/// As in a replacement, where a project's own rules can ignore nothing.
fn between<'v>(resource: &ResourceDiff<'v>, earlier: &'v Value<'v>, later: &'v Value<'v>) -> Diff<'v> {
    Setting { is_replacement: true, body: None, replace_paths: &[], consequences: &[], ..resource.setting }
        .diff(earlier, later)
}

/// What was unknown may have become anything, unless it was left to the provider and now is not: nobody has seen it.
fn between_afters<'v>(old: &ResourceDiff<'v>, new: &ResourceDiff<'v>) -> Diff<'v> {
    let (mut earlier, mut later) = (old.diff.root.after.clone(), new.diff.root.after.clone());
    let bodies = old.setting.body.zip(new.setting.body);
    earlier.update_children(|name, field| {
        let name = name.unwrap_or_default();
        if field.holds_unknown
            && bodies.is_none_or(|(old, new)| {
                arguments(new.json().field(name)).is_subset(&arguments(old.json().field(name)))
            })
        {
            fill(field, later.field(name));
        }
    });
    pin(&mut earlier);
    pin(&mut later);
    let values = &new.setting.arena.values;
    between(new, values.alloc(earlier), values.alloc(later))
}

/// The path of each argument that is written at or below this one.
fn arguments(written: &Value) -> BTreeSet<String> {
    let mut paths: BTreeSet<_> = written.elements().iter().flat_map(arguments).collect();
    for (name, field) in written.fields().iter().filter(|(name, _)| name != "constant_value" && name != "references") {
        paths.extend(arguments(field).into_iter().map(|rest| format!("{name}.{rest}")));
    }
    if !written.is_missing() {
        paths.insert(String::new());
    }
    paths
}

/// Where the two plans really differ. Between plans, a zero for a null is a difference too.
fn real_leaves<'v>(diffs: &[&Diff<'v>], has_other_leftovers: bool) -> Vec<Leaf<'v>> {
    let is_real = |each: &&Excused| {
        let is_leftover = has_other_leftovers && each.place.names().len() > 1;
        (*each.excuse.reason() == Reason::ZeroForNull && !is_leftover) || !each.excuse.can_be_trusted()
    };
    let excused = diffs.iter().flat_map(|diff| &diff.excused).filter(is_real);
    diffs.iter().flat_map(|diff| leaves(&diff.real)).chain(excused.map(|each| leaf_at(each.place))).collect()
}

fn likely<'d, 'v>(diff: &'d Diff<'v>) -> impl Iterator<Item = &'d Excused<'v>> {
    diff.excused.iter().filter(|each| each.excuse.verdict() == Verdict::Likely)
}

impl<'v> Tally<'v> {
    fn add_more(&mut self, location: Location<'v>, is_sure: bool) {
        self.more.push(location);
        self.does_surely_more |= is_sure;
    }

    fn compare(&mut self, old: &ResourceDiff<'v>, new: &ResourceDiff<'v>, real: &[Leaf<'v>], afters: &Diff<'v>) {
        // That the API returns yet another order is no news, so only the new values count here.
        let likely: Vec<_> = likely(afters).map(|each| leaf_at(each.place)).collect();
        match new.action {
            Action::Delete | Action::Forget | Action::NoOp => return,
            Action::Update | Action::DeleteThenCreate | Action::CreateThenDelete | Action::CreateAndForget => {}
            Action::Create | Action::Read | Action::Other => {
                self.does_surely_more |= !real.is_empty();
                return self.more.extend(real.iter().chain(&likely).map(|leaf| Location::Place(leaf.place)));
            }
        }

        let (old_leaves, new_leaves) = (leaves(&old.diff.real), leaves(&new.diff.real));
        let (real, likely) = (LeafTree::new(real), LeafTree::new(&likely));
        let (approved, wanted) = (LeafTree::new(&old_leaves), LeafTree::new(&new_leaves));
        for leaf in unmatched(&new_leaves, &old_leaves) {
            let anchors = &leaf.anchors[..];
            // A new object is all that its values say, whatever the old one was.
            let is_sure = match new.action {
                Action::Update => !approved.overlaps(anchors) || real.overlaps(&anchors[..approved.depth(anchors)]),
                _ => real.overlaps(anchors),
            };
            if is_sure || likely.overlaps(anchors) {
                self.add_more(Location::Place(leaf.place), is_sure);
            }
        }
        for leaf in unmatched(&old_leaves, &new_leaves) {
            if !wanted.overlaps(&leaf.anchors) || (leaf.element.is_some() && real.overlaps(&leaf.anchors)) {
                self.less.push(Location::Place(leaf.place));
            }
        }
    }

    /// Likely noise is the same if the earlier plan had its like, whatever the order or layout that the API returns.
    fn compare_likely(&mut self, old: &Diff<'v>, new: &Diff<'v>, afters: &Diff<'v>) {
        let kind = |each: &Excused<'v>| (each.place.names(), discriminant(each.excuse.reason()));
        let known: HashSet<_> = likely(old).map(kind).collect();
        let edited: HashSet<_> = likely(afters).map(kind).collect();
        // Noise within what really changed or was reordered then is no news now.
        let mut around: HashSet<_> = leaves(&old.real).iter().map(|leaf| leaf.place.names()).collect();
        around.extend(likely(old).filter(|each| each.is_reorder()).map(|each| each.place.names()));

        for each in likely(new) {
            let own = kind(each);
            let is_known = known.contains(&own) || (1..=own.0.len()).any(|count| around.contains(&own.0[..count]));
            if edited.contains(&own) || !is_known {
                self.add_more(Location::Place(each.place), !each.excuse.can_be_trusted());
            }
        }
    }
}

/// Without the elements that `others` add or remove too.
fn unmatched<'l, 'v>(leaves: &'l [Leaf<'v>], others: &'l [Leaf<'v>]) -> Vec<&'l Leaf<'v>> {
    let mut elements: HashMap<_, usize> = HashMap::default();
    for leaf in others.iter().filter(|leaf| leaf.element.is_some()) {
        *elements.entry((&leaf.anchors, leaf.element)).or_default() += 1;
    }
    let mut found = Vec::new();
    for leaf in leaves {
        match elements.get_mut(&(&leaf.anchors, leaf.element)) {
            Some(left) if *left > 0 => *left -= 1,
            _ => found.push(leaf),
        }
    }
    found
}
