//! The rules in force, written back in their own format.

use std::io;

use super::citation::Layer;
use super::set::RuleSet;
use super::wildcard::matches;

pub(super) fn write<'s>(
    sets: impl Iterator<Item = &'s RuleSet>,
    resource_type: Option<&str>,
    mut out: impl io::Write,
) -> io::Result<()> {
    let mut rules: Vec<_> = sets.flat_map(|set| &set.rules).collect();
    rules.retain(|(rule, entry)| {
        let selects = |name| rule.selector.types.iter().any(|pattern| matches(pattern, name));
        entry.mask_pattern.is_some() || resource_type.is_none_or(selects)
    });
    rules.sort_by_key(|(rule, _)| (rule.is_fallback, rule.citation.layer));
    for (rule, entry) in rules {
        let source = rule.citation.source.escape_debug();
        match (rule.citation.layer, rule.citation.line) {
            (Layer::Pack, _) => writeln!(out, "# From the built-in {source} pack")?,
            (_, Some(line)) => writeln!(out, "# From {source}, line {line}")?,
            (_, None) => writeln!(out, "# From {source}")?,
        }
        writeln!(out, "[[rule]]")?;
        for (field, value) in toml::Table::try_from(entry).map_err(io::Error::other)? {
            writeln!(out, "{field} = {value}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
