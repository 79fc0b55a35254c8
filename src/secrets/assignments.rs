//! Finds the credentials that a text assigns to a name, in any of the usual syntaxes:
//!
//! ```text
//! export DB_PASSWORD=...      "apiKey": "..."       --password ...        - name: DB_PASSWORD
//! Server=a;Password=...;      password: ...         <token>...</token>      value: ...
//! define('PASSWORD', '...')   "--token", "..."      password: |           - --password
//!                                                     ...                 - ...
//! ```

use std::ops::Range;

use aho_corasick::Input;

use super::credentials::{STEMS, Suspicion, is_flag};
use super::harmless::is_name;

/// A value is judged by this many bytes, so that a long line with many names in it is not read once for each.
const JUDGED_BYTES: usize = 256;
const QUOTES: [char; 2] = ['"', '\''];

#[derive(Default)]
pub(super) struct Assignments {
    pub credentials: Vec<Range<usize>>,
    /// The name of a credential has no value after it. If the text is a document, parsing it may find one.
    pub has_lone_name: bool,
}

/// What follows a name.
struct Assigned<'t> {
    /// From the start of the value to the end of the text.
    rest: &'t str,
    /// Where the value ends, unless it is quoted.
    ends_at: End,
    /// It may be a sentence: "failed to get token: no route to host".
    may_be_prose: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Word,
    Line,
    Tag,
    /// Before the first line that is indented by no more than this.
    Block(usize),
}

pub(super) fn find(text: &str) -> Assignments {
    let mut found = Assignments::default();
    let Some(stems) = &*STEMS else { return found };
    let mut at = 0;
    while let Some(stem) = stems.find(Input::new(text).range(at..)) {
        let start = at + text[at..stem.start()].trim_end_matches(is_in_name).len();
        at = text.len() - text[stem.end()..].trim_start_matches(is_in_name).len();
        let name = &text[start..at];
        let suspicion = Suspicion::of(name);
        if suspicion == Suspicion::None {
            // This may be only the last word of a key such as `"api key"`.
            found.has_lone_name |= text[at..].starts_with("\":") && !text[..start].ends_with('"');
            continue;
        }
        let Some(assigned) = assigned(&text[..start], name, &text[at..]) else {
            found.has_lone_name = true;
            continue;
        };
        if let Some(value) = assigned.credential(suspicion) {
            let offset = text.len() - assigned.rest.len();
            at = offset + value.end;
            found.credentials.push(offset + value.start..at);
        }
    }
    found
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// `before` and `after` are the text on each side of the name.
fn assigned<'t>(before: &str, name: &str, after: &'t str) -> Option<Assigned<'t>> {
    if let Some(rest) = after.strip_prefix('>')
        && before.ends_with('<')
    {
        return Some(Assigned { rest, ends_at: End::Tag, may_be_prose: false });
    }
    let indent = before.trim_end_matches([' ', '\t', '-', '#']);
    let starts_line = indent.is_empty() || indent.ends_with('\n');
    if let Some(rest) = next_argument(before, name, after) {
        return Some(Assigned { rest, ends_at: End::Line, may_be_prose: false });
    }

    // The name is itself the value of a field, and the next field is called `value`.
    let next_field = after.trim_start_matches(|c: char| c.is_whitespace() || "\"'\\,".contains(c));
    if let Some(after_field) = next_field.strip_prefix("value").or(next_field.strip_prefix("Value")) {
        let rest = after_operator(after_field)?;
        return scalar(rest, End::Line, false);
    }

    let Some(rest) = after_operator(after) else {
        let spaced = after.strip_prefix(' ')?;
        // A shell's line goes on after a backslash.
        let rest = spaced.strip_prefix("\\\n").or(spaced.strip_prefix("\\\r\n")).map_or(spaced, str::trim_start);
        let is_argument = (name.starts_with("--") && !rest.starts_with('-')) || rest.starts_with('\'');
        return if is_argument { scalar(rest, End::Word, false) } else { None };
    };
    let operator = &after[..after.len() - rest.len()];
    if operator == "=" {
        return Some(Assigned { rest, ends_at: End::Word, may_be_prose: false });
    }
    if starts_line && let Some(block) = block_scalar(rest) {
        return Some(Assigned { rest: block, ends_at: End::Block(before.len() - indent.len()), may_be_prose: false });
    }
    let is_field = starts_line || indent.ends_with(['"', '\'', '{', ',']);
    scalar(rest, if starts_line { End::Line } else { End::Word }, operator.contains(':') && !is_field)
}

/// What follows a name that is itself an argument: the first of a call, or a flag in a list.
fn next_argument<'t>(before: &str, name: &str, after: &'t str) -> Option<&'t str> {
    let is_quote = |c: char| c == '\\' || QUOTES.contains(&c);
    let is_first_of_call = before.ends_with(QUOTES) && before.trim_end_matches(is_quote).trim_end().ends_with('(');
    if !is_flag(name) && !is_first_of_call {
        return None;
    }
    let separator = after.trim_start_matches(is_quote);
    let rest = match separator.trim_start().strip_prefix(',') {
        Some(rest) => Some(rest.trim_start()).filter(|rest| rest.starts_with(is_quote))?,
        None if separator.starts_with(['\n', '\r']) => separator.trim_start().strip_prefix("- ")?,
        None => return None,
    };
    if rest.trim_start_matches(is_quote).starts_with("--") { None } else { Some(rest) }
}

