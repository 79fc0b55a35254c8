//! What a walk is told of the plan and the branch: which inputs matter, and where a variable's value is written.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use super::edits::{Edits, VariableFile};
use super::files::in_repository;
use crate::config::source::branch::Branch;
use crate::config::source::reach::{Facts, Met, Settings};
use crate::config::source::tree::{Form, Node};
use crate::plan::Plan;
use crate::rules::matches;

/// For the walk that names edits.
pub(super) struct LikelyInputs<'i> {
    files: &'i FileMatcher<'i>,
    /// The address of each block that has a real change, without instance keys.
    changed: HashSet<String>,
    variables: HashMap<&'i str, Json>,
    /// The edited ones that the plan seems to have been made with.
    variable_files: Vec<&'i VariableFile>,
}

/// For the walk that clears a change. It takes any edited file of variables to be in use, unless the plan shows that it is not.
pub(super) struct PossibleInputs<'i> {
    pub edits: &'i Edits,
    pub likely: &'i LikelyInputs<'i>,
    /// The data sources that are read at apply, which an edit to any condition or dependency may bring about.
    pub deferred: HashSet<String>,
    /// The symbols of the root module.
    pub root: Option<&'i Node>,
}

pub(super) struct FileMatcher<'m> {
    edits: &'m Edits,
    branch: &'m Branch,
    known: RefCell<HashMap<String, Vec<&'m str>>>,
}

impl<'m> FileMatcher<'m> {
    pub fn new(edits: &'m Edits, branch: &'m Branch) -> Self {
        Self { edits, branch, known: RefCell::default() }
    }

    /// The changed files that a wildcard from the root module may mean.
    pub fn paths(&self, pattern: &str) -> Vec<&'m str> {
        let find = || {
            let pattern = in_repository(self.branch, pattern);
            self.edits.files.keys().map(String::as_str).filter(|path| matches(&pattern, path)).collect()
        };
        self.known.borrow_mut().entry(pattern.to_owned()).or_insert_with(find).clone()
    }
}

impl<'i> LikelyInputs<'i> {
    pub fn new(plan: &'i Plan, edits: &'i Edits, files: &'i FileMatcher<'i>, changed: HashSet<String>) -> Self {
        let values = plan
            .variables
            .iter()
            .filter_map(|(name, it)| Some((name.as_str(), serde_json::from_str(it.value?.get()).ok()?)));
        let variables: HashMap<_, Json> = values.collect();
        let is_in_use = |file: &&VariableFile| {
            let mut agreements = file
                .now
                .children
                .iter()
                .filter_map(|item| Some(agrees(item.value(), variables.get(item.key()?)?)))
                .peekable();
            file.is_automatic || (agreements.peek().is_some() && agreements.all(|it| it))
        };
        let variable_files = edits.variable_files.iter().filter(is_in_use).collect();
        Self { files, changed, variables, variable_files }
    }
}

impl Facts for LikelyInputs<'_> {
    fn wants(&self, input: &Met) -> bool {
        match input {
            Met::Object { address, .. } => self.changed.contains(address),
            Met::File { pattern, .. } => !self.files.paths(pattern).is_empty(),
            _ => false,
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name)?.as_str().map(str::to_owned)
    }

    fn settings(&self, name: &str, default: Option<&Node>) -> Settings<'_> {
        let is_planned = |written: Option<&Node>| {
            written.zip(self.variables.get(name)).is_none_or(|(written, value)| agrees(written, value))
        };
        let files =
            self.variable_files.iter().filter(|file| file.edited.contains(name) && is_planned(file.now.get(name)));
        Settings { files: files.map(|file| (file.scope, &*file.now)).collect(), has_default: is_planned(default) }
    }
}

impl PossibleInputs<'_> {
    /// Whether the plan surely has another value than this. Only plain strings are compared, which nothing converts.
    fn is_overridden(&self, name: &str, written: Option<&Node>) -> bool {
        let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -_.:/".contains(&byte));
        // Of an ephemeral variable, a plan has only the default.
        let declared = self.root.and_then(|root| root.get(&format!("var.{name}")));
        let is_shown = declared.is_some_and(|it| it.get("ephemeral").is_none());
        match (written.map(|it| &it.form), self.likely.variables.get(name)) {
            (Some(Form::Text(written)), Some(Json::String(planned))) => {
                is_shown && is_plain(written) && written != planned
            }
            _ => false,
        }
    }
}

impl Facts for PossibleInputs<'_> {
    fn wants(&self, input: &Met) -> bool {
        match input {
            Met::Variable(name) => self
                .edits
                .variable_files
                .iter()
                .any(|file| file.edited.contains(name) && !self.is_overridden(name, file.now.get(name))),
            // Links, templates and providers read files that no call names.
            Met::File { .. } | Met::ModulePath => true,
            Met::Object { address, .. } => self.deferred.contains(address),
            _ => false,
        }
    }

    fn settings(&self, name: &str, default: Option<&Node>) -> Settings<'_> {
        Settings { files: Vec::new(), has_default: !self.is_overridden(name, default) }
    }
}

/// Whether a literal may be this value. A plan has `"5"` for `-var count=5`, and fills in the `optional` parts of a default.
fn agrees(written: &Node, value: &Json) -> bool {
    match (&written.form, value) {
        (Form::Text(text) | Form::Bare(text), Json::String(value)) => text == value,
        (Form::Text(text) | Form::Bare(text), value) => {
            serde_json::from_str::<Json>(text).is_ok_and(|read| read == *value)
                || text.parse::<f64>().is_ok_and(|number| Some(number) == value.as_f64())
        }
        (Form::List, Json::Array(elements)) => {
            // A set is sorted.
            written.children.len() == elements.len()
                && (written.children.iter().zip(elements).all(|(written, value)| agrees(written, value))
                    || written.children.first().is_some_and(|first| elements.iter().any(|value| agrees(first, value))))
        }
        (Form::Object, Json::Object(fields)) => written
            .children
            .iter()
            .all(|item| item.key().is_none_or(|key| fields.get(key).is_some_and(|value| agrees(item.value(), value)))),
        (Form::List | Form::Object, _) => false,
        _ => true,
    }
}
