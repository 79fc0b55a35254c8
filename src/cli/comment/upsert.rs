//! Leaves one comment of ours for an id, though other runs may write at the same time.
//!
//! No forge can edit a comment only if it is unchanged. So a run works in rounds: it reads, writes, waits and reads
//! again, until it finds what it wrote or what outranks it. All runs keep the oldest comment and delete the others, so
//! two never delete each other's.

use std::time::{Duration, Instant};

use super::body::{CommentDraft, CommentText};
use super::commit::{CommitPosition, RunCommit};
use super::destination::Destination;
use super::label_names::Finding;
use super::posted::{self, Posted};
use crate::cli::forge::api::{Comment, User};
use crate::cli::forge::http::RequestError;

/// Two runs of equal rank would overwrite each other for ever, each adding what the other found.
const MAX_ROUNDS: usize = 4;
const MAX_WAIT: Duration = Duration::from_secs(3);
/// A comment of this size is not refused for its length.
const MIN_BYTES: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Done {
    Posted,
    Updated,
    /// Only an update was asked for, and there was no comment to update.
    Nothing,
    /// The comment is for the pull request's head, and this run is for an older commit.
    LeftToHead,
    /// A run at the same time has this graver finding.
    LeftToGraver(Finding),
}

/// One run's work on its comment, and what it has learnt of the pull request.
pub struct Upsert<'a> {
    to: &'a Destination,
    draft: &'a CommentDraft<'a>,
    commit: &'a RunCommit,
    max_bytes: usize,
    only_update: bool,
    me: Option<User>,
    position: Option<CommitPosition>,
    /// Every comment of tfsift, as last listed.
    listed: Vec<Comment>,
    /// Each text that other runs wrote for this id, in the order in which they were seen.
    earlier: Vec<Comment>,
    /// How many of those were there when this run began.
    first_seen: Option<usize>,
    /// Each text that this run sent or got back.
    own_texts: Vec<String>,
    /// The ids of the comments that it posted.
    own_ids: Vec<String>,
    /// The comment as its last write left it.
    written: Option<Comment>,
    done: Done,
    pub warnings: Vec<String>,
}

impl<'a> Upsert<'a> {
    pub fn new(
        to: &'a Destination,
        draft: &'a CommentDraft,
        commit: &'a RunCommit,
        max_bytes: usize,
        only_update: bool,
    ) -> Self {
        Self {
            to,
            draft,
            commit,
            max_bytes,
            only_update,
            me: None,
            position: None,
            listed: Vec::new(),
            earlier: Vec::new(),
            first_seen: None,
            own_texts: Vec::new(),
            own_ids: Vec::new(),
            written: None,
            done: Done::Nothing,
            warnings: Vec::new(),
        }
    }

    pub fn run(&mut self) -> Result<Done, RequestError> {
        let (mut rounds, mut failed_posts) = (0, 0);
        while rounds < MAX_ROUNDS {
            let started = Instant::now();
            let has_news = self.read()?;
            match self.write(has_news) {
                Ok(false) => return Ok(self.done),
                Ok(true) => rounds += 1,
                // Servers can be set to take less than the usual size, and each says so in its own words.
                Err(WriteFailure::Text { cause: RequestError::Refused(400 | 413 | 422, _), bytes })
                    if bytes.min(self.max_bytes) > MIN_BYTES =>
                {
                    self.max_bytes = bytes.min(self.max_bytes) / 2;
                }
                // A post whose reply was lost may have landed, which the next round finds out.
                Err(WriteFailure::Text { cause, .. }) if self.ours().is_empty() => {
                    cause.wait_to_retry(failed_posts)?;
                    failed_posts += 1;
                }
                Err(WriteFailure::Text { cause, .. } | WriteFailure::Other(cause)) => return Err(cause),
            }
            // Another run that read before this one wrote takes about as long to write.
            std::thread::sleep(started.elapsed().min(MAX_WAIT));
        }
        Ok(self.done)
    }

