//! The variables of the environment.

/// A blank variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    let value = value.trim();
    if value.is_empty() { None } else { Some(value.to_owned()) }
}

/// Whether this is a step of an Atlantis workflow.
pub fn is_atlantis() -> bool {
    variable("ATLANTIS_TERRAFORM_VERSION").is_some()
}
