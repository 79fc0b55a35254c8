//! The unified diff of a file, masked.
//!
//! Source holds secrets that no plan has, such as a provider's password or a write-only argument. So a literal is printed
//! only in a resource that is cured, where the plan says what is secret.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use similar::{DiffTag, TextDiff};

use super::cure::{Block, Cure, block_of};
use crate::analyze::Changes;
use crate::config::source::Source;
use crate::config::source::comments::Commented;
use crate::config::source::module::{Files, Module};
use crate::config::source::reach::with_deep_stack;
use crate::config::source::tree::{Form, Node};
use crate::escape::escape;
use crate::present::mask::{Masked, Masker};
use crate::secrets::{Suspicion, is_token_like, may_store};
use crate::value::{self, Value};

/// Enough for `git apply`. More would reach into the blocks around a cure.
const CONTEXT: usize = 1;
const WRITE_ONLY: &str = "_wo";
/// The plan may not hold what these are given.
const UNPLANNED: [&str; 2] = ["provisioner", "connection"];

/// What a plan says of the secrets in the blocks that may be printed.
pub(super) struct BlockSecrets {
    /// For each block that is cured, the arguments and keys that are marked in any instance.
    marked: HashMap<Block, HashSet<String>>,
}

/// Which literals may be printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exposure {
    None,
    Harmless,
    All,
}

impl BlockSecrets {
    pub fn new(changes: Changes, cures: &[Cure], source: &Source) -> Self {
        let cured = cures.iter().flat_map(|cure| &cure.blocks);
        let mut marked: HashMap<_, _> = cured.map(|block| (block.clone(), HashSet::default())).collect();
        for entry in changes.plan().resource_changes() {
            let Some(names) = block_of(&entry.address, source).and_then(|block| marked.get_mut(&block)) else {
                continue;
            };
            let change = &entry.change;
            if entry.is_reported() {
                for side in changes.differ.sides(entry).iter().flat_map(|sides| [&sides.before, &sides.after]) {
                    marked_names(side, names);
                }
            } else if value::marks_any(change.after_sensitive)
                && let Some(after) = value::load(change.after, None, change.after_sensitive)
            {
                marked_names(&after, names);
            }
        }
        Self { marked }
    }

    /// All of a file that does not parse.
    fn hidden_in(&self, directory: &str, name: &str, text: &str) -> Vec<Range<usize>> {
        let find = || {
            let module = Module::read(directory, &Files::from([(name.to_owned(), text.as_bytes().to_vec())]));
            if module.unread.is_some() {
                return None;
            }
            let (mut hidden, unmarked) = (hidden_in_comments(&Commented::read(text)?), HashSet::default());
            for item in &module.symbols.children {
                let (symbol, body) = (item.key().unwrap_or_default(), item.value());
                let block = (directory.to_owned(), symbol.to_owned());
                let is_known = self.marked.contains_key(&block) || symbol.starts_with("moved ");
                let exposure = if is_known { Exposure::All } else { Exposure::None };
                hide(body, symbol, exposure, self.marked.get(&block).unwrap_or(&unmarked), &mut hidden);
            }
            Some(hidden)
        };
        with_deep_stack(find).flatten().unwrap_or_else(|| std::iter::once(0..text.len()).collect())
    }
}

/// Code that is commented out keeps its secrets. So this gives the quoted texts, and the words that look generated.
fn hidden_in_comments(file: &Commented) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    for comment in file.comments() {
        let mut start = comment.start;
        for (at, piece) in file.text[comment.clone()].split('"').enumerate() {
            let is_quoted = at % 2 == 1;
            if is_quoted {
                hidden.push(start..start + piece.len());
            }
            for word in piece.split([' ', '\t', '\n']) {
                if is_token_like(word) {
                    hidden.push(start..start + word.len());
                }
                start += word.len() + 1;
            }
        }
    }
    hidden
}

fn marked_names(value: &Value, names: &mut HashSet<String>) {
    for (name, field) in value.fields() {
        if field.sensitive || field.elements().iter().any(|element| element.sensitive) {
            names.insert(name.to_string());
        }
    }
    for child in value.children().filter(|child| child.holds_sensitive) {
        marked_names(child, names);
    }
}

/// `key` is the nearest name around the node.
fn hide(node: &Node, key: &str, exposure: Exposure, marked: &HashSet<String>, hidden: &mut Vec<Range<usize>>) {
    let key = node.key().unwrap_or(key);
    let exposure = exposure.min(match &node.form {
        Form::Item(Some(name)) if marked.contains(name) || name.ends_with(WRITE_ONLY) => Exposure::None,
        Form::Item(Some(name)) if Suspicion::None.field(name) == Suspicion::Certain => Exposure::None,
        Form::Item(Some(name)) if UNPLANNED.contains(&name.as_str()) => Exposure::Harmless,
        Form::Call(function) if function == "sensitive" => Exposure::None,
        // Nor does it hold the branch that is not taken.
        Form::Call(operator) if operator == "?:" => Exposure::Harmless,
        _ => Exposure::All,
    });
    let is_shown = match (node.scalar(), exposure) {
        (None, _) | (_, Exposure::All) => true,
        (Some("true" | "false" | ""), _) => true,
        (Some(text), Exposure::Harmless) => may_store(text, key),
        (Some(_), Exposure::None) => false,
    };
    // The span of an item starts with its key.
    if !is_shown || (exposure != Exposure::All && node.key().is_some_and(is_token_like)) {
        hidden.push(node.lines.span());
    }
    for child in &node.children {
        hide(child, key, exposure, marked, hidden);
    }
}

/// A file of the module in `directory`, before and after.
pub(super) struct Patch<'p> {
    /// As the reader knows it.
    pub title: &'p str,
    pub directory: &'p str,
    pub name: &'p str,
    pub before: &'p str,
    pub after: &'p str,
}

impl Patch<'_> {
    /// Each is escaped.
    pub fn lines(&self, secrets: &BlockSecrets, masker: &Masker) -> Vec<String> {
        let mask = |text| -> Vec<Masked> {
            masker.mask_lines(text, secrets.hidden_in(self.directory, self.name, text)).get(..).collect()
        };
        let (old_masked, new_masked) = (mask(self.before), mask(self.after));
        let [old, new] = [self.before, self.after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());

        let title = escape(&masker.mask(self.title));
        let mut lines = vec![format!("--- a/{title}"), format!("+++ b/{title}")];
        let push = |sign: char, range: Range<usize>, lines: &mut Vec<String>| {
            let (masked, exact) = if sign == '+' { (&new_masked, &new) } else { (&old_masked, &old) };
            for at in range {
                // A tab may stand in a patch, which would not apply with its escape.
                let text = format!("{sign}{}", masked[at].trim_end_matches('\r'));
                lines.push(text.split('\t').map(escape).collect::<Vec<_>>().join("\t"));
                if !exact[at].ends_with('\n') {
                    lines.push("\\ No newline at end of file".to_owned());
                }
            }
        };
        for hunk in TextDiff::from_slices(&old, &new).grouped_ops(CONTEXT) {
            lines.push(similar::udiff::UnifiedHunkHeader::new(&hunk).to_string());
            for (tag, old_lines, new_lines) in hunk.iter().map(|op| op.as_tag_tuple()) {
                if tag == DiffTag::Equal {
                    push(' ', old_lines, &mut lines);
                } else {
                    push('-', old_lines, &mut lines);
                    push('+', new_lines, &mut lines);
                }
            }
        }
        lines
    }
}
