//! When two values that differ mean the same, without looking inside them.

use std::slice;
use std::sync::Arc;

use super::Differ;
use super::fold::{Reason, Verdict};
use super::site::{Authority, Placement, Site, Step};
use super::tree::Change;
use crate::rules::{Citation, Equivalence};
use crate::value::{self, Kind, Value};

pub(super) type Excuse<'s> = Option<(Reason, Verdict, Authority<'s>)>;

impl Differ<'_> {
    /// Folds the difference at `site` if there is an excuse for it. Built-in ones come first, so that a project's
    /// rule is named only where it made the difference.
    pub(super) fn folds_away(&mut self, site: &Site) -> bool {
        let excuse = if site.after.is_unknown() {
            self.ignored(site).or_else(|| self.turned_unknown(site))
        } else {
            same_number(site)
                .or_else(|| self.mark_moved(site))
                .or_else(|| self.server_default(site))
                .or_else(|| stayed_at_index(site))
                .or_else(|| self.repeated(site))
                .or_else(|| self.ignored(site))
                .or_else(|| self.declared_equal(site))
                .or_else(|| zero_for_null(site))
        };
        excuse.map(|(reason, verdict, rule)| self.fold(site, reason, verdict, rule)).is_some()
    }

    /// A project's own rules are off inside a replacement.
    fn in_force<'s>(&self, rule: Authority<'s>) -> Authority<'s> {
        rule.filter(|rule| !(self.setting.is_replacement && rule.is_own()))
    }

    fn ignored<'s>(&self, site: &Site<'s>) -> Excuse<'s> {
        // A map that holds ignored keys alone comes and goes with them.
        let all_keys = || {
            let (none, map) =
                if site.before.is_missing() { (site.before, site.after) } else { (site.after, site.before) };
            let rules = map.fields().iter().map(|(name, _)| site.rules.field(name).ignored());
            none.is_missing().then(|| rules.collect::<Option<Vec<_>>>())??.pop()
        };
        Some((Reason::Ignored, Verdict::Noise, Some(self.in_force(site.rules.ignored().or_else(all_keys))?)))
    }

    /// `tags_all` is `tags` and the provider's default tags, so it says nothing new unless those changed.
    fn repeated<'s>(&self, site: &Site<'s>) -> Excuse<'s> {
        let (name, rule) = site.rules.repeats()?;
        let (before, after) = (site.parent?.before.field(name), site.parent?.after.field(name));
        let are_maps =
            [site.before, site.after].iter().all(|map| (map.is_object() || map.is_missing()) && !map.sensitive);
        let mut changes =
            value::union(site.before, site.after).filter(|(_, old, new)| !old.is_identical(new)).peekable();
        let is_repeated = are_maps
            && changes.peek().is_some()
            && changes.all(|(key, old, new)| before.field(key).is_identical(old) && after.field(key).is_identical(new));
        Some((Reason::Repeats(name.to_owned()), Verdict::Noise, Some(self.in_force(is_repeated.then_some(rule))?)))
    }

    fn declared_equal<'s>(&self, site: &Site<'s>) -> Excuse<'s> {
        let Site { before, after, .. } = site;
        let (equivalence, reason) = match before.as_str().zip(after.as_str()) {
            _ if before.equals(after) => return None,
            _ if before.is_empty() && after.is_empty() => (Equivalence::Empty, Reason::EmptyForNull),
            // A secret in another case is another secret.
            _ if before.sensitive || after.sensitive => return None,
            Some((a, b)) if a.len() == b.len() && a.to_lowercase() == b.to_lowercase() => {
                (Equivalence::Case, Reason::LetterCase)
            }
            _ => return None,
        };
        Some((reason, Verdict::Noise, Some(self.in_force(site.rules.equal(equivalence))?)))
    }

    /// The rule by which a value that faces a list stands for a list of itself.
    pub(super) fn single_for_list<'s>(&self, site: &Site<'s>) -> Authority<'s> {
        let Site { before, after, .. } = site;
        let is_value = |value: &Value| !value.is_missing() && !value.is_unknown();
        let applies = before.is_list() != after.is_list() && is_value(before) && is_value(after) && !site.is_strict;
        self.in_force(site.rules.equal(Equivalence::Single).filter(|_| applies))
    }

    pub(super) fn single(&mut self, site: &Site, rule: &Arc<Citation>) -> Option<Change> {
        let as_list = |value| if Value::is_list(value) { value.elements() } else { slice::from_ref(value) };
        self.fold(site, Reason::SingleForList, Verdict::Noise, Some(rule));
        self.list(site, as_list(site.before), as_list(site.after))
    }

    /// Marks are positional, so one may stay behind when its block moves. Then the resource has no fewer of them.
    fn mark_moved<'s>(&self, site: &Site<'s>) -> Excuse<'s> {
        let Site { before, after, .. } = site;
        let differs_in_mark = before.sensitive != after.sensitive && before.equals(after);
        (differs_in_mark && site.placement == Placement::Displaced && (after.sensitive || self.keeps_marks))
            .then_some((Reason::MarkMoved, Verdict::Noise, None))
    }

    fn server_default<'s>(&self, site: &Site<'s>) -> Excuse<'s> {
        let set = match (site.before.is_empty(), site.after.is_empty()) {
            (true, false) => site.after,
            (false, true) => site.before,
            _ => return None,
        };
        Some((Reason::ServerDefault, Verdict::Noise, Some(self.default_rule(site, set)?)))
    }

    /// The rule by which `value` is the server's default here. Its condition must hold before and after.
    pub(super) fn default_rule<'s>(&self, site: &Site<'s>, value: &Value) -> Authority<'s> {
        let (rule, citation) = site.rules.defaults().find(|(rule, _)| {
            let is_met = |side: &&Value| {
                let is_set = |path: &String| !side.at(path).is_empty() && !side.at(path).is_unknown();
                rule.if_set.iter().all(is_set) && rule.unless_set.iter().all(|path| side.at(path).is_empty())
            };
            self.root.iter().all(is_met)
        })?;
        is_default(value, &rule.value).then_some(citation)
    }
}

