//! Finds everything that any plan of a run marks as sensitive, and where.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::value::RawValue;

use super::marks::{Repeats, mark_repeats, visit_named};
use super::parts::{Context, collect};
use super::search::{Origin, SecretIndex};
use crate::align::{self, Key};
use crate::error::Problem;
use crate::plan::configuration::{Call, Module};
use crate::plan::{Change, Plan};
use crate::rules::{Cursor, Rules, TypeRules, Whose};
use crate::value::{self, ABSENT, Kind, Raw, Value, marks_any};

/// Something in a plan that may hold secrets.
struct Holder<'p> {
    /// The two parts of its name.
    name: [&'p str; 2],
    type_name: &'p str,
    /// Each value with its mask. Only a change has a second.
    sides: [(Raw<'p>, Raw<'p>); 2],
    is_wholly_secret: bool,
}

type Found = Vec<(String, Origin)>;

/// Also gives, for each plan, why its secrets could not be gathered.
pub(crate) fn gather<'p, 'r>(
    plans: &[&'p Plan],
    rules: &'r Rules,
    whose: Whose,
) -> (SecretIndex<'r>, Vec<Option<Problem>>) {
    let of_plan = |plan: &&'p Plan| {
        let holders = holders(plan);
        let mut types = HashMap::default();
        let key = |holder: &Holder<'p>| rules.key(holder.type_name, holder.address());
        for holder in &holders {
            types.entry(key(holder)).or_insert_with_key(|key| rules.for_type(key, whose));
        }
        holders
            .par_iter()
            .map(|holder| holder.secrets(&types[&key(holder)]))
            .filter(|found| !found.as_ref().is_some_and(Vec::is_empty))
            .collect()
    };
    let found: Vec<Vec<Option<Found>>> = plans.par_iter().map(of_plan).collect();
    let problem =
        |found: &Vec<_>| found.contains(&None).then(|| Problem::BadValue("a sensitive part of the plan".to_owned()));
    let problems = found.iter().map(problem).collect();
    (SecretIndex::new(found.into_iter().flatten().flatten().flatten().collect(), rules.mask_patterns(whose)), problems)
}

impl SecretIndex<'_> {
    /// Takes each text for a secret, unless it is plainly harmless.
    pub fn of_texts<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let list = Value::new(Kind::List(texts.map(|text| Value::new(Kind::String(text.into()))).collect()));
        let mut secrets = Vec::new();
        collect(&list, Context::marked(&list, ""), &mut secrets);
        Self::new(secrets.into_iter().map(|secret| (secret, Origin::from("a variable"))).collect(), &[])
    }
}

impl Holder<'_> {
    /// A variable or an output has none.
    fn address(&self) -> &str {
        if self.type_name.is_empty() { "" } else { self.name[0] }
    }

    /// `None` if a value cannot be loaded.
    fn secrets(&self, rules: &TypeRules) -> Option<Found> {
        if !(self.is_wholly_secret || rules.adds_marks || self.sides.iter().any(|(_, mask)| marks_any(*mask))) {
            return Some(Vec::new());
        }
        let is_same = |a: Raw, b: Raw| a.map(RawValue::get) == b.map(RawValue::get);
        let [first, second] = self.sides;
        let second = if is_same(first.0, second.0) && is_same(first.1, second.1) { (None, None) } else { second };
        let mut sides = [value::load(first.0, None, first.1)?, value::load(second.0, None, second.1)?];
        let mut finder = Finder { holder: self, found: Vec::new() };
        for side in &mut sides {
            if self.is_wholly_secret {
                side.mark_sensitive();
            }
            if let Some(masks) = rules.masks() {
                mark_repeats(side, &masks, Repeats::Differing);
                for (name, field) in side.fields().iter().filter(|_| rules.adds_marks) {
                    visit_named(field, side, &masks.field(name), 0, &mut |named, rule| {
                        finder.add(
                            named,
                            if rule.is_own() { Context::STRICT } else { Context::marked(named, "") },
                            &[name],
                        );
                    });
                }
            }
        }
        let [before, after] = &sides;
        finder.visit([before, after], [&ABSENT, &ABSENT], &rules.root(), &mut Vec::new());
        Some(finder.found)
    }
}

