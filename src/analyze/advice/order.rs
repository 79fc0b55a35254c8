//! Puts blocks in the order in which the API returns them, where that order is proven free.
//!
//! ```text
//! for_each = var.tables     ->     for_each = { for task in var.tables : "bronze-${task}" => task }
//! ```

use std::ops::Range;

use super::written::{Finder, agrees, content, is_dynamic};
use super::{Obstacle, Remedy, Splices, dotted};
use crate::config::source::comments::Commented;
use crate::config::source::splice::{Part, Splice};
use crate::config::source::tree::{Form, Node};
use crate::diff::{Lists, Place, ResourceDiff};
use crate::policy::Verdict;
use crate::value::{Kind, Value};

/// A map is sorted by the bytes of its keys, so a number is padded to this many digits.
const DIGITS: usize = 10;
const VALUE: &str = ".value";

pub(super) fn cure(
    resource: &ResourceDiff,
    place: &Place,
    lists: &Lists,
    verdict: Verdict,
    finder: &Finder,
) -> (Remedy<String>, Splices) {
    let (entry, path) = (resource.entry, dotted(place));
    let find = || {
        if verdict != Verdict::Noise {
            return Err(Obstacle::Unproven);
        }
        let list = finder.code(entry, place)?;
        let file = finder.file(&entry.module, list)?;
        if finder.is_read(entry, place) {
            return Err(Obstacle::Indexed);
        }
        if list.form == Form::List { Ok((&list.children, file)) } else { Err(Obstacle::Expression) }
    };
    match find() {
        Err(obstacle) => (Remedy::Reorder { path }, Err(obstacle)),
        Ok((blocks, file)) if !blocks.iter().any(is_dynamic) => {
            (Remedy::Reorder { path }, reorder(blocks, lists, &file))
        }
        Ok((blocks, file)) => match sorting_key(lists) {
            Ok(key) if !is_always_free(place, key) => (Remedy::Reorder { path }, Err(Obstacle::Conditional)),
            Ok(key) => (Remedy::Sort { path, key: key.to_owned() }, sort(blocks, lists, key, &file)),
            Err(obstacle) => (Remedy::Reorder { path }, Err(obstacle)),
        },
    }
}

fn reorder(elements: &[Node], lists: &Lists, file: &Commented) -> Splices {
    if elements.len() != lists.after.len() || !elements.iter().zip(lists.after).all(|(code, value)| agrees(code, value))
    {
        return Err(Obstacle::Ambiguous);
    }
    // Nothing says where the API will put it.
    if lists.sequence.len() < lists.after.len() {
        return Err(Obstacle::NewElement);
    }
    let slots = slots(elements, file).ok_or(Obstacle::TangledComments)?;
    let moves = lists.pairs.of_before.iter().flatten().enumerate().filter(|(at, written)| at != *written);
    Ok(moves
        .map(|(at, written)| Splice { range: slots[at].clone(), parts: vec![Part::Copy(slots[*written].clone())] })
        .collect())
}

/// The pieces of text that trade places: each element's lines with their comments, or else the bare elements.
fn slots(elements: &[Node], file: &Commented) -> Option<Vec<Range<usize>>> {
    let spans: Vec<_> = elements.iter().map(|element| element.lines.span()).collect();
    for ending in ["", ","] {
        let lines = |span: &Range<usize>| {
            file.text.get(span.end..)?.strip_prefix(ending)?;
            file.whole_lines(span.start..span.end + ending.len())
        };
        if let Some(all) = spans.iter().map(lines).collect() {
            return Some(all);
        }
    }
    let has_comments = spans.windows(2).any(|pair| file.has_comment_in(pair[0].end..pair[1].start));
    if has_comments { None } else { Some(spans) }
}

/// The field of the key by which the stored blocks are sorted.
fn sorting_key<'l>(lists: &'l Lists) -> Result<&'l str, Obstacle> {
    let mut obstacle = Obstacle::BadKey;
    for field in lists.key.iter().flat_map(|key| &key.fields) {
        match sort_keys(lists.before, field) {
            Some(keys) if keys.is_sorted_by(|a, b| a < b) => return Ok(field),
            Some(_) => obstacle = Obstacle::NotSorted,
            None => {}
        }
    }
    Err(obstacle)
}

