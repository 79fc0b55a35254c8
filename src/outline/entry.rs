//! One resource, action or list of outputs, in words and lines.

use super::change;
use super::line::{Line, Marker, Tone};
use super::phrase::{Phrase, say};
use super::value::{Pen, STEP};
use super::wording;
use crate::diff::tree::{Change, Edit};
use crate::hcl::quote;
use crate::policy::Verdict;
use crate::report::{Action, Importance, Invocation, Resource};
use crate::secrets::Masked;

/// The indent of a `#` line outside any resource.
pub(super) const COMMENT: usize = 2;

pub(crate) struct Entry {
    pub importance: Importance,
    /// What stands for it where there is no room for more.
    pub brief: Phrase,
    heading: Vec<Line>,
    /// The marker and the header of the block around `body`, if there is one.
    frame: Option<(Marker, String)>,
    /// Trails that header.
    remark: String,
    body: Vec<Line>,
    /// What was folded in it, one phrase a verdict.
    pub folds: Vec<Phrase>,
    /// A heading, then a line for each other resource that gets the same change.
    pub alike: Vec<Line>,
}

impl Entry {
    pub(super) fn bare(importance: Importance, brief: Phrase, body: Vec<Line>) -> Self {
        Self {
            importance,
            brief,
            heading: Vec::new(),
            frame: None,
            remark: String::new(),
            body,
            folds: Vec::new(),
            alike: Vec::new(),
        }
    }

    /// The block of a resource, without a heading or its folds.
    pub(super) fn block(resource: &Resource) -> Self {
        let is_empty = |change: &Change| matches!(&change.edit, Edit::Remove(value) if value.is_empty());
        let changes = resource.diff.fields.changes();
        let mut body = Vec::new();
        change::fields(
            &mut body,
            2 * STEP,
            changes.iter().filter(|(_, change)| !(resource.action == Action::Delete && is_empty(change))),
        );
        if let Some(import) = &resource.import {
            let kept = import.kept.unpack();
            Pen { lines: &mut body, marker: Marker::None, indent: 2 * STEP }
                .fields(kept.iter().filter(|(_, value)| !value.is_empty()).collect());
        }
        let prints_all = resource.action == Action::Delete || resource.import.is_some();
        let remark = wording::object_label(resource)
            .filter(|_| !prints_all)
            .map(|label| format!(" # {label}"))
            .unwrap_or_default();
        let header = header(if resource.is_data { "data" } else { "resource" }, &resource.type_name, &resource.name);
        Self {
            frame: Some((marker(resource), header)),
            remark,
            ..Self::bare(resource.importance(), Phrase::default(), body)
        }
    }

    pub(super) fn resource(resource: &Resource, (heading, remarks): (Phrase, Vec<Phrase>)) -> Self {
        let remarks = remarks.iter().map(|remark| Line::comment(Tone::Plain, COMMENT, remark));
        let folds = [(Verdict::Likely, "(likely noise: "), (Verdict::Noise, "(noise: ")];
        let folds = folds
            .into_iter()
            .filter_map(|(verdict, title)| Some(say![title, wording::folds(&resource.diff.folds, verdict)?, ")"]));
        Self {
            heading: [Line::comment(Tone::Heading, COMMENT, heading)].into_iter().chain(remarks).collect(),
            folds: wording::renewed(resource).into_iter().chain(folds).collect(),
            ..Self::block(resource)
        }
    }

    pub(super) fn invocation(action: &Invocation) -> Self {
        let trigger = action.trigger.as_ref().map(|(resource, event)| say![" by ", resource, " (", event, ")"]);
        let mut body = Vec::new();
        change::fields(&mut body, 2 * STEP, action.arguments.changes().iter());
        Self {
            heading: vec![Line::comment(Tone::Heading, COMMENT, say![&action.address, " will be invoked", trigger])],
            frame: Some((Marker::Add, header("action", &action.type_name, &action.name))),
            ..Self::bare(Importance::Update, say![&action.address, ": invoked"], body)
        }
    }

    /// Every line, with the folds as comments inside the block.
    pub fn into_lines(mut self) -> Vec<Line> {
        self.body.extend(self.folds.iter().map(|folds| Line::comment(Tone::Quiet, 2 * STEP, folds)));
        let mut lines = self.take_block();
        lines.append(&mut self.alike);
        lines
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
