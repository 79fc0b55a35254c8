//! `tfsift learn`, the rules that it writes, and `suggest --only`.

use std::path::Path;

use base64::Engine;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use sha2::Digest;
use tfsift::{Applied, Input, Rules, Stack};

use crate::support::*;

const FILE: &str = ".tfsift.learned.toml";
const LEARN: [&str; 6] = ["learn", "--applied", "applied.json", "--apply-log", "log", "next.json"];

fn made_at(mut plan: Value, time: &str) -> Value {
    plan["timestamp"] = json!(format!("2027-03-04T{time}Z"));
    plan
}

fn thing(before: Value, after: Value) -> Value {
    update("acme_thing", before, after)
}

fn ttl() -> Value {
    thing(json!({"ttl": "3600"}), json!({"ttl": "1h"}))
}

fn input(plan: &Value) -> Input {
    Input::read("plan", plan.to_string().as_bytes()).unwrap()
}

fn lesson(applied: &Value, next: &Value, stored: &str) -> tfsift::Lesson {
    static BUILTIN: std::sync::LazyLock<Rules> = std::sync::LazyLock::new(|| rules(""));
    tfsift::learn(&Applied::by_caller(&input(applied)), &input(next), stored.as_bytes(), &BUILTIN, &[]).unwrap()
}

fn with_learned(file: &str, later: &Value) -> Sifted {
    let mut rules = rules("");
    rules.add_learned(FILE, file.as_bytes(), &Stack::named("plan")).unwrap();
    sift_with(later, &rules)
}

/// The report of `later`, once `perpetual` has come back after an apply.
fn after_learning(perpetual: &Value, later: &Value) -> Sifted {
    with_learned(&lesson(perpetual, perpetual, "").file, later)
}

fn log(address: &str, ending: &str) -> String {
    let planned = json!({"type": "planned_change", "@timestamp": "2027-03-04T11:00:05+01:00", "change": {"resource": {"addr": address}, "action": "update"}});
    format!("{planned}\n{ending}\n")
}

const COMPLETE: &str =
    r#"{"type":"change_summary","@timestamp":"2027-03-04T10:00:10.5Z","changes":{"operation":"apply"}}"#;

/// The start of a plan whose state has a resource that it leaves out.
const UNPLANNED: &str =
    r#"{"prior_state":{"values":{"root_module":{"resources":[{"address":"acme_thing.b","mode":"managed"}]}}},"#;

fn stack_after_apply(plan: &Value) -> tempfile::TempDir {
    let [applied, next] = ["10:00:00", "10:00:10"].map(|time| made_at(plan.clone(), time).to_string());
    repository(&[("applied.json", &applied), ("next.json", &next), ("log", &log("acme_thing.main", COMPLETE))])
}

fn run_in(directory: &Path, arguments: &[&str]) -> Ran {
    run(&mut tfsift(directory, arguments), "")
}

