//! Writes the files of a trial, and keeps what they held until the check has passed.
//!
//! Each edit is first appended to `.tfsift-fix.jsonl` in the root module's directory. So after a crash the next run can
//! put the files back. A file is written or put back only while it holds the bytes that tfsift expects.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tfsift::EditedFile;

use super::editable::Editable;
use crate::cli::exit::Failure;
use crate::cli::terminal::{log, one_line, shown};
use crate::cli::whole_file;

const NAME: &str = ".tfsift-fix.jsonl";

pub struct Journal<'j> {
    editable: &'j Editable,
    path: PathBuf,
    /// Locked, so that no other run takes this one for a crashed one.
    file: File,
    entries: Vec<Entry>,
}

/// One line: a text that a file was given.
#[derive(Deserialize, Serialize)]
struct Entry {
    path: String,
    before: String,
    after: String,
}

pub fn expect(path: &Path, text: &str) -> Result<(), Failure> {
    if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return Ok(());
    }
    Err(format!("{} has changed since it was planned, so run `tfsift fix` again", shown(path)).into())
}

impl<'j> Journal<'j> {
    pub fn start(editable: &'j Editable) -> Result<Self, Failure> {
        let (path, mut options) = (editable.directory.join(NAME), OpenOptions::new());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        match options.append(true).create_new(true).open(&path) {
            Ok(file) => Self::locked(editable, path, file),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(BUSY.into()),
            Err(error) => Err(cannot_write(&path, &error)),
        }
    }

    fn locked(editable: &'j Editable, path: PathBuf, file: File) -> Result<Self, Failure> {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(BUSY.into()),
            // Some network file systems have no locks.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { editable, path, file, entries: Vec::new() }),
        }
    }

    /// Puts back what a run that was killed has left unchecked.
    pub fn recover(editable: &'j Editable, is_dry: bool) -> Result<(), Failure> {
        let path = editable.directory.join(NAME);
        let Ok(metadata) = path.symlink_metadata() else { return Ok(()) };
        let unreadable = |cause: &dyn std::fmt::Display| format!("{}: {cause}; delete it to go on", shown(&path));
        if !metadata.is_file() {
            return Err(unreadable(&"it is no regular file").into());
        }
        let file = OpenOptions::new().read(true).append(true).open(&path).map_err(|error| unreadable(&error))?;
        let mut journal = Self::locked(editable, path.clone(), file)?;
        if is_dry {
            return Err(
                "an earlier `fix` was cut off, and left edits unchecked; `tfsift fix` puts the files back first".into(),
            );
        }
        let mut bytes = Vec::new();
        journal.file.read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
        // A last line that is cut off is of an edit that was never made.
        journal.entries = serde_json::Deserializer::from_slice(&bytes).into_iter().map_while(Result::ok).collect();
        log("an earlier `fix` was cut off; putting back the files that it had not checked");
        journal.undo().map(|_| ())
    }

    /// Gives these files their new texts, and all that were written before their old ones.
    pub fn write(&mut self, files: &[EditedFile]) -> Result<(), Failure> {
        let latest: BTreeMap<_, _> = self.entries.iter().map(|entry| (entry.path.as_str(), entry)).collect();
        let mut wanted: BTreeMap<_, _> = latest.iter().map(|(path, it)| (*path, (&it.before, &it.before))).collect();
        wanted.extend(files.iter().map(|file| (file.path.as_str(), (&file.before, &file.after))));

        let mut edits = Vec::new();
        for (name, (before, after)) in wanted {
            let path = self.editable.check(name).map_err(|cause| format!("{}: {cause}", one_line(name)))?;
            let present = latest.get(name).map_or(before, |entry| &entry.after);
            expect(&path, present)?;
            if present != after {
                edits.push((path, Entry { path: name.to_owned(), before: before.clone(), after: after.clone() }));
            }
        }
        for (path, entry) in edits {
            let line = serde_json::to_string(&entry)? + "\n";
            let noted = self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_all());
            noted.map_err(|error| cannot_write(&self.path, &error))?;
            let written = whole_file::replace(&path, entry.after.as_bytes());
            self.entries.push(entry);
            written.map_err(|error| cannot_write(&path, &error))?;
        }
        Ok(())
    }

    /// False if a file is not put back, as somebody else has edited it.
    pub fn undo(self) -> Result<bool, Failure> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in &self.entries {
            by_file.entry(entry.path.as_str()).or_default().push(entry);
        }
        let mut is_whole = true;
        for (name, entries) in by_file {
            let path = self.editable.check(name).map_err(|cause| {
                let (name, journal) = (one_line(name), shown(&self.path));
                format!(
                    "{name} cannot be put back, as {cause}; what it held is in {journal}, which you may then delete"
                )
            })?;
            let (present, before) = (fs::read(&path).unwrap_or_default(), entries[0].before.as_bytes());
            if present == before {
                continue;
            }
            if entries.iter().any(|entry| entry.after.as_bytes() == present) {
                whole_file::replace(&path, before).map_err(|error| cannot_write(&path, &error))?;
            } else {
                let copy = keep_copy(&path, before).map_err(|error| cannot_write(&path, &error))?;
                log(format_args!(
                    "warning: {} was edited meanwhile, so it stays as it is, and may hold a cure that is unchecked; what it held before is in {}",
                    shown(&path),
                    shown(&copy)
                ));
                is_whole = false;
            }
        }
        self.close().map(|()| is_whole)
    }

    /// The files stay as they are.
    pub fn close(self) -> Result<(), Failure> {
        fs::remove_file(&self.path).map_err(|error| cannot_write(&self.path, &error))
    }
}

const BUSY: &str = "another `tfsift fix` is running in this directory; wait for it to end";

/// Beside the file, under a new name that Terraform does not read.
fn keep_copy(path: &Path, content: &[u8]) -> io::Result<PathBuf> {
    let (path, mut name) = (Path::new(".").join(path), path.file_name().unwrap_or_default().to_owned());
    name.push(".");
    let mut copy =
        tempfile::Builder::new().prefix(&name).suffix(".orig").tempfile_in(path.parent().unwrap_or(&path))?;
    copy.write_all(content)?;
    copy.as_file().sync_all()?;
    Ok(copy.keep()?.1)
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    format!("{}: cannot be written: {error}", shown(path)).into()
}
