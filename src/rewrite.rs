//! The plan in Terraform's own format, with noise taken out. Whatever is not rewritten is copied as it was.

use std::borrow::Cow;
use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};

use crate::diff::{Detail, Diff, Pairing, Place, Step};
use crate::plan::Action;
use crate::policy::Verdict;
use crate::present::report::{PlanReport, Resource, Trust};
use crate::value::{MAX_DEPTH, RawText, marks_any};

/// A plan's JSON, and how the lists of each resource in its report were aligned.
pub(crate) struct AlignedPlan<'o> {
    pub json: &'o str,
    pub alignments: Vec<Vec<Alignment>>,
}

/// A list whose reorder was excused.
#[derive(Debug)]
pub(crate) struct Alignment {
    pub before_path: Vec<Json>,
    after_path: Vec<Json>,
    /// Indexes before and after.
    pub pairs: Vec<(usize, usize)>,
    verdict: Verdict,
}

/// Inner lists come first. Nothing in a string is rewritten.
pub(crate) fn alignments(diff: &Diff) -> Vec<Alignment> {
    let mut found = Vec::new();
    for excused in diff.excused.iter().filter(|each| !each.place.is_in_document()) {
        if let Detail::Reorder { lists, verdict, .. } = excused.detail
            && !lists.is_mirrored
        {
            let (before_path, after_path) = (path(excused.place, Pairing::before), path(excused.place, Pairing::after));
            found.push(Alignment { before_path, after_path, pairs: lists.sequence.clone(), verdict });
        }
    }
    found
}

fn path(place: &Place, index: fn(Pairing) -> Option<usize>) -> Vec<Json> {
    let step = |place: &Place| match place.step {
        Step::Field(name) => Some(json!(name)),
        Step::Element(pairing, _) => Some(json!(index(pairing))),
        Step::Root | Step::Document => None,
    };
    place.lineage().into_iter().filter_map(step).collect()
}

type RawObject<'a> = IndexMap<String, Cow<'a, RawValue>>;

const BEFORE: [&str; 2] = ["before", "before_sensitive"];
const AFTER: [&str; 3] = ["after", "after_sensitive", "after_unknown"];

fn object(json: &str) -> serde_json::Result<RawObject<'_>> {
    let fields: IndexMap<String, &RawValue> = serde_json::from_str(json)?;
    Ok(fields.into_iter().map(|(name, raw)| (name, Cow::Borrowed(raw))).collect())
}

fn raw(value: &impl Serialize) -> serde_json::Result<Cow<'static, RawValue>> {
    to_raw_value(value).map(Cow::Owned)
}

pub(crate) fn rewrite(
    original: &AlignedPlan,
    report: &PlanReport,
    trust: Trust,
    out: impl std::io::Write,
) -> serde_json::Result<()> {
    let mut plan = object(original.json)?;
    if !report.resources.is_empty()
        && let Some(list) = plan.get_mut("resource_changes")
    {
        let entries: Vec<&RawValue> = serde_json::from_str(list.get())?;
        let mut entries: Vec<_> = entries.into_iter().map(Cow::Borrowed).collect();
        // A replacement keeps its order, which its `replace_paths` may index.
        for (resource, alignments) in
            report.resources.iter().zip(&original.alignments).filter(|(resource, _)| resource.action == Action::Update)
        {
            if let Some(entry) = entries.get_mut(resource.entry) {
                *entry = rewrite_entry(entry.get(), resource, alignments, trust)?;
            }
        }
        *list = raw(&entries)?;
    }
    serde_json::to_writer(out, &plan)
}

