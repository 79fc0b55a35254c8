//! A module instance, as a walk through the source names it.

use crate::plan::{Address, ResourceChange};

/// The name of each call on the way from the root, and its key where that is known.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frame(Vec<(String, Option<String>)>);

/// One instance of a block.
pub(crate) struct Instance {
    pub frame: Frame,
    /// The block, as its module names it.
    pub symbol: String,
    pub key: Option<String>,
}

impl Frame {
    pub fn of(module: &Address) -> Self {
        let name = |call: &Address| call.without_keys().as_str().rsplit('.').next().unwrap_or_default().to_owned();
        let mut calls: Vec<_> = module.with_callers().map(|it| (name(&it), it.key().map(bare_key))).collect();
        calls.reverse();
        Self(calls)
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// As [`Source`](super::Source) names the module.
    pub fn key(&self) -> String {
        self.0.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(".")
    }

    pub fn instance_keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(_, key)| key.as_deref())
    }

    /// Without instance keys.
    pub fn address(&self, symbol: &str) -> String {
        self.0.iter().map(|(name, _)| format!("module.{name}.")).chain([symbol.to_owned()]).collect()
    }

    pub fn called(&self, name: &str, key: Option<String>) -> Self {
        Self([&self.0[..], &[(name.to_owned(), key)]].concat())
    }

    /// The instance of the call that leads here.
    pub fn call(&self) -> Option<Instance> {
        let ((name, key), outer) = self.0.split_last()?;
        Some(Instance { frame: Self(outer.to_vec()), symbol: format!("module.{name}"), key: key.clone() })
    }

    /// Each call around it, from the innermost.
    pub fn calls(&self) -> impl Iterator<Item = Instance> + use<> {
        std::iter::successors(self.call(), |call| call.frame.call())
    }
}

impl Instance {
    pub fn of(entry: &ResourceChange) -> Self {
        let symbol = Address::new(entry.local_address()).without_keys().as_str().to_owned();
        Self { frame: Frame::of(&entry.module), symbol, key: entry.address.key().map(bare_key) }
    }

    /// Each module in which a `moved`, `removed` or `import` block could mean it, with each name that would. A name has
    /// no quotes.
    pub fn names_in_modules(&self) -> Vec<(Frame, String)> {
        let own = |it: &Self| {
            [it.symbol.clone()].into_iter().chain(it.key.as_ref().map(|key| format!("{}[{key}]", it.symbol))).collect()
        };
        let mut names: Vec<String> = own(self);
        let mut found: Vec<_> = names.iter().map(|name| (self.frame.clone(), name.clone())).collect();
        for call in self.frame.calls().take(MAX_NAMING_CALLS) {
            let starts: Vec<String> = own(&call);
            names = starts.iter().flat_map(|start| names.iter().map(move |name| format!("{start}.{name}"))).collect();
            names.extend(starts);
            found.extend(names.iter().map(|name| (call.frame.clone(), name.clone())));
        }
        found
    }
}

/// The names double with each call that has a key.
const MAX_NAMING_CALLS: usize = 8;

/// `a` for `["a"]`, and `0` for `[0]`.
pub(crate) fn bare_key(bracketed: &str) -> String {
    let inside = bracketed.trim_start_matches('[').trim_end_matches(']');
    serde_json::from_str(inside).unwrap_or_else(|_| inside.to_owned())
}
