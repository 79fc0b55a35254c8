//! What a difference that came back is worth, and the row that says so. `docs/learning.md` has this as a table.

use super::findings::{Finding, Subject, findings, order_of};
use super::row::{Claim, Row, Standing};
use crate::diff::{Lists, Place, ResourceDiff, Step};
use crate::hcl::key;
use crate::policy::{self, Habit};
use crate::present::mask::{Masker, Notation, Shown};
use crate::present::notation_at;
use crate::present::outline::wording::ORDER_CAME_BACK;
use crate::rules::Equivalence::{Case, DnsName, Duration, FinalNewline, Quantity, Trim, Whitespace};
use crate::rules::{Order, literal_path};
use crate::secrets::{is_token_like, may_store};
use crate::value::{self, ABSENT, Kind, Value};

/// Three members are sorted by chance one time in six.
const MIN_SORTED: usize = 4;
/// In a block that is written out.
const MAX_STORED_VALUES: usize = 40;
const MAX_NAMED_EFFECTS: usize = 3;

const RESPELLED: &str = "the server spells it otherwise";
const DID_NOT_STICK: &str = "it did not stick, so it may not be in force";

pub(super) enum Outcome {
    CameBack(Row),
    /// The next plan has it, and the applied one did not. That is enough to keep a stored row.
    Seen(Row),
    /// The path, and why no row is written.
    Refused(String),
}

/// Speaks of one update in the next plan.
pub(super) struct Judge<'j, 'v> {
    pub masker: &'j Masker<'j>,
    pub resource: &'j ResourceDiff<'v>,
    /// Its rows go straight to a file, so they hold only what is plainly harmless. Others hold what a report prints.
    pub is_for_file: bool,
}

