//! The entries of resources that are created, read or destroyed in numbers.

use super::entry::{Entry, without_idle};
use super::inline::{Length, Omit, is_idle_zero};
use super::line::{Line, Marker, Tone};
use super::phrase::{Phrase, plural, say, when};
use super::plan::PlanOutline;
use super::short::{assignments, one_line};
use super::topic::brief;
use super::value::{STEP, ValueWriter, lead};
use super::wording::{self, Heading};
use super::{change, gist};
use crate::hcl::key;
use crate::plan::Action;
use crate::present::mask::{Masked, Shape, Shown};
use crate::present::report::instances::{CommonValue, Split, Values, split, values};
use crate::present::report::{Edit, Importance, Resource};
use crate::rules::{CONVENTIONS, matches};

impl PlanOutline<'_> {
    /// What the instances have in common, then what each has besides.
    pub(super) fn instances(self, members: &[usize], common_values: &[CommonValue]) -> Entry {
        let instances = self.resources(members.iter().copied());
        let (first, Split { mut common, variants }) = (instances[0], split(&instances));
        let is_destroy = first.action == Action::Delete;
        if first.action == Action::Create {
            common.retain(|(name, _)| !common_values.iter().any(|value| value.covers(first, name)));
        }
        let (edit, marker): (fn(Shown) -> Edit, _) =
            if is_destroy { (Edit::Remove, Marker::Remove) } else { (Edit::Add, Marker::Add) };
        let changes =
            |values: Values| values.into_iter().map(|(name, value)| (name, edit(value).into())).collect::<Vec<_>>();
        let heading = wording::heading(&instances, self.plan.is_opentofu);
        let mut entry =
            Entry::block(first, changes(common).into(), Length::Short).without_label().with_heading(heading);

        let varying = varying_keys(&instances);
        let is_printed =
            |(name, value): &(Masked, Shown)| !(value.is_aside() || (is_destroy && is_idle_zero(name, value)));
        let has_variants = variants.keys().flatten().any(is_printed);
        for (mut own, holders) in variants.into_iter().take(if has_variants { usize::MAX } else { 0 }) {
            own.retain(is_printed);
            let keys = Phrase::join(holders.iter().map(|at| keys_at(instances[*at], &varying)), ", ");
            let object = Shown::Object { fields: own, shape: Shape::Data };
            let line = one_line(&object, Omit::Aside).filter(|line| line != "{}");
            let Shown::Object { fields: own, .. } = object else { continue };
            match line {
                Some(line) => {
                    entry.body.push(Line::new(marker, 2 * STEP, format!("{} # in {keys}", &line[2..line.len() - 2])))
                }
                None if own.is_empty() => {
                    entry.body.push(Line::comment(Tone::Quiet, 2 * STEP, say!["in ", keys, ": nothing more"]))
                }
                None => {
                    entry.body.push(Line::comment(Tone::Plain, 2 * STEP, say!["in ", keys, ":"]));
                    let changes = changes(own);
                    entry.body.extend(change::fields(
                        3 * STEP,
                        Length::Short,
                        &without_idle(changes.into(), is_destroy, Length::Short),
                    ));
                }
            }
        }
        Entry { brief: brief(first, members.len() - 1), count: members.len(), ..entry }
    }

    /// One line for each, with what identifies it. What holds data also shows what decides whether it can be recovered.
    pub(super) fn destroys(self, members: &[usize]) -> Entry {
        let destroyed = self.resources(members.iter().copied());
        let mut body = Vec::new();
        for resource in &destroyed {
            let mut values = values(resource);
            let (identity, remark) = (gist::identity(resource, &values), when(resource.loses_data(), " # holds data"));
            body.push(Line::new(Marker::Remove, STEP, format!("{}{identity}{remark}", resource.address)));
            values.retain(|(name, value)| {
                !value.is_empty() && CONVENTIONS.recovery.iter().any(|pattern| matches(pattern, name))
            });
            if resource.loses_data() && !values.is_empty() {
                body.push(Line::comment(Tone::Warning, 2 * STEP, format!("(with {})", assignments(&values))));
            }
        }
        let reason = destroyed[0].action_reason.as_deref().map_or("", |reason| reason);
        let heading = Heading {
            title: say![plural(members.len(), "resource"), " will be destroyed"],
            remarks: Vec::from_iter(wording::because(&destroyed, reason).map(|cause| say!["(", cause, ")"])),
            ..Heading::default()
        };
        Entry { count: members.len(), ..Entry::bare(Importance::Delete, Phrase::default(), body).with_heading(heading) }
    }
}

/// For each key of their addresses, whether they differ in it.
fn varying_keys(instances: &[&Resource]) -> Vec<bool> {
    let all: Vec<_> = instances.iter().map(|each| each.address.keys()).collect();
    (0..all[0].len()).map(|at| all.iter().any(|keys| keys.get(at) != all[0].get(at))).collect()
}

/// `["api"][0]`. Keys that are masked may all look the same.
fn keys_at(instance: &Resource, varying: &[bool]) -> String {
    let keys = instance.address.keys().into_iter().zip(varying);
    keys.filter(|(_, varies)| **varies || instance.address.hides_something())
        .map(|(key, _)| format!("[{key}]"))
        .collect()
}

pub(super) fn common_values(values: &[CommonValue]) -> Entry {
    let mut body = Vec::new();
    for CommonValue { name, value, except } in values {
        let mut writer = ValueWriter { lines: &mut body, marker: Marker::Add, indent: STEP, length: Length::Short };
        writer.value(&lead(&key(name), 0), value, "");
        if !except.is_empty() {
            body.push(Line::comment(Tone::Quiet, STEP, say!["(except ", Phrase::join(except, ", "), ")"]));
        }
    }
    Entry::bare(Importance::Update, Phrase::default(), body)
        .with_heading(say!["Every resource that is created below also gets:"])
}
