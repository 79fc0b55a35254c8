//! What a plan does to each resource and output, in a form that another plan can be held against.
//!
//! `--since` lets a later plan do less. After a cure that is allowed only of noise, and of values that were unknown.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};

use foldhash::HashSet;

use crate::analyze::advice::stable_path;
use crate::diff::{Arena, BadValue, Diff, Differ, Extent, Warning};
use crate::plan::log::{Diagnostic, LineRole};
use crate::plan::{Action, Address, ResourceChange};
use crate::policy::{Reason, Verdict};
use crate::rules::Cursor;
use crate::value::{Fingerprint, Value, hash_of};

type Path = Vec<u64>;

#[derive(Default)]
pub(super) struct Effects {
    /// By address. That of a deposed object ends in its key, and an output's is `output.NAME`.
    pub changes: BTreeMap<String, Effect>,
    /// Without their places, as a cure moves lines.
    pub warnings: HashSet<Vec<String>>,
}

pub(super) struct Effect {
    pub address: Address<'static>,
    action: Action,
    pub moved_from: Option<Address<'static>>,
    /// Each scalar that it sets. `None` for a value that it removes.
    known: HashSet<(Path, Option<Fingerprint>)>,
    /// The values that may turn out to be anything: those that are unknown, or that the wrong order left in a block.
    open: HashSet<Path>,
    noise: Vec<Noise>,
}

/// What the cures of a plan are meant to change.
#[derive(Default)]
pub(super) struct Cured<'c> {
    /// Old and new addresses.
    pub moved: HashSet<&'c str>,
    /// An address, and the path of a list or a value.
    pub places: HashSet<(&'c str, &'c [u64])>,
}

impl Cured<'_> {
    fn holds(&self, address: &str, path: &[u64]) -> bool {
        (0..=path.len()).any(|length| self.places.contains(&(address, &path[..length])))
    }
}

struct Noise {
    path: Path,
    /// The same in whichever element it is.
    kind: (u64, Discriminant<Reason>),
    is_proven: bool,
}

impl Effects {
    pub fn of(differ: &Differ, diagnostics: &[Diagnostic]) -> Result<Self, BadValue> {
        let mut changes = BTreeMap::new();
        for entry in differ.plan.resource_changes().iter().filter(|entry| entry.is_reported()) {
            let arena = Arena::default();
            let facts = differ.planned(entry, None, &[], &arena)?;
            let mut effect = Effect::new(entry.address.owned(), facts.action);
            effect.moved_from = entry.moved_from().map(Address::owned);
            match facts.extent {
                Extent::Added => effect.add_value(Path::new(), facts.diff.root.after),
                Extent::Compared => effect.add_diff(&facts.diff),
                Extent::Removed => {}
            }
            changes.insert(key_of(entry), effect);
        }
        for (name, change) in differ.plan.output_changes.iter().filter(|(_, change)| change.actions != ["no-op"]) {
            let arena = Arena::default();
            let mut effect = Effect::new(Address::new("output").join(name), Action::of(&change.actions));
            effect.add_diff(&differ.output(name, change, &arena)?.1);
            changes.insert(effect.address.as_str().to_owned(), effect);
        }
        // Like a read, an action may only be set off by the change that is cured.
        for action in &differ.plan.action_invocations {
            changes.insert(action.address.as_str().to_owned(), Effect::new(action.address.owned(), Action::Read));
        }
        let message = |diagnostic: &Diagnostic| {
            let lines = diagnostic.lines.iter().filter(|(role, _)| *role == LineRole::Message);
            lines.map(|(_, line)| line.clone()).collect()
        };
        Ok(Self { changes, warnings: diagnostics.iter().map(message).collect() })
    }

    /// Those that `later` changes in another way than this plan does, and than its cures should.
    pub fn altered_in<'e>(&'e self, later: &'e Self, cured: &Cured) -> Vec<&'e Address<'static>> {
        let nothing = Effect::new(Address::default(), Action::NoOp);
        let only_later = later.changes.iter().filter(|(key, _)| !self.changes.contains_key(*key));
        let is_altered = |key: &String| {
            let [old, new] = [self, later].map(|plan| plan.changes.get(key).unwrap_or(&nothing));
            !cured.moved.contains(key.as_str()) && !old.allows(new, |path| cured.holds(key, path))
        };
        self.changes.iter().chain(only_later).filter(|(key, _)| is_altered(key)).map(|(_, it)| &it.address).collect()
    }
}

fn key_of(entry: &ResourceChange) -> String {
    match &entry.deposed {
        Some(key) => format!("{} {}", entry.address.as_str(), &***key),
        None => entry.address.as_str().to_owned(),
    }
}

impl Effect {
    fn new(address: Address<'static>, action: Action) -> Self {
        Self {
            address,
            action,
            moved_from: None,
            known: HashSet::default(),
            open: HashSet::default(),
            noise: Vec::new(),
        }
    }

