//! Names with `*` for any text and `?` for one character.

use wildmatch::WildMatch;

pub(super) const WILDCARDS: [char; 2] = ['*', '?'];

/// Whether `name` matches `pattern`.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    // Every block's fields are tried against dozens of patterns, and most fail at one end.
    let differs =
        |wanted: Option<&u8>, found| wanted.is_some_and(|byte| !matches!(byte, b'*' | b'?')) && wanted != found;
    let (wanted, found) = (pattern.as_bytes(), name.as_bytes());
    if differs(wanted.last(), found.last()) || differs(wanted.first(), found.first()) {
        return false;
    }
    // `WildMatch::new` allocates, and nearly all are `x`, `x*`, `*x` or `*x*`.
    let text = pattern.strip_prefix('*').unwrap_or(pattern);
    let text = text.strip_suffix('*').unwrap_or(text);
    if text.bytes().any(|byte| byte == b'*' || byte == b'?') {
        return WildMatch::new(pattern).matches(name);
    }
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (false, false) => name == text,
        (false, true) => name.starts_with(text),
        (true, false) => name.ends_with(text),
        (true, true) => name.contains(text),
    }
}

/// A bit for each byte that is no wildcard. A name can match a pattern only if it has all of the pattern's bits.
pub(super) fn letters(text: &str) -> u64 {
    text.bytes().filter(|byte| !matches!(byte, b'*' | b'?')).fold(0, |bits, byte| bits | 1 << (byte % 64))
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn the_simple_forms_agree_with_the_general_one(pattern in "[aé*?]{0,4}", name in "[aé*]{0,4}") {
        proptest::prop_assert_eq!(matches(&pattern, &name), WildMatch::new(&pattern).matches(&name));
        proptest::prop_assert!(!matches(&pattern, &name) || letters(&pattern) & !letters(&name) == 0);
    }
}
