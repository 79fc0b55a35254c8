//! Traces the changes that set no value of their own back to the edits that they follow from.
//!
//! ```text
//! aws_lb.a                       idle_timeout 60 -> 120          an edit
//! module.api.data.aws_subnet.b   read during apply               because module.api depends on aws_lb.a
//! module.api.aws_sg.c            vpc_id -> (known after apply)   the same, through data.aws_subnet.b
//! ```

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::scene::{Name, Scene};
use super::waits::{Pending, Waits};
use crate::diff::references_in;
use crate::plan::references::Source;
use crate::report::{Action, Cause, Follower, Relations};
use crate::value;

/// Edits named for one cause, and names for one follower.
const MAX_NAMED: usize = 4;
/// A longer chain of followers is not followed to its end.
const MAX_DEPTH: usize = 64;

/// Where a chain of followers starts.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Origin {
    edits: Vec<usize>,
    depends_on: Option<[Name; 2]>,
}

/// What one follower waits on directly.
struct Link {
    waits: Waits,
    /// For each name that a `depends_on` gives, what has that `depends_on`.
    dependents: Vec<[Name; 2]>,
}

struct Tracer<'t, 'p> {
    scene: &'t Scene<'t>,
    pending: &'t Pending<'p>,
    links: &'t IndexMap<usize, Link, RandomState>,
    origins: HashMap<Name, Origin>,
}

pub(super) fn find(scene: &Scene, pending: &Pending, relations: &Relations, is_paired: &[bool]) -> Vec<Cause> {
    let followers = scene.real().filter(|(at, _)| !is_paired[*at] && only_follows(scene, relations, *at));
    let links =
        followers.map(|(at, _)| (at, link(scene, pending, at))).filter(|(_, link)| !link.waits.names.is_empty());
    let links = links.collect();
    let mut tracer = Tracer { scene, pending, links: &links, origins: HashMap::default() };
    let mut causes: IndexMap<Origin, Vec<Follower>, RandomState> = IndexMap::default();
    for (at, link) in &links {
        let origin = tracer.origin(link, 0);
        if !origin.edits.is_empty() && !tracer.is_edit(*at, &origin) {
            let waits_on = link.waits.names.iter().take(MAX_NAMED).map(|name| scene.mask(name)).collect();
            causes.entry(origin).or_default().push(Follower { resource: *at, waits_on, is_guess: link.waits.is_guess });
        }
    }
    let cause = |(Origin { edits, depends_on }, followers)| Cause {
        edits,
        depends_on: depends_on.map(|names: [Name; 2]| names.map(|name| scene.mask(&name))),
        followers,
    };
    let mut causes: Vec<_> = causes.into_iter().map(cause).collect();
    causes.sort_by_key(|cause| !cause.followers.iter().any(|each| scene.resources[each.resource].is_destroyed()));
    causes
}

fn only_follows(scene: &Scene, relations: &Relations, at: usize) -> bool {
    let resource = &scene.resources[at];
    let is_asked_for = matches!(
        resource.action_reason.as_deref().map(|it| &**it),
        Some("replace_because_tainted" | "replace_by_request")
    );
    let is_changed = (resource.action == Action::Update || resource.action.is_replacement()) && !is_asked_for;
    let expected = || relations.expectations_of(at).iter().flat_map(|each| &each.change);
    let sets_nothing = || {
        resource.diff.fields.changes().iter().all(|(_, change)| change.only_turns_unknown())
            && expected().all(|change| change.only_turns_unknown())
    };
    resource.action == Action::Read || (is_changed && !resource.is_moved_or_imported() && sets_nothing())
}

fn link(scene: &Scene, pending: &Pending, at: usize) -> Link {
    let (entry, resource) = (scene.entry(at), &scene.resources[at]);
    let plain = |waits| Link { waits, dependents: Vec::new() };
    if resource.action_reason.as_deref().is_some_and(|reason| &**reason == "replace_by_triggers") {
        return plain(Waits { names: pending.dependencies(at), is_guess: true });
    }
    if resource.action != Action::Read {
        let references: Vec<_> = scene.unknowns[at].iter().flat_map(|unknown| unknown.waits_on.clone()).collect();
        return plain(pending.behind(at, &references));
    }
    let Some(written) = scene.configuration.resource(&entry.address) else { return plain(Waits::default()) };
    let references = value::load(written.expressions, None, None).map(|all| references_in(&all)).unwrap_or_default();
    let sources = scene.configuration.sources(&entry.module, &references);
    let referenced =
        sources.into_iter().filter_map(|source| if let Source::Object(name) = source { Some(name) } else { None });
    let mut dependents = scene.configuration.depends_on(&entry.module, &entry.address, written);
    dependents.retain(|[_, name]| !pending.members(name).is_empty());
    let mut names: Vec<_> = referenced.filter(|name| !pending.members(name).is_empty()).collect();
    names.extend(dependents.iter().map(|[_, name]| name.clone()));
    names.sort_unstable();
    names.dedup();
    Link { waits: Waits { names, is_guess: false }, dependents }
}

impl Tracer<'_, '_> {
    /// An existing resource cannot refer to a new one unless somebody edited it.
    fn is_edit(&self, follower: usize, origin: &Origin) -> bool {
        !self.scene.resources[follower].is_data
            && origin.depends_on.is_none()
            && origin.edits.iter().any(|edit| self.pending.is_new(*edit))
    }

    fn origin(&mut self, link: &Link, depth: usize) -> Origin {
        let mut origin = Origin { edits: Vec::new(), depends_on: link.dependents.first().cloned() };
        link.waits.names.iter().for_each(|name| origin.join(&self.origin_of(name, depth)));
        origin
    }

    fn origin_of(&mut self, name: &Name, depth: usize) -> Origin {
        if let Some(known) = self.origins.get(name).cloned().or((depth > MAX_DEPTH).then(Origin::default)) {
            return known;
        }
        // A module that holds one of its own followers would lead back here.
        self.origins.insert(name.clone(), Origin::default());
        let mut origin = Origin::default();
        for member in self.pending.members(name) {
            match self.links.get(member) {
                Some(link) => {
                    let own = self.origin(link, depth + 1);
                    let is_edit = self.is_edit(*member, &own);
                    origin.join(&if is_edit { Origin { edits: vec![*member], depends_on: None } } else { own });
                }
                None if self.scene.resources[*member].is_data => {}
                None => origin.join(&Origin { edits: vec![*member], depends_on: None }),
            }
        }
        self.origins.insert(name.clone(), origin.clone());
        origin
    }
}

impl Origin {
    fn join(&mut self, other: &Self) {
        self.edits.extend(&other.edits);
        self.edits.sort_unstable();
        self.edits.dedup();
        self.edits.truncate(MAX_NAMED);
        self.depends_on = self.depends_on.take().or_else(|| other.depends_on.clone());
    }
}
