//! What differs from the earlier plans, in comment lines that can stand above a whole report.

use crate::escape::escape;
use crate::present::outline::{Length, PlanOutline, wording};
use crate::present::report::{Report, Trust};

/// A failed plan has no lines, as it cannot be compared.
pub(super) fn lines(report: &Report, trust: Trust) -> Vec<String> {
    if report.has_errors() {
        return Vec::new();
    }
    let mut sentences = Vec::new();
    for plan in &report.plans {
        let stack = if report.plans.len() > 1 { format!("{}: ", plan.name) } else { String::new() };
        let outline = PlanOutline { plan, length: Length::Short };
        for difference in outline.differences() {
            sentences.push(format!("{stack}{difference}"));
        }
    }
    for name in &report.missing_stacks {
        sentences.push(wording::since::missing_stack(name).to_string());
    }
    if let Some(verdict) = wording::since::verdict(report, trust) {
        sentences.push(format!("{verdict}."));
    }
    sentences.iter().map(|sentence| format!("# {}", escape(sentence))).collect()
}
