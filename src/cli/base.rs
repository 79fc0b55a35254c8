//! The base of a pull request: what `--base` or the CI calls it, and which commit of the clone that is.

use serde_json::Value as Json;

use super::environment::{is_atlantis, variable};
use super::git::{Commit, Repository};
use super::terminal::one_line;

/// What a ref may have before the name of its branch. The Action and `tfsift-atlantis` fetch into the last.
const BRANCH_PREFIXES: [&str; 4] = ["refs/heads/", "refs/remotes/origin/", "origin/", "refs/tfsift/base/"];

#[derive(Default)]
pub struct Base {
    /// Each names the base, or an earlier commit of it. The clone may lack any of them.
    revisions: Vec<String>,
    /// Looked for among the branches of the remote `origin`.
    branch: Option<String>,
    /// `OWNER/NAME` of the repository that the pull request is for.
    repository: Option<String>,
    /// The clone may be one of a fork, whose branches the author controls.
    may_be_fork: bool,
    is_given: bool,
}

impl Base {
    /// From `--base`.
    pub fn given(revision: &str) -> Self {
        Self { revisions: vec![revision.to_owned()], is_given: true, ..Self::default() }
    }

    /// `None` outside a pull request.
    pub fn of_pull_request() -> Option<Self> {
        let readers = [in_atlantis, in_actions, in_gitlab, in_azure_pipelines];
        readers.into_iter().filter_map(|read| read()).find(|base| base.name().is_some())
    }

    /// The newest commit of the base that the clone has.
    pub fn find(&self, repository: &Repository) -> Option<Commit> {
        let mut revisions = self.revisions.clone();
        if let Some(branch) = &self.branch
            && self.is_origin_of(repository)
        {
            revisions.push(format!("refs/remotes/origin/{branch}"));
        }
        let mut found = revisions.iter().filter_map(|revision| repository.commit(revision));
        let mut newest = found.next()?;
        for commit in found {
            if repository.merge_base(&newest, &commit).as_ref() == Some(&newest) {
                newest = commit;
            }
        }
        Some(newest)
    }

    /// Whether the remote `origin` is the repository that the pull request is for, and not a fork or a submodule.
    fn is_origin_of(&self, clone: &Repository) -> bool {
        if !self.may_be_fork && !clone.is_linked() {
            return true;
        }
        let (Some(url), Some(name)) = (clone.origin_url(), &self.repository) else { return false };
        let url = url.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
        url.strip_suffix(&name.to_lowercase()).is_some_and(|server| server.ends_with(['/', ':']))
    }

    /// What the forge calls it: a branch, or else a commit.
    pub fn name(&self) -> Option<&str> {
        match &self.branch {
            Some(branch) => Some(branch),
            None => self.revisions.first().map(|revision| without_prefix(revision)),
        }
    }

    /// For when [`Base::find`] has found nothing.
    pub fn how_to_fetch(&self) -> String {
        let name = self.name().unwrap_or_default();
        let refspec = match self.revisions.first() {
            Some(revision) if is_commit_id(revision) => revision.clone(),
            Some(revision) if self.is_given && !revision.starts_with("origin/") => format!("{name}:{revision}"),
            _ => format!("{name}:refs/remotes/origin/{name}"),
        };
        format!("run `git fetch origin {}` first", one_line(&refspec))
    }
}

fn without_prefix(revision: &str) -> &str {
    BRANCH_PREFIXES.iter().find_map(|prefix| revision.strip_prefix(prefix)).unwrap_or(revision)
}

fn is_commit_id(revision: &str) -> bool {
    revision.len() >= 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn branch_of(reference: String) -> String {
    reference.strip_prefix("refs/heads/").unwrap_or(&reference).to_owned()
}

/// The first parent of a merge that the forge has made for a pull request is the base as it was then.
fn parent_of_merge(reference: Option<String>, commit: Option<String>) -> Option<String> {
    let reference = reference?;
    if reference.starts_with("refs/pull/") && reference.ends_with("/merge") {
        return Some(format!("{}^1", commit?));
    }
    None
}

/// GitHub Actions, and Gitea and Forgejo Actions, which copy it.
fn in_actions() -> Option<Base> {
    let file = variable("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    let event: Json = serde_json::from_slice(&file).unwrap_or_default();
    let text = |value: &Json| value.as_str().map(str::to_owned);
    let mut base = Base { repository: variable("GITHUB_REPOSITORY"), ..Base::default() };

    let is_after_pull = text(&event["workflow_run"]["event"]).is_some_and(|name| name.starts_with("pull_request"));
    if event["merge_group"].is_object() {
        base.revisions.extend(text(&event["merge_group"]["base_sha"]));
        base.branch = text(&event["merge_group"]["base_ref"]).map(branch_of);
    } else if is_after_pull || event["issue"]["pull_request"].is_object() {
        // These events do not say for certain which branch the pull request is for, or where it comes from.
        base.branch = text(&event["repository"]["default_branch"]);
        base.may_be_fork = true;
    } else {
        let pull = &event["pull_request"];
        base.branch = text(&pull["base"]["ref"]).or_else(|| variable("GITHUB_BASE_REF"));
        base.revisions.extend(text(&pull["base"]["sha"]));
        if base.branch.is_some() {
            base.revisions.extend(parent_of_merge(variable("GITHUB_REF"), variable("GITHUB_SHA")));
        }
        base.may_be_fork = pull["head"]["repo"]["full_name"] != pull["base"]["repo"]["full_name"];
    }
    Some(base)
}

fn in_gitlab() -> Option<Base> {
    // The first is set only in a merged results pipeline. The last is the merge base.
    let commits = [
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
        "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    ];
    let branches = ["CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"];
    Some(Base {
        revisions: commits.into_iter().filter_map(variable).collect(),
        branch: branches.into_iter().find_map(variable),
        repository: variable("CI_MERGE_REQUEST_PROJECT_PATH"),
        may_be_fork: variable("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != variable("CI_MERGE_REQUEST_PROJECT_ID"),
        ..Base::default()
    })
}

fn in_azure_pipelines() -> Option<Base> {
    let branch = branch_of(variable("SYSTEM_PULLREQUEST_TARGETBRANCH")?);
    let parent = parent_of_merge(variable("BUILD_SOURCEBRANCH"), variable("BUILD_SOURCEVERSION"));
    Some(Base { revisions: Vec::from_iter(parent), branch: Some(branch), ..Base::default() })
}

fn in_atlantis() -> Option<Base> {
    // `BASE_BRANCH_NAME` alone is too common a name to go by.
    if !is_atlantis() && variable("PULL_NUM").is_none() {
        return None;
    }
    let repository = |side: &str| {
        Some(format!("{}/{}", variable(&format!("{side}_REPO_OWNER"))?, variable(&format!("{side}_REPO_NAME"))?))
    };
    Some(Base {
        branch: variable("BASE_BRANCH_NAME"),
        repository: repository("BASE"),
        may_be_fork: repository("HEAD") != repository("BASE"),
        ..Base::default()
    })
}
