//! Where to post, and with which token. A flag outranks the CI's environment.

use super::error::Error;
use super::flags::CommentFlags;
use crate::cli::forge::api::{Forge, PullRequest};
use crate::cli::forge::ci::{Ci, variable};
use crate::cli::forge::http::Client;

pub struct Destination {
    pub forge: &'static dyn Forge,
    pub pull: PullRequest,
    pub client: Client,
}

impl Destination {
    pub fn resolve(forge: Option<&'static dyn Forge>, flags: &CommentFlags, ci: &Ci) -> Result<Self, Error> {
        let forge = forge.ok_or(Error::NoForge)?;
        let api = flags.api_url.as_deref().or(ci.api_url.as_deref()).or(forge.public_api()).ok_or(Error::NoServer)?;
        let pull = PullRequest {
            repo: flags.repo.as_ref().or(ci.repo.as_ref()).ok_or(Error::NoRepository)?.clone(),
            number: flags.pr.or(ci.pull_request).ok_or(Error::NoPullRequest)?,
        };
        let variables = forge.token_variables();
        let token = ["TFSIFT_TOKEN"].iter().chain(variables).chain(&ci.token_variable).find_map(|name| variable(name));
        let token = token.ok_or(Error::NoToken { variables, permission: forge.permission() })?;
        let certificate_files = variable("SSL_CERT_FILE").into_iter().chain(ci.certificate_file.clone()).collect();
        Ok(Self { forge, pull, client: Client::new(api, &token, forge.authorization(&token), certificate_files)? })
    }
}
