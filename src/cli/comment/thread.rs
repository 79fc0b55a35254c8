//! The requests for the comments of one pull request. None counts as done unless the reply shows it.

use super::destination::Destination;
use crate::cli::forge::api::{Comment, User};
use crate::cli::forge::http::RequestError;

/// The comments that have one id, whoever wrote them.
pub struct Thread<'a> {
    pub to: &'a Destination,
    pub markers: &'a [String],
}

impl Thread<'_> {
    pub fn list(&self) -> Result<Vec<Comment>, RequestError> {
        let Destination { forge, pull, .. } = self.to;
        self.to.list(&forge.list_path(pull), |reply| {
            Ok(forge.read_list(reply)?.into_iter().filter(|comment| self.is_marked(comment)).collect())
        })
    }

    /// `None` if the forge will not say.
    pub fn who_am_i(&self) -> Result<Option<User>, RequestError> {
        let Destination { forge, client, .. } = self.to;
        let Some(path) = forge.user_path() else { return Ok(None) };
        match client.send_with_retries("GET", &client.path(path), None) {
            // The token has just listed the comments, so a 401 is for want of a scope.
            Err(RequestError::Refused(401 | 403 | 404, refusal)) => Ok(forge.refused_user(&refusal).or_else(|| {
                let query = forge.other_user_query(&client.path(""))?;
                forge.read_other_user(&client.send(query.method, &query.path, query.body.as_ref()).ok()?.body)
            })),
            reply => forge.read_user(&reply?.body).map(Some).map_err(|_| self.to.wrong_api()),
        }
    }

    /// Makes one attempt, as a post is not safe to repeat.
    pub fn create(&self, body: &str) -> Result<Comment, RequestError> {
        let Destination { forge, pull, client } = self.to;
        let reply = client.send("POST", &client.path(&forge.create_path(pull)), Some(&forge.create_body(body)))?;
        forge.read_created(&reply.body).filter(|created| self.is_marked(created)).ok_or_else(not_the_comment)
    }

    /// `false` if the comment has been deleted since it was listed.
    pub fn update(&self, comment: &Comment, body: &str) -> Result<bool, RequestError> {
        let Destination { forge, client, .. } = self.to;
        let reply = match client.send_with_retries(
            forge.update_method(),
            &self.path(comment),
            Some(&forge.update_body(body)),
        ) {
            Err(RequestError::Refused(400 | 404 | 410, _)) if self.is_gone(comment)? => return Ok(false),
            reply => reply?,
        };
        // A forge may tidy the text, so it need not come back as it was sent. But it must not be the old one.
        let is_edited = |now: &Comment| {
            now.id == comment.id && self.is_marked(now) && (now.has_text(body) || !now.has_text(&comment.body))
        };
        match forge.read_updated(&reply.body, &comment.id).filter(is_edited) {
            Some(_) => Ok(true),
            // Azure DevOps only marks a comment as deleted, so an edit can still find it.
            None if self.is_gone(comment).unwrap_or(false) => Ok(false),
            None => Err(not_the_comment()),
        }
    }

    pub fn delete(&self, comment: &Comment) -> Result<(), RequestError> {
        let cause = match self.to.client.send_with_retries("DELETE", &self.path(comment), None) {
            Ok(reply) if reply.status == 204 => return Ok(()),
            Ok(_) => self.to.wrong_api(),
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

fn not_the_comment() -> RequestError {
    let advice = "the reply is not the comment that was sent; check --api-url, and whether a login page or a proxy answers for the forge";
    RequestError::Fatal(advice.to_owned())
}
