//! The sections of one plan's report. Entries are worded as they are asked for, so a long report is never held whole.

use indexmap::IndexMap;

use super::change;
use super::entry::{COMMENT, Entry};
use super::line::{Line, Tone};
use super::phrase::{Phrase, say};
use super::value::STEP;
use super::wording::{self, plural};
use crate::policy::Verdict;
use crate::report::totals::Counts;
use crate::report::{Group, Headline, Importance, PlanReport, Resource, Summary, Trust};

/// More noise resources than this are counted by type.
const MAX_NAMED_NOISE: usize = 10;
/// Of the table that sums up many plans.
pub(crate) const COLUMNS: [&str; 6] = ["Add", "Change", "Destroy", "Likely", "Noise", "Result"];

#[derive(Clone, Copy)]
pub(crate) struct PlanOutline<'r>(pub &'r PlanReport);

/// A resource that is not real, or all of those of one type.
pub(crate) struct Folded {
    verdict: Verdict,
    pub subject: Phrase,
    pub why: Phrase,
    /// The known arguments of a read.
    pub arguments: Option<Entry>,
}

impl Folded {
    fn new(resource: &Resource, subject: Phrase) -> Self {
        let arguments = Some(Entry::block(resource)).filter(Entry::has_body);
        Self { verdict: resource.verdict(), subject, why: wording::why_folded(resource), arguments }
    }

    pub fn into_lines(self) -> Vec<Line> {
        let (tone, title) =
            if self.verdict == Verdict::Likely { (Tone::Warning, "Likely noise") } else { (Tone::Quiet, "Noise") };
        let line = Line::comment(tone, COMMENT, say![title, ": ", self.subject, " (", self.why, ")"]);
        [line].into_iter().chain(self.arguments.into_iter().flat_map(Entry::into_lines)).collect()
    }
}

impl PlanOutline<'_> {
    pub fn change(self, group: &Group) -> Entry {
        let resource = &self.0.resources[group.first];
        let mut entry = Entry::resource(resource, wording::heading(resource, self.0.is_opentofu));
        let more = (!group.others.is_empty()).then(|| say![", with ", group.others.len(), " more"]);
        if more.is_some() {
            let heading = say!["The same change is made to ", plural(group.others.len(), "other resource"), ":"];
            let addresses = group.others.iter().map(|other| say!["  ", &self.0.resources[*other].address]);
            entry
                .alike
                .extend([heading].into_iter().chain(addresses).map(|text| Line::comment(Tone::Heading, COMMENT, text)));
        }
        // What is destroyed is named in a list of its own.
        if !resource.is_destroyed() {
            entry.brief = say![&resource.address, ": ", wording::participle(resource), more];
        }
        entry
    }

    pub fn invocations(self) -> impl Iterator<Item = Entry> {
        self.0.invocations.iter().map(Entry::invocation)
    }

    pub fn deferred(self) -> impl Iterator<Item = Entry> {
        self.0.deferred.iter().map(|resource| {
            let mut entry = Entry::resource(resource, (say![wording::name(resource), " was deferred"], Vec::new()));
            entry.importance = Importance::Create;
            entry
        })
    }

    pub fn drift(self) -> impl Iterator<Item = Entry> {
        self.0.drift.iter().map(|resource| {
            let heading = wording::drift_heading(resource);
            let mut entry = match resource.verdict() {
                Verdict::Real => Entry::resource(resource, heading),
                _ => Entry::bare(Importance::Delete, Phrase::default(), Folded::new(resource, heading.0).into_lines()),
            };
            (entry.importance, entry.brief) = (Importance::Delete, say![&resource.address]);
            entry
        })
    }

    pub fn outputs(self) -> Option<Entry> {
        let mut lines = Vec::new();
        change::fields(&mut lines, STEP, &self.0.outputs);
        (!lines.is_empty())
            .then(|| Entry::bare(Importance::Update, say![plural(self.0.outputs.len(), "output"), " changed"], lines))
    }

    pub fn likely(self) -> impl Iterator<Item = Folded> {
        self.0.with_verdict(Verdict::Likely).map(|resource| Folded::new(resource, wording::name(resource)))
    }

    /// Each noise resource with its reasons, or each type when there are many.
    pub fn noise(self) -> Vec<Folded> {
        let resources: Vec<_> = self.0.with_verdict(Verdict::Noise).collect();
        if resources.len() <= MAX_NAMED_NOISE {
            return resources.into_iter().map(|resource| Folded::new(resource, wording::name(resource))).collect();
        }
        let mut types: IndexMap<_, Vec<&Resource>> = IndexMap::new();
        resources.into_iter().for_each(|resource| types.entry(&resource.type_name).or_default().push(resource));
        let of_type = |(name, resources): (_, Vec<&Resource>)| Folded {
            verdict: Verdict::Noise,
            subject: plural(resources.len(), say![name, " resource"]),
            why: wording::folds(resources.iter().flat_map(|resource| &resource.diff.folds), Verdict::Noise).into(),
            arguments: None,
        };
        types.into_iter().map(of_type).collect()
    }

    /// The cells under [`COLUMNS`]. Add, change and destroy count real changes.
    pub fn row(self, trust: Trust) -> [String; 6] {
        let Counts { add, change, destroy, .. } = Counts::of([self.0], Verdict::Real);
        let Summary { likely, noise, .. } = Summary::of(&self.0.resources);
        let result = match Headline::of(std::slice::from_ref(self.0), trust) {
            Headline::Failed if self.0.problem().is_some() => "UNREADABLE",
            Headline::Failed => "ERRORED",
            Headline::Real { .. } | Headline::OtherChanges => "changes",
            Headline::Likely(_) => "likely noise",
            Headline::NoChanges => "no changes",
            Headline::OnlyNoise if self.0.notices.is_empty() => "noise",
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