    /// Whether another run has written since the last round.
    fn read(&mut self) -> Result<bool, RequestError> {
        self.listed = self.to.comments()?;
        let known = self.earlier.len();
        for comment in self.marked() {
            let is_own = self.own_texts.iter().any(|text| comment.has_text(text));
            if !is_own && !self.earlier.iter().any(|old| old.id == comment.id && old.body == comment.body) {
                self.earlier.push(comment);
            }
        }
        self.first_seen.get_or_insert(self.earlier.len());
        if self.me.is_none() && !self.marked().is_empty() {
            self.me = self.to.who_am_i()?;
        }
        let has_news = self.earlier.len() > known;
        // The head is read last, so that it is no older than any commit that a comment names.
        if has_news || self.position.is_none() {
            self.position = Some(self.to.position(self.commit));
        }
        Ok(has_news)
    }

    /// Whether it wrote anything.
    fn write(&mut self, has_news: bool) -> Result<bool, WriteFailure> {
        let ours = self.ours();
        if let Some(written) = &self.written
            && !has_news
        {
            let is_alone = matches!(&ours[..], [only] if only.id == written.id && only.body == written.body);
            // A forge may list a new comment only after a while.
            let is_not_listed_yet = ours.is_empty() && self.own_ids.contains(&written.id);
            if is_alone || is_not_listed_yet {
                return Ok(false);
            }
        }
        // A token that may not ask who it is learns that from a comment that it posts. Until then, any may be ours.
        let candidates = if self.me.is_some() { ours.clone() } else { self.marked() };
        if self.own_texts.is_empty() && candidates.iter().any(|comment| self.is_ahead(comment)) {
            self.done = Done::LeftToHead;
            return Ok(false);
        }
        let has_earlier = candidates.iter().any(|comment| self.earlier.iter().any(|old| old.id == comment.id));
        if self.only_update && !has_earlier {
            self.done = Done::Nothing;
            self.delete(&ours)?;
            return Ok(false);
        }

        let text = self.choose_text(&ours)?;
        let failed = |cause| WriteFailure::Text { cause, bytes: text.len() };
        let Some((oldest, spare)) = ours.split_first() else {
            let created = self.to.create_comment(&text).map_err(failed)?;
            self.me = created.author.clone().or(self.me.take());
            self.own_ids.push(created.id.clone());
            self.remember(created);
            return Ok(true);
        };
        let is_right = oldest.has_text(&text);
        if !is_right {
            let Some(updated) = self.to.update_comment(oldest, &text).map_err(failed)? else { return Ok(true) };
            self.remember(updated);
        }
        self.delete(spare)?;
        Ok(!is_right || !spare.is_empty())
    }

    /// The text of another run if that is for a newer commit or has a graver finding, or else this run's.
    fn choose_text(&mut self, ours: &[Comment]) -> Result<String, WriteFailure> {
        let rivals = &self.earlier[self.first_seen.unwrap_or_default()..];
        let is_rival = |comment: &Comment| rivals.iter().any(|rival| rival.body == comment.body);
        for comment in ours {
            if self.is_ahead(comment) {
                self.done = Done::LeftToHead;
                return Ok(comment.body.clone());
            }
            if is_rival(comment)
                && let Some(finding) = self.graver_finding(comment)
            {
                self.done = Done::LeftToGraver(finding);
                return Ok(comment.body.clone());
            }
        }
        let replaced: Vec<_> = self.replaced().map(|comment| Posted(&comment.body)).collect();
        let written = self.draft.write(&self.position(), &replaced, self.max_bytes);
        let CommentText { text, warnings } = written.map_err(|failure| RequestError::Fatal(failure.to_string()))?;
        let is_update = ours.first().is_some_and(|oldest| self.earlier.iter().any(|old| old.id == oldest.id));
        self.done = if is_update { Done::Updated } else { Done::Posted };
        self.warnings = warnings;
        self.own_texts.push(text.clone());
        Ok(text)
    }

    fn remember(&mut self, written: Comment) {
        if matches!(self.done, Done::Posted | Done::Updated) {
            self.own_texts.push(written.body.clone());
        }
        self.written = Some(written);
    }

