//! A folder of plans.

use serde_json::Value;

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
    let (json, binary) = (fixture("terraform-no-changes"), zip("tfplan"));
    let files = [
        ("out/a/plan.json", json.as_str()),
        ("out/a/tfplan", &binary),
        ("out/b.json", &json),
        ("out/b.tfplan", &binary),
        ("out/c.zip", &binary),
        ("out/c.zip.json", &json),
        ("out/d/tfplan", &binary),
        ("out/lambda.zip", &zip("tfplan.py")),
        ("out/terraform.tfstate", r#"{"serial":1,"lineage":"x","meta":{},"encrypted_data":"AAAA"}"#),
        ("show", &format!("echo '{}'", plan([]))),
    ];
    let all = ["a", "b", "c.zip", "d"].map(String::from).to_vec();
    assert_eq!(names(&files, &[]), (1, all.clone()), "with no Terraform, it is named as unreadable");
    if cfg!(unix) {
        assert_eq!(names(&files, &["--terraform", "/bin/sh"]), (0, all));
    }
}

#[test]
fn a_folder_says_which_rule_file_is_used_and_which_is_not() {
    let plan = fixture("terraform-create");
    let directory = repository(&[(".tfsift.toml", ""), ("out/.tfsift.toml", ""), ("out/plan.json", &plan)]);
    let log = |arguments: &[&str]| run(&mut tfsift(directory.path(), arguments), "").err.replace('\\', "/");
    let using = |file| format!("tfsift: using the rules in {file} for every plan\n");
    let unused = "tfsift: out/.tfsift.toml is not used; one rule file serves all plans, and --config names it\n";
    assert_eq!(log(&["out"]), using(".tfsift.toml") + unused);
    assert_eq!(log(&["out", "--config", "./out/.tfsift.toml"]), using("./out/.tfsift.toml"));
    assert_eq!(log(&["out", "--format", "plan-json"]), unused);
    assert_eq!(log(&["out/plan.json"]), "");
}