/// A sorted block stays sorted whatever it is given later. A map has filled and distinct keys, so it meets a rule's
/// condition on those, and no other.
fn is_always_free(place: &Place, key: &str) -> bool {
    let conditions = place.rules.order().and_then(|(rule, _)| rule.only_if.as_ref());
    conditions.is_none_or(|it| {
        !it.first_stays
            && it.fields().all(|field| field == key)
            && it.without.is_empty()
            && it.disjoint.is_none()
            && it.unnested.is_none()
    })
}

/// As the keys of a map. `None` if one is missing, unknown or secret.
fn sort_keys(blocks: &[Value], field: &str) -> Option<Vec<String>> {
    let key = |block: &Value| match &block.field(field).kind {
        _ if block.is_sensitive_at(field) => None,
        Kind::String(text) if !text.is_empty() => Some(text.to_string()),
        Kind::Number(number) => Some(format!("{:0DIGITS$}", number.to_string().parse::<u32>().ok()?)),
        _ => None,
    };
    blocks.iter().map(key).collect()
}

fn sort(blocks: &[Node], lists: &Lists, field: &str, file: &Commented) -> Splices {
    let dynamic: Vec<_> = blocks.iter().enumerate().filter(|(_, block)| is_dynamic(block)).collect();
    let [(written_before, block)] = dynamic[..] else { return Err(Obstacle::SeveralDynamic) };
    let (Form::For(names), [collection, ..]) = (&block.form, &block.children[..]) else {
        return Err(Obstacle::Ambiguous);
    };

    // The blocks that are written beside it stay where they are.
    let mut keys = sort_keys(lists.after, field).ok_or(Obstacle::BadKey)?;
    let end = keys.len().saturating_sub(blocks.len() - written_before - 1);
    keys.get_mut(written_before..end).ok_or(Obstacle::Ambiguous)?.sort();
    if !keys.is_sorted() {
        return Err(Obstacle::MixedBlocks);
    }
    if !keys.is_sorted_by(|a, b| a < b) {
        return Err(Obstacle::BadKey);
    }

    let iterator = &names.value_name;
    value_steps(content(block), iterator, &file.text)?;
    let key = content(block).get(field).ok_or(Obstacle::BadKey)?;
    if key.lines.first != key.lines.last {
        return Err(Obstacle::Multiline);
    }
    let (mut key_text, start) =
        (file.text.get(key.lines.span()).unwrap_or_default().to_owned(), key.lines.span().start);
    for step in value_steps(key, iterator, &file.text)?.into_iter().rev() {
        key_text.replace_range(step - start..step - start + VALUE.len(), "");
    }
    if matches!(lists.after[0].field(field).kind, Kind::Number(_)) {
        key_text = format!("format(\"%0{DIGITS}d\", {key_text})");
    }
    let (open, close) = if collection.form == Form::Call("?:".to_owned()) { ("(", ")") } else { ("", "") };
    // `terraform fmt` takes `in (` for a call, and removes the space.
    let has_parenthesis =
        !open.is_empty() || file.text.get(collection.lines.span()).is_some_and(|it| it.starts_with('('));
    let space = if has_parenthesis { "" } else { " " };
    let parts = vec![
        Part::Text(format!("{{ for {iterator} in{space}{open}")),
        Part::Copy(collection.lines.span()),
        Part::Text(format!("{close} : {key_text} => {iterator} }}")),
    ];
    Ok(vec![Splice { range: collection.lines.span(), parts }])
}

/// The offset of the `.value` after each use of the iterator, in order. Any other use may read its key, which turns from
/// an index into a string.
fn value_steps(code: &Node, iterator: &str, text: &str) -> Result<Vec<usize>, Obstacle> {
    let (mut steps, mut unread) = (Vec::new(), vec![code]);
    while let Some(node) = unread.pop() {
        let is_iterator = |node: &Node| matches!(&node.form, Form::Name(name) if name == iterator);
        match (&node.form, &node.children[..]) {
            (Form::Attribute(name), [object]) if name == "value" && is_iterator(object) => {
                let at = object.lines.span().end;
                text.get(at..).and_then(|rest| rest.strip_prefix(VALUE)).ok_or(Obstacle::UsesIteratorKey)?;
                steps.push(at);
            }
            _ if is_iterator(node) => return Err(Obstacle::UsesIteratorKey),
            (_, children) => unread.extend(children),
        }
    }
    steps.sort_unstable();
    Ok(steps)
}
