//! The differences of one update that are not proven noise, and that a rule could name.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::diff::{Detail, Diff, Lists, Nature, Place};
use crate::policy::{self, Reason, Verdict};
use crate::value::{Value, hash_of};

#[derive(Clone, Copy)]
pub(super) struct Finding<'v> {
    pub place: &'v Place<'v>,
    pub subject: Subject<'v>,
}

#[derive(Clone, Copy)]
pub(super) enum Subject<'v> {
    /// Two known values, or one and none.
    Values,
    Order {
        lists: &'v Lists<'v>,
        is_real: bool,
    },
    /// A value that is left to the provider turns unknown.
    Recomputed,
    /// A value that the configuration sets is unknown.
    Awaited,
}

/// Two findings are the same if they have one path, and the same values or the same configured order.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Identity<'v> {
    names: Vec<&'v str>,
    kind: std::mem::Discriminant<Subject<'v>>,
    content: u64,
}

/// Those of one identity are together.
pub(super) type Findings<'v> = IndexMap<Identity<'v>, Vec<Finding<'v>>, RandomState>;

pub(super) fn findings<'v>(diff: &Diff<'v>) -> Findings<'v> {
    let mut all = Vec::new();
    for difference in diff.all_real() {
        let subject = match &difference.nature {
            Nature::Added | Nature::Removed | Nature::Replaced if difference.place.after.holds_unknown => {
                Subject::Awaited
            }
            Nature::Added | Nature::Removed | Nature::Replaced => Subject::Values,
            Nature::Elements(list) if list.fates.iter().any(|fate| fate.is_move_real) => {
                Subject::Order { lists: list.lists, is_real: true }
            }
            _ => continue,
        };
        all.push(Finding { place: difference.place, subject });
    }
    for excused in diff.excused.iter().filter(|each| each.excuse.verdict() == Verdict::Likely) {
        let subject = match (&excused.detail, excused.excuse.reason()) {
            (Detail::Reorder { lists, verdict: Verdict::Likely, .. }, _) => Subject::Order { lists, is_real: false },
            (_, Reason::Computed) => Subject::Recomputed,
            _ => continue,
        };
        all.push(Finding { place: excused.place, subject });
    }

    let mut findings = Findings::default();
    for finding in all {
        findings.entry(finding.identity()).or_default().push(finding);
    }
    findings
}

impl<'v> Finding<'v> {
    fn identity(&self) -> Identity<'v> {
        let content = match self.subject {
            Subject::Values => hash_of((self.place.before.hash, self.place.after.hash)),
            Subject::Order { lists, .. } => hash_of(order_of(lists.after, lists)),
            Subject::Recomputed | Subject::Awaited => 0,
        };
        Identity { names: self.place.names(), kind: std::mem::discriminant(&self.subject), content }
    }
}

/// The hashes of what stands for each element of one side.
pub(super) fn order_of(side: &[Value], lists: &Lists) -> Vec<u64> {
    side.iter().flat_map(|element| policy::identities(element, lists.key.as_ref())).map(|part| part.hash).collect()
}
