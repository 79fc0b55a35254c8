//! The walk within one expression: which part of each operand a path wants.

use std::rc::Rc;

use super::{Binding, Found, MAX_DEPTH, Met, Precision, Scope, Step, Walker, prefixed};
use crate::config::source::marks::id;
use crate::config::source::tree::{Form, Iteration, Node, Yields};

/// Functions whose result has the shape of their operands, and those that only rearrange elements.
const KEEPS_SHAPE: [&str; 9] =
    ["try", "coalesce", "tomap", "sensitive", "nonsensitive", "jsonencode", "yamlencode", "jsondecode", "coalescelist"];
const REARRANGES: [&str; 7] = ["flatten", "concat", "toset", "tolist", "distinct", "reverse", "slice"];

impl<'s> Walker<'s> {
    /// True if the path is surely in the value.
    pub(super) fn node(&mut self, scope: &Scope<'s>, node: &'s Node, path: &[Step], found: &mut Found) -> bool {
        if self.steps_left == 0 || self.depth > MAX_DEPTH {
            found.insert(Met::Cut);
            return false;
        }
        self.steps_left -= 1;
        self.depth += 1;
        found.extend(self.marks.on(id(scope.marks, node)).iter().copied().map(Met::Edit));
        let has_path = match (&node.form, &node.children[..]) {
            (Form::Name(name), _) => self.name(scope, name, path, found),
            (Form::Attribute(name), [object]) => {
                self.node(scope, object, &prefixed(Step::Key(name.clone()), path), found)
            }
            (Form::Index, [collection, key]) => self.index(scope, collection, key, path, found),
            (Form::Object, _) => self.object(scope, node, path, found),
            (Form::List, elements) => self.list(scope, elements, path, found),
            (Form::Item(None), [key, value]) => {
                self.node(scope, key, &[], found);
                self.node(scope, value, path, found);
                false
            }
            (Form::Item(Some(_)), [value]) => self.node(scope, value, path, found),
            (Form::Call(name), operands) => self.call(scope, name, operands, path, found),
            (Form::For(names), [collection, value, key, condition]) => {
                self.iteration(scope, names, [collection, value, key, condition], path, found);
                false
            }
            _ => path.is_empty(),
        };
        self.depth -= 1;
        has_path
    }

    fn whole(&mut self, scope: &Scope<'s>, nodes: &'s [Node], found: &mut Found) {
        self.each(scope, nodes, &[], found);
    }

    fn each(&mut self, scope: &Scope<'s>, nodes: &'s [Node], path: &[Step], found: &mut Found) {
        for node in nodes {
            self.node(scope, node, path, found);
        }
    }

    fn index(
        &mut self,
        scope: &Scope<'s>,
        collection: &'s Node,
        key: &'s Node,
        path: &[Step],
        found: &mut Found,
    ) -> bool {
        self.node(scope, key, &[], found);
        let step = match (&key.form, self.constant(scope, key)) {
            // A splat takes the steps after it for each element, which this path does not tell from those after that.
            (Form::Call(name), _) if name.contains('*') && key.children.is_empty() => {
                let is_likely = self.precision == Precision::Likely;
                let rest = match path {
                    [Step::Key(name), ..] if is_likely && name.parse::<usize>().is_err() => path,
                    _ => &[],
                };
                self.node(
                    scope,
                    collection,
                    &if rest.is_empty() { Vec::new() } else { prefixed(Step::Any, rest) },
                    found,
                );
                return false;
            }
            (_, Some(key)) => Step::Key(key),
            (_, None) => Step::Any,
        };
        self.node(scope, collection, &prefixed(step, path), found)
    }

    /// The value of a literal, of the instance's key, or for a likely walk of a variable of the root module.
    fn constant(&self, scope: &Scope<'s>, node: &Node) -> Option<String> {
        if let Some(text) = node.scalar() {
            // `01` and `1.0` are the index 1.
            let is_plain =
                !matches!(node.form, Form::Bare(_)) || text.parse::<u64>().is_ok_and(|it| it.to_string() == text);
            // Terraform normalises Unicode, so other text may have two spellings.
            return if is_plain && text.is_ascii() { Some(text.to_owned()) } else { None };
        }
        match node.reference()?.split_once('.')? {
            _ if self.precision != Precision::Likely => None,
            ("each", "key") | ("count", "index") => scope.block.as_ref()?.1.as_deref().map(str::to_owned),
            ("var", name) if scope.frame.is_root() => self.facts.variable(name),
            _ => None,
        }
    }

