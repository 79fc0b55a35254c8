//! The environment of GitHub Actions, which Gitea and Forgejo Actions copy.

use serde_json::Value as Json;

use super::ci::{Annotations, Ci, variable};

/// `run` is what follows `/actions/runs/` in the link to this run.
pub fn read(run: Option<String>) -> Ci {
    let event = variable("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
    let event: Json = event.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    // A run that a comment started names its pull request as an issue.
    let commented_on = event["issue"]["number"].as_u64().filter(|_| event["issue"]["pull_request"].is_object());
    let from_ref = || variable("GITHUB_REF")?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok();
    let repo = variable("GITHUB_REPOSITORY");
    let run_url = || Some(format!("{}/{}/actions/runs/{}", variable("GITHUB_SERVER_URL")?, repo.as_ref()?, run?));
    // GITHUB_SHA comes last: on a pull request it is a merge commit, and after a comment the default branch's.
    let head = event["pull_request"]["head"]["sha"].as_str().map(str::to_owned);
    Ci {
        api_url: variable("GITHUB_API_URL"),
        pull_request: event["pull_request"]["number"].as_u64().or(commented_on).or_else(from_ref),
        commit: head.or_else(|| variable("GITHUB_SHA").filter(|_| commented_on.is_none())),
        run_url: run_url(),
        repo,
        annotations: Annotations { notice: "::notice::", warning: "::warning::" },
        ..Ci::default()
    }
}
