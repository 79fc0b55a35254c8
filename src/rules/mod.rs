//! Packs, the project's file, flags, schemas and the built-in `table`, behind one question: what is known of this path?
//!
//! Each entry of a `file` is compiled to a `rule`, and kept in a `set`. `type_rules` gathers those that name one type. A
//! `cursor` descends with the diff, and the `matcher` tells it which of them have the path that it is at.
//! Apart from that, `check` compares a rule with the `places` that its paths have in a `catalog` of schemas.
//!
//! A new field of a rule is a field of `file::RuleEntry` and an accessor of `Cursor`. If it only shows, masks or guards
//! more, `branch` lists it too.

mod address;
mod branch;
mod catalog;
mod check;
mod check_report;
mod citation;
mod conventions;
mod cursor;
mod fact;
mod file;
mod learned;
mod listing;
mod matcher;
mod packs;
mod pattern;
mod places;
mod rule;
mod schema;
mod set;
mod table;
#[cfg(test)]
mod tests;
mod type_rules;
mod wildcard;

use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(crate) use address::AddressIndex;
use address::AddressScope;
pub(crate) use citation::{Citation, Layer};
pub(crate) use conventions::CONVENTIONS;
pub(crate) use cursor::Cursor;
pub(crate) use fact::{Computed, Conditions, Contents, Document, Echo, EchoKind, Equivalence, Loss, Order};
use file::{RuleEntry, Strings};
use foldhash::HashMap;
use indexmap::IndexMap;
pub(crate) use learned::{Site, provider_versions, without_registry};
use matcher::PathMatcher;
pub(crate) use pattern::literal_path;
use regex_lite::Regex;
use rule::Rule;
pub(crate) use schema::SchemaNode;
use schema::{Description, Schemas};
use set::RuleSet;
pub(crate) use type_rules::TypeRules;
pub(crate) use wildcard::matches;

use crate::error::Error;
use crate::plan::{Input, Plan, Stack, decode, stream};

const BUILT_INTO_TERRAFORM: &str = "terraform.io/builtin/";
const NOT_TEXT: &str = "this is not UTF-8 text, or UTF-16 with a byte-order mark; save it again as UTF-8";

/// What is known of resource types: the built-in packs, and whatever is added to them.
#[derive(Default)]
#[non_exhaustive]
pub struct Rules {
    /// From flags and the project's file.
    own: RuleSet,
    /// Those that hold in one stack alone, by its name.
    learned: IndexMap<String, RuleSet>,
    /// The files of a branch that has edits which are not in force.
    unmerged_files: Vec<String>,
    /// Set if the base's rules are missing: what to do about it.
    unread_base: Option<String>,
    schemas: Vec<Schemas>,
    /// Those that stand in for the table.
    found_schemas: Vec<Schemas>,
    // These two are filled when first asked for, and emptied when anything is added.
    own_citations: OnceLock<Arc<[Arc<Citation>]>>,
    types: Mutex<HashMap<OwnedTypeKey, Arc<TypeRules>>>,
}

/// Whose rules count. The schema always does.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Whose {
    Everyone,
    /// Without flags and the project's file.
    BuiltIn,
}

/// All that decides which rules a resource has.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct TypeKey<'k> {
    pub provider: &'k str,
    pub is_data: bool,
    pub name: &'k str,
    pub scope: AddressScope,
    /// The index of its stack's learned rules, and its scope among those.
    pub learned: Option<(usize, AddressScope)>,
}

#[derive(PartialEq, Eq, Hash)]
struct OwnedTypeKey {
    provider: String,
    is_data: bool,
    name: String,
    /// `None` without the user's own rules.
    scope: Option<AddressScope>,
    learned: Option<(usize, AddressScope)>,
}

impl Rules {
    /// The built-in packs.
    pub fn builtin() -> Result<Self, Error> {
        Ok(Self::default())
    }

    /// Adds a project's rules, in the format of `.tfsift.toml`. They win over the packs.
    pub fn add_file(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.add_entries(name, read_entries(name, bytes)?, Layer::Project)
    }

