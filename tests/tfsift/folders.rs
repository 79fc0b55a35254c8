//! A folder of plans.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

/// The status, and the name of each plan in the report.
fn names(files: &[(&str, &str)], flags: &[&str]) -> (i32, Vec<String>) {
    let directory = repository(files);
    let ran = run(tfsift(directory.path(), &["out", "--format", "json"]).args(flags), "");
    let report: Value = ran.out.parse().unwrap_or_else(|_| panic!("{ran:?}"));
    let plans = report["plans"].as_array().unwrap();
    (ran.status, plans.iter().map(|plan| plan["name"].as_str().unwrap().to_owned()).collect())
}

/// The start of a zip whose first entry has this name.
fn zip(entry: &str) -> String {
    format!("PK\x03\x04{}{}\0\0\0{entry}", "\0".repeat(22), char::from(entry.len() as u8))
}

const EARLIER: &str = "2026-01-31T12:00:00Z";
const LATER: &str = "2026-01-31T12:00:01Z";

/// A binary plan that holds only its timestamp, which is field 21 of its protobuf.
fn save_binary(path: &Path, timestamp: &str) {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    zip.start_file("tfplan", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&[b"\xaa\x01\x14", timestamp.as_bytes()].concat()).unwrap();
    zip.finish().unwrap();
}

fn json_made_at(timestamp: &str) -> String {
    let mut plan = plan([]);
    plan["timestamp"] = json!(timestamp);
    plan.to_string()
}

#[test]
fn a_folder_gives_one_report_and_a_bad_plan_hides_no_other() {
    let (create, noise) = (fixture("terraform-create"), fixture("databricks-task-reorder"));
    let directory = repository(&[
        ("out/app/tfplan.json", &create),
        ("out/app/db/tfplan.json", "{\"format_version\":"),
        ("out/jobs.json", &noise),
        ("out/prod.tfvars.json", "{}"),
        ("out/.terraform/modules.json", "{}"),
    ]);
    let ran = run(&mut tfsift(directory.path(), &["out", "--format", "json"]), "");
    let report: Value = ran.out.parse().unwrap();
    let names: Vec<_> = report["plans"].as_array().unwrap().iter().map(|plan| plan["name"].as_str().unwrap()).collect();
    assert_eq!((ran.status, names), (1, vec!["app/db", "app", "jobs"]));
    assert_eq!((&report["summary"]["real"], &report["plans"][0]["errored"]), (&3.into(), &true.into()));
    assert_eq!(run(&mut tfsift(directory.path(), &[".git"]), "").status, 1);
}

#[test]
fn only_the_directories_of_git_terraform_and_terragrunts_cache_are_skipped() {
    let plan = fixture("terraform-create");
    let files = [
        ("out/.git/a.json", "{}"),
        ("out/.hidden.json", &plan),
        ("out/.terragrunt-stack/app/.terraform/a.json", "{}"),
        ("out/.terragrunt-stack/app/.terragrunt-cache/a.json", "{}"),
        ("out/.terragrunt-stack/app/main.tf.json", "{}"),
        ("out/.terragrunt-stack/app/tfplan.json", &plan),
    ];
    assert_eq!(names(&files, &[]), (0, vec![".hidden".into(), ".terragrunt-stack/app".into()]));
}

#[test]
fn other_json_in_a_hidden_directory_is_a_warning() {
    let plan = fixture("terraform-create");
    let with_comments = "{\n  // Tabs\n  \"editor.tabSize\": 2,\n}\n";
    for other in [r#"{"editor.tabSize": 2}"#, with_comments, "{}", "[1]", r#"{"version":4,"lineage":"x"}"#] {
        let directory = repository(&[("out/app/.vscode/a/settings.json", other), ("out/.stack/db.json", &plan)]);
        let ran = run(&mut tfsift(directory.path(), &["out", "--detailed-exitcode"]), "");
        let warning =
            "tfsift: out/app/.vscode/a/settings.json: skipped, as it is not a plan and lies in a hidden directory\n";
        assert_eq!((ran.status, ran.err.replace('\\', "/").as_str()), (2, warning), "{other}");
        assert!(ran.out.contains("3 to add") && !ran.out.contains("settings"), "{}", ran.out);
    }
}

#[test]
fn a_hidden_directory_excuses_no_damaged_plan() {
    let plan = fixture("terraform-create");
    for file in [
        ("out/.stack/db.json", &plan[..plan.len() / 2]),
        ("out/.stack/db.json", ""),
        ("out/.stack/db/tfplan.json", "{}"),
        ("out/.settings.json", "{}"),
    ] {
        let (status, names) = names(&[file, ("out/app.json", &plan)], &[]);
        assert_eq!((status, names.len()), (1, 2), "{file:?}");
    }
    let directory = repository(&[(".out/app.json", &plan), (".out/db.json", "{}"), ("bare/.vscode/a.json", "{}")]);
    for folder in [".out", "bare"] {
        assert_eq!(run(&mut tfsift(directory.path(), &[folder]), "").status, 1, "{folder}");
    }
}

