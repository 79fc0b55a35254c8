//! Places the `moved` blocks of renames. One block inside a module saves the objects of every instance and of every
//! workspace, where a block in the root saves one.

use foldhash::HashMap;

use super::written::Finder;
use super::{Advice, Obstacle, Remedy, Splices};
use crate::analyze::Changes;
use crate::analyze::relations::{Move, Relations, Shift};
use crate::config::source::frame::Instance;
use crate::config::source::splice::{Part, Splice};
use crate::config::source::tree::Node;
use crate::plan::{Action, Address};

struct Placer<'p> {
    changes: Changes<'p>,
    relations: &'p Relations,
    finder: &'p Finder<'p>,
    /// The new resource of each old one.
    renamed: HashMap<usize, usize>,
    /// For each resource and module that had objects, the one that all of them are renamed to, under their keys.
    destinations: HashMap<Address<'static>, Option<Address<'static>>>,
}

pub(super) fn of_renames<'p>(changes: Changes<'p>, relations: &'p Relations, finder: &'p Finder<'p>) -> Vec<Advice> {
    if relations.missing_moves.is_empty() {
        return Vec::new();
    }
    let renamed: HashMap<_, _> = relations.renames.iter().map(|rename| (rename.from, rename.to)).collect();
    let address = |at: &usize| &changes.entry(*at).address;
    let new_addresses: HashMap<_, _> = renamed.iter().map(|(from, to)| (address(from), address(to))).collect();
    let mut destinations = HashMap::default();
    for entry in changes.plan().resource_changes() {
        if Action::of(&entry.change.actions) == Action::Create {
            continue;
        }
        for instance in entry.module.with_callers().chain([entry.address.owned()]) {
            let rest = entry.address.as_str().strip_prefix(instance.as_str()).unwrap_or_default();
            let new =
                new_addresses.get(&entry.address).and_then(|new| new.as_str().strip_suffix(rest)).map(Address::new);
            let own = new.filter(|new| new.key() == instance.key()).map(|new| new.without_keys());
            let known = destinations.entry(instance.without_keys()).or_insert_with(|| own.clone());
            if *known != own {
                *known = None;
            }
        }
    }
    let placer = Placer { changes, relations, finder, renamed, destinations };
    relations.missing_moves.iter().filter_map(|block| placer.advice(block)).collect()
}

impl Placer<'_> {
    fn advice(&self, block: &Move) -> Option<Advice> {
        let (mut from, mut to) = (block.from.clone(), block.to.clone());
        if self.moves_all_instances(block) {
            (from, to) = (from.without_last_key().owned(), to.without_last_key().owned());
        }
        let holds_both = |module: &Address| {
            let start = module.join("");
            [&from, &to].iter().all(|address| address.as_str().starts_with(start.as_str()))
                && self.finder.directory(module).is_ok_and(|directory| directory.is_local)
        };
        // Which object a key means may differ from one instance of a module to the next.
        let rests_on_inputs = from.keys() != to.keys();
        let around = self.changes.entry(*block.resources.first()?).module.with_callers().find(holds_both);
        let module = if rests_on_inputs { Address::default() } else { around.unwrap_or_default() };

        let (new_block, is_removed) = (self.new_block(&module, &to), self.is_removed(block));
        let (from, to) = (from.within(&module).to_owned(), to.within(&module).to_owned());
        let splices = if block.resources.iter().any(|old| self.relations.doomed.contains(old)) {
            Err(Obstacle::Doomed)
        } else if is_removed {
            Err(Obstacle::Removed)
        } else if [&from, &to].iter().any(|address| self.has_secret_key(address)) {
            Err(Obstacle::Secret)
        } else {
            new_block.and_then(|after| self.insertion(&module, after, &from, &to))
        };
        let pair = |old: &usize| Some([*old, *self.renamed.get(old)?]);
        Some(Advice {
            resources: block.resources.iter().filter_map(pair).flatten().collect(),
            remedy: Remedy::Move { from, to, rests_on_inputs },
            lines: new_block.ok().map(|node| node.lines.clone()),
            splices,
            noise: Vec::new(),
        })
    }

    /// Whether a block without keys can stand for it, and so for instances that only another workspace has.
    fn moves_all_instances(&self, Move { from, to, .. }: &Move) -> bool {
        self.destinations.get(&from.without_keys()) == Some(&Some(to.without_keys()))
            && !self.destinations.contains_key(&to.without_keys())
            && self.changes.config().resource(from).is_none()
            && self.changes.config().call(from).is_none()
    }

    /// The resource or the call in `module` with which an address starts there.
    fn new_block(&self, module: &Address, address: &Address) -> Result<&Node, Obstacle> {
        let local = Address::new(address.within(module)).without_keys();
        let symbol: Vec<_> = local.as_str().split('.').take(2).collect();
        self.finder.symbol(module, &symbol.join("."))
    }

    /// Whether a `removed` block says that an old object is meant to go.
    fn is_removed(&self, block: &Move) -> bool {
        let names = block.resources.iter().flat_map(|old| Instance::of(self.changes.entry(*old)).names_in_modules());
        names.into_iter().any(|(frame, name)| self.finder.has_symbol(&frame, &format!("removed {name}")))
    }

    fn has_secret_key(&self, address: &str) -> bool {
        self.changes.differ.secrets.finds_any(&Address::new(address).keys())
    }

    fn insertion(&self, module: &Address, after: &Node, from: &str, to: &str) -> Splices {
        let file = self.finder.file(module, after)?;
        let at = file.end_of_line(after.lines.span().end).ok_or(Obstacle::TangledComments)?;
        let text = format!("\n\nmoved {{\n  from = {from}\n  to   = {to}\n}}").replace('\n', file.line_end());
        Ok(vec![Splice { range: at..at, parts: vec![Part::Text(text)] }])
    }
}

/// No `moved` block cures a shift, as the index that it names still exists.
pub(super) fn of_shifts(changes: Changes, relations: &Relations, finder: &Finder) -> Vec<Advice> {
    relations.shifts.iter().filter_map(|shift| of_shift(changes, shift, finder)).collect()
}

fn of_shift(changes: Changes, shift: &Shift, finder: &Finder) -> Option<Advice> {
    let resource = shift.members.first()?.resource;
    let entry = changes.entry(resource);
    // The `count` may be that of a module around it.
    let counted = Address::new(shift.family.as_str().split("[*]").next()?).without_keys();
    let (module, block) = match entry.module.with_callers().find(|module| module.without_keys() == counted) {
        Some(call) => (call.caller(), finder.call(&call)),
        None => (entry.module.owned(), finder.block(entry)),
    };
    let is_local = finder.directory(&module).is_ok_and(|directory| directory.is_local);
    let count = if is_local { block.ok().and_then(|block| block.get("count")) } else { None };
    let remedy = Remedy::ForEach { family: shift.family.as_str().to_owned(), shifted: shift.handovers.len() };
    Some(Advice::by_hand(resource, remedy, count.map(|count| count.lines.clone())))
}
