//! Finds our comment by its marker and its author, and updates it; or else posts it.

use super::destination::Destination;
use super::error::Error;
use super::thread::Thread;
use crate::cli::exit::Failure;
use crate::cli::forge::api::{Comment, User};
use crate::cli::forge::http::RequestError;

pub enum Done {
    Posted,
    Updated,
    /// Only an update was asked for, and there was no comment to update.
    Nothing,
}

/// Writes the comment, given the text of our own earlier one if that is known. One run may call it several times.
pub type Body<'a> = &'a dyn Fn(Option<&str>) -> Result<String, Failure>;

/// Makes `body` our comment for these markers.
pub fn upsert(to: &Destination, markers: &[String], body: Body, only_update: bool) -> Result<Done, Error> {
    update_or_create(&Thread { to, markers }, body, only_update)
        .map_err(|cause| Error::Request { cause, permission: to.forge.permission() })
}

fn update_or_create(thread: &Thread, body: Body, only_update: bool) -> Result<Done, RequestError> {
    let earlier = thread.list()?;
    let me = if earlier.is_empty() { None } else { thread.who_am_i()? };
    if update(thread, written_by(me.as_ref(), &earlier), body)? {
        return Ok(Done::Updated);
    }
    if only_update && (earlier.is_empty() || me.is_some()) {
        return Ok(Done::Nothing);
    }
    // A comment of ours that was deleted just before the edit still says what the last run found.
    let text = write(body, written_by(me.as_ref(), &earlier).next())?;
    let (created, unclaimed) = create(thread, &text, body, &earlier)?;
    // A token that may not ask who it is learns that from the new comment's author. That user's earlier comment is
    // updated, and whatever this run posted beside it is deleted.
    let me = created.author.as_ref();
    let done = match update(thread, written_by(me, &earlier), body)? {
        true => Done::Updated,
        false if only_update => Done::Nothing,
        false => Done::Posted,
    };
    let spare = Some(&created).filter(|_| !matches!(done, Done::Posted));
    let lost = written_by(me, &unclaimed).filter(|comment| comment.has_text(&text));
    lost.chain(spare).try_for_each(|comment| thread.delete(comment))?;
    Ok(done)
}

fn write(body: Body, earlier: Option<&Comment>) -> Result<String, RequestError> {
    body(earlier.map(|comment| comment.body.as_str())).map_err(|failure| RequestError::Fatal(failure.to_string()))
}

fn written_by<'c>(user: Option<&'c User>, comments: &'c [Comment]) -> impl Iterator<Item = &'c Comment> {
    comments.iter().filter(move |comment| user.zip(comment.author.as_ref()).is_some_and(|(user, by)| user.is(by)))
}

/// Whether any was still there. There are several if two jobs with one id posted at once, and none may go stale.
fn update<'c>(thread: &Thread, mut ours: impl Iterator<Item = &'c Comment>, body: Body) -> Result<bool, RequestError> {
    ours.try_fold(false, |any, comment| Ok(thread.update(comment, &write(body, Some(comment))?)? || any))
}

/// A post whose reply was lost may have landed, so the list is read again before it is repeated.
/// Also gives the comments that appeared meanwhile and were not known to be ours.
fn create(
    thread: &Thread,
    text: &str,
    body: Body,
    earlier: &[Comment],
) -> Result<(Comment, Vec<Comment>), RequestError> {
    let (mut attempt, mut appeared) = (0, Vec::new());
    loop {
        let error = match thread.create(text) {
            Ok(created) => return Ok((created, appeared)),
            Err(error) => error,
        };
        let may_have_landed = matches!(error, RequestError::MaybeDone(..));
        let waited = error.wait_to_retry(attempt);
        if may_have_landed {
            appeared = thread.list()?;
            appeared.retain(|comment| earlier.iter().all(|old| old.id != comment.id));
            let me = if appeared.is_empty() { None } else { thread.who_am_i()? };
            // It may be another job's, with our token and its own text.
            if let Some(landed) = written_by(me.as_ref(), &appeared).next()
                && (landed.has_text(text) || update(thread, [landed].into_iter(), body)?)
            {
                return Ok((landed.clone(), Vec::new()));
            }
        }
        waited?;
        attempt += 1;
    }
}
