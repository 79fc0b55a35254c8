//! The facts of one resource, output or action, as its entry in the report.

use super::mask::{Masked, Notation};
use super::presenter::Presenter;
use super::report::{Change, Edit, Fields, Import, Resource, ShownInvocation};
use crate::analyze::{Restores, Stakes};
use crate::config::Config;
use crate::diff::{Diff, Extent, Place, ResourceDiff, Setting};
use crate::plan::{Action, Importing, Invocation, ResourceChange, Word};
use crate::policy::{Reason, Verdict};
use crate::rules::CONVENTIONS;
use crate::value::{self, ABSENT, Kind, Value};

/// Names of resources that do not say which object is meant.
const VAGUE_NAMES: [&str; 8] = ["this", "main", "default", "self", "example", "test", "primary", "item"];

/// `index` is that of its entry in the plan's list.
pub(crate) fn resource<'v>(
    index: usize,
    facts: &ResourceDiff<'v>,
    stakes: Stakes<Vec<String>>,
    restores: Restores,
    config: Option<&'v Config<'v>>,
) -> Resource {
    let ResourceDiff { entry, action, .. } = *facts;
    let mut presenter = Presenter::new(facts.setting);
    presenter.restores = restores;
    if let Some(config) = config {
        presenter = presenter.of_entry(config, entry);
    }
    let (root, masker, verdict) = (facts.diff.root, &presenter.masker, facts.verdict());

    let mut diff = presenter.diff(&facts.diff);
    let whole = match facts.extent {
        Extent::Compared => None,
        // A read that is only noise keeps its known arguments, since an edit to them would otherwise go unseen.
        Extent::Added => Some(Fields::Added(
            presenter.whole(root.after, true, |_, value| verdict == Verdict::Real || !value.is_unknown()),
        )),
        Extent::Removed => Some(Fields::Removed(presenter.whole(root.before, false, |_, _| true))),
    };
    if let Some(whole) = whole {
        diff.fields = whole.followed_by(&diff.fields);
    }
    Resource {
        entry: index,
        verdict,
        address: masker.mask_address(&entry.address),
        moved_from: entry.moved_from().map(|address| Box::new(masker.mask_address(address))),
        module: masker.mask_address(&entry.module),
        deposed: entry.deposed.as_deref().map(|key| Box::new(key.into())),
        type_name: (&entry.type_name).into(),
        name: (&entry.name).into(),
        provider: (&entry.provider_name).into(),
        is_data: entry.is_data(),
        actions: entry.change.actions.iter().map(Masked::from).collect(),
        action,
        action_reason: entry.action_reason.as_deref().map(|reason| Box::new(reason.into())),
        import: entry.change.importing.as_ref().map(|importing| Box::new(import(&presenter, entry, importing, root))),
        label: label(&presenter, entry, root),
        stakes: stakes.map_paths(|names| presenter.path_of_names(&names)),
        restores_drift: presenter.restores.is_any(),
        has_provisioners: action != Action::Update
            && config
                .and_then(|config| config.resource(&entry.address))
                .is_some_and(|block| block.provisioners.is_some()),
        fraction: if changes_nothing_known(facts) {
            fraction(root.after).map(|text| Box::new(masker.mask(&text)))
        } else {
            None
        },
        edits: None,
        diff,
        copies_of: masker.origins(),
    }
}

fn changes_nothing_known(facts: &ResourceDiff) -> bool {
    let is_unseen = |reason: &Reason| matches!(reason, Reason::Computed | Reason::NothingVisible);
    facts.action == Action::Update
        && facts.diff.real.is_empty()
        && facts.excuses().all(|excuse| is_unseen(excuse.reason()))
}

/// The first number in it that binary floats of different sizes round differently, as they do 33.3 and not 0.5.
fn fraction(value: &Value) -> Option<String> {
    match &value.kind {
        _ if value.sensitive => None,
        Kind::Number(number) if number.fraction().is_some_and(|it| f64::from(it as f32) != it) => {
            Some(number.to_string())
        }
        _ => value.children().find_map(fraction),
    }
}

