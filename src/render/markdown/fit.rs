//! Fits a comment into a forge's limit by leaving out whole parts, the least important first, and saying so.

use indexmap::IndexMap;

use super::escape::{code, prose};
use crate::present::mask::MaskedAddress;
use crate::present::outline::{Phrase, runs, say};
use crate::render::options::Options;

/// Instance keys on one line of a packed list of names.
const KEYS_PER_LINE: usize = 50;
/// With less room than this, the start of a long block is not worth showing.
const MIN_START_BYTES: usize = 500;
const OPEN_FENCE: &str = "```diff\n";
const CLOSE_FENCE: &str = "\n```\n";

/// From the last to be cut to the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    Denied,
    /// The name of a destroyed resource that holds data.
    DataLoss,
    Destroyed,
    FirstNotice,
    Notice,
    Overview,
    Stack,
    /// What is new, altered or gone since an earlier plan or push.
    Difference,
    /// The name of a change whose details do not fit.
    Name,
    Replace,
    Update,
    /// The heading above what follows from an edit.
    Cause,
    Likely,
    /// Further addresses of an update that many resources share.
    Alike,
    Delete,
    Noise,
    CreateName,
    Create,
    Drift,
}

impl Priority {
    fn noun(self) -> &'static str {
        match self {
            Self::FirstNotice | Self::Notice => "warnings",
            Self::DataLoss => "names of resources that lose data",
            Self::Destroyed => "names of destroyed resources",
            Self::Denied => "names of denied changes",
            Self::Overview => "lines of the overview",
            Self::Stack => "stacks",
            Self::Difference => "differences from before",
            Self::Name | Self::Alike | Self::CreateName => "names of changes",
            Self::Replace => "details of replacements",
            Self::Update => "details of updates",
            Self::Likely => "reasons for likely noise",
            Self::Cause => "causes",
            Self::Delete => "details of deletions",
            Self::Drift => "details of drift",
            Self::Noise => "lines on noise and unchanged stacks",
            Self::Create => "details of creates",
        }
    }

    fn names_a_destroy(self) -> bool {
        matches!(self, Self::DataLoss | Self::Destroyed)
    }
}

pub(super) struct Passage {
    priority: Priority,
    full: String,
    /// What stands for it if it does not fit.
    brief: String,
    /// How many things it is, for the note.
    count: usize,
    extent: Printed,
}

/// How much of a part is printed.
#[derive(PartialEq)]
enum Printed {
    Omitted,
    Brief,
    /// The first lines of its block.
    Start(String),
    Full,
}

impl Passage {
    pub fn new(priority: Priority, full: String) -> Self {
        Self::with_brief(priority, full, String::new())
    }

    pub fn with_brief(priority: Priority, full: String, brief: String) -> Self {
        Self { priority, full, brief, count: 1, extent: Printed::Omitted }
    }

    pub fn counting(self, count: usize) -> Self {
        Self { count, ..self }
    }

    fn text(&self) -> &str {
        match &self.extent {
            Printed::Omitted => "",
            Printed::Brief => &self.brief,
            Printed::Start(start) => start,
            Printed::Full => &self.full,
        }
    }

    /// As many whole lines of its block as fit in `room`, and a count of the rest.
    fn start(&self, room: usize) -> Option<String> {
        let ending = |lines: usize| format!("\n# ({lines} more lines are cut){CLOSE_FENCE}\n");
        let first_line = self.full.find(OPEN_FENCE)? + OPEN_FENCE.len();
        let block = &self.full[..self.full.find(CLOSE_FENCE)?];
        let room = room.checked_sub(ending(block.len()).len())?;
        let end = block[..block.floor_char_boundary(room)].rfind('\n')?;
        if end < first_line {
            return None;
        }
        Some(block[..end].to_owned() + &ending(block[end..].matches('\n').count()))
    }
}

/// A resource that is destroyed or replaced.
pub(super) struct LostResource<'r> {
    /// Names its stack.
    pub prefix: String,
    pub address: &'r MaskedAddress,
    pub holds_data: bool,
    /// What a list with room for it says.
    pub item: String,
}

