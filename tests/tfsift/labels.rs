//! `tfsift comment --labels` against mocks of each forge. `tests/live/` runs it against a real Gitea.

use std::collections::BTreeSet;

use crate::comment::{FORGES, GITEA, changing_to, destroying, no_changes, post};
use crate::forge_mock::{Mishap, Mock, TOKEN};
use crate::support::*;

/// Each forge, with the methods that remove and add a label.
const ALL: [((&str, &str), &str, &str); 4] = [
    (FORGES[0], "DELETE", "POST"),
    (FORGES[1], "PUT", "PUT"),
    (FORGES[2], "DELETE", "POST"),
    (GITEA, "DELETE", "POST"),
];

fn labelled(labels: &[&str]) -> Mock {
    let mock = Mock::start();
    mock.state().labels = labels.iter().map(|name| (*name).to_owned()).collect();
    mock
}

fn named(ran: &Ran) -> String {
    ran.err.lines().find_map(|line| line.strip_prefix("tfsift: would set the label ")).unwrap().to_owned()
}

fn dry_run(flags: &[&str], plan: &str) -> String {
    named(&run(tfsift(repository(&[]).path(), &["comment", "--dry-run"]).args(flags), plan))
}

#[test]
fn the_gravest_finding_names_the_label() {
    for (case, flags, label) in [
        ("terraform-no-changes", &[][..], "no-changes"),
        ("databricks-task-reorder", &[], "noise"),
        ("acme-keyed-list-reorder", &[], "changes"),
        ("acme-keyed-list-reorder", &["--trust", "likely"], "noise"),
        ("terraform-outputs-only", &[], "changes"),
        ("terraform-replace-both-orders", &[], "destroy"),
        ("terraform-errored-partial", &[], "failed"),
        ("terraform-no-changes", &["--plan-status", "1"], "failed"),
    ] {
        assert_eq!(dry_run(&[&["--labels"], flags].concat(), &fixture(case)), format!("tfsift:{label}"), "{case}");
    }
}

#[test]
fn one_label_stands_at_a_time_and_others_are_left_alone() {
    let others = ["bug", "destroy", "tfsift:prod:destroy", "tfsift:changes-requested"];
    for (forge, ..) in ALL {
        let mock = labelled(&others);
        for (plan, status, label) in [
            (fixture("terraform-no-changes"), 0, "tfsift:no-changes"),
            (destroying(), 0, "tfsift:destroy"),
            (destroying(), 0, "tfsift:destroy"),
            (String::new(), 1, "tfsift:failed"),
            (destroying(), 0, "tfsift:destroy"),
        ] {
            let ran = post(&mock, forge, &["--labels", "--skip-empty"], &plan);
            assert!(ran.status == status && !ran.err.contains("warning"), "{ran:?}");
            assert_eq!(mock.state().labels, [&others[..], &[label]].concat(), "{forge:?}");
        }
        let state = mock.state();
        assert!(state.label_history.iter().all(|labels| labels.len() <= others.len() + 1), "{forge:?}");
        assert_eq!(state.defined.len(), if forge == GITEA { 3 } else { 0 });
    }
}

#[test]
fn a_label_that_is_right_costs_no_write() {
    for (forge, ..) in ALL {
        let mock = labelled(&["tfsift:destroy"]);
        assert!(post(&mock, forge, &["--labels"], &destroying()).err.contains("set the label tfsift:destroy"));
        assert!(mock.state().label_history.is_empty());
    }
}

#[test]
fn nothing_is_labelled_without_the_flag_or_in_a_dry_run() {
    let mock = labelled(&["tfsift:no-changes"]);
    assert_eq!(named(&post(&mock, FORGES[0], &["--labels", "--dry-run"], &destroying())), "tfsift:destroy");
    assert!(mock.state().methods.is_empty());
    post(&mock, FORGES[0], &[], &destroying());
    assert!(mock.state().requests.iter().all(|request| !request.target.contains("labels")));
}

#[test]
fn a_stale_label_is_found_on_any_page_and_in_any_case_that_the_forge_ignores() {
    for (forge, ..) in ALL {
        let mock = labelled(&[&["other"; 100][..], &["TFSift:No-Changes", "tfsift:noise"]].concat());
        post(&mock, forge, &["--labels"], &destroying());
        let kept = if forge.0 == "gitlab" { &["TFSift:No-Changes"][..] } else { &[] };
        assert_eq!(mock.state().labels[100..], [kept, &["tfsift:destroy"]].concat());
    }
}

