//! The flags of `comment`, as they are typed.

use clap::{Args, ValueEnum};

use crate::cli::forge::FORGES;

#[derive(Args)]
pub struct CommentFlags {
    /// The kind of server [default: that of the CI]
    #[arg(long, value_name = "NAME", value_parser = forge_names())]
    pub forge: Option<String>,

    /// Its API, such as https://git.example.com/api/v1 [default: that of the CI]
    #[arg(long, value_name = "URL")]
    pub api_url: Option<String>,

    /// The repository, a GitLab project's path or id, or PROJECT/NAME on Azure DevOps [default: that of the CI]
    #[arg(long, value_name = "OWNER/NAME")]
    pub repo: Option<String>,

    /// The number of the pull or merge request [default: that of the CI]
    #[arg(long, value_name = "N")]
    pub pr: Option<u64>,

    /// Which comment to keep up to date [default: the directory, the workspace, the plan's name and the variable files]
    #[arg(long, value_name = "NAME")]
    pub id: Option<String>,

    /// Keep one of the labels no-changes, noise, changes, destroy and failed, after PREFIX [default: tfsift:] and the stack's name
    #[arg(long, value_name = "PREFIX", num_args = 0..=1, require_equals = true, default_missing_value = "tfsift:")]
    pub labels: Option<String>,

    /// Post nothing new for an empty plan; an earlier comment is still replaced
    #[arg(long)]
    pub skip_empty: bool,

    /// In these cases, say that nothing was posted and do not fail
    #[arg(long, value_enum, value_name = "CASE,...", value_delimiter = ',')]
    pub skip_if: Vec<SkipIf>,

    /// Print the comment, name the label, and send nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SkipIf {
    NoPr,
    NoToken,
    ReadOnly,
}

fn forge_names() -> Vec<&'static str> {
    FORGES.iter().flat_map(|forge| forge.profile().names).copied().collect()
}

pub fn token_help() -> String {
    let variables: Vec<_> = FORGES.iter().flat_map(|forge| forge.profile().token_variables).copied().collect();
    format!("The token is read from TFSIFT_TOKEN, or else from the forge's own variable: {}.", variables.join(", "))
}
