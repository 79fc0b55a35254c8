//! Finds everything that any plan of a run marks as sensitive, and where.

use foldhash::HashMap;
use rayon::prelude::*;

use super::marks::{Repeats, mark_repeats, visit_ruled};
use super::parts::{Strictness, collect, collect_text};
use super::search::{Known, MarkedAt, SecretIndex};
use crate::align::{self, Key};
use crate::error::Problem;
use crate::plan::configuration::{Module, ModuleCall};
use crate::plan::{Plan, RawChange};
use crate::rules::{Cursor, Rules, TypeRules, Whose};
use crate::value::{self, ABSENT, Raw, RawText, Sides, Value, document, encoded, marks_any};

/// `tokens` are secrets that no plan need mark. Also gives, for each plan, why its secrets could not be gathered.
pub(crate) fn gather<'r>(
    plans: &[&Plan],
    tokens: &[String],
    rules: &'r Rules,
    whose: Whose,
) -> (SecretIndex<'r>, Vec<Option<Problem>>) {
    let of_plans: Vec<_> = plans.par_iter().map(|plan| of_plan(plan, rules, whose)).collect();
    let (mut all, mut problems) = (Known::default(), Vec::new());
    for of_holders in of_plans {
        let mut problem = None;
        for known in of_holders {
            if let Some(known) = known {
                all.secrets.extend(known.secrets);
                all.public.extend(known.public);
            } else {
                problem = Some(Problem::BadValue("a sensitive part of the plan".to_owned()));
            }
        }
        problems.push(problem);
    }
    for token in tokens {
        let mut secrets = Vec::new();
        collect_text(token, Strictness::STRICT, &mut secrets);
        all.add_secrets(secrets, "a token in the environment");
    }
    (SecretIndex::new(all, rules.mask_patterns(whose)), problems)
}

/// What each holder gives, or `None` for one that cannot be loaded.
fn of_plan(plan: &Plan, rules: &Rules, whose: Whose) -> Vec<Option<Known>> {
    let holders = holders(plan);
    let mut types = HashMap::default();
    for holder in &holders {
        types.entry(rules.key(holder.type_name, holder.address())).or_insert_with_key(|key| rules.for_type(key, whose));
    }
    let with_rules = holders.par_iter().map(|holder| (holder, &types[&rules.key(holder.type_name, holder.address())]));
    with_rules
        .filter(|(holder, rules)| holder.is_worth_loading(rules))
        .map(|(holder, rules)| holder.read(rules))
        .collect()
}

/// A resource, an action, a variable or an output.
#[derive(Default)]
struct Holder<'p> {
    /// `var.` or `output.`, and empty for what has an address.
    prefix: &'p str,
    name: &'p str,
    type_name: &'p str,
    before: RawSide<'p>,
    /// Only a change has both sides.
    after: RawSide<'p>,
    is_wholly_secret: bool,
}

#[derive(Clone, Copy, Default)]
struct RawSide<'p> {
    value: Raw<'p>,
    marks: Raw<'p>,
}

impl<'p> RawSide<'p> {
    fn texts(self) -> (Option<&'p str>, Option<&'p str>) {
        (self.value.map(RawText::get), self.marks.map(RawText::get))
    }
}

impl<'p> Holder<'p> {
    fn marked(address: &'p str, type_name: &'p str, value: Raw<'p>, marks: Raw<'p>) -> Self {
        Self { name: address, type_name, before: RawSide { value, marks }, ..Self::default() }
    }

    fn changed(name: &'p str, type_name: &'p str, change: &RawChange<'p>) -> Self {
        let after = RawSide { value: change.after, marks: change.after_sensitive };
        Self { after, ..Self::marked(name, type_name, change.before, change.before_sensitive) }
    }

    fn secret(prefix: &'p str, name: &'p str, value: Raw<'p>) -> Self {
        Self { prefix, is_wholly_secret: true, ..Self::marked(name, "", value, None) }
    }

    fn address(&self) -> &'p str {
        if self.prefix.is_empty() { self.name } else { "" }
    }

    fn is_worth_loading(&self, rules: &TypeRules) -> bool {
        self.is_wholly_secret || has_naming_rules(rules) || marks_any(self.before.marks) || marks_any(self.after.marks)
    }

    /// `None` if a value cannot be loaded.
    fn read(&self, rules: &TypeRules) -> Option<Known> {
        let after = if self.after.texts() == self.before.texts() { RawSide::default() } else { self.after };
        let mut before = value::load(self.before.value, None, self.before.marks)?;
        let mut after = value::load(after.value, None, after.marks)?;
        let mut finder = Finder { holder: self, known: Known::default() };
        for side in [&mut before, &mut after] {
            if self.is_wholly_secret {
                side.mark_sensitive();
            }
            let Some(masks) = rules.masks() else { continue };
            mark_repeats(side, &masks, Repeats::Differing);
            if has_naming_rules(rules) {
                finder.add_named(side, &masks);
            }
        }
        let absent = Sides { before: &ABSENT, after: &ABSENT };
        finder.add_marked(Sides { before: &before, after: &after }, absent, &rules.root(), &mut Vec::new());
        Some(finder.known)
    }
}

/// Whether a rule may say `mask` or `public` of a value that has no mark.
fn has_naming_rules(rules: &TypeRules) -> bool {
    rules.adds_marks || (!rules.own_sources().is_empty() && rules.masks().is_some())
}

struct Finder<'f> {
    holder: &'f Holder<'f>,
    known: Known,
}

