//! The opening of an updated comment, so that its reviewer does not start again.

use super::escape::prose;
use super::fit::{Part, Priority, Section};
use crate::outline::wording::{plural, since};
use crate::outline::{Phrase, say};
use crate::render::digests::{LastPush, since_last_push};
use crate::render::options::Options;
use crate::report::Report;

/// The rest are counted, and are all in the report below.
const MAX_NAMED: usize = 20;

/// A failed plan is partial, so what it lacks is not gone.
pub(super) fn section(report: &Report, options: &Options) -> Option<Section> {
    let digests = options.last_push.as_deref().filter(|_| !report.has_errors())?;
    let LastPush { differences, same, masked } = since_last_push(report, digests)?;
    let counts = match differences.is_empty() {
        true => say!["nothing is new, altered or gone"],
        false => since::counts(differences.iter().map(|(standing, _)| *standing), same),
    };
    let caveat = (masked > 0).then(|| say![" The masked values of ", plural(masked, "change"), " were not compared."]);
    let title = format!("**Since the last push:** {}\n\n", prose(&say![counts, ".", caveat]));
    let more = (differences.len() > MAX_NAMED).then(|| say!["and ", differences.len() - MAX_NAMED, " more"]);
    let named = differences.into_iter().take(MAX_NAMED).map(|(standing, words)| say![since::title(standing), words]);
    let items =
        named.chain(more).map(|words: Phrase| Part::new(Priority::Difference, format!("- {}\n", prose(&words))));
    Some(Section::new("", [Part::new(Priority::Stack, title)].into_iter().chain(items).collect(), "\n"))
}
