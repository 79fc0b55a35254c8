//! `tfsift comment` against a mock of Azure DevOps. What it shares with other forges is tested in `comment`.

use serde_json::json;

use crate::comment::{FORGES, MARKER_V1, changing_to, post};
use crate::forge_mock::{DELETED, JWT, ME, Mishap, Mock, OTHER_BOT, PASSWORD, TOKEN};
use crate::support::*;

const AZURE: (&str, &str) = FORGES[2];

fn stale(author: i64) -> (i64, String) {
    (author, format!("{MARKER_V1}\nstale"))
}

/// A pull request's build of Azure Repos, with these variables changed.
fn in_pipeline(mock: &Mock, changed: &[(&str, &str)], flags: &[&str]) -> Ran {
    let variables = [
        ("TF_BUILD", "True"),
        ("SYSTEM_COLLECTIONURI", &format!("{}/org/", mock.url)),
        ("SYSTEM_TEAMPROJECT", "o"),
        ("BUILD_REPOSITORY_PROVIDER", "TfsGit"),
        ("BUILD_REPOSITORY_NAME", "r"),
        ("SYSTEM_PULLREQUEST_PULLREQUESTID", "5"),
        ("SYSTEM_PULLREQUEST_SOURCECOMMITID", "abc1234"),
        ("BUILD_SOURCEVERSION", "merge"),
        ("BUILD_BUILDID", "9"),
        ("SYSTEM_ACCESSTOKEN", JWT),
    ];
    let directory = repository(&[]);
    let mut command = tfsift(directory.path(), &["comment"]);
    let ran = run(command.args(flags).envs(variables).envs(changed.iter().copied()), changing_to("fresh"));
    assert!([JWT, TOKEN, PASSWORD].iter().all(|secret| !ran.err.contains(secret)), "{ran:?}");
    ran
}

#[test]
fn a_pipeline_needs_no_flag_and_its_thread_blocks_no_merge() {
    let mock = Mock::start();
    let ran = in_pipeline(&mock, &[], &[]);
    let [(_, body)] = &mock.standing()[..] else { panic!("{ran:?}") };
    let footer = format!("commit abc1234 · [run]({}/org/o/_build/results?buildId=9)", mock.url);
    assert!(body.starts_with(MARKER_V1) && body.contains(&footer), "{body}");
    assert!(mock.state().requests.iter().any(|request| request.body["status"] == "closed"));
}

#[test]
fn ids_outrank_names_and_names_are_encoded() {
    for (changed, path) in [
        ([("SYSTEM_TEAMPROJECTID", "p-1"), ("BUILD_REPOSITORY_ID", "r-1")], "/org/p-1/_apis/git/repositories/r-1/"),
        (
            [("SYSTEM_TEAMPROJECT", "Our Team"), ("BUILD_REPOSITORY_NAME", "a#b")],
            "/org/Our%20Team/_apis/git/repositories/a%23b/",
        ),
    ] {
        let mock = Mock::start();
        assert!(in_pipeline(&mock, &changed, &[]).err.contains("404"));
        assert_eq!(mock.state().requests[0].target, format!("{path}pullRequests/5/threads?api-version=6.0"));
    }
}

#[test]
fn the_url_may_end_in_the_project() {
    let mock = Mock::start();
    mock.state().comments.push(stale(ME));
    let ran = in_pipeline(&mock, &[], &["--api-url", &format!("{}/org/o", mock.url), "--repo", "r"]);
    assert!(ran.err.contains("updated") && mock.state().comments.len() == 1, "{ran:?}");
}

#[test]
fn a_personal_token_is_a_password_and_any_other_a_bearer() {
    for (variable, token, sent) in [
        ("SYSTEM_ACCESSTOKEN", JWT, format!("Bearer {JWT}")),
        ("SYSTEM_ACCESSTOKEN", TOKEN, format!("Bearer {TOKEN}")),
        ("TFSIFT_TOKEN", "an.entra.token", "Bearer an.entra.token".to_owned()),
        ("TFSIFT_TOKEN", TOKEN, format!("Basic {PASSWORD}")),
        ("AZURE_DEVOPS_EXT_PAT", TOKEN, format!("Basic {PASSWORD}")),
    ] {
        let mock = Mock::start();
        in_pipeline(&mock, &[(variable, token)], &[]);
        assert_eq!(mock.state().requests[0].authorization, sent);
    }
}

#[test]
fn only_our_standing_comment_is_edited_on_any_page() {
    for will_not_say_who in [false, true] {
        let mock = Mock::start();
        let mut comments = vec![stale(DELETED), stale(DELETED), stale(OTHER_BOT)];
        comments.extend((0..250).map(|_| (1, "chat".to_owned())).chain([stale(ME)]));
        (mock.state().comments, mock.state().is_app_token) = (comments.clone(), will_not_say_who);
        let ran = post(&mock, AZURE, &[], &changing_to("fresh"));
        let now = mock.state().comments.clone();
        assert!(ran.status == 0 && now[..253] == comments[..253] && now[253].1.contains("fresh"), "{ran:?}");
        assert_eq!((now.len(), mock.standing().len()), (254 + usize::from(will_not_say_who), 252));
    }
}

#[test]
fn a_comment_deleted_before_the_edit_is_posted_again() {
    for status in [None, Some(400), Some(404)] {
        let mock = Mock::start();
        mock.state().comments.push(stale(ME));
        mock.state().mishaps.push_back(("PATCH", Mishap::Meanwhile(|state| state.comments[0].0 = DELETED, status)));
        let ran = post(&mock, AZURE, &[], &changing_to("fresh"));
        assert!(ran.status == 0 && matches!(&mock.standing()[..], [(ME, body)] if body.contains("fresh")), "{ran:?}");
    }
}

