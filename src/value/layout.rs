//! How two documents differ in what parsing drops. `{"a":1,"b":2}` against `{"b": 2, "a": 3}` differs in whitespace
//! and key order, beside the edit to `a`.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;
use yaml_rust2::parser::Event;
use yaml_rust2::scanner::TScalarStyle;

use super::document::Syntax;
use super::sides::Sides;
use super::tree::{PathHash, hash_of};
use super::yaml;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub whitespace: bool,
    pub key_order: bool,
    pub escapes: bool,
    /// Quotes, or YAML's flow style.
    pub style: bool,
    /// Comments, document markers, anchors or the spelling of null: words that the author wrote.
    pub words: bool,
}

/// What one text holds beyond its data.
#[derive(Default)]
pub(super) struct Survey {
    /// Keys that follow one another in an object.
    neighbours: HashSet<(PathHash, PathHash)>,
    /// When each key was first seen.
    ranks: HashMap<PathHash, usize>,
    /// The style of each scalar, by its place and text.
    styles: HashMap<u64, u8>,
    brackets_in_scalars: usize,
    /// How the nulls at each place are spelled, if at all.
    nulls: HashMap<PathHash, String>,
    words: Vec<String>,
}

impl Layout {
    pub(super) fn compare(syntax: Syntax, texts: Sides<&str>, surveys: &Sides<Survey>, is_same_data: bool) -> Self {
        let (Sides { before, after }, Sides { before: old, after: new }) = (texts, surveys);
        let is_swapped =
            |(a, b): &&(PathHash, PathHash)| old.ranks.get(a).zip(old.ranks.get(b)).is_some_and(|(a, b)| a > b);
        let has_flow =
            |text: &str, survey: &Survey| syntax == Syntax::Yaml && brackets(text) > survey.brackets_in_scalars;
        let is_restyled =
            new.styles.iter().any(|(scalar, style)| old.styles.get(scalar).is_some_and(|old| old & style == 0));
        let is_null_respelled =
            new.nulls.iter().any(|(place, spelling)| old.nulls.get(place).is_some_and(|old| old != spelling));
        let mut layout = Self {
            whitespace: spacing(before) != spacing(after),
            key_order: new.neighbours.iter().filter(is_swapped).any(|pair| !old.neighbours.contains(pair)),
            escapes: escapes_what_is_plain_in(before, after) || escapes_what_is_plain_in(after, before),
            style: is_restyled || (is_same_data && has_flow(before, old) != has_flow(after, new)),
            words: old.words != new.words || is_null_respelled,
        };
        if is_same_data && layout == Self::default() {
            let visible = |text: &'_ str| text.split_whitespace().collect::<String>();
            let is_whitespace = visible(before) == visible(after);
            (layout.whitespace, layout.style) = (is_whitespace, !is_whitespace);
        }
        layout
    }
}

impl Survey {
    pub fn json(text: &str) -> Self {
        let (mut survey, json) = (Self::default(), text.parse().unwrap_or(Json::Null));
        let mut pending = vec![(0, &json)];
        while let Some((place, value)) = pending.pop() {
            pending.extend(value.as_array().into_iter().flatten().map(|element| (place, element)));
            let mut previous = None;
            for (key, field) in value.as_object().into_iter().flatten() {
                pending.push((survey.key(place, key, &mut previous), field));
            }
        }
        survey
    }