/// The fields that say which object this is: those that a rule names, or for an address such as `a[2]` or `this`, the
/// first that a guess does. Terraform prints these of every resource.
fn label(presenter: &Presenter, entry: &ResourceChange, root: &Place) -> Box<[(Masked, Masked)]> {
    let named = |path: &String| {
        let text = root.before.at(path).as_str()?;
        if text.is_empty() || root.before.is_sensitive_at(path) || root.after.is_sensitive_at(path) {
            return None;
        }
        Some((presenter.masker.mask(path.rsplit('.').next().unwrap_or(path)), presenter.masker.mask(text)))
    };
    let ruled: Box<_> = root.rules.named_by().iter().filter_map(named).collect();
    if !ruled.is_empty() || root.before.is_empty() || !is_vague(entry) {
        return ruled;
    }
    CONVENTIONS.names.iter().find_map(named).into_iter().filter(|(_, text)| **text != *entry.name).collect()
}

fn is_vague(entry: &ResourceChange) -> bool {
    let key = entry.address.key();
    let has_vague_name =
        entry.name.len() <= 2 || VAGUE_NAMES.contains(&&*entry.name) || entry.type_name.ends_with(&*entry.name);
    let is_later_index = |piece: &str| piece.starts_with('[') && !piece.starts_with("[\"") && piece != "[0]";
    entry.address.pieces().any(is_later_index) || key == Some("[0]") || (has_vague_name && key.is_none())
}

fn import<'v>(presenter: &Presenter<'v>, entry: &ResourceChange, importing: &Importing, root: &Place<'v>) -> Import {
    let masker = &presenter.masker;
    let id = importing.id.as_deref().filter(|id| !id.is_empty()).map(|text| {
        let mut id = Value::new(Kind::String(text.into()));
        // Some ids are the secret itself, however short.
        if is_marked_in(root.before, text) {
            id.mark_sensitive();
        }
        masker.show(&id, &ABSENT, Notation::VALUE.without_documents())
    });
    let identity = value::load(importing.identity, None, None);
    let part = |(name, field): &value::Field| Some((masker.mask_name(name, true), masker.mask(&field.scalar_text()?)));
    Import {
        id,
        identity: identity.iter().flat_map(Value::fields).filter_map(part).collect(),
        has_generated_configuration: entry.change.generated_config.is_some(),
        kept: presenter.whole(root.before, false, |name, value| value.is_identical(root.after.field(name))),
    }
}

fn is_marked_in(value: &Value, text: &str) -> bool {
    value.holds_sensitive && (value.as_str() == Some(text) || value.children().any(|child| is_marked_in(child, text)))
}

/// `None` if the plan neither changes its value nor has an action for it.
pub(crate) fn output<'v>(name: &Word, actions: &[Word], setting: Setting<'v>, diff: &Diff<'v>) -> Option<Change> {
    let presenter = Presenter::new(setting);
    if let Some((_, change)) = presenter.fields(&diff.real, Notation::VALUE).pop() {
        return Some(change);
    }
    // An output that gains or loses its mark has equal sides, both marked.
    let same = || presenter.masker.show(diff.root.after.field(name), diff.root.before.field(name), Notation::VALUE);
    match Action::of(actions) {
        _ if actions.is_empty() => None,
        Action::Create => Some(Edit::Add(same()).into()),
        Action::Delete => Some(Edit::Remove(same()).into()),
        _ => Some(Edit::Update { before: same(), after: same() }.into()),
    }
}

pub(crate) fn invocation<'v>(action: &Invocation, setting: Setting<'v>, arguments: &'v Value<'v>) -> ShownInvocation {
    let presenter = Presenter::new(setting);
    let trigger = action.trigger().filter(|by| !by.triggering_resource_address.is_root());
    ShownInvocation {
        address: presenter.masker.mask_address(&action.address),
        type_name: (&action.type_name).into(),
        name: (&action.name).into(),
        trigger: trigger.map(|by| {
            (presenter.masker.mask_address(&by.triggering_resource_address), (&by.action_trigger_event).into())
        }),
        on_failure: trigger.map(|by| &by.on_failure).filter(|deed| !deed.is_empty()).map(Masked::from),
        arguments: Fields::Added(presenter.whole(arguments, false, |_, _| true)),
    }
}
