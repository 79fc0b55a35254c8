//! YAML to [`Value`]s, refusing aliases, tags, merge keys and repeated keys.

use std::borrow::Cow;
use std::str::Chars;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::number::Number;
use super::tree::{Kind, Value};

/// Words that YAML 1.1 or 1.2 reads as something other than a string, in some letter case.
const TYPED_WORDS: [&str; 12] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "<<", "="];

/// The documents of a stream that are not empty.
pub(super) struct Stream {
    pub documents: Vec<Value<'static>>,
    pub starts_empty: bool,
    pub has_empty: bool,
}

/// A parser, and what is told of each event and the number of its line.
struct Reader<'r> {
    parser: Parser<Chars<'r>>,
    watch: &'r mut dyn FnMut(&Event, usize),
}

/// Almost any text is a YAML scalar, so each document must be a mapping or a list of mappings.
pub(super) fn parse(text: &str, depth: usize) -> Option<Stream> {
    parse_watched(text, depth, &mut |_, _| {})
}

/// The same for a caller that needs the events too, which are slow to read again.
pub(super) fn parse_watched(text: &str, depth: usize, watch: &mut dyn FnMut(&Event, usize)) -> Option<Stream> {
    if !text.contains('\n') || !text.contains(':') || text.starts_with("#!") || readers_disagree(text) {
        return None;
    }
    let mut reader = Reader { parser: Parser::new_from_str(text), watch };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            Event::StreamEnd => break,
            Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => {}
            first => documents.push(node(first, &mut reader, depth)?),
        }
    }
    let (starts_empty, has_empty) = (documents.first()?.is_null(), documents.iter().any(Value::is_null));
    documents.retain(|document| !document.is_null());
    let is_data = |document: &Value| document.is_object() || document.is_blocks();
    if !documents.is_empty() && documents.iter().all(is_data) {
        Some(Stream { documents, starts_empty, has_empty })
    } else {
        None
    }
}

/// YAML 1.1 has three more line breaks, this parser takes a NUL for the end of the text, and parsers end a block scalar
/// that the text cuts off in different ways.
fn readers_disagree(text: &str) -> bool {
    let has_lone_return = text.split("\r\n").any(|line| line.contains('\r'));
    let ends_in_block = || {
        let styles =
            events(text).filter_map(|event| if let Event::Scalar(_, style, ..) = event { Some(style) } else { None });
        matches!(styles.last(), Some(TScalarStyle::Literal | TScalarStyle::Folded))
    };
    has_lone_return
        || text.contains(['\0', '\u{85}', '\u{2028}', '\u{2029}', '\u{feff}'])
        || (!text.ends_with('\n') && text.contains(['|', '>']) && ends_in_block())
}

/// As far as the text is YAML.
fn events(text: &str) -> impl Iterator<Item = Event> {
    let mut parser = Parser::new_from_str(text);
    let next = move || parser.next_token().ok().filter(|(event, _)| *event != Event::StreamEnd);
    std::iter::from_fn(next).map(|(event, _)| event)
}

/// Makes `8080` and `"8080"` one key. `None` for any other unquoted key that is no string, such as `on`.
pub(super) fn with_string_keys(value: Value<'static>) -> Option<Value<'static>> {
    match value.kind {
        Kind::List(elements) => Some(Value::list(elements.into_iter().map(with_string_keys).collect::<Option<_>>()?)),
        Kind::Object(fields) => {
            let mut renamed = Vec::new();
            for (key, field) in fields {
                let is_integer = key.parse::<i64>().is_ok_and(|number| number.to_string() == key);
                let key = match key.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
                    Some(quoted) => quoted.to_owned().into(),
                    None if may_be_typed(&key) && !is_integer => return None,
                    None => key,
                };
                renamed.push((key, with_string_keys(field)?));
            }
            Value::object(renamed)
        }
        _ => Some(value),
    }
}

impl Reader<'_> {
    fn next(&mut self) -> Option<Event> {
        let (event, marker) = self.parser.next_token().ok()?;
        (self.watch)(&event, marker.line());
        Some(event)
    }
}

fn node(first: Event, reader: &mut Reader, depth: usize) -> Option<Value<'static>> {
    match first {
        Event::Scalar(text, style, _, None) => Some(Value::new(scalar(text, style))),
        Event::SequenceStart(_, None) => {
            let (mut elements, depth) = (Vec::new(), depth.checked_sub(1)?);
            loop {
                match reader.next()? {
                    Event::SequenceEnd => return Some(Value::list(elements)),
                    first => elements.push(node(first, reader, depth)?),
                }
            }
        }
        Event::MappingStart(_, None) => {
            let (mut fields, depth) = (Vec::new(), depth.checked_sub(1)?);
            loop {
                match reader.next()? {
                    Event::MappingEnd => return Value::object(fields),
                    Event::Scalar(text, style, _, None) => {
                        fields.push((key(text, style)?, node(reader.next()?, reader, depth)?));
                    }
                    _ => return None,
                }
            }
        }
        _ => None,
    }
}

/// `on` and `"on"` are different keys, so such a key keeps its quotes.
fn key(text: String, style: TScalarStyle) -> Option<Cow<'static, str>> {
    match style {
        TScalarStyle::Plain if text == "<<" => None,
        TScalarStyle::Plain => Some(text.into()),
        _ if may_be_typed(&text) || text.starts_with('\'') => Some(format!("'{text}'").into()),
        _ => Some(text.into()),
    }
}

fn scalar(text: String, style: TScalarStyle) -> Kind<'static> {
    if style != TScalarStyle::Plain || !may_be_typed(&text) {
        return Kind::String(text.into());
    }
    match text.as_str() {
        "" | "~" | "null" => Kind::Null,
        "true" => Kind::Bool(true),
        "false" => Kind::Bool(false),
        _ => match text.parse::<i64>() {
            Ok(number) if number.to_string() == text => Kind::Number(Number::Small(number)),
            _ => Kind::Bare(text),
        },
    }
}

/// Whether some reader takes this text, unquoted, for a boolean, null, number or date.
fn may_be_typed(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let unsigned = text.trim_start_matches(['+', '-']);
    let only = |text: &str, others: &str| text.chars().all(|c| c.is_ascii_digit() || others.contains(c));
    let is_number = only(unsigned, "_.:e+-") && unsigned.matches('.').count() <= 1;
    let has_radix = ["0x", "0o", "0b"].iter().any(|radix| unsigned.starts_with(radix));
    let is_date = unsigned.as_bytes().get(4) == Some(&b'-') && only(unsigned, "-:.tz+ ");
    let starts_as_number = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    text.is_empty()
        || TYPED_WORDS.contains(&text.as_str())
        || matches!(unsigned, ".inf" | ".nan")
        || (starts_as_number && (is_number || has_radix || is_date))
}
