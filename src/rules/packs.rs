//! The built-in packs. Parsing them all takes longer than sifting a small plan, so each waits until it is needed.

use std::sync::OnceLock;

use super::citation::Layer;
use super::file;
use super::set::RuleSet;
use crate::error::Error;

struct Pack {
    name: &'static str,
    text: &'static str,
    /// Every type that the pack can match starts with one of these.
    prefixes: &'static [&'static str],
    loaded: OnceLock<Result<RuleSet, String>>,
}

// `build.rs` writes `static PACKS: [Pack; _]`, sorted by name.
include!(concat!(env!("OUT_DIR"), "/packs.rs"));

pub(super) fn load_all() -> Result<Vec<&'static RuleSet>, Error> {
    PACKS.iter().map(Pack::load).collect()
}

/// The packs that may have rules for a type. A test makes sure that every pack loads.
pub(super) fn for_type(type_name: &str) -> impl Iterator<Item = &'static RuleSet> {
    let may_match = move |pack: &&Pack| pack.prefixes.iter().any(|prefix| type_name.starts_with(prefix));
    PACKS.iter().filter(may_match).filter_map(|pack| pack.load().ok())
}

impl Pack {
    fn load(&self) -> Result<&RuleSet, Error> {
        let loaded = self.loaded.get_or_init(|| {
            let mut set = RuleSet::default();
            set.add_entries(self.name, file::parse(self.text)?, Layer::Pack)?;
            Ok(set)
        });
        loaded.as_ref().map_err(|problem| Error::rules(self.name, problem))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_provider_rule_has_its_reason_and_evidence() {
        for rule in super::load_all().unwrap().iter().flat_map(|set| &set.rules) {
            let citation = &rule.citation;
            let is_linked = citation.evidence.as_ref().is_some_and(|link| link.starts_with("https://"));
            let has_reason = citation.reason.as_ref().is_some_and(|reason| !reason.is_empty());
            assert!(has_reason && (is_linked || citation.source == "generic"), "{citation:?}");
        }
    }

    #[test]
    fn the_index_leads_to_every_rule() {
        for pack in &super::PACKS {
            let set = pack.load().unwrap();
            for name in set.rules.iter().flat_map(|rule| &rule.types) {
                assert!(super::for_type(name).any(|found| std::ptr::eq(found, set)), "{name}");
            }
            assert!(set.rules.iter().all(|rule| rule.entry.address.is_none()), "{}", pack.name);
            assert!(set.mask_patterns.is_empty(), "{}", pack.name);
        }
    }
}
