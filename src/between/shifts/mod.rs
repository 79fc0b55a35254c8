//! A shift in `count`: one element more or less in a list, and every later instance gets its neighbour's settings.
//!
//! ```text
//! rule[1]  port 80 -> 22                 rule[1] with port 22 is inserted,
//! rule[2]  port 443 -> 80        ->      which shifts two instances
//! rule[3]  created with port 443
//! ```

mod marks;
mod pairing;

use std::collections::BTreeSet;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::leaves::{Leaf, leaves};
use super::names::names;
use super::scene::Scene;
use crate::diff::tree::{Change, Edit};
use crate::diff::{Diff, Fields, Setting};
use crate::plan::Address;
use crate::report::{Action, Handover, Shift};
use crate::secrets::{Masked, Secrets, Shown};
use crate::value::{self, Kind, Value};

/// An index in the `count`, and the resource that has it.
type Member = (u64, usize);

/// The instances of one `count`, and the attributes whose values Terraform prints for them.
struct Family<'f> {
    scene: &'f Scene<'f>,
    members: &'f [Member],
    /// Those that change in some instance.
    touched: HashSet<String>,
    /// Those of an instance that is created or destroyed, each with the hash of its value.
    whole: HashSet<(String, u64)>,
}

/// A `count` on a resource is tried before one on a module around it.
pub(super) fn find(scene: &Scene) -> Vec<Shift> {
    let may_shift = |action: Action| {
        use Action::{Create, CreateThenDelete, Delete, DeleteThenCreate, Update};
        matches!(action, Create | Update | Delete | DeleteThenCreate | CreateThenDelete)
    };
    let is_triggered = |reason: &Masked| reason.starts_with("replace_") && &**reason != "replace_because_cannot_update";
    let candidates = scene
        .pairable()
        .filter(|(_, each)| may_shift(each.action) && !each.action_reason.as_deref().is_some_and(is_triggered));
    let mut left: Vec<_> = candidates.map(|(at, _)| at).collect();
    let mut shifts = Vec::new();
    for depth in 0.. {
        let mut families: IndexMap<String, Vec<Member>, RandomState> = IndexMap::default();
        left.retain(|at| {
            let counted = family(&scene.entry(*at).address, depth);
            counted.map(|(family, index)| families.entry(family).or_default().push((index, *at))).is_some()
        });
        if left.is_empty() {
            break;
        }
        let families: Vec<_> = families.into_iter().filter(|(_, members)| members.len() > 1).collect();
        let found: Vec<_> =
            families.into_par_iter().filter_map(|(name, members)| shift(scene, &name, members)).collect();
        let taken: HashSet<_> = found.iter().flat_map(|shift| &shift.members).map(|(_, at)| *at).collect();
        left.retain(|at| !taken.contains(at));
        shifts.extend(found);
    }
    shifts
}

/// The address with `[*]` for one index, counted from the last, and that index.
fn family(address: &Address, depth: usize) -> Option<(String, u64)> {
    let mut pieces: Vec<_> = address.pieces().collect();
    let index = |(at, piece): (usize, &&str)| Some((at, piece.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?));
    let (at, index) = pieces.iter().enumerate().rev().filter_map(index).nth(depth)?;
    pieces[at] = "[*]";
    Some((pieces.concat(), index))
}

