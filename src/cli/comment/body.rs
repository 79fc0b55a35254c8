//! The text of a comment: the report, and around it what `posted` reads back.

use std::collections::BTreeSet;

use tfsift::{Format, History, Options, Report};

use super::commit::CommitPosition;
use super::id::Id;
use super::label_names::Finding;
use super::posted::{self, Posted};
use crate::cli::exit::Failure;
use crate::cli::terminal::one_line;

/// Digests may take one in this many bytes from the report. Longer ones are posted only if there is room to spare.
const DIGESTS_SHARE: usize = 10;
const MAX_TITLE_CHARS: usize = 120;
/// Parts that most default ids share, which the title leaves out.
const USUAL_ID_PARTS: [&str; 5] = [".", "default", "stdin", "tfplan", "plan.json"];

/// All that goes into a comment, but for what the pull request holds.
pub struct CommentDraft<'a> {
    pub id: &'a Id,
    pub report: &'a Report,
    pub options: &'a Options,
    pub finding: Finding,
    /// The start of its labels, if it sets any.
    pub labels: Option<&'a str>,
    pub run_url: Option<&'a str>,
}

pub struct CommentText {
    pub text: String,
    /// What it warns of, beside the report.
    pub warnings: Vec<String>,
}

impl CommentDraft<'_> {
    /// `earlier` holds the comments that this one replaces.
    pub fn write(
        &self,
        position: &CommitPosition,
        earlier: &[Posted],
        max_bytes: usize,
    ) -> Result<CommentText, Failure> {
        let marker = posted::marker(&self.id.current);
        let mut history = History::of(self.report, self.id.is_one_stack);
        let mut others = BTreeSet::new();
        for comment in earlier {
            let its_history = comment.history().unwrap_or_default();
            if position.is_at(comment.commit()) {
                history.add_same_push(its_history);
                others.extend(comment.findings());
            } else if comment.0.starts_with(&marker) {
                // A comment with the former id may be another stack's, so it is not compared.
                history.add_last_push(its_history);
            }
        }
        others.remove(&self.finding);
        let graver = others.last().copied().filter(|gravest| *gravest > self.finding);

        let mut options = self.options.clone();
        options.line_url.clone_from(&position.line_url);
        options.warnings.extend(behind(position));
        options.warnings.extend(replaced(graver, &history));
        options.whole_report = Some(match self.run_url {
            Some(url) => format!("The whole report is in [the log of the run]({url})."),
            None => "The whole report is in the log of the run.".to_owned(),
        });

        let (run_line, title) = (posted::run_line(self.finding, &others, self.labels), self.title());
        let footer = posted::footer(position.commit.as_deref(), self.run_url);
        let room = max_bytes.saturating_sub(marker.len() + run_line.len() + title.len() + footer.len() + "\n\n".len());
        // The first of these that fits is posted. The last push is kept for another run of the same commit.
        let mut digest_lines = vec![posted::digests_line(&history.shortened())];
        if position.commit.is_some() {
            digest_lines.insert(0, posted::digests_line(&history));
        }
        let reserved = digest_lines.iter().map(String::len).find(|length| *length <= room / DIGESTS_SHARE);
        options.max_bytes = Some(room - reserved.unwrap_or(0));
        options.history = history;

        let mut markdown = Vec::new();
        self.report.render(Format::Markdown, &options, &mut markdown)?;
        let digests = digest_lines.into_iter().find(|line| markdown.len() + line.len() <= room).unwrap_or_default();
        let titled = String::from_utf8(markdown)?.replacen('\n', &format!("{title}\n"), 1);
        Ok(CommentText { text: format!("{marker}\n{digests}{run_line}\n{titled}{footer}"), warnings: options.warnings })
    }

    /// Follows the verdict, so that a reviewer sees which of several comments this is.
    fn title(&self) -> String {
        let telling: Vec<_> = self.id.current.split(':').filter(|part| !USUAL_ID_PARTS.contains(part)).collect();
        let title: String = one_line(&telling.join(" ")).replace('`', "'").chars().take(MAX_TITLE_CHARS).collect();
        if title.is_empty() { title } else { format!(" · `{title}`") }
    }
}

fn behind(position: &CommitPosition) -> Option<String> {
    let (commit, head) = (position.commit.as_ref()?, position.newer_head()?);
    Some(format!("This plan is behind: it is of commit {commit}, and the pull request's head is {head}."))
}

/// A job that is run again cannot be told from another stack with the same id, so the warning allows for both.
/// `graver` is the finding of another plan of this commit.
fn replaced(graver: Option<Finding>, history: &History) -> Option<String> {
    let did = match graver {
        Some(Finding::Failed) => "ended in an error",
        Some(Finding::Destroy) => "destroys something",
        Some(Finding::Changes) => "has changes",
        Some(Finding::Noise) => "has noise",
        _ if history.has_replaced_changes() => "has other changes",
        _ => return None,
    };
    Some(format!(
        "This replaces another plan of the same commit, which {did}. If that was for another stack, give each its own `--id`."
    ))
}
