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
    // GITHUB_SHA comes last: on a pull request it is a merge commit, and after a comment or another workflow the
    // default branch's.
    let (earlier_run, its_pull) = (&event["workflow_run"], pull_of_earlier_run(&event).unwrap_or(&Json::Null));
    // A run for `pull_request_target` may have the base for its head.
    let its_head = its_pull["head"]["sha"].as_str().filter(|_| earlier_run["event"] == "pull_request_target");
    let head = event["pull_request"]["head"]["sha"].as_str().or(its_head).or(earlier_run["head_sha"].as_str());
    let number = event["pull_request"]["number"].as_u64().or(its_pull["number"].as_u64());
    Ci {
        api_url: variable("GITHUB_API_URL"),
        pull_request: number.or(commented_on).or_else(from_ref),
        commit: head.map(str::to_owned).or_else(|| variable("GITHUB_SHA").filter(|_| commented_on.is_none())),
        run_url: run_url(),
        repo,
        annotations: Annotations { notice: "::notice::", warning: "::warning::" },
        ..Ci::default()
    }
}

/// `workflow_run` lists every open pull request from the run's branch, in any repository and even after a push.
/// Of several, none is guessed.
fn pull_of_earlier_run(event: &Json) -> Option<&Json> {
    let run = &event["workflow_run"];
    let is_here = |pull: &&Json| {
        pull["base"]["repo"]["id"]
            .as_u64()
            .zip(event["repository"]["id"].as_u64())
            .is_none_or(|(its, ours)| its == ours)
    };
    let mut pulls = run["pull_requests"].as_array()?.iter().filter(is_here);
    let is_for_pull = run["event"].as_str().is_none_or(|name| name.starts_with("pull_request"));
    pulls.next().filter(|_| is_for_pull && pulls.next().is_none())
}
