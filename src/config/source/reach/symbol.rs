//! The walk from a reference to what it names: a local, a variable, a module's output or a resource.

use std::rc::Rc;

use super::{Found, MAX_PATHS_OF_SYMBOL, Met, Precision, Scope, Step, Walker, of_some, prefixed};
use crate::config::source::frame::{Frame, Instance};
use crate::config::source::marks::{id, split};
use crate::config::source::tree::{Form, Node};

impl<'s> Walker<'s> {
    pub(super) fn name(&mut self, scope: &Scope<'s>, name: &str, path: &[Step], found: &mut Found) -> bool {
        if let Some(has_path) = self.bound(scope, name, path, found) {
            return has_path;
        }
        // `resource.a.b` is `a.b`.
        let (name, path) = match (name, path) {
            ("resource", [Step::Key(kind), rest @ ..]) => (kind.as_str(), rest),
            _ => (name, path),
        };
        let length = if matches!(name, "data" | "ephemeral" | "action") { 2 } else { 1 };
        let names: Vec<_> = path
            .iter()
            .take(length)
            .filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
            .collect();
        let rest = path.get(length..).unwrap_or_default();
        match (name, &names[..]) {
            ("each", [] | ["value"]) => self.each_value(scope, if names.is_empty() { &[] } else { rest }, found),
            ("path", _) => {
                self.gather(Met::ModulePath, found);
                false
            }
            ("terraform" | "tofu", _) => {
                self.gather(Met::Unseen, found);
                false
            }
            ("self", attribute) if self.precision == Precision::Sound => {
                found.insert(Met::Own(attribute.first().map(|name| (*name).to_owned())));
                false
            }
            ("each" | "count" | "self", _) => false,
            // A keyword, as in a type or in `ignore_changes`.
            _ if names.len() < length => false,
            _ => self.symbol(&scope.frame, format!("{name}.{}", names.join(".")), rest, found),
        }
    }

    fn each_value(&mut self, scope: &Scope<'s>, path: &[Step], found: &mut Found) -> bool {
        let Some((body, key)) = scope.block.clone() else { return false };
        let step = key.map_or(Step::Any, |key| Step::Key(key.to_string()));
        let outer = Scope { block: None, iteration: None, ..scope.clone() };
        let mut own = Found::new();
        let has_path =
            self.node(&outer, body, &prefixed(Step::Key("for_each".to_owned()), &prefixed(step, path)), &mut own);
        found.extend(own.into_iter().map(of_some));
        has_path
    }

    fn symbol(&mut self, frame: &Rc<Frame>, symbol: String, path: &[Step], found: &mut Found) -> bool {
        let known = self.memo.entry((Rc::clone(frame), symbol.clone())).or_default();
        let is_call = symbol.starts_with("module.");
        let path = if (self.precision == Precision::Whole && !is_call) || known.len() > MAX_PATHS_OF_SYMBOL {
            &[]
        } else {
            path
        };
        let (own, has_path) = match known.get(path) {
            Some(Some(walked)) => walked.clone(),
            // A circle that Terraform does not have, as it tells more apart.
            Some(None) => (Rc::new(Found::from([Met::Cut])), false),
            None => {
                known.insert(path.to_vec(), None);
                let mut own = Found::new();
                let has_path = self.definition(frame, &symbol, path, &mut own);
                let walked = (Rc::new(own), has_path);
                self.memo.entry((Rc::clone(frame), symbol)).or_default().insert(path.to_vec(), Some(walked.clone()));
                walked
            }
        };
        self.steps_left = self.steps_left.saturating_sub(own.len() / 4);
        found.extend(own.iter().cloned());
        has_path
    }

    fn definition(&mut self, frame: &Frame, symbol: &str, path: &[Step], found: &mut Found) -> bool {
        let scope = self.scope(frame);
        match symbol.split_once('.') {
            Some(("local", _)) => {
                self.open(&scope, symbol, found).is_some_and(|value| self.node(&scope, value, path, found))
            }
            Some(("var", name)) => self.variable(&scope, name, path, found),
            Some(("module", name)) => {
                self.outputs(frame, name, path, found);
                false
            }
            _ => {
                self.resource(frame, symbol, path, found);
                false
            }
        }
    }

