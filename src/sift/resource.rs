//! One entry of a plan to one resource of the report.

use super::open::Opened;
use super::stakes::stakes;
use crate::diff::{Alignment, Diff, Fields, Findings, Fold, Folding, Setting, Unknown};
use crate::path::Path;
use crate::plan::{Importing, ResourceChange};
use crate::policy;
use crate::report::{Action, Import, Resource};
use crate::secrets::{Masked, Notation};
use crate::value::{self, ABSENT, Kind, Value};

const VAGUE_NAMES: [&str; 8] = ["this", "main", "default", "self", "example", "test", "primary", "item"];
const NAME_FIELDS: [&str; 4] = ["name", "tags.Name", "metadata.name", "id"];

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
    let shows_nothing = diff.fields.is_unchanged() && diff.folds.is_empty() && !values.changes_marks;
    if action == Action::Update && shows_nothing && setting.folding == Folding::On {
        diff.folds.push(Fold::new(Path::default(), policy::nothing_visible(), None));
    }
    if action != Action::Update {
        diff.effects = Box::default();
    }
    let secrets = setting.secrets;
    let import = |importing| import(importing, entry.change.generated_config.is_some(), values, setting).into();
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
        label: label(entry, before, after, setting),
        stakes: stakes(action, values, setting),
        copies_of: secrets.origins(),
        diff,
    };
    Diffed { resource, unknowns, alignments }
}

/// `a[2]` and `this` do not say which object is meant. Terraform prints these fields of every one.
fn label(entry: &ResourceChange, before: &Value, after: &Value, setting: Setting) -> Box<[(Masked, Masked)]> {
    let named = |path: &str| {
        let text = before.at(path).as_str().filter(|text| !text.is_empty());
        let text = text.filter(|_| !before.is_sensitive_at(path) && !after.is_sensitive_at(path))?;
        Some((setting.secrets.mask(path.rsplit('.').next().unwrap_or(path)), setting.secrets.mask(text)))
    };
    let ruled: Box<_> = setting.rules.root().named_by().iter().filter_map(|path| named(path)).collect();
    if !ruled.is_empty() || !is_vague(entry) {
        return ruled;
    }
    NAME_FIELDS.into_iter().find_map(named).into_iter().filter(|(_, text)| **text != *entry.name).collect()
}

fn is_vague(entry: &ResourceChange) -> bool {
    let key = entry.address.key();
    let is_vague =
        entry.name.len() <= 2 || VAGUE_NAMES.contains(&&*entry.name) || entry.type_name.ends_with(&*entry.name);
    let is_counted =
        entry.address.pieces().any(|piece| piece.starts_with('[') && !piece.starts_with("[\"") && piece != "[0]");
    is_counted || key == Some("[0]") || (is_vague && key.is_none())
}

fn import(importing: &Importing, has_generated_configuration: bool, values: &Opened, setting: Setting) -> Import {
    let (imported, secrets) = (&values.before, setting.secrets);
    let kept = imported.fields().iter().filter(|(name, field)| field.is_identical(values.after.field(name)));
    let kept = setting.whole(&Value::new(Kind::Object(kept.cloned().collect())));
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
    Import { id, identity: identity.collect(), has_generated_configuration, kept }
}

fn is_marked_in(value: &Value, text: &str) -> bool {
    value.holds_sensitive && (value.as_str() == Some(text) || value.children().any(|child| is_marked_in(child, text)))
}
