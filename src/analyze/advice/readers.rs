//! Finds the code that reads a list of a resource. It may take an element by its index, as `ignore_changes =
//! [task[1].retries]` does. After a reorder that means another, and no plan shows it while the two agree.

use foldhash::{HashMap, HashSet};

use crate::config::source::Source;
use crate::config::source::tree::{Form, Node};

/// The directory of a module, and a symbol in it.
type Block = (String, String);

#[derive(Default)]
pub(super) struct Readers {
    /// For each resource, the names that follow its own in each reference to it.
    references: HashMap<Block, HashSet<Vec<String>>>,
    /// For each name, the blocks that take an attribute of that name from anything.
    takers: HashMap<String, HashSet<Block>>,
    /// There a resource's attributes go without its name, and may be in quotes.
    in_lifecycle: HashMap<Block, HashSet<String>>,
}

impl Readers {
    pub fn of(source: &Source) -> Self {
        let (mut readers, mut seen) = (Self::default(), HashSet::default());
        for (_, directory) in source.directories().filter(|(_, directory)| seen.insert(&directory.path)) {
            for symbol in &directory.module().symbols.children {
                let block = (directory.path.clone(), symbol.key().unwrap_or_default().to_owned());
                readers.add(symbol.value(), &block);
                let lifecycle = symbol.value().get("lifecycle").into_iter().flat_map(words);
                readers.in_lifecycle.insert(block, lifecycle.collect());
            }
        }
        readers
    }

    fn add(&mut self, node: &Node, block: &Block) {
        let (mut start, mut names) = (node, Vec::new());
        while let (Form::Attribute(_) | Form::Index, [inner, rest @ ..]) = (&start.form, &start.children[..]) {
            match (&start.form, rest) {
                (Form::Attribute(name), _) | (_, [Node { form: Form::Text(name), .. }]) => names.push(name.clone()),
                (_, [key]) => self.add(key, block),
                _ => {}
            }
            start = inner;
        }
        names.reverse();
        for name in &names {
            self.takers.entry(name.clone()).or_default().insert(block.clone());
        }
        let (resource, attributes) = match (&start.form, &names[..]) {
            (Form::Name(first), attributes) if first == "self" => (block.clone(), attributes),
            (Form::Name(type_name), [name, attributes @ ..]) => {
                ((block.0.clone(), format!("{type_name}.{name}")), attributes)
            }
            _ => {
                for child in &start.children {
                    self.add(child, block);
                }
                return;
            }
        };
        self.references.entry(resource).or_default().insert(attributes.to_vec());
    }

    /// `path` has the names that lead to the list.
    pub fn may_read(&self, directory: &str, resource: &str, path: &[&str]) -> bool {
        let block = (directory.to_owned(), resource.to_owned());
        let Some((list, around)) = path.split_last() else { return false };
        if self.in_lifecycle.get(&block).is_some_and(|words| words.contains(*list)) {
            return true;
        }
        // What holds the list may be passed on, to a local or another module.
        let is_passed_on = |names: &Vec<String>| names.last().is_none_or(|last| around.contains(&last.as_str()));
        let is_taken_elsewhere =
            self.takers.get(*list).is_some_and(|takers| takers.iter().any(|taker| *taker != block));
        let mut references = self.references.get(&block).into_iter().flatten();
        references.any(|names| names.iter().any(|name| name == list) || (is_taken_elsewhere && is_passed_on(names)))
    }
}

/// Every name in it, and every word of its strings.
fn words(node: &Node) -> Vec<String> {
    let mut found: Vec<_> = node.children.iter().flat_map(words).collect();
    if let Form::Name(text) | Form::Attribute(text) | Form::Text(text) = &node.form {
        found.extend(text.split(['.', '[', ']']).map(str::to_owned));
    }
    found
}
