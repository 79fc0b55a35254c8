//! The built-in packs. Parsing them all takes longer than sifting a small plan, so each waits until it is needed.

use std::sync::OnceLock;

use super::set::RuleSet;
use crate::error::Error;

pub(super) struct Pack {
    name: &'static str,
    number: usize,
    text: &'static str,
    /// Every type that the pack can match starts with one of these.
    prefixes: &'static [&'static str],
    /// Such rules belong to no type, so they are asked for before any is.
    pub has_mask_patterns: bool,
    loaded: OnceLock<Result<RuleSet, String>>,
}

// `build.rs` writes `static PACKS: [Pack; _]`, sorted by name.
include!(concat!(env!("OUT_DIR"), "/packs.rs"));

pub(super) fn all() -> impl Iterator<Item = &'static Pack> {
    PACKS.iter()
}

/// The packs that may have rules for a type. A test makes sure that every pack loads.
pub(super) fn for_type(type_name: &str) -> impl Iterator<Item = &'static RuleSet> {
    let may_match = move |pack: &&Pack| pack.prefixes.iter().any(|prefix| type_name.starts_with(prefix));
    all().filter(may_match).filter_map(|pack| pack.load().ok())
}

impl Pack {
    pub fn load(&self) -> Result<&RuleSet, Error> {
        let loaded = self.loaded.get_or_init(|| RuleSet::pack(self.number, self.name, self.text));
        loaded.as_ref().map_err(|problem| Error::rules(self.name, problem))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_provider_rule_has_its_reason_and_evidence() {
        for (rule, _) in super::all().flat_map(|pack| &pack.load().unwrap().rules) {
            let citation = &rule.citation;
            let is_linked = citation.evidence.as_ref().is_some_and(|link| link.starts_with("https://"));
            let has_reason = citation.reason.as_ref().is_some_and(|reason| !reason.is_empty());
            assert!(has_reason && (is_linked || citation.source == "generic"), "{citation:?}");
        }
    }

    #[test]
    fn the_index_leads_to_every_rule_and_mask() {
        for pack in super::all() {
            let set = pack.load().unwrap();
            for name in set.rules.iter().flat_map(|(rule, _)| &rule.selector.types) {
                assert!(super::for_type(name).any(|found| std::ptr::eq(found, set)), "{name}");
            }
            assert!(set.rules.iter().all(|(rule, _)| rule.selector.addresses.is_empty()), "{}", pack.name);
            assert!(pack.has_mask_patterns || set.mask_patterns.is_empty(), "{}", pack.name);
        }
    }
}