fn shift(scene: &Scene, name: &str, mut members: Vec<Member>) -> Option<Shift> {
    members.sort_unstable();
    let resource = |at: usize| &scene.resources[members[at].1];
    let has = |at: usize| [resource(at).action != Action::Create, resource(at).action != Action::Delete];
    let differ = |at: usize| resource(at).diff.fields != resource(0).diff.fields;
    if !(0..members.len()).any(|at| has(at) == [true; 2]) || !(1..members.len()).any(differ) {
        return None;
    }

    let mut family = Family { scene, members: &members, touched: HashSet::default(), whole: HashSet::default() };
    let (mut instances, mut named) = (Vec::new(), Vec::new());
    let rules = scene.reopen.rules(scene.entry(members[0].1));
    for (at, (_, member)) in members.iter().enumerate() {
        let sides = scene.sides(*member)?;
        if has(at) != [true; 2] {
            family
                .whole
                .extend(sides.iter().flat_map(Value::fields).map(|(name, field)| (name.to_string(), field.hash)));
        } else if marks::lend_a_mark(&sides[0], &sides[1]) {
            return None;
        } else {
            let changed = value::union(&sides[0], &sides[1]).filter(|(_, old, new)| !old.is_identical(new));
            family.touched.extend(changed.map(|(name, ..)| name.to_owned()));
        }
        named.push(sides.each_ref().map(|side| names(side, &rules.root())));
        instances.push([0, 1].map(|side| has(at)[side].then(|| leaves(&sides[side]))));
    }
    let mut pairs = pairing::pair(&instances);
    let names = Names::new(&named);
    let is_named = pairs.iter().all(|(from, to)| names.travels(*from, *to));
    pairing::extend_to_the_end(&mut pairs, &instances);
    drop(instances);
    let mut is_paired = vec![[false; 2]; members.len()];
    pairs.iter().for_each(|(from, to)| (is_paired[*from][0], is_paired[*to][1]) = (true, true));
    let involved: Vec<_> = (0..members.len()).filter(|at| is_paired[*at].contains(&true)).collect();
    // Without a name to go by, only a run of instances that ends in a create or a destroy is more than chance.
    let is_anchored = involved.iter().any(|at| has(*at) != [true; 2]);
    let is_run = pairs.len() > 1 && is_anchored && pairing::offset(&pairs).is_some();
    if pairs.is_empty()
        || involved.iter().any(|at| names.is_kept(*at))
        || !(is_run || (is_named && (is_anchored || pairs.len() > 1)))
    {
        return None;
    }

    let unpaired = |side: usize| -> Option<Vec<_>> {
        let alone = involved.iter().filter(|at| has(**at)[side] && !is_paired[**at][side]);
        alone.map(|at| Some((members[*at].1, family.printed(*at, side)?))).collect()
    };
    let handovers: Vec<_> = pairs.par_iter().map(|&(from, to)| family.hand_over(from, to)).collect::<Option<_>>()?;
    let left_behind: BTreeSet<_> = handovers.iter().flat_map(|(_, names)| names.clone()).collect();
    let mut handovers: Vec<_> = handovers.into_iter().map(|(handover, _)| handover).collect();
    // What stays at its index may be a name that no rule knows.
    if !is_named && !left_behind.is_empty() {
        return None;
    }
    let mut changing = BTreeSet::new();
    for at in involved.iter().filter(|at| has(**at) == [true; 2]) {
        changing.extend(resource(*at).diff.fields.changes().iter().map(|(name, _)| name.to_string()));
    }
    Some(Shift {
        changing: changing.iter().map(|name| Secrets::new(scene.secrets).mask_name(name, true)).collect(),
        family: scene.mask(&Address::new(name)),
        members: involved.iter().map(|at| members[*at]).collect(),
        removed: unpaired(0)?,
        inserted: unpaired(1)?,
        common: take_common(&mut handovers),
        renewed: take_renewed(&mut handovers),
        handovers,
        left_behind: left_behind.iter().map(|name| Secrets::new(scene.secrets).mask_name(name, true)).collect(),
    })
}

/// The names of each instance, before and after.
struct Names<'n> {
    of_instances: &'n [[Vec<Leaf>; 2]],
    /// How many instances had each name. One that several share names none of them.
    holders: HashMap<Leaf, usize>,
}

impl<'n> Names<'n> {
    fn new(of_instances: &'n [[Vec<Leaf>; 2]]) -> Self {
        let mut holders = HashMap::default();
        for [before, _] in of_instances {
            for name in before.iter().collect::<HashSet<_>>() {
                *holders.entry(*name).or_default() += 1;
            }
        }
        Self { of_instances, holders }
    }

    /// Whether a name of the instance `from` becomes one of `to`.
    fn travels(&self, from: usize, to: usize) -> bool {
        let ([before, _], [_, after]) = (&self.of_instances[from], &self.of_instances[to]);
        before.iter().any(|name| self.holders[name] == 1 && after.contains(name))
    }

