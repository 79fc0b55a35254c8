//! `--plan`, against a shell script that stands in for Terraform. `tests/live/` runs the real ones.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

/// It notes its arguments, and answers from the files beside it with nothing but the shell's own commands.
const STAND_IN: &str = r#"#!/bin/sh
print() { while IFS= read -r line || [ -n "$line" ]; do printf '%s\n' "$line"; done <"$1"; }
echo "$*" >>calls
case $1 in
  show) print plan.json ;;
  providers) print schema.json ;;
  *) for word; do case $word in -out=*) [ -s plan.json ] && echo saved >"${word#-out=}" ;; esac; done
     print log; read -r status <status; exit "$status" ;;
esac
"#;

fn project(plan: &str, log: &[Value], status: &str) -> tempfile::TempDir {
    let log: String = log.iter().map(|it| json!({"type": "diagnostic", "diagnostic": it}).to_string() + "\n").collect();
    let files = [("tofu", STAND_IN), ("plan.json", plan), ("log", &log), ("status", status), ("tmp/.keep", "")];
    let directory = repository(&files);
    std::fs::set_permissions(directory.path().join("tofu"), PermissionsExt::from_mode(0o755)).unwrap();
    directory
}

fn sift_in(directory: &Path, arguments: &[&str]) -> Ran {
    let mut command = tfsift(directory, arguments);
    let ran =
        run(command.env("TMPDIR", directory.join("tmp")).env("HOME", directory).env("TF_VAR_key", "SECRET-in-env"), "");
    assert_eq!(std::fs::read_dir(directory.join("tmp")).unwrap().count(), 1, "a plan is left behind");
    ran
}

fn calls(directory: &Path) -> Vec<String> {
    std::fs::read_to_string(directory.join("calls")).unwrap().lines().map(str::to_owned).collect()
}

fn error(detail: &str, file: &str, code: &str) -> Value {
    let range = json!({"filename": file, "start": {"line": 3}});
    json!({"severity": "error", "summary": "Broken", "detail": detail, "range": range, "snippet": {"code": code, "start_line": 3}})
}

#[test]
fn it_prints_what_sifting_the_plan_would_under_any_command() {
    let plan = fixture("terraform-create");
    for flags in [&[][..], &["--format", "markdown"], &["--format", "plan-json"], &["explain"]] {
        let directory = project(&plan, &[], "2");
        let ran = sift_in(directory.path(), &[flags, &["--plan", "--", "-var", "a=b", "-detailed-exitcode"]].concat());
        assert_eq!((ran.status, ran.out, &*ran.err), (0, pipe(flags, &plan).out, ""));
        assert!(calls(directory.path())[0].ends_with(".tfplan -var a=b -detailed-exitcode"));
    }
}

#[test]
fn warnings_are_masked_and_those_alike_are_one() {
    let plan = update("acme_thing", json!({"key": "!SECRET-in-plan"}), json!({"key": null})).to_string();
    let warning = |file| json!({"severity": "warning", "summary": "Old", "detail": "SECRET-in-plan, SECRET-in-env", "range": {"filename": file}});
    let ran = sift_in(project(&plan, &[warning("a.tf"), warning("b.tf")], "0").path(), &["--plan"]);
    assert!(ran.status == 0 && ran.out.contains("│ (sensitive), (sensitive)\n# │ (and 1 more like it)"), "{ran:?}");
}

#[test]
fn with_no_plan_to_tell_secrets_by_no_string_is_quoted() {
    let log = [
        error("SECRET-in-flag is wrong", "main.tf", "password = \"SECRET-in-source"),
        error("", "prod.tfvars", "SECRET-in-heredoc"),
        error("", "other.tf", "count = = 2"),
    ];
    for format in ["text", "json", "moved", "plan-json"] {
        let ran =
            sift_in(project("", &log, "1").path(), &["--format", format, "--plan", "--", "-var=pw=SECRET-in-flag"]);
        let all = ran.out + &ran.err;
        assert!(
            ran.status == 1
                && all.contains("main.tf line 3")
                && all.contains("count = = 2")
                && !all.contains("SECRET-"),
            "{all}"
        );
    }
}

#[test]
fn an_older_plan_file_is_not_read_for_a_failed_plan() {
    let directory = project("", &[error("", "main.tf", "")], "1");
    std::fs::write(directory.path().join("tfplan"), "older").unwrap();
    assert_eq!(sift_in(directory.path(), &["--plan", "--", "-out=tfplan"]).status, 1);
    assert_eq!(calls(directory.path()), ["plan -json -input=false -out=tfplan"]);
}

#[test]
fn misuse_gets_one_sentence() {
    let directory = project("", &[], "0");
    for (arguments, wanted) in [
        (&["--plan", "tfplan"][..], "takes no PLAN"),
        (&["--plan", "--terraform", "absent"], "cannot run absent"),
        (&["--plan", "--plan-status", "0"], "takes no --plan-status"),
        (&["--plan", "rules"], "reads no plan"),
        (&["--plan"], "saved no plan"),
    ] {
        let ran = sift_in(directory.path(), arguments);
        assert!(ran.status == 1 && ran.err.lines().count() == 1 && ran.err.contains(wanted), "{ran:?}");
    }
    assert!(pipe(&["--plan"], "").err.contains("neither terraform nor tofu is installed"));
}

#[test]
fn a_schema_that_the_table_lacks_is_asked_for_once_for_each_lock_file() {
    let mut plan = update("acme_thing", json!({"size": 1, "serial": "a"}), json!({"size": 1, "serial": "?"}));
    plan["resource_changes"][0]["provider_name"] = json!("example.com/acme/acme");
    let types = json!({"acme_thing": {"block": {"attributes": {"serial": {"type": "string", "computed": true}}}}});
    let schema = json!({"provider_schemas": {"example.com/acme/acme": {"resource_schemas": types}}}).to_string();
    let directory = project(&plan.to_string(), &[], "0");
    let write = |name: &str, text: &str| std::fs::write(directory.path().join(name), text).unwrap();
    let sift = || {
        let is_folded = sift_in(directory.path(), &["--plan"]).out.contains("Likely noise");
        (is_folded, calls(directory.path()).iter().filter(|call| call.starts_with("providers")).count())
    };
    write("schema.json", "broken");
    assert_eq!(sift(), (false, 1));
    write("schema.json", &schema);
    assert_eq!([sift(), sift()], [(true, 2), (true, 3)]);
    write(".terraform.lock.hcl", "one");
    assert_eq!([sift(), sift()], [(true, 4), (true, 4)]);
    write(".terraform.lock.hcl", "two");
    assert_eq!(sift(), (true, 5));
}
