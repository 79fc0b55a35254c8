//! Rulings of `docs/what-is-hidden.md`. Those that a small plan shows well are in `tests/tfsift/situations.rs`.

use super::Verdict::{Likely, Noise, Real};
use super::*;
use crate::config::Written;
use crate::rules::{Rules, Whose};
use crate::value::document::Syntax;
use crate::value::{self, ABSENT, Kind, Layout, Sides, Value};

/// `?` is unknown, and nothing is absent.
fn parsed(json: &str) -> Value<'static> {
    match json {
        "?" => Value::new(Kind::Unknown),
        "" => ABSENT.clone(),
        _ => value::load(Some(value::RawText(json)), None, None).unwrap().into_owned(),
    }
}

/// A difference in the field `name`, of which `rule` is all that a project says.
struct Example {
    name: &'static str,
    rule: &'static str,
    before: &'static str,
    after: &'static str,
    same_index: &'static str,
    placement: Placement,
    is_in_replacement: bool,
}

fn row(before: &'static str, after: &'static str) -> Example {
    let placement = Placement::InPlace;
    Example { name: "member", rule: "", before, after, same_index: before, placement, is_in_replacement: false }
}

impl Example {
    fn under(self, rule: &'static str) -> Self {
        Self { rule, ..self }
    }

    fn moved_onto(self, same_index: &'static str) -> Self {
        Self { same_index, placement: Placement::Displaced, ..self }
    }

    fn replaced(self) -> Self {
        Self { is_in_replacement: true, placement: Placement::Rewritten, ..self }
    }

