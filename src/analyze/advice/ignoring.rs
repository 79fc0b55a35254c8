//! Finds the real changes that come back by design, and that `ignore_changes` would stop. That also stops edits, so only a
//! person may write it.

use foldhash::HashSet;

use super::written::Finder;
use super::{Advice, Remedy, dotted};
use crate::analyze::{Changes, Restores};
use crate::config::source::tree::{Form, Node};
use crate::config::{Target, Written};
use crate::diff::{Place, ResourceDiff, Step};
use crate::hcl;
use crate::rules::{CONVENTIONS, matches};

/// Their result is another on every plan.
const STAMPS: [&str; 4] = ["timestamp", "plantimestamp", "uuid", "bcrypt"];

pub(super) fn advise<'v>(
    changes: Changes<'v>,
    resource: usize,
    facts: &ResourceDiff<'v>,
    finder: &Finder,
) -> Vec<Advice> {
    let mut places = Vec::new();
    for difference in &facts.diff.real {
        difference.for_each_leaf(&mut |place| places.push(place));
    }
    let drift = changes.differ.drift_of(facts.entry);
    let restores = drift.map(|drift| Restores::find(changes.differ, facts, drift)).unwrap_or_default();

    let mut found = Vec::new();
    for place in places {
        if place.original.is_some() || place.lineage().iter().any(|around| around.before.sensitive) {
            continue;
        }
        let mut add = |remedy| found.push(Advice::by_hand(resource, remedy, finder.nearest(facts.entry, place)));
        if place.after.is_unknown() && place.before.fields().iter().any(|(key, _)| is_ignored_by_project(place, key)) {
            add(Remedy::IdleRule { path: dotted(place) });
        }
        let Some(path) = reference(place) else { continue };
        let is_size = |name| CONVENTIONS.scaled.iter().any(|pattern| matches(pattern, name));
        if is_stamp(changes, facts, place, finder) {
            add(Remedy::IgnoreStamp { path: dotted(place), ignored: stamped_keys(place, path) });
        } else if restores.is_at(place) && place.name().is_some_and(is_size) {
            add(Remedy::IgnoreScaling { path });
        }
    }
    found
}

fn is_ignored_by_project(map: &Place, key: &str) -> bool {
    map.rules.field(key).ignored().is_some_and(|rule| rule.is_own())
}

/// As `ignore_changes` names it. `None` if that would take an index, which may soon mean another block.
fn reference(place: &Place) -> Option<String> {
    let Some(parent) = place.parent else { return Some(String::new()) };
    let start = reference(parent)?;
    Some(match (parent.step, place.step) {
        (Step::Root, Step::Field(name)) => name.to_owned(),
        (Step::Field(_), Step::Field(key)) if !place.before.has_children() => format!("{start}[{}]", hcl::literal(key)),
        (_, Step::Field(name)) => format!("{start}.{name}"),
        (_, Step::Element(..)) if parent.before.elements().len() == 1 && !parent.rules.is_set() => {
            format!("{start}[0]")
        }
        _ => return None,
    })
}

/// One unknown value makes some providers plan the whole map as unknown. The old values tell which it is.
fn stamped_keys(place: &Place, whole: String) -> Vec<String> {
    let is_date = |text: &str| matches!(text.as_bytes(), [b'2', _, _, _, b'-', _, _, b'-', ..]);
    let mut keys = Vec::new();
    for (key, old) in place.before.fields() {
        if old.as_str().is_some_and(is_date) || is_ignored_by_project(place, key) {
            keys.push(format!("{whole}[{}]", hcl::literal(key)));
        }
    }
    if keys.is_empty() { vec![whole] } else { keys }
}

fn is_stamp(changes: Changes, facts: &ResourceDiff, place: &Place, finder: &Finder) -> bool {
    let entry = facts.entry;
    if let (Ok(code), Ok(directory)) = (finder.code(entry, place), finder.directory(&entry.module))
        && calls_for_stamp(code, &directory.module().symbols)
    {
        return true;
    }
    // Without the source: it is unknown, though nothing that it refers to is.
    let (Some(body), true) = (facts.setting.body, place.after.is_unknown()) else { return false };
    let (Written::Expression(references) | Written::InExpression(references)) =
        place.origins(body).written(place.after)
    else {
        return false;
    };
    let may_wait = |target: &Target| matches!(target, Target::Object(_) | Target::Untraceable(_));
    !facts.setting.has_unknown_inputs || !changes.config().targets(&entry.module, &references).iter().any(may_wait)
}

/// Also through the locals among `symbols`.
fn calls_for_stamp(code: &Node, symbols: &Node) -> bool {
    let (mut unread, mut seen) = (vec![code], HashSet::default());
    while let Some(node) = unread.pop() {
        if matches!(&node.form, Form::Call(function) if STAMPS.contains(&function.as_str())) {
            return true;
        }
        match (&node.form, &node.children[..]) {
            (Form::Attribute(name), [object]) if object.form == Form::Name("local".to_owned()) => {
                if seen.insert(name) {
                    unread.extend(symbols.get(&format!("local.{name}")));
                }
            }
            // Only a part of the object is wanted, and the stamp may be in another.
            (Form::Attribute(_) | Form::Index, _) => {}
            (_, children) => unread.extend(children),
        }
    }
    false
}
