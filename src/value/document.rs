//! JSON and YAML held in strings. A text that two parsers could read differently is not taken for a document.

use super::layout::{Layout, Survey};
use super::number::Number;
use super::sides::Sides;
use super::tree::{Kind, Value};
use super::{json, yaml};

/// Levels of lists and objects in a document.
const MAX_DEPTH: usize = 64;
/// Levels of documents held in the strings of documents. Secrets must be sought as deep as documents are shown.
pub(crate) const MAX_NESTING: usize = 3;

/// Whether a string may be opened inside `nesting` documents and `depth` lists and objects. A document adds its own
/// levels to those around it, and the stack must hold both.
pub(crate) fn may_open(nesting: usize, depth: usize) -> bool {
    nesting < MAX_NESTING && depth <= MAX_DEPTH
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Syntax {
    Json,
    Yaml,
}

/// A JSON object or array. Its numbers keep their spelling.
pub(crate) fn json(text: &str) -> Option<Value<'_>> {
    if text.trim_start().starts_with(['{', '[']) { json::parse_with(text, MAX_DEPTH, Number::as_spelled) } else { None }
}

/// Lets the numbers of a document compare by value.
pub(crate) fn forget_spellings(value: &mut Value) {
    if let Kind::Number(number @ Number::Other(_)) = &value.kind {
        *value = Value::new(Kind::Number(Number::parse(&number.to_string())));
    }
    value.update_children(|_, child| forget_spellings(child));
}

/// A JSON document, or the list of documents in a YAML stream.
pub(crate) fn any(text: &str) -> Option<Value<'_>> {
    json(text).or_else(|| Some(Value::list(yaml::parse(text, MAX_DEPTH)?.documents)))
}

/// One JSON or YAML mapping, for a string that is known to hold one, so that it may be a single line. Its keys are
/// strings, as a reader that turns YAML into JSON makes them. `None` if such a reader could take it otherwise.
pub(crate) fn mapping(text: &str) -> Option<Value<'static>> {
    if let Some(json) = json(text) {
        return Some(json.into_owned()).filter(Value::is_object);
    }
    let ended = if text.contains('\n') { text.to_owned() } else { format!("{text}\n") };
    let mut stream = yaml::parse(&ended, MAX_DEPTH)?;
    if stream.documents.len() > 1 || stream.has_empty {
        return None;
    }
    yaml::with_string_keys(stream.documents.pop()?).filter(Value::is_object)
}

/// The two sides of a change, read as documents of one syntax.
pub(crate) struct Documents<'a> {
    pub syntax: Syntax,
    pub values: Sides<Value<'a>>,
    pub texts: Texts<'a>,
}

/// What two documents hold beyond their data.
pub(crate) struct Texts<'a> {
    whole: Sides<&'a str>,
    /// Those of YAML, which are made while it is parsed.
    surveys: Option<Sides<Survey>>,
}

impl Texts<'_> {
    pub fn layout(self, is_same_data: bool) -> Layout {
        match self.surveys {
            Some(surveys) => Layout::compare(Syntax::Yaml, self.whole, &surveys, is_same_data),
            None => Layout::compare(Syntax::Json, self.whole, &self.whole.map(Survey::json), is_same_data),
        }
    }
}

pub(crate) fn pair<'a>(before: &'a str, after: &'a str) -> Option<Documents<'a>> {
    let whole = Sides { before, after };
    match (json(before), json(after)) {
        (Some(before), Some(after)) => {
            let texts = Texts { whole, surveys: None };
            return Some(Documents { syntax: Syntax::Json, values: Sides { before, after }, texts });
        }
        // Broken JSON is often good YAML, but not to the program that reads it.
        (Some(_), None) | (None, Some(_)) => return None,
        (None, None) => {}
    }
    let (mut old, old_survey) = Survey::yaml(before, MAX_DEPTH)?;
    let (mut new, new_survey) = Survey::yaml(after, MAX_DEPTH)?;
    // Some readers take only the first document, even an empty one.
    if directive(before) != directive(after) || old.starts_empty != new.starts_empty {
        return None;
    }
    let values = if old.documents.len() == 1 && new.documents.len() == 1 {
        Sides::new(old.documents.pop()?, new.documents.pop()?)
    } else {
        Sides::new(Value::list(old.documents), Value::list(new.documents))
    };
    Some(Documents {
        syntax: Syntax::Yaml,
        values,
        texts: Texts { whole, surveys: Some(Sides::new(old_survey, new_survey)) },
    })
}

/// A first line such as `#cloud-config` or `## template: jinja`, which is a comment to YAML alone.
fn directive(text: &str) -> Option<&str> {
    text.lines().next().filter(|line| line.starts_with('#') && !line.starts_with("# "))
}
