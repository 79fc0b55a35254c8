//! Where a rule comes from, as the output names it.

use std::sync::Arc;

/// In order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Layer {
    Flag,
    /// What a pull request's branch adds to the project's rules.
    Branch,
    Project,
    Pack,
    Schema,
    /// A schema that may be of another version of the provider: the built-in table, or one that Terraform was asked for.
    Table,
}

/// The source of a rule or of a schema, with its reason.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Citation {
    pub layer: Layer,
    /// A pack's name, a file's name, a flag, `schema`, or the table with a provider and its version.
    pub source: String,
    pub line: Option<usize>,
    /// The rule has no evidence, so what it hides is likely noise at most.
    pub is_guess: bool,
    pub reason: Option<String>,
    pub evidence: Option<String>,
}

/// A fact, if there is one, with its source.
pub(crate) type Cited<'r, T> = Option<(T, &'r Arc<Citation>)>;

impl Citation {
    /// Whether the rule is the user's own, which a pull request may have written.
    pub fn is_own(&self) -> bool {
        self.layer <= Layer::Project
    }
}
