//! The files of one directory as one object, whose keys are its symbols: `local.name`, `aws_instance.web`. So it is no
//! edit to move a block to another file.

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::json;
use super::native::{self, TopBlock};
use super::tree::{Form, Lines, Node, Text, Yields};
use crate::plan::decode;
use crate::value::Fingerprint;

const MAX_FILE_BYTES: usize = 1 << 20;
/// Arguments that bear on other blocks than their own.
const META_ARGUMENTS: [&str; 4] = ["lifecycle", "depends_on", "provider", "providers"];
const META_SYMBOLS: [&str; 5] = ["terraform", "moved ", "removed ", "import ", "provider."];

/// Each file's name and content.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

pub(crate) struct Module {
    pub symbols: Node,
    /// A file that did not parse. The module may then hold anything.
    pub unread: Option<String>,
}

/// Whether Terraform or OpenTofu reads a file of this name as configuration.
pub(crate) fn is_configuration(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    (name.ends_with(".tf") || name.ends_with(".tofu")) && !name.starts_with('.')
}

fn is_override(name: &str) -> bool {
    let stem = name.trim_end_matches(".json").rsplit_once('.').map_or("", |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// To OpenTofu, `x.tofu` hides `x.tf`. Terraform reads only the latter.
pub(crate) fn drop_hidden(files: &mut Files, is_opentofu: bool) {
    let hider = |name: &str| Some(format!("{}.tofu", name.strip_suffix(".tf")?));
    let is_hidden = |name: &&String| {
        let (stem, json) = name.strip_suffix(".json").map_or((name.as_str(), ""), |stem| (stem, ".json"));
        if is_opentofu {
            hider(stem).is_some_and(|other| files.contains_key(&(other + json)))
        } else {
            stem.ends_with(".tofu")
        }
    };
    for name in files.keys().filter(is_hidden).cloned().collect::<Vec<_>>() {
        files.remove(&name);
    }
}

/// The arguments of a file of variables. `None` if it does not parse.
pub(crate) fn variables(file: &str, bytes: &[u8]) -> Option<Node> {
    let text = text_of(bytes)?;
    let text = Text::new(file, &text);
    if file.ends_with(".json") { json::arguments(&text) } else { native::arguments(&text) }
}

fn text_of(bytes: &[u8]) -> Option<Cow<'_, str>> {
    if bytes.len() > MAX_FILE_BYTES { None } else { decode(bytes) }
}

impl Module {
    /// `directory` ends in a slash, or is empty for the root module.
    pub fn read(directory: &str, files: &Files) -> Self {
        let (overrides, others): (Vec<_>, Vec<_>) = files.keys().partition(|name| is_override(name));
        let (mut symbols, mut unread) = (IndexMap::<String, Node>::new(), None);
        for (name, overrides) in
            others.into_iter().map(|it| (it, false)).chain(overrides.into_iter().map(|it| (it, true)))
        {
            let file = format!("{directory}{name}");
            let blocks = text_of(&files[name]).and_then(|text| {
                let text = Text::new(&file, &text);
                if name.ends_with(".json") { json::blocks(&text) } else { native::blocks(&text) }
            });
            let Some(blocks) = blocks else {
                unread = Some(file);
                continue;
            };
            for item in blocks.into_iter().flat_map(items) {
                let key = item.key().unwrap_or_default().to_owned();
                let item = match symbols.swap_remove(&key) {
                    Some(earlier) if !key.starts_with("local.") => joined(earlier, item, overrides),
                    _ => item,
                };
                symbols.insert(key, item);
            }
        }
        Self { symbols: Node::new(Form::Object, symbols.into_values().collect(), Lines::start_of(directory)), unread }
    }

    pub fn unread(directory: &str) -> Self {
        Self { unread: Some(directory.to_owned()), ..Self::read(directory, &Files::new()) }
    }

    /// Whether a resource has blocks along this path, written or dynamic, and none of them sets its last name.
    pub fn leaves_unset(&self, resource: &str, path: &[&str]) -> bool {
        let (Some(body), Some((last, outer)), None) = (self.symbols.get(resource), path.split_last(), &self.unread)
        else {
            return false;
        };
        let mut bodies = vec![body];
        for name in outer {
            let items = bodies.iter().flat_map(|body| body.items_for(name));
            let Some(inner) = items.map(|item| bodies_in(item.value())).collect::<Option<Vec<_>>>() else {
                return false;
            };
            // In JSON syntax, a dynamic block does not stand under its own name.
            if inner.is_empty() || bodies.iter().any(|body| body.get("dynamic").is_some()) {
                return false;
            }
            bodies = inner.concat();
        }
        !bodies.is_empty()
            && bodies.iter().all(|body| body.items_for(last).next().is_none() && body.get("dynamic").is_none())
    }

    /// All that acts on other blocks than its own, by no reference. `create_before_destroy` spreads along the references
    /// of its block.
    pub fn meta(&self) -> Vec<Fingerprint> {
        let mut found = Vec::new();
        for symbol in &self.symbols.children {
            let (name, body) = (symbol.key().unwrap_or_default(), symbol.value());
            let spreads = || {
                body.get("lifecycle").is_some_and(|it| it.holds(&|node| node.key() == Some("create_before_destroy")))
            };
            if META_SYMBOLS
                .iter()
                .any(|start| name == *start || (start.ends_with([' ', '.']) && name.starts_with(start)))
                || spreads()
            {
                found.push(symbol.fingerprint);
            } else if !name.starts_with("local.") {
                found.extend(
                    META_ARGUMENTS.iter().filter_map(|meta| Some(Fingerprint::of((name, body.get(meta)?.fingerprint)))),
                );
            }
        }
        found
    }
}

/// `None` if an expression gives the value.
fn bodies_in(blocks: &Node) -> Option<Vec<&Node>> {
    match (&blocks.form, &blocks.children[..]) {
        (Form::Object, _) => Some(vec![blocks]),
        (Form::List, all) => Some(all.iter().map(bodies_in).collect::<Option<Vec<_>>>()?.concat()),
        (Form::For(names), [_, content, ..]) if names.yields == Yields::Blocks => bodies_in(content),
        _ => None,
    }
}

/// The symbols that a block defines.
fn items(TopBlock { words, mut body, lines }: TopBlock) -> Vec<Node> {
    let of = |name| body.get(name).and_then(Node::reference).unwrap_or_default();
    let name = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["locals"] => {
            let local =
                |mut item: Node| Some(Node::item(&format!("local.{}", item.key()?), item.children.pop()?, item.lines));
            return body.children.into_iter().filter_map(local).collect();
        }
        ["resource", labels @ ..] => labels.join("."),
        ["variable", name] => format!("var.{name}"),
        ["provider", name] if body.get("alias").is_some() => format!("provider.{name}.{}", of("alias")),
        ["moved"] => format!("moved {} {}", of("from"), of("to")),
        ["removed"] => format!("removed {}", of("from")),
        // The address may have a computed key.
        ["import"] => {
            let to = body.get("to").map(|to| if to.form == Form::Index { &to.children[0] } else { to });
            format!("import {}", to.and_then(Node::reference).unwrap_or_default())
        }
        words => words.join("."),
    };
    if name.starts_with("var.") || name.starts_with("output.") {
        body.children.retain(|item| item.key() != Some("description"));
    }
    vec![Node::item(&name, Node::new(body.form, body.children, body.lines), lines)]
}