#[test]
fn a_binary_plan_counts_unless_it_has_a_json_twin() {
    let json = json_made_at(EARLIER);
    let directory = repository(&[
        ("out/a/plan.json", &json),
        ("out/b.json", &json),
        ("out/c.zip.json", &json),
        ("out/d/tfplan", &zip("tfplan")),
        ("out/lambda.zip", &zip("tfplan.py")),
        ("out/terraform.tfstate", r#"{"serial":1,"lineage":"x","meta":{},"encrypted_data":"AAAA"}"#),
    ]);
    for binary in ["out/a/tfplan", "out/b.tfplan", "out/c.zip"] {
        save_binary(&directory.path().join(binary), EARLIER);
    }
    let report: Value = run(&mut tfsift(directory.path(), &["out", "--format", "json"]), "").out.parse().unwrap();
    let plans: Vec<_> =
        report["plans"].as_array().unwrap().iter().map(|it| json!([it["name"], it["errored"]])).collect();
    // With no Terraform, the one without a twin is named as unreadable.
    assert_eq!(json!(plans), json!([["a", false], ["b", false], ["c.zip", false], ["d", true]]));
}

#[test]
fn a_json_stands_only_for_the_binary_plan_that_it_is_of() {
    let ran = |json, binary, arguments: &[&str]| {
        let directory = repository(&[("out/prod.json", &json_made_at(json))]);
        save_binary(&directory.path().join("out/prod.tfplan"), binary);
        run(&mut tfsift(directory.path(), arguments), json_made_at(json))
    };
    for (json, binary) in [(EARLIER, LATER), (LATER, EARLIER)] {
        let stale = ran(json, binary, &["out"]);
        assert!(stale.status == 1 && stale.err.contains("it is not of the binary plan"), "{stale:?}");
    }
    // A file that is named may be meant as it is, unless it decides whether the other is applied.
    let named = ran(EARLIER, LATER, &["out/prod.json"]);
    assert!(named.status == 0 && named.err.contains("it is older than"), "{named:?}");
    assert_eq!(ran(EARLIER, LATER, &["out/prod.json", "--deny", "destroy"]).status, 1);
    assert_eq!(ran(EARLIER, EARLIER, &["out/prod.json", "--deny", "destroy"]).status, 0);
    assert_eq!(ran(EARLIER, LATER, &["--since", "out", "--detailed-exitcode"]).status, 0);
}

/// The shell is a mock of Terraform here, and takes `show` for its script.
#[cfg(unix)]
#[test]
fn a_binary_plan_without_a_timestamp_is_shown_and_compared() {
    let (empty, destroy) = (plan([]), plan([entry("acme_thing.main", &["delete"], json!({}), json!(null))]));
    let status = |shown: &Value, flags: &[&str]| {
        let (json, show) = (empty.to_string(), format!("echo '{shown}'"));
        let directory = repository(&[("out/plan.json", &json), ("out/tfplan", &zip("tfplan")), ("show", &show)]);
        run(tfsift(directory.path(), &["out"]).args(flags), "").status
    };
    let mock = ["--terraform", "/bin/sh"];
    assert_eq!([status(&empty, &mock), status(&destroy, &mock), status(&empty, &[])], [0, 1, 1]);
}

#[test]
fn configuration_in_json_is_no_plan_and_a_plan_of_that_name_is() {
    let plan = fixture("terraform-create");
    let files = [
        ("out/main.tofu.json", "{\n  \"resource\": {}\n}\n"),
        ("out/main.tftest.json", r#"{"run": {}}"#),
        ("out/terragrunt.hcl.json", "{}"),
        ("out/prod.tofu.json", &plan),
    ];
    assert_eq!(names(&files, &[]), (0, vec!["prod.tofu".into()]));
}

#[test]
fn a_rule_file_beside_a_plan_masks_and_hides_nothing() {
    let plan = update("acme_thing", json!({"pin": "old", "size": 1}), json!({"pin": "SECRET-4kP9x2", "size": 2}));
    let rule = |path, field| format!("[[rule]]\nresource = '*'\npath = '{path}'\n{field} = true\n");
    let rules = rule("pin", "mask") + &rule("size", "ignore");
    let directory = repository(&[("out/app/.tfsift.toml", &rules), ("out/app/plan.json", &plan.to_string())]);
    let ran = run(&mut tfsift(directory.path(), &["out"]), "");
    assert!(ran.out.contains("1 -> 2") && !ran.out.contains("SECRET-"), "{ran:?}");
}

#[test]
fn a_folder_says_which_rule_file_is_used_and_which_is_not() {
    let plan = fixture("terraform-create");
    let directory = repository(&[(".tfsift.toml", ""), ("out/.tfsift.toml", ""), ("out/plan.json", &plan)]);
    let log = |arguments: &[&str]| run(&mut tfsift(directory.path(), arguments), "").err.replace('\\', "/");
    let using = |file| format!("tfsift: using the rules in {file} for every plan\n");
    let partly = "tfsift: out/.tfsift.toml only shows, masks and guards; one rule file serves all plans\n";
    let unused = "tfsift: out/.tfsift.toml is not used; one rule file serves all plans, and --config names it\n";
    assert_eq!(log(&["out"]), using(".tfsift.toml") + partly);
    assert_eq!(log(&["out", "--config", "./out/.tfsift.toml"]), using("./out/.tfsift.toml"));
    assert_eq!(log(&["out", "--no-config"]), unused);
    assert_eq!(log(&["out/plan.json"]), "");
}
