//! Every folded difference, with its old and new value, its reason and the rule behind it.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::json;
use crate::present::outline;
use crate::present::outline::{Length, Line, Marker, Phrase, PlanOutline, wording};
use crate::present::report::{Fold, Label, Reorder, Report, Resource};
use crate::rules::{Citation, Layer};

/// Where a fold's values stand, under its path.
const VALUES: usize = 12;

#[derive(Default)]
struct Page<'r> {
    lines: Vec<Line>,
    /// The rules cited so far.
    rules: IndexMap<String, &'r Citation>,
}

pub(super) fn lines(report: &Report) -> Vec<Line> {
    let mut page = Page::default();
    for plan in &report.plans {
        if report.plans.len() > 1 {
            page.put(0, format!("===== {} =====", plan.name));
        }
        page.lines.extend(PlanOutline { plan, length: Length::Full }.notices());
        plan.drift.iter().for_each(|resource| page.resource(resource, ", drift"));
        plan.resources.iter().chain(&plan.deferred).for_each(|resource| page.resource(resource, ""));
    }
    if report.plans.iter().all(|plan| plan.folds().next().is_none()) {
        page.put(0, "Nothing was hidden.".to_owned());
    }
    for (source, rule) in std::mem::take(&mut page.rules) {
        page.put(0, format!("[{source}] {}", rule.reason.as_deref().unwrap_or("gives no reason")));
        rule.evidence.iter().for_each(|link| page.put(2, link.clone()));
    }
    unmatched(report)
        .for_each(|rule| page.put(0, format!("[{}] matched nothing: no changed resource has its path", source(rule))));
    page.lines.pop_if(|line| line.text.is_empty());
    page.lines
}

impl<'r> Page<'r> {
    fn put(&mut self, indent: usize, text: String) {
        self.lines.push(Line::new(Marker::None, indent, text));
    }

    fn resource(&mut self, resource: &'r Resource, kind: &str) {
        if resource.diff.folds.is_empty() && resource.copies_of.is_empty() {
            return;
        }
        self.put(0, format!("{} ({}{kind})", wording::name(resource), json::verdict(resource.verdict)));
        resource.diff.folds.iter().for_each(|fold| self.fold(fold));
        resource.copies_of.iter().for_each(|origin| self.put(2, format!("masked  a copy of {origin}")));
        resource.effects().into_iter().for_each(|effect| self.put(2, format!("effect  applying it {effect}")));
        self.lines.push(Line::blank());
    }

    fn fold(&mut self, fold: &'r Fold) {
        let cited = fold
            .excuse
            .relied_on()
            .map(|rule| format!(" [{}]", self.rules.entry(source(rule)).insert_entry(rule).key()));
        let path = if fold.path.is_root() { String::new() } else { format!("{}: ", fold.path) };
        self.put(
            2,
            format!(
                "{:6}  {path}{}{}",
                json::verdict(fold.verdict()),
                wording::reason(fold),
                cited.unwrap_or_default()
            ),
        );
        fold.values.iter().for_each(|values| outline::folded_values(&mut self.lines, VALUES, &values.unpack_pair()));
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