    /// Parses the text too.
    pub fn yaml(text: &str, depth: usize) -> Option<(yaml::Stream, Self)> {
        /// A list or mapping that is still open. In a mapping, keys and values take turns.
        struct Open {
            place: PathHash,
            is_mapping: bool,
            last_key: Option<PathHash>,
            awaits_value: bool,
        }
        let mut survey = Self::default();
        let mut open: Vec<Open> = Vec::new();
        let lines: Vec<_> = text.lines().collect();
        let mut is_all_words = false;
        let stream = yaml::parse_watched(text, depth, &mut |event, line| {
            let line = lines.get(line.saturating_sub(1)).copied().unwrap_or_default();
            let (anchor, scalar) = match event {
                Event::Scalar(text, style, anchor, _) => (*anchor, Some((text, *style))),
                Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => (*anchor, None),
                Event::MappingEnd | Event::SequenceEnd => {
                    open.pop();
                    return;
                }
                _ => return,
            };
            let place = match open.last_mut() {
                Some(mapping) if mapping.is_mapping => {
                    mapping.awaits_value = !mapping.awaits_value;
                    if mapping.awaits_value
                        && let Some((key, _)) = scalar
                    {
                        survey.key(mapping.place, key, &mut mapping.last_key);
                    }
                    mapping.last_key.unwrap_or_default()
                }
                list => list.map_or(0, |list| list.place),
            };
            // The whole text counts as words if it has an anchor, whose name no event gives, or unquoted text of
            // several lines, which is more often code than data.
            let runs_on = |(text, style): (&String, _)| {
                style == TScalarStyle::Plain && text.contains([' ', '\n']) && !line.contains(text)
            };
            is_all_words |= anchor != 0 || scalar.is_some_and(runs_on);
            match scalar {
                Some((text, style)) => survey.scalar(place, text, style, line),
                None => open.push(Open {
                    place,
                    is_mapping: matches!(event, Event::MappingStart(..)),
                    last_key: None,
                    awaits_value: false,
                }),
            }
        })?;
        survey.words = unparsed_lines(text);
        if is_all_words {
            survey.words.push(text.to_owned());
        }
        Some((stream, survey))
    }

    fn key(&mut self, object: PathHash, key: &str, previous: &mut Option<PathHash>) -> PathHash {
        let (place, rank) = (hash_of((object, key)), self.ranks.len());
        self.ranks.entry(place).or_insert(rank);
        self.neighbours.extend(previous.replace(place).map(|previous| (previous, place)));
        place
    }

    fn scalar(&mut self, place: PathHash, text: &str, style: TScalarStyle, line: &str) {
        *self.styles.entry(hash_of((place, text))).or_default() |= 1 << style as u8;
        self.brackets_in_scalars += brackets(text);
        if style == TScalarStyle::Plain && matches!(text, "null" | "~" | "") {
            self.nulls.entry(place).or_default().extend([if line.contains(text) { text } else { "" }, ","]);
        }
    }
}

fn brackets(text: &str) -> usize {
    text.matches(['[', '{']).count()
}

/// Markers, directives, and each line that may hold a comment. A comment on a line of its own takes the first word of
/// the next line along, so that it cannot move unseen.
fn unparsed_lines(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    while let Some(line) = lines.next() {
        let has_comment = line
            .match_indices('#')
            .any(|(at, _)| line[..at].chars().next_back().is_none_or(|c| " \t\"']},".contains(c)));
        if has_comment || ["---", "...", "%"].iter().any(|start| line.starts_with(start)) {
            let next = if line.trim_start().starts_with('#') { lines.peek() } else { None };
            let next = next.and_then(|next| next.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()));
            found.push(format!("{} {}", line.trim(), next.unwrap_or_default()));
        }
    }
    found
}

/// What an edit to the data leaves alone: line ends, whether it is one line, and the space after the first key.
fn spacing(text: &str) -> impl PartialEq {
    let is_json = text.starts_with(['{', '[']);
    let has_space = is_json && text.split_once("\":").is_some_and(|(_, rest)| rest.starts_with(' '));
    let has_key = is_json && text.contains("\":");
    (text.contains("\r\n"), text.ends_with('\n'), is_json && text.trim_end().contains('\n'), has_key, has_space)
}

/// Whether one text escapes a character, such as `\u003c`, that the other has only as it is.
fn escapes_what_is_plain_in(text: &str, other: &str) -> bool {
    let escaped = |(at, _): (usize, &str)| match text.as_bytes().get(at + 1)? {
        b'/' => Some((&text[at..at + 2], '/')),
        b'u' => {
            Some((text.get(at..at + 6)?, char::from_u32(u32::from_str_radix(text.get(at + 2..at + 6)?, 16).ok()?)?))
        }
        _ => None,
    };
    let escapes: BTreeSet<_> = text.match_indices('\\').filter_map(escaped).collect();
    escapes.into_iter().take(64).any(|(escape, plain)| other.contains(plain) && !other.contains(escape))
}