struct Finder<'f> {
    holder: &'f Holder<'f>,
    found: Found,
}

impl Finder<'_> {
    /// Descends both sides together, since a mark on one side makes a secret of the other.
    fn visit<'v>(&mut self, sides: [&'v Value<'v>; 2], beside: [&Value; 2], rules: &Cursor, names: &mut Vec<&'v str>) {
        let [before, after] = sides;
        if before.sensitive || after.sensitive {
            let name = names.last().copied().unwrap_or(self.holder.name[1]);
            for (value, _) in sides.into_iter().zip(beside).filter(|(_, beside)| !rules.is_public(beside)) {
                self.add(value, Context::marked(value, name), names);
            }
        } else if before.holds_sensitive || after.holds_sensitive {
            for (name, old, new) in value::union(before, after) {
                names.push(name);
                self.visit([old, new], sides, &rules.field(name), names);
                names.pop();
            }
            let (old, new) = (before.elements(), after.elements());
            let pairs = align::pair(old, new, Key::choose(rules, old, new).as_ref());
            let paired = pairs.iter().map(|(i, j)| [&old[i], &new[j]]);
            for sides in paired
                .chain(pairs.removed().map(|i| [&old[i], &ABSENT]))
                .chain(pairs.added().map(|j| [&ABSENT, &new[j]]))
            {
                self.visit(sides, beside, &rules.element(), names);
            }
        }
    }

    fn add(&mut self, value: &Value, context: Context, names: &[&str]) {
        let mut secrets = Vec::new();
        collect(value, context, &mut secrets);
        if !secrets.is_empty() {
            let origin: Origin = Arc::from([&[self.holder.name.concat().as_str()], names].concat().join("."));
            self.found.extend(secrets.into_iter().map(|secret| (secret, Arc::clone(&origin))));
        }
    }
}

fn holders<'p>(plan: &'p Plan) -> Vec<Holder<'p>> {
    let marked = |name, type_name: &'p str, raw, mask| Holder {
        name,
        type_name,
        sides: [(raw, mask), (None, None)],
        is_wholly_secret: false,
    };
    let secret = |name, raw| Holder { is_wholly_secret: true, ..marked(name, "", raw, None) };
    let changed = |name, type_name, change: &'p Change| Holder {
        sides: [(change.before, change.before_sensitive), (change.after, change.after_sensitive)],
        ..marked(name, type_name, None, None)
    };
    let mut holders = Vec::new();

    let mut modules: Vec<(&Module, Option<&Call>)> =
        plan.configuration.iter().map(|configuration| (&configuration.root_module, None)).collect();
    while let Some((module, call)) = modules.pop() {
        for (name, declaration) in module.variables.iter().filter(|(_, declaration)| declaration.sensitive) {
            let given = match call {
                Some(call) => call.expressions.get(name).and_then(|expression| expression.constant_value),
                None => plan.variables.get(name).and_then(|variable| variable.value),
            };
            holders.extend([given, declaration.default].map(|raw| secret(["var.", name], raw)));
        }
        modules.extend(module.module_calls.values().map(|call| (&call.module, Some(call))));
    }

    let resources = plan.resource_changes().iter().chain(&plan.resource_drift).chain(plan.deferred_resources());
    holders.extend(resources.map(|each| changed([each.address.as_str(), ""], &each.type_name, &each.change)));
    let deferred = plan.deferred_action_invocations.iter().filter_map(|each| each.action_invocation.as_ref());
    let actions = plan.action_invocations.iter().chain(deferred);
    holders.extend(
        actions.map(|each| {
            marked([each.address.as_str(), ""], &each.type_name, each.config_values, each.config_sensitive)
        }),
    );
    let stored = plan.prior_state.iter().flat_map(|state| state.resources());
    holders.extend(
        stored.map(|each| marked([each.address.as_str(), ""], &each.type_name, each.values, each.sensitive_values)),
    );

    holders.extend(plan.output_changes.iter().map(|(name, change)| changed(["output.", name], "", change)));
    let outputs = plan.prior_state.iter().flat_map(|state| &state.values.outputs);
    holders.extend(
        outputs.filter(|(_, output)| output.sensitive).map(|(name, output)| secret(["output.", name], output.value)),
    );
    holders
}
