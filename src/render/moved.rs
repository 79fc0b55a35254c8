//! The `moved` blocks that would save renamed objects. The whole output is HCL.

use crate::escape::escape;
use crate::present::report::Report;

pub(super) fn lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for plan in &report.plans {
        for (at, block) in plan.relations.missing_moves.iter().enumerate() {
            lines.extend((!lines.is_empty()).then(String::new));
            // Each stack's blocks go into its own configuration.
            lines.extend((at == 0 && report.plans.len() > 1).then(|| escape(&format!("# {}", plan.name))));
            lines.extend(
                ["moved {", &format!("  from = {}", block.from), &format!("  to   = {}", block.to), "}"].map(escape),
            );
        }
    }
    lines
}
