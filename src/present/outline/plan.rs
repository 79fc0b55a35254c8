//! The sections of one plan's report. Entries are worded as they are asked for, so a long report is never held whole.

use indexmap::IndexMap;

use super::change;
use super::entry::{COMMENT, Entry};
use super::inline::Length;
use super::line::{Line, Tone};
use super::phrase::{Phrase, plural, say};
use super::value::STEP;
use super::wording::{self};
use crate::plan::Action;
use crate::policy::Verdict;
use crate::present::report::{Counts, Headline, Importance, PlanReport, Resource, Subject, Summary, Trust};

/// More noise resources than this are counted by type.
const MAX_NAMED_NOISE: usize = 10;
/// A report of this many topics is longer than a screen.
const MIN_LONG_TOPICS: usize = 6;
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
    fn new(resource: &Resource, subject: Phrase, length: Length) -> Self {
        let arguments = Some(Entry::block(resource, resource.diff.fields.changes(), length)).filter(Entry::has_body);
        Self {
            verdict: resource.verdict,
            subject,
            why: wording::why_folded(&[resource], length),
            count: 1,
            has_effect: !resource.effects().is_empty(),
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

    pub fn drift(self) -> impl Iterator<Item = Entry> {
        self.plan.told(Subject::Drift, &self.plan.drift).map(move |resource| {
            let heading = wording::drift_heading(resource);
            let mut entry = match resource.verdict {
                Verdict::Real => Entry::resource(resource, heading, self.length),
                _ => Entry::bare(
                    Importance::Drift,
                    Phrase::default(),
                    Folded::new(resource, heading.title, self.length).into_lines(),
                ),
            };
            (entry.importance, entry.brief) = (Importance::Drift, say![&resource.address]);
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
        self.plan
            .with_verdict(Verdict::Likely)
            .map(move |resource| Folded::new(resource, wording::name(resource), self.length))
    }

    /// Each noise resource with its reasons, or each type when there are many.
    pub fn noise(self) -> Vec<Folded> {
        let resources: Vec<_> = self.plan.with_verdict(Verdict::Noise).collect();
        if resources.len() <= MAX_NAMED_NOISE || self.length == Length::Full {
            return resources
                .into_iter()
                .map(|resource| Folded::new(resource, wording::name(resource), self.length))
                .collect();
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

    /// What is destroyed, then what is replaced, for a report that is too long to be searched for them.
    pub fn destruction(self) -> Vec<Line> {
        let destroyed = self.plan.told_resources().filter(|resource| resource.is_destroyed());
        let (gone, replaced): (Vec<_>, Vec<_>) = destroyed.partition(|resource| resource.action == Action::Delete);
        let lines = |title: &str, resources: &[&Resource]| match &wording::list(resources)[..] {
            [] => Vec::new(),
            [only] => vec![Line::comment(Tone::Warning, COMMENT, format!("{title} {only}"))],
            names => {
                let names = names.iter().map(|name| Line::comment(Tone::Plain, COMMENT, format!("  {name}")));
                [Line::comment(Tone::Warning, COMMENT, title)].into_iter().chain(names).collect()
            }
        };
        let (routine, replaced): (Vec<_>, Vec<_>) = replaced.into_iter().partition(|resource| resource.is_routine());
        [lines("Destroyed:", &gone), lines("Replaced:", &replaced), lines("Routinely replaced:", &routine)].concat()
    }

    /// What the first screen of a long report must say.
    pub fn overview(self) -> Option<Line> {
        let topics: usize = self.plan.sections.iter().map(|section| section.topics.len()).sum();
        if self.length == Length::Full || topics < MIN_LONG_TOPICS {
            return None;
        }
        Some(Line::comment(Tone::Warning, COMMENT, wording::relation::overview(self.plan)?))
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
