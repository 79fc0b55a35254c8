//! Whether an output or an action is the same in two plans. Nothing in one is noise.

use super::Likeness;
use super::settle::admits;
use super::written::Comparer;
use crate::plan::{Address, Invocation, RawChange};
use crate::value::{self, Sides, Value};

pub(crate) fn compare_outputs(name: &str, old: &RawChange, new: &RawChange, by: &Comparer) -> Likeness {
    if (old.actions == ["delete"]) != (new.actions == ["delete"]) {
        return Likeness::Altered;
    }
    let references = by.configs().map(|config| config.output(name).map(|expression| &expression.references));
    let has_other_inputs = || match references {
        Sides { before: Some(old), after: Some(new) } if old != new => true,
        Sides { after: Some(new), .. } => by.has_other_inputs(&Address::default(), new),
        Sides { after: None, .. } => by.has_other_root_inputs,
    };
    let load = |change: &RawChange<'_>| {
        value::load(change.after, change.after_unknown, change.after_sensitive).map(Value::into_owned)
    };
    let (old, new) = (load(old), load(new));
    let by_source = by.by_source.as_ref().and_then(|it| it.outputs.get(name)).copied();
    match by_source {
        Some(Likeness::Same) => {
            Some(compare(old, new, || false, by)).filter(|it| *it != Likeness::Doubted).unwrap_or(Likeness::Same)
        }
        Some(Likeness::Altered) => compare(old, new, || true, by),
        _ => compare(old, new, has_other_inputs, by),
    }
}

pub(crate) fn compare_invocations(old: &Invocation, new: &Invocation, by: &Comparer) -> Likeness {
    let load = |it: &Invocation<'_>| {
        value::load(it.config_values, it.config_unknown, it.config_sensitive).map(Value::into_owned)
    };
    compare(load(old), load(new), || by.has_other_root_inputs, by)
}

fn compare(old: Option<Value>, new: Option<Value>, has_other_inputs: impl Fn() -> bool, by: &Comparer) -> Likeness {
    let (Some(old), Some(new)) = (old, new) else { return Likeness::Altered };
    let loses_mark = old.holds_sensitive && !new.holds_sensitive;
    if loses_mark || !admits(&old, &new) || (old.holds_unknown && has_other_inputs()) {
        Likeness::Altered
    } else if old.holds_unknown && !by.is_same_source {
        Likeness::Doubted
    } else {
        Likeness::Same
    }
}
