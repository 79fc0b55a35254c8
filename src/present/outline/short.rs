//! Values on one line: whole if they are short, and else by what a reviewer needs of them.

use super::inline::{Omit, inline, is_partial, printed_fields};
use super::phrase::{plural, when};
use crate::hcl::{key, quote};
use crate::present::mask::{Masked, Shown};

/// A longer line is hard to take in at a glance.
const MAX_LINE_CHARS: usize = 76;
/// Two strings that are shorter than this together are printed whole.
const MIN_CUT_CHARS: usize = 120;
/// Unchanged words that stay on each side of a change.
const CONTEXT_WORDS: usize = 2;
/// An old value of fewer lines is printed though it turns unknown.
const MIN_SUMMED_LINES: usize = 6;

/// `["a", "b"]` or `{ name = "a", port = 80 }`, if that fits a line.
pub(super) fn one_line(value: &Shown, omit: Omit) -> Option<String> {
    let mut line = String::new();
    inline(value).or_else(|| write(&mut line, value, omit).map(|()| line))
}

/// The whole value on one line, however long.
pub(super) fn unbroken(value: &Shown) -> String {
    match value.plain() {
        Shown::List { elements, .. } => format!("[{}]", elements.iter().map(unbroken).collect::<Vec<_>>().join(", ")),
        Shown::Object { fields, .. } if !fields.is_empty() => {
            let set = fields.iter().filter(|(_, field)| !field.is_empty());
            let fields: Vec<_> = set.map(|(name, field)| format!("{} = {}", key(name), unbroken(field))).collect();
            format!("{{ {} }}", fields.join(", "))
        }
        Shown::Text(text) | Shown::Json { text, .. } => quote(text),
        other => inline(other).unwrap_or_default(),
    }
}

/// `a = 1, b = "x"`.
pub(super) fn assignments(fields: &[(Masked, Shown)]) -> String {
    fields.iter().map(|(name, value)| format!("{} = {}", key(name), unbroken(value))).collect::<Vec<_>>().join(", ")
}

/// Gives up as soon as the line is too long, so that a large value costs no more than a small one.
fn write(line: &mut String, value: &Shown, omit: Omit) -> Option<()> {
    let put = |line: &mut String, text: &str| {
        line.push_str(text);
        if line.len() <= MAX_LINE_CHARS { Some(()) } else { None }
    };

    match value.plain() {
        Shown::List { elements, .. } if !elements.is_empty() => {
            for (at, element) in elements.iter().enumerate() {
                put(line, if at == 0 { "[" } else { ", " })?;
                write(line, element, omit)?;
            }
            put(line, "]")
        }
        Shown::Object { fields, shape } => {
            let mut separator = "{ ";
            for (name, field) in printed_fields(fields, *shape, omit) {
                let blocks = if let Shown::List { elements, are_blocks: true } = field {
                    elements
                } else {
                    std::slice::from_ref(field)
                };
                for value in blocks {
                    put(line, &format!("{separator}{}{}", key(name), if field.is_block() { " " } else { " = " }))?;
                    write(line, value, omit)?;
                    separator = ", ";
                }
            }
            if is_partial(fields, *shape) {
                put(line, &format!("{separator}..."))?;
                separator = ", ";
            }
            put(line, if separator == ", " { " }" } else { "{}" })
        }
        Shown::Json { value, .. } => {
            put(line, "jsonencode(")?;
            write(line, value, omit)?;
            put(line, ")")
        }
        Shown::Text(text) if text.len() > MAX_LINE_CHARS => None,
        _ => put(line, &inline(value)?),
    }
}

/// Two long strings without the words that they start and end with alike. A changed word stays whole.
pub(super) fn cut(before: &Masked, after: &Masked) -> Option<(String, String)> {
    // A secret that changed would be among the words that look alike.
    if before.len() + after.len() < MIN_CUT_CHARS || before.hides_something() || after.hides_something() {
        return None;
    }
    let [old, new] = [before, after].map(|text| text.split_inclusive(char::is_whitespace).collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let left_out = |count: usize| if count > CONTEXT_WORDS + 1 { count - CONTEXT_WORDS } else { 0 };
    let (start, end) = (left_out(start), left_out(end));

    let dots = |count| if count > 0 { "..." } else { "" };
    let spell =
        |words: Vec<&str>| format!("{}{}{}", dots(start), quote(&words[start..words.len() - end].concat()), dots(end));
    if start + end > 0 { Some((spell(old), spell(new))) } else { None }
}

/// The same for a line with room for about `room` characters of each, by cutting within words. `None` if both fit.
pub(super) fn cut_to(before: &Masked, after: &Masked, room: usize) -> Option<(String, String)> {
    if before.len().max(after.len()) <= room {
        return None;
    }
    let same: usize = before.chars().zip(after.chars()).take_while(|(a, b)| a == b).map(|(it, _)| it.len_utf8()).sum();
    let start = before[..same].rfind([' ', '/', ':', ',']).map_or(0, |at| at + 1);
    let start = before.ceil_char_boundary(start.max(same.saturating_sub(room / 2)));
    let spell = |text: &str| {
        let end = text.floor_char_boundary(start + room);
        format!("{}{}{}", when(start > 0, "..."), quote(&text[start..end]), when(end < text.len(), "..."))
    };
    Some((spell(before), spell(after)))
}

/// `(a JSON document of 87 lines)`, for a long value that turns unknown.
pub(super) fn summed_up(value: &Shown) -> Option<String> {
    let lines = count_lines(value);
    let words = match value {
        _ if lines < MIN_SUMMED_LINES => return None,
        Shown::Json { .. } => format!("a JSON document of {}", plural(lines, "line")),
        Shown::Text(_) => format!("a text of {}", plural(lines, "line")),
        Shown::List { elements, are_blocks: true } => plural(elements.len(), "block").to_string(),
        Shown::List { elements, .. } => format!("a list of {}", plural(elements.len(), "element")),
        Shown::Object { fields, .. } => format!("an object of {}", plural(fields.len(), "key")),
        _ => return None,
    };
    Some(format!("({words})"))
}

/// As Terraform prints it.
fn count_lines(value: &Shown) -> usize {
    match value {
        Shown::Json { value, .. } => count_lines(value),
        Shown::Text(text) => text.lines().count().max(1),
        Shown::List { elements, .. } if !elements.is_empty() => 2 + elements.iter().map(count_lines).sum::<usize>(),
        Shown::Object { fields, .. } if !fields.is_empty() => {
            2 + fields.iter().map(|(_, field)| count_lines(field)).sum::<usize>()
        }
        _ => 1,
    }
}
