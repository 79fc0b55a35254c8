//! Finds the code that gives a value of a resource.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::Obstacle;
use super::readers::Readers;
use crate::analyze::Changes;
use crate::config::source::comments::Commented;
use crate::config::source::frame::{Frame, Instance};
use crate::config::source::tree::{Form, Lines, Node, Yields};
use crate::config::source::{Directory, Source};
use crate::diff::{Place, Step};
use crate::plan::{Address, ResourceChange, decode};
use crate::value::{Kind, Number, Value};

const ENCODERS: [&str; 2] = ["jsonencode", "yamlencode"];

pub(super) struct Finder<'f> {
    source: Option<&'f Source>,
    files: RefCell<HashMap<String, Option<Rc<Commented>>>>,
    readers: OnceCell<Readers>,
}

impl<'f> Finder<'f> {
    /// A source that did not come with the plan serves only if it has the blocks that were planned.
    pub fn new(changes: Changes, source: Option<&'f Source>) -> Self {
        let finder = Self { source, files: RefCell::default(), readers: OnceCell::new() };
        let agrees = |at: usize| {
            let entry = changes.entry(at);
            finder.block(entry).is_ok() == changes.config().resource(&entry.address).is_some()
        };
        let is_planned = source.is_none_or(|source| source.is_saved) || (0..changes.outcomes.len()).all(agrees);
        if is_planned { finder } else { Self { source: None, ..finder } }
    }

    pub fn directory(&self, module: &Address) -> Result<&'f Directory, Obstacle> {
        self.source.and_then(|source| source.directory_of(module)).ok_or(Obstacle::NoSource)
    }

    /// The value of a symbol such as `module.app` in a module instance.
    pub fn symbol(&self, module: &Address, name: &str) -> Result<&'f Node, Obstacle> {
        let module = self.directory(module)?.module();
        module.symbols.get(name).ok_or(if module.unread.is_some() { Obstacle::Unparsed } else { Obstacle::NoSource })
    }

    pub fn has_symbol(&self, frame: &Frame, name: &str) -> bool {
        let directory = self.source.and_then(|source| source.directory(&frame.key()));
        directory.is_some_and(|directory| directory.module().symbols.get(name).is_some())
    }

    /// Whether other code may take an element of this list by its index.
    pub fn is_read(&self, entry: &ResourceChange, list: &Place) -> bool {
        let (Some(source), Ok(directory)) = (self.source, self.directory(&entry.module)) else { return false };
        self.readers.get_or_init(|| Readers::of(source)).may_read(
            &directory.path,
            &Instance::of(entry).symbol,
            &list.names(),
        )
    }

    pub fn block(&self, entry: &ResourceChange) -> Result<&'f Node, Obstacle> {
        self.symbol(&entry.module, &Instance::of(entry).symbol)
    }

    /// The literal, expression or blocks that give the new value at a place.
    pub fn code(&self, entry: &ResourceChange, place: &Place) -> Result<&'f Node, Obstacle> {
        place.lineage().into_iter().try_fold(self.block(entry)?, step_into)
    }

    /// The lines of that code, or else of the nearest around it. For a remote module, those of its call.
    pub fn nearest(&self, entry: &ResourceChange, place: &Place) -> Option<Lines> {
        if !self.directory(&entry.module).ok()?.is_local {
            let is_in_local = |call: &Address| self.directory(&call.caller()).is_ok_and(|it| it.is_local);
            let call = entry.module.with_callers().find(is_in_local)?;
            return Some(self.call(&call).ok()?.lines.clone());
        }
        let mut node = self.block(entry).ok()?;
        for place in place.lineage() {
            let Ok(inner) = step_into(node, place) else { break };
            node = inner;
        }
        Some(node.lines.clone())
    }

    /// The block that calls a module instance.
    pub fn call(&self, module: &Address) -> Result<&'f Node, Obstacle> {
        let address = module.without_keys();
        let name = address.as_str().rsplit('.').next().unwrap_or_default();
        self.symbol(&module.caller(), &format!("module.{name}"))
    }

    /// The file that holds a node of a module, if it can be edited.
    pub fn file(&self, module: &Address, node: &Node) -> Result<Rc<Commented>, Obstacle> {
        let (directory, name) = (self.directory(module)?, &*node.lines.file);
        if !directory.is_local {
            return Err(Obstacle::RemoteModule);
        }
        if name.ends_with(".json") {
            return Err(Obstacle::JsonSyntax);
        }
        let read = || Some(Rc::new(Commented::read(&decode(directory.content(name)?)?)?));
        self.files.borrow_mut().entry(name.to_owned()).or_insert_with(read).clone().ok_or(Obstacle::Unparsed)
    }
}

fn step_into<'n>(node: &'n Node, place: &Place) -> Result<&'n Node, Obstacle> {
    match (place.step, &node.form, &node.children[..]) {
        (Step::Root, ..) => Ok(node),
        // A block of which there can be only one is no list in the plan.
        (Step::Field(_), Form::List, [only]) => step_into(content(only), place),
        (Step::Field(name), Form::Object, _) => node.get(name).ok_or(Obstacle::Expression),
        (Step::Document, Form::Call(function), [value]) if ENCODERS.contains(&function.as_str()) => Ok(value),
        (Step::Element(pairing, _), Form::List, elements) => {
            let count = place.parent.map_or(0, |list| list.after.elements().len());
            if elements.len() == count
                && let Some(element) = elements.get(pairing.index())
                && !is_dynamic(element)
                && agrees(element, place.after)
            {
                return Ok(element);
            }
            // The members of a set are in another order, and a dynamic block gives any number.
            let mut fitting = elements.iter().map(content).filter(|element| agrees(element, place.after));
            match (fitting.next(), fitting.next()) {
                (Some(only), None) => Ok(only),
                _ => Err(Obstacle::Ambiguous),
            }
        }
        _ => Err(Obstacle::Expression),
    }
}

pub(super) fn is_dynamic(block: &Node) -> bool {
    matches!(&block.form, Form::For(names) if names.yields == Yields::Blocks)
}

/// The body of a block, written or dynamic.
pub(super) fn content(block: &Node) -> &Node {
    match &block.children[..] {
        [_, contents, ..] if is_dynamic(block) => contents.children.first().unwrap_or(block),
        _ => block,
    }
}

/// Whether no literal of the code, or of its own arguments, differs from the value.
pub(super) fn agrees(code: &Node, value: &Value) -> bool {
    if code.form == Form::Object {
        let differs = |item: &Node| item.key().is_some_and(|key| contradicts(item.value(), value.field(key)));
        return !code.children.iter().any(differs);
    }
    !contradicts(code, value)
}

fn contradicts(code: &Node, value: &Value) -> bool {
    match (code.scalar(), &value.kind) {
        (Some(written), Kind::Number(number)) => Number::parse(written) != Number::parse(&number.to_string()),
        (Some(written), _) => value.scalar_text().is_some_and(|planned| planned != written),
        (None, _) => false,
    }
}
