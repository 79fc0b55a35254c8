//! Markdown and Atlantis output: plan text stays text, and a comment fits.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex_lite::Regex;
use serde_json::{Value, json};
use tfsift::{Format, Options};

use crate::support::*;

const HOSTILE: [&str; 2] = ["terraform-hostile-values", "terraform-hostile-keys-and-addresses"];

/// Everything in a Markdown text that a forge would interpret.
fn outside_code(markdown: &str) -> String {
    let (mut text, mut in_code) = (String::new(), false);
    for event in Parser::new_ext(markdown, pulldown_cmark::Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(part) | Event::Html(part) | Event::InlineHtml(part) if !in_code => text += &part,
            _ => {}
        }
    }
    // Inside a line of HTML, code is an element with no markup in it.
    Regex::new("<code>([a-zA-Z0-9 ./_-]|&#[0-9]+;)*</code>").unwrap().replace_all(&text, "").into_owned()
}

fn fitted(sifted: &Sifted, max_bytes: usize) -> String {
    let mut options = Options::default();
    options.max_bytes = Some(max_bytes);
    sifted.render_with(Format::Markdown, &options)
}

#[test]
fn hostile_text_appears_only_as_code() {
    let mut plans = HOSTILE.map(fixture).to_vec();
    // Destroyed, an address is listed outside any fence; in a stream, a unit's name is in a table.
    plans.push(fixture(HOSTILE[1]).replace(r#"["update"]"#, r#"["delete"]"#));
    plans.push(format!("1 STDOUT [`|mark-unit ``<b>] tofu: {}\n{}", plans[0].trim(), plans[2]));
    for sifted in plans.iter().map(sift) {
        for markdown in [fitted(&sifted, usize::MAX), fitted(&sifted, 4_000)] {
            let outside = outside_code(&markdown);
            assert!(
                !["mark-", "@", "<script", "<b>", "Approved"].iter().any(|text| outside.contains(text)),
                "{outside}"
            );
            assert!(!markdown.lines().any(|line| line.starts_with('/')));
        }
    }
}

#[test]
fn hostile_text_is_no_command_to_a_terminal_or_a_log() {
    for sifted in HOSTILE.map(|name| sift(&fixture(name))) {
        for unwanted in ["\x1b", "\r", "\0", "\u{9b}", "\u{202e}", "\u{2028}", "##[", "##vso["] {
            sifted.never_prints(unwanted);
        }
        assert!(
            FORMATS
                .iter()
                .all(|format| !sifted.render(*format).lines().any(|line| line.trim_start().starts_with("::")))
        );
    }
}

#[test]
fn an_unchanged_list_item_passes_for_no_deletion() {
    let script = |last| json!({"script": format!("#!/bin/sh\n- item = 1\n+ other\n{last}\n")});
    let sifted = sift(&update("acme_thing", script("old"), script("new")));
    let atlantis_moves = Regex::new(r"(?m)^ +[-+~]\s").unwrap();
    assert!(!atlantis_moves.is_match(&sifted.render(Format::Atlantis)));
    for output in [Format::Markdown, Format::Atlantis].map(|format| sifted.render(format)) {
        let marked: Vec<_> =
            output.lines().filter(|line| line.starts_with(['-', '+'])).map(|line| line[1..].trim()).collect();
        assert_eq!(marked, ["old", "new"]);
    }
}

#[test]
fn atlantis_finds_the_summary_that_terraform_would_give() {
    let changes =
        Regex::new(r"Plan: (\d+ to import, )?\d+ to add, \d+ to change, \d+ to destroy(, \d+ to forget)?\.").unwrap();
    let no_changes =
        Regex::new(r"No changes. (Your infrastructure matches the configuration|Infrastructure is up-to-date).")
            .unwrap();
    let mut plans: Vec<_> = SAMPLE.iter().map(|name| fixture(name)).collect();
    plans.push(plans.join("\n"));
    for sifted in plans.iter().map(sift) {
        let (output, summary) = (sifted.render(Format::Atlantis), sifted.0.summary());
        assert_eq!(
            changes.find_iter(&output).count(),
            usize::from(summary.real + summary.likely + summary.noise > 0),
            "{output}"
        );
        let has_nothing_to_apply =
            !sifted.0.has_errors() && summary.noise == 0 && !sifted.0.has_changes(tfsift::Trust::Proven);
        assert_eq!(no_changes.is_match(&output), has_nothing_to_apply, "{output}");
        assert!(!output.contains("```"));
    }
}

fn crowd(creates: usize, updates: usize, deleted: impl Iterator<Item = String>) -> Sifted {
    let value = |at: usize| json!({"text": format!("größe-{at}-{}", "é".repeat(40))});
    let creates = (0..creates).map(|at| entry(&format!("acme_new.main[{at}]"), &["create"], Value::Null, value(at)));
    let updates = (0..updates).map(|at| entry(&format!("acme_old.main[{at}]"), &["update"], value(0), value(at + 1)));
    let deletes = deleted.map(|address| entry(&address, &["delete"], value(0), Value::Null));
    sift(&plan(creates.chain(updates).chain(deletes)))
}

#[test]
fn creates_are_cut_first_and_destroyed_names_last() {
    let sifted = crowd(4_800, 100, (0..100).map(|at| format!("acme_db.name{at}")));
    for limit in [65_536, 20_000, 4_000] {
        let markdown = fitted(&sifted, limit);
        assert!(markdown.len() <= limit && markdown.matches("```").count().is_multiple_of(2), "{limit}");
        assert!((0..100).all(|at| markdown.contains(&format!("`acme_db.name{at}`"))), "{limit}");
        let cut = if limit < 65_536 { 4_800 } else { 4_600 };
        assert!(markdown.contains(&format!("details of creates ({cut})")) && markdown.contains("Plan: 4800 to add"));
        assert_eq!(markdown.contains("in [199]"), cut == 4_600);
        assert_eq!(markdown.contains("details of updates"), limit < 65_536);
    }
}

#[test]
fn destroyed_names_are_packed_before_any_is_cut() {
    let markdown = fitted(&crowd(0, 0, (0..5_000).map(|at| format!("acme_db.main[{at}]"))), 65_536);
    assert!(markdown.len() <= 65_536 && markdown.contains("`acme_db.main[0 to 4999]` are destroyed"));
    let markdown = fitted(&crowd(0, 0, (0..5_000).map(|at| format!("acme_db.name{at}"))), 65_536);
    let named = markdown.matches("`acme_db.").count();
    assert!(
        markdown.len() <= 65_536 && markdown.contains(&format!("names of destroyed resources ({})", 5_000 - named))
    );
}

#[test]
fn a_change_shared_by_thousands_is_still_shown() {
    let tagged =
        |at| entry(&format!("acme_thing.main[{at}]"), &["update"], json!({"tag": "old"}), json!({"tag": "new"}));
    let markdown = fitted(&sift(&plan((0..5_000).map(tagged))), 65_536);
    assert!(
        markdown.len() <= 65_536
            && markdown.contains("\"old\" -> \"new\"")
            && markdown.contains("acme_thing.main[0 to 4999]")
    );
}

#[test]
fn the_note_of_a_cut_report_names_each_kind_once() {
    let entries = (0..30).flat_map(|n| {
        [
            entry(&format!("acme_a.edited_{n}"), &["update"], json!({"size": n}), json!({"size": n + 1})),
            entry(&format!("acme_b.alike_{n}"), &["update"], json!({"tier": "a"}), json!({"tier": "b"})),
            entry(&format!("acme_c.created_{n}"), &["create"], json!(null), json!({"size": n})),
        ]
    });
    let (sifted, mut options) = (sift(&plan(entries)), Options::default());
    let mut most = 0;
    for limit in (1000..8000).step_by(250) {
        options.max_bytes = Some(limit);
        let markdown = sifted.render_with(Format::Markdown, &options);
        let note = markdown.lines().find_map(|line| line.strip_prefix("> **Cut to fit this comment:** "));
        let kinds: Vec<_> = note.unwrap_or_default().split(", ").filter_map(|kind| kind.split(" (").next()).collect();
        assert!(kinds.iter().enumerate().all(|(at, kind)| !kinds[..at].contains(kind)), "{note:?}");
        most = most.max(markdown.matches("names of changes").count());
    }
    assert_eq!(most, 1);
}

/// Each stack has an edit and a warning, and the one in the middle also destroys a database.
fn many_stacks(count: usize) -> Sifted {
    let stack = |at: usize| {
        let mut entries = vec![entry("acme_role.a", &["update"], json!({"v": 1}), json!({"v": 2}))];
        if at == count / 2 {
            entries.push(entry("aws_db_instance.orders", &["delete"], json!({"id": "1"}), Value::Null));
        }
        let mut plan = plan(entries);
        plan["complete"] = json!(false);
        format!("1 STDOUT [live-eu-west-1-service-{at:04}] tofu: {plan}\n")
    };
    sift(&(0..count).map(stack).collect::<String>())
}

#[test]
fn a_cut_comment_of_many_stacks_uses_its_room_and_names_the_denial_and_the_destroy() {
    for count in [300, 1_500] {
        let mut sifted = many_stacks(count);
        sifted.0.deny(&[tfsift::Deny::Destroy], &[]);
        for limit in [65_536, 4_000] {
            let markdown = fitted(&sifted, limit);
            assert!((limit - 1_000..=limit).contains(&markdown.len()), "{count} stacks: {} bytes", markdown.len());
            assert_eq!(markdown.matches("`aws_db_instance.orders`").count(), 2, "{count} stacks in {limit} bytes");
        }
    }
}

#[test]
fn thousands_of_denials_leave_room_to_name_every_destroy() {
    let mut sifted = crowd(0, 0, (0..3_000).map(|at| format!("acme_db.main[{at}]")));
    sifted.0.deny(&[tfsift::Deny::Destroy], &[]);
    let markdown = fitted(&sifted, 20_000);
    assert!(markdown.len() <= 20_000 && markdown.contains("`[0]` to `[2999]`") && markdown.contains("denied changes"));
}

#[test]
fn what_holds_data_is_named_before_other_destroys() {
    let names = (0..1_000).map(|at| format!("acme_thing.name{at}")).chain(["aws_db_instance.orders".to_owned()]);
    assert!(fitted(&crowd(0, 0, names), 4_000).contains("`aws_db_instance.orders`"));
}

#[test]
fn a_change_that_is_longer_than_the_comment_shows_its_start() {
    let settings = |value: &str| Value::Object((0..2_000).map(|at| (format!("key_{at:04}"), json!(value))).collect());
    let markdown = fitted(&sift(&update("acme_thing", settings("größer"), settings("kleiner"))), 20_000);
    assert!((19_000..=20_000).contains(&markdown.len()), "{} bytes", markdown.len());
    assert!(markdown.contains("key_0000") && markdown.ends_with("more lines are cut)\n```\n"), "{markdown}");
}
