//! A name and a digest for each change of a report.
//!
//! A digest is made of the action, the paths and the masked values, and of nothing that words them. The digest of a
//! secret could be guessed, so all masked values count as one.

use base64::prelude::{BASE64_STANDARD_NO_PAD as BASE64, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::plan::Action;
use crate::policy::Verdict;
use crate::present::mask::{Masked, Shown};
use crate::present::report::{Change, Edit, Element, Fold, PlanReport, Resource};
use crate::value::Sides;

const DIGEST_BYTES: usize = 12;
/// The attributes that say which object is destroyed. Stored digests depend on this list, so it is part of their format.
const IDENTITY: [&str; 3] = ["id", "arn", "name"];

/// One change of a report. Comments store it, so its fields keep their names.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct ChangeDigest {
    /// Empty where a comment is always for one stack.
    pub stack: String,
    pub name: String,
    /// Terraform's words for what happens to a resource.
    pub actions: Vec<String>,
    /// Empty if it is not known.
    pub digest: String,
    #[serde(skip)]
    pub sets_masked_value: bool,
    /// It has a provisioner or an unknown value, an edit to which would leave its digest as it is.
    #[serde(skip)]
    pub may_hide_edit: bool,
}

/// Proven noise is left out. `stack` is the name to give the plan.
pub(super) fn items(plan: &PlanReport, stack: &str) -> Vec<ChangeDigest> {
    let mut items = Vec::new();
    for resource in plan.resources.iter().filter(|resource| resource.verdict != Verdict::Noise) {
        let actions = resource.actions.iter().map(Masked::to_string).collect();
        items.push(ChangeDigest { actions, ..of_resource(resource) });
    }
    if plan.is_refresh_only {
        items.extend(plan.drift.iter().map(of_resource));
    }
    for resource in &plan.deferred {
        let item = of_resource(resource);
        items.push(ChangeDigest { name: format!("{} (deferred)", item.name), ..item });
    }
    for (name, change) in &plan.outputs {
        let mut facts = Facts::default();
        facts.change("", change);
        items.push(facts.into_item(format!("output.{name}")));
    }
    for invocation in &plan.invocations {
        let mut facts = Facts::default();
        facts.fields("", &invocation.arguments.changes());
        items.push(facts.into_item(invocation.address.to_string()));
    }
    for item in &mut items {
        stack.clone_into(&mut item.stack);
    }
    items
}

fn of_resource(resource: &Resource) -> ChangeDigest {
    let mut facts = Facts { may_hide_edit: resource.has_provisioners, ..Facts::default() };
    let actions: Vec<&str> = resource.actions.iter().map(|action| &**action).collect();
    facts.add("", "actions", json!(actions));
    if let Some(address) = &resource.moved_from {
        facts.add("", "moved", json!(address.to_string()));
    }
    if let Some(import) = &resource.import {
        let identity: Vec<_> = import.identity.iter().map(|(name, value)| [&**name, &**value]).collect();
        facts.add("", "import", json!([import.id.as_ref().map(value), identity]));
    }

    let changes = resource.diff.fields.changes();
    let identity: Vec<_> = changes.iter().filter(|(name, _)| IDENTITY.contains(&&**name)).cloned().collect();
    // The other values of a destroyed object may drift between two pushes, and it is the same destroy.
    let is_identified = resource.action == Action::Delete && !identity.is_empty();
    facts.fields("", if is_identified { &identity } else { &changes });
    for fold in resource.diff.folds.iter().filter(|fold| fold.verdict() != Verdict::Noise) {
        facts.fold(fold);
    }

    facts.into_item(match &resource.deposed {
        Some(key) => format!("{} (deposed object {key})", resource.address),
        None => resource.address.to_string(),
    })
}

/// What one change does, as a line for each value. The order of the lines does not count.
#[derive(Default)]
struct Facts {
    lines: Vec<String>,
    may_hide_edit: bool,
    sets_masked_value: bool,
}

