//! The document that an `aws_iam_policy_document` will make of its arguments. Nowhere else does the engine know a
//! provider.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::value::{Field, Kind, Value, document};

pub(super) const DOCUMENT_TYPE: &str = "aws_iam_policy_document";

const ACTIONS: [(&str, &str); 2] = [("actions", "Action"), ("not_actions", "NotAction")];
const RESOURCES: [(&str, &str); 2] = [("resources", "Resource"), ("not_resources", "NotResource")];
const PRINCIPALS: [(&str, &str); 2] = [("principals", "Principal"), ("not_principals", "NotPrincipal")];

type Owned = Value<'static>;

pub(super) fn may_be_policy(text: &str) -> bool {
    text.contains("\"Statement\"")
}

/// Whether an attribute of this name may be given a document.
pub(super) fn may_name_policy(attribute: &str) -> bool {
    attribute.contains("policy") && !attribute.ends_with("_arn")
}

/// `None` if a whole statement or document is unknown. Single values may be.
pub(super) fn document(arguments: &Value) -> Option<Owned> {
    if ["source_json", "override_json"].iter().any(|older| !arguments.field(older).is_empty()) {
        return None;
    }
    let own = known(arguments.field("statement"))?.iter().map(statement).collect::<Option<Vec<_>>>()?;
    let own = object([
        ("Version", or_default(arguments.field("version"), "2012-10-17")),
        ("Id", arguments.field("policy_id").clone().into_owned()),
        ("Statement", Value::new(Kind::List(own))),
    ])?;
    let parsed = |name| -> Option<Vec<_>> {
        let texts = known(arguments.field(name))?.iter().filter(|text| !text.is_empty());
        texts.map(|text| document::json(text.as_str()?).filter(is_left_alone).map(Value::into_owned)).collect()
    };
    merge(&[parsed("source_policy_documents")?, vec![own], parsed("override_policy_documents")?].concat())
}

/// The provider decodes a source or override document and writes it again. On the way it drops unknown fields and
/// numbers in conditions, takes names in any case, and turns booleans into strings. This form comes out as it went in.
fn is_left_alone(document: &Value) -> bool {
    let is_text = |value: &Value| value.as_str().is_some();
    let is_texts = |value: &Value| is_text(value) || (value.is_list() && value.elements().iter().all(is_text));
    let is_map_of_texts = |map: &Value| map.is_object() && map.children().all(is_texts);
    let fits_statement = |(name, field): &Field| match &**name {
        "Sid" | "Effect" => is_text(field),
        "Action" | "NotAction" | "Resource" | "NotResource" => is_texts(field),
        "Principal" | "NotPrincipal" => field.as_str() == Some("*") || is_map_of_texts(field),
        "Condition" => field.is_object() && field.children().all(is_map_of_texts),
        _ => false,
    };
    let is_statement = |statement: &Value| statement.is_object() && statement.fields().iter().all(fits_statement);
    let fits_document = |(name, field): &Field| match &**name {
        "Version" | "Id" => is_text(field),
        "Statement" => field.is_list() && field.elements().iter().all(is_statement),
        _ => false,
    };
    document.is_object() && document.fields().iter().all(fits_document)
}

/// A later statement takes the place of an earlier one with the same Sid.
fn merge(documents: &[Owned]) -> Option<Owned> {
    let mut statements: Vec<Owned> = Vec::new();
    let mut positions = BTreeMap::new();
    for statement in documents.iter().flat_map(|document| document.field("Statement").elements()) {
        let sid = statement.field("Sid").as_str().filter(|sid| !sid.is_empty());
        let position = sid.map_or(statements.len(), |sid| *positions.entry(sid).or_insert(statements.len()));
        match statements.get_mut(position) {
            Some(earlier) => earlier.clone_from(statement),
            None => statements.push(statement.clone()),
        }
    }
    let all = |name| documents.iter().map(move |document| document.field(name)).filter(|value| !value.is_empty());
    let version = all("Version").max_by_key(|version| version.as_str())?.clone();
    let id = all("Id").next_back().cloned().unwrap_or(Value::new(Kind::Null));
    object([("Version", version), ("Id", id), ("Statement", Value::new(Kind::List(statements)))])
}

fn statement(block: &Value) -> Option<Owned> {
    let mut fields = vec![
        ("Sid", block.field("sid").clone().into_owned()),
        ("Effect", or_default(block.field("effect"), "Allow")),
        ("Condition", conditions(known(block.field("condition"))?)?),
    ];
    fields.extend(ACTIONS.map(|(argument, name)| (name, members([block.field(argument)], str::to_owned))));
    fields.extend(RESOURCES.map(|(argument, name)| (name, strings([block.field(argument)]))));
    for (argument, name) in PRINCIPALS {
        fields.push((name, principals(known(block.field(argument))?)?));
    }
    if block.is_object() { object(fields) } else { None }
}

fn principals(blocks: &[Value]) -> Option<Owned> {
    let mut types: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
    for block in blocks {
        types.entry(block.field("type").as_str()?).or_default().push(block.field("identifiers"));
    }
    let principals = object(types.into_iter().map(|(name, lists)| (name, strings(lists))))?;
    let is_everyone = blocks.len() == 1 && principals.field("*").as_str() == Some("*");
    Some(if is_everyone { text("*") } else { principals })
}

fn conditions(blocks: &[Value]) -> Option<Owned> {
    let mut tests: BTreeMap<&str, BTreeMap<&str, Vec<&Value>>> = BTreeMap::new();
    for block in blocks {
        let variables = tests.entry(block.field("test").as_str()?).or_default();
        variables.entry(block.field("variable").as_str()?).or_default().push(block.field("values"));
    }
    let of_test = |(test, variables): (_, BTreeMap<_, _>)| {
        Some((test, object(variables.into_iter().map(|(variable, lists)| (variable, strings(lists))))?))
    };
    object(tests.into_iter().map(of_test).collect::<Option<Vec<_>>>()?)
}

/// Outside actions, `&{` stands for IAM's `${`.
fn strings<'v>(lists: impl IntoIterator<Item = &'v Value<'v>>) -> Owned {
    members(lists, |text| text.replace("&{", "${"))
}

/// All the members of some lists. One alone has no brackets.
fn members<'v>(lists: impl IntoIterator<Item = &'v Value<'v>>, spell: fn(&str) -> String) -> Owned {
    let members =
        lists.into_iter().flat_map(|list| if list.is_unknown() { std::slice::from_ref(list) } else { list.elements() });
    let spell = |member: &Value| member.as_str().map_or_else(|| member.clone().into_owned(), |it| text(&spell(it)));
    match <[_; 1]>::try_from(members.map(spell).collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(members) => Value::new(Kind::List(members)),
    }
}

fn known<'v>(list: &'v Value<'v>) -> Option<&'v [Value<'v>]> {
    if list.is_unknown() { None } else { Some(list.elements()) }
}

fn or_default(value: &Value, default: &str) -> Owned {
    if value.is_empty() { text(default) } else { value.clone().into_owned() }
}

fn text(text: &str) -> Owned {
    Value::new(Kind::String(Cow::Owned(text.to_owned())))
}

/// Without the fields that hold nothing.
fn object<'n>(fields: impl IntoIterator<Item = (&'n str, Owned)>) -> Option<Owned> {
    let is_set = |(name, value): &(&str, Owned)| {
        !value.is_empty() || (value.as_str().is_some() && !matches!(*name, "Sid" | "Id"))
    };
    Value::object(fields.into_iter().filter(is_set).map(|(name, value)| (name.to_owned().into(), value)).collect())
}
