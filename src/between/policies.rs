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
    let expecting: HashSet<_> = expectations.iter().map(|each| (each.resource, each.document)).collect();
    let managed = scene.real().filter(|(_, each)| !expecting.is_empty() && !each.is_data);
    let uses = managed.flat_map(|(at, _)| used(scene, pending, &documents, at).into_iter().map(move |read| (at, read)));
    let needed: HashSet<_> = uses.filter(|pair| !expecting.contains(pair)).map(|(_, read)| read).collect();
    expectations.iter_mut().for_each(|each| each.is_document_told = !needed.contains(&each.document));
    expectations
}

/// The deferred documents that the configuration of a resource refers to.
fn used(scene: &Scene, pending: &Pending, documents: &HashSet<usize>, at: usize) -> Vec<usize> {
    let written = scene.configuration.resource(&scene.entry(at).address);
    let expressions = written.and_then(|written| value::load(written.expressions, None, None));
    let waits = pending.behind(at, &expressions.map(|all| references_in(&all)).unwrap_or_default());
    let names = waits.names.iter().filter(|_| !waits.is_guess);
    names.filter_map(|name| pending.instance(name, at, |at| documents.contains(&at))).collect()
}

fn of_resource(scene: &Scene, pending: &Pending, documents: &HashSet<usize>, at: usize) -> Option<Vec<Expectation>> {
    let ([before, after], entry) = (scene.sides(at)?, scene.entry(at));
    let expressions = value::load(scene.configuration.resource(&entry.address)?.expressions, None, None)?;
    let expect = |(name, old): &value::Field| {
        let new = after.field(name);
        let old = old
            .as_str()
            .filter(|text| new.is_unknown() && !old.sensitive && !new.sensitive && iam::may_be_policy(text))?;
        let references = Some(references_in(expressions.field(name))).filter(|references| !references.is_empty())?;
        let mut waits = pending.behind(at, &references);
        // The state also lists what the document itself depends on.
        waits.names.retain(|name| !waits.is_guess || pending.members(name).iter().any(|at| documents.contains(at)));
        let [source] = waits.names.as_slice() else { return None };
        let read = pending.instance(source, at, |at| documents.contains(&at))?;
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
