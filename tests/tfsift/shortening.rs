//! Fewer lines for the same facts, and the order of a comment.

use serde_json::{Value, json};
use tfsift::{Format, Options};

use crate::support::*;

fn changed(before: Value, after: Value) -> Sifted {
    sift(&update("acme_thing", json!({"value": before}), json!({"value": after})))
}

fn sentence(middle: &str) -> Value {
    json!(format!("first {0}{middle} {0}last", "word ".repeat(12)))
}

#[test]
fn a_long_string_is_cut_around_the_words_that_change() {
    let sifted = changed(sentence("registry/app:1.0"), sentence("registry/app:1.1"));
    sifted.shows(r#"..."word word registry/app:1.0 word word "... -> ..."word word registry/app:1.1 word word "..."#);
    assert!(sifted.full().contains(&sentence("registry/app:1.1").to_string()));
}

#[test]
fn a_long_word_is_never_cut() {
    let [old, new] = ["a", "b"].map(|end| json!(format!("arn:{}{end}", "part/".repeat(30))));
    changed(old.clone(), new.clone()).shows(&format!("{old} -> {new}"));
}

#[test]
fn a_string_that_holds_a_secret_is_not_cut() {
    let side = |key: &str, end: &str| json!({"key": format!("!{key}"), "run": format!("use {key} {}{end}", "word ".repeat(20))});
    let sifted = sift(&update("acme_thing", side("SECRET-old-1", "a"), side("SECRET-new-2", "b")));
    sifted.shows("-> \"use (sensitive) word").never_prints("SECRET-");
}

#[test]
fn a_chain_of_wrappers_is_one_name_until_it_forks() {
    let side = |size, zone| json!({"spec": {"a.b": {"size": size, "zone": zone}}});
    changed(side(1, 1), side(2, 1)).shows("~ value.spec[\"a.b\"].size = 1 -> 2");
    changed(side(1, 3), side(2, 4)).shows("~ value.spec[\"a.b\"] = {").shows("size = 1 -> 2").shows("zone = 3 -> 4");
}

#[test]
fn a_chain_keeps_what_forces_a_replacement() {
    let side = |size| json!({"disk": {"size": size}});
    let mut replaced = entry("acme_thing.main", &["delete", "create"], side(1), side(2));
    for (path, line) in [(json!(["disk"]), "disk = { #"), (json!(["disk", "size"]), "disk.size = 1 -> 2 #")] {
        replaced["change"]["replace_paths"] = json!([path]);
        sift(&plan([replaced.clone()])).shows(&format!("{line} forces replacement"));
    }
}

#[test]
fn a_long_value_that_turns_unknown_is_summed_up() {
    let sifted = changed(json!("line\n".repeat(9)), json!("?"));
    sifted.shows("(a text of 9 lines) -> (known after apply)");
    assert_eq!(sifted.full().matches("line\n").count(), 9);
}

fn mixed() -> Value {
    plan([
        entry("acme_new.main", &["create"], Value::Null, json!({"size": 1})),
        entry("acme_edited.main", &["update"], json!({"size": 1}), json!({"size": 2})),
        entry("acme_gone.main", &["delete"], json!({"size": 1}), Value::Null),
        entry("acme_remade.main", &["create", "delete"], json!({"size": 1}), json!({"size": 3})),
    ])
}

#[test]
fn a_comment_has_destructive_changes_first_and_none_in_green() {
    let markdown = sift(&mixed()).render(Format::Markdown);
    let headers: Vec<_> = markdown.lines().filter(|line| line.contains("resource \"")).collect();
    let header = |line: &&str| format!("{}{}", &line[..1], line.split('"').nth(1).unwrap());
    assert_eq!(Vec::from_iter(headers.iter().map(header)), ["-acme_gone", "-acme_remade", "!acme_edited", "+acme_new"]);
}

#[test]
fn stacks_are_folded_but_what_they_destroy_is_not() {
    assert!(!sift(&mixed()).render(Format::Markdown).contains("<details>"));
    let markdown = sift(&format!("{0}\n{0}", mixed())).render(Format::Markdown);
    let parts: Vec<_> = markdown.split("<details>").collect();
    assert_eq!(Vec::from_iter(parts.iter().map(|part| part.matches("acme_gone.main").count())), [2, 1, 1]);
}

#[test]
fn drift_is_cut_before_any_change() {
    let long = |word: &str| json!({"text": word.repeat(500)});
    let mut plan = plan([entry("acme_new.main", &["create"], Value::Null, long("made"))]);
    plan["resource_drift"] = json!([entry("acme_old.main", &["update"], json!({"text": ""}), long("slid"))]);
    plan["relevant_attributes"] = json!([{"resource": "acme_old.main", "attribute": ["text"]}]);
    let (sifted, mut options) = (sift(&plan), Options::default());
    let whole = sifted.render(Format::Markdown);
    options.max_bytes = Some(whole.len() - 100);
    let cut = sifted.render_with(Format::Markdown, &options);
    assert!(whole.contains("slidslid") && cut.contains("mademade") && !cut.contains("slidslid"), "{cut}");
}
