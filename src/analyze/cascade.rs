//! Noise that spreads: a noisy update defers the data sources that refer to it, and what they feed turns unknown.
//!
//! ```text
//! acme_job.a          tasks reordered                           noise
//! data.acme_job.b     read again, as it depends on a            likely noise, because of a
//! acme_alert.c        url = "..." -> (known after apply)        likely noise, because of b
//! ```
//!
//! Each reference is followed once, so the cost is linear in their number.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::changes::{Changes, Name, names_of};
use crate::config::Referent;
use crate::diff::Consequence;
use crate::plan::Action;
use crate::policy::{self, Verdict};
use crate::value;

/// A read, or one unknown value of an update, that waits on pending changes and on nothing else.
struct Waiter {
    resource: usize,
    /// Its index among what the resource waits for.
    waiting: usize,
    waits_on: BTreeSet<Name>,
}

/// How many real changes each pending name means.
type RealCounts = HashMap<Name, usize>;

/// What follows from noise in each resource, for a second diff of it to excuse.
pub(crate) fn consequences(changes: Changes) -> BTreeMap<usize, Vec<Consequence>> {
    let outcomes = changes.outcomes;
    let mut found: BTreeMap<usize, Vec<Consequence>> = BTreeMap::new();
    let may_follow = outcomes.iter().any(|each| each.action == Action::Read || !each.waiting.is_empty());
    if !may_follow || outcomes.iter().all(|each| each.verdict == Verdict::Real) {
        return found;
    }
    let mut real = RealCounts::default();
    for (at, outcome) in outcomes.iter().enumerate() {
        for name in names_of(changes.entry(at)) {
            *real.entry(name).or_default() += usize::from(outcome.verdict == Verdict::Real);
        }
    }
    let waiters: Vec<_> = (0..outcomes.len()).flat_map(|at| waiters(changes, at, &real)).collect();
    let mut watchers: HashMap<&Name, Vec<usize>> = HashMap::default();
    for (at, waiter) in waiters.iter().enumerate() {
        for name in &waiter.waits_on {
            watchers.entry(name).or_default().push(at);
        }
    }

    let mut is_settled = vec![false; waiters.len()];
    let mut to_try: Vec<_> = (0..waiters.len()).collect();
    while let Some(at) = to_try.pop() {
        let Waiter { resource, waiting, ref waits_on } = waiters[at];
        let verdicts = waits_on.iter().map(|name| if real[name] > 0 { Verdict::Real } else { Verdict::Likely });
        let (false, Some(excuse)) = (is_settled[at], policy::follows_noise(verdicts)) else { continue };
        is_settled[at] = true;
        let own = found.entry(resource).or_default();
        own.push(Consequence { waiting, excuse, causes: waits_on.iter().cloned().collect() });

        let (outcome, entry) = (&outcomes[resource], changes.entry(resource));
        let has_nothing_left =
            outcome.only_waits && own.len() == outcome.waiting.len() && !entry.is_moved_or_imported();
        if outcome.action == Action::Read || has_nothing_left {
            for name in names_of(entry) {
                let count = real.entry(name.clone()).or_insert(1);
                *count -= 1;
                if *count == 0 {
                    to_try.extend(watchers.get(&name).into_iter().flatten());
                }
            }
        }
    }
    for own in found.values_mut() {
        own.sort_by_key(|consequence| consequence.waiting);
    }
    found
}

fn waiters(changes: Changes, resource: usize, pending: &RealCounts) -> Vec<Waiter> {
    let sources = match changes.action(resource) {
        Action::Update => {
            let (module, waiting) = (&changes.entry(resource).module, &changes.outcomes[resource].waiting);
            waiting.iter().map(|references| changes.config().sources(module, references)).collect()
        }
        Action::Read => Vec::from_iter(deferral(changes, resource, pending)),
        _ => Vec::new(),
    };
    // A variable beside a pending resource might have changed too.
    let pending_name = |source| match source {
        Referent::Object(name) if pending.contains_key(&name) => Some(name),
        _ => None,
    };
    let waiter = |(waiting, sources): (usize, Vec<Referent>)| {
        Some(Waiter { resource, waiting, waits_on: sources.into_iter().map(pending_name).collect::<Option<_>>()? })
    };
    sources.into_iter().enumerate().filter_map(waiter).collect()
}

/// What defers the read of a data source to the apply. `None` if the plan cannot tell.
fn deferral(changes: Changes, read: usize, pending: &RealCounts) -> Option<Vec<Referent>> {
    let (entry, config) = (changes.entry(read), changes.config());
    if entry.reason() == "read_because_check_nested" {
        return None;
    }
    let body = config.body(&entry.address)?;
    let arguments = value::load(entry.change.after, entry.change.after_unknown, None)?;
    // A known argument may come from anything, as it is printed.
    let matters = |source: &Referent| match source {
        Referent::Object(name) => pending.contains_key(name),
        Referent::Known => false,
        Referent::Untraceable => true,
    };
    let awaited = config.depends_on(&entry.module, &entry.address).into_iter().map(|each| Referent::Object(each.on));
    let mut found: Vec<_> = awaited.filter(matters).collect();
    for (name, argument) in arguments.fields() {
        if body.has_dynamic_blocks(name, argument) {
            return None;
        }
        let references = body.references(name);
        let sources = config.sources(&entry.module, &references);
        match (argument.holds_unknown && !references.is_empty(), sources.is_empty()) {
            (true, true) => return None,
            (true, false) => found.extend(sources),
            (false, _) => found.extend(sources.into_iter().filter(matters)),
        }
    }
    Some(found)
}
