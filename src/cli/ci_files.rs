//! The files that a run adds to for its CI: `--summary` and `--outputs`.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use tfsift::{Format, Options, Report, Trust};

use super::exit::Failure;
use super::terminal::{Pipe, shown};

/// GitHub drops a step's whole summary if it is over 1 MiB.
const SUMMARY_BYTES: usize = 1_000_000;
const NO_REPORT: &str = "### The plan failed: do not approve\n\nIt could not be read. The log of this step says why.\n";

#[derive(clap::Args, Clone)]
pub struct CiFiles {
    /// Also add the report, as Markdown, to this file
    #[arg(long, global = true, value_name = "FILE")]
    pub summary: Option<PathBuf>,

    /// Also add the totals, as NAME=VALUE lines, to this file
    #[arg(long, global = true, value_name = "FILE")]
    pub outputs: Option<PathBuf>,
}

impl CiFiles {
    /// `report` is `None` if the run failed before it had one.
    pub fn write(&self, report: Option<&Report>, trust: Trust) -> Result<(), Failure> {
        if let Some(path) = &self.summary {
            // Without a blank line, Markdown would join the heading to what is already there.
            let gap = if fs::metadata(path).is_ok_and(|file| file.len() > 0) { "\n" } else { "" };
            append(path, &format!("{gap}{}", summary(report, trust)?))?;
        }
        // A failed plan sets no outputs, so that no later step takes it for one without changes.
        if let Some(path) = &self.outputs
            && let Some(report) = report
            && !report.has_errors()
        {
            append(path, &outputs(report, trust)?)?;
        }
        Ok(())
    }
}

fn summary(report: Option<&Report>, trust: Trust) -> Result<String, Failure> {
    let Some(report) = report else { return Ok(NO_REPORT.to_owned()) };
    let mut options = Options::default();
    options.trust = trust;
    options.max_bytes = Some(SUMMARY_BYTES);
    let mut markdown = Vec::new();
    report.render(Format::Markdown, &options, &mut markdown)?;
    Ok(String::from_utf8(markdown)?)
}

/// These hold no text from a plan, so a plan cannot add an output of its own.
fn outputs(report: &Report, trust: Trust) -> Result<String, Failure> {
    let summary = report.summary();
    let outputs = [
        ("has-changes", report.has_changes(trust).to_string()),
        ("does-more", report.does_more(trust).to_string()),
        ("denied", report.denied().count().to_string()),
        ("real", summary.real.to_string()),
        ("likely", summary.likely.to_string()),
        ("noise", summary.noise.to_string()),
        ("counts", serde_json::to_string(&report.counts())?),
        ("real-counts", serde_json::to_string(&report.real_counts())?),
    ];
    Ok(outputs.map(|(name, value)| format!("{name}={value}\n")).concat())
}

fn append(path: &Path, text: &str) -> Result<(), Failure> {
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|file| Pipe(file).write_all(text.as_bytes()))
        .map_err(|error| format!("{}: cannot be written: {error}", shown(path)).into())
}
