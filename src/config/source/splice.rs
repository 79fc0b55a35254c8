//! Edits to the bytes of a file. They may nest: a block that moves takes along the edits inside it.

use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, PartialEq)]
pub(crate) struct Splice {
    /// What it replaces. Two either nest or lie apart.
    pub range: Range<usize>,
    pub parts: Vec<Part>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Part {
    Text(String),
    /// A part of the old text, with the edits inside it.
    Copy(Range<usize>),
}

impl Splice {
    fn copies(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Copy(_)))
    }
}

pub(crate) fn apply(text: &str, mut splices: Vec<&Splice>) -> String {
    // The outer comes first. Of a list's element that both moves and is respelled, that is the move.
    splices.sort_by_key(|splice| (splice.range.start, Reverse(splice.range.end), !splice.copies()));
    let mut edited = String::with_capacity(text.len());
    write(text, 0..text.len(), &splices, &mut edited);
    edited
}

fn write(text: &str, range: Range<usize>, splices: &[&Splice], edited: &mut String) {
    let first = splices.partition_point(|splice| splice.range.start < range.start);
    let mut at = range.start;
    for splice in splices[first..].iter().take_while(|splice| splice.range.start <= range.end) {
        // What is copied is the text that stood there, and not what takes its place.
        let takes_its_place = splice.range == range && splice.copies();
        if splice.range.start < at || splice.range.end > range.end || takes_its_place {
            continue;
        }
        edited.push_str(text.get(at..splice.range.start).unwrap_or_default());
        for part in &splice.parts {
            match part {
                Part::Text(new) => edited.push_str(new),
                Part::Copy(old) => write(text, old.clone(), splices, edited),
            }
        }
        at = splice.range.end;
    }
    edited.push_str(text.get(at..range.end).unwrap_or_default());
}

#[test]
fn an_edit_moves_with_what_holds_it() {
    let copy = |range, from| Splice { range, parts: vec![Part::Copy(from)] };
    let text = |range, new: &str| Splice { range, parts: vec![Part::Text(new.to_owned())] };
    let splices =
        [text(1..2, "B"), copy(0..3, 4..7), copy(4..7, 0..3), text(4..7, "X"), text(7..7, "!"), text(7..7, "?")];
    assert_eq!(apply("abc def", splices[..4].iter().collect()), "X aBc");
    assert_eq!(apply("abc def", splices[4..].iter().collect()), "abc def!?");
}
