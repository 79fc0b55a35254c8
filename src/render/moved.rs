//! The `moved` blocks that would save renamed objects. The whole output is HCL.

use crate::escape::escape;
use crate::present::report::Report;

pub(super) fn lines(report: &Report) -> Vec<String> {
    let mut blocks = Vec::new();
    for plan in &report.plans {
        for (at, block) in plan.relations.missing_moves.iter().enumerate() {
            let mut lines = vec![
                "moved {".into(),
                format!("  from = {}", block.from),
                format!("  to   = {}", block.to),
                "}".into(),
            ];
            // Each stack's blocks go into its own configuration.
            if at == 0 && report.plans.len() > 1 {
                lines.insert(0, format!("# {}", plan.name));
            }
            blocks.push(lines);
        }
    }
    blocks.join(&String::new()).iter().map(|line| escape(line)).collect()
}
