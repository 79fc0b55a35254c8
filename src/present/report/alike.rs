//! When instances of one block make the same edit, though their changes are not equal.
//!
//! ```text
//! a["api"]: container "shop-api", level info -> debug; arn "x:3" -> unknown
//! a["web"]: container "shop-web", level info -> debug; arn "y:7" -> unknown
//! both:     container "shop-<its key>", level info -> debug; arn (its old value) -> unknown
//! ```
//!
//! No new value is ever made general, and what is compared is what is printed.

use foldhash::{HashMap, HashSet};

use super::change::{Change, Edit, Item};
use super::diff::Fields;
use super::path::{KeyValue, Label};
use super::resource::Resource;
use crate::present::mask::{Masked, Shown};

/// The changes without what only says which instance `resource` is.
pub(super) fn general(fields: &Fields, resource: &Resource) -> Vec<(Masked, Change)> {
    let keys = resource.address.keys();
    let mut own_names = Vec::new();
    for (at, key) in keys.iter().enumerate() {
        let placeholder = if keys.len() == 1 { "<its key>".to_owned() } else { format!("<key {}>", at + 1) };
        own_names.push((key.trim_matches('"'), placeholder));
    }
    own_names.extend(resource.label.iter().map(|(field, name)| (name.as_str(), format!("<its {field}>"))));
    let mut changes = fields.changes().into_owned();
    for (_, change) in &mut changes {
        make_general(change, &own_names);
    }
    changes
}

/// For changes whose general forms are equal: each attribute as it is if all agree in it, and else in that form.
pub(super) fn merged<'f>(first: &Fields, resource: &Resource, others: impl Iterator<Item = &'f Fields>) -> Fields {
    let exact = first.changes();
    let mut differs = vec![false; exact.len()];
    for other in others {
        for (at, change) in other.changes().iter().enumerate() {
            differs[at] |= *change != exact[at];
        }
    }
    let attributes = general(first, resource).into_iter().zip(exact.iter()).zip(differs);
    Fields::Changed(
        attributes.map(|((general, exact), differs)| if differs { general } else { exact.clone() }).collect(),
    )
}

/// The changes that all of these instances make, and those that each makes besides.
pub(super) fn common_and_own(instances: &[(&Fields, &Resource)]) -> (Fields, Vec<Fields>) {
    let mut counts: HashMap<_, usize> = HashMap::default();
    for attribute in instances.iter().flat_map(|(fields, resource)| general(fields, resource)) {
        *counts.entry(attribute).or_default() += 1;
    }
    counts.retain(|_, count| *count == instances.len());
    let names: HashSet<_> = counts.into_keys().map(|(name, _)| name).collect();
    let split = |(fields, _): &(&Fields, &Resource)| {
        let (common, own) = fields.changes().iter().cloned().partition(|(name, _)| names.contains(name));
        (Fields::Changed(common), Fields::Changed(own))
    };
    let (common, own): (Vec<_>, _) = instances.iter().map(split).unzip();
    (merged(&common[0], instances[0].1, common.iter()), own)
}

fn make_general(change: &mut Change, own_names: &[(&str, String)]) {
    match &mut change.edit {
        Edit::Update { before, after } if after.is_unknown() && !before.is_zero() && *before != Shown::Bool(true) => {
            *before = Shown::Varies { is_document: before.is_document() };
        }
        Edit::Fields { fields, .. } => {
            for (_, field) in fields {
                make_general(field, own_names);
            }
        }
        Edit::Document { change, .. } | Edit::Expected(Some(change)) => make_general(change, own_names),
        Edit::Elements(elements) => {
            for item in &mut elements.items {
                match item {
                    Item::Hidden { count, moved: 0 } => *count = 0,
                    Item::Changed(element) => {
                        make_label_general(&mut element.label, own_names);
                        if let Some(change) = &mut element.change {
                            make_general(change, own_names);
                        }
                    }

                    _ => {}
                }
            }
        }
        _ => {}
    }
}

fn make_label_general(label: &mut Label, own_names: &[(&str, String)]) {
    let texts: Vec<_> = match label {
        Label::Key(fields) => fields
            .iter_mut()
            .filter_map(|(_, it)| if let KeyValue::Text(text) = it { Some(text) } else { None })
            .collect(),
        Label::Holding(_, fields) => {
            fields.iter_mut().filter_map(|(_, it)| if let Shown::Text(text) = it { Some(text) } else { None }).collect()
        }
        Label::Index(_) | Label::Scalar(..) => Vec::new(),
    };
    for text in texts {
        *text = text.with_placeholders(own_names);
    }
}
