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
use crate::analyze::changes::Changes;
use crate::analyze::waits::Pending;
use crate::config::Target;
use crate::diff::{Arena, Diff, Difference, Setting};
use crate::plan::Action;
use crate::policy::Verdict;
use crate::value::{self, document};

/// An attribute that is expected to become the document that a deferred read makes.
pub(crate) struct Expectation {
    pub resource: usize,
    pub attribute: String,
    pub read: usize,
    /// Whether all that use the document have an expectation, so that its statements need not be printed.
    pub is_read_told: bool,
    /// Whether the document is expected to get a value that is known.
    pub(super) sets_known_value: bool,
    is_same: bool,
}

impl Expectation {
    /// The old policy against the document that the read will make. `None` if that cannot be told safely and surely.
    pub fn diff<'v>(&'v self, changes: Changes<'v>, arena: &'v Arena<'v>) -> Option<(Setting<'v>, Diff<'v>)> {
        let (sides, arguments) = (changes.sides(self.resource)?, changes.sides(self.read)?.after);
        let (old, new) = (arena.values.alloc(sides.before).field(&self.attribute), sides.after.field(&self.attribute));
        let text = old.as_str()?;
        if !is_document(changes, self.read)
            || !new.is_unknown()
            || old.sensitive
            || new.sensitive
            || !iam::may_be_policy(text)
        {
            return None;
        }
        // A secret is found by its text, which does not survive being made into a document.
        let (secrets, old) = (changes.differ.secrets, document::json(text)?);
        if arguments.holds_sensitive || secrets.count_in(&arguments) > 0 || !secrets.survive_splitting(text, &old) {
            return None;
        }
        let setting = Setting { body: None, ..changes.differ.setting(changes.entry(self.resource), arena) };
        let (old, new) = (arena.values.alloc(old), arena.values.alloc(iam::document(&arguments)?));
        let diff = setting.diff_documents(&self.attribute, old, new);
        if diff.excused.iter().all(|each| each.excuse.verdict() == Verdict::Noise) {
            Some((setting, diff))
        } else {
            None
        }
    }
}

fn is_document(changes: Changes, resource: usize) -> bool {
    changes.action(resource) == Action::Read && changes.entry(resource).type_name == iam::DOCUMENT_TYPE
}

pub(super) fn expect(changes: Changes, pending: &Pending, is_paired: &[bool]) -> Vec<Expectation> {
    let mut expectations = Vec::new();
    if !(0..changes.outcomes.len()).any(|at| is_document(changes, at)) {
        return expectations;
    }
    // The documents that something uses of which nothing is expected.
    let mut needed = HashSet::default();
    // The modules in which a policy comes from a local value, and so from any of their documents.
    let mut with_locals = HashSet::default();
    for resource in (0..changes.outcomes.len()).filter(|at| !changes.entry(*at).is_data()) {
        let entry = changes.entry(resource);
        let unknowns = value::load(None, entry.change.after_unknown, None);
        let (Some(body), Some(unknowns)) = (changes.config().body(&entry.address), unknowns) else { continue };
        let is_likely = changes.outcomes[resource].verdict == Verdict::Likely;
        let may_expect = !is_paired[resource] && (is_likely || !changes.outcomes[resource].waiting.is_empty());
        for (attribute, _) in unknowns.fields() {
            let targets = changes.config().targets(&entry.module, &body.references(attribute));
            if let Some(read) = pinned(changes, pending, resource, &targets) {
                let found = if may_expect { expectation(changes, resource, attribute, read) } else { None };
                // Likely noise prints no change, so only its document can show one.
                let is_shown = found
                    .as_ref()
                    .is_some_and(|it| it.is_same || (!is_likely && changes.outcomes[read].verdict == Verdict::Real));
                if !is_shown {
                    needed.insert(read);
                }
                expectations.extend(found);
                continue;
            }
            for target in targets {
                match target {
                    Target::Object(object) if object.is_of_type(iam::DOCUMENT_TYPE) => {
                        needed.extend(pending.members(&object.resource))
                    }
                    Target::Untraceable(_) if iam::may_name_policy(attribute) => _ = with_locals.insert(&entry.module),
                    _ => {}
                }
            }
        }
    }
    for each in &mut expectations {
        each.is_read_told = !needed.contains(&each.read) && !with_locals.contains(&changes.entry(each.read).module);
    }
    expectations
}

fn expectation(changes: Changes, resource: usize, attribute: &str, read: usize) -> Option<Expectation> {
    let mut expectation = Expectation {
        resource,
        attribute: attribute.to_owned(),
        read,
        is_read_told: false,
        sets_known_value: false,
        is_same: false,
    };
    (expectation.sets_known_value, expectation.is_same) = {
        let arena = Arena::default();
        let real = expectation.diff(changes, &arena)?.1.real;
        (!real.iter().all(Difference::only_turns_unknown), real.is_empty())
    };

    Some(expectation)
}

/// The one document that an expression can mean, if it means nothing else.
fn pinned(changes: Changes, pending: &Pending, user: usize, targets: &[Target]) -> Option<usize> {
    let (document, key) = match targets {
        [Target::Object(document)] if document.attribute().is_some() => (document, document.key().unwrap_or_default()),
        [Target::Object(document), Target::Key(owner)] if document.rest.is_empty() => {
            (document, owner.as_ref().unwrap_or(&changes.entry(user).address).key()?)
        }
        _ => return None,
    };
    pending.exactly(&document.resource, key).filter(|read| is_document(changes, *read))
}
