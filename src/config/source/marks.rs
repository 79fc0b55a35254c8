//! The edits between two trees. Each is a mark on the smallest new node that differs; a deletion hangs on its parent.

use foldhash::{HashMap, HashSet};

use super::tree::{Form, Lines, Node};
use crate::align::moves::common_subsequence;
use crate::value::hash_of;

/// Words that are kept of what stands around an edit.
const MAX_WORDS: usize = 64;

pub(crate) struct Mark {
    /// In the old tree if it is a deletion.
    pub lines: Lines,
    pub is_deleted: bool,
    /// The keys that enclose it, and the strings beside those. They hint at which instance it is for.
    pub words: Vec<String>,
}

/// Those of any number of pairs of trees.
#[derive(Default)]
pub(crate) struct Marks {
    pub all: Vec<Mark>,
    /// The keys of the modules whose old form did not parse, and which so have no marks.
    pub unread: HashSet<String>,
    on_nodes: HashMap<NodeId, Vec<usize>>,
    /// For each object, the items that it has lost, by their key unless that was computed.
    lost: HashMap<NodeId, HashMap<Option<String>, Vec<usize>>>,
    /// The tree that is being compared.
    scope: usize,
    /// That of each module that differs, by its key.
    scopes: HashMap<String, usize>,
    scope_count: usize,
}

/// A scope, and the address of a node. Two calls may share a module, and have had different ones.
pub(crate) type NodeId = (usize, usize);

pub(crate) fn id(scope: usize, node: &Node) -> NodeId {
    (scope, std::ptr::from_ref(node).addr())
}

impl Marks {
    /// A new scope, for a tree that these modules share.
    pub fn scope_for(&mut self, modules: &[&str]) -> usize {
        self.scope_count += 1;
        self.scopes.extend(modules.iter().map(|key| ((*key).to_owned(), self.scope_count)));
        self.scope_count
    }

    /// That of a module without edits has no marks.
    pub fn scope_of(&self, module: &str) -> usize {
        self.scopes.get(module).copied().unwrap_or_default()
    }

    /// `new` must stay where it is for as long as the marks are read.
    pub fn compare(&mut self, scope: usize, old: &Node, new: &Node) {
        self.scope = scope;
        self.nodes(old, new, &mut Vec::new());
    }

    /// The same for the symbols of two modules. A block that only has another name is an edit to its first line.
    pub fn compare_symbols(&mut self, scope: usize, old: &Node, new: &Node) {
        self.compare(scope, old, new);
        let is_lone = |item: &&Node, others: &Node| item.key().is_some_and(|key| others.get(key).is_none());
        let kind = |item: &Node| {
            (item.key().and_then(|key| key.rsplit_once('.')).map(|(kind, _)| kind.to_owned()), item.value().fingerprint)
        };
        let gone: HashMap<_, _> = old.children.iter().filter(|it| is_lone(it, new)).map(|it| (kind(it), it)).collect();
        for item in new.children.iter().filter(|it| is_lone(it, old)) {
            let Some(former) = gone.get(&kind(item)).filter(|_| item.value().form == Form::Object) else { continue };
            let both: Vec<_> =
                self.on(id(scope, item)).iter().copied().chain(self.lost(id(scope, new), former.key())).collect();
            for mark in both {
                self.all[mark] = Mark {
                    lines: Lines { last: item.lines.first, ..item.lines.clone() },
                    is_deleted: false,
                    words: Vec::new(),
                };
            }
        }
    }

    pub fn add(&mut self, mark: Mark) -> usize {
        self.all.push(mark);
        self.all.len() - 1
    }

    pub fn on(&self, node: NodeId) -> &[usize] {
        self.on_nodes.get(&node).map_or(&[], Vec::as_slice)
    }

    /// The items that an object has lost which had this key or may have had it, or with `None` all of them.
    pub fn lost(&self, object: NodeId, key: Option<&str>) -> Vec<usize> {
        let Some(lost) = self.lost.get(&object) else { return Vec::new() };
        match key {
            Some(key) => {
                [Some(key.to_owned()), None].iter().filter_map(|key| lost.get(key)).flatten().copied().collect()
            }
            None => lost.values().flatten().copied().collect(),
        }
    }

