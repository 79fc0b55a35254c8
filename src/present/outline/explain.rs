//! Every folded difference, with its old and new value, its reason and the rule behind it.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::phrase::{say, when};
use super::{Length, Line, Marker, Phrase, PlanOutline, change, wording};
use crate::present::report::{Fold, Label, Reorder, Report, Resource, Subject};
use crate::rules::{Citation, Layer};

/// Where a fold's values stand, under its path.
const VALUES: usize = 12;

#[derive(Default)]
struct Explanation<'r> {
    lines: Vec<Line>,
    /// The rules cited so far.
    rules: IndexMap<String, &'r Citation>,
}

pub(crate) fn lines(report: &Report) -> Vec<Line> {
    let mut out = Explanation::default();
    for plan in &report.plans {
        if report.plans.len() > 1 {
            out.put(0, format!("===== {} =====", plan.name));
        }
        out.lines.extend(PlanOutline { plan, length: Length::Full }.notices());
        for resource in plan.asked_for(Subject::Drift, &plan.drift) {
            out.resource(resource, ", drift");
        }
        for resource in plan.asked_for(Subject::Resource, &plan.resources).chain(&plan.deferred) {
            out.resource(resource, "");
        }
    }
    if report.plans.iter().all(|plan| plan.folds().next().is_none()) {
        out.put(0, "Nothing was hidden.".to_owned());
    }
    for (source, rule) in std::mem::take(&mut out.rules) {
        out.put(0, format!("[{source}] {}", rule.reason.as_deref().unwrap_or("gives no reason")));
        if let Some(link) = &rule.evidence {
            out.put(2, link.clone());
        }
    }
    out.lines.extend(wording::left_out(&report.plans).map(|words| Line::new(Marker::None, 0, words.to_string())));
    for rule in unmatched(report) {
        out.put(0, format!("[{}] matched nothing: no changed resource has its path", source(rule)));
    }

    out.lines.pop_if(|line| line.text.is_empty());
    out.lines
}

impl<'r> Explanation<'r> {
    fn put(&mut self, indent: usize, text: String) {
        self.lines.push(Line::new(Marker::None, indent, text));
    }

    fn resource(&mut self, resource: &'r Resource, kind: &str) {
        if resource.diff.folds.is_empty() && resource.copies_of.is_empty() {
            return;
        }
        self.put(0, format!("{} ({}{kind})", wording::name(resource), wording::verdict(resource.verdict)));
        for fold in &resource.diff.folds {
            self.fold(fold);
        }
        let copies = resource.copies_of.iter().map(|origin| format!("masked  a copy of {origin}"));
        let effects = resource.effects().into_iter().map(|effect| format!("effect  applying it {effect}"));
        self.lines.extend(copies.chain(effects).map(|text| Line::new(Marker::None, 2, text)));

        self.lines.push(Line::blank());
    }

    fn fold(&mut self, fold: &'r Fold) {
        let cited = fold.excuse.relied_on().map(|rule| say![" [", source(rule), "]"]);
        self.rules.extend(fold.excuse.relied_on().map(|rule| (source(rule), rule)));
        let words = say![when(!fold.path.is_root(), say![&fold.path, ": "]), wording::reason(fold), cited];
        self.put(2, format!("{:6}  {words}", wording::verdict(fold.verdict())));
        if let Some(values) = &fold.values {
            change::folded_values(&mut self.lines, VALUES, &values.unpack());
        }

        if let Some(Reorder { stored_order, new_order, .. }) = fold.reorder() {
            let mut old_order = new_order.clone();
            old_order.sort_unstable();
            for (marker, order) in [(Marker::Remove, &old_order), (Marker::Add, new_order)] {
                let label = |at: usize| wording::label(stored_order.get(at).unwrap_or(&Label::Index(at)));
                let labels = Phrase::join(order.iter().map(|at| label(*at as usize)), "; ");
                self.lines.push(Line::new(marker, VALUES, labels.to_string()));
            }
        }
    }
}

/// The project's rules that can have had no effect, as with a mistyped path.
fn unmatched(report: &Report) -> impl Iterator<Item = &Citation> {
    let matched: HashSet<_> = report.plans.iter().flat_map(|plan| &plan.matched_own_rules).collect();
    let all = report.plans.iter().map(|plan| &*plan.own_rules).find(|rules| !rules.is_empty()).unwrap_or_default();
    all.iter().filter(move |rule| !matched.contains(rule)).map(|rule| &**rule)
}

fn source(rule: &Citation) -> String {
    match (rule.layer, rule.line) {
        (Layer::Pack, Some(line)) => format!("rules/{}.toml:{line}", rule.source),
        (_, Some(line)) => format!("{}:{line}", rule.source),
        (_, None) => rule.source.clone(),
    }
}
