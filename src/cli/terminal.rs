//! Standard output, and the log on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{MAIN_SEPARATOR, Path};

use regex_lite::Regex;

/// GitHub's limit on a comment, the tightest of the forges that tfsift posts to.
pub const DEFAULT_MAX_BYTES: usize = 65_536;

/// A longer line would wrap, and could not be written over.
const PROGRESS_WIDTH: usize = 78;

/// Writes to standard output.
pub fn print<T>(write: impl FnOnce(&mut dyn Write) -> Result<T, tfsift::Error>) -> Result<T, tfsift::Error> {
    let mut out = BufWriter::with_capacity(1 << 16, Pipe(io::stdout().lock()));
    let result = write(&mut out)?;
    out.flush()?;
    Ok(result)
}

/// Drops what a reader such as `head` no longer wants. The writer never learns of it, so the run ends as it would have.
pub struct Pipe<W>(pub W);

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        or_if_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        or_if_closed(self.0.flush(), ())
    }
}

fn or_if_closed<T>(result: io::Result<T>, done: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(done),
        other => other,
    }
}

/// Writes over the last progress, on a terminal alone. An empty text clears it.
pub fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "\r{text:PROGRESS_WIDTH$.PROGRESS_WIDTH$}\r");
    }
}

pub fn log(message: impl Display) {
    log_with_prefix("", message);
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
pub fn log_with_prefix(prefix: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{prefix}tfsift: {message}");
}

/// Logs another program's text, line by line. The bar keeps a line that starts with `::` from being a command to GitHub.
pub fn log_quoted(text: &str) {
    let mut log = io::stderr().lock();
    for line in without_colors(text).trim_matches('\n').lines() {
        let line = line.strip_prefix("│").map_or(line, |boxed| boxed.strip_prefix(' ').unwrap_or(boxed));
        let line = line.replace(char::is_control, " ").replace("##[", "## [").replace("##vso[", "##vso [");
        let _ = writeln!(log, "│ {}", line.replace("##teamcity[", "##teamcity ["));
    }
}

pub fn without_colors(text: &str) -> String {
    match Regex::new("\x1b\\[[0-9;]*m") {
        Ok(color) => color.replace_all(text, "").into_owned(),
        Err(_) => text.to_owned(),
    }
}

/// Makes text from a file name, another program or a server safe for one line of a terminal or a CI log.
/// `##` is split because GitHub and Azure take `##[` and `##vso[` for commands anywhere in a line.
pub fn one_line(text: &str) -> String {
    let is_safe = |c: char| c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric();
    text.replace(|c| !is_safe(c), " ").replace("##", "# #").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A path, for a message.
pub fn shown(path: &Path) -> String {
    one_line(&path.display().to_string())
}

/// Spells a path alike on every system, as Git and the markers of comments need.
pub fn with_slashes(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
