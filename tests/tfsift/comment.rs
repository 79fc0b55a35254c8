//! `tfsift comment` against mocks of GitHub, GitLab and Azure DevOps. `tests/live/` runs it against a real server.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::forge_mock::{ME, Mishap, Mock, PASSWORD, TOKEN};
use crate::support::*;

pub const FORGES: [(&str, &str); 3] = [("github", "/api/v3"), ("gitlab", "/api/v4"), ("azure", "/org")];
pub const GITEA: (&str, &str) = ("gitea", "/api/v1");
pub const ALL_FORGES: [(&str, &str); 4] = [FORGES[0], FORGES[1], FORGES[2], GITEA];
/// As the first release posted it. Comments that hold it are out there: never edit it.
pub const MARKER_V1: &str = "<!-- tfsift:v1 id=.%3Adefault%3Astdin -->";

pub fn command(mock: &Mock, (forge, base): (&str, &str), directory: &Path) -> Command {
    let api = format!("{}{base}", mock.url);
    let mut command =
        tfsift(directory, &["comment", "--forge", forge, "--api-url", &api, "--repo", "o/r", "--pr", "5"]);
    command.env("TFSIFT_TOKEN", TOKEN);
    command
}

pub fn post(mock: &Mock, forge: (&str, &str), flags: &[&str], plan: &str) -> Ran {
    let ran = run(command(mock, forge, repository(&[]).path()).args(flags), plan);
    assert!(!ran.out.contains(TOKEN) && !ran.err.contains(TOKEN) && !ran.err.contains(PASSWORD), "{ran:?}");
    ran
}

/// As `post`, in a CI that names the commit.
pub fn post_for(commit: &str, mock: &Mock, forge: (&str, &str), flags: &[&str], plan: &str) -> Ran {
    run(command(mock, forge, repository(&[]).path()).args(flags).envs(ci_for(commit)), plan)
}

pub fn ci_for(commit: &str) -> [(&str, &str); 3] {
    [("GITLAB_CI", "true"), ("CI_MERGE_REQUEST_IID", "5"), ("CI_COMMIT_SHA", commit)]
}

pub fn destroying() -> String {
    plan([entry("acme_db.main", &["delete"], json!({}), json!(null))]).to_string()
}

pub fn no_changes() -> String {
    plan([]).to_string()
}

pub fn changing_to(value: &str) -> String {
    update("acme_thing", json!({"size": "old"}), json!({"size": value})).to_string()
}

pub fn on_each_forge(test: impl Fn(&Mock, &dyn Fn(&[&str], &str) -> Ran)) {
    for forge in FORGES {
        let mock = Mock::start();
        test(&mock, &|flags, plan| post(&mock, forge, flags, plan));
    }
}

#[test]
fn each_id_keeps_one_comment() {
    on_each_forge(|mock, post| {
        for (id, value) in [("app", "first"), ("app-2", "other"), ("app", "second")] {
            assert_eq!(post(&["--id", id], &changing_to(value)).status, 0);
        }
        let [(_, app), (_, other)] = &mock.state().comments.clone()[..] else { panic!() };
        assert!(app.contains("second") && !app.contains("first") && other.contains("other"));
    });
}

#[test]
fn our_comment_is_found_on_any_page_and_copies_of_it_are_left_alone() {
    for is_app_token in [false, true] {
        let mock = Mock::start();
        let mut comments = vec![(1, format!("{MARKER_V1}\na copy")), (ME, format!("> {MARKER_V1}\na quote"))];
        comments.extend((0..250).map(|_| (1, "chat".to_owned())));
        comments.push((ME, format!("{MARKER_V1}\nstale")));
        (mock.state().comments, mock.state().is_app_token) = (comments.clone(), is_app_token);
        assert_eq!(post(&mock, FORGES[usize::from(!is_app_token)], &[], &changing_to("fresh")).status, 0);
        let now = mock.state().comments.clone();
        assert!(now.len() == 253 && now[..252] == comments[..252] && now[252].1.contains("fresh"));
    }
}