impl<'v> Judge<'_, 'v> {
    /// `applied` is the update of the same resource in the applied plan.
    pub fn after_apply(&self, applied: Option<&ResourceDiff<'v>>) -> Vec<Outcome> {
        let earlier = applied.map(|applied| findings(&applied.diff)).unwrap_or_default();
        let effect = applied.and_then(|applied| self.effect(applied.diff.root));
        let mut outcomes = Vec::new();
        for (identity, again) in findings(&self.resource.diff) {
            let Some(first) = earlier.get(&identity) else {
                outcomes.extend(self.row(again[0], None).map(Outcome::Seen));
                if applied.is_some() {
                    outcomes.push(self.refused(again[0], "the applied plan did not have this very difference"));
                }
                continue;
            };
            let has_same_values =
                || first.iter().map(|it| it.place.before.hash).eq(again.iter().map(|it| it.place.before.hash));
            outcomes.push(match self.row(again[0], Some(first[0])) {
                Ok(_) if matches!(again[0].subject, Subject::Recomputed) && !has_same_values() => {
                    self.refused(again[0], "the apply gave it another value")
                }
                Ok(row) => Outcome::CameBack(Row { effect: effect.clone(), ..row }),
                Err(why) => self.refused(again[0], why),
            });
        }
        with_unknowns_joined(outcomes)
    }

    /// For an update that its user calls noise. No apply bears that out, so only a spelling is more than likely.
    pub fn as_declared(&self) -> Vec<Outcome> {
        let declared = |finding: Finding<'v>| match self.row(finding, None) {
            Ok(row) if row.is_of_type => Outcome::Seen(Row { is_of_type: false, ..row }),
            Ok(row @ Row { claim: Claim::Equal(_), .. }) => Outcome::Seen(row),
            Ok(row) => Outcome::Seen(Row { standing: Standing::Likely, reason: "known to be noise", ..row }),
            Err(why) => self.refused(finding, why),
        };
        let all = findings(&self.resource.diff).into_values().map(|same| same[0]);
        all.filter(|finding| !matches!(finding.subject, Subject::Recomputed)).map(declared).collect()
    }

    fn refused(&self, finding: Finding, why: &str) -> Outcome {
        // The keys of a secret are not named.
        let places = finding.place.lineage();
        let open = places.iter().filter(|place| place.parent.is_none_or(|parent| !is_marked(parent)));
        Outcome::Refused(format!("{}: {why}", self.shown_path(open.filter_map(|place| place.name()))))
    }

    fn shown_path<'n>(&self, names: impl Iterator<Item = &'n str>) -> String {
        names.map(|name| key(&self.masker.mask_name(name, false))).collect::<Vec<_>>().join(".")
    }

    /// `first` is the same finding in the applied plan.
    fn row(&self, finding: Finding<'v>, first: Option<Finding<'v>>) -> Result<Row, &'static str> {
        let (place, entry) = (finding.place, self.resource.entry);
        if place.lineage().into_iter().any(is_marked) {
            return Err("it is sensitive");
        }
        let (names, address) = (place.names(), self.masker.mask_address(&entry.address));
        let may_be_secret = |name: &&str| self.masker.mask_name(name, false).hides_something() || is_token_like(name);
        if address.hides_something() || names.iter().any(may_be_secret) {
            return Err("a key on the way to it may be a secret");
        }
        let path = literal_path(&names)
            .filter(|_| !address.contains(['*', '?']))
            .ok_or("a rule cannot name it and nothing else")?;

        let (claim, (standing, reason)) = match finding.subject {
            Subject::Values => self.values(place)?,
            Subject::Order { lists, is_real } => {
                (self.order(place, lists)?, order_standing(place, lists, is_real, first))
            }
            Subject::Recomputed => (Claim::Unknown, (Standing::Noise, "recomputed, and the same last time")),
            Subject::Awaited => return Err("the configuration sets it to a value that is not known yet"),
        };
        let is_of_type = matches!(claim, Claim::Values { .. }) && habit(place) == Habit::Respells;
        let (type_name, source) = (entry.type_name.to_string(), entry.provider_name.to_string());
        Ok(Row {
            type_name,
            address: address.to_string(),
            is_of_type,
            source,
            paths: vec![path],
            claim,
            standing,
            reason,
            effect: None,
        })
    }

    fn values(&self, place: &Place) -> Result<(Claim, (Standing, &'static str)), &'static str> {
        let verdict = match habit(place) {
            Habit::Respells | Habit::Completes => (Standing::Noise, RESPELLED),
            Habit::DropsEmptyBlock => (Standing::Likely, "the server drops this empty block, which may mean something"),
            Habit::Keeps => (Standing::Likely, "an apply did not remove it: a default, or a removal that failed"),
            Habit::Differs => (Standing::Real, DID_NOT_STICK),
        };
        if let (Ok(read), Ok(sent)) = (self.literal(place, place.before), self.literal(place, place.after)) {
            return Ok((Claim::Values { read, sent }, verdict));
        }
        // An `equal` covers every value at the path, so it is only for spellings that seldom mean anything.
        let is_in_block =
            place.lineage().iter().any(|outer| matches!(outer.step, Step::Element(..)) && outer.after.is_object());
        match policy::spellings(place.before, place.after).find(|kind| *kind != Whitespace) {
            Some(kind @ (FinalNewline | Trim | Duration | Quantity)) if habit(place) == Habit::Respells => {
                Ok((Claim::Equal(kind), verdict))
            }
            Some(kind @ (Case | DnsName)) if habit(place) == Habit::Respells && !is_in_block => {
                Ok((Claim::Equal(kind), (Standing::Likely, RESPELLED)))
            }
            _ if !self.is_for_file => Err("its value may hold a secret"),
            _ if verdict.0 == Standing::Real => {
                Err("it did not stick, and its value is not plainly harmless to write down")
            }
            _ => Err("its value is not plainly harmless to write down"),
        }
    }

    /// `Ok(None)` for a value that is missing.
    fn literal(&self, place: &Place, value: &Value) -> Result<Option<toml::Value>, ()> {
        if value.is_missing() {
            return Ok(None);
        }
        let mut budget = MAX_STORED_VALUES;
        let name = place.names().pop().unwrap_or_default();
        if self.hides(place, value) || (self.is_for_file && !is_storable(value, name, &mut budget)) {
            return Err(());
        }
        value.to_toml().map(Some).ok_or(())
    }

    /// Whether a report would mask any of a value at this place.
    fn hides(&self, place: &Place, value: &Value) -> bool {
        self.masker.show(value, &ABSENT, notation_of(place)).holds(Shown::is_masked)
    }

    fn order(&self, place: &Place, lists: &Lists) -> Result<Claim, &'static str> {
        let is_hidden = |element: &Value, field: &str| {
            let notation =
                field.split('.').fold(notation_of(place).element(true), Notation::field).beside(field, element);
            self.masker.show(element.at(field), &ABSENT, notation).holds(Shown::is_masked)
        };
        let hides_key = match &lists.key {
            Some(key) => lists.after.iter().any(|element| key.fields.iter().any(|field| is_hidden(element, field))),
            None => self.hides(place, place.after),
        };
        let digest = policy::order_digest(lists.after, lists.key.as_ref()).filter(|_| !hides_key);
        digest.map(Claim::Order).ok_or("its members may be secret, or are not known yet")
    }

    /// What the apply changed though its plan gave it no new value, such as a count of restarts.
    fn effect(&self, applied: &Place) -> Option<String> {
        let mut paths = Vec::new();
        unplanned(applied.before, applied.after, self.resource.diff.root.before, &mut Vec::new(), &mut paths);
        let named: Vec<_> =
            paths.iter().take(MAX_NAMED_EFFECTS).map(|names| self.shown_path(names.iter().copied())).collect();
        let more = if paths.len() > named.len() { " and more" } else { "" };
        if named.is_empty() {
            None
        } else {
            Some(format!("may do more, as the last apply changed {}{more}", named.join(", ")))
        }
    }
}

