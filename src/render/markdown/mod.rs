//! The report as a pull-request comment.

mod escape;
mod fit;
mod last_push;
mod links;

use escape::{code, fenced, html_code, prose};
use fit::{CommentSection, LostResource, Passage, Priority};
use foldhash::HashMap;

use super::options::Options;
use crate::plan::Action;
use crate::present::outline::{
    COLUMNS, Entry, Gravity, Line, Marker, Overview, Phrase, PlanOutline, Row, plural, say, wording,
};
use crate::present::report::{Importance, Report, Resource, Subject};

const ADDRESSES_PER_BLOCK: usize = 100;

pub(super) fn document(report: &Report, options: &Options) -> String {
    let plans = report.plans.as_slice();
    let mut head = format!("### {}\n\n", prose(&wording::headline(plans, options.trust)));
    head.extend(options.warnings.iter().map(|warning| format!("> **Warning:** {warning}\n\n")));
    head.extend(wording::since::verdict(report, options.trust).map(|words| format!("**{}.**\n\n", prose(&words))));
    head.extend(wording::real_line(plans).map(|line| format!("**{}**\n\n", prose(&line))));
    head.extend(wording::plan_line(plans).map(|line| format!("{}\n\n", prose(&line))));
    head.extend(
        wording::own_rules(plans).iter().chain(&wording::left_out(plans)).map(|note| format!("> {}\n\n", prose(note))),
    );

    let mut parts = CommentParts::default();
    for plan in plans {
        let stack = StackName(if plans.len() > 1 { Some(&plan.name) } else { None });
        parts.add(PlanOutline { plan, length: options.length() }, stack, options);
    }
    let missing = report.missing_stacks.iter().map(|name| prose(&wording::since::missing_stack(name)));
    parts.differences.extend(missing.map(|words| Passage::new(Priority::Difference, StackName(None).item(&words))));
    let table = format!("| Stack | {} |\n|---|--:|--:|--:|--:|--:|---|\n", COLUMNS.join(" | "));
    let noise = format!("<details><summary>Noise: {}</summary>\n\n", plural(parts.quiet_resources, "resource"));
    // The changes of several stacks are folded, however few they are.
    let lines = parts.changes.iter().map(CommentSection::lines).sum();
    let overview =
        if plans.len() > 1 || Overview::is_wanted(plans, lines) { Overview::of(plans) } else { Overview::default() };
    if overview.names_all_losses {
        (parts.destroyed, parts.replaced) = Default::default();
    }
    let mut sections = vec![CommentSection::new("", parts.denials, "\n")];
    sections.extend(last_push::sections(&options.history));
    sections.extend([
        CommentSection::new("", parts.notices, "\n"),
        CommentSection::new("", rows(&overview), "\n"),
        CommentSection::new("#### Since the earlier plan\n\n", parts.differences, "\n"),
        CommentSection::new(&table, parts.stacks, "\n"),
        CommentSection::names("#### Destroyed\n\n", parts.destroyed),
        CommentSection::names("#### Replaced\n\n", parts.replaced),
    ]);
    sections.append(&mut parts.changes);
    sections.extend([
        CommentSection::names("#### Routinely replaced\n\n", parts.routine),
        CommentSection::new("#### Outputs\n\n", parts.outputs, ""),
        CommentSection::new("#### Changed outside of Terraform\n\n", parts.drift, ""),
        CommentSection::new("#### Likely noise\n\n", parts.likely, "\n"),
        CommentSection::new("#### Noise that has an effect\n\n", parts.effects, "\n"),
        CommentSection::new(&noise, parts.noise, "\n</details>\n\n"),
    ]);
    fit::fit(head, sections, options)
}

/// Denials have a list of their own.
fn rows(overview: &Overview) -> Vec<Passage> {
    let passage = |row: &Row| {
        let priority = match row.gravity {
            Gravity::LosesData if overview.names_all_losses => Priority::DataLoss,
            Gravity::Destroy | Gravity::Replace if overview.names_all_losses => Priority::Destroyed,
            _ => Priority::Overview,
        };
        Passage::new(priority, format!("- **{}:** {}\n", row.gravity.title(), prose(&row.words)))
    };
    overview.rows.iter().filter(|row| row.gravity != Gravity::Denied).map(passage).collect()
}

