//! The environment of GitHub Actions, which Gitea and Forgejo Actions copy.

use serde_json::Value as Json;

use super::ci::{Annotations, Ci, variable};

/// `run` is what follows `/actions/runs/` in the link to this run.
pub fn read(run: Option<String>) -> Ci {
    let event = variable("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
    let event: Json = event.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let earlier_run = &event["workflow_run"];
    let its_pull = pull_of_earlier_run(&event).unwrap_or(&Json::Null);
    // A run that a comment started names its pull request as an issue.
    let is_comment = event["issue"]["pull_request"].is_object();
    let pull = if is_comment { &event["issue"] } else { &event["pull_request"] };
    // A run for `pull_request_target` may have the base for its head.
    let earlier_head = match its_pull["head"]["sha"].as_str() {
        Some(head) if earlier_run["event"] == "pull_request_target" => Some(head),
        _ => earlier_run["head_sha"].as_str(),
    };
    Ci {
        api_url: variable("GITHUB_API_URL"),
        repo: variable("GITHUB_REPOSITORY"),
        pull_request: pull["number"].as_u64().or(its_pull["number"].as_u64()).or_else(number_in_ref),
        pull_request_head: pull["head"]["sha"].as_str().or(earlier_head).map(str::to_owned),
        // After a comment, it is that of the default branch.
        commit: if is_comment { None } else { variable("GITHUB_SHA") },
        run_url: run.and_then(|run| run_url(&run)),
        annotations: Annotations { notice: "::notice::", warning: "::warning::" },
        ..Ci::default()
    }
}

fn number_in_ref() -> Option<u64> {
    variable("GITHUB_REF")?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok()
}

fn run_url(run: &str) -> Option<String> {
    Some(format!("{}/{}/actions/runs/{run}", variable("GITHUB_SERVER_URL")?, variable("GITHUB_REPOSITORY")?))
}

/// `workflow_run` lists every open pull request from the run's branch, in any repository and even after a push.
/// Of several, none is guessed.
fn pull_of_earlier_run(event: &Json) -> Option<&Json> {
    let run = &event["workflow_run"];
    if run["event"].as_str().is_some_and(|name| !name.starts_with("pull_request")) {
        return None;
    }
    let is_here = |pull: &&Json| match (pull["base"]["repo"]["id"].as_u64(), event["repository"]["id"].as_u64()) {
        (Some(its), Some(ours)) => its == ours,
        _ => true,
    };
    let pulls: Vec<_> = run["pull_requests"].as_array()?.iter().filter(is_here).collect();
    if let [only] = pulls[..] { Some(only) } else { None }
}
