//! What an updated comment opens with.

use serde_json::{Value, json};

use crate::comment::{FORGES, MARKER_V1, post};
use crate::forge_mock::{ME, Mock};
use crate::support::*;

fn setting(name: &str, value: &str) -> Value {
    entry(&format!("acme_thing.{name}"), &["update"], json!({"value": "old"}), json!({"value": value}))
}

/// The comment after each plan is pushed.
fn pushed(mock: &Mock, flags: &[&str], plans: &[String]) -> Vec<String> {
    let push = |plan: &String| {
        post(mock, FORGES[0], flags, plan);
        mock.standing().pop().unwrap().1
    };
    plans.iter().map(push).collect()
}

#[test]
fn it_names_what_is_new_altered_and_gone() {
    let first = plan([setting("kept", "a"), setting("edited", "b"), setting("dropped", "c")]).to_string();
    let destroy = entry("acme_thing.zone", &["delete"], json!({}), json!(null));
    let second = plan([setting("kept", "a"), setting("edited", "d"), destroy]).to_string();
    for is_app_token in [false, true] {
        let mock = Mock::start();
        mock.state().is_app_token = is_app_token;
        let comments = pushed(&mock, &[], &[first.clone(), second.clone(), second.clone()]);
        let opening = "**Since the last push:** 1 new, 1 altered, 1 gone, 1 the same.\n\n\
            - New: `acme_thing.zone` is destroyed\n- Altered: `acme_thing.edited` is updated\n- Gone: `acme_thing.dropped`\n\n####";
        assert!(!comments[0].contains("Since") && comments[1].contains(opening), "{}", comments[1]);
        assert!(
            comments[1].starts_with(&format!("{MARKER_V1}\n<!-- tfsift:digests ")) && comments[1].contains("\"kept\"")
        );
        assert!(comments[2].contains("nothing is new, altered or gone"));
    }
}

#[test]
fn digests_tell_nothing_of_a_secret_and_the_comment_says_so() {
    let plans = ["!SECRET-one", "!SECRET-two"].map(|secret| plan([setting("main", secret)]).to_string());
    let comments = pushed(&Mock::start(), &[], &plans);
    assert_eq!(comments[0].lines().nth(1), comments[1].lines().nth(1));
    assert!(comments[1].contains("The masked values of 1 change were not compared."), "{}", comments[1]);
}

#[test]
fn a_failed_plan_hands_on_the_digests_before_it() {
    let good = |value| plan([setting("main", value)]).to_string();
    let comments = pushed(&Mock::start(), &[], &[good("a"), fixture("terraform-errored-partial"), good("b")]);
    assert!(!comments[1].contains("Since") && comments[2].contains("push:** 1 altered."), "{comments:?}");
}

#[test]
fn a_comment_without_sound_digests_is_edited_without_an_opening() {
    for second_line in
        ["", "<!-- tfsift:digests 1:AAAA -->", "<!-- tfsift:digests 9:AAAA -->", "<!-- tfsift:digests --> @all -->"]
    {
        let mock = Mock::start();
        mock.state().comments.push((ME, format!("{MARKER_V1}\n{second_line}\n### Earlier")));
        let comments = pushed(&mock, &[], &[fixture("terraform-errored-partial"), fixture("terraform-create")]);
        assert!(mock.standing().len() == 1 && !comments.iter().any(|it| it.contains("Since") || it.contains("@all")));
    }
}

#[test]
fn digests_never_crowd_the_report() {
    let many = |count| plan((0..count).map(|at| setting(&format!("r{at}"), &format!("v{at}")))).to_string();
    let comments = pushed(&Mock::start(), &["--max-bytes", "8000"], &[many(20), many(500), many(501)]);
    assert!(comments.iter().all(|comment| comment.len() <= 8_000));
    assert_eq!(comments.iter().map(|it| it.contains("tfsift:digests")).collect::<Vec<_>>(), [true, false, false]);
    assert!(comments[1].contains("480 new, 20 the same") && comments[1].contains("and 460 more"), "{}", comments[1]);
}
