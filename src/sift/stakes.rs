//! What the rules say of losing a resource. It reads the values and not the diff, so no rule that folds can lift it.

use super::open::Opened;
use crate::diff::Setting;
use crate::path::Path;
use crate::report::{Action, Routine, Stakes};
use crate::rules::Cursor;
use crate::secrets::Secrets;
use crate::value::{self, Value};

pub(super) fn stakes(action: Action, values: &Opened, setting: Setting) -> Stakes {
    let rules = setting.rules.root();
    let holds_data = rules.holds_data();
    let routine = rules.routine().filter(|_| matches!(action, Action::DeleteThenCreate | Action::CreateThenDelete));
    let mut unprotected = Vec::new();
    if holds_data && action == Action::Update {
        find_unprotected([&values.before, &values.after], &rules, &Path::default(), setting.secrets, &mut unprotected);
    }
    Stakes {
        holds_data,
        routine: routine.map(|rule| if rule.is_own() { Routine::Own } else { Routine::BuiltIn }),
        unprotected: unprotected.into(),
    }
}

fn find_unprotected(
    [before, after]: [&Value; 2],
    rules: &Cursor,
    path: &Path,
    secrets: &Secrets,
    found: &mut Vec<Path>,
) {
    if before.equals(after) || rules.is_exhausted() {
        return;
    }
    // A project's values must not turn the loss of a built-in one into a change of protection.
    let values = |with_own: bool| Vec::from_iter(rules.protecting_values(with_own));
    if [false, true].into_iter().any(|with_own| is_turned_off([before, after], &values(with_own))) {
        found.push(path.clone());
    }
    // All that is in an unknown block is unknown too.
    let or_unknown = |part| if after.is_unknown() { after } else { part };
    for (name, old, new) in value::union(before, after) {
        let path = path.field(secrets.mask_name(name, true));
        find_unprotected([old, or_unknown(new)], &rules.field(name), &path, secrets, found);
    }
    for at in 0..before.elements().len().max(after.elements().len()) {
        find_unprotected([before.element(at), or_unknown(after.element(at))], &rules.element(), path, secrets, found);
    }
}

fn is_turned_off([before, after]: [&Value; 2], protecting: &[&str]) -> bool {
    let protects = |value| protecting.iter().any(|protecting| has_value(value, protecting));
    // Some providers protect by default.
    let was_left_on = before.is_null() && !after.is_missing() && protecting.contains(&"true");
    (protects(before) || was_left_on) && !protects(after)
}

/// A flag such as `force_destroy` is off while it is unset.
fn has_value(value: &Value, protecting: &str) -> bool {
    value.scalar_text().map_or(value.is_missing() && protecting == "false", |text| text == protecting)
}
