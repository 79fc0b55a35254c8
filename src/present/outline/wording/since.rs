//! What is said of how plans differ from earlier ones.

use std::collections::BTreeMap;

use crate::analyze::since::Standing;
use crate::plan::Action;
use crate::present::outline::phrase::{Phrase, first_of, plural, say, when};
use crate::present::report::{Departure, Report, Subject, Trust};

/// Paths named for one resource.
const MAX_PATHS: usize = 5;

/// `None` unless the report is held against an earlier run, and has not failed.
pub(crate) fn verdict(report: &Report, trust: Trust) -> Option<Phrase> {
    let all: Vec<_> = report.plans.iter().filter_map(|plan| plan.since.as_ref()).collect();
    let (doubted, sure): (Vec<_>, Vec<_>) =
        all.iter().flat_map(|since| &since.departures).partition(|it| it.may_hide_edit);
    let counts = counts(sure.iter().map(|it| it.standing), all.iter().map(|since| since.same).sum());
    let advice = when(trust == Trust::Proven, " (if the commit is pinned, say so with --same-source)");
    let doubted = when(!doubted.is_empty(), say![doubted.len(), " likely the same", advice]);
    let missing = report.missing_stacks.len();
    let counts =
        Phrase::join([counts, doubted, when(missing > 0, say![plural(missing, "stack"), " without a plan"])], ", ");

    let words = match (report.does_more(trust), sure.iter().any(|it| it.does_more(trust))) {
        (true, true) => "Does more than the earlier plan",
        (true, false) => "May do more than the earlier plan",
        (false, _) => "Does no more than the earlier plan",
    };
    if all.is_empty() || report.has_errors() { None } else { Some(Phrase::join([say![words], counts], ": ")) }
}

/// `1 new, 2 gone, 7 the same`.
pub(crate) fn counts(standings: impl Iterator<Item = Standing>, same: usize) -> Phrase {
    let mut counts: BTreeMap<Standing, usize> = BTreeMap::new();
    for standing in standings {
        *counts.entry(standing).or_default() += 1;
    }
    let counts = counts.into_iter().map(|(standing, count)| say![count, " ", word(standing)]);
    Phrase::join(counts.chain([when(same > 0, say![same, " the same"])]), ", ")
}

pub(crate) fn word(standing: Standing) -> &'static str {
    match standing {
        Standing::New => "new",
        Standing::Altered => "altered",
        Standing::Reduced => "reduced",
        Standing::Gone => "gone",
    }
}

pub(crate) fn title(standing: Standing) -> &'static str {
    match standing {
        Standing::New => "New: ",
        Standing::Altered => "Altered: ",
        Standing::Reduced => "Reduced: ",
        Standing::Gone => "Gone: ",
    }
}

pub(crate) fn difference(difference: &Departure) -> Phrase {
    let kind = match difference.subject {
        Subject::Resource | Subject::Invocation => "",
        Subject::Drift => "the drift of ",
        Subject::Output => "output ",
    };
    let deposed = difference.deposed.as_ref().map(|key| say![" (deposed object ", key, ")"]);
    let name = say![kind, &difference.name, deposed];
    let deeds = match (difference.actions.before, difference.actions.after) {
        _ if difference.subject == Subject::Drift => None,
        (Some(old), Some(new)) if old != new => Some(say![" is now ", deed(new), ", and was to be ", deed(old)]),
        (Some(old), None) => Some(say![" is no longer ", deed(old)]),
        (None, Some(new)) => Some(say![" is ", deed(new)]),
        _ => None,
    };
    let paths = first_of(MAX_PATHS, difference.paths.iter());

    let before_paths = match (difference.standing, &deeds) {
        _ if paths.is_empty() => "",
        (Standing::Reduced, Some(_)) => "; it no longer changes ",
        (Standing::Reduced, None) => " no longer changes ",
        _ => ", in ",
    };
    if difference.may_hide_edit {
        let place = if paths.is_empty() { say!["it"] } else { paths };
        return say!["Likely the same: ", name, ", but an edit to ", place, " would not show"];
    }
    let likely = when(difference.is_only_likely, " (likely noise)");
    say![title(difference.standing), name, deeds, before_paths, paths, likely]
}

pub(crate) fn missing_stack(name: &str) -> Phrase {
    say![title(Standing::Gone), "the stack ", name.to_owned(), " has no plan now"]
}

pub(crate) fn deed(action: Action) -> &'static str {
    match action {
        Action::NoOp => "moved or imported",
        Action::Create => "created",
        Action::Read => "read",
        Action::Update => "updated",
        Action::Delete => "destroyed",
        Action::DeleteThenCreate => "replaced",
        Action::CreateThenDelete => "replaced, new object first",
        Action::Forget => "forgotten",
        Action::CreateAndForget => "created anew and forgotten",
        Action::Other => "changed",
    }
}
