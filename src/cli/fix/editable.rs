//! Which files `fix` may write: regular configuration files of the checkout, and no copy that a tool has made.

use std::fs::Metadata;
use std::path::{Component, Path, PathBuf};

use tfsift::Source;

use crate::cli::git::Repository;

const CACHES: [&str; 2] = [".terraform", ".terragrunt-cache"];

pub struct Editable {
    /// The root module's, as it was given. Empty for the working directory.
    pub directory: PathBuf,
    /// The true path of the repository that holds it.
    pub repository: Option<PathBuf>,
}

impl Editable {
    pub fn new(directory: &Path) -> Self {
        let start = Path::new(".").join(directory).canonicalize().unwrap_or_default();
        Self { directory: directory.to_owned(), repository: Repository::root_around(&start).map(Path::to_owned) }
    }

    /// The path of a file that is named from the root module's directory, or why it may not be written.
    pub fn check(&self, file: &str) -> Result<PathBuf, &'static str> {
        const MISSING: &str = "the file that was planned is not in this directory";
        let mut path = self.directory.clone();
        for component in Path::new(file).components() {
            path.push(component);
            if !matches!(component, Component::Normal(_) | Component::ParentDir | Component::CurDir) {
                return Err("the file is outside the repository");
            }
            if path.symlink_metadata().map_err(|_| MISSING)?.is_symlink() {
                return Err("a link leads to the file");
            }
        }
        let (metadata, true_path) = (path.metadata().map_err(|_| MISSING)?, path.canonicalize().map_err(|_| MISSING)?);
        let is_configuration = path.file_name().and_then(|name| name.to_str()).is_some_and(Source::is_configuration);
        if true_path.iter().any(|name| CACHES.iter().any(|cache| name == *cache)) {
            Err("the file is a copy in a cache")
        } else if self.repository.as_ref().is_some_and(|root| !true_path.starts_with(root)) {
            Err("the file is outside the repository")
        } else if !metadata.is_file() || !is_configuration || has_other_names(&metadata) {
            Err("the file is no regular one, or has a hard link")
        } else if metadata.permissions().readonly() {
            Err("the file is read-only")
        } else {
            Ok(path)
        }
    }
}

#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn has_other_names(_file: &Metadata) -> bool {
    false
}
