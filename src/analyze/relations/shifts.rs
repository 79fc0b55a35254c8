//! A shift in `count`: one element more or less in a list, and every later instance gets its neighbour's settings.
//!
//! ```text
//! rule[1]  port 80 -> 22                 rule[1] with port 22 is inserted,
//! rule[2]  port 443 -> 80        ->      which shifts two instances
//! rule[3]  created with port 443
//! ```
//!
//! `pairing.rs` guesses the pairs. [`Shift::check`] says whether the values bear them out.

use std::collections::BTreeSet;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::leaves::{HashedLeaf, leaves};
use super::names::names;
use super::{Handover, pairing};
use crate::analyze::changes::{Changes, Name};
use crate::plan::{Action, Address};
use crate::value::{self, Sides, Value, hash_of};

/// Instances of a `count` that take over each other's settings.
pub(crate) struct Shift {
    /// Their address, with `[*]` for the index.
    pub family: Name,
    /// Every instance that has a part in it, in order.
    pub members: Vec<Member>,
    pub handovers: Vec<Handover>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Member {
    /// In the `count`.
    pub index: u64,
    pub resource: usize,
}

/// What the values of a shift's members say of their attributes.
#[derive(Default)]
pub(crate) struct Family {
    /// Those that change in some instance.
    pub touched: HashSet<String>,
    /// Those of an instance that is created or destroyed, each with the hash of its value.
    pub whole: HashSet<(String, u64)>,
    /// Those that the configuration sets by index, so that they do not go along.
    pub left_behind: BTreeSet<String>,
}

/// A `count` on a resource is tried before one on a module around it.
pub(super) fn find(changes: Changes) -> Vec<Shift> {
    let mut left: Vec<_> = changes.real().filter(|at| may_shift(changes, *at)).collect();
    let mut shifts = Vec::new();
    for depth in 0.. {
        let mut families: IndexMap<Name, Vec<Member>, RandomState> = IndexMap::default();
        for resource in std::mem::take(&mut left) {
            if let Some((family, index)) = family(&changes.entry(resource).address, depth) {
                families.entry(family).or_default().push(Member { index, resource });
                left.push(resource);
            }
        }
        if left.is_empty() {
            break;
        }
        let found =
            Vec::from_iter(families).into_par_iter().filter_map(|(name, members)| guess(changes, name, members));
        let found: Vec<_> = found.filter(|shift| shift.check(changes).is_some()).collect();
        let taken: HashSet<_> = found.iter().flat_map(|shift| &shift.members).map(|member| member.resource).collect();
        left.retain(|resource| !taken.contains(resource));
        shifts.extend(found);
    }
    shifts
}

fn may_shift(changes: Changes, resource: usize) -> bool {
    use Action::{Create, CreateThenDelete, Delete, DeleteThenCreate, Update};
    let reason = changes.entry(resource).reason();
    let is_asked_for = reason.starts_with("replace_") && reason != "replace_because_cannot_update";
    matches!(changes.action(resource), Create | Update | Delete | DeleteThenCreate | CreateThenDelete)
        && changes.is_pairable(resource)
        && !is_asked_for
}

/// The address with `[*]` for one index, counted from the last, and that index.
fn family(address: &Address, depth: usize) -> Option<(Name, u64)> {
    let mut pieces: Vec<_> = address.pieces().collect();
    let index = |(at, piece): (usize, &&str)| Some((at, piece.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?));
    let (at, index) = pieces.iter().enumerate().rev().filter_map(index).nth(depth)?;
    pieces[at] = "[*]";
    Some((Address::new(&pieces.concat()).owned(), index))
}

/// Whether the object exists before and after.
fn stays(action: Action) -> bool {
    !matches!(action, Action::Create | Action::Delete)
}

fn guess(changes: Changes, family: Name, mut members: Vec<Member>) -> Option<Shift> {
    members.sort_unstable();
    let outcomes = || members.iter().map(|member| &changes.outcomes[member.resource]);
    let first = outcomes().next()?;
    if !outcomes().any(|each| stays(each.action)) || outcomes().all(|each| each.hash == first.hash) {
        return None;
    }
    let mut instances = Vec::new();
    for member in &members {
        let (sides, action) = (changes.sides(member.resource)?, changes.action(member.resource));
        instances.push(Sides {
            before: if action == Action::Create { None } else { Some(leaves(&sides.before)) },
            after: if action == Action::Delete { None } else { Some(leaves(&sides.after)) },
        });
    }
    let pairs = pairing::pair(&instances);
    let involved: BTreeSet<_> = pairs.iter().flat_map(|pair| [pair.before, pair.after]).collect();
    let handover =
        |pair: &Sides<usize>| Handover { from: members[pair.before].resource, to: members[pair.after].resource };
    let handovers = pairs.iter().map(handover).collect();
    Some(Shift { family, handovers, members: involved.into_iter().map(|at| members[at]).collect() })
}

impl Shift {
    /// `None` unless this is more than instances that are edited alike by chance. No instance may keep its name, and
    /// either the names go along with the settings, or a run of instances moves one way into a create or a destroy.
    pub fn check(&self, changes: Changes) -> Option<Family> {
        if !self.is_well_formed(changes) {
            return None;
        }
        let rules = changes.differ.rules_of(changes.entry(self.members.first()?.resource)).root();
        let mut family = Family::default();
        let mut named = HashMap::default();
        for Member { resource, .. } in &self.members {
            let Sides { before, after } = changes.sides(*resource)?;
            if !may_shift(changes, *resource)
                || (stays(changes.action(*resource)) && is_marked_on_one_side(&before, &after))
            {
                return None;
            }
            for (name, old, new) in value::union(&before, &after) {
                if !stays(changes.action(*resource)) {
                    family.whole.extend([old, new].map(|field| (name.to_owned(), field.hash)));
                } else if !old.is_identical(new) {
                    family.touched.insert(name.to_owned());
                }
            }
            named.insert(*resource, Sides { before: names(&before, &rules), after: names(&after, &rules) });
        }
        for handover in &self.handovers {
            let left_behind = family.find_left_behind(changes, *handover)?;
            family.left_behind.extend(left_behind);
        }

        let names = MemberNames::new(named);
        let is_anchored = self.members.iter().any(|member| !stays(changes.action(member.resource)));
        let is_run = is_anchored && self.handovers.len() > 1 && self.moves_evenly();
        // The last of a run may be spelled otherwise; see `pairing::extend_to_the_end`.
        let is_end = |each: &Handover| is_run && !(stays(changes.action(each.from)) && stays(changes.action(each.to)));
        let (with_name, without): (Vec<_>, Vec<_>) = self.handovers.iter().partition(|each| names.travels(**each));
        let is_named = !with_name.is_empty() && without.into_iter().all(is_end);
        let keeps_name = |member: &Member| names.travels(Handover { from: member.resource, to: member.resource });
        let is_borne_out = if is_named {
            is_anchored || self.handovers.len() > 1
        } else {
            // What stays at its index may be a name that no rule knows.
            is_run && family.left_behind.is_empty()
        };
        if is_borne_out && !self.members.iter().any(keeps_name) { Some(family) } else { None }
    }