/// A resource may recompute dozens of values, which read best as one row.
fn with_unknowns_joined(mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
    let is_unknown = |row: &Row| matches!(row.claim, Claim::Unknown);
    let came_back = |outcome: &mut Outcome| matches!(outcome, Outcome::CameBack(row) if is_unknown(row));
    let seen = |outcome: &mut Outcome| matches!(outcome, Outcome::Seen(row) if is_unknown(row));
    let join = |mut all: Outcome, next: Outcome| {
        if let (Outcome::CameBack(all) | Outcome::Seen(all), Outcome::CameBack(next) | Outcome::Seen(next)) =
            (&mut all, next)
        {
            all.paths.extend(next.paths);
        }
        all
    };
    let joined = [outcomes.extract_if(.., came_back).reduce(join), outcomes.extract_if(.., seen).reduce(join)];
    outcomes.extend(joined.into_iter().flatten());
    outcomes
}

fn notation_of(place: &Place) -> Notation<'static> {
    place.lineage().into_iter().fold(Notation::VALUE, |outer, place| notation_at(place, outer))
}

fn is_marked(place: &Place) -> bool {
    place.before.sensitive || place.after.sensitive
}

fn habit(place: &Place) -> Habit {
    Habit::of(place.before, place.after, matches!(place.step, Step::Element(..)))
}

fn is_storable(value: &Value, name: &str, budget: &mut usize) -> bool {
    let Some(left) = budget.checked_sub(usize::from(!value.is_empty())) else { return false };
    *budget = left;
    (value.is_zero()
        || matches!(value.kind, Kind::Bool(_))
        || value.scalar_text().is_none_or(|text| may_store(&text, name)))
        && value.elements().iter().all(|element| is_storable(element, name, budget))
        && value.fields().iter().all(|(name, field)| !is_token_like(name) && is_storable(field, name, budget))
}

/// An order is the server's own if two reads disagree, or if it sorts.
fn order_standing(place: &Place, lists: &Lists, is_real: bool, first: Option<Finding>) -> (Standing, &'static str) {
    let is_kept = place.rules.order().is_some_and(|(rule, _)| rule.order == Order::Keep || rule.only_if.is_some());
    if is_real && is_kept {
        return (Standing::Real, DID_NOT_STICK);
    }
    let sorted = |mut order: Vec<u64>| {
        order.sort_unstable();
        order
    };
    let now = order_of(lists.before, lists);
    let reads_disagree = match first.map(|finding| finding.subject) {
        Some(Subject::Order { lists: earlier, .. }) => {
            let (then, configured) = (order_of(earlier.before, earlier), order_of(lists.after, lists));
            // An apply that brought the order nearer to the configured one shows that the order is stored.
            then != now && sorted(then.clone()) == sorted(now.clone()) && !keeps_runs(&then, &now, &configured)
        }
        _ => false,
    };
    let texts = |element| {
        policy::identities(element, lists.key.as_ref()).into_iter().map(Value::as_str).collect::<Option<Vec<_>>>()
    };
    let keys: Option<Vec<_>> = lists.before.iter().map(texts).collect();
    if reads_disagree || keys.is_some_and(|keys| keys.len() >= MIN_SORTED && keys.is_sorted_by(|a, b| a < b)) {
        (Standing::Noise, "the server returns its own order")
    } else {
        (Standing::Likely, ORDER_CAME_BACK)
    }
}

/// Whether every two neighbours that `now` has the other way round than `then` are as `configured` has them.
fn keeps_runs(then: &[u64], now: &[u64], configured: &[u64]) -> bool {
    let positions = |order: &[u64]| order.iter().copied().zip(0..).collect::<foldhash::HashMap<u64, usize>>();
    let (then, configured) = (positions(then), positions(configured));
    now.windows(2)
        .all(|pair| then.get(&pair[0]) < then.get(&pair[1]) || configured.get(&pair[0]) < configured.get(&pair[1]))
}

/// The paths at which `now` differs from `before`, though `planned` kept the value or did not know it.
fn unplanned<'a>(
    before: &'a Value<'a>,
    planned: &'a Value<'a>,
    now: &'a Value<'a>,
    names: &mut Vec<&'a str>,
    found: &mut Vec<Vec<&'a str>>,
) {
    if before.equals(now) || (before.is_all_zero() && now.is_all_zero()) {
        return;
    }
    let is_open = !before.sensitive && !now.sensitive && !planned.is_unknown();
    if is_open && before.is_object() && now.is_object() {
        for (name, old, new) in value::union(before, now) {
            names.push(name);
            unplanned(old, planned.field(name), new, names, found);
            names.pop();
        }
    } else if is_open && let ([old], [plan], [new]) = (before.elements(), planned.elements(), now.elements()) {
        unplanned(old, plan, new, names, found);
    } else if planned.is_unknown() || planned.equals(before) {
        found.push(names.clone());
    }
}
