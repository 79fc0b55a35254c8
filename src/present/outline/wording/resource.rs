//! The heading of a resource.

use crate::hcl::quote;
use crate::plan::Action;
use crate::present::mask::{MASK, Shown};
use crate::present::outline::names::{self, patterns, wildcard};
use crate::present::outline::phrase::{Phrase, and, say, when};
use crate::present::report::{Import, Resource};

/// Resources that are listed one by one.
const MAX_LISTED: usize = 10;
pub(crate) const HOLDS_DATA: &str = "Warning: what is destroyed holds data";

/// What stands above a resource's block.
#[derive(Default)]
pub(crate) struct Heading {
    pub title: Phrase,
    pub remarks: Vec<Phrase>,
    pub warnings: Vec<Phrase>,
    /// The instances, if they are too many for the title.
    pub members: Vec<Phrase>,
}

impl From<Phrase> for Heading {
    fn from(title: Phrase) -> Self {
        Self { title, ..Self::default() }
    }
}

/// What will happen to some instances of one block, as Terraform words it. It is the same for all.
pub(crate) fn heading(instances: &[&Resource], is_opentofu: bool) -> Heading {
    let Some(resource) = instances.first() else { return Heading::default() };
    let (subject, members) = subject(instances);

    let reason = resource.action_reason.as_deref().map_or("", |reason| reason);

    let outcome = match (resource.action, reason) {
        (Action::NoOp, _) if resource.import.is_some() => "will be imported",
        (Action::NoOp, _) => return has_moved(resource).into(),
        (Action::Create, _) => "will be created",
        (Action::Read, _) => "will be read during apply",
        (Action::Update, _) => "will be updated in-place",
        (Action::Delete, _) => "will be destroyed",
        (Action::Forget, _) if is_opentofu => "will be removed from the OpenTofu state but will not be destroyed",
        (Action::Forget, _) => "will no longer be managed by Terraform, but will not be destroyed",
        (Action::CreateAndForget, _) => "must be replaced, but the existing object will not be destroyed",
        (Action::Other, _) => "has an action that tfsift does not know: ",
        (_, "replace_because_tainted") => "is tainted, so must be replaced",
        (_, "replace_by_request") => "will be replaced, as requested",
        (_, "replace_by_triggers") => "will be replaced due to changes in replace_triggered_by",
        (Action::DeleteThenCreate | Action::CreateThenDelete, _) => "must be replaced",
    };
    let actions = when(resource.action == Action::Other, Phrase::join(&resource.actions, ", "));
    let effects = Phrase::join(resource.effects().into_iter().map(str::to_owned), " and ");
    let routine = when(resource.is_routine(), " (as on any update of this type)");
    let title = say![subject, " ", outcome, actions, routine, when(!effects.is_empty(), ", which "), effects];

    let mut remarks = vec![
        say![because(instances, reason).map(|cause| say!["(", cause, ")"])],
        when(resource.deposed.is_some(), "(left over from a partially-failed replacement of this instance)"),
        say![moved_from(instances)],
        when(
            resource.restores_drift && resource.action == Action::Create,
            "(restores what was deleted outside Terraform)",
        ),
    ];
    let mut warnings = Vec::new();
    if resource.loses_data() {
        warnings.push(say![HOLDS_DATA]);
    }
    warnings.extend(may_delete(instances).map(|words| say!["Warning: ", words]));
    if let Some(import) = &resource.import {
        remarks.push(say!["(imported", import_source(import).map(|source| say![" from ", source]), ")"]);
        remarks.push(when(import.has_generated_configuration, "(config will be generated)"));
        if resource.is_destroyed() {
            warnings.push(say!["Warning: this will destroy the imported resource"]);
        }
    }
    remarks.extend(resource.diff.unplaced.iter().map(|path| say!["(", path, " forces replacement)"]));
    remarks.retain(|remark| !remark.is_empty());
    Heading { title, remarks, warnings, members }
}

/// For resources that lose data by a setting, and not by being destroyed.
pub(crate) fn may_delete(resources: &[&Resource]) -> Option<Phrase> {
    let resource = resources.iter().find(|each| !each.loses_data() && !each.stakes.deleting.is_empty())?;
    Some(say!["the change to ", Phrase::join(&resource.stakes.deleting, ", "), " may delete data"])
}

/// `name = "payments"`, where the address does not say which object this is.
pub(crate) fn object_label(resource: &Resource) -> Option<String> {
    resource
        .label
        .iter()
        .map(|(field, value)| format!("{field} = {}", quote(value)))
        .reduce(|all, next| format!("{all}, {next}"))
}

pub(crate) fn name(resource: &Resource) -> Phrase {
    let deposed = resource.deposed.as_ref().map(|key| format!(" (deposed object {key})"));
    format!("{}{}", resource.address, deposed.unwrap_or_default()).into()
}

/// One phrase for each resource. Where there are many, the instances of a block share a phrase.
pub(crate) fn list(resources: &[&Resource]) -> Vec<Phrase> {
    let alone = |resource: &Resource| {
        let label = object_label(resource).filter(|label| resources.len() <= MAX_LISTED && !label.starts_with("id = "));
        say![name(resource), label.map(|label| say![" (", label, ")"])]
    };
    let (deposed, current): (Vec<&Resource>, Vec<_>) = resources.iter().partition(|each| each.deposed.is_some());
    let addresses: Vec<_> = current.iter().map(|each| &each.address).collect();
    [patterns(&addresses, |at| alone(current[at])), deposed.into_iter().map(alone).collect()].concat()
}