/// A field that the default leaves out may hold any zero value.
fn is_default(value: &Value, default: &Value) -> bool {
    match (&value.kind, &default.kind) {
        (Kind::List(a), Kind::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_default(a, b)),
        (Kind::Object(_), Kind::Object(_)) => value::union(value, default).all(|(_, a, b)| is_default(a, b)),
        (_, Kind::Absent) => value.is_zero(),
        _ => value.equals(default),
    }
}

fn same_number<'s>(site: &Site<'s>) -> Excuse<'s> {
    let (Kind::Number(before), Kind::Number(after)) = (&site.before.kind, &site.after.kind) else { return None };
    (before != after && before.is_same_float(after) && site.before.sensitive == site.after.sensitive).then_some((
        Reason::SameNumber,
        Verdict::Noise,
        None,
    ))
}

fn stayed_at_index<'s>(site: &Site<'s>) -> Excuse<'s> {
    let stayed = site.placement == Placement::Displaced && site.after.equals(site.occupant);
    Some((Reason::StayedAtIndex, Verdict::Noise, Some(site.rules.computed_only().filter(|_| stayed)?)))
}

/// SDKv2 stores zero values, plans null for them at a new index, and keeps the zero that it finds at an old one.
fn zero_for_null<'s>(site: &Site<'s>) -> Excuse<'s> {
    let Site { before, after, .. } = site;
    let is_stored_zero = |value: &Value| value.is_zero() && !value.is_missing();
    let was_there = after.equals(site.occupant) || (site.placement == Placement::Reemitted && after.is_empty());
    let swapped =
        (is_stored_zero(before) && after.is_null()) || (before.is_null() && is_stored_zero(after) && was_there);
    if !swapped || site.placement == Placement::InPlace || !matches!(site.step, Step::Field(_)) {
        return None;
    }
    match site.rules.sdkv2() {
        Some((true, rule)) => Some((Reason::ZeroForNull, Verdict::Noise, Some(rule))),
        Some((false, _)) => None,
        None => Some((Reason::ZeroForNull, Verdict::Likely, None)),
    }
}