    /// The keys of the items that an object has lost.
    pub fn lost_keys(&self, object: NodeId) -> impl Iterator<Item = &str> {
        self.lost.get(&object).into_iter().flat_map(HashMap::keys).flatten().map(String::as_str)
    }

    fn nodes<'n>(&mut self, old: &Node, new: &'n Node, around: &mut Vec<&'n Node>) {
        if old.fingerprint == new.fingerprint {
            return;
        }
        around.push(new);
        match &new.form {
            form if *form != old.form => self.mark(new, new, false, around),
            Form::Object => self.items(old, new, around),
            Form::List | Form::Call(_) => self.elements(old, new, around),
            _ => old.children.iter().zip(&new.children).for_each(|(old, new)| self.nodes(old, new, around)),
        }
        around.pop();
    }

    fn items<'n>(&mut self, old: &Node, new: &'n Node, around: &mut Vec<&'n Node>) {
        let name = |item: &Node| {
            (
                item.key().map(str::to_owned),
                item.children.first().filter(|_| item.key().is_none()).map(|key| key.fingerprint),
            )
        };
        let mut unpaired: HashMap<_, Vec<usize>> = HashMap::default();
        for (at, item) in old.children.iter().enumerate().rev() {
            unpaired.entry(name(item)).or_default().push(at);
        }
        let mut order = Vec::new();
        for item in &new.children {
            match unpaired.get_mut(&name(item)).and_then(Vec::pop) {
                Some(at) => {
                    order.push(at);
                    self.nodes(&old.children[at], item, around);
                }
                None => self.mark(item, item, false, around),
            }
        }
        let mut lost: Vec<_> = unpaired.into_values().flatten().collect();
        lost.sort_unstable();
        for item in lost.into_iter().map(|at| &old.children[at]) {
            let mark = self.add(Mark { lines: item.lines.clone(), is_deleted: true, words: words(around, item) });
            self.lost
                .entry(id(self.scope, new))
                .or_default()
                .entry(item.key().map(str::to_owned))
                .or_default()
                .push(mark);
        }
        // Of two computed keys that are equal, the later wins.
        let has_computed_key = |object: &Node| object.children.iter().any(|item| item.key().is_none());
        if !order.is_sorted() && has_computed_key(old) && has_computed_key(new) {
            self.mark(new, new, false, around);
        }
    }

    /// An element that is inserted or deleted shifts the others, so its mark hangs on the list.
    fn elements<'n>(&mut self, old: &Node, new: &'n Node, around: &mut Vec<&'n Node>) {
        let [before, after] =
            [old, new].map(|list| list.children.iter().map(|it| hash_of(it.fingerprint)).collect::<Vec<_>>());
        let (mut i, mut j) = (0, 0);
        for (next_i, next_j) in common_subsequence(&before, &after).into_iter().chain([(before.len(), after.len())]) {
            let (gone, added) = (&old.children[i..next_i], &new.children[j..next_j]);
            if gone.len() == added.len() {
                gone.iter().zip(added).for_each(|(old, new)| self.nodes(old, new, around));
            } else {
                added.iter().for_each(|element| self.mark(new, element, false, around));
                gone.iter().skip(added.len()).for_each(|element| self.mark(new, element, true, around));
            }
            (i, j) = (next_i + 1, next_j + 1);
        }
    }

    fn mark(&mut self, holder: &Node, edited: &Node, is_deleted: bool, around: &[&Node]) {
        let mark = self.add(Mark { lines: edited.lines.clone(), is_deleted, words: words(around, edited) });
        self.on_nodes.entry(id(self.scope, holder)).or_default().push(mark);
    }
}

/// From the innermost. The module and the name of the symbol are left out.
fn words(around: &[&Node], edited: &Node) -> Vec<String> {
    let mut found = Vec::new();
    let inner = if edited.key().is_some() { Some(edited.value()) } else { None };
    for node in inner.into_iter().chain([edited]).chain(around.iter().skip(2).rev().copied()) {
        let beside = node.children.iter().take(if node.form == Form::Object { MAX_WORDS } else { 0 }).map(Node::value);
        let strings = beside
            .chain([node])
            .filter_map(|it| if let Form::Text(text) = &it.form { Some(text.as_str()) } else { None });
        found.extend(node.key().into_iter().chain(strings).flat_map(split).take(MAX_WORDS));
    }
    found.truncate(4 * MAX_WORDS);
    found
}

pub(crate) fn split(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}
