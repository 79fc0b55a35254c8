//! Names with `*` for any text and `?` for one character.

use wildmatch::WildMatch;

pub(super) const WILDCARDS: [char; 2] = ['*', '?'];

/// Whether `name` matches `pattern`. It allocates nothing for `x`, `x*`, `*x` and `*x*`.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    match simple(pattern) {
        Some((place, text)) => place.holds(text, name),
        None => WildMatch::new(pattern).matches(name),
    }
}

/// A pattern, read once to match many names.
pub(super) enum Wildcard {
    Simple(Place, String),
    General(WildMatch),
}

/// Where in a name the text of a simple pattern must stand.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Whole,
    Start,
    End,
    Anywhere,
}

impl Wildcard {
    pub fn new(pattern: &str) -> Self {
        match simple(pattern) {
            Some((place, text)) => Self::Simple(place, text.to_owned()),
            None => Self::General(WildMatch::new(pattern)),
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Simple(place, text) => place.holds(text, name),
            Self::General(pattern) => pattern.matches(name),
        }
    }
}

impl Place {
    fn holds(self, text: &str, name: &str) -> bool {
        match self {
            Self::Whole => name == text,
            Self::Start => name.starts_with(text),
            Self::End => name.ends_with(text),
            Self::Anywhere => name.contains(text),
        }
    }
}

fn simple(pattern: &str) -> Option<(Place, &str)> {
    let (place, text) = match pattern.strip_prefix('*') {
        Some(rest) => rest.strip_suffix('*').map_or((Place::End, rest), |text| (Place::Anywhere, text)),
        None => pattern.strip_suffix('*').map_or((Place::Whole, pattern), |text| (Place::Start, text)),
    };
    text.bytes().all(|byte| byte != b'*' && byte != b'?').then_some((place, text))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_simple_forms_agree_with_the_general_one(pattern in "[aé*?]{0,4}", name in "[aé*]{0,4}") {
            let expected = WildMatch::new(&pattern).matches(&name);
            prop_assert_eq!((matches(&pattern, &name), Wildcard::new(&pattern).matches(&name)), (expected, expected));
        }
    }
}
