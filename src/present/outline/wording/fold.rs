//! What was folded, and why.

use std::borrow::Cow;

use indexmap::IndexMap;

use crate::hcl::{key, quote};
use crate::policy::{Doubt, Excuse, Habit, Reason, Verdict};
use crate::present::mask::{Masked, MaskedAddress};
use crate::present::outline::inline::Length;
use crate::present::outline::phrase::{Phrase, say, when};
use crate::present::outline::short::unbroken;
use crate::present::report::{Fold, FoldDetail, Resource};
use crate::rules::{CONVENTIONS, Equivalence};
use crate::value::Layout;

/// Names in one phrase of a summary; `explain` has them all.
const MAX_NAMES: usize = 5;
const MAX_COMPUTED_DEPTH: usize = 5;
pub(crate) const ORDER_CAME_BACK: &str = "an apply did not change this order; if order matters, yours is not in force";

pub(crate) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Real => "real",
        Verdict::Likely => "likely",
        Verdict::Noise => "noise",
    }
}

/// A shorter [`reason`], which does not say that no rule is known.
fn short_reason(fold: &Fold) -> Phrase {
    let words = match fold.excuse.reason() {
        Reason::ZeroForNull | Reason::EmptyForNull => say!["empty either way"],
        Reason::ServerDefault => say!["at the default"],
        Reason::Computed => say!["left to the provider"],
        Reason::Merged => say!["merge to the same"],
        Reason::Repeats(name) => say!["follows ", name.to_string()],
        _ => what(fold),
    };
    let came_back = matches!(fold.excuse.reason(), Reason::Reordered { came_back: true, .. });
    Phrase::join([words, when(came_back || fold.excuse.doubt() != Some(&Doubt::NoRule), doubt(&fold.excuse))], "; ")
}

/// What a folded difference is and why it may be doubted, to follow its path.
pub(crate) fn reason(fold: &Fold) -> Phrase {
    say![what(fold), doubt(&fold.excuse).map(|doubt| say!["; ", doubt])]
}

fn what(fold: &Fold) -> Phrase {
    let detail = || match fold.detail.as_deref() {
        Some(FoldDetail::Causes(causes)) => Phrase::join(causes, ", "),
        Some(FoldDetail::Field(name)) => name.into(),
        Some(FoldDetail::Reorder(_)) | None => Phrase::default(),
    };
    match fold.excuse.reason() {
        Reason::Reordered { came_back: true, .. } if fold.verdict() == Verdict::Noise => {
            say!["reordered; the server returns its own order"]
        }
        Reason::Reordered { .. } => say!["reordered"],
        Reason::ReadBack(habit) => say![read_back(*habit)],
        Reason::Recomputed => say!["recomputed, and the same last time"],
        Reason::Renewed => say!["set by the provider, and new after the replacement"],
        Reason::ZeroForNull => say!["swapped between null and a zero value"],
        Reason::ServerDefault => say!["left to the server's default"],
        Reason::SameNumber => say!["spelled with other digits"],
        Reason::Computed => say!["computed by the provider, known after apply"],
        Reason::StayedAtIndex => say!["set only by the provider, left at an index"],
        Reason::MarkMoved => say!["moved without the sensitive mark"],
        Reason::Layout(layout) => say!["reformatted in ", kinds_of(*layout)],
        Reason::EmptyForNull => say!["swapped between empty and null"],
        Reason::LetterCase => say!["spelled in another case"],
        Reason::Respelled(Equivalence::SwitchedOff) => say!["swapped between a block that is switched off and none"],
        Reason::Respelled(Equivalence::Unset) => say!["swapped between unset and a value that means no more"],
        Reason::Alias => say!["called by another name for the same value"],
        Reason::Respelled(kind) => say!["respelled, ", super::hint(*kind)],
        Reason::Merged => say!["split or laid out anew, which the merged result does not show"],
        Reason::SingleForList => say!["swapped between a value and a list"],
        Reason::Repeats(name) => say!["changed just as ", name.to_string(), " did"],
        Reason::Ignored => say!["ignored by a rule"],
        Reason::FollowsNoise if fold.path.is_root() => say!["read again only because of noise in ", detail()],
        Reason::FollowsNoise => say!["known after apply only because of noise in ", detail()],
        Reason::NothingVisible => say!["an update with no visible difference"],
        Reason::NewField => say!["has a field that tfsift does not know, ", detail()],
    }
}

