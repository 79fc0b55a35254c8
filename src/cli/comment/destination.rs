//! Where to post, and with which token. A flag outranks the CI's environment.

use std::sync::OnceLock;

use serde_json::Value as Json;

use super::commit::{CommitPosition, RunCommit};
use super::error::CommentError;
use super::flags::CommentFlags;
use crate::cli::forge::api::{Commits, Forge, ForgeProfile, Operation, PullRequest, Request};
use crate::cli::forge::ci::{Ci, secret};
use crate::cli::forge::http::{Client, Reply, RequestError};
use crate::cli::terminal::log;

const ANY_FORGES_TOKEN: &str = "TFSIFT_TOKEN";
/// 100,000 comments. A server that pages for ever must not hang the job.
const MAX_PAGES: usize = 1_000;

pub struct Destination {
    pub forge: &'static dyn Forge,
    pub pull: PullRequest,
    pub client: Client,
    /// The base's commit, once the token is known to read it.
    readable_base: OnceLock<Result<String, RequestError>>,
}

impl Destination {
    pub fn resolve(forge: Option<&'static dyn Forge>, flags: &CommentFlags, ci: &Ci) -> Result<Self, CommentError> {
        let forge = forge.ok_or(CommentError::NoForge)?;
        let profile = forge.profile();
        let api = flags.api_url.as_deref().or(ci.api_url.as_deref()).or(profile.public_api);
        let api = api.ok_or(CommentError::NoServer { example: profile.api_example })?;
        let pull = PullRequest {
            repo: flags.repo.as_ref().or(ci.repo.as_ref()).ok_or(CommentError::NoRepository)?.clone(),
            number: flags.pr.or(ci.pull_request).ok_or(CommentError::NoPullRequest)?,
        };
        let client = Client::new(forge, api, &token(profile, ci)?, ci)?;
        Ok(Self { forge, pull, client, readable_base: OnceLock::new() })
    }

    /// Puts the API's own path in front of the request's.
    pub fn in_api(&self, request: Request) -> Request {
        Request { path: format!("{}{}", self.client.api_path(), request.path), ..request }
    }

    pub fn request(&self, operation: Operation) -> Request {
        self.in_api(self.forge.request(&self.pull, operation))
    }

    /// For an operation that is safe to repeat.
    pub fn send(&self, operation: Operation) -> Result<Reply, RequestError> {
        self.client.send_with_retries(&self.request(operation))
    }

    /// Reads every page.
    pub fn list<T>(
        &self,
        operation: Operation,
        read: impl Fn(&str) -> serde_json::Result<Vec<T>>,
    ) -> Result<Vec<T>, RequestError> {
        let mut all = Vec::new();
        let mut page = self.request(operation);
        for _ in 0..MAX_PAGES {
            let reply = self.client.send_with_retries(&page)?;
            all.extend(read(&reply.body).map_err(|_| self.wrong_api())?);
            match reply.next {
                Some(next) if next != page.path => page.path = next,
                _ => return Ok(all),
            }
        }
        Err(RequestError::Fatal("the server's list does not end; check --api-url".to_owned()))
    }

    fn get(&self, operation: Operation) -> Result<Json, RequestError> {
        serde_json::from_str(&self.send(operation)?.body).map_err(|_| self.wrong_api())
    }

    pub fn commits(&self) -> Result<Commits, RequestError> {
        Ok(self.forge.read_commits(&self.get(Operation::GetPull)?))
    }

    /// For a clone that lacks the base. `path` starts at the repository's root. `None` if the base has no such file.
    pub fn base_file(&self, path: &str) -> Result<Option<Vec<u8>>, RequestError> {
        let commit = self.readable_base.get_or_init(|| self.find_readable_base()).clone()?;
        let reply = match self.get(Operation::GetFile(&commit, path)) {
            Err(RequestError::Refused(404, _)) => return Ok(None),
            reply => reply?,
        };
        let no_content = || RequestError::Fatal("it is a link, a folder or too large".to_owned());
        Ok(Some(self.forge.read_file(&reply).ok_or_else(no_content)?))
    }

    /// Forges also answer 404 for a commit that they lack and to a token without rights. So that means "no such file"
    /// only once the commit's root has been listed.
    fn find_readable_base(&self) -> Result<String, RequestError> {
        let commit = self.commits()?.base.ok_or_else(|| RequestError::Fatal("it names no base commit".to_owned()))?;
        self.get(Operation::ListRoot(&commit))?;
        Ok(commit)
    }

    /// If the pull request's head cannot be read, the run is taken to be up to date.
    pub fn position(&self, commit: &RunCommit) -> CommitPosition {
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
                format!("{}; use a token with {}", cause.to_string().trim_end(), self.forge.profile().read_permission)
            }
            _ => cause.to_string(),
        }
    }

    pub fn wrong_api(&self) -> RequestError {
        let example = self.forge.profile().api_example;
        RequestError::Fatal(format!(
            "the reply is not that of the forge's API; check --forge and --api-url, which looks like {example}"
        ))
    }
}

fn token(profile: &ForgeProfile, ci: &Ci) -> Result<String, CommentError> {
    let variables = profile.token_variables;
    let own = variables.iter().chain(&ci.token_variable).find_map(|name| secret(name));
    let any = secret(ANY_FORGES_TOKEN);
    if any.is_some() && ci.forge_is_guessed {
        return own.ok_or(CommentError::WhoseToken { variables });
    }
    any.or(own).ok_or(CommentError::NoToken { variables, permission: profile.permission })
}