#[test]
fn stacks_do_not_undo_each_other() {
    for ((forge, ..), prefix) in ALL.into_iter().flat_map(|each| [(each, "--labels"), (each, "--labels=plan::")]) {
        let mock = Mock::start();
        let ids = ["a/b@c", "prod", "Prod", "prod,eu", "prod::eu", "prod::us"];
        for plan in [fixture("terraform-no-changes"), destroying()] {
            for id in ids {
                post(&mock, forge, &[prefix, "--id", id], &plan);
            }
        }
        let labels = mock.state().labels.clone();
        assert!(labels.len() == ids.len() && labels.iter().all(|name| name.ends_with(":destroy")), "{labels:?}");
    }
}

#[test]
fn the_stack_is_named_by_what_tells_it_from_others() {
    let directory = repository(&[("envs/app/main.tf", "")]);
    let inside = format!("{}/envs/app/tfplan", directory.path().canonicalize().unwrap().display());
    // A plan that is missing gets a label too.
    for (within, workspace, arguments, stack) in [
        (".", "default", &["plan.json"][..], ""),
        (".", "default", &["./tfplan"], ""),
        (".", "default", &["terraform.tfplan"], "terraform.tfplan:"),
        (".", "default", &["-"], ""),
        (".", "default", &["prod.json"], "prod.json:"),
        (".", "default", &["envs/app/plan.json"], "envs/app:"),
        (".", "prod", &["tfplan"], "@prod:"),
        ("envs/app", "default", &["tfplan"], "envs/app:"),
        ("envs/app", "default", &[&inside], "envs/app:"),
        ("envs/app", "prod", &["eu.tfplan"], "envs/app/eu.tfplan@prod:"),
        ("envs/app", "prod", &["eu.tfplan", "--id", "eu"], "eu:"),
        #[cfg(unix)]
        (".", "default", &["/tmp/tmp.x8Kq0ZbT3m/plan.json"], ""),
    ] {
        let mut command = tfsift(&directory.path().join(within), &["comment", "--dry-run", "--labels"]);
        let ran = run(command.args(arguments).env("TF_WORKSPACE", workspace), "");
        assert_eq!(named(&ran), format!("tfsift:{stack}failed"), "{arguments:?}");
    }
}

#[test]
fn the_flag_does_not_swallow_the_plan() {
    let directory = repository(&[("plan.json", &destroying())]);
    for (flag, label) in [("--labels", "tfsift:destroy"), ("--labels=tf/", "tf/destroy"), ("--labels=", "destroy")] {
        assert_eq!(named(&run(&mut tfsift(directory.path(), &["comment", "--dry-run", flag, "plan.json"]), "")), label);
    }
}

#[test]
fn names_fit_and_stay_apart() {
    let (long, wide, empty) = ("x".repeat(60), "é".repeat(60), fixture("terraform-no-changes"));
    let ids = ["", "a", "A", "a,b", "a;b", "a b", "a-b", "a:", &format!("a{long}"), &format!("b{long}"), &wide];
    let mut seen = BTreeSet::new();
    for prefix in ["tfsift:", "a,b:", &long, &format!("{long}y"), &wide] {
        for id in ids {
            let name = dry_run(&[&format!("--labels={prefix}"), "--id", id], &empty);
            assert!(name.len() <= 50 && name.ends_with(":no-changes") && !name.contains([',', ';']), "{name}");
            assert!(!name.contains("::") && seen.insert(name.to_lowercase()), "{name}");
        }
    }
    // Merge rules hold these: never edit them.
    for (id, name) in [
        ("Prod", "tfsift:Prod~df370ce4:no-changes"),
        ("environments/production/eu-west-1/network", "tfsift:ction/eu-west-1/network~86b8af8e:no-changes"),
    ] {
        assert_eq!(dry_run(&["--labels", "--id", id], &empty), name);
    }
}

#[test]
fn a_failure_to_label_is_a_warning() {
    for (forge, ..) in ALL {
        let mock = labelled(&["tfsift:changes"]);
        mock.state().refuses_removal = Some(403);
        let ran = post(&mock, forge, &["--labels"], &destroying());
        assert!(ran.status == 0 && ran.err.contains("warning: cannot set the label tfsift:destroy"), "{ran:?}");
        assert!(ran.err.contains("403") && ran.err.contains("labels need a token with"), "{ran:?}");
        assert_eq!(mock.state().labels, ["tfsift:changes", "tfsift:destroy"]);

        let mock = labelled(&["tfsift:no-changes"]);
        mock.state().ignores_labels = true;
        let ran = post(&mock, forge, &["--labels", "--detailed-exitcode"], &destroying());
        assert!(ran.status == 2 && ran.err.contains("did not act on it"), "{ran:?}");
        assert!(mock.state().labels.is_empty() && mock.standing().len() == 1);
    }
}