    fn add_diff(&mut self, diff: &Diff) {
        for difference in &diff.real {
            difference.for_each_leaf(&mut |place| {
                // A new object starts without the zeros that the old one has stored.
                let only_loses_zero =
                    self.action.is_replacement() && place.before.is_all_zero() && place.after.is_missing();
                if place.before.sensitive != place.after.sensitive && place.before.equals(place.after) {
                    // The state has a mark at the index that its block had, so the right order moves it once more.
                    let kind = (hash_of(place.names()), discriminant(&Reason::MarkMoved));
                    self.noise.push(Noise { path: stable_path(place), kind, is_proven: false });
                } else if place.is_new_element() && place.after.is_object() {
                    self.add_new_block(stable_path(place), place.after, &place.rules, diff.root.after);
                } else if !only_loses_zero {
                    self.add_value(stable_path(place), place.after);
                }
            });
        }
        for difference in diff.all_real() {
            let below = |names: &Vec<&str>| {
                stable_path(difference.place).into_iter().chain(names.iter().map(hash_of)).collect()
            };
            match &difference.warning {
                Some(Warning::LeftAtIndex { .. }) => self.open.extend([stable_path(difference.place)]),
                Some(Warning::Inherited { paths, .. }) => self.open.extend(paths.iter().map(below)),
                _ => {}
            }
        }
        for excused in &diff.excused {
            let path = stable_path(excused.place);
            if excused.place.after.is_unknown() {
                self.open.insert(path.clone());
            }
            let kind = (hash_of(excused.place.names()), discriminant(excused.excuse.reason()));
            self.noise.push(Noise { path, kind, is_proven: excused.excuse.verdict() == Verdict::Noise });
        }
    }

    fn add_value(&mut self, path: Path, value: &Value) {
        let below = |step: u64| [&path[..], &[step]].concat();
        for (name, field) in value.fields() {
            self.add_value(below(hash_of(name)), field);
        }
        for (index, element) in value.elements().iter().enumerate() {
            self.add_value(below(index as u64), element);
        }
        if value.is_unknown() {
            self.open.insert(path);
        } else if !value.has_children() {
            self.known.insert((path, if value.is_missing() { None } else { Some(Fingerprint::of_value(value)) }));
        }
    }

    /// It takes the zeros and the server's defaults that stood at its index, so those say nothing of it.
    fn add_new_block(&mut self, path: Path, value: &Value, rules: &Cursor, resource: &Value) {
        let below = |step: u64| [&path[..], &[step]].concat();
        for (name, field) in value.fields() {
            let rules = rules.field(name);
            let is_default =
                rules.defaults().any(|(default, _)| default.holds_in(resource) && field.equals(&default.value));
            if field.is_blocks() {
                for (index, block) in field.elements().iter().enumerate() {
                    self.add_new_block(
                        [below(hash_of(name)), vec![index as u64]].concat(),
                        block,
                        &rules.element(),
                        resource,
                    );
                }
            } else if !field.is_zero() && !is_default {
                self.add_value(below(hash_of(name)), field);
            }
        }
    }

    fn is_open(&self, path: &[u64]) -> bool {
        !self.open.is_empty() && (0..=path.len()).any(|length| self.open.contains(&path[..length]))
    }

    /// Whether `later` is this very change, with less noise or fewer unknown values. A block that is new in a cured list
    /// shifts others than before, so the noise in there may be any.
    fn allows(&self, later: &Self, is_cured: impl Fn(&[u64]) -> bool) -> bool {
        if self.moved_from != later.moved_from {
            return false;
        }
        let may_shrink = !self.open.is_empty() || !self.noise.is_empty();
        let is_action_allowed = match (self.action, later.action) {
            (Action::Read, Action::NoOp) => return true,
            (old, Action::NoOp | Action::Update) if old.is_replacement() => may_shrink,
            (Action::Update, Action::NoOp) => may_shrink,
            (old, new) => old == new,
        };
        let kinds: HashSet<_> = self.noise.iter().map(|noise| noise.kind).collect();
        let shifted: HashSet<_> = later.noise.iter().map(|noise| &noise.path).filter(|path| is_cured(path)).collect();
        let is_free = |path: &Path| self.is_open(path) || shifted.contains(path);
        is_action_allowed
            && self.known.difference(&later.known).all(|(path, _)| self.is_open(path))
            // In a cured list, a value that turns up is one that a block took from another's index.
            && later.known.difference(&self.known).all(|(path, _)| self.is_open(path) && !is_cured(path))
            && later.open.iter().all(is_free)
            && later.noise.iter().all(|noise| kinds.contains(&noise.kind) || is_free(&noise.path))
    }

    pub fn has_noise_at(&self, path: &[u64]) -> bool {
        self.noise.iter().any(|noise| noise.path == path)
    }

    /// Whether the object stays as it is, but for proven noise.
    pub fn changes_nothing(&self) -> bool {
        matches!(self.action, Action::NoOp | Action::Update)
            && self.known.is_empty()
            && self.open.is_empty()
            && self.noise.iter().all(|noise| noise.is_proven)
    }

    /// Whether it is moved, and has noise that only now can be seen.
    pub fn is_moved_with_noise(&self) -> bool {
        self.moved_from.is_some() && !self.noise.is_empty()
    }

    /// Whether Terraform does more than record a move.
    pub fn is_applied(&self) -> bool {
        self.action != Action::NoOp
    }
}