#[derive(Default)]
struct CommentParts<'r> {
    denials: Vec<Passage>,
    notices: Vec<Passage>,
    differences: Vec<Passage>,
    stacks: Vec<Passage>,
    destroyed: Vec<LostResource<'r>>,
    replaced: Vec<LostResource<'r>>,
    routine: Vec<LostResource<'r>>,
    /// One for each plan.
    changes: Vec<CommentSection>,
    outputs: Vec<Passage>,
    drift: Vec<Passage>,
    likely: Vec<Passage>,
    /// How many resources `noise` stands for.
    quiet_resources: usize,
    /// Noise that still does something when it is applied.
    effects: Vec<Passage>,
    noise: Vec<Passage>,
}

/// The name of a plan, where there are several.
#[derive(Clone, Copy)]
struct StackName<'r>(Option<&'r str>);

impl StackName<'_> {
    fn prefix(self) -> String {
        self.0.map(|name| format!("{}: ", code(name))).unwrap_or_default()
    }

    fn item(self, markdown: &str) -> String {
        if markdown.is_empty() { String::new() } else { format!("- {}{markdown}\n", self.prefix()) }
    }

    /// Thousands of addresses must not crowd out the change that they share, so most are parts of their own.
    fn parts(self, entry: Entry) -> Vec<Passage> {
        self.linked_parts(entry, None)
    }

    fn linked_parts(self, mut entry: Entry, line_url: Option<&str>) -> Vec<Passage> {
        let mut lines = entry.take_block();
        let rest = entry.alike.split_off(entry.alike.len().min(1 + ADDRESSES_PER_BLOCK));
        lines.append(&mut entry.alike);
        // These are long, and only outside the fence can they wrap.
        let folds: String = entry.folds.iter().map(|folds| format!("<sub>{}</sub>\n\n", prose(folds))).collect();
        let priority = match entry.importance {
            Importance::Replace => Priority::Replace,
            Importance::Update => Priority::Update,
            Importance::Delete => Priority::Delete,
            Importance::Create => Priority::Create,
            Importance::Drift => Priority::Drift,
        };
        let warning = Phrase::join(std::mem::take(&mut entry.warnings), " ");
        let warning = if warning.is_empty() { String::new() } else { format!("> {}\n\n", prose(&warning)) };
        let block = if lines.is_empty() { String::new() } else { fenced(self.0, &lines) };
        let first = Passage::with_brief(
            priority,
            block + &links::sentence(&entry.places, line_url) + &folds + &warning,
            self.item(&prose(&entry.brief)),
        );
        let first = first.counting(entry.count);
        let alike = |lines: &[Line]| Passage::new(Priority::Alike, fenced(self.0, lines)).counting(lines.len());
        [first].into_iter().chain(rest.chunks(ADDRESSES_PER_BLOCK).map(alike)).collect()
    }
}

/// Destructive changes, then updates, then creates: first among the edits, then among what follows from each.
fn changes(outline: PlanOutline, stack: StackName, options: &Options) -> CommentSection {
    let mut parts = Vec::new();
    for chapter in outline.chapters() {
        let mut entries: Vec<_> = chapter.entries.collect();
        entries.sort_by_key(|entry| {
            if entry.importance == Importance::Delete { Importance::Replace } else { entry.importance }
        });
        parts.extend(chapter.title.map(|title| Passage::new(Priority::Cause, format!("**{}:**\n\n", prose(&title)))));
        parts.extend(
            entries.into_iter().flat_map(|entry| StackName(None).linked_parts(entry, options.line_url.as_deref())),
        );
    }
    parts.extend(outline.invocations().chain(outline.deferred()).flat_map(|entry| StackName(None).parts(entry)));
    match stack.0 {
        None => CommentSection::new("#### Changes\n\n", parts, ""),
        Some(name) => {
            let headline = prose(&wording::headline(std::slice::from_ref(outline.plan), options.trust));

            CommentSection::new(
                &format!("<details><summary>{}: {headline}</summary>\n\n", html_code(name)),
                parts,
                "</details>\n\n",
            )
        }
    }
}

