//! Follows an expression through locals, variables and modules, and gathers the edits and the inputs that it meets.
//!
//! A walk carries the path that is wanted of each value, so `local.ports.web` meets no edit to `local.ports.db`. A
//! shorter path meets more, so whatever is not understood is walked whole.

mod expression;
mod symbol;

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;

use super::Source;
use super::frame::{Frame, Instance};
use super::marks::{Marks, id};
use super::tree::{Iteration, Node};

const MAX_PATH: usize = 10;
/// Nodes inside one another, also through references. The stack of [`with_deep_stack`] holds so many.
const MAX_DEPTH: usize = 40_000;
const STEPS: usize = 3_000_000;
const STEPS_FOR_CHANGE: usize = 2_000;
const STACK_BYTES: usize = 256 << 20;
/// A symbol that is wanted in more ways is walked whole.
const MAX_PATHS_OF_SYMBOL: usize = 100_000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Step {
    Key(String),
    /// Any key or index.
    Any,
    /// Any element, through any number of lists, or none.
    Element,
    /// Only which keys there are. It ends a path.
    Keys,
}

/// How far a walk trusts its path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Precision {
    /// As far as it usually holds. It may miss an edit to a sibling, such as one that makes a `try` fall back.
    Likely,
    /// Only through what cannot depend on a sibling.
    Sound,
    /// Not at all, and it goes on into every resource.
    Whole,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Met {
    Edit(usize),
    /// One that is met through `for_each`, and so may be meant for another instance.
    EditOfSome(usize),
    /// An input of the root module.
    Variable(String),
    /// A resource or a data source, without instance keys, with the key and the attribute that are wanted of it.
    Object {
        address: String,
        key: Option<String>,
        attribute: Option<String>,
    },
    /// A wildcard for the files that a function reads, from the root module.
    File {
        pattern: String,
        is_of_some: bool,
    },
    /// An attribute of `self`. It becomes an `Object` when the walk is back at its block.
    Own(Option<String>),
    /// `path.module`.
    ModulePath,
    /// Something that neither the source nor the plan holds, such as `plantimestamp()`.
    Unseen,
    /// The walk could not go on, so it may have missed anything.
    Cut,
}

pub(crate) type Found = BTreeSet<Met>;

/// What the names in an expression mean.
#[derive(Clone)]
struct Scope<'s> {
    frame: Rc<Frame>,
    /// That of the module's marks.
    marks: usize,
    /// The body of the block around it, and the key of its instance.
    block: Option<(&'s Node, Option<Rc<str>>)>,
    iteration: Option<Rc<Binding<'s>>>,
}

struct Binding<'s> {
    names: &'s Iteration,
    collection: &'s Node,
    key: Step,
    outer: Scope<'s>,
}

/// What a walk is told of the plan.
pub(crate) trait Facts {
    /// Whether to gather this input. Leaving out those that do not differ keeps every result small.
    fn wants(&self, input: &Met) -> bool;
    /// The scalar value of an input of the root module.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }
    /// Where such an input gets its value.
    fn settings(&self, name: &str, default: Option<&Node>) -> Settings<'_>;
}

#[derive(Default)]
pub(crate) struct Settings<'s> {
    /// Files of variables, each with the scope of its marks.
    pub files: Vec<(usize, &'s Node)>,
    pub has_default: bool,
}

type Memo = HashMap<(Rc<Frame>, String), HashMap<Vec<Step>, Option<(Rc<Found>, bool)>>>;

pub(crate) struct Walker<'s> {
    source: &'s Source,
    marks: &'s Marks,
    facts: &'s dyn Facts,
    precision: Precision,
    /// For each symbol and path, what it meets and whether the path is surely in it. `None` while it is being walked.
    memo: Memo,
    steps_left: usize,
    depth: usize,
}

/// Parsing and walking recurse as deep as the source nests and refers. `None` if no thread can be started.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()?.join().ok()
    })
}

fn prefixed(step: Step, path: &[Step]) -> Vec<Step> {
    [step].into_iter().chain(path.iter().take(MAX_PATH - 1).cloned()).collect()
}

impl<'s> Walker<'s> {
    /// The budget grows with the number of `changes` that will be walked.
    pub fn new(
        source: &'s Source,
        marks: &'s Marks,
        facts: &'s dyn Facts,
        precision: Precision,
        changes: usize,
    ) -> Self {
        let steps_left = STEPS + STEPS_FOR_CHANGE * changes;
        Self { source, marks, facts, precision, memo: Memo::default(), steps_left, depth: 0 }
    }