    fn object(&mut self, scope: &Scope<'s>, object: &'s Node, path: &[Step], found: &mut Found) -> bool {
        let path = if self.precision == Precision::Whole { &[] } else { path };
        let (key, rest) = match path.split_first() {
            Some((Step::Element, rest)) => return self.object(scope, object, rest, found),
            Some((Step::Key(key), rest)) => (Some(key.as_str()), rest),
            Some((Step::Any, rest)) => (None, rest),
            Some((Step::Keys, _)) | None => (None, &[][..]),
        };
        found.extend(self.marks.lost(id(scope.marks, object), key).into_iter().map(Met::Edit));
        let mut has_path = path.is_empty();
        let Some(key) = key else {
            for item in &object.children {
                if path.first() == Some(&Step::Keys) {
                    found.extend(self.marks.on(id(scope.marks, item)).iter().copied().map(Met::Edit));
                    self.whole(scope, &item.children[..item.children.len() - 1], found);
                } else {
                    self.node(scope, item, rest, found);
                }
            }
            return has_path;
        };
        for item in object.items_for(key) {
            has_path |= self.node(scope, item, rest, found);
        }
        has_path
    }

    fn list(&mut self, scope: &Scope<'s>, elements: &'s [Node], path: &[Step], found: &mut Found) -> bool {
        let rest = match path.split_first() {
            _ if self.precision == Precision::Whole => &[],
            Some((Step::Key(key), rest))
                if let Some(element) = key.parse().ok().and_then(|at: usize| elements.get(at)) =>
            {
                return self.node(scope, element, rest, found);
            }
            Some((Step::Element, _)) => path,
            Some((Step::Any, rest)) => rest,
            _ => &[],
        };
        for element in elements {
            self.node(scope, element, rest, found);
        }
        path.is_empty()
    }

    fn call(&mut self, scope: &Scope<'s>, name: &str, operands: &'s [Node], path: &[Step], found: &mut Found) -> bool {
        let is_likely = self.precision == Precision::Likely;
        let rest = path.get(1..).unwrap_or_default();
        let passed = match (name, operands) {
            ("merge", _) => {
                // The last operand that has the path hides the others.
                for operand in operands.iter().rev() {
                    if self.node(scope, operand, path, found) && is_likely && !path.is_empty() {
                        return true;
                    }
                }
                return false;
            }
            ("lookup", [collection, key, default @ ..]) if is_likely => {
                self.each(scope, default, path, found);
                return self.index(scope, collection, key, path, found);
            }
            ("element", [collection, key]) if is_likely => return self.index(scope, collection, key, path, found),
            ("?:", [condition, results @ ..]) if is_likely => {
                self.node(scope, condition, &[], found);
                self.each(scope, results, path, found);
                return false;
            }
            ("plantimestamp", _) => {
                self.gather(Met::Unseen, found);
                Vec::new()
            }
            _ if name.starts_with("file")
                || name.starts_with("templatefile")
                || name.starts_with("core::file")
                || name.starts_with("core::templatefile") =>
            {
                self.file(scope, name, operands, found);
                Vec::new()
            }
            _ if !is_likely => Vec::new(),
            ("length" | "keys", _) => vec![Step::Keys],
            _ if KEEPS_SHAPE.contains(&name) || name.starts_with("labelled ") => path.to_vec(),
            _ if rest.is_empty() => Vec::new(),
            ("values", _) => prefixed(Step::Any, rest),
            _ if REARRANGES.contains(&name) => prefixed(Step::Element, rest),
            _ => Vec::new(),
        };
        for operand in operands {
            self.node(scope, operand, &passed, found);
        }
        false
    }

