//! The cures that `suggest` offers and `fix` does not write.

use serde_json::{Value, json};
use tfsift::{Format, Input, Run};

use crate::support::*;

fn advice(run: &Run, own_rules: &str) -> String {
    let text = Sifted(run.advise(&rules(own_rules)).unwrap()).render(Format::Suggestions);
    assert!(text.parse::<toml::Table>().is_ok(), "{text}");
    text
}

fn of_plans(plans: &[(&str, Value)]) -> Run {
    let mut run = Run::default();
    for (name, plan) in plans {
        run.add(Input::read(name, plan.to_string().as_bytes()).unwrap());
    }
    run
}

fn advice_on(plan: &Value) -> String {
    advice(&of_plans(&[("plan", plan.clone())]), "")
}

fn stamped(references: Value) -> Value {
    let plan = update("acme_box", json!({"tags": {"At": "2026-01-31T12:00:00Z", "Team": "a"}}), json!({"tags": "?"}));
    configured(plan, json!({"tags": {"references": references}}))
}

#[test]
fn a_timestamp_gets_ignore_changes_for_its_key_alone() {
    let text = "locals { now = timestamp() }\nresource \"acme_box\" \"main\" {\n  tags = { At = local.now, Team = \"a\" }\n}\n";
    let said = advice(&with_source(&stamped(json!(["local.now"])), text), "");
    assert!(
        said.contains("acme_box.main (main.tf:3)") && said.contains(r#"ignore_changes = [tags["At"]] }"#),
        "{said}"
    );

    let rule = "[[rule]]\nresource = \"acme_box\"\npath = \"tags.At\"\nignore = true\n";
    let said = advice(&of_plans(&[("plan", stamped(json!(["var.on"])))]), rule);
    assert!(said.contains("ignore_changes") && said.contains("your rule for a key of tags cannot apply"), "{said}");
}

#[test]
fn a_value_that_waits_on_a_resource_is_no_timestamp() {
    let mut plan = stamped(json!(["acme_key.k.id", "acme_key.k"]));
    let created = entry("acme_key.k", &["create"], json!(null), json!({"id": "?"}));
    plan["resource_changes"].as_array_mut().unwrap().push(created);
    plan["relevant_attributes"] = json!([{"resource": "acme_key.k", "attribute": ["id"]}]);
    assert!(!advice_on(&plan).contains("ignore_changes"));
}

#[test]
fn only_a_size_that_is_taken_back_is_an_autoscalers() {
    let restoring = |name: &str, has_drifted: bool| {
        let [set, found] = [2, 12].map(|size| json!({"spec": [{name: size}]}));
        let mut plan = update("acme_pool", found.clone(), set.clone());
        if has_drifted {
            plan["resource_drift"] = json!([entry("acme_pool.main", &["update"], set, found)]);
        }
        advice_on(&plan)
    };
    assert!(restoring("replicas", true).contains("ignore_changes = [spec[0].replicas]"));
    assert!(!restoring("replicas", false).contains("ignore_changes"));
    assert!(!restoring("port", true).contains("ignore_changes"));
}

fn gone(values: Value) -> Value {
    entry("acme_queue.old", &["delete"], values, json!(null))
}

fn made(values: Value) -> Value {
    entry("acme_queue.new", &["create"], json!(null), values)
}

#[test]
fn a_rename_with_an_edit_gets_a_hint() {
    let old = gone(json!({"name": "orders", "region": "north", "size": 1}));
    let said = advice_on(&plan([old.clone(), made(json!({"name": "orders", "region": "north", "size": 2}))]));
    assert!(
        said.contains("renamed to acme_queue.new, with an edit to size.") && said.contains("from = acme_queue.old")
    );
    let stranger = made(json!({"name": "refunds", "region": "north", "size": 1}));
    assert!(!advice_on(&plan([old, stranger])).contains("moved"));
}

#[test]
fn a_rename_across_stacks_gets_a_hint() {
    let values = json!({"name": "orders"});
    let said = advice(&of_plans(&[("core", plan([gone(values.clone())])), ("shop", plan([made(values)]))]), "");
    assert!(
        said.contains("core: acme_queue.old: it is destroyed, and may have moved to acme_queue.new in the stack shop.")
    );
    assert!(said.contains("import block") && !said.contains("from ="), "{said}");
}

#[test]
fn no_update_is_said_to_be_past_help() {
    let said = advice_on(&update("acme_box", json!({"mode": "a"}), json!({"mode": "b"})));
    assert!(said.contains("acme_box.main") && said.contains("--only ADDRESS") && !said.contains("Nothing"), "{said}");
    assert!(advice_on(&plan([made(json!({"name": "a"}))])).contains("Nothing to suggest"));
}

#[test]
fn a_source_that_was_not_planned_gives_no_place() {
    let said = advice(&with_source(&stamped(json!(["var.on"])), "resource \"acme_other\" \"x\" {}\n"), "");
    assert!(said.contains("ignore_changes") && !said.contains("main.tf"), "{said}");
}
