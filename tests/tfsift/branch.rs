//! What a pull request's branch can add to the rules of its base. `tests/live/test_base.py` reads the base with Git.

use serde_json::{Value, json};
use tfsift::{Deny, Rules};

use crate::support::*;

const WAITS: &str = "take effect after the merge";
const IGNORE: &str = "path = 'v'\nignore = true";

/// One rule for `acme_thing` for each text.
fn file(rules: &[&str]) -> String {
    rules.iter().map(|rule| format!("[[rule]]\nresource = 'acme_thing'\n{rule}\n")).collect()
}

fn on_branch(base: &[&str], branch: &[&str]) -> Rules {
    let mut rules = rules(&file(base));
    rules.add_branch_file(".tfsift.toml", file(base).as_bytes(), file(branch).as_bytes()).unwrap();
    rules
}

fn edit(before: Value, after: Value) -> Value {
    update("acme_thing", json!({"v": before}), json!({"v": after}))
}

fn destroy() -> Value {
    plan([entry("acme_thing.main", &["delete"], json!({"v": 1}), json!(null))])
}

fn loses_data(plan: &Value, rules: &Rules) -> bool {
    let mut report = sift_with(plan, rules).0;
    report.deny(&[Deny::DataLoss], &[]);
    report.denied().next().is_some()
}

#[test]
fn a_rule_that_can_hide_or_unmask_leaves_the_report_as_it_was() {
    let blocks = |first: u8, second: u8| json!([{"at": first, "pin": "1234"}, {"at": second, "pin": "1234"}]);
    let ranked = |at: [u8; 2]| {
        update("acme_thing", json!({"rule": blocks(at[0], at[1])}), json!({"rule": blocks(at[1], at[0])}))
    };
    let keyed = edit(json!([{"pin": "1234", "n": 1}]), json!([{"pin": "1234", "n": 2}]));
    let copied = update("acme_thing", json!({"v": "a"}), json!({"v": "!SECRET-4kP9x2", "copy": "is SECRET-4kP9x2"}));
    let laid_out = edit(json!(r#"{"a":1}"#), json!(r#"{"a": 1}"#));
    let replaced = plan([entry("acme_thing.main", &["delete", "create"], json!({"v": 1}), json!({"v": 2}))]);
    for (rule, plan) in [
        (IGNORE, &edit(json!(1), json!(2))),
        ("path = 'v'\nequal = ['case']", &edit(json!("a"), json!("A"))),
        ("path = 'v'\npublic = true", &copied),
        ("path = 'rule'\norder = 'keep'\nranked_by = 'at'", &ranked([1, 2])),
        ("path = 'v'\nkey = 'pin'", &keyed),
        ("path = 'v'\nalways_label = 'pin'", &keyed),
        ("path = 'v'\ndocument = 'parsed'", &laid_out),
        ("shape = 'a'\npath = 'b'\nshow = true", &laid_out),
        ("effect = 'is approved'", &edit(json!(1), json!(2))),
        ("routine = true", &replaced),
    ] {
        let without = sift(plan).text();
        assert_ne!(sift_with(plan, &rules(&file(&[rule]))).text(), without, "{rule} does nothing even when merged");
        let report = sift_with(plan, &on_branch(&[], &[rule])).text();
        let lines = |text: &str| -> Vec<String> {
            text.lines().filter(|line| !line.is_empty() && !line.contains(WAITS)).map(str::to_owned).collect()
        };
        assert_eq!(report.matches(WAITS).count(), 1, "{rule}");
        assert_eq!(lines(&report), lines(&without), "{rule}");
    }
}

#[test]
fn the_bases_rules_stay_whatever_the_branch_does_to_them() {
    let plan = edit(json!(1), json!(2));
    sift_with(&plan, &on_branch(&[IGNORE], &[IGNORE])).is("noise").never_prints(WAITS);
    sift_with(&plan, &on_branch(&[IGNORE], &[&format!("{IGNORE}\nreason = 'new'")])).never_prints(WAITS);
    sift_with(&plan, &on_branch(&[IGNORE], &[])).is("noise").shows(WAITS);
    let secret = edit(json!("old"), json!("SECRET-4kP9x2"));
    sift_with(&secret, &on_branch(&["path = 'v'\nmask = true"], &[])).never_prints("SECRET-");
}

#[test]
fn what_shows_or_masks_more_is_in_force_at_once() {
    for more in ["path = 'v'\nshow = true", "path = '*'\nignore = false"] {
        sift_with(&edit(json!(1), json!(2)), &on_branch(&[IGNORE], &[IGNORE, more])).is("real").never_prints(WAITS);
    }
    let free = "path = 'v'\norder = 'ignore'";
    let swap = edit(json!(["a", "b"]), json!(["b", "a"]));
    sift_with(&swap, &on_branch(&[free], &[free, "path = '**'\norder = 'keep'"])).is("real");

    let secret = edit(json!("old"), json!("SECRET-4kP9x2"));
    let both = on_branch(&[], &["path = 'v'\nmask = true\nignore = true"]);
    sift_with(&secret, &both).is("real").shows(WAITS).never_prints("SECRET-");
}

#[test]
fn a_branchs_mask_hides_no_change_of_a_mark() {
    let unmarked = edit(json!("!SECRET-4kP9x2"), json!("SECRET-4kP9x2"));
    sift(&unmarked).is("real");
    sift_with(&unmarked, &on_branch(&[], &["path = 'v'\nmask = true"])).is("real").shows("will be updated");
}

#[test]
fn a_branch_adds_guards_and_lifts_none() {
    let nothing = "holds_data = false";
    assert!(!loses_data(&destroy(), &on_branch(&[nothing], &[nothing])));
    assert!(loses_data(&destroy(), &on_branch(&[], &[nothing])));
    assert!(loses_data(&destroy(), &on_branch(&[nothing], &[nothing, "holds_data = true"])));

    let (on, off) = ("path = 'v'\nprotects = 'on'", "path = 'v'\nprotects = 'off'");
    let unprotected = edit(json!("on"), json!("off"));
    assert!(loses_data(&unprotected, &on_branch(&[], &[on])));
    assert!(loses_data(&unprotected, &on_branch(&[on], &[on, off])));
}

#[test]
fn without_the_bases_rules_no_destroy_is_known_to_be_harmless() {
    let plan = plan([entry("terraform_data.main", &["delete"], json!({"input": 1}), json!(null))]);
    let mut rules = rules("");
    assert!(!loses_data(&plan, &rules));
    rules.set_base_unread("fetch it");
    assert!(loses_data(&plan, &rules));
    sift_with(&plan, &rules).shows("could not be read").shows("fetch it");
}

#[test]
fn a_mistake_in_the_branchs_file_is_an_error_and_one_that_it_mends_is_none() {
    let broken = file(&["path = 'v'\nmasked = true"]);
    assert!(rules("").add_branch_file("f", b"", broken.as_bytes()).is_err());
    assert!(rules("").add_branch_file("f", broken.as_bytes(), b"").is_ok());
}
