//! Where a learned rule holds: in one stack, one workspace and with one set of variable files.

use std::collections::BTreeMap;

use regex_lite::Regex;

use super::file::{Learned, RuleEntry};
use crate::plan::Stack;

/// The workspace and the variable files of a stack, as a rule's `learned` names them. What is usual, or is not known, is
/// left out.
#[derive(PartialEq, Default)]
pub(crate) struct Site {
    pub workspace: Option<String>,
    pub var_files: Option<Vec<String>>,
}

impl Site {
    pub fn of(stack: &Stack) -> Self {
        let spell =
            |path: &std::path::PathBuf| path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace('\\', "/");
        let var_files: Vec<_> = stack.variable_files.iter().map(spell).collect();
        Self {
            workspace: stack.workspace.clone().filter(|name| name != "default"),
            var_files: if var_files.is_empty() { None } else { Some(var_files) },
        }
    }
}

/// The version of each provider in a stack's lock file, by `NAMESPACE/NAME`.
pub(crate) fn provider_versions(stack: &Stack) -> BTreeMap<&str, &str> {
    let Ok(block) = Regex::new(r#"(?m)^provider\s+"([^"]+)"\s*\{[^}]*?\bversion\s*=\s*"([^"]+)""#) else {
        return BTreeMap::new();
    };
    let found = block.captures_iter(stack.lock_file.as_deref().unwrap_or_default());
    found.filter_map(|found| Some((without_registry(found.get(1)?.as_str()), found.get(2)?.as_str()))).collect()
}

/// Terraform and OpenTofu have the same providers in two registries.
pub(crate) fn without_registry(source: &str) -> &str {
    if source.matches('/').count() == 2 { source.split_once('/').map_or(source, |(_, rest)| rest) } else { source }
}

/// Drops the rules of other workspaces and variable files, and doubts those of another version of their provider.
pub(super) fn in_force(mut entries: Vec<(usize, RuleEntry)>, stack: &Stack) -> Vec<(usize, RuleEntry)> {
    let (site, versions) = (Site::of(stack), provider_versions(stack));
    entries.retain_mut(|(_, entry)| {
        let Some(Learned { provider, source, workspace, var_files, .. }) = entry.learned.clone() else { return true };
        if let (Some(then), Some(now)) = (provider, source.and_then(|source| versions.get(source.as_str())))
            && then != *now
        {
            entry.likely = Some(true);
            entry.reason = Some(format!("learned with version {then} of the provider, which is now at {now}"));
        }
        Site { workspace, var_files } == site
    });
    entries
}