    pub fn symbols(&self, frame: &Frame) -> Option<&'s Node> {
        Some(&self.source.directory(&frame.key())?.module().symbols)
    }

    fn scope(&self, frame: &Frame) -> Scope<'s> {
        let marks = self.marks.scope_of(&frame.key());
        Scope { frame: Rc::new(frame.clone()), marks, block: None, iteration: None }
    }

    /// Gathers the edits that add, delete or rename a symbol, and gives its value.
    fn open(&mut self, scope: &Scope<'s>, symbol: &str, found: &mut Found) -> Option<&'s Node> {
        let Some(module) = self.source.directory(&scope.frame.key()).map(|it| it.module()) else {
            found.insert(Met::Cut);
            return None;
        };
        if module.unread.is_some() || self.marks.unread.contains(&scope.frame.key()) {
            found.insert(Met::Cut);
        }
        let symbols = &module.symbols;
        found.extend(self.marks.lost(id(scope.marks, symbols), Some(symbol)).into_iter().map(Met::Edit));
        let item = symbols.children.get(symbols.children.binary_search_by(|it| it.key().cmp(&Some(symbol))).ok()?)?;
        found.extend(self.marks.on(id(scope.marks, item)).iter().copied().map(Met::Edit));
        Some(item.value())
    }

    /// Walks these paths in the block of a resource, a call, a provider or an output, for one of its instances.
    pub fn block(&mut self, instance: &Instance, paths: &[Vec<Step>], found: &mut Found) {
        self.body(&instance.frame, &instance.symbol, instance.key.as_deref(), paths, found);
        for own in found.extract_if(.., |met| matches!(met, Met::Own(_))).collect::<Vec<_>>() {
            let Met::Own(attribute) = own else { continue };
            let (address, key) = (instance.frame.address(&instance.symbol), instance.key.clone());
            self.gather(Met::Object { address, key, attribute }, found);
        }
    }

    /// The names of a block's arguments and inner blocks, also those that it has lost.
    pub fn arguments(&self, Instance { frame, symbol, .. }: &Instance) -> Vec<&'s str> {
        let Some(body) = self.symbols(frame).and_then(|symbols| symbols.get(symbol)) else { return Vec::new() };
        body.children
            .iter()
            .filter_map(Node::key)
            .chain(self.marks.lost_keys(id(self.scope(frame).marks, body)))
            .collect()
    }

    fn body(&mut self, frame: &Frame, symbol: &str, key: Option<&str>, paths: &[Vec<Step>], found: &mut Found) {
        let scope = self.scope(frame);
        let Some(body) = self.open(&scope, symbol, found) else { return };
        let scope = Scope { block: Some((body, key.map(Rc::from))), ..scope };
        for path in paths {
            self.node(&scope, body, path, found);
        }
        // In JSON, a dynamic block does not stand under its own name.
        if !paths.is_empty() && body.get("dynamic").is_some() {
            self.node(&scope, body, &[Step::Key("dynamic".to_owned())], found);
        }
    }

    /// The edits to an argument of a block, and to nothing that it refers to.
    pub fn edits_to(&mut self, instance: &Instance, argument: &str, found: &mut Found) {
        self.own_edits(&instance.frame, &instance.symbol, argument, found);
    }

    fn own_edits(&mut self, frame: &Frame, symbol: &str, argument: &str, found: &mut Found) {
        let scope = self.scope(frame);
        let Some(body) = self.open(&scope, symbol, found) else { return };
        found.extend(self.marks.lost(id(scope.marks, body), Some(argument)).into_iter().map(Met::Edit));
        let mut unread: Vec<_> = body.children.iter().filter(|item| item.key() == Some(argument)).collect();
        while let Some(node) = unread.pop() {
            let own = self
                .marks
                .on(id(scope.marks, node))
                .iter()
                .copied()
                .chain(self.marks.lost(id(scope.marks, node), None));
            found.extend(own.map(Met::Edit));
            unread.extend(&node.children);
        }
    }

    /// The names of a module's symbols that start so, also those that it has lost.
    fn names(&self, frame: &Frame, start: &str) -> Vec<&'s str> {
        let Some(symbols) = self.symbols(frame) else { return Vec::new() };
        let first = symbols.children.partition_point(|it| it.key() < Some(start));
        let own = symbols.children[first..].iter().filter_map(Node::key).take_while(|name| name.starts_with(start));
        own.chain(self.marks.lost_keys(id(self.scope(frame).marks, symbols)).filter(|name| name.starts_with(start)))
            .collect()
    }
}

/// For what is met through `for_each`.
pub(crate) fn of_some(met: Met) -> Met {
    match met {
        Met::Edit(mark) => Met::EditOfSome(mark),
        Met::File { pattern, .. } => Met::File { pattern, is_of_some: true },
        other => other,
    }
}