#[test]
fn an_edit_is_retried() {
    for mishap in [Mishap::DropAfter, Mishap::Refuse(503, String::new()), Mishap::Refuse(429, "retry-after: 0".into())]
    {
        let mock = Mock::start();
        mock.state().comments.push(stale(ME));
        mock.state().mishaps.push_back(("PATCH", mishap));
        let ran = post(&mock, AZURE, &[], &changing_to("fresh"));
        assert!(ran.status == 0 && matches!(&mock.standing()[..], [(ME, body)] if body.contains("fresh")), "{ran:?}");
    }
}

#[test]
fn the_sign_in_page_fails_the_run_and_blames_the_token() {
    let elsewhere = Mock::start();
    for method in ["GET", "POST", "PATCH"] {
        for (status, header) in [(203, String::new()), (302, format!("location: {}/_signin", elsewhere.url))] {
            let mock = Mock::start();
            mock.state().comments.extend((method == "PATCH").then(|| stale(ME)));
            mock.state().mishaps.push_back((method, Mishap::Refuse(status, header)));
            let ran = post(&mock, AZURE, &["--skip-if", "read-only"], &changing_to("fresh"));
            assert!(ran.status == 1 && ran.err.contains("asks to sign in; the token is wrong"), "{ran:?}");
        }
    }
    assert!(elsewhere.state().methods.is_empty());
    let ran = in_pipeline(&Mock::start(), &[("SYSTEM_ACCESSTOKEN", "expired")], &[]);
    assert!(ran.status == 1 && ran.err.contains("answered 401"), "{ran:?}");
}

#[test]
fn a_comment_may_take_150000_characters() {
    let value = |at: usize| json!({"text": format!("{at}-{}", "x".repeat(100))});
    let updates = |count| {
        plan((0..count).map(|at| entry(&format!("acme_thing.n{at}"), &["update"], value(at), value(at + 1))))
            .to_string()
    };
    let mock = Mock::start();
    for (count, is_cut) in [(300, false), (1_000, true)] {
        assert_eq!(post(&mock, AZURE, &[], &updates(count)).status, 0);
        let body = &mock.standing()[0].1;
        assert!(body.len() <= 150_000 && body.contains("Cut to fit") == is_cut && (is_cut || body.len() > 65_536));
    }
}

#[test]
fn warnings_are_annotations() {
    // The second is what a step gets for a secret that the run is denied.
    for token in ["", "$(System.AccessToken)"] {
        let mock = Mock::start();
        let ran = in_pipeline(&mock, &[("SYSTEM_ACCESSTOKEN", token)], &["--skip-if", "no-token"]);
        assert!(ran.status == 0 && ran.err.starts_with("##vso[task.logissue type=warning]tfsift: this run has no"));
        let ran = in_pipeline(&mock, &[("SYSTEM_ACCESSTOKEN", token)], &[]);
        assert!(ran.status == 1 && ran.err.contains("under the step's `env:`") && mock.state().methods.is_empty());
    }
}

#[test]
fn a_repository_on_github_gets_its_comment_there_and_only_githubs_token() {
    for provider in ["GitHub", "GitHubEnterprise"] {
        for (token, flags, says) in [
            (("GITHUB_TOKEN", TOKEN), &[][..], "posted"),
            (("TFSIFT_TOKEN", TOKEN), &["--forge", "github"], "posted"),
            (("TFSIFT_TOKEN", JWT), &[], "set GITHUB_TOKEN or GH_TOKEN, or give --forge"),
            (("AZURE_DEVOPS_EXT_PAT", TOKEN), &[], "no token"),
        ] {
            let (azure, github) = (Mock::start(), Mock::start());
            let (api, uri) = (format!("{}/api/v3", github.url), format!("{}/o/r", github.url));
            let changed = [
                ("BUILD_REPOSITORY_PROVIDER", provider),
                ("BUILD_REPOSITORY_URI", &uri),
                ("BUILD_REPOSITORY_NAME", "o/r"),
                ("SYSTEM_PULLREQUEST_PULLREQUESTID", "123456789"),
                ("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER", "5"),
                token,
            ];
            let mock_for_github_com = if provider == "GitHub" { &["--api-url", &api][..] } else { &[] };
            let ran = in_pipeline(&azure, &changed, &[flags, mock_for_github_com].concat());
            assert!(ran.err.contains(says) && azure.state().methods.is_empty(), "{ran:?}");
            assert_eq!(github.state().methods.is_empty(), says != "posted");
        }
    }
}

#[test]
fn a_repository_elsewhere_gets_nothing_unasked() {
    let mock = Mock::start();
    let api = format!("{}/api/v4", mock.url);
    for (provider, flags, says) in [
        ("Bitbucket", &[][..], "give --forge"),
        ("GitHubEnterprise", &[], "give --forge"),
        ("GitHub", &["--forge", "azure"], "give --api-url, such as https://dev.azure.com/"),
        ("TfsGit", &["--forge", "gitlab", "--api-url", &api, "--repo", "o/r", "--pr", "5"], "no token"),
    ] {
        let ran = in_pipeline(&mock, &[("BUILD_REPOSITORY_PROVIDER", provider)], flags);
        assert!(ran.status == 1 && ran.err.contains(says) && mock.state().methods.is_empty(), "{ran:?}");
    }
}
