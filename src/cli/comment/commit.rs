//! The commit that a run is for, and whether the pull request has moved on from it.

use crate::cli::forge::api::Commits;
use crate::cli::forge::ci::Ci;
use crate::cli::git::Repository;

/// What the CI and the checkout say of the commit.
pub struct RunCommit {
    /// The pull request's head when the run began. Where the CI gives it, nothing else counts.
    of_pull_request: Option<String>,
    repository: Repository,
    checked_out: Option<String>,
    /// What the CI runs for, which may be a merge commit or another branch.
    of_run: Option<String>,
}

/// The commit, seen beside the pull request's head.
#[derive(Clone, Default)]
pub struct CommitPosition {
    pub commit: Option<String>,
    pub head: Option<String>,
    /// For the lines of the checkout, if the forge has that commit.
    pub line_url: Option<String>,
}

impl RunCommit {
    pub fn new(ci: &Ci) -> Self {
        let repository = Repository::of_working_directory();
        Self {
            of_pull_request: ci.pull_request_head.as_deref().and_then(hash),
            checked_out: repository.line(&["rev-parse", "--verify", "HEAD"]).as_deref().and_then(hash),
            repository,
            of_run: ci.commit.as_deref().and_then(hash),
        }
    }

    pub fn is_checked_out(&self) -> bool {
        self.checked_out.is_some()
    }

    /// Without the pull request's commits, the run is not known to be behind.
    pub fn position(&self, pull: &Commits) -> CommitPosition {
        let head = pull.head.as_deref().and_then(hash);
        let is_on_forge = |commit: &&String| {
            [&head, &self.of_run, &self.of_pull_request].iter().any(|it| it.as_ref() == Some(*commit))
        };
        let linked = self.checked_out.as_ref().filter(is_on_forge).zip(pull.line_url.as_ref());
        let line_url = linked.map(|(commit, url)| url.replace("{commit}", commit));
        if self.of_pull_request.is_some() {
            return CommitPosition { commit: self.of_pull_request.clone(), head, line_url };
        }
        if head.as_ref().is_some_and(|head| self.of_run.as_ref() == Some(head) || self.builds_on(head)) {
            return CommitPosition { commit: head.clone(), head, line_url };
        }
        let commit = self.checked_out.clone().or_else(|| self.of_run.clone());
        // A job that checks out the base and posts another job's plan does not know the plan's commit.
        CommitPosition { commit: if commit == pull.base { None } else { commit }, head, line_url }
    }

    /// Whether the checkout is `head`, or a merge or another commit on top of it.
    fn builds_on(&self, head: &str) -> bool {
        let Some(commit) = &self.checked_out else { return false };
        // A shallow clone lacks the parents, but its commit still names them.
        let is_parent = |text: String| text.lines().any(|line| line.strip_prefix("parent ") == Some(head));
        commit == head
            || self.repository.line(&["cat-file", "commit", commit]).is_some_and(is_parent)
            || self.repository.line(&["merge-base", "--is-ancestor", head, commit]).is_some()
    }
}

impl CommitPosition {
    /// The head, if it is known to be another commit than the run's.
    pub fn newer_head(&self) -> Option<&str> {
        let (commit, head) = (self.commit.as_ref()?, self.head.as_ref()?);
        if commit == head { None } else { Some(head) }
    }

    /// Whether `other` is known to be the run's commit.
    pub fn is_at(&self, other: Option<&str>) -> bool {
        other.is_some() && other == self.commit.as_deref()
    }
}

/// `None` for a text that is not safe to post or to give to git.
fn hash(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    Some(text.to_ascii_lowercase())
}
