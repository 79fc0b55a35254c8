//! What a caller can choose of the output.

use crate::present::history::History;
use crate::present::outline::Length;
use crate::present::report::Trust;

/// What to write of a report. None of these holds a secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The trimmed plan, in Terraform's notation.
    #[default]
    Text,
    /// A pull-request comment.
    Markdown,
    /// For programs.
    Json,
    /// For an Atlantis custom step.
    Atlantis,
    /// Every folded difference, with its reason and rule.
    Explanation,
    /// Rules that would prove the likely noise, and how to cure it at its source. Most cures need the report of
    /// [`Run::advise`](crate::Run::advise).
    Suggestions,
    /// The `moved` blocks that would save renamed objects, as HCL.
    Moved,
    /// One line for each changed address, with its action and verdict.
    Summary,
    /// Only the lines that name what differs from the earlier plans, with no value and no count of Terraform's.
    Since,
}

/// How to write a report. Start from the default and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which verdicts are taken for no change.
    pub trust: Trust,
    /// One entry for each resource, with whole values and nothing shortened.
    pub full: bool,
    /// Whether [`Format::Text`] has terminal colours.
    pub color: bool,
    /// The size that [`Format::Markdown`] is cut to. The verdict and counts, about 1,000 bytes, are never cut.
    pub max_bytes: Option<usize>,
    /// A Markdown sentence that says where the whole report is, for when it is cut.
    pub whole_report: Option<String>,
    /// The URL of a line of the commit that was planned, with `{file}` and `{line}` in it. [`Format::Markdown`] links each
    /// edit by it.
    pub line_url: Option<String>,
    /// Markdown sentences that [`Format::Markdown`] prints under the verdict, and never cuts.
    pub warnings: Vec<String>,
    /// The history of this report. [`Format::Markdown`] then opens with what is new, altered and gone since the last
    /// push.
    pub history: History,
}

impl Options {
    pub(super) fn length(&self) -> Length {
        if self.full { Length::Full } else { Length::Short }
    }
}
