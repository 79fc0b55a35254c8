//! The requests for the comments of one pull request. None counts as done unless the reply shows it.

use super::destination::Destination;
use crate::cli::forge::api::{Comment, User};
use crate::cli::forge::http::RequestError;

/// 100,000 comments. A server that pages for ever must not hang the job.
const MAX_PAGES: usize = 1_000;

/// The comments that have one id, whoever wrote them.
pub struct Thread<'a> {
    pub to: &'a Destination,
    pub markers: &'a [String],
}

impl Thread<'_> {
    /// Reads every page.
    pub fn list(&self) -> Result<Vec<Comment>, RequestError> {
        let Destination { forge, pull, client } = self.to;
        let mut marked = Vec::new();
        let mut path = client.path(&forge.list_path(pull));
        for _ in 0..MAX_PAGES {
            let reply = client.send_with_retries("GET", &path, None)?;
            let page = forge.read_list(&reply.body).map_err(|_| wrong_api())?;
            marked.extend(page.into_iter().filter(|comment| self.is_marked(comment)));
            match reply.next.filter(|next| *next != path) {
                Some(next) => path = next,
                None => return Ok(marked),
            }
        }
        Err(RequestError::Fatal("the list of comments does not end; check --api-url".to_owned()))
    }

    /// `None` if the forge will not say.
    pub fn who_am_i(&self) -> Result<Option<User>, RequestError> {
        let Destination { forge, client, .. } = self.to;
        let Some(path) = forge.user_path() else { return Ok(None) };
        match client.send_with_retries("GET", &client.path(path), None) {
            Err(RequestError::Refused(403 | 404, refusal)) => Ok(forge.refused_user(&refusal).or_else(|| {
                let (path, query) = forge.app_query(&client.path(""))?;
                forge.read_app(&client.send("POST", &path, Some(&query)).ok()?.body)
            })),
            reply => forge.read_user(&reply?.body).map(Some).map_err(|_| wrong_api()),
        }
    }

    /// Makes one attempt, as a post is not safe to repeat.
    pub fn create(&self, body: &str) -> Result<Comment, RequestError> {
        let Destination { forge, pull, client } = self.to;
        let reply = client.send("POST", &client.path(&forge.create_path(pull)), Some(&forge.create_body(body)))?;
        forge.read_comment(&reply.body).ok().filter(|created| self.is_marked(created)).ok_or_else(not_the_comment)
    }

    /// `false` if the comment has been deleted since it was listed.
    pub fn update(&self, comment: &Comment, body: &str) -> Result<bool, RequestError> {
        let Destination { forge, client, .. } = self.to;
        let reply = match client.send_with_retries(
            forge.update_method(),
            &self.path(comment),
            Some(&forge.update_body(body)),
        ) {
            Err(RequestError::Refused(404 | 410, _)) if self.is_gone(comment)? => return Ok(false),
            reply => reply?,
        };
        // A forge may tidy the text, so it need not come back as it was sent. But it must not be the old one.
        let is_edited = |now: &Comment| {
            now.id == comment.id && self.is_marked(now) && (now.has_text(body) || !now.has_text(&comment.body))
        };
        forge.read_comment(&reply.body).ok().filter(is_edited).map(|_| true).ok_or_else(not_the_comment)
    }

    pub fn delete(&self, comment: &Comment) -> Result<(), RequestError> {
        let cause = match self.to.client.send_with_retries("DELETE", &self.path(comment), None) {
            Ok(reply) if reply.status == 204 => return Ok(()),
            Ok(_) => wrong_api(),
            Err(error) => error,
        };
        // After a lost reply, the next attempt finds nothing to delete.
        if self.is_gone(comment)? {
            return Ok(());
        }
        Err(RequestError::Fatal(format!("a spare copy of it was posted and cannot be deleted: {cause}")))
    }

    /// One that merely quotes the marker is not.
    fn is_marked(&self, comment: &Comment) -> bool {
        self.markers.iter().any(|marker| comment.body.starts_with(marker))
    }

    /// A 404 alone does not show it, as forges also answer so to a token without rights.
    fn is_gone(&self, comment: &Comment) -> Result<bool, RequestError> {
        Ok(self.list()?.iter().all(|listed| listed.id != comment.id))
    }

    fn path(&self, comment: &Comment) -> String {
        self.to.client.path(&self.to.forge.comment_path(&self.to.pull, &comment.id))
    }
}

fn wrong_api() -> RequestError {
    let advice = "the reply is not that of the forge's API; check --forge and --api-url, which ends in /api/v3, /api/v4 or /api/v1 on your own server";
    RequestError::Fatal(advice.to_owned())
}

fn not_the_comment() -> RequestError {
    let advice = "the reply is not the comment that was sent; check --api-url, and whether a login page or a proxy answers for the forge";
    RequestError::Fatal(advice.to_owned())
}
