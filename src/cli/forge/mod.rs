//! The forges that tfsift posts to. To add one, implement [`Forge`] and `Labels` in a new file and name it in `FORGES`.

mod actions;
pub mod api;
mod azure;
mod certificates;
pub mod ci;
mod gitea;
mod github;
mod gitlab;
pub mod http;
pub mod labels;
mod link;
mod pipelines;

use api::Forge;
use ci::Ci;

/// In the order in which their CIs are looked for. Gitea's sets `GITHUB_ACTIONS` too, so it comes before GitHub.
const FORGES: &[&dyn Forge] = &[&gitea::Gitea, &github::GitHub, &gitlab::GitLab, &azure::Azure];

pub fn all() -> impl Iterator<Item = &'static dyn Forge> {
    FORGES.iter().copied()
}

/// The forge that `--forge` names, or else that of the CI; and what the CI says that holds for that forge.
pub fn detect(name: Option<&str>) -> (Option<&'static dyn Forge>, Ci) {
    let named = name.and_then(|name| all().find(|forge| forge.names().contains(&name)));
    let Some((own, ci)) = all().find_map(|forge| Some((forge, forge.detect_ci()?))) else {
        return (named, pipelines::any_run().unwrap_or_default());
    };
    match named {
        None => (Some(own), ci),
        Some(forge) if forge.names() == own.names() => (named, Ci { forge_is_guessed: false, ..ci }),
        Some(_) => (named, ci.for_another_forge()),
    }
}