fn read_back(habit: Habit) -> &'static str {
    match habit {
        Habit::Respells | Habit::Completes => "came back: the server spells it otherwise",
        Habit::DropsEmptyBlock => "empty, and not read back; if an empty block means something, it is not in force",
        Habit::Keeps => "not removed by an apply: a default, or a removal that failed",
        Habit::Differs => "read back in place of what is set, which a rule accepts",
    }
}

fn kinds_of(Layout { whitespace, key_order, escapes, style, words }: Layout) -> Phrase {
    let kinds = [
        (key_order, "key order"),
        (escapes, "escapes"),
        (style, "quotes or style"),
        (words, "comments or markers"),
        (whitespace, "whitespace"),
    ];
    Phrase::join(kinds.into_iter().filter(|(differs, _)| *differs).map(|(_, kind)| kind), " and ")
}

fn doubt(excuse: &Excuse) -> Option<Phrase> {
    Some(match (excuse.doubt()?, excuse.reason()) {
        (Doubt::NoRule, Reason::Reordered { came_back: true, .. }) => say![ORDER_CAME_BACK],
        (Doubt::NoRule, Reason::ReadBack(Habit::Keeps | Habit::DropsEmptyBlock)) => return None,
        (Doubt::NoRule, Reason::Reordered { .. }) => say!["no rule says whether their order matters"],
        (Doubt::NoRule, Reason::Layout(_)) => say!["no rule says whether it is parsed"],
        (Doubt::NoRule, Reason::ZeroForNull) => say!["no rule says whether the provider tells them apart"],
        (Doubt::NoRule, _) => say!["the rule is unproven"],
        (Doubt::Verbatim, _) => say!["a program receives this text as it is"],
        (Doubt::OpenCondition(field), _) => {
            say!["their order may matter, as a ", field.to_string(), " is not yet known"]
        }
        (Doubt::FirstChanged, _) => say!["another block is now first, which may matter"],
        (Doubt::Unseen | Doubt::PossibleEdit, _) => return None,
    })
}

/// How many elements were reordered, and what they are.
type Reordered = Option<(usize, &'static str)>;

/// The names of a path, and its old value where that must stay in sight.
type Subject<'f> = (Vec<&'f Masked>, Option<String>);

