//! What the rules say of losing a resource or its data. It reads the values and not the diff, so no rule that folds
//! can lift it.

use foldhash::HashSet;
use indexmap::IndexSet;

use crate::align::{self, Key};
use crate::diff::{Place, ResourceDiff};
use crate::plan::Action;
use crate::policy::compare_amounts;
use crate::rules::{Contents, Cursor, Layer, Loss};
use crate::value::{self, ABSENT, Kind, Value, document};

/// `P` is the path of a setting.
#[derive(Debug, PartialEq)]
pub(crate) struct Stakes<P> {
    pub contents: Contents,
    /// Set if this is a replacement, and that is how the type is updated. Never for what holds data.
    pub routine: Option<Routine>,
    /// The settings that no longer keep its data from being deleted.
    pub unprotected: Box<[P]>,
    /// The settings whose change deletes data.
    pub deleting: Box<[P]>,
}

/// Who calls a replacement routine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Routine {
    BuiltIn,
    /// The project's file alone, which a pull request can edit.
    Own,
}

impl<P> Stakes<P> {
    pub fn holds_data(&self) -> bool {
        self.contents == Contents::Data
    }

    pub fn map_paths<Q>(self, each: impl Fn(P) -> Q) -> Stakes<Q> {
        let all = |paths: Box<[P]>| paths.into_iter().map(&each).collect();
        Stakes {
            contents: self.contents,
            routine: self.routine,
            unprotected: all(self.unprotected),
            deleting: all(self.deleting),
        }
    }
}

/// Each path is a list of names.
pub(crate) fn stakes(resource: &ResourceDiff) -> Stakes<Vec<String>> {
    let ResourceDiff { action, setting, .. } = *resource;
    let Place { before, after, .. } = *resource.diff.root;

    let rules = setting.rules.root();
    let contents = setting.rules.contents(if before.is_empty() { after } else { before });
    let is_replaced = matches!(action, Action::DeleteThenCreate | Action::CreateThenDelete);
    let routine = if is_replaced && contents != Contents::Data { rules.routine() } else { None };

    let mut search = LossSearch {
        wants_protection: contents != Contents::Nothing && action == Action::Update,
        unprotected: IndexSet::new(),
        deleting: IndexSet::new(),
    };
    let may_delete = is_replaced || matches!(action, Action::Update | Action::Delete | Action::Other);
    if search.wants_protection || (may_delete && setting.rules.knows_losses) {
        // Without a rule on losses, the search ends where no guard can match, and needs no guess at a key.
        let rules = if setting.rules.knows_losses { rules } else { setting.rules.guards() };
        search.visit(before, after, &rules, &mut Vec::new(), setting.rules.knows_losses);
    }
    Stakes {
        contents,
        routine: routine.map(|rule| if rule.is_own() { Routine::Own } else { Routine::BuiltIn }),
        unprotected: search.unprotected.into_iter().collect(),
        deleting: search.deleting.into_iter().collect(),
    }
}

struct LossSearch {
    wants_protection: bool,
    unprotected: IndexSet<Vec<String>>,
    deleting: IndexSet<Vec<String>>,
}

impl LossSearch {
    fn visit(&mut self, before: &Value, after: &Value, rules: &Cursor, names: &mut Vec<String>, opens_json: bool) {
        if before.equals(after) || rules.is_exhausted() {
            return;
        }
        if self.wants_protection && loses_protection(before, after, rules) {
            self.unprotected.insert(names.clone());
        }
        if rules.losses().any(|loss| deletes(loss, before, after)) {
            self.deleting.insert(names.clone());
        }

        // All that is in an unknown value is unknown too.
        let or_unknown = |part| if after.is_unknown() { after } else { part };
        for (name, old, new) in value::union(before, after) {
            names.push(name.to_owned());
            self.visit(old, or_unknown(new), &rules.field(name), names, opens_json);
            names.pop();
        }
        let (old, new) = (before.elements(), after.elements());
        if !old.is_empty() || !new.is_empty() {
            let pairs = align::pair(old, new, Key::choose(rules, old, new).as_ref());
            for (i, partner) in pairs.of_before.iter().enumerate() {
                let partner = partner.map_or(or_unknown(&ABSENT), |j| &new[j]);
                self.visit(&old[i], partner, &rules.element(), names, opens_json);
            }
            for j in pairs.added() {
                self.visit(&ABSENT, &new[j], &rules.element(), names, opens_json);
            }
        }
        if opens_json && let Some(old) = before.as_str().and_then(document::json) {
            // A text that is no longer JSON cannot be judged.
            let unreadable = Value::new(if after.is_empty() { Kind::Absent } else { Kind::Unknown });
            let new = after.as_str().and_then(document::json).unwrap_or(unreadable);
            self.visit(&old, &new, &rules.document(&old, &old), names, false);
        }
    }
}

