//! The report as Terraform would print it, for a terminal or a log.

use std::io;

use super::options::Options;
use crate::escape::escape;
use crate::present::outline::wording::{DRIFT, NO_CHANGES};
use crate::present::outline::{
    COLUMNS, Entry, Folded, Gravity, Length, Line, Overview, PlanOutline, Row, Tone, say, when, wording,
};
use crate::present::report::{Headline, PlanReport, Report, Trust};

/// Hands each line on as soon as it is known, with a blank one between parts.
struct Printer<'p> {
    write: &'p mut dyn FnMut(&Line) -> io::Result<()>,
    lines_written: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Audience {
    Person,
    Atlantis,
}

pub(super) fn write(
    report: &Report,
    options: &Options,
    audience: Audience,
    write: &mut dyn FnMut(&Line) -> io::Result<()>,
) -> io::Result<()> {
    let (plans, trust) = (report.plans.as_slice(), options.trust);
    let mut printer = Printer { write, lines_written: 0 };
    printer.part(denials(plans))?;
    for outline in plans.iter().map(|plan| PlanOutline { plan, length: options.length() }).filter(|it| !it.is_empty()) {
        let name = &outline.plan.name;
        if plans.len() > 1 {
            printer.part([Line::comment(Tone::Heading, 0, format!("===== {name} ====="))])?;
        }
        printer.plan(outline)?;
    }
    let missing = report.missing_stacks.iter().map(|name| wording::since::missing_stack(name));
    printer.part(missing.map(|words| Line::comment(Tone::Warning, 2, words)))?;
    let notes = wording::own_rules(plans).into_iter().chain(wording::left_out(plans));
    printer.part(notes.map(|note| Line::comment(Tone::Warning, 2, note)))?;
    let mut closing = Vec::new();
    if !options.full && Overview::is_wanted(plans, printer.lines_written) {
        closing = overview(plans);
    }
    if plans.len() > 1 {
        printer.part(closing.drain(..))?;
        printer.part(table(plans, trust))?;
    }
    let totals: Vec<_> = wording::plan_line(plans).into_iter().chain(wording::real_line(plans)).collect();
    let last = match Headline::of(plans, trust) {
        Headline::NoChanges => Some(say![NO_CHANGES]),
        Headline::Failed if !totals.is_empty() => Some(say!["# Error: these counts are partial; see the error above."]),
        // Without Terraform's own sentence, Atlantis waits for an apply.
        Headline::OnlyWarnings if audience == Audience::Atlantis => {
            Some(say![NO_CHANGES, " But see the warning above."])
        }
        Headline::OnlyWarnings => Some(say!["Nothing to apply, but see the warning above."]),
        _ => None,
    };
    let since = wording::since::verdict(report, trust).map(|words| say![words, "."]);
    closing.extend(totals.into_iter().chain(last).chain(since).map(Line::summary));
    printer.part(closing)
}

impl Printer<'_> {
    fn part(&mut self, lines: impl IntoIterator<Item = Line>) -> io::Result<()> {
        for (at, line) in lines.into_iter().enumerate() {
            if at == 0 && self.lines_written > 0 {
                (self.write)(&Line::blank())?;
                self.lines_written += 1;
            }
            (self.write)(&line)?;
            self.lines_written += 1;
        }
        Ok(())
    }

    fn entries(&mut self, mut entries: impl Iterator<Item = Entry>) -> io::Result<()> {
        entries.try_for_each(|entry| self.part(entry.into_lines()))
    }

    fn plan(&mut self, outline: PlanOutline) -> io::Result<()> {
        let plan = outline.plan;
        self.part(outline.notices())?;
        self.part(outline.differences().map(|words| Line::comment(Tone::Warning, 2, words)))?;

        self.entries(outline.deferred())?;
        let drift = outline.drift();
        if !drift.is_empty() {
            self.part([Line::summary(DRIFT)])?;
            self.entries(drift.into_iter())?;
            self.part([Line::summary(match plan.is_refresh_only {
                true => say!["This is a refresh-only plan: applying it records these changes in the state."],
                false => say![wording::tool(plan), " will perform the following actions:"],
            })])?;
        }
        for mut chapter in outline.chapters() {
            let title = chapter.title.map(|title| Line::comment(Tone::Heading, 0, say!["--- ", title, " ---"]));
            self.part(title.into_iter().chain(chapter.entries.next().into_iter().flat_map(Entry::into_lines)))?;
            self.entries(chapter.entries)?;
        }
        self.entries(outline.invocations())?;
        self.part(outline.likely().chain(outline.noise()).flat_map(Folded::into_lines))?;
        let outputs = outline
            .outputs()
            .map(|outputs| [vec![Line::summary("Changes to Outputs:")], outputs.into_lines()].concat());
        self.part(outputs.unwrap_or_default())
    }
}

fn overview(plans: &[PlanReport]) -> Vec<Line> {
    let rows = Overview::of(plans).rows;
    let width = rows.iter().map(|row| row.gravity.title().len()).max().unwrap_or_default();
    let line = |row: &Row| {
        let tone = if row.gravity <= Gravity::UndoesDrift { Tone::Warning } else { Tone::Plain };
        Line::comment(tone, 0, format!("{:width$}  {}", row.gravity.title(), row.words))
    };
    rows.iter().map(line).collect()
}

fn denials(plans: &[PlanReport]) -> Vec<Line> {
    let title = wording::guard::denied(plans).map(|words| Line::comment(Tone::Warning, 0, say![words, ":"]));
    let names = plans.iter().flat_map(|plan| {
        let stack = when(plans.len() > 1, say![plan.name.clone(), ": "]);
        let line = move |words| Line::comment(Tone::Warning, 0, say!["  ", stack.clone(), words]);
        PlanOutline { plan, length: Length::Short }.denials().map(line)
    });
    title.into_iter().chain(names).collect()
}

fn table(plans: &[PlanReport], trust: Trust) -> Vec<Line> {
    let header = ("Stack".to_owned(), COLUMNS.map(str::to_owned));
    let rows = plans.iter().map(|plan| (escape(&plan.name), PlanOutline { plan, length: Length::Short }.row(trust)));
    let rows: Vec<_> = [header].into_iter().chain(rows).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default().min(200);
    let line = |(name, [add, change, destroy, likely, noise, result]): &(String, [String; 6])| {
        Line::comment(
            Tone::Plain,
            0,
            format!("{name:width$}  {add:>4}  {change:>6}  {destroy:>7}  {likely:>6}  {noise:>5}  {result}"),
        )
    };
    rows.iter().map(line).collect()
}
