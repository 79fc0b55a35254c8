//! HCL's JSON syntax, as trees. Without a schema a block looks like an object, which serves as well for following paths.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::native::{self, TopBlock};
use super::tree::{Form, Lines, Node, Text};

/// As in the native syntax.
const MAX_DEPTH: usize = 64;

/// In the order of the text. A key may repeat.
struct Fields<'t>(Vec<(String, &'t RawValue)>);

impl<'t> Deserialize<'t> for Fields<'t> {
    fn deserialize<D: Deserializer<'t>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self(Vec::new()))
    }
}

impl<'t> Visitor<'t> for Fields<'t> {
    type Value = Self;

    fn expecting(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(field) = fields.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

pub(super) fn blocks(text: &Text) -> Option<Vec<TopBlock>> {
    let mut found = Vec::new();
    add_blocks(text, serde_json::from_str(text.text).ok()?, &[], 0, &mut found)?;
    Some(found)
}

/// The variables of a `.tfvars.json` file, as an object. Its strings are no templates.
pub(super) fn arguments(text: &Text) -> Option<Node> {
    node(text, serde_json::from_str(text.text).ok()?, 0, false)
}

/// `words` are the type and the labels so far.
fn add_blocks(text: &Text, raw: &RawValue, words: &[String], depth: usize, found: &mut Vec<TopBlock>) -> Option<()> {
    let labels = match words.first().map(String::as_str) {
        Some("resource" | "data" | "ephemeral" | "action") => 2,
        Some("variable" | "output" | "module" | "provider" | "check") => 1,
        _ => 0,
    };
    if raw.get().starts_with('[') && depth < MAX_DEPTH {
        let all: Vec<&RawValue> = serde_json::from_str(raw.get()).ok()?;
        return all.into_iter().try_for_each(|each| add_blocks(text, each, words, depth + 1, found));
    }
    if words.len() > labels {
        let mut body = node(text, raw, 0, true)?;
        body.children.retain(|item| item.key() != Some("//"));
        found.push(TopBlock {
            words: words.to_vec(),
            lines: body.lines.clone(),
            body: Node::new(body.form, body.children, body.lines),
        });
        return Some(());
    }
    let Fields(fields) = serde_json::from_str(raw.get()).ok()?;
    let mut fields = fields.into_iter().filter(|(name, _)| name != "//" || !words.is_empty());
    fields.try_for_each(|(word, inner)| add_blocks(text, inner, &[words, &[word]].concat(), depth + 1, found))
}

fn node(text: &Text, raw: &RawValue, depth: usize, has_templates: bool) -> Option<Node> {
    let (json, start) = (raw.get(), raw.get().as_ptr().addr() - text.text.as_ptr().addr());
    let lines = text.lines(start..start + json.len());
    let string = |string: String, lines: Lines| match has_templates && (string.contains("${") || string.contains("%{"))
    {
        true => native::template(&string, lines),
        false => Some(Node::new(Form::Text(string), Vec::new(), lines)),
    };
    let (form, children) = match json.as_bytes().first()? {
        _ if depth > MAX_DEPTH => return None,
        b'"' => return string(serde_json::from_str(json).ok()?, lines),
        b'[' => {
            let elements: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            (
                Form::List,
                elements.into_iter().map(|it| node(text, it, depth + 1, has_templates)).collect::<Option<_>>()?,
            )
        }
        b'{' => {
            let Fields(fields) = serde_json::from_str(json).ok()?;
            let item = |(name, raw)| {
                let value = node(text, raw, depth + 1, has_templates)?;
                let (key, lines) = (string(name, value.lines.clone())?, value.lines.clone());
                Some(match &key.form {
                    Form::Text(name) if depth == 0 => Node::item(name, value, lines),
                    Form::Text(name) => Node::field(name, value, lines),
                    _ => Node::new(Form::Item(None), vec![key, value], lines),
                })
            };
            (Form::Object, fields.into_iter().map(item).collect::<Option<_>>()?)
        }
        _ => (Form::Bare(json.to_owned()), Vec::new()),
    };
    Some(Node::new(form, children, lines))
}
