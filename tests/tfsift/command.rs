//! Flags, files and exit statuses of the binary.

use std::io::Write;

use serde_json::json;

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
fn a_closed_pipe_never_changes_the_exit_status() {
    let formats = ["text", "markdown", "json", "atlantis", "plan-json"].map(|format| vec!["--format", format]);
    let mut ways = [&formats[..], &[vec!["explain"], vec!["suggest"]]].concat();
    ways.extend(cfg!(feature = "comment").then(|| vec!["comment", "--dry-run"]));
    ways.extend(cfg!(unix).then(|| vec!["--summary", "/dev/stdout"]));
    // Longer than any buffer on the way.
    let large = plan([entry("acme_thing.main", &["create"], json!(null), json!({"text": "line\n".repeat(20_000)}))]);
    let cases =
        [(fixture("terraform-no-changes"), 0), (large.to_string(), 2), (fixture("terraform-errored-partial"), 1)];
    for way in ways {
        for (plan, status) in &cases {
            let mut child = tfsift(root(), &way).arg("--detailed-exitcode").spawn().unwrap();
            drop(child.stdout.take());
            child.stdin.take().unwrap().write_all(plan.as_bytes()).unwrap();
            let output = child.wait_with_output().unwrap();
            assert_eq!((output.status.code(), output.stderr.is_empty()), (Some(*status), *status != 1), "{way:?}");
        }
    }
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

#[cfg(unix)]
#[test]
fn a_bookmark_and_an_encrypted_plan_are_shown_without_github_output() {
    let bookmark = r#"{"remote_plan_format":1,"run_id":"run-1","hostname":"localhost"}"#;
    let encrypted = r#"{"meta":{"key_provider.pbkdf2.k":"e30="},"encrypted_data":"AAAA","encryption_version":"v0"}"#;
    // Without the variable, setup-terraform's wrapper repeats the plan in a command for the runner.
    let output = format!("{0}\n::set-output name=stdout::{0}", plan([]));
    let show = format!("[ -z \"${{GITHUB_OUTPUT+set}}\" ] && echo '{output}'");
    for saved in [bookmark, encrypted] {
        let directory = repository(&[("out/tfplan", saved), ("show", &show)]);
        for path in ["out/tfplan", "out"] {
            let ran = run(tfsift(directory.path(), &[path, "--terraform", "/bin/sh"]).env("GITHUB_OUTPUT", "file"), "");
            assert!(ran.status == 0 && ran.out.starts_with("No changes"), "{ran:?}");
        }
        let ran = pipe(&[], saved);
        assert!(ran.status == 1 && ran.err.contains("an encrypted plan or the bookmark"), "{ran:?}");
    }
}

#[test]
fn a_plan_that_only_holds_the_words_of_a_binary_one_is_read() {
    let mut plan = update("acme_thing", json!({"encrypted_data": "old"}), json!({"remote_plan_format": 1}));
    plan["encrypted_data"] = json!("AAAA");
    plan.sort_all_objects();
    sift(&plan).is("real");
}

#[test]
fn the_summary_and_the_outputs_are_added_beside_any_format() {
    let plan = fixture("acme-keyed-list-reorder");
    let markdown = pipe(&["--format", "markdown", "--trust", "likely"], &plan).out;
    let outputs = r#"earlier=1
has-changes=false
does-more=false
denied=0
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

#[test]
fn the_summary_beside_plan_json_masks_what_any_plan_or_rule_calls_secret() {
    let marked = update("acme_db", json!({"key": "!old"}), json!({"key": "!SECRET-q8Zr41xk"})).to_string();
    let after = json!({"url": "https://db/SECRET-q8Zr41xk", "pin": "SECRET-by-rule"});
    let copied = update("acme_app", json!({"url": "old"}), after).to_string();
    let rule = "[[rule]]\nresource = 'acme_app'\npath = 'pin'\nmask = true";
    let directory = repository(&[("a.json", &marked), ("b.json", &copied), (".tfsift.toml", rule)]);
    let ran =
        run(&mut tfsift(directory.path(), &["--format", "plan-json", "--summary", "s.md", "a.json", "b.json"]), "");
    let summary = std::fs::read_to_string(directory.path().join("s.md")).unwrap();
    assert!(ran.status == 0 && summary.contains("https://db/") && !summary.contains("SECRET-"), "{summary}");
}

#[test]
fn an_error_in_the_plan_log_fails_plan_json() {
    let directory = repository(&[("plan.log", "\nError: Invalid reference\n\nA reference must name an attribute.\n")]);
    let arguments = ["--format", "plan-json", "--plan-log", "plan.log"];
    let ran = run(&mut tfsift(directory.path(), &arguments), fixture("terraform-create"));
    assert!(ran.status == 1 && ran.out.is_empty() && ran.err.contains("Invalid reference"), "{ran:?}");
}

#[test]
fn the_format_since_names_only_what_differs() {
    let directory = repository(&[("old.json", &plan([]).to_string())]);
    let new = update("acme_thing", json!({"size": 1}), json!({"size": 2})).to_string();
    let ran = run(&mut tfsift(directory.path(), &["--format", "since", "--since", "old.json"]), &new);
    assert_eq!(ran.out, "# New: acme_thing.main is updated\n# Does more than the earlier plan: 1 new.\n");
    assert_eq!(pipe(&["--format", "since"], &new).status, 1);
}

/// No Git is on `PATH` here, so no base can be read. `tests/live/test_base.py` reads real ones.
#[test]
fn in_a_pull_request_whose_base_is_missing_own_rules_hide_nothing() {
    let event = json!({"pull_request": {"base": {"ref": "main"}}}).to_string();
    let directory = repository(&[(".tfsift.toml", ROUTES_ARE_FREE), ("event", &event)]);
    let sift = |variables: &[(&str, &str)], flags: &[&str]| {
        let mut command = tfsift(directory.path(), &["--detailed-exitcode"]);
        run(command.args(flags).envs(variables.iter().copied()), fixture("acme-keyed-list-reorder"))
    };
    for variables in [
        &[("GITHUB_EVENT_PATH", "event")][..],
        &[("GITHUB_BASE_REF", "main")],
        &[("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main")],
        &[("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/main")],
        &[("PULL_NUM", "7"), ("BASE_BRANCH_NAME", "main")],
    ] {
        let ran = sift(variables, &[]);
        assert!(ran.status == 2 && ran.out.contains("git fetch origin main:refs/remotes/origin/main"), "{ran:?}");
        assert_eq!(sift(variables, &["--config", ".tfsift.toml"]).status, 0);
    }
    assert_eq!([sift(&[("GITHUB_BASE_REF", "")], &[]).status, sift(&[], &["--base", "main"]).status], [0, 2]);
}