/// The text below YAML's `|` or `>`, from its first character.
fn block_scalar(rest: &str) -> Option<&str> {
    let lines = rest.strip_prefix(['|', '>'])?.trim_start_matches(['-', '+', ' ', '\r']).strip_prefix('\n')?;
    if lines.starts_with(' ') { Some(lines.trim_start()) } else { None }
}

/// What follows `=`, `: `, `":` or the like. A colon with no space or quote joins the parts of an id.
fn after_operator(after: &str) -> Option<&str> {
    let unquoted = after.trim_start_matches(['\\', '"', '\'', ']']);
    let operator = unquoted.trim_start_matches([' ', '\t']);
    let rest = ["=>", ":=", "=", ":"].iter().find_map(|each| operator.strip_prefix(each))?;
    let is_tight = operator.len() == after.len() && !rest.starts_with([' ', '\t']);
    if operator.starts_with("==") || (is_tight && operator.starts_with(':') && !operator.starts_with(":=")) {
        return None;
    }
    // In a shell, `A= b` sets nothing.
    Some(if operator.len() == after.len() && operator.starts_with("= ") {
        rest
    } else {
        rest.trim_start_matches([' ', '\t'])
    })
}

/// `None` if a list, a map, a block of text or a comment starts here.
fn scalar(rest: &str, ends_at: End, may_be_prose: bool) -> Option<Assigned<'_>> {
    if rest.starts_with(['\n', '\r', '[', '{', '|', '>', '<', '#']) {
        return None;
    }
    Some(Assigned { rest, ends_at, may_be_prose })
}

impl Assigned<'_> {
    /// Where the value is in `rest`, if it is a credential.
    fn credential(&self, suspicion: Suspicion) -> Option<Range<usize>> {
        let head = &self.rest[..self.rest.floor_char_boundary(JUDGED_BYTES)];
        if let Some(value) = quoted(head) {
            return if suspicion.covers(&head[value]) { quoted(self.rest) } else { None };
        }
        let value = unquoted(head, self.ends_at);
        let suspicion = if self.may_be_prose { Suspicion::Possible } else { suspicion };
        if suspicion.covers(value) && !is_code(value) { Some(0..unquoted(self.rest, self.ends_at).len()) } else { None }
    }
}

/// The inside of the string that `text` starts with. JSON inside a JSON string has backslashes before its quotes.
pub(super) fn quoted(text: &str) -> Option<Range<usize>> {
    let escapes = text.len() - text.trim_start_matches('\\').len();
    if !text[escapes..].starts_with(QUOTES) {
        return None;
    }
    let (bytes, start) = (text.as_bytes(), escapes + 1);
    let quote = bytes[escapes];
    let (mut at, mut backslashes) = (start, 0);
    while at < bytes.len() && bytes[at] != b'\n' {
        if bytes[at..].starts_with(b"''") && quote == b'\'' && at > start {
            // YAML and SQL double a quote to escape it.
            at += 1;
        } else if bytes[at] == quote && backslashes % (2 * escapes + 2) == escapes {
            return Some(start..at - escapes);
        }
        backslashes = if bytes[at] == b'\\' { backslashes + 1 } else { 0 };
        at += 1;
    }
    Some(start..at)
}

fn unquoted(text: &str, ends_at: End) -> &str {
    let is_end = |(at, c): &(usize, char)| match ends_at {
        End::Tag => matches!(c, '<' | '\n'),
        End::Line => matches!(c, '\n' | '\r') || text[*at..].starts_with(" #"),
        End::Block(indent) => *c == '\n' && ends_block(&text[at + 1..], indent),
        End::Word => c.is_whitespace() || ends_word(&text[*at..]),
    };
    let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    text[..end].trim_end_matches([' ', ',', ';', ')', '}', '\\'])
}

fn ends_block(line: &str, indent: usize) -> bool {
    let unindented = line.trim_start_matches(' ');
    line.len() - unindented.len() <= indent && !unindented.starts_with(['\n', '\r'])
}

/// A password may hold any of these signs, so each ends it only before what usually comes next.
fn ends_word(rest: &str) -> bool {
    if let Some(next) = rest.strip_prefix([';', '&', ',']) {
        return next.starts_with(QUOTES) || next.trim_start_matches(is_in_name).starts_with('=');
    }
    if let Some(next) = rest.strip_prefix(QUOTES) {
        return !next.starts_with(char::is_alphanumeric);
    }
    rest.starts_with("\\n")
}

/// `get_token()`, `os.environ["A"]` or `var.password`.
fn is_code(value: &str) -> bool {
    let (path, is_called) = match value.split_once(['(', '[']) {
        Some((path, _)) => (path, true),
        None => (value, false),
    };
    (is_called || path.contains('.')) && path.len() > 2 && is_name(path)
}
