//! The lists of `data/conventions.toml`, where each is explained.

use std::sync::LazyLock;

use serde::Deserialize;

const TEXT: &str = include_str!("../../data/conventions.toml");

/// A test makes sure that the file loads.
pub(crate) static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| toml::from_str(TEXT).unwrap_or_default());

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(crate) struct Conventions {
    pub identity: Vec<String>,
    pub names: Vec<String>,
    pub switches: Vec<String>,
    pub inverse_switches: Vec<String>,
    pub priorities: Vec<String>,
    pub long_names: Vec<String>,
    pub addresses: Vec<String>,
    pub titles: Vec<String>,
    pub qualifiers: Vec<String>,
    pub telling: Vec<String>,
    pub recovery: Vec<String>,
    pub scaled: Vec<String>,
}

#[test]
fn the_file_loads() {
    assert!(!CONVENTIONS.identity.is_empty());
}
