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
  show) [ -z "$TF_CLI_ARGS" ] || exit 1
        if [ -e refusal ]; then print refusal >&2; exit 1; fi
        print plan.json ;;
  providers) print schema.json ;;
  *) for word in $TF_CLI_ARGS_plan $TF_CLI_ARGS "$@"; do case $word in -out=*) out=${word#-out=} ;; esac; done
     [ -s plan.json ] && echo saved >"$out"
     [ -e errors ] && print errors >&2
     print log; read -r status <status; exit "$status" ;;
esac
"#;

const ATLANTIS: (&str, &str) = ("ATLANTIS_TERRAFORM_VERSION", "1.15.5");

fn project(plan: &str, log: &[Value], status: &str) -> tempfile::TempDir {
    let log: String = log.iter().map(|it| json!({"type": "diagnostic", "diagnostic": it}).to_string() + "\n").collect();
    let files = [("tofu", STAND_IN), ("plan.json", plan), ("log", &log), ("status", status), ("tmp/.keep", "")];
    let directory = repository(&files);
    std::fs::set_permissions(directory.path().join("tofu"), PermissionsExt::from_mode(0o755)).unwrap();
    directory
}

fn sift_in(directory: &Path, arguments: &[&str]) -> Ran {
    sift_with_variables(directory, arguments, &[])
}

fn sift_with_variables(directory: &Path, arguments: &[&str], variables: &[(&str, &str)]) -> Ran {
    let mut command = tfsift(directory, arguments);
    command.envs(variables.iter().copied());
    let ran =
        run(command.env("TMPDIR", directory.join("tmp")).env("HOME", directory).env("TF_VAR_key", "SECRET-in-env"), "");
    assert_eq!(std::fs::read_dir(directory.join("tmp")).unwrap().count(), 1, "a plan is left behind");
    ran
}

fn write(directory: &tempfile::TempDir, name: &str, text: &str) {
    std::fs::write(directory.path().join(name), text).unwrap();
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
fn with_no_plan_to_tell_secrets_by_no_source_is_quoted() {
    let log = [
        error("SECRET-in-flag is wrong", "main.tf", "password = \"SECRET-in-source"),
        error("", "prod.tfvars", "SECRET-in-heredoc"),
        error("", "other.tf", "count = = 2"),
    ];
    for format in ["text", "json", "moved", "plan-json"] {
        let arguments = ["--format", format, "--plan", "--", "-var=pw=SECRET-in-flag"];
        let ran = sift_with_variables(project("", &log, "1").path(), &arguments, &[ATLANTIS]);
        let all = ran.out + &ran.err;
        assert!(ran.status == 1 && all.contains("main.tf line 3") && !all.contains("SECRET-"), "{all}");
    }
}

#[test]
fn terraforms_own_text_of_a_failure_goes_to_the_log_unless_atlantis_posts_that() {
    let directory = project("", &[error("::error::a ##[b]", "main.tf", "password = \"SECRET-in-source")], "1");
    write(&directory, "errors", "panic: SECRET-in-crash");
    let ran = sift_in(directory.path(), &["--plan"]);
    assert!(!ran.out.contains("SECRET-"), "{ran:?}");
    for wanted in ["│     password = \"SECRET-in-source\n", "│ ::error::a ## [b]\n", "│ panic: SECRET-in-crash\n"]
    {
        assert!(ran.err.contains(wanted), "{ran:?}");
    }
    let by_format = sift_in(directory.path(), &["--plan", "--format", "atlantis"]);
    for ran in [by_format, sift_with_variables(directory.path(), &["--plan"], &[ATLANTIS])] {
        assert!(ran.out.contains("Error: Broken") && !ran.err.contains("SECRET-"), "{ran:?}");
    }
}

#[test]
fn the_out_of_the_environment_is_the_file_that_is_judged() {
    let plan = fixture("terraform-create");
    for (variables, flags, saved) in [
        (&[("TF_CLI_ARGS_plan", "-out=first")][..], &[][..], "first"),
        (&[("TF_CLI_ARGS_plan", "-out=first"), ("TF_CLI_ARGS", "-input=false -out=second")], &[], "second"),
        (&[("TF_CLI_ARGS", "-out=second")], &["-out=third"], "third"),
    ] {
        let directory = project(&plan, &[], "0");
        let ran = sift_with_variables(directory.path(), &[&["--plan", "--"], flags].concat(), variables);
        assert!(ran.status == 0 && ran.out.contains("3 to add"), "{ran:?}");
        assert!(calls(directory.path())[1].ends_with(saved) && directory.path().join(saved).exists());
    }
    let ran = sift_with_variables(project(&plan, &[], "0").path(), &["--plan"], &[("TF_CLI_ARGS", "-out='a")]);
    assert!(ran.status == 1 && ran.err.contains("TF_CLI_ARGS has a quote"), "{ran:?}");
}

#[test]
fn the_variables_of_the_environments_flags_are_masked() {
    let directory = project("", &[error("SECRET-in-flag and SECRET-in-file", "main.tf", "")], "1");
    write(&directory, "my values", "other = \"SECRET-in-file\"\n");
    let flags = ("TF_CLI_ARGS_plan", "-var 'pw=SECRET-in-flag' \"-var-file=my values\"");
    let ran = sift_with_variables(directory.path(), &["--plan"], &[flags]);
    assert!(ran.out.contains("Error: Broken") && !ran.out.contains("SECRET-"), "{ran:?}");
}

#[test]
fn a_refusal_of_show_gets_its_own_cure() {
    for (said, cure) in [
        (
            "│ make sure you've run `terraform login` and that you have admin\n│ permissions on the workspace",
            "an admin",
        ),
        ("Failed to marshal plan to json: error marshaling prior state: unsupported attribute", "-refresh-only"),
        ("Error: Failed to load plugin schemas", "run `init`"),
    ] {
        let directory = project("{}", &[], "0");
        write(&directory, "refusal", said);
        let ran = sift_with_variables(directory.path(), &["--plan"], &[ATLANTIS]);
        assert!(ran.status == 1 && ran.err.lines().count() == 1 && ran.err.contains(cure), "{ran:?}");
    }
}

#[test]
fn a_remote_run_says_that_it_is_saved_or_why_it_failed() {
    let header = "\x1b[33mTo view this run in a browser, visit:\nhttps://tfe.example/app/o/w/runs/run-Ab1\x1b[0m\n";
    let directory = project(&fixture("terraform-create"), &[], "0");
    write(&directory, "log", header);
    let ran = sift_in(directory.path(), &["--plan"]);
    assert!(ran.status == 0 && ran.err.contains("a saved run") && ran.err.ends_with("/runs/run-Ab1\n"), "{ran:?}");

    let directory = project("", &[], "1");
    let policy = |name: &str, result| format!("## Policy 1: {name} (hard-mandatory)\n\nResult: {result}\n\n");
    write(&directory, "log", &[header, &policy("tagged", true), &policy("private", false)].concat());
    write(&directory, "errors", "Error: Organization Policy Check hard failed.");
    let ran = sift_in(directory.path(), &["--plan"]);
    assert!(ran.out.contains("A policy failed: private") && !ran.out.contains("tagged"), "{ran:?}");

    for (refusal, cause) in [
        ("Saved plans not allowed for workspaces with a VCS connection", "the run that the VCS starts"),
        ("Saving a generated plan is currently not supported", "use a `cloud` block"),
    ] {
        let directory = project("", &[json!({"severity": "error", "summary": refusal})], "1");
        let ran = sift_in(directory.path(), &["--plan"]);
        assert!(ran.out.contains(refusal) && ran.err.contains(cause) && !ran.err.contains("a saved run"), "{ran:?}");
    }
}

#[test]
fn the_wrapper_of_a_setup_action_is_passed_over() {
    let directory = project(&fixture("terraform-create"), &[], "0");
    let path = directory.path();
    std::fs::rename(path.join("tofu"), path.join("tofu-bin")).unwrap();
    write(&directory, "tofu", "a script that cannot be run");
    let status =
        |wrapped: &Path| sift_with_variables(path, &["--plan"], &[("TOFU_CLI_PATH", wrapped.to_str().unwrap())]).status;
    assert_eq!(status(path), 0);

    // A version that is not the first on PATH is not the one that is meant.
    std::fs::create_dir(path.join("older")).unwrap();
    std::fs::rename(path.join("tofu-bin"), path.join("older/tofu-bin")).unwrap();
    assert_eq!(status(&path.join("older")), 1);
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
        (&["--plan", "-var-file=prod.tfvars"], "go after `--`"),
        (&["--plan", "rules"], "prints no report"),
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
    let write = |name: &str, text: &str| write(&directory, name, text);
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
