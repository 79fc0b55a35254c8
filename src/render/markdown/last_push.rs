//! The opening of an updated comment, so that its reviewer does not start again.

use super::escape::prose;
use super::fit::{CommentSection, Passage, Priority};
use crate::analyze::since::Standing;
use crate::plan::Action;
use crate::present::history::{ChangeDigest, History, PushComparison};
use crate::present::outline::wording::since;
use crate::present::outline::{Phrase, plural, say};

/// The rest are counted.
const MAX_NAMED: usize = 20;

/// What another plan of the same commit did, then what differs from the last push.
pub(super) fn sections(history: &History) -> Vec<CommentSection> {
    let mut sections = Vec::new();
    if history.has_replaced_changes() {
        let mut replaced: Vec<_> = history.replaced().iter().collect();
        replaced.sort_by_key(|item| !destroys(item));
        let lines = replaced.into_iter().map(|item| deed(history, item)).collect();
        sections.push(list("**Only in another plan of this commit:**", lines, Priority::FirstNotice));
    }
    if let Some(comparison) = history.since_last_push() {
        let title = format!("**Since the last push:** {}", prose(&summary(&comparison)));
        sections.push(list(&title, lines(history, comparison), Priority::Difference));
    }
    sections
}

fn summary(comparison: &PushComparison) -> Phrase {
    let PushComparison { differences, same, masked, without_digest, doubted } = comparison;
    let mut words = if !differences.is_empty() {
        say![since::counts(differences.iter().map(|(standing, _)| *standing), *same), "."]
    } else if masked.is_empty() && *without_digest + *doubted == 0 {
        say!["nothing is new, altered or gone."]
    } else {
        say!["the same resources and outputs change."]
    };
    if !masked.is_empty() {
        words = say![words, " The masked values of ", plural(masked.len(), "change"), " were not compared."];
    }
    if *doubted > 0 {
        words = say![
            words,
            " In ",
            plural(*doubted, "change"),
            ", an edit behind an unknown value or to a provisioner would not show."
        ];
    }
    if *without_digest > 0 {
        words = say![words, " The values of ", plural(*without_digest, "change"), " could not be compared."];
    }
    words
}

/// New and altered destroys come first.
fn lines(history: &History, mut comparison: PushComparison) -> Vec<Phrase> {
    comparison.differences.sort_by_key(|(standing, item)| (*standing == Standing::Gone || !destroys(item), *standing));
    let mut lines = Vec::new();
    for (standing, item) in comparison.differences {
        let words = if standing == Standing::Gone { say![history.name_of(item)] } else { deed(history, item) };
        lines.push(say![since::title(standing), words]);
    }
    lines.extend(comparison.masked.into_iter().map(|item| say!["Not compared: ", history.name_of(item)]));
    lines
}

fn list(title: &str, mut lines: Vec<Phrase>, priority: Priority) -> CommentSection {
    if lines.len() > MAX_NAMED {
        let rest = lines.split_off(MAX_NAMED);
        lines.push(say!["and ", rest.len(), " more"]);
    }
    let mut parts = vec![Passage::new(Priority::FirstNotice, format!("{title}\n\n"))];
    parts.extend(lines.iter().map(|words| Passage::new(priority, format!("- {}\n", prose(words)))));
    CommentSection::new("", parts, "\n")
}

fn deed(history: &History, item: &ChangeDigest) -> Phrase {
    let name = say![history.name_of(item)];
    if item.actions.is_empty() { name } else { say![name, " is ", since::deed(Action::of(&item.actions))] }
}

fn destroys(item: &ChangeDigest) -> bool {
    item.actions.iter().any(|action| action == "delete")
}