    /// Adds the rules of a `.tfsift.learned.toml`. They hold only for the input whose stack has this one's name, and only
    /// those that were learned in its workspace and with its variable files.
    pub fn add_learned(&mut self, name: &str, bytes: &[u8], stack: &Stack) -> Result<(), Error> {
        let entries = learned::in_force(learned_entries(name, bytes)?, stack);
        self.types = Mutex::default();
        let set = self.learned.entry(stack.name.clone()).or_default();
        set.add_entries(name, entries, Layer::Project).map_err(|problem| Error::rules(name, problem))
    }

    /// Adds a rule file that nobody has approved, such as that of a pull request's branch. Of the rules that are not in
    /// `before`, only the parts that show, mask or guard more take effect. The report says if it has other edits.
    ///
    /// `before` is the file that the branch started from, and is not added. Either is empty where there is no file.
    pub fn add_branch_file(&mut self, name: &str, before: &[u8], after: &[u8]) -> Result<(), Error> {
        // The branch may be the one that mends the file, so a mistake in `before` is no error.
        let before = file::parse(&decode(before).unwrap_or_default()).unwrap_or_default();
        let edits = branch::edits(&before, &checked_entries(name, after)?);
        if edits.has_others {
            self.unmerged_files.push(name.to_owned());
        }
        self.add_entries(name, edits.in_force, Layer::Branch)
    }

    /// Adds only the parts of a rule file that show, mask or guard more.
    pub fn add_file_without_hiding(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let edits = branch::edits(&[], &checked_entries(name, bytes)?);
        self.add_entries(name, edits.in_force, Layer::Branch)
    }

    fn add_entries(&mut self, name: &str, entries: Vec<(usize, RuleEntry)>, layer: Layer) -> Result<(), Error> {
        self.own_mut().add_entries(name, entries, layer).map_err(|problem| Error::rules(name, problem))
    }

    /// Records that the rules of a pull request's base are missing. The report says so, with `advice`, and
    /// [`Deny::DataLoss`](crate::Deny::DataLoss) refuses every destroy, since those rules may guard any type.
    pub fn set_base_unread(&mut self, advice: &str) {
        self.unread_base = Some(advice.to_owned());
    }

    /// Declares that the order of a list means nothing, given `TYPE.PATH` or `TYPE.PATH=KEY,KEY`.
    pub fn add_unordered(&mut self, list: &str) -> Result<(), Error> {
        let fail = |problem: &str| Error::rules(&format!("--unordered {list}"), problem);
        let (place, key) = list.split_once('=').map_or((list, None), |(place, key)| (place, Some(key)));
        let (resource, path) = place
            .split_once('.')
            .filter(|(resource, _)| !resource.is_empty() && key != Some(""))
            .ok_or_else(|| fail("write TYPE.PATH or TYPE.PATH=KEY, as in acme_router.route=name"))?;
        let entry = RuleEntry {
            resource: Some(Strings(vec![resource.to_owned()])),
            path: Some(Strings(vec![path.to_owned()])),
            key: key.map(|key| Strings(key.split(',').map(|field| field.trim().to_owned()).collect())),
            order: Some(Order::Ignore),
            ..RuleEntry::default()
        };
        self.own_mut().add(entry, Layer::Flag, "--unordered", None).map_err(|problem| fail(&problem))
    }

    /// Adds the output of `terraform providers schema -json`. It wins over the built-in table.
    pub fn add_schema(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.types = Mutex::default();
        self.schemas.push(read_schemas(name, bytes)?);
        Ok(())
    }

    /// Whether a plan in `input` changes a resource of a provider that no schema and no table describes.
    pub fn lacks_schema_for(&self, input: &Input) -> bool {
        let is_described = |provider: &str| {
            table::has_provider(provider)
                || provider.starts_with(BUILT_INTO_TERRAFORM)
                || self.schemas.iter().chain(&self.found_schemas).any(|schemas| schemas.has_provider(provider))
        };
        let text = input.text().unwrap_or_default();
        let found = stream::plans(&text);
        let mut entries = found.iter().flat_map(|found| &found.plan).flat_map(Plan::reported);
        entries.any(|entry| !is_described(&entry.provider_name))
    }

