//! Rules that would prove a plan's likely noise, and how to cure noise at its source. The whole output is TOML.

use indexmap::IndexMap;

use crate::escape::escape_json;
use crate::plan::Action;
use crate::policy::{Doubt, Reason, Verdict};
use crate::present::mask::Masked;
use crate::present::outline::{Length, wording};
use crate::present::report::{Change, Edit, Fields, Fold, Reorder, Report, Resource};
use crate::rules::Equivalence;

const CURE_SHIFT: &str = "\
A moved block cannot cure that, as the index that it names still exists. Use for_each with a key that stays.
Make that change alone first, and `tfsift --format moved` prints a block for each instance.";

/// One kind of noise at one path of one type.
#[derive(PartialEq, Eq, Hash)]
enum Topic<'r> {
    Order(Vec<&'r Masked>),
    Zeros,
    Layout(Vec<&'r Masked>),
    Unknowns,
    Floats,
}

pub(super) fn lines(report: &Report) -> Vec<String> {
    let mut topics: IndexMap<(&str, Topic), (&Resource, Vec<&Fold>)> = IndexMap::new();
    for (resource, fold) in report.plans.iter().flat_map(|plan| plan.folds()) {
        let is_open = fold.excuse.doubt() == Some(&Doubt::NoRule);
        let topic = match fold.excuse.reason() {
            Reason::Reordered { .. } => Topic::Order(fold.path.names()),
            Reason::ZeroForNull if is_open => Topic::Zeros,
            Reason::Layout(_) if is_open => Topic::Layout(fold.path.names()),
            // In a real update it is no fault that computed values turn unknown.
            Reason::Computed if resource.verdict != Verdict::Real => Topic::Unknowns,
            Reason::SameNumber | Reason::NothingVisible => Topic::Floats,
            _ => continue,
        };
        topics.entry((&resource.type_name, topic)).or_insert((resource, Vec::new())).1.push(fold);
    }
    let mut lines: Vec<_> = report
        .plans
        .iter()
        .flat_map(|plan| &plan.notices)
        .map(wording::notice)
        .map(|(words, rest)| format!("# {words}{rest}"))
        .collect();
    for ((type_name, topic), (resource, folds)) in &topics {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.extend(advice(type_name, topic, resource, folds));
    }
    let mut hints: IndexMap<_, &Resource> = IndexMap::new();
    for resource in report.plans.iter().flat_map(|plan| &plan.resources).filter(|each| each.action == Action::Update) {
        let Fields::Changed(changes) = &resource.diff.fields else { continue };
        for (name, change) in changes {
            find_hints(change, &mut vec![name], &mut |names, kind| {
                if let Some(path) = path(names) {
                    hints.entry((&*resource.type_name, path, kind)).or_insert(resource);
                }
            });
        }
    }
    for ((type_name, path, kind), resource) in &hints {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.extend([
            format!("# {}: {}.", resource.address, wording::hint(*kind)),
            "# Paste this only once you know that the API takes both for one value:".to_owned(),
            "[[rule]]".to_owned(),
            format!("resource = {}", string(type_name)),
            format!("path = {path}"),
            format!("equal = {}", serde_json::json!([kind])),
        ]);
    }
    let shifts: Vec<_> = report.plans.iter().flat_map(|plan| &plan.relations.shifts).collect();
    for shift in &shifts {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.push(format!(
            "# {}: {} of a count shifted.",
            shift.family,
            wording::plural(shift.handovers.len(), "instance")
        ));
        lines.extend(CURE_SHIFT.lines().map(|line| format!("# {line}")));
    }
    if topics.is_empty() && hints.is_empty() && shifts.is_empty() {
        lines.push("# Nothing to suggest: no rule would hide more of this plan.".to_owned());
    }
    lines
}

/// Calls `found` with the path of each change that has a hint.
fn find_hints<'c>(change: &'c Change, names: &mut Vec<&'c Masked>, found: &mut dyn FnMut(&[&Masked], Equivalence)) {
    change.hint.into_iter().for_each(|kind| found(names, kind));
    match &change.edit {
        Edit::Fields { fields, .. } => {
            for (name, change) in fields {
                names.push(name);
                find_hints(change, names, found);
                names.pop();
            }
        }
        Edit::Elements(elements) => elements
            .changed()
            .filter_map(|element| element.change.as_ref())
            .for_each(|change| find_hints(change, names, found)),
        _ => {}
    }
}

