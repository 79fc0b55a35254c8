//! Embeds every pack in `rules/`, so that adding a provider takes no Rust, with an index of the types in each.
//! Also compresses and indexes the table of schema facts.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use flate2::Compression;
use flate2::write::DeflateEncoder;
use toml::de::{DeTable, DeValue};

const TABLE: &str = "data/schema-facts.tsv";
/// Opening a type inflates about this many bytes. Larger pages would compress better.
const PAGE_BYTES: usize = 16 << 10;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    embed_packs(&out)?;
    embed_table(&out)
}

fn embed_packs(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut texts = BTreeMap::new();
    for entry in fs::read_dir("rules")? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".toml") {
            texts.insert(name.to_owned(), fs::read_to_string(entry.path())?);
        }
    }
    let mut code = format!("static PACKS: [Pack; {}] = [\n", texts.len());
    for (name, text) in &texts {
        let file = DeTable::parse(text).map_err(|error| format!("rules/{name}.toml: {error}"))?;
        let file = DeValue::Table(file.into_inner());
        let rules = members(field(&file, "rule"));
        let grouped = members(field(&file, "types")).into_iter().map(Some);
        let types = rules.iter().map(|rule| field(rule, "resource")).chain(grouped).flat_map(members);
        let types = types.filter_map(DeValue::as_str).filter(|name| !name.starts_with('@'));
        let prefixes = Vec::from_iter(types.map(prefix).collect::<BTreeSet<_>>());
        code += &format!(
            r#"Pack {{
                name: {name:?},
                text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/{name}.toml")),
                prefixes: &{prefixes:?},
                loaded: OnceLock::new(),
            }},"#
        );
    }
    Ok(fs::write(out.join("packs.rs"), code + "];")?)
}

fn embed_table(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TABLE}");
    let (mut code, mut compressed) = (String::from("&["), Vec::new());
    for provider in fs::read_to_string(TABLE)?.split('@').skip(1) {
        let mut lines = provider.lines().peekable();
        let [sources, version, coverage] = lines.next().unwrap_or_default().split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("{TABLE}: a provider's line has three columns").into());
        };
        let (sources, is_partial) = (Vec::from_iter(sources.split(' ')), coverage == "sets");
        code += &format!(
            "TableProvider {{ sources: &{sources:?}, version: {version:?}, is_partial: {is_partial}, pages: &["
        );
        while let Some(first) = lines.peek().and_then(|row| row.split('\t').next()) {
            let mut page = String::new();
            while let Some(row) = lines.next_if(|row| page.is_empty() || page.len() + row.len() < PAGE_BYTES) {
                page.extend([row, "\n"]);
            }
            let start = compressed.len();
            let mut encoder = DeflateEncoder::new(&mut compressed, Compression::best());
            encoder.write_all(page.as_bytes())?;
            code += &format!("TablePage {{ first: {first:?}, bytes: {start}..{} }},", encoder.finish()?.len());
        }
        code += "] },\n";
    }
    fs::write(out.join("table.bin"), compressed)?;
    Ok(fs::write(out.join("table.rs"), code + "]")?)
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
