//! What an updated comment opens with.

use serde_json::{Value, json};

use crate::comment::{FORGES, MARKER_V1, command, post, post_for};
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
    assert!(comments[1].contains("- Not compared: `acme_thing.main`") && !comments[1].contains("nothing is new"));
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

/// The line that the comment on `second` opens with.
fn opening(first: &Value, second: &Value) -> String {
    let comments = pushed(&Mock::start(), &[], &[first.to_string(), second.to_string()]);
    comments[1].lines().find_map(|line| line.strip_prefix("**Since the last push:** ")).unwrap().to_owned()
}

#[test]
fn likely_noise_and_the_destroyed_object_are_compared() {
    let routes = |order: &str, size: u8| {
        let routes: Vec<_> = order.chars().map(|name| json!({"name": name, "to": format!("{name}-service")})).collect();
        json!({"size": size, "route": routes})
    };
    let reroute = |order, size| update("acme_gateway", routes("abc", 1), routes(order, size));
    let destroy = |object| plan([entry("acme_db.main", &["delete"], object, json!(null))]);
    let moved = |from: &str| {
        let mut entry = entry("acme_db.main", &["no-op"], json!({}), json!({}));
        entry["previous_address"] = json!(from);
        plan([entry])
    };
    for (first, second) in [
        (reroute("abc", 2), reroute("cba", 2)),
        (reroute("bac", 1), reroute("cba", 1)),
        (destroy(json!({"id": "test"})), destroy(json!({"id": "prod"}))),
        (destroy(json!({"host": "test"})), destroy(json!({"host": "prod"}))),
        (moved("acme_db.a"), moved("acme_db.b")),
    ] {
        assert_eq!(opening(&first, &second), "1 altered.", "{second}");
    }
    let backed_up = |time| destroy(json!({"id": "prod", "last_backup": time}));
    assert_eq!(opening(&backed_up("monday"), &backed_up("tuesday")), "nothing is new, altered or gone.");
}

#[test]
fn a_job_that_is_run_again_still_opens_with_the_last_push() {
    let (mock, failed) = (Mock::start(), fixture("terraform-errored-partial"));
    let (first, second) = (plan([]).to_string(), plan([setting("main", "a")]).to_string());
    post_for("a1", &mock, FORGES[0], &[], &first);
    for plan in [&second, &second, &failed, &second] {
        post_for("b2", &mock, FORGES[0], &[], plan);
        assert_eq!(mock.standing()[0].1.contains("push:** 1 new."), *plan == second, "{:?}", mock.standing());
    }
    post_for("c3", &mock, FORGES[0], &[], &second);
    assert!(mock.standing()[0].1.contains("nothing is new"));
}

#[test]
fn the_plans_of_a_folder_are_paired_by_stack_and_a_lone_file_whatever_its_name() {
    let (mock, edit) = (Mock::start(), plan([setting("main", "a")]).to_string());
    for (files, argument, says) in [
        (&["plans/one.json"][..], "plans", ""),
        (&["plans/one.json", "plans/two.json"], "plans", "1 new, 1 the same.\n\n- New: `two: acme_thing.main`"),
        (&["plans/two.json"], "plans", "1 gone, 1 the same."),
        (&["plans/one.json"], "plans", "1 new, 1 gone."),
        (&["a.json"], "a.json", "nothing is new"),
        (&["b.json"], "b.json", "nothing is new"),
    ] {
        let directory = repository(&files.iter().map(|file| (*file, &*edit)).collect::<Vec<_>>());
        run(command(&mock, FORGES[0], directory.path()).args(["--id", "all", argument]), "");
        assert!(mock.standing()[0].1.contains(says), "{files:?}: {}", mock.standing()[0].1);
    }
}

/// The comment on `plan`, where the pull request held the file `comment` of `tests/comments/`.
fn after_stored(comment: &str, plan: &str) -> String {
    let mock = Mock::start();
    let stored = std::fs::read_to_string(root().join("tests/comments").join(comment)).unwrap();
    mock.state().comments.push((ME, stored));
    post(&mock, FORGES[0], &[], plan);
    let [(_, body)] = &mock.standing()[..] else { panic!("it was not taken over") };
    body.clone()
}

#[test]
fn of_the_first_releases_digests_the_names_are_compared() {
    let second = plan([setting("kept", "a"), setting("edited", "d"), setting("added", "e")]).to_string();
    let comment = after_stored("digests-1.md", &second);
    let opening = "1 new, 1 gone. The values of 2 changes could not be compared.\n\n\
        - New: `acme_thing.added` is updated\n- Gone: `acme_thing.dropped`\n\n";
    assert!(comment.contains(opening), "{comment}");

    let stack = |name, plan| format!("1 STDOUT [{name}] tofu: {plan}\n");
    let stacks = stack("one", plan([setting("kept", "a")])) + &stack("two", plan([setting("kept", "a")]));
    assert!(!after_stored("digests-1.md", &stacks).contains("Since"), "its one stack could be either");
    let comment = after_stored("digests-1-stacks.md", &stacks);
    assert!(
        comment.contains("- New: `two: acme_thing.kept` is updated\n- Gone: `two: acme_thing.dropped`"),
        "{comment}"
    );
}

/// If this fails, the same plan gets other digests than before: raise their version, and keep reading the stored ones.
#[test]
fn stored_digests_still_match_their_plan() {
    let plan = std::fs::read_to_string(root().join("tests/comments/digests-2.json")).unwrap();
    let comment = after_stored("digests-2.md", &plan);
    // Only a change whose digest is the same is doubted, here for its unknown id.
    assert!(
        comment.contains("the same resources and outputs change. In 1 change,") && !comment.contains("Altered"),
        "{comment}"
    );
}
