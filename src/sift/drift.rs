//! Narrows drift to the attributes that the plan depends on, as Terraform does.

use foldhash::HashMap;
use serde_json::Value as Json;

use crate::plan::paths::{Paths, SortedPaths, Step};
use crate::plan::{Address, Plan};
use crate::value::{self, Kind, Value};

/// The paths of `relevant_attributes`, by resource.
pub(super) struct Relevance<'p>(HashMap<&'p str, Vec<&'p Vec<Json>>>);

impl<'p> Relevance<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let mut paths: HashMap<_, Vec<_>> = HashMap::default();
        for relevant in &plan.relevant_attributes {
            paths.entry(relevant.resource.as_str()).or_default().push(&relevant.attribute);
        }
        Self(paths)
    }

    /// A reference names an instance, or a resource with all its instances.
    pub fn paths(&self, instance: &Address) -> SortedPaths<'p> {
        let resource = instance.without_last_key();
        SortedPaths::new([instance, &resource].iter().filter_map(|name| self.0.get(name.as_str())).flatten().copied())
    }
}

/// `before`, with only the relevant parts of `after`. A list is taken whole, since its indexes may have moved.
pub(super) fn narrow<'a>(before: &Value<'a>, after: &Value<'a>, paths: Paths) -> Value<'a> {
    let are_objects = before.is_object() && after.is_object() && !before.sensitive && !after.sensitive;
    if !are_objects || paths.ends_here() {
        return after.clone();
    }
    let fields = value::union(before, after).map(|(name, _, _)| {
        let inner = paths.through(Step::Name(name));
        let (old, new) = (before.field(name), after.field(name));
        (name.to_owned().into(), if inner.is_empty() { old.clone() } else { narrow(old, new, inner) })
    });
    Value::new(Kind::Object(fields.filter(|(_, field)| !matches!(field.kind, Kind::Absent)).collect()))
}
