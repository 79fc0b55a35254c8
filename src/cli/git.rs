//! Reads commits and files from the repository, with the `git` program.
//!
//! The checkout is not trusted, and nothing is fetched. A command that reads the work tree would run the filters that the
//! checkout names, so the one that must is run with all of them off.

use std::io::Write;
use std::path::{Path, PathBuf};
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
        Self { root: Self::root_around(&here).unwrap_or(&here).to_owned(), working_directory: here }
    }

    pub fn root_around(directory: &Path) -> Option<&Path> {
        directory.ancestors().find(|directory| directory.join(".git").exists())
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

    /// A shallow clone lacks the parents of its commit, which still names them.
    pub fn is_parent(&self, parent: &Commit, child: &Commit) -> bool {
        let text = self.line(&["cat-file", "commit", &child.0]).unwrap_or_default();
        text.lines().take_while(|line| !line.is_empty()).any(|line| line.strip_prefix("parent ") == Some(&parent.0))
    }

    pub fn commits_between(&self, earlier: &Commit, later: &Commit) -> Option<usize> {
        self.line(&["rev-list", "--count", &format!("{}..{}", earlier.0, later.0)])?.parse().ok()
    }

    /// Each tracked file in which the work tree differs from a commit, and whether the commit lacks it.
    pub fn changed_since(&self, commit: &Commit) -> Option<Vec<(String, bool)>> {
        let filters = self.names(&["config", "-z", "--name-only", "--get-regexp", "^filter[.]"]).unwrap_or_default();
        let off: Vec<_> = filters.iter().flat_map(|key| ["-c".to_owned(), format!("{key}=")]).collect();
        let diff = [
            "diff",
            "-z",
            "--name-status",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules=dirty",
            &commit.0,
            "--",
        ];
        let words = self.names(&off.iter().map(String::as_str).chain(diff).collect::<Vec<_>>())?;
        Some(words.chunks_exact(2).map(|pair| (pair[1].clone(), pair[0] == "A")).collect())
    }

    pub fn tracked(&self) -> Option<Vec<String>> {
        self.names(&["ls-files", "-z"])
    }

    /// Without those that are ignored.
    pub fn untracked(&self) -> Option<Vec<String>> {
        self.names(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// What a commit has directly in these directories, of which the root is empty.
    pub fn files_in(&self, commit: &Commit, directories: &[String]) -> Option<Vec<String>> {
        let paths: Vec<_> = directories.iter().map(|it| format!("./{it}/")).collect();
        // A directory inside another that is listed would take the place of the other's files.
        let each = paths.iter().map(|path| self.names(&["ls-tree", "-z", "--name-only", &commit.0, "--", path]));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    /// The content of each file in a commit. A link is followed within the commit.
    pub fn files(&self, commit: &Commit, paths: &[String]) -> Option<Vec<Option<Vec<u8>>>> {
        if paths.iter().any(|path| path.contains(['\n', '\r'])) {
            return None;
        }
        let request: String = paths.iter().map(|path| format!("{}:{path}\n", commit.0)).collect();
        let reply = self.run(&["cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks"], &request)?;
        let (mut rest, mut contents) = (reply.as_slice(), Vec::new());
        for _ in paths {
            // Each reply is a line with a kind and a size, then so many bytes and a line end. Without a size it is only the line.
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            let (kind, size) = std::str::from_utf8(header).ok()?.trim_end().rsplit_once(' ')?;
            let Ok(size) = size.parse::<usize>() else {
                contents.push(None);
                rest = after;
                continue;
            };
            contents.push(if kind == "blob" { Some(after.get(..size)?.to_vec()) } else { None });
            rest = after.get(size + 1..)?;
        }
        Some(contents)
    }

    /// The output of a command with `-z`.
    fn names(&self, arguments: &[&str]) -> Option<Vec<String>> {
        Some(String::from_utf8_lossy(&self.run(arguments, "")?).split_terminator('\0').map(str::to_owned).collect())
    }

    /// The output of a command that only reads objects and refs.
    pub fn line(&self, arguments: &[&str]) -> Option<String> {
        let output = String::from_utf8(self.run(arguments, "")?).ok()?;
        Some(output.trim().to_owned())
    }

    /// `None` if it fails.
    fn run(&self, arguments: &[&str], input: &str) -> Option<Vec<u8>> {
        let mut command = Command::new("git");
        // With `--git-dir`, Git does not search for a repository, and so cannot find one that the checkout holds as files.
        command.current_dir(&self.root).args(["--git-dir=.git", "--no-replace-objects", "--literal-pathspecs"]);
        command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]).args(arguments);
        // A partial clone would fetch what it lacks. Older versions of Git know only the second variable.
        command
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "none")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env_remove("TFSIFT_TOKEN");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let mut stdin = child.stdin.take()?;
        let output = std::thread::scope(|scope| {
            // If Git has already ended, its status says why.
            std::thread::Builder::new().spawn_scoped(scope, move || stdin.write_all(input.as_bytes())).ok()?;
            child.wait_with_output().ok()
        })?;
        if output.status.success() { Some(output.stdout) } else { None }
    }
}
