//! Fits a comment into a forge's limit by leaving out whole parts, the least important first, and saying so.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::escape::code;
use crate::render::options::Options;
use crate::secrets::MaskedAddress;

/// Room for the note on what was cut.
const NOTE_BYTES: usize = 450;
/// Instance keys on one line of a packed list of names.
const KEYS_PER_LINE: usize = 50;

/// From the last to be cut to the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    FirstNotice,
    Denied,
    Destroyed,
    Notice,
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
            Self::Destroyed => "names of destroyed resources",
            Self::Denied => "names of denied changes",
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
}

pub(super) struct Part {
    priority: Priority,
    full: String,
    /// What stands for it if it does not fit.
    brief: String,
    /// How many things it is, for the note.
    count: usize,
}

impl Part {
    pub fn new(priority: Priority, full: String) -> Self {
        Self::with_brief(priority, full, String::new())
    }

    pub fn with_brief(priority: Priority, full: String, brief: String) -> Self {
        Self { priority, full, brief, count: 1 }
    }

    pub fn counting(self, count: usize) -> Self {
        Self { count, ..self }
    }
}

/// A resource that is destroyed or replaced.
pub(super) struct Name<'r> {
    /// Names its stack.
    pub prefix: String,
    pub address: &'r MaskedAddress,
    /// What a list with room for it says.
    pub item: String,
}

/// Each resource once, with the keys of its instances and runs of indexes as ranges.
fn packed(names: &[Name]) -> Vec<Part> {
    let mut resources: IndexMap<(&str, &str), Vec<&MaskedAddress>> = IndexMap::new();
    names
        .iter()
        .for_each(|name| resources.entry((&name.prefix, name.address.resource())).or_default().push(name.address));
    let key = |instance: &&MaskedAddress| instance.key().map_or_else(|| "no key".to_owned(), code);
    let mut parts = Vec::new();
    for ((prefix, resource), mut instances) in resources {
        instances.sort_by_key(|instance| instance.index());
        let runs: Vec<_> =
            instances.chunk_by(|a, b| a.index().is_some_and(|a| a.checked_add(1) == b.index())).collect();
        for line in runs.chunks(KEYS_PER_LINE) {
            let spell = |run: &&[&MaskedAddress]| match run {
                [first, .., last] => format!("{} to {}", key(first), key(last)),
                _ => run.iter().map(key).collect(),
            };
            let full = match line {
                [[only]] => format!("- {prefix}{}\n", code(only)),
                _ => {
                    format!("- {prefix}{}: {}\n", code(resource), line.iter().map(spell).collect::<Vec<_>>().join(", "))
                }
            };
            parts.push(Part::new(Priority::Destroyed, full).counting(line.iter().map(|run| run.len()).sum()));
        }
    }
    parts
}

pub(super) struct Section {
    open: String,
    parts: Vec<Part>,
    close: &'static str,
    /// Shorter parts that name the same things.
    packed: Option<Vec<Part>>,
}

impl Section {
    pub fn new(open: &str, parts: Vec<Part>, close: &'static str) -> Self {
        Self { open: open.to_owned(), parts, close, packed: None }
    }

    pub fn names(open: &str, names: Vec<Name>) -> Self {
        let listed =
            names.iter().map(|name| Part::new(Priority::Destroyed, format!("- {}{}\n", name.prefix, name.item)));
        Self { packed: Some(packed(&names)), ..Self::new(open, listed.collect(), "\n") }
    }

    fn frame(&self) -> usize {
        // One more for the blank line that ends a list of briefs.
        if self.parts.is_empty() { 0 } else { self.open.len() + self.close.len() + 1 }
    }

    fn size(&self) -> usize {
        self.frame() + self.parts.iter().map(|part| part.full.len()).sum::<usize>()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Omitted,
    Brief,
    Full,
}

/// Counts bytes, which is safe whether a forge counts bytes or characters.
pub(super) fn fit(head: String, mut sections: Vec<Section>, options: &Options) -> String {
    let limit = options.max_bytes.unwrap_or(usize::MAX);
    let whole = options.whole_report.as_deref().unwrap_or("Run tfsift on the plan for the whole report.");
    let mut room = limit.saturating_sub(head.len());
    if sections.iter().map(Section::size).sum::<usize>() > room {
        room = room.saturating_sub(NOTE_BYTES + whole.len() + sections.iter().map(Section::frame).sum::<usize>());
        if sections.iter().filter(|section| section.packed.is_some()).map(Section::size).sum::<usize>() > room {
            for section in &mut sections {
                section.parts = section.packed.take().unwrap_or_else(|| std::mem::take(&mut section.parts));
            }
        }
    }
    let parts: Vec<_> = sections.iter().flat_map(|section| &section.parts).collect();
    let extents = choose(&parts, room);

    let mut cut: BTreeMap<Priority, usize> = BTreeMap::new();
    // Priorities that share a noun are counted as one.
    let counted_as = |priority| match priority {
        Priority::FirstNotice => Priority::Notice,
        Priority::Alike | Priority::CreateName => Priority::Name,
        other => other,
    };
    for (part, extent) in parts.iter().zip(&extents).filter(|(_, extent)| **extent != Extent::Full) {
        *cut.entry(counted_as(part.priority)).or_default() += part.count;
        if *extent == Extent::Omitted && !part.brief.is_empty() {
            *cut.entry(Priority::Name).or_default() += 1;
        }
    }
    let mut document = head;
    if !cut.is_empty() {
        let cut: Vec<_> = cut.iter().map(|(priority, count)| format!("{} ({count})", priority.noun())).collect();
        document += &format!("> **Cut to fit this comment:** {}. {whole}\n\n", cut.join(", "));
    }
    let mut extents = extents.into_iter();
    for section in &sections {
        let (mut full, mut briefs) = (String::new(), String::new());
        for (part, extent) in section.parts.iter().zip(&mut extents) {
            match extent {
                Extent::Full => full += &part.full,
                Extent::Brief => briefs += &part.brief,
                Extent::Omitted => {}
            }
        }
        if !(full.is_empty() && briefs.is_empty()) {
            let gap = if briefs.is_empty() { "" } else { "\n" };
            document.extend([&section.open, &full, &briefs, gap, section.close]);
        }
    }
    document.truncate(document.trim_end().len());
    document
}

/// Spends the room in order of priority, on each part's brief and then on the rest of it.
fn choose(parts: &[&Part], mut room: usize) -> Vec<Extent> {
    if parts.iter().map(|part| part.full.len()).sum::<usize>() <= room {
        return vec![Extent::Full; parts.len()];
    }
    let mut wishes = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        let name = if part.priority >= Priority::Create { Priority::CreateName } else { Priority::Name };
        wishes.extend((!part.brief.is_empty()).then_some((name, at, Extent::Brief)));
        wishes.push((part.priority, at, Extent::Full));
    }
    wishes.sort_by_key(|(priority, at, _)| (*priority, *at));
    let mut extents = vec![Extent::Omitted; parts.len()];
    for (priority, at, extent) in wishes {
        let Part { full, brief, .. } = parts[at];
        let refund = if extents[at] == Extent::Brief { brief.len() } else { 0 };
        match (room + refund).checked_sub(if extent == Extent::Full { full.len() } else { brief.len() }) {
            Some(left) => (room, extents[at]) = (left, extent),
            // Nothing lesser may stand in a comment that cannot name all it destroys.
            None if priority == Priority::Destroyed => break,
            None => {}
        }
    }
    extents
}