#[test]
fn no_stale_comment_is_left_standing() {
    on_each_forge(|mock, post| {
        let empty = fixture("terraform-no-changes");
        assert_eq!((post(&["--skip-empty"], &empty).status, mock.state().comments.len()), (0, 0));
        for (flags, plan, status, says) in [
            (&["--skip-empty"][..], empty.as_str(), 0, "No changes"),
            (&["--skip-empty"], "", 1, "could not be read"),
            (&["--config", "missing.toml"], &empty, 1, "missing.toml"),
        ] {
            post(&[], &changing_to("stale"));
            assert_eq!(post(flags, plan).status, status);
            let [(_, body)] = &mock.state().comments.clone()[..] else { panic!() };
            assert!(body.contains(says) && !body.contains("stale"), "{body}");
        }
    });
}

#[test]
fn mishaps_are_retried_without_a_double_post() {
    let mishaps = [
        || ("POST", Mishap::DropAfter),
        || ("POST", Mishap::FailAfter),
        || ("POST", Mishap::Refuse(503, String::new())),
        || ("POST", Mishap::Refuse(429, "retry-after: 0".into())),
        || ("POST", Mishap::Refuse(403, "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 1".into())),
        || ("GET", Mishap::DropAfter),
        || ("GET", Mishap::Refuse(500, String::new())),
    ];
    std::thread::scope(|scope| {
        for mishap in mishaps {
            scope.spawn(move || {
                on_each_forge(|mock, post| {
                    mock.state().mishaps.push_back(mishap());
                    let ran = post(&[], &changing_to("new"));
                    let state = mock.state();
                    assert_eq!((ran.status, state.comments.len(), state.mishaps.len()), (0, 1, 0), "{ran:?}");
                });
            });
        }
    });
}

#[test]
fn a_long_retry_after_is_honoured_by_giving_up() {
    on_each_forge(|mock, post| {
        mock.state().mishaps.push_back(("GET", Mishap::Refuse(429, "retry-after: 3600".into())));
        let ran = post(&[], &changing_to("new"));
        assert!(ran.status == 1 && ran.err.contains("3600 s") && mock.state().methods.len() == 1, "{ran:?}");
    });
}

