//! Sentences of the report that are said only where they are so.

use serde_json::{Value, json};
use tfsift::Format;

use crate::support::*;

fn creating(address: &str, after: Value) -> Value {
    entry(address, &["create"], json!(null), after)
}

fn written(mut plan: Value, resources: Value) -> Value {
    plan["configuration"] = json!({"root_module": {"resources": resources}});
    plan["format_version"] = json!("1.0");
    plan
}

#[test]
fn unknown_values_of_two_blocks_are_never_called_the_same() {
    let grant = |name: &str, role: &str| {
        let references = [format!("acme_role.{role}.arn"), format!("acme_role.{role}")];
        json!({"address": format!("acme_grant.{name}"), "expressions": {"role": {"references": references}}})
    };
    let sifted = |second_role| {
        let grants = ["acme_grant.a", "acme_grant.b"].map(|address| creating(address, json!({"role": "?"})));
        sift(&written(plan(grants), json!([grant("a", "read"), grant("b", second_role)])))
    };
    // Two blocks may name the same thing in two different expressions.
    sifted("read").shows("(known after apply: acme_role.read.arn)").never_prints("The same change");
    sifted("admin").shows("(known after apply: acme_role.admin.arn)").never_prints("The same change");
}

#[test]
fn a_resource_that_refers_to_a_new_one_was_edited() {
    let task = entry("acme_task.a", &["update"], json!({"spec": r#"{"image": "a"}"#}), json!({"spec": "?"}));
    let reference = json!([{"address": "acme_task.a", "expressions": {"spec": {"references": ["acme_bucket.a.id"]}}}]);
    let sifted = |bucket| sift(&written(plan([bucket, task.clone()]), reference.clone()));
    sifted(creating("acme_bucket.a", json!({"id": "?"})))
        .shows("any edit inside it cannot be seen")
        .never_prints("Because");
    let replaced =
        entry("acme_bucket.a", &["delete", "create"], json!({"id": "a", "n": 1}), json!({"id": "?", "n": 2}));
    sifted(replaced).shows("Because acme_bucket.a is replaced");
}

#[test]
fn an_edited_rule_says_whom_it_applies_to() {
    let ranges: Vec<_> = (0..20).map(|at| format!("10.{at}.0.0/16")).chain(["0.0.0.0/0".to_owned()]).collect();
    let rule = |port: u32, team: &str| json!({"from_port": port, "cidr_blocks": ranges, "tags": {"team": team}});
    sift(&update("aws_security_group_rule", rule(80, "a"), rule(22, "a"))).shows("0.0.0.0/0");
    sift(&update("aws_security_group_rule", rule(80, "a"), rule(80, "b"))).never_prints("0.0.0.0/0");
    let block = |port| json!({"ingress": [rule(port, "a")]});
    sift(&update("acme_firewall", block(80), block(22))).shows("0.0.0.0/0");
}

#[test]
fn a_member_of_a_set_never_moves_and_is_whole_in_full() {
    let member = |name: &str, port: u32| json!({"name": name, "port": port, "note": format!("about-{name}")});
    let plan = update(
        "acme_thing",
        json!({"in": [member("a", 1), member("b", 2)]}),
        json!({"in": [member("b", 2), member("a", 3)]}),
    );
    let sifted = sift_with(&plan, &rules("[[rule]]\nresource = '*'\npath = 'in'\norder = 'set'"));
    assert!(!["moved", "reordered", "about-a"].iter().any(|word| sifted.text().contains(word)), "{}", sifted.text());
    assert!(sifted.full().contains("about-a") && !sifted.full().contains("about-b"));
}

#[test]
fn a_changed_line_stands_under_its_own_section() {
    for template in [
        "outer {\n  own {\n    a\n    b\n    c\n    d\n    @\n  }\n  next {\n    e\n  }\n}\n",
        "[first]\na\n[own]\nb\nc\nd\n\ne\n@\n[next]\nf\n",
        "outer\n\town\n\t\ta\n\t\tinner\n\t\t\tb\n\t\t@\n\t\tnext\n\t\t\tc\n",
    ] {
        let side = |word| json!({"text": template.replace('@', word)});
        let text = sift(&update("acme_thing", side("old"), side("new"))).text();
        assert!(text.contains("own") && !["next", "first", "inner"].iter().any(|word| text.contains(word)), "{text}");
    }
}

#[test]
fn a_removed_block_keeps_its_switch() {
    let plan =
        update("aws_thing", json!({"expiry": [{"enabled": false, "days": 7, "marker": false}]}), json!({"expiry": []}));
    let sifted = sift_with(&plan, &rules("[[rule]]\nresource = '*'\nsdkv2 = true"));
    assert!(sifted.text().contains("enabled = false") && !sifted.text().contains("marker"), "{}", sifted.text());
}

#[test]
fn a_map_that_is_printed_in_part_says_so() {
    let tags = json!({"tags": {"Name": "a"}, "tags_all": {"Name": "a", "env": "prod"}});
    sift(&plan([creating("aws_vpc.a", tags)])).shows(r#"tags_all = { env = "prod", ... }"#);
}

#[test]
fn helm_values_merge_only_as_the_provider_reads_them() {
    for (before, after, verdict) in [
        (json!(["8080: a\n"]), json!(["\"8080\": a\n"]), "noise"),
        (json!(["8080: a\n", "\"8080\": b\n"]), json!(["\"8080\": b\n", "8080: a\n"]), "real"),
        (json!(["yes: a\n"]), json!([r#"{"yes": "a"}"#]), "real"),
        (json!(["0x10: a\n", "\"16\": b\n"]), json!(["\"16\": b\n", "0x10: a\n"]), "real"),
        (json!(["a: 1\n"]), json!(["---\n# b\n---\na: 1\n"]), "real"),
    ] {
        sift(&update("helm_release", json!({"values": before}), json!({"values": after}))).is(verdict);
    }
}

#[test]
fn pods_restart_only_where_a_rollout_is_certain() {
    let spec = |paused: bool, image: &str| json!({"spec": [{"paused": paused, "replicas": "2", "template": [{"spec": [{"container": [{"image": image}]}]}]}]});
    for (type_name, paused, image, words) in [
        ("kubernetes_deployment_v1", false, "b", "which restarts the pods"),
        ("kubernetes_deployment_v1", true, "b", "which may restart the pods"),
        ("kubernetes_deployment_v1", false, "?", "which may restart the pods"),
        ("kubernetes_stateful_set_v1", false, "b", "which may restart the pods"),
    ] {
        sift(&update(type_name, spec(paused, "a"), spec(paused, image))).shows(words);
    }
}

#[test]
fn an_order_is_advised_only_where_it_is_proven_free() {
    let routes = |names: [&str; 2]| json!({"route": names.map(|name| json!({"name": name}))});
    let plan = update("acme_router", routes(["a", "b"]), routes(["b", "a"]));
    let advises = |own| sift_with(&plan, &rules(own)).render(Format::Suggestions).contains("write them in the order");
    assert!(!advises("") && advises("[[rule]]\nresource = '*'\npath = 'route'\norder = 'ignore'"));
}

#[test]
fn a_rename_needs_a_string_that_identifies_the_object() {
    let constant = json!({"constant_value": "x"});
    for (name, value, survivor, is_rename) in [
        ("description", json!("payroll"), json!("other"), true),
        ("region", json!("eu-west-1"), json!("eu-west-1"), false),
        ("usage", json!("ENCRYPT_DECRYPT"), json!("other"), false),
        ("days", json!(7), json!(30), false),
    ] {
        let (object, stays) = (json!({name: value}), json!({name: survivor}));
        let entries = [
            entry("acme_key.old", &["delete"], object.clone(), json!(null)),
            creating("acme_key.new", object),
            entry("acme_key.other", &["no-op"], stays.clone(), stays),
        ];
        let sifted =
            sift(&written(plan(entries), json!([{"address": "acme_key.new", "expressions": {name: constant}}])));
        assert_eq!(sifted.render(Format::Moved).contains("acme_key.old"), is_rename, "{name}");
    }
}
