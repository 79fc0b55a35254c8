//! The rules in force, written back in their own format.

use std::io;

use super::citation::Layer;
use super::rule::Rule;
use super::wildcard::matches;

pub(super) fn write(mut rules: Vec<&Rule>, resource_type: Option<&str>, mut out: impl io::Write) -> io::Result<()> {
    rules.retain(|rule| {
        let selects = |name| rule.types.iter().any(|pattern| matches(pattern, name));
        rule.entry.mask_pattern.is_some() || resource_type.is_none_or(selects)
    });
    rules.sort_by_key(|rule| (rule.is_fallback(), rule.citation.layer));
    for rule in rules {
        let source = rule.citation.source.escape_debug();
        match (rule.citation.layer, rule.citation.line) {
            (Layer::Pack, _) => writeln!(out, "# From the built-in {source} pack")?,
            (_, Some(line)) => writeln!(out, "# From {source}, line {line}")?,
            (_, None) => writeln!(out, "# From {source}")?,
        }
        writeln!(out, "[[rule]]")?;
        // By way of text, as a date does not survive being turned into a table directly.
        let text = toml::to_string(&rule.entry).map_err(io::Error::other)?;
        for (field, value) in text.parse::<toml::Table>().map_err(io::Error::other)? {
            writeln!(out, "{field} = {value}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
