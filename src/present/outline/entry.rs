//! One resource, action or list of outputs, in words and lines.

use std::borrow::Cow;

use super::edits::Places;
use super::inline::{Length, is_idle_zero};
use super::line::{Line, Marker, Tone};
use super::phrase::{Phrase, say};
use super::value::{STEP, ValueWriter};
use super::wording::Heading;
use super::{change, wording};
use crate::hcl::quote;
use crate::plan::Action;
use crate::policy::Verdict;
use crate::present::mask::Masked;
use crate::present::report::{Change, Edit, Fold, Importance, Resource, ShownInvocation};

/// The indent of a `#` line outside any resource.
pub(super) const COMMENT: usize = 2;
/// A longer id tells nobody which object it is.
const MAX_ID_CHARS: usize = 64;

pub(crate) struct Entry {
    pub importance: Importance,
    /// What stands for it where there is no room for more.
    pub brief: Phrase,
    /// How many things it tells, for the note on what a comment leaves out.
    pub count: usize,
    pub(super) heading: Vec<Line>,
    /// The marker and the header of the block around `body`, if there is one.
    pub(super) frame: Option<(Marker, String)>,
    /// Trails that header.
    pub(super) remark: String,
    pub(super) body: Vec<Line>,
    /// What was folded in it, one phrase a verdict.
    pub folds: Vec<Phrase>,
    /// What it does that its block does not show.
    pub warnings: Vec<Phrase>,
    /// A heading, then the other resources that get the same change, or the changes that others get besides.
    pub alike: Vec<Line>,
    /// The edits that reach it.
    pub places: Places,
}

impl Entry {
    pub(super) fn bare(importance: Importance, brief: Phrase, body: Vec<Line>) -> Self {
        Self {
            importance,
            brief,
            count: 1,
            heading: Vec::new(),
            frame: None,
            remark: String::new(),
            body,
            folds: Vec::new(),
            warnings: Vec::new(),
            alike: Vec::new(),
            places: Places::default(),
        }
    }

    /// The block of a resource, without a heading or its folds.
    pub(super) fn block(resource: &Resource, changes: Cow<[(Masked, Change)]>, length: Length) -> Self {
        let mut body = Vec::from_iter(change::context_line(2 * STEP, &resource.diff.context));
        body.extend(change::fields(
            2 * STEP,
            length,
            &without_idle(changes, resource.action == Action::Delete, length),
        ));
        if let Some(import) = &resource.import {
            let kept = import.kept.unpack();
            ValueWriter { lines: &mut body, marker: Marker::None, indent: 2 * STEP, length }.fields(
                kept.iter()
                    .filter(|(_, value)| !value.is_empty() && (length == Length::Full || !value.is_aside()))
                    .collect(),
            );
        }
        let prints_all = resource.action == Action::Delete || resource.import.is_some();
        let is_long_id = |label: &str| label.starts_with("id = ") && label.len() > MAX_ID_CHARS;
        let remark = match wording::object_label(resource) {
            Some(label) if !prints_all && !is_long_id(&label) => format!(" # {label}"),
            _ => String::new(),
        };

        let header = header(if resource.is_data { "data" } else { "resource" }, &resource.type_name, &resource.name);
        Self {
            frame: Some((marker(resource), header)),
            remark,
            ..Self::bare(resource.importance(), Phrase::default(), body)
        }
    }

    /// A resource with all of its own changes.
    pub(super) fn resource(resource: &Resource, heading: Heading, length: Length) -> Self {
        Self::block(resource, resource.diff.fields.changes(), length)
            .with_heading(heading)
            .with_folds_of(resource, length)
    }

    pub(super) fn with_heading(mut self, heading: impl Into<Heading>) -> Self {
        let Heading { title, remarks, warnings, members } = heading.into();
        self.heading.push(Line::comment(Tone::Heading, COMMENT, title));
        self.heading.extend(remarks.iter().map(|remark| Line::comment(Tone::Plain, COMMENT, remark)));
        self.heading.extend(warnings.iter().map(|warning| Line::comment(Tone::Warning, COMMENT, warning)));
        self.with_list(say!["They are:"], members)
    }

    /// Names more resources below the block.
    pub(super) fn with_list(mut self, title: Phrase, names: Vec<Phrase>) -> Self {
        if !names.is_empty() {
            self.alike.push(Line::comment(Tone::Heading, COMMENT, title));
            self.alike.extend(names.into_iter().map(|name| Line::comment(Tone::Plain, COMMENT, say!["  ", name])));
        }
        self
    }

    pub(super) fn with_folds_of(mut self, resource: &Resource, length: Length) -> Self {
        self.folds.extend(wording::renewed(resource, length));
        match length {
            Length::Short => self.with_folds(resource.told_folds(), length),
            Length::Full => self.with_folds(resource.diff.folds.iter(), length),
        }
    }

