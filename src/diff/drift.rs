//! Narrows drift to the attributes that the plan depends on, as Terraform does.

use foldhash::HashMap;
use serde_json::Value as Json;

use crate::plan::paths::{ListedStep, Paths, SortedPaths};
use crate::plan::{Address, Plan};
use crate::value::{self, Kind, Value};

/// The paths of `relevant_attributes`, by resource.
pub(crate) struct Relevance<'p> {
    paths: HashMap<&'p str, Vec<&'p Vec<Json>>>,
    pub(super) is_refresh_only: bool,
}

impl<'p> Relevance<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let mut paths: HashMap<_, Vec<_>> = HashMap::default();
        for relevant in &plan.relevant_attributes {
            paths.entry(relevant.resource.as_str()).or_default().push(&relevant.attribute);
        }
        Self { paths, is_refresh_only: plan.is_refresh_only() }
    }

    /// Terraform takes only those that name this very instance, or nothing at all.
    pub(super) fn paths(&self, instance: &Address) -> SortedPaths<'p> {
        SortedPaths::new([instance.as_str(), ""].iter().filter_map(|name| self.paths.get(name)).flatten().copied())
    }
}

/// `before`, with only the relevant parts of `after`.
pub(super) fn narrow<'a>(before: &Value<'a>, after: &Value<'a>, paths: Paths) -> Value<'a> {
    if paths.is_empty() {
        return before.clone();
    }
    if paths.ends_here() || before.sensitive || after.sensitive {
        return after.clone();
    }
    if after.is_list() && (before.is_list() || before.is_missing()) {
        let elements = (0..before.elements().len().max(after.elements().len())).map(|at| {
            let inner = paths.through(ListedStep::Index(at as u64));
            let inner = if inner.is_empty() { paths.through(ListedStep::Name(&at.to_string())) } else { inner };
            narrow(before.element(at), after.element(at), inner)
        });
        return Value::list(elements.filter(|element| !matches!(element.kind, Kind::Absent)).collect());
    }
    if !after.is_object() || !(before.is_object() || before.is_missing()) {
        return after.clone();
    }
    let fields = value::union(before, after).map(|(name, _, _)| {
        (name.to_owned().into(), narrow(before.field(name), after.field(name), paths.through(ListedStep::Name(name))))
    });
    Value::new(Kind::Object(fields.filter(|(_, field)| !matches!(field.kind, Kind::Absent)).collect()))
}
