//! Keeps text from a plan as text: in a terminal, a CI log, a fenced block and Atlantis's summary patterns.

use std::fmt::Write;

use unicode_general_category::{GeneralCategory as Category, get_general_category};

/// Text that something downstream acts on, and the offset of the character whose escape defuses it.
const TRIGGERS: [(&str, usize); 8] = [
    ("##teamcity[", 10),
    ("##[", 2),
    ("##vso[", 5),
    ("```", 1),
    ("Plan: ", 4),
    ("Your infrastructure matches", 4),
    ("Infrastructure is up-to-date", 14),
    ("Note: Objects have changed", 4),
];

/// Control, format and other characters that are invisible or reorder what is around them.
fn is_unprintable(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    let is_blank_letter_or_mark = matches!(
        c,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0e}' | '\u{ffa0}' | '\u{e0100}'..='\u{e01ef}'
    );
    is_blank_letter_or_mark
        || matches!(
            get_general_category(c),
            Category::Control
                | Category::Format
                | Category::LineSeparator
                | Category::ParagraphSeparator
                | Category::SpaceSeparator
                | Category::PrivateUse
                | Category::Unassigned
        )
}

/// One line, with HCL's escapes for whatever is unprintable or would act as a command.
pub(crate) fn escape(text: &str) -> String {
    // Most lines hold nothing that could start a trigger.
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'#' | b'`' | b':' | b'Y' | b'I')) {
        return text.to_owned();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        let _ = match c {
            '\n' | '\r' | '\t' => write!(escaped, "{}", c.escape_default()),
            c if !is_unprintable(c) => escaped.write_char(c),
            '\0'..='\u{ffff}' => write!(escaped, "\\u{:04x}", u32::from(c)),
            c => write!(escaped, "\\U{:08x}", u32::from(c)),
        };
    }
    // GitHub's runner skips leading white space before it looks for a command.
    if escaped.trim_start().starts_with("::") {
        escaped = escaped.replacen("::", r"\u003a:", 1);
    }
    defuse(escaped)
}

/// The same for serialized JSON, whose meaning these escapes keep.
pub(crate) fn escape_json(json: &str) -> String {
    // JSON has its own escapes for the control characters below the space.
    if json.is_ascii() && !json.contains('\x7f') {
        return defuse(json.to_owned());
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c == '\n' || !is_unprintable(c) {
            escaped.push(c);
        } else {
            escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    defuse(escaped)
}

fn defuse(mut text: String) -> String {
    for (trigger, at) in TRIGGERS {
        while text.contains(trigger) {
            let defused = format!("{}\\u{:04x}{}", &trigger[..at], trigger.as_bytes()[at], &trigger[at + 1..]);
            text = text.replace(trigger, &defused);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_leave_readable_text_alone() {
        assert_eq!(escape("münchen/東京 ✓ a::b"), "münchen/東京 ✓ a::b");
        assert_eq!(escape("\x1b[0m\r\u{202e}\u{a0}\u{e0041}"), r"\u001b[0m\r\u202e\u00a0\U000e0041");
        assert_eq!(escape("  ::error::x ##[a] ##vso[b]"), r"  \u003a:error::x ##\u005ba] ##vso\u005bb]");
    }

    #[test]
    fn no_run_of_backticks_survives() {
        assert!((3..12).all(|length| !escape(&"`".repeat(length)).contains("```")));
    }

    #[test]
    fn json_keeps_its_meaning() {
        let text = "##[x] \u{202e}\u{e0041}\u{7f} \\``` Plan: 1";
        let json = escape_json(&serde_json::to_string(text).unwrap());
        assert!(json.is_ascii() && !json.contains("##["));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