fn loses_protection(before: &Value, after: &Value, rules: &Cursor) -> bool {
    // The values that a project or a branch adds must not turn the loss of another into a change of protection.
    [Layer::Pack, Layer::Project, Layer::Flag].into_iter().any(|first| {
        let protecting: Vec<_> = rules.protecting_values(first).collect();
        let protects = |value| protecting.iter().any(|protecting| has_value(value, protecting));
        // Some providers protect by default.
        let was_left_on = before.is_null() && !after.is_missing() && protecting.contains(&"true");
        (protects(before) || was_left_on) && !protects(after)
    })
}

/// A flag such as `force_destroy` is off while it is unset.
fn has_value(value: &Value, protecting: &str) -> bool {
    value.scalar_text().map_or(value.is_missing() && protecting == "false", |text| text == protecting)
}

/// What cannot be compared, such as an unknown value, counts as a loss.
fn deletes(loss: &Loss, before: &Value, after: &Value) -> bool {
    match loss {
        Loss::Leaves { values } => is_one_of(before, values) && !is_one_of(after, values),
        Loss::Lowered { unlimited } if is_one_of(after, unlimited) => false,
        Loss::Lowered { unlimited } if is_one_of(before, unlimited) => true,
        // Nothing was kept before: the block that keeps it is new, or the amount was nought.
        Loss::Lowered { .. } if matches!(before.kind, Kind::Absent) || (before.is_zero() && !before.is_empty()) => {
            false
        }
        Loss::Lowered { .. } if before.is_empty() && after.is_empty() => false,
        Loss::Lowered { .. } => compare_amounts(before, after).is_none_or(|order| order.is_gt()),
        Loss::Changed {} => {
            !matches!(before.kind, Kind::Absent) && !matches!(after.kind, Kind::Absent) && differs(before, after)
        }
        Loss::Removed { key } => {
            let name =
                |member: &Value| key.as_ref().map_or(member, |key| member.at(key)).scalar_text().map(String::from);
            let kept: HashSet<_> = after.elements().iter().filter_map(name).collect();
            before.elements().iter().any(|member| name(member).is_none_or(|name| !kept.contains(&name)))
                || before.fields().iter().any(|(name, field)| !field.is_missing() && after.field(name).is_missing())
        }
    }
}

/// Providers swap one empty value for another, and write JSON out afresh.
fn differs(before: &Value, after: &Value) -> bool {
    if before.equals(after) || (before.is_zero() && after.is_zero()) {
        return false;
    }
    if let (Some(old), Some(new)) = (before.as_str().and_then(document::json), after.as_str().and_then(document::json))
    {
        return !old.equals(&new);
    }
    let is_container = |value: &Value| value.is_list() || value.is_object() || value.is_missing();
    let count = before.elements().len().max(after.elements().len());
    !(is_container(before) && is_container(after))
        || (0..count).any(|at| differs(before.element(at), after.element(at)))
        || value::union(before, after).any(|(_, old, new)| differs(old, new))
}

fn is_one_of(value: &Value, texts: &[String]) -> bool {
    let text = if value.is_empty() { Some("".into()) } else { value.scalar_text() };
    text.is_some_and(|text| texts.iter().any(|each| *each == text))
}
