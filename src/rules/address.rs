//! Which patterns of addresses, from rules or from `--allow`, cover a resource.
//!
//! A pattern that leaves out the last instance keys covers every instance, as with Terraform's `-target`:
//!
//! ```text
//! module.edge["eu"].acme_router.main[0]      is tried as it is,
//! module.edge["eu"].acme_router.main         and like this,
//! module.edge.acme_router.main               and like this
//! ```

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::wildcard::{WILDCARDS, matches};
use crate::plan::Address;

/// The numbers of the patterns that cover an address. Resources of one type and scope have the same rules.
pub(crate) type AddressScope = BTreeSet<usize>;

#[derive(Default)]
pub(crate) struct AddressIndex {
    patterns: IndexSet<String>,
    /// The numbers of those that are tried in turn. The others have no wildcard but a final `.*`, and are looked up.
    with_wildcards: BTreeSet<usize>,
}

impl AddressIndex {
    pub fn of(patterns: &[String]) -> Self {
        let mut index = Self::default();
        for pattern in patterns {
            index.add(pattern);
        }
        index
    }

    /// Returns the pattern's number. The address of a module covers all that is in it.
    pub fn add(&mut self, pattern: &str) -> usize {
        let names_module = Address::new(pattern).without_keys().as_str().rsplit('.').nth(1) == Some("module");
        let contents = if names_module && !pattern.ends_with('*') { ".*" } else { "" };
        let (number, _) = self.patterns.insert_full(format!("{pattern}{contents}"));
        if pattern.strip_suffix(".*").unwrap_or(pattern).contains(WILDCARDS) {
            self.with_wildcards.insert(number);
        }
        number
    }

    pub fn covers(&self, address: &str) -> bool {
        !self.scope(address).is_empty()
    }

    pub fn scope(&self, address: &str) -> AddressScope {
        let mut scope = AddressScope::new();
        if self.patterns.is_empty() {
            return scope;
        }
        let address = Address::new(address);
        let mut pieces: Vec<_> = address.pieces().collect();
        loop {
            let spelling = pieces.concat();
            scope.extend(self.patterns.get_index_of(&spelling));
            for (dot, _) in spelling.match_indices('.') {
                scope.extend(self.patterns.get_index_of(&[&spelling[..dot], ".*"].concat()));
            }
            scope.extend(self.with_wildcards.iter().filter(|number| matches(&self.patterns[**number], &spelling)));
            let Some(last_key) = pieces.iter().rposition(|piece| piece.starts_with('[')) else { return scope };
            pieces.remove(last_key);
        }
    }
}
