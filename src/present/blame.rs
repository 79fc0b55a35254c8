//! Puts the edits that reach each change into a report, with their files' names masked.

use super::mask::Masker;
use super::report::{Notice, PlanReport, Resource, ShownLines};
use crate::analyze::blame::EditedLines;
use crate::config::source::branch::Branch;

pub(crate) fn add_edits(
    report: &mut PlanReport,
    branch: &Branch,
    edits: Vec<(usize, Vec<EditedLines>)>,
    masker: &Masker,
) {
    let shown = |EditedLines { is_deleted, file, first, last }| ShownLines {
        is_deleted,
        file: masker.mask(&file),
        first,
        last,
    };
    for (at, lines) in edits {
        report.resources[at].edits = Some(lines.into_iter().map(shown).collect());
    }
    let base = masker.mask(&branch.base);
    if branch.commits_behind > 0 && report.resources.iter().any(Resource::is_lost) {
        report.notices.push(Notice::Behind { base: base.clone(), commits: branch.commits_behind });
    }
    report.base = Some(base);
}
