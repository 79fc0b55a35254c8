//! What one change meets in the source: edits, files, and the other resources that it takes values from.

use std::collections::BTreeSet;

use super::edits::Edits;
use crate::analyze::Changes;
use crate::config::source::frame::{Frame, Instance};
use crate::config::source::reach::{Found, Step, Walker, of_some};
use crate::diff::{self, Arena};
use crate::plan::{Action, ResourceChange};

/// A change in more places is walked by its arguments.
const MAX_PATHS: usize = 256;
const META_ARGUMENTS: [&str; 7] =
    ["count", "for_each", "depends_on", "lifecycle", "provider", "provisioner", "connection"];

pub(super) struct Own {
    pub instance: Instance,
    pub met: Found,
    /// The arguments that change. `None` for a new object, in which any may.
    pub changed: Option<BTreeSet<String>>,
}

pub(super) fn walk(walker: &mut Walker, edits: &Edits, changes: Changes, resource: usize) -> Own {
    let (entry, action) = (changes.entry(resource), changes.action(resource));
    let (instance, mut met) = (Instance::of(entry), Found::new());
    let key = |name: &str| vec![Step::Key(name.to_owned())];
    let paths: Vec<_> = match action {
        Action::Create | Action::Read => {
            walker.arguments(&instance).into_iter().filter(|name| !META_ARGUMENTS.contains(name)).map(key).collect()
        }
        Action::Delete | Action::Forget | Action::NoOp => Vec::new(),
        _ => changed_paths(changes, resource),
    };
    walker.block(&instance, &paths, &mut met);

    if matches!(action, Action::Create | Action::Delete | Action::Forget) || entry.moved_from().is_some() {
        existence(walker, &instance, &mut met);
    }
    if action == Action::Read {
        walker.block(&instance, &[key("depends_on")], &mut met);
    }
    if entry.reason() == "replace_by_triggers" {
        walker.block(&instance, &[key("lifecycle")], &mut met);
    } else if action == Action::Update || action.is_replacement() {
        walker.edits_to(&instance, "lifecycle", &mut met);
    }
    for call in instance.frame.calls() {
        let arguments: &[&str] =
            if action == Action::Read { &["source", "version", "depends_on"] } else { &["source", "version"] };
        arguments.iter().for_each(|argument| walker.edits_to(&call, argument, &mut met));
    }
    if action != Action::Update || entry.is_moved_or_imported() {
        refactorings(walker, edits, &instance, &mut met);
    }
    if met.is_empty() && action != Action::Delete {
        provider(walker, changes, entry, &mut met);
    }

    let name = |path: &Vec<Step>| if let Some(Step::Key(name)) = path.first() { Some(name.clone()) } else { None };
    let changed = if action == Action::Update { Some(paths.iter().filter_map(name).collect()) } else { None };
    Own { instance, met, changed }
}

fn changed_paths(changes: Changes, resource: usize) -> Vec<Vec<Step>> {
    let arena = Arena::default();
    let index = changes.outcomes[resource].entry;
    let Ok(facts) = changes.differ.planned(changes.entry(resource), Some(index), &[], &arena) else {
        return Vec::new();
    };
    let mut paths = BTreeSet::new();
    let step = |place: &diff::Place| match place.step {
        diff::Step::Field(name) => Some(Step::Key(name.to_owned())),
        diff::Step::Element(..) => Some(Step::Element),
        diff::Step::Root | diff::Step::Document => None,
    };
    for difference in &facts.diff.real {
        difference.for_each_leaf(&mut |place| {
            paths.extend([place.lineage().into_iter().filter_map(step).collect::<Vec<_>>()])
        });
    }
    // What only the provider sets changes with the rest, and other resources may take it.
    paths.extend(
        facts
            .diff
            .excused
            .iter()
            .filter(|it| it.place.after.is_unknown())
            .filter_map(|it| Some(vec![Step::Key((*it.place.names().first()?).to_owned())])),
    );
    if paths.len() > MAX_PATHS {
        paths = paths.into_iter().map(|path| path.into_iter().take(1).collect()).collect();
    }
    paths.into_iter().collect()
}

/// What decides that the instance is there, in its own block and in each call around it.
fn existence(walker: &mut Walker, instance: &Instance, met: &mut Found) {
    let calls: Vec<_> = instance.frame.calls().collect();
    for block in [instance].into_iter().chain(&calls) {
        let key = |name: &str| Step::Key(name.to_owned());
        walker.block(block, &[vec![key("count")]], met);
        let mut of_keys = Found::new();
        let path = [key("for_each")].into_iter().chain(block.key.as_deref().map(key)).chain([Step::Keys]).collect();
        walker.block(block, &[path], &mut of_keys);
        met.extend(of_keys.into_iter().map(of_some));
    }
}

fn refactorings(walker: &mut Walker, edits: &Edits, instance: &Instance, met: &mut Found) {
    if edits.refactorings.is_empty() {
        return;
    }
    for (frame, name) in instance.names_in_modules() {
        for symbol in edits.refactorings.get(&(frame.key(), name)).into_iter().flatten() {
            walker.block(&Instance { frame: frame.clone(), symbol: symbol.clone(), key: None }, &[Vec::new()], met);
        }
    }
}

/// As with `default_tags`. It is asked last, as every resource has one.
fn provider(walker: &mut Walker, changes: Changes, entry: &ResourceChange, met: &mut Found) {
    let config = changes.config();
    let Some(block) = config.resource(&entry.address) else { return };
    let (Some(provider), Some(key)) = (config.provider(block), &block.provider_config_key) else { return };
    let symbol = format!("provider.{}", key.rsplit(':').next().unwrap_or_default());
    let frame = Frame::of(&provider.module_address);
    walker.block(&Instance { frame, symbol, key: None }, &[Vec::new()], met);
}
