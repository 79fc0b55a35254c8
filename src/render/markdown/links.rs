//! The places of edits, as links to the forge.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::escape::prose;
use crate::present::outline::edits::{Places, place};
use crate::present::report::ShownLines;

/// All but these, so that no name can end the link.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn sentence(places: &Places, line_url: Option<&str>) -> String {
    let Some((before, after)) = places.frame() else { return String::new() };
    let links: Vec<_> = places.first.iter().map(|lines| link(lines, line_url)).collect();
    format!("{before}{}{}\n\n", links.join(", "), prose(&after))
}

fn link(lines: &ShownLines, line_url: Option<&str>) -> String {
    let words = prose(&place(lines));
    match line_url {
        // The commit lacks deleted lines, and a masked name leads nowhere.
        Some(url) if !lines.is_deleted && !lines.file.hides_something() => {
            let file = utf8_percent_encode(&lines.file, ENCODED).to_string();
            format!("[{words}]({})", url.replace("{line}", &lines.first.to_string()).replace("{file}", &file))
        }
        _ => words,
    }
}
