//! Runs that come late, that collide, or that share an id, against mocks of each forge.

use std::path::Path;
use std::process::Command;

use crate::comment::{ALL_FORGES, FORGES, changing_to, command, destroying, no_changes, post, post_for};
use crate::forge_mock::{ME, Mock, State};
use crate::support::*;

const LABELS: &[&str] = &["--labels"];

fn at_head(head: &str) -> Mock {
    let mock = Mock::start();
    mock.state().head = Some(head.to_owned());
    mock
}

#[track_caller]
fn only_comment(mock: &Mock) -> String {
    let [(_, body)] = &mock.standing()[..] else { panic!("{:#?}", mock.standing()) };
    body.clone()
}

/// What a run for `commit` would post on a pull request of its own.
fn comment_of(commit: &str, plan: &str) -> String {
    let mock = at_head(commit);
    post_for(commit, &mock, FORGES[0], LABELS, plan);
    only_comment(&mock)
}

#[test]
fn a_late_run_writes_nothing_over_the_heads_report_and_exits_as_its_plan_decides() {
    for (forge, is_anonymous) in ALL_FORGES.into_iter().flat_map(|forge| [(forge, false), (forge, true)]) {
        let mock = at_head("b2");
        post_for("b2", &mock, forge, LABELS, &destroying());
        let comment = only_comment(&mock);
        (mock.state().is_app_token, mock.state().lacks_graphql) = (is_anonymous && forge.0 != "gitea", true);
        for (plan, status) in [(no_changes(), 0), (changing_to("late"), 2), (String::new(), 1)] {
            let ran = post_for("a1", &mock, forge, &["--labels", "--detailed-exitcode"], &plan);
            assert!(ran.status == status && ran.err.contains("this run is behind"), "{ran:?}");
        }
        assert!(only_comment(&mock) == comment && mock.state().comments.len() == 1);
        assert_eq!(mock.state().labels, ["tfsift:destroy"]);
    }
}

#[test]
fn a_late_run_that_is_first_says_so_and_never_sets_no_changes() {
    for forge in ALL_FORGES {
        let mock = at_head("c3");
        for (commit, plan, labels) in [
            ("a1", no_changes(), &[][..]),
            ("a2", destroying(), &["tfsift:destroy"]),
            ("b2", no_changes(), &["tfsift:destroy"]),
            ("c3", no_changes(), &["tfsift:no-changes"]),
        ] {
            assert_eq!(post_for(commit, &mock, forge, LABELS, &plan).status, 0);
            assert_eq!(only_comment(&mock).contains("This plan is behind"), commit != "c3");
            assert_eq!(mock.state().labels, labels, "{forge:?} at {commit}");
        }
    }
}

#[test]
fn a_run_that_cannot_read_the_head_writes() {
    for forge in ALL_FORGES {
        let mock = Mock::start();
        post_for("b2", &mock, forge, LABELS, &destroying());
        assert_eq!(post_for("a1", &mock, forge, LABELS, &no_changes()).status, 0);
        assert!(only_comment(&mock).contains("commit a1") && mock.state().labels == ["tfsift:no-changes"]);
    }
}

