//! Reads files of the pull request's base from the forge, for a clone that lacks that commit.

use std::sync::OnceLock;

use super::destination::Destination;
use crate::cli::forge::http::RequestError;

#[derive(Default)]
pub struct BaseFiles {
    /// The base's commit, once the token is known to read it.
    readable_commit: OnceLock<Result<String, RequestError>>,
}

impl BaseFiles {
    /// `path` starts at the repository's root. `None` if the base has no such file.
    pub fn read(&self, from: &Destination, path: &str) -> Result<Option<Vec<u8>>, RequestError> {
        let Destination { forge, pull, .. } = from;
        let commit = self.readable_commit.get_or_init(|| readable_commit(from)).clone()?;
        match from.get(&forge.file_path(pull, &commit, path)) {
            Ok(reply) => match forge.read_file(&reply) {
                Some(bytes) => Ok(Some(bytes)),
                None => Err(RequestError::Fatal("it is a link, a folder or too large".to_owned())),
            },
            Err(RequestError::Refused(404, _)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// Forges also answer 404 for a commit that they lack and to a token without rights. So that means "no such file" only
/// once the commit's root has been listed.
fn readable_commit(from: &Destination) -> Result<String, RequestError> {
    let commit = from.commits()?.base.ok_or_else(|| RequestError::Fatal("it names no base commit".to_owned()))?;
    from.get(&from.forge.root_path(&from.pull, &commit))?;
    Ok(commit)
}
