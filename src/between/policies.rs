//! A policy that turns unknown because its document is read only at apply, though all of its statements are in the plan.
//!
//! ```text
//! data.aws_iam_policy_document.a   statement { actions = ["kms:*"] }
//! aws_iam_policy.b                 policy = {"Action": "kms:Decrypt"} -> (known after apply)
//!                             ->   expected: Action = "kms:Decrypt" -> "kms:*"
//! ```
//!
//! An expression may do anything to the document on its way, so this is an expectation and no verdict.

use foldhash::HashSet;

use super::iam;
use super::scene::Scene;
use super::waits::Pending;
use crate::diff::{Setting, references_in};
use crate::plan::references::Target;
use crate::policy::Verdict;
use crate::report::{Action, Expectation};
use crate::secrets::Secrets;
use crate::value::{self, Value, document};

pub(super) fn expect(scene: &Scene, pending: &Pending, is_paired: &[bool]) -> Vec<Expectation> {
    let reads = scene.real().filter(|(_, each)| each.action == Action::Read && &*each.type_name == iam::DOCUMENT_TYPE);
    let documents: HashSet<_> = reads.map(|(at, _)| at).collect();
    let users =
        scene.real().filter(|(at, _)| !documents.is_empty() && !is_paired[*at] && !scene.unknowns[*at].is_empty());
    let mut expectations: Vec<_> =
        users.flat_map(|(at, _)| of_resource(scene, pending, &documents, at).unwrap_or_default()).collect();
    let expecting: HashSet<_> = expectations.iter().map(|each| (each.resource, each.attribute.to_string())).collect();
    let mut needed = HashSet::default();
    for (at, _) in scene.real().filter(|(_, each)| !expecting.is_empty() && !each.is_data) {
        for (attribute, read) in used(scene, pending, &documents, at) {
            if !expecting.contains(&(at, attribute)) {
                needed.insert(read);
            }
        }
    }

    expectations.iter_mut().for_each(|each| each.is_document_told = !needed.contains(&each.document));
    expectations
}

/// The deferred documents that an unknown attribute of a resource may come from, each with that attribute.
fn used(scene: &Scene, pending: &Pending, documents: &HashSet<usize>, at: usize) -> Vec<(String, usize)> {
    let entry = scene.entry(at);
    let written = scene.configuration.resource(&entry.address);
    let expressions = written.and_then(|written| value::load(written.expressions, None, None));
    let (Some(expressions), Some(unknowns)) = (expressions, value::load(None, entry.change.after_unknown, None)) else {
        return Vec::new();
    };
    let mut used = Vec::new();
    for (name, _) in unknowns.fields() {
        let references = references_in(expressions.field(name));
        let mut reads = Vec::from_iter(pinned(scene, pending, at, &references));
        if reads.is_empty() {
            for target in scene.configuration.targets(&entry.module, &references) {
                match target {
                    Target::Object(object) => reads.extend(pending.members(&object.resource)),
                    Target::Untraceable(_) if iam::may_name_policy(name) => {
                        reads.extend(documents.iter().filter(|read| scene.entry(**read).module == entry.module));
                    }
                    _ => {}
                }
            }
        }
        used.extend(reads.into_iter().filter(|read| documents.contains(read)).map(|read| (name.to_string(), read)));
    }
    used
}

/// The one document that these references can mean, if they mean nothing else.
fn pinned(scene: &Scene, pending: &Pending, user: usize, references: &[String]) -> Option<usize> {
    let entry = scene.entry(user);
    let targets = scene.configuration.targets(&entry.module, references);
    let (document, key) = match targets.as_slice() {
        [Target::Object(document)] if document.attribute().is_some() => (document, document.key().unwrap_or_default()),
        [Target::Object(document), Target::Key(owner)] if document.rest.is_empty() => {
            (document, owner.as_ref().unwrap_or(&entry.address).key()?)
        }
        _ => return None,
    };
    pending.exactly(&document.resource, key)
}

fn of_resource(scene: &Scene, pending: &Pending, documents: &HashSet<usize>, at: usize) -> Option<Vec<Expectation>> {
    let ([before, after], entry) = (scene.sides(at)?, scene.entry(at));
    let expressions = value::load(scene.configuration.resource(&entry.address)?.expressions, None, None)?;
    let expect = |(name, old): &value::Field| {
        let new = after.field(name);
        let old = old
            .as_str()
            .filter(|text| new.is_unknown() && !old.sensitive && !new.sensitive && iam::may_be_policy(text))?;
        let read = pinned(scene, pending, at, &references_in(expressions.field(name)))?;
        if !documents.contains(&read) {
            return None;
        }

        // A secret is found by its text, which does not survive being made into a document.
        let has_no_secret =
            |[_, arguments]: &[Value; 2]| !arguments.holds_sensitive && scene.resources[read].copies_of.is_empty();
        let [_, arguments] = scene.sides(read).filter(has_no_secret)?;
        let (text, old, new) = (old, document::json(old)?, iam::document(&arguments)?);
        let secrets = Secrets::new(scene.secrets);
        let diff = scene
            .reopen
            .diff(entry, &|setting| Setting { expressions: None, ..setting }.diff_documents(name, &old, &new).diff);
        let is_sure =
            secrets.survive_splitting(text, &old) && diff.folds.iter().all(|fold| fold.verdict() == Verdict::Noise);
        let change = diff.fields.changes().first().map(|(_, change)| change.clone());
        is_sure.then(|| Expectation {
            resource: at,
            attribute: secrets.mask_name(name, true),
            document: read,
            is_document_told: true,
            change,
        })
    };
    Some(before.fields().iter().filter_map(expect).collect())
}