/// Two blocks of one name. An override replaces each argument that it has, but merges into `lifecycle`.
fn joined(earlier: Node, mut later: Node, overrides: bool) -> Node {
    let (key, mut items) = (earlier.key().unwrap_or_default(), earlier.value().children.clone());
    let added = later.children.pop().map(|body| body.children).unwrap_or_default();
    if overrides {
        let is_replaced =
            |item: &Node| added.iter().any(|new| new.key() == item.key()) && item.key() != Some("lifecycle");
        items.retain(|item| !is_replaced(item));
    }
    items.extend(added);
    Node::item(key, Node::new(Form::Object, items, earlier.lines.clone()), earlier.lines.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_no_block_sets_is_unset() {
        let text = r#"resource "a" "b" {
            given = local.rules
            task { key = 1 }
            dynamic "task" {
                for_each = local.tasks
                content {
                    retries = 2
                    dynamic "library" {
                        for_each = []
                        content { jar = 1 }
                    }
                }
            }
        }"#;
        let module = Module::read("", &[("main.tf".to_owned(), text.into())].into());
        let is_unset = |path: &str| module.leaves_unset("a.b", &path.split('.').collect::<Vec<_>>());
        assert_eq!(["other", "task.other", "task.library.other"].map(is_unset), [true; 3]);
        let set =
            ["task", "task.key", "task.retries", "task.library", "task.library.jar", "given.other", "other.other"];
        assert_eq!(set.map(is_unset), [false; 7]);
    }
}
