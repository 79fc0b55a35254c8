//! What a plan does to a resource.

use std::ops::Deref;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    /// Listed only for a move or an import.
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    DeleteThenCreate,
    CreateThenDelete,
    Forget,
    /// A new object is created and the old one is left to exist.
    CreateAndForget,
    /// From a newer Terraform.
    Other,
}

impl Action {
    pub fn of(actions: &[impl Deref<Target = str>]) -> Self {
        match *actions.iter().map(Deref::deref).collect::<Vec<_>>() {
            ["no-op"] => Self::NoOp,
            ["create"] => Self::Create,
            ["read"] => Self::Read,
            ["update"] => Self::Update,
            ["delete"] => Self::Delete,
            ["delete", "create"] => Self::DeleteThenCreate,
            ["create", "delete"] => Self::CreateThenDelete,
            ["forget"] => Self::Forget,
            ["create", "forget"] | ["forget", "create"] => Self::CreateAndForget,
            _ => Self::Other,
        }
    }

    pub fn is_replacement(self) -> bool {
        matches!(self, Self::DeleteThenCreate | Self::CreateThenDelete | Self::CreateAndForget)
    }
}
