//! The lines by which a later run reads a comment. Posted comments keep them, so every release must read them.
//!
//! ```text
//! <!-- tfsift:v1 id=app -->
//! <!-- tfsift:digests 2:... -->
//! <!-- tfsift:run found=changes,destroy labels=tfsift%3Aapp%3A -->
//!
//! THE REPORT
//!
//! <sub>tfsift · commit 1a2b3c · [run](https://...)</sub>
//! ```

use std::collections::BTreeSet;

use tfsift::History;

use super::label_names::Finding;
use crate::cli::forge::api::encode;

pub const MARKER_START: &str = "<!-- tfsift:v1 id=";
const DIGESTS_START: &str = "<!-- tfsift:digests ";
const RUN_START: &str = "<!-- tfsift:run found=";
const END: &str = " -->";
const FOOTER_START: &str = "<sub>tfsift";
const COMMIT_START: &str = " · commit ";

pub fn marker(id: &str) -> String {
    format!("{MARKER_START}{}{END}", encode_hidden(id))
}

pub fn digests_line(history: &History) -> String {
    format!("{DIGESTS_START}{}{END}\n", history.encode())
}

/// `others` are the findings of other plans of its commit. `labels` starts each of its labels.
pub fn run_line(finding: Finding, others: &BTreeSet<Finding>, labels: Option<&str>) -> String {
    let words: Vec<_> = [&finding].into_iter().chain(others).map(|finding| finding.word()).collect();
    let labels = labels.map(|stem| format!(" labels={}", encode_hidden(stem))).unwrap_or_default();
    format!("{RUN_START}{}{labels}{END}\n", words.join(","))
}

pub fn footer(commit: Option<&str>, run_url: Option<&str>) -> String {
    let commit = commit.map(|commit| format!("{COMMIT_START}{commit}")).unwrap_or_default();
    let run = run_url.map(|url| format!(" · [run]({url})")).unwrap_or_default();
    format!("\n{FOOTER_START}{commit}{run}</sub>\n")
}

/// Two hyphens would end an HTML comment.
fn encode_hidden(text: &str) -> String {
    encode(text).replace("--", "-%2D")
}

/// The text of a posted comment. Anyone with write access can have edited it.
#[derive(Clone, Copy)]
pub struct Posted<'t>(pub &'t str);

impl<'t> Posted<'t> {
    pub fn history(self) -> Option<History> {
        History::decode(self.hidden_line(DIGESTS_START)?)
    }

    pub fn commit(self) -> Option<&'t str> {
        let footer = self.0.lines().rev().find_map(|line| line.strip_prefix(FOOTER_START))?;
        footer.strip_prefix(COMMIT_START)?.split([' ', '<']).next()
    }

    /// Release 0.1.0 wrote no line on its run.
    pub fn is_of_first_release(self) -> bool {
        self.hidden_line(RUN_START).is_none()
    }

    /// Its own finding, then those of other plans of its commit.
    pub fn findings(self) -> Vec<Finding> {
        let words = self.hidden_line(RUN_START).unwrap_or_default().split(' ').next().unwrap_or_default();
        words.split(',').filter_map(Finding::from_word).collect()
    }

    /// Whether its run set a label that starts with `stem`.
    pub fn has_labels(self, stem: &str) -> bool {
        let labels = self.hidden_line(RUN_START).and_then(|line| line.split_once(" labels="));
        labels.is_some_and(|(_, labels)| labels == encode_hidden(stem))
    }

    fn hidden_line(self, start: &str) -> Option<&'t str> {
        let mut hidden = self.0.lines().take_while(|line| line.starts_with("<!--"));
        hidden.find_map(|line| line.trim_end().strip_prefix(start)?.strip_suffix(END))
    }
}
