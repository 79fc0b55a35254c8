//! Noise that is not order: `aliases`, `like`, and the kinds of `equal` that perpetual diffs need.

use serde_json::{Value, json};
use tfsift::Format;

use crate::support::*;

fn ruled(settings: &str, before: Value, after: Value) -> Sifted {
    let own = rules(&format!("[[rule]]\nresource = 'acme_thing'\npath = ['it', 'rule.it']\n{settings}"));
    sift_with(&update("acme_thing", before, after), &own)
}

fn edit(settings: &str, before: Value, after: Value) -> Sifted {
    ruled(settings, json!({"it": before}), json!({"it": after}))
}

fn unruled(before: Value, after: Value) -> Sifted {
    sift(&update("acme_thing", json!({"it": before}), json!({"it": after})))
}

#[test]
fn without_a_rule_a_spelling_is_real_with_a_hint() {
    for (kind, before, after, near_miss, hint) in [
        ("trim", json!("a b"), json!(" a b "), json!("a  b"), "only the spaces around it differ"),
        ("quotes", json!("v=1"), json!("\"v=1\""), json!("\"v=\" \"1\""), "only the quotes around it differ"),
        ("float32", json!(0.899_999_976_158_142_1), json!(0.9), json!(0.900_001), "the same number in 32 bits"),
        ("switched-off", json!([]), json!([{"enabled": false}]), json!([{"enabled": true}]), "switched off"),
    ] {
        let rule = format!("equal = ['{kind}']");
        unruled(before.clone(), after.clone()).is("real").shows(hint);
        edit(&rule, before.clone(), after).is("noise");
        edit(&rule, before, near_miss).is("real");
    }
}

#[test]
fn a_block_that_is_off_is_none_among_others_too() {
    let [on, off] = [("a", true), ("b", false)].map(|(name, enabled)| json!({"name": name, "enabled": enabled}));
    let rule = "equal = ['switched-off']";
    edit(rule, json!([on, off]), json!([on])).is("noise");
    edit(rule, json!([on, off]), json!([off])).is("real");
    edit(rule, json!([on]), json!([{"name": "a", "enabled": false}])).is("real");
    edit(rule, json!([]), json!([{"enabled": false, "active": true}])).is("real");
    edit(rule, json!([]), json!([{"enabled": "?"}])).is("real");
}

#[test]
fn aliases_are_one_value_only_within_their_group() {
    let rule = "aliases = [['tcp', '6'], ['udp', '17'], ['', 'none']]";
    edit(rule, json!("tcp"), json!("6")).is("noise");
    edit(rule, json!(null), json!("none")).is("noise");
    edit(rule, json!("tcp"), json!("17")).is("real");
    edit(rule, json!("!tcp"), json!("!6")).is("real");
    let blocks = |first, second| json!({"rule": [{"it": first, "port": 1}, {"it": second, "port": 1}]});
    ruled(rule, blocks("tcp", "udp"), blocks("6", "17")).is("noise");
}

#[test]
fn when_and_like_limit_a_spelling() {
    let rule = "equal = ['case']\nwhen = { type = 'MX' }";
    let record = |kind, host| json!({"type": kind, "it": [host]});
    ruled(rule, record("MX", "a"), record("MX", "A")).is("noise");
    ruled(rule, record("TXT", "a"), record("TXT", "A")).is("real");
    edit("equal = ['unset']\nlike = 'auto-*'", json!("auto-1"), json!(null)).is("noise");
    edit("equal = ['unset']\nlike = 'auto-*'", json!("mine"), json!(null)).is("real");
    edit("equal = ['unset']\nlike = 'auto-*'", json!("auto-1"), json!("auto-2")).is("real");
}

#[test]
fn some_values_are_likely_noise_under_any_provider() {
    let id = |group| format!("/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/{group}");
    unruled(json!(id("quay")), json!(id("QUAY"))).is("likely");
    unruled(json!(id("quay")), json!(id("dock"))).is("real");
    unruled(json!(id("quay and A")), json!(id("quay and a"))).is("real");
    unruled(json!("reject_unspecified"), json!(null)).is("real");
    unruled(json!(""), json!("LEVEL_UNSPECIFIED")).is("likely");
    unruled(json!("LEVEL_ALL"), json!("LEVEL_UNSPECIFIED")).is("real");

    let listed = |ranks: [u8; 2], names: [&str; 2]| {
        json!(json!([{"name": names[0], "priority": ranks[0]}, {"name": names[1], "priority": ranks[1]}]).to_string())
    };
    unruled(listed([1, 2], ["a", "b"]), listed([2, 1], ["b", "a"])).is("likely");
    unruled(listed([1, 1], ["a", "b"]), listed([1, 1], ["b", "a"])).is("real");
}

#[test]
fn ranks_are_compared_as_numbers() {
    let [deny, allow] =
        [("deny", json!(1)), ("allow", json!("1"))].map(|(name, rank)| json!({"name": name, "priority": rank}));
    unruled(json!(json!([deny, allow]).to_string()), json!(json!([allow, deny]).to_string())).is("real");
}

#[test]
fn a_respelled_element_does_not_pass_for_the_old_one() {
    let text = edit("aliases = [['udp', '17']]", json!(["udp", "a"]), json!(["17"])).is("real").text();
    assert!(!text.contains("[\"17\", \"a\"]"), "{text}");
}

#[test]
fn suggest_offers_empty_for_a_null_in_a_document() {
    let (before, after) = (json!(r#"{"a":1}"#), json!(r#"{"a":1,"b":null}"#));
    let suggested = unruled(before.clone(), after.clone()).is("real").render(Format::Suggestions);
    sift_with(&update("acme_thing", json!({"it": before}), json!({"it": after})), &rules(&suggested)).is("noise");
}