    fn variable(&mut self, scope: &Scope<'s>, name: &str, path: &[Step], found: &mut Found) -> bool {
        let symbol = format!("var.{name}");
        let declared = self.open(scope, &symbol, found);
        // A type may convert a value by its siblings.
        let is_converted =
            declared.is_some_and(|it| it.get("type").is_some_and(|it| it.form != Form::Name("any".to_owned())));
        let path = if is_converted && self.precision != Precision::Likely { &[] } else { path };
        for argument in ["sensitive", "nullable", "ephemeral"] {
            self.own_edits(&scope.frame, &symbol, argument, found);
        }
        self.declared_type(scope, &symbol, declared, path, found);
        let Some(Instance { frame: caller, symbol: call, key }) = scope.frame.call() else {
            self.gather(Met::Variable(name.to_owned()), found);
            if declared.is_some_and(|it| it.get("ephemeral").is_some()) {
                self.gather(Met::Unseen, found);
            }
            let settings = self.facts.settings(name, declared.and_then(|it| it.get("default")));
            for (marks, file) in settings.files {
                self.node(&Scope { marks, ..scope.clone() }, file, &prefixed(Step::Key(name.to_owned()), path), found);
            }
            if let (Some(declared), true) = (declared, settings.has_default) {
                self.node(scope, declared, &prefixed(Step::Key("default".to_owned()), path), found);
            }
            return false;
        };
        let outer = self.scope(&caller);
        let Some(body) = self.open(&outer, &call, found) else { return false };
        let (outer, is_given) = (Scope { block: Some((body, key.map(Rc::from))), ..outer }, body.get(name).is_some());
        let has_path = self.node(&outer, body, &prefixed(Step::Key(name.to_owned()), path), found);
        if let Some(declared) = declared
            && (!is_given || declared.get("nullable").is_some())
        {
            return self.node(scope, declared, &prefixed(Step::Key("default".to_owned()), path), found) && !is_given;
        }
        has_path
    }

    /// A type has the defaults of `optional`. A likely walk takes only the edits under the keys that it wants.
    fn declared_type(
        &mut self,
        scope: &Scope<'s>,
        symbol: &str,
        declared: Option<&'s Node>,
        path: &[Step],
        found: &mut Found,
    ) {
        let mut edits = Found::new();
        self.own_edits(&scope.frame, symbol, "type", &mut edits);
        let is_in_type = |key: &String| {
            declared.and_then(|it| it.get("type")).is_some_and(|it| it.holds(&|node| node.key() == Some(key)))
        };
        let wanted = path.iter().rev().find_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
        if let (Precision::Likely, false, Some(key)) = (self.precision, edits.is_empty(), wanted)
            && is_in_type(key)
        {
            let is_under = |mark: &usize| split(key).all(|word| self.marks.all[*mark].words.contains(&word));
            edits.retain(|met| !matches!(met, Met::Edit(mark) if !is_under(mark)));
        }
        found.append(&mut edits);
    }

    fn outputs(&mut self, frame: &Frame, name: &str, path: &[Step], found: &mut Found) {
        let call = format!("module.{name}");
        let scope = self.scope(frame);
        let Some(body) = self.open(&scope, &call, found) else { return };
        let repetition = ["count", "for_each"].into_iter().find(|it| body.get(it).is_some());
        let (key, path) = match (repetition, path.split_first()) {
            (Some(_), Some((Step::Key(key), rest))) => (Some(key.clone()), rest),
            (Some(_), Some((Step::Any | Step::Element, rest))) => (None, rest),
            (Some(_), _) => (None, &[][..]),
            (None, _) => (None, path),
        };
        if key.is_none() || self.precision != Precision::Likely {
            let repeated = ["count", "for_each"].map(|it| self.which_keys(it));
            self.body(frame, &call, None, &repeated, found);
        }
        if self.precision != Precision::Sound {
            ["source", "version"].into_iter().for_each(|argument| self.own_edits(frame, &call, argument, found));
        }

        let inner = frame.called(name, key);
        let (names, rest) = match path.split_first() {
            Some((Step::Key(output), rest)) => (vec![format!("output.{output}")], rest),
            _ => (self.names(&inner, "output.").into_iter().map(str::to_owned).collect(), &[][..]),
        };
        let paths = [prefixed(Step::Key("value".to_owned()), rest), vec![Step::Key("sensitive".to_owned())]];
        for output in names {
            self.body(&inner, &output, None, &paths, found);
        }
    }

