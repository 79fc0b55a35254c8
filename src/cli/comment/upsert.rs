//! Finds our comment by its marker and its author, and updates it; or else posts it.

use super::destination::Destination;
use super::error::Error;
use crate::cli::forge::api::{Comment, User};
use crate::cli::forge::http::RequestError;

/// 100,000 comments. A server that pages for ever must not hang the job.
const MAX_PAGES: usize = 1_000;

pub enum Done {
    Posted,
    Updated,
    /// Only an update was asked for, and there was no comment to update.
    Nothing,
}

/// Makes `body` our comment for `marker`.
pub fn upsert(to: &Destination, marker: &str, body: &str, only_update: bool) -> Result<Done, Error> {
    update_or_create(to, marker, body, only_update)
        .map_err(|cause| Error::Request { cause, permission: to.forge.permission() })
}

fn update_or_create(to: &Destination, marker: &str, body: &str, only_update: bool) -> Result<Done, RequestError> {
    let marked = list_marked(to, marker)?;
    let me = if marked.is_empty() { None } else { who_am_i(to)? };
    let written_by = |is_author: &dyn Fn(&User) -> bool| -> Vec<_> {
        marked.iter().filter(|comment| comment.author.as_ref().is_some_and(is_author)).collect()
    };
    let ours = written_by(&|author| me.as_ref().map_or_else(|| to.forge.is_ci_user(author), |me| me.is(author)));
    if !ours.is_empty() {
        return update(to, &ours, body);
    }
    if only_update && (marked.is_empty() || me.is_some()) {
        return Ok(Done::Nothing);
    }
    let created = create(to, marker, body, &marked)?;
    // A token that may not ask who it is learns that from the new comment's author. If that user has an earlier
    // comment, the earlier one is updated and the new one deleted.
    let ours = written_by(&|author| created.author.as_ref().is_some_and(|me| me.is(author)));
    let done = match ours.as_slice() {
        [] if only_update => Done::Nothing,
        [] => return Ok(Done::Posted),
        ours => update(to, ours, body)?,
    };
    to.client.send_with_retries("DELETE", &path_of(to, &created), None).map(|_| done)
}

/// The comments that start with the marker, from every page. One that merely quotes the marker is left out.
fn list_marked(to: &Destination, marker: &str) -> Result<Vec<Comment>, RequestError> {
    let mut marked = Vec::new();
    let mut path = to.client.path(&to.forge.list_path(&to.pull));
    for _ in 0..MAX_PAGES {
        let reply = to.client.send_with_retries("GET", &path, None)?;
        let page = to.forge.read_list(&reply.body).map_err(wrong_api)?;
        marked.extend(page.into_iter().filter(|comment| comment.body.starts_with(marker)));
        match reply.next.filter(|next| *next != path) {
            Some(next) => path = next,
            None => return Ok(marked),
        }
    }
    Err(RequestError::Fatal("the list of comments does not end; check --api-url".to_owned()))
}

/// `None` if the token may not ask.
fn who_am_i(to: &Destination) -> Result<Option<User>, RequestError> {
    let Some(path) = to.forge.user_path() else { return Ok(None) };
    match to.client.send_with_retries("GET", &to.client.path(path), None) {
        Err(RequestError::Refused(403 | 404, _)) => Ok(None),
        reply => to.forge.read_user(&reply?.body).map(Some).map_err(wrong_api),
    }
}

/// There are several if two jobs with one id posted at once. None may go stale.
fn update(to: &Destination, comments: &[&Comment], body: &str) -> Result<Done, RequestError> {
    let body = to.forge.update_body(body);
    for comment in comments {
        to.client.send_with_retries(to.forge.update_method(), &path_of(to, comment), Some(&body))?;
    }
    Ok(Done::Updated)
}

/// A post whose reply was lost may have landed, so the list is read again before it is repeated.
fn create(to: &Destination, marker: &str, body: &str, earlier: &[Comment]) -> Result<Comment, RequestError> {
    let is_new = |comment: &Comment| earlier.iter().all(|old| old.id != comment.id);
    let (path, body) = (to.client.path(&to.forge.create_path(&to.pull)), to.forge.create_body(body));
    let mut attempt = 0;
    loop {
        let error = match to.client.send("POST", &path, Some(&body)) {
            Ok(reply) => return to.forge.read_created(&reply.body).map_err(wrong_api),
            Err(error) => error,
        };
        let may_have_landed = matches!(error, RequestError::MaybeDone(..));
        let waited = error.wait_to_retry(attempt);
        if may_have_landed && let Some(landed) = list_marked(to, marker)?.into_iter().find(is_new) {
            return Ok(landed);
        }
        waited?;
        attempt += 1;
    }
}

fn path_of(to: &Destination, comment: &Comment) -> String {
    to.client.path(&to.forge.comment_path(&to.pull, &comment.id))
}

fn wrong_api(_: serde_json::Error) -> RequestError {
    let advice = "the reply is not that of the forge's API; check --forge and --api-url, which ends in /api/v3, /api/v4 or /api/v1 on your own server";
    RequestError::Fatal(advice.to_owned())
}
