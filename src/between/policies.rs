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
use crate::value::{self, document};

pub(super) fn expect(scene: &Scene, pending: &Pending, is_paired: &[bool]) -> Vec<Expectation> {
    let reads = scene.real().filter(|(_, each)| each.action == Action::Read && &*each.type_name == iam::DOCUMENT_TYPE);
    let documents: HashSet<_> = reads.map(|(at, _)| at).collect();
    let users =
        scene.real().filter(|(at, _)| !documents.is_empty() && !is_paired[*at] && !scene.unknowns[*at].is_empty());
    users.flat_map(|(at, _)| of_resource(scene, pending, &documents, at).unwrap_or_default()).collect()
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
        let [_, arguments] = scene.sides(read).filter(|[_, arguments]| !arguments.holds_sensitive)?;
        let (text, old, new) = (old, document::json(old)?, iam::document(&arguments)?);
        let secrets = Secrets::new(scene.secrets);
        let diff = scene
            .reopen
            .diff(entry, &|setting| Setting { expressions: None, ..setting }.diff_documents(name, &old, &new).diff);
        let is_sure =
            secrets.survive_splitting(text, &old) && diff.folds.iter().all(|fold| fold.verdict() == Verdict::Noise);
        let change = diff.fields.changes().first().map(|(_, change)| change.clone());
        is_sure.then(|| Expectation { resource: at, attribute: secrets.mask_name(name, true), document: read, change })
    };
    Some(before.fields().iter().filter_map(expect).collect())
}