impl<'r> CommentParts<'r> {
    fn add(&mut self, outline: PlanOutline<'r>, stack: StackName, options: &Options) {
        let plan = outline.plan;
        self.denials.extend(outline.denials().map(|words| Passage::new(Priority::Denied, stack.item(&prose(&words)))));
        let differences = outline.differences().map(|words| stack.item(&prose(&words)));
        self.differences.extend(differences.map(|item| Passage::new(Priority::Difference, item)));
        for (at, notice) in plan.notices.iter().enumerate() {
            let priority = if at == 0 { Priority::FirstNotice } else { Priority::Notice };
            let (words, rest) = wording::notice(notice);
            let item = stack.item(&format!("**{words}**{}", prose(&rest)));
            let quoted: Vec<_> =
                wording::quoted(notice).iter().map(|text| Line::new(Marker::None, 4, &**text)).collect();
            if quoted.is_empty() {
                self.notices.push(Passage::new(priority, item));
            } else {
                self.notices.push(Passage::with_brief(priority, format!("{item}\n{}", fenced(None, &quoted)), item));
            }
        }
        if let Some(name) = stack.0 {
            let row =
                format!("| {} | {} |\n", code(name).replace('|', "\\u007c"), outline.row(options.trust).join(" | "));
            self.stacks.push(Passage::new(if plan.is_empty() { Priority::Noise } else { Priority::Stack }, row));
        }
        let mut causes = HashMap::default();
        for cause in &plan.relations.causes {
            let words = say![". ", wording::relation::because(&[cause], &plan.resources)];
            let destroyed = cause.followers.iter().filter(|it| plan.resources[it.resource].is_destroyed());
            causes.extend(destroyed.map(|follower| (follower.resource, words.clone())));
        }
        let renames: HashMap<_, _> = plan.relations.renames.iter().map(|rename| (rename.from, rename.to)).collect();
        let is_listed =
            |(at, resource): &(usize, &Resource)| resource.is_destroyed() && plan.is_told(Subject::Resource, *at);
        for (at, resource) in plan.resources.iter().enumerate().filter(is_listed) {
            let names = match resource.action {
                Action::Delete => &mut self.destroyed,
                _ if resource.is_routine() => &mut self.routine,
                _ => &mut self.replaced,
            };
            let forced_by = Phrase::join(&resource.diff.forced_by, ", ");
            let remark = match renames.get(&at) {
                Some(to) => say![", and created again as ", &plan.resources[*to].address],
                None if forced_by.is_empty() => say![causes.get(&at).cloned()],
                None => say![", forced by ", forced_by, causes.get(&at).cloned()],
            };
            let holds_data = resource.stakes.holds_data();
            let words = say![wording::name(resource), if holds_data { " (holds data)" } else { "" }, remark];
            names.push(LostResource {
                prefix: stack.prefix(),
                address: &resource.address,
                holds_data,
                item: prose(&words),
            });
        }

        self.changes.push(changes(outline, stack, options));
        self.outputs.extend(outline.outputs().into_iter().flat_map(|entry| stack.parts(entry)));
        self.drift.extend(outline.drift().into_iter().flat_map(|entry| stack.parts(entry)));
        for likely in outline.likely() {
            let name = prose(&likely.subject);
            let details = likely.arguments.map(|entry| format!("\n{}", fenced(stack.0, &entry.into_lines())));
            let item = stack.item(&format!("{name}: {}", prose(&likely.why)));
            let brief = if likely.has_effect { item.clone() } else { stack.item(&name) };
            self.likely.push(Passage::with_brief(Priority::Likely, item + &details.unwrap_or_default(), brief));
        }
        for noise in outline.noise() {
            let item = stack.item(&format!("{}: {}", prose(&noise.subject), prose(&noise.why)));
            if noise.has_effect {
                self.effects.push(Passage::new(Priority::Update, item));
            } else {
                self.quiet_resources += noise.count;
                self.noise.push(Passage::new(Priority::Noise, item));
            }
        }
    }
}
