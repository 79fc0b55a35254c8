//! Where the references of an expression end up, once module variables and outputs are followed.

use super::Config;
use super::source::frame::Frame;
use crate::plan::Address;
use crate::plan::configuration::Expression;

/// Bounds the work on a reference that fans out through many modules.
const MAX_REFERENCES_FOLLOWED: usize = 1_000;
/// Locals may refer to each other in a chain of any length, which the stack must hold.
const MAX_REFERENCES_FOR_LOCALS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Object(ObjectReference),
    /// An input variable of the root module.
    Variable(String),
    /// `each.key` or `count.index`, of the resource itself or else of this module instance.
    Key(Option<Address<'static>>),
    /// A constant in JSON, a variable's default, or the like of `path.module`.
    Constant(String),
    /// A local value or the like, which the plan does not define, as it is written.
    Untraceable(String),
}

/// A reference to a resource or a data source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ObjectReference {
    /// Without its last instance key.
    pub resource: Address<'static>,
    /// The rest of the reference, such as `["a"].arn`.
    pub rest: String,
}

/// What a reference ends up at, for the callers that only ask which resources an expression waits on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Referent {
    /// Every instance of a resource, or of a module that `depends_on` names.
    Object(Address<'static>),
    /// A value that is known while planning, though the plan does not say whether it changed.
    Known,
    Untraceable,
}

impl ObjectReference {
    pub fn is_of_type(&self, type_name: &str) -> bool {
        self.resource.as_str().rsplit('.').nth(1) == Some(type_name)
    }

    /// The instance key, brackets included, if the reference gives it as a constant.
    pub fn key(&self) -> Option<&str> {
        let length = Address::new(&self.rest).pieces().next()?.len();
        self.rest.get(..length).filter(|piece| piece.starts_with('['))
    }

    /// The attribute that is referred to. `None` for the whole object, and after a key that is no constant.
    pub fn attribute(&self) -> Option<&str> {
        let rest = self.rest[self.key().map_or(0, str::len)..].strip_prefix('.')?;
        rest.split(['.', '[']).next()
    }
}

impl Config<'_> {
    /// Follows the references of one expression in the module instance `module`.
    pub fn targets(&self, module: &Address, references: &[String]) -> Vec<Target> {
        let mut search = ReferenceWalk { config: self, found: Vec::new(), followed: 0, crosses_locals: false };
        search.follow(module, None, references);
        if search.followed > MAX_REFERENCES_FOLLOWED {
            return vec![Target::Untraceable("many references".to_owned())];
        }
        search.found
    }

    /// The resources among those, without their last instance key.
    pub fn objects(&self, module: &Address, references: &[String]) -> Vec<Address<'static>> {
        let resource = |target| if let Target::Object(object) = target { Some(object.resource) } else { None };
        self.targets(module, references).into_iter().filter_map(resource).collect()
    }

    /// The same, also behind local values. `None` unless the source shows where every reference leads.
    pub fn objects_behind_locals(&self, module: &Address, references: &[String]) -> Option<Vec<Address<'static>>> {
        let mut search = ReferenceWalk { config: self, found: Vec::new(), followed: 0, crosses_locals: true };
        search.follow(module, None, references);
        // A bare word is a name that a `for` gives.
        let is_lost = |target: &Target| matches!(target, Target::Untraceable(it) if it.contains('.') || it == "module");
        if search.followed > MAX_REFERENCES_FOLLOWED || search.found.iter().any(is_lost) {
            return None;
        }
        let resource = |target| if let Target::Object(object) = target { Some(object.resource) } else { None };
        Some(search.found.into_iter().filter_map(resource).collect())
    }

    pub fn sources(&self, module: &Address, references: &[String]) -> Vec<Referent> {
        if references.is_empty() {
            return vec![Referent::Known];
        }
        let source = |target| match target {
            Target::Object(object) => Some(Referent::Object(object.resource)),
            Target::Variable(_) | Target::Constant(_) => Some(Referent::Known),
            Target::Untraceable(_) => Some(Referent::Untraceable),
            Target::Key(_) => None,
        };
        let mut sources: Vec<_> = self.targets(module, references).into_iter().filter_map(source).collect();
        sources.dedup();
        sources
    }
}

struct ReferenceWalk<'s> {
    config: &'s Config<'s>,
    found: Vec<Target>,
    followed: usize,
    crosses_locals: bool,
}

impl<'s> ReferenceWalk<'s> {
    fn behind_local(&self, module: &Address, name: &str) -> Option<&'s [String]> {
        let source = self.config.source.filter(|_| self.crosses_locals && self.followed < MAX_REFERENCES_FOR_LOCALS)?;
        source.directory(&Frame::of(module).key())?.references_of_local(&format!("local.{name}"))
    }

    /// `called` is the module instance whose arguments these references are in, if they are.
    fn follow(&mut self, module: &Address, called: Option<&Address>, references: &[String]) {
        let mut previous = "";
        for reference in references {
            self.followed += 1;
            if self.followed > MAX_REFERENCES_FOLLOWED {
                return;
            }
            // After `a.b[0].c`, Terraform also lists `a.b[0]` and `a.b`.
            let is_prefix = previous.strip_prefix(reference).is_some_and(|rest| rest.starts_with(['.', '[']));
            if !is_prefix {
                self.follow_one(module, called, reference);
            }
            previous = reference;
        }
    }

    fn follow_one(&mut self, module: &Address, called: Option<&Address>, reference: &str) {
        let bare = Address::new(reference).without_keys();
        let object = |name: String| {
            let rest = reference.get(name.len()..).unwrap_or_default().to_owned();
            Target::Object(ObjectReference { resource: module.join(&name), rest })
        };
        let target = match *bare.as_str().split('.').collect::<Vec<_>>() {
            ["each", "key"] | ["count", "index"] => Target::Key(called.map(Address::owned)),
            ["path" | "terraform", ..] => Target::Constant(reference.to_owned()),
            ["var", name, ..] if module.is_root() => Target::Variable(name.to_owned()),
            ["var", name, ..] => match self.config.call(module) {
                Some(call) if let Some(given) = call.expressions.get(name) => {
                    return self.enter(&module.caller(), Some(module), given);
                }
                call => {
                    let default = call.and_then(|call| call.module.variables.get(name)?.default);
                    Target::Constant(default.map_or("", |raw| raw.get()).to_owned())
                }
            },
            ["module", name, output, ..] => {
                let child = module.join(&format!("module.{name}")).without_keys();
                match self.config.call(&child).and_then(|call| call.module.outputs.get(output)) {
                    Some(output) => return self.enter(&child, None, &output.expression),
                    None => Target::Untraceable(reference.to_owned()),
                }
            }
            ["local", name, ..] if let Some(references) = self.behind_local(module, name) => {
                // Unlike a plan's, these have no prefixes of each other to skip.
                return references.iter().for_each(|each| self.follow(module, None, std::slice::from_ref(each)));
            }
            ["data", kind, name, ..] => object(format!("data.{kind}.{name}")),
            ["local" | "each" | "self" | "module" | "ephemeral", ..] | [] | [_] => {
                Target::Untraceable(reference.to_owned())
            }
            [kind, name, ..] => object(format!("{kind}.{name}")),
        };
        self.found.push(target);
    }

    fn enter(&mut self, module: &Address, called: Option<&Address>, expression: &Expression) {
        if expression.references.is_empty() {
            let constant = expression.constant_value.map_or("", |raw| raw.get());
            self.found.push(Target::Constant(constant.to_owned()));
        }
        self.follow(module, called, &expression.references);
    }
}