    fn verdict(&self, ask: impl Fn(&Situation) -> Option<Excuse>) -> Verdict {
        let mut rules = Rules::builtin().unwrap();
        if !self.rule.is_empty() {
            rules
                .add_file(
                    "f",
                    format!("[[rule]]\nresource = 'acme_*'\npath = '{}'\n{}", self.name, self.rule).as_bytes(),
                )
                .unwrap();
        }
        let rules = rules.for_type(&rules.key("acme_thing", ""), Whose::Everyone);
        let [before, after, same_index] = [self.before, self.after, self.same_index].map(parsed);
        let beside = Sides::new(r#"{"tags": {"a": 1}}"#, r#"{"tags": {"a": 2}}"#).map(parsed);
        let cursor = rules.root().field(self.name);
        let original = cursor.repeats().map(|(name, rule)| Original {
            sides: beside.as_ref().map(|side| side.field(name)),
            name,
            rule,
        });
        let excuse = ask(&Situation {
            original,
            before: &before,
            after: &after,
            same_index: &same_index,
            parent: Some(beside.as_ref()),
            beside: beside.as_ref(),
            resource: beside.as_ref(),
            is_beside_edit: false,
            rules: &cursor,
            placement: self.placement,
            is_in_replacement: self.is_in_replacement,
            is_in_document: false,
            is_verbatim: false,
            keeps_marks: true,
        });
        excuse.map_or(Real, |excuse| excuse.verdict())
    }
}

#[test]
fn verdicts() {
    let (noise, likely) = (Excuse::proven(Reason::SameNumber, None), nothing_visible());
    assert_eq!(verdict(false, [&noise]), Noise);
    assert_eq!(verdict(false, [&noise, &likely]), Likely);
    assert_eq!(verdict(true, [&noise]), Real);
    assert_eq!(verdict(false, []), Real);
}

#[test]
fn order() {
    let blocks = || {
        row(
            r#"[{"name": "a", "priority": 1}, {"name": "b", "priority": 2}]"#,
            r#"[{"name": "b", "priority": 2}, {"name": "a", "priority": 1}]"#,
        )
    };
    for (situation, row, expected) in [
        ("a rule says that order is free", blocks().under("order = 'ignore'"), Noise),
        ("its condition fails", blocks().under("order = 'ignore'\nonly_if = {filled = 'rank'}"), Real),
        ("another block is first", blocks().under("order = 'ignore'\nonly_if = {first_stays = true}"), Likely),
        ("a rule keeps the order", blocks().under("order = 'keep'"), Real),
    ] {
        let ask = |facts: &Situation| match super::order(facts, facts.before.elements(), facts.after.elements(), false)
        {
            OrderRuling::Free { excuse, .. } | OrderRuling::Unproven(excuse) => Some(excuse),
            OrderRuling::Kept(_) | OrderRuling::Stuck(_) => None,
        };
        assert_eq!(row.verdict(ask), expected, "{situation}");
    }
}

#[test]
fn values() {
    for (situation, row, expected) in [
        ("an optional value stays at its index", row("1", "2").moved_onto("2").under("computed = 'optional'"), Real),
        ("a computed-only value does", row("1", "2").moved_onto("2").under("computed = 'only'"), Noise),
        ("it changes in place", row("1", "2").under("computed = 'only'"), Real),
        ("null turns into the zero at that index", row("null", "0").moved_onto("0").under("sdkv2 = true"), Noise),
        ("a repeated map", row(r#"{"a": 1}"#, r#"{"a": 2}"#).under("repeats = 'tags'"), Noise),
        ("one that says more", row(r#"{"a": 1}"#, r#"{"a": 2, "b": 1}"#).under("repeats = 'tags'"), Real),
        ("one that says something else", row(r#"{"a": 1}"#, r#"{"a": 3}"#).under("repeats = 'tags'"), Real),
        ("ignored alone, as one field changes", row("1", "2").under("ignore = true\nalone = true"), Noise),
        ("but not in a replacement", row("1", "2").under("ignore = true\nalone = true").replaced(), Real),
        ("no tolerance", row("33.3", "33.300001"), Real),
        ("ignored", row("1", "2").under("ignore = true"), Noise),
        ("but not in a replacement", row("1", "2").under("ignore = true").replaced(), Real),
    ] {
        assert_eq!(row.verdict(super::value), expected, "{situation}");
    }
}

#[test]
fn spellings() {
    for (rule, before, same, other) in [
        ("equal = ['duration']", r#""1h30m""#, r#""5400s""#, r#""5401s""#),
        ("equal = ['duration']", r#""PT1H""#, r#""PT60M""#, r#""P60M""#),
        ("equal = ['quantity']", r#""1Gi""#, r#""1024Mi""#, r#""1G""#),
        ("equal = ['number']", r#""1.50""#, "1.5", r#""01.5""#),
        ("equal = ['dns-name']", r#""a.example.""#, r#""A.example""#, r#""a.example..""#),
        ("equal = ['final-newline']", r#""a\n""#, r#""a""#, r#""a\n\n""#),
        ("equal = ['whitespace']", r#""a\n b""#, r#""a\r\n\tb""#, r#""a b""#),
        ("equal = ['case']", r#""true""#, r#""True""#, "true"),
        ("equal = ['empty']", "[]", "{}", "0"),
    ] {
        let verdict = |row: Example| row.verdict(super::value);
        assert_eq!(verdict(row(before, same).under(rule)), Noise, "{rule}");
        assert_eq!(verdict(row(before, same)), Real, "no {rule}");
        assert_eq!(verdict(row(before, same).under(rule).replaced()), Real, "{rule} in a replacement");
        assert_eq!(verdict(row(before, other).under(rule)), Real, "{rule} and {other}");
    }
}

#[test]
fn unknown_values() {
    let (scalar, optional) = (|| row("1", "?"), "computed = 'optional'");
    for (situation, row, written, has_unknown_inputs, expected) in [
        ("only the provider sets it", scalar().under("computed = 'only'"), None, true, Likely),
        ("the configuration leaves it unset", scalar(), Some(Written::Unset), true, Likely),
        (
            "a whole list of SDKv2 blocks",
            row("[{}]", "?").under("sdkv2 = true"),
            Some(Written::UnsetOrDynamic),
            false,
            Real,
        ),
        (
            "in a repeat that a rule calls computed",
            scalar().under("repeats = 'tags'\ncomputed = 'optional'"),
            None,
            true,
            Likely,
        ),
        ("in any other repeat", scalar().under("repeats = 'tags'"), None, true, Real),
        ("in a dynamic block", scalar().under(optional), Some(Written::InDynamicBlock), true, Real),
        (
            "that is new at its index",
            scalar().moved_onto("").under(optional),
            Some(Written::InDynamicBlock),
            true,
            Likely,
        ),
        ("with no unknown input", scalar().under(optional), Some(Written::InDynamicBlock), false, Likely),
    ] {
        let facts = UnknownFacts {
            is_in_list: true,
            written: written.as_ref(),
            is_in_set: false,
            has_unknown_inputs,
            is_beside_write_only: false,
        };
        assert_eq!(row.verdict(|situation| unknown(situation, &facts)), expected, "{situation}");
    }
    assert!(
        follows_noise([Noise, Likely]).is_some_and(|excuse| excuse.verdict() == Likely && !excuse.can_be_trusted())
    );
    assert!(follows_noise([Noise, Real]).is_none() && follows_noise([]).is_none());
}

#[test]
fn text() {
    let spaced = Layout { whitespace: true, ..Layout::default() };
    let (same, edited) = (|| row("{}", "{}"), || row("{}", "[]"));
    for (situation, row, expected) in [
        ("an unproven rule says that it is parsed", same().under("document = 'parsed'\nlikely = true"), Likely),
        ("only a name suggests it", Example { name: "settings_json", ..same() }, Likely),
        ("no rule, and layout differs beside an edit", edited(), Likely),
        ("it reads as prose", row(r#"{"if ready": 1}"#, r#"{"if ready": 1}"#), Real),
    ] {
        let ask = |situation: &Situation| match layout(situation, Syntax::Yaml, spaced) {
            TextRuling::AsData(excuse) => excuse,
            TextRuling::AsText => None,
        };
        assert_eq!(row.verdict(ask), expected, "{situation}");
    }
}
