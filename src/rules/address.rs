//! Which patterns of addresses, from rules or from `--allow`, cover a resource.
//!
//! A pattern that leaves out the last instance keys covers every instance, as with Terraform's `-target`:
//!
//! ```text
//! module.edge["eu"].acme_router.main[0]      is tried as it is,
//! module.edge["eu"].acme_router.main         and like this,
//! module.edge.acme_router.main               and like this
//! ```

use super::name_index::NameIndex;
use crate::plan::Address;

/// The numbers of the patterns that cover an address, sorted. Resources of one type and scope have the same rules.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scope(Vec<usize>);

/// One `T` for each pattern.
#[derive(Default)]
pub(crate) struct AddressIndex<T> {
    numbers: NameIndex<usize>,
    items: Vec<T>,
}

impl AddressIndex<()> {
    pub fn of(patterns: &[String]) -> Self {
        let mut index = Self::default();
        patterns.iter().for_each(|pattern| *index.get_or_add(pattern));
        index
    }

    pub fn covers(&self, address: &str) -> bool {
        !self.scope(address).0.is_empty()
    }
}

impl<T: Default> AddressIndex<T> {
    pub fn get_or_add(&mut self, pattern: &str) -> &mut T {
        let names_module = Address::new(pattern).without_keys().as_str().rsplit('.').nth(1) == Some("module");
        let contents = if names_module && !pattern.ends_with('*') { ".*" } else { "" };
        let number = *self.numbers.get_or_add(&format!("{pattern}{contents}"), || self.items.len());
        if number == self.items.len() {
            self.items.push(T::default());
        }
        &mut self.items[number]
    }

    pub fn scope(&self, address: &str) -> Scope {
        let mut numbers = Vec::new();
        if !self.items.is_empty() {
            let address = Address::new(address);
            let mut pieces: Vec<_> = address.pieces().collect();
            loop {
                self.numbers.for_each_match(&pieces.concat(), |number| numbers.push(*number));
                let Some(last_key) = pieces.iter().rposition(|piece| piece.starts_with('[')) else { break };
                pieces.remove(last_key);
            }
            numbers.sort_unstable();
            numbers.dedup();
        }
        Scope(numbers)
    }

    pub fn within(&self, scope: &Scope) -> impl Iterator<Item = &T> {
        scope.0.iter().filter_map(|number| self.items.get(*number))
    }
}
