//! The sections of one plan's report. Entries are worded as they are asked for, so a long report is never held whole.

use indexmap::IndexMap;

use super::change;
use super::entry::{COMMENT, Entry};
use super::inline::Length;
use super::line::{Line, Tone};
use super::phrase::{Phrase, plural, say};
use super::value::STEP;
use super::wording::{self};
use crate::policy::Verdict;
use crate::present::report::{
    Counts, Headline, Importance, PlanReport, Resource, Subject, Summary, Trust, classes, told_of,
};

/// More noise resources than this are counted by type.
const MAX_NAMED_NOISE: usize = 10;
/// Of the table that sums up many plans.
pub(crate) const COLUMNS: [&str; 6] = ["Add", "Change", "Destroy", "Likely", "Noise", "Result"];

#[derive(Clone, Copy)]
pub(crate) struct PlanOutline<'r> {
    pub plan: &'r PlanReport,
    pub length: Length,
}

/// A resource that is not real, or all of those of one type.
pub(crate) struct Folded {
    verdict: Verdict,
    pub subject: Phrase,
    pub why: Phrase,
    /// How many resources it stands for.
    pub count: usize,
    /// Whether applying it still does something.
    pub has_effect: bool,
    /// The known arguments of a read.
    pub arguments: Option<Entry>,
}

impl Folded {
    /// For resources that are folded alike.
    pub(super) fn new(resources: &[&Resource], subject: Phrase, length: Length) -> Self {
        let first = resources[0];
        let arguments = Some(Entry::block(first, first.diff.fields.changes(), length)).filter(Entry::has_body);
        Self {
            verdict: first.verdict,
            subject,
            why: wording::why_folded(resources, length),
            count: resources.len(),
            has_effect: !first.effects().is_empty(),
            arguments,
        }
    }

    pub fn into_lines(self) -> Vec<Line> {
        let (tone, title) =
            if self.verdict == Verdict::Likely { (Tone::Warning, "Likely noise") } else { (Tone::Quiet, "Noise") };
        let line = Line::comment(tone, COMMENT, say![title, ": ", self.subject, " (", self.why, ")"]);
        [line].into_iter().chain(self.arguments.into_iter().flat_map(Entry::into_lines)).collect()
    }
}

impl<'r> PlanOutline<'r> {
    /// Whether there is nothing to say of it.
    pub fn is_empty(self) -> bool {
        match &self.plan.since {
            Some(since) => since.departures.is_empty() && since.told.is_empty() && self.plan.notices.is_empty(),
            None => self.plan.is_empty(),
        }
    }

    pub fn notices(self) -> impl Iterator<Item = Line> {
        self.plan.notices.iter().flat_map(|notice| {
            let (words, rest) = wording::notice(notice);
            let quoted = wording::quoted(notice).iter().map(|text| Line::comment(Tone::Plain, 0, format!("│ {text}")));
            [Line::comment(Tone::Warning, 0, say![words, rest])].into_iter().chain(quoted)
        })
    }

    pub fn denials(self) -> impl Iterator<Item = Phrase> {
        self.plan.denials.iter().map(|denial| wording::guard::denial(&self.plan.resources[denial.resource], denial.by))
    }

    /// How it differs from the earlier plan.
    pub fn differences(self) -> impl Iterator<Item = Phrase> {
        self.plan.since.iter().flat_map(|since| &since.departures).map(wording::since::difference)
    }

    pub fn invocations(self) -> impl Iterator<Item = Entry> {
        self.plan
            .told(Subject::Invocation, &self.plan.invocations)
            .map(move |action| Entry::invocation(action, self.length))
    }

    pub fn deferred(self) -> impl Iterator<Item = Entry> {
        self.plan.deferred.iter().map(move |resource| {
            let heading = say![wording::name(resource), " was deferred"].into();
            let mut entry = Entry::resource(resource, heading, self.length);
            entry.importance = Importance::Create;
            entry
        })
    }

