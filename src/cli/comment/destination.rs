//! Where to post, and with which token. A flag outranks the CI's environment.

use super::error::Error;
use super::flags::CommentFlags;
use crate::cli::forge::api::{Forge, PullRequest};
use crate::cli::forge::ci::{Ci, secret, variable};
use crate::cli::forge::http::{Client, RequestError};

const ANY_FORGES_TOKEN: &str = "TFSIFT_TOKEN";
/// 100,000 comments. A server that pages for ever must not hang the job.
const MAX_PAGES: usize = 1_000;

pub struct Destination {
    pub forge: &'static dyn Forge,
    pub pull: PullRequest,
    pub client: Client,
}

impl Destination {
    pub fn resolve(forge: Option<&'static dyn Forge>, flags: &CommentFlags, ci: &Ci) -> Result<Self, Error> {
        let forge = forge.ok_or(Error::NoForge)?;
        let api = flags.api_url.as_deref().or(ci.api_url.as_deref()).or(forge.public_api());
        let api = api.ok_or(Error::NoServer { example: forge.api_example() })?;
        let pull = PullRequest {
            repo: flags.repo.as_ref().or(ci.repo.as_ref()).ok_or(Error::NoRepository)?.clone(),
            number: flags.pr.or(ci.pull_request).ok_or(Error::NoPullRequest)?,
        };
        let token = token(forge, ci)?;
        let certificate_files = variable("SSL_CERT_FILE").into_iter().chain(ci.certificate_file.clone()).collect();
        Ok(Self { forge, pull, client: Client::new(forge, api, &token, certificate_files)? })
    }

    /// Reads every page.
    pub fn list<T>(
        &self,
        first_page: &str,
        read: impl Fn(&str) -> serde_json::Result<Vec<T>>,
    ) -> Result<Vec<T>, RequestError> {
        let mut all = Vec::new();
        let mut path = self.client.path(first_page);
        for _ in 0..MAX_PAGES {
            let reply = self.client.send_with_retries("GET", &path, None)?;
            all.extend(read(&reply.body).map_err(|_| self.wrong_api())?);
            match reply.next.filter(|next| *next != path) {
                Some(next) => path = next,
                None => return Ok(all),
            }
        }
        Err(RequestError::Fatal("the server's list does not end; check --api-url".to_owned()))
    }

    pub fn wrong_api(&self) -> RequestError {
        let example = self.forge.api_example();
        RequestError::Fatal(format!(
            "the reply is not that of the forge's API; check --forge and --api-url, which looks like {example}"
        ))
    }
}

fn token(forge: &dyn Forge, ci: &Ci) -> Result<String, Error> {
    let variables = forge.token_variables();
    let own = variables.iter().chain(&ci.token_variable).find_map(|name| secret(name));
    match secret(ANY_FORGES_TOKEN) {
        Some(_) if ci.forge_is_guessed => own.ok_or(Error::WhoseToken { variables }),
        any => any.or(own).ok_or(Error::NoToken { variables, permission: forge.permission() }),
    }
}