impl Finder<'_> {
    /// Adds what the `mask` and `public` rules name.
    fn add_named(&mut self, resource: &Value, masks: &Cursor) {
        for (name, field) in resource.fields() {
            visit_ruled(field, resource, &masks.field(name), 0, &mut |value, beside, masks| {
                if let Some(rule) = masks.masked_by(beside) {
                    let strictness = if rule.is_own() { Strictness::STRICT } else { Strictness::marked(value, "") };
                    self.add(value, strictness, &[name]);
                    return true;
                }
                if masks.is_public(beside) {
                    self.known.add_public(value, 0);
                }
                false
            });
        }
    }

    /// Descends both sides together, since a mark on one side makes a secret of the other. `beside` are the objects
    /// that hold them, and `names` lead to them.
    fn add_marked<'v>(
        &mut self,
        values: Sides<&'v Value<'v>>,
        beside: Sides<&Value>,
        rules: &Cursor,
        names: &mut Vec<&'v str>,
    ) {
        let Sides { before, after } = values;
        if before.sensitive || after.sensitive {
            let name = names.last().copied().unwrap_or(self.holder.name);
            for (value, beside) in [(before, beside.before), (after, beside.after)] {
                if rules.is_public(beside) {
                    self.known.add_public(value, 0);
                } else {
                    self.add(value, Strictness::marked(value, name), names);
                }
            }
            return;
        }
        if !before.holds_sensitive && !after.holds_sensitive {
            return;
        }
        for (name, before, after) in value::union(before, after) {
            names.push(name);
            self.add_marked(Sides { before, after }, values, &rules.field(name), names);
            names.pop();
        }
        let (old, new) = (before.elements(), after.elements());
        let pairs = align::pair(old, new, Key::choose(rules, old, new).as_ref());
        let paired = pairs.iter().map(|(i, j)| Sides { before: &old[i], after: &new[j] });
        let removed = pairs.removed().map(|i| Sides { before: &old[i], after: &ABSENT });
        let added = pairs.added().map(|j| Sides { before: &ABSENT, after: &new[j] });
        for elements in paired.chain(removed).chain(added) {
            self.add_marked(elements, beside, &rules.element(), names);
        }
    }

    fn add(&mut self, value: &Value, strictness: Strictness, names: &[&str]) {
        let mut secrets = Vec::new();
        collect(value, strictness, &mut secrets);
        if !secrets.is_empty() {
            let holder = [self.holder.prefix, self.holder.name].concat();
            self.known.add_secrets(secrets, &[&[holder.as_str()], names].concat().join("."));
        }
    }
}

impl Known {
    pub fn add_secrets(&mut self, secrets: Vec<String>, origin: &str) {
        let origin = MarkedAt::from(origin);
        self.secrets.extend(secrets.into_iter().map(|secret| (secret, origin.clone())));
    }

    /// Adds each form in which a part of the value may be printed.
    fn add_public(&mut self, value: &Value, nesting: usize) {
        for child in value.children() {
            self.add_public(child, nesting);
        }
        let Some(text) = value.scalar_text() else { return };
        if nesting < document::MAX_NESTING
            && let Some(document) = document::any(&text)
        {
            self.add_public(&document, nesting + 1);
        }
        if let Some((_, decoded)) = encoded::decode(&text) {
            self.public.push(decoded);
        }
        self.public.push(text.into_owned());
    }
}

fn holders<'p>(plan: &'p Plan) -> Vec<Holder<'p>> {
    let mut holders = sensitive_variables(plan);
    // Nearly every resource has an entry and a state. A list that grew to that size would leave as much again unused.
    holders
        .reserve_exact(2 * plan.resource_changes().len() + plan.resource_drift.len() + 2 * plan.output_changes.len());
    for each in plan.resource_changes().iter().chain(&plan.resource_drift).chain(plan.deferred_resources()) {
        holders.push(Holder::changed(each.address.as_str(), &each.type_name, &each.change));
    }
    let deferred = plan.deferred_action_invocations.iter().filter_map(|each| each.action_invocation.as_ref());
    for each in plan.action_invocations.iter().chain(deferred) {
        holders.push(Holder::marked(each.address.as_str(), &each.type_name, each.config_values, each.config_sensitive));
    }
    for each in plan.prior_state.iter().flat_map(|state| state.resources()) {
        holders.push(Holder::marked(each.address.as_str(), &each.type_name, each.values, each.sensitive_values));
    }
    for (name, change) in &plan.output_changes {
        holders.push(Holder { prefix: "output.", ..Holder::changed(name, "", change) });
    }
    for (name, output) in plan.prior_state.iter().flat_map(|state| &state.values.outputs) {
        if output.sensitive {
            holders.push(Holder::secret("output.", name, output.value));
        }
    }
    holders
}

/// The value and the default of each, in every module.
fn sensitive_variables<'p>(plan: &'p Plan) -> Vec<Holder<'p>> {
    let mut holders = Vec::new();
    let mut modules: Vec<(&Module, Option<&ModuleCall>)> =
        plan.configuration.iter().map(|configuration| (&configuration.root_module, None)).collect();
    while let Some((module, call)) = modules.pop() {
        for (name, declaration) in module.variables.iter().filter(|(_, declaration)| declaration.sensitive) {
            let given = match call {
                Some(call) => call.expressions.get(name).and_then(|expression| expression.constant_value),
                None => plan.variables.get(name).and_then(|variable| variable.value),
            };
            holders.push(Holder::secret("var.", name, given));
            holders.push(Holder::secret("var.", name, declaration.default));
        }
        modules.extend(module.module_calls.values().map(|call| (&call.module, Some(call))));
    }
    holders
}
