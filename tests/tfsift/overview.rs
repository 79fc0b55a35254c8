//! Edits told once: the overview, instances, short creates and destroys, `--format summary` and `--only`.

use serde_json::{Value, json};
use tfsift::Format;

use crate::support::*;

const FOR_PEOPLE: [Format; 4] = [Format::Text, Format::Markdown, Format::Atlantis, Format::Summary];

fn edit(address: &str, before: Value, after: Value) -> Value {
    entry(address, &["update"], before, after)
}

/// Each is another edit, and takes five lines.
fn distinct_edits(count: usize) -> impl Iterator<Item = Value> {
    (0..count).map(|at| edit(&format!("acme_host.n{at}"), json!({"size": 0}), json!({"size": at + 1})))
}

fn table(name: &str) -> Value {
    let before = json!({"name": name, "billing_mode": "PAY_PER_REQUEST", "deletion_protection_enabled": true});
    entry(&format!("aws_dynamodb_table.{name}"), &["delete"], before, Value::Null)
}

fn overview(sifted: &Sifted) -> Vec<String> {
    let text = sifted.text();
    let rows = text.rsplit("\n\n").next().unwrap().lines().filter_map(|line| line.strip_prefix("# "));
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_gravest_comes_first_and_a_short_report_has_none() {
    assert!(overview(&sift(&plan(distinct_edits(3)))).is_empty());
    let mut replaced = entry("acme_cert.main", &["delete", "create"], json!({"bits": 1}), json!({"bits": 2}));
    replaced["change"]["replace_paths"] = json!([["bits"]]);
    let rows = overview(&sift(&plan(distinct_edits(4).chain([replaced, table("orders")]))));
    assert_eq!(
        rows[..3],
        [
            "Loses data aws_dynamodb_table.orders is destroyed",
            "Replace acme_cert.main is replaced by this edit: bits 1 -> 2",
            "Edit acme_host.n0: size 0 -> 1"
        ]
    );
    assert_eq!(rows.len(), 6);
}

#[test]
fn past_its_limit_it_counts_edits_but_no_loss_of_data() {
    let rows = overview(&sift(&plan(distinct_edits(30))));
    assert_eq!((rows.len(), rows[14].as_str()), (15, "More 16 lines left out: Edit (16)"));
    let rows = overview(&sift(&plan(distinct_edits(30).chain((0..20).map(|at| table(&format!("t{at}")))))));
    assert_eq!(rows.iter().filter(|row| row.starts_with("Loses data")).count(), 20);
}

#[test]
fn one_edit_in_several_stacks_is_one_row_before_any_fold() {
    let tagged = |at| edit(&format!("acme_t{at}.main"), json!({"tags": {}}), json!({"tags": {"team": "ops"}}));
    let stacks = [plan((0..3).map(tagged)), plan((3..5).map(tagged).chain([table("orders")]))];
    let comment = sift(&format!("{}\n{}", stacks[0], stacks[1])).render(Format::Markdown);
    let unfolded = comment.split("<details>").next().unwrap();
    assert!(
        unfolded.contains("in 5 resources of 2 stacks") && unfolded.contains("`aws_dynamodb_table.orders` is"),
        "{comment}"
    );
}

#[test]
fn secrets_that_only_look_alike_share_no_row() {
    let rotated = |at, new| edit(&format!("acme_db.main[{at}]"), json!({"key": "!old-value"}), json!({"key": new}));
    let entries = [rotated(0, "!first-value"), rotated(1, "!second-value")];
    let rows = overview(&sift(&plan(distinct_edits(4).chain(entries))));
    assert_eq!(rows.iter().filter(|row| row.contains("key gets another secret")).count(), 2, "{rows:?}");
}

#[test]
fn instances_that_differ_only_in_their_names_make_one_edit() {
    let service = |name: &str, level: &str| {
        let containers =
            |level| json!({"container": [{"name": format!("shop-{name}"), "level": level}, {"name": "log"}]});
        in_module(&format!("module.app[\"{name}\"]"), edit("acme_task.this", containers("info"), containers(level)))
    };
    let sifted = sift(&plan([service("api", "debug"), service("cart", "debug"), service("web", "trace")]));
    sifted.shows(r#"module.app["api", "cart"].acme_task.this will be updated"#).shows("shop-<its key>").shows("trace");
    assert_eq!(sifted.text().matches("debug").count(), 1);
}

#[test]
fn renames_to_other_keys_say_which_becomes_which() {
    let renamed = |(index, (name, guard)): (usize, (&str, Value))| {
        let before = json!({"name": name, "path": format!("/{name}"), "level": "info", "guard": guard});
        let after = json!({"name": name, "path": format!("/{name}"), "level": null, "guard": null});
        [
            entry(&format!("acme_group.old[{index}]"), &["delete"], before, Value::Null),
            entry(&format!("acme_group.new[\"{name}\"]"), &["create"], Value::Null, after),
        ]
    };
    let sifted =
        sift(&plan([("web", Value::Null), ("api", json!("strict"))].into_iter().enumerate().flat_map(renamed)));
    sifted
        .shows("# [0] becomes [\"web\"]\n")
        .shows("# [1] becomes [\"api\"], and also:\n          - guard = \"strict\"");
    assert_eq!(sifted.text().matches("info").count(), 1);
}

#[test]
fn no_two_code_spans_touch() {
    let created = entry("acme_queue.main", &["create"], Value::Null, json!({"name": "orders"}));
    let comment = sift(&plan(distinct_edits(5).chain([created]))).render(Format::Markdown);
    assert!(comment.contains("- **Create:** `acme_queue.main (name = \"orders\")`"), "{comment}");
}

#[test]
fn many_destroys_are_a_line_each_and_data_shows_its_guards() {
    let route = |at| {
        entry(&format!("acme_route.r{at}"), &["delete"], json!({"name": format!("r{at}"), "ttl": 4711}), Value::Null)
    };
    let sifted = sift(&plan((0..10).map(route).chain([table("orders")])));
    sifted.shows("- acme_route.r9 (name = \"r9\")").shows("# holds data").shows("deletion_protection_enabled = true");
    assert!(!sifted.text().contains("4711") && sifted.full().contains("4711"));
}

#[test]
fn what_holds_data_says_so_in_every_format() {
    let sifted = sift(&plan([table("orders")]));
    for format in FOR_PEOPLE {
        assert!(sifted.render(format).contains("holds data"), "{format:?}");
    }
    assert_eq!(sifted.json()["plans"][0]["resources"][0]["holds_data"], true);
}

#[test]
fn only_a_change_back_to_the_old_value_restores_drift() {
    let sifted = |planned| {
        let service = |before, after| edit("acme_service.main", json!({"count": before}), json!({"count": after}));
        let mut plan = plan([service(12, planned)]);
        plan["resource_drift"] = json!([service(2, 12)]);
        sift(&plan)
    };
    for format in FOR_PEOPLE {
        assert!(sifted(2).render(format).contains("restores what was changed outside Terraform"), "{format:?}");
    }
    assert_eq!(sifted(2).json()["plans"][0]["resources"][0]["restores_drift"], true);
    sifted(3).never_prints("restores");
}

#[test]
fn the_changed_keys_of_a_secret_are_named_and_no_value() {
    let secret = |host: &str| json!({"text": format!("!{}", json!({"host": host, "user": "kept-value"}))});
    let sifted = sift(&update("acme_secret", secret("old-value"), secret("new-value")));
    sifted.never_prints("-value").never_prints("user");
    for format in FOR_PEOPLE {
        assert!(sifted.render(format).contains("host"), "{format:?}");
    }
    assert_eq!(sifted.json()["plans"][0]["resources"][0]["secret_keys"], json!(["text.host"]));
}

#[test]
fn a_summary_has_one_line_for_each_whole_address() {
    let tagged = |at| edit(&format!("acme_host.web[{at}]"), json!({"tag": "old"}), json!({"tag": "new"}));
    let ran = pipe(&["--format", "summary"], plan((0..5).map(tagged)).to_string());
    for at in 0..5 {
        let lines: Vec<_> = ran.out.lines().filter(|line| line.contains(&format!("acme_host.web[{at}]"))).collect();
        assert!(matches!(lines[..], [line] if line.contains("update") && line.contains("real")), "{ran:?}");
    }
}

#[test]
fn only_narrows_what_is_printed_and_nothing_else() {
    let plan = plan(distinct_edits(2).chain([table("orders")])).to_string();
    for format in ["text", "markdown", "json", "summary", "moved", "atlantis"] {
        let ran = pipe(&["--only", "acme_host.n?", "--format", format], &plan);
        assert!(
            ran.out.contains("leaves out 1 of 3 resources, 1 of them destroyed") && !ran.out.contains("orders"),
            "{ran:?}"
        );
    }
    let ran = pipe(&["--only", "acme_host.n0", "--deny", "destroy"], &plan);
    assert!(ran.status == 3 && ran.out.contains("Plan: 0 to add, 2 to change, 1 to destroy."), "{ran:?}");
    assert_eq!(pipe(&["--only", "nothing.*", "--detailed-exitcode"], &plan).status, 2);
    let refused = pipe(&["--only", "acme_host.n0", "--format", "plan-json"], &plan);
    assert!(refused.status == 1 && refused.out.is_empty() && refused.err.contains("--only"), "{refused:?}");
}

#[test]
fn a_lone_element_keeps_its_name() {
    let flag = |at: usize, name: &str| {
        let side = |value| json!({"spec": json!({"env": [{"name": name, "value": value}]}).to_string()});
        edit(&format!("acme_app.main[{at}]"), side("false"), side("true"))
    };
    sift(&plan([flag(0, "DEBUG_LOG"), flag(1, "DISABLE_AUTH")])).shows("DEBUG_LOG").shows("DISABLE_AUTH");
}

#[test]
fn a_grant_is_shown_with_its_action_and_a_rule_with_its_port() {
    let policy = |name: &str, action: &str| {
        let side = |resource| json!({"policy": json!({"Statement": [{"Effect": "Allow", "Action": action, "Resource": resource}]}).to_string()});
        edit(&format!("aws_iam_policy.{name}"), side("arn:x"), side("*"))
    };
    sift(&plan([policy("a", "s3:GetObject"), policy("b", "iam:*")])).shows("iam:*").never_prints("The same change");
    let group = |from| json!({"ingress": [{"from_port": 22, "to_port": 22, "cidr_blocks": [from]}]});
    let opened = edit("aws_security_group.edge", group("10.0.0.0/8"), group("0.0.0.0/0"));
    let rows = overview(&sift(&plan(distinct_edits(4).chain([opened]))));
    assert!(rows.iter().any(|row| row.contains("0.0.0.0/0") && row.contains("from_port = 22")), "{rows:?}");
}

#[test]
fn each_key_of_an_address_has_its_own_placeholder() {
    let promoted = |module: &str, user: &str| {
        let users = |role| json!({"user": [{"name": user, "role": role}, {"name": "other"}]});
        in_module(&format!("module.m[\"{module}\"]"), edit("acme_team.r[\"api\"]", users("read"), users("admin")))
    };
    sift(&plan([promoted("dev", "dev"), promoted("prod", "api")])).shows("name = \"dev\"").shows("name = \"api\"");
}

#[test]
fn the_odd_instance_may_be_one_that_lacks_something() {
    let rules = |ports: &[u16]| json!({"ingress": Vec::from_iter(ports.iter().map(|port| json!({"from_port": port})))});
    let created = |(at, ports)| entry(&format!("acme_group.g[{at}]"), &["create"], Value::Null, rules(ports));
    let groups = [&[22, 443][..], &[443], &[22, 443]].into_iter().enumerate().map(created);
    let rows = overview(&sift(&plan(distinct_edits(4).chain(groups))));
    assert!(rows.contains(&"Create acme_group.g[1] alone lacks ingress = { from_port = 22 }".to_owned()), "{rows:?}");
}

#[test]
fn a_setting_that_deletes_data_says_so_in_a_short_report() {
    let sifted =
        sift(&update("aws_cloudwatch_log_group", json!({"retention_in_days": 365}), json!({"retention_in_days": 1})));
    for format in FOR_PEOPLE {
        assert!(sifted.render(format).contains("may delete data"), "{format:?}");
    }
}

#[test]
fn another_object_in_the_place_of_a_deleted_one_restores_nothing() {
    let sifted = |name| {
        let mut plan = plan([entry("acme_bucket.main", &["create"], Value::Null, json!({"name": name, "id": "?"}))]);
        plan["resource_drift"] =
            json!([entry("acme_bucket.main", &["delete"], json!({"name": "logs", "id": "1"}), Value::Null)]);
        sift(&plan)
    };
    sifted("logs").shows("restores what was deleted");
    sifted("other").never_prints("restores");
}

#[test]
fn only_finds_a_moved_resource_by_either_address() {
    let mut moved = in_module("module.new", edit("acme_host.a", json!({"size": 1}), json!({"size": 2})));
    moved["previous_address"] = json!("module.old.acme_host.a");
    let plan = plan([moved]).to_string();
    assert!(pipe(&["--only", "module.old"], &plan).out.contains("size = 1 -> 2"));
    assert!(pipe(&["--only", "module.odl"], &plan).out.contains("--only matches nothing"));
}
