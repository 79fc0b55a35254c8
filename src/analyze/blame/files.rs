//! Edits to the files that a configuration reads, which are compared by their lines.

use crate::align::moves::common_subsequence;
use crate::config::source::branch::Branch;
use crate::config::source::marks::{Mark, split};
use crate::config::source::tree::Lines;
use crate::plan::decode;
use crate::value::hash_of;

/// Lines that are searched for the keys around an edit.
const MAX_LINES_ABOVE: usize = 500;

/// None for a file that is no text. `path` starts at the repository's root.
pub(super) fn line_marks(path: &str, old: &[u8], new: &[u8]) -> Vec<Mark> {
    let (Some(old), Some(new)) = (decode(old), decode(new)) else { return Vec::new() };
    let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
    let [before, after] = [&old, &new].map(|lines| lines.iter().map(hash_of).collect::<Vec<_>>());
    let (file, mut marks, mut from) = (std::sync::Arc::from(format!("/{path}")), Vec::new(), (0, 0));
    for next in common_subsequence(&before, &after).into_iter().chain([(old.len(), new.len())]) {
        let is_deleted = next.1 == from.1;
        let (lines, range) = if is_deleted { (&old, from.0..next.0) } else { (&new, from.1..next.1) };
        if !range.is_empty() {
            let place = Lines {
                file: std::sync::Arc::clone(&file),
                first: range.start as u32 + 1,
                last: range.end as u32,
                bytes: (0, 0),
            };
            marks.push(Mark { lines: place, is_deleted, words: words(lines, range) });
        }
        from = (next.0 + 1, next.1 + 1);
    }
    // Where data is edited too, a comment is hardly the cause.
    let is_comment = |mark: &Mark| {
        let lines =
            &(if mark.is_deleted { &old } else { &new })[mark.lines.first as usize - 1..mark.lines.last as usize];
        lines.iter().all(|line| line.trim().is_empty() || line.trim().starts_with('#'))
    };
    if (path.ends_with(".yaml") || path.ends_with(".yml")) && !marks.iter().all(is_comment) {
        marks.retain(|mark| !is_comment(mark));
    }
    marks
}

/// Those of the edited lines, and of the less indented lines above them, which in YAML are the keys around them.
fn words(lines: &[&str], edited: std::ops::Range<usize>) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut found: Vec<_> = lines[edited.clone()].iter().take(MAX_LINES_ABOVE).flat_map(|line| split(line)).collect();
    let mut depth = indent(lines[edited.start]);
    for line in lines[..edited.start].iter().rev().take(MAX_LINES_ABOVE).filter(|line| !line.trim().is_empty()) {
        if indent(line) < depth {
            depth = indent(line);
            found.extend(split(line));
        }
    }
    found
}

/// A wildcard from the root module, as one from the repository's root.
pub(super) fn in_repository(branch: &Branch, pattern: &str) -> String {
    let goes_up_from_anywhere = pattern.split_once('*').is_some_and(|(_, rest)| rest.contains(".."));
    match pattern {
        _ if goes_up_from_anywhere || pattern.starts_with('/') => "*".to_owned(),
        _ if pattern.starts_with('*') => pattern.replace("/./", "/").replace("//", "/").replace("*/", "*"),
        _ => branch.path_of(pattern).unwrap_or_else(|| "*".to_owned()),
    }
}
