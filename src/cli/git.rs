//! Reads commits and files from the repository, with the `git` program.
//!
//! The checkout is not trusted, and nothing is fetched. Every command here reads only Git's objects and refs. Commands
//! that read the work tree, such as `git diff` and `git status`, would run the filters that the checkout names.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::terminal::one_line;

pub struct Repository {
    /// The directory that holds `.git`, or else the working directory.
    pub root: PathBuf,
    pub working_directory: PathBuf,
}

/// The full id of a commit that is in the clone.
#[derive(Clone, PartialEq)]
pub struct Commit(String);

impl Repository {
    pub fn of_working_directory() -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let root = here.ancestors().find(|directory| directory.join(".git").exists()).unwrap_or(&here);
        Self { root: root.to_owned(), working_directory: here }
    }

    /// Whether it is a submodule or a linked work tree, whose `.git` is a file that points elsewhere.
    pub fn is_linked(&self) -> bool {
        self.root.join(".git").is_file()
    }

    /// The URL may hold a password.
    pub fn origin_url(&self) -> Option<String> {
        self.line(&["config", "--get", "remote.origin.url"])
    }

    /// `None` if the clone lacks it, or Git cannot be run.
    pub fn commit(&self, revision: &str) -> Option<Commit> {
        if revision.is_empty() || revision.starts_with('-') {
            return None;
        }
        self.line(&["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")]).map(Commit)
    }

    /// `None` also if the clone is too shallow to hold it.
    pub fn merge_base(&self, one: &Commit, other: &Commit) -> Option<Commit> {
        self.line(&["merge-base", &one.0, &other.0]).map(Commit)
    }

    /// The file at `path`, which starts at the root and has forward slashes. `None` if the commit has no such file. A
    /// link is followed within the commit, and no further.
    pub fn file(&self, commit: &Commit, path: &str) -> Result<Option<Vec<u8>>, String> {
        let unreadable = || format!("git cannot read {} in the commit {}", one_line(path), commit.0);
        if path.contains(['\n', '\r']) {
            return Err(unreadable());
        }
        // `cat-file` calls a file missing also where a partial clone has left out its content, so `ls-tree` comes first.
        let entry = self.run(&["ls-tree", &commit.0, "--", path], "").ok_or_else(unreadable)?;
        if entry.is_empty() {
            return Ok(None);
        }
        let request = format!("{}:{path}\n", commit.0);
        let reply = self.run(&["cat-file", "--batch=%(objecttype)", "--follow-symlinks"], &request);
        let reply = reply.ok_or_else(unreadable)?;
        if reply.starts_with(b"dangling ") {
            return Ok(None);
        }
        // A line with the type comes before the content, and a line end after it.
        let content = reply.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n"));
        Ok(Some(content.ok_or_else(unreadable)?.to_vec()))
    }

    /// The output of a command that only reads objects and refs.
    pub fn line(&self, arguments: &[&str]) -> Option<String> {
        let output = String::from_utf8(self.run(arguments, "")?).ok()?;
        Some(output.trim().to_owned())
    }

    /// `None` if it fails. `input` must be short enough for a pipe to hold.
    fn run(&self, arguments: &[&str], input: &str) -> Option<Vec<u8>> {
        let mut command = Command::new("git");
        // With `--git-dir`, Git does not search for a repository, and so cannot find one that the checkout holds as files.
        command.current_dir(&self.root).args(["--git-dir=.git", "--no-replace-objects", "--literal-pathspecs"]);
        command.args(["-c", "core.fsmonitor=false"]).args(arguments);
        // A partial clone would fetch what it lacks. Older versions of Git know only the second variable.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none").env_remove("TFSIFT_TOKEN");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        if let Some(mut stdin) = child.stdin.take() {
            // If Git has already ended, its status says why.
            let _ = stdin.write_all(input.as_bytes());
        }
        let output = child.wait_with_output().ok()?;
        if output.status.success() { Some(output.stdout) } else { None }
    }
}
