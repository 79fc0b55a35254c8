//! The `moved` blocks that would save renamed objects. The whole output is HCL.

use crate::escape::escape;
use crate::present::outline::wording;
use crate::present::report::{Report, ShownMove, Subject};

pub(super) fn lines(report: &Report) -> Vec<String> {
    let mut blocks = Vec::from_iter(wording::left_out(&report.plans).map(|note| vec![format!("# {note}")]));
    for plan in &report.plans {
        let is_asked_for =
            |block: &&ShownMove| block.resources.iter().any(|at| plan.is_asked_for(Subject::Resource, *at));
        for (at, block) in plan.relations.missing_moves.iter().filter(is_asked_for).enumerate() {
            let mut lines = vec![
                "moved {".into(),
                format!("  from = {}", block.from),
                format!("  to   = {}", block.to),
                "}".into(),
            ];
            let doubted = block.resources.iter().filter(|at| plan.relations.may_be_replaced.contains(at));
            let doubted: Vec<_> = doubted.map(|at| &plan.resources[*at]).collect();
            lines.splice(
                0..0,
                wording::list(&doubted).iter().map(|name| {
                    format!("# Plan again: more than its address changes, so {name} may still be replaced.")
                }),
            );
            // Each stack's blocks go into its own configuration.
            if at == 0 && report.plans.len() > 1 {
                lines.insert(0, format!("# {}", plan.name));
            }
            blocks.push(lines);
        }
    }
    blocks.join(&String::new()).iter().map(|line| escape(line)).collect()
}
