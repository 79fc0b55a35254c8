//! The plan in Terraform's own format, with noise taken out.

use serde_json::{Value, json};

use crate::support::*;

fn rewritten(plan: &str, flags: &[&str]) -> Value {
    pipe(&[&["--format", "plan-json"], flags].concat(), plan).out.parse().unwrap()
}

fn change(plan: &Value) -> &Value {
    &plan["resource_changes"][0]["change"]
}

#[test]
fn noise_becomes_a_no_op_that_keeps_the_marks_of_both_sides() {
    let plan = rewritten(&fixture("databricks-sensitive-mark-lost"), &[]);
    let change = change(&plan);
    assert_eq!((&change["actions"], &change["before"]), (&json!(["no-op"]), &change["after"]));
    let token = "/task/0/notebook_task/0/base_parameters/api_token";
    assert!(change["before"].pointer(token).is_some());
    assert_eq!(change["before_sensitive"].pointer(token), Some(&json!(true)));
    assert!(sift(&plan).0.is_empty());
}

#[test]
fn blocks_and_their_masks_are_put_in_matching_order_at_every_depth() {
    let task = |key, token, needs: [&str; 2]| json!({"task_key": key, "token": token, "depends_on": needs.map(|key| json!({"task_key": key}))});
    let before =
        json!({"task": [task("a", "!secret", ["x", "y"]), task("gone", "", ["v", "w"]), task("b", "old", ["x", "y"])]});
    let after =
        json!({"task": [task("new", "?", ["x", "z"]), task("b", "new", ["x", "y"]), task("a", "!secret", ["y", "x"])]});
    let aligned = update(
        "databricks_job",
        json!({"task": [task("b", "old", ["x", "y"]), task("a", "!secret", ["y", "x"]), task("gone", "", ["v", "w"])]}),
        json!({"task": [task("b", "new", ["x", "y"]), task("a", "!secret", ["y", "x"]), task("new", "?", ["x", "z"])]}),
    );
    assert_eq!(rewritten(&update("databricks_job", before, after).to_string(), &[]), aligned);
}

#[test]
fn likely_noise_stays_unless_it_is_trusted() {
    let plan = fixture("acme-keyed-list-reorder");
    assert_eq!(rewritten(&plan, &[]), plan.parse::<Value>().unwrap());
    assert_eq!(change(&rewritten(&plan, &["--trust", "likely"]))["actions"], json!(["no-op"]));
}

#[test]
fn every_other_field_is_kept_and_every_real_change_survives() {
    for name in SAMPLE {
        let text = fixture(name);
        let (mut original, mut plan): (Value, _) = (text.parse().unwrap(), rewritten(&text, &[]));
        assert!(sift(&plan).0.summary().real >= sift(&text).0.summary().real, "{name}");
        if sift(&text).render(tfsift::Format::Explanation).contains("  noise ") {
            (original["resource_changes"], plan["resource_changes"]) = (json!(null), json!(null));
        }
        assert_eq!(plan, original, "{name}");
    }
}

#[test]
fn no_field_is_nested_deeply_enough_to_crash() {
    let nested = |leaf| format!("{}{leaf}{}", "[".repeat(200_000), "]".repeat(200_000));
    let with = |field: &str, leaf| {
        let mut plan: Value = fixture("databricks-task-reorder").parse().unwrap();
        plan["resource_changes"][0]["change"][field] = json!("DEEP");
        pipe(&["--format", "plan-json"], plan.to_string().replace("\"DEEP\"", &nested(leaf)))
    };
    let ran = with("from_the_future", "true");
    assert!(ran.status == 0 && ran.out.contains(&nested("true")), "{}", ran.err);
    for mask in ["before_sensitive", "after_sensitive", "after_unknown"] {
        assert_eq!([with(mask, "false").status, with(mask, "true").status], [0, 1], "{mask}");
    }
    for field in ["before", "after", "replace_paths", "importing", "before_identity", "generated_config"] {
        assert!(with(field, "1").status <= 1, "{field}");
    }
}

#[test]
fn brackets_in_a_string_are_not_nesting() {
    let plan = update("acme_thing", json!({"text": "old"}), json!({"text": format!("\"{}", "[".repeat(200))}));
    assert_eq!(rewritten(&plan.to_string(), &[]), plan);
}
