//! What tells the comments and labels of stacks apart, and how those of the first release are taken over.

use std::path::Path;

use crate::comment::{ALL_FORGES, FORGES, ci_for, command, destroying, no_changes};
use crate::forge_mock::{ME, Mock};
use crate::support::*;

/// There is no such program. A plan that cannot be made gets a comment and a label too.
const PLAN: [&str; 5] = ["--labels", "--terraform", "absent", "--plan", "--"];

fn marker(id: &str) -> String {
    format!("<!-- tfsift:v1 id={} -->", id.replace(':', "%3A").replace(',', "%2C").replace('*', "%2A"))
}

/// As the first release posted it, with its label.
fn with_first_release(id: &str, label: &str) -> Mock {
    let mock = Mock::start();
    mock.state().comments.push((ME, format!("{}\n\n### 1 to destroy\n\n<sub>tfsift</sub>\n", marker(id))));
    mock.state().labels.push(label.to_owned());
    mock
}

fn plan_with(mock: &Mock, forge: (&str, &str), directory: &Path, flags: &[&str]) {
    run(command(mock, forge, directory).args(PLAN).args(flags), "");
}

#[test]
fn the_id_and_the_label_hold_the_directory_the_workspace_and_the_variable_files() {
    let directory = repository(&[("app/main.tf", ""), ("db/.terraform/environment", "prod")]);
    let root = directory.path().canonicalize().unwrap();
    let (out, file) = (format!("-out={}/tfplan", root.display()), format!("-var-file={}/a.tfvars", root.display()));
    for (flags, id, stack) in [
        (&[][..], ".:default:stdin", ""),
        (&["-chdir=app"], ".:default:app", "app:"),
        (&["-chdir=app", "-out=tfplan"], ".:default:app/tfplan", "app:"),
        (&["-chdir=app", &out], "app:default:tfplan", "app:"),
        (&["-chdir=db"], ".:prod:db", "db@prod:"),
        (&["-var-file=./a.tfvars"], ".:default:stdin:a.tfvars", "a.tfvars:"),
        (&["-chdir=db", &file], ".:prod:db:a.tfvars", "db@prod:a.tfvars:"),
        (&["-var-file=run-81234.tfvars"], ".:default:stdin:run-*.tfvars", "run--.tfvars~"),
        (&["-var-file=a", "-var-file", "b"], ".:default:stdin:a,b", "a-b~"),
    ] {
        let mut command = tfsift(&root, &["comment", "--dry-run"]);
        let ran = run(command.args(PLAN).args(flags).env("CI_JOB_ID", "81234"), "");
        assert_eq!(ran.out.lines().next(), Some(&*marker(id)), "{flags:?}");
        let label = if stack.ends_with('~') { stack.to_owned() } else { format!("{stack}failed") };
        assert!(ran.err.contains(&format!("the label tfsift:{label}")), "{flags:?}: {}", ran.err);
    }
}

#[test]
fn where_the_id_has_changed_the_comment_is_taken_over_and_its_label_removed() {
    let directory = repository(&[("db/.terraform/environment", "prod")]);
    for forge in ALL_FORGES {
        for (former, former_label, flag, id, label) in [
            (".:default:stdin", "tfsift:destroy", "-var-file=a", ".:default:stdin:a", "tfsift:a:failed"),
            (".:default:db", "tfsift:db:no-changes", "-chdir=db", ".:prod:db", "tfsift:db@prod:failed"),
            (".:default:plan.out", "tfsift:destroy", "-out=plan.out", ".:default:plan.out", "tfsift:plan.out:failed"),
        ] {
            let mock = with_first_release(former, former_label);
            plan_with(&mock, forge, directory.path(), &[flag]);
            let state = mock.state();
            assert!(matches!(&state.comments[..], [(ME, body)] if body.starts_with(&marker(id))), "{flag}");
            assert_eq!(state.labels, [label]);
        }
    }
}

#[test]
fn a_stack_that_still_has_the_former_id_or_label_keeps_it() {
    let (mock, directory) = (Mock::start(), repository(&[]));
    for flags in [&[][..], &["-var-file=a"], &["-var-file=a"]] {
        plan_with(&mock, FORGES[0], directory.path(), flags);
    }
    assert!(mock.standing().len() == 2 && mock.state().labels == ["tfsift:failed", "tfsift:a:failed"]);

    let mock = with_first_release(".:default:plan.out", "tfsift:destroy");
    for flag in ["-out=tfplan", "-out=plan.out"] {
        plan_with(&mock, FORGES[0], directory.path(), &[flag]);
    }
    assert_eq!(mock.state().labels, ["tfsift:failed", "tfsift:plan.out:failed"]);
}

#[test]
fn two_comments_with_one_label_give_it_the_graver_finding_of_their_commit() {
    let (mock, directory) = (Mock::start(), repository(&[("tfplan", &destroying()), ("plan.json", &no_changes())]));
    for (commit, plan, label) in
        [("a1", "tfplan", "destroy"), ("a1", "plan.json", "destroy"), ("b2", "plan.json", "no-changes")]
    {
        run(command(&mock, FORGES[0], directory.path()).args(["--labels", plan]).envs(ci_for(commit)), "");
        assert_eq!(mock.state().labels, [format!("tfsift:{label}")]);
    }
}