fn advice(type_name: &str, topic: &Topic, resource: &Resource, folds: &[&Fold]) -> Vec<String> {
    let found = |verdict| wording::folds(folds.iter().copied(), verdict, Length::Full);
    let mut lines = vec![format!(
        "# {}: {}.",
        resource.address,
        found(Verdict::Likely).or_else(|| found(Verdict::Noise)).unwrap_or_default()
    )];
    let mut say = |text: &str| lines.extend(text.lines().map(|line| format!("# {line}")));
    let mut settings = Vec::new();
    match topic {
        Topic::Order(names) => {
            let Some((fold, Some(reorder))) = folds.first().map(|fold| (fold, fold.reorder())) else {
                return lines;
            };
            if fold.verdict() == Verdict::Noise {
                cure_order(reorder, fold).iter().for_each(|line| say(line));
            } else {
                say(
                    "If their order matters, this change is real. If not, a rule proves it, and `suggest` then gives the cure.",
                );
            }
            if let Some(path) = path(names).filter(|_| fold.excuse.doubt() == Some(&Doubt::NoRule)) {
                say("Paste this only once you know that their order means nothing to the API:");
                settings.push(format!("path = {path}"));
                settings.extend((!reorder.key.is_empty()).then(|| {
                    format!("key = [{}]", reorder.key.iter().map(|field| string(field)).collect::<Vec<_>>().join(", "))
                }));
                settings.push("order = \"ignore\"".to_owned());
            }
        }
        Topic::Zeros => {
            say("Paste this only if the provider is built on SDKv2, which cannot tell null from \"\", 0 or false:");
            settings.push("sdkv2 = true".to_owned());
        }
        Topic::Layout(names) => {
            say("To cure it, write the document with jsonencode or yamlencode, which keep one layout.");
            if let Some(path) = path(names) {
                say("Paste this only if the API parses the document, and no program receives its text:");
                settings.extend([format!("path = {path}"), "document = \"parsed\"".to_owned()]);
            }
        }
        Topic::Unknowns => say("No rule can prove an unknown value unchanged; `--trust likely` accepts these.\n\
             For the provider's author: give computed attributes that an update keeps the UseStateForUnknown plan modifier.\n\
             If nothing else differs, a fraction may be held at two precisions: a float64 attribute cures that."),
        Topic::Floats => {
            say("For the provider's author: if a fraction is held at two precisions, make it a float64 attribute.")
        }
    }
    if !settings.is_empty() {
        lines.extend(["[[rule]]".to_owned(), format!("resource = {}", string(type_name))]);
    }
    [lines, settings].concat()
}

fn cure_order(reorder: &Reorder, fold: &Fold) -> Vec<String> {
    let name = fold.path.names().pop().map_or("block", |name| name);
    let mut lines = vec!["To cure it at the source, write them in the order in which the API returns them.".to_owned()];
    if !reorder.stored_order.is_empty() {
        lines.push(format!("For {} that is:", fold.path));
        lines.extend(reorder.stored_order.iter().map(|label| format!("  {}", wording::label(label))));
    }
    if let [key] = reorder.key.as_slice() {
        lines.push(format!("If that is sorted by {key}, a for_each over a map keyed by {key} keeps it so:"));
        lines.push(format!("  for_each = {{ for {name} in var.{name} : {name}.{key} => {name} }}"));
    }
    lines.push(format!("For the provider's author: make {name} a set type."));
    lines
}

/// JSON's escapes are TOML's too.
fn string(text: &str) -> String {
    escape_json(&serde_json::Value::from(text).to_string())
}

/// `None` if a rule cannot name it and nothing else.
fn path(names: &[&Masked]) -> Option<String> {
    let is_literal = |name: &&Masked| !name.is_empty() && !name.contains(['*', '?', '"']) && !name.hides_something();
    let segment = |name: &&Masked| if name.contains(['.', '[']) { format!("\"{name}\"") } else { name.to_string() };
    names.iter().all(is_literal).then(|| string(&names.iter().map(segment).collect::<Vec<_>>().join(".")))
}
