//! Where to post, and with which token. A flag outranks the CI's environment.

use serde_json::Value as Json;

use super::commit::{Commit, Position};
use super::error::Error;
use super::flags::CommentFlags;
use crate::cli::forge::api::{Call, Commits, Forge, PullRequest};
use crate::cli::forge::ci::{Ci, secret, variable};
use crate::cli::forge::http::{Client, RequestError};
use crate::cli::terminal::log;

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

    pub fn send(&self, call: &Call) -> Result<(), RequestError> {
        self.client.send_with_retries(call.method, &self.client.path(&call.path), call.body.as_ref()).map(drop)
    }

    /// For a request that is not safe to repeat.
    pub fn send_once(&self, call: &Call) -> Result<(), RequestError> {
        self.client.send(call.method, &self.client.path(&call.path), call.body.as_ref()).map(drop)
    }

    pub fn get(&self, path: &str) -> Result<Json, RequestError> {
        let reply = self.client.send_with_retries("GET", &self.client.path(path), None)?;
        serde_json::from_str(&reply.body).map_err(|_| self.wrong_api())
    }

    pub fn commits(&self) -> Result<Commits, RequestError> {
        Ok(self.forge.read_commits(&self.get(&self.forge.pull_path(&self.pull))?))
    }

    /// A run that cannot read the head takes itself for the newest.
    pub fn position(&self, commit: &Commit) -> Position {
        let unchecked = commit.position(&Commits::default());
        if unchecked.commit.is_none() {
            return unchecked;
        }
        match self.commits() {
            Ok(commits) => commit.position(&commits),
            Err(cause) => {
                log(format_args!("cannot tell if this run is behind: {}", self.explain_read(&cause)));
                unchecked
            }
        }
    }

    /// Why the pull request or a file could not be read, with the next step.
    pub fn explain_read(&self, cause: &RequestError) -> String {
        match cause {
            RequestError::Refused(401 | 403 | 404, _) => {
                format!("{}; use a token with {}", cause.to_string().trim_end(), self.forge.read_permission())
            }
            _ => cause.to_string(),
        }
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
    let any = secret(ANY_FORGES_TOKEN);
    if any.is_some() && ci.forge_is_guessed {
        return own.ok_or(Error::WhoseToken { variables });
    }
    any.or(own).ok_or(Error::NoToken { variables, permission: forge.permission() })
}
