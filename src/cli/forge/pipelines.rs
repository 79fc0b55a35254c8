//! The environment of Azure Pipelines, which builds repositories of Azure Repos and of other forges.

use reqwest::Url;

use super::api::encode_segment;
use super::ci::{Annotations, Ci, variable};

/// The job's own token, which only Azure DevOps may get.
pub const JOB_TOKEN: &str = "SYSTEM_ACCESSTOKEN";

/// A run for a repository of Azure Repos.
pub fn on_azure_repos() -> Option<Ci> {
    if provider().is_some_and(|provider| provider != "tfsgit") {
        return None;
    }
    let repository = variable("BUILD_REPOSITORY_ID").or_else(|| variable("BUILD_REPOSITORY_NAME"));
    Some(Ci {
        api_url: collection(),
        repo: project().zip(repository).map(|(project, repository)| format!("{project}/{repository}")),
        pull_request: number("SYSTEM_PULLREQUEST_PULLREQUESTID"),
        ..any_run()?
    })
}

/// A run for a repository on GitHub.
pub fn on_github() -> Option<Ci> {
    let api_url = match provider()?.as_str() {
        "github" => None,
        "githubenterprise" => Some(enterprise_api()?),
        _ => return None,
    };
    Some(Ci {
        api_url,
        repo: variable("BUILD_REPOSITORY_NAME"),
        // Here the id is GitHub's internal one.
        pull_request: number("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"),
        forge_is_guessed: true,
        ..any_run()?
    })
}

/// What holds wherever the repository is.
pub fn any_run() -> Option<Ci> {
    let collection = collection()?;
    let run_url = project().zip(number("BUILD_BUILDID"));
    Some(Ci {
        pull_request_head: variable("SYSTEM_PULLREQUEST_SOURCECOMMITID"),
        commit: variable("BUILD_SOURCEVERSION"),
        run_url: run_url
            .map(|(project, run)| format!("{collection}/{}/_build/results?buildId={run}", encode_segment(&project))),
        annotations: Annotations { notice: "", warning: "##vso[task.logissue type=warning]" },
        ..Ci::default()
    })
}

fn collection() -> Option<String> {
    Some(variable("SYSTEM_COLLECTIONURI")?.trim_end_matches('/').replace(' ', "%20"))
}

fn project() -> Option<String> {
    variable("SYSTEM_TEAMPROJECTID").or_else(|| variable("SYSTEM_TEAMPROJECT"))
}

fn provider() -> Option<String> {
    variable("BUILD_REPOSITORY_PROVIDER").map(|provider| provider.to_lowercase())
}

fn number(name: &str) -> Option<u64> {
    variable(name)?.parse().ok()
}

fn enterprise_api() -> Option<String> {
    let repository = Url::parse(&variable("BUILD_REPOSITORY_URI")?).ok()?;
    Some(format!("{}/api/v3", repository.origin().ascii_serialization()))
}