    /// Each handover is between members, from an old object to a new one, and no side of a member is in two.
    fn is_well_formed(&self, changes: Changes) -> bool {
        let without = |action| -> HashSet<_> {
            self.members.iter().map(|member| member.resource).filter(|at| changes.action(*at) != action).collect()
        };
        let (mut old, mut new) = (without(Action::Create), without(Action::Delete));
        self.handovers.iter().all(|each| old.remove(&each.from) && new.remove(&each.to))
    }

    fn moves_evenly(&self) -> bool {
        let indexes: HashMap<_, _> = self.members.iter().map(|member| (member.resource, member.index)).collect();
        let offset = |each: &Handover| Some(indexes.get(&each.to)?.wrapping_sub(*indexes.get(&each.from)?));
        self.handovers.iter().map(offset).collect::<HashSet<_>>().len() == 1
    }
}

impl Family {
    /// Whether an object that gets other settings by this action keeps its own value of this attribute.
    pub fn keeps(&self, action: Action, attribute: &str) -> bool {
        action != Action::Create && !self.touched.contains(attribute)
    }

    fn find_left_behind(&self, changes: Changes, Handover { from, to }: Handover) -> Option<Vec<String>> {
        let (before, after) = (changes.sides(from)?.before, changes.sides(to)?.after);
        let entry = changes.entry(to);
        let (rules, body) = (changes.differ.rules_of(entry).root(), changes.config().body(&entry.address));
        let mut found = Vec::new();
        for (name, old, new) in value::union(&before, &after) {
            if self.keeps(changes.action(to), name)
                && !old.equals(new)
                && rules.field(name).computed_only().is_none()
                && (new.is_blocks() || body.as_ref().is_none_or(|body| body.sets(name)))
            {
                found.push(name.to_owned());
            }
        }
        Some(found)
    }
}

/// The names of each member, before and after.
struct MemberNames {
    of_members: HashMap<usize, Sides<Vec<HashedLeaf>>>,
    /// How many members had each name. One that several share names none of them.
    holders: HashMap<HashedLeaf, usize>,
}

impl MemberNames {
    fn new(of_members: HashMap<usize, Sides<Vec<HashedLeaf>>>) -> Self {
        let mut holders = HashMap::default();
        for name in of_members.values().flat_map(|names| names.before.iter().collect::<HashSet<_>>()) {
            *holders.entry(*name).or_default() += 1;
        }
        Self { of_members, holders }
    }