/// The folds of one verdict on one line, such as `12 task blocks reordered`. `None` if there are none.
pub(crate) fn folds<'f>(folds: impl IntoIterator<Item = &'f Fold>, verdict: Verdict, length: Length) -> Option<Phrase> {
    let mut kinds: IndexMap<_, (&Fold, IndexMap<Subject, Reordered>), foldhash::fast::RandomState> =
        IndexMap::default();
    for fold in folds.into_iter().filter(|fold| fold.verdict() == verdict && *fold.excuse.reason() != Reason::Renewed) {
        // A doubt names its whole path; proven noise needs only the last name.
        let mut names = fold.path.names();
        match fold.excuse.reason() {
            Reason::Repeats(_) => names.truncate(1),
            // Nobody reads hundreds of these, and their attribute says where they are.
            Reason::Computed | Reason::Recomputed if length == Length::Short && names.len() > MAX_COMPUTED_DEPTH => {
                names.truncate(1)
            }
            _ if verdict == Verdict::Likely => {}
            _ => drop(names.drain(..names.len().saturating_sub(1))),
        }
        let kind = (&fold.excuse, if fold.reorder().is_some() { None } else { fold.detail.as_ref() });
        let kept = match (fold.excuse.reason(), &fold.values) {
            (Reason::ReadBack(Habit::Keeps | Habit::Differs), Some(values)) if verdict == Verdict::Likely => {
                Some(unbroken(&values.unpack().before))
            }
            _ => None,
        };
        let reordered = kinds.entry(kind).or_insert((fold, IndexMap::new())).1.entry((names, kept)).or_default();
        if let Some(reorder) = fold.reorder() {
            reordered.get_or_insert((0, if reorder.are_blocks { " blocks" } else { " elements" })).0 += reorder.count;
        }
    }
    let subject = |((names, kept), reordered): (&Subject, &Reordered)| {
        let mut path = names.iter().map(|name| key(name)).collect::<Vec<_>>().join(".");
        path.extend(kept.iter().map(|value| format!(" = {value}")));
        reordered.map_or_else(|| say![path.clone()], |(count, noun)| say![count, " ", path.clone(), noun])
    };
    let phrases = kinds.into_values().map(|(first, places)| {
        let reason = if length == Length::Short { short_reason } else { reason };
        let named = if places.len() > MAX_NAMES { MAX_NAMES - 1 } else { places.len() };
        let more = when(named < places.len(), say![places.len() - named, " more"]);
        let subjects = Phrase::join(places.iter().take(named).map(subject).chain([more]), ", ");
        Phrase::join([subjects, reason(first)], " ")
    });
    Some(Phrase::join(phrases, "; ")).filter(|line| !line.is_empty())
}

/// Why resources that are not real have their verdict, and anything that applying them still does. They share both.
pub(crate) fn why_folded(resources: &[&Resource], length: Length) -> Phrase {
    let Some(first) = resources.first() else { return Phrase::default() };
    let effects = first.effects().into_iter().map(|effect| say!["applying it ", effect.to_owned()]);
    if let (Some(fraction), Length::Short) = (&first.fraction, length) {
        let words = say!["no known value differs; probably only the precision of a number does, such as ", &**fraction];
        return Phrase::join([words].into_iter().chain(effects), "; ");
    }
    // Instances follow from the noise in their own modules.
    let with_any_key = |fold: &Fold| match fold.detail.as_deref() {
        Some(FoldDetail::Causes(causes)) if resources.len() > 1 => {
            let causes = FoldDetail::Causes(causes.iter().map(MaskedAddress::block).collect());
            Some(Fold { detail: Some(Box::new(causes)), ..fold.clone() })
        }
        _ => None,
    };
    let all = resources.iter().flat_map(|resource| &resource.diff.folds);
    let all: Vec<_> = all.map(|fold| with_any_key(fold).map_or(Cow::Borrowed(fold), Cow::Owned)).collect();
    Phrase::join(folds(all.iter().map(|fold| &**fold), first.verdict, length).into_iter().chain(effects), "; ")
}

/// What only the provider sets and a replacement makes anew, with the old value of an address that others may rely on.
pub(crate) fn renewed(resource: &Resource, length: Length) -> Option<Phrase> {
    let mut names = resource.renewed();

    // That a new object has a new id goes without saying, as does all that is new with each update of its type.
    let is_expected = |name: &String| resource.is_routine() || CONVENTIONS.identity.contains(name);
    if length == Length::Short && names.iter().all(|(name, old)| old.is_none() && is_expected(name)) {
        return None;
    }
    names.sort_by_key(|(_, old)| old.is_none());
    let named = names.iter().filter(|(_, old)| old.is_some()).count().max(MAX_NAMES);
    let more = when(names.len() > named, say![names.len().saturating_sub(named), " more"]);
    let names =
        names.into_iter().take(named).map(|(name, old)| say![name, old.map(|old| say![" (now ", quote(&old), ")"])]);
    let title = if resource.action.is_replacement() { "(will be new: " } else { "(may change: " };
    Some(Phrase::join(names.chain([more]), ", ")).filter(|names| !names.is_empty()).map(|names| say![title, names, ")"])
}
