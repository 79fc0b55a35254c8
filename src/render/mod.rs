//! One module a format. They lay out and escape what the report and its outline have settled.
//!
//! To add a format, give [`Format`] a variant and follow the compiler to the `match` below.

mod atlantis;
mod json;
mod line;
mod markdown;
mod moved;
mod options;
mod since;
mod text;

use std::io::{self, Write};

pub use options::{Format, Options};
use text::Audience;

use crate::error::Error;
use crate::escape::{escape, escape_json};
use crate::present::outline::{explain, suggest, summary};
use crate::present::report::Report;

impl Report {
    /// Writes the report. `out` is written to line by line, so a buffered one is faster.
    pub fn render(&self, format: Format, options: &Options, mut out: impl Write) -> Result<(), Error> {
        let mut print = |line: String| out.write_all((line + "\n").as_bytes());
        match format {
            Format::Text => {
                text::write(self, options, Audience::Person, &mut |each| print(line::in_terminal(each, options.color)))
            }
            Format::Atlantis => {
                text::write(self, options, Audience::Atlantis, &mut |each| print(atlantis::guarded(each)))
            }
            Format::Explanation => {
                explain::lines(self).iter().try_for_each(|each| print(line::in_terminal(each, false)))
            }
            Format::Suggestions => suggest::lines(self).iter().try_for_each(|line| print(escape(line.trim_end()))),
            Format::Summary => summary::lines(self).iter().try_for_each(|line| print(escape(line))),
            Format::Moved => moved::lines(self).into_iter().try_for_each(print),
            Format::Since => since::lines(self, options.trust).into_iter().try_for_each(print),
            Format::Markdown => print(markdown::document(self, options)),
            Format::Json => {
                let json = serde_json::to_string_pretty(&json::report(self, options.trust)).map_err(io::Error::from)?;
                print(escape_json(&json))
            }
        }?;
        Ok(out.flush()?)
    }
}