#[test]
fn a_warning_is_an_annotation_in_actions() {
    let mock = Mock::start();
    mock.state().ignores_labels = true;
    let variables =
        [("GITHUB_ACTIONS", "true"), ("GITHUB_API_URL", &format!("{}/api/v3", mock.url)), ("GITHUB_TOKEN", TOKEN)];
    let arguments = ["comment", "--labels", "--repo", "o/r", "--pr", "5"];
    let ran = run(tfsift(repository(&[]).path(), &arguments).envs(variables), changing_to("new"));
    assert!(ran.status == 0 && ran.err.contains("\n::warning::tfsift: warning: cannot set the label"), "{ran:?}");
}

#[test]
fn a_failed_comment_leaves_no_stale_label() {
    for (forge, ..) in ALL {
        let mock = labelled(&["tfsift:no-changes"]);
        mock.state().mishaps.push_back(("POST", Mishap::Refuse(422, String::new())));
        assert_eq!(post(&mock, forge, &["--labels"], &destroying()).status, 1);
        assert_eq!(mock.state().labels, ["tfsift:destroy"]);
    }
}

#[test]
fn mishaps_are_retried() {
    let mishaps: [fn() -> Mishap; 3] =
        [|| Mishap::DropAfter, || Mishap::FailAfter, || Mishap::Refuse(429, String::new())];
    std::thread::scope(|scope| {
        for ((forge, remove, add), mishap) in ALL.into_iter().flat_map(|each| mishaps.map(|mishap| (each, mishap))) {
            scope.spawn(move || {
                // No comment is posted, so each mishap meets a label. On Gitea the last meets its definition.
                let mock = labelled(&["tfsift:destroy"]);
                let pass = || Mishap::Meanwhile(|_| (), None);
                mock.state().mishaps.push_back((remove, mishap()));
                // After a server error, Gitea's labels are set anew.
                if forge != GITEA || matches!(mishap(), Mishap::Refuse(..)) {
                    mock.state().mishaps.push_back((remove, pass()));
                }
                mock.state().mishaps.push_back((add, mishap()));
                if forge == GITEA {
                    mock.state().mishaps.extend([(add, pass()), (add, mishap())]);
                }
                let ran = post(&mock, forge, &["--labels", "--skip-empty"], &fixture("terraform-no-changes"));
                let state = mock.state();
                assert!(!ran.err.contains("warning") && state.mishaps.is_empty(), "{ran:?}");
                assert!(state.labels == ["tfsift:no-changes"] && state.defined.len() == usize::from(forge == GITEA));
            });
        }
    });
}

#[test]
fn a_false_no_changes_that_cannot_be_removed_fails_the_run() {
    for (forge, ..) in ALL {
        let mock = labelled(&["tfsift:no-changes"]);
        mock.state().refuses_removal = Some(403);
        let ran = post(&mock, forge, &["--labels"], &destroying());
        assert!(ran.status == 1 && ran.err.contains("the label tfsift:no-changes is false now"), "{ran:?}");
        assert_eq!(mock.state().labels, ["tfsift:no-changes", "tfsift:destroy"]);
    }
}

#[test]
fn no_changes_is_not_added_beside_a_label_that_cannot_be_removed() {
    for (forge, ..) in ALL {
        let mock = labelled(&["tfsift:destroy"]);
        mock.state().refuses_removal = Some(403);
        assert!(post(&mock, forge, &["--labels"], &no_changes()).err.contains("warning"));
        assert_eq!(mock.state().labels, ["tfsift:destroy"]);
    }
}

#[test]
fn where_gitea_fails_to_remove_a_label_all_are_set_anew() {
    let mock = labelled(&["bug", "tfsift:no-changes"]);
    mock.state().refuses_removal = Some(500);
    assert!(!post(&mock, GITEA, &["--labels"], &destroying()).err.contains("warning"));
    assert_eq!(mock.state().labels, ["bug", "tfsift:destroy"]);
}