#[test]
fn a_refusal_names_the_permission() {
    for (forge, permission) in
        FORGES.into_iter().zip(["pull-requests: write", "scope `api`", "Contribute to pull requests"])
    {
        for status in [401, 403, 404] {
            let mock = Mock::start();
            mock.state().mishaps.push_back(("POST", Mishap::Refuse(status, String::new())));
            let ran = post(&mock, forge, &[], &changing_to("new"));
            assert!(
                ran.status == 1 && ran.err.contains(permission) && ran.err.contains(&status.to_string()),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn the_token_follows_no_redirect_or_link_to_another_host() {
    let other = Mock::start();
    on_each_forge(|mock, post| {
        mock.state().mishaps.push_back(("GET", Mishap::Refuse(307, format!("location: {}/x", other.url))));
        assert!(post(&[], &changing_to("new")).err.contains("another host"));

        mock.state().link_origin = Some(other.url.clone());
        mock.state().comments = (0..120).map(|_| (1, String::new())).chain([(ME, MARKER_V1.to_owned())]).collect();
        assert!(post(&[], &changing_to("new")).err.contains("updated"));
    });
    assert!(other.state().methods.is_empty());
}

#[test]
fn a_redirect_on_the_same_host_is_followed() {
    let mock = Mock::start();
    mock.state()
        .mishaps
        .push_back(("POST", Mishap::Refuse(307, "location: /api/v3/repos/o/r/issues/5/comments".into())));
    assert_eq!((post(&mock, FORGES[0], &[], &changing_to("new")).status, mock.state().comments.len()), (0, 1));
}

#[test]
fn in_ci_no_flag_is_needed() {
    let event = json!({"pull_request": {"number": 5, "head": {"sha": "abc1234"}}}).to_string();
    let directory = repository(&[
        ("event.json", &event),
        ("app/.terraform/environment", "prod"),
        ("app/plan.json", &changing_to("new")),
    ]);
    let mock = Mock::start();
    let (github, gitlab) = (format!("{}/api/v3", mock.url), format!("{}/api/v4", mock.url));
    let on_github = [
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_API_URL", &github),
        ("GITHUB_REPOSITORY", "o/r"),
        ("GITHUB_EVENT_PATH", "../event.json"),
        ("GITHUB_TOKEN", TOKEN),
        ("GITHUB_SERVER_URL", "https://example.com"),
        ("GITHUB_RUN_ID", "9"),
    ];
    let on_gitlab = [
        ("GITLAB_CI", "true"),
        ("CI_API_V4_URL", &gitlab),
        ("CI_MERGE_REQUEST_PROJECT_ID", "o/r"),
        ("CI_MERGE_REQUEST_IID", "5"),
        ("GITLAB_TOKEN", TOKEN),
        ("CI_COMMIT_SHA", "abc1234"),
        ("CI_JOB_URL", "https://example.com/o/r/actions/runs/9"),
    ];
    for variables in [on_github, on_gitlab] {
        let ran = run(tfsift(&directory.path().join("app"), &["comment", "plan.json"]).envs(variables), "");
        let (_, body) = mock.state().comments.pop().unwrap_or_else(|| panic!("{ran:?}"));
        assert!(body.starts_with("<!-- tfsift:v1 id=app%3Aprod%3Aplan.json -->\n"), "{body}");
        assert!(body.contains("commit abc1234") && body.contains("(https://example.com/o/r/actions/runs/9)"), "{body}");
    }
}

#[test]
fn workflow_run_gives_the_pull_request_and_commit_of_the_run_it_follows() {
    let pull =
        |number, repository| json!({"number": number, "head": {"sha": "later"}, "base": {"repo": {"id": repository}}});
    for (trigger, pulls, flags, commit) in [
        ("pull_request", json!([pull(9, 2), pull(5, 1)]), &[][..], Some("planned")),
        ("pull_request_target", json!([pull(5, 1)]), &[], Some("later")),
        ("pull_request", json!([]), &["--pr", "5"], Some("planned")),
        ("pull_request", json!([pull(5, 1), pull(6, 1)]), &[], None),
        ("pull_request", json!([pull(5, 2)]), &[], None),
        ("push", json!([pull(5, 1)]), &[], None),
    ] {
        let run_before = json!({"event": trigger, "head_sha": "planned", "pull_requests": pulls});
        let event = json!({"repository": {"id": 1}, "workflow_run": run_before}).to_string();
        let (mock, directory) = (Mock::start(), repository(&[("event.json", &event)]));
        let variables = [
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_API_URL", &format!("{}/api/v3", mock.url)),
            ("GITHUB_REPOSITORY", "o/r"),
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_SHA", "main"),
            ("GITHUB_TOKEN", TOKEN),
        ];
        let ran = run(tfsift(directory.path(), &["comment"]).args(flags).envs(variables), changing_to("new"));
        match commit {
            Some(commit) => assert!(mock.standing()[0].1.contains(&format!("commit {commit}")), "{event}"),
            None => assert!(ran.err.contains("--pr N") && mock.standing().is_empty(), "{event}"),
        }
    }
}

#[cfg(unix)]
#[test]
fn the_default_id_leaves_out_only_what_changes_from_run_to_run() {
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};

    let (directory, public) = (repository(&[]), std::fs::Permissions::from_mode(0o755));
    let outside = tempfile::Builder::new().prefix("kept-").tempdir().unwrap();
    std::fs::set_permissions(outside.path(), public).unwrap();
    let (top, encoded) = (outside.path().display(), |id: &str| id.replace(':', "%3A").replace('*', "%2A"));
    // A plan that is missing gets a comment too.
    let comment = |plan: &str, flags: &[&str]| {
        let variables =
            [("RUNNER_TEMP", format!("{top}/runner-3")), ("TMPDIR", "/tmp/".into()), ("CI_JOB_ID", "81234".into())];
        let mut command = tfsift(directory.path(), &["comment", &format!("{top}/{plan}")]);
        run(command.args(flags).envs(variables).env("TFSIFT_TOKEN", TOKEN), "")
    };
    let marker = |plan: &str| format!("<!-- tfsift:v1 id={} -->", encoded(&format!(".:default:{plan}")));
    for (plan, id) in [
        ("tmp.x8Kq0ZbT3m/app/plan.json", format!("{top}/*/app/plan.json")),
        ("tmp.bGnFkA.json", format!("{top}/*.json")),
        (".tmpA1b2C3/plan.json", format!("{top}/*/plan.json")),
        ("tmpk3_x9a0q/plan.json", format!("{top}/*/plan.json")),
        ("plans-81234/812345.json", format!("{top}/plans-*/812345.json")),
        ("runner-3/prod.json", "*/prod.json".to_owned()),
        ("json/prod.json", format!("{top}/json/prod.json")),
        ("tmp.production/tmp_prod_eu/plan.json", format!("{top}/tmp.production/tmp_prod_eu/plan.json")),
    ] {
        assert_eq!(comment(plan, &["--dry-run"]).out.lines().next(), Some(&*marker(&id)));
    }

    // `mktemp plan.XXXXXX` makes a file that only its owner may read.
    for (name, mode, id) in [
        ("plan.x8KqZ0", 0o600, "plan.*"),
        ("plan.y8KqZ0", 0o644, "plan.y8KqZ0"),
        ("plan.prodEast", 0o600, "plan.prodEast"),
        ("prod01.tfplan", 0o600, "prod01.tfplan"),
    ] {
        std::fs::OpenOptions::new().write(true).create_new(true).mode(mode).open(outside.path().join(name)).unwrap();
        assert_eq!(comment(name, &["--dry-run"]).out.lines().next(), Some(&*marker(&format!("{top}/{id}"))));
    }
}

#[test]
fn an_oversized_plan_fits_and_a_dry_run_sends_nothing() {
    let created =
        (0..5_000).map(|at| entry(&format!("acme_thing.main[{at}]"), &["create"], json!(null), json!({"size": at})));
    let plan = plan(created.chain([entry("acme_db.precious", &["delete"], json!({}), json!(null))])).to_string();
    let mock = Mock::start();
    let dry = post(&mock, FORGES[0], &["--dry-run"], &plan);
    assert!(mock.state().methods.is_empty() && dry.out.len() <= 65_536 && dry.out.contains("acme_db.precious"));
    let ran = post(&mock, FORGES[0], &[], &plan);
    assert!(mock.state().comments[0].1 == dry.out && ran.out.contains("size = 4999 # in [4999]"));
}

#[test]
fn skip_if_excuses_only_the_cases_it_names_and_the_files_are_written_either_way() {
    const CASES: [&str; 3] = ["no-pr", "no-token", "read-only"];
    for (case, git_ref, token, says) in [
        ("no-pr", "refs/heads/main", TOKEN, "::notice::tfsift: this run is not for a pull request"),
        ("no-token", "refs/pull/5/merge", "", "::warning::tfsift: this run has no token"),
        ("read-only", "refs/pull/5/merge", TOKEN, "::warning::tfsift: this run's token is read-only"),
    ] {
        let attempt = |skip_if: &str, plan: &str| {
            let (mock, directory) = (Mock::start(), repository(&[]));
            mock.state().mishaps.push_back(("POST", Mishap::Refuse(403, String::new())));
            let arguments = ["comment", "--skip-if", skip_if, "--summary", "summary", "--outputs", "outputs"];
            let variables = [
                ("GITHUB_ACTIONS", "true"),
                ("GITHUB_API_URL", &format!("{}/api/v3", mock.url)),
                ("GITHUB_REPOSITORY", "o/r"),
                ("GITHUB_REF", git_ref),
                ("GITHUB_TOKEN", token),
            ];
            let ran = run(tfsift(directory.path(), &arguments).envs(variables), plan);
            assert!(mock.state().comments.is_empty());
            let read = |name| std::fs::read_to_string(directory.path().join(name)).unwrap_or_default();
            (ran, read("summary").contains("fresh") && read("outputs").contains("real=1\n"))
        };
        let (ran, has_files) = attempt(case, &changing_to("fresh"));
        assert!(ran.status == 0 && has_files && ran.err.starts_with(says) && ran.out.contains("fresh"), "{ran:?}");

        let others: Vec<_> = CASES.into_iter().filter(|other| *other != case).collect();
        let (ran, has_files) = attempt(&others.join(","), &changing_to("fresh"));
        assert!(ran.status == 1 && has_files && ran.err.starts_with("tfsift: "), "{ran:?}");

        assert_eq!(attempt(case, "").0.status, 1, "an unreadable plan still fails");
    }
}

#[test]
fn read_only_is_a_403_that_is_no_rate_limit() {
    on_each_forge(|mock, post| {
        for (answer, header, status) in [(403, "", 0), (403, "retry-after: 3600", 1), (401, "", 1), (404, "", 1)] {
            mock.state().mishaps.push_back(("POST", Mishap::Refuse(answer, header.into())));
            let ran = post(&["--skip-if", "read-only"], &changing_to("new"));
            assert!(ran.status == status && ran.err.starts_with("tfsift: "), "{ran:?}");
        }
    });
}

#[test]
fn a_file_that_cannot_be_written_fails_the_run_but_leaves_no_stale_comment() {
    on_each_forge(|mock, post| {
        for flag in ["--summary", "--outputs"] {
            post(&[], &changing_to("stale"));
            let ran = post(&[flag, "missing/file"], &changing_to("fresh"));
            assert!(ran.status == 1 && ran.err.contains("missing/file: cannot be written"), "{ran:?}");
            assert!(mock.state().comments[0].1.contains("fresh"));
        }
    });
}

#[test]
fn a_comment_that_is_too_long_for_the_server_is_cut_further() {
    let edit =
        |at: usize| entry(&format!("acme_thing.n{at}"), &["update"], json!({"size": at}), json!({"size": at + 1}));
    let long = plan((0..300).map(edit).chain([entry("acme_db.main", &["delete"], json!({}), json!(null))])).to_string();
    on_each_forge(|mock, post| {
        mock.state().max_bytes = Some(10_000);
        for verb in ["posted", "updated"] {
            let ran = post(&[], &long);
            let [(_, body)] = &mock.standing()[..] else { panic!("{ran:?}") };
            assert!(ran.status == 0 && ran.err.contains(verb) && body.contains("acme_db.main"), "{}", ran.err);
        }
    });
}

#[test]
fn max_bytes_is_advised_only_for_a_comment_that_is_too_long() {
    for forge in &FORGES[..2] {
        let mock = Mock::start();
        mock.state().max_bytes = Some(100);
        assert!(post(&mock, *forge, &[], &changing_to("new")).err.contains("--max-bytes"));
    }
    let (mock, refusal) = (Mock::start(), json!({"message": "Validation Failed", "errors": [{"code": "locked"}]}));
    mock.state().mishaps.push_back(("POST", Mishap::Reply(422, refusal)));
    let ran = post(&mock, FORGES[0], &[], &changing_to("new"));
    assert!(ran.status == 1 && ran.err.ends_with("422 (Validation Failed: locked)\n"), "{ran:?}");
}

#[test]
fn githubs_refusal_of_a_burst_is_retried() {
    let (mock, refusal) = (Mock::start(), json!({"message": "Validation Failed", "errors": [{"code": "abuse"}]}));
    mock.state().mishaps.push_back(("POST", Mishap::Reply(422, refusal)));
    assert_eq!((post(&mock, FORGES[0], &[], &changing_to("new")).status, mock.standing().len()), (0, 1));
}