    /// Adds that output for the providers that the table lacks. As it may be that of another stack's version of a
    /// provider, it proves no more than the table does.
    pub fn add_missing_schema(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.types = Mutex::default();
        self.found_schemas.push(read_schemas(name, bytes)?);
        Ok(())
    }

    /// Writes the rules for one resource type, or all of them, as TOML with the source of each in a comment.
    pub fn list(&self, resource_type: Option<&str>, out: impl io::Write) -> Result<(), Error> {
        Ok(listing::write(self.own_and(packs::load_all()?), resource_type, out)?)
    }

    /// Checks the added rules against the added schemas, writes what is wrong and what could not be checked, and
    /// returns how many rules are at fault. With no schema, the built-in table confirms what it can and finds no fault.
    ///
    /// `with_packs` checks the built-in rules too. They fit only the provider versions that they were written for.
    pub fn check(&self, with_packs: bool, out: impl io::Write) -> Result<usize, Error> {
        let packs = if with_packs { packs::load_all()? } else { Vec::new() };
        Ok(check_report::write(&self.own_and(packs), &self.schemas, out)?)
    }

    fn own_and(&self, packs: Vec<&'static RuleSet>) -> Vec<&Rule> {
        [&self.own]
            .into_iter()
            .chain(self.learned.values())
            .chain(packs)
            .flat_map(|set| &set.rules)
            .map(Arc::as_ref)
            .collect()
    }

    /// The own rules, to add to. It empties the caches.
    fn own_mut(&mut self) -> &mut RuleSet {
        self.types = Mutex::default();
        self.own_citations.take();
        &mut self.own
    }

    /// The key of whatever has this type and address, with no provider and so no schema.
    pub(crate) fn key<'k>(&self, type_name: &'k str, address: &str) -> TypeKey<'k> {
        TypeKey { name: type_name, scope: self.own.addresses.scope(address), ..TypeKey::default() }
    }

    /// For a resource in the stack of this name.
    pub(crate) fn learned_scope(&self, stack: &str, address: &str) -> Option<(usize, AddressScope)> {
        let (index, _, set) = self.learned.get_full(stack)?;
        Some((index, set.addresses.scope(address)))
    }

    pub(crate) fn has_own(&self) -> bool {
        !self.own_citations().is_empty() || !self.learned.is_empty()
    }

    pub(crate) fn for_type(&self, key: &TypeKey, whose: Whose) -> Arc<TypeRules> {
        let TypeKey { provider, is_data, name, .. } = *key;
        let (scope, learned) =
            if whose == Whose::Everyone { (Some(key.scope.clone()), key.learned.clone()) } else { (None, None) };
        let owned = OwnedTypeKey { provider: provider.to_owned(), is_data, name: name.to_owned(), scope, learned };
        let types = || self.types.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = types().get(&owned) {
            return Arc::clone(known);
        }

        let mut rules: Vec<_> = packs::for_type(name).flat_map(|pack| pack.matching(name, &key.scope)).collect();
        if whose == Whose::Everyone {
            rules.extend(self.own.matching(name, &key.scope));
        }
        if let Some((stack, scope)) = &owned.learned {
            rules.extend(self.learned[*stack].matching(name, scope));
        }
        // Rules for single addresses make many of these for one type, which all share its description.
        let has_addresses = owned.scope.as_ref().is_some_and(|scope| !scope.is_empty()) || owned.learned.is_some();
        let gathered = if has_addresses {
            self.for_type(key, Whose::BuiltIn).with_rules(PathMatcher::new(&rules))
        } else {
            let in_table = table::find(provider, is_data, name);
            let is_in_table = in_table.is_some();
            TypeRules::new(PathMatcher::new(&rules), self.describe(key, in_table).map(Arc::new), is_in_table)
        };
        Arc::clone(types().entry(owned).or_insert(Arc::new(gathered)))
    }

    fn describe(&self, key: &TypeKey, in_table: Option<Description>) -> Option<Description> {
        let TypeKey { provider, is_data, name: type_name, .. } = *key;
        let Some(root) = self.schemas.iter().find_map(|schemas| schemas.find(provider, is_data, type_name)) else {
            let found = || self.found_schemas.iter().find_map(|schemas| schemas.find(provider, is_data, type_name));
            return in_table.or_else(|| Some(Description::new(found()?, Layer::Table, "schema".to_owned())));
        };
        // An optional, computed `id` suggests SDKv2, but a type can keep it after moving off SDKv2. The table knows.
        let has_sdkv2_id = root.field("id").is_some_and(|id| id.computed == Some(Computed::Optional));
        let is_sdkv2 = has_sdkv2_id && in_table.is_some_and(|description| description.is_sdkv2);
        Some(Description { is_sdkv2, ..Description::new(root, Layer::Schema, "schema".to_owned()) })
    }

    /// Every own rule but the mask patterns, in the order they were given.
    pub(crate) fn own_citations(&self) -> Arc<[Arc<Citation>]> {
        let typed = self.own.rules.iter().filter(|rule| !rule.types.is_empty());
        Arc::clone(self.own_citations.get_or_init(|| typed.map(|rule| Arc::clone(&rule.citation)).collect()))
    }

    /// The packs have none.
    pub(crate) fn mask_patterns(&self, whose: Whose) -> &[Regex] {
        if whose == Whose::Everyone { &self.own.mask_patterns } else { &[] }
    }

    /// The files with rules that bear on what is masked, sorted.
    pub(crate) fn own_mask_sources(&self) -> Vec<String> {
        self.own.mask_sources.iter().cloned().collect()
    }

    pub(crate) fn unmerged_files(&self) -> &[String] {
        &self.unmerged_files
    }

    pub(crate) fn unread_base(&self) -> Option<&str> {
        self.unread_base.as_deref()
    }
}

