//! One entry of a plan to one resource of the report.

use super::open::Opened;
use crate::diff::{Alignment, Diff, Fields, Findings, Fold, Folding, Setting, Unknown};
use crate::path::Path;
use crate::plan::{Importing, ResourceChange};
use crate::policy;
use crate::report::{Action, Import, Resource};
use crate::secrets::{Masked, Notation, Secrets};
use crate::value::{self, ABSENT, Kind, Value};

pub(super) struct Diffed {
    pub resource: Resource,
    pub unknowns: Vec<Unknown>,
    pub alignments: Vec<Alignment>,
}

pub(super) fn resource(index: usize, entry: &ResourceChange, values: &Opened, setting: Setting) -> Diffed {
    let action = Action::of(&entry.change.actions);
    let setting =
        Setting { is_replacement: action.is_replacement(), replace_paths: &entry.change.replace_paths, ..setting };
    let Opened { before, after, .. } = values;
    let whole = |fields| Findings { diff: Diff { fields, ..Diff::default() }, ..Findings::default() };
    let Findings { mut diff, unknowns, alignments } = match action {
        Action::NoOp | Action::Forget => Findings::default(),
        Action::Create | Action::Read => whole(Fields::Added(setting.whole(after))),
        Action::Delete => whole(Fields::Removed(setting.whole(before))),
        Action::Other if before.is_empty() => whole(Fields::Added(setting.whole(after))),
        Action::Other if after.is_empty() => whole(Fields::Removed(setting.whole(before))),
        _ => setting.diff(before, after),
    };
    if let Some([before, after]) = &values.identities {
        diff.fields
            .extend(&Setting { folding: Folding::Off, replace_paths: &[], ..setting }.diff(before, after).diff.fields);
    }
    if action == Action::Update && diff.fields.is_unchanged() && diff.folds.is_empty() && setting.folding == Folding::On
    {
        diff.folds.push(Fold::new(Path::default(), policy::nothing_visible(), None));
    }
    let secrets = setting.secrets;
    let import = |importing| import(importing, entry.change.generated_config.is_some(), before, secrets).into();
    let resource = Resource {
        entry: index,
        address: secrets.mask_address(&entry.address),
        moved_from: entry.moved_from().map(|address| secrets.mask_address(address).into()),
        module: secrets.mask_address(&entry.module),
        deposed: entry.deposed.as_ref().map(|key| Masked::from(key).into()),
        type_name: (&entry.type_name).into(),
        name: (&entry.name).into(),
        provider: (&entry.provider_name).into(),
        is_data: entry.is_data(),
        actions: entry.change.actions.iter().map(Masked::from).collect(),
        action,
        action_reason: entry.action_reason.as_ref().map(|reason| Masked::from(reason).into()),
        import: entry.change.importing.as_ref().map(import),
        diff,
    };
    Diffed { resource, unknowns, alignments }
}

fn import(importing: &Importing, has_generated_configuration: bool, imported: &Value, secrets: &Secrets) -> Import {
    let id = importing.id.as_deref().filter(|id| !id.is_empty()).map(|text| {
        let mut id = Value::new(Kind::String(text.into()));
        // Some ids are the secret itself, however short.
        if is_marked_in(imported, text) {
            id.mark_sensitive();
        }
        secrets.show(&id, &ABSENT, Notation::VALUE.without_documents())
    });
    let identity = value::load(importing.identity, None, None);
    let fields = identity.iter().flat_map(Value::fields);
    let identity =
        fields.filter_map(|(name, field)| Some((secrets.mask_name(name, true), secrets.mask(&field.scalar_text()?))));
    Import { id, identity: identity.collect(), has_generated_configuration }
}

fn is_marked_in(value: &Value, text: &str) -> bool {
    value.holds_sensitive && (value.as_str() == Some(text) || value.children().any(|child| is_marked_in(child, text)))
}