impl Facts {
    fn into_item(mut self, name: String) -> ChangeDigest {
        self.lines.sort_unstable();
        let digest = BASE64.encode(&Sha256::digest(self.lines.join("\n"))[..DIGEST_BYTES]);
        ChangeDigest {
            name,
            digest,
            sets_masked_value: self.sets_masked_value,
            may_hide_edit: self.may_hide_edit,
            ..ChangeDigest::default()
        }
    }

    fn add(&mut self, path: &str, kind: &str, detail: Json) {
        self.lines.push(json!([path, kind, detail]).to_string());
    }

    fn set(&mut self, path: &str, before: &Shown, after: &Shown) {
        self.may_hide_edit |= after.holds(Shown::is_awaited);
        self.sets_masked_value |= after.holds(Shown::is_masked);
        self.add(path, "set", json!([value(before), value(after)]));
    }

    fn fields(&mut self, path: &str, fields: &[(Masked, Change)]) {
        for (name, change) in fields {
            self.change(&format!("{path}.{}", json!(&**name)), change);
        }
    }

    fn change(&mut self, path: &str, change: &Change) {
        match &change.edit {
            Edit::Add(after) => self.set(path, &Shown::Null, after),
            Edit::Remove(before) => self.set(path, before, &Shown::Null),
            Edit::Update { before, after } => self.set(path, before, after),
            Edit::Lines(lines) => {
                let [before, after] = lines.whole.0.clone();
                self.set(path, &Shown::Text(before), &Shown::Text(after));
            }
            Edit::Mark { is_now_sensitive, .. } => self.add(path, "mark", json!(is_now_sensitive)),
            Edit::Fields { fields, .. } => self.fields(path, fields),
            Edit::Document { change, .. } | Edit::Expected(Some(change)) => self.change(path, change),
            Edit::Expected(None) => self.set(path, &Shown::Null, &Shown::Unknown),
            Edit::Elements(elements) => {
                for element in elements.changed() {
                    self.element(path, element);
                }
            }
        }
    }

    /// An element goes by its index in the state, which a push does not move.
    fn element(&mut self, list: &str, element: &Element) {
        let pairing = element.pairing.0;
        let place_matters = element.moved.is_some() || element.position.is_some();
        let new_index = if place_matters { pairing.after() } else { None };
        let path = format!("{list}{}", json!([pairing.before(), new_index]));
        match &element.change {
            Some(change) => self.change(&path, change),
            None => self.add(&path, "move", Json::Null),
        }
    }

    /// Likely noise may be a real change, so it counts.
    fn fold(&mut self, fold: &Fold) {
        let path = fold.path.to_string();
        match (fold.reorder(), fold.values.as_ref().map(|values| values.unpack())) {
            (Some(reorder), _) => self.add(&path, "order", json!(reorder.new_order)),
            // What the provider computes anew, such as a timestamp, may drift between two pushes.
            (None, Some(Sides { after: Shown::Unknown, .. })) if !IDENTITY.contains(&&*path) => {
                self.add(&path, "unknown", Json::Null)
            }
            (None, Some(Sides { before, after })) => self.set(&path, &before, &after),
            (None, None) => self.add(&path, "unseen", Json::Null),
        }
    }
}

fn value(shown: &Shown) -> Json {
    match shown {
        Shown::Null | Shown::Varies { .. } => Json::Null,
        Shown::Unknown => json!(["unknown"]),
        Shown::Awaited { names, .. } => json!(["unknown", &**names]),
        Shown::Sensitive(_) | Shown::Copy(_) => json!(["masked"]),
        Shown::Aside(inner) => value(inner),
        Shown::Bool(flag) => json!(flag),
        Shown::Number(text) | Shown::Bare(text) => json!(["bare", &**text]),
        Shown::Text(text) | Shown::Json { text, .. } => json!(&**text),
        Shown::List { elements, .. } => json!(["list", elements.iter().map(value).collect::<Vec<_>>()]),
        Shown::Object { fields, .. } => {
            // Two masked keys may be the same, so this is no map.
            let mut pairs: Vec<_> = fields.iter().map(|(name, field)| (&**name, value(field))).collect();
            pairs.sort_by_key(|(name, _)| *name);
            json!(["object", pairs])
        }
    }
}