    fn travels(&self, Handover { from, to }: Handover) -> bool {
        let (Some(from), Some(to)) = (self.of_members.get(&from), self.of_members.get(&to)) else { return false };
        from.before.iter().any(|name| self.holders[name] == 1 && to.after.contains(name))
    }
}

/// The paths that hold a mark, without their indexes, and whether each is marked itself.
type MarkedPaths = HashMap<u64, bool>;

/// A mark hides its partner on the other side too, but only while the two are shown together, which in a shift they are
/// not. Any element of a list may be the partner of any other.
fn is_marked_on_one_side(before: &Value, after: &Value) -> bool {
    value::union(before, after).any(|(_, old, new)| {
        if old.is_identical(new) {
            return false;
        }
        let mut marks = MarkedPaths::default();
        gather_marks(old, 0, &mut marks);
        gather_marks(new, 0, &mut marks);
        !marks.is_empty() && (is_bare(old, 0, false, &marks) || is_bare(new, 0, false, &marks))
    })
}

fn children<'v>(value: &'v Value<'v>, path: u64) -> impl Iterator<Item = (&'v Value<'v>, u64)> {
    let fields = value.fields().iter().map(move |(name, field)| (field, hash_of((path, name))));
    value.elements().iter().map(move |element| (element, path)).chain(fields)
}

fn gather_marks(value: &Value, path: u64, marks: &mut MarkedPaths) {
    if value.holds_sensitive {
        *marks.entry(path).or_default() |= value.sensitive;
        for (child, path) in children(value, path) {
            gather_marks(child, path, marks);
        }
    }
}

/// Whether it has unmarked text where another value has a mark.
fn is_bare(value: &Value, path: u64, is_under_mark: bool, marks: &MarkedPaths) -> bool {
    if value.sensitive || value.is_empty() || value.is_unknown() {
        return false;
    }
    if !value.is_list() && !value.is_object() {
        return is_under_mark || marks.contains_key(&path);
    }
    let is_under_mark = is_under_mark || marks.get(&path) == Some(&true);
    children(value, path).any(|(child, path)| is_bare(child, path, is_under_mark, marks))
}
