//! Turns the raw sides of a change into two objects with every mark in place.

use crate::plan::{Plan, RawChange};
use crate::rules::TypeRules;
use crate::secrets::{is_secret_like, mark_by_rules};
use crate::value::{self, Kind, Raw, Sides, Value};

pub(super) struct Opened<'a> {
    pub before: Value<'a>,
    pub after: Value<'a>,
    /// The resource's identity on both sides, if the plan has both.
    pub identities: Option<Sides<Value<'a>>>,
    /// Terraform adds or drops a mark. A rule that marks both sides covers that up.
    pub changes_marks: bool,
}

/// Every method gives `None` for a value that is too deep or repeats a key.
#[derive(Clone, Copy)]
pub(super) struct Opener<'r> {
    pub rules: &'r TypeRules,
    pub marks: Marks,
}

/// How far the marks of a plan can be relied on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Marks {
    Complete,
    /// A nested value with a secret-like name is taken for a secret.
    NotNested,
    /// Every value is.
    None,
}

impl Marks {
    pub fn of(plan: &Plan) -> Self {
        match (plan.lacks_marks(), plan.lacks_nested_marks()) {
            (true, _) => Self::None,
            (false, true) => Self::NotNested,
            (false, false) => Self::Complete,
        }
    }
}

impl Opener<'_> {
    pub fn resource<'a>(self, change: &RawChange<'a>) -> Option<Opened<'a>> {
        let Sides { before, mut after } = self.sides(change)?;
        if after.is_unknown() && before.is_object() {
            after = Value::object(before.fields().iter().map(|(name, _)| (name.clone(), after.clone())).collect())?;
        }
        let identity = |raw: Raw<'a>| named("(identity)", value::load(Some(raw?), None, None)?);
        let identities = identity(change.before_identity).zip(identity(change.after_identity));
        let identities = identities.map(|(before, after)| Sides { before, after });

        let changes_marks = self.rules.adds_marks && before.count_marks() != after.count_marks();
        let mut opened = Opened { before: as_object(before)?, after: as_object(after)?, identities, changes_marks };
        mark_by_rules(&mut opened.before, self.rules);
        mark_by_rules(&mut opened.after, self.rules);
        Some(opened)
    }

    /// An output's two sides, each as an object with that one field.
    pub fn output<'a>(self, name: &'a str, change: &RawChange<'a>) -> Option<Sides<Value<'a>>> {
        let Sides { before, after } = self.sides(change)?;
        Some(Sides { before: named(name, before)?, after: named(name, after)? })
    }

    fn sides<'a>(self, change: &RawChange<'a>) -> Option<Sides<Value<'a>>> {
        let mut before = value::load(change.before, None, change.before_sensitive)?;
        let mut after = value::load(change.after, change.after_unknown, change.after_sensitive)?;
        for side in [&mut before, &mut after] {
            match self.marks {
                Marks::Complete => {}
                Marks::NotNested => side.update_children(|_, attribute| mark_secret_like(attribute)),
                Marks::None => mark_scalars(side),
            }
        }
        Some(Sides { before, after })
    }
}

fn named<'a>(name: &'a str, value: Value<'a>) -> Option<Value<'a>> {
    Value::object(vec![(name.into(), value)])
}

/// A mark on the whole resource goes down to its fields, so that the diff can still name them.
fn as_object(mut value: Value) -> Option<Value> {
    match value.kind {
        Kind::Null => Value::object(Vec::new()),
        Kind::Object(_) => {
            if std::mem::take(&mut value.sensitive) {
                value.update_children(|_, field| field.mark_sensitive());
            }
            Some(value)
        }
        _ => named("value", value),
    }
}

fn mark_secret_like(value: &mut Value) {
    value.update_children(|name, child| match name {
        // `key` alone is nearly always that of a tag.
        Some(name) if name != "key" && is_secret_like(name) && child.as_str().is_some_and(|text| !text.is_empty()) => {
            child.mark_sensitive()
        }
        _ => mark_secret_like(child),
    });
}

fn mark_scalars(value: &mut Value) {
    if value.scalar_text().is_some() {
        value.mark_sensitive();
    }
    value.update_children(|_, child| mark_scalars(child));
}
