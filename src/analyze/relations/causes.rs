//! Traces the changes that set no value of their own back to the edits that they follow from.
//!
//! ```text
//! aws_lb.a                       idle_timeout 60 -> 120          an edit
//! module.api.data.aws_subnet.b   read during apply               because module.api depends on aws_lb.a
//! module.api.aws_sg.c            vpc_id -> (known after apply)   the same, through data.aws_subnet.b
//! ```

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::Expectation;
use crate::analyze::changes::{Changes, Name};
use crate::analyze::waits::{Pending, Waits};
use crate::config::{DependsOn, Target, references_in};
use crate::plan::Action;
use crate::value::Value;

/// Edits named for one cause, and names for one follower.
const MAX_NAMED: usize = 4;
/// A longer chain of followers is not followed to its end.
const MAX_DEPTH: usize = 64;

/// Edits, and the changes that only follow from them.
pub(crate) struct Cause {
    /// The first few.
    pub edits: Vec<usize>,
    /// The `depends_on` that passes them on.
    pub depends_on: Option<DependsOn>,
    pub followers: Vec<Follower>,
}

pub(crate) struct Follower {
    pub resource: usize,
    /// The first few of the changing things that it refers to or depends on.
    pub waits_on: Vec<Name>,
    /// The plan shows that it depends on them, but not that its unknown values come from them.
    pub is_guess: bool,
}

/// Where a chain of followers starts.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Start {
    edits: Vec<usize>,
    depends_on: Option<DependsOn>,
}

/// What one follower waits on directly.
struct Dependency {
    waits: Waits,
    /// The first `depends_on` that names one of them.
    depends_on: Option<DependsOn>,
}

struct Tracer<'t, 'c> {
    changes: Changes<'c>,
    pending: &'t Pending<'c>,
    links: &'t IndexMap<usize, Dependency, RandomState>,
    starts: HashMap<Name, Start>,
}

pub(super) fn find<'c>(
    changes: Changes<'c>,
    pending: &'c Pending<'c>,
    expectations: &[Expectation],
    is_paired: &[bool],
) -> Vec<Cause> {
    let edited: HashSet<_> =
        expectations.iter().filter(|each| each.sets_known_value).map(|each| each.resource).collect();
    let mut sources = OldValues::default();
    let followers = changes.real().filter(|at| !is_paired[*at] && !edited.contains(at) && only_follows(changes, *at));
    let followers = followers.filter(|at| !is_rewired(changes, pending, *at, &mut sources));
    let links = followers.map(|at| (at, link(changes, pending, at)));
    let links = links.filter(|(_, link)| !link.waits.names.is_empty()).collect();

    let mut tracer = Tracer { changes, pending, links: &links, starts: HashMap::default() };
    let mut by_start: IndexMap<Start, Vec<Follower>, RandomState> = IndexMap::default();
    for (resource, link) in &links {
        let start = tracer.start(link, 0);
        if !start.edits.is_empty() && !tracer.is_edit(*resource, &start) {
            let waits_on = link.waits.names.iter().take(MAX_NAMED).cloned().collect();
            by_start.entry(start).or_default().push(Follower {
                resource: *resource,
                waits_on,
                is_guess: link.waits.is_guess,
            });
        }
    }
    let cause = |(Start { edits, depends_on }, followers)| Cause { edits, depends_on, followers };
    let mut causes: Vec<_> = by_start.into_iter().map(cause).collect();
    causes.sort_by_key(|cause| !cause.followers.iter().any(|each| changes.entry(each.resource).is_destroyed()));
    causes
}

fn only_follows(changes: Changes, resource: usize) -> bool {
    let (entry, outcome) = (changes.entry(resource), &changes.outcomes[resource]);
    let is_asked_for = matches!(entry.reason(), "replace_because_tainted" | "replace_by_request");
    let is_changed = outcome.action == Action::Update || outcome.action.is_replacement();
    outcome.action == Action::Read
        || (is_changed && outcome.only_turns_unknown && !is_asked_for && !entry.is_moved_or_imported())
}

/// The old text of an attribute, by its resource and name.
type OldValues = HashMap<(usize, String), Option<String>>;