fn git(directory: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.current_dir(directory).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let output = git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn without_a_ci_the_checkout_tells_whether_the_run_is_behind() {
    let directory = tempfile::tempdir().unwrap();
    let git = |arguments: &[&str]| git(directory.path(), arguments);
    git(&["init"]);
    let tree = git(&["write-tree"]);
    let base = git(&["commit-tree", &tree, "-m", "base"]);
    let old = git(&["commit-tree", &tree, "-m", "old", "-p", &base]);
    let head = git(&["commit-tree", &tree, "-m", "head", "-p", &old]);
    let merge = |branch| git(&["commit-tree", &tree, "-m", "merge", "-p", &base, "-p", branch]);
    for (checkout, is_behind) in
        [(head.clone(), false), (merge(&head), false), (old.clone(), true), (merge(&old), true)]
    {
        git(&["update-ref", "HEAD", &checkout]);
        // As in a clone of depth 1.
        std::fs::write(directory.path().join(".git/shallow"), format!("{checkout}\n")).unwrap();
        let mock = at_head(&head);
        run(command(&mock, FORGES[0], directory.path()).env("PATH", std::env::var_os("PATH").unwrap()), no_changes());
        assert_eq!(only_comment(&mock).contains("This plan is behind"), is_behind);
    }
}

#[test]
fn a_milder_plan_of_the_same_commit_says_what_it_replaces_and_leaves_the_label() {
    for forge in ALL_FORGES {
        let mock = at_head("a1");
        post_for("a1", &mock, forge, LABELS, &destroying());
        for plan in [no_changes(), changing_to("other"), no_changes()] {
            let ran = post_for("a1", &mock, forge, LABELS, &plan);
            let comment = only_comment(&mock);
            assert!(ran.status == 0 && ran.err.contains("`--id`"), "{ran:?}");
            assert!(comment.contains("which destroys something") && comment.contains("`acme_db.main` is destroyed"));
            assert_eq!(mock.state().labels, ["tfsift:destroy"]);
        }
        mock.state().head = Some("b2".to_owned());
        post_for("b2", &mock, forge, LABELS, &no_changes());
        assert!(!only_comment(&mock).contains("another plan") && mock.state().labels == ["tfsift:no-changes"]);
    }
}

#[test]
fn only_a_plan_that_differs_is_said_to_be_replaced() {
    for (first, says) in [
        (changing_to("same"), None),
        (no_changes(), None),
        (changing_to("other"), Some("which has other changes")),
        (String::new(), Some("which ended in an error")),
    ] {
        let mock = at_head("a1");
        post_for("a1", &mock, FORGES[0], LABELS, &first);
        post_for("a1", &mock, FORGES[0], LABELS, &changing_to("same"));
        let comment = only_comment(&mock);
        assert!(says.map_or(!comment.contains("another plan"), |says| comment.contains(says)), "{comment}");
        assert_eq!(mock.state().labels, ["tfsift:changes"]);
    }
}

#[test]
fn of_two_first_runs_the_graver_comment_stays_alone() {
    for forge in ALL_FORGES {
        for (own, other) in [(no_changes(), destroying()), (destroying(), no_changes())] {
            let (mock, other) = (at_head("a1"), comment_of("a1", &other));
            mock.state().before = Some(("POST", "", Box::new(|state| state.comments.push((ME, other)))));
            assert_eq!(post_for("a1", &mock, forge, LABELS, &own).status, 0);
            assert!(only_comment(&mock).contains("will be destroyed") && mock.state().comments[0].0 == ME);
            assert_eq!(mock.state().labels, ["tfsift:destroy"]);
        }
    }
}

#[test]
fn a_report_that_a_milder_or_older_run_overwrites_at_once_is_written_again() {
    for (own, other) in
        [(destroying(), comment_of("b2", &no_changes())), (no_changes(), comment_of("a1", &destroying()))]
    {
        let mock = at_head("b2");
        post_for("a0", &mock, FORGES[0], LABELS, &changing_to("first"));
        let overwrite = |state: &mut State| state.comments[0].1 = other;
        let after_the_edit = |state: &mut State| state.before = Some(("GET", "/comments", Box::new(overwrite)));
        mock.state().before = Some(("PATCH", "", Box::new(after_the_edit)));
        post_for("b2", &mock, FORGES[0], LABELS, &own);
        let comment = only_comment(&mock);
        assert!(comment.contains("commit b2") && comment.contains("will be destroyed") == (own == destroying()));
    }
}

#[test]
fn a_graver_label_from_a_run_at_the_same_time_is_kept_alone() {
    // The other run adds its label while this one posts, or while it adds its own.
    for ending in ["/comments", "/labels"] {
        let mock = Mock::start();
        mock.state().before = Some(("POST", ending, Box::new(|state| state.labels.push("tfsift:destroy".to_owned()))));
        assert_eq!(post(&mock, FORGES[0], LABELS, &no_changes()).status, 0);
        assert_eq!(mock.state().labels, ["tfsift:destroy"]);
    }
}

#[test]
fn runs_that_start_together_end_with_one_comment_and_the_gravest_label() {
    for forge in ALL_FORGES {
        let mock = &at_head("a1");
        std::thread::scope(|scope| {
            for plan in [no_changes(), destroying(), no_changes(), changing_to("other")] {
                scope.spawn(move || assert_eq!(post_for("a1", mock, forge, LABELS, &plan).status, 0));
            }
        });
        only_comment(mock);
        let labels = mock.state().labels.clone();
        assert!(labels.len() == 1 && labels[0] != "tfsift:no-changes", "{forge:?}: {labels:?}");
    }
}

#[test]
fn spare_comments_with_our_id_are_deleted() {
    for forge in ALL_FORGES {
        let mock = Mock::start();
        mock.state().comments = vec![(ME, comment_of("a1", &destroying())); 3];
        assert_eq!(post(&mock, forge, &[], &changing_to("fresh")).status, 0);
        assert!(only_comment(&mock).contains("fresh") && mock.state().comments[0].0 == ME);
    }
}