/// Names some instances of one block in a sentence. If that only counts them, the list names them.
pub(crate) fn subject(instances: &[&Resource]) -> (Phrase, Vec<Phrase>) {
    if let [only] = instances {
        return (name(only), Vec::new());
    }
    let addresses: Vec<_> = instances.iter().map(|each| &each.address).collect();
    match names::addresses(&addresses) {
        names if names.len() <= 2 => (and(names), Vec::new()),
        names => (say![instances.len(), " instances of ", wildcard(&addresses)], names),
    }
}

pub(crate) fn participle(resource: &Resource) -> &'static str {
    match resource.action {
        Action::NoOp if resource.import.is_some() => "imported",
        Action::NoOp => "moved",
        Action::Create => "created",
        Action::Read => "read",
        Action::Forget => "forgotten",
        Action::CreateAndForget => "created anew and forgotten",
        Action::Update => "updated",
        _ => "changed",
    }
}

fn import_source(import: &Import) -> Option<String> {
    let identity = import.identity.iter().map(|(name, value)| format!("{name} = {}", quote(value)));
    match &import.id {
        Some(Shown::Text(id)) => Some(quote(id)),
        Some(_) => Some(MASK.to_owned()),
        None => identity.reduce(|all, part| format!("{all}, {part}")),
    }
}

fn moved_from(instances: &[&Resource]) -> Option<Phrase> {
    let old: Vec<_> = instances.iter().filter_map(|each| each.moved_from.as_deref()).collect();
    if old.is_empty() { None } else { Some(say!["(moved from ", wildcard(&old), ")"]) }
}

fn has_moved(resource: &Resource) -> Phrase {
    say![resource.moved_from.as_deref(), " has moved to ", &resource.address]
}

pub(crate) fn drift_heading(resource: &Resource) -> Heading {
    let outcome = match resource.action {
        Action::NoOp => return has_moved(resource).into(),
        Action::Delete => " has been deleted",
        _ => " has changed",
    };
    Heading {
        title: say![name(resource), outcome],
        remarks: Vec::from_iter(moved_from(&[resource])),
        ..Heading::default()
    }
}

/// Terraform's reason for an action, which these resources share.
pub(crate) fn because(resources: &[&Resource], reason: &str) -> Option<Phrase> {
    let resource = resources.first()?;
    let key = resource.address.key().map(str::to_owned);
    let are_several = resources.len() > 1;
    let cause = match reason {
        ""
        | "replace_because_cannot_update"
        | "replace_because_tainted"
        | "replace_by_request"
        | "replace_by_triggers" => return None,
        "read_because_config_unknown" => return Some(say!["config refers to values not yet known"]),
        "read_because_dependency_pending" => {
            return Some(say!["depends on a resource or a module with changes pending"]);
        }
        "read_because_check_nested" => return Some(say!["config will be reloaded to verify a check block"]),
        _ if resource.action == Action::Forget && reason.starts_with("delete_because_no_") => return None,
        "delete_because_no_resource_config"
            if resources.iter().any(|it| (&it.type_name, &it.name) != (&resource.type_name, &resource.name)) =>
        {
            say!["they are not in configuration"]
        }
        "delete_because_count_index" if are_several => say!["their indexes are out of range for count"],
        "delete_because_each_key" if are_several => say!["their keys are not in for_each map"],
        "delete_because_wrong_repetition" if are_several => say!["count or for_each was added or removed"],
        "delete_because_no_resource_config" => {
            say![format!("{}.{}", resource.type_name, resource.name), " is not in configuration"]
        }
        "delete_because_no_module" if resource.module.is_empty() => say!["its module is not in configuration"],
        "delete_because_no_module" if resources.iter().any(|it| it.module != resource.module) => {
            say!["their modules are not in configuration"]
        }
        "delete_because_no_module" => say![&resource.module, " is not in configuration"],
        "delete_because_count_index" => say!["index ", key, " is out of range for count"],
        "delete_because_each_key" => say!["key ", key, " is not in for_each map"],
        "delete_because_wrong_repetition" if key.is_none() => say!["resource uses count or for_each"],
        "delete_because_wrong_repetition" if resource.address.index().is_none() => {
            say!["resource does not use for_each"]
        }
        "delete_because_wrong_repetition" => say!["resource does not use count"],
        "delete_because_no_move_target" => {
            let from = resource.moved_from.as_deref().map_or(say!["it"], Phrase::from);
            say![from, " was moved to ", &resource.address, ", which is not in configuration"]
        }
        "forgot_because_lifecycle_destroy_in_config" => say!["its lifecycle has destroy = false"],
        "forgot_because_lifecycle_destroy_in_state" => {
            say!["its lifecycle had destroy = false when it was last applied"]
        }
        "delete_because_enabled_false" => say!["enabled is false"],
        other => return Some(say!["reason: ", other.to_owned()]),
    };
    Some(say!["because ", cause])
}
