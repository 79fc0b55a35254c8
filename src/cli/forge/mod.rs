//! The forges that tfsift posts to. To add one, implement [`Forge`] in a new file and name it in `FORGES`.

mod actions;
pub mod api;
mod azure;
mod certificates;
pub mod ci;
mod gitea;
mod github;
mod gitlab;
pub mod http;
mod link;
mod pipelines;

use api::Forge;
use ci::Ci;

/// In the order in which their CIs are looked for. Gitea's sets `GITHUB_ACTIONS` too, so it comes before GitHub.
pub const FORGES: &[&dyn Forge] = &[&gitea::Gitea, &github::GitHub, &gitlab::GitLab, &azure::Azure];

/// The forge that `--forge` names, or else that of the CI; and what the CI says that holds for that forge.
pub fn detect(name: Option<&str>) -> (Option<&'static dyn Forge>, Ci) {
    let named = name.and_then(|name| FORGES.iter().copied().find(|forge| forge.profile().names.contains(&name)));
    let Some((own, ci)) = FORGES.iter().find_map(|&forge| Some((forge, forge.detect_ci()?))) else {
        return (named, pipelines::any_run().unwrap_or_default());
    };
    match named {
        None => (Some(own), ci),
        Some(forge) if forge.profile().names == own.profile().names => (named, Ci { forge_is_guessed: false, ..ci }),
        Some(_) => (named, ci.for_another_forge()),
    }
}
