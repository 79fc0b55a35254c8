//! What a pull request's branch may add to the rules of its base: only what shows, masks or guards more.
//!
//! The fields that qualify are listed here, so a new field of a rule waits for the merge until it is added to the list.
//! Some look harmless and are not:
//!
//! | Field | What it can do |
//! |---|---|
//! | `shape` | Makes the document that it matches count as parsed, so that its layout is noise |
//! | `ranked_by` | Turns `order = "keep"` off |
//! | `key`, `key_hints`, `labels`, `always_label`, `named_by` | Print unchanged values, which may be secret, and pair other blocks |
//! | `document` | Replaces a pack's treatment, and keeps base64 from being decoded |
//! | `effect` | Puts the branch's own words into the report |
//! | `holds_data = false` | Lets a destroy pass |

use super::fact::Order;
use super::file::{HoldsData, RuleEntry};

/// How a branch's rule file differs from the one that it started from.
pub(super) struct Edits {
    /// The parts of its new rules that are in force at once, each with its line.
    pub in_force: Vec<(usize, RuleEntry)>,
    /// Whether it adds anything else, or changes, moves or removes a rule.
    pub has_others: bool,
}

pub(super) fn edits(before: &[(usize, RuleEntry)], after: &[(usize, RuleEntry)]) -> Edits {
    let before: Vec<_> = before.iter().map(|(_, entry)| without_prose(entry)).collect();
    let mut in_force = Vec::new();
    // The rules that are left once those wholly in force are set aside. Without other edits, they are the old ones.
    let mut rest = Vec::new();
    for (line, entry) in after {
        let said = without_prose(entry);
        let mut is_wholly_in_force = false;
        if !before.contains(&said)
            && let Some(part) = cautious_part(entry)
        {
            is_wholly_in_force = part == *entry;
            in_force.push((*line, part));
        }
        if !is_wholly_in_force {
            rest.push(said);
        }
    }
    Edits { in_force, has_others: rest != before }
}

fn without_prose(entry: &RuleEntry) -> RuleEntry {
    RuleEntry { reason: None, evidence: None, ..entry.clone() }
}

/// The rule with only the fields that show, mask or guard more. `None` if it has none.
fn cautious_part(entry: &RuleEntry) -> Option<RuleEntry> {
    if entry.shape.is_some() {
        return None;
    }
    let mut part = RuleEntry {
        show: entry.show,
        mask: entry.mask,
        mask_pattern: entry.mask_pattern.clone(),
        protects: entry.protects.clone(),
        loses_data: entry.loses_data.clone(),
        ..RuleEntry::default()
    };
    if entry.order == Some(Order::Keep) && entry.ranked_by.is_none() {
        part.order = entry.order;
    }
    if entry.ignore == Some(false) {
        part.ignore = entry.ignore;
    }
    if entry.routine == Some(false) {
        part.routine = entry.routine;
    }
    if matches!(entry.holds_data, Some(HoldsData::Known(true) | HoldsData::Unknown)) {
        part.holds_data = entry.holds_data;
    }
    if part == RuleEntry::default() {
        return None;
    }

    if part.mask.is_some() || part.holds_data.is_some() {
        part.when = entry.when.clone();
    }
    let placed = RuleEntry {
        resource: entry.resource.clone(),
        address: entry.address.clone(),
        path: entry.path.clone(),
        fallback: entry.fallback,
        older_versions: entry.older_versions,
        reason: entry.reason.clone(),
        evidence: entry.evidence.clone(),
        ..part
    };
    // Some fields are valid without a `path` only beside one that has been left out.
    if placed.fault().is_some() { None } else { Some(placed) }
}