    /// The path to what decides which instances a block has.
    fn which_keys(&self, repetition: &str) -> Vec<Step> {
        let path = [Step::Key(repetition.to_owned()), Step::Keys];
        path[..if repetition == "for_each" { 2 } else { 1 }].to_vec()
    }

    fn resource(&mut self, frame: &Frame, symbol: &str, path: &[Step], found: &mut Found) {
        let scope = self.scope(frame);
        let body = self.symbols(frame).and_then(|it| it.get(symbol));
        let Some(body) = body else {
            self.open(&scope, symbol, found);
            found.insert(Met::Cut);
            return;
        };
        let text = |step: Option<&Step>| if let Some(Step::Key(text)) = step { Some(text.clone()) } else { None };
        let is_repeated = body.get("count").or(body.get("for_each")).is_some();
        let (key, attribute) =
            if is_repeated { (text(path.first()), text(path.get(1))) } else { (None, text(path.first())) };
        // No plan holds the value of an ephemeral resource, nor says why a data source was read as it was.
        let is_read =
            symbol.starts_with("ephemeral.") || (symbol.starts_with("data.") && self.precision != Precision::Sound);
        if self.precision == Precision::Whole {
            self.everything(frame, symbol, found);
        } else if is_read {
            self.body(frame, symbol, key.as_deref(), &[Vec::new()], found);
        }
        self.gather(Met::Object { address: frame.address(symbol), key, attribute }, found);
    }

    /// All that bears on a resource: its block, its provider, and the calls around it.
    pub fn everything(&mut self, frame: &Frame, symbol: &str, found: &mut Found) {
        let scope = self.scope(frame);
        if let Some(body) = self.open(&scope, symbol, found) {
            let scope = Scope { block: Some((body, None)), ..scope };
            found.extend(self.marks.lost(id(scope.marks, body), None).into_iter().map(Met::Edit));
            for item in body.children.iter().filter(|item| !matches!(item.key(), Some("depends_on" | "provider"))) {
                self.node(&scope, item, &[], found);
            }
            // In JSON syntax these references are plain strings.
            let has_strings =
                |node: &Node| node.key() == Some("replace_triggered_by") && node.holds(&|it| it.scalar().is_some());
            if body.get("lifecycle").is_some_and(|it| it.holds(&has_strings)) {
                found.insert(Met::Cut);
            }
        }
        self.providers(frame, found);
        for call in frame.calls() {
            let paths =
                ["count", "for_each", "source", "version", "lifecycle"].map(|name| vec![Step::Key(name.to_owned())]);
            self.body(&call.frame, &call.symbol, None, &paths, found);
        }
    }

    /// Every provider block of a module and of those around it. One that refers to a resource is not followed twice.
    fn providers(&mut self, frame: &Frame, found: &mut Found) {
        let key = (Rc::new(frame.clone()), "provider".to_owned());
        match self.memo.entry(key.clone()).or_default().get(&Vec::new()) {
            Some(Some((own, _))) => return found.extend(own.iter().cloned()),
            Some(None) => return,
            None => drop(self.memo.entry(key.clone()).or_default().insert(Vec::new(), None)),
        }
        let mut own = Found::new();
        for name in self.names(frame, "provider.") {
            self.body(frame, name, None, &[Vec::new()], &mut own);
        }
        if let Some(call) = frame.call() {
            self.providers(&call.frame, &mut own);
        }
        found.extend(own.iter().cloned());
        self.memo.entry(key).or_default().insert(Vec::new(), Some((Rc::new(own), false)));
    }
}
