//! How HCL spells names and strings.

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

/// In double quotes, with escapes. `escape` deals with whatever else is unprintable.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

/// The same for a file of HCL, where `${` would start a template.
pub(crate) fn literal(text: &str) -> String {
    quote(text).replace('\r', "\\r").replace("${", "$${").replace("%{", "%%{")
}

/// The key of an object, quoted only where it must be.
pub(crate) fn key(name: &str) -> String {
    if is_identifier(name) { name.to_owned() } else { quote(name) }
}

/// A newline at the very end starts no second line.
pub(crate) fn is_multiline(text: &str) -> bool {
    text.strip_suffix('\n').unwrap_or(text).contains('\n')
}
