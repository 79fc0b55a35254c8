//! Diffs everything in a plan, each thing alone, with the resources in parallel.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::drift::{Relevance, narrow};
use super::notices::notices;
use super::open::{Marks, Opened, Opener};
use super::resource::{Diffed, resource};

use crate::between::Reopen;
use crate::diff::tree::{Change, Edit};
use crate::diff::{Alignment, Diff, Fields, Folding, Setting, Unknown};
use crate::error::Problem;
use crate::plan::configuration::Index;
use crate::plan::unknown_inputs::UnknownInputs;
use crate::plan::{self, Address, Plan, ResourceChange, Word};
use crate::report::{Action, Invocation, Notice, PlanReport, Resource};
use crate::rules::{Rules, TypeKey, TypeRules, Whose};
use crate::secrets::{Masked, Notation, SecretIndex, Secrets};
use crate::value::Value;

/// Resources diffed at a time, which bounds what is held twice while their results are sorted out.
const BATCH: usize = 2_048;

#[derive(Clone, Copy)]
pub(super) struct Drafter<'d> {
    pub plan: &'d Plan<'d>,
    pub rules: &'d Rules,
    pub secrets: &'d SecretIndex<'d>,
    pub configuration: &'d Index<'d>,
    pub unknown_inputs: &'d UnknownInputs,
    /// Whose rules say what differences mean, and whose say what is secret.
    pub facts: Whose,
    pub masks: Whose,
    pub marks: Marks,
    pub wants_alignments: bool,
}

/// A report in which no resource has yet been held against another. The lists match its resources.
#[derive(Default)]
pub(super) struct Draft {
    pub report: PlanReport,
    pub unknowns: Vec<Vec<Unknown>>,
    pub alignments: Vec<Vec<Alignment>>,
}

/// What one resource type is diffed with.
struct Tools {
    facts: Arc<TypeRules>,
    masks: Arc<TypeRules>,
}

impl Reopen for Drafter<'_> {
    fn sides<'a>(&self, entry: &ResourceChange<'a>) -> Option<[Value<'a>; 2]> {
        let Opened { before, after, .. } =
            self.open(&self.tools(&self.key(entry)), &entry.change, &entry.address).ok()?;
        Some([before, after])
    }

    fn rules(&self, entry: &ResourceChange) -> Arc<TypeRules> {
        self.rules.for_type(&self.key(entry), self.facts)
    }

    fn diff(&self, entry: &ResourceChange, compare: &dyn Fn(Setting) -> Diff) -> Diff {
        compare(self.setting(entry, &self.secrets(), &self.tools(&self.key(entry))))
    }
}

impl<'d> Drafter<'d> {
    /// Leaves out the resources whose type is not wanted.
    pub fn draft(self, is_wanted: &dyn Fn(&TypeKey) -> bool) -> Result<Draft, Problem> {
        let (plan, marks) = (self.plan, self.marks);
        let tools_for = |type_name, address| self.tools(&self.rules.key(type_name, address));
        let mut types = HashMap::default();
        for key in plan.reported().map(|entry| self.key(entry)) {
            types.entry(key).or_insert_with_key(|key| is_wanted(key).then(|| self.tools(key)));
        }
        let tools = |entry| types.get(&self.key(entry))?.as_ref().filter(|_| entry.is_reported());

        let mut draft = Draft::default();
        let entries: Vec<_> = plan
            .resource_changes()
            .iter()
            .enumerate()
            .filter_map(|(at, entry)| Some((at, entry, tools(entry)?)))
            .collect();
        draft.report.resources.reserve_exact(entries.len());
        for batch in entries.chunks(BATCH) {
            for diffed in batch.par_iter().map(|&(at, entry, tools)| self.planned(at, entry, tools)).collect::<Vec<_>>()
            {
                let Diffed { resource, unknowns, alignments } = diffed?;
                draft.report.resources.push(resource);
                draft.unknowns.push(unknowns);
                draft.alignments.extend(self.wants_alignments.then_some(alignments));
            }
        }

        let report = &mut draft.report;
        (report.notices, report.is_refresh_only, report.is_opentofu) =
            (notices(plan, &self.secrets()), plan.is_refresh_only(), plan.is_opentofu());
        for (entry, tools) in plan.deferred_resources().filter_map(|entry| Some((entry, tools(entry)?))) {
            report.deferred.push(self.planned(0, entry, tools)?.resource);
        }
        for action in &plan.action_invocations {
            report.invocations.push(self.invocation(action, &tools_for(&action.type_name, action.address.as_str()))?);
        }
        for (name, change) in plan.output_changes.iter().filter(|(_, change)| change.actions != ["no-op"]) {
            report.outputs.extend(self.output(name, change, &tools_for("", ""))?);
        }
        let has_resources = plan.resource_changes().iter().any(ResourceChange::is_reported);
        if report.is_refresh_only || has_resources || !report.is_empty() {
            let relevance = Relevance::new(plan);
            for (at, entry) in plan.resource_drift.iter().enumerate() {
                report.drift.extend(
                    tools(entry).map(|tools| self.drifted(at, entry, tools, &relevance)).transpose()?.flatten(),
                );
            }
        }
        let shows_nothing = !has_resources && !report.has_changes_beyond_resources();
        if shows_nothing && plan.applyable == Some(true) && !plan.new_fields.is_empty() {
            report.notices.push(Notice::UnseenChange);
        } else if !shows_nothing && marks != Marks::Complete {
            report.notices.push(if marks == Marks::None { Notice::NoMarks } else { Notice::NoNestedMarks });
        }
        Ok(draft)
    }