fn rewrite_entry(
    json: &str,
    resource: &Resource,
    alignments: &[Alignment],
    trust: Trust,
) -> serde_json::Result<Cow<'static, RawValue>> {
    let mut entry = object(json)?;
    if let Some(raw_change) = entry.get_mut("change") {
        let mut fields = object(raw_change.get())?;
        // Only values and masks are opened. Any other field may be nested without limit.
        let mut change = json!({});
        for name in BEFORE.into_iter().chain(AFTER) {
            if let Some(field) = fields.get(name) {
                change[name] = open(field)?;
            }
        }
        let trusted = if trust == Trust::Likely { Verdict::Likely } else { Verdict::Noise };
        let is_trusted = |alignment: &&Alignment| alignment.verdict <= trusted;
        // Inner lists come first, while the indexes that lead to them still hold.
        for alignment in alignments.iter().filter(is_trusted) {
            align(&mut change, alignment);
        }
        if !resource.counts(trust) {
            turn_into_no_op(&mut change);
        }
        for (name, value) in change.as_object().into_iter().flatten() {
            fields.insert(name.clone(), raw(value)?);
        }
        *raw_change = raw(&fields)?;
    }
    raw(&entry)
}

/// Sifting refuses whatever is too deep, except a mask that marks nothing, which it never opens. `false` says the same.
fn open(field: &RawValue) -> serde_json::Result<Json> {
    if depth(field.get()) > MAX_DEPTH {
        let too_deep = || serde::de::Error::custom("a value is nested too deeply");
        return if marks_any(Some(RawText(field.get()))) { Err(too_deep()) } else { Ok(json!(false)) };
    }
    let mut reader = serde_json::Deserializer::from_str(field.get());
    // serde_json's own limit is a level short of ours.
    reader.disable_recursion_limit();
    serde::Deserialize::deserialize(&mut reader)
}

/// The levels of lists and objects in valid JSON.
fn depth(json: &str) -> usize {
    let (mut bytes, mut in_string, mut level, mut deepest) = (json.bytes(), false, 0_usize, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => level += 1,
            b']' | b'}' if !in_string => level = level.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(level);
    }
    deepest
}

/// Puts paired elements at equal indexes, in the order of after, and the others behind them.
fn align(change: &mut Json, alignment: &Alignment) {
    let (before, after): (Vec<_>, Vec<_>) = alignment.pairs.iter().copied().unzip();
    let sides = BEFORE.map(|name| (name, &alignment.before_path, &before)).into_iter();
    for (name, path, first) in sides.chain(AFTER.map(|name| (name, &alignment.after_path, &after))) {
        let list = path.iter().fold(change.get_mut(name), |value, step| match step.as_u64() {
            Some(index) => value?.get_mut(index as usize),
            None => value?.get_mut(step.as_str()?),
        });
        if let Some(Json::Array(elements)) = list.filter(|list| **list != json!([])) {
            let paired: HashSet<_> = first.iter().copied().collect();
            let order: Vec<_> =
                first.iter().copied().chain((0..elements.len()).filter(|at| !paired.contains(at))).collect();
            *elements = order.into_iter().map(|at| elements.get_mut(at).map_or(json!(false), Json::take)).collect();
        }
    }
}

fn turn_into_no_op(change: &mut Json) {
    let Some(change) = change.as_object_mut() else { return };
    change.insert("actions".into(), json!(["no-op"]));
    change.insert("after".into(), change.get("before").cloned().unwrap_or_default());
    change.insert("after_unknown".into(), json!({}));
    if let (Some(before), Some(after)) = (change.get("before_sensitive"), change.get("after_sensitive")) {
        // A mark that failed to follow its block is on one side only.
        let marks = either(before, after);
        change.extend([("before_sensitive".into(), marks.clone()), ("after_sensitive".into(), marks)]);
    }
}

fn either(before: &Json, after: &Json) -> Json {
    match (before, after) {
        (Json::Array(old), Json::Array(new)) => {
            old.iter().enumerate().map(|(at, old)| either(old, new.get(at).unwrap_or(&Json::Null))).collect()
        }
        (Json::Object(old), Json::Object(new)) => {
            let merged = new.iter().map(|(name, mask)| (name.clone(), either(&before[name], mask)));
            old.clone().into_iter().chain(merged).collect()
        }
        (Json::Null | Json::Bool(false), marks) if !marks.is_null() => marks.clone(),
        (_, Json::Bool(true)) => Json::Bool(true),
        (marks, _) => marks.clone(),
    }
}