    pub(super) fn with_folds<'f>(mut self, folds: impl Iterator<Item = &'f Fold>, length: Length) -> Self {
        let folds: Vec<_> = folds.collect();
        for (verdict, title) in [(Verdict::Likely, "(likely noise: "), (Verdict::Noise, "(noise: ")] {
            self.folds
                .extend(wording::folds(folds.iter().copied(), verdict, length).map(|folds| say![title, folds, ")"]));
        }
        self
    }

    pub(super) fn with_marker(self, marker: Marker) -> Self {
        Self { frame: self.frame.map(|(_, header)| (marker, header)), ..self }
    }

    /// Says nothing of which object it is, where that is another than the one that has its address.
    pub(super) fn without_label(self) -> Self {
        Self { remark: String::new(), ..self }
    }

    /// A heading is enough where the block would be empty.
    pub(super) fn without_empty_block(mut self) -> Self {
        self.frame.take_if(|_| self.body.is_empty() && self.folds.is_empty() && self.remark.is_empty());
        self
    }

    pub(super) fn invocation(action: &ShownInvocation, length: Length) -> Self {
        let trigger = action.trigger.as_ref().map(|(resource, event)| {
            let on_failure = action.on_failure.as_ref().map(|deed| say![", on failure: ", deed]);
            if event.is_empty() {
                say![" for ", resource]
            } else {
                say![" by ", resource, " (", event, on_failure, ")"]
            }
        });
        let body = change::fields(2 * STEP, length, &action.arguments.changes());
        Self {
            heading: vec![Line::comment(Tone::Heading, COMMENT, say![&action.address, " will be invoked", trigger])],
            frame: Some((Marker::Add, header("action", &action.type_name, &action.name))),
            ..Self::bare(Importance::Update, say![&action.address, ": invoked"], body)
        }
    }

    /// Every line, with the folds as comments inside the block.
    pub fn into_lines(mut self) -> Vec<Line> {
        self.heading.extend(self.places.sentence().map(|words| Line::comment(Tone::Plain, COMMENT, words)));
        self.body = self.take_body();
        let mut lines = self.take_block();
        lines.extend(self.warnings.iter().map(|words| Line::comment(Tone::Warning, COMMENT, words)));
        lines.append(&mut self.alike);
        lines
    }

    /// What is inside the block, with the folds as comments.
    pub(super) fn take_body(&mut self) -> Vec<Line> {
        let folds = self.folds.iter().map(|folds| Line::comment(Tone::Quiet, 2 * STEP, folds));
        self.body.drain(..).chain(folds).collect()
    }

    /// The heading and the block, for a format that puts `folds` and `alike` elsewhere.
    pub fn take_block(&mut self) -> Vec<Line> {
        let mut lines = std::mem::take(&mut self.heading);
        match self.frame.take() {
            None => lines.append(&mut self.body),
            Some((marker, header)) if self.body.is_empty() => {
                lines.push(Line::new(marker, STEP, header + " ... }" + &self.remark))
            }
            Some((marker, header)) => {
                lines.push(Line::new(marker, STEP, header + &self.remark));
                lines.append(&mut self.body);
                lines.push(Line::new(Marker::None, STEP, "}"));
            }
        }
        lines
    }

    pub(super) fn has_body(&self) -> bool {
        !self.body.is_empty()
    }
}

/// A destroy leaves out what is empty. A short report also leaves out its zeros, and what a create leaves to the provider.
pub(super) fn without_idle(
    mut changes: Cow<[(Masked, Change)]>,
    is_destroy: bool,
    length: Length,
) -> Cow<[(Masked, Change)]> {
    let is_idle = |(name, change): &(Masked, Change)| match (&change.edit, length) {
        (Edit::Remove(value), Length::Full) => is_destroy && value.is_empty(),
        (Edit::Remove(value), Length::Short) => is_destroy && (is_idle_zero(name, value) || value.is_aside()),
        (Edit::Add(value), Length::Short) => value.is_aside(),
        _ => false,
    };
    if changes.iter().any(is_idle) {
        changes.to_mut().retain(|change| !is_idle(change));
    }
    changes
}

fn header(keyword: &str, type_name: &Masked, name: &Masked) -> String {
    format!("{keyword} {} {} {{", quote(type_name), quote(name))
}

fn marker(resource: &Resource) -> Marker {
    match resource.action {
        Action::NoOp => Marker::None,
        Action::Create => Marker::Add,
        Action::Read => Marker::Read,
        Action::Update => Marker::Update,
        Action::Delete => Marker::Remove,
        Action::DeleteThenCreate => Marker::DeleteThenCreate,
        Action::CreateThenDelete => Marker::CreateThenDelete,
        Action::Forget => Marker::Forget,
        Action::CreateAndForget if resource.actions.first().is_some_and(|first| &**first == "forget") => {
            Marker::ForgetThenCreate
        }
        Action::CreateAndForget => Marker::CreateThenForget,
        Action::Other => Marker::Other,
    }
}