/// Whether an attribute refers to one thing, and its old value does not hold that thing's: it may have referred to another.
fn is_rewired(changes: Changes, pending: &Pending, resource: usize, sources: &mut OldValues) -> bool {
    let entry = changes.entry(resource);
    let (false, Some(body)) = (entry.is_data(), changes.config().body(&entry.address)) else { return false };
    let Some(sides) = changes.sides(resource) else { return false };
    let mut former = |name: &str| {
        let [Target::Object(object)] = &changes.config().targets(&entry.module, &body.references(name))[..] else {
            return None;
        };
        let (source, attribute) =
            (pending.exactly(&object.resource, object.key().unwrap_or_default())?, object.attribute()?);
        let read = || Some(changes.sides(source)?.before.field(attribute).as_str()?.to_owned());
        sources.entry((source, attribute.to_owned())).or_insert_with(read).clone()
    };
    let mut unknown = sides.after.fields().iter().filter(|(_, field)| field.holds_unknown);
    unknown.any(|(name, _)| former(name).is_some_and(|text| !mentions(sides.before.field(name), &text)))
}

fn mentions(value: &Value, text: &str) -> bool {
    value.as_str().is_some_and(|own| own.contains(text)) || value.children().any(|child| mentions(child, text))
}

fn link(changes: Changes, pending: &Pending, resource: usize) -> Dependency {
    let (entry, config) = (changes.entry(resource), changes.config());
    if entry.reason() == "replace_by_triggers" {
        return Dependency { waits: Waits { names: pending.dependencies(resource), is_guess: true }, depends_on: None };
    }
    if changes.action(resource) != Action::Read {
        return Dependency {
            waits: pending.behind(resource, &changes.outcomes[resource].waiting.concat()),
            depends_on: None,
        };
    }
    let Some(body) = config.body(&entry.address) else {
        return Dependency { waits: Waits::default(), depends_on: None };
    };
    let mut depends_on = config.depends_on(&entry.module, &entry.address);
    depends_on.retain(|each| !pending.members(&each.on).is_empty());
    let mut names = config.objects(&entry.module, &references_in(body.json()));
    names.retain(|name| !pending.members(name).is_empty());
    names.extend(depends_on.iter().map(|each| each.on.clone()));
    names.sort_unstable();
    names.dedup();
    Dependency { waits: Waits { names, is_guess: false }, depends_on: depends_on.into_iter().next() }
}

impl Tracer<'_, '_> {
    /// An existing resource cannot refer to a new one unless somebody edited it.
    fn is_edit(&self, follower: usize, start: &Start) -> bool {
        !self.changes.entry(follower).is_data()
            && start.depends_on.is_none()
            && start.edits.iter().any(|edit| self.pending.is_new(*edit))
    }

    fn start(&mut self, link: &Dependency, depth: usize) -> Start {
        let mut start = Start { edits: Vec::new(), depends_on: link.depends_on.clone() };
        for name in &link.waits.names {
            start.join(&self.start_of(name, depth));
        }
        start
    }

    fn start_of(&mut self, name: &Name, depth: usize) -> Start {
        if let Some(known) = self.starts.get(name) {
            return known.clone();
        }
        let mut start = Start::default();
        if depth > MAX_DEPTH {
            return start;
        }
        // A module that holds one of its own followers would lead back here.
        self.starts.insert(name.clone(), Start::default());
        for member in self.pending.members(name) {
            match self.links.get(member).map(|link| self.start(link, depth + 1)) {
                Some(further) if !self.is_edit(*member, &further) => start.join(&further),
                None if self.changes.entry(*member).is_data() => {}
                _ => start.join(&Start { edits: vec![*member], depends_on: None }),
            }
        }
        self.starts.insert(name.clone(), start.clone());
        start
    }
}

impl Start {
    fn join(&mut self, other: &Self) {
        self.edits.extend(&other.edits);
        self.edits.sort_unstable();
        self.edits.dedup();
        self.edits.truncate(MAX_NAMED);
        if self.depends_on.is_none() {
            self.depends_on.clone_from(&other.depends_on);
        }
    }
}
