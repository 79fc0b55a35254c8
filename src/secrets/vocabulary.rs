//! The lists of `data/secrets.toml`, where each is explained.

use std::sync::LazyLock;

use serde::Deserialize;

const TEXT: &str = include_str!("../../data/secrets.toml");

/// A test makes sure that the file loads.
pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| toml::from_str(TEXT).unwrap_or_default());

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct Vocabulary {
    pub marked: Marked,
    pub names: NameLists,
    pub values: Values,
    pub shapes: Shapes,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct Marked {
    pub stems: Vec<String>,
    pub words: Vec<String>,
    pub version_words: Vec<String>,
    pub id_lengths: Vec<usize>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct NameLists {
    pub stems: Vec<String>,
    pub certain: Vec<String>,
    pub possible: Vec<String>,
    pub possible_in_capitals: Vec<String>,
    pub possible_inside: Vec<String>,
    pub groups: Vec<String>,
    pub forms: Vec<String>,
    pub spared: Vec<String>,
    pub naming_fields: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct Values {
    pub settings: Vec<String>,
    pub references: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct Shapes {
    pub schemes: Vec<String>,
    pub token_prefixes: Vec<String>,
    pub redactions: Vec<String>,
}

/// Whether the list has this word, in any case.
pub(super) fn is_listed(list: &[String], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_loads_and_each_name_holds_a_stem() {
        let Vocabulary { names, .. } = toml::from_str(TEXT).unwrap();
        let lists = [names.certain, names.possible, names.possible_in_capitals, names.possible_inside, names.groups];
        for name in lists.concat() {
            assert!(names.stems.iter().any(|stem| name.contains(stem)), "{name}");
        }
    }
}
