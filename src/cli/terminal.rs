//! Standard output, and the log on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

/// Writes to standard output. A closed pipe is no error: a reader such as `head` has had all it wanted.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<(), tfsift::Error>) -> Result<(), tfsift::Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(tfsift::Error::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn log(message: impl Display) {
    log_with_prefix("", message);
}

/// Unlike `eprintln!`, this does not panic when standard error is closed.
pub fn log_with_prefix(prefix: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{prefix}tfsift: {message}");
}

/// Makes text from a file name, another program or a server safe for one line of a terminal or a CI log.
/// `##` is split because GitHub and Azure take `##[` and `##vso[` for commands anywhere in a line.
pub fn one_line(text: &str) -> String {
    let is_safe = |c: char| c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric();
    text.replace(|c| !is_safe(c), " ").replace("##", "# #").split_whitespace().collect::<Vec<_>>().join(" ")
}