fn learned_entries(name: &str, bytes: &[u8]) -> Result<Vec<(usize, RuleEntry)>, Error> {
    let entries = read_entries(name, bytes)?;
    let is_learned =
        |entry: &RuleEntry| entry.learned.is_some() && (entry.reads_back.is_some() || entry.equal.is_some());
    match entries.iter().find(|(_, entry)| !is_learned(entry)) {
        Some((line, _)) => {
            Err(Error::rules(name, file::at_line(*line, "this is no learned rule; move it to .tfsift.toml")))
        }
        None => Ok(entries),
    }
}

/// The tables of a file of learned rules that has no mistake.
pub(crate) fn read_rows(name: &str, bytes: &[u8]) -> Result<Vec<toml::Table>, Error> {
    Rules::default().add_entries(name, learned_entries(name, bytes)?, Layer::Project)?;
    let mut file: toml::Table = decode(bytes).unwrap_or_default().parse().unwrap_or_default();
    if file.contains_key("types") {
        return Err(Error::rules(name, "learned rules take no `[types]`; move those that need it to .tfsift.toml"));
    }
    let Some(toml::Value::Array(rows)) = file.remove("rule") else { return Ok(Vec::new()) };
    Ok(rows.into_iter().filter_map(|row| if let toml::Value::Table(row) = row { Some(row) } else { None }).collect())
}

/// A mistake is an error even in a rule that will be left out, as that rule may have been meant to mask.
fn checked_entries(name: &str, bytes: &[u8]) -> Result<Vec<(usize, RuleEntry)>, Error> {
    let entries = read_entries(name, bytes)?;
    Rules::default().add_entries(name, entries.clone(), Layer::Branch)?;
    Ok(entries)
}

fn read_entries(name: &str, bytes: &[u8]) -> Result<Vec<(usize, RuleEntry)>, Error> {
    match decode(bytes) {
        Some(text) if !text.contains('\0') => file::parse(&text).map_err(|problem| Error::rules(name, problem)),
        _ => Err(Error::rules(name, NOT_TEXT)),
    }
}

fn read_schemas(name: &str, bytes: &[u8]) -> Result<Schemas, Error> {
    let text = decode(bytes).ok_or_else(|| Error::rules(name, NOT_TEXT))?;
    let problem = "this is not the whole output of `terraform providers schema -json`; run that and save its output";
    Schemas::parse(&text).ok_or_else(|| Error::rules(name, problem))
}
