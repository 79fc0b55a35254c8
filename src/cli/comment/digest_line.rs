//! The hidden second line of a comment, from which its next update learns what has changed.

use tfsift::Report;

const START: &str = "<!-- tfsift:digests ";
const END: &str = " -->";

/// The digests in an earlier comment.
pub fn read(comment: &str) -> Option<&str> {
    let digests = comment.lines().nth(1)?.trim_end().strip_prefix(START)?.strip_suffix(END)?;
    // They may be posted again, and anyone with write access can have edited them.
    digests.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/:".contains(&byte)).then_some(digests)
}

/// A failed plan hands on those of the last one that could be reviewed.
pub fn write(report: &Report, earlier: Option<&str>) -> String {
    let digests = if report.has_errors() { earlier.map(str::to_owned) } else { Some(report.digests()) };
    digests.map(|digests| format!("{START}{digests}{END}\n")).unwrap_or_default()
}