    fn is_kept(&self, instance: usize) -> bool {
        self.travels(instance, instance)
    }
}

impl Family<'_> {
    /// One side of an instance, without the values that Terraform keeps to itself.
    fn printed(&self, at: usize, side: usize) -> Option<Fields> {
        let resource = self.members[at].1;
        let sides = self.scene.sides(resource)?;
        let is_printed = |(name, field): &&value::Field| {
            self.touched.contains(&**name) || self.whole.contains(&(name.to_string(), field.hash))
        };
        let object = Value::new(Kind::Object(sides[side].fields().iter().filter(is_printed).cloned().collect()));
        let fields = if side == 0 { Fields::Removed } else { Fields::Added };
        let whole = |setting: Setting| Diff { fields: fields(setting.whole(&object)), ..Diff::default() };
        Some(self.scene.reopen.diff(self.scene.entry(resource), &whole).fields)
    }

    /// Also gives the attributes that stay at their index though the configuration sets them.
    fn hand_over(&self, from: usize, to: usize) -> Option<(Handover, Vec<String>)> {
        let (from, to) = (self.members[from].1, self.members[to].1);
        let ([before, _], [_, after]) = (self.scene.sides(from)?, self.scene.sides(to)?);
        let (entry, action) = (self.scene.entry(to), self.scene.resources[to].action);
        let stays = |name: &str| action != Action::Create && !self.touched.contains(name);
        let differing = value::union(&before, &after).filter(|(name, old, new)| stays(name) && !old.equals(new));
        let is_written = |name: &str, new: &Value| {
            let written = self.scene.configuration.resource(&entry.address);
            let expressions = written.and_then(|written| value::load(written.expressions, None, None));
            let is_computed = self.scene.reopen.rules(entry).root().field(name).computed_only().is_some();
            !is_computed && (new.is_blocks() || expressions.is_none_or(|all| !all.field(name).is_missing()))
        };
        let left_behind =
            differing.filter(|(name, _, new)| is_written(name, new)).map(|(name, ..)| name.to_owned()).collect();

        let compared = |side: &Value<'_>| {
            Value::new(Kind::Object(side.fields().iter().filter(|(name, _)| !stays(name)).cloned().collect()))
                .into_owned()
        };
        let compare = |setting: Setting| {
            Setting { is_replacement: action != Action::Update, ..setting }
                .diff(&compared(&before), &compared(&after))
                .diff
        };
        let mut diff = self.scene.reopen.diff(entry, &compare);
        diff.folds.retain(|fold| fold.is_worth_telling(true));
        Some((Handover { from, to, diff }, left_behind))
    }
}

/// Takes out the changes that every handover has, if there are several.
fn take_common(handovers: &mut [Handover]) -> Vec<(Masked, Change)> {
    let [first, others @ ..] = &*handovers else { return Vec::new() };
    let mut common = if others.is_empty() { Vec::new() } else { first.diff.fields.changes().into_owned() };
    common.retain(|change| others.iter().all(|other| other.diff.fields.changes().contains(change)));
    handovers
        .iter_mut()
        .for_each(|each| each.diff.fields.retain(|name| !common.iter().any(|(taken, _)| taken == name)));
    common
}

/// Takes out the attributes that had their own value in each instance, and turn unknown in all.
fn take_renewed(handovers: &mut [Handover]) -> Vec<Masked> {
    let mut old_values: IndexMap<Masked, HashSet<Shown>> = IndexMap::new();

    for handover in handovers.iter().filter(|_| handovers.len() > 1) {
        for (name, change) in handover.diff.fields.changes().iter() {
            if let Edit::Update { before: before @ Shown::Text(_), after: Shown::Unknown | Shown::Awaited { .. } } =
                &change.edit
            {
                old_values.entry(name.clone()).or_default().insert(before.clone());
            }
        }
    }
    let renewed: Vec<_> =
        old_values.into_iter().filter(|(_, old)| old.len() == handovers.len()).map(|(name, _)| name).collect();
    handovers.iter_mut().for_each(|each| each.diff.fields.retain(|name| !renewed.contains(name)));
    renewed
}
