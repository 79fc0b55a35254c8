//! Asks Terraform for the schemas that the built-in table lacks, and keeps them by the lock file.
//!
//! A schema only hides more noise, so whatever fails here is ignored.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use tfsift::{Input, Rules};

use super::terraform::Terraform;

pub fn add_missing(rules: &mut Rules, input: &Input, terraform: &Terraform) {
    if !rules.lacks_schema_for(input) {
        return;
    }
    let cache = cache_file(&terraform.directory);
    if let Some(path) = &cache
        && let Ok(kept) = fs::read(path)
        && rules.add_missing_schema("schema", &kept).is_ok()
    {
        return;
    }
    let Ok(output) = terraform.command().args(["providers", "schema", "-json"]).output() else { return };
    if output.status.success()
        && rules.add_missing_schema("schema", &output.stdout).is_ok()
        && let Some(path) = &cache
    {
        let _ = keep(path, &output.stdout);
    }
}

/// `None` without a lock file, as nothing then says which versions are meant.
fn cache_file(directory: &Path) -> Option<PathBuf> {
    let digest = Sha256::digest(fs::read(directory.join(".terraform.lock.hcl")).ok()?);
    let name = BASE64_URL_SAFE_NO_PAD.encode(digest) + ".json";
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("tfsift/schemas").join(name))
}

/// Another run must never read half a file.
fn keep(path: &Path, schemas: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(schemas)?;
    file.persist(path)?;
    Ok(())
}
