//! What the engine asks of `Rules`. The tests of what users see are in `tests/tfsift/rules.rs`.

use std::panic::{RefUnwindSafe, UnwindSafe};

use super::*;
use crate::value::document;

/// One rule a line, so that a rule's line is its number from 2.
fn rules(rows: &[&str]) -> Rules {
    let rows: String = rows.iter().map(|row| format!("{{ {row} }},\n")).collect();
    let mut rules = Rules::builtin().unwrap();
    rules.add_file("own.toml", format!("rule = [\n{rows}]").as_bytes()).unwrap();
    rules
}

fn thing(rules: &Rules, whose: Whose) -> Arc<TypeRules> {
    rules.for_type(&rules.key("acme_thing", ""), whose)
}

fn lines(citations: &[Arc<Citation>]) -> Vec<usize> {
    citations.iter().filter_map(|citation| citation.line).collect()
}

#[test]
fn wildcards_match_names() {
    for (pattern, path, expected) in [
        ("a.b", "a/b", true),
        ("a.b", "a", false),
        ("a", "a/b", false),
        ("*.b", "a/b", true),
        ("*.b", "a/x/b", false),
        ("**.b", "b", true),
        ("**.b", "a/b/b", true),
        ("**.**.b", "b", true),
        ("a.**.on_*", "a/x/y/on_start", true),
        ("a.**", "a", true),
        (r#"a."x.io/*""#, "a/x.io", false),
        (r#"a."x.y""#, "a/x.y", true),
    ] {
        let known = thing(&rules(&[&format!("resource = '*', path = '{pattern}', ignore = true")]), Whose::Everyone);
        let cursor = path.split('/').fold(known.root(), |cursor, name| cursor.field(name));
        assert_eq!(cursor.ignored().is_some(), expected, "{pattern} on {path}");
    }
}

#[test]
fn the_tightest_rule_wins_and_then_the_later() {
    let rules = rules(&[
        "resource = ['*', 'acme_thing'], path = 'a', key = 'tight', equal = ['case']",
        "resource = 'acme_*', path = ['a', 'b'], key = 'early', equal = ['empty']",
        "resource = 'acme_thing', path = '?', key = 'late'",
        "resource = 'acme_thing', path = 'b', key = 'guess', fallback = true",
    ]);
    let known = thing(&rules, Whose::Everyone);
    assert_eq!(["a", "b"].map(|name| &known.root().field(name).key().unwrap()[0]), ["tight", "late"]);
    let any = crate::value::Sides::new(&crate::value::ABSENT, &crate::value::ABSENT);
    let line = |equivalence| known.root().field("a").equal(equivalence, any, any).unwrap().line;
    assert_eq!([Equivalence::Case, Equivalence::Empty].map(line), [Some(2), Some(3)]);
}

#[test]
fn a_type_is_shared_until_a_rule_is_added() {
    fn can_be_shared(_: &(impl Send + Sync + UnwindSafe + RefUnwindSafe)) {}
    let mut rules = rules(&["resource = 'acme_*', path = 'a', ignore = true"]);
    can_be_shared(&rules);
    assert!(Arc::ptr_eq(&thing(&rules, Whose::Everyone), &thing(&rules, Whose::Everyone)));
    assert_eq!(rules.own_citations().len(), 1);
    rules.add_unordered("acme_*.b").unwrap();
    assert!(thing(&rules, Whose::Everyone).root().field("b").order().is_some());
    assert_eq!(thing(&rules, Whose::Everyone).own_sources(), ["--unordered", "own.toml"]);
    assert_eq!(rules.own_citations().len(), 2);
}

#[test]
fn built_in_leaves_out_every_own_rule() {
    let rules = rules(&["resource = 'acme_*', path = 'a', mask = true", "mask_pattern = 'x+'"]);
    let seen = |whose| {
        let known = thing(&rules, whose);
        (known.masks().is_some(), known.own_sources().len(), known.adds_marks, rules.mask_patterns(whose).len())
    };
    assert_eq!([Whose::Everyone, Whose::BuiltIn].map(seen), [(true, 1, true, 1), (false, 0, false, 0)]);
    assert_eq!(rules.own_mask_sources(), ["own.toml"]);
    assert_eq!(lines(&rules.own_citations()), [2]);
}

#[test]
fn own_rules_match_where_their_path_exists() {
    let rules = rules(&[
        "resource = 'acme_*', sdkv2 = true",
        "resource = 'acme_*', path = 'block.size', ignore = true",
        "resource = 'acme_*', path = ['block.size', 'block'], ignore = false",
        "resource = 'acme_*', path = 'block.sise', ignore = true",
        "resource = 'acme_*', path = 'text.kind', ignore = true",
        "resource = 'acme_*', shape = 'kind', path = 'spec', ignore = true",
        "resource = 'acme_*', shape = 'other', path = 'spec', ignore = true",
        "resource = 'other_*', path = 'block', ignore = true",
    ]);
    let value = document::any(r#"{"block": [{"size": 1}], "text": "kind: a\nspec: b\n"}"#).unwrap();
    assert_eq!(lines(&thing(&rules, Whose::Everyone).own_rules_matching(&value)), [2, 3, 4, 6, 7]);
}

#[test]
fn answers_stay_right_once_the_cache_is_full() {
    // Each set of letters in a name is a state of its own, and there are more than a cache keeps.
    let letters = || ('a'..='o').enumerate();
    let rows: Vec<_> = letters().map(|(_, c)| format!("resource = '*', path = '*{c}*.{c}', mask = true")).collect();
    let known = thing(&rules(&Vec::from_iter(rows.iter().map(String::as_str))), Whose::Everyone);
    for set in 0..1_u32 << 15 {
        let name: String = letters().filter(|(bit, _)| set >> bit & 1 == 1).map(|(_, letter)| letter).collect();
        assert_eq!(
            known.masks().unwrap().field(&name).field("c").masked_by(&crate::value::ABSENT).is_some(),
            name.contains('c'),
            "{name}"
        );
    }
}

#[test]
fn a_pack_must_agree_with_the_schema_wherever_it_applies() {
    let attributes = serde_json::json!({
        "text": {"type": "string"},
        "uid": {"type": "number", "computed": true, "optional": true},
        "named": {"type": ["map", ["object", {"size": "number"}]]},
        "zones": {"type": ["list", "number"]},
    });
    let types = serde_json::json!({"acme_thing": {"block": {"attributes": attributes}}});
    let schema = format!(r#"{{"provider_schemas": {{"acme": {{"resource_schemas": {types}}}}}}}"#);
    let schemas = [Schemas::parse(&schema).unwrap()];
    for (fields, faults) in [
        ("path = 'text.**'\norder = 'ignore'", 0),
        ("path = 'text'\norder = 'ignore'\ndocument = 'parsed'", 0),
        ("path = 'text'\norder = 'ignore'", 1),
        ("path = '*'\norder = 'ignore'", 3),
        ("path = '**.sise'\nignore = true", 1),
        ("path = 'named.any.size'\nignore = true", 0),
        ("path = 'named.any.sise'\nignore = true", 1),
        ("path = 'uid'\ncomputed = 'optional'", 0),
        ("path = ['uid', 'text']\ncomputed = 'only'", 2),
    ] {
        let mut pack = RuleSet::default();
        let entries = file::parse(&format!("[[rule]]\nresource = 'acme_thing'\n{fields}")).unwrap();
        pack.add_entries("acme", entries, Layer::Pack).unwrap();
        let found = check::check(&pack.rules[0], &catalog::Catalog::new(&schemas)).faults;
        assert_eq!(found.len(), faults, "{fields}: {found:?}");
    }
}
