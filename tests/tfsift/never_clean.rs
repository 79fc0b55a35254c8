//! Input that looks like a clean plan and is not.

use serde_json::{Value, json};

use crate::support::*;

const NO_CHANGES: &str = "No changes. Your infrastructure";

fn with_state(mut plan: Value) -> Value {
    let stored = ["acme_thing.main", "acme_db.main"].map(|address| json!({"address": address, "mode": "managed"}));
    let read = json!({"address": "data.acme_db.main", "mode": "data"});
    plan["prior_state"] = json!({"values": {"root_module": {"resources": [stored[0], read], "child_modules": [{"resources": [stored[1]]}]}}});
    plan
}

#[test]
fn a_stored_resource_without_an_entry_is_named() {
    let unchanged = || entry("acme_thing.main", &["no-op"], json!({}), json!({}));
    let targeted = sift(&with_state(plan([unchanged()])));
    assert!(!targeted.shows("says nothing of: acme_db.main\n").0.has_errors() && !targeted.text().contains(NO_CHANGES));
    sift(&with_state(plan([]))).shows("refresh-only, or else it failed");

    let mut moved = entry("acme_db.new", &["no-op"], json!({}), json!({}));
    moved["previous_address"] = json!("acme_db.main");
    sift(&with_state(plan([unchanged(), moved]))).never_prints("says nothing");
    let mut refreshed = with_state(plan([]));
    refreshed["complete"] = json!(true);
    sift(&refreshed).shows(NO_CHANGES);
}

#[test]
fn the_status_of_the_command_that_planned_is_passed_on() {
    let clean = fixture("terraform-no-changes");
    for (status, ours) in [("0", 0), ("2", 0), ("1", 1), ("130", 1), ("-1", 1)] {
        let ran = pipe(&["--plan-status", status], &clean);
        assert_eq!((ran.status, ran.out.contains(NO_CHANGES)), (ours, ours == 0), "{ran:?}");
        assert_eq!(pipe(&["--plan-status", status, "--format", "plan-json"], &clean).status, ours);
    }
    let empty = repository(&[]);
    let ran = run(&mut tfsift(empty.path(), &["--plan-status=1", "--format=markdown", "."]), "");
    assert!(ran.status == 1 && ran.out.contains("do not approve") && ran.out.contains("exit status 1"), "{ran:?}");
}

#[test]
fn what_stands_beside_a_plan_is_not_ignored() {
    let clean = fixture("terraform-no-changes");
    for (line, status, said) in [
        ("\x1b[31m│\x1b[0m Error: Invalid reference", 1, "reports an error"),
        ("18:44:26.066 STDERR [db] tofu: Error: Backend initialization required", 1, "reports an error"),
        ("18:44:26.066 ERROR  [db] tofu invocation failed", 1, "reports an error"),
        ("::error::Terraform exited with code 1.", 1, "reports an error"),
        ("{\0\"\0f\0", 1, "cannot be decoded"),
        ("Terraform will perform the following actions:", 0, "a plan as text"),
        ("::debug::stderr: Error: none", 0, NO_CHANGES),
    ] {
        let ran = pipe(&[], format!("{}\n{line}\n", clean.trim()));
        assert!(ran.status == status && ran.out.contains(said), "{line}: {ran:?}");
    }
}

#[test]
fn warnings_of_the_plan_step_are_masked() {
    let plan = update("acme_thing", json!({"pw": "!hunter2-old"}), json!({"pw": "!hunter2-new"})).to_string();
    let log = "╷\n│ Warning: Weak password\n│ \n│ hunter2-new is in a list. Plan: 9 to add\n╵\n";
    let directory = repository(&[("log", log)]);
    for format in ["text", "markdown", "json", "atlantis"] {
        let ran = run(&mut tfsift(directory.path(), &["--plan-log", "log", "--format", format]), &plan);
        assert!(ran.status == 0 && ran.out.contains("(sensitive) is in a list"), "{ran:?}");
        assert!(!ran.out.contains("hunter2") && !ran.out.contains("Plan: 9"), "{ran:?}");
    }
}

#[test]
fn the_fields_of_a_redacted_plan_and_an_empty_schema_are_ordinary() {
    let redacted = json!({"plan_format_version": "1.2", "provider_format_version": "1.0", "provider_schemas": {}, "resource_changes": []});
    sift(&redacted).shows(NO_CHANGES);
    assert!(rules("").add_schema("schema.json", br#"{"format_version":"1.0"}"#).is_ok());
    assert!(rules("").add_schema("plan.json", fixture("terraform-no-changes").as_bytes()).is_err());
}
