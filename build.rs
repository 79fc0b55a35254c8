//! Embeds every pack in `rules/`, so that adding a provider takes no Rust, with an index of the types in each.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, error::Error, fs, path::PathBuf};

use toml::de::{DeTable, DeValue};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut texts = BTreeMap::new();
    for entry in fs::read_dir("rules")? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".toml") {
            texts.insert(name.to_owned(), fs::read_to_string(entry.path())?);
        }
    }
    let mut code = format!("static PACKS: [Pack; {}] = [\n", texts.len());
    for (number, (name, text)) in texts.iter().enumerate() {
        let file = DeTable::parse(text).map_err(|error| format!("rules/{name}.toml: {error}"))?;
        let file = DeValue::Table(file.into_inner());
        let rules = members(field(&file, "rule"));
        let grouped = members(field(&file, "types")).into_iter().map(Some);
        let types = rules.iter().map(|rule| field(rule, "resource")).chain(grouped).flat_map(members);
        let types = types.filter_map(DeValue::as_str).filter(|name| !name.starts_with('@'));
        let prefixes = Vec::from_iter(types.map(prefix).collect::<BTreeSet<_>>());
        let has_mask_patterns = rules.iter().any(|rule| field(rule, "mask_pattern").is_some());
        code += &format!(
            r#"Pack {{
                name: {name:?},
                number: {number},
                text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/{name}.toml")),
                prefixes: &{prefixes:?},
                has_mask_patterns: {has_mask_patterns},
                loaded: OnceLock::new(),
            }},"#
        );
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    Ok(fs::write(out.join("packs.rs"), code + "];")?)
}

/// What every type that matches starts with, up to the end of the provider's name: `aws` for `aws_*_group`.
fn prefix(pattern: &str) -> &str {
    pattern.split(['_', '*', '?']).next().unwrap_or_default()
}

fn field<'v>(table: &'v DeValue, name: &str) -> Option<&'v DeValue<'v>> {
    table.get(name).map(|value| value.get_ref())
}

/// The values in a list or a table. Anything else is a list of one.
fn members<'v>(value: Option<&'v DeValue<'v>>) -> Vec<&'v DeValue<'v>> {
    match value {
        Some(DeValue::Array(list)) => list.iter().map(|value| value.get_ref()).collect(),
        Some(DeValue::Table(table)) => table.values().map(|value| value.get_ref()).collect(),
        other => other.into_iter().collect(),
    }
}