impl LostResource<'_> {
    fn priority(&self) -> Priority {
        if self.holds_data { Priority::DataLoss } else { Priority::Destroyed }
    }
}

/// Each resource once, with the keys of its instances and runs of indexes as ranges.
fn packed(names: &[LostResource]) -> Vec<Passage> {
    let mut resources: IndexMap<(&str, &str), Vec<&LostResource>> = IndexMap::new();
    for name in names {
        resources.entry((&name.prefix, name.address.resource())).or_default().push(name);
    }
    let mut parts = Vec::new();
    for ((prefix, resource), mut instances) in resources {
        instances.sort_by_key(|name| name.address.index());
        let priority = instances.iter().map(|name| name.priority()).min().unwrap_or(Priority::Destroyed);
        let key = |name: &&LostResource| name.address.key().map_or(say!["no key"], |key| say![key.to_owned()]);
        for line in runs(&instances, |name| name.address.index(), key).chunks(KEYS_PER_LINE) {
            let words = match line {
                [(_, [only])] => code(only.address),
                _ => prose(&say![
                    resource.to_owned(),
                    ": ",
                    Phrase::join(line.iter().map(|(keys, _)| keys.clone()), ", ")
                ]),
            };
            let count = line.iter().map(|(_, run)| run.len()).sum();
            parts.push(Passage::new(priority, format!("- {prefix}{words}\n")).counting(count));
        }
    }
    parts
}

pub(super) struct CommentSection {
    open: String,
    parts: Vec<Passage>,
    close: &'static str,
    /// Shorter parts that name the same things.
    packed: Option<Vec<Passage>>,
    /// Whether any part is printed. Until then, its heading takes no room.
    is_printed: bool,
}

impl CommentSection {
    pub fn new(open: &str, parts: Vec<Passage>, close: &'static str) -> Self {
        Self { open: open.to_owned(), parts, close, packed: None, is_printed: false }
    }

    pub fn names(open: &str, names: Vec<LostResource>) -> Self {
        let listed =
            names.iter().map(|name| Passage::new(name.priority(), format!("- {}{}\n", name.prefix, name.item)));
        Self { packed: Some(packed(&names)), ..Self::new(open, listed.collect(), "\n") }
    }

    pub fn lines(&self) -> usize {
        self.parts.iter().map(|part| part.full.lines().count()).sum()
    }

    /// The bytes that it takes beside its parts. One is for the blank line that ends a list of briefs.
    fn frame(&self) -> usize {
        self.open.len() + self.close.len() + 1
    }

    /// The bytes that its parts of these priorities take in full.
    fn size(&self, counts: impl Fn(Priority) -> bool) -> usize {
        let parts: usize = self.parts.iter().filter(|part| counts(part.priority)).map(|part| part.full.len()).sum();
        if parts == 0 { 0 } else { parts + self.frame() }
    }

    /// The bytes that one part may take if `room` is left.
    fn room_for(&self, part: usize, room: usize) -> usize {
        let frame = if self.is_printed { 0 } else { self.frame() };
        (room + self.parts[part].text().len()).saturating_sub(frame)
    }

    /// Prints a part to this extent if that fits, and takes its bytes from `room`.
    fn print(&mut self, part: usize, extent: Printed, room: &mut usize) -> bool {
        let available = self.room_for(part, *room);
        let part = &mut self.parts[part];
        let former = std::mem::replace(&mut part.extent, extent);
        if part.text().len() > available {
            part.extent = former;
            return false;
        }
        *room = available - part.text().len();
        self.is_printed = true;
        true
    }

    fn write(&self, document: &mut String) {
        let (mut blocks, mut briefs) = (String::new(), String::new());
        for part in &self.parts {
            let list = if part.extent == Printed::Brief { &mut briefs } else { &mut blocks };
            list.push_str(part.text());
        }
        if !blocks.is_empty() || !briefs.is_empty() {
            let gap = if briefs.is_empty() { "" } else { "\n" };
            document.extend([&self.open, &blocks, &briefs, gap, self.close]);
        }
    }
}

