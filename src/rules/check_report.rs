//! What `tfsift rules --check` prints: each fault, then what could not be checked, then the counts.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::catalog::Catalog;
use super::check::{Gap, check};
use super::citation::{Citation, Layer};
use super::rule::Rule;
use super::schema::Schemas;
use super::table;
use crate::escape::escape;

/// Returns how many rules are at fault.
pub(super) fn write(rules: &[&Rule], schemas: &[Schemas], mut out: impl Write) -> io::Result<usize> {
    let own = rules.iter().filter(|rule| rule.citation.is_own()).count();
    let loaded = match rules.len() - own {
        0 => format!("Own rules that load: {own}."),
        built_in => format!("Own rules that load: {own}. Built-in rules that load: {built_in}."),
    };
    if schemas.is_empty() {
        against_table(rules, &loaded, out)?;
        return Ok(0);
    }
    let catalog = Catalog::new(schemas);
    let mut unchecked: BTreeMap<(Gap, String), Vec<String>> = BTreeMap::new();
    let (mut at_fault, mut with_gaps) = (0, 0);
    for rule in rules {
        let findings = check(rule, &catalog);
        let (file, line) = (file(&rule.citation), rule.citation.line.map(|line| line.to_string()));
        for fault in &findings.faults {
            writeln!(out, "{}: {}", location(&file, line.as_slice()), escape(fault))?;
        }
        if !findings.faults.is_empty() {
            at_fault += 1;
        } else if !findings.gaps.is_empty() {
            with_gaps += 1;
            for gap in findings.gaps {
                unchecked.entry((gap, file.clone())).or_default().extend(line.clone());
            }
        }
    }
    for ((gap, file), lines) in unchecked {
        writeln!(out, "Not checked in full, as {}: {}", cause(gap), location(&file, &lines))?;
    }
    let confirmed = rules.len() - at_fault - with_gaps;
    writeln!(
        out,
        "{loaded} Against the schema: {confirmed} fit, {at_fault} at fault, {with_gaps} not checked in full."
    )?;
    Ok(at_fault)
}

/// The user's provider may be older or newer than the table's, so what the table lacks is no fault.
fn against_table(rules: &[&Rule], loaded: &str, mut out: impl Write) -> io::Result<()> {
    let own = Vec::from_iter(rules.iter().filter(|rule| rule.citation.is_own() && !rule.types.is_empty()));
    let text = if own.is_empty() { String::new() } else { table::whole_text() };
    let catalog = Catalog::of_table(&text);
    let mut unconfirmed: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let (mut confirmed, mut uncovered) = (0, 0);
    for rule in &own {
        let findings = check(rule, &catalog);
        if findings.faults.is_empty() && findings.gaps.is_empty() {
            confirmed += 1;
        } else {
            uncovered += usize::from(findings.gaps.contains(&Gap::NoSchema));
            unconfirmed.entry(file(&rule.citation)).or_default().extend(rule.citation.line.map(|at| at.to_string()));
        }
    }
    if uncovered == own.len() {
        return writeln!(out, "{loaded} No type or path was checked; for that, give --schema.");
    }
    for (file, lines) in &unconfirmed {
        writeln!(out, "Not confirmed by the built-in table: {}", location(file, lines))?;
    }
    let advice = if unconfirmed.is_empty() { "" } else { "; to check the others, give --schema" };
    writeln!(out, "{loaded} The built-in table confirms {confirmed}{advice}.")
}

fn file(citation: &Citation) -> String {
    if citation.layer == Layer::Pack { format!("rules/{}.toml", citation.source) } else { escape(&citation.source) }
}

/// A flag has no lines.
fn location(file: &str, lines: &[String]) -> String {
    if lines.is_empty() { file.to_owned() } else { format!("{file}:{}", lines.join(", ")) }
}

fn cause(gap: Gap) -> &'static str {
    match gap {
        Gap::NoSchema => "no schema covers the type",
        Gap::AnyProvider => "the type may be of any provider",
        Gap::InsideValue => "the schema does not say what is in a map or a string",
        Gap::OlderVersions => "the rule is for older versions",
    }
}
