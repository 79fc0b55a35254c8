//! Which replies `tfsift comment` believes, and whose comment it takes for its own.

use serde_json::json;

use crate::comment::{FORGES, MARKER_V1, changing_to, on_each_forge, post};
use crate::forge_mock::{DELETED, ME, Mishap, Mock, OTHER_BOT};

const EDITS: [&str; 2] = ["PATCH", "PUT"];

fn stale(author: i64) -> (i64, String) {
    (author, format!("{MARKER_V1}\nstale"))
}

/// Each standing comment's author, and whether it is the new report.
fn fresh(mock: &Mock) -> Vec<(i64, bool)> {
    mock.standing().iter().map(|(author, body)| (*author, body.contains("fresh"))).collect()
}

/// A forge that will not say whose token it is.
fn anonymous(comments: Vec<(i64, String)>) -> Mock {
    let mock = Mock::start();
    (mock.state().is_app_token, mock.state().lacks_graphql) = (true, true);
    mock.state().comments = comments;
    mock
}

#[test]
fn every_spelling_of_the_next_link_is_followed() {
    for (parameters, is_next) in [
        ("; rel=next", true),
        (";REL = Next ; a=b", true),
        (r#"; title="a, <b>; rel=c"; rel="last next""#, true),
        (r#"; title="; rel=next "; rel=next-archive"#, false),
    ] {
        let mock = Mock::start();
        mock.state().comments = (0..100).map(|_| (1, String::new())).chain([stale(ME)]).collect();
        mock.state().next_parameters = Some(parameters);
        assert_eq!(post(&mock, FORGES[0], &[], &changing_to("fresh")).err.contains("updated"), is_next, "{parameters}");
    }
}

#[test]
fn a_reply_that_is_not_the_comment_fails_the_run() {
    let (login, unedited) = ("<html>Sign in</html>", json!({"id": 0, "body": stale(ME).1}).to_string());
    let another = json!({"id": 9, "body": MARKER_V1}).to_string();
    for (forge, edit) in FORGES.into_iter().zip(EDITS) {
        let redirect = || (edit, Mishap::Refuse(302, "location: /login".into()));
        let say = |method, text: &str| (method, Mishap::Say(text.to_owned()));
        let edits = [login, "", "{}", &unedited, &another].map(|text| vec![say(edit, text)]);
        let posts = [login, r#"{"id":1}"#].map(|text| vec![say("POST", text)]);
        for mishaps in edits.into_iter().chain(posts).chain([vec![redirect(), say(edit, login)]]) {
            let mock = Mock::start();
            mock.state().comments.extend((mishaps[0].0 == edit).then(|| stale(ME)));
            mock.state().mishaps.extend(mishaps);
            let ran = post(&mock, forge, &[], &changing_to("fresh"));
            assert!(ran.status == 1 && ran.err.contains("is not the comment"), "{ran:?}");
        }
    }
}

#[test]
fn an_edit_that_changes_nothing_succeeds() {
    on_each_forge(|_, post| assert_eq!([(); 2].map(|()| post(&[], &changing_to("same")).status), [0, 0]));
}

#[test]
fn a_comment_deleted_before_the_edit_is_posted_again() {
    for (forge, edit) in FORGES.into_iter().zip(EDITS) {
        for (mishap, status, is_fresh) in [
            (Mishap::Meanwhile(|state| state.comments[0].0 = DELETED, None), 0, true),
            (Mishap::Refuse(404, String::new()), 1, false),
        ] {
            let mock = Mock::start();
            mock.state().comments.push(stale(ME));
            mock.state().mishaps.push_back((edit, mishap));
            let ran = post(&mock, forge, &[], &changing_to("fresh"));
            assert_eq!((ran.status, fresh(&mock)), (status, vec![(ME, is_fresh)]), "{ran:?}");
        }
    }
}

#[test]
fn a_delete_is_done_when_the_comment_is_gone() {
    for (mishap, status, standing) in [
        (Mishap::DropAfter, 0, 1),
        (Mishap::FailAfter, 0, 1),
        (Mishap::Say("<html>".into()), 1, 2),
        (Mishap::Refuse(403, String::new()), 1, 2),
    ] {
        let mock = anonymous(vec![stale(ME)]);
        mock.state().mishaps.push_back(("DELETE", mishap));
        let ran = post(&mock, FORGES[0], &["--skip-if", "read-only"], &changing_to("fresh"));
        assert_eq!((ran.status, fresh(&mock)), (status, vec![(ME, true); standing]), "{ran:?}");
    }
}

#[test]
fn after_a_502_only_our_own_comment_counts_as_posted() {
    let others = || Mishap::Meanwhile(|state| state.comments.push(stale(OTHER_BOT)), Some(502));
    for (mock, mishap, expected) in [
        (Mock::start(), others(), vec![(OTHER_BOT, false), (ME, true)]),
        (anonymous(vec![]), others(), vec![(OTHER_BOT, false), (ME, true)]),
        (Mock::start(), Mishap::Meanwhile(|state| state.comments.push(stale(ME)), Some(502)), vec![(ME, true)]),
        (anonymous(vec![]), Mishap::FailAfter, vec![(ME, true)]),
        (anonymous(vec![stale(ME)]), Mishap::FailAfter, vec![(ME, true)]),
    ] {
        mock.state().mishaps.push_back(("POST", mishap));
        let ran = post(&mock, FORGES[1], &[], &changing_to("fresh"));
        assert_eq!((ran.status, fresh(&mock)), (0, expected), "{ran:?}");
    }
}

#[test]
fn an_apps_token_leaves_another_bots_comment_alone() {
    for lacks_graphql in [false, true] {
        let mock = anonymous(vec![stale(OTHER_BOT)]);
        mock.state().lacks_graphql = lacks_graphql;
        for value in ["first", "fresh"] {
            assert_eq!(post(&mock, FORGES[0], &[], &changing_to(value)).status, 0);
        }
        assert_eq!(fresh(&mock), [(OTHER_BOT, false), (ME, true)]);
        assert_eq!(mock.state().methods.contains(&"DELETE".to_owned()), lacks_graphql);
    }
}