    pub fn key<'e>(self, entry: &'e ResourceChange) -> TypeKey<'e> {
        let key = self.rules.key(&entry.type_name, entry.address.as_str());
        TypeKey { provider: &entry.provider_name, is_data: entry.is_data(), ..key }
    }

    fn tools(self, key: &TypeKey) -> Tools {
        let rules = |whose| self.rules.for_type(key, whose);
        Tools { facts: rules(self.facts), masks: rules(self.masks) }
    }

    fn setting<'s>(self, entry: &'s ResourceChange, secrets: &'s Secrets, tools: &'s Tools) -> Setting<'s>
    where
        'd: 's,
    {
        Setting {
            expressions: self.configuration.resource(&entry.address).map(|written| written.expressions),
            has_unknown_inputs: self.unknown_inputs.could_reach(&entry.address),
            referrer: Some((entry, self.configuration, self.unknown_inputs)),
            ..Setting::plain(secrets, &tools.facts)
        }
    }

    fn secrets(self) -> Secrets<'d> {
        Secrets::new(self.secrets)
    }

    fn open<'a>(self, tools: &Tools, change: &plan::Change<'a>, address: &Address) -> Result<Opened<'a>, Problem> {
        let opened = Opener { rules: &tools.masks, marks: self.marks }.resource(change);
        opened.ok_or_else(|| Problem::BadValue(self.secrets().mask_address(address).to_string()))
    }

    fn planned(self, at: usize, entry: &ResourceChange, tools: &Tools) -> Result<Diffed, Problem> {
        let secrets = self.secrets();
        let setting = Setting { wants_alignments: self.wants_alignments, ..self.setting(entry, &secrets, tools) };
        Ok(resource(at, entry, &self.open(tools, &entry.change, &entry.address)?, setting))
    }

    /// A refresh-only plan shows all of its drift and folds none. Any other shows what it depends on.
    fn drifted(
        self,
        at: usize,
        entry: &ResourceChange,
        tools: &Tools,
        relevance: &Relevance,
    ) -> Result<Option<Resource>, Problem> {
        let is_whole = self.plan.is_refresh_only() || self.plan.lacks_relevant_attributes();
        let paths = relevance.paths(&entry.address);
        if paths.root().is_empty() && !is_whole {
            return Ok(None);
        }
        let mut values = self.open(tools, &entry.change, &entry.address)?;
        if !is_whole && entry.change.actions == ["delete"] {
            values.before = narrow(&values.after, &values.before, paths.root());
        } else if !is_whole {
            values.after = narrow(&values.before, &values.after, paths.root());
            if values.after.is_identical(&values.before) {
                return Ok(None);
            }
        }
        let folding = if self.plan.is_refresh_only() { Folding::Off } else { Folding::On };
        Ok(Some(
            resource(at, entry, &values, Setting { folding, ..Setting::plain(&self.secrets(), &tools.facts) }).resource,
        ))
    }

    /// Whoever reads an output sees its order and its layout, so nothing in one is folded.
    fn output(self, name: &Word, change: &plan::Change, tools: &Tools) -> Result<Option<(Masked, Change)>, Problem> {
        let sides = Opener { rules: &tools.masks, marks: self.marks }.output(name, change);
        let [before, after] = sides.ok_or_else(|| Problem::BadValue(format!("output.{}", Masked::from(name))))?;
        let secrets = self.secrets();
        let setting = Setting { folding: Folding::Off, ..Setting::plain(&secrets, &tools.facts) };
        let shown =
            setting.diff_values(&before, &after).diff.fields.changes().first().map(|(_, change)| change.clone());
        // An output that gains or loses its mark has equal sides, both marked.
        let same = || self.secrets().show(after.field(name), before.field(name), Notation::VALUE);
        let unseen = || match Action::of(&change.actions) {
            _ if change.actions.is_empty() => None,
            Action::Create => Some(Edit::Add(same()).into()),
            Action::Delete => Some(Edit::Remove(same()).into()),
            _ => Some(Edit::Update { before: same(), after: same() }.into()),
        };
        Ok(shown.or_else(unseen).map(|change| (name.into(), change)))
    }

    fn invocation(self, action: &plan::Invocation, tools: &Tools) -> Result<Invocation, Problem> {
        let change = plan::Change {
            after: action.config_values,
            after_unknown: action.config_unknown,
            after_sensitive: action.config_sensitive,
            ..Default::default()
        };
        let values = self.open(tools, &change, &action.address)?;
        let trigger = action.lifecycle_action_trigger.as_ref().or(action.invoke_action_trigger.as_ref());
        let trigger = trigger.filter(|by| !by.triggering_resource_address.is_root());
        Ok(Invocation {
            address: self.secrets().mask_address(&action.address),
            type_name: (&action.type_name).into(),
            name: (&action.name).into(),
            trigger: trigger.map(|by| {
                (self.secrets().mask_address(&by.triggering_resource_address), (&by.action_trigger_event).into())
            }),
            on_failure: trigger.map(|by| &by.on_failure).filter(|it| !it.is_empty()).map(Masked::from),
            arguments: Fields::Added(Setting::plain(&self.secrets(), &tools.facts).whole(&values.after)),
        })
    }
}