    fn delete(&self, comments: &[Comment]) -> Result<(), RequestError> {
        for comment in comments {
            self.to.delete_comment(comment)?;
        }
        Ok(())
    }

    /// The comments with this id, whoever wrote them. The former id counts only in a comment of release 0.1.0. In a
    /// later one it belongs to another stack.
    fn marked(&self) -> Vec<Comment> {
        let (current, former) = (posted::marker(&self.draft.id.current), posted::marker(&self.draft.id.former));
        let has_id = |text: &str| {
            text.starts_with(&current) || (text.starts_with(&former) && Posted(text).is_of_first_release())
        };
        self.listed.iter().filter(|comment| has_id(&comment.body)).cloned().collect()
    }

    /// The oldest first.
    fn ours(&self) -> Vec<Comment> {
        self.marked().into_iter().filter(|comment| self.is_ours(comment)).collect()
    }

    fn is_ours(&self, comment: &Comment) -> bool {
        match (&self.me, &comment.author) {
            (Some(me), Some(author)) => me.is(author),
            _ => self.own_ids.contains(&comment.id),
        }
    }

    /// The texts of other runs that this run's takes the place of.
    fn replaced(&self) -> impl Iterator<Item = &Comment> {
        self.earlier.iter().filter(|comment| self.is_ours(comment))
    }

    fn position(&self) -> CommitPosition {
        self.position.clone().unwrap_or_else(|| self.to.position(self.commit))
    }

    /// Whether the comment is for the pull request's head, and this run is for another commit.
    fn is_ahead(&self, comment: &Comment) -> bool {
        self.position().newer_head().is_some_and(|head| Posted(&comment.body).commit() == Some(head))
    }

    /// A report of the head never yields to one of another commit.
    fn graver_finding(&self, comment: &Comment) -> Option<Finding> {
        let (position, posted) = (self.position(), Posted(&comment.body));
        if position.is_at(position.head.as_deref()) && !position.is_at(posted.commit()) {
            return None;
        }
        posted.findings().first().copied().filter(|finding| *finding > self.draft.finding)
    }

    /// What the label is to say, or `None` if this run must leave it alone. `succeeded` is for the comment.
    pub fn label(&self, succeeded: bool) -> Option<Finding> {
        let position = self.position();
        let is_behind = position.newer_head().is_some();
        let mut findings = match self.done {
            _ if is_behind && !succeeded => return None,
            Done::LeftToHead => return None,
            Done::LeftToGraver(finding) => vec![finding],
            Done::Posted | Done::Updated | Done::Nothing => vec![self.draft.finding],
        };
        for posted in self.replaced().map(|comment| Posted(&comment.body)) {
            if position.is_at(posted.commit()) {
                // A plan that failed is most often run again, and its label must then go.
                findings.extend(posted.findings().into_iter().filter(|finding| *finding != Finding::Failed));
            }
        }
        // `plan.json` and `tfplan` have a comment each, and one label.
        let marker = posted::marker(&self.draft.id.current);
        for comment in self.listed.iter().filter(|comment| !comment.body.starts_with(&marker)) {
            let posted = Posted(&comment.body);
            if !self.draft.labels.is_some_and(|stem| posted.has_labels(stem)) {
                continue;
            }
            if self.is_ahead(comment) {
                return None;
            }
            if position.is_at(posted.commit()) {
                findings.extend(posted.findings().first());
            }
        }
        let gravest = findings.into_iter().max()?;
        if is_behind && gravest == Finding::NoChanges { None } else { Some(gravest) }
    }

    /// Whether it replaced a comment of release 0.1.0, and no other comment has the labels that start with `stem`.
    pub fn took_over_labels(&self, stem: &str) -> bool {
        self.replaced().any(|comment| Posted(&comment.body).is_of_first_release())
            && !self.listed.iter().any(|comment| Posted(&comment.body).has_labels(stem))
    }
}

enum WriteFailure {
    /// A post or an edit of this size.
    Text {
        cause: RequestError,
        bytes: usize,
    },
    Other(RequestError),
}

impl From<RequestError> for WriteFailure {
    fn from(cause: RequestError) -> Self {
        Self::Other(cause)
    }
}