/// Counts bytes, which is safe whether a forge counts bytes or characters.
pub(super) fn fit(head: String, mut sections: Vec<CommentSection>, options: &Options) -> String {
    let whole = options.whole_report.as_deref().unwrap_or("Run tfsift on the plan for the whole report.");
    let room = options.max_bytes.unwrap_or(usize::MAX).saturating_sub(head.len());
    if size(&sections, |_| true) <= room {
        for part in sections.iter_mut().flat_map(|section| &mut section.parts) {
            part.extent = Printed::Full;
        }
    } else {
        // Nothing is chosen yet, so this note is the longest that there can be.
        let room = room.saturating_sub(note(&sections, whole).len());
        if size(&sections, |priority| priority <= Priority::Destroyed) > room {
            for section in &mut sections {
                if let Some(packed) = section.packed.take() {
                    section.parts = packed;
                }
            }
        }
        choose(&mut sections, room);
    }

    let mut document = head + &note(&sections, whole);
    for section in &sections {
        section.write(&mut document);
    }
    document.truncate(document.trim_end().len());
    document
}

fn size(sections: &[CommentSection], counts: impl Fn(Priority) -> bool + Copy) -> usize {
    sections.iter().map(|section| section.size(counts)).sum()
}

/// Says what is not printed in full. Empty if all is.
fn note(sections: &[CommentSection], whole_report: &str) -> String {
    let mut cut = Vec::new();
    for part in sections.iter().flat_map(|section| &section.parts) {
        if part.extent != Printed::Full {
            cut.push((part.priority, part.count));
        }
        if part.extent == Printed::Omitted && !part.brief.is_empty() && part.priority > Priority::Name {
            cut.push((Priority::Name, part.count));
        }
    }
    if cut.is_empty() {
        return String::new();
    }
    cut.sort();
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    for (priority, count) in cut {
        *counts.entry(priority.noun()).or_default() += count;
    }
    let counts: Vec<_> = counts.iter().map(|(noun, count)| format!("{noun} ({count})")).collect();
    format!("> **Cut to fit this comment:** {}. {whole_report}\n\n", counts.join(", "))
}

/// A wish to print one part, briefly or in full.
struct Wish {
    priority: Priority,
    section: usize,
    part: usize,
    extent: Printed,
}

/// Spends the room in order of priority, on each part's brief and then on the rest of it.
fn choose(sections: &mut [CommentSection], mut room: usize) {
    let mut wishes = wishes(sections);
    // Thousands of denials must not crowd out a short list of all that is destroyed.
    if size(sections, Priority::names_a_destroy) <= room / 2 {
        wishes.sort_by_key(|wish| !wish.priority.names_a_destroy());
    }
    let mut too_long = Vec::new();
    let mut lacks_a_destroy = false;
    for Wish { priority, section, part, extent } in wishes {
        // Nothing lesser may stand in a comment that cannot name all it destroys.
        if lacks_a_destroy && priority > Priority::Destroyed {
            return;
        }
        if !sections[section].print(part, extent, &mut room) {
            lacks_a_destroy |= priority.names_a_destroy();
            too_long.push((section, part));
        }
    }
    // What is left goes to the start of a block that is too long for any comment.
    for (section, part) in too_long {
        let section = &mut sections[section];
        if room >= MIN_START_BYTES
            && let Some(start) = section.parts[part].start(section.room_for(part, room))
        {
            section.print(part, Printed::Start(start), &mut room);
        }
    }
}

/// The most important first.
fn wishes(sections: &[CommentSection]) -> Vec<Wish> {
    let mut wishes = Vec::new();
    for (section, each) in sections.iter().enumerate() {
        for (part, Passage { priority, brief, .. }) in each.parts.iter().enumerate() {
            let of_brief = if *priority >= Priority::Create { Priority::CreateName } else { Priority::Name };
            if !brief.is_empty() {
                wishes.push(Wish { priority: of_brief.min(*priority), section, part, extent: Printed::Brief });
            }
            wishes.push(Wish { priority: *priority, section, part, extent: Printed::Full });
        }
    }
    wishes.sort_by_key(|wish| (wish.priority, wish.extent == Printed::Full));
    wishes
}