fn verdict_in(directory: &Path, arguments: &[&str]) -> String {
    let ran = run_in(directory, &[&["--format", "summary"], arguments].concat());
    ran.out.lines().filter(|line| !line.starts_with('#')).map(|line| line[9..15].trim()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_habit_of_a_server_gets_its_verdict() {
    let names = |letters: &str| Value::from_iter(letters.chars().map(String::from));
    for (read, sent, verdict, words) in [
        (json!("3600"), json!("1h"), "noise", "the server spells it otherwise"),
        (json!("arn:aws:iam::123456789012:role/app"), json!("app"), "noise", "the server spells it otherwise"),
        (json!("2030-01-01T00:00:00Z"), json!("2030-01-01"), "noise", "the server spells it otherwise"),
        (json!("2030-01-01 00:00:00+00"), json!("2030-01-01T00:00:00Z"), "noise", "the server spells it otherwise"),
        (json!(33.33), json!(33.333), "noise", "the server spells it otherwise"),
        (names("abcd"), names("badc"), "noise", "the server returns its own order"),
        (names("abc"), names("bac"), "likely", "if order matters, yours is not in force"),
        (json!("default"), json!(null), "likely", "it = \"default\" not removed by an apply"),
        (json!([{}]), json!([]), "likely", "a removal that failed"),
        (json!([]), json!([{}]), "likely", "if an empty block means something"),
        (json!("1.1"), json!("1.10"), "real", "did not stick"),
        (json!("512m"), json!("512M"), "real", "did not stick"),
        (json!("/srv/public/data"), json!("data"), "real", "did not stick"),
        (json!(0), json!(900), "real", "did not stick"),
        (json!(0), json!(0.4), "real", "did not stick"),
        (json!("2030-01-01T09:00:00Z"), json!("2030-01-01"), "real", "did not stick"),
        (json!("admin-app"), json!("app"), "real", "did not stick"),
        (json!([]), json!(["0.0.0.0/0"]), "real", "did not stick"),
    ] {
        let plan = thing(json!({"it": read}), json!({"it": sent}));
        after_learning(&plan, &plan).is(verdict).shows(words);
    }
    let steps = thing(json!({"steps": names("abcd")}), json!({"steps": names("badc")}));
    after_learning(&steps, &steps).is("real").shows("did not stick");
}

#[test]
fn what_did_not_stick_was_not_changed_outside_terraform() {
    let mut plan = thing(json!({"cap": 0}), json!({"cap": 900}));
    plan["resource_drift"] = thing(json!({"cap": 900}), json!({"cap": 0}))["resource_changes"].take();
    sift(&plan).shows("restores");
    after_learning(&plan, &plan).shows("did not stick").never_prints("restores");
}

#[test]
fn a_rule_is_directed_and_names_its_very_values() {
    after_learning(&ttl(), &thing(json!({"ttl": "1h"}), json!({"ttl": "3600"}))).is("real");
    after_learning(&ttl(), &thing(json!({"ttl": "3600"}), json!({"ttl": "2h"}))).is("real");
    let mut replaced = ttl();
    replaced["resource_changes"][0]["change"]["actions"] = json!(["delete", "create"]);
    after_learning(&ttl(), &replaced).shows("\"3600\" -> \"1h\"");
}

#[test]
fn what_the_server_keeps_is_real_beside_an_edit_and_at_another_address() {
    let limits = |first, second| {
        let block = |name, max, default| json!({"name": name, "max": max, "default": default});
        thing(
            json!({"limit": [block("a", 2, json!(2)), block("b", 1, Value::Null)]}),
            json!({"limit": [block("a", first, Value::Null), block("b", second, Value::Null)]}),
        )
    };
    after_learning(&limits(2, 1), &limits(4, 1)).is("real").shows("- default = 2");
    assert!(!after_learning(&limits(2, 1), &limits(2, 4)).is("real").text().contains("- default"));
    let mut other = limits(2, 1);
    other["resource_changes"][0]["address"] = json!("acme_thing.other");
    after_learning(&limits(2, 1), &other).is("real");
}

#[test]
fn an_apply_that_changes_something_else_proves_no_noise() {
    let booted = |boots| thing(json!({"ttl": "3600", "boots": boots}), json!({"ttl": "1h", "boots": boots}));
    with_learned(&lesson(&booted(1), &booted(2), "").file, &booted(2))
        .is("likely")
        .shows("the last apply changed boots");
}

#[test]
fn an_unknown_value_is_noise_only_if_it_came_back_equal_and_nothing_is_edited() {
    let recomputed = |stamp, size| {
        configured(thing(json!({"stamp": stamp, "size": 1}), json!({"stamp": "?", "size": size})), json!({}))
    };
    after_learning(&recomputed("a", 1), &recomputed("a", 1)).is("noise");
    after_learning(&recomputed("a", 1), &recomputed("a", 2)).is("real").shows("likely noise: stamp");
    assert_eq!(lesson(&recomputed("a", 1), &recomputed("b", 1), "").file, "");
}

#[test]
fn learning_twice_writes_the_same_and_keeps_the_date_and_a_reviewers_edit() {
    let stuck = thing(json!({"cap": 0, "ttl": "3600"}), json!({"cap": 900, "ttl": "1h"}));
    let first = made_at(stuck.clone(), "10:00:00");
    let stored = lesson(&first, &first, "").file;
    assert!(stored.contains("learned = { on = 2027-03-04 }"), "{stored}");
    with_learned(&stored, &stuck).shows("applied on 2027-03-04 and did not stick");

    let (reviewed, mut later) = (stored.replace("show = true\n", ""), stuck.clone());
    later["timestamp"] = json!("2028-01-01T00:00:00Z");
    assert_eq!(lesson(&later, &later, &reviewed).file, reviewed);
    with_learned(&reviewed, &stuck).is("likely");

    let cured = lesson(&stuck, &ttl(), &stored);
    assert!(
        !cured.file.contains("cap") && cured.file.contains("ttl") && cured.lines[0].starts_with("Dropped"),
        "{cured:?}"
    );
}

#[test]
fn an_apply_never_undoes_a_reviewers_caution() {
    let booted = |boots| thing(json!({"ttl": "3600", "boots": boots}), json!({"ttl": "1h", "boots": boots}));
    let reviewed = lesson(&ttl(), &ttl(), "").file.replace("reason =", "show = true\nreason =");
    let with_effect = lesson(&booted(1), &booted(2), &reviewed).file;
    assert!(with_effect.contains("effect") && lesson(&ttl(), &ttl(), &with_effect).file == reviewed, "{with_effect}");
    let reordered = reviewed.replace(r#"sent = "1h", read = "3600""#, r#"read = "3600", sent = "1h""#);
    assert_eq!(lesson(&ttl(), &ttl(), &reordered).file, reordered);
}

#[test]
fn a_projects_rule_on_order_wins_over_a_learned_one() {
    let plan = thing(json!({"it": ["a", "b", "c", "d"]}), json!({"it": ["b", "a", "d", "c"]}));
    let mut rules = rules("[[rule]]\nresource = 'acme_thing'\npath = 'it'\norder = 'keep'");
    rules.add_learned(FILE, lesson(&plan, &plan, "").file.as_bytes(), &Stack::named("plan")).unwrap();
    sift_with(&plan, &rules).is("real");
}

#[test]
fn a_value_that_is_not_written_down_teaches_only_a_spelling_that_means_nothing() {
    let script = |read: &str, sent: &str| thing(json!({"it": read}), json!({"it": sent}));
    let trimmed = script("if a:\n  b()", "if a:\n  b()\n");
    after_learning(&trimmed, &trimmed).is("noise");
    after_learning(&script("if a:\n  b()\n", "if a:\r\n  b()\r\n"), &script("if a:\n  b()\n", "if a:\nb()\n"))
        .is("real");
    for value in [json!({"auth": "admin/letmein"}), json!({"pin": 482_913})] {
        let kept = thing(value, json!({}));
        assert_eq!(lesson(&kept, &kept, "").file, "");
    }
    let keys = |order: [&str; 2]| json!({"api_keys": order.map(|key| json!({"key": key, "value": 1}))});
    let swapped = thing(
        keys(["Zq9vXk27Lm4Rt8Wc5Yd1", "Zq9vXk27Hb3Ns6Pe0Gf2"]),
        keys(["Zq9vXk27Hb3Ns6Pe0Gf2", "Zq9vXk27Lm4Rt8Wc5Yd1"]),
    );
    assert_eq!(lesson(&swapped, &swapped, "").file, "");
}

#[test]
fn a_token_of_the_environment_is_in_no_rule() {
    let plan = thing(json!({"it": "old"}), json!({"it": "plain-looking-value"})).to_string();
    let ran =
        run(tfsift(root(), &["suggest", "--only", "acme_thing.main"]).env("GITLAB_TOKEN", "plain-looking-value"), plan);
    assert!(ran.out.contains("No rule for it") && !ran.out.contains("looking"), "{ran:?}");
}

/// If this fails, stored rules no longer match: the digest of an order must never change.
#[test]
fn a_stored_file_still_holds() {
    let stored = std::fs::read_to_string(root().join("tests/stored/learned-1.toml")).unwrap();
    let blocks = |names: [&str; 4]| Value::from_iter(names.map(|name| json!({"name": name, "size": 1})));
    let plan = configured(
        thing(
            json!({"ttl": "3600", "task": blocks(["a", "b", "c", "d"]), "zones": ["a", "b", "c", "d"], "stamp": "a"}),
            json!({"ttl": "1h", "task": blocks(["b", "a", "d", "c"]), "zones": ["d", "b", "c", "a"], "stamp": "?"}),
        ),
        json!({}),
    );
    let plan = made_at(plan, "10:00:00");
    assert_eq!(lesson(&plan, &plan, "").file, stored.replace('\r', ""));
    with_learned(&stored, &plan).is("noise");
}

#[test]
fn a_log_that_shows_no_whole_apply_of_this_plan_teaches_nothing() {
    let error = r#"{"type":"diagnostic","@level":"error"}"#;
    for (file, content, words) in [
        ("log", String::new(), "no log of an apply"),
        ("log", log("acme_thing.main", ""), "does not reach the end"),
        ("log", log("acme_thing.main", &COMPLETE.replace("\"apply\"", "\"plan\"")), "does not reach the end"),
        ("log", log("acme_thing.main", &format!("{error}\n{COMPLETE}")), "the apply failed"),
        ("log", log("acme_thing.main", COMPLETE).repeat(2), "several applies"),
        ("log", log("acme_thing.other", COMPLETE), "other changes"),
        ("log", log("acme_thing.main", COMPLETE).replace("update", "replace"), "other changes"),
        ("applied.json", made_at(ttl(), "10:00:06").to_string(), "older than the applied plan"),
        ("next.json", made_at(ttl(), "10:00:00").to_string(), "before the apply ended"),
        ("next.json", ttl().to_string().replacen('{', r#"{"complete":false,"#, 1), "incomplete"),
        ("next.json", ttl().to_string().replacen('{', UNPLANNED, 1), "incomplete"),
        ("next.json", ttl().to_string().replacen('{', r#"{"variables":{"a":{"value":1}},"#, 1), "different variables"),
    ] {
        let stack = stack_after_apply(&ttl());
        std::fs::write(stack.path().join(file), content).unwrap();
        let ran = run_in(stack.path(), &LEARN);
        assert!(ran.status == 1 && ran.err.contains(words) && !stack.path().join(FILE).exists(), "{words}: {ran:?}");
    }
}

#[test]
fn a_log_may_be_in_utf_16_with_a_prefix_on_each_line() {
    let stack = stack_after_apply(&ttl());
    let lines: String =
        log("acme_thing.main", COMPLETE).lines().map(|line| format!("12:00 STDOUT {line}\r\n")).collect();
    let bytes: Vec<_> = format!("\u{feff}{lines}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(stack.path().join("log"), bytes).unwrap();
    assert!(run_in(stack.path(), &LEARN).out.contains("Learned"));
}

#[test]
fn learned_rules_are_a_projects_rules_of_one_stack() {
    let stack = stack_after_apply(&ttl());
    let root = stack.path();
    assert_eq!(run_in(root, &LEARN).status, 0);
    assert_eq!(verdict_in(root, &["next.json"]), "noise");
    assert!(run_in(root, &["rules", "acme_thing"]).out.contains("learned = { on = 2027-03-04 }"));
    std::fs::write(root.join("none.toml"), "").unwrap();
    for flags in [&["--no-config"][..], &["--config", "none.toml"], &["--base", "unknown"]] {
        assert_eq!(verdict_in(root, &[flags, &["next.json"]].concat()), "real", "{flags:?}");
    }

    for name in ["a", "b"] {
        std::fs::create_dir_all(root.join("stacks").join(name)).unwrap();
        std::fs::copy(root.join("next.json"), root.join("stacks").join(name).join("plan.json")).unwrap();
    }
    std::fs::copy(root.join(FILE), root.join("stacks/b").join(FILE)).unwrap();
    assert_eq!(verdict_in(root, &["stacks"]), "real noise");
    assert_eq!(verdict_in(root, &["stacks/a/plan.json"]), "noise");
    std::fs::write(root.join("stacks/a/main.tf"), "").unwrap();
    assert_eq!(verdict_in(root, &["stacks/a/plan.json"]), "real");
}

#[test]
fn a_rule_holds_and_is_dropped_only_in_its_workspace() {
    let stack = stack_after_apply(&ttl());
    let in_prod = |arguments: &[&str]| run(tfsift(stack.path(), arguments).env("TF_WORKSPACE", "prod"), "").out;
    in_prod(&LEARN);
    assert!(in_prod(&["next.json"]).contains("Noise"));
    assert_eq!(verdict_in(stack.path(), &["next.json"]), "real");

    std::fs::write(stack.path().join("next.json"), plan([]).to_string()).unwrap();
    assert!(run_in(stack.path(), &LEARN).status == 0 && stack.path().join(FILE).exists());
    assert!(in_prod(&LEARN).contains("Dropped") && !stack.path().join(FILE).exists());
}

#[test]
fn a_rule_holds_only_with_its_variable_files() {
    let stack = stack_after_apply(&ttl());
    assert_eq!(run_in(stack.path(), &[&LEARN[..], &["--", "-var-file=./dev.tfvars"]].concat()).status, 0);
    let with =
        |flags| run(tfsift(stack.path(), &["next.json"]).env("TF_CLI_ARGS_plan", flags), "").out.contains("Noise");
    assert_eq!(["-var-file=dev.tfvars", "-var-file=prod.tfvars", ""].map(with), [true, false, false]);
}

#[test]
fn another_version_of_the_provider_lowers_noise_to_likely() {
    let mut plan = ttl();
    plan["resource_changes"][0]["provider_name"] = json!("registry.terraform.io/acme/acme");
    let stack = stack_after_apply(&plan);
    let lock = |version: &str| {
        let text = format!("provider \"registry.opentofu.org/acme/acme\" {{\n  version     = \"{version}\"\n}}\n");
        std::fs::write(stack.path().join(".terraform.lock.hcl"), text).unwrap();
        verdict_in(stack.path(), &["next.json"])
    };
    lock("1.0.0");
    run_in(stack.path(), &LEARN);
    assert_eq!([lock("1.0.0"), lock("1.1.0")], ["noise", "likely"]);
    run_in(stack.path(), &LEARN);
    assert_eq!(lock("1.1.0"), "noise");
}

#[test]
fn suggest_only_settles_one_update_by_its_values() {
    let colored = |color| thing(json!({"color": "ee0701", "ttl": "3600"}), json!({"color": color, "ttl": "1h"}));
    let suggested = pipe(&["suggest", "--only", "acme_thing.main"], colored("#EE0701").to_string()).out;
    sift_with(&colored("#EE0701"), &rules(&suggested)).is("likely");
    sift_with(&ttl(), &rules(&suggested)).is("noise");
    sift_with(&colored("#EE0702"), &rules(&suggested)).is("real");
    let mut other = ttl();
    other["resource_changes"][0]["address"] = json!("acme_thing.other");
    sift_with(&other, &rules(&suggested)).is("real");
    assert_eq!(pipe(&["suggest", "--only", "acme_thing.*"], ttl().to_string()).status, 1);
}

#[test]
fn apply_refuses_a_flag_that_it_cannot_place() {
    for (arguments, words) in [
        (&["apply", "--", "-new-flag"][..], "-new-flag"),
        (&["apply", "--", "-auto-approve"], "give --auto-approve"),
        (&["apply", "tfplan", "--", "-target=a.b"], "no effect on a saved plan"),
        (&["apply", "--only", "a.b"], "--only"),
        (&["apply", "-var-file=a"], "go after `--`"),
    ] {
        let ran = pipe(arguments, "");
        assert!(ran.status == 1 && ran.err.contains(words), "{ran:?}");
    }
}

/// As the server reads it back, and as it is configured: respelled, keyless routes with a default, and sorted zones.
fn sides(routes: usize) -> [Value; 2] {
    let route = |at: usize, is_read: bool| {
        let (method, timeout, space) =
            if is_read { ("GET", "1m0s", json!("default")) } else { ("get", "60s", Value::Null) };
        json!({"prefix": format!("/p{at}"), "to": format!("to-{at}"), "methods": [method], "timeout": timeout, "space": space})
    };
    let all = |is_read| Value::from_iter((0..routes).map(|at| route(at, is_read)));
    [
        json!({"hop": all(true), "zones": ["a", "b", "c", "d"], "ttl": "3600", "cap": 33.33, "note": "kept"}),
        json!({"hop": all(false), "zones": ["c", "a", "d", "b"], "ttl": "1h", "cap": 33.333, "note": "kept"}),
    ]
}

fn leaves(value: &Value, pointer: &str) -> Vec<String> {
    match value {
        Value::Array(elements) => {
            elements.iter().enumerate().flat_map(|(at, it)| leaves(it, &format!("{pointer}/{at}"))).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, it)| leaves(it, &format!("{pointer}/{name}"))).collect()
        }
        _ => vec![pointer.to_owned()],
    }
}

#[test]
fn one_edit_among_respelled_keyless_elements_is_one_line() {
    let [read, sent] = sides(4);
    let mut edited = sent.clone();
    edited["hop"][2]["timeout"] = json!("90s");
    let sifted = after_learning(&thing(read.clone(), sent), &thing(read, edited));
    let text = sifted.shows("\"1m0s\" -> \"90s\"").text();
    assert!(!text.contains("GET") && !text.contains("+ "), "{text}");
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_one_edit_after_learning_is_printed(routes in 1..5usize, side in 0..2usize, leaf: prop::sample::Index, kind in 0..3) {
        let [read, sent] = sides(routes);
        let perpetual = thing(read.clone(), sent.clone());
        let file = lesson(&perpetual, &perpetual, "").file;
        with_learned(&file, &perpetual).is("likely");

        let mut later = [read, sent];
        let pointer = leaf.get(&leaves(&later[side], "")).clone();
        let (parent, _) = pointer.rsplit_once('/').unwrap();
        let mut wanted = "needle";
        match (kind, later[side].pointer_mut(parent).unwrap()) {
            (0, Value::Array(elements)) => elements.push(json!("needle")),
            (0, object) => object["extra"] = json!("needle"),
            (1, Value::Array(elements)) if side == 1 && elements.len() > 1 => {
                elements.swap(0, 1);
                wanted = "moved";
            }
            _ => *later[side].pointer_mut(&pointer).unwrap() = json!("needle"),
        }
        let [read, sent] = later;
        with_learned(&file, &thing(read, sent)).is("real").shows(wanted);
    }

    #[test]
    fn the_file_holds_no_secret_and_no_digest_of_one(secret in "[A-Z][a-z]{3}[0-9]{2}[a-z]{3}[0-9][A-Z]{2}[0-9]{2}", shape in 0..9) {
        let file_with = |secret: &str| {
            let (marked, lower) = (format!("!{secret}"), secret.to_lowercase());
            let (read, sent) = match shape {
                0 => (json!(format!("!{lower}")), json!(marked)),
                1 => (json!(null), json!(secret)),
                2 => (json!(secret), json!(null)),
                3 => (json!(format!("use {secret}")), json!(format!("use {secret}\n"))),
                4 => (json!(["a", "b", "c", marked]), json!([marked, "a", "b", "c"])),
                5 => (json!(["a", "b", "c", secret]), json!([secret, "a", "b", "c"])),
                6 => (json!({secret: "3600"}), json!({secret: "1h"})),
                7 => (json!([{"name": "a"}, {"name": secret}]), json!([{"name": secret}, {"name": "a"}])),
                _ => (json!([]), json!([{"url": format!("https://example.com/{secret}")}])),
            };
            // The secret is marked elsewhere, so that the others are copies of it.
            let plan = thing(json!({"it": read, "key": marked, "ttl": "3600"}), json!({"it": sent, "key": marked, "ttl": "1h"}));
            let lesson = lesson(&plan, &plan, "");
            format!("{}{}", lesson.file, lesson.lines.join("\n"))
        };
        let written = file_with(&secret);
        let digest = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(sha2::Sha256::digest(&secret));
        prop_assert!(written.contains("3600") && !written.to_lowercase().contains(&secret.to_lowercase()) && !written.contains(&digest[..8]));
        // Whatever depends on the secret, as any digest of it does, would differ.
        prop_assert_eq!(written, file_with("Wxyz12abc3QR45"));
    }
}