    pub fn outputs(self) -> Option<Entry> {
        let outputs: Vec<_> = self.plan.told(Subject::Output, &self.plan.outputs).cloned().collect();
        let lines = change::fields(STEP, self.length, &outputs);
        let brief = say![plural(outputs.len(), "output"), " changed"];
        if lines.is_empty() { None } else { Some(Entry::bare(Importance::Update, brief, lines)) }
    }

    pub fn likely(self) -> impl Iterator<Item = Folded> {
        self.folded(Verdict::Likely)
    }

    /// In a short report, instances of one block that are folded for the same reasons share a line.
    fn folded(self, verdict: Verdict) -> impl Iterator<Item = Folded> {
        let told = (0..self.plan.resources.len()).filter(|at| self.plan.is_told(Subject::Resource, *at));
        let all: Vec<_> = told.filter(|at| self.resource(*at).verdict == verdict).collect();
        let documents =
            if self.length == Length::Short { self.plan.relations.told_documents() } else { Default::default() };
        let alike = classes(&all, |at| {
            let resource = self.resource(*at);
            let arguments = if documents.contains(at) { None } else { Some(&resource.diff.fields) };
            let may_share =
                self.length == Length::Short && resource.deposed.is_none() && resource.address.contains('[');
            if may_share {
                Some((resource.address.block(), told_of(resource.diff.folds.iter()), resource.effects(), arguments))
            } else {
                None
            }
        });
        alike.into_iter().map(move |class| {
            let resources = self.resources(class.iter().map(|at| all[*at]));
            let subject = match wording::subject(&resources) {
                (subject, names) if names.is_empty() => subject,
                (_, names) => Phrase::join(names, ", "),
            };
            let mut folded = Folded::new(&resources, subject, self.length);
            if documents.contains(&all[class[0]]) {
                folded.arguments = None;
                folded.why = say![folded.why, "; expected to give the same policy"];
            }
            folded
        })
    }

    /// Each noise resource with its reasons, or each type when there are many.
    pub fn noise(self) -> Vec<Folded> {
        let resources: Vec<_> = self.plan.with_verdict(Verdict::Noise).collect();
        if resources.len() <= MAX_NAMED_NOISE || self.length == Length::Full {
            return self.folded(Verdict::Noise).collect();
        }
        let mut types: IndexMap<_, Vec<&Resource>> = IndexMap::new();
        for resource in resources {
            types.entry((&resource.type_name, resource.effects())).or_default().push(resource);
        }
        let of_type = |((name, effects), resources): ((_, Vec<&str>), Vec<&Resource>)| Folded {
            count: resources.len(),
            has_effect: !effects.is_empty(),
            verdict: Verdict::Noise,
            subject: plural(resources.len(), say![name, " resource"]),
            why: wording::why_folded(&resources, self.length),
            arguments: None,
        };
        types.into_iter().map(of_type).collect()
    }

    /// The cells under [`COLUMNS`]. Add, change and destroy count real changes.
    pub fn row(self, trust: Trust) -> [String; 6] {
        let Counts { add, change, destroy, .. } = Counts::of([self.plan], Verdict::Real);
        let Summary { likely, noise, .. } = Summary::of(&self.plan.resources);
        let result = match Headline::of(std::slice::from_ref(self.plan), trust) {
            Headline::Failed if self.plan.problem().is_some() => "UNREADABLE",
            Headline::Failed => "ERRORED",
            _ if !self.plan.denials.is_empty() => "DENIED",
            _ if self.plan.since.is_some() && self.plan.does_more(trust) => "does more",
            _ if self.plan.since.is_some() => "no more",
            Headline::Real { .. } | Headline::OtherChanges => "changes",
            Headline::Likely(_) => "likely noise",
            Headline::NoChanges => "no changes",
            Headline::OnlyNoise if self.plan.notices.is_empty() => "noise",
            Headline::OnlyNoise | Headline::OnlyWarnings => "warnings",
        };
        [
            add.to_string(),
            change.to_string(),
            destroy.to_string(),
            likely.to_string(),
            noise.to_string(),
            result.to_owned(),
        ]
    }
}
