//! Rules that would prove a plan's likely noise, and how to cure noise at its source. The whole output is TOML.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::phrase::first_of;
use crate::analyze::advice::{Obstacle, Remedy};
use crate::escape::escape_json;
use crate::plan::Action;
use crate::policy::{Doubt, Reason, Verdict};
use crate::present::mask::{Masked, MaskedAddress, Shown};
use crate::present::outline::{Length, wording};
use crate::present::report::{Around, Change, Edit, Fold, Reorder, Report, Resource, ShownAdvice, flatten};
use crate::rules::{Equivalence, literal_path};

/// Of the updates that nothing is suggested for.
const MAX_NAMED: usize = 10;

/// One kind of noise at one path of one type.
#[derive(PartialEq, Eq, Hash)]
enum NoiseKind<'r> {
    Order(Vec<&'r Masked>),
    Zeros,
    Layout(Vec<&'r Masked>),
    Unknowns,
    Floats,
}

pub(crate) fn lines(report: &Report) -> Vec<String> {
    let mut paragraphs = Vec::new();
    for plan in &report.plans {
        let stack = if report.plans.len() > 1 { format!("{}: ", plan.name) } else { String::new() };
        paragraphs.extend(plan.advice.iter().filter_map(|advice| cure(&stack, advice)));
    }
    for ((type_name, kind), (resource, folds)) in kinds_of_noise(report) {
        paragraphs.push(advice(type_name, &kind, resource, &folds));
    }
    for ((type_name, path, kind), resource) in hints(report) {
        paragraphs.push(vec![
            format!("# {}: {}.", resource.address, wording::hint(kind)),
            "# Paste this only once you know that the API takes both for one value:".to_owned(),
            "[[rule]]".to_owned(),
            format!("resource = {}", string(type_name)),
            format!("path = {path}"),
            format!("equal = {}", serde_json::json!([kind])),
        ]);
    }
    paragraphs.extend(unhelped(report));

    let notices = report.plans.iter().flat_map(|plan| &plan.notices).map(wording::notice);
    let mut notices: Vec<_> = notices.map(|(words, rest)| format!("# {words}{rest}")).collect();
    if paragraphs.is_empty() {
        notices.push("# Nothing to suggest: no update here needs a rule.".to_owned());
    }
    if !notices.is_empty() {
        paragraphs.insert(0, notices);
    }
    paragraphs.join(&String::new())
}

/// `None` for an order that is unproven or has no known place, of which the paragraph on its noise says all.
fn cure(stack: &str, advice: &ShownAdvice) -> Option<Vec<String>> {
    let mut lines = wording::advice::remedy(advice);
    match (advice.obstacle, &advice.remedy) {
        (Some(Obstacle::Unproven | Obstacle::NoSource), Remedy::Reorder { .. }) => return None,
        (Some(Obstacle::ByHand), _) => {}
        (Some(Obstacle::NoSource), _) => lines.push("`tfsift fix` writes that where it safely can.".to_owned()),
        (Some(why), _) => {
            lines.push(format!("`tfsift fix` leaves that to you, as {}.", wording::advice::obstacle(why)))
        }
        (None, _) => {
            lines.push("`tfsift fix` tries that, and keeps it if a second plan shows that it worked.".to_owned())
        }
    }
    lines.first_mut()?.insert_str(0, &format!("{stack}{}: ", wording::advice::subject(advice)));
    Some(lines.iter().map(|line| format!("# {line}")).collect())
}

/// One plan cannot tell an edit from a difference that comes back, so a rule may help with any update.
fn unhelped(report: &Report) -> Option<Vec<String>> {
    let resources = report.plans.iter().flat_map(|plan| &plan.resources);
    let is_open = |each: &&Resource| each.action == Action::Update && each.verdict != Verdict::Noise;
    let open: Vec<_> = resources.filter(is_open).map(|each| &each.address).collect();
    if open.is_empty() {
        return None;
    }
    Some(vec![
        format!("# These updates count as changes: {}.", first_of(MAX_NAMED, open.into_iter())),
        "# If one is back after every apply, `tfsift apply --learn` finds that out, and writes the rules.".to_owned(),
        "# If you know it to be noise, `tfsift suggest --only ADDRESS` prints rules for its very values.".to_owned(),
    ])
}

/// For each type and kind, the first resource that has it, and all such folds.
fn kinds_of_noise(report: &Report) -> IndexMap<(&str, NoiseKind<'_>), (&Resource, Vec<&Fold>)> {
    let mut kinds: IndexMap<_, (_, Vec<_>)> = IndexMap::new();
    let cured = cured_orders(report);
    for (resource, fold) in report.plans.iter().flat_map(|plan| plan.folds()) {
        let is_open = fold.excuse.doubt() == Some(&Doubt::NoRule);
        let kind = match fold.excuse.reason() {
            Reason::Reordered { .. } if cured.contains(&(&resource.address, dotted(fold).as_str())) => continue,
            Reason::Reordered { .. } => NoiseKind::Order(fold.path.names()),
            Reason::ZeroForNull if is_open => NoiseKind::Zeros,
            Reason::Layout(_) if is_open => NoiseKind::Layout(fold.path.names()),
            // In a real update it is no fault that computed values turn unknown.
            Reason::Computed if resource.verdict != Verdict::Real => NoiseKind::Unknowns,
            Reason::SameNumber | Reason::NothingVisible => NoiseKind::Floats,
            _ => continue,
        };
        kinds.entry((resource.type_name.as_str(), kind)).or_insert((resource, Vec::new())).1.push(fold);
    }
    kinds
}

/// The addresses and paths of the lists that `fix` puts in order.
fn cured_orders(report: &Report) -> HashSet<(&MaskedAddress, &str)> {
    let (mut cured, mut left) = (HashSet::default(), HashSet::default());
    for advice in report.plans.iter().flat_map(|plan| &plan.advice) {
        if let Remedy::Sort { path, .. } | Remedy::Reorder { path } = &advice.remedy {
            let lists = advice.addresses.iter().map(|address| (address, path.as_str()));
            if advice.obstacle.is_none() { cured.extend(lists) } else { left.extend(lists) }
        }
    }
    &cured - &left
}

fn dotted(fold: &Fold) -> String {
    fold.path.names().iter().map(|name| name.as_str()).collect::<Vec<_>>().join(".")
}

/// For each type, path and kind of hint, the first update that has it.
fn hints(report: &Report) -> IndexMap<(&str, String, Equivalence), &Resource> {
    let mut hints = IndexMap::new();
    for resource in report.plans.iter().flat_map(|plan| &plan.resources).filter(|each| each.action == Action::Update) {
        for leaf in flatten(&resource.diff.fields.changes()) {
            // In a document null is a value like any other, so the report gives no hint of this.
            let is_null = matches!(
                leaf.around[..],
                [
                    ..,
                    Around::Change(_),
                    Around::Change(Change { edit: Edit::Add(Shown::Null) | Edit::Remove(Shown::Null), .. })
                ]
            );
            if let Some(kind) =
                if is_null { Some(Equivalence::Empty) } else { leaf.change.and_then(|change| change.hint) }
                && let Some(path) = path(&leaf.path.names())
            {
                hints.entry((resource.type_name.as_str(), path, kind)).or_insert(resource);
            }
        }
    }
    hints
}

fn advice(type_name: &str, topic: &NoiseKind, resource: &Resource, folds: &[&Fold]) -> Vec<String> {
    let found = |verdict| wording::folds(folds.iter().copied(), verdict, Length::Full);
    let mut lines = vec![format!(
        "# {}: {}.",
        resource.address,
        found(Verdict::Likely).or_else(|| found(Verdict::Noise)).unwrap_or_default()
    )];
    let mut say = |text: &str| lines.extend(text.lines().map(|line| format!("# {line}")));
    let mut settings = Vec::new();
    match topic {
        NoiseKind::Order(names) => {
            let Some((fold, Some(reorder))) = folds.first().map(|fold| (fold, fold.reorder())) else {
                return lines;
            };
            if fold.verdict() == Verdict::Noise {
                say(&cure_order(reorder, fold).join("\n"));
            } else {
                say(
                    "If their order matters, this change is real. If not, a rule proves it, and `tfsift fix` may then cure it.",
                );
            }
            if fold.excuse.doubt() == Some(&Doubt::NoRule)
                && let Some(path) = path(names)
            {
                say("Paste this only once you know that their order means nothing to the API:");
                settings.push(format!("path = {path}"));
                let key: Vec<_> = reorder.key.iter().map(|field| string(field)).collect();
                if !key.is_empty() {
                    settings.push(format!("key = [{}]", key.join(", ")));
                }

                settings.push("order = \"ignore\"".to_owned());
            }
        }
        NoiseKind::Zeros => {
            say("Paste this only if the provider is built on SDKv2, which cannot tell null from \"\", 0 or false:");
            settings.push("sdkv2 = true".to_owned());
        }
        NoiseKind::Layout(names) => {
            say("To cure it, write the document with jsonencode or yamlencode, which keep one layout.");
            if let Some(path) = path(names) {
                say("Paste this only if the API parses the document, and no program receives its text:");
                settings.extend([format!("path = {path}"), "document = \"parsed\"".to_owned()]);
            }
        }
        NoiseKind::Unknowns => say("No rule can prove an unknown value unchanged; `--trust likely` accepts these.\n\
             For the provider's author: give computed attributes that an update keeps the UseStateForUnknown plan modifier.\n\
             If nothing else differs, a fraction may be held at two precisions: a float64 attribute cures that."),
        NoiseKind::Floats => {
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
        lines.push(format!("That order, for `{}`, is:", fold.path));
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
    let path = literal_path(&names.iter().map(|name| name.as_str()).collect::<Vec<_>>())?;
    if names.iter().any(|name| name.hides_something()) { None } else { Some(string(&path)) }
}
