//! What surrounds the report in a comment: the marker that finds it again, and the commit and run it is for.

use std::process::Command;

use tfsift::{Format, Options, Report};

use super::digest_line;
use crate::cli::exit::Failure;
use crate::cli::forge::api::encode;
use crate::cli::forge::ci::Ci;
use crate::cli::terminal::one_line;

/// Digests may take one in this many bytes from the report. Longer ones are posted only if there is room to spare.
const DIGESTS_SHARE: usize = 10;
const MAX_TITLE_CHARS: usize = 120;
/// Parts that most default ids share, which the title leaves out.
const USUAL_ID_PARTS: [&str; 5] = [".", "default", "stdin", "tfplan", "plan.json"];

pub struct Template {
    marker: String,
    /// Follows the verdict, so that a reviewer sees which of several comments this is.
    title: String,
    footer: String,
    /// Says where the whole report is, if the comment is cut.
    whole_report: String,
}

impl Template {
    pub fn new(id: &str, ci: &Ci) -> Self {
        let commit = ci.commit.clone().or_else(checked_out_commit);
        let commit = commit.filter(|commit| commit.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let is_linkable = |url: &&String| {
            url.starts_with("http") && url.bytes().all(|byte| byte.is_ascii_graphic() && !b"()<>".contains(&byte))
        };
        let run = ci.run_url.as_ref().filter(is_linkable);
        let parts = [
            Some("tfsift".to_owned()),
            commit.map(|commit| format!("commit {commit}")),
            run.map(|url| format!("[run]({url})")),
        ];
        let distinctive: Vec<_> = id.split(':').filter(|part| !USUAL_ID_PARTS.contains(part)).collect();
        let title: String = one_line(&distinctive.join(" ")).replace('`', "'").chars().take(MAX_TITLE_CHARS).collect();
        let log = run.map_or("the log of the run".to_owned(), |url| format!("[the log of the run]({url})"));
        Self {
            marker: marker(id),
            title: if title.is_empty() { title } else { format!(" · `{title}`") },
            footer: format!("\n<sub>{}</sub>\n", parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
            whole_report: format!("The whole report is in {log}."),
        }
    }

    /// `earlier` is the text of our own earlier comment, if that is known.
    pub fn fill(
        &self,
        report: &Report,
        options: &Options,
        max_bytes: usize,
        earlier: Option<&str>,
    ) -> Result<String, Failure> {
        let earlier = earlier.and_then(digest_line::read);
        let digests = digest_line::write(report, earlier);
        let room = max_bytes.saturating_sub(self.marker.len() + "\n\n".len() + self.title.len() + self.footer.len());
        let reserved = if digests.len() <= room / DIGESTS_SHARE { digests.len() } else { 0 };
        let mut options = options.clone();
        (options.max_bytes, options.last_push) = (Some(room - reserved), earlier.map(str::to_owned));
        options.whole_report = Some(self.whole_report.clone());
        let mut markdown = Vec::new();
        report.render(Format::Markdown, &options, &mut markdown)?;
        let digests = if markdown.len() + digests.len() <= room { digests } else { String::new() };
        let titled = String::from_utf8(markdown)?.replacen('\n', &format!("{}\n", self.title), 1);
        Ok(format!("{}\n{digests}\n{titled}{}", self.marker, self.footer))
    }
}

/// A comment's first line. Posted comments keep it, so every later release must recognise this form.
pub fn marker(id: &str) -> String {
    // Two hyphens would end an HTML comment.
    format!("<!-- tfsift:v1 id={} -->", encode(id).replace("--", "-%2D"))
}

fn checked_out_commit() -> Option<String> {
    let output =
        Command::new("git").args(["rev-parse", "HEAD"]).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
