//! Every folded difference, with its reason and the rule behind it.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::json;
use crate::outline::wording;
use crate::report::Report;
use crate::rules::{Citation, Layer};

pub(super) fn lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rules: IndexMap<String, &Citation> = IndexMap::new();
    for plan in &report.plans {
        lines.extend((report.plans.len() > 1).then(|| format!("===== {} =====", plan.name)));
        lines.extend(plan.notices.iter().map(wording::notice).map(|(words, rest)| format!("# {words}{rest}")));
        let drift = plan.drift.iter().map(|resource| (resource, ", drift"));
        let planned = plan.resources.iter().chain(&plan.deferred).map(|resource| (resource, ""));
        for (resource, kind) in drift.chain(planned).filter(|(resource, _)| !resource.diff.folds.is_empty()) {
            lines.push(format!("{} ({}{kind})", wording::name(resource), json::verdict(resource.verdict())));
            for fold in &resource.diff.folds {
                let cited = fold
                    .excuse
                    .relied_on()
                    .map(|rule| format!(" [{}]", rules.entry(source(rule)).insert_entry(rule).key()));
                let path = if fold.path.is_root() { String::new() } else { format!("{}: ", fold.path) };
                lines.push(format!(
                    "  {:6}  {path}{}{}",
                    json::verdict(fold.verdict()),
                    wording::reason(fold),
                    cited.unwrap_or_default()
                ));
            }
            lines.push(String::new());
        }
    }
    if report.plans.iter().all(|plan| plan.folds().next().is_none()) {
        lines.push("Nothing was hidden.".to_owned());
    }
    for (source, rule) in rules {
        lines.push(format!("[{source}] {}", rule.reason.as_deref().unwrap_or("gives no reason")));
        lines.extend(rule.evidence.as_ref().map(|link| format!("  {link}")));
    }
    lines.extend(
        unmatched(report).map(|rule| format!("[{}] matched nothing: no changed resource has its path", source(rule))),
    );
    lines.pop_if(|line| line.is_empty());
    lines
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
