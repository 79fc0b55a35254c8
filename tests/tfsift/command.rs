//! Flags, files and exit statuses of the binary.

use std::io::Write;

use serde_json::Value;

use crate::support::*;

const ROUTES_ARE_FREE: &str = "[[rule]]\nresource = 'acme_router'\npath = 'route'\norder = 'ignore'\nsdkv2 = true";

#[test]
fn the_exit_status_says_what_counts() {
    for (plan, proven, likely) in [
        ("terraform-no-changes", 0, 0),
        ("databricks-task-reorder", 0, 0),
        ("terraform-check-failed", 0, 0),
        ("acme-keyed-list-reorder", 2, 0),
        ("databricks-reorder-one-edit", 2, 2),
        ("terraform-outputs-only", 2, 2),
        ("terraform-drift-refresh-only", 2, 2),
        ("tofu-forget-import-move", 2, 2),
        ("terraform-errored-partial", 1, 1),
    ] {
        let status = |arguments: &[&str]| pipe(arguments, fixture(plan)).status;
        let statuses =
            [status(&[]), status(&["--detailed-exitcode"]), status(&["--detailed-exitcode", "--trust", "likely"])];
        assert_eq!(statuses, [proven % 2, proven, likely], "{plan}");
    }
}

#[test]
fn a_usage_error_is_1_and_never_2() {
    for arguments in [
        &["--nope"][..],
        &["--format", "xml"],
        &["--unordered", "x"],
        &["--no-config", "explain", "--config", "x"],
        &["missing.json"],
    ] {
        assert_eq!(pipe(arguments, fixture("terraform-create")).status, 1, "{arguments:?}");
    }
}

#[test]
fn help_completions_and_the_man_page_know_the_flags() {
    for arguments in [&["--help"][..], &["completions", "bash"], &["man"]] {
        let ran = pipe(arguments, "");
        assert!(ran.status == 0 && ran.out.replace('\\', "").contains("--detailed-exitcode"), "{ran:?}");
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let plan = fixture("terraform-create");
    assert!(!pipe(&[], &plan).out.contains('\x1b'));
    assert!(pipe(&["--color", "always"], &plan).out.contains("\x1b[32m+\x1b[0m"));
    assert!(!pipe(&["--color", "always", "--format", "atlantis"], &plan).out.contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = tfsift(root(), &[]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(fixture("terraform-create").as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn the_rule_file_is_looked_for_up_to_the_repositorys_root() {
    let directory = repository(&[(".tfsift.toml", ROUTES_ARE_FREE), ("a/b/main.tf", ""), ("vendor/.git/HEAD", "")]);
    let status = |within: &str, flags: &[&str]| {
        let arguments = [flags, &["--detailed-exitcode"]].concat();
        run(&mut tfsift(&directory.path().join(within), &arguments), fixture("acme-keyed-list-reorder")).status
    };
    assert_eq!([status("a/b", &[]), status("a/b", &["--no-config"]), status("vendor", &[])], [0, 2, 2]);
    assert_eq!(status("vendor", &["--config", "../.tfsift.toml"]), 0);
    assert_eq!(
        [status("", &["--format", "plan-json"]), status("", &["--format", "plan-json", "--config", ".tfsift.toml"])],
        [2, 0]
    );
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

/// The programs are mocks; `tests/live/` uses the real ones.
#[cfg(unix)]
#[test]
fn a_binary_plan_is_shown_by_whichever_program_can() {
    let directory = repository(&[("tfplan", "PK\x03\x04")]);
    let ran = |arguments: &[&str]| run(&mut tfsift(directory.path(), arguments), "");
    assert!(ran(&["tfplan"]).err.contains("neither terraform nor tofu"));
    // This `tofu` is the shell, which takes the first argument, `show`, for its script. This `terraform` always fails.
    std::fs::write(directory.path().join("show"), format!("echo '{}'", plan([]))).unwrap();
    std::os::unix::fs::symlink("/bin/sh", directory.path().join("tofu")).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_tfsift"), directory.path().join("terraform")).unwrap();
    assert!(ran(&["tfplan"]).out.starts_with("No changes"));
    assert!(ran(&["tfplan", "--terraform", "terraform"]).err.contains("could not read this binary plan"));
}

#[test]
fn the_summary_and_the_outputs_are_added_beside_any_format() {
    let plan = fixture("acme-keyed-list-reorder");
    let markdown = pipe(&["--format", "markdown", "--trust", "likely"], &plan).out;
    let outputs = r#"earlier=1
has-changes=false
real=0
likely=1
noise=0
counts={"import":0,"add":0,"change":1,"destroy":0,"forget":0,"invoke":0}
real-counts={"import":0,"add":0,"change":0,"destroy":0,"forget":0,"invoke":0}
"#;
    for format in [&[][..], &["--format", "json"], &["--format", "plan-json"], &["explain"]] {
        let directory = repository(&[("summary", "Earlier\n"), ("outputs", "earlier=1\n")]);
        let read = |name| std::fs::read_to_string(directory.path().join(name)).unwrap();
        let alone = [format, &["--trust", "likely"]].concat();
        let arguments = [&alone[..], &["--summary", "summary", "--outputs", "outputs"]].concat();
        let ran = run(&mut tfsift(directory.path(), &arguments), &plan);
        assert_eq!((ran.status, ran.out), (0, pipe(&alone, &plan).out));
        assert_eq!((read("summary"), read("outputs")), (format!("Earlier\n\n{markdown}"), outputs.to_owned()));
    }
}

#[test]
fn a_failed_plan_gives_a_summary_and_no_outputs() {
    for plan in [fixture("terraform-errored-partial"), String::new()] {
        let directory = repository(&[]);
        let ran = run(&mut tfsift(directory.path(), &["--summary", "summary", "--outputs", "outputs"]), plan);
        assert!(ran.status == 1 && !directory.path().join("outputs").exists(), "{ran:?}");
        assert!(std::fs::read_to_string(directory.path().join("summary")).unwrap().contains("do not approve"));
    }
}
