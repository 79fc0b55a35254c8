//! Collects every string that anything in the plan marks as sensitive.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::masked::Secrets;
use super::search::{MIN_LENGTH, Search};
use super::spellings::spellings;
use crate::error::Problem;
use crate::plan::configuration::{Call, Module};
use crate::plan::{Change, Invocation, Plan, StateModule};
use crate::rules::{Cursor, Rules, Whose};
use crate::value::{self, Raw, Value, document, marks_any};

/// A value somewhere in the plan that may hold secrets.
struct Holder<'p> {
    type_name: &'p str,
    raw: Raw<'p>,
    mask: Raw<'p>,
    is_wholly_secret: bool,
}

pub(crate) fn gather<'r>(plan: &Plan, rules: &'r Rules, whose: Whose) -> Result<Secrets<'r>, Problem> {
    let holders = holders(plan);
    let mut types = HashMap::default();
    {
        for holder in &holders {
            types.entry(holder.type_name).or_insert_with(|| rules.for_type("", false, holder.type_name, whose));
        }
    }
    let found = holders.par_iter().try_fold(HashSet::default, |mut found, holder| {
        let masks = types.get(holder.type_name).filter(|rules| rules.adds_marks).and_then(|rules| rules.masks());
        if holder.is_wholly_secret || masks.is_some() || marks_any(holder.mask) {
            let value = value::load(holder.raw, None, holder.mask);
            let value = value.ok_or_else(|| Problem::BadValue("a sensitive part of the plan".to_owned()))?;
            add_marked(&value, holder.is_wholly_secret, 0, &mut found);
            if let Some(masks) = masks {
                visit_masked(&value, &masks, 0, &mut |masked| add_marked(masked, true, 0, &mut found));
            }
        }
        Ok(found)
    });
    let found = found.collect::<Result<Vec<_>, Problem>>()?;
    Ok(Secrets(Search::new(found.into_iter().flatten().collect(), rules.mask_patterns(whose))))
}

fn holders<'p>(plan: &'p Plan) -> Vec<Holder<'p>> {
    let marked = |type_name: &'p str, raw, mask| Holder { type_name, raw, mask, is_wholly_secret: false };
    let secret = |raw| Holder { type_name: "", raw, mask: None, is_wholly_secret: true };
    let sides = |type_name: &'p str, change: &'p Change| {
        [
            marked(type_name, change.before, change.before_sensitive),
            marked(type_name, change.after, change.after_sensitive),
        ]
    };
    let deferred = || plan.deferred_changes.iter().chain(&plan.deferred_action_invocations);
    let mut holders = Vec::new();

    let resources = plan.resource_changes().iter().chain(&plan.resource_drift);
    let resources = resources.chain(deferred().filter_map(|deferred| deferred.resource_change.as_ref()));
    holders.extend(resources.flat_map(|resource| sides(&resource.type_name, &resource.change)));
    holders.extend(plan.output_changes.values().flat_map(|change| sides("", change)));

    let actions = plan.action_invocations.iter().chain(deferred().filter_map(|each| each.action_invocation.as_ref()));
    holders.extend(
        actions.map(|action: &Invocation| marked(&action.type_name, action.config_values, action.config_sensitive)),
    );

    let outputs = plan.prior_state.iter().flat_map(|state| state.values.outputs.values());
    holders.extend(outputs.filter(|output| output.sensitive).map(|output| secret(output.value)));
    let mut modules: Vec<&StateModule> = plan.prior_state.iter().map(|state| &state.values.root_module).collect();
    while let Some(module) = modules.pop() {
        holders.extend(module.resources.iter().map(|each| marked(&each.type_name, each.values, each.sensitive_values)));
        modules.extend(&module.child_modules);
    }

    let mut modules: Vec<(&Module, Option<&Call>)> =
        plan.configuration.iter().map(|configuration| (&configuration.root_module, None)).collect();
    while let Some((module, call)) = modules.pop() {
        for (name, declaration) in module.variables.iter().filter(|(_, declaration)| declaration.sensitive) {
            let given = match call {
                Some(call) => call.expressions.get(name).and_then(|expression| expression.constant_value),
                None => plan.variables.get(name).and_then(|variable| variable.value),
            };
            holders.extend([secret(given), secret(declaration.default)]);
        }
        modules.extend(module.module_calls.values().map(|call| (&call.module, Some(call))));
    }
    holders
}

fn add_marked(value: &Value, in_secret: bool, nesting: usize, found: &mut HashSet<String>) {
    let is_secret = in_secret || value.sensitive;
    if is_secret || value.holds_sensitive {
        value.children().for_each(|child| add_marked(child, is_secret, nesting, found));
    }
    let Some(text) = value.scalar_text().filter(|text| is_secret && !found.contains(text.as_ref())) else { return };
    for part in text.lines().map(str::trim).chain([text.as_ref()]) {
        if part.chars().nth(MIN_LENGTH - 1).is_some() {
            found.extend(spellings(part));
        }
    }
    if let Some(document) = document::any(&text).filter(|_| nesting < document::MAX_NESTING) {
        add_marked(&document, true, nesting + 1, found);
    }
}

/// Calls `visit` on each value that a `mask` rule names, inside documents too.
fn visit_masked(value: &Value, masks: &Cursor, nesting: usize, visit: &mut dyn FnMut(&Value)) {
    if masks.is_masked(&value::ABSENT) {
        return visit(value);
    }
    if masks.is_exhausted() {
        return;
    }
    value.elements().iter().for_each(|element| visit_masked(element, masks, nesting, visit));
    value.fields().iter().for_each(|(name, field)| visit_masked(field, &masks.field(name), nesting, visit));
    if let Some(document) = value.as_str().filter(|_| nesting < document::MAX_NESTING).and_then(document::any) {
        visit_masked(&document, masks, nesting + 1, visit);
    }
}

/// Marks what `mask` rules name, and any string whose document holds such a value.
pub(crate) fn mark_by_rules(value: &mut Value, masks: &Cursor) {
    if masks.is_masked(&value::ABSENT) || value.as_str().is_some() {
        let mut is_named = false;
        visit_masked(value, masks, 0, &mut |_| is_named = true);
        if is_named {
            value.mark_sensitive();
        }
    } else if !masks.is_exhausted() {
        value.update_children(|name, child| match name {
            Some(name) => mark_by_rules(child, &masks.field(name)),
            None => mark_by_rules(child, masks),
        });
    }
}