    fn file(&mut self, scope: &Scope<'s>, function: &str, operands: &[Node], found: &mut Found) {
        let mut pattern = operands.first().map_or("*".to_owned(), |path| self.pattern(scope, path));
        if function.contains("fileset") {
            pattern += "/*";
        }
        self.gather(Met::File { pattern, is_of_some: false }, found);
    }

    /// A path from the root module, with `*` for what is not plain.
    fn pattern(&self, scope: &Scope<'s>, node: &Node) -> String {
        match (node.reference().filter(|_| node.scalar().is_none()).as_deref(), &node.form) {
            (Some("path.module"), _) => {
                format!("./{}", self.source.directory(&scope.frame.key()).map_or("*", |it| &it.path))
            }
            (Some("path.root" | "path.cwd"), _) => ".".to_owned(),
            (_, Form::Call(name)) if name == "template" => {
                node.children.iter().map(|part| self.pattern(scope, part)).collect()
            }
            _ => self.constant(scope, node).unwrap_or_else(|| "*".to_owned()),
        }
    }

    pub(super) fn gather(&self, input: Met, found: &mut Found) {
        if self.facts.wants(&input) {
            found.insert(input);
        }
    }

    fn iteration(
        &mut self,
        scope: &Scope<'s>,
        names: &'s Iteration,
        [collection, value, key, condition]: [&'s Node; 4],
        path: &[Step],
        found: &mut Found,
    ) {
        let path = if self.precision == Precision::Likely { path } else { &[] };
        let keeps_keys = names.key_name.as_ref().is_some_and(|name| key.form == Form::Name(name.clone()));
        let (own_key, rest) = match (path.split_first(), names.yields) {
            (Some((step @ Step::Key(_), rest)), Yields::Object) if keeps_keys => (step.clone(), rest),
            (Some((Step::Element, _)), Yields::List | Yields::Blocks) => (Step::Any, path),
            (Some((Step::Any | Step::Key(_), rest)), Yields::Object | Yields::List | Yields::Blocks) => {
                (Step::Any, rest)
            }
            _ => (Step::Any, &[][..]),
        };
        let wants_members = rest.iter().all(|step| *step == Step::Element);
        if self.precision != Precision::Likely {
            self.node(scope, collection, &[], found);
        } else if wants_members {
            let members = if own_key == Step::Any { vec![Step::Keys] } else { vec![own_key.clone(), Step::Keys] };
            self.node(scope, collection, &members, found);
        }
        let binding = Binding { names, collection, key: own_key, outer: scope.clone() };
        let inner = Scope { iteration: Some(Rc::new(binding)), ..scope.clone() };
        if path.first() != Some(&Step::Keys) {
            self.node(&inner, value, rest, found);
        }
        if wants_members || !keeps_keys {
            self.node(&inner, key, &[], found);
        }
        self.node(&inner, condition, &[], found);
    }

    /// A name that a `for` or a dynamic block gives. `None` if it is no such name.
    pub(super) fn bound(&mut self, scope: &Scope<'s>, name: &str, path: &[Step], found: &mut Found) -> Option<bool> {
        let mut bindings = std::iter::successors(scope.iteration.clone(), |it| it.outer.iteration.clone());
        let binding = bindings.find(|it| it.names.value_name == name || it.names.key_name.as_deref() == Some(name))?;
        // Any other walk has had all of the collection.
        if self.precision != Precision::Likely {
            return Some(false);
        }
        let wanted = match (binding.names.yields, path.split_first()) {
            (Yields::Blocks, Some((Step::Key(part), rest))) if part == "value" => prefixed(binding.key.clone(), rest),
            (Yields::Blocks, Some(_)) => vec![Step::Keys],
            (Yields::Blocks, None) => Vec::new(),
            _ if binding.names.value_name == name => prefixed(binding.key.clone(), path),
            // A key that is wanted by its name is the same as ever.
            _ if binding.key != Step::Any => return Some(false),
            _ => vec![Step::Keys],
        };
        Some(self.node(&binding.outer, binding.collection, &wanted, found) && binding.key != Step::Any)
    }
}
