//! The requests for the comments of one pull request. None counts as done unless the reply shows it.

use super::destination::Destination;
use super::posted::MARKER_START;
use crate::cli::forge::api::{Comment, Operation, User};
use crate::cli::forge::http::RequestError;

impl Destination {
    /// The comments of tfsift, whatever their id and whoever wrote them. The oldest is first.
    pub fn comments(&self) -> Result<Vec<Comment>, RequestError> {
        let read = |reply: &str| Ok(self.forge.read_list(reply)?.into_iter().filter(is_marked).collect());
        let mut comments = self.list(Operation::ListComments, read)?;
        // Ids are numbers that count up.
        comments.sort_by_key(|comment| (comment.id.len(), comment.id.clone()));
        // A post between two pages can put a comment on both.
        comments.dedup_by(|a, b| a.id == b.id);
        Ok(comments)
    }

    /// `None` if the forge will not say.
    pub fn who_am_i(&self) -> Result<Option<User>, RequestError> {
        match self.send(Operation::GetUser) {
            // The token has just listed the comments, so a 401 is for want of a scope.
            Err(RequestError::Refused(401 | 403 | 404, refusal)) => {
                Ok(self.forge.refused_user(&refusal).or_else(|| self.ask_another_way()))
            }
            reply => self.forge.read_user(&reply?.body).map(Some).map_err(|_| self.wrong_api()),
        }
    }

    fn ask_another_way(&self) -> Option<User> {
        let query = self.forge.other_user_query(self.client.api_path())?;
        self.forge.read_other_user(&self.client.send(&query).ok()?.body)
    }

    /// Makes one attempt, as a post is not safe to repeat.
    pub fn create_comment(&self, text: &str) -> Result<Comment, RequestError> {
        let reply = self.client.send(&self.request(Operation::CreateComment(text)))?;
        self.forge.read_created(&reply.body).filter(is_marked).ok_or_else(not_the_comment)
    }

    /// The comment as it is now, or `None` if it has been deleted since it was listed.
    pub fn update_comment(&self, comment: &Comment, text: &str) -> Result<Option<Comment>, RequestError> {
        let reply = match self.send(Operation::UpdateComment(comment, text)) {
            Err(RequestError::Refused(400 | 404 | 410, _)) if self.is_gone(comment)? => return Ok(None),
            reply => reply?,
        };
        // A forge may tidy the text, so it need not come back as it was sent. But it must not be the old one.
        let is_edited = |now: &Comment| {
            now.id == comment.id && is_marked(now) && (now.has_text(text) || !now.has_text(&comment.body))
        };
        match self.forge.read_updated(&reply.body, &comment.id).filter(is_edited) {
            Some(edited) => Ok(Some(edited)),
            // Azure DevOps only marks a comment as deleted, so an edit can still find it.
            None if self.is_gone(comment).unwrap_or(false) => Ok(None),
            None => Err(not_the_comment()),
        }
    }

    pub fn delete_comment(&self, comment: &Comment) -> Result<(), RequestError> {
        let cause = match self.send(Operation::DeleteComment(comment)) {
            Ok(reply) if reply.status == 204 => return Ok(()),
            Ok(_) => self.wrong_api(),
            Err(error) => error,
        };
        // After a lost reply, the next attempt finds nothing to delete.
        if self.is_gone(comment)? {
            return Ok(());
        }
        Err(RequestError::Fatal(format!("a spare copy of it was posted and cannot be deleted: {cause}")))
    }

    /// A 404 alone does not show it, as forges also answer so to a token without rights.
    fn is_gone(&self, comment: &Comment) -> Result<bool, RequestError> {
        Ok(self.comments()?.iter().all(|listed| listed.id != comment.id))
    }
}

/// One that merely quotes a marker is not.
fn is_marked(comment: &Comment) -> bool {
    comment.body.starts_with(MARKER_START)
}

fn not_the_comment() -> RequestError {
    let advice = "the reply is not the comment that was sent; check --api-url, and whether a login page or a proxy answers for the forge";
    RequestError::Fatal(advice.to_owned())
}
