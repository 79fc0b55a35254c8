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
pub(crate) struct PlanOutline<'r> {
    pub plan: &'r PlanReport,
    /// One entry for each resource, with nothing shortened.
    pub is_full: bool,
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
    fn new(resource: &Resource, subject: Phrase) -> Self {
        let arguments = Some(Entry::block(resource)).filter(Entry::has_body);
        Self {
            verdict: resource.verdict(),
            subject,
            why: wording::why_folded(&[resource]),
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
    pub fn notices(self) -> impl Iterator<Item = Line> {
        self.plan.notices.iter().flat_map(|notice| {
            let (words, rest) = wording::notice(notice);
            let quoted = wording::quoted(notice).iter().map(|text| Line::comment(Tone::Plain, 0, format!("│ {text}")));
            [Line::comment(Tone::Warning, 0, say![words, rest])].into_iter().chain(quoted)
        })
    }

    pub fn changes(self, groups: impl Iterator<Item = &'r Group>) -> impl Iterator<Item = Entry> {
        groups.flat_map(move |group| {
            let (together, apart) =
                if self.is_full { (&[][..], &group.others[..]) } else { (&group.others[..], &[][..]) };
            let alone = apart.iter().map(move |other| self.change(&Group { first: *other, others: Vec::new() }));
            [self.change(&Group { first: group.first, others: together.to_vec() })].into_iter().chain(alone)
        })
    }

    fn change(self, group: &Group) -> Entry {
        let resource = &self.plan.resources[group.first];
        let mut entry = Entry::resource(resource, wording::heading(resource, self.plan.is_opentofu));
        let more = (!group.others.is_empty()).then(|| say![", with ", group.others.len(), " more"]);
        if more.is_some() {
            let heading = say!["The same change is made to ", plural(group.others.len(), "other resource"), ":"];
            let addresses = group.others.iter().map(|other| &self.plan.resources[*other]).map(|other| {
                say!["  ", &other.address, wording::object_label(other).map(|label| say![" (", label, ")"])]
            });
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
        self.plan.invocations.iter().map(Entry::invocation)
    }

    pub fn deferred(self) -> impl Iterator<Item = Entry> {
        self.plan.deferred.iter().map(|resource| {
            let mut entry = Entry::resource(resource, (say![wording::name(resource), " was deferred"], Vec::new()));
            entry.importance = Importance::Create;
            entry
        })
    }

    pub fn drift(self) -> impl Iterator<Item = Entry> {
        self.plan.drift.iter().map(|resource| {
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
        change::fields(&mut lines, STEP, &self.plan.outputs);
        (!lines.is_empty()).then(|| {
            Entry::bare(Importance::Update, say![plural(self.plan.outputs.len(), "output"), " changed"], lines)
        })
    }

    pub fn likely(self) -> impl Iterator<Item = Folded> {
        self.plan.with_verdict(Verdict::Likely).map(|resource| Folded::new(resource, wording::name(resource)))
    }

    /// Each noise resource with its reasons, or each type when there are many.
    pub fn noise(self) -> Vec<Folded> {
        let resources: Vec<_> = self.plan.with_verdict(Verdict::Noise).collect();
        if resources.len() <= MAX_NAMED_NOISE || self.is_full {
            return resources.into_iter().map(|resource| Folded::new(resource, wording::name(resource))).collect();
        }
        let mut types: IndexMap<_, Vec<&Resource>> = IndexMap::new();
        resources
            .into_iter()
            .for_each(|resource| types.entry((&resource.type_name, resource.effects())).or_default().push(resource));
        let of_type = |((name, effects), resources): ((_, Vec<&str>), Vec<&Resource>)| Folded {
            count: resources.len(),
            has_effect: !effects.is_empty(),
            verdict: Verdict::Noise,
            subject: plural(resources.len(), say![name, " resource"]),
            why: wording::why_folded(&resources),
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
